//! Blocking HTTP with the retry rules that all services share.

use std::io::{self, Read};
use std::sync::OnceLock;
use std::time::Duration;

use bytes::{Buf, Bytes};
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, Method, Url};
use serde_json::Value;
use sunaba_backend::{Error, ErrorKind, Result};

use crate::runtime::{Patience, backoff, now_ms, runtime};

const RETRIES: u32 = 3;
const REQUEST_TIME: Duration = Duration::from_secs(60);
/// Longer than the pings that streams are asked for.
const SILENCE: Duration = Duration::from_secs(120);
const MAX_ANSWER_BYTES: usize = 32 << 20;

/// A failed request, and whether the service may have acted on it all the same.
#[derive(Debug)]
pub(crate) struct Failure {
    pub error: Error,
    pub maybe_done: bool,
    pub status: Option<u16>,
    pub body: Box<Value>,
}

impl Failure {
    pub fn maybe_done(error: Error) -> Self {
        Self { maybe_done: true, ..error.into() }
    }
}

/// A failure before anything was sent.
impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, maybe_done: false, status: None, body: Box::default() }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        failure.error
    }
}

/// A base address and the headers that belong to it. Credentials live here, so they go nowhere else.
#[derive(Clone)]
pub(crate) struct Endpoint {
    name: &'static str,
    base: Url,
    headers: HeaderMap,
}

impl Endpoint {
    /// `name` is how errors speak of it.
    pub fn new(name: &'static str, base: &str) -> Result<Self> {
        let base = Url::parse(base).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let base =
            base.ok_or_else(|| Error::validation(format!("the address of {name} is not an http or https URL")))?;
        if !base.username().is_empty() || base.password().is_some() {
            return Err(Error::validation(format!("the address of {name} must not hold a user or a password")));
        }
        Ok(Self { name, base, headers: HeaderMap::new() })
    }

    pub fn with_header(mut self, name: &'static str, value: &str) -> Result<Self> {
        let mut value = HeaderValue::from_str(value).map_err(|_| {
            Error::validation(format!("the value for the {name} header of {} has a control character", self.name))
        })?;
        value.set_sensitive(true);
        self.headers.insert(HeaderName::from_static(name), value);
        Ok(self)
    }

    pub fn base(&self) -> &Url {
        &self.base
    }

    /// Each of `segments` is encoded, so an id cannot change the route.
    pub fn request(&self, method: Method, segments: &[&str]) -> Request {
        let mut url = self.base.clone();
        if !segments.is_empty()
            && let Ok(mut path) = url.path_segments_mut()
        {
            path.pop_if_empty().extend(segments);
        }
        Request {
            name: self.name,
            misrouted: segments.iter().any(|segment| matches!(*segment, "" | "." | "..")),
            repeatable: method != Method::POST,
            method,
            url,
            headers: self.headers.clone(),
            body: Bytes::new(),
            patience: Patience::within(REQUEST_TIME),
        }
    }

    pub fn get(&self, segments: &[&str]) -> Request {
        self.request(Method::GET, segments)
    }

    pub fn post(&self, segments: &[&str]) -> Request {
        self.request(Method::POST, segments)
    }
}

#[must_use]
pub(crate) struct Request {
    name: &'static str,
    misrouted: bool,
    repeatable: bool,
    method: Method,
    url: Url,
    headers: HeaderMap,
    body: Bytes,
    patience: Patience,
}

impl Request {
    pub fn query(mut self, name: &str, value: &str) -> Self {
        let before = self.url.query().map(|query| format!("{query}&")).unwrap_or_default();
        self.url.set_query(Some(&format!("{before}{name}={}", percent_encode(value))));
        self
    }

    pub fn header(mut self, name: &'static str, value: &'static str) -> Self {
        self.headers.insert(name, HeaderValue::from_static(value));
        self
    }

    pub fn content_type(mut self, content_type: &str) -> Self {
        self.headers.extend(HeaderValue::from_str(content_type).map(|value| (reqwest::header::CONTENT_TYPE, value)));
        self
    }

    pub fn body(self, body: impl Into<Bytes>) -> Self {
        Self { body: body.into(), ..self }
    }

    pub fn json(self, body: &Value) -> Self {
        self.content_type("application/json").body(body.to_string())
    }

    /// Says whether acting on it twice is harmless. By default only a POST is not.
    pub fn repeatable(self, repeatable: bool) -> Self {
        Self { repeatable, ..self }
    }

    /// Replaces the usual minute for the answer's headers.
    pub fn patience(self, patience: Patience) -> Self {
        Self { patience, ..self }
    }

    /// Sends it, again if that is safe, until a 2xx answer begins.
    pub fn send(&self) -> Result<Response, Failure> {
        self.attempts(Ok)
    }

    /// The JSON of the answer; null if it is empty.
    pub fn call(&self) -> Result<Value, Failure> {
        self.attempts(Response::json)
    }

