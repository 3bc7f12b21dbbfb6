//! What `curl` and `wget` share.

use std::pin::pin;
use std::task::Context;
use std::time::{Duration, Instant};

use base64::Engine;
use bstr::ByteSlice;
use sunaba_process::{Errno, Failure, Given, OpenOptions, Process};

use crate::{Body, Error, ErrorKind, Request, Response};

/// Waits for `future` until `deadline`. A killed process also ends up here as a timeout, which nobody will see.
pub(crate) fn wait<T>(
    process: &Process,
    deadline: Option<Instant>,
    future: impl Future<Output = Result<T, Error>>,
) -> Result<T, Error> {
    let mut future = pin!(future);
    let result = process.task().wait_until(deadline, |waker| future.as_mut().poll(&mut Context::from_waker(waker)));
    let in_time = result.ok().flatten().filter(|_| deadline.is_none_or(|deadline| Instant::now() < deadline));
    in_time.unwrap_or_else(|| Err(Error::new(ErrorKind::Timeout, "Operation timed out")))
}

/// The moment `limit` from now.
pub(crate) fn after(limit: Option<Duration>) -> Option<Instant> {
    Instant::now().checked_add(limit?)
}

/// An option's value as seconds, where 0 means no limit.
pub(crate) fn seconds(option: &Given<'_>) -> Result<Option<Duration>, Failure> {
    let duration = Duration::try_from_secs_f64(option.parse("number of seconds")?);
    let duration =
        duration.map_err(|_| Failure::usage(format_args!("{}: expected a positive number", option.spelling())))?;
    Ok((!duration.is_zero()).then_some(duration))
}

/// A request for a URL as people type it, perhaps without a scheme.
pub(crate) fn typed_request(url: &[u8]) -> Result<Request, Error> {
    let url = url.to_str_lossy();
    let has_scheme =
        url.split_once(":/").is_some_and(|(scheme, _)| scheme.bytes().all(|byte| byte.is_ascii_alphabetic()));
    Request::new("GET", &format!("{}{url}", if has_scheme { "" } else { "http://" }))
}

/// `Name: value` as a pair.
pub(crate) fn split_header(line: &[u8]) -> Option<(String, Vec<u8>)> {
    line.split_once_str(":")
        .map(|(name, value)| (name.trim_ascii().to_str_lossy().into_owned(), value.trim_ascii().to_vec()))
}

pub(crate) fn basic_authorization(user_and_password: &[u8]) -> String {
    format!("Basic {}", base64::engine::general_purpose::STANDARD.encode(user_and_password))
}

/// Adds a file, or standard input for `-`, to `body`. Only what is not a regular file is read into memory.
pub(crate) fn attach(process: &Process, body: &mut Body, path: &[u8]) -> Result<(), Errno> {
    let stream = if path == b"-" { process.stream(0)? } else { process.open(path, &OpenOptions::READ)? };
    match stream.metadata()? {
        file if file.is_file() && path != b"-" => body.push_file(stream.handle().clone(), file.size),
        _ => body.push(process.reader(stream).read_all()?),
    }
    Ok(())
}

/// The status line and the headers, whose names get their usual capitals back.
pub(crate) fn head_lines(response: &Response) -> Vec<Vec<u8>> {
    let status = format!("{:?} {} {}", response.inner.version(), response.status, response.reason()).into_bytes();
    let line = |(name, value): &(String, Vec<u8>)| {
        let mut line = [name.as_bytes(), b": ", value].concat();
        for index in (0..name.len()).filter(|&index| index == 0 || name.as_bytes()[index - 1] == b'-') {
            line[index].make_ascii_uppercase();
        }
        line
    };
    std::iter::once(status).chain(response.headers.iter().map(line)).collect()
}

/// The last segment of the URL's path, still percent-encoded.
pub(crate) fn last_segment(url: &url::Url) -> &str {
    url.path().rsplit('/').next().unwrap_or_default()
}

/// The file name that the server suggests, without any directory.
pub(crate) fn suggested_name(response: &Response) -> Option<Vec<u8>> {
    let (_, value) = response.header("content-disposition")?.split_once_str("filename=")?;
    let name = match value.strip_prefix(b"\"") {
        Some(quoted) => quoted.split_str("\"").next()?,
        None => value.split_str(";").next()?.trim_ascii(),
    };
    name.rsplit(|byte| b"/\\".contains(byte))
        .next()
        .filter(|name| !matches!(*name, b"" | b"." | b".."))
        .map(<[u8]>::to_vec)
}
