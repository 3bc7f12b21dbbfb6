//! Regular expressions, globs, printf and time formats, written once.
//!
//! Everything works on bytes that are usually UTF-8. A byte that is not part of a valid sequence counts as one
//! character of its own, as it does for GNU tools in a UTF-8 locale. Nothing here touches files or the host.

#![forbid(unsafe_code)]

pub mod class;
pub mod escape;
pub mod glob;
pub mod ignore;
pub mod interrupt;
pub mod json;
pub mod number;
pub mod printf;
pub mod quote;
pub mod regex;
pub mod scan;
pub mod short;
pub mod size;
pub mod time;
pub mod utf8;
pub mod version;

mod long_double;

pub use long_double::LongDouble;
