//! The ledger of rented machines, shared by every process that uses the same state directory.
//!
//! A lease is a JSON file, replaced whole and synced, and a lock file. Whoever uses the machine holds a shared lock
//! on the latter. The system drops that lock when its process dies, however it dies, so "nobody holds it" is exact
//! where a process id or a heartbeat would be a guess.

mod caps;
mod reap;

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub(crate) use caps::{Caps, Hardware};
pub use reap::{list_leases, reap_leases};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sunaba_backend::{Error, ErrorKind, Result};

use crate::options::Options;
use crate::runtime::now_ms;

pub(crate) const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Stage {
    /// The create request is about to be sent, or its answer is not known.
    Creating,
    /// The machine is in use.
    Live,
    /// Its owner left it running on purpose.
    Detached,
    /// What was to be kept is safe, or was given up. Only the release remains.
    Releasing,
}

/// What the ledger knows of one machine. It holds no credential. Times are milliseconds since 1970.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Record {
    pub version: u32,
    pub lease: String,
    pub stage: Stage,
    pub backend: String,
    pub address: Value,
    pub account: String,
    pub id: Option<String>,
    pub pid: u32,
    pub created_at: i64,
    /// Unset while it is paused, and for a machine that never expires.
    pub expires_at: Option<i64>,
    /// The running time that it has been given in all.
    pub granted_seconds: u64,
    pub cwd: Option<String>,
    pub keep: BTreeMap<String, PathBuf>,
    /// Its owner's `close()` found a kept path missing, so the result may be somewhere else on the machine.
    #[serde(default)]
    pub held: bool,
    /// What its service needs in order to find or reach it again.
    #[serde(default)]
    pub notes: BTreeMap<String, Value>,
}

impl Record {
    pub fn has_expired(&self) -> bool {
        self.expires_at.is_some_and(|expiry| expiry < now_ms())
    }
}

#[derive(Clone)]
pub(crate) struct Ledger {
    directory: Option<PathBuf>,
}

impl Ledger {
    pub fn take(options: &mut Options) -> Result<Self> {
        let state = options.text_or_env("stateDir", "SUNABA_STATE_DIR")?.map(PathBuf::from);
        let usual = || {
            let variable = std::env::var_os(if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_STATE_HOME" });
            let base = variable.filter(|base| !base.is_empty()).map(PathBuf::from);
            Some(base.or_else(|| Some(std::env::home_dir()?.join(".local/state")))?.join("sunaba"))
        };
        let directory = state.or_else(usual).map(|state| std::path::absolute(state.join("leases"))).transpose()?;
        Ok(Self { directory })
    }

    /// Every lease by name, with its record or the reason why it cannot be read.
    pub fn records(&self) -> Result<Vec<(String, Result<Record>)>> {
        let directory = self.directory()?;
        let entries = match fs::read_dir(directory) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(failed(directory))?,
        };
        let mut records = Vec::new();
        for entry in entries {
            let file_name = entry.map_err(failed(directory))?.file_name();
            if let Some(name) = file_name.to_string_lossy().strip_suffix(".json")
                && let Some(record) = self.read(name).transpose()
            {
                records.push((name.to_owned(), record));
            }
        }
        records.sort_by_key(|(_, record)| record.as_ref().map_or(0, |record| record.created_at));
        Ok(records)
    }

    /// Writes a new lease, unless `caps` allow no more machines.
    pub fn begin(&self, record: &Record, caps: &Caps) -> Result<Lease> {
        private_directory().recursive(true).create(self.directory()?).map_err(failed(self.directory()?))?;
        let _ledger = self.lock()?;
        caps.check_count(
            self.records()?.iter().filter(|(_, record)| !record.as_ref().is_ok_and(Record::has_expired)).count(),
        )?;
        let lease = self.hold(&record.lease, File::try_lock_shared)?;
        let lease = lease.ok_or_else(|| Error::internal("a new lease is already locked"))?;
        lease.write(record)?;
        Ok(lease)
    }

    /// Shares the lease of a machine, if it has one here, so that it is not reaped while in use.
    pub fn join(&self, backend: &str, address: &Value, id: &str) -> Result<Option<Lease>> {
        let same = |record: &Record| {
            record.backend == backend && record.address == *address && record.id.as_deref() == Some(id)
        };
        let records = if self.directory.is_some() { self.records()? } else { Vec::new() };
        let Some((name, _)) = records.iter().find(|(_, record)| record.as_ref().is_ok_and(same)) else {
            return Ok(None);
        };
        let _ledger = self.lock()?;
        let lease = self.hold(name, File::try_lock_shared)?;
        lease.map(Some).ok_or_else(|| Error::validation(format!("the machine {id} is being reaped by another process")))
    }

    /// Takes a lease that no process holds. It may have been settled since it was listed.
    fn seize(&self, name: &str) -> Result<Option<Lease>> {
        let _ledger = self.lock()?;
        if self.read(name)?.is_none() { Ok(None) } else { self.hold(name, File::try_lock) }
    }

    fn is_held(&self, name: &str) -> Result<bool> {
        // Under the ledger's lock, nobody mistakes this brief hold for a reaper's.
        let _ledger = self.lock()?;
        Ok(self.read(name)?.is_some() && self.hold(name, File::try_lock)?.is_none())
    }

