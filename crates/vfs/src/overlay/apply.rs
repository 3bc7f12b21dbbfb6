//! Making the host match: write first, remove last.
//!
//! Wherever the host process ends, each file is there under its old name or its new one. So a file is replaced or removed
//! only after the file that it was moved to is written. Two files that swapped names are exchanged in one step where
//! the system can. In any other circle of moves, one old file waits under a temporary name until the circle is closed.

use std::sync::Arc;

use super::book::is_unchanged;
use super::compare::{Comparison, Difference};
use super::plan::{self, Outcome, Selection};
use super::{Cursor, Overlay, parent_of, subdirectory};
use crate::draft::temporary_name;
use crate::file::copy_contents;
use crate::memory::Item;
use crate::metadata::{READ, SEARCH, WRITE};
use crate::{Change, Directory, Draft, Errno, Metadata, NewNode, Result, path};

const OWNER: u32 = READ | WRITE | SEARCH;
/// Stands for a change that the host made after the comparison.
const OVERTAKEN: Errno = Errno::ECANCELED;

struct Run<'a> {
    differences: &'a [Difference],
    outcomes: Vec<Outcome>,
    /// What the host has at each path, as far as we know.
    on_host: Vec<Option<Metadata>>,
    host: Cursor,
}

impl Overlay {
    /// Writes the selected differences to the host, and returns them with how each went.
    pub(crate) fn apply(&self, selection: &Selection) -> Result<Vec<(Difference, Outcome)>> {
        let _writing = self.writing.lock();
        let records = self.upper.capture();
        let book = self.book.read();
        let Comparison { differences, mut same } = self.compare(&records, &book)?;
        let mut run = Run {
            differences: &differences,
            outcomes: plan::decide(&differences, &book.moves, selection),
            on_host: differences.iter().map(|each| each.host).collect(),
            host: self.host(),
        };
        run.all(&plan::moved(&differences, &book.moves));
        drop(book);

        let Run { outcomes, on_host, .. } = run;
        let applied = (0..outcomes.len()).filter(|&index| outcomes[index] == Outcome::Applied);
        same.extend(applied.map(|index| (differences[index].path.clone(), on_host[index])));
        self.settle(&records, same)?;
        Ok(differences.into_iter().zip(outcomes).filter(|(_, outcome)| *outcome != Outcome::Unselected).collect())
    }
}

fn mode_of(each: &Difference) -> u32 {
    each.after.map_or(0, |after| after.mode)
}

/// Makes `name` what `each` is in the sandbox. A directory gets its own mode later, since that may forbid filling it.
fn put(
    each: &Difference,
    parent: &Arc<dyn Directory>,
    name: &[u8],
    is_still_wanted: impl Fn() -> Result<()>,
) -> Result<()> {
    match (&each.item, each.sandbox_contents()) {
        (Some(Item::Symlink(target)), _) => {
            let temporary = temporary_name()?;
            parent.create(&temporary, NewNode::Symlink(target))?;
            let renamed = is_still_wanted().and_then(|()| parent.rename(&temporary, &**parent, name));
            renamed.inspect_err(|_| _ = parent.remove(&temporary, false))
        }
        (_, Some(contents)) => {
            let draft = Draft::new(parent.clone(), name, mode_of(each))?;
            copy_contents(&contents, draft.file(), 0..contents.metadata()?.size)?;
            is_still_wanted()?;
            draft.commit()
        }
        _ => {
            parent.create(name, NewNode::Directory(0o700))?;
            parent.change(name, Change::Mode(mode_of(each) | OWNER))
        }
    }
}

/// Does `work` in a directory whose mode may forbid it, as the sandbox may have lifted that for a while too.
fn unlocked<T>(directory: &dyn Directory, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let mode = directory.stat(b".")?.mode;
    if mode & OWNER == OWNER || directory.change(b".", Change::Mode(mode | OWNER)).is_err() {
        return work();
    }
    let result = work();
    directory.change(b".", Change::Mode(mode)).and(result)
}

/// Puts `staged` at `name`, and returns the name that the old file then has.
fn swap_in(parent: &dyn Directory, staged: &[u8], name: &[u8]) -> Result<Vec<u8>> {
    if parent.exchange(staged, parent, name).is_ok() {
        return Ok(staged.to_vec());
    }
    let aside = temporary_name()?;
    parent.rename(name, parent, &aside)?;
    parent.rename(staged, parent, name).inspect_err(|_| _ = parent.rename(&aside, parent, name))?;
    Ok(aside)
}

