//! HTTP to a server inside the sandbox. No policy applies and no header is injected, since nothing leaves it.

use std::future::poll_fn;
use std::io;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use http_body::Frame;
use hyper::body::Incoming;
use hyper::client::conn::http1::{Builder, Connection};
use hyper::header::{AUTHORIZATION, CONTENT_LENGTH, HOST};
use hyper::rt::{Read, ReadBufCursor, Write};
use percent_encoding::percent_decode_str;
use sunaba_process::Socket;
use sunaba_vfs::OpenFile;
use url::Position;

use crate::transfer::basic_authorization;
use crate::{Body, Error, ErrorKind, Request, Response};

struct Wire(Arc<Socket>);

impl Read for Wire {
    fn poll_read(self: Pin<&mut Self>, context: &mut Context<'_>, mut to: ReadBufCursor<'_>) -> Poll<io::Result<()>> {
        let mut block = [0; 16 << 10];
        let room = to.remaining().min(block.len());
        let count = ready!(self.0.poll_read(&mut block[..room], context.waker()))?;
        to.put_slice(&block[..count]);
        Poll::Ready(Ok(()))
    }
}

impl Write for Wire {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context<'_>, data: &[u8]) -> Poll<io::Result<usize>> {
        self.0.poll_write(data, context.waker()).map_err(Into::into)
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}

/// A connection with no task of its own: whoever waits for its response moves it along.
struct Link(Option<Connection<Wire, Body>>);

impl Link {
    fn advance(&mut self, context: &mut Context<'_>) {
        // Its error, if any, also reaches the response or the body.
        self.0.take_if(|connection| Pin::new(connection).poll(context).is_ready());
    }
}

struct LinkedBody {
    link: Link,
    body: Incoming,
}

impl http_body::Body for LinkedBody {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        self.link.advance(context);
        Pin::new(&mut self.body).poll_frame(context)
    }
}

pub(crate) async fn exchange(socket: Arc<Socket>, request: &Request) -> Result<Response, Error> {
    if request.url.scheme() != "http" {
        return Err(Error::new(ErrorKind::Tls, "servers inside the sandbox speak plain HTTP: use an http:// URL"));
    }
    let no_reply = |error: hyper::Error| match error.is_incomplete_message() {
        true => Error::new(ErrorKind::NoReply, "Empty reply from server"),
        false => Error::new(ErrorKind::NoReply, format_args!("No valid reply from server: {error}")),
    };
    let (mut sender, connection) =
        Builder::new().title_case_headers(true).handshake(Wire(socket)).await.map_err(no_reply)?;
    let mut link = Link(Some(connection));
    let mut answer = pin!(sender.send_request(outgoing(request)?));
    let response = poll_fn(|context| {
        link.advance(context);
        answer.as_mut().poll(context)
    });
    let response = response.await.map_err(no_reply)?.map(|body| reqwest::Body::wrap(LinkedBody { link, body }));
    Ok(Response::new(response.into(), request.url.clone()))
}

fn outgoing(request: &Request) -> Result<hyper::Request<Body>, Error> {
    let url = &request.url;
    let mut complete = request.clone();
    if request.header(HOST.as_str()).is_none() {
        complete.headers.insert(0, (HOST.to_string(), url[Position::BeforeHost..Position::AfterPort].into()));
    }
    if !url.username().is_empty() || url.password().is_some() {
        let user = format!("{}:{}", url.username(), url.password().unwrap_or_default());
        complete
            .default_header(AUTHORIZATION.as_str(), basic_authorization(&Vec::from_iter(percent_decode_str(&user))));
    }
    let mut headers = complete.header_map()?;
    headers.extend(request.body.as_ref().map(|body| (CONTENT_LENGTH, body.size().into())));
    let outgoing = hyper::Request::builder()
        .method(request.parsed_method()?)
        .uri(&url[Position::BeforePath..Position::AfterQuery])
        .body(complete.body.unwrap_or_default());
    let mut outgoing =
        outgoing.map_err(|error| Error::new(ErrorKind::Invalid, format_args!("URL rejected: {error}")))?;
    *outgoing.headers_mut() = headers;
    Ok(outgoing)
}
