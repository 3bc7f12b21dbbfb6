//! One JavaScript thread, as the engine's threads see it.

use std::collections::{HashMap, VecDeque};
use std::marker::PhantomData;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, AtomicU32, Ordering::Relaxed};
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use napi::Env;
use napi::bindgen_prelude::{Buffer, Either, Function};
use napi::threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode};
use parking_lot::Mutex;
use sunaba_backend::{Cancel, Result};
use sunaba_process::wait::lock_without_yielding;
use sunaba_process::{Task, pool};
use sunaba_protocol::{Answer, Message, MessageKind, Outgoing, Part, Thrown, Topic, Unchecked};

use crate::message::{Payload, check_size, failure};
use crate::open::Sandbox;

const BRIEF: Duration = Duration::from_micros(250);
/// A script chooses the size of a question, and V8 may need many times that to parse it.
const MAX_QUESTION_BYTES: usize = 32 << 20;
/// V8 hears of the sandboxes' memory in steps of this size.
const REPORT_STEP: i64 = 4 << 20;

/// A message as JavaScript gets it: kind, id, JSON and parts.
pub type Delivery = (&'static str, u32, String, Vec<Either<String, Buffer>>);

/// Made on the JavaScript thread when it gets there, so that output can gather until then.
type Letter = (MessageKind, u32, Box<dyn FnOnce() -> Message + Send>);

#[derive(Default)]
struct Mailbox {
    letters: VecDeque<Letter>,
    /// JavaScript has been told, and will go on taking letters until it finds none.
    announced: bool,
}

enum Slot {
    Awaited(Option<Waker>),
    Given(Payload),
    /// The question could not be sent, for this reason.
    Refused(&'static str),
}

pub struct Host {
    bell: ThreadsafeFunction<(), (), (), napi::Status, false, true>,
    mailbox: Mutex<Mailbox>,
    /// Counts letters, for `await_briefly` to watch without the lock.
    sent: AtomicU32,
    /// Raised when the JavaScript thread is gone.
    pub gone: Cancel,
    pub sandboxes: Mutex<HashMap<u32, Arc<Sandbox>>>,
    /// The options of each `provider()`, by the same numbers.
    pub providers: Mutex<HashMap<u32, Unchecked>>,
    pub requests: Mutex<HashMap<u32, Cancel>>,
    questions: Mutex<HashMap<u32, Slot>>,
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
            providers: Mutex::default(),
            requests: Mutex::default(),
            questions: Mutex::default(),
            next_question: AtomicU32::new(0),
            reported_memory: AtomicI64::new(0),
        }))
    }

    pub fn send(&self, kind: MessageKind, id: u32, content: impl Outgoing) {
        let message = content.into_message();
        self.send_later(kind, id, move || message);
    }

    /// Ends request `id`. JavaScript takes the first reply and ignores a second.
    pub fn reply(&self, id: u32, result: Result<Message>) {
        match result.and_then(|message| check_size(&message).map(|()| message)) {
            Ok(message) => self.send(MessageKind::Done, id, message),
            Err(error) => self.send(MessageKind::Failed, id, failure(error)),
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
    pub fn send_later(&self, kind: MessageKind, id: u32, write: impl FnOnce() -> Message + Send + 'static) {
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
    pub fn take(&self) -> Option<Delivery> {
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
        Some((kind.as_str(), id, json, parts.into_iter().map(convert).collect()))
    }

    pub fn cancel(&self, request: u32) {
        let cancel = self.requests.lock().get(&request).cloned();
        cancel.iter().for_each(Cancel::cancel);
    }

    pub fn release(&self, sandbox: u32) {
        self.providers.lock().remove(&sandbox);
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

    /// Calls the handler that JavaScript keeps under the topic `T` for `sandbox`.
    pub fn ask<T: Topic>(self: &Arc<Self>, sandbox: u32, input: T::Input, bytes: Option<Vec<u8>>) -> Question<T> {
        let id = self.next_question.fetch_add(1, Relaxed);
        let mut message = sunaba_protocol::Question { sandbox, topic: T::NAME, input }.into_message();
        message.parts.extend(bytes.map(Part::Bytes));
        let refusal = match check_size(&message) {
            _ if message.json.len() > MAX_QUESTION_BYTES => Some("Argument list too long"),
            checked => checked.err().map(|_| "the input is too large"),
        };
        self.questions.lock().insert(id, refusal.map_or(Slot::Awaited(None), Slot::Refused));
        if refusal.is_none() {
            self.send(MessageKind::Question, id, message);
        }
        Question { host: self.clone(), id, topic: PhantomData }
    }

    pub fn answer(&self, question: u32, payload: Payload) {
        if let Some(slot) = self.questions.lock().get_mut(&question)
            && let Slot::Awaited(Some(waker)) = std::mem::replace(slot, Slot::Given(payload))
        {
            waker.wake();
        }
    }
}

/// An answer to come. Dropping it early aborts the handler's signal.
pub struct Question<T> {
    host: Arc<Host>,
    id: u32,
    topic: PhantomData<fn() -> T>,
}

/// What a handler returned, with its bytes.
pub struct Answered<Value> {
    pub value: Value,
    pub bytes: Vec<u8>,
}

impl<T: Topic> Future for Question<T> {
    type Output = Result<Answered<T::Answer>, Thrown>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let thrown = |message| Err(Thrown { message, code: None });
        let mut questions = self.host.questions.lock();
        let Payload { json, bytes } = match questions.remove(&self.id) {
            Some(Slot::Given(payload)) => payload,
            Some(Slot::Refused(reason)) => return Poll::Ready(thrown(reason.to_owned())),
            Some(Slot::Awaited(_)) | None => {
                questions.insert(self.id, Slot::Awaited(Some(context.waker().clone())));
                return Poll::Pending;
            }
        };
        drop(questions);
        // A copy that is made here is charged to the call, which may hold it for long, as an open file does.
        let bytes = if Task::current().is_some() { bytes.clone() } else { bytes };
        Poll::Ready(match serde_json::from_str(&json) {
            Ok(Answer::Value(value)) => Ok(Answered { value, bytes }),
            Ok(Answer::Error(error)) => Err(error),
            Err(error) => thrown(error.to_string()),
        })
    }
}

impl<T> Drop for Question<T> {
    fn drop(&mut self) {
        let unanswered = matches!(self.host.questions.lock().remove(&self.id), Some(Slot::Awaited(_)));
        if unanswered {
            self.host.send(MessageKind::Withdrawn, self.id, ());
        }
    }
}
