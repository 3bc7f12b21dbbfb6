//! Sandboxes on other machines: SSH hosts, and machines rented from E2B, Bailian, Delta and Merv.
//!
//! Each service supplies a control plane (`service`) and a data plane (`link`), both small. Calls, files and jobs are
//! written once over the latter (`machine`), and the life of a rented machine once over the former (`sandbox`,
//! `lease`). Calls and results have the types of `sunaba-protocol`. A caller's options arrive as JSON, since each
//! service has its own (`options`).

#![forbid(unsafe_code)]
#![expect(clippy::disallowed_methods, clippy::disallowed_types, reason = "this is the host's side of a remote sandbox")]

mod delta;
mod e2b;
mod envd;
mod http;
mod lease;
mod link;
mod machine;
mod merv;
mod options;
mod provider;
mod runtime;
mod sandbox;
mod secrets;
mod service;
mod ssh;

pub use lease::{list_leases, reap_leases};
pub use link::{Terminal, TerminalEvent};
pub use provider::Provider;
pub use sandbox::Sandbox;
