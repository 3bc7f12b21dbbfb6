//! `range-diff`.

use crate::diff::functions::Functions;
use crate::diff::options::DiffOptions;
use crate::history::pretty::{Pretty, Shown};
use crate::history::selection::{Order, Selection};
use crate::history::walk::Walk;
use crate::prelude::*;

pub const COMMANDS: &[Builtin] = &[Builtin {
    name: "range-diff",
    summary: "Compare two versions of a series of commits",
    usage: "range-diff [<options>] (<old-range> <new-range> | <old>...<new> | <base> <old> <new>) [-- <path>...]",
    needs: Needs::Repository,
    options: &["creation-factor= left-only right-only s|no-patch U|unified= no-color no-dual-color no-notes"],
    run,
}];

/// More than any real pairing costs.
const NEVER: i64 = 1 << 40;

/// A commit as text that holds no line numbers.
struct Patch {
    id: Id,
    text: Vec<u8>,
    /// Where its changes start in `text`.
    start: usize,
    /// Its place in the other series.
    partner: Option<usize>,
}

impl Patch {
    fn of(repo: &Repo, id: Id, paths: &Pathspec, with_notes: bool) -> Result<Self> {
        let (commit, options) =
            (repo.commit(id)?, DiffOptions { prefixes: Default::default(), ..DiffOptions::configured(repo)? });
        let old = repo.tree_of(commit.parents.first().copied())?;
        let changes = options.refine(repo, repo.diff_trees(old, commit.tree, paths)?, Some(old))?;
        let mut text =
            cat!(" ## Metadata ##\nAuthor: ", repo.mapped(commit.author())?.person(), "\n\n ## Commit message ##\n");
        for line in Pretty::default().body(repo, &Shown::new(commit))?.lines() {
            match line {
                b"Notes:" if with_notes => put!(text, "\n\n ## Notes ##\n"),
                b"Notes:" => break,
                _ => put!(text, line.starts_with(b"    ").then(|| cat!(line.trim_ascii_end(), "\n"))),
            }
        }
        let start = if changes.is_empty() { 0 } else { text.len() + 1 };
        for change in &changes {
            let (path, modes) = (&change.path, [change.old.mode, change.new.mode]);
            let name = match change.status {
                b'A' => cat!(path, " (new)"),
                b'D' => cat!(path, " (deleted)"),
                b'R' => cat!(change.old_path(), " => ", path),
                _ => path.clone(),
            };
            let has_new_mode = modes[0] != modes[1] && !modes.contains(&Mode::Absent);
            put!(
                text,
                "\n ## ",
                name,
                has_new_mode.then(|| cat!(" (mode change ", modes[0], " => ", modes[1], ")")),
                " ##\n"
            );
            let patch = options.file_patch(repo, change)?;
            let is_body = |line: &&[u8]| line.starts_with(b"@@ ") || line.starts_with(b"Binary files ");
            for line in patch.split_str("\n").skip_while(|line| !is_body(line)).filter(|line| !line.is_empty()) {
                match line.strip_prefix(b"@@ ").and_then(|rest| rest.split_once_str("@@")) {
                    Some((_, heading)) => {
                        put!(text, "@@", (!heading.is_empty()).then(|| cat!(" ", path, ":", heading)), "\n")
                    }
                    None => put!(text, (!b"+- ".contains(&line[0])).then_some(" "), line, "\n"),
                }
            }
        }
        Ok(Self { id, text, start, partner: None })
    }

    fn changes(&self) -> &[u8] {
        &self.text[self.start..]
    }

    /// The lines of the diff between two patches.
    fn distance(&self, repo: &Repo, other: &Self) -> Result<i64> {
        let options = DiffOptions { lines: Default::default(), ..DiffOptions::default() };
        let hunks = options.hunks(repo, &lines(self.changes()), &lines(other.changes()), &Functions::default())?;
        let added = hunks.iter().flat_map(|hunk| &hunk.edits).map(|edit| edit.new.len());
        Ok(hunks.iter().map(|hunk| 1 + hunk.old.len()).chain(added).sum::<usize>() as i64)
    }

