//! `/proc`. It describes the sandbox, as the process that reads it sees it, and never the host.

use std::sync::Arc;
use std::time::Instant;

use bstr::ByteSlice;
use sunaba_vfs::{
    DirEntry, Directory, FileType, Metadata, MountKind, Result, Step, Timestamp, USER_ID, bytes_file, path,
};

use crate::{Errno, HOST_NAME, Handle, KERNEL_RELEASE, OpenOptions, Task};

/// How many processors the sandbox says that it has.
pub const PROCESSORS: u64 = 4;

type Render = fn(&Folder) -> Option<Vec<u8>>;

#[derive(Clone)]
enum Entry {
    File(Render),
    Link(Vec<u8>),
    Folder(Kind),
}

#[derive(Clone)]
enum Kind {
    Root,
    Sys,
    Kernel,
    Random,
    Process(Arc<Task>),
}

#[derive(Clone)]
pub(crate) struct Folder {
    kind: Kind,
    booted: Instant,
}

impl Folder {
    pub(crate) fn root(booted: Instant) -> Self {
        Self { kind: Kind::Root, booted }
    }

    fn entries(&self) -> Vec<(String, Entry)> {
        let file = |name: &str, render: Render| (name.to_owned(), Entry::File(render));
        let folder = |name: &str, kind| (name.to_owned(), Entry::Folder(kind));
        match &self.kind {
            Kind::Root => {
                let mut entries = vec![
                    file("cpuinfo", |_| Some((0..PROCESSORS).map(processor).collect::<String>().into())),
                    file("uptime", |folder| line(format_args!("{:.2} 0.00", folder.booted.elapsed().as_secs_f64()))),
                    file("version", |_| line(format_args!("Linux version {KERNEL_RELEASE} #1 SMP sunaba"))),
                    folder("sys", Kind::Sys),
                ];
                // The embedder's own file calls belong to no process, and have no limits or neighbours to see.
                if let Some(reader) = Task::current() {
                    entries.extend([file("loadavg", load), file("meminfo", memory), file("mounts", mounts)]);
                    entries.push(("self".to_owned(), Entry::Link(reader.pid().to_string().into())));
                    let tasks = reader.call.system.tasks().into_iter();
                    entries.extend(tasks.map(|task| folder(&task.pid().to_string(), Kind::Process(task))));
                }
                entries
            }
            Kind::Sys => vec![folder("kernel", Kind::Kernel)],
            Kind::Kernel => vec![
                file("hostname", |_| line(HOST_NAME)),
                file("osrelease", |_| line(KERNEL_RELEASE)),
                file("ostype", |_| line("Linux")),
                folder("random", Kind::Random),
            ],
            Kind::Random => vec![file("uuid", |_| line(random_uuid()?))],
            Kind::Process(task) => {
                let mut entries = vec![
                    file("cmdline", |folder| {
                        Some(folder.task()?.args().iter().flat_map(|arg| [arg, &b"\0"[..]].concat()).collect())
                    }),
                    file("comm", |folder| line(folder.task()?.program_name().as_bstr())),
                    file("mounts", mounts),
                    file("status", status),
                ];
                // A process's descriptors are its own thread's, so only it can be shown them. A shell's `$$` comes
                // closest with those that the reader inherited.
                let is_own =
                    Task::current().is_some_and(|reader| [reader.pid(), reader.parent_pid()].contains(&task.pid()));
                entries.extend(is_own.then(|| ("fd".to_owned(), Entry::Link("/dev/fd".into()))));
                entries
            }
        }
    }

    fn entry(&self, name: &[u8]) -> Result<Entry> {
        self.entries().into_iter().find(|entry| entry.0.as_bytes() == name).map(|entry| entry.1).ok_or(Errno::ENOENT)
    }

    fn task(&self) -> Option<&Arc<Task>> {
        if let Kind::Process(task) = &self.kind { Some(task) } else { None }
    }
}

impl Task {
    /// The program's name as Linux keeps it: at most 15 bytes.
    pub fn program_name(&self) -> Vec<u8> {
        self.args().first().map_or(Vec::new(), |name| path::basename(name).iter().take(15).copied().collect())
    }
}

fn line(text: impl std::fmt::Display) -> Option<Vec<u8>> {
    Some(format!("{text}\n").into())
}

fn processor(number: u64) -> String {
    format!(
        "processor\t: {number}\nvendor_id\t: sunaba\nmodel name\t: sunaba virtual processor\nphysical id\t: 0\n\
         siblings\t: {PROCESSORS}\ncore id\t\t: {number}\ncpu cores\t: {PROCESSORS}\nflags\t\t: fpu lm\n\n"
    )
}

fn load(_: &Folder) -> Option<Vec<u8>> {
    let reader = Task::current()?;
    line(format_args!("0.00 0.00 0.00 1/{} {}", reader.call.system.tasks().len(), reader.pid()))
}

