//! Requests and responses.

use std::collections::VecDeque;
use std::pin::Pin;
use std::task::{Context, Poll};

use bstr::ByteSlice;
use bytes::Bytes;
use http_body::{Frame, SizeHint};
use reqwest::Method;
use reqwest::header::{CONTENT_LENGTH, HeaderMap, HeaderName, HeaderValue, TRANSFER_ENCODING};
use sunaba_vfs::{Errno, Handle};
use url::Url;

use crate::{Error, ErrorKind};

const BLOCK: u64 = 64 << 10;

#[derive(Clone)]
enum Piece {
    Bytes(Bytes),
    File { file: Handle, start: u64, end: u64 },
}

/// What a request sends: bytes and regular files, which are read as they go out. It can be sent again.
#[derive(Clone, Default)]
pub struct Body(VecDeque<Piece>);

impl Body {
    /// Adds bytes.
    pub fn push(&mut self, bytes: impl Into<Vec<u8>>) {
        self.0.push_back(Piece::Bytes(bytes.into().into()));
    }

    /// Adds the first `length` bytes of a regular file.
    pub fn push_file(&mut self, file: Handle, length: u64) {
        self.0.push_back(Piece::File { file, start: 0, end: length });
    }

    /// Its size.
    pub fn size(&self) -> u64 {
        let size = |piece: &Piece| match piece {
            Piece::Bytes(bytes) => bytes.len() as u64,
            Piece::File { start, end, .. } => end - start,
        };
        self.0.iter().map(size).sum()
    }

    fn next_block(&mut self) -> Result<Option<Bytes>, Errno> {
        match self.0.pop_front() {
            None => Ok(None),
            Some(Piece::Bytes(bytes)) => Ok(Some(bytes)),
            Some(Piece::File { file, start, end }) => {
                let mut block = vec![0; (end - start).min(BLOCK) as usize];
                let count = file.read_at(&mut block, start)?;
                if count == 0 && start < end {
                    return Err(Errno::EIO);
                }
                block.truncate(count);
                if start + (count as u64) < end {
                    self.0.push_front(Piece::File { file, start: start + count as u64, end });
                }
                Ok(Some(block.into()))
            }
        }
    }
}

impl From<Vec<u8>> for Body {
    fn from(bytes: Vec<u8>) -> Self {
        Self([Piece::Bytes(bytes.into())].into())
    }
}

impl http_body::Body for Body {
    type Data = Bytes;
    type Error = Errno;

    fn poll_frame(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, Errno>>> {
        Poll::Ready(self.next_block().map(|block| block.map(Frame::data)).transpose())
    }

    fn is_end_stream(&self) -> bool {
        self.0.is_empty()
    }

    fn size_hint(&self) -> SizeHint {
        SizeHint::with_exact(self.size())
    }
}

/// Names and values, in order.
type Headers = Vec<(String, Vec<u8>)>;

fn find<'a>(headers: &'a Headers, name: &str) -> Option<&'a [u8]> {
    headers.iter().find(|header| header.0.eq_ignore_ascii_case(name)).map(|header| &header.1[..])
}

/// An HTTP request.
#[derive(Clone)]
pub struct Request {
    /// As it is sent: `GET`.
    pub method: String,
    /// A user and password in it become basic authentication.
    pub url: Url,
    /// `Content-Length` and `Transfer-Encoding` are replaced by the body's real size.
    pub headers: Headers,
    /// What to send.
    pub body: Option<Body>,
    /// Accept any certificate.
    pub insecure: bool,
}

impl Request {
    /// A request with no headers and no body.
    pub fn new(method: &str, url: &str) -> Result<Self, Error> {
        let url =
            Url::parse(url).map_err(|error| Error::new(ErrorKind::Invalid, format_args!("URL rejected: {error}")))?;
        Ok(Self { method: method.to_owned(), url, headers: Vec::new(), body: None, insecure: false })
    }

