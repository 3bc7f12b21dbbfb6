//! Sessions on a host's connections, within what the host allows.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use russh::Channel;
use russh::client::Msg;
use sunaba_backend::{Error, ErrorKind, Result};

use super::connection::{Client, Slot, broken};
use crate::runtime::{Patience, backoff};

/// A host answers at once, so a connection that is silent for this long has been dropped on the way.
const OPEN_TIME: Duration = Duration::from_secs(15);
/// How long a host may refuse while it has no session of ours: one that has just closed takes a moment to go.
const REFUSAL_TIME: Duration = Duration::from_secs(5);

impl Client {
    /// A channel on which nothing has run yet, so opening it is safe to repeat. Waits while the host is full.
    pub(super) fn channel(&self, patience: &Patience) -> Result<(Channel<Msg>, Slot)> {
        let (mut failures, mut waits, mut last_busy) = (0, 0, Instant::now());
        loop {
            let opened =
                self.connection().and_then(|slot| Ok(self.open_on(&slot, patience)?.map(|channel| (channel, slot))));
            let is_busy = self.is_busy();
            if is_busy {
                last_busy = Instant::now();
            }
            match opened {
                Ok(Some(opened)) => return Ok(opened),
                Ok(None) if last_busy.elapsed() < REFUSAL_TIME => {}
                Ok(None) => {
                    return Err(Error::new(ErrorKind::Permission, "the host refuses to open a session")
                        .with_hint("Check MaxSessions in its sshd_config, and that the account may run commands."));
                }
                Err(error) if error.kind != ErrorKind::Network => return Err(error),
                // It may allow no more connections either. One of ours will have room in time.
                Err(_) if is_busy => {}
                Err(error) if failures == 2 => return Err(error),
                Err(_) => failures += 1,
            }
            patience.pause("a free session on the host", backoff(waits.min(3)))?;
            waits += 1;
        }
    }

    /// `None` if the connection has all the sessions that the host allows.
    fn open_on(&self, slot: &Slot, patience: &Patience) -> Result<Option<Channel<Msg>>> {
        match slot.wait(&patience.at_most(OPEN_TIME), "a channel", slot.handle.channel_open_session()) {
            Ok(Ok(channel)) => Ok(Some(channel)),
            Ok(Err(russh::Error::ChannelOpenFailure(_))) => {
                // The others may include some that are being refused too. Each of those lowers it again.
                let others = slot.sessions().saturating_sub(1);
                if others > 0 {
                    self.sessions_allowed.fetch_min(others, Relaxed);
                }
                Ok(None)
            }
            failed => {
                // It is dead, or would keep a channel that nobody closes. What still runs on it keeps it open.
                self.connections.lock().retain(|other| !Arc::ptr_eq(other, slot));
                match failed {
                    Err(error) if error.kind != ErrorKind::Timeout || patience.is_over() => Err(error),
                    Err(error) => Err(broken(error)),
                    Ok(opened) => opened.map(Some).map_err(broken),
                }
            }
        }
    }
}