fn memory(_: &Folder) -> Option<Vec<u8>> {
    let reader = Task::current()?;
    let left = reader.memory_left();
    let sizes = [("MemTotal:", reader.memory_used().saturating_add(left)), ("MemFree:", left), ("MemAvailable:", left)];
    let none = ["Buffers:", "Cached:", "SwapTotal:", "SwapFree:", "Shmem:"].map(|name| (name, 0));
    Some(
        sizes
            .into_iter()
            .chain(none)
            .flat_map(|(name, bytes)| format!("{name:16}{:8} kB\n", bytes >> 10).into_bytes())
            .collect(),
    )
}

fn mounts(_: &Folder) -> Option<Vec<u8>> {
    let row = |mount: sunaba_vfs::MountInfo| {
        let (kind, access) = match mount.kind {
            _ if mount.target == b"/proc" => ("proc", "ro"),
            MountKind::Memory => ("tmpfs", "rw"),
            MountKind::Devices => ("devtmpfs", "rw"),
            MountKind::ReadOnly => ("sunaba", "ro"),
            MountKind::ReadWrite => ("sunaba", "rw"),
            MountKind::Overlay => ("overlay", "rw"),
        };
        format!("{kind} {} {kind} {access} 0 0\n", mount.target.replace(" ", "\\040").as_bstr()).into_bytes()
    };
    Some(Task::current()?.call.system.fs.mounts().into_iter().flat_map(row).collect())
}

fn status(folder: &Folder) -> Option<Vec<u8>> {
    let task = folder.task()?;
    let (name, pid, parent) = (task.program_name(), task.pid(), task.parent_pid());
    let is_reader = Task::current().is_some_and(|reader| reader.pid() == pid);
    let state = match (task.is_stopped(), is_reader) {
        (true, _) => "T (stopped)",
        (false, true) => "R (running)",
        (false, false) => "S (sleeping)",
    };
    let ids = format!("\t{USER_ID}").repeat(4);
    line(format_args!(
        "Name:\t{}\nState:\t{state}\nTgid:\t{pid}\nPid:\t{pid}\nPPid:\t{parent}\nUid:{ids}\nGid:{ids}\nVmRSS:\t{:8} kB\nThreads:\t1",
        name.as_bstr(),
        task.memory_used() >> 10,
    ))
}

fn random_uuid() -> Option<String> {
    let (high, low) = (getrandom::u64().ok()? & !0xf000 | 0x4000, getrandom::u64().ok()? >> 2 | 1 << 63);
    Some(format!(
        "{:08x}-{:04x}-{:04x}-{:04x}-{:012x}",
        high >> 32,
        high >> 16 & 0xffff,
        high & 0xffff,
        low >> 48,
        low << 16 >> 16
    ))
}

impl Entry {
    fn metadata(&self) -> Metadata {
        let (kind, mode) = match self {
            Self::File(_) => (FileType::File, 0o444),
            Self::Link(_) => (FileType::Symlink, 0o777),
            Self::Folder(_) => (FileType::Directory, 0o555),
        };
        // Walkers tell folders apart by their numbers.
        let inode = match self {
            Self::Folder(Kind::Root) => 1,
            Self::Folder(Kind::Sys) => 2,
            Self::Folder(Kind::Kernel) => 3,
            Self::Folder(Kind::Random) => 4,
            Self::Folder(Kind::Process(task)) => task.pid().into(),
            _ => 0,
        };
        Metadata { inode: 1 << 40 | inode, ..Metadata::synthetic(kind, mode, 0, Timestamp::now()) }
    }
}

impl Directory for Folder {
    fn descend(&self, name: &[u8]) -> Result<Step> {
        match self.entry(name)? {
            Entry::File(_) => Err(Errno::ENOTDIR),
            Entry::Link(target) => Ok(Step::Symlink(target)),
            Entry::Folder(kind) => Ok(Step::Directory(Arc::new(Self { kind, booted: self.booted }))),
        }
    }

    fn stat(&self, name: &[u8]) -> Result<Metadata> {
        Ok(if name == b"." { Entry::Folder(self.kind.clone()) } else { self.entry(name)? }.metadata())
    }

    fn list(&self) -> Result<Vec<DirEntry>> {
        Ok(self
            .entries()
            .into_iter()
            .map(|(name, entry)| DirEntry { name: name.into(), kind: entry.metadata().kind })
            .collect())
    }

    fn open(&self, name: &[u8], _: &OpenOptions) -> Result<Handle> {
        match self.entry(name)? {
            Entry::File(render) => render(self).map(bytes_file).ok_or(Errno::ESRCH),
            Entry::Link(_) => Err(Errno::ELOOP),
            Entry::Folder(_) => Err(Errno::EISDIR),
        }
    }

    fn read_link(&self, name: &[u8]) -> Result<Vec<u8>> {
        if let Entry::Link(target) = self.entry(name)? { Ok(target) } else { Err(Errno::EINVAL) }
    }
}
