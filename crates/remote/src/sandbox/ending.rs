//! Giving a machine up: results first, then the release, then the ledger.

use std::time::Duration;

use parking_lot::MutexGuard;
use serde_json::Value;
use sunaba_backend::jobs::State;
use sunaba_backend::{Cancel, Error, ErrorKind, Result, transfer};
use sunaba_protocol::{Detached, Losses, ReleaseResult};

use super::{Life, Sandbox, Setup};
use crate::Provider;
use crate::lease::Stage;
use crate::service::{Released, Status, has_ended};

/// How long a paused machine is woken for in order to pull from it.
const WAKE_SECONDS: u64 = 1800;

#[derive(Default)]
pub(crate) struct Ending {
    pub kept: Vec<String>,
    pub missing: Vec<String>,
    pub released: bool,
}

impl Sandbox {
    /// `results` goes to a service that stores them, and releases even a machine that was only connected to.
    pub(super) fn close_with(&self, results: Option<&Value>) -> Result<()> {
        if !self.owner && results.is_none() {
            self.hang_up();
            return Ok(());
        }
        let mut life = self.quiesce();
        match self.id().filter(|_| life.ended.is_none()) {
            Some(id) if !self.end(&mut life, id, true, results)?.released => Err(Error::new(
                ErrorKind::Api,
                format!("the release of {id} is not confirmed (cleanup_pending), and it may still be billed"),
            )
            .with_hint("Its outputs are safe. Call close() again, or reapLeases() later.")),
            _ => {
                self.finish(&mut life, Error::closed());
                Ok(())
            }
        }
    }

    /// Closes a sandbox that has nothing to save or release, and so need not wait for a connection that is silent.
    fn hang_up(&self) {
        self.interrupt();
        self.over.cancel();
        self.activity.lock().interrupt = Cancel::new();
        self.link.lock().take().inspect(|link| link.close());
        if let Some(mut life) = self.life.try_lock_for(Duration::from_secs(1)) {
            self.finish(&mut life, Error::closed());
        }
    }

    pub(crate) fn end_for_reaper(&self) -> Result<Ending> {
        let mut life = self.life.lock();
        // An owner that died may not have come to write its results. One that looked for them and failed did.
        let strict = life.record()?.is_some_and(|record| record.held);
        let ending = self.end(&mut life, self.id().unwrap_or_default(), strict, None);
        self.finish(&mut life, Error::closed());
        ending
    }

    /// Pulls what is to be kept, then releases. If `strict`, a kept path that does not exist is a failure.
    pub(super) fn end(&self, life: &mut Life, id: &str, strict: bool, results: Option<&Value>) -> Result<Ending> {
        let mut ending = Ending::default();
        let unsaved = life.record()?.is_some_and(|record| record.stage != Stage::Releasing);
        if unsaved && !self.setup.keep.is_empty() {
            match self.provider.service.info(id)?.state {
                Status::Ended | Status::CleanupPending => return Err(self.give_up(life, id)),
                Status::Paused => {
                    self.wake(life, id, WAKE_SECONDS)?;
                    life.disconnect();
                }
                _ => {}
            }
            self.save(life, strict, &mut ending).map_err(|error| Error {
                message: format!(
                    "the machine {id} was not released, because what is to be kept could not be pulled: {error}"
                ),
                hint: Some(
                    "It runs until it expires. Fix the cause and close() again, or release({ confirm: true })."
                        .to_owned(),
                ),
                ..error
            })?;
        }
        ending.released = self.destroy(life, id, results)? == Released::Done;
        Ok(ending)
    }

    fn give_up(&self, life: &mut Life, id: &str) -> Error {
        let _ = self.destroy(life, id, None);
        self.finish(life, has_ended(id));
        let paths = self.setup.keep.keys().cloned().collect::<Vec<_>>().join(", ");
        Error::new(ErrorKind::NotFound, format!("the machine {id} ended before close() could pull {paths}")).with_hint(
            "What was pulled shortly before its expiry is on the host. Ask for a longer lifetime, or extend() it.",
        )
    }

    fn save(&self, life: &mut Life, strict: bool, ending: &mut Ending) -> Result<()> {
        let machine = self.reach(life)?;
        for path in self.setup.keep.keys() {
            match machine.stat(path, true) {
                Ok(_) => ending.kept.push(path.clone()),
                Err(error) if error.code == Some("ENOENT") => ending.missing.push(path.clone()),
                Err(error) => return Err(error),
            }
        }
        let refused = ending.missing.first().filter(|_| strict);
        if refused.is_none() {
            // They end with the machine anyway, and a file that is still growing cannot be verified.
            for job in machine.jobs()?.iter().filter(|job| job.state == State::Running) {
                machine.cancel_job(&job.label)?;
            }
        }
        ending.kept.iter().try_for_each(|path| self.pull_kept(life, path))?;
        let Some(path) = refused else { return Ok(()) };
        life.update(|record| record.held = true)?;
        Err(Error::fs("ENOENT", "stat", path))
    }

