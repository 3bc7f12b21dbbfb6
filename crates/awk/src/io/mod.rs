//! Files and commands that a program reads and writes.

pub(crate) mod in_place;
pub(crate) mod input;
pub(crate) mod redirections;
pub(crate) mod sink;