    /// Sends it until `read` has what it needs from an answer.
    pub fn attempts<T>(&self, read: impl Fn(Response) -> Result<T>) -> Result<T, Failure> {
        let mut failures = 0;
        loop {
            let sending = self.start(self.body.clone().into())?;
            let answer = self.patience.wait(self.name, sending).map_err(Failure::maybe_done)?;
            let asked_delay = answer.as_ref().ok().and_then(|answer| retry_after(answer.headers()));
            let failure = match self.check(answer).and_then(|answer| read(answer).map_err(Failure::maybe_done)) {
                Ok(value) => return Ok(value),
                Err(failure) => failure,
            };
            let passing = match failure.status {
                // Without Retry-After, it is a quota that waiting does not cure.
                Some(429) => asked_delay.is_some() || self.repeatable,
                Some(status) => matches!(status, 500 | 502..=504),
                None => failure.error.kind == ErrorKind::Network,
            };
            failures += 1;
            let delay = asked_delay.unwrap_or_else(|| backoff(failures));
            let unsafe_to_repeat = failure.maybe_done && !self.repeatable;
            if !passing || unsafe_to_repeat || failures > RETRIES || delay >= self.patience.left().min(REQUEST_TIME) {
                return Err(failure);
            }
            self.patience.pause(self.name, delay)?;
        }
    }

    /// One attempt, for a body that cannot be sent twice. Pass its result to [`check`](Self::check).
    pub fn start(
        &self,
        body: reqwest::Body,
    ) -> Result<impl Future<Output = reqwest::Result<reqwest::Response>> + use<>> {
        if self.misrouted {
            return Err(Error::validation("an id cannot be empty, '.' or '..'"));
        }
        let mut request =
            client(&self.url)?.request(self.method.clone(), self.url.clone()).headers(self.headers.clone());
        if self.method == Method::POST && body.as_bytes().is_some_and(<[u8]>::is_empty) {
            // Gateways refuse a POST that does not state its length.
            request = request.header("content-length", "0");
        }
        Ok(async move { request.body(body).send().await })
    }

    /// Turns anything but a 2xx answer into a failure.
    pub fn check(&self, answer: reqwest::Result<reqwest::Response>) -> Result<Response, Failure> {
        let answer = answer.map_err(|error| Failure {
            maybe_done: !error.is_connect(),
            ..network_error(self.name, error)
                .with_hint(format!("The address is {}.", self.url.origin().ascii_serialization()))
                .into()
        })?;
        let (status, delay) = (answer.status().as_u16(), retry_after(answer.headers()));
        let response = Response {
            name: self.name,
            answer,
            unread: Bytes::new(),
            patience: Patience::new(&self.patience.cancel, None),
        };
        if (200..300).contains(&status) {
            return Ok(response);
        }
        let text = response.text().unwrap_or_default();
        let body: Value = serde_json::from_str(&text).unwrap_or_default();
        let said = [&body["message"], &body["detail"], &body["error"]["message"]].into_iter().find_map(Value::as_str);
        let said: String = said.unwrap_or(text.trim()).chars().take(500).collect();
        let request_id = body["requestID"].as_str().or(body["request_id"].as_str());
        let request_id = request_id.map(|id| format!(" (request {id})")).unwrap_or_default();
        let (kind, hint) = match (status, delay) {
            (400 | 409 | 422, _) => (ErrorKind::Validation, None),
            (401, _) => (ErrorKind::Auth, Some("Check the key, and that it belongs to this address.".to_owned())),
            (403, _) => (ErrorKind::Permission, None),
            (404 | 410, _) => (ErrorKind::NotFound, None),
            (405 | 501, _) => (ErrorKind::Unsupported, None),
            (_, Some(delay)) => (ErrorKind::Api, Some(format!("Try again in {} s.", delay.as_secs()))),
            _ => (ErrorKind::Api, None),
        };
        let error = Error { hint, ..Error::new(kind, format!("{} answered {status}: {said}{request_id}", self.name)) };
        Err(Failure { error, maybe_done: status >= 500 || status == 408, status: Some(status), body: Box::new(body) })
    }
}

/// An answer whose body is read as it arrives.
pub(crate) struct Response {
    name: &'static str,
    answer: reqwest::Response,
    unread: Bytes,
    pub patience: Patience,
}

impl Response {
    pub fn header(&self, name: &str) -> Option<String> {
        Some(self.answer.headers().get(name)?.to_str().ok()?.to_owned())
    }

    pub fn chunk(&mut self) -> Result<Option<Bytes>> {
        let chunk = self.patience.at_most(SILENCE).wait(self.name, self.answer.chunk())?;
        chunk.map_err(|error| network_error(self.name, error))
    }

    pub fn text(mut self) -> Result<String> {
        let mut body = Vec::new();
        while let Some(chunk) = self.chunk()? {
            if body.len() + chunk.len() > MAX_ANSWER_BYTES {
                return Err(unreadable(self.name, "an answer of over 32 MiB"));
            }
            body.extend_from_slice(&chunk);
        }
        Ok(String::from_utf8_lossy(&body).into_owned())
    }

