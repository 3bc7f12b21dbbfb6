//! One JavaScript thread, as the engine's threads see it.

use std::collections::{HashMap, VecDeque};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use napi::bindgen_prelude::{Buffer, Either, Function};
use napi::threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode};
use parking_lot::Mutex;
use serde_json::{Value, json};
use sunaba_backend::Cancel;
use sunaba_process::pool;
use sunaba_process::wait::lock_without_yielding;

use crate::open::Sandbox;

const BRIEF: Duration = Duration::from_micros(250);

/// Data beside a message's JSON: a string or a Buffer.
pub enum Part {
    Text(String),
    Bytes(Vec<u8>),
}

/// What goes to JavaScript.
#[derive(Default)]
pub struct Message {
    pub json: String,
    pub parts: Vec<Part>,
}

impl From<Value> for Message {
    fn from(value: Value) -> Self {
        Self { json: value.to_string(), parts: Vec::new() }
    }
}

/// What comes from JavaScript.
pub struct Payload {
    pub json: String,
    pub bytes: Vec<u8>,
}

/// A message as JavaScript gets it: kind, id, JSON and parts.
pub type Outgoing = (&'static str, u32, String, Vec<Either<String, Buffer>>);

/// Made on the JavaScript thread when it gets there, so that output can gather until then.
type Letter = (&'static str, u32, Box<dyn FnOnce() -> Message + Send>);

#[derive(Default)]
struct Mailbox {
    letters: VecDeque<Letter>,
    /// JavaScript has been told, and will go on taking letters until it finds none.
    announced: bool,
}

enum Answer {
    Awaited(Option<Waker>),
    Given(Payload),
}

pub struct Host {
    bell: ThreadsafeFunction<(), (), (), napi::Status, false, true>,
    mailbox: Mutex<Mailbox>,
    /// Counts letters, for `await_briefly` to watch without the lock.
    sent: AtomicU32,
    /// Raised when the JavaScript thread is gone.
    pub gone: Cancel,
    pub sandboxes: Mutex<HashMap<u32, Arc<Sandbox>>>,
    pub requests: Mutex<HashMap<u32, Cancel>>,
    questions: Mutex<HashMap<u32, Answer>>,
    next_question: AtomicU32,
}

impl Host {
    pub fn new(ring: &Function<'_, (), ()>) -> napi::Result<Arc<Self>> {
        Ok(Arc::new(Self {
            bell: ring.build_threadsafe_function().weak::<true>().build_callback(|_| Ok(()))?,
            mailbox: Mutex::default(),
            sent: AtomicU32::new(0),
            gone: Cancel::new(),
            sandboxes: Mutex::default(),
            requests: Mutex::default(),
            questions: Mutex::default(),
            next_question: AtomicU32::new(0),
        }))
    }

    pub fn send(&self, kind: &'static str, id: u32, message: Message) {
        self.send_later(kind, id, move || message);
    }

    /// Sends what `write` gives when it is called, on the JavaScript thread.
    pub fn send_later(&self, kind: &'static str, id: u32, write: impl FnOnce() -> Message + Send + 'static) {
        let letter: Letter = (kind, id, Box::new(write));
        let mut mailbox = self.mailbox.lock();
        if self.gone.is_cancelled() {
            return;
        }
        mailbox.letters.push_back(letter);
        let announced = std::mem::replace(&mut mailbox.announced, true);
        drop(mailbox);
        self.sent.fetch_add(1, Relaxed);
        if !announced {
            self.bell.call((), ThreadsafeFunctionCallMode::NonBlocking);
        }
    }

    /// Spins for a moment until there is a message, and tells whether one came; the caller must then `take` until there
    /// is none. Most calls are over sooner than a sleeping event loop wakes up. Gives nothing if it did not wait.
    pub fn await_briefly(&self) -> Option<bool> {
        let seen = self.sent.load(Relaxed);
        if !pool::has_spare_core() || std::mem::replace(&mut lock_without_yielding(&self.mailbox).announced, true) {
            return None;
        }
        let until = Instant::now() + BRIEF;
        while self.sent.load(Relaxed) == seen && Instant::now() < until {
            std::hint::spin_loop();
        }
        Some(self.sent.load(Relaxed) != seen)
    }

    /// The next message. JavaScript sets the pace, so that a flood cannot hold up its event loop.
    pub fn take(&self) -> Option<Outgoing> {
        let mut mailbox = lock_without_yielding(&self.mailbox);
        mailbox.announced = !mailbox.letters.is_empty();
        let (kind, id, write) = mailbox.letters.pop_front()?;
        drop(mailbox);
        let Message { json, parts } = write();
        let convert = |part| match part {
            Part::Text(text) => Either::A(text),
            Part::Bytes(bytes) => Either::B(Buffer::from(bytes)),
        };
        Some((kind, id, json, parts.into_iter().map(convert).collect()))
    }

    pub fn cancel(&self, request: u32) {
        let cancel = self.requests.lock().get(&request).cloned();
        cancel.iter().for_each(Cancel::cancel);
    }

    pub fn release(&self, sandbox: u32) {
        // Freeing many files takes too long for the JavaScript thread.
        if let Some(sandbox) = self.sandboxes.lock().remove(&sandbox) {
            pool::submit(move || drop(sandbox));
        }
    }

    /// Stops all work for a JavaScript thread that is ending.
    pub fn shut_down(&self) {
        self.gone.cancel();
        // A letter may hold this host.
        let unread = std::mem::take(&mut self.mailbox.lock().letters);
        drop(unread);
        let requests = std::mem::take(&mut *self.requests.lock());
        requests.values().for_each(Cancel::cancel);
        let sandboxes = std::mem::take(&mut *self.sandboxes.lock());
        if !sandboxes.is_empty() {
            pool::submit(move || drop(sandboxes));
        }
    }

    /// Calls the handler that JavaScript keeps under `topic` for `sandbox`.
    pub fn ask(self: &Arc<Self>, sandbox: u32, topic: &str, input: Value, bytes: Option<Vec<u8>>) -> Question {
        let id = self.next_question.fetch_add(1, Relaxed);
        self.questions.lock().insert(id, Answer::Awaited(None));
        let json = json!({ "sandbox": sandbox, "topic": topic, "input": input }).to_string();
        self.send("question", id, Message { json, parts: bytes.map(Part::Bytes).into_iter().collect() });
        Question { host: self.clone(), id }
    }

    pub fn answer(&self, question: u32, payload: Payload) {
        if let Some(answer) = self.questions.lock().get_mut(&question)
            && let Answer::Awaited(Some(waker)) = std::mem::replace(answer, Answer::Given(payload))
        {
            waker.wake();
        }
    }
}

/// An answer to come. Dropping it early aborts the handler's signal.
pub struct Question {
    host: Arc<Host>,
    id: u32,
}

/// What a handler returned, with its bytes.
pub struct Answered {
    pub value: Value,
    pub bytes: Vec<u8>,
}

/// What a handler threw.
#[derive(serde::Deserialize)]
pub struct Thrown {
    pub message: String,
    pub code: Option<String>,
}

impl Future for Question {
    type Output = Result<Answered, Thrown>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        #[derive(serde::Deserialize)]
        struct Wire {
            #[serde(default)]
            value: Value,
            error: Option<Thrown>,
        }
        let mut questions = self.host.questions.lock();
        let Some(Answer::Given(Payload { json, bytes })) = questions.remove(&self.id) else {
            questions.insert(self.id, Answer::Awaited(Some(context.waker().clone())));
            return Poll::Pending;
        };
        drop(questions);
        let wire: Wire =
            serde_json::from_str(&json).map_err(|error| Thrown { message: error.to_string(), code: None })?;
        Poll::Ready(wire.error.map_or(Ok(Answered { value: wire.value, bytes }), Err))
    }
}

impl Drop for Question {
    fn drop(&mut self) {
        let unanswered = matches!(self.host.questions.lock().remove(&self.id), Some(Answer::Awaited(_)));
        if unanswered {
            self.host.send("withdrawn", self.id, Message::default());
        }
    }
}
