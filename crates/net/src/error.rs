//! Why a request failed.

use std::error::Error as StdError;
use std::{fmt, io};

/// The stage at which a request failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The URL, the method or a header is malformed.
    Invalid,
    /// The URL is not HTTP or HTTPS.
    Scheme,
    /// The policy forbids it.
    Denied,
    /// The host's name has no address.
    Resolve,
    /// No connection could be made.
    Connect,
    /// The TLS handshake failed.
    Tls,
    /// The server's certificate is not trusted.
    Certificate,
    /// Time ran out.
    Timeout,
    /// There were too many redirects.
    Redirects,
    /// The server sent no valid answer.
    NoReply,
    /// The body broke off.
    Partial,
}

/// A failed request. The message never holds an injected header or the proxy's address.
#[derive(Clone, Debug)]
pub struct Error {
    /// The stage at which it failed.
    pub kind: ErrorKind,
    /// Names the cause.
    pub message: String,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, message: message.to_string() }
    }

    pub(crate) fn denied(what: impl fmt::Display) -> Self {
        tracing::info!("the network policy refused a request: {what}");
        Self::new(ErrorKind::Denied, format_args!("refused by the sandbox's network policy: {what}"))
    }

    pub(crate) fn from_client(error: &reqwest::Error, url: &url::Url) -> Self {
        let causes = || std::iter::successors(Some(error as &(dyn StdError + 'static)), |&cause| cause.source());
        if let Some(ours) = causes().find_map(|cause| cause.downcast_ref::<Self>()) {
            return ours.clone();
        }
        let cause = sunaba_http::root_cause(error).to_string();
        let is_tls =
            causes().filter_map(|cause| cause.downcast_ref::<io::Error>()).any(|io| io.raw_os_error().is_none());
        let (host, port) = (url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or_default());
        if error.is_timeout() {
            Self::new(ErrorKind::Timeout, format_args!("Connection to {host} port {port} timed out"))
        } else if !error.is_connect() {
            Self::new(ErrorKind::NoReply, format_args!("No valid reply from server: {cause}"))
        } else if cause.contains("certificate") {
            Self::new(ErrorKind::Certificate, format_args!("SSL certificate problem: {cause}"))
        } else if is_tls && url.scheme() == "https" {
            Self::new(ErrorKind::Tls, format_args!("TLS handshake with {host} failed: {cause}"))
        } else {
            let cause = cause.split(" (os error").next().unwrap_or_default();
            Self::new(ErrorKind::Connect, format_args!("Failed to connect to {host} port {port}: {cause}"))
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl StdError for Error {}
