//! A request from JavaScript, and its way to the code that serves it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

use sunaba_backend::{Backend, Cancel, Error, Result};
use sunaba_process::wait::lock_without_yielding;
use sunaba_protocol::{Call, Message};

use crate::host::Host;
use crate::message::Payload;
use crate::open::Sandbox;
use crate::{dispatch, exec, logging};

pub struct Request {
    pub host: Arc<Host>,
    pub id: u32,
    /// The number that JavaScript gave the sandbox, or 0.
    pub sandbox_id: u32,
    sandbox: Option<Arc<Sandbox>>,
    method: String,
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

    /// The method and its parameters, if `group` has the method.
    pub fn parse<T>(&self, group: fn(&str, &str) -> Option<serde_json::Result<T>>) -> Result<Option<T>> {
        let parsed = group(&self.method, &self.payload.json).transpose();
        parsed.map_err(|error| Error::validation(format!("{}: {error}", self.method)))
    }

    pub fn backend(&self) -> Result<&dyn Backend> {
        Ok(&*self.sandbox()?.backend)
    }

    pub fn sandbox(&self) -> Result<&Arc<Sandbox>> {
        self.sandbox.as_ref().ok_or_else(Error::closed)
    }

    /// For a request that may go on as a job, which must not keep a sandbox that JavaScript has dropped.
    pub fn take_sandbox(&mut self) -> Result<Arc<Sandbox>> {
        self.sandbox.take().ok_or_else(Error::closed)
    }

    /// Runs it and replies, now or when its turn has come.
    pub fn serve(self) {
        match self.parse(Call::parse) {
            Ok(Some(Call::Exec(call))) => exec::serve(self, call.params),
            call => self.reply_with(|request| request.dispatch(call?)),
        }
    }

    pub fn reply_with(self, work: impl FnOnce(&mut Self) -> Result<Message>) {
        let (host, id) = (self.host.clone(), self.id);
        host.reply(id, self.finish(work));
    }

    pub fn run(self) -> Result<Message> {
        self.finish(|request| request.dispatch(request.parse(Call::parse)?))
    }

    fn finish(mut self, work: impl FnOnce(&mut Self) -> Result<Message>) -> Result<Message> {
        let logger = self.sandbox.as_ref().and_then(|sandbox| sandbox.logger.clone());
        let result = logging::with_logger(logger, || catch_unwind(AssertUnwindSafe(|| work(&mut self))));
        self.host.requests.lock().remove(&self.id);
        result.unwrap_or_else(|_| Err(Error::internal(format!("{} panicked: this is a bug in sunaba", self.method))))
    }

    fn dispatch(&mut self, call: Option<Call>) -> Result<Message> {
        if let Some(call) = call {
            return dispatch::serve(self, call);
        }
        #[cfg(feature = "remote")]
        if let Some(reply) = crate::remote::serve(self)? {
            return Ok(reply);
        }
        Err(Error::internal(format!("the addon has no method {}", self.method))
            .with_hint("The addon and the JavaScript are of different builds: install sunaba again."))
    }
}
