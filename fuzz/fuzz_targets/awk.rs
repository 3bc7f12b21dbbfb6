//! See [`sunaba_fuzz::targets::awk`].
#![no_main]

sunaba_fuzz::target!(awk);
