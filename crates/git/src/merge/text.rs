//! Merges two versions of a text that come from a third.

use std::ops::Range;

use super::MergeOptions;
use crate::diff::line_edits;
use crate::prelude::*;
use crate::work::attributes::State;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Style {
    #[default]
    Merge,
    Diff3,
    ZealousDiff3,
}

impl Style {
    pub fn parse(name: &[u8]) -> Result<Self> {
        Ok(match name {
            b"merge" => Self::Merge,
            b"diff3" => Self::Diff3,
            b"zdiff3" => Self::ZealousDiff3,
            _ => die!("unknown style '", name, "' given for 'merge.conflictstyle'"),
        })
    }

    pub fn configured(repo: &Repo) -> Result<Self> {
        Self::parse(repo.config().get("merge.conflictstyle").unwrap_or(b"merge"))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Favor {
    Ours,
    Theirs,
    Both,
}

/// Lines of the base, ours and theirs, and which to take: `None` in a conflict.
#[derive(Clone)]
struct Region {
    spans: [Range<usize>; 3],
    take: Option<Favor>,
}

/// The places where either side has changed. Changes that touch are one region.
fn regions(repo: &Repo, texts: &[Vec<&[u8]>; 3], options: &MergeOptions) -> Result<Vec<Region>> {
    let edits = [
        line_edits(repo, &texts[0], &texts[1], options.lines)?,
        line_edits(repo, &texts[0], &texts[2], options.lines)?,
    ];
    let mut sides = edits.each_ref().map(|edits| edits.iter().peekable());
    let (mut regions, mut shifts) = (Vec::new(), [0; 2]);
    while let Some(start) = sides.iter_mut().filter_map(|side| side.peek().map(|edit| edit.old.start)).min() {
        let (before, mut end, mut has_changed) = (shifts, start, [false; 2]);
        while let Some((side, edit)) =
            (0..2).find_map(|side| Some((side, sides[side].next_if(|edit| edit.old.start <= end)?)))
        {
            (end, has_changed[side], shifts[side]) =
                (end.max(edit.old.end), true, edit.new.end as isize - edit.old.end as isize);
        }
        let [ours, theirs] =
            [0, 1].map(|side| start.saturating_add_signed(before[side])..end.saturating_add_signed(shifts[side]));
        let keys = |side: usize, span: &Range<usize>| {
            texts[side][span.clone()].iter().map(|line| options.lines.ignore.key(line))
        };
        let take = match has_changed {
            [true, false] => Some(Favor::Ours),
            [false, true] => Some(Favor::Theirs),
            _ if keys(1, &ours).eq(keys(2, &theirs)) => continue,
            _ => None,
        };
        regions.push(Region { spans: [start..end, ours, theirs], take });
    }
    Ok(regions)
}

/// Takes what both sides agree on out of each conflict, but for three lines or fewer between two.
fn narrow(repo: &Repo, texts: &[Vec<&[u8]>; 3], regions: Vec<Region>, options: &MergeOptions) -> Result<Vec<Region>> {
    let mut narrowed = Vec::new();
    for region in regions {
        let [base, ours, theirs] = region.spans.clone();
        let (left, right) = (&texts[1][ours.clone()], &texts[2][theirs.clone()]);
        if region.take.is_some() || options.style == Style::Diff3 {
            narrowed.push(region);
        } else if options.style == Style::ZealousDiff3 {
            let head = left.iter().zip(right).take_while(|(a, b)| a == b).count();
            let tail = left[head..].iter().rev().zip(right[head..].iter().rev()).take_while(|(a, b)| a == b).count();
            narrowed.push(Region {
                spans: [base, ours.start + head..ours.end - tail, theirs.start + head..theirs.end - tail],
                take: None,
            });
        } else {
            for edit in line_edits(repo, left, right, options.lines)? {
                let spans = [
                    base.clone(),
                    ours.start + edit.old.start..ours.start + edit.old.end,
                    theirs.start + edit.new.start..theirs.start + edit.new.end,
                ];
                match narrowed.last_mut() {
                    Some(Region { spans: last, take: None }) if spans[1].start - last[1].end <= 3 => {
                        (last[1].end, last[2].end) = (spans[1].end, spans[2].end)
                    }
                    _ => narrowed.push(Region { spans, take: None }),
                }
            }
        }
    }
    Ok(narrowed)
}

/// The merged text, with markers `width` long, and the number of conflicts.
pub fn merge_texts(repo: &Repo, data: [&[u8]; 3], options: &MergeOptions, width: usize) -> Result<(Vec<u8>, usize)> {
    let texts = data.map(lines);
    let (mut out, mut at, mut conflicts) = (Vec::new(), 0, 0);
    for Region { spans, take } in narrow(repo, &texts, regions(repo, &texts, options)?, options)? {
        repo.process.check()?;
        out.extend(texts[1][at..spans[1].start].concat());
        at = spans[1].end;
        let is_crlf = |side: usize, line: usize| {
            texts[side].get(line).filter(|line| line.ends_with(b"\n")).map(|line| line.ends_with(b"\r\n"))
        };
        let near = |side: usize| is_crlf(side, spans[side].start.saturating_sub(1)) != Some(false);
        let newline = if near(1) && near(2) && is_crlf(0, 0) == Some(true) { "\r\n" } else { "\n" };
        let [base, ours, theirs] = [0, 1, 2].map(|side| texts[side][spans[side].clone()].concat());
        let ended = |text: &[u8]| cat!(text, text.last().is_some_and(|&last| last != b'\n').then_some(newline));
        let marker =
            |mark: &str, label: &[u8]| cat!(mark.repeat(width), (!label.is_empty()).then_some(" "), label, newline);
        match take.or(options.favor) {
            Some(Favor::Ours) => out.extend(ours),
            Some(Favor::Theirs) => out.extend(theirs),
            Some(Favor::Both) => put!(out, ended(&ours), theirs),
            None => {
                let base = (options.style != Style::Merge).then(|| cat!(marker("|", &options.labels[0]), ended(&base)));
                put!(
                    out,
                    marker("<", &options.labels[1]),
                    ended(&ours),
                    base,
                    marker("=", b""),
                    ended(&theirs),
                    marker(">", &options.labels[2])
                );
                conflicts += 1;
            }
        }
    }
    out.extend(texts[1][at..].concat());
    Ok((out, conflicts))
}

/// What came of merging one file.
pub struct MergedFile {
    pub data: Vec<u8>,
    pub is_clean: bool,
    pub is_binary: bool,
}

impl Repo {
    /// Merges the contents of `path` in the way that its attributes ask. `extra` lengthens the markers.
    pub fn merge_file(
        &self,
        path: &[u8],
        data: [&[u8]; 3],
        options: &MergeOptions,
        extra: usize,
    ) -> Result<MergedFile> {
        let found = self.attributes_of(path)?;
        let width =
            found.value("conflict-marker-size").and_then(|size| size.parse::<u8>().ok()).map_or(7, usize::from) + extra;
        if let Some(command) = found.value("merge").and_then(|name| self.config().text(&format!("merge.{name}.driver")))
        {
            let files = data.iter().map(|text| self.scratch_file(text)).collect::<Result<Vec<_>>>()?;
            let values = [
                ("%O", &files[0].path),
                ("%A", &files[1].path),
                ("%B", &files[2].path),
                ("%L", &cat!(width)),
                ("%P", &crate::text::shell_quote(path)),
            ];
            let command =
                values.iter().fold(command.into_bytes(), |command, (mark, value)| command.replace(mark, value));
            let is_clean = self.run_shell(&command, &[], Default::default())? == 0;
            return Ok(MergedFile { data: self.process.read_file(&files[1].path)?, is_clean, is_binary: false });
        }
        if *found.get("merge") == State::Unset
            || found.value("merge") == Some("binary")
            || data.iter().any(|text| is_binary(text))
        {
            let side = if options.depth > 0 { 0 } else { 1 + usize::from(options.favor == Some(Favor::Theirs)) };
            let is_clean = options.favor.is_some() || options.depth > 0;
            return Ok(MergedFile { data: data[side].to_vec(), is_clean, is_binary: true });
        }
        let favor = if found.value("merge") == Some("union") { Some(Favor::Both) } else { options.favor };
        let (data, conflicts) = merge_texts(self, data, &MergeOptions { favor, ..options.clone() }, width)?;
        Ok(MergedFile { data, is_clean: conflicts == 0, is_binary: false })
    }
}
