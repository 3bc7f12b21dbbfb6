//! The calls that a remote sandbox adds to those of every backend.

use serde_json::Value;
use sunaba_backend::{Backend, Error, Result};
use sunaba_protocol::{ExposedPort, Extended, Headers, MachineCall};

use super::{DEFAULT_LIFETIME_SECONDS, Life, MAX_SECONDS, Sandbox};
use crate::link::unsupported;
use crate::options::{Options, in_range};
use crate::runtime::now_ms;
use crate::service::{Extension, Info, Status, has_ended, is_paused};

impl Sandbox {
    /// Gives the reply that belongs to `call`.
    pub fn call(&self, call: MachineCall) -> Result<Value> {
        self.dispatch(call).map_err(|error| self.provider.secrets.redact_error(error))
    }

    fn dispatch(&self, call: MachineCall) -> Result<Value> {
        let can = self.capabilities();
        // A machine's description may quote its tokens. The other replies are asked for because they hold them.
        let shown = |reply| self.provider.redacted(reply);
        match call {
            MachineCall::Extend(_) if !can.extend => Err(unsupported("extending a lifetime")),
            MachineCall::Pause(_) | MachineCall::Resume(_) if !can.pause => Err(unsupported("pausing and resuming")),
            MachineCall::Expose(_) if !can.expose => Err(unsupported("exposing a port")),
            MachineCall::Release(_) if !can.leased => Err(unsupported("releasing: the machine is not rented")),
            MachineCall::Start(call) => call.answer_value(|_| self.start(&mut self.life.lock()).map(drop)),
            MachineCall::Reach(call) => call.answer_value(|_| self.on_machine(|_| Ok(()))),
            MachineCall::Info(call) => shown(call.answer_value(|_| self.info())),
            MachineCall::Extend(call) => {
                shown(call.answer_value(|seconds| self.extend(in_range("seconds", seconds, 1..=MAX_SECONDS)?)))
            }
            MachineCall::Pause(call) => call.answer_value(|_| self.pause_machine()),
            MachineCall::Resume(call) => {
                shown(call.answer_value(|given| self.resume(Options::read(given, |all| all.take("lifetimeSeconds"))?)))
            }
            MachineCall::Expose(call) => call.answer_value(|port| self.expose(port)),
            MachineCall::Detach(call) => call.answer_value(|_| self.detach()),
            MachineCall::Release(call) => call.answer_value(|given| {
                if Options::read(given, |all| all.flag("confirm"))? { self.release() } else { self.preview_release() }
            }),
            MachineCall::Finish(call) if self.provider.backend == "delta" => {
                call.answer_value(|finish| self.close_with(Some(&finish.results.unwrap_or_default().0)))
            }
            call => {
                let _in_use = self.in_use();
                let id = self.start(&mut self.life.lock())?;
                self.provider.service.call_on(id, call)
            }
        }
    }

    /// It also answers for a machine that has been released.
    fn info(&self) -> Result<Info> {
        let mut life = self.life.lock();
        match self.id() {
            Some(id) if life.ended.is_some() => self.provider.service.info(id),
            _ => self.start(&mut life).and_then(|id| self.refresh(&life, id)),
        }
    }

    /// Asks the service, and keeps the ledger's expiry in step with it.
    pub(super) fn refresh(&self, life: &Life, id: &str) -> Result<Info> {
        let mut info = self.provider.service.info(id)?;
        let recorded = life.record()?.and_then(|record| record.expires_at);
        match info.expires_at {
            None if info.state != Status::Ended => info.expires_at = recorded,
            Some(_) if recorded.is_some() && recorded != info.expires_at && info.state == Status::Running => {
                life.update(|record| record.expires_at = info.expires_at)?;
            }
            _ => {}
        }
        Ok(info)
    }

