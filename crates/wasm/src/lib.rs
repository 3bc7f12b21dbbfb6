//! The one WebAssembly host. C that reads a stranger's input runs here as a *guest*: a bug in it stays in its memory, an
//! epoch stops it anywhere, and its size is one number for the meter.
//!
//! The build step (`build/`) compiles a guest to machine code, runs its start-up, and saves the memory as an *image*. A
//! command gets an [`Instance`] on a new copy-on-write mapping of that image, so it pays only for the pages that it
//! touches. The mapping is thrown away afterwards: nothing is cleaned for reuse, so nothing passes between commands.
//!
//! A guest's crate implements [`Host`] for the state that its imports work on, and keeps a [`Loader`] in a static.

mod attention;
mod basics;
mod fault;
mod guest;
mod instance;
mod memory;

pub use wasmtime;

pub use self::basics::{clock, define_basics, local_time};
pub use self::fault::Fault;
pub use self::guest::{Guest, Host, Loader, RuntimeFolder};
pub use self::instance::{Instance, Seat, catch_up, parts};
pub use self::memory::{Memory, View, charge_stack, read_at};
