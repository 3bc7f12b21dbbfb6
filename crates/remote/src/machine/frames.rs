//! Exact output through a service that keeps only text.
//!
//! The machine writes frames such as `@sunaba:oAAEC;`: a letter and base64. `o` and `e` carry the two streams, `x` the
//! exit code, and `z` says that nothing is missing. They survive lost line ends and whatever the service prints itself.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use sunaba_backend::{Error, ErrorKind, Result, Stream};

use crate::link::Sink;

const MARK: &[u8] = b"@sunaba:";
/// The last frame.
pub(crate) const END: &str = "@sunaba:z;";
/// Longer than any frame, and enough of other text to explain a failure.
const MAX_PENDING: usize = 2048;

/// A program that runs `program` and prints its output as frames. A frame is short enough to be one atomic write.
pub(super) fn wrap(program: &str) -> String {
    format!(
        r#"encode() {{ local lines; while lines=$(dd bs=65536 count=1 2>/dev/null | base64 -w 1000) && [ -n "$lines" ]; do printf "@sunaba:$1%s;\n" $lines; done; }}
command -v base64 >/dev/null || {{ echo "base64 is not installed"; exit 1; }}
exec 8>&1
{{ {{ (
{program}
) 8>&-; printf '@sunaba:%s;\n' "x$?" >&8; }} 2>&1 >&9 9>&- | encode e >&8 9>&-; }} 9>&1 | encode o
printf '@sunaba:%s;\n' z"#
    )
}

#[derive(Default)]
pub(super) struct Decoder {
    pending: Vec<u8>,
    exit_code: Option<i32>,
    ended: bool,
    damaged: bool,
}

impl Decoder {
    pub fn feed(&mut self, text: &[u8], sink: Sink<'_>) {
        for piece in text.split_inclusive(|&byte| byte == b';') {
            self.pending.extend_from_slice(piece);
            if piece.ends_with(b";")
                && let Some(start) = self.pending.windows(MARK.len()).rposition(|window| window == MARK)
            {
                let frame = self.pending.split_off(start);
                self.frame(&frame[MARK.len()..frame.len() - 1], sink);
            }
            self.pending.drain(..self.pending.len().saturating_sub(MAX_PENDING));
        }
    }

    fn frame(&mut self, frame: &[u8], sink: Sink<'_>) {
        let mut data = |stream, text| BASE64_STANDARD.decode(text).map(|bytes| sink(stream, &bytes)).is_ok();
        self.damaged |= !match frame {
            [b'o', text @ ..] => data(Stream::Stdout, text),
            [b'e', text @ ..] => data(Stream::Stderr, text),
            [b'x', code @ ..] => {
                self.exit_code = String::from_utf8_lossy(code).parse().ok();
                true
            }
            [b'z'] => {
                self.ended = true;
                true
            }
            _ => false,
        };
    }

    pub fn finish(self) -> Result<i32> {
        self.exit_code.filter(|_| self.ended && !self.damaged).ok_or_else(|| {
            let said = String::from_utf8_lossy(&self.pending);
            Error::new(ErrorKind::Network, format!("the command's output arrived incomplete: {}", said.trim()))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &[u8] = b"motd; @x\n@sunaba:oYWI=;\n@sunaba:e/w==;@sunaba:x3;\n@sunaba:oYw==;\n@sunaba:z;";

    fn decode(pieces: &[&[u8]]) -> (Result<i32>, [Vec<u8>; 2]) {
        let (mut decoder, mut streams) = (Decoder::default(), [Vec::new(), Vec::new()]);
        for piece in pieces {
            decoder.feed(piece, &mut |stream, bytes| streams[stream as usize].extend_from_slice(bytes));
        }
        (decoder.finish(), streams)
    }

    #[test]
    fn a_split_anywhere_changes_nothing_and_a_cut_anywhere_fails() {
        for at in 0..TEXT.len() {
            assert_eq!(decode(&[&TEXT[..at], &TEXT[at..]]), (Ok(3), [b"abc".to_vec(), vec![255]]));
            assert!(decode(&[&TEXT[..at]]).0.is_err());
        }
    }

    #[test]
    fn damaged_text_never_panics() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let mut text = TEXT.to_vec();
            text[random.usize(..TEXT.len())] = TEXT[random.usize(..TEXT.len())];
            assert!(decode(&[&text]).1.concat().len() <= 8);
        }
    }
}
