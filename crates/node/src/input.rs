//! Standard input that JavaScript supplies as the script asks for it.

use std::collections::VecDeque;
use std::io::Read;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker, ready};

use parking_lot::Mutex;
use sunaba_protocol::ReadStdin;
use sunaba_vfs::{Errno, FileType, Handle, Metadata, OpenFile, Result, Timestamp};

use crate::callbacks::Callbacks;
use crate::host::Question;

struct Input {
    callbacks: Callbacks,
    state: Mutex<State>,
    readers: Arc<Readers>,
}

#[derive(Default)]
struct State {
    buffer: VecDeque<u8>,
    asked: Option<Question<ReadStdin>>,
    ended: bool,
}

/// Several processes may be waiting for the one answer.
#[derive(Default)]
struct Readers(Mutex<Vec<Waker>>);

impl Wake for Readers {
    fn wake(self: Arc<Self>) {
        self.0.lock().drain(..).for_each(Waker::wake);
    }
}

/// A pipe that is filled by the handler for `stdin`, which gives no bytes at the end.
pub fn on_demand(callbacks: Callbacks) -> Handle {
    Arc::new(Input { callbacks, state: Mutex::default(), readers: Arc::default() })
}

impl Input {
    fn fill(&self, state: &mut State, waker: &Waker) -> Poll<Result<()>> {
        if state.buffer.is_empty() && !state.ended {
            let mut readers = self.readers.0.lock();
            if !readers.iter().any(|other| other.will_wake(waker)) {
                readers.push(waker.clone());
            }
            drop(readers);
            let question = state.asked.get_or_insert_with(|| self.callbacks.ask((), None));
            let answer = ready!(Pin::new(question).poll(&mut Context::from_waker(&self.readers.clone().into())));
            state.asked = None;
            state.buffer = answer.map_err(|_| Errno::EIO)?.bytes.into();
            state.ended = state.buffer.is_empty();
        }
        Poll::Ready(Ok(()))
    }
}

impl OpenFile for Input {
    fn metadata(&self) -> Result<Metadata> {
        Ok(Metadata::synthetic(FileType::Fifo, 0o600, 0, Timestamp::now()))
    }

    fn poll_read(&self, buffer: &mut [u8], waker: &Waker) -> Poll<Result<usize>> {
        let mut state = self.state.lock();
        ready!(self.fill(&mut state, waker))?;
        Poll::Ready(Ok(state.buffer.read(buffer)?))
    }

    fn poll_readable(&self, waker: &Waker) -> Poll<()> {
        self.fill(&mut self.state.lock(), waker).map(drop)
    }
}
