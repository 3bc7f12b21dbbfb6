//! `box.jobs`.

use sunaba_backend::Result;
use sunaba_backend::jobs::{Cursor, Logs, Receipt};
use sunaba_protocol::{Attached, LogPosition, LogsParams, Pages, StartParams, WaitParams, WireReceipt};
use sunaba_text::utf8::into_text;

use crate::exec;
use crate::message::pages;
use crate::request::Request;

pub fn start(request: &mut Request, StartParams { label, exec }: StartParams) -> Result<String> {
    let exec = exec::prepare(exec, request);
    request.sandbox()?.jobs.start(label.as_deref(), exec)
}

pub fn wait(request: &Request, WaitParams { label, timeout_ms }: &WaitParams) -> Result<WireReceipt> {
    request.sandbox()?.jobs.wait(label, timeout_ms.duration(), &request.cancel).map(receipt)
}

pub fn list(request: &Request) -> Result<Pages<WireReceipt>> {
    pages(request.sandbox()?.jobs.list()?.into_iter().map(receipt))
}

pub fn logs(request: &Request, params: LogsParams) -> Result<Attached<LogPosition, [String; 2]>> {
    let since = params.since.map_or(Ok(Cursor::default()), |since| since.parse())?;
    let Logs { stdout, stderr, cursor, truncated, more } =
        request.sandbox()?.jobs.logs(&params.label, since, params.tail)?;
    let value = LogPosition { cursor: cursor.to_string(), truncated, more };
    Ok(Attached { value, parts: [stdout, stderr].map(into_text) })
}

pub fn receipt(Receipt { label, state, exit_code, started_ms, finished_ms, summary }: Receipt) -> WireReceipt {
    WireReceipt { label, state, exit_code, started_at: started_ms, finished_at: finished_ms, summary }
}
