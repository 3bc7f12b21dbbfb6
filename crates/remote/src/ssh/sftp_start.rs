//! Starts SFTP on a host, also on one that has not set it up as a subsystem.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use russh::ChannelMsg;
use russh_sftp::client::SftpSession;
use sunaba_backend::{Cancel, Error, ErrorKind, Result};
use tokio::io::{AsyncRead, ReadBuf};

use super::connection::{Client, Slot, broken};
use crate::runtime::Patience;

const START_TIME: Duration = Duration::from_secs(30);
/// Where Debian, Red Hat, Alpine and Arch, and the BSDs and macOS keep the server. Each is tried as a bare command,
/// which is what a login wrapper such as Merv's knows to pass through.
const SERVERS: [&str; 4] = [
    "/usr/lib/openssh/sftp-server",
    "/usr/libexec/openssh/sftp-server",
    "/usr/lib/ssh/sftp-server",
    "/usr/libexec/sftp-server",
];

impl Client {
    pub(super) fn sftp(&self) -> Result<(Arc<SftpSession>, Slot)> {
        let _starting = self.starting_sftp.lock();
        let live = |slot: &Slot| Some((slot.sftp.lock().clone().filter(|_| !slot.handle.is_closed())?, slot.clone()));
        if let Some(running) = self.connections.lock().iter().find_map(live) {
            return Ok(running);
        }
        for command in [None].into_iter().chain(SERVERS.map(Some)) {
            if let Some(started) = self.start_sftp(command)? {
                return Ok(started);
            }
        }
        Err(Error::new(ErrorKind::Unsupported, "the host has no SFTP subsystem, and no sftp-server program")
            .with_hint("Files need one of them. On Debian and Ubuntu, install openssh-sftp-server."))
    }

    /// `None` if the host has no such thing.
    fn start_sftp(&self, command: Option<&str>) -> Result<Option<(Arc<SftpSession>, Slot)>> {
        let (mut channel, slot) = self.channel(&Patience::default())?;
        let start = async {
            match command {
                Some(command) => channel.exec(true, command).await.map_err(broken)?,
                None => channel.request_subsystem(true, "sftp").await.map_err(broken)?,
            }
            loop {
                match channel.wait().await.ok_or_else(|| broken("it closed while SFTP started"))? {
                    ChannelMsg::Success => break,
                    ChannelMsg::Failure => return channel.close().await.map(|()| None).map_err(broken),
                    _ => {}
                }
            }
            let config = russh_sftp::client::Config {
                request_timeout_secs: 120,
                max_write_packet_len: 128 << 10,
                ..Default::default()
            };
            let ((reader, writer), ended) = (tokio::io::split(channel.into_stream()), Cancel::new());
            let stream = tokio::io::join(AfterBanner { reader, has_begun: false, ended: ended.clone() }, writer);
            tokio::select! {
                biased;
                () = ended.cancelled() => Ok(None),
                session = SftpSession::new_with_config(stream, config) => session.map(Some).map_err(broken),
            }
        };
        let session = slot.wait(&Patience::within(START_TIME), "SFTP to start", start).flatten()?;
        Ok(session.map(|session| (slot.sftp.lock().insert(Arc::new(session)).clone(), slot.clone())))
    }
}

/// Drops what a login script prints before the server's first packet, whose first byte is a NUL.
struct AfterBanner<R> {
    reader: R,
    has_begun: bool,
    /// Raised if the stream ends first. The library would wait out its timeout.
    ended: Cancel,
}

impl<R: AsyncRead + Unpin> AsyncRead for AfterBanner<R> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if self.has_begun || buffer.remaining() == 0 {
            return Pin::new(&mut self.reader).poll_read(context, buffer);
        }
        while !self.has_begun {
            let mut byte = [0];
            let mut one = ReadBuf::new(&mut byte);
            ready!(Pin::new(&mut self.reader).poll_read(context, &mut one))?;
            if one.filled().is_empty() {
                self.ended.cancel();
                return Poll::Ready(Ok(()));
            }
            self.has_begun = one.filled() == [0];
        }
        buffer.put_slice(&[0]);
        Poll::Ready(Ok(()))
    }
}
