//! `--patch`: choosing hunks by answers on standard input.

mod undo;

use std::ops::Range;

use sunaba_diff::git::Hunk;
use sunaba_text::regex::{Dialect, Regex};

pub use self::undo::restore;
use crate::diff::functions::Functions;
use crate::diff::line_edits;
use crate::diff::options::DiffOptions;
use crate::prelude::*;

const MOVES: [(&str, &str); 8] = [
    ("j", "leave this hunk undecided, see next undecided hunk"),
    ("J", "leave this hunk undecided, see next hunk"),
    ("k", "leave this hunk undecided, see previous undecided hunk"),
    ("K", "leave this hunk undecided, see previous hunk"),
    ("g", "select a hunk to go to"),
    ("/", "search for a hunk matching the given regex"),
    ("s", "split the current hunk into smaller hunks"),
    ("e", "manually edit the current hunk"),
];

struct Session<'r> {
    repo: &'r Repo,
    answers: sunaba_process::Reader<'r>,
    /// Such as "Stage", and what follows the object in the question.
    wording: (&'static str, &'static str),
    /// For the head of each file's patch.
    diff: DiffOptions,
    has_quit: bool,
}

/// One question about a file.
#[derive(Default)]
struct Piece {
    /// Such as "this hunk" or "deletion".
    what: &'static str,
    text: Vec<u8>,
    hunk: Option<Hunk>,
    /// What taking it does: lines of the version that is kept, and what replaces them.
    replacements: Vec<(Range<usize>, Vec<u8>)>,
    is_taken: Option<bool>,
}

/// What the answers about a file come to.
struct Choice {
    /// The old version with the chosen hunks, or when undoing the new one without them.
    version: Version,
    taken: Vec<Piece>,
}

/// The lines of a file's two versions. If `undoes`, taking a hunk leads from the new one to the old.
struct Sides<'a> {
    lines: [Vec<&'a [u8]>; 2],
    undoes: bool,
}

impl Sides<'_> {
    fn piece(&self, hunk: Hunk, heading: Option<&[u8]>) -> Piece {
        let [old, new] = &self.lines;
        let mut text = cat!(hunk.title(), heading.map(|text| cat!(" ", text)), "\n");
        hunk.push_lines(&mut text, old, new);
        let replacements = hunk.edits.iter().cloned().map(|edit| {
            if self.undoes { (edit.new, old[edit.old].concat()) } else { (edit.old, new[edit.new].concat()) }
        });
        Piece { what: "this hunk", text, replacements: replacements.collect(), hunk: Some(hunk), is_taken: None }
    }

    /// One piece for each of the edits of `hunk`, with all the context up to the next.
    fn split(&self, hunk: &Hunk, heading: Option<&[u8]>) -> Vec<Piece> {
        let piece = |at: usize| {
            let (before, after) = (at.checked_sub(1).map(|before| &hunk.edits[before]), hunk.edits.get(at + 1));
            let old =
                before.map_or(hunk.old.start, |edit| edit.old.end)..after.map_or(hunk.old.end, |edit| edit.old.start);
            let new =
                before.map_or(hunk.new.start, |edit| edit.new.end)..after.map_or(hunk.new.end, |edit| edit.new.start);
            self.piece(Hunk { old, new, edits: vec![hunk.edits[at].clone()] }, heading.filter(|_| at == 0))
        };
        (0..hunk.edits.len()).map(piece).collect()
    }

    /// Lets the editor change what `piece` does. Says whether there is still a hunk.
    fn edit(&self, repo: &Repo, piece: &mut Piece) -> Result<bool> {
        let Some(hunk) = &piece.hunk else { return Ok(false) };
        let offered =
            cat!(repo.commented(b"Manual hunk edit mode: a line that starts with a space is context."), piece.text);
        let (edited, mark) = (repo.edit_state("addp-hunk-edit.diff", &offered)?, repo.comment_mark());
        repo.remove_state("addp-hunk-edit.diff")?;
        let (mut sides, mut last) = ([Vec::new(), Vec::new()], 0..0);
        // `last` is the sides that a line belongs to: the old for `-`, the new for `+`, both for context. A `\` line
        // takes the newline off the line before it, on the same sides.
        for line in edited
            .lines_with_terminator()
            .filter(|line| !line.starts_with(mark.as_bytes()) && !line.starts_with(b"@@ "))
        {
            match line[0] {
                b'\\' => sides[last.clone()].iter_mut().for_each(|side| _ = side.pop()),
                sign => {
                    last = usize::from(sign == b'+')..2 - usize::from(sign == b'-');
                    sides[last.clone()].iter_mut().for_each(|side| side.extend(&line[usize::from(sign != b'\n')..]));
                }
            }
        }
        if sides.iter().all(Vec::is_empty) {
            return Ok(false);
        }
        let (kept, range) = if self.undoes { (1, &hunk.new) } else { (0, &hunk.old) };
        let (before, after) = (&self.lines[kept][range.clone()], lines(&sides[1 - kept]));
        if before.concat() != sides[kept] {
            fail!(1, "your edited hunk does not apply");
        }
        // The halves of a split hunk share context. So only the lines that differ are replaced, or they would overlap.
        let edits = line_edits(repo, before, &after, Default::default())?.into_iter();
        piece.replacements = edits
            .map(|edit| (range.start + edit.old.start..range.start + edit.old.end, after[edit.new].concat()))
            .collect();
        Ok(true)
    }
}

