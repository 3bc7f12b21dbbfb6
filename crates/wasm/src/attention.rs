//! Makes running guest code look up from its work, when a signal or a kill has come or its turn is over.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, Weak};
use std::task::Wake;
use std::time::Duration;

use parking_lot::Mutex;
use wasmtime::Engine;

const REMINDERS: u32 = 100;
const REMINDER_INTERVAL: Duration = Duration::from_millis(10);

/// Those who have not looked up yet, and whether the thread that reminds them runs.
static UNHEEDED: Mutex<(Vec<Weak<Attention>>, bool)> = Mutex::new((Vec::new(), false));

/// Code that has just looked up misses a tick that comes before it goes on, so ticks repeat until it looks again.
pub struct Attention {
    engine: Engine,
    reminders: AtomicU32,
}

impl Attention {
    pub fn new(engine: &Engine) -> Arc<Self> {
        Arc::new(Self { engine: engine.clone(), reminders: AtomicU32::new(0) })
    }

    /// To be called before looking at the process's state.
    pub fn heed(&self) {
        self.reminders.store(0, SeqCst);
    }

    /// Returns whether one was still due.
    fn remind(&self) -> bool {
        let is_due = self.reminders.fetch_update(SeqCst, SeqCst, |left| left.checked_sub(1)).is_ok();
        if is_due {
            self.engine.increment_epoch();
        }
        is_due
    }
}

impl Wake for Attention {
    fn wake(self: Arc<Self>) {
        self.reminders.store(REMINDERS, SeqCst);
        self.engine.increment_epoch();
        sunaba_meter::exempt(|| {
            let (unheeded, is_reminding) = &mut *UNHEEDED.lock();
            if !unheeded.iter().any(|other| other.as_ptr() == Arc::as_ptr(&self)) {
                unheeded.push(Arc::downgrade(&self));
            }
            *is_reminding = *is_reminding || std::thread::Builder::new().spawn(remind_all).is_ok();
        });
    }
}

fn remind_all() {
    loop {
        std::thread::sleep(REMINDER_INTERVAL);
        let (unheeded, is_reminding) = &mut *UNHEEDED.lock();
        unheeded.retain(|attention| attention.upgrade().is_some_and(|attention| attention.remind()));
        if unheeded.is_empty() {
            *is_reminding = false;
            return;
        }
    }
}
