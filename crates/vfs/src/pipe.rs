//! Bounded pipes and FIFOs.

use std::collections::VecDeque;
use std::sync::Arc;
use std::task::{Poll, Waker};

use parking_lot::Mutex;

use crate::{Errno, FileType, Handle, Metadata, OpenFile, Result, Timestamp};

/// Linux's size. Scripts can tell: it decides whether a producer outlives `head`.
const CAPACITY: usize = 64 << 10;
/// Writes up to this size are never interleaved.
const ATOMIC_WRITE: usize = 4096;

/// The readers or the writers of a pipe.
#[derive(Default)]
struct Side {
    open: usize,
    /// Opens so far, so that a peer that came and went still completes a FIFO's open.
    ever_opened: u64,
    waiting: Vec<Waker>,
}

impl Side {
    fn wait<T>(&mut self, waker: &Waker) -> Poll<T> {
        if !self.waiting.iter().any(|other| other.will_wake(waker)) {
            self.waiting.push(waker.clone());
        }
        Poll::Pending
    }

    fn wake(&mut self) {
        self.waiting.drain(..).for_each(Waker::wake);
    }
}

#[derive(Default)]
struct State {
    buffer: VecDeque<u8>,
    /// How much more than `CAPACITY` it holds.
    extra: usize,
    readers: Side,
    writers: Side,
}

impl State {
    fn has_room(&self) -> bool {
        self.buffer.len() + ATOMIC_WRITE <= CAPACITY + self.extra
    }
}

#[derive(Default)]
pub(crate) struct Pipe(Mutex<State>);

impl Pipe {
    pub(crate) fn open(self: &Arc<Self>, reads: bool, writes: bool) -> Handle {
        let state = &mut *self.0.lock();
        for (side, opens) in [(&mut state.readers, reads), (&mut state.writers, writes)] {
            side.open += usize::from(opens);
            side.ever_opened += u64::from(opens);
            side.wake();
        }
        let peers = if reads { &state.writers } else { &state.readers };
        let awaited_peer = peers.ever_opened + u64::from(peers.open == 0);
        Arc::new(End { pipe: self.clone(), reads, writes, awaited_peer })
    }
}

/// A new pipe: its reading end, then its writing end.
pub fn pipe() -> (Handle, Handle) {
    pipe_holding(CAPACITY)
}

/// As [`pipe`], with room for at least `capacity` bytes.
pub fn pipe_holding(capacity: usize) -> (Handle, Handle) {
    let pipe = Arc::new(Pipe(Mutex::new(State { extra: capacity.saturating_sub(CAPACITY), ..State::default() })));
    (pipe.open(true, false), pipe.open(false, true))
}

struct End {
    pipe: Arc<Pipe>,
    reads: bool,
    writes: bool,
    awaited_peer: u64,
}

impl End {
    fn read(&self, delimiter: Option<u8>, buffer: &mut [u8], waker: &Waker) -> Poll<Result<usize>> {
        if !self.reads {
            return Poll::Ready(Err(Errno::EBADF));
        }
        let state = &mut *self.pipe.0.lock();
        if state.buffer.is_empty() && state.writers.open > 0 && !buffer.is_empty() {
            return state.readers.wait(waker);
        }
        let (front, back) = state.buffer.as_slices();
        let mut count = 0;
        for part in [front, back] {
            let part = &part[..part.len().min(buffer.len() - count)];
            let found = delimiter.and_then(|delimiter| memchr::memchr(delimiter, part));
            let part = found.map_or(part, |at| &part[..=at]);
            buffer[count..count + part.len()].copy_from_slice(part);
            count += part.len();
            if found.is_some() {
                break;
            }
        }
        state.buffer.drain(..count);
        // As on Linux, a waiting writer goes on when a page is free, and not for each line that is read.
        if state.has_room() {
            state.writers.wake();
        }
        Poll::Ready(Ok(count))
    }
}

impl OpenFile for End {
    fn metadata(&self) -> Result<Metadata> {
        Ok(Metadata::synthetic(FileType::Fifo, 0o600, 0, Timestamp::now()))
    }

    fn poll_read(&self, buffer: &mut [u8], waker: &Waker) -> Poll<Result<usize>> {
        self.read(None, buffer, waker)
    }

    fn poll_read_until(&self, delimiter: u8, buffer: &mut [u8], waker: &Waker) -> Poll<Result<usize>> {
        self.read(Some(delimiter), buffer, waker)
    }

    fn unread(&self, data: &[u8]) -> Result<()> {
        let state = &mut *self.pipe.0.lock();
        state.buffer.extend(data);
        state.buffer.rotate_right(data.len());
        state.readers.wake();
        Ok(())
    }

    fn poll_readable(&self, waker: &Waker) -> Poll<()> {
        let state = &mut *self.pipe.0.lock();
        if state.buffer.is_empty() && state.writers.open > 0 { state.readers.wait(waker) } else { Poll::Ready(()) }
    }

    fn poll_writable(&self, waker: &Waker) -> Poll<()> {
        let state = &mut *self.pipe.0.lock();
        let is_full = !state.has_room() && state.readers.open > 0;
        if is_full { state.writers.wait(waker) } else { Poll::Ready(()) }
    }

    fn poll_write(&self, data: &[u8], waker: &Waker) -> Poll<Result<usize>> {
        if !self.writes {
            return Poll::Ready(Err(Errno::EBADF));
        }
        let state = &mut *self.pipe.0.lock();
        if state.readers.open == 0 {
            return Poll::Ready(Err(Errno::EPIPE));
        }
        let room = (CAPACITY + state.extra).saturating_sub(state.buffer.len());
        if room < data.len().min(ATOMIC_WRITE) {
            return state.writers.wait(waker);
        }
        let count = room.min(data.len());
        state.buffer.extend(&data[..count]);
        state.readers.wake();
        Poll::Ready(Ok(count))
    }

    fn poll_opened(&self, waker: &Waker) -> Poll<()> {
        let State { readers, writers, .. } = &mut *self.pipe.0.lock();
        let (own, peers) = if self.reads { (readers, writers) } else { (writers, readers) };
        if peers.ever_opened >= self.awaited_peer { Poll::Ready(()) } else { own.wait(waker) }
    }
}

impl Drop for End {
    fn drop(&mut self) {
        let state = &mut *self.pipe.0.lock();
        state.readers.open -= usize::from(self.reads);
        state.writers.open -= usize::from(self.writes);
        if state.readers.open + state.writers.open == 0 {
            state.buffer = VecDeque::new();
        }
        state.readers.wake();
        state.writers.wake();
    }
}