    pub fn json(self) -> Result<Value> {
        let name = self.name;
        match self.text()?.trim() {
            "" => Ok(Value::Null),
            text => serde_json::from_str(text).map_err(|_| unreadable(name, "an answer that is not JSON")),
        }
    }
}

impl Read for Response {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty() {
            let Some(chunk) = self.chunk()? else { return Ok(0) };
            self.unread = chunk;
        }
        let length = buffer.len().min(self.unread.len());
        self.unread.copy_to_slice(&mut buffer[..length]);
        Ok(length)
    }
}

/// The error for an answer that does not follow the contract.
pub(crate) fn unreadable(service: &str, what: &str) -> Error {
    Error::new(ErrorKind::Api, format!("{service} gave {what}"))
}

/// A text field that an answer must have.
pub(crate) fn field<'a>(service: &str, answer: &'a Value, name: &str) -> Result<&'a str> {
    answer[name]
        .as_str()
        .filter(|text| !text.is_empty())
        .ok_or_else(|| unreadable(service, &format!("an answer without '{name}'")))
}

/// An answer that must be an array.
pub(crate) fn array(service: &str, answer: Value) -> Result<Vec<Value>> {
    match answer {
        Value::Array(items) => Ok(items),
        _ => Err(unreadable(service, "an answer that is not the expected list")),
    }
}

pub(crate) fn percent_encode(text: &str) -> String {
    let encode = |byte: u8| match byte {
        b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' | b'-' | b'.' | b'_' | b'~' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    text.bytes().map(encode).collect()
}

/// What surrounds the one file of a `multipart/form-data` body.
pub(crate) struct Multipart {
    pub content_type: String,
    pub head: String,
    pub tail: String,
}

impl Multipart {
    pub fn new(fields: &[(&str, &str)], file_name: &str, file_type: &str) -> Self {
        let boundary = format!("sunaba{}{}", crate::runtime::unique_name(), crate::runtime::unique_name());
        let part = format!("--{boundary}\r\nContent-Disposition: form-data; name=");
        let mut head: String =
            fields.iter().map(|(name, value)| format!("{part}\"{name}\"\r\n\r\n{value}\r\n")).collect();
        let file_name = file_name.replace('"', "%22").replace('\r', "%0D").replace('\n', "%0A");
        head += &format!("{part}\"file\"; filename=\"{file_name}\"\r\nContent-Type: {file_type}\r\n\r\n");
        Self {
            content_type: format!("multipart/form-data; boundary={boundary}"),
            head,
            tail: format!("\r\n--{boundary}--\r\n"),
        }
    }
}

fn network_error(name: &str, error: reqwest::Error) -> Error {
    let doing = if error.is_connect() { "cannot reach" } else { "lost the connection to" };
    // An address may itself be a secret.
    let error = error.without_url();
    Error::new(ErrorKind::Network, format!("{doing} {name}: {}", sunaba_http::root_cause(&error)))
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get("retry-after")?.to_str().ok()?.trim();
    let until_date = || Some(jiff::fmt::rfc2822::parse(text).ok()?.timestamp().as_millisecond() - now_ms());
    text.parse().map(Duration::from_secs).ok().or_else(|| Some(Duration::from_millis(until_date()?.max(0) as u64)))
}

/// The host's proxy variables apply, except to this machine's own addresses.
fn client(url: &Url) -> Result<&'static Client> {
    static CLIENTS: [OnceLock<Result<Client>>; 2] = [const { OnceLock::new() }; 2];
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let local = host == "localhost" || host.parse::<std::net::IpAddr>().is_ok_and(|address| address.is_loopback());
    let build = || {
        let _runtime = runtime()?.enter();
        let built = sunaba_http::client(|builder| {
            let builder = if local { builder.no_proxy() } else { builder };
            builder.connect_timeout(Duration::from_secs(15)).user_agent(concat!("sunaba/", env!("CARGO_PKG_VERSION")))
        });
        built.map_err(Error::internal)
    };
    CLIENTS[usize::from(local)].get_or_init(build).as_ref().map_err(Error::clone)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_and_values_stay_in_their_place() {
        let endpoint = Endpoint::new("test", "https://example.test/api/").unwrap();
        let request = endpoint.get(&["sandboxes", "a/../b?c"]).query("path", "x y&z=+").query("n", "1");
        assert_eq!(request.url.as_str(), "https://example.test/api/sandboxes/a%2F..%2Fb%3Fc?path=x%20y%26z%3D%2B&n=1");
        assert!(endpoint.get(&["sandboxes", ".."]).misrouted);
    }

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let read =
            |text| retry_after(&HeaderMap::from_iter([(reqwest::header::RETRY_AFTER, HeaderValue::from_static(text))]));
        assert_eq!(read("7"), Some(Duration::from_secs(7)));
        assert_eq!(read("Wed, 21 Oct 2015 07:28:00 GMT"), Some(Duration::ZERO));
        assert_eq!(read("soon"), None);
    }
}
