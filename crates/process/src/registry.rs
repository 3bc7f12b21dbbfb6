//! The programs of a sandbox, and the `/usr/bin` that shows them.

use std::collections::BTreeMap;
use std::sync::Arc;

use sunaba_vfs::{DirEntry, Directory, FileType, Metadata, Result, Step, Timestamp, bytes_file};

use crate::{Command, Errno, Handle, OpenOptions, Outcome, Process};

/// A program's file holds this and its name, so that copies and links of it run too.
pub(crate) const MAGIC: &[u8] = b"\x7fSUNABA\0";

/// A program supplied by the embedder.
pub type HostProgram = Arc<dyn Fn(&mut Process) -> Outcome + Send + Sync>;

/// A set of commands, built once and shared by the sandboxes that have it.
#[derive(Debug)]
pub struct Catalog {
    /// Sorted by name.
    commands: Vec<&'static Command>,
    positions: foldhash::HashMap<&'static [u8], usize>,
    built: Timestamp,
}

impl Catalog {
    /// A catalog of `commands`, whose names must differ.
    pub fn new(commands: impl IntoIterator<Item = &'static Command>) -> Self {
        let mut commands: Vec<_> = commands.into_iter().collect();
        commands.sort_by_key(|command| command.name);
        let positions = commands.iter().zip(0..).map(|(command, at)| (command.name.as_bytes(), at)).collect();
        Self { commands, positions, built: Timestamp::now() }
    }

    fn position(&self, name: &[u8]) -> Option<usize> {
        self.positions.get(name).copied()
    }
}

/// A catalog, and the embedder's programs, which take precedence.
pub struct Registry {
    catalog: Arc<Catalog>,
    hosted: BTreeMap<Vec<u8>, HostProgram>,
}

pub(crate) enum Program {
    Command(&'static Command),
    Hosted(HostProgram),
}

impl Registry {
    /// A registry of both kinds of program.
    pub fn new(catalog: Arc<Catalog>, hosted: BTreeMap<Vec<u8>, HostProgram>) -> Self {
        Self { catalog, hosted }
    }

    /// The built-in commands that are not replaced, by name.
    pub fn commands(&self) -> impl Iterator<Item = &'static Command> {
        self.catalog.commands.iter().copied().filter(|command| !self.hosted.contains_key(command.name.as_bytes()))
    }

    /// The names of the embedder's programs.
    pub fn hosted(&self) -> impl Iterator<Item = &[u8]> {
        self.hosted.keys().map(Vec::as_slice)
    }

    pub(crate) fn get(&self, name: &[u8]) -> Option<Program> {
        let command = || self.catalog.position(name).map(|index| Program::Command(self.catalog.commands[index]));
        self.hosted.get(name).cloned().map(Program::Hosted).or_else(command)
    }
}

impl Directory for Registry {
    fn descend(&self, name: &[u8]) -> Result<Step> {
        self.stat(name).and(Err(Errno::ENOTDIR))
    }

    fn stat(&self, name: &[u8]) -> Result<Metadata> {
        let (kind, size, inode) = if name == b"." {
            (FileType::Directory, 4096, 1)
        } else {
            let hosted = || self.hosted().position(|other| other == name).map(|at| at + self.catalog.commands.len());
            let index = self.catalog.position(name).or_else(hosted).ok_or(Errno::ENOENT)?;
            (FileType::File, MAGIC.len() + name.len(), index as u64 + 2)
        };
        Ok(Metadata { inode, ..Metadata::synthetic(kind, 0o755, size as u64, self.catalog.built) })
    }

    fn list(&self) -> Result<Vec<DirEntry>> {
        let names = self.commands().map(|command| command.name.as_bytes()).chain(self.hosted());
        Ok(names.map(|name| DirEntry { name: name.to_vec(), kind: FileType::File }).collect())
    }

    fn open(&self, name: &[u8], _: &OpenOptions) -> Result<Handle> {
        self.stat(name).map(|_| bytes_file([MAGIC, name].concat()))
    }
}
