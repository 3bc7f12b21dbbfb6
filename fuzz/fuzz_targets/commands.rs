//! See [`sunaba_fuzz::targets::commands`].
#![no_main]

sunaba_fuzz::target!(commands);
