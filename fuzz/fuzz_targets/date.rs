//! See [`sunaba_fuzz::targets::date`].
#![no_main]

sunaba_fuzz::target!(date);
