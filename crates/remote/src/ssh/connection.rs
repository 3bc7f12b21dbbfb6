//! Connections to one host: made when needed, kept alive, and replaced when they break.

use std::collections::HashMap;
use std::fmt::{self, Display};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use russh::client::{self, Handle, Msg};
use russh::keys::{PrivateKey, PrivateKeyWithHashAlg, PublicKeyOrCertificate};
use russh::{Channel, Disconnect};
use russh_sftp::client::SftpSession;
use sunaba_backend::{Cancel, Error, ErrorKind, Result};

use super::Trust;
use crate::runtime::{Patience, retrying, runtime};

/// OpenSSH allows ten sessions on a connection, and SFTP may need one.
const MAX_COMMANDS: usize = 8;
const CONNECT_TIME: Duration = Duration::from_secs(30);

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Address {
    pub host: String,
    pub port: u16,
    pub user: String,
}

impl Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{}:{}", self.user, self.host, self.port)
    }
}

#[derive(Clone)]
pub(crate) enum Login {
    Key(Arc<PrivateKey>),
    Password(String),
}

/// Asks a service where its machine is now.
pub(crate) type Locate = Box<dyn Fn() -> Result<Address> + Send + Sync>;

pub(crate) struct Client {
    this: Weak<Self>,
    address: Mutex<Address>,
    login: Login,
    trust: Arc<Trust>,
    locate: Option<Locate>,
    connections: Mutex<Vec<Arc<Connection>>>,
    /// The local port for each remote one.
    forwards: Mutex<HashMap<u16, u16>>,
    closed: Cancel,
}

pub(super) struct Connection {
    handle: Handle<Checker>,
    sftp: Mutex<Option<Arc<SftpSession>>>,
}

/// Counts one channel against its connection, and keeps that open.
pub(super) type Slot = Arc<Connection>;

impl Connection {
    /// The next transfer starts SFTP anew, since its server can die while the connection lives.
    pub fn forget_sftp(&self) {
        *self.sftp.lock() = None;
    }
}

struct Checker(Arc<Trust>, Address);

/// russh wants an error type of its own to convert into.
#[derive(Debug)]
struct Refusal(Error);

impl From<russh::Error> for Refusal {
    fn from(error: russh::Error) -> Self {
        Self(broken(error))
    }
}

impl client::Handler for Checker {
    type Error = Refusal;

    async fn check_server_key(&mut self, key: &PublicKeyOrCertificate) -> Result<bool, Refusal> {
        self.0.check(&key.public_key(), &self.1).map(|()| true).map_err(Refusal)
    }
}

pub(super) fn broken(cause: impl Display) -> Error {
    Error::new(ErrorKind::Network, format!("the SSH connection failed: {cause}"))
}

impl Client {
    pub fn new(address: Address, login: Login, trust: Arc<Trust>, locate: Option<Locate>) -> Arc<Self> {
        Arc::new_cyclic(|this| Self {
            this: this.clone(),
            address: Mutex::new(address),
            login,
            trust,
            locate,
            connections: Mutex::default(),
            forwards: Mutex::default(),
            closed: Cancel::new(),
        })
    }

    /// A connection with room for one more channel.
    pub(super) fn connection(&self) -> Result<Slot> {
        let mut connections = self.connections.lock();
        if self.closed.is_cancelled() {
            return Err(Error::closed());
        }
        connections.retain(|connection| !connection.handle.is_closed());
        if let Some(connection) = connections.iter().find(|connection| Arc::strong_count(connection) <= MAX_COMMANDS) {
            return Ok(connection.clone());
        }
        let mut address = self.address.lock();
        let connection = self.connect(&address).or_else(|error| match &self.locate {
            Some(locate) if matches!(error.kind, ErrorKind::Network | ErrorKind::Timeout) => {
                let moved = Some(locate()?).filter(|found| *found != *address).ok_or(error)?;
                *address = moved;
                self.connect(&address)
            }
            _ => Err(error),
        })?;
        connections.push(connection.clone());
        Ok(connection)
    }

    /// Logs in, and so proves that the host accepts our key.
    pub fn log_in(&self) -> Result<()> {
        self.connection().map(drop)
    }

