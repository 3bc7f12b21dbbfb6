//! See [`sunaba_fuzz::targets::yq`].
#![no_main]

sunaba_fuzz::target!(yq);
