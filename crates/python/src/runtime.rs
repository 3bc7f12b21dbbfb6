//! What the build step made, loaded once for the whole host process.
#![allow(clippy::disallowed_types, reason = "these are the package's own files")]

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use sunaba_process::Failure;
use sunaba_wasm::{Guest, Loader};

use crate::library::Library;
use crate::thread::Thread;

pub struct Runtime {
    pub guest: Arc<Guest<Thread>>,
    pub library: Library,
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
        let library = sunaba_meter::exempt(|| File::open(folder.join("library.bin")).and_then(Library::read));
        let library = library.map_err(|cause| {
            Failure::new(format_args!("the python runtime is missing or damaged; install sunaba again ({cause})"))
        })?;
        let runtime = Arc::new(Self { guest, library });
        loaded.push((folder.into(), runtime.clone()));
        Ok(runtime)
    }
}
