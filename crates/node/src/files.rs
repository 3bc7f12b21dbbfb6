//! The calls of `box.fs` that need more than passing on.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use sunaba_backend::{Error, FileKind, Remove, Result, WriteOptions};
use sunaba_protocol::{Pages, RemoveParams, TimesParams, WriteParams};

use crate::message::pages;
use crate::request::Request;

pub fn write(request: &Request, WriteParams { path, flag, mode }: WriteParams) -> Result<()> {
    request.backend()?.write_file(&path, &request.payload.bytes, WriteOptions { mode: flag, permissions: mode })
}

pub fn list(request: &Request, path: &str) -> Result<Pages<(String, FileKind)>> {
    pages(request.backend()?.read_dir(path)?.into_iter().map(|entry| (entry.name, entry.kind)))
}

pub fn remove(request: &Request, RemoveParams { path, recursive, force }: RemoveParams) -> Result<()> {
    request.backend()?.remove(&path, Remove { recursive: recursive == Some(true), force: force == Some(true) })
}

pub fn set_times(request: &Request, TimesParams { path, accessed_ms, modified_ms }: TimesParams) -> Result<()> {
    request.backend()?.set_times(&path, time(accessed_ms)?, time(modified_ms)?)
}

fn time(milliseconds: f64) -> Result<SystemTime> {
    // Microseconds are as fine as a float of today's date is exact.
    let distance = Duration::from_micros((milliseconds.abs() * 1e3).round() as u64);
    let time = if milliseconds < 0.0 { UNIX_EPOCH.checked_sub(distance) } else { UNIX_EPOCH.checked_add(distance) };
    time.ok_or_else(|| Error::validation("the time is out of range"))
}
