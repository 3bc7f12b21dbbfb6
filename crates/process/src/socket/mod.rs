//! Sockets on the sandbox's own loopback. They are made of pipes, so nothing here can reach the host or another sandbox.
//!
//! A [`Socket`] is an [`OpenFile`]: it sits in a descriptor table, is inherited, and is read, written and polled like
//! any other. The calls here are those that only sockets have. None of them blocks.

mod inbox;
mod ports;

use std::any::Any;
use std::net::{Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr};
use std::sync::Arc;
use std::task::{Poll, Waker, ready};

use parking_lot::Mutex;
use sunaba_vfs::{FileType, Metadata, OpenFile, Timestamp, pipe_holding};

use self::inbox::{Arrival, Inbox};
pub(crate) use self::ports::Ports;
pub use self::ports::{Address, is_local_name};
use crate::{Errno, Handle, Process};

/// What a connection holds in each direction. Programs count on sending a request whole before they read.
const BUFFERED: usize = 1 << 20;
const MAX_DATAGRAM: usize = 65_507;

/// How a socket carries data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Transport {
    /// `SOCK_STREAM`.
    Stream,
    /// `SOCK_DGRAM`.
    Datagram,
}

#[derive(Default)]
struct State {
    local: Option<Address>,
    peer: Option<Address>,
    /// Holds the address for as long as the socket lives.
    inbox: Option<Arc<Inbox>>,
    reading: Option<Handle>,
    writing: Option<Handle>,
}

/// One end of a connection, a listener, or a socket that is neither yet.
pub struct Socket {
    transport: Transport,
    ports: Arc<Ports>,
    state: Mutex<State>,
}

impl Process {
    /// A new socket on this sandbox's loopback.
    pub fn socket(&self, transport: Transport) -> Arc<Socket> {
        Socket::new(self.system().ports(), transport)
    }

    /// Two stream sockets that are connected to each other.
    pub fn socket_pair(&self) -> [Arc<Socket>; 2] {
        let near = self.socket(Transport::Stream);
        let far = near.join(&mut near.state.lock(), Address::Unix(Vec::new()), Address::Unix(Vec::new()));
        [near, far]
    }

    /// The addresses at which the sandbox's programs listen for connections.
    pub fn listeners(&self) -> Vec<Address> {
        self.system().ports().listeners()
    }
}

impl Socket {
    fn new(ports: Arc<Ports>, transport: Transport) -> Arc<Self> {
        Arc::new(Self { transport, ports, state: Mutex::default() })
    }

    /// The socket that a descriptor refers to. Fails with `ENOTSOCK` for any other file.
    pub fn of(file: &Handle) -> Result<&Self, Errno> {
        (&**file as &dyn Any).downcast_ref().ok_or(Errno::ENOTSOCK)
    }

    /// How it carries data.
    pub fn transport(&self) -> Transport {
        self.transport
    }

    /// Its own address, once it is bound or connected.
    pub fn local_address(&self) -> Option<Address> {
        self.state.lock().local.clone()
    }

    /// The address that it is connected to.
    pub fn peer_address(&self) -> Result<Address, Errno> {
        self.state.lock().peer.clone().ok_or(Errno::ENOTCONN)
    }

    /// Takes an address. Port 0 picks a free one, and a Unix path is created as an empty file.
    pub fn bind(&self, process: &Process, address: &Address) -> Result<(), Errno> {
        if self.state.lock().local.is_some() {
            return Err(Errno::EINVAL);
        }
        let place = ports::claim_place(process, address)?;
        self.take(&mut self.state.lock(), self.ports.bind(self.transport, place, address)?);
        Ok(())
    }

    fn take(&self, state: &mut State, inbox: Arc<Inbox>) -> Address {
        let address = inbox.address.clone();
        (state.local, state.inbox) = (Some(address.clone()), Some(inbox));
        address
    }

    /// The socket's address. One that has none gets a free port, from which `towards` can be reached.
    fn source(&self, state: &mut State, towards: &Address) -> Result<Address, Errno> {
        match (&state.local, towards) {
            (Some(local), _) => Ok(local.clone()),
            (None, Address::Unix(_)) => Ok(Address::Unix(Vec::new())),
            (None, Address::Inet(target)) => {
                let any_port = SocketAddr::new(target.ip(), 0);
                Ok(self.take(state, self.ports.bind(self.transport, any_port.into(), &Address::Inet(any_port))?))
            }
        }
    }

