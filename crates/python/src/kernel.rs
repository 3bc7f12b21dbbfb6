//! The state that a kernel would keep for the program: its descriptors, databases and children.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};
use std::time::Instant;

use sunaba_process::{Child, Details, FileTable, Process, Signal};
use sunaba_sqlite::Files;
use sunaba_text::time::{self, jiff::tz::TimeZone};

use crate::calls::Resources;

pub struct Kernel {
    pub table: FileTable,
    pub databases: Files,
    pub zone: TimeZone,
    pub children: Vec<Child>,
    /// The process that will send `SIGALRM`, and when.
    pub alarm: Option<(Child, Instant)>,
    pub resources: Resources,
}

/// What a forked program gets from its parent's kernel, beside what its process has.
pub struct Inheritance {
    details: BTreeMap<u32, Details>,
    databases: Files,
    zone: TimeZone,
    resources: Resources,
}

impl Default for Inheritance {
    fn default() -> Self {
        Self {
            details: BTreeMap::new(),
            databases: Files::default(),
            zone: time::zone(None),
            resources: Resources::default(),
        }
    }
}

impl Deref for Kernel {
    type Target = FileTable;

    fn deref(&self) -> &FileTable {
        &self.table
    }
}

impl DerefMut for Kernel {
    fn deref_mut(&mut self) -> &mut FileTable {
        &mut self.table
    }
}

impl Kernel {
    pub fn new(process: &mut Process, Inheritance { details, databases, zone, resources }: Inheritance) -> Self {
        Self {
            table: FileTable::take_over(process, details),
            databases,
            zone,
            children: Vec::new(),
            alarm: None,
            resources,
        }
    }

    pub fn bequeath(&self, child: &Process) -> Inheritance {
        Inheritance {
            details: self.table.inherited_details(),
            databases: self.databases.inherit(child),
            zone: self.zone.clone(),
            resources: self.resources.successor(),
        }
    }

    pub fn shut_down(&mut self) {
        self.cancel_alarm();
        self.databases = Files::default();
        self.resources = Resources::default();
        self.table.close_all();
    }

    /// Returns when the alarm would have rung.
    pub fn cancel_alarm(&mut self) -> Option<Instant> {
        let (timer, due) = self.alarm.take()?;
        timer.task().signal(Signal::KILL);
        Some(due)
    }

    /// A child process with no descriptors.
    pub fn fork(&self) -> Process {
        let mut child = self.process.fork();
        child.close_all();
        child
    }
}
