//! The in-process and native backends.

pub mod inprocess;
pub mod native;
