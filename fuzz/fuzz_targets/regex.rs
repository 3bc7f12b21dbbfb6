//! See [`sunaba_fuzz::targets::regex`].
#![no_main]

sunaba_fuzz::target!(regex);
