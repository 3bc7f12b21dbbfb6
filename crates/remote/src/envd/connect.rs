//! Server streams of the Connect protocol: each frame is a flag byte, a length and JSON.

use std::io::{self, Read};
use std::time::Duration;

use serde_json::Value;
use sunaba_backend::{Error, ErrorKind, Result};

use super::NAME;
use crate::http::{Request, Response, unreadable};
use crate::runtime::Patience;

const COMPRESSED: u8 = 1;
const LAST: u8 = 2;
const MAX_FRAME_BYTES: usize = 4 << 20;

pub(super) struct Events(Response);

impl Events {
    pub fn open(request: Request, message: &Value, patience: &Patience) -> Result<Self> {
        let json = message.to_string();
        let frame = [&[0], &(json.len() as u32).to_be_bytes()[..], json.as_bytes()].concat();
        let request = request.content_type("application/connect+json").body(frame);
        let mut response = request.patience(patience.at_most(Duration::from_secs(60))).send()?;
        response.patience = patience.clone();
        Ok(Self(response))
    }

    /// `None` after a last frame that reports success.
    pub fn next(&mut self) -> Result<Option<Value>> {
        read_frame(&mut self.0)
    }

    /// Reads the little that is left, so that the connection can be used again.
    pub fn finish(mut self) {
        self.0.patience = Patience::within(Duration::from_millis(100));
        while let Ok(Some(_)) = self.0.chunk() {}
    }
}

fn read_frame(reader: &mut impl Read) -> Result<Option<Value>> {
    let broken = |error: io::Error| match error.kind() {
        io::ErrorKind::UnexpectedEof => Error::new(ErrorKind::Network, "the stream from envd was cut"),
        _ => error.into(),
    };
    let mut head = [0; 5];
    reader.read_exact(&mut head).map_err(broken)?;
    let [flags, length @ ..] = head;
    let length = u32::from_be_bytes(length) as usize;
    if flags & COMPRESSED != 0 || length > MAX_FRAME_BYTES {
        return Err(unreadable(NAME, "a frame that is compressed or too large"));
    }
    let mut json = vec![0; length];
    reader.read_exact(&mut json).map_err(broken)?;
    let message: Value = serde_json::from_slice(&json).map_err(|_| unreadable(NAME, "a frame that is not JSON"))?;
    if flags & LAST == 0 {
        return Ok(Some(message));
    }
    let Some(code) = message["error"]["code"].as_str() else { return Ok(None) };
    let kind = match code {
        "invalid_argument" | "failed_precondition" | "out_of_range" => ErrorKind::Validation,
        "unauthenticated" => ErrorKind::Auth,
        "permission_denied" => ErrorKind::Permission,
        "unimplemented" => ErrorKind::Unsupported,
        "unavailable" => ErrorKind::Network,
        "deadline_exceeded" => ErrorKind::Timeout,
        _ => ErrorKind::Api,
    };
    Err(Error::new(kind, format!("envd answered {code}: {}", message["error"]["message"].as_str().unwrap_or_default())))
}

#[cfg(test)]
mod tests {
    use super::*;

    const STREAM: &[u8] = b"\0\0\0\0\x07{\"a\":1}\x02\0\0\0\x02{}";

    fn count(mut reader: impl Read) -> Result<usize> {
        std::iter::from_fn(|| read_frame(&mut reader).transpose()).collect::<Result<Vec<_>>>().map(|all| all.len())
    }

    #[test]
    fn a_split_anywhere_changes_nothing_and_a_cut_anywhere_fails() {
        for at in 0..STREAM.len() {
            assert_eq!(count(STREAM[..at].chain(&STREAM[at..])), Ok(1));
            assert_eq!(count(&STREAM[..at]).unwrap_err().kind, ErrorKind::Network);
        }
    }

    #[test]
    fn an_error_in_the_last_frame_fails_the_call() {
        let error = count(&b"\x02\0\0\0\x24{\"error\":{\"code\":\"unauthenticated\"}}"[..]).unwrap_err();
        assert_eq!(error.kind, ErrorKind::Auth);
    }

    #[test]
    fn damaged_streams_never_panic() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let mut stream = STREAM.to_vec();
            stream[random.usize(..STREAM.len())] = random.u8(..);
            assert!(count(&stream[..]).unwrap_or(0) <= 1);
        }
    }
}