impl Run<'_> {
    fn is_wanted(&self, index: usize) -> bool {
        self.outcomes[index] == Outcome::Applied
    }

    /// The wanted differences inside the directory at `index`.
    fn members(&self, index: usize) -> Vec<usize> {
        plan::inside(self.differences, index).filter(|&member| self.is_wanted(member)).collect()
    }

    fn all(&mut self, moved: &[(usize, usize)]) {
        let differences = self.differences;
        // A change of kind is one step with all that is inside it.
        let mut step_of: Vec<_> = (0..differences.len()).collect();
        for root in (0..differences.len()).filter(|&index| self.is_wanted(index) && differences[index].changes_kind()) {
            plan::inside(differences, root).for_each(|member| step_of[member] = root);
        }
        let pairs = moved.iter().map(|&(source, target)| (step_of[source], step_of[target]));
        let waits_for = plan::grouped(differences.len(), pairs.filter(|(source, target)| source != target));
        let steps = |run: &Self, is_kind: fn(&Difference) -> bool| -> Vec<usize> {
            (0..differences.len())
                .filter(|&at| step_of[at] == at && run.is_wanted(at) && is_kind(&differences[at]))
                .collect()
        };

        for index in steps(self, |each| each.is_directory() && each.host.is_none()) {
            self.attempt(index, |run| run.write(index));
        }
        let writes = steps(self, |each| each.after.is_some() && !each.is_directory() || each.changes_kind());
        self.write_in_order(&plan::order(writes.into_iter(), &waits_for), &waits_for);
        for index in steps(self, |each| each.after.is_none()).into_iter().rev() {
            if waits_for[index].iter().all(|&target| self.is_wanted(target)) {
                self.attempt(index, |run| run.remove(index));
            } else {
                self.outcomes[index] = Outcome::Conflict;
            }
        }
        for index in (0..differences.len()).rev().filter(|&index| differences[index].is_directory()) {
            if differences[index].was_directory() || mode_of(&differences[index]) & OWNER != OWNER {
                self.attempt(index, |run| run.set_mode(index));
            }
        }
    }

    fn write_in_order(&mut self, order: &[usize], waits_for: &[Vec<usize>]) {
        let (mut is_done, mut is_saved) = (vec![false; waits_for.len()], vec![false; waits_for.len()]);
        let mut kept = Vec::new();
        for &index in order {
            let each = &self.differences[index];
            if each.is_directory() && !each.changes_kind() {
                continue;
            }
            if self.is_wanted(index) && !waits_for[index].iter().all(|&target| self.is_wanted(target)) {
                self.hold(index, Outcome::Conflict);
            }
            let open: Vec<_> = waits_for[index].iter().copied().filter(|&target| !is_done[target]).collect();
            if let [other] = open[..]
                && self.is_wanted(index)
                && waits_for[other] == [index]
                && self.exchange(index, other).is_ok()
            {
                is_saved[index] = true;
            }
            let keeps_old = !open.is_empty() && !is_saved[index];
            if keeps_old || each.changes_kind() {
                self.attempt(index, |run| run.replace(index).map(|aside| kept.push((index, aside))));
                if !keeps_old && let Some((_, aside)) = kept.pop_if(|last| last.0 == index) {
                    self.clear(index, &aside);
                }
            } else {
                self.attempt(index, |run| run.write(index));
            }
            is_done[index] = true;
        }
        for (index, aside) in kept {
            if waits_for[index].iter().all(|&target| self.is_wanted(target)) {
                self.clear(index, &aside);
            }
        }
    }

    fn hold(&mut self, index: usize, outcome: Outcome) {
        if self.differences[index].changes_kind() {
            self.members(index).into_iter().for_each(|member| self.outcomes[member] = outcome);
        }
        self.outcomes[index] = outcome;
    }

    fn attempt(&mut self, index: usize, step: impl FnOnce(&mut Self) -> Result<()>) {
        if self.is_wanted(index) {
            match step(self) {
                Ok(()) => {}
                Err(OVERTAKEN | Errno::ENOTEMPTY | Errno::EEXIST) => self.hold(index, Outcome::Conflict),
                Err(errno) => self.hold(index, Outcome::Failed(errno)),
            }
        }
    }

    /// Does `work` with the host's directory and the name of a difference, and notes what is there afterwards.
    fn at<T>(
        &mut self,
        index: usize,
        work: impl FnOnce(&Arc<dyn Directory>, &[u8], &dyn Fn() -> Result<()>) -> Result<T>,
    ) -> Result<T> {
        let path = &self.differences[index].path;
        let (parent, name) = (self.host.directory(parent_of(path))?, path::basename(path));
        self.host.chain.forget(path);
        let look = || crate::directory::if_present(parent.stat(name));
        let expected = self.on_host[index];
        // Removing or replacing one name of a file changes the status time that its other names show.
        let is_as_expected = |then: Metadata, now: Metadata| {
            is_unchanged(&if then.links > now.links { Metadata { changed: now.changed, ..then } } else { then }, &now)
        };
        let is_still_wanted = || match (expected, look()?) {
            (Some(then), Some(now)) if is_as_expected(then, now) => Ok(()),
            (None, None) => Ok(()),
            _ => Err(OVERTAKEN),
        };
        let result = unlocked(&*parent, || work(&parent, name, &is_still_wanted))?;
        self.on_host[index] = look()?;
        Ok(result)
    }

    fn write(&mut self, index: usize) -> Result<()> {
        let each = &self.differences[index];
        if each.has_same_contents && self.on_host[index] == each.host && each.host.is_some_and(|file| file.links <= 1) {
            return self.set_mode(index);
        }
        self.at(index, |parent, name, is_still_wanted| put(each, parent, name, is_still_wanted))
    }

    fn set_mode(&mut self, index: usize) -> Result<()> {
        let change = Change::Mode(mode_of(&self.differences[index]));
        self.at(index, |parent, name, is_still_wanted| is_still_wanted().and_then(|()| parent.change(name, change)))
    }

    fn remove(&mut self, index: usize) -> Result<()> {
        let is_directory = self.differences[index].was_directory();
        self.at(index, |parent, name, is_still_wanted| {
            is_still_wanted().and_then(|()| parent.remove(name, is_directory))
        })
    }

    /// Lets the host's files at two paths change places.
    fn exchange(&mut self, index: usize, other: usize) -> Result<()> {
        let partner = &self.differences[other];
        if self.differences[index].changes_kind() || partner.changes_kind() {
            return Err(Errno::ENOTSUP);
        }
        self.at(other, |_, _, is_still_wanted| is_still_wanted())?;
        let directory = self.host.directory(parent_of(&partner.path))?;
        self.at(index, |parent, name, is_still_wanted| {
            is_still_wanted().and_then(|()| parent.exchange(name, &*directory, path::basename(&partner.path)))
        })?;
        self.at(other, |_, _, _| Ok(()))
    }

    /// Builds the new file or tree beside the old one and swaps them. Returns the name that the old one then has.
    fn replace(&mut self, index: usize) -> Result<Vec<u8>> {
        let (differences, members, staged) = (self.differences, self.members(index), temporary_name()?);
        let root = &differences[index];
        if root.was_directory() {
            members.iter().try_for_each(|&member| self.at(member, |_, _, is_still_wanted| is_still_wanted()))?;
        }
        let aside = self.at(index, |parent, name, is_still_wanted| {
            let build = || {
                put(root, parent, &staged, || Ok(()))?;
                if root.is_directory() {
                    let mut tree = Cursor::new(subdirectory(&**parent, &staged)?);
                    for each in members.iter().map(|&member| &differences[member]) {
                        let path = &each.path[root.path.len() + 1..];
                        put(each, &tree.directory(parent_of(path))?, path::basename(path), || Ok(()))?;
                    }
                }
                is_still_wanted()?;
                swap_in(&**parent, &staged, name)
            };
            build().inspect_err(|_| _ = remove_tree(differences, index, &members, parent, &staged, root.is_directory()))
        })?;
        for &member in &members {
            self.on_host[member] = self.host.stat(&differences[member].path).unwrap_or_default();
        }
        Ok(aside)
    }

    /// Removes what [`replace`](Self::replace) put aside. What the host has added to it meanwhile stays there.
    fn clear(&mut self, index: usize, aside: &[u8]) {
        let (differences, members) = (self.differences, self.members(index));
        let is_directory = differences[index].was_directory();
        if let Err(errno) =
            self.at(index, |parent, _, _| remove_tree(differences, index, &members, parent, aside, is_directory))
        {
            self.outcomes[index] = Outcome::Failed(errno);
        }
    }
}

/// Removes `name`, which stands for the difference at `index`, after those of `members` that are in it.
fn remove_tree(
    differences: &[Difference],
    index: usize,
    members: &[usize],
    parent: &Arc<dyn Directory>,
    name: &[u8],
    is_directory: bool,
) -> Result<()> {
    if is_directory {
        let mut tree = Cursor::new(subdirectory(&**parent, name)?);
        for each in members.iter().rev().map(|&member| &differences[member]) {
            let path = &each.path[differences[index].path.len() + 1..];
            if let Some(file) = tree.stat(path)? {
                tree.chain.forget(path);
                let directory = tree.directory(parent_of(path))?;
                unlocked(&*directory, || directory.remove(path::basename(path), file.is_dir()))?;
            }
        }
    }
    parent.remove(name, is_directory)
}
