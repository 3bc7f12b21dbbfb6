//! Remote sandboxes, providers and leases. Their options and results pass through as JSON.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::task::Wake;

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use sunaba_backend::{Backend, Error, Result};
use sunaba_remote::{Provider, Sandbox as Remote, Size, Terminal, TerminalEvent};

use crate::message::{Message, Part};
use crate::open::{Sandbox, logger};
use crate::request::Request;

static TERMINALS: Mutex<BTreeMap<u32, Arc<dyn Terminal>>> = Mutex::new(BTreeMap::new());
static NEXT_TERMINAL: AtomicU32 = AtomicU32::new(0);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Params {
    options: Value,
    logs: bool,
    method: String,
    args: Value,
    terminal: u32,
    columns: u16,
    rows: u16,
}

pub fn serve(request: &Request) -> Result<Message> {
    let Params { options, logs, method, args, terminal, columns, rows } = request.params()?;
    let remote = || request.sandbox()?.backend_as::<Remote>("remote machine");
    let open_terminal =
        || TERMINALS.lock().get(&terminal).cloned().ok_or_else(|| Error::validation("the terminal is closed"));
    match request.method.as_str() {
        "remote.create" => Sandbox::register(request, Remote::create(options)?, logger(request, logs)),
        "remote.connect" => Sandbox::register(request, Remote::connect(options)?, logger(request, logs)),
        "remote.facts" => return Ok(json!({ "id": remote()?.id(), "cwd": remote()?.cwd() }).into()),
        "remote.call" => return Ok(remote()?.call(&method, args)?.into()),
        // It stays registered, since a closed sandbox still answers for its machine.
        "remote.close" => remote()?.close()?,
        "remote.checkProvider" => drop(Provider::new(options)?),
        "remote.provider" => return Ok(Provider::new(options)?.call(&method, args, &request.cancel)?.into()),
        "remote.listLeases" => return Ok(sunaba_remote::list_leases(options)?.into()),
        "remote.reapLeases" => return Ok(sunaba_remote::reap_leases(options)?.into()),
        "remote.openTerminal" => {
            let (opened, id) = (remote()?.terminal(Size { columns, rows })?, NEXT_TERMINAL.fetch_add(1, Relaxed));
            TERMINALS.lock().insert(id, opened.into());
            return Ok(json!(id).into());
        }
        "remote.readTerminal" => {
            let _registration = request.cancel.register(Arc::new(HangUp(terminal)).into());
            return Ok(match open_terminal()?.read()? {
                TerminalEvent::Data(bytes) => Message { json: String::new(), parts: vec![Part::Bytes(bytes)] },
                TerminalEvent::Exit(code) => json!(code).into(),
            });
        }
        "remote.writeTerminal" => open_terminal()?.write(&request.payload.bytes)?,
        "remote.resizeTerminal" => open_terminal()?.resize(Size { columns, rows })?,
        "remote.closeTerminal" => close_terminal(terminal),
        _ => return Err(request.unknown_method()),
    }
    Ok(Message::default())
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
