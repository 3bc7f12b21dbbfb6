//! A shell whose directory, variables and functions last between calls.

use parking_lot::Mutex;
use sunaba_process::{Process, Stop};
use sunaba_shell::Session;

/// Its calls must not overlap.
#[derive(Default)]
pub struct LastingShell(Mutex<Kept>);

#[derive(Default)]
struct Kept {
    session: Session,
    /// The memory that the session holds. Each call is charged for it, or many calls could pass the limit together.
    bytes: isize,
}

impl LastingShell {
    pub(super) fn run(&self, process: &mut Process, script: &[u8], args: &[Vec<u8>]) -> u8 {
        let mut kept = std::mem::take(&mut *self.0.lock());
        let task = process.task().clone();
        task.charge_memory(kept.bytes);
        let status = kept.session.run_with_args(process, script, args);
        kept.bytes = task.memory_used().cast_signed();
        // What filled the memory would stop every later call too.
        let _ = task.check();
        if task.call().stopped() != Some(Stop::Memory) {
            *self.0.lock() = kept;
        }
        status
    }

    /// The working directory after the last call.
    pub fn directory(&self) -> Option<String> {
        self.0.lock().session.directory().map(|directory| String::from_utf8_lossy(directory).into_owned())
    }

    /// Whether the last call ran `exit`.
    pub fn has_exited(&self) -> bool {
        self.0.lock().session.has_exited()
    }
}