    pub(super) fn pull_kept(&self, life: &mut Life, path: &str) -> Result<()> {
        // A second sandbox over the same connection, since this one's calls wait while its life is locked.
        let view =
            Self::new(Provider::clone(&self.provider), Setup::default(), self.id().map(str::to_owned), false, None);
        *view.life.lock() = Life { machine: Some(self.reach(life)?), started: true, ..Life::default() };
        transfer::pull(&*view, path, &self.setup.keep[path], &transfer::Options::default()).map(drop)
    }

    /// Releases the machine, whatever is on it.
    pub(super) fn destroy(&self, life: &mut Life, id: &str, results: Option<&Value>) -> Result<Released> {
        // A ledger that cannot be written is no reason to go on paying.
        let _ = life.update(|record| record.stage = Stage::Releasing);
        life.disconnect();
        let mut released = self.provider.service.release(id, results)?;
        for seconds in [0.2, 1.0] {
            if released == Released::Pending {
                std::thread::sleep(Duration::from_secs_f64(seconds));
                released = self.provider.service.release(id, None)?;
            }
        }
        if released == Released::Done {
            tracing::info!(backend = self.provider.backend, id, "released a machine");
            life.lease.as_ref().map_or(Ok(()), |lease| lease.settle())?;
        }
        Ok(released)
    }

    pub(super) fn release(&self) -> Result<ReleaseResult> {
        let result = |state| ReleaseResult { released: state == Status::Ended, state, ..ReleaseResult::default() };
        let mut life = self.quiesce();
        let Some(id) = self.id() else {
            // The answer to its create was lost, so nothing can be said to be released.
            if let Some(error) = life.ended.as_ref().filter(|error| error.kind != ErrorKind::Validation) {
                return Err(error.clone());
            }
            self.finish(&mut life, Error::closed());
            return Ok(result(Status::Ended));
        };
        // After detach() or close(), and in a sandbox that has not been used, the lease is not in hand.
        if life.lease.is_none() {
            life.lease = self.provider.ledger.join(&self.provider.backend, &self.provider.service.address(), id)?;
        }
        if self.destroy(&mut life, id, None)? == Released::Pending {
            return Ok(result(Status::CleanupPending));
        }
        self.finish(&mut life, has_ended(id));
        Ok(result(Status::Ended))
    }

    /// What a release would destroy. It changes nothing.
    pub(super) fn preview_release(&self) -> Result<ReleaseResult> {
        let mut state = Status::Unknown;
        let mut lost = Losses { files: Some(Vec::new()), running_jobs: Some(Vec::new()), keep: Vec::new() };
        if let Some(id) = self.id() {
            state = self.provider.service.info(id)?.state;
            // That they cannot be listed is no obstacle to releasing.
            (lost.files, lost.running_jobs) = (None, None);
            if state != Status::Paused && state != Status::Starting {
                let _ = self.on_machine(|machine| {
                    lost.files = Some(machine.read_dir(".")?.into_iter().map(|entry| entry.name).collect());
                    let running = machine.jobs()?.into_iter().filter(|job| job.state == State::Running);
                    lost.running_jobs = Some(running.map(|job| job.label).collect());
                    Ok(())
                });
            }
            lost.keep = self.life.lock().record()?.into_iter().flat_map(|record| record.keep.into_keys()).collect();
        }
        let hint = Some("Pull what you need, then call release({ confirm: true }).");
        Ok(ReleaseResult { released: false, state, would_lose: Some(lost), hint })
    }

    /// Gives the service's warning, if the machine may not last as long as its lease says.
    pub(super) fn detach(&self) -> Result<Detached> {
        let mut life = self.quiesce();
        if life.ended.is_none() && self.id().is_some() {
            self.start(&mut life)?;
            life.update(|record| {
                record.stage = if record.stage == Stage::Live { Stage::Detached } else { record.stage }
            })?;
        }
        self.finish(
            &mut life,
            Error::closed().with_hint("It was detached. connectSandbox() reaches the machine again."),
        );
        let warning = self.provider.service.detach_warning().filter(|_| self.id().is_some());
        warning.inspect(|warning| tracing::warn!(id = self.id(), "{warning}"));
        Ok(Detached { warning })
    }

    /// Stops what is in flight and locks the sandbox's life.
    fn quiesce(&self) -> MutexGuard<'_, Life> {
        self.interrupt();
        let life = self.life.lock();
        self.activity.lock().interrupt = Cancel::new();
        life
    }
}
