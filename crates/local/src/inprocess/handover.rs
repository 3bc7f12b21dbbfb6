//! The parts of a running call that change hands when its background processes become a job.

use std::sync::Arc;
use std::task::{Wake, Waker};

use parking_lot::{Mutex, RwLock};
use sunaba_backend::{Collector, Exec, Output, Registration, Stopped};
use sunaba_meter::Meter;
use sunaba_process::admission::{Kind, Seat};
use sunaba_process::{Call, Stop};

use super::remarks;

/// Stops a call when a cancel token wakes it.
pub(super) struct Abort(pub Arc<Call>);

impl Wake for Abort {
    fn wake(self: Arc<Self>) {
        self.0.stop(Stop::Aborted);
    }
}

/// Where a call's output goes now.
pub(super) type Outlet = Arc<RwLock<Arc<Collector>>>;

type Answer = Arc<dyn Fn(Output) + Send + Sync>;

/// Whoever gets the result of a call: its caller, and later perhaps a job.
pub(super) struct Owner {
    collector: Arc<Collector>,
    meters: [Arc<Meter>; 2],
    /// Held by whoever is finishing. The first gets the output, and has passed it on before the other's empty result
    /// can overtake it.
    early: Arc<Mutex<Option<Answer>>>,
    is_job: bool,
    _seat: Seat,
    _cancel: Registration,
}

impl Owner {
    /// Puts `call` under the cancel token and the output rules of `exec`.
    pub fn new(call: &Arc<Call>, exec: &Exec, seat: Seat, meters: [Arc<Meter>; 2]) -> Self {
        let collector = Arc::new(Collector::new(exec));
        let early = Arc::new(Mutex::new(exec.on_overdue.clone()));
        if exec.on_overdue.is_some() {
            let (late, collector, meters, early) =
                (Arc::downgrade(call), collector.clone(), meters.clone(), early.clone());
            call.when_overdue(move || {
                if let (Some(answer), Some(call)) = (&*early.lock(), late.upgrade()) {
                    answer(finish(&call, &collector, &meters, 0));
                }
            });
        }
        let cancel = exec.cancel.register(Waker::from(Arc::new(Abort(call.clone()))));
        Self { collector, meters, early, is_job: false, _seat: seat, _cancel: cancel }
    }

    pub fn outlet(&self) -> Outlet {
        Arc::new(RwLock::new(self.collector.clone()))
    }

    /// Answers the caller, and gives what still runs to a job. Returns false if `exec` has no heir, or no job can start.
    pub fn hand_over(&mut self, call: &Arc<Call>, exec: &Exec, outlet: &Outlet, status: i32) -> bool {
        let Some(heir) = &exec.heir else { return false };
        let Some(seat) = Seat::take(Kind::Job) else { return false };
        let Some((label, job)) = heir.adopt() else { return false };
        call.set_deadline(job.deadline());
        self.early.lock().take();
        let next = Self { is_job: true, ..Self::new(call, &job, seat, self.meters.clone()) };
        // This waits for the writes under way, so that each goes whole to the caller or to the job.
        *outlet.write() = next.collector.clone();
        let output = std::mem::replace(self, next).collector.finish(status, stopped(call));
        heir.answer(&label, output);
        true
    }

    /// The result, once all processes have ended. A job is given it too.
    pub fn finish(self, call: &Call, status: i32) -> Output {
        let answer = self.early.lock().take();
        let output = finish(call, &self.collector, &self.meters, status);
        answer.filter(|_| self.is_job).into_iter().for_each(|end| end(output.clone()));
        output
    }
}

fn finish(call: &Call, collector: &Collector, meters: &[Arc<Meter>], status: i32) -> Output {
    remarks::about(call, meters).iter().for_each(|remark| collector.remark(remark));
    collector.finish(status, stopped(call))
}

fn stopped(call: &Call) -> Option<Stopped> {
    call.stopped().map(|stop| match stop {
        Stop::Timeout => Stopped::Timeout,
        Stop::Aborted => Stopped::Aborted,
        Stop::Output => Stopped::Output,
        Stop::Memory => Stopped::Memory,
    })
}
