//! The bash 5.2 language: parser, expansion, interpreter and builtins.
//!
//! A script is parsed one complete command at a time into a tree whose words, arithmetic and patterns are in
//! their final form. The interpreter's state is copy-on-write, so a subshell is a clone that runs on the same
//! stack, and only pipelines and `&` may need a thread.

#![forbid(unsafe_code)]

mod arith;
mod builtins;
mod exec;
mod expand;
mod invocation;
mod options;
mod programs;
mod quote;
mod session;
mod shell;
mod state;
mod string;
mod syntax;
mod vars;

pub use builtins::builtin_names;
pub use programs::COMMANDS;
pub use session::{Session, is_incomplete};

use sunaba_process::{HOST_NAME, USER_NAME};

const HOME: &str = "/home/workspace";

#[inline]
fn stack_is_low() -> bool {
    sunaba_process::stack::remaining() == 0
}
