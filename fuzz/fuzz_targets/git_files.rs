//! See [`sunaba_fuzz::targets::git_files`].
#![no_main]
#![allow(clippy::disallowed_types, reason = "libFuzzer's macro can write a file")]

sunaba_fuzz::target!(git_files);
