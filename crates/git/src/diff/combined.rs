//! The diff of a merge against all its parents at once.

use super::functions::Functions;
use super::line_edits;
use super::options::DiffOptions;
use crate::color::paint;
use crate::prelude::*;

/// A line of the result, or its end. Sets of parents are bits.
#[derive(Clone, Default)]
struct Row<'a> {
    /// Lines that stood before it, each with the parents that had it.
    lost: Vec<(&'a [u8], u64)>,
    /// The parents that lack it.
    added: u64,
    /// Where in each parent a hunk that starts here would start.
    starts: Vec<usize>,
    is_shown: bool,
    /// It is leading context, so what was lost before it is not shown.
    is_lead_in: bool,
}

impl<'a> Row<'a> {
    /// Adds one parent's lost lines, sharing those that another has lost too.
    fn lose(&mut self, repo: &Repo, lines: &[&'a [u8]], parent: u64) -> Result {
        let known: Vec<&[u8]> = self.lost.iter().map(|lost| lost.0).collect();
        let edits = line_edits(repo, &known, lines, Default::default())?;
        self.lost.iter_mut().for_each(|lost| lost.1 |= parent);
        for edit in edits.into_iter().rev() {
            self.lost[edit.old.clone()].iter_mut().for_each(|lost| lost.1 &= !parent);
            self.lost.splice(edit.old.end..edit.old.end, lines[edit.new].iter().map(|&line| (line, parent)));
        }
        Ok(())
    }
}

/// A row that only has lost lines before it already serves as one line of context.
fn tail(rows: &[Row], end: usize) -> usize {
    end - usize::from(rows[end - 1].added == 0)
}

/// The groups of shown rows whose gaps are within `reach`.
fn groups(rows: &[Row], reach: impl Fn(usize) -> usize) -> Vec<std::ops::Range<usize>> {
    let mut groups: Vec<std::ops::Range<usize>> = Vec::new();
    for at in (0..rows.len()).filter(|&at| rows[at].is_shown) {
        match groups.last_mut() {
            Some(last) if at == last.end || at < reach(last.end) => last.end = at + 1,
            _ => groups.push(at..at + 1),
        }
    }
    groups
}

impl DiffOptions {
    fn combined_hunks(&self, repo: &Repo, parents: &[Rc<Vec<u8>>], result: &[u8], is_dense: bool) -> Result<Vec<u8>> {
        let new = lines(result);
        let mut rows = vec![Row::default(); new.len() + 1];
        for (number, parent) in parents.iter().enumerate() {
            let (old, bit) = (lines(parent), 1 << (number % 64));
            for edit in line_edits(repo, &old, &new, self.lines)? {
                rows[edit.new.start].lose(repo, &old[edit.old], bit)?;
                rows[edit.new].iter_mut().for_each(|row| row.added |= bit);
            }
            let mut line = 1;
            for row in &mut rows {
                row.starts.push(line);
                line += row.lost.iter().filter(|lost| lost.1 & bit != 0).count() + usize::from(row.added & bit == 0);
            }
        }
        rows.iter_mut().for_each(|row| row.is_shown = row.added != 0 || !row.lost.is_empty());
        let everyone = u64::MAX >> (64 - parents.len().min(64));
        for group in groups(&rows, |end| tail(&rows, end) + self.context).into_iter().filter(|_| is_dense) {
            let sets = rows[group.clone()].iter().flat_map(|row| row.lost.iter().map(|lost| lost.1).chain([row.added]));
            let sets: HashSet<u64> = sets.filter(|&set| set != 0).collect();
            if sets.len() == 1 && !sets.contains(&everyone) {
                rows[group].iter_mut().for_each(|row| row.is_shown = false);
            }
        }
        for group in groups(&rows, |end| end + self.context) {
            let end = (tail(&rows, group.end) + self.context).clamp(group.end, rows.len());
            for row in &mut rows[group.start.saturating_sub(self.context)..group.start] {
                (row.is_lead_in, row.is_shown) = (row.is_lead_in || !row.is_shown, true);
            }
            rows[group.start..end].iter_mut().for_each(|row| row.is_shown = true);
        }

        let (mut out, mut searched, marks) = (Vec::new(), 0, "@".repeat(parents.len() + 1));
        let signs = |set: u64, sign| {
            (0..parents.len()).map(|number| if set >> (number % 64) & 1 == 1 { sign } else { ' ' }).collect::<String>()
        };
        for hunk in groups(&rows, |_| 0) {
            let mut title = marks.clone();
            for (number, start) in rows[hunk.start].starts.iter().enumerate() {
                let end =
                    rows.get(hunk.end).map_or_else(|| parents[number].lines().count() + 1, |row| row.starts[number]);
                title += &format!(" -{start},{}", end - start);
            }
            put!(
                out,
                paint(
                    self.is_colored,
                    "36",
                    &format!("{title} +{},{} {marks}", hunk.start + 1, hunk.end.min(new.len()) - hunk.start)
                )
            );
            let heading = new[searched..hunk.start].iter().rev().find_map(|line| Functions::default().heading(line));
            // git drops the last character of these headings.
            let heading = heading.map(|text| text[..text.len().min(40)].trim_ascii_end()).filter(|text| text.len() > 1);
            put!(out, heading.map(|text| cat!(" ", text[..text.len() - 1])), "\n");
            searched = hunk.end.min(new.len());
            for at in hunk {
                for (line, set) in rows[at].lost.iter().filter(|_| !rows[at].is_lead_in) {
                    put!(out, paint(self.is_colored, "31", &cat!(signs(*set, '-'), chomp(line))), "\n");
                }
                if let Some(line) = new.get(at) {
                    put!(
                        out,
                        paint(
                            self.is_colored,
                            if rows[at].added == 0 { "" } else { "32" },
                            &cat!(signs(rows[at].added, '+'), chomp(line))
                        ),
                        "\n"
                    );
                }
            }
        }
        Ok(out)
    }