    fn connect(&self, address: &Address) -> Result<Arc<Connection>> {
        let mut config = client::Config {
            keepalive_interval: Some(Duration::from_secs(15)),
            keepalive_max: 4,
            nodelay: true,
            ..Default::default()
        };
        config.preferred.key.to_mut().sort_by_key(|algorithm| !self.trust.knows(algorithm));
        let checker = Checker(self.trust.clone(), address.clone());
        let log_in = async {
            let mut handle = client::connect(Arc::new(config), (address.host.as_str(), address.port), checker).await?;
            let outcome = match &self.login {
                Login::Password(password) => handle.authenticate_password(&address.user, password).await?,
                Login::Key(key) => {
                    let hash =
                        if key.algorithm().is_rsa() { handle.best_supported_rsa_hash().await?.flatten() } else { None };
                    handle.authenticate_publickey(&address.user, PrivateKeyWithHashAlg::new(key.clone(), hash)).await?
                }
            };
            Ok::<_, Refusal>((handle, outcome.success()))
        };
        match Patience::new(&self.closed, Some(CONNECT_TIME)).wait(&address.to_string(), log_in)? {
            Ok((handle, true)) => Ok(Arc::new(Connection { handle, sftp: Mutex::new(None) })),
            Ok((handle, false)) if handle.is_closed() => Err(broken("it closed during the login")),
            Ok(_) => Err(Error::new(ErrorKind::Auth, format!("{address} refused the login"))
                .with_hint("Check the user and the key or password.")),
            Err(Refusal(error)) if error.kind == ErrorKind::Network => {
                Err(error.with_hint(format!("The address is {address}.")))
            }
            Err(Refusal(error)) => Err(error),
        }
    }

    /// A channel on which nothing has run yet, so opening it is safe to repeat.
    pub(super) fn channel(&self) -> Result<(Channel<Msg>, Slot)> {
        retrying(|| {
            let connection = self.connection()?;
            Ok((self.open_on(&connection)?, connection))
        })
    }

    fn open_on(&self, connection: &Slot) -> Result<Channel<Msg>> {
        let opened = Patience::within(CONNECT_TIME).wait("a channel", connection.handle.channel_open_session());
        opened.map_err(broken).and_then(|channel| channel.map_err(broken)).inspect_err(|_| {
            // It is dead or full. What still runs on it keeps it open.
            self.connections.lock().retain(|other| !Arc::ptr_eq(other, connection));
        })
    }

    pub(super) fn sftp(&self) -> Result<(Arc<SftpSession>, Slot)> {
        let connection = self.connection()?;
        let mut session = connection.sftp.lock();
        if let Some(session) = &*session {
            return Ok((session.clone(), connection.clone()));
        }
        let channel = self.open_on(&connection)?;
        let config = russh_sftp::client::Config {
            request_timeout_secs: 120,
            max_write_packet_len: 128 << 10,
            ..Default::default()
        };
        let start = async {
            channel.request_subsystem(true, "sftp").await.map_err(broken)?;
            SftpSession::new_with_config(channel.into_stream(), config).await.map_err(broken)
        };
        let started = Patience::within(CONNECT_TIME).wait("SFTP to start", start).flatten();
        let started = started.map_err(|error| error.with_hint("Files need the host's sftp subsystem."))?;
        Ok((session.insert(Arc::new(started)).clone(), connection.clone()))
    }

    /// Forwards a loopback port of this machine to `port` on the host's loopback, until the client is closed.
    pub(super) fn listen_for(&self, port: u16) -> Result<u16> {
        let mut forwards = self.forwards.lock();
        if let Some(local) = forwards.get(&port) {
            return Ok(*local);
        }
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let local = listener.local_addr()?.port();
        let _runtime = runtime()?.enter();
        let (listener, client, closed) =
            (tokio::net::TcpListener::from_std(listener)?, self.this.clone(), self.closed.clone());
        tokio::spawn(async move {
            loop {
                tokio::select! {
                    () = closed.cancelled() => break,
                    accepted = listener.accept() => match accepted {
                        Ok((socket, _)) => drop(tokio::spawn(relay(client.clone(), socket, port))),
                        Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
                    },
                }
            }
        });
        forwards.insert(port, local);
        Ok(local)
    }

    pub(super) fn disconnect(&self) {
        self.closed.cancel();
        for connection in self.connections.lock().drain(..) {
            let goodbye = connection.handle.disconnect(Disconnect::ByApplication, "", "");
            let _ = Patience::within(Duration::from_secs(1)).wait("the host", goodbye);
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.closed.cancel();
    }
}

/// A failure closes the socket, as a closed port would.
async fn relay(client: Weak<Client>, mut socket: tokio::net::TcpStream, port: u16) -> Option<()> {
    let connection = tokio::task::spawn_blocking(move || client.upgrade()?.connection().ok()).await.ok()??;
    let channel = connection.handle.channel_open_direct_tcpip("localhost", port.into(), "127.0.0.1", 0).await.ok()?;
    tokio::io::copy_bidirectional(&mut socket, &mut channel.into_stream()).await.ok().map(drop)
}