    fn hold(&self, name: &str, lock: fn(&File) -> Result<(), TryLockError>) -> Result<Option<Lease>> {
        let path = self.path(name, "lock")?;
        let file = private().read(true).open(&path).map_err(failed(&path))?;
        match lock(&file) {
            Ok(()) => Ok(Some(Lease { ledger: self.clone(), name: name.to_owned(), _lock: Some(Lock(file)) })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(failed(&path)(error)),
        }
    }

    /// Excludes all other changes until it is dropped.
    fn lock(&self) -> Result<Lock> {
        let path = self.path("ledger", "lock")?;
        private().open(&path).and_then(|file| file.lock().map(|()| Lock(file))).map_err(failed(&path))
    }

    fn read(&self, name: &str) -> Result<Option<Record>> {
        let path = self.path(name, "json")?;
        match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            bytes => parse(&bytes.map_err(failed(&path))?).map(Some).map_err(|reason| {
                Error::new(ErrorKind::Unsupported, format!("cannot read the lease {}: {reason}", path.display()))
            }),
        }
    }

    fn path(&self, name: &str, extension: &str) -> Result<PathBuf> {
        Ok(self.directory()?.join(format!("{name}.{extension}")))
    }

    fn directory(&self) -> Result<&Path> {
        let missing =
            || Error::validation("there is no home directory for the lease ledger").with_hint("Set `stateDir`.");
        self.directory.as_deref().ok_or_else(missing)
    }
}

fn parse(bytes: &[u8]) -> Result<Record, String> {
    let value: Value = serde_json::from_slice(bytes).map_err(|error| error.to_string())?;
    if value["version"] != VERSION {
        return Err(format!("its version is {}, and this sunaba reads version {VERSION}", value["version"]));
    }
    serde_json::from_value(value).map_err(|error| error.to_string())
}

/// A locked file. It is unlocked by name, since a child that is being spawned shares the descriptor for a moment.
struct Lock(File);

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

/// One lease. While this lives, reapers leave its machine alone.
pub(crate) struct Lease {
    ledger: Ledger,
    pub name: String,
    _lock: Option<Lock>,
}

impl Lease {
    /// The same lease without the hold on it.
    pub fn unheld(&self) -> Self {
        Self { ledger: self.ledger.clone(), name: self.name.clone(), _lock: None }
    }

    /// `None` once some process has settled it.
    pub fn record(&self) -> Result<Option<Record>> {
        self.ledger.read(&self.name)
    }

    pub fn update(&self, change: impl FnOnce(&mut Record)) -> Result<()> {
        let _ledger = self.ledger.lock()?;
        let Some(mut record) = self.record()? else { return Ok(()) };
        change(&mut record);
        self.write(&record)
    }

    pub fn note(&self, name: &str) -> Result<Value> {
        Ok(self.record()?.and_then(|mut record| record.notes.remove(name)).unwrap_or_default())
    }

    pub fn set_note(&self, name: &str, value: Value) -> Result<()> {
        self.update(|record| drop(record.notes.insert(name.to_owned(), value)))
    }

    /// A private file that lasts as long as the lease, for what its service cannot put in a note.
    pub fn attachment(&self) -> Result<PathBuf> {
        self.ledger.path(&self.name, "data")
    }

    /// Forgets a machine that is known to be gone.
    pub fn settle(&self) -> Result<()> {
        let _ledger = self.ledger.lock()?;
        for extension in ["json", "data", "part", "lock"] {
            let path = self.ledger.path(&self.name, extension)?;
            match fs::remove_file(&path) {
                Err(error) if extension == "json" && error.kind() != io::ErrorKind::NotFound => {
                    return Err(failed(&path)(error));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn write(&self, record: &Record) -> Result<()> {
        let (part, path) = (self.ledger.path(&self.name, "part")?, self.ledger.path(&self.name, "json")?);
        let text = serde_json::to_vec_pretty(record).map_err(|error| Error::internal(error.to_string()))?;
        write_private(&part, &text)?;
        fs::rename(&part, &path).map_err(failed(&path))?;
        // Makes the new name last. Windows cannot open a directory, and needs no such step.
        let _ = File::open(self.ledger.directory()?).and_then(|directory| directory.sync_all());
        Ok(())
    }
}

/// Options that create a file which only this user can read.
pub(crate) fn private() -> fs::OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true).truncate(false);
    options
}

#[cfg_attr(not(unix), expect(unused_mut))]
pub(crate) fn private_directory() -> fs::DirBuilder {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
}

pub(crate) fn write_private(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = |mut file: File| file.write_all(bytes).and_then(|()| file.sync_all());
    private().truncate(true).open(path).and_then(write).map_err(failed(path))
}

fn failed(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |error| {
        Error::internal(format!("cannot use the lease ledger at {}: {error}", path.display()))
            .with_hint("Set `stateDir` or SUNABA_STATE_DIR to a local directory that this user can write.")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIXTURE: &[u8] = include_bytes!("../../../../tests/remote/fixtures/lease-v1.json");

    #[test]
    fn version_1_is_read_and_written_unchanged() {
        let record = parse(FIXTURE).unwrap();
        assert_eq!(serde_json::to_value(record).unwrap(), serde_json::from_slice::<Value>(FIXTURE).unwrap());
    }

    #[test]
    fn a_cut_or_newer_record_is_refused() {
        assert!((0..FIXTURE.trim_ascii_end().len()).all(|cut| parse(&FIXTURE[..cut]).is_err()));
        assert!(parse(br#"{"version":2}"#).unwrap_err().contains("its version is 2"));
    }
}
