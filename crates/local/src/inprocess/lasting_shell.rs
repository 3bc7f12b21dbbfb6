//! A shell whose directory, variables and functions last between calls.

use std::sync::Arc;

use parking_lot::Mutex;
use sunaba_meter::Meter;
use sunaba_process::{Process, Stop};
use sunaba_shell::Session;

/// Its calls must not overlap.
#[derive(Default)]
pub struct LastingShell {
    session: Mutex<Session>,
    /// One for all calls, or many of them could pass the limit together.
    meter: Mutex<Option<Arc<Meter>>>,
}

impl LastingShell {
    /// The meter for the next call.
    pub(super) fn meter(&self, limit: u64) -> Arc<Meter> {
        let mut meter = self.meter.lock();
        if meter.take_if(|meter| meter.exceeded()).is_some() {
            *self.session.lock() = Session::default();
        }
        meter.get_or_insert_with(|| Arc::new(Meter::new(limit))).clone()
    }

    pub(super) fn run(&self, process: &mut Process, script: &[u8], args: &[Vec<u8>]) -> u8 {
        let mut session = std::mem::take(&mut *self.session.lock());
        let status = session.run_with_args(process, script, args);
        // What filled the memory would stop every later call too.
        let _ = process.check();
        if process.task().call().stopped() != Some(Stop::Memory) {
            *self.session.lock() = session;
        }
        status
    }

    /// The working directory after the last call.
    pub fn directory(&self) -> Option<String> {
        self.session.lock().directory().map(|directory| String::from_utf8_lossy(directory).into_owned())
    }

    /// Whether the last call ran `exit`.
    pub fn has_exited(&self) -> bool {
        self.session.lock().has_exited()
    }
}