impl<'r> Session<'r> {
    fn new(repo: &'r Repo, wording: (&'static str, &'static str)) -> Result<Self> {
        Ok(Self { repo, answers: repo.process.input(b"-")?, wording, diff: DiffOptions::default(), has_quit: false })
    }

    fn explain(&self, offered: &str) -> Result {
        let (repo, verb, place) = (self.repo, self.wording.0.to_lowercase(), self.wording.1);
        say!(repo, "y - ", verb, " this hunk", place, "\nn - do not ", verb, " this hunk", place);
        say!(repo, "q - quit; do not ", verb, " this hunk or any of the remaining ones");
        say!(repo, "a - ", verb, " this hunk and all later hunks in the file");
        say!(repo, "d - do not ", verb, " this hunk or any of the later hunks in the file");
        for (key, meaning) in MOVES.iter().filter(|known| offered.contains(known.0)) {
            say!(repo, key, " - ", meaning);
        }
        repo.print(b"p - print the current hunk, 'P' to use the pager\n? - print help\n")
    }

    /// Asks about each piece, until all are decided or the answers end.
    fn ask(&mut self, sides: &Sides, pieces: &mut Vec<Piece>) -> Result {
        let (repo, mut at, mut shown) = (self.repo, 0, None);
        while pieces.iter().any(|piece| piece.is_taken.is_none()) && !self.has_quit {
            let (count, is_open) = (pieces.len(), |at: &usize| pieces[*at].is_taken.is_none());
            let (previous, next, piece) = ((0..at).rfind(is_open), (at + 1..count).find(is_open), &pieces[at]);
            if shown.replace(at) != Some(at) {
                repo.print(&piece.text)?;
            }
            let splittable = piece.hunk.clone().filter(|hunk| hunk.edits.len() > 1);
            let offers = [
                (previous.is_some(), ",k"),
                (at > 0, ",K"),
                (next.is_some(), ",j"),
                (at + 1 < count, ",J"),
                (count > 1, ",g,/"),
                (splittable.is_some(), ",s"),
                (piece.hunk.is_some(), ",e"),
            ];
            let offered: String = offers.iter().filter(|offer| offer.0).map(|offer| offer.1).collect();
            let (verb, place) = self.wording;
            repo.print(&cat!(
                "(",
                at + 1,
                "/",
                count,
                ") ",
                verb,
                " ",
                piece.what,
                place,
                " [y,n,q,a,d",
                offered,
                ",p,?]? "
            ))?;
            repo.flush()?;
            let Some(answer) = self.answers.next_record(b'\n')?.map(|line| line.trim_ascii().to_vec()) else { break };
            let go = |to: Option<usize>, why: &str| to.map_or_else(|| repo.print(&cat!(why, "\n")).map(|()| at), Ok);
            match &answer[..] {
                [] => {}
                [key @ (b'y' | b'Y' | b'n' | b'N')] => {
                    pieces[at].is_taken = Some(key.eq_ignore_ascii_case(&b'y'));
                    at = next.unwrap_or(0);
                }
                [key @ (b'a' | b'd' | b'q' | b'A' | b'D' | b'Q')] => {
                    let key = key.to_ascii_lowercase();
                    pieces[at..].iter_mut().for_each(|piece| _ = piece.is_taken.get_or_insert(key == b'a'));
                    (at, self.has_quit) = (0, key == b'q');
                }
                b"k" => at = go(previous, "No previous hunk")?,
                b"K" => at = go(at.checked_sub(1), "No previous hunk")?,
                b"j" => at = go(next, "No next hunk")?,
                b"J" => at = go(Some(at + 1).filter(|&to| to < count), "No next hunk")?,
                [b'g', digits @ ..] if !digits.is_empty() => {
                    let to =
                        number::<usize>(digits.trim_ascii()).and_then(|to| to.checked_sub(1)).filter(|&to| to < count);
                    at = go(to, &format!("Sorry, only {count} hunks available."))?;
                }
                [b'/', pattern @ ..] if !pattern.is_empty() => {
                    let regex = Regex::new(pattern, Dialect::Extended)?;
                    let found = (at..count).chain(0..at).find(|&to| regex.is_match(&pieces[to].text).unwrap_or(false));
                    at = go(found, "No hunk matches the given pattern")?;
                }
                b"s" => match splittable {
                    Some(hunk) => {
                        say!(repo, "Split into ", hunk.edits.len(), " hunks.");
                        let title = first_line(&piece.text).to_vec();
                        pieces.splice(at..=at, sides.split(&hunk, title.split_once_str(" @@ ").map(|parts| parts.1)));
                        shown = None;
                    }
                    None => say!(repo, "Sorry, cannot split this hunk"),
                },
                b"e" if piece.hunk.is_none() => say!(repo, "Sorry, cannot edit this hunk"),
                b"e" => {
                    // An edit that does not apply is reported, and the same hunk is asked about again.
                    if sides.edit(repo, &mut pieces[at]).unwrap_or_else(|error| repo.complain(&error) == 0) {
                        (pieces[at].is_taken, at) = (Some(true), next.unwrap_or(0));
                    }
                }
                b"p" | b"P" => shown = None,
                b"?" => self.explain(&offered)?,
                [_] => say!(repo, "Unknown command '", answer, "' (use '?' for help)"),
                _ => say!(repo, "Only one letter is expected, got '", answer, "'"),
            }
        }
        Ok(())
    }

