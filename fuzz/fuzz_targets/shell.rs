//! See [`sunaba_fuzz::targets::shell`].
#![no_main]

sunaba_fuzz::target!(shell);
