//! Sees the panics that a sandbox catches, which would otherwise only fail one command.
//!
//! The other findings end the program by themselves: a stack overflow, an allocation above the ceiling, and a call
//! that outlives its limit until libFuzzer's `-timeout`.

#![allow(clippy::disallowed_methods, clippy::print_stderr, reason = "this is the fuzzer's side, not the sandbox's")]

use std::collections::BTreeMap;
use std::panic::{catch_unwind, set_hook};
use std::path::Path;
use std::sync::Once;
use std::{env, fs};

use parking_lot::Mutex;

use crate::targets::Target;

/// Where a panic happened, and its message.
#[derive(Debug, PartialEq, Eq)]
pub struct Panic {
    /// A file, a line and a column.
    pub place: String,
    /// What it said.
    pub message: String,
}

/// Runs `target`, and gives the first panic on any thread. Not for two threads at once.
pub fn first_panic(target: Target, input: &[u8]) -> Option<Panic> {
    static HOOK: Once = Once::new();
    static FIRST: Mutex<Option<Panic>> = Mutex::new(None);
    HOOK.call_once(|| {
        set_hook(Box::new(|about| {
            let place = about.location().map(ToString::to_string).unwrap_or_default();
            let message = about.payload_as_str().unwrap_or_default().to_owned();
            if !is_going_on() {
                eprintln!("panicked at {place}: {message}\n{}", std::backtrace::Backtrace::capture());
            }
            FIRST.lock().get_or_insert(Panic { place, message });
        }));
    });
    drop(catch_unwind(|| target(input)));
    FIRST.lock().take()
}

fn is_going_on() -> bool {
    env::var_os("SUNABA_FUZZ_GO_ON").is_some()
}

/// One run under libFuzzer, for which a panic is a crash. With `SUNABA_FUZZ_GO_ON`, the shortest input for each place
/// that panics is saved instead, so that one shallow fault does not hide the rest.
pub fn fuzz(name: &str, target: Target, input: &[u8]) {
    static SHORTEST: Mutex<BTreeMap<String, usize>> = Mutex::new(BTreeMap::new());
    let Some(Panic { place, message }) = first_panic(target, input) else { return };
    if !is_going_on() {
        std::process::abort();
    }
    let mut shortest = SHORTEST.lock();
    if shortest.get(&place).is_some_and(|&length| length <= input.len()) {
        return;
    }
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("artifacts").join(name);
    let file = folder.join(format!("panic-{}", place.replace(['/', '\\', ':'], "-")));
    fs::create_dir_all(folder).and_then(|()| fs::write(&file, input)).unwrap();
    if shortest.insert(place.clone(), input.len()).is_none() {
        eprintln!("panicked at {place}: {message}");
    }
}
