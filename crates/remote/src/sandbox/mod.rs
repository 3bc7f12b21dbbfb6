//! A remote sandbox: a machine that is rented or reached on first use, and given up in order.

mod backend;
mod bulk;
mod control;
mod ending;
mod watchdog;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock, Weak};
use std::time::Instant;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use parking_lot::{Condvar, Mutex};
use serde_json::Value;
use sunaba_backend::jobs::Receipt;
use sunaba_backend::{Cancel, Error, ErrorKind, Result, WriteOptions, posix};

use crate::Provider;
use crate::lease::{Hardware, Lease, Record, Stage, VERSION};
use crate::link::Link;
use crate::machine::{Machine, Watch};
use crate::options::{Options, in_range};
use crate::runtime::{backoff, now_ms, unique_name};
use crate::service::{Found, Status, has_ended, is_paused};

const DEFAULT_LIFETIME_SECONDS: u64 = 1800;
/// Ten years: longer than any service grants, and short enough for arithmetic on times.
const MAX_SECONDS: u64 = 315_360_000;

/// A sandbox on another machine. Nothing touches the network until it is started or used.
pub struct Sandbox {
    this: Weak<Self>,
    provider: Provider,
    setup: Setup,
    /// The create request, for a sandbox that owns its machine.
    request: Option<Value>,
    /// Whether closing releases the machine.
    owner: bool,
    id: OnceLock<String>,
    cwd: OnceLock<String>,
    /// Held through every change in the machine's life, so that those happen one at a time.
    life: Mutex<Life>,
    /// The newest link, which can be closed while a call that hangs on it holds `life`.
    link: Mutex<Option<Arc<dyn Link>>>,
    activity: Mutex<Activity>,
    quiet: Condvar,
    /// The last that was seen of each job, for when its machine is gone.
    receipts: Mutex<HashMap<String, Receipt>>,
    /// Raised when the sandbox is done with its machine.
    over: Cancel,
}

#[derive(Default)]
struct Setup {
    cwd: Option<String>,
    env: Vec<(String, String)>,
    files: Vec<(String, Vec<u8>)>,
    keep: BTreeMap<String, PathBuf>,
    lifetime_seconds: u64,
}

#[derive(Default)]
struct Life {
    lease: Option<Lease>,
    machine: Option<Arc<Machine>>,
    started: bool,
    /// What every call fails with, once the sandbox is done with its machine.
    ended: Option<Error>,
}

struct Activity {
    /// Calls, open files and terminals.
    users: usize,
    scripts: usize,
    last_use: Instant,
    /// Stops the scripts in flight. It is replaced when raised, since a failed close leaves the sandbox usable.
    interrupt: Cancel,
}

/// Keeps a sandbox from counting as idle.
struct InUse(Weak<Sandbox>);

impl Drop for InUse {
    fn drop(&mut self) {
        if let Some(sandbox) = self.0.upgrade() {
            let mut activity = sandbox.activity.lock();
            activity.users -= 1;
            activity.last_use = Instant::now();
        }
    }
}

impl Sandbox {
    /// Checks the options of `createSandbox()`. `files` holds base64.
    pub fn create(options: Value) -> Result<Arc<Self>> {
        let mut options = Options::new(options)?;
        let provider = Provider::take(&mut options)?;
        let mut setup = Setup::take(&mut options)?;
        for (path, content) in options.take::<BTreeMap<String, String>>("files")?.unwrap_or_default() {
            let content = BASE64_STANDARD.decode(content).map_err(|_| Error::validation("'files' must hold base64"))?;
            setup.files.push((path, content));
        }
        let id = provider.service.fixed_id();
        let request = if id.is_none() { Some(setup.plan(&provider, &mut options)?) } else { None };
        options.finish()?;
        Ok(Self::new(provider, setup, id, request.is_some(), request))
    }

    /// Checks the options of `connectSandbox()`.
    pub fn connect(options: Value) -> Result<Arc<Self>> {
        let mut options = Options::new(options)?;
        let provider = Provider::take(&mut options)?;
        let setup = Setup::take(&mut options)?;
        let given = options.text("id")?;
        let id =
            provider.service.fixed_id().or(given).ok_or_else(|| Error::validation("the option 'id' is required"))?;
        options.finish()?;
        Ok(Self::new(provider, setup, Some(id), false, None))
    }

    /// Takes the place of an owner that died.
    pub(crate) fn adopt(provider: Provider, lease: Lease, record: &Record, id: String) -> Arc<Self> {
        let setup = Setup { cwd: record.cwd.clone(), keep: record.keep.clone(), ..Setup::default() };
        let sandbox = Self::new(provider, setup, Some(id), true, None);
        *sandbox.life.lock() = Life { lease: Some(lease), started: true, ..Life::default() };
        sandbox
    }

