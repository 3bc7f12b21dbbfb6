//! The in-process and native backends.

pub mod native;
