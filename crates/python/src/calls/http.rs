//! HTTP requests, under the sandbox's network policy.

use std::pin::pin;
use std::task::Context;

use sunaba_net::{Error, ErrorKind, Network, Request};
use sunaba_process::{Errno, is_local_name};

use super::{Arguments, Reply, Value};
use crate::thread::Thread;

const EPROTO: i32 = 71;
const ENETUNREACH: i32 = 101;
const ECONNRESET: i32 = 104;
const ECONNREFUSED: i32 = 111;
const EHOSTUNREACH: i32 = 113;

impl From<Error> for Value {
    fn from(error: Error) -> Self {
        let number = match error.kind {
            ErrorKind::Denied => Errno::EACCES as i32,
            ErrorKind::Timeout => Errno::ETIMEDOUT as i32,
            ErrorKind::Resolve => EHOSTUNREACH,
            ErrorKind::Connect => ECONNREFUSED,
            ErrorKind::NoReply | ErrorKind::Partial => ECONNRESET,
            _ => EPROTO,
        };
        Self::Error(number, error.message)
    }
}

fn network_is_off() -> Value {
    Value::Error(ENETUNREACH, "Network is unreachable: it is switched off in this sandbox".into())
}

/// Drives `future` while the other threads run.
fn drive<T>(thread: &mut Thread, future: impl Future<Output = T>) -> Result<T, Errno> {
    let mut future = pin!(future);
    thread.wait(|_, waker| future.as_mut().poll(&mut Context::from_waker(waker)).map(Ok))
}

/// Fails if no request to a host and port that the sandbox does not serve could succeed.
pub fn network(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    let (host, port) = (String::from_utf8_lossy(&arguments.bytes()?).into_owned(), arguments.integer::<u16>()?);
    let network = thread.kernel().process.extension::<Network>();
    // Scripts wait for their own server by trying it, so a port with no listener must look as it does on Linux.
    let lists = |scheme| {
        let request = Request::new("GET", &format!("{scheme}://{host}:{port}/"));
        network.as_ref().zip(request.ok()).is_some_and(|(network, request)| network.lists_origin(&request.url))
    };
    if is_local_name(&host) && !["http", "https"].into_iter().any(lists) {
        return Err(Errno::ECONNREFUSED);
    }
    Ok(network.map_or_else(network_is_off, |_| Value::None))
}

/// Sends a request, and gives the response's number, status and headers.
pub fn request(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    let Some(network) = thread.kernel().process.extension::<Network>() else { return Ok(network_is_off()) };
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let mut request = match Request::new(&text(&arguments.bytes()?), &text(&arguments.bytes()?)) {
        Ok(request) => request,
        Err(error) => return Ok(error.into()),
    };
    for field in arguments.list(|fields| fields.list(Arguments::bytes))? {
        let [name, value] = field.try_into().map_err(|_| Errno::EINVAL)?;
        request.headers.push((text(&name), value));
    }
    request.body = arguments.optional(Arguments::bytes)?.map(Into::into);
    request.insecure = arguments.flag()?;
    let response = match drive(thread, network.send(&request))? {
        Ok(response) => response,
        Err(error) => return Ok(error.into()),
    };
    let headers = Value::list(response.headers.iter().map(|(name, value)| Value::list([name.as_bytes(), value])));
    let (status, resources) = (u32::from(response.status), &mut thread.kernel().resources);
    let number = resources.next_number()?;
    resources.responses.insert(number, response);
    Ok(Value::List(vec![number.into(), status.into(), headers]))
}

/// The next piece of a response's body; `None` at its end.
pub fn read(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    let number = arguments.integer()?;
    let mut response = thread.kernel().resources.responses.remove(&number).ok_or(Errno::EBADF)?;
    let piece = drive(thread, response.chunk());
    thread.kernel().resources.responses.insert(number, response);
    Ok(piece?.map_or_else(Value::from, |piece| piece.map_or(Value::None, |piece| piece[..].into())))
}

pub fn end(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    thread.kernel().resources.responses.remove(&arguments.integer()?);
    Ok(Value::None)
}