    fn new(provider: Provider, setup: Setup, id: Option<String>, owner: bool, request: Option<Value>) -> Arc<Self> {
        Arc::new_cyclic(|this| Self {
            this: this.clone(),
            provider,
            setup,
            request,
            owner,
            id: id.map(OnceLock::from).unwrap_or_default(),
            cwd: OnceLock::new(),
            life: Mutex::default(),
            link: Mutex::default(),
            activity: Mutex::new(Activity { users: 0, scripts: 0, last_use: Instant::now(), interrupt: Cancel::new() }),
            quiet: Condvar::new(),
            receipts: Mutex::default(),
            over: Cancel::new(),
        })
    }

    /// The machine's id, once there is a machine.
    pub fn id(&self) -> Option<&str> {
        self.id.get().map(String::as_str)
    }

    /// The absolute working directory, once the machine has been reached.
    pub fn cwd(&self) -> Option<&str> {
        self.cwd.get().map(String::as_str)
    }

    /// Rents or finds the machine, unless that has been done, and gives its id.
    fn start(&self, life: &mut Life) -> Result<&str> {
        if let Some(error) = &life.ended {
            return Err(error.clone());
        }
        if self.over.is_cancelled() {
            return Err(Error::closed());
        }
        if !life.started {
            match (&self.request, self.id()) {
                (Some(request), _) => self.rent(life, request)?,
                (None, Some(id)) if self.provider.service.capabilities().leased => self.join(life, id)?,
                (None, _) => self.furnish(life)?,
            }
            life.started = true;
        }
        self.id().ok_or_else(|| Error::internal("a started sandbox has no id"))
    }

    fn join(&self, life: &mut Life, id: &str) -> Result<()> {
        let Provider { service, ledger, backend, .. } = &self.provider;
        if service.info(id)?.state == Status::Ended {
            return Err(has_ended(id));
        }
        life.lease = ledger.join(backend, &service.address(), id)?;
        Ok(())
    }

    fn rent(&self, life: &mut Life, request: &Value) -> Result<()> {
        let Provider { service, ledger, caps, .. } = &self.provider;
        let is_checked = caps.check_hardware(|| service.hardware(request))?;
        let lease = ledger.begin(&self.intent(request)?, caps)?;
        let id =
            match service.create(request, &lease) {
                Ok(id) => id,
                Err(failure) if !failure.maybe_done => {
                    lease.settle()?;
                    return Err(failure.error);
                }
                // The lease is let go here, so that a reaper in this process or any other can settle it.
                Err(failure) => self.recover(&lease).ok_or_else(|| {
                    let error = Error::new(
                        failure.error.kind,
                        format!("it is not known whether a machine was created: {}", failure.error),
                    );
                    life.ended
                        .insert(error.with_hint(
                            "The request is in the ledger: reapLeases() releases the machine if it appears.",
                        ))
                        .clone()
                })?,
            };
        let id = self.id.get_or_init(|| id);
        tracing::info!(backend = self.provider.backend, id, "rented a machine");
        let recorded = lease.update(|record| (record.id, record.stage) = (Some(id.clone()), Stage::Live));
        life.lease = Some(lease);
        let check_again = || caps.check_hardware(|| Ok(Hardware::of(&service.info(id)?))).map(drop);
        let allowed = recorded.and_then(|()| if is_checked { Ok(()) } else { check_again() });
        let ready = allowed.and_then(|()| self.furnish(life)).and_then(|()| self.start_watchdog());
        // Nobody has used the machine, so nothing on it is worth its price.
        ready.inspect_err(|error| {
            let _ = self.destroy(life, id, None);
            self.finish(life, error.clone());
        })
    }

    fn intent(&self, request: &Value) -> Result<Record> {
        let (created_at, granted_seconds) = (now_ms(), self.setup.lifetime_seconds);
        let expires = !self.provider.service.outlives_its_lifetime(request);
        Ok(Record {
            version: VERSION,
            lease: unique_name(),
            stage: Stage::Creating,
            backend: self.provider.backend.clone(),
            address: self.provider.service.address(),
            account: self.provider.account()?,
            id: None,
            pid: std::process::id(),
            created_at,
            expires_at: expires.then_some(created_at + granted_seconds as i64 * 1000),
            granted_seconds,
            cwd: self.setup.cwd.clone(),
            keep: self.setup.keep.clone(),
            held: false,
            notes: BTreeMap::new(),
        })
    }

    /// Looks for the machine of a request whose answer was lost. The request is never sent again.
    fn recover(&self, lease: &Lease) -> Option<String> {
        (1..=3).find_map(|failures| {
            std::thread::sleep(backoff(failures));
            if let Ok(Found::Machine(id)) = self.provider.service.find(lease) { Some(id) } else { None }
        })
    }

    fn furnish(&self, life: &mut Life) -> Result<()> {
        let machine = self.reach(life)?;
        for (path, content) in &self.setup.files {
            machine.mkdir(posix::split(path).0, true)?;
            let mut file = machine.open_write(path, WriteOptions::default())?;
            file.write_all(content)?;
            file.finish()?;
        }
        Ok(())
    }

