//! Sockets on the sandbox's loopback. They are descriptors, so plain reads, writes and polls need nothing here.

use std::net::{IpAddr, Shutdown};
use std::task::{Poll, ready};

use sunaba_process::{Address, Details, Errno, Handle, Socket, Transport};

use super::{Arguments, Reply, Value};
use crate::thread::Thread;

/// No more than a connection holds.
const LARGEST_PEEK: usize = 1 << 20;

/// A path, or a list of an IP address's bytes and a port.
fn address(arguments: &mut Arguments) -> Result<Address, Errno> {
    let mut parts = match arguments.value()? {
        Value::Bytes(path) => return Ok(Address::Unix(path)),
        list => Arguments::new(list)?,
    };
    let bytes = parts.bytes()?;
    let host = <[u8; 4]>::try_from(&bytes[..]).map(IpAddr::from).or(<[u8; 16]>::try_from(&bytes[..]).map(IpAddr::from));
    Ok(Address::Inet((host.map_err(|_| Errno::EINVAL)?, parts.integer()?).into()))
}

impl From<Address> for Value {
    fn from(address: Address) -> Self {
        let address = match address {
            Address::Unix(path) => return Self::Bytes(path),
            Address::Inet(address) => address,
        };
        let host = match address.ip() {
            IpAddr::V4(host) => host.octets().to_vec(),
            IpAddr::V6(host) => host.octets().to_vec(),
        };
        Self::List(vec![Self::Bytes(host), u32::from(address.port()).into()])
    }
}

fn descriptor(thread: &Thread, arguments: &mut Arguments) -> Result<(u32, Handle), Errno> {
    let fd = arguments.integer().or(Err(Errno::EBADF))?;
    Ok((fd, thread.kernel().file(fd)?))
}

pub fn create(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    let transport = if arguments.flag()? { Transport::Datagram } else { Transport::Stream };
    let mut kernel = thread.kernel();
    let socket = kernel.process.socket(transport);
    Ok(kernel.install(None, socket, Details::default())?.into())
}

pub fn pair(thread: &mut Thread, _: &mut Arguments) -> Reply {
    let mut kernel = thread.kernel();
    let ends = kernel.process.socket_pair().map(|end| (end as Handle, Details::default()));
    Ok(Value::list(kernel.install_pair(ends)?))
}

/// Whether it is for datagrams, its own address and its peer's.
pub fn names(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    let (_, file) = descriptor(thread, arguments)?;
    let socket = Socket::of(&file)?;
    let [own, peer] =
        [socket.local_address(), socket.peer_address().ok()].map(|at| at.map_or(Value::None, Value::from));
    Ok(Value::List(vec![(socket.transport() == Transport::Datagram).into(), own, peer]))
}

pub fn bind(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    let (_, file) = descriptor(thread, arguments)?;
    Ok(Socket::of(&file)?.bind(&thread.kernel().process, &address(arguments)?)?.into())
}

pub fn listen(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    Ok(Socket::of(&descriptor(thread, arguments)?.1)?.listen()?.into())
}

/// The next connection's descriptor, and its peer's address.
pub fn accept(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    let (fd, file) = descriptor(thread, arguments)?;
    let connection = thread.transfer(fd, |_, waker| Socket::of(&file)?.poll_accept(waker))?;
    let peer = connection.peer_address()?;
    Ok(Value::List(vec![thread.kernel().install(None, connection, Details::default())?.into(), peer.into()]))
}

pub fn connect(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    let (_, file) = descriptor(thread, arguments)?;
    Ok(Socket::of(&file)?.connect(&thread.kernel().process, &address(arguments)?)?.into())
}

pub fn shutdown(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    let (_, file) = descriptor(thread, arguments)?;
    let how = match (arguments.flag()?, arguments.flag()?) {
        (true, true) => Shutdown::Both,
        (true, false) => Shutdown::Read,
        (false, _) => Shutdown::Write,
    };
    Ok(Socket::of(&file)?.shutdown(how)?.into())
}

pub fn send_to(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    let ((_, file), data) = (descriptor(thread, arguments)?, arguments.bytes()?);
    Ok(Socket::of(&file)?.send_to(&thread.kernel().process, &data, &address(arguments)?)?.into())
}

pub fn receive_from(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    let (fd, file) = descriptor(thread, arguments)?;
    let (data, sender) = thread.transfer(fd, |_, waker| Socket::of(&file)?.poll_receive_from(waker))?;
    Ok(Value::List(vec![Value::Bytes(data), sender.into()]))
}

/// Reads from a stream, and puts back what it read.
pub fn peek(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    let (fd, file) = descriptor(thread, arguments)?;
    let mut buffer = vec![0; arguments.integer::<usize>()?.min(LARGEST_PEEK)];
    let count = thread.transfer(fd, |_, waker| {
        let count = ready!(file.poll_read(&mut buffer, waker))?;
        Poll::Ready(if count == 0 { Ok(0) } else { file.unread(&buffer[..count]).map(|()| count) })
    })?;
    Ok(buffer[..count].into())
}
