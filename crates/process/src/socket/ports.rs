//! Which socket of a sandbox has which address.

use std::collections::BTreeMap;
use std::net::{IpAddr, SocketAddr};
use std::ops::RangeInclusive;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::Transport;
use super::inbox::Inbox;
use crate::{Errno, HOST_NAME, OpenOptions, Process};

/// Linux's range of ports for sockets that name none.
const EPHEMERAL: RangeInclusive<u16> = 32768..=60999;

/// Where a socket is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Address {
    /// `AF_INET` or `AF_INET6`.
    Inet(SocketAddr),
    /// `AF_UNIX`: a path, an abstract name that starts with a NUL, or nothing for a socket without a name.
    Unix(Vec<u8>),
}

/// Whether a host's name or address means the sandbox itself.
pub fn is_local_name(host: &str) -> bool {
    let name = host.trim_end_matches('.').to_ascii_lowercase();
    let address = name.trim_start_matches('[').trim_end_matches(']').parse();
    address.map_or_else(|_| name == HOST_NAME || name.rsplit('.').next() == Some("localhost"), is_local)
}

fn is_local(address: IpAddr) -> bool {
    let address = address.to_canonical();
    address.is_loopback() || address.is_unspecified()
}

/// What tells addresses apart. All of one family's local addresses are the same place.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    Port { number: u16, is_v6: bool },
    Path(Vec<u8>),
}

impl From<SocketAddr> for Place {
    fn from(address: SocketAddr) -> Self {
        Self::Port { number: address.port(), is_v6: address.is_ipv6() }
    }
}

/// The place that `address` leads to.
pub(super) fn find_place(process: &Process, address: &Address) -> Result<Place, Errno> {
    match address {
        Address::Inet(address) if is_local(address.ip()) => Ok((*address).into()),
        Address::Inet(_) => Err(Errno::ENETUNREACH),
        Address::Unix(name) if name.starts_with(&[0]) => Ok(Place::Path(name.clone())),
        Address::Unix(path) => process.fs().canonicalize(path, sunaba_vfs::Missing::None).map(Place::Path),
    }
}

/// As [`find_place`], for binding: a path must be new, and is created.
pub(super) fn claim_place(process: &Process, address: &Address) -> Result<Place, Errno> {
    if let Address::Unix(path) = address
        && !path.starts_with(&[0])
    {
        let created = process.open(path, &OpenOptions { mode: 0o777, ..OpenOptions::CREATE_NEW });
        created.map_err(|errno| if errno == Errno::EEXIST { Errno::EADDRINUSE } else { errno })?;
    }
    find_place(process, address).map_err(|errno| if errno == Errno::ENETUNREACH { Errno::EADDRNOTAVAIL } else { errno })
}

#[derive(Default)]
struct Table {
    bound: BTreeMap<(Transport, Place), Weak<Inbox>>,
    /// How many free ports were handed out. Going on from there keeps a closed port from coming back at once.
    picked: usize,
    /// The size at which closed sockets are next swept out.
    sweep_at: usize,
}

impl Table {
    fn get(&self, transport: Transport, place: Place) -> Option<Arc<Inbox>> {
        self.bound.get(&(transport, place))?.upgrade()
    }

    fn free_port(&mut self, transport: Transport) -> Option<u16> {
        EPHEMERAL.cycle().skip(self.picked % EPHEMERAL.len()).take(EPHEMERAL.len()).find(|&number| {
            self.picked += 1;
            [false, true].into_iter().all(|is_v6| self.get(transport, Place::Port { number, is_v6 }).is_none())
        })
    }
}

/// One sandbox's bound addresses. An address is free again when the last holder of its socket is gone.
#[derive(Default)]
pub(crate) struct Ports(Mutex<Table>);

impl Ports {
    pub(super) fn bind(&self, transport: Transport, place: Place, address: &Address) -> Result<Arc<Inbox>, Errno> {
        let table = &mut *self.0.lock();
        let (place, address) = match address {
            Address::Inet(wanted) if wanted.port() == 0 => {
                let given = SocketAddr::new(wanted.ip(), table.free_port(transport).ok_or(Errno::EADDRINUSE)?);
                (given.into(), Address::Inet(given))
            }
            // Its file is new, so a socket that still has this path can no longer be reached.
            Address::Unix(path) if !path.starts_with(&[0]) => (place, address.clone()),
            _ if table.get(transport, place.clone()).is_some() => return Err(Errno::EADDRINUSE),
            _ => (place, address.clone()),
        };
        if table.bound.len() >= table.sweep_at {
            table.bound.retain(|_, inbox| inbox.strong_count() > 0);
            table.sweep_at = 2 * table.bound.len() + 16;
        }
        let inbox = Arc::new(Inbox::new(address, transport == Transport::Datagram));
        table.bound.insert((transport, place), Arc::downgrade(&inbox));
        Ok(inbox)
    }

    /// Who takes what is sent to `place`. `localhost` is both families, so one stands in for the other.
    pub(super) fn find(&self, transport: Transport, place: &Place) -> Option<Arc<Inbox>> {
        let twin = match *place {
            Place::Port { number, is_v6 } => Some(Place::Port { number, is_v6: !is_v6 }),
            Place::Path(_) => None,
        };
        let table = self.0.lock();
        std::iter::once(place.clone()).chain(twin).filter_map(|at| table.get(transport, at)).find(|it| it.is_open())
    }

    pub(super) fn listeners(&self) -> Vec<Address> {
        let table = self.0.lock();
        let streams = table.bound.iter().filter(|entry| entry.0.0 == Transport::Stream);
        streams.filter_map(|entry| entry.1.upgrade()).filter(|it| it.is_open()).map(|it| it.address.clone()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_sandbox_itself_is_local() {
        for name in ["localhost", "LOCALHOST.", "a.localhost", "127.9.9.9", "0.0.0.0", "[::1]", "::ffff:127.0.0.1"] {
            assert!(is_local_name(name), "{name}");
        }
        for name in ["", "localhost.example.com", "xlocalhost", "10.0.0.1", "[fe80::1]"] {
            assert!(!is_local_name(name), "{name}");
        }
    }

    #[test]
    fn a_port_is_taken_for_as_long_as_its_socket_lives() {
        let ports = Ports::default();
        let bind = |port| {
            let address = SocketAddr::from(([127, 0, 0, 1], port));
            ports.bind(Transport::Stream, address.into(), &Address::Inet(address))
        };
        let held = bind(*EPHEMERAL.start()).unwrap();
        assert_eq!(bind(*EPHEMERAL.start()).err(), Some(Errno::EADDRINUSE));
        assert_ne!(bind(0).unwrap().address, held.address);
        drop(held);
        assert!(bind(*EPHEMERAL.start()).is_ok());
    }
}
