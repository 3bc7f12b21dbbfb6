//! A file on its way to envd. A small one is sent whole and can be retried; a large one is streamed.

use std::io::{self, Write};
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::Bytes;
use http_body::Frame;
use sunaba_backend::{Error, ErrorKind, FileWriter, Result};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use crate::http::{Failure, Multipart, Request};
use crate::runtime::{Patience, runtime};

const BLOCK_BYTES: usize = 512 << 10;
/// How long one block, or the answer after the last, may take.
const STALL: Duration = Duration::from_secs(300);

pub(super) struct Upload {
    request: Option<Request>,
    path: String,
    block: Vec<u8>,
    tail: String,
    stream: Option<Streaming>,
}

struct Streaming {
    /// `None` marks the end. A sender that is only dropped breaks the request, so a part is never taken for the whole.
    blocks: mpsc::Sender<Option<Bytes>>,
    answer: JoinHandle<reqwest::Result<reqwest::Response>>,
}

impl Upload {
    pub fn new(request: Request, path: &str, raw: bool) -> Self {
        let plain = || Multipart {
            content_type: "application/octet-stream".to_owned(),
            head: String::new(),
            tail: String::new(),
        };
        let Multipart { content_type, head, tail } =
            if raw { plain() } else { Multipart::new(&[], "file", "application/octet-stream") };
        let request = request.content_type(&content_type).repeatable(true).patience(Patience::default());
        Self { request: Some(request), path: path.to_owned(), block: head.into_bytes(), tail, stream: None }
    }

    fn send(&mut self, block: Option<Bytes>) -> Result<()> {
        let stream = match &mut self.stream {
            Some(stream) => stream,
            none => {
                let (blocks, receiver) = mpsc::channel(2);
                let sending = self.request.as_ref().ok_or_else(over)?.start(reqwest::Body::wrap(Blocks(receiver)))?;
                none.insert(Streaming { blocks, answer: runtime()?.spawn(sending) })
            }
        };
        match Patience::within(STALL).wait("the upload", stream.blocks.send(block))? {
            Ok(()) => Ok(()),
            // The request ended early, and its answer says why.
            Err(_) => self.answer().and(Err(over())),
        }
    }

    fn answer(&mut self) -> Result<()> {
        let (request, stream) = self.request.take().zip(self.stream.take()).ok_or_else(over)?;
        let answer = Patience::within(STALL).wait("the upload", stream.answer)?.map_err(|_| over())?;
        request.check(answer).map_err(|failure| self.explain(failure))?.text().map(drop)
    }

    fn explain(&self, failure: Failure) -> Error {
        if failure.status == Some(507) { Error::fs("ENOSPC", "write", &self.path) } else { failure.error }
    }
}

fn over() -> Error {
    Error::new(ErrorKind::Network, "the upload ended before the whole file was sent")
}

impl Write for Upload {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.block.len() >= BLOCK_BYTES {
            let block = std::mem::take(&mut self.block);
            self.send(Some(block.into()))?;
        }
        let length = bytes.len().min(BLOCK_BYTES);
        self.block.extend_from_slice(&bytes[..length]);
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl FileWriter for Upload {
    fn finish(mut self: Box<Self>) -> Result<()> {
        let rest = [&self.block[..], self.tail.as_bytes()].concat();
        if self.stream.is_some() {
            self.send(Some(rest.into()))?;
            self.send(None)?;
            return self.answer();
        }
        let request = self.request.take().ok_or_else(over)?.body(rest).patience(Patience::within(STALL));
        request.attempts(|answer| answer.text().map(drop)).map_err(|failure| self.explain(failure))
    }
}

struct Blocks(mpsc::Receiver<Option<Bytes>>);

impl http_body::Body for Blocks {
    type Data = Bytes;
    type Error = Error;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>>>> {
        self.0.poll_recv(context).map(|block| block.ok_or_else(over).transpose().map(|block| block.map(Frame::data)))
    }
}