    /// The cost of calling it new or gone.
    fn weight(&self, percent: i64) -> i64 {
        let count = if self.start == 0 { 0 } else { self.changes().lines().filter(|line| !line.is_empty()).count() };
        count as i64 * percent / 100
    }
}

/// For each column of a square table, the row that gives the least cost in all: the Hungarian method.
fn assign(repo: &Repo, costs: &[Vec<i64>]) -> Result<Vec<usize>> {
    let size = costs.len();
    // The extra column holds the row that is being placed.
    let (mut row_shifts, mut column_shifts, mut owners) = (vec![0; size], vec![0; size + 1], vec![None; size + 1]);
    for placed in 0..size {
        let (mut slack, mut came_from, mut is_reached) =
            (vec![i64::MAX; size + 1], vec![size; size], vec![false; size + 1]);
        let mut column = size;
        owners[size] = Some(placed);
        while let Some(row) = owners[column] {
            repo.process.check()?;
            is_reached[column] = true;
            for next in (0..size).filter(|&next| !is_reached[next]) {
                let cost = costs[row][next] - row_shifts[row] - column_shifts[next];
                if cost < slack[next] {
                    (slack[next], came_from[next]) = (cost, column);
                }
            }
            column = (0..size).filter(|&next| !is_reached[next]).min_by_key(|&next| slack[next]).unwrap_or(size);
            let step = slack[column];
            for at in 0..=size {
                match owners[at].filter(|_| is_reached[at]) {
                    Some(row) => {
                        (row_shifts[row], column_shifts[at]) = (row_shifts[row] + step, column_shifts[at] - step)
                    }
                    None => slack[at] -= step,
                }
            }
        }
        while column != size {
            owners[column] = owners[came_from[column]];
            column = came_from[column];
        }
    }
    Ok(owners[..size].iter().flatten().copied().collect())
}

/// Pairs equal patches, and then those that differ by less than `percent` of their sizes.
fn pair(repo: &Repo, old: &mut [Patch], new: &mut [Patch], percent: i64) -> Result {
    for (at, patch) in new.iter_mut().enumerate() {
        patch.partner = old.iter().rposition(|other| other.partner.is_none() && other.changes() == patch.changes());
        patch.partner.into_iter().for_each(|found| old[found].partner = Some(at));
    }
    let open = |series: &[Patch]| (0..series.len()).filter(|&at| series[at].partner.is_none()).collect::<Vec<_>>();
    let (left, right) = (open(old), open(new));
    let size = if left.is_empty() || right.is_empty() { 0 } else { left.len() + right.len() };
    repo.process.reserve(size.saturating_mul(size).saturating_mul(8))?;
    let cost = |row: usize, column: usize| match (left.get(row), right.get(column)) {
        (Some(&from), Some(&to)) => old[from].distance(repo, &new[to]),
        (Some(&from), None) => Ok(old[from].weight(percent).min(NEVER)),
        (None, Some(&to)) => Ok(new[to].weight(percent).min(NEVER)),
        (None, None) => Ok(0),
    };
    let costs = (0..size).map(|row| (0..size).map(|column| cost(row, column)).collect()).collect::<Result<Vec<_>>>()?;
    for (&to, row) in right.iter().zip(assign(repo, &costs)?) {
        if let Some(&from) = left.get(row) {
            (old[from].partner, new[to].partner) = (Some(to), Some(from));
        }
    }
    Ok(())
}

