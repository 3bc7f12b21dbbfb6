//! The machine's bulk calls, each counted as use of the sandbox.

use std::collections::HashMap;

use sunaba_backend::transfer::{Bulk, Parcel};
use sunaba_backend::{DirEntry, Result};

use super::Sandbox;

impl Bulk for Sandbox {
    fn lay_out(&self, directories: &[&str], links: &[(String, &str)]) -> Result<()> {
        self.on_machine(|machine| machine.lay_out(directories, links))
    }

    fn put(&self, root: &str, files: &[Parcel<'_>]) -> Result<bool> {
        self.on_machine(|machine| if machine.has_tar { machine.put(root, files) } else { Ok(false) })
    }

    fn list_tree(&self, root: &str) -> Result<Option<HashMap<String, Vec<DirEntry>>>> {
        self.on_machine(|machine| machine.list_tree(root))
    }

    fn get(&self, paths: &[&str]) -> Result<Option<Vec<Vec<u8>>>> {
        self.on_machine(|machine| if machine.has_tar { machine.get(paths) } else { Ok(None) })
    }
}
