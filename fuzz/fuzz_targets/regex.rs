//! See [`sunaba_fuzz::targets::regex`].
#![no_main]
#![allow(clippy::disallowed_types, reason = "libFuzzer's macro can write a file")]

sunaba_fuzz::target!(regex);
