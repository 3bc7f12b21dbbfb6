//! Finds which lines of two texts differ, for `diff`, `git` and the changes of an overlay.
//!
//! Many alignments are equally short. One search serves both programs; the passes before and after it pick the
//! alignment that each would print. [`patch`] has what `patch` and `git apply` have in common.

#![forbid(unsafe_code)]

pub mod git;
pub mod gnu;
pub mod patch;
mod search;

/// Asked now and then whether to go on.
pub type Check<'a> = &'a dyn Fn() -> Result<(), sunaba_vfs::Errno>;
