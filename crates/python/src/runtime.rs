//! What the build step made, loaded once for the whole host process.
#![allow(clippy::disallowed_types, clippy::disallowed_methods, reason = "these are the package's own files")]

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use wasmtime::{Config, Engine, Linker, Module, Result};

use crate::library::Library;
use crate::machine::Spares;
use crate::memory::Image;
use crate::processor::Seat;

/// The native stack that Python code may use. The threads that run commands have more.
pub const NATIVE_STACK_BYTES: usize = 48 << 20;

pub struct Runtime {
    pub engine: Engine,
    pub module: Module,
    pub linker: Linker<Seat>,
    pub image: Image,
    pub library: Library,
    pub spares: Spares,
}

impl Runtime {
    /// The runtime in `folder`. Loading maps files and compiles nothing, so it takes milliseconds.
    pub fn get(folder: &Path) -> Result<Arc<Self>> {
        static LOADED: Mutex<Vec<(PathBuf, Arc<Runtime>)>> = Mutex::new(Vec::new());
        let mut loaded = LOADED.lock();
        if let Some((_, runtime)) = loaded.iter().find(|entry| entry.0 == folder) {
            return Ok(runtime.clone());
        }
        let runtime = Arc::new(sunaba_meter::exempt(|| Self::load(folder))?);
        loaded.push((folder.into(), runtime.clone()));
        Ok(runtime)
    }

    fn load(folder: &Path) -> Result<Self> {
        // These must agree with `engine` in build/machine.py.
        let mut config = Config::new();
        config.wasm_threads(true).shared_memory(true).epoch_interruption(true);
        config.max_wasm_stack(NATIVE_STACK_BYTES).async_stack_size(NATIVE_STACK_BYTES).wasm_backtrace_max_frames(None);
        // Plain signal handlers pass on what is not theirs, to V8's among others, and need no thread of their own.
        config.macos_use_mach_ports(false);
        let engine = Engine::new(&config)?;
        let code = folder.join("python.cwasm");
        // SAFETY: the file is part of the installed package, and as trusted as the code that loads it.
        let module = unsafe {
            // Wine, for one, refuses to map it.
            Module::deserialize_file(&engine, &code).or_else(|_| Module::deserialize(&engine, std::fs::read(&code)?))
        }?;
        Ok(Self {
            linker: crate::host::linker(&engine)?,
            image: Image::new(File::open(folder.join("memory.bin"))?)?,
            spares: Spares::default(),
            library: Library::read(File::open(folder.join("library.bin"))?)?,
            engine,
            module,
        })
    }
}

/// Fills `buffer` from `file` at `offset`. Threads share the file, so they cannot use its own offset.
pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> std::io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::read_exact_at(file, buffer, offset);
    #[cfg(windows)]
    {
        let mut done = 0;
        while done < buffer.len() {
            match std::os::windows::fs::FileExt::seek_read(file, &mut buffer[done..], offset + done as u64)? {
                0 => return Err(std::io::ErrorKind::UnexpectedEof.into()),
                count => done += count,
            }
        }
        Ok(())
    }
}
