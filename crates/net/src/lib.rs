//! The sandbox's one way onto the network: a policy, an HTTP client that obeys it, and `curl` and `wget`.
//!
//! A command finds the sandbox's [`Network`] with `Process::extension`; if there is none, the network is off. The
//! futures here need no runtime of the caller's: drive them with `Task::block_on`, and drop them to cancel.

mod address;
mod client;
mod cookies;
mod curl;
mod error;
mod message;
mod policy;
mod transfer;
mod wget;

pub use client::Network;
pub use error::{Error, ErrorKind};
pub use message::{Body, Request, Response};
pub use policy::Options;
use sunaba_process::Command;
pub use url::Url;

/// `curl` and `wget`.
pub static COMMANDS: &[Command] = &[curl::COMMAND, wget::COMMAND];
