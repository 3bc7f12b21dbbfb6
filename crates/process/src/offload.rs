//! Sharing the pieces of a large job with other cores.
//!
//! The pieces wait in a queue. Helpers take them until it is empty, and so does the command itself whenever the result
//! that it needs is not ready. So no thread sleeps while there is work, and none is needed for the job to get done.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Poll, Waker};

use parking_lot::Mutex;

use crate::pool::CORES;
use crate::{Child, Errno, Process, Signal};

/// One command takes no more cores than this, so that its memory does not grow with the machine.
const MOST_CORES: usize = 4;

type Work<T> = Box<dyn FnOnce(&Process) -> Result<T, Errno> + Send>;

struct Queue<T> {
    /// The work of the last of `results`, which nobody has begun.
    waiting: VecDeque<Work<T>>,
    results: VecDeque<Option<Result<T, Errno>>>,
    /// How many results have been taken from the front.
    taken: usize,
    helpers: usize,
    taker: Option<Waker>,
}

/// The place for a piece's result. Dropping it fills the place, so that a panic leaves nobody waiting.
struct Claim<'q, T> {
    queue: &'q Mutex<Queue<T>>,
    number: usize,
    result: Option<Result<T, Errno>>,
}

impl<T> Drop for Claim<'_, T> {
    fn drop(&mut self) {
        let queue = &mut *self.queue.lock();
        queue.results[self.number - queue.taken] = Some(self.result.take().unwrap_or(Err(Errno::EIO)));
        queue.taker.take().into_iter().for_each(Waker::wake);
    }
}

/// Does the oldest piece that waits. If there is none, calls `otherwise` under the same lock, and returns false.
fn perform<T>(queue: &Mutex<Queue<T>>, process: &Process, otherwise: impl FnOnce(&mut Queue<T>)) -> bool {
    let mut locked = queue.lock();
    let number = locked.taken + locked.results.len() - locked.waiting.len();
    let Some(work) = locked.waiting.pop_front() else {
        otherwise(&mut locked);
        return false;
    };
    drop(locked);
    let mut claim = Claim { queue, number, result: None };
    claim.result = Some(work(process));
    drop(claim);
    true
}

impl Process {
    /// How many cores a job that splits should keep busy now.
    pub fn cores(&self) -> usize {
        // Helpers count as processes, and must not take the places that the script needs for its own.
        let system = self.system();
        if system.concurrent.load(Relaxed) < system.max_processes / 2 { (*CORES).min(MOST_CORES) } else { 1 }
    }
}

/// Pieces that run beside their process, under the same limits. Results are taken in the order of the pieces.
///
/// Dropping it kills the work.
pub struct InOrder<'p, T> {
    process: &'p Process,
    queue: Arc<Mutex<Queue<T>>>,
    helpers: Vec<Child>,
}

impl<'p, T: Send + 'static> InOrder<'p, T> {
    /// No pieces yet.
    pub fn new(process: &'p Process) -> Self {
        let queue = Queue { waiting: VecDeque::new(), results: VecDeque::new(), taken: 0, helpers: 0, taker: None };
        Self { process, queue: Arc::new(Mutex::new(queue)), helpers: Vec::new() }
    }

    /// Whether a result should be taken first. There are enough pieces to keep helpers busy while the command uses one.
    pub fn is_full(&self) -> bool {
        self.queue.lock().results.len() > 2 * self.process.cores()
    }

    /// Adds a piece, which should take a millisecond or so and call [`Process::check`] as it goes.
    pub fn push(&mut self, work: impl FnOnce(&Process) -> Result<T, Errno> + Send + 'static) {
        let mut queue = self.queue.lock();
        queue.waiting.push_back(Box::new(work));
        queue.results.push_back(None);
        if queue.helpers + 1 >= self.process.cores() {
            return;
        }
        queue.helpers += 1;
        drop(queue);
        let queue = self.queue.clone();
        let help = move |helper: &mut Process| {
            while helper.check().is_ok() && perform(&queue, helper, |queue| queue.helpers -= 1) {}
            0
        };
        self.helpers.retain(|helper| helper.exit().is_none());
        match self.process.fork().start_helper(help) {
            Ok(helper) => self.helpers.push(helper),
            Err(_) => self.queue.lock().helpers -= 1,
        }
    }

    /// The result of the oldest piece.
    pub fn pop(&mut self) -> Result<Option<T>, Errno> {
        let is_awaited = |queue: &Queue<T>| matches!(queue.results.front(), Some(None));
        while is_awaited(&self.queue.lock()) && perform(&self.queue, self.process, |_| ()) {}
        self.process.task.wait(|waker| {
            let queue = &mut *self.queue.lock();
            if is_awaited(queue) {
                queue.taker = Some(waker.clone());
                return Poll::Pending;
            }
            queue.taken += usize::from(!queue.results.is_empty());
            Poll::Ready(queue.results.pop_front().flatten().transpose())
        })?
    }
}

impl<T> Drop for InOrder<'_, T> {
    fn drop(&mut self) {
        self.helpers
            .iter()
            .filter(|helper| helper.exit().is_none())
            .for_each(|helper| helper.task().signal(Signal::KILL));
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::Exit;
    use crate::call::tests::call;

    #[test]
    fn results_come_in_order_whoever_does_the_work() {
        let mut results = Vec::new();
        call(None).run(|process| {
            let mut pieces = InOrder::new(process);
            for number in 0..500 {
                pieces.push(move |helper| helper.sleep(Duration::from_micros(number * 37 % 90)).map(|()| number));
                while pieces.is_full() {
                    results.extend(pieces.pop().unwrap());
                }
            }
            results.extend(std::iter::from_fn(|| pieces.pop().unwrap()));
            0
        });
        assert_eq!(results, (0..500).collect::<Vec<_>>());
    }

    #[test]
    fn a_piece_that_panics_leaves_nobody_waiting() {
        let exit = call(Some(Duration::from_secs(60))).run(|process| {
            let mut pieces = InOrder::<()>::new(process);
            pieces.push(|_| std::panic::resume_unwind(Box::new(())));
            pieces.helpers.iter().for_each(|helper| _ = helper.wait(process));
            (pieces.pop() == Err(Errno::EIO)).into()
        });
        // With one core the piece is the process's own, and so is the panic.
        assert_eq!(exit, Exit::Status(if *CORES > 1 { 1 } else { Exit::Signal(Signal::ABRT).status() }));
    }

    #[test]
    fn dropping_the_pieces_ends_their_work() {
        let call = call(Some(Duration::from_secs(60)));
        call.run(|process| {
            let mut pieces = InOrder::new(process);
            pieces.push(|helper| helper.sleep(Duration::from_secs(600)));
            let helpers = pieces.helpers.clone();
            drop(pieces);
            helpers.iter().for_each(|helper| _ = helper.wait(process));
            0
        });
        assert_eq!(call.stopped(), None);
    }
}
