//! The index and the work tree.

pub mod attributes;
pub mod checkout;
pub mod convert;
pub mod index;
pub mod index_file;
pub mod pathspec;
pub mod scan;
pub mod sparse;
pub mod untracked;
