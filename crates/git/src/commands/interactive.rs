//! `--patch`: choosing hunks by answers on standard input.

use sunaba_diff::git::Hunk;

use super::restore::Restore;
use crate::diff::functions::Functions;
use crate::diff::options::DiffOptions;
use crate::prelude::*;

struct Session<'r> {
    repo: &'r Repo,
    answers: sunaba_process::Reader<'r>,
    /// Such as "Stage", and what follows the object in the question.
    wording: (&'static str, &'static str),
    has_quit: bool,
}

/// One hunk for each of the edits of `hunk`, with all the context up to the next.
fn split(hunk: &Hunk) -> Vec<Hunk> {
    let piece = |at: usize| {
        let (before, after) = (at.checked_sub(1).map(|before| &hunk.edits[before]), hunk.edits.get(at + 1));
        let old = before.map_or(hunk.old.start, |edit| edit.old.end)..after.map_or(hunk.old.end, |edit| edit.old.start);
        let new = before.map_or(hunk.new.start, |edit| edit.new.end)..after.map_or(hunk.new.end, |edit| edit.new.start);
        Hunk { old, new, edits: vec![hunk.edits[at].clone()] }
    };
    (0..hunk.edits.len()).map(piece).collect()
}

impl<'r> Session<'r> {
    fn new(repo: &'r Repo, wording: (&'static str, &'static str)) -> Result<Self> {
        Ok(Self { repo, answers: repo.process.input(b"-")?, wording, has_quit: false })
    }

    fn ask(&mut self, (at, count): (usize, usize), what: &str, more: &str) -> Result<u8> {
        loop {
            let moves = cat!(
                (at + 1 < count).then_some(",j,J"),
                (count > 1 && at + 1 == count).then_some(",K"),
                (count > 1).then_some(",g,/")
            );
            let moves = if at > 0 && at + 1 < count { cat!(",K", moves) } else { moves };
            self.repo.print(&cat!(
                "(",
                at + 1,
                "/",
                count,
                ") ",
                self.wording.0,
                " ",
                what,
                self.wording.1,
                " [y,n,q,a,d",
                moves,
                more,
                ",p,?]? "
            ))?;
            match self.answers.next_record(b'\n')?.map(|line| line.trim_ascii().first().copied()) {
                None => return Ok(b'd'),
                Some(Some(answer @ (b'y' | b'n' | b'q' | b'a' | b'd'))) => return Ok(answer),
                Some(Some(b's')) if more.contains('s') => return Ok(b's'),
                Some(None) => {}
                Some(Some(b's')) => say!(self.repo, "Sorry, cannot split this hunk"),
                Some(Some(other)) => {
                    say!(self.repo, "The answer '", other as char, "' is not supported here: use y, n, q, a, d or s")
                }
            }
        }
    }

    /// The old version with the chosen hunks, or if `undoes` the new one without them.
    fn choose(&mut self, change: &Change, undoes: bool) -> Result<Version> {
        let (repo, texts) = (self.repo, self.repo.both_contents(change)?);
        let [kept, taken] = if undoes { [change.new, change.old] } else { [change.old, change.new] };
        if self.has_quit || change.status == b'U' || repo.is_binary_diff(&change.path, &texts)? {
            return Ok(kept);
        }
        let (old, new, functions) = (lines(&texts[0]), lines(&texts[1]), Functions::of(repo, &change.path)?);
        let patch = DiffOptions::default().file_patch(repo, change)?;
        let mut hunks = DiffOptions::default().hunks(repo, &old, &new, &functions)?;
        if change.status != b'M' || hunks.is_empty() {
            repo.print(&patch)?;
            let answer = self.ask(
                (0, 1),
                match change.status {
                    b'A' => "addition",
                    b'D' => "deletion",
                    _ => "mode change",
                },
                "",
            )?;
            self.has_quit = answer == b'q';
            say!(repo);
            return Ok(if b"ya".contains(&answer) { repo.stored(taken, &texts[usize::from(!undoes)])? } else { kept });
        }
        repo.print(&patch[..patch.find("\n@@ ").map_or(0, |end| end + 1)])?;
        let (mut text, mut copied, mut at, mut answer, mut is_split) = (Vec::new(), 0, 0, b'y', false);
        while let Some(hunk) = hunks.get(at) {
            if b"yns".contains(&answer) {
                let heading =
                    old[..hunk.old.start].iter().rev().find_map(|line| functions.heading(line)).filter(|_| !is_split);
                let mut shown = cat!(hunk.title(), heading.map(|text| cat!(" ", text)), "\n");
                hunk.push_lines(&mut shown, &old, &new);
                repo.print(&shown)?;
                answer = self.ask((at, hunks.len()), "this hunk", if hunk.edits.len() > 1 { ",s,e" } else { ",e" })?;
            }
            if answer == b's' {
                say!(repo, "Split into ", hunk.edits.len(), " hunks.");
                let pieces = split(hunk);
                hunks.splice(at..=at, pieces);
                is_split = true;
                continue;
            }
            for edit in hunk.edits.iter().filter(|_| b"ya".contains(&answer) != undoes) {
                put!(text, old[copied..edit.old.start].concat(), new[edit.new.clone()].concat());
                copied = edit.old.end;
            }
            at += 1;
        }
        self.has_quit = answer == b'q';
        say!(repo);
        repo.stored(kept, &cat!(text, old[copied..].concat()))
    }

