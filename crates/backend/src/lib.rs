//! The interface of every sandbox.
