//! See [`sunaba_fuzz::targets::make`].
#![no_main]

sunaba_fuzz::target!(make);
