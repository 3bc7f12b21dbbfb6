//! Ends code that goes on allocating far past its limit without a check, before it can take the host down.
//!
//! The allocator refuses the block. Rust would then abort the process, so a hook unwinds the thread instead, as a panic
//! does. [`handle_alloc_error`](std::alloc::handle_alloc_error) has always been allowed to, but choosing so is not a
//! stable feature yet: `.cargo/config.toml` switches it on for this crate alone.

use std::alloc::{Layout, set_alloc_error_hook, take_alloc_error_hook};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use crate::{ACCOUNT, Account};

/// How far a call may pass its limit. Code that checks stops long before, and leaves things in better order.
const GRACE: isize = 32 << 20;
/// How much of that must be the thread's own doing. The call's other threads may hold a lock that all sandboxes share.
const OWN_SHARE: isize = 1 << 20;

/// What a thread unwinds with when it was refused memory. Its meter is then [`exceeded`](crate::Meter::exceeded).
#[derive(Debug)]
pub struct Refused;

static EARLIER_HOOK: OnceLock<fn(Layout)> = OnceLock::new();

pub(crate) fn install() {
    EARLIER_HOOK.get_or_init(|| {
        let earlier = take_alloc_error_hook();
        set_alloc_error_hook(unwind);
        earlier
    });
}

/// Also serves when it is the system that refuses.
fn unwind(layout: Layout) {
    let is_metered = ACCOUNT.with(|account| account.meter().map(|meter| meter.exceeded.store(true, Relaxed)).is_some());
    if is_metered && !std::thread::panicking() {
        std::panic::resume_unwind(Box::new(Refused));
    }
    EARLIER_HOOK.get().inspect(|report| report(layout));
}

impl Account {
    /// Whether this thread may not have `bytes` more. It is asked when they would fill a batch.
    #[cold]
    pub(crate) fn refuses(&self, bytes: isize) -> bool {
        let Some(meter) = self.meter() else { return false };
        let wanted = self.unreported.get().saturating_add(bytes);
        let excess = wanted.saturating_sub(meter.room());
        let own = if excess > 0 { self.overdraft.get().saturating_add(wanted) } else { 0 };
        // A second unwinding would abort.
        let refuses = excess > GRACE && own > OWN_SHARE && !std::thread::panicking();
        self.overdraft.set(if refuses { 0 } else { own });
        if refuses {
            meter.total_refuses(wanted.min(meter.limit - meter.held()));
            meter.exceeded.store(true, Relaxed);
        }
        refuses
    }
}