    /// The data plane of a machine that has an id.
    fn reach(&self, life: &mut Life) -> Result<Arc<Machine>> {
        if let Some(machine) = &life.machine {
            return Ok(machine.clone());
        }
        let interrupt = self.activity.lock().interrupt.clone();
        let link = self.provider.service.link(self.id().unwrap_or_default(), life.lease.as_ref(), &interrupt)?;
        *self.link.lock() = Some(link.clone());
        let cwd = self.setup.cwd.clone().or(life.record()?.and_then(|record| record.cwd));
        let machine = Machine::open(link, cwd.as_deref(), self.setup.env.clone(), &interrupt)?;
        self.cwd.get_or_init(|| machine.cwd.clone());
        Ok(life.machine.insert(Arc::new(machine)).clone())
    }

    fn in_use(&self) -> InUse {
        self.activity.lock().users += 1;
        InUse(self.this.clone())
    }

    /// Runs `work` on the machine, which is first rented or reached if need be.
    fn on_machine<T>(&self, work: impl FnOnce(&Arc<Machine>) -> Result<T>) -> Result<T> {
        let _in_use = self.in_use();
        let machine = {
            let mut life = self.life.lock();
            self.start(&mut life).map(drop).and_then(|()| self.reach(&mut life))
        };
        let result = machine.and_then(|machine| work(&machine).map_err(|error| self.explain(error)));
        result.map_err(|error| self.provider.secrets.redact_error(error))
    }

    /// A data plane cannot tell an ended or paused machine from a bad connection. Its service can.
    fn explain(&self, error: Error) -> Error {
        let vague = matches!(error.kind, ErrorKind::Network | ErrorKind::Api | ErrorKind::Timeout | ErrorKind::Auth);
        let Some(id) = self.id().filter(|_| vague && error.code.is_none()) else { return error };
        match self.provider.service.info(id).map(|info| info.state) {
            Ok(Status::Ended | Status::CleanupPending) => has_ended(id),
            Ok(Status::Paused) => is_paused(id),
            // Another process may have resumed it, which changes its token.
            Ok(_) if error.kind == ErrorKind::Auth => {
                self.life.lock().machine = None;
                error
            }
            _ => error,
        }
    }

    /// Stops the scripts in flight, and a wait for the machine to start.
    fn interrupt(&self) {
        let mut activity = self.activity.lock();
        activity.interrupt.cancel();
        self.quiet.wait_while_for(&mut activity, |activity| activity.scripts > 0, Watch::CONFIRM_TIME);
    }

    /// Ends this sandbox's use of the machine. Later calls fail with `reason`.
    fn finish(&self, life: &mut Life, reason: Error) {
        life.disconnect();
        life.lease = None;
        life.ended.get_or_insert(reason);
        self.over.cancel();
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        self.over.cancel();
    }
}

impl Life {
    fn record(&self) -> Result<Option<Record>> {
        Ok(self.lease.as_ref().map(Lease::record).transpose()?.flatten())
    }

    fn update(&self, change: impl FnOnce(&mut Record)) -> Result<()> {
        self.lease.as_ref().map_or(Ok(()), |lease| lease.update(change))
    }

    fn disconnect(&mut self) {
        if let Some(machine) = self.machine.take() {
            machine.link.close();
        }
    }
}

impl Setup {
    fn take(options: &mut Options) -> Result<Self> {
        let env = options.take::<BTreeMap<String, String>>("env")?.unwrap_or_default().into_iter().collect();
        let cwd = options.take::<String>("cwd")?.filter(|cwd| !cwd.is_empty());
        if cwd.as_ref().is_some_and(|cwd| cwd.contains('\0')) {
            return Err(Error::validation("'cwd' cannot hold a NUL character"));
        }
        Ok(Self { cwd, env, ..Self::default() })
    }

    /// Takes the options of a machine to rent, and gives the request for it.
    fn plan(&mut self, provider: &Provider, options: &mut Options) -> Result<Value> {
        let keep = options.take::<BTreeMap<String, PathBuf>>("keep")?;
        if keep.is_none() && provider.backend == "merv" {
            return Err(Error::validation("Merv saves nothing by itself, so 'keep' is required").with_hint(
                "Name what to pull before the release, as in keep: { results: './out' }, or pass {} for nothing.",
            ));
        }
        for (path, target) in keep.unwrap_or_default() {
            if path.is_empty() || target.as_os_str().is_empty() {
                return Err(Error::validation("'keep' cannot hold an empty path"));
            }
            // A reaper will have another working directory.
            self.keep.insert(path, std::path::absolute(target)?);
        }
        let usual = DEFAULT_LIFETIME_SECONDS.min(provider.caps.max_lifetime_seconds.unwrap_or(u64::MAX));
        self.lifetime_seconds =
            in_range("lifetimeSeconds", options.take("lifetimeSeconds")?.unwrap_or(usual), 1..=MAX_SECONDS)?;
        provider.caps.check_lifetime(self.lifetime_seconds)?;
        let request = provider.service.plan(options, self.lifetime_seconds)?;
        if provider.caps.max_lifetime_seconds.is_some() && provider.service.outlives_its_lifetime(&request) {
            return Err(Error::new(
                ErrorKind::Permission,
                "caps.maxLifetimeSeconds allows no machine that can run on past its expiry",
            ));
        }
        Ok(request)
    }
}
