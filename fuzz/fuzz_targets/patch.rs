//! See [`sunaba_fuzz::targets::patch`].
#![no_main]

sunaba_fuzz::target!(patch);
