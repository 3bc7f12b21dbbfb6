//! A request from JavaScript, and its way to the code that serves it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

use serde::de::DeserializeOwned;
use sunaba_backend::{Cancel, Error, Result};
use sunaba_process::wait::lock_without_yielding;

use crate::host::Host;
use crate::message::{Message, Payload};
use crate::open::Sandbox;
use crate::{exec, files, jobs, logging, open};

pub struct Request {
    pub host: Arc<Host>,
    pub id: u32,
    /// The number that JavaScript gave the sandbox, or 0.
    pub sandbox_id: u32,
    sandbox: Option<Arc<Sandbox>>,
    pub method: String,
    pub payload: Payload,
    pub cancel: Cancel,
    /// When JavaScript made it.
    pub since: Instant,
}

impl Request {
    pub fn new(host: &Arc<Host>, id: u32, sandbox_id: u32, method: String, payload: Payload) -> Self {
        let cancel = Cancel::new();
        lock_without_yielding(&host.requests).insert(id, cancel.clone());
        let sandbox = lock_without_yielding(&host.sandboxes).get(&sandbox_id).cloned();
        Self { host: host.clone(), id, sandbox_id, sandbox, method, payload, cancel, since: Instant::now() }
    }

    /// The parameters, which the TypeScript side has checked.
    pub fn params<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(&self.payload.json).map_err(|error| Error::validation(format!("{}: {error}", self.method)))
    }

    pub fn sandbox(&self) -> Result<&Arc<Sandbox>> {
        self.sandbox.as_ref().ok_or_else(Error::closed)
    }

    /// For a request that may go on as a job, which must not keep a sandbox that JavaScript has dropped.
    pub fn take_sandbox(&mut self) -> Result<Arc<Sandbox>> {
        self.sandbox.take().ok_or_else(Error::closed)
    }

    pub fn unknown_method(&self) -> Error {
        Error::internal(format!("the addon has no method {}", self.method))
            .with_hint("The addon and the JavaScript are of different builds: install sunaba again.")
    }

    /// Runs it and replies, now or when its turn has come.
    pub fn serve(self) {
        if self.method == "exec" { exec::serve(self) } else { self.reply_with(Self::dispatch) }
    }

    pub fn reply_with(self, work: impl FnOnce(&mut Self) -> Result<Message>) {
        let (host, id) = (self.host.clone(), self.id);
        host.reply(id, self.finish(work));
    }

    pub fn run(self) -> Result<Message> {
        self.finish(Self::dispatch)
    }

    fn finish(mut self, work: impl FnOnce(&mut Self) -> Result<Message>) -> Result<Message> {
        let logger = self.sandbox.as_ref().and_then(|sandbox| sandbox.logger.clone());
        let result = logging::with_logger(logger, || catch_unwind(AssertUnwindSafe(|| work(&mut self))));
        self.host.requests.lock().remove(&self.id);
        result.unwrap_or_else(|_| Err(Error::internal(format!("{} panicked: this is a bug in sunaba", self.method))))
    }

    fn dispatch(&mut self) -> Result<Message> {
        match self.method.split('.').next().unwrap_or_default() {
            "fs" => files::serve(self),
            "jobs" => jobs::serve(self),
            "transfer" => jobs::transfer(self),
            "engine" => crate::engine::serve(self),
            "state" => crate::state::serve(self),
            "sandbox" => open::serve(self),
            #[cfg(feature = "remote")]
            "remote" => crate::remote::serve(self),
            _ => Err(self.unknown_method()),
        }
    }
}
