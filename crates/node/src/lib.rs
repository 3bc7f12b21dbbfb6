//! The Node addon: conversion only. `src/bridge.ts` is its other half, and `sunaba-protocol` defines what they exchange.
//!
//! JavaScript sends *requests*: a method's name, JSON parameters and perhaps bytes. They run on the engine's pool,
//! never on libuv's. All that comes back (results, output, log lines, and *questions* for the embedder's callbacks)
//! waits in one mailbox per JavaScript thread.

// Not `forbid`, since the code that napi generates allows it for itself.
#![deny(unsafe_code)]

mod callbacks;
mod dispatch;
mod engine;
mod exec;
mod files;
mod host;
mod input;
#[cfg(feature = "js")]
mod javascript;
mod jobs;
mod logging;
mod message;
mod open;
#[cfg(feature = "remote")]
mod remote;
mod request;
mod state;
mod transfer;

use std::sync::Arc;

use host::{Delivery, Host};
use message::Payload;
use napi::bindgen_prelude::{Function, Uint8ArraySlice};
use napi::{Env, Error};
use napi_derive::napi;
use request::Request;
use sunaba_meter::Metered;
use sunaba_protocol::Outgoing;

#[global_allocator]
static ALLOCATOR: Metered = Metered;

/// The link between one JavaScript thread and the engine.
#[napi]
pub struct Bridge(Arc<Host>);

#[napi]
impl Bridge {
    /// `ring` is called when there are messages to `take`. It does not keep the event loop alive. `memory` is the
    /// size of the machine's or the container's, in bytes.
    #[napi(constructor)]
    pub fn new(env: Env, ring: Function<'_, (), ()>, memory: f64) -> napi::Result<Self> {
        sunaba_meter::set_default_total_limit(memory as u64 / 2);
        logging::install();
        let host = Host::new(&ring)?;
        env.add_env_cleanup_hook(host.clone(), |host| host.shut_down())?;
        Ok(Self(host))
    }

    /// The next message. Until this has returned none, there is no further ring.
    #[napi]
    pub fn take(&self, env: Env) -> Option<Delivery> {
        self.0.report_memory(&env);
        self.0.take()
    }

    /// Waits a quarter of a millisecond for a message. Unless it returns null, `take` until there is none.
    #[napi]
    pub fn await_briefly(&self) -> Option<bool> {
        self.0.await_briefly()
    }

    /// Starts request `id`, which ends with a message `done` or `failed`.
    #[napi]
    pub fn request(
        &self,
        id: u32,
        sandbox: u32,
        method: String,
        json: String,
        bytes: Option<Uint8ArraySlice<'_>>,
        cancelled: Option<bool>,
    ) {
        let payload = Payload { json, bytes: bytes.map(|bytes| bytes.to_vec()).unwrap_or_default() };
        let request = Request::new(&self.0, id, sandbox, method, payload);
        if cancelled == Some(true) {
            request.cancel.cancel();
        }
        sunaba_process::pool::submit(move || request.serve());
    }

    /// Runs a request that cannot block, and returns its JSON. A failure's message is JSON too.
    #[napi]
    pub fn request_now(&self, sandbox: u32, method: String, json: String) -> napi::Result<String> {
        let reply = Request::new(&self.0, 0, sandbox, method, Payload { json, bytes: Vec::new() }).run();
        reply.map(|reply| reply.json).map_err(|error| Error::from_reason(message::failure(error).into_message().json))
    }

    /// Cancels a request, which still ends with its message.
    #[napi]
    pub fn cancel(&self, id: u32) {
        self.0.cancel(id);
    }

    /// Answers question `id`.
    #[napi]
    pub fn answer(&self, id: u32, json: String, bytes: Option<Uint8ArraySlice<'_>>) {
        self.0.answer(id, Payload { json, bytes: bytes.map(|bytes| bytes.to_vec()).unwrap_or_default() });
    }

    /// Lets go of a sandbox that JavaScript can no longer reach.
    #[napi]
    pub fn release(&self, sandbox: u32) {
        self.0.release(sandbox);
    }
}