fn interdiff(repo: &Repo, args: &Args, old: &Patch, new: &Patch) -> Result {
    let (old, new, sections) = (lines(&old.text), lines(&new.text), Functions::matching("^ ## (.*) ##$\n^.?@@ (.*)$")?);
    let options =
        DiffOptions { context: args.number::<u16>("unified")?.map_or(3, usize::from), ..DiffOptions::default() };
    for hunk in options.hunks(repo, &old, &new, &sections)? {
        let heading = old[..hunk.old.start].iter().rev().find_map(|line| sections.heading(line));
        let mut text = cat!("@@", heading.map(|heading| cat!(" ", heading)), "\n");
        hunk.push_lines(&mut text, &old, &new);
        text.lines_with_terminator().try_for_each(|line| repo.print(&cat!("    ", line)))?;
    }
    Ok(())
}

fn series(repo: &Repo, args: &Args, range: &str, paths: &Pathspec) -> Result<Vec<Patch>> {
    let mut selection = Selection {
        reverse: true,
        order: Order::Date,
        max_parents: Some(1),
        paths: paths.clone(),
        ..Selection::default()
    };
    if !selection.add_word(repo, range.as_bytes(), false)? {
        fail!(255, "could not parse log for '", range, "'");
    }
    if !selection.starts.iter().any(|start| start.is_hidden) {
        return Err(args.misuse(&cat!("not a commit range: '", range, "'")));
    }
    Walk::new(repo, &selection)?.map(|id| Patch::of(repo, id?, paths, !args.has("no-notes"))).collect()
}

fn run(repo: &Repo, args: &Args) -> Result<u8> {
    args.exclusive("left-only right-only")?;
    let (words, count) = (args.words(), args.dashes().unwrap_or(args.operands().len()));
    let ranges = match (&words[..count], words.first().and_then(|first| first.split_once("..."))) {
        ([base, old, new], _) => [format!("{base}..{old}"), format!("{base}..{new}")],
        ([old, new], _) => [old.clone(), new.clone()],
        ([_], Some((old, new))) => [format!("{new}..{old}"), format!("{old}..{new}")],
        _ => return Err(args.misuse(b"need two commit ranges")),
    };
    let paths = repo.pathspec_or_all(&args.operands()[count..])?;
    let (mut old, mut new) = (series(repo, args, &ranges[0], &paths)?, series(repo, args, &ranges[1], &paths)?);
    pair(repo, &mut old, &mut new, args.number::<u16>("creation-factor")?.unwrap_or(60).into())?;

    let width = (1 + old.len().max(new.len())).to_string().len();
    let title = |from: Option<usize>, sign: &str, to: Option<usize>| {
        let sides = [from.map(|at| (at, old[at].id)), to.map(|at| (at, new[at].id))];
        let Some((_, id)) = sides[0].or(sides[1]) else { return Ok(()) };
        let [left, right] = sides.map(|side| match side {
            Some((at, id)) => repo.abbreviate(id).map(|name| format!("{:width$}:  {name}", at + 1)),
            None => repo.abbreviate(id).map(|name| format!("{:>width$}:  {}", "-", "-".repeat(name.len()))),
        });
        repo.print(&cat!(left?, " ", sign, " ", right?, " ", repo.commit(id)?.subject(), "\n"))
    };
    // The order is that of the new series. A commit that is gone comes as soon as all before it have been shown.
    let (mut from, mut to) = (0, 0);
    while from < old.len() || to < new.len() {
        match old.get(from).map(|patch| patch.partner) {
            Some(Some(partner)) if partner < to => from += 1,
            Some(None) => {
                title((!args.has("right-only")).then_some(from), "<", None)?;
                from += 1;
            }
            _ => {
                match new[to].partner {
                    None => title(None, ">", (!args.has("left-only")).then_some(to))?,
                    Some(partner) => {
                        title(Some(partner), if old[partner].text == new[to].text { "=" } else { "!" }, Some(to))?;
                        (!args.has("no-patch")).then(|| interdiff(repo, args, &old[partner], &new[to])).transpose()?;
                    }
                }
                to += 1;
            }
        }
    }
    Ok(0)
}
