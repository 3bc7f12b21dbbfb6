//! Requests that belong to no sandbox.

use std::cell::Cell;

use sunaba_process::admission::{self, Caps};
use sunaba_protocol::{Limit, LimitsInForce, NewLimits, ProcessUsage};

/// Returns those that were in force.
pub fn set_limits(limits: &NewLimits) -> LimitsInForce {
    let (Caps { threads, calls }, memory) = (admission::caps(), sunaba_meter::total_limit());
    let chosen = |limit: Option<Limit<usize>>, old| limit.map_or(old, |limit| limit.or(usize::MAX));
    admission::set_caps(Caps {
        threads: chosen(limits.max_threads, threads),
        calls: chosen(limits.max_running_calls, calls),
    });
    if let Some(limit) = limits.max_memory_bytes {
        sunaba_meter::set_total_limit(limit.or(u64::MAX));
    }
    let shown = |count| if count == usize::MAX { Limit::None } else { Limit::At(count) };
    LimitsInForce {
        max_threads: shown(threads),
        max_running_calls: shown(calls),
        max_memory_bytes: memory.map_or(Limit::None, Limit::At),
    }
}

pub fn usage() -> ProcessUsage {
    ProcessUsage { memory_bytes: sunaba_meter::total_used() }
}

/// A JavaScript thread's share of the memory limit. It goes back even if the thread is terminated.
struct Hold(Cell<u64>);

impl Drop for Hold {
    fn drop(&mut self) {
        sunaba_meter::release_total(self.0.get());
    }
}

/// After a refusal the thread holds nothing.
pub fn hold_memory(bytes: u64) -> bool {
    thread_local!(static HOLD: Hold = const { Hold(Cell::new(0)) });
    HOLD.with(|Hold(held)| {
        sunaba_meter::release_total(held.take());
        let fits = sunaba_meter::claim_total(bytes);
        held.set(if fits { bytes } else { 0 });
        fits
    })
}
