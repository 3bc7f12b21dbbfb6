//! All that `patch` writes: results, backups and rejects.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use sunaba_process::{Draft, Errno, Failure, OpenOptions, Process};
use sunaba_text::quote;
use sunaba_vfs::{Missing, path};

use super::{Settings, fatal};

pub(super) struct Store<'a> {
    process: &'a Process,
    settings: &'a Settings<'a>,
    /// The files written in this run. They are backed up once only, and appended to if they collect output.
    written: HashSet<Vec<u8>>,
    /// What files held before the present git commit, which is what its copies are made from.
    pub before_commit: HashMap<Vec<u8>, Vec<u8>>,
    /// Renames onto files that exist. They wait for the end of the commit, which may yet move those files away.
    waiting: BTreeMap<Vec<u8>, Rename>,
}

struct Rename {
    from: Vec<u8>,
    data: Vec<u8>,
    mode: Option<u32>,
}

/// Whether `name` stays under the working directory, even when links among its folders are followed.
pub(super) fn is_inside(process: &Process, name: &[u8]) -> bool {
    let folder = process.fs().canonicalize(path::dirname(name), Missing::Any);
    folder.is_ok_and(|folder| path::strip_prefix(&folder, process.cwd()).is_some())
}

pub(super) fn failed(what: &str, name: &[u8]) -> impl FnOnce(Errno) -> Failure {
    move |errno| fatal(format_args!("Can't {what} {} : {errno}", quote::if_needed(name)))
}

impl<'a> Store<'a> {
    pub fn new(process: &'a Process, settings: &'a Settings<'a>) -> Self {
        Self {
            process,
            settings,
            written: HashSet::default(),
            before_commit: HashMap::default(),
            waiting: BTreeMap::new(),
        }
    }

    fn draft(&mut self, name: &[u8], data: &[u8], mode: Option<u32>) -> Result<Draft, Errno> {
        let (process, fs) = (self.process, self.process.fs());
        self.written.insert(name.to_vec());
        let old = fs.symlink_metadata(name).ok().filter(|old| old.is_file()).map(|old| old.mode);
        fs.create_dir_all(path::dirname(name))?;
        let draft = fs.draft(name, mode.map(|mode| mode & 0o777).or(old).unwrap_or(0o666 & !process.umask))?;
        process.draft_stream(&draft)?.write_all(data).map(|()| draft)
    }

    /// Makes `name` a file that holds `data`. A link of that name is replaced, not followed.
    pub fn write(&mut self, name: &[u8], data: &[u8], mode: Option<u32>) -> Result<(), Failure> {
        if self.process.fs().symlink_metadata(name).is_ok_and(|old| !old.is_file() && !old.is_symlink()) {
            return self.process.write_file(name, data).map_err(failed("create file", name));
        }
        self.draft(name, data, mode).and_then(|draft| self.process.commit(draft)).map_err(failed("create file", name))
    }

    /// Moves `from` to the file `to`, which exists, once the commit has been read to its end.
    pub fn rename_later(&mut self, from: &[u8], to: &[u8], data: &[u8], mode: Option<u32>) {
        self.waiting.insert(to.to_vec(), Rename { from: from.to_vec(), data: data.to_vec(), mode });
    }

    pub fn is_awaited(&self, name: &[u8]) -> bool {
        self.waiting.contains_key(name)
    }

    /// Does the renames that wait. All are written before any takes its place, and no kill comes between those.
    pub fn finish_renames(&mut self) -> Result<(), Failure> {
        let (waiting, mut drafts) = (std::mem::take(&mut self.waiting), Vec::new());
        for (to, Rename { data, mode, .. }) in &waiting {
            drafts.push((to, self.draft(to, data, *mode).map_err(failed("create file", to))?));
        }
        self.process.check()?;
        drafts.into_iter().try_for_each(|(to, draft)| draft.commit().map_err(failed("create file", to)))?;
        let mut vacated = waiting.values().map(|rename| &rename.from).filter(|from| !waiting.contains_key(*from));
        vacated.try_for_each(|from| self.remove(from))
    }

    pub fn link(&self, name: &[u8], target: &[u8]) -> Result<(), Failure> {
        let fs = self.process.fs();
        let _ = fs.remove_file(name);
        let linked = fs.create_dir_all(path::dirname(name)).and_then(|()| fs.symlink(target, name));
        linked.map_err(failed("create symbolic link", name))
    }

    /// Adds to a file that collects output, emptying it first if this run has not written it.
    pub fn collect(&mut self, name: &[u8], data: &[u8]) -> Result<(), Failure> {
        if name == b"-" {
            return self.process.stdout().write_all(data);
        }
        let options = if self.written.insert(name.to_vec()) { OpenOptions::WRITE } else { OpenOptions::APPEND };
        self.process.open(name, &options).and_then(|file| file.write_all(data)).map_err(failed("create file", name))
    }

    /// Adds to a reject file whose name came from the patch.
    pub fn reject(&mut self, name: &[u8], data: &[u8]) -> Result<(), Failure> {
        if self.written.contains(name) && !self.process.fs().symlink_metadata(name).is_ok_and(|old| old.is_symlink()) {
            self.collect(name, data)
        } else {
            self.write(name, data, None)
        }
    }

    /// Removes a file, and the folders that this leaves empty.
    pub fn remove(&self, mut name: &[u8]) -> Result<(), Failure> {
        let fs = self.process.fs();
        match fs.remove_file(name) {
            Ok(()) | Err(Errno::ENOENT) => {}
            Err(errno) => return Err(failed("remove file", name)(errno)),
        }
        while name.contains(&b'/') && fs.remove_dir(path::dirname(name)).is_ok() {
            name = path::dirname(name);
        }
        Ok(())
    }

    /// Saves what `name` held before this run.
    pub fn back_up(&mut self, name: &[u8], data: &[u8], mode: Option<u32>) -> Result<(), Failure> {
        if !self.written.insert(name.to_vec()) {
            return Ok(());
        }
        let Settings { prefix, base_prefix, suffix, numbered, .. } = *self.settings;
        let (folder, base) = name.split_at(name.len() - path::basename(name).len());
        let simple = prefix.is_some() || base_prefix.is_some() || suffix.is_some();
        let last = if simple || numbered == Some(false) { 0 } else { self.last_number(name) };
        let backup = if simple {
            [prefix, Some(folder), base_prefix, Some(base), suffix].map(Option::unwrap_or_default).concat()
        } else if last > 0 || numbered == Some(true) {
            [name, format!(".~{}~", last.saturating_add(1)).as_bytes()].concat()
        } else {
            [name, self.process.env.get(b"SIMPLE_BACKUP_SUFFIX").unwrap_or(b".orig")].concat()
        };
        self.write(&backup, data, mode)
    }

    fn last_number(&self, name: &[u8]) -> u64 {
        let start = [path::basename(name), b".~"].concat();
        let number =
            |entry: &[u8]| str::from_utf8(entry.strip_prefix(&start[..])?.strip_suffix(b"~")?).ok()?.parse().ok();
        let entries = self.process.fs().read_dir(path::dirname(name)).unwrap_or_default();
        entries.iter().filter_map(|entry| number(&entry.name)).max().unwrap_or(0)
    }
}
