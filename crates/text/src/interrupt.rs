//! Lets a long match notice that its caller no longer wants the answer.

use std::sync::OnceLock;

static CHECK: OnceLock<fn() -> bool> = OnceLock::new();

/// Sets the function that says whether the calling thread's work is cancelled. The first one set stands.
///
/// Once it says so, a regex search fails and a glob finds no match.
pub fn set_check(is_cancelled: fn() -> bool) {
    CHECK.get_or_init(|| is_cancelled);
}

pub(crate) fn requested() -> bool {
    CHECK.get().is_some_and(|is_cancelled| is_cancelled())
}
