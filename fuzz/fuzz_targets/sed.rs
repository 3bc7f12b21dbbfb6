//! See [`sunaba_fuzz::targets::sed`].
#![no_main]

sunaba_fuzz::target!(sed);
