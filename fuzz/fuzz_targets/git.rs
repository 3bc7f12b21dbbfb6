//! See [`sunaba_fuzz::targets::git`].
#![no_main]

sunaba_fuzz::target!(git);