    /// Nothing if there was nothing to ask.
    fn choose(&mut self, change: &Change, undoes: bool) -> Result<Option<Choice>> {
        let (repo, texts) = (self.repo, self.repo.both_contents(change)?);
        let [kept, other] = if undoes { [change.new, change.old] } else { [change.old, change.new] };
        if self.has_quit || change.status == b'U' || repo.is_binary_diff(&change.path, &texts)? {
            return Ok(None);
        }
        let (sides, functions) =
            (Sides { lines: [lines(&texts[0]), lines(&texts[1])], undoes }, Functions::of(repo, &change.path)?);
        let patch = self.diff.file_patch(repo, change)?;
        // The lines of a new file are a hunk that can be edited.
        let is_addition = change.status == b'A' && change.new.mode.is_regular() && !texts[1].is_empty();
        if change.status != b'M' && !is_addition {
            let what = if change.status == b'D' { "deletion" } else { "addition" };
            let mut whole = vec![Piece { what, text: patch, ..Piece::default() }];
            self.ask(&sides, &mut whole)?;
            whole.retain(|piece| piece.is_taken == Some(true));
            let version = if whole.is_empty() { kept } else { repo.stored(other, &texts[usize::from(!undoes)])? };
            return Ok(Some(Choice { version, taken: whole }));
        }
        let head = patch.lines_with_terminator().take_while(|line| !line.starts_with(b"@@ "));
        let (modes, head): (Vec<_>, Vec<_>) =
            head.partition(|line| line.starts_with(b"old mode ") || line.starts_with(b"new mode "));
        repo.print(&head.concat())?;
        let mut pieces = Vec::from_iter((!modes.is_empty()).then(|| Piece {
            what: "mode change",
            text: modes.concat(),
            ..Piece::default()
        }));
        for hunk in DiffOptions::configured(repo)?.hunks(repo, &sides.lines[0], &sides.lines[1], &functions)? {
            let heading = sides.lines[0][..hunk.old.start].iter().rev().find_map(|line| functions.heading(line));
            pieces
                .push(Piece { what: if is_addition { "addition" } else { "this hunk" }, ..sides.piece(hunk, heading) });
        }
        self.ask(&sides, &mut pieces)?;
        pieces.retain(|piece| piece.is_taken == Some(true));
        if pieces.is_empty() || kept.mode == Mode::Submodule {
            return Ok(Some(Choice { version: if pieces.is_empty() { kept } else { other }, taken: pieces }));
        }
        let (base, mut text, mut copied) = (&sides.lines[usize::from(undoes)], Vec::new(), 0);
        for (range, replacement) in pieces.iter().flat_map(|piece| &piece.replacements) {
            let Some(between) = base.get(copied..range.start) else {
                fail!(1, "the edited hunks of '", change.path, "' overlap")
            };
            put!(text, between.concat(), replacement);
            copied = range.end;
        }
        // The only piece here without a hunk is the change of mode.
        let mode =
            if !kept.exists() || pieces.iter().any(|piece| piece.hunk.is_none()) { other.mode } else { kept.mode };
        put!(text, base[copied..].concat());
        let version = if is_addition && undoes && text.is_empty() {
            other
        } else {
            repo.stored(Version { mode, ..kept }, &text)?
        };
        Ok(Some(Choice { version, taken: pieces }))
    }

