//! See [`sunaba_fuzz::targets::make`].
#![no_main]
#![allow(clippy::disallowed_types, reason = "libFuzzer's macro can write a file")]

sunaba_fuzz::target!(make);
