//! Decides which scripts get a thread, over all sandboxes.
//!
//! A whole call or job may wait for its [`Seat`], and holds no thread while it does. Its deadline and its caller can
//! end the wait at any time. Pipeline stages and `&` processes never wait, since one that did could deadlock its
//! neighbours: they get a seat at once or fail. Requests that run no script, such as closing a sandbox, need none.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::task::Wake;
use std::time::Instant;

use parking_lot::Mutex;

use crate::wait::lock_without_yielding;
use crate::{pool, supervisor};

/// A sandbox with this many processes leaves the last quarter of the threads to the others.
pub(crate) const MANY_PROCESSES: usize = 16;

/// What all sandboxes may run together.
#[derive(Clone, Copy, Debug)]
pub struct Caps {
    /// Calls, jobs and processes beside them.
    pub threads: usize,
    /// Calls alone.
    pub calls: usize,
}

/// What a seat is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A script that a caller awaits.
    Call,
    /// A script that may run for days, and so must not count against [`Caps::calls`].
    Job,
    /// A stage or `&` process, in a sandbox that already has this many.
    Process(usize),
}

/// The right to a thread, given back on drop.
#[derive(Debug)]
pub struct Seat(Kind);

/// What goes on after a wait: with a seat, or without one to report that it was given up.
type Sequel = Box<dyn FnOnce(Option<Seat>) + Send>;

/// A place in the queue. Waking it gives the wait up.
pub struct Ticket {
    deadline: Option<Instant>,
    withdrawn: AtomicBool,
}

impl Ticket {
    /// A ticket that is good until `deadline`.
    pub fn new(deadline: Option<Instant>) -> Arc<Self> {
        Arc::new(Self { deadline, withdrawn: AtomicBool::new(false) })
    }

    fn is_void(&self, now: Instant) -> bool {
        self.withdrawn.load(SeqCst) || self.deadline.is_some_and(|deadline| deadline <= now)
    }
}

impl Wake for Ticket {
    fn wake(self: Arc<Self>) {
        self.withdrawn.store(true, SeqCst);
        supervisor::request_tick();
    }
}

/// One sandbox's waiting scripts of one kind. Never empty.
struct Lane<T> {
    owner: usize,
    kind: Kind,
    waiting: VecDeque<(Arc<Ticket>, T)>,
}

struct Gate<T> {
    caps: Caps,
    calls: usize,
    jobs: usize,
    processes: usize,
    /// They take turns, so that a sandbox with a thousand calls delays another's by one.
    lanes: VecDeque<Lane<T>>,
}

static GATE: Mutex<Gate<Sequel>> = Mutex::new(Gate::new(Caps { threads: 4096, calls: usize::MAX }));

impl<T> Gate<T> {
    const fn new(caps: Caps) -> Self {
        Self { caps, calls: 0, jobs: 0, processes: 0, lanes: VecDeque::new() }
    }

    fn count(&mut self, kind: Kind) -> &mut usize {
        match kind {
            Kind::Call => &mut self.calls,
            Kind::Job => &mut self.jobs,
            Kind::Process(_) => &mut self.processes,
        }
    }

    fn fits(&self, kind: Kind) -> bool {
        let (scripts, all) = (self.calls + self.jobs, self.calls + self.jobs + self.processes);
        let all_but_one_in = |parts: usize| self.caps.threads - self.caps.threads / parts;
        match kind {
            // Scripts leave threads to their own stages, and nothing that lasts leaves calls without.
            Kind::Call => self.calls < self.caps.calls && scripts < all_but_one_in(4) && all < all_but_one_in(8),
            Kind::Job => scripts < all_but_one_in(2) && all < all_but_one_in(4),
            Kind::Process(others) => all < if others < MANY_PROCESSES { self.caps.threads } else { all_but_one_in(4) },
        }
    }

    fn enter(&mut self, kind: Kind) -> bool {
        let fits = self.fits(kind);
        *self.count(kind) += usize::from(fits);
        fits
    }

    fn push(&mut self, owner: usize, kind: Kind, ticket: Arc<Ticket>, sequel: T) {
        match self.lanes.iter_mut().rfind(|lane| (lane.owner, lane.kind) == (owner, kind)) {
            Some(lane) => lane.waiting.push_back((ticket, sequel)),
            None => self.lanes.push_back(Lane { owner, kind, waiting: [(ticket, sequel)].into() }),
        }
    }

    /// Seats the script whose turn it is, if there is room.
    fn admit(&mut self) -> Option<(Kind, T)> {
        let mut lane = self.lanes.remove(self.lanes.iter().position(|lane| self.fits(lane.kind))?)?;
        let (kind, (_, sequel)) = (lane.kind, lane.waiting.pop_front()?);
        *self.count(kind) += 1;
        if !lane.waiting.is_empty() {
            self.lanes.push_back(lane);
        }
        Some((kind, sequel))
    }

