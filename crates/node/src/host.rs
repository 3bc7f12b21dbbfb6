//! One JavaScript thread, as the engine's threads see it.

use std::collections::{HashMap, VecDeque};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, AtomicU32, Ordering::Relaxed};
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use napi::Env;
use napi::bindgen_prelude::{Buffer, Either, Function};
use napi::threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode};
use parking_lot::Mutex;
use serde_json::{Value, json};
use sunaba_backend::{Cancel, Error, Result};
use sunaba_process::wait::lock_without_yielding;
use sunaba_process::{Task, pool};

use crate::message::{Message, Part, Payload};
use crate::open::Sandbox;

const BRIEF: Duration = Duration::from_micros(250);
/// A script chooses the size of a question, and V8 may need many times that to parse it.
const MAX_QUESTION_BYTES: usize = 32 << 20;
/// V8 hears of the sandboxes' memory in steps of this size.
const REPORT_STEP: i64 = 4 << 20;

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
    reported_memory: AtomicI64,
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
            reported_memory: AtomicI64::new(0),
        }))
    }

    pub fn send(&self, kind: &'static str, id: u32, message: Message) {
        self.send_later(kind, id, move || message);
    }

    /// Ends request `id`. JavaScript takes the first reply and ignores a second.
    pub fn reply(&self, id: u32, result: Result<Message>) {
        match result.and_then(|message| message.check_size().map(|()| message)) {
            Ok(message) => self.send("done", id, message),
            Err(error) => self.send("failed", id, Message { json: error_json(&error), parts: Vec::new() }),
        }
    }

    /// Tells V8 what sandboxes hold. It sees only their small handles, and would be in no hurry to collect those.
    pub fn report_memory(&self, env: &Env) {
        let (before, used) = (self.reported_memory.load(Relaxed), sunaba_meter::total_used() as i64);
        if (used - before).abs() < REPORT_STEP {
            return;
        }
        // What running calls hold comes and goes, and no collection would free it.
        let is_idle = lock_without_yielding(&self.requests).is_empty();
        let held = if is_idle { used } else { before.max(sunaba_meter::total_claimed() as i64).min(used) };
        if held != before && env.adjust_external_memory(held - before).is_ok() {
            self.reported_memory.store(held, Relaxed);
        }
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
            Part::Bytes(mut bytes) => {
                sunaba_meter::disown(&mut bytes);
                Either::B(Buffer::from(bytes))
            }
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
        let json = json!({ "sandbox": sandbox, "topic": topic, "input": input }).to_string();
        let message = Message { json, parts: bytes.map(Part::Bytes).into_iter().collect() };
        let refusal = match message.check_size() {
            _ if message.json.len() > MAX_QUESTION_BYTES => Some("Argument list too long"),
            checked => checked.err().map(|_| "the input is too large"),
        };
        if let Some(reason) = refusal {
            let json = json!({ "error": { "message": reason } }).to_string();
            self.questions.lock().insert(id, Answer::Given(Payload { json, bytes: Vec::new() }));
        } else {
            self.questions.lock().insert(id, Answer::Awaited(None));
            self.send("question", id, message);
        }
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

pub fn error_json(error: &Error) -> String {
    json!({ "type": error.kind.as_str(), "message": error.message, "hint": error.hint, "code": error.code }).to_string()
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
        // A copy that is made here is charged to the call, which may hold it for long, as an open file does.
        let bytes = if Task::current().is_some() { bytes.clone() } else { bytes };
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