    /// One file. `result` holds its path and new version.
    pub fn combined_file(&self, repo: &Repo, parents: &[Version], result: &Change, is_dense: bool) -> Result<Vec<u8>> {
        let mut texts = parents.iter().map(|&parent| repo.contents(parent)).collect::<Result<Vec<_>>>()?;
        texts.push(repo.new_contents(result)?);
        let is_binary = repo.is_binary_diff(&result.path, &texts)?;
        let body = if is_binary {
            cat!("Binary files differ\n")
        } else {
            self.combined_hunks(repo, &texts[..parents.len()], &texts[parents.len()], is_dense)?
        };
        let modes_differ = parents.iter().any(|parent| parent.mode != result.new.mode);
        if body.is_empty() && !modes_differ && !result.is_on_disk {
            return Ok(body);
        }
        let short = |id| repo.abbreviate_to(id, if self.full_index { Some(40) } else { None });
        let ids = parents.iter().map(|parent| short(parent.id)).collect::<Result<Vec<_>>>()?.join(",");
        let mut head = vec![cat!(if is_dense { "diff --cc " } else { "diff --combined " }, repo.quote(&result.path))];
        head.push(cat!("index ", ids, "..", short(if result.is_on_disk { Id::NULL } else { result.new.id })?));
        let (is_new, modes) = (
            !parents.iter().any(|parent| parent.exists()),
            parents.iter().map(|parent| cat!(parent.mode)).collect::<Vec<_>>().join(&b','),
        );
        head.extend(modes_differ.then(|| match result.new.mode {
            mode if is_new => cat!("new file mode ", mode),
            Mode::Absent => cat!("deleted file mode ", modes),
            mode => cat!("mode ", modes, "..", mode),
        }));
        for (mark, side, is_absent) in
            [("--- ", 0, is_new), ("+++ ", 1, !result.new.exists())].into_iter().filter(|_| !is_binary)
        {
            head.push(cat!(
                mark,
                if is_absent { cat!("/dev/null") } else { repo.quote(&cat!(self.prefixes[side], result.path)) }
            ));
        }
        Ok(head.iter().flat_map(|line| cat!(paint(self.is_colored, "1", line), "\n")).chain(body).collect())
    }

    /// The files that differ from every parent. Statistics are against the first.
    pub fn combined_trees(
        &self,
        repo: &Repo,
        parents: &[Id],
        tree: Id,
        paths: &Pathspec,
        is_dense: bool,
    ) -> Result<Vec<u8>> {
        let each = parents
            .iter()
            .map(|&parent| self.refine(repo, repo.diff_trees(parent, tree, paths)?, None))
            .collect::<Result<Vec<_>>>()?;
        let mut out = Self { patch: false, raw: false, only: None, ..self.clone() }.text(repo, &each[0])?;
        let mut needs_gap = self.counts_lines();
        for first in &each[0] {
            let found = each.iter().map(|changes| changes.iter().find(|change| change.path == first.path));
            let Some(changes) = found.collect::<Option<Vec<_>>>() else { continue };
            let versions: Vec<Version> = changes.iter().map(|change| change.old).collect();
            if self.raw {
                let sides = || versions.iter().chain([&first.new]);
                put!(out, ":".repeat(parents.len()), sides().flat_map(|side| cat!(side.mode, " ")).collect::<Vec<_>>());
                put!(
                    out,
                    sides().map(|side| repo.abbreviate_to(side.id, self.abbrev)).collect::<Result<Vec<_>>>()?.join(" "),
                    " "
                );
            }
            if self.raw || self.only == Some("name-status") {
                put!(
                    out,
                    changes.iter().map(|change| change.status).collect::<Vec<_>>(),
                    if self.nul { "\0" } else { "\t" }
                );
            }
            if self.raw || self.only.is_some_and(|only| only != "check") {
                out.extend(repo.listed(&first.path, self.nul));
            }
            if self.patch {
                put!(
                    out,
                    std::mem::take(&mut needs_gap).then_some("\n"),
                    self.combined_file(repo, &versions, first, is_dense)?
                );
            }
        }
        Ok(out)
    }
}