    /// Takes out those that have given up, and tells when the next will.
    fn expire(&mut self, now: Instant) -> (Vec<T>, Option<Instant>) {
        let mut expired = Vec::new();
        for lane in self.lanes.iter_mut().filter(|lane| lane.waiting.iter().any(|(ticket, _)| ticket.is_void(now))) {
            for (ticket, sequel) in std::mem::take(&mut lane.waiting) {
                if ticket.is_void(now) { expired.push(sequel) } else { lane.waiting.push_back((ticket, sequel)) }
            }
        }
        self.lanes.retain(|lane| !lane.waiting.is_empty());
        (expired, self.lanes.iter().flat_map(|lane| &lane.waiting).filter_map(|(ticket, _)| ticket.deadline).min())
    }
}

/// Changes the gate, then starts all that it now has room for.
fn update(change: impl FnOnce(&mut Gate<Sequel>)) {
    let mut gate = lock_without_yielding(&GATE);
    change(&mut gate);
    let admitted: Vec<_> = std::iter::from_fn(|| gate.admit()).collect();
    drop(gate);
    for (kind, sequel) in admitted {
        pool::submit(move || sequel(Some(Seat(kind))));
    }
}

impl Seat {
    /// A seat, if one is free now. None is while scripts of this kind wait.
    pub fn take(kind: Kind) -> Option<Self> {
        GATE.lock().enter(kind).then(|| Self(kind))
    }

    /// Has `sequel` run on a pooled thread, with a seat or else when `ticket` is void. `owner` stands for the sandbox.
    pub fn request(kind: Kind, owner: usize, ticket: Arc<Ticket>, sequel: impl FnOnce(Option<Self>) + Send + 'static) {
        update(|gate| gate.push(owner, kind, ticket, Box::new(sequel)));
        supervisor::request_tick();
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        update(|gate| *gate.count(self.0) -= 1);
    }
}

/// The caps in force.
pub fn caps() -> Caps {
    lock_without_yielding(&GATE).caps
}

/// Sets the caps. What is running goes on, even if it is now too much.
pub fn set_caps(caps: Caps) {
    update(|gate| gate.caps = Caps { threads: caps.threads.max(1), calls: caps.calls.max(1) });
}

/// The supervisor's round. Returns when the next one is needed.
pub(crate) fn visit(now: Instant) -> Option<Instant> {
    let (expired, next) = GATE.lock().expire(now);
    expired.into_iter().for_each(|sequel| pool::submit(move || sequel(None)));
    next
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn fill<T>(gate: &mut Gate<T>, kind: Kind) -> usize {
        (0..).take_while(|_| gate.enter(kind)).count()
    }

    #[test]
    fn busy_sandboxes_and_jobs_leave_room_for_a_call_and_its_stages() {
        let mut gate = Gate::<()>::new(Caps { threads: 64, calls: usize::MAX });
        let kinds = [Kind::Job, Kind::Process(MANY_PROCESSES), Kind::Call, Kind::Process(0)];
        assert_eq!(kinds.map(|kind| fill(&mut gate, kind)), [32, 16, 8, 8]);
    }

    #[test]
    fn one_thread_is_enough_for_any_script() {
        for kind in [Kind::Call, Kind::Job] {
            assert_eq!(fill(&mut Gate::<()>::new(Caps { threads: 1, calls: 1 }), kind), 1);
        }
    }

    #[test]
    fn sandboxes_take_turns_and_a_job_passes_waiting_calls() {
        let mut gate = Gate::new(Caps { threads: 64, calls: 1 });
        assert_eq!(fill(&mut gate, Kind::Call), 1);
        for (owner, name) in [(1, "a1"), (1, "a2"), (1, "a3"), (2, "b1"), (3, "c1"), (2, "b2")] {
            gate.push(owner, Kind::Call, Ticket::new(None), name);
        }
        gate.push(1, Kind::Job, Ticket::new(None), "job");
        assert_eq!((gate.admit(), gate.admit()), (Some((Kind::Job, "job")), None));
        let order = std::iter::from_fn(|| {
            gate.calls -= 1;
            gate.admit().map(|(_, name)| name)
        });
        assert_eq!(order.collect::<Vec<_>>(), ["a1", "b1", "c1", "a2", "b2", "a3"]);
    }

    #[test]
    fn a_wait_ends_at_its_deadline_or_when_withdrawn() {
        let (mut gate, now) = (Gate::new(Caps { threads: 64, calls: 1 }), Instant::now());
        let (later, withdrawn) = (now + Duration::from_secs(1), Ticket::new(None));
        gate.push(1, Kind::Call, Ticket::new(Some(later)), "later");
        gate.push(1, Kind::Call, Ticket::new(Some(now)), "due");
        gate.push(2, Kind::Call, withdrawn.clone(), "withdrawn");
        withdrawn.wake();
        assert_eq!(gate.expire(now), (vec!["due", "withdrawn"], Some(later)));
        assert_eq!(gate.expire(later), (vec!["later"], None));
        assert!(gate.lanes.is_empty());
    }
}