    /// Starts to take connections.
    pub fn listen(&self) -> Result<(), Errno> {
        let state = &mut *self.state.lock();
        if self.transport == Transport::Datagram {
            return Err(Errno::ENOTSUP);
        }
        self.source(state, &Address::Inet((Ipv4Addr::UNSPECIFIED, 0).into()))?;
        state.inbox.as_ref().filter(|_| state.peer.is_none()).ok_or(Errno::EINVAL)?.open();
        Ok(())
    }

    /// The next connection.
    pub fn poll_accept(&self, waker: &Waker) -> Poll<Result<Arc<Self>, Errno>> {
        let inbox = self.inbox().filter(|inbox| inbox.is_open()).ok_or(Errno::EINVAL)?;
        Poll::Ready(match ready!(inbox.poll_take(waker)) {
            Some(Arrival::Connection(socket)) => Ok(socket),
            _ => Err(Errno::EINVAL),
        })
    }

    /// Connects at once. Fails with `ECONNREFUSED` if nothing listens there, and with `ENETUNREACH` for an address
    /// outside the sandbox.
    pub fn connect(&self, process: &Process, address: &Address) -> Result<(), Errno> {
        self.connect_to(ports::find_place(process, address)?, address)
    }

    fn connect_to(&self, place: ports::Place, address: &Address) -> Result<(), Errno> {
        let state = &mut *self.state.lock();
        let address = as_seen(address.clone());
        if self.transport == Transport::Datagram {
            self.source(state, &address)?;
            state.peer = Some(address);
            return Ok(());
        }
        if state.peer.is_some() || state.inbox.as_ref().is_some_and(|inbox| inbox.is_open()) {
            return Err(Errno::EISCONN);
        }
        let listener = self.ports.find(self.transport, &place).ok_or(Errno::ECONNREFUSED)?;
        let local = as_seen(self.source(state, &address)?);
        listener.deliver(|| Arrival::Connection(self.join(state, local, address))).ok_or(Errno::ECONNREFUSED)
    }

    /// Makes this socket one end of a connection, and returns the other.
    fn join(&self, state: &mut State, local: Address, peer: Address) -> Arc<Self> {
        let ((near_reads, far_writes), (far_reads, near_writes)) = (pipe_holding(BUFFERED), pipe_holding(BUFFERED));
        let far = Self::new(self.ports.clone(), self.transport);
        *far.state.lock() = State {
            local: Some(peer.clone()),
            peer: Some(local.clone()),
            inbox: None,
            reading: Some(far_reads),
            writing: Some(far_writes),
        };
        (state.local, state.peer) = (Some(local), Some(peer));
        (state.reading, state.writing) = (Some(near_reads), Some(near_writes));
        far
    }

    /// Ends one or both directions, for every holder of the socket. A listener stops listening.
    pub fn shutdown(&self, how: Shutdown) -> Result<(), Errno> {
        let state = &mut *self.state.lock();
        if let Some(inbox) = state.inbox.as_ref().filter(|inbox| inbox.is_open()) {
            inbox.close();
            return Ok(());
        }
        state.peer.as_ref().ok_or(Errno::ENOTCONN)?;
        if how != Shutdown::Read {
            state.writing = None;
        }
        if let Some(reading) = state.reading.take_if(|_| how != Shutdown::Write) {
            // Wakes a thread that waits to read, which then finds the end.
            let _ = reading.unread(&[]);
        }
        Ok(())
    }

    /// Sends a datagram. As with UDP, it is dropped if nobody is there or the receiver is full.
    pub fn send_to(&self, process: &Process, data: &[u8], address: &Address) -> Result<(), Errno> {
        self.send_datagram(&ports::find_place(process, address)?, data, address)
    }

    fn send_datagram(&self, place: &ports::Place, data: &[u8], address: &Address) -> Result<(), Errno> {
        if data.len() > MAX_DATAGRAM {
            return Err(Errno::EMSGSIZE);
        }
        let sender = as_seen(self.source(&mut self.state.lock(), address)?);
        if let Some(receiver) = self.ports.find(Transport::Datagram, place) {
            receiver.deliver(|| Arrival::Datagram(data.to_vec(), sender));
        }
        Ok(())
    }

