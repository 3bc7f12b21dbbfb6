//! What an owner does unasked: it releases an idle machine, and saves the results of one that is about to expire.

use std::time::{Duration, Instant};

use sunaba_backend::jobs::State;
use sunaba_backend::{Error, ErrorKind, Result};

use super::{Life, Sandbox};
use crate::runtime::now_ms;
use crate::service::Status;

const LONGEST_NAP: Duration = Duration::from_secs(30);

impl Sandbox {
    pub(super) fn start_watchdog(&self) -> Result<()> {
        let idle = self.provider.caps.idle_seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        if idle.is_none() && self.setup.keep.is_empty() {
            return Ok(());
        }
        let margin = (Duration::from_secs(self.setup.lifetime_seconds) / 4).min(Duration::from_secs(120));
        let nap = (idle.unwrap_or(Duration::MAX).min(margin) / 4).clamp(Duration::from_millis(50), LONGEST_NAP);
        let (this, over) = (self.this.clone(), self.over.clone());
        let watch = move || {
            let mut saved_for = None;
            while over.sleep(nap)
                && let Some(sandbox) = this.upgrade()
            {
                // Nobody is there to hear of a failure. The machine stays, and close() meets the same one.
                let mut life = sandbox.life.lock();
                if life.ended.is_none() {
                    let _ = sandbox.save_before_expiry(&mut life, margin, &mut saved_for);
                    let _ = idle.map(|idle| sandbox.release_if_idle(&mut life, idle));
                }
            }
        };
        std::thread::Builder::new().name("sunaba-lease".to_owned()).spawn(watch)?;
        Ok(())
    }

    fn save_before_expiry(&self, life: &mut Life, margin: Duration, saved_for: &mut Option<i64>) -> Result<()> {
        let expiry = life.record()?.and_then(|record| record.expires_at);
        if expiry != *saved_for && expiry.is_some_and(|expiry| expiry - now_ms() < margin.as_millis() as i64) {
            *saved_for = expiry;
            for path in self.setup.keep.keys() {
                let _ = self.pull_kept(life, path);
            }
        }
        Ok(())
    }

    fn release_if_idle(&self, life: &mut Life, idle: Duration) -> Result<()> {
        {
            let mut activity = self.activity.lock();
            if activity.users > 0 || activity.last_use.elapsed() < idle {
                return Ok(());
            }
            // Whatever keeps it alive below is looked at again after another idle period.
            activity.last_use = Instant::now();
        }
        let id = self.id().unwrap_or_default();
        let busy = match self.provider.service.info(id)?.state {
            Status::Paused => true,
            Status::Ended | Status::CleanupPending => false,
            _ => self.reach(life)?.jobs()?.iter().any(|job| job.state == State::Running),
        };
        if !busy && self.end(life, id, false, None)?.released {
            let message =
                format!("the machine {id} was released after {} s without use (caps.idleSeconds)", idle.as_secs_f64());
            self.finish(
                life,
                Error::new(ErrorKind::NotFound, message)
                    .with_hint("What `keep` names was pulled. Create a new sandbox."),
            );
        }
        Ok(())
    }
}
