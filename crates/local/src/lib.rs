//! The in-process and native backends.
