//! All that crosses between TypeScript and Rust: requests and their replies, the engine's questions, log lines and
//! errors. `protocol.d.ts` is generated from this crate, and its tests fail when that file is stale.
//!
//! `methods.rs` lists the methods and `callbacks.rs` the questions. Whatever Rust reads refuses a field that it does not
//! know, so an option cannot be lost on the way. Doc comments go into the TypeScript, where users read the public ones.

#![forbid(unsafe_code)]
#![expect(missing_docs, reason = "a comment here becomes part of the TypeScript API, so it must add to the name")]

#[macro_use]
mod define;

mod callbacks;
mod exec;
mod files;
mod jobs;
mod limit;
mod message;
mod methods;
mod open;
mod remote;
#[cfg(test)]
mod typescript;

pub use callbacks::*;
pub use exec::*;
pub use files::*;
pub use jobs::*;
pub use limit::Limit;
pub use message::*;
pub use methods::*;
pub use open::*;
pub use remote::*;