    /// Also gives the seconds that were granted: a service may cut an extension to its plan without a word.
    fn extend(&self, seconds: u64) -> Result<Extended> {
        let _in_use = self.in_use();
        let mut life = self.life.lock();
        let id = self.start(&mut life)?;
        let info = self.refresh(&life, id)?;
        match info.state {
            Status::Ended | Status::CleanupPending => return Err(has_ended(id)),
            Status::Paused => return Err(is_paused(id)),
            _ => {}
        }
        let granted_seconds = life.record()?.map(|record| record.granted_seconds);
        let observed =
            info.expires_at.map(|expiry| (expiry - info.started_at.unwrap_or_else(now_ms)).max(0) as u64 / 1000);
        self.provider.caps.check_lifetime(granted_seconds.or(observed).unwrap_or(0) + seconds)?;
        self.provider.service.extend(id, &Extension { seconds, expires_at: info.expires_at, granted_seconds })?;
        // Booked in full first, in case the service cannot be asked again.
        life.update(|record| {
            record.granted_seconds += seconds;
            record.expires_at = record.expires_at.map(|expiry| expiry + seconds as i64 * 1000);
        })?;
        let later = self.refresh(&life, id)?;
        let granted = info.expires_at.map_or(seconds, |before| granted_part(seconds, before, &later));
        life.update(|record| record.granted_seconds -= seconds - granted)?;
        Ok(Extended { info: later, extended_seconds: granted })
    }

    fn pause_machine(&self) -> Result<()> {
        let mut life = self.life.lock();
        self.provider.service.pause(self.start(&mut life)?)?;
        life.disconnect();
        life.update(|record| {
            let unused = record.expires_at.take().map_or(0, |expiry| (expiry - now_ms()).max(0) as u64 / 1000);
            record.granted_seconds = record.granted_seconds.saturating_sub(unused);
        })
    }

    fn resume(&self, lifetime_seconds: Option<u64>) -> Result<Info> {
        let _in_use = self.in_use();
        let mut life = self.life.lock();
        let id = self.start(&mut life)?;
        if self.provider.service.info(id)?.state != Status::Running {
            let granted = life.record()?.map_or(0, |record| record.granted_seconds);
            let allowed =
                self.provider.caps.max_lifetime_seconds.map_or(u64::MAX, |cap| cap.saturating_sub(granted).max(1));
            let seconds = in_range(
                "lifetimeSeconds",
                lifetime_seconds.unwrap_or(DEFAULT_LIFETIME_SECONDS.min(allowed)),
                1..=MAX_SECONDS,
            )?;
            self.provider.caps.check_lifetime(granted + seconds)?;
            let asked_at = now_ms();
            self.wake(&life, id, seconds)?;
            life.disconnect();
            let info = self.refresh(&life, id)?;
            life.update(|record| record.granted_seconds -= seconds - granted_part(seconds, asked_at, &info))?;
            return Ok(info);
        }
        life.disconnect();
        self.refresh(&life, id)
    }

    pub(super) fn wake(&self, life: &Life, id: &str, seconds: u64) -> Result<()> {
        self.provider.service.resume(id, seconds)?;
        life.update(|record| {
            record.granted_seconds += seconds;
            record.expires_at = Some(now_ms() + seconds as i64 * 1000);
        })
    }

    fn expose(&self, port: u16) -> Result<ExposedPort> {
        self.on_machine(|machine| {
            let id = self.id().ok_or_else(Error::closed)?;
            match self.provider.service.expose(id, port)? {
                Some(address) => Ok(address),
                None => {
                    let url = format!("http://127.0.0.1:{}", machine.link.forward(port)?);
                    Ok(ExposedPort { url, public: false, headers: Headers::new() })
                }
            }
        })
    }
}

/// How much of the `asked` seconds lies between `start` and the machine's expiry.
fn granted_part(asked: u64, start: i64, info: &Info) -> u64 {
    /// Clocks and rounding differ by this much.
    const SLACK_SECONDS: u64 = 2;
    let seen = info.expires_at.map(|expiry| (expiry - start).max(0) as u64 / 1000);
    seen.filter(|&seen| seen == 0 || seen + SLACK_SECONDS < asked).unwrap_or(asked)
}
