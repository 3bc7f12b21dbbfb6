//! Connections to one host: made when needed, kept alive, and replaced when they break.

use std::collections::HashMap;
use std::fmt::{self, Display};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use russh::Disconnect;
use russh::client::{self, Handle};
use russh::keys::{PrivateKey, PrivateKeyWithHashAlg, PublicKeyOrCertificate};
use russh_sftp::client::SftpSession;
use sunaba_backend::{Cancel, Error, ErrorKind, Result};

use super::Trust;
use crate::runtime::{Patience, runtime};

/// What OpenSSH allows on a connection by default, less one for a session that is just closing.
const USUAL_SESSIONS: usize = 9;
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
    pub(super) connections: Mutex<Vec<Arc<Connection>>>,
    /// On one connection. It goes down when the host refuses one.
    pub(super) sessions_allowed: AtomicUsize,
    /// Held while SFTP starts, so that it does so once.
    pub(super) starting_sftp: Mutex<()>,
    /// The local port for each remote one.
    forwards: Mutex<HashMap<u16, u16>>,
    closed: Cancel,
}

pub(super) struct Connection {
    pub handle: Handle<Checker>,
    pub sftp: Mutex<Option<Arc<SftpSession>>>,
    closed: Cancel,
}

/// Counts one channel against its connection, and keeps that open.
pub(super) type Slot = Arc<Connection>;

impl Connection {
    /// How many sessions it has or is opening: one for each slot but the client's own, and SFTP's.
    pub fn sessions(self: &Arc<Self>) -> usize {
        Arc::strong_count(self) - 1 + usize::from(self.sftp.lock().is_some())
    }

    /// As [`Patience::wait`], but it also ends when the client is closed, which a silent host would not tell.
    pub fn wait<T>(&self, patience: &Patience, what: &str, future: impl Future<Output = T>) -> Result<T> {
        let unless_closed = async {
            tokio::select! {
                () = self.closed.cancelled() => Err(Error::closed()),
                value = future => Ok(value),
            }
        };
        patience.wait(what, unless_closed).flatten()
    }

    /// The next transfer starts SFTP anew, since its server can die while the connection lives.
    pub fn forget_sftp(&self) {
        *self.sftp.lock() = None;
    }
}

pub(super) struct Checker(Arc<Trust>, Address);

/// russh wants an error type of its own to convert into.
#[derive(Debug)]
pub(super) struct Refusal(Error);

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
            sessions_allowed: AtomicUsize::new(USUAL_SESSIONS),
            starting_sftp: Mutex::default(),
            forwards: Mutex::default(),
            closed: Cancel::new(),
        })
    }

    /// A connection with room for one more channel.
    pub(super) fn connection(&self) -> Result<Slot> {
        // Held while connecting, so that callers who come together share the new connection.
        let mut connections = self.connections.lock();
        if self.closed.is_cancelled() {
            return Err(Error::closed());
        }
        connections.retain(|connection| !connection.handle.is_closed());
        let allowed = self.sessions_allowed.load(Relaxed);
        if let Some(connection) = connections.iter().find(|connection| connection.sessions() < allowed) {
            return Ok(connection.clone());
        }
        let mut address = self.address.lock();
        let connection = self.connect(&address).or_else(|error| match &self.locate {
            // The machine may have moved. Ask where it is, and try again only if that is somewhere else.
            Some(locate) if matches!(error.kind, ErrorKind::Network | ErrorKind::Timeout) => {
                let moved = Some(locate()?).filter(|found| *found != *address).ok_or(error)?;
                *address = moved;
                self.connect(&address)
            }
            _ => Err(error),
        });
        match (connection, connections.iter().find(|connection| Arc::strong_count(connection) == 1)) {
            // The host may allow no more connections. An idle one has room, at least without its SFTP session.
            (Err(error), Some(idle)) if error.kind == ErrorKind::Network => {
                idle.forget_sftp();
                Ok(idle.clone())
            }
            (connection, _) => connection.inspect(|connection| connections.push(connection.clone())),
        }
    }

    /// Whether a command or a transfer is using a connection that lives.
    pub(super) fn is_busy(&self) -> bool {
        self.connections
            .lock()
            .iter()
            .any(|connection| Arc::strong_count(connection) > 1 && !connection.handle.is_closed())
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
        // A host has keys of several kinds. Ask first for a kind that is on record, so that it can be checked.
        config.preferred.key.to_mut().sort_by_key(|algorithm| !self.trust.knows(algorithm));
        let checker = Checker(self.trust.clone(), address.clone());
        let log_in = async {
            let mut handle = client::connect(Arc::new(config), (address.host.as_str(), address.port), checker).await?;
            let outcome = match &self.login {
                Login::Password(password) => handle.authenticate_password(&address.user, password).await?,
                Login::Key(key) => {
                    // An RSA key can sign with several hashes, and newer servers refuse the original SHA-1.
                    let hash =
                        if key.algorithm().is_rsa() { handle.best_supported_rsa_hash().await?.flatten() } else { None };
                    handle.authenticate_publickey(&address.user, PrivateKeyWithHashAlg::new(key.clone(), hash)).await?
                }
            };
            Ok::<_, Refusal>((handle, outcome.success()))
        };
        match Patience::new(&self.closed, Some(CONNECT_TIME)).wait(&address.to_string(), log_in)? {
            Ok((handle, true)) => {
                Ok(Arc::new(Connection { handle, sftp: Mutex::new(None), closed: self.closed.clone() }))
            }
            Ok((handle, false)) if handle.is_closed() => Err(broken("it closed during the login")),
            Ok(_) => Err(Error::new(ErrorKind::Auth, format!("{address} refused the login"))
                .with_hint("Check the user and the key or password.")),
            Err(Refusal(error)) if error.kind == ErrorKind::Network => {
                Err(error.with_hint(format!("The address is {address}.")))
            }
            Err(Refusal(error)) => Err(error),
        }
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
        // First, so that a `connection` that holds the lock while it connects gives up.
        self.closed.cancel();
        let patience = Patience::within(Duration::from_secs(1));
        for connection in self.connections.lock().drain(..) {
            let _ = patience.wait("the host", connection.handle.disconnect(Disconnect::ByApplication, "", ""));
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
    // Connecting blocks, so it must not run on one of the runtime's own threads.
    let connection = tokio::task::spawn_blocking(move || client.upgrade()?.connection().ok()).await.ok()??;
    let channel = connection.handle.channel_open_direct_tcpip("localhost", port.into(), "127.0.0.1", 0).await.ok()?;
    tokio::io::copy_bidirectional(&mut socket, &mut channel.into_stream()).await.ok().map(drop)
}
