//! See [`sunaba_fuzz::targets::git_files`].
#![no_main]

sunaba_fuzz::target!(git_files);
