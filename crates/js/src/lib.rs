//! `node` and `js-exec`: Node's everyday API on QuickJS.
//!
//! The engine is a WebAssembly guest (`guest/`). Each command gets an instance of its own, which reaches nothing but its
//! [`Process`](sunaba_process::Process). Node's modules are JavaScript in `lib/`, over the small set of functions in
//! `bindings`. The build (`build/`) compiles that library to bytecode, starts it up and saves the memory.

mod bindings;
mod commands;
mod engine;
mod launch;
mod typescript;

use std::pin::Pin;
use std::sync::Arc;

pub use commands::COMMANDS;

/// A sandbox's settings for JavaScript. Put them among its extensions.
#[derive(Clone, Default)]
pub struct Options {
    /// A script that runs in the global scope before each program.
    pub bootstrap: Option<String>,
    /// The URL that npm fetches packages from.
    pub registry: Option<String>,
    /// What scripts may call as `host.NAME(...)`.
    pub functions: Option<Arc<dyn HostFunctions>>,
}

/// The result of a host function as JSON (empty for `undefined`), or the message of its error.
pub type HostCall = Pin<Box<dyn Future<Output = Result<String, String>> + Send>>;

/// Functions of the embedder.
pub trait HostFunctions: Send + Sync {
    /// Their names.
    fn names(&self) -> Vec<String>;

    /// Calls one with a JSON array of arguments. The future is dropped if the script ends first.
    fn call(&self, name: &str, arguments: String) -> HostCall;
}
