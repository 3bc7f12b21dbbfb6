//! Any host that speaks SSH and has bash.

mod channels;
mod connection;
mod sftp;
mod sftp_start;
mod trust;

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

pub(crate) use connection::{Address, Client, Login};
use connection::{Slot, broken};
use parking_lot::Mutex;
use russh::client::Msg;
use russh::keys::PrivateKey;
use russh::{ChannelMsg, ChannelReadHalf, ChannelWriteHalf, Sig};
use serde_json::{Value, json};
use sunaba_backend::posix::quote;
use sunaba_backend::{Cancel, Capabilities, Error, ErrorKind, FileWriter, Result, Stream};
pub(crate) use trust::Trust;

use crate::lease::Lease;
use crate::link::{HUNG_UP, Link, Run, Sink, Size, Terminal, TerminalEvent};
use crate::options::Options;
use crate::runtime::{Patience, runtime};
use crate::secrets::Secrets;
use crate::service::{REMOTE, Service};

/// The `ssh` backend.
pub(crate) struct Host {
    address: Address,
    login: Login,
    trust: Arc<Trust>,
}

impl Host {
    pub fn new(options: &mut Options, secrets: &Secrets) -> Result<Self> {
        let (host, user): (String, String) = (options.require("host")?, options.require("user")?);
        let address = Address {
            host: host.trim().to_owned(),
            port: options.take("port")?.unwrap_or(22),
            user: user.trim().to_owned(),
        };
        let password = options.take::<String>("password")?.filter(|password| !password.is_empty());
        password.iter().for_each(|password| secrets.add(password));
        let login = match (private_key(options)?, password) {
            (Some(key), _) => Login::Key(key),
            (None, Some(password)) => Login::Password(password),
            (None, None) => return Err(Error::new(ErrorKind::Auth, "SSH needs 'privateKey' or 'password'")),
        };
        Ok(Self { trust: Arc::new(Trust::take(options, &address)?), address, login })
    }
}

impl Service for Host {
    fn capabilities(&self) -> Capabilities {
        Capabilities { expose: true, terminal: true, ..REMOTE }
    }

    fn address(&self) -> Value {
        json!({ "host": self.address.host, "port": self.address.port, "user": self.address.user })
    }

    fn fixed_id(&self) -> Option<String> {
        Some(self.address.to_string())
    }

    fn link(&self, _id: &str, _lease: Option<&Lease>, _cancel: &Cancel) -> Result<Arc<dyn Link>> {
        Ok(Client::new(self.address.clone(), self.login.clone(), self.trust.clone(), None))
    }
}

/// The options `privateKey` and `passphrase`.
pub(crate) fn private_key(options: &mut Options) -> Result<Option<Arc<PrivateKey>>> {
    let passphrase = options.take::<String>("passphrase")?.filter(|passphrase| !passphrase.is_empty());
    let Some(text) = options.text("privateKey")? else { return Ok(None) };
    // As it is pasted into a form or a YAML file: with a byte order mark, CRLF or indentation.
    let text: Vec<&str> = text.trim_start_matches('\u{feff}').lines().map(str::trim).collect();
    let key = russh::keys::decode_secret_key(&text.join("\n"), passphrase.as_deref()).map_err(|error| {
        Error::validation(format!("'privateKey' cannot be read: {error}"))
            .with_hint("Pass the text of the private key's file, not its path, and its `passphrase` if it has one.")
    })?;
    Ok(Some(Arc::new(key)))
}

impl Client {
    /// Runs a command line through the account's shell.
    pub fn execute(&self, command: &str, input: &[u8], run: &Run<'_>, sink: Sink<'_>) -> Result<i32> {
        let patience = run.patience;
        let mut session = Session::open(self, patience).inspect_err(|_| run.note_unsent())?;
        let writer = &session.writer;
        let send = async {
            writer.exec(true, command).await?;
            if !input.is_empty() {
                writer.data(input).await?;
            }
            writer.eof().await
        };
        // A command that ends without reading its input fails the sending; what it said is in the channel.
        let _ = session.reader.slot.wait(patience, "the host", send)?;
        loop {
            match session.reader.next(patience)? {
                Received::Data(stream, bytes) => sink(stream, &bytes),
                Received::Exit(code) => return Ok(code),
            }
        }
    }
}

