//! `curl -w`.

use std::time::Duration;

use bstr::ByteSlice;
use serde_json::{Map, Value, json};
use sunaba_process::{Errno, Process};

use super::Fault;
use crate::{Request, Response};

/// What is known of one transfer, however far it got.
#[derive(Default)]
pub(super) struct Record {
    pub request: Option<Request>,
    pub response: Option<Response>,
    pub redirects: u32,
    pub header_bytes: usize,
    pub body_bytes: u64,
    pub first_byte: Duration,
    pub total: Duration,
    pub file: Option<Vec<u8>>,
}

impl Record {
    fn variables(&self, url: &[u8], fault: Option<&Fault>) -> Value {
        let (request, response) = (self.request.as_ref(), self.response.as_ref());
        let remote = response.and_then(|response| response.inner.remote_addr());
        let status = response.map_or(0, |response| response.status);
        let uploaded = request.and_then(|request| request.body.as_ref()).map_or(0, crate::Body::size);
        let speed = |bytes: u64| (bytes as f64 / self.total.as_secs_f64().max(1e-6)) as u64;
        json!({
            "content_type": response.and_then(|response| response.header("content-type")).map(|kind| kind.to_str_lossy()),
            "errormsg": fault.map(|fault| &fault.message),
            "exitcode": fault.map_or(0, |fault| fault.code),
            "filename_effective": self.file.as_ref().map(|file| file.to_str_lossy()),
            "http_code": status,
            "http_version": if response.is_some() { "1.1" } else { "0" },
            "method": request.map(|request| &request.method),
            "num_headers": response.map_or(0, |response| response.headers.len()),
            "num_redirects": self.redirects,
            "redirect_url": response.and_then(|response| response.location().ok()?).map(String::from),
            "remote_port": request.and_then(|request| request.url.port_or_known_default()),
            "remote_ip": remote.map(|address| address.ip().to_string()),
            "response_code": status,
            "scheme": request.map(|request| request.url.scheme().to_uppercase()),
            "size_download": self.body_bytes,
            "size_header": self.header_bytes,
            "size_upload": uploaded,
            "speed_download": speed(self.body_bytes),
            "speed_upload": speed(uploaded),
            "time_starttransfer": self.first_byte.as_secs_f64(),
            "time_total": self.total.as_secs_f64(),
            "url": url.to_str_lossy(),
            "url_effective": request.map(|request| request.url.as_str()),
        })
    }

    fn header_json(&self) -> Value {
        let mut headers = Map::new();
        for (name, value) in self.response.iter().flat_map(|response| &response.headers) {
            if let Value::Array(values) = headers.entry(name).or_insert(json!([])) {
                values.push(value.to_str_lossy().into());
            }
        }
        headers.into()
    }
}

pub(super) fn print(
    process: &Process,
    mut format: &[u8],
    record: &Record,
    url: &[u8],
    fault: Option<&Fault>,
) -> Result<(), Errno> {
    let variables = record.variables(url, fault);
    let mut descriptor = 1;
    while let Some((&first, rest)) = format.split_first() {
        let braced = |prefix: &[u8]| format.strip_prefix(prefix)?.split_once_str("}");
        let (text, after): (Vec<u8>, _) = if let Some((name, after)) = braced(b"%header{") {
            let value = record.response.as_ref().and_then(|response| response.header(&name.to_str_lossy()));
            (value.unwrap_or_default().to_vec(), after)
        } else if let Some((name, after)) = braced(b"%{") {
            let name = name.to_str_lossy();
            let text = match (&*name, variables.get(&*name)) {
                ("onerror", _) if fault.is_none() => return Ok(()),
                ("onerror", _) | (_, Some(Value::Null)) => String::new(),
                ("stdout" | "stderr", _) => {
                    descriptor = if name == "stdout" { 1 } else { 2 };
                    String::new()
                }
                ("json", _) => variables.to_string(),
                ("header_json", _) => record.header_json().to_string(),
                ("http_code" | "response_code", Some(status)) => format!("{:0>3}", status.to_string()),
                (_, Some(Value::String(text))) => text.clone(),
                (_, Some(time)) if time.is_f64() => format!("{:.6}", time.as_f64().unwrap_or_default()),
                (_, Some(number)) => number.to_string(),
                (_, None) => {
                    process.warn(format_args!("unknown --write-out variable: '{name}'"));
                    String::new()
                }
            };
            (text.into(), after)
        } else {
            match format {
                [b'\\', b'n', after @ ..] => (vec![b'\n'], after),
                [b'\\', b'r', after @ ..] => (vec![b'\r'], after),
                [b'\\', b't', after @ ..] => (vec![b'\t'], after),
                [b'%', b'%', after @ ..] => (vec![b'%'], after),
                _ => (vec![first], rest),
            }
        };
        process.write(descriptor, &text)?;
        format = after;
    }
    Ok(())
}
