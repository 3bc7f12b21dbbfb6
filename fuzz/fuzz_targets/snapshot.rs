//! See [`sunaba_fuzz::targets::snapshot`].
#![no_main]

sunaba_fuzz::target!(snapshot);
