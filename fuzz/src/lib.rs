//! The bodies of the fuzz targets, which libFuzzer and the test of the kept inputs share.
//!
//! Each runs its input in a fresh in-process sandbox, with no mount, network or guest. So a target depends on no
//! parser's own interface, and covers evaluation too. What counts as a finding is in [`findings`].

#![allow(clippy::panic, clippy::unwrap_used, reason = "a panic is how a finding is reported")]

mod ceiling;
pub mod findings;
mod input;
pub mod mutate;
mod sandbox;
pub mod targets;

/// Makes a libFuzzer program of a function in [`targets`].
#[macro_export]
macro_rules! target {
    ($name:ident) => {
        libfuzzer_sys::fuzz_target!(|input: &[u8]| {
            $crate::findings::fuzz(stringify!($name), $crate::targets::$name, input);
        });
        libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], size: usize, most: usize, seed: u32| {
            $crate::mutate::by_token(buffer, size, most, seed)
                .unwrap_or_else(|| libfuzzer_sys::fuzzer_mutate(buffer, size, most))
        });
    };
}
