//! What the build steps made, loaded once for the whole host process.
#![allow(clippy::disallowed_types, clippy::disallowed_methods, reason = "these are the package's own files")]

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use sunaba_process::Failure;
use sunaba_wasm::{Guest, Loader};

use crate::library::Library;
use crate::thread::Thread;

/// The plain runtime, or that of `sunaba-python-packages`, whose library holds the packages.
pub struct Runtime {
    pub guest: Arc<Guest<Thread>>,
    pub library: Library,
    /// The names that call for the memory in `imported.bin`. The plain runtime has none.
    pub imported: BTreeSet<Vec<u8>>,
}

impl Runtime {
    /// The runtime in `folder`.
    pub fn get(folder: &Path) -> Result<Arc<Self>, Failure> {
        static GUEST: Loader<Thread> = Loader::new();
        static LOADED: Mutex<Vec<(PathBuf, Arc<Runtime>)>> = Mutex::new(Vec::new());
        let mut loaded = LOADED.lock();
        if let Some((_, runtime)) = loaded.iter().find(|entry| entry.0 == folder) {
            return Ok(runtime.clone());
        }
        let guest = GUEST.at(folder)?;
        sunaba_meter::exempt(|| {
            let library = File::open(folder.join("library.bin")).and_then(Library::read).map_err(|cause| {
                Failure::new(format_args!("the python runtime is missing or damaged; install sunaba again ({cause})"))
            })?;
            let names = std::fs::read_to_string(folder.join("imported.txt")).unwrap_or_default();
            let runtime =
                Arc::new(Self { guest, library, imported: names.split_whitespace().map(Vec::from).collect() });
            loaded.push((folder.into(), runtime.clone()));
            Ok(runtime)
        })
    }
}
