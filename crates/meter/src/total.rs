//! The budget that all calls and in-memory files of the host process share.

use std::sync::Once;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

use crate::{ACCOUNT, signed};

static USED: AtomicIsize = AtomicIsize::new(0);
/// The part of `USED` that files have.
static CLAIMED: AtomicIsize = AtomicIsize::new(0);
static LIMIT: AtomicIsize = AtomicIsize::new(isize::MAX);

pub(crate) fn add(bytes: isize) {
    USED.fetch_add(bytes, Relaxed);
}

/// Negative when it is overdrawn.
pub(crate) fn remaining() -> isize {
    LIMIT.load(Relaxed) - USED.load(Relaxed).max(0)
}

/// Caps what all calls and in-memory files of this host process may hold together.
pub fn set_total_limit(bytes: u64) {
    LIMIT.store(signed(bytes), Relaxed);
}

/// As [`set_total_limit`], but only the first call counts: a thread that starts later must not undo a setting.
pub fn set_default_total_limit(bytes: u64) {
    static DEFAULT: Once = Once::new();
    DEFAULT.call_once(|| set_total_limit(bytes));
}

/// The cap, if there is one.
pub fn total_limit() -> Option<u64> {
    Some(LIMIT.load(Relaxed)).filter(|&limit| limit < isize::MAX).map(|limit| limit as u64)
}

/// What all meters and files hold.
pub fn total_used() -> u64 {
    USED.load(Relaxed).max(0) as u64
}

/// What files hold.
pub fn total_claimed() -> u64 {
    CLAIMED.load(Relaxed).max(0) as u64
}

/// Takes `bytes` for a file, if the budget has them. Files outlast calls, so they must leave an eighth for calls.
pub fn claim_total(bytes: u64) -> bool {
    let (bytes, limit) = (signed(bytes), LIMIT.load(Relaxed));
    let fits = bytes == 0 || bytes <= remaining().min(limit - limit / 8 - CLAIMED.load(Relaxed).max(0));
    if fits {
        CLAIMED.fetch_add(bytes, Relaxed);
        add(bytes);
    } else {
        ACCOUNT.with(|account| account.meter().into_iter().for_each(|meter| meter.met_total.store(true, Relaxed)));
    }
    fits
}

/// Gives back what [`claim_total`] took.
pub fn release_total(bytes: u64) {
    CLAIMED.fetch_sub(signed(bytes), Relaxed);
    add(-signed(bytes));
}
