//! Remote sandboxes, providers, leases and terminals.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::task::Wake;

use parking_lot::Mutex;
use serde_json::Value;
use sunaba_backend::{Backend, Error, Result};
use sunaba_protocol::{
    Attached, Bytes, MachineCall, Message, Nothing, Outgoing, ProviderCall, RemoteCall, RemoteFacts, RemoteParams,
    TerminalSize, Unchecked,
};
use sunaba_remote::{Provider, Sandbox as Remote, Terminal, TerminalEvent};

use crate::open::{Sandbox, logger};
use crate::request::Request;

static TERMINALS: Mutex<BTreeMap<u32, Arc<dyn Terminal>>> = Mutex::new(BTreeMap::new());
static NEXT_TERMINAL: AtomicU32 = AtomicU32::new(0);

/// Gives nothing if the method is none of these.
pub fn serve(request: &Request) -> Result<Option<Message>> {
    let message = |value: Value| if value.is_null() { Message::default() } else { value.into_message() };
    if let Some(call) = request.parse(RemoteCall::parse)? {
        dispatch(request, call).map(Some)
    } else if let Some(call) = request.parse(MachineCall::parse)? {
        Ok(Some(message(remote(request)?.call(call)?)))
    } else if let Some(call) = request.parse(ProviderCall::parse)? {
        let access = request.host.providers.lock().get(&request.sandbox_id).cloned().ok_or_else(Error::closed)?;
        Ok(Some(message(Provider::new(access.0)?.call(call, &request.cancel)?)))
    } else {
        Ok(None)
    }
}

fn dispatch(request: &Request, call: RemoteCall) -> Result<Message> {
    match call {
        RemoteCall::Create(call) => call.answer(|params| open(request, params, Remote::create)),
        RemoteCall::Connect(call) => call.answer(|params| open(request, params, Remote::connect)),
        RemoteCall::Facts(call) => call.answer(|Nothing {}| remote(request).map(facts)),
        RemoteCall::Close(call) => call.answer(|Nothing {}| remote(request)?.close()),
        RemoteCall::OpenProvider(call) => call.answer(|access| open_provider(request, access)),
        RemoteCall::ListLeases(call) => call.answer(|options| sunaba_remote::list_leases(options.0)),
        RemoteCall::ReapLeases(call) => call.answer(|options| sunaba_remote::reap_leases(options.0)),
        RemoteCall::OpenTerminal(call) => call.answer(|size| open_terminal(request, size)),
        RemoteCall::ReadTerminal(call) => call.answer(|id| read_terminal(request, id)),
        RemoteCall::WriteTerminal(call) => call.answer(|id| terminal(id)?.write(&request.payload.bytes)),
        RemoteCall::ResizeTerminal(call) => call.answer(|params| terminal(params.terminal)?.resize(params.size)),
        RemoteCall::CloseTerminal(call) => call.answer(|id| {
            close_terminal(id);
            Ok(())
        }),
    }
}

fn remote(request: &Request) -> Result<&Remote> {
    request.sandbox()?.backend_as("remote machine")
}

fn open(request: &Request, params: RemoteParams, make: fn(Value) -> Result<Arc<Remote>>) -> Result<()> {
    Sandbox::register(request, make(params.options.0)?, logger(request, params.logs));
    Ok(())
}

fn facts(remote: &Remote) -> RemoteFacts {
    RemoteFacts { id: remote.id().map(str::to_owned), cwd: remote.cwd().map(str::to_owned) }
}

/// Only the options are kept, so that each call reads the service's variables and configuration anew.
fn open_provider(request: &Request, access: Unchecked) -> Result<()> {
    Provider::new(access.0.clone())?;
    request.host.providers.lock().insert(request.sandbox_id, access);
    Ok(())
}

fn open_terminal(request: &Request, size: TerminalSize) -> Result<u32> {
    let (opened, id) = (remote(request)?.terminal(size)?, NEXT_TERMINAL.fetch_add(1, Relaxed));
    TERMINALS.lock().insert(id, opened.into());
    Ok(id)
}

fn terminal(id: u32) -> Result<Arc<dyn Terminal>> {
    TERMINALS.lock().get(&id).cloned().ok_or_else(|| Error::validation("the terminal is closed"))
}

fn read_terminal(request: &Request, id: u32) -> Result<Attached<Option<i32>, [Bytes; 1]>> {
    let _registration = request.cancel.register(Arc::new(HangUp(id)).into());
    Ok(match terminal(id)?.read()? {
        TerminalEvent::Data(bytes) => Attached { value: None, parts: [Bytes(bytes)] },
        TerminalEvent::Exit(code) => Attached { value: Some(code), parts: [Bytes(Vec::new())] },
    })
}

fn close_terminal(id: u32) {
    let terminal = TERMINALS.lock().remove(&id);
    terminal.iter().for_each(|terminal| terminal.close());
}

/// Closes a terminal whose JavaScript thread has ended.
struct HangUp(u32);

impl Wake for HangUp {
    fn wake(self: Arc<Self>) {
        sunaba_process::pool::submit(move || close_terminal(self.0));
    }
}
