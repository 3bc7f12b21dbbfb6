//! `-L`: ranges of lines, and their history.

use std::ops::Range;

use sunaba_text::regex::{Dialect, Regex};

use super::log::Log;
use super::pretty::Shown;
use super::selection::{Order, Selection};
use super::walk::Walk;
use crate::color::paint;
use crate::diff::functions::Functions;
use crate::diff::{Edit, line_edits};
use crate::prelude::*;

/// Splits off one end of a range: a number, an offset or `/regex/`.
fn take_end(spec: &[u8]) -> (&[u8], &[u8]) {
    let start = usize::from(spec.starts_with(b"^"));
    let length = match spec.get(start) {
        Some(b'/') => (start + 1..spec.len())
            .find(|&at| spec[at] == b'/' && spec[at - 1] != b'\\')
            .map_or(spec.len(), |at| at + 1),
        _ => spec.iter().take_while(|byte| byte.is_ascii_digit() || b"+-".contains(byte)).count(),
    };
    spec.split_at(length)
}

/// The range and the file of `RANGE:FILE`.
fn split_file(spec: &[u8]) -> Option<(&[u8], &[u8])> {
    let rest = match spec.strip_prefix(b":") {
        Some(name) => &name[name.find_byte(b':')?..],
        None => Some(take_end(spec).1).map(|rest| rest.strip_prefix(b",").map_or(rest, |end| take_end(end).1))?,
    };
    Some((&spec[..spec.len() - rest.len()], rest.strip_prefix(b":").filter(|file| !file.is_empty())?))
}

/// The lines of `text` that `START,END` or `:FUNCTION` means. A search starts at line `from`.
pub fn parse_range(repo: &Repo, spec: &[u8], path: &[u8], text: &[&[u8]], from: usize) -> Result<Range<usize>> {
    let search = |pattern: &[u8], from: usize, accepts: &dyn Fn(&[u8]) -> bool| {
        let regex = Regex::new(pattern, Dialect::Basic)?;
        let found =
            (from..text.len()).find(|&at| regex.is_match(chomp(text[at])).unwrap_or(false) && accepts(text[at]));
        found.ok_or_else(|| fatal!("-L parameter '", pattern, "' starting at line ", from + 1, ": no match"))
    };
    let from = if spec.starts_with(b"^") { 0 } else { from };
    if let Some(name) = spec.strip_prefix(b":").or(spec.strip_prefix(b"^:")) {
        let functions = Functions::of(repo, path)?;
        let start = search(name, from, &|line| functions.heading(line).is_some())?;
        return Ok(
            start..(start + 1..text.len()).find(|&at| functions.heading(text[at]).is_some()).unwrap_or(text.len())
        );
    }
    let line = |end: &[u8], from: usize| match end.strip_prefix(b"^").unwrap_or(end).strip_prefix(b"/") {
        Some(pattern) => search(pattern.strip_suffix(b"/").unwrap_or(pattern), from, &|_| true),
        None => number::<usize>(end)
            .and_then(|number| number.checked_sub(1))
            .ok_or_else(|| fatal!("-L invalid line number: ", end)),
    };
    let (first, rest) = take_end(spec);
    let (last, rest) = take_end(rest.strip_prefix(b",").unwrap_or(rest));
    if !rest.is_empty() {
        fail!(129, "invalid -L argument '", spec, "'");
    }
    let start = if first.is_empty() { 0 } else { line(first, from)? };
    let end = match last {
        [] => text.len().saturating_sub(1).max(start),
        [b'+', count @ ..] => start.saturating_add(line(count, 0)?),
        [b'-', count @ ..] => start.saturating_sub(line(count, 0)?),
        _ => line(last, start + 1)?,
    };
    if start.min(end) >= text.len() {
        die!("file ", path, " has only ", counted(text.len(), "line"));
    }
    Ok(start.min(end)..start.max(end).saturating_add(1).min(text.len()))
}

/// Sorts ranges and joins those that touch.
pub fn normalized(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, last| (next.start <= last.end).then(|| last.end = last.end.max(next.end)).is_some());
    ranges
}

type Tracked = BTreeMap<Vec<u8>, Vec<Range<usize>>>;

fn touches(edit: &Edit, range: &Range<usize>) -> bool {
    edit.new.start < range.end && range.start < edit.new.end
}

/// Where `range` was before `edits`, with all of any edit that it touches.
fn before(range: &Range<usize>, edits: &[Edit]) -> Range<usize> {
    let shifted = |line: usize, last: Option<&Edit>| last.map_or(line, |edit| line - edit.new.end + edit.old.end);
    let start = match edits.iter().find(|edit| edit.new.contains(&range.start)) {
        Some(edit) => edit.old.start,
        None => shifted(range.start, edits.iter().rfind(|edit| edit.new.end <= range.start)),
    };
    let last = edits.iter().rfind(|edit| edit.new.start < range.end);
    start..shifted(range.end.max(last.map_or(0, |edit| edit.new.end)), last)
}

