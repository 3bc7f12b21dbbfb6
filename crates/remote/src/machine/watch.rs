//! Answers a stopped call on time, whatever its machine or its connection does.

use std::sync::{Arc, OnceLock};
use std::task::{Wake, Waker};
use std::time::{Duration, Instant};

use sunaba_backend::{Cancel, Collector, Exec, Output, Registration, Stopped};

/// Passes one token's cancellation on to another.
struct Relay(Cancel);

impl Wake for Relay {
    fn wake(self: Arc<Self>) {
        self.0.cancel();
    }
}

pub(super) fn relay(to: &Cancel) -> Waker {
    Arc::new(Relay(to.clone())).into()
}

/// One call, from before its machine is reached until it has ended.
pub(crate) struct Watch<'a> {
    pub(super) exec: &'a Exec,
    pub(super) collector: Collector,
    /// Whether the script may be sent. Whoever decides first wins: the call, or a stop.
    begins: OnceLock<bool>,
    cause: OnceLock<Option<Stopped>>,
    /// Raised by an abort, by closing, and when `cause` is set.
    wake: Cancel,
    answered: Cancel,
    _registrations: [Registration; 2],
}

impl<'a> Watch<'a> {
    /// How long a machine has to confirm a stop, before the caller is answered without that.
    pub const CONFIRM_TIME: Duration = Duration::from_secs(3);

    pub fn new(exec: &'a Exec, closing: &Cancel) -> Self {
        let wake = Cancel::new();
        let _registrations = [&exec.cancel, closing].map(|cancel| cancel.register(relay(&wake)));
        let (begins, cause, answered) = (OnceLock::new(), OnceLock::new(), Cancel::new());
        Self { exec, collector: Collector::new(exec), begins, cause, wake, answered, _registrations }
    }

    pub(super) fn time_left(&self) -> Option<Duration> {
        self.exec.deadline().map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// Whether the script is to be sent. From here on, a stop has to reach the machine.
    pub(super) fn begin(&self) -> bool {
        *self.begins.get_or_init(|| !self.wake.is_cancelled() && self.time_left() != Some(Duration::ZERO))
    }

    pub(super) fn never_started(&self) -> Output {
        self.exec.never_started("its machine")
    }

    /// Says why the script must stop, or with `None` that it has ended. The first word stands.
    pub(super) fn conclude(&self, cause: Option<Stopped>) {
        let _ = self.cause.set(cause);
        self.wake.cancel();
    }

    /// Blocks until the script must stop, or has ended.
    pub(super) fn await_cause(&self) -> Option<Stopped> {
        let is_late = self.wake.sleep(self.time_left().unwrap_or(Duration::MAX));
        *self.cause.get_or_init(|| Some(if is_late { Stopped::Timeout } else { Stopped::Aborted }))
    }

    /// For when the call has its own result.
    pub fn end(&self) {
        self.answered.cancel();
        self.conclude(None);
    }

    /// Blocks until [`end`](Self::end), unless the caller has to be answered first. The attempt to stop goes on.
    pub fn answer_if_overdue(&self, answer: &dyn Fn(Output)) {
        let Some(cause) = self.await_cause() else { return };
        if !*self.begins.get_or_init(|| false) {
            answer(self.never_started());
        } else if self.answered.sleep(Self::CONFIRM_TIME) {
            self.collector.remark("the machine has not confirmed the stop, so the script may still be running there");
            answer(self.collector.finish(0, Some(cause)));
        }
    }
}
