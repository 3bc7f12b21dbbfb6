//! See [`sunaba_fuzz::targets::arithmetic`].
#![no_main]

sunaba_fuzz::target!(arithmetic);