    /// The first value of a header.
    pub fn header(&self, name: &str) -> Option<&[u8]> {
        find(&self.headers, name)
    }

    /// Adds a header, unless there is one of that name.
    pub fn default_header(&mut self, name: &str, value: impl Into<Vec<u8>>) {
        if self.header(name).is_none() {
            self.headers.push((name.to_owned(), value.into()));
        }
    }

    pub(crate) fn parsed_method(&self) -> Result<Method, Error> {
        Method::from_bytes(self.method.as_bytes())
            .map_err(|_| Error::new(ErrorKind::Invalid, format_args!("invalid method {:?}", self.method)))
    }

    pub(crate) fn header_map(&self) -> Result<HeaderMap, Error> {
        let mut headers = HeaderMap::new();
        for (name, value) in &self.headers {
            let parsed = HeaderName::try_from(name).ok().zip(HeaderValue::from_bytes(value).ok());
            let added = parsed.and_then(|(name, value)| headers.try_append(name, value).ok());
            added.ok_or_else(|| Error::new(ErrorKind::Invalid, format_args!("invalid header {name:?}")))?;
        }
        // A false length could smuggle a second request past the policy.
        headers.remove(CONTENT_LENGTH);
        headers.remove(TRANSFER_ENCODING);
        Ok(headers)
    }

    fn remove_headers(&mut self, names: &[&str]) {
        self.headers.retain(|header| !names.iter().any(|name| name.eq_ignore_ascii_case(&header.0)));
    }

    /// The request that `response` redirects this one to. Credentials stay with their origin.
    pub fn redirected(&self, response: &Response) -> Result<Option<Self>, Error> {
        let Some(url) = response.location()? else { return Ok(None) };
        let mut next = Self { url, ..self.clone() };
        if next.url.origin() != self.url.origin() {
            next.remove_headers(&["authorization", "proxy-authorization", "cookie", "host"]);
        }
        if matches!((response.status, self.method.as_str()), (301 | 302, "POST"))
            || (response.status == 303 && self.method != "HEAD")
        {
            (next.method, next.body) = ("GET".to_owned(), None);
            next.remove_headers(&["content-type", "content-encoding"]);
        }
        Ok(Some(next))
    }
}

/// An HTTP response, whose body has not been read and is not decompressed.
pub struct Response {
    /// The status code.
    pub status: u16,
    /// Their names are in lower case.
    pub headers: Headers,
    /// What was asked for.
    pub url: Url,
    pub(crate) inner: reqwest::Response,
}

impl Response {
    pub(crate) fn new(inner: reqwest::Response, url: Url) -> Self {
        let headers =
            inner.headers().iter().map(|(name, value)| (name.to_string(), value.as_bytes().to_vec())).collect();
        Self { status: inner.status().as_u16(), headers, url, inner }
    }

    /// The phrase after the status.
    pub fn reason(&self) -> &str {
        let unusual = self.inner.extensions().get::<hyper::ext::ReasonPhrase>();
        let unusual = unusual.and_then(|phrase| phrase.as_bytes().to_str().ok());
        unusual.or(self.inner.status().canonical_reason()).unwrap_or_default()
    }

    /// The first value of a header.
    pub fn header(&self, name: &str) -> Option<&[u8]> {
        find(&self.headers, name)
    }

    /// Where it redirects to, if it does.
    pub fn location(&self) -> Result<Option<Url>, Error> {
        let location = self.header("location").filter(|_| matches!(self.status, 301..=303 | 307 | 308));
        let url = location.map(|location| self.url.join(&location.to_str_lossy())).transpose();
        url.map_err(|error| Error::new(ErrorKind::Invalid, format_args!("the redirect's URL is invalid: {error}")))
    }

    /// The next piece of the body.
    pub async fn chunk(&mut self) -> Result<Option<Bytes>, Error> {
        self.inner
            .chunk()
            .await
            .map_err(|_| Error::new(ErrorKind::Partial, "transfer closed with data remaining to read"))
    }
}
