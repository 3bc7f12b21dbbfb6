//! Keeps a crowd of busy scripts from starving the host's own threads, and short calls.
//!
//! The system's scheduler would give the host one share among hundreds. So in each of its rounds the supervisor lets
//! about a thread per core run, and benches the others: they sleep at their next [`Task::check`]. Those that have run
//! least go first. Priorities would not do, as a lowered one cannot be raised again to notice a deadline.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::thread::{self, Thread};

use parking_lot::Mutex;

use crate::{Task, pool, supervisor};

/// Work is short until it has had this many turns.
const SHORT_TURNS: u64 = 2;
/// Beyond this many turns, all work counts as equally long.
const MAX_TURNS: u64 = 32;
/// A thread that wakes among this many for each core waits for a turn. Fewer are just a pipeline at work.
const STAMPEDE: usize = 4;

/// Threads that are in a script and not asleep.
static AWAKE: AtomicUsize = AtomicUsize::new(0);
static ANY_BENCHED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static CURRENT: OnceCell<Arc<Member>> = const { OnceCell::new() };
}

/// A pooled thread.
struct Member {
    thread: Thread,
    /// The process that it is running.
    task: Mutex<Option<Arc<Task>>>,
    waiting: AtomicBool,
    benched: AtomicBool,
    /// The rounds in which its present work has run, and the last of them.
    turns: AtomicU64,
    last_turn: AtomicU64,
}

impl Member {
    fn new() -> Self {
        Self {
            thread: thread::current(),
            task: Mutex::new(None),
            waiting: AtomicBool::new(false),
            benched: AtomicBool::new(false),
            turns: AtomicU64::new(0),
            last_turn: AtomicU64::new(0),
        }
    }

    /// For the member's own thread.
    fn bench_until_next_round(&self) {
        self.benched.store(true, SeqCst);
        ANY_BENCHED.store(true, SeqCst);
        supervisor::request_tick();
    }

    fn set_benched(&self, benched: bool) {
        if self.benched.swap(benched, SeqCst) == benched {
            return;
        }
        if !benched {
            return self.thread.unpark();
        }
        // An engine that does not poll must be made to look up.
        let task = self.task.lock().clone();
        task.inspect(|task| task.wake());
    }
}

/// All pooled threads.
pub(crate) struct Crowd {
    members: Vec<Arc<Member>>,
    round: u64,
}

impl Crowd {
    pub(crate) const fn new() -> Self {
        Self { members: Vec::new(), round: 0 }
    }

    /// Adds this thread.
    pub(crate) fn join(&mut self) {
        CURRENT.with(|current| self.members.push(current.get_or_init(|| Arc::new(Member::new())).clone()));
    }

    pub(crate) fn leave(&mut self) {
        let id = thread::current().id();
        self.members.retain(|member| member.thread.id() != id);
    }

    /// Lets `places` threads with short work run until the next round, and as many with long work. Returns whether new
    /// work found no place.
    pub(crate) fn take_turns(&mut self, places: usize) -> bool {
        let (any_benched, is_full) = self.choose(places);
        ANY_BENCHED.store(any_benched, SeqCst);
        is_full
    }

    /// Returns whether any thread was benched, and whether one that has not run yet was.
    fn choose(&mut self, places: usize) -> (bool, bool) {
        self.round += 1;
        let mut contenders = Vec::new();
        for member in &self.members {
            if member.waiting.load(Relaxed) || member.task.lock().is_none() {
                member.set_benched(false);
            } else {
                contenders.push(member);
            }
        }
        // Every other round goes by seniority alone, so that a stream of newer work cannot starve the oldest.
        let by_turns = self.round.is_multiple_of(2);
        let rank =
            |member: &&Arc<Member>| (by_turns.then(|| member.turns.load(Relaxed)), member.last_turn.load(Relaxed));
        contenders.sort_by_cached_key(rank);
        let (mut short, mut long, mut any_benched, mut is_full) = (places, places, false, false);
        for member in contenders {
            let turns = member.turns.load(Relaxed);
            let left = if turns < SHORT_TURNS { &mut short } else { &mut long };
            any_benched |= *left == 0;
            is_full |= *left == 0 && turns == 0;
            member.set_benched(*left == 0);
            if *left > 0 {
                *left -= 1;
                member.turns.store((turns + 1).min(MAX_TURNS), Relaxed);
                member.last_turn.store(self.round, Relaxed);
            }
        }
        (any_benched, is_full)
    }
}

