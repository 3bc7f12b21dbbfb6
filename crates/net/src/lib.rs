//! The sandbox's one way onto the network: a policy, an HTTP client that obeys it, and `curl` and `wget`.
//!
//! A command sends through a [`Client`], which reaches the sandbox's own servers, and beyond them if the sandbox has a
//! [`Network`]. The futures here need no runtime of the caller's: drive them with `Task::block_on`, and drop them to cancel.

#![forbid(unsafe_code)]

mod address;
mod client;
mod cookies;
mod curl;
mod error;
mod loopback;
mod message;
mod policy;
mod route;
mod transfer;
mod wget;

pub use client::Network;
pub use error::{Error, ErrorKind};
pub use message::{Body, Request, Response};
pub use policy::Options;
pub use route::Client;
use sunaba_process::Command;
pub use url::Url;

/// `curl` and `wget`.
pub static COMMANDS: &[Command] = &[curl::COMMAND, wget::COMMAND];
