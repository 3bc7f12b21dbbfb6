//! How blocking callers wait on the async runtime.

use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use sunaba_backend::{Cancel, Error, ErrorKind, Result};
use tokio::runtime::Runtime;

/// Started by the first network call, and only ever drives sockets.
pub(crate) fn runtime() -> Result<&'static Runtime> {
    sunaba_http::runtime().map_err(|error| Error::internal(format!("cannot start the network threads: {error}")))
}

/// When to give up a wait.
#[derive(Clone, Default)]
pub(crate) struct Patience {
    pub cancel: Cancel,
    pub deadline: Option<Instant>,
}

impl Patience {
    pub fn within(limit: Duration) -> Self {
        Self::new(&Cancel::new(), Some(limit))
    }

    pub fn new(cancel: &Cancel, limit: Option<Duration>) -> Self {
        Self { cancel: cancel.clone(), deadline: limit.and_then(|limit| Instant::now().checked_add(limit)) }
    }

    /// The same, but no longer than `limit` from now.
    pub fn at_most(&self, limit: Duration) -> Self {
        Self::new(&self.cancel, Some(self.left().min(limit)))
    }

    pub fn left(&self) -> Duration {
        self.deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()))
    }

    pub fn is_over(&self) -> bool {
        self.cancel.is_cancelled() || self.left().is_zero()
    }

    /// Blocks on `future`. `what` names it in the error if patience runs out.
    pub fn wait<T>(&self, what: &str, future: impl Future<Output = T>) -> Result<T> {
        runtime()?.block_on(async {
            tokio::select! {
                biased;
                () = self.cancel.cancelled() => Err(Error::aborted(what)),
                result = tokio::time::timeout(self.left(), future) => result.map_err(|_| timed_out(what)),
            }
        })
    }

    /// Sleeps between two polls for `what`.
    pub fn pause(&self, what: &str, duration: Duration) -> Result<()> {
        match self.left() {
            Duration::ZERO => Err(timed_out(what)),
            left if self.cancel.sleep(duration.min(left)) => Ok(()),
            _ => Err(Error::aborted(what)),
        }
    }
}

fn timed_out(what: &str) -> Error {
    Error::new(ErrorKind::Timeout, format!("timed out waiting for {what}"))
}

/// How long to wait before repeating a call that has failed `failures` times.
pub(crate) fn backoff(failures: u32) -> Duration {
    Duration::from_millis(100 << failures.min(7)).mul_f64(0.5 + fastrand::f64() / 2.0)
}

/// Repeats a call that is safe to repeat while the connection is what fails.
pub(crate) fn retrying<T>(mut call: impl FnMut() -> Result<T>) -> Result<T> {
    for failures in 1..3 {
        match call() {
            Err(error) if error.kind == ErrorKind::Network => std::thread::sleep(backoff(failures)),
            result => return result,
        }
    }
    call()
}

/// Milliseconds since 1970.
pub(crate) fn now_ms() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as i64
}

/// Milliseconds since 1970, from RFC 3339.
pub(crate) fn parse_time(value: &serde_json::Value) -> Option<i64> {
    Some(value.as_str()?.parse::<jiff::Timestamp>().ok()?.as_millisecond())
}

/// A name that no other process will choose.
pub(crate) fn unique_name() -> String {
    format!("{:016x}", getrandom::u64().unwrap_or_else(|_| fastrand::u64(..)))
}