    /// What each file becomes, if it is not what it was.
    fn choose_all(&mut self, changes: &[Change], undoes: bool) -> Result<Vec<Entry>> {
        if changes.is_empty() {
            tell!(self.repo, "No changes.");
        }
        let mut chosen = Vec::new();
        for change in changes {
            let version = self.choose(change, undoes)?;
            chosen.extend(
                (version != if undoes { change.new } else { change.old }).then(|| Entry::new(&change.path, version)),
            );
        }
        Ok(chosen)
    }
}

impl Repo {
    /// `version` with other contents, which are stored.
    fn stored(&self, version: Version, data: &[u8]) -> Result<Version> {
        Ok(if version.mode.kind() == Kind::Blob && version.exists() {
            Version { id: self.store.write(Kind::Blob, data)?, ..version }
        } else {
            version
        })
    }
}

pub fn stage_in(repo: &Repo, index: &mut Index, paths: &Pathspec) -> Result {
    let chosen = Session::new(repo, ("Stage", ""))?.choose_all(&repo.unstaged_changes(index, paths)?, false)?;
    index.update(chosen);
    Ok(())
}

pub fn stage(repo: &Repo, paths: &Pathspec) -> Result<u8> {
    let mut index = repo.lock_index()?;
    stage_in(repo, &mut index, paths).and_then(|()| index.save(repo)).map(|()| 0)
}

pub fn restore(repo: &Repo, paths: &Pathspec, how: &Restore) -> Result<u8> {
    let mut index = repo.lock_index()?;
    let (changes, wording) = match (how.source, how.to_files) {
        (Some(tree), false) => (repo.staged_changes(tree, &index, paths)?, ("Unstage", "")),
        (Some(tree), true) => (
            repo.working_changes(tree, &mut index, paths)?,
            ("Discard", if how.to_index { " from index and worktree" } else { " from worktree" }),
        ),
        (None, _) => (repo.unstaged_changes(&mut index, paths)?, ("Discard", " from worktree")),
    };
    let mut chosen = Session::new(repo, wording)?.choose_all(&changes, true)?;
    if how.to_files {
        repo.write_entries(&mut chosen)?;
    }
    index.entries.iter_mut().for_each(|entry| entry.is_verified = false);
    index.update(if how.to_index { chosen } else { Vec::new() });
    index.save(repo).map(|()| 0)
}

/// `base` with the hunks of the work tree that are chosen.
pub fn choose_for_stash(repo: &Repo, base: Id, paths: &Pathspec) -> Result<Id> {
    let chosen = Session::new(repo, ("Stash", ""))?
        .choose_all(&repo.working_changes(base, &mut repo.index()?, paths)?, false)?;
    repo.edit_tree(base, &chosen.iter().map(|entry| (&entry.path[..], entry.version)).collect::<Vec<_>>())
}