fn with_member<T>(work: impl FnOnce(&Member) -> T) -> Option<T> {
    CURRENT.with(|current| current.get().map(|member| work(member)))
}

/// Notes the process that this thread runs from now on.
pub(crate) fn note_task(task: Option<Arc<Task>>) {
    with_member(|member| {
        let ends = task.is_none();
        let begins = std::mem::replace(&mut *member.task.lock(), task).is_none();
        if ends {
            AWAKE.fetch_sub(1, Relaxed);
            member.turns.store(0, Relaxed);
            member.benched.store(false, Relaxed);
        } else if begins && AWAKE.fetch_add(1, Relaxed) > *pool::CORES + 1 {
            // Or a storm of new threads would keep the supervisor itself from its next round.
            member.bench_until_next_round();
        }
    });
}

#[inline]
pub(crate) fn any_benched() -> bool {
    ANY_BENCHED.load(Relaxed)
}

/// Whether this thread should [`sit_out`].
pub(crate) fn is_benched() -> bool {
    with_member(|member| member.benched.load(SeqCst)) == Some(true)
}

/// Sleeps until this thread's turn, or until it is woken for another reason.
pub(crate) fn sit_out() {
    asleep(thread::park);
}

/// Runs `sleep`, during which this thread wants no turn.
pub(crate) fn rest(sleep: impl FnOnce()) {
    with_member(|member| member.waiting.store(true, Relaxed));
    asleep(sleep);
    with_member(|member| {
        member.waiting.store(false, Relaxed);
        // As for a storm of new threads. One kill can wake hundreds.
        if AWAKE.load(Relaxed) > (*pool::CORES + 1) * STAMPEDE {
            member.bench_until_next_round();
        }
    });
}

fn asleep(sleep: impl FnOnce()) {
    let counted = with_member(|member| usize::from(member.task.lock().is_some())).unwrap_or(0);
    AWAKE.fetch_sub(counted, Relaxed);
    sleep();
    AWAKE.fetch_add(counted, Relaxed);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::call::tests::call;

    fn add_busy(crowd: &mut Crowd) -> Arc<Member> {
        let member = Arc::new(Member::new());
        *member.task.lock() = Some(Task::new(&call(None), None, Vec::new().into()));
        crowd.members.push(member.clone());
        member
    }

    fn runs(member: &Member) -> bool {
        !member.benched.load(SeqCst)
    }

    /// A crowd whose work has all become long.
    fn veterans(count: usize) -> (Crowd, Vec<Arc<Member>>) {
        let mut crowd = Crowd::new();
        let members = (0..count).map(|_| add_busy(&mut crowd)).collect();
        (0..count * 4).for_each(|_| _ = crowd.choose(2));
        (crowd, members)
    }

    #[test]
    fn long_work_shares_the_places_and_none_starves() {
        let (mut crowd, members) = veterans(10);
        let mut turns = [0; 10];
        for _ in 0..100 {
            assert_eq!(crowd.choose(2), (true, false));
            assert_eq!(members.iter().filter(|member| runs(member)).count(), 2);
            members.iter().zip(&mut turns).for_each(|(member, turns)| *turns += usize::from(runs(member)));
        }
        assert!(turns.iter().all(|&turns| turns >= 10), "{turns:?}");
    }

    #[test]
    fn new_work_runs_at_once_and_a_flood_of_it_is_reported() {
        let (mut crowd, _) = veterans(10);
        let newcomer = add_busy(&mut crowd);
        assert_eq!((crowd.choose(2), runs(&newcomer)), ((true, false), true));
        (0..3).for_each(|_| drop(add_busy(&mut crowd)));
        assert_eq!(crowd.choose(2), (true, true));
    }

    #[test]
    fn a_waiting_thread_takes_no_place() {
        let (mut crowd, members) = veterans(10);
        members[2..].iter().for_each(|member| member.waiting.store(true, Relaxed));
        assert_eq!(crowd.choose(2), (false, false));
        assert!(members.iter().all(|member| runs(member)));
    }
}
