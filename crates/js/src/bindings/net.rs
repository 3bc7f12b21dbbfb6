//! Sockets on the sandbox's loopback. Each is a descriptor, which the bindings of `fs` read, write and close.

use std::future::poll_fn;
use std::net::{Shutdown, SocketAddr};
use std::task::{Poll, Waker};

use sunaba_process::{Address, Errno, Handle, Socket, Transport, is_local_name};

use crate::engine::{Call, Data, Native, Reply, Thrown};

pub(super) const NATIVES: &[Native] = &[
    ("isLocal", |call| Ok(is_local_name(&call.text(0)?).into())),
    ("listen", listen),
    ("connect", connect),
    ("nextConnection", next_connection),
    ("accept", accept),
    ("writeNow", write_now),
    ("shutdown", |call| Ok(Socket::of(&handle(call)?)?.shutdown(Shutdown::Write)?.into())),
    ("localAddress", |call| Ok(Socket::of(&handle(call)?)?.local_address().map(describe).into())),
    ("peerAddress", |call| Ok(Socket::of(&handle(call)?)?.peer_address().ok().map(describe).into())),
    ("bindDatagram", bind_datagram),
    ("sendTo", send_to),
    ("receive", receive),
];

fn handle(call: &Call<'_>) -> Result<Handle, Thrown> {
    Ok(call.process().descriptor(call.integer(0)?)?.clone())
}

/// An IP address and then a port, or a path and no port.
fn address(call: &Call<'_>, index: usize) -> Result<Address, Thrown> {
    let name = call.text(index)?;
    let Ok(port) = call.integer(index + 1) else { return Ok(Address::Unix(name.into_bytes())) };
    let (ip, port) = name.parse().ok().zip(u16::try_from(port).ok()).ok_or(Errno::EINVAL)?;
    Ok(Address::Inet(SocketAddr::new(ip, port)))
}

fn describe(address: Address) -> Data {
    match address {
        Address::Unix(path) => Data::text(path),
        Address::Inet(address) => Data::Record(vec![
            ("address", address.ip().to_string().into()),
            ("family", if address.is_ipv6() { "IPv6" } else { "IPv4" }.into()),
            ("port", u32::from(address.port()).into()),
        ]),
    }
}

fn install(call: &Call<'_>, socket: Handle) -> Reply {
    let mut process = call.host.process.borrow_mut();
    let descriptor = process.free_descriptor(3)?;
    process.set_descriptor(descriptor, Some(socket));
    Ok(descriptor.into())
}

fn listen(call: &mut Call<'_>) -> Reply {
    let socket = call.process().socket(Transport::Stream);
    socket.bind(&call.process(), &address(call, 0)?)?;
    socket.listen()?;
    install(call, socket)
}

fn connect(call: &mut Call<'_>) -> Reply {
    let socket = call.process().socket(Transport::Stream);
    socket.connect(&call.process(), &address(call, 0)?)?;
    install(call, socket)
}

fn next_connection(call: &mut Call<'_>) -> Reply {
    let listener = handle(call)?;
    Ok(call.host.start(poll_fn(move |context| listener.poll_readable(context.waker()).map(|()| Ok(Data::Undefined)))))
}

/// Gives nothing if no connection is waiting.
fn accept(call: &mut Call<'_>) -> Reply {
    match Socket::of(&handle(call)?)?.poll_accept(Waker::noop())? {
        Poll::Ready(socket) => install(call, socket),
        Poll::Pending => Ok(Data::Undefined),
    }
}

/// Writes what fits, and gives the count.
fn write_now(call: &mut Call<'_>) -> Reply {
    match handle(call)?.poll_write(call.bytes(1)?, Waker::noop())? {
        Poll::Ready(count) => Ok(count.into()),
        Poll::Pending => Ok(0.into()),
    }
}

fn bind_datagram(call: &mut Call<'_>) -> Reply {
    let socket = call.process().socket(Transport::Datagram);
    socket.bind(&call.process(), &address(call, 0)?)?;
    install(call, socket)
}

fn send_to(call: &mut Call<'_>) -> Reply {
    Ok(Socket::of(&handle(call)?)?.send_to(&call.process(), call.bytes(1)?, &address(call, 2)?)?.into())
}

/// Gives a datagram and its sender.
fn receive(call: &mut Call<'_>) -> Reply {
    let socket = handle(call)?;
    Ok(call.host.start(poll_fn(move |context| {
        let arrival = Socket::of(&socket)?.poll_receive_from(context.waker())?;
        arrival.map(|(data, sender)| Ok(Data::List(vec![data.into(), describe(sender)])))
    })))
}
