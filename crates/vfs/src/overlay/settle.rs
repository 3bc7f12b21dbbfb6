//! Forgetting changes: those that the host has now, and those that are not wanted.

use std::collections::BTreeSet;

use super::compare::paths_of;
use super::plan::Selection;
use super::{Overlay, ancestors, parent_of};
use crate::memory::Record;
use crate::{Metadata, Result, path};

impl Overlay {
    /// Lets the host's files show through at `same`. A file that is open stays, so that later writes are not lost.
    pub(super) fn settle(&self, records: &[Record], mut same: Vec<(Vec<u8>, Option<Metadata>)>) -> Result<()> {
        let open: BTreeSet<_> =
            paths_of(records)?.into_iter().filter(|entry| entry.1.is_open).map(|entry| entry.0).collect();
        let (mut epoch, mut book) = (self.epoch.write(), self.book.write());
        *epoch += 1;
        same.sort_unstable_by(|a, b| b.0.cmp(&a.0));
        for (path, on_host) in same {
            let (parent, name) = (self.upper_at(parent_of(&path)), path::basename(&path));
            let node = parent.as_ref().and_then(|parent| parent.lookup(name));
            let is_needed =
                node.as_ref().is_some_and(|node| node.is_fifo() || node.has_entries()) || open.contains(&path);
            match (is_needed, on_host) {
                (true, Some(file)) => {
                    if let Some(node) = node.filter(|_| file.is_dir()) {
                        node.resemble(&file);
                    }
                    book.hidden.insert(path, file);
                    continue;
                }
                (true, None) => {}
                (false, _) => parent.iter().for_each(|parent| parent.evict(name)),
            }
            book.hidden.remove(&path);
            if let Some(file) = on_host.filter(Metadata::is_file) {
                self.reads.take(&path);
                self.reads.note(&path, file, None);
            }
        }
        let book = &mut *book;
        book.moves.retain(|(_, source)| book.hidden.contains_key(source) && !open.contains(source));
        Ok(())
    }

    /// Forgets the selected changes. A file of the host that was moved to one of them comes back.
    pub(crate) fn discard(&self, selection: &Selection) -> Result<()> {
        let _writing = self.writing.lock();
        let (mut epoch, mut book) = (self.epoch.write(), self.book.write());
        *epoch += 1;
        let paths = match selection {
            Selection::Paths(paths) if !selection.covers(b"") => paths,
            _ => {
                *book = Default::default();
                return self.upper.restore(&[]);
            }
        };
        for path in paths {
            self.upper_at(parent_of(path)).iter().for_each(|parent| parent.evict(path::basename(path)));
        }
        let mut back: Vec<_> =
            book.hidden.extract_if(.., |path, _| selection.covers(path)).map(|entry| entry.0).collect();
        for (_, source) in book.moves.extract_if(.., |(target, _)| selection.covers(target)).collect::<Vec<_>>() {
            if self.upper_at(&source).is_none() && book.hidden.remove(&source).is_some() {
                back.push(source);
            }
        }
        // What is back needs its directories, also where a file has taken the place of one.
        for directory in back.iter().flat_map(|path| ancestors(path)) {
            if self.upper_at(directory).is_none_or(|node| !node.is_directory())
                && book.hidden.remove(directory).is_some()
            {
                self.upper_at(parent_of(directory)).iter().for_each(|parent| parent.evict(path::basename(directory)));
            }
        }
        Ok(())
    }
}
