//! Describes files of the work tree, each from the open directory that holds it.

use sunaba_vfs::{FileType, Fs, Metadata, Survey};

use crate::prelude::*;

/// It is fastest in the order of the index.
pub struct Lookup<'p> {
    fs: Fs<'p>,
    /// The directory of the last file, with its slash, and then the name that is being looked at.
    full: Vec<u8>,
    top_length: usize,
    /// The directories down to it, by their lengths below the top. One that is missing or a link has no survey.
    open: Vec<(usize, Option<Survey>)>,
}

impl<'p> Lookup<'p> {
    /// `top` ends in a slash.
    pub fn new(fs: Fs<'p>, top: Vec<u8>) -> Self {
        Self { open: vec![(0, Some(fs.survey(&top)))], fs, top_length: top.len(), full: top }
    }

    /// Describes what is at `path`, unless a link or a file stands in for a directory above it.
    pub fn stat(&mut self, path: &[u8]) -> Result<Option<Metadata>> {
        let last = &self.full[self.top_length..];
        while self.open.pop_if(|open| !path.starts_with(&last[..open.0])).is_some() {}
        let known = self.open.last().map_or(0, |open| open.0);
        self.full.truncate(self.top_length + known);
        self.full.extend_from_slice(&path[known..]);
        for slash in memchr::memchr_iter(b'/', &path[known..]).map(|slash| known + slash) {
            let Some((_, Some(outer))) = self.open.last() else { return Ok(None) };
            let inner = self.fs.survey_if_directory(outer, &self.full[..self.top_length + slash]);
            self.open.push((slash + 1, if_present(inner, &path[..slash])?.flatten()));
        }
        let Some((_, Some(survey))) = self.open.last() else { return Ok(None) };
        if_present(self.fs.entry_metadata(survey, &self.full), path)
    }
}

/// What the work tree's filesystem is believed to record.
#[derive(Clone, Copy)]
pub struct Abilities {
    has_modes: bool,
    has_links: bool,
}

impl Abilities {
    pub fn of(repo: &Repo) -> Self {
        let config = repo.config();
        Self { has_modes: !config.is_off("core.filemode"), has_links: !config.is_off("core.symlinks") }
    }

    /// The mode that `file` would be staged with, in place of `staged`.
    pub fn mode(self, file: &Metadata, staged: Mode) -> Mode {
        match file.kind {
            FileType::Symlink => Mode::Link,
            FileType::Directory => Mode::Submodule,
            FileType::File if staged == Mode::Link && !self.has_links => staged,
            FileType::File if !self.has_modes && staged.is_regular() => staged,
            FileType::File if self.has_modes && file.mode & 0o100 != 0 => Mode::Executable,
            FileType::File => Mode::File,
            _ => Mode::Absent,
        }
    }
}
