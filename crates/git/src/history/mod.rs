//! Naming, walking and showing commits.

pub mod ancestry;
pub mod blame;
pub mod format;
pub mod graph;
mod likeness;
pub mod line_log;
pub mod log;
pub mod mailmap;
pub mod pretty;
pub mod revision;
pub mod selection;
pub mod walk;