    /// Asks about each file, and calls `settle` for those of which something was taken.
    fn go_through(
        &mut self,
        changes: &[Change],
        undoes: bool,
        mut settle: impl FnMut(&mut Self, &Change, Choice) -> Result,
    ) -> Result {
        if changes.is_empty() {
            say!(self.repo, "No changes.");
        }
        for change in changes {
            let Some(choice) = self.choose(change, undoes)? else { continue };
            if choice.version != if undoes { change.new } else { change.old } {
                settle(self, change, choice)?;
            }
            say!(self.repo);
        }
        Ok(())
    }

    /// What each file becomes, if it is not what it was.
    fn choose_all(&mut self, changes: &[Change]) -> Result<Vec<Entry>> {
        let mut chosen = Vec::new();
        self.go_through(changes, false, |_, change, choice| {
            chosen.push(Entry::new(&change.path, choice.version));
            Ok(())
        })?;
        Ok(chosen)
    }

    /// The end of the answers is a no.
    fn confirm(&mut self, question: &str) -> Result<bool> {
        loop {
            self.repo.print(question.as_bytes()).and_then(|()| self.repo.flush())?;
            let Some(answer) = self.answers.next_record(b'\n')? else { return Ok(false) };
            if let Some(key @ (b'y' | b'n')) = answer.first().map(u8::to_ascii_lowercase) {
                return Ok(key == b'y');
            }
        }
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
    let chosen = Session::new(repo, ("Stage", ""))?.choose_all(&repo.unstaged_changes(index, paths)?)?;
    index.update(chosen);
    Ok(())
}

pub fn stage(repo: &Repo, paths: &Pathspec) -> Result<u8> {
    let mut index = repo.lock_index()?;
    stage_in(repo, &mut index, paths).and_then(|()| index.save(repo)).map(|()| 0)
}

/// `base` with the hunks of the work tree that are chosen.
pub fn choose_for_stash(repo: &Repo, base: Id, paths: &Pathspec) -> Result<Id> {
    let chosen =
        Session::new(repo, ("Stash", ""))?.choose_all(&repo.working_changes(base, &mut repo.index()?, paths)?)?;
    repo.edit_tree(base, &chosen.iter().map(|entry| (&entry.path[..], entry.version)).collect::<Vec<_>>())
}