impl Link for Client {
    fn run(&self, run: &Run<'_>, sink: Sink<'_>) -> Result<i32> {
        // Any login shell can read this line. The program comes on stdin, out of other users' sight, and only a
        // whole one runs: a cut one would lack its closing brace.
        let program = format!("{{ {}\n}}", run.program);
        self.execute(r#"bash -c 'eval "$(cat)"'"#, program.as_bytes(), run, sink)
    }

    fn download(&self, path: &str) -> Result<Box<dyn Read + Send>> {
        sftp::download(&self.sftp()?, path)
    }

    fn upload(&self, path: &str) -> Result<Box<dyn FileWriter>> {
        sftp::upload(&self.sftp()?, path)
    }

    fn terminal(&self, setup: &str, size: Size) -> Result<Box<dyn Terminal>> {
        let Session { reader, writer } = Session::open(self, &Patience::within(BRIEF))?;
        let command = format!("bash -c {}", quote(&format!("{setup}; exec \"${{SHELL:-bash}}\" -l")));
        briefly(async {
            writer.request_pty(true, "xterm-256color", size.columns.into(), size.rows.into(), 0, 0, &[]).await?;
            writer.exec(true, command).await
        })?;
        Ok(Box::new(Pty { reader: Mutex::new(reader), writer, closed: Cancel::new() }))
    }

    fn forward(&self, port: u16) -> Result<u16> {
        self.listen_for(port)
    }

    fn close(&self) {
        self.disconnect();
    }
}

const BRIEF: Duration = Duration::from_secs(60);

fn briefly(request: impl Future<Output = Result<(), russh::Error>>) -> Result<()> {
    Patience::within(BRIEF).wait("the host", request)?.map_err(broken)
}

/// One channel that runs a command.
struct Session {
    reader: Reader,
    writer: Arc<ChannelWriteHalf<Msg>>,
}

struct Reader {
    messages: ChannelReadHalf,
    exit_code: Option<i32>,
    /// For closing the channel, which dropping its halves does not do.
    writer: Arc<ChannelWriteHalf<Msg>>,
    slot: Slot,
}

enum Received {
    Data(Stream, bytes::Bytes),
    Exit(i32),
}

impl Session {
    fn open(client: &Client, patience: &Patience) -> Result<Self> {
        let (channel, slot) = client.channel(patience)?;
        let (messages, writer) = channel.split();
        let writer = Arc::new(writer);
        Ok(Self { reader: Reader { messages, exit_code: None, writer: writer.clone(), slot }, writer })
    }
}

impl Reader {
    fn next(&mut self, patience: &Patience) -> Result<Received> {
        loop {
            match self.slot.wait(patience, "the host", self.messages.wait())? {
                Some(ChannelMsg::Data { data }) => return Ok(Received::Data(Stream::Stdout, data)),
                Some(ChannelMsg::ExtendedData { data, .. }) => return Ok(Received::Data(Stream::Stderr, data)),
                Some(ChannelMsg::ExitStatus { exit_status }) => self.exit_code = Some(exit_status as i32),
                Some(ChannelMsg::ExitSignal { signal_name, .. }) => {
                    self.exit_code = Some(128 + signal_number(&signal_name))
                }
                Some(ChannelMsg::Failure) => {
                    return Err(Error::new(ErrorKind::Permission, "the host refuses to run commands or terminals"));
                }
                // Output may follow the exit code, so only a closed channel has given everything.
                Some(ChannelMsg::Close) => {
                    return self.exit_code.map(Received::Exit).ok_or_else(|| broken("the command gave no exit code"));
                }
                None => return Err(broken("it closed before the command ended")),
                Some(_) => {}
            }
        }
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        let writer = self.writer.clone();
        if let Ok(runtime) = runtime() {
            runtime.spawn(async move { writer.close().await });
        }
    }
}

fn signal_number(signal: &Sig) -> i32 {
    match signal {
        Sig::HUP => 1,
        Sig::INT => 2,
        Sig::ABRT => 6,
        Sig::SEGV => 11,
        Sig::PIPE => 13,
        Sig::TERM => 15,
        _ => 9,
    }
}

struct Pty {
    reader: Mutex<Reader>,
    writer: Arc<ChannelWriteHalf<Msg>>,
    closed: Cancel,
}

impl Terminal for Pty {
    fn read(&self) -> Result<TerminalEvent> {
        match self.reader.lock().next(&Patience::new(&self.closed, None)) {
            Ok(Received::Data(_, bytes)) => Ok(TerminalEvent::Data(bytes.to_vec())),
            Ok(Received::Exit(code)) => Ok(TerminalEvent::Exit(code)),
            Err(_) if self.closed.is_cancelled() => Ok(TerminalEvent::Exit(HUNG_UP)),
            Err(error) => Err(error),
        }
    }

    fn write(&self, bytes: &[u8]) -> Result<()> {
        briefly(self.writer.data(bytes))
    }

    fn resize(&self, size: Size) -> Result<()> {
        briefly(self.writer.window_change(size.columns.into(), size.rows.into(), 0, 0))
    }

    fn close(&self) {
        self.closed.cancel();
        // A connection that is broken has hung the shell up already.
        let _ = briefly(self.writer.close());
    }
}