    /// The next datagram, and who sent it.
    pub fn poll_receive_from(&self, waker: &Waker) -> Poll<Result<(Vec<u8>, Address), Errno>> {
        let Some(inbox) = self.inbox() else { return Poll::Pending };
        Poll::Ready(match ready!(inbox.poll_take(waker)) {
            Some(Arrival::Datagram(data, sender)) => Ok((data, sender)),
            _ => Err(Errno::ENOTCONN),
        })
    }

    fn inbox(&self) -> Option<Arc<Inbox>> {
        self.state.lock().inbox.clone()
    }

    /// The pipe to read from, or none after a shutdown.
    fn reading(&self) -> Result<Option<Handle>, Errno> {
        let state = self.state.lock();
        state.peer.as_ref().map(|_| state.reading.clone()).ok_or(Errno::ENOTCONN)
    }
}

/// An address as the other end sees it: the wildcard becomes the loopback address.
fn as_seen(address: Address) -> Address {
    match address {
        Address::Inet(SocketAddr::V4(any)) if any.ip().is_unspecified() => {
            Address::Inet((Ipv4Addr::LOCALHOST, any.port()).into())
        }
        Address::Inet(SocketAddr::V6(any)) if any.ip().is_unspecified() => {
            Address::Inet((Ipv6Addr::LOCALHOST, any.port()).into())
        }
        exact => exact,
    }
}

impl OpenFile for Socket {
    fn metadata(&self) -> Result<Metadata, Errno> {
        Ok(Metadata::synthetic(FileType::Socket, 0o777, 0, Timestamp::now()))
    }

    fn poll_read(&self, buffer: &mut [u8], waker: &Waker) -> Poll<Result<usize, Errno>> {
        if self.transport == Transport::Datagram {
            let (data, _) = ready!(self.poll_receive_from(waker))?;
            let count = data.len().min(buffer.len());
            buffer[..count].copy_from_slice(&data[..count]);
            return Poll::Ready(Ok(count));
        }
        self.reading()?.map_or(Poll::Ready(Ok(0)), |pipe| pipe.poll_read(buffer, waker))
    }

    fn poll_read_until(&self, delimiter: u8, buffer: &mut [u8], waker: &Waker) -> Poll<Result<usize, Errno>> {
        match self.reading() {
            Ok(Some(pipe)) => pipe.poll_read_until(delimiter, buffer, waker),
            _ => self.poll_read(buffer, waker),
        }
    }

    fn unread(&self, data: &[u8]) -> Result<(), Errno> {
        self.reading()?.ok_or(Errno::ESPIPE)?.unread(data)
    }

    fn poll_readable(&self, waker: &Waker) -> Poll<()> {
        match (self.inbox().filter(|inbox| inbox.is_open()), self.reading()) {
            (Some(inbox), _) => inbox.poll_ready(waker),
            (None, Ok(Some(pipe))) => pipe.poll_readable(waker),
            (None, _) if self.transport == Transport::Datagram => Poll::Pending,
            (None, _) => Poll::Ready(()),
        }
    }

    fn poll_writable(&self, waker: &Waker) -> Poll<()> {
        let writing = self.state.lock().writing.clone();
        writing.map_or(Poll::Ready(()), |pipe| pipe.poll_writable(waker))
    }

    fn poll_write(&self, data: &[u8], waker: &Waker) -> Poll<Result<usize, Errno>> {
        if self.transport == Transport::Datagram {
            let Ok(peer @ Address::Inet(target)) = &self.peer_address() else {
                return Poll::Ready(Err(Errno::EDESTADDRREQ));
            };
            return Poll::Ready(self.send_datagram(&(*target).into(), data, peer).map(|()| data.len()));
        }
        let writing = self.state.lock().writing.clone();
        writing.ok_or(Errno::EPIPE)?.poll_write(data, waker)
    }
}

impl crate::System {
    /// A connection to a TCP port of this sandbox, for code that runs without a process at hand.
    pub fn dial(&self, address: SocketAddr) -> Result<Arc<Socket>, Errno> {
        let socket = Socket::new(self.ports(), Transport::Stream);
        socket.connect_to(address.into(), &Address::Inet(address))?;
        Ok(socket)
    }
}
