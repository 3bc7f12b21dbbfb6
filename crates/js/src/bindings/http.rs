//! HTTP requests, through the sandbox's network policy.

use std::cell::Cell;
use std::rc::Rc;

use sunaba_net::{Client, Error, ErrorKind, Network, Request, Response};
use sunaba_process::{Address, is_local_name};

use crate::engine::{Call, Data, Native, Reply, Thrown};

pub(super) const NATIVES: &[Native] = &[("isRelayed", is_relayed), ("send", send), ("read", read), ("close", close)];

/// Empty while a read is in progress, and after the end.
type Body = Rc<Cell<Option<Response>>>;

fn thrown(error: Error) -> Thrown {
    let code = match error.kind {
        ErrorKind::Invalid => "ERR_INVALID_ARG_VALUE",
        ErrorKind::Scheme => "ERR_INVALID_PROTOCOL",
        ErrorKind::Denied => "ERR_ACCESS_DENIED",
        ErrorKind::Resolve => "ENOTFOUND",
        ErrorKind::Connect => "ECONNREFUSED",
        ErrorKind::Tls => "EPROTO",
        ErrorKind::Certificate => "UNABLE_TO_VERIFY_LEAF_SIGNATURE",
        ErrorKind::Timeout => "ETIMEDOUT",
        ErrorKind::Redirects => "ERR_TOO_MANY_REDIRECTS",
        ErrorKind::NoReply | ErrorKind::Partial => "ECONNRESET",
    };
    Thrown::Coded(code, error.message)
}

fn describe(response: Response) -> Data {
    let latin1 = |bytes: &[u8]| bytes.iter().copied().map(char::from).collect::<String>();
    let headers = response.headers.iter().map(|(name, value)| Data::list([name.clone(), latin1(value)]));
    Data::Record(vec![
        ("status", u32::from(response.status).into()),
        ("reason", response.reason().into()),
        ("url", response.url.as_str().into()),
        ("headers", Data::list(headers)),
        ("body", Data::state(Body::new(Cell::new(Some(response))))),
    ])
}

/// Whether a host and port are a matter for the network policy. A listener in the sandbox comes first.
fn is_relayed(call: &mut Call<'_>) -> Reply {
    let (process, port) = (call.process(), call.integer(1)?);
    let is_there = |listener: &Address| matches!(listener, Address::Inet(address) if u32::from(address.port()) == port);
    let may_be_the_hosts = process.extension::<Network>().is_some() && !process.listeners().iter().any(is_there);
    Ok((may_be_the_hosts || !is_local_name(&call.text(0)?)).into())
}

/// Takes the method, URL, names and values of headers in turn, body, redirects to follow, and whether to trust any
/// certificate.
fn send(call: &mut Call<'_>) -> Reply {
    let network = Client::of(&call.process());
    let mut request = Request::new(&call.text(0)?, &call.text(1)?).map_err(thrown)?;
    for [name, value] in call.texts(2)?.as_chunks().0 {
        request.headers.push((name.clone(), value.chars().map(|letter| letter as u8).collect()));
    }
    request.body = call.bytes(3).ok().map(|bytes| bytes.to_vec().into());
    request.insecure = call.flag(5);
    let redirects = call.integer(4)?;
    Ok(call.host.start(async move {
        let response = if redirects == 0 {
            network.send(&request).await
        } else {
            network.send_following(request, redirects).await
        };
        response.map(describe).map_err(thrown)
    }))
}

/// Gives the next piece of a body, or nothing at its end.
fn read(call: &mut Call<'_>) -> Reply {
    let body = call.with_state(0, |body: &mut Body| body.clone())?;
    Ok(call.host.start(async move {
        let Some(mut response) = body.take() else { return Ok(Data::Undefined) };
        let chunk = response.chunk().await.map_err(thrown)?;
        body.set(chunk.is_some().then_some(response));
        Ok(chunk.map(|chunk| chunk.to_vec()).into())
    }))
}

fn close(call: &mut Call<'_>) -> Reply {
    call.with_state(0, |body: &mut Body| body.set(None)).map(Data::from)
}
