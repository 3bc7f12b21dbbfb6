//! The index and the work tree.

pub mod attributes;
pub mod checkout;
pub mod convert;
mod encoding;
pub mod index;
pub mod index_file;
mod lookup;
mod obstacles;
pub mod pathspec;
pub mod preload;
pub mod scan;
pub mod sparse;
pub mod untracked;
