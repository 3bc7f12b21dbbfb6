//! What the build step made, loaded once for the whole host process.
#![allow(clippy::disallowed_methods, reason = "these are the package's own files")]

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use sunaba_process::{Failure, Process, Task};
use wasmtime::{Config, Engine, InstancePre, Linker, Module, Result, StoreContextMut};

use crate::memory::{Image, Lender, Memory};
use crate::{Instance, Seat};

/// A sandbox's extension: the host folder with a folder for each guest. Their machine code is trusted as the addon is.
#[derive(Debug)]
pub struct RuntimeFolder(pub PathBuf);

/// The state that a guest's imports work on.
pub trait Host: Sized + 'static {
    /// The guest's folder in the [`RuntimeFolder`].
    const NAME: &'static str;
    /// How much of the thread's own stack the guest's code may use.
    const NATIVE_STACK: usize;

    /// Defines the imports.
    fn define(linker: &mut Linker<Seat<Self>>) -> Result<()>;

    /// Runs between two instructions of the guest, after a signal or a tick. Kills have been seen to.
    fn attend(_store: StoreContextMut<'_, Seat<Self>>) -> Result<()> {
        Ok(())
    }
}

/// Loads a guest on first use. That maps files and compiles nothing, so it takes about a millisecond.
pub struct Loader<T: Host>(Mutex<Vec<Arc<Guest<T>>>>);

impl<T: Host> Loader<T> {
    /// For a static.
    #[allow(clippy::new_without_default, reason = "a static needs a constant function")]
    pub const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    /// The guest in the sandbox's [`RuntimeFolder`].
    pub fn of(&self, process: &Process) -> Result<Arc<Guest<T>>, Failure> {
        let folder = process.extension::<RuntimeFolder>();
        self.at(&folder.ok_or_else(|| Failure::new("this sandbox has no runtime folder"))?.0.join(T::NAME))
    }

    /// The guest in `folder`.
    pub fn at(&self, folder: &Path) -> Result<Arc<Guest<T>>, Failure> {
        let mut loaded = self.0.lock();
        if let Some(guest) = loaded.iter().find(|guest| guest.folder == folder) {
            return Ok(guest.clone());
        }
        sunaba_meter::exempt(|| {
            let guest = Arc::new(Guest::load(folder).map_err(damaged::<T>)?);
            loaded.push(guest.clone());
            Ok(guest)
        })
    }
}

fn damaged<T: Host>(error: wasmtime::Error) -> Failure {
    // The outer causes name the host's paths.
    let (name, cause) = (T::NAME, error.root_cause());
    Failure::new(format_args!("the {name} runtime is missing or damaged; install sunaba again ({cause})"))
}

/// A guest's machine code, linked with its imports. It has no data segments and no start function.
pub struct Guest<T: Host> {
    folder: PathBuf,
    pub(crate) linked: InstancePre<Seat<T>>,
    images: Mutex<Vec<(String, Arc<Image>)>>,
}

impl<T: Host> Guest<T> {
    fn load(folder: &Path) -> Result<Self> {
        // These must agree with `engine` in build/guestkit/machine.py.
        let mut config = Config::new();
        config.epoch_interruption(true).wasm_exceptions(true).wasm_gc(false).wasm_function_references(false);
        config.memory_init_cow(false).with_host_memory(Arc::new(Lender));
        config.max_wasm_stack(T::NATIVE_STACK).async_stack_size(T::NATIVE_STACK).wasm_backtrace_max_frames(None);
        // Plain signal handlers pass on what is not theirs, to V8's among others, and need no thread of their own.
        config.macos_use_mach_ports(false);
        let engine = Engine::new(&config)?;
        let code = folder.join("code.cwasm");
        // SAFETY: the file is part of the installed package, and as trusted as the code that loads it.
        let module = unsafe {
            // Wine, for one, refuses to map it.
            Module::deserialize_file(&engine, &code).or_else(|_| Module::deserialize(&engine, std::fs::read(&code)?))
        }?;
        let mut linker = Linker::new(&engine);
        T::define(&mut linker)?;
        Ok(Self { folder: folder.into(), linked: linker.instantiate_pre(&module)?, images: Mutex::default() })
    }

    /// Makes all running code of this guest call [`Host::attend`].
    pub fn tick(&self) {
        self.linked.module().engine().increment_epoch();
    }

    /// A new memory that holds the image in the file `name`, charged to `task`.
    pub fn memory(&self, name: &str, task: &Arc<Task>) -> Result<Arc<Memory>, Failure> {
        let image = sunaba_meter::exempt(|| self.image(name)).map_err(damaged::<T>)?;
        Ok(Memory::of_images(vec![image], task)?)
    }

    fn image(&self, name: &str) -> Result<Arc<Image>> {
        let mut images = self.images.lock();
        if let Some((_, image)) = images.iter().find(|entry| entry.0 == name) {
            return Ok(image.clone());
        }
        let image = Arc::new(Image::open(&self.folder.join(name))?);
        images.push((name.into(), image.clone()));
        Ok(image)
    }

    /// A new instance, on a memory of its own that holds the image in the file `image`.
    pub fn start(&self, image: &str, task: &Arc<Task>, state: T) -> Result<Instance<T>, Failure> {
        // SAFETY: nothing else has the memory.
        unsafe { Instance::on(self, self.memory(image, task)?, task, state) }
    }
}