/// The tracked lines as `parent` has them, and the patch that `commit` makes to them.
fn step(
    repo: &Repo,
    commit: &Commit,
    parent: Option<Id>,
    tracked: &Tracked,
    is_colored: bool,
) -> Result<(Tracked, Vec<u8>)> {
    let (mut earlier, mut patch, old_tree) = (Tracked::new(), Vec::new(), repo.tree_of(parent)?);
    for (path, ranges) in tracked {
        let (mut old_path, mut old, new) =
            (path.clone(), repo.lookup(old_tree, path)?, repo.lookup(commit.tree, path)?);
        if old == new {
            earlier.insert(old_path, ranges.clone());
            continue;
        }
        if !old.mode.is_regular() {
            let rename = repo.renamed_from(old_tree, commit.tree, path)?;
            (old_path, old) = rename.unwrap_or((old_path, Version::ABSENT));
        }
        let texts = [repo.contents(old)?, repo.contents(new)?];
        let (old_lines, new_lines) = (lines(&texts[0]), lines(&texts[1]));
        let edits = line_edits(repo, &old_lines, &new_lines, sunaba_diff::git::Options::default())?;
        let mut hunks = Vec::new();
        for range in ranges.iter().filter(|range| edits.iter().any(|edit| touches(edit, range))) {
            let was = before(range, &edits);
            put!(
                hunks,
                "@@ -",
                was.start + usize::from(was.end > 0),
                ",",
                was.len(),
                " +",
                range.start + 1,
                ",",
                range.len(),
                " @@\n"
            );
            let mut print =
                |sign, text: &[&[u8]]| text.iter().for_each(|line| sunaba_diff::git::push_line(&mut hunks, sign, line));
            let mut at = range.start;
            for edit in edits.iter().filter(|edit| touches(edit, range)) {
                let start = edit.new.start.max(at);
                print(' ', &new_lines[at..start]);
                at = edit.new.end.min(range.end);
                print('-', &old_lines[edit.old.clone()]);
                print('+', &new_lines[start..at]);
            }
            print(' ', &new_lines[at..range.end]);
        }
        if !hunks.is_empty() {
            let from = if old.exists() { cat!("a/", old_path) } else { cat!("/dev/null") };
            for line in cat!("diff --git a/", old_path, " b/", path, "\n--- ", from, "\n+++ b/", path).lines() {
                put!(patch, paint(is_colored, "1", &line), "\n");
            }
            for line in hunks.lines_with_terminator() {
                let codes = [(b'@', "36"), (b'-', "31"), (b'+', "32")]
                    .iter()
                    .find(|known| known.0 == line[0])
                    .map(|known| known.1);
                put!(patch, paint(is_colored, codes.unwrap_or(""), &chomp(line)), "\n");
            }
        }
        earlier.insert(old_path, normalized(ranges.iter().map(|range| before(range, &edits)).collect()));
    }
    earlier.retain(|_, ranges| !ranges.is_empty());
    Ok((earlier, patch))
}

pub fn run(repo: &Repo, log: &mut Log, mut selection: Selection, specs: &[&[u8]], shows_patch: bool) -> Result {
    let [start] = &selection.starts.iter().filter(|start| !start.is_hidden).collect::<Vec<_>>()[..] else {
        die!("More than one commit to dig from")
    };
    let (tip, mut tracked) = (repo.peel(start.id)?, Tracked::new());
    for spec in specs {
        let (range, file) =
            split_file(spec).ok_or_else(|| fatal!("-L argument not 'start,end:file' or ':funcname:file': ", spec))?;
        let path = repo.tracked_path(file)?;
        let found = Some(repo.lookup(repo.node(tip)?.tree, &path)?).filter(|found| found.mode.is_regular());
        let text = repo.contents(found.ok_or_else(|| fatal!("There is no path ", path, " in the commit"))?)?;
        let ranges = tracked.entry(path.clone()).or_default();
        ranges.push(parse_range(repo, range, &path, &lines(&text), ranges.last().map_or(0, |last| last.end))?);
        *ranges = normalized(std::mem::take(ranges));
    }
    let (count, is_reversed, filters) =
        (selection.max_count.take().unwrap_or(usize::MAX), selection.reverse, selection.clone());
    let everything = Selection { starts: selection.starts, order: Order::Topological, ..Selection::default() };
    let (mut pending, mut found) = (HashMap::from_iter([(tip, tracked)]), Vec::new());
    for id in Walk::new(repo, &everything)? {
        let commit = repo.commit(id?)?;
        let Some(tracked) = pending.remove(&commit.id) else { continue };
        let parents = commit.parents.iter().copied().map(Some).chain(commit.parents.is_empty().then_some(None));
        let parents = parents.take(if filters.first_parent { 1 } else { usize::MAX });
        let mut steps = parents
            .map(|parent| Ok((parent, step(repo, &commit, parent, &tracked, log.diff.is_colored)?)))
            .collect::<Result<Vec<_>>>()?;
        if let Some(same) = steps.iter().position(|(_, (_, patch))| patch.is_empty()) {
            steps = vec![steps.swap_remove(same)];
        } else if filters.accepts(repo, commit.id)? {
            found.push((commit, if steps.len() == 1 { steps[0].1.1.clone() } else { Vec::new() }));
        }
        for (parent, (earlier, _)) in steps {
            for (parent, (path, ranges)) in earlier.into_iter().filter_map(|file| Some((parent?, file))) {
                let known: &mut Vec<_> = pending.entry(parent).or_default().entry(path).or_default();
                *known = normalized([std::mem::take(known), ranges].concat());
            }
        }
        if pending.is_empty() || found.len() >= count {
            break;
        }
    }
    if is_reversed {
        found.reverse();
    }
    let ids: Vec<Id> = found.iter().map(|found| found.0.id).collect();
    for (at, (commit, patch)) in found.into_iter().enumerate() {
        if let Some(graph) = &mut log.graph {
            let older = ids[at + 1..].iter().copied().filter(|&id| repo.is_ancestor(id, commit.id).unwrap_or(false));
            graph.advance(commit.id, repo.independent(&older.collect::<Vec<_>>())?, '*');
        }
        log.header(&Shown::new(commit), None)?;
        log.print_beside(&cat!(shows_patch.then(|| cat!("\n", patch))))?;
    }
    Ok(())
}
