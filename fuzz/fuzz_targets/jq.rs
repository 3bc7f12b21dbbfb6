//! See [`sunaba_fuzz::targets::jq`].
#![no_main]

sunaba_fuzz::target!(jq);
