//! Edits with their context, as a unified diff shows them.

use std::ops::Range;

use super::Edit;
use crate::patch::unified_range;

/// Edits that are shown together, and the lines that are shown with them.
#[derive(Clone)]
pub struct Hunk {
    /// The old lines.
    pub old: Range<usize>,
    /// The new lines.
    pub new: Range<usize>,
    /// What differs among them.
    pub edits: Vec<Edit>,
}

/// Gathers the edits between texts with `lengths` lines. Hunks at most `gap` lines apart are joined.
///
/// `context` gives the lines to show before and after each edit by its number, or nothing if it needs no hunk.
pub fn hunks(
    edits: &[Edit],
    lengths: [usize; 2],
    gap: usize,
    context: impl Fn(usize) -> Option<(usize, usize)>,
) -> Vec<Hunk> {
    let (mut hunks, mut first) = (Vec::<Hunk>::new(), 0);
    for (at, edit) in edits.iter().enumerate() {
        let Some((before, after)) = context(at) else { continue };
        let before = before.min(edit.old.start).min(edit.new.start);
        let after = after.min(lengths[0] - edit.old.end).min(lengths[1] - edit.new.end);
        if hunks.last().is_none_or(|last| last.old.end + gap < edit.old.start - before) {
            hunks.push(Hunk { old: edit.old.start - before..0, new: edit.new.start - before..0, edits: Vec::new() });
            first = at;
        }
        let last = hunks.len() - 1;
        (hunks[last].old.end, hunks[last].new.end) = (edit.old.end + after, edit.new.end + after);
        hunks[last].edits.extend_from_slice(&edits[std::mem::replace(&mut first, at + 1)..=at]);
    }
    hunks
}

/// Appends a line after its sign, with a remark if it has no newline.
pub fn push_line(out: &mut Vec<u8>, sign: char, line: &[u8]) {
    out.push(sign as u8);
    out.extend_from_slice(line);
    if !line.ends_with(b"\n") {
        out.extend_from_slice(b"\n\\ No newline at end of file\n");
    }
}

impl Hunk {
    /// Such as `@@ -1,3 +1,4 @@`.
    pub fn title(&self) -> String {
        format!("@@ -{} +{} @@", unified_range(&self.old), unified_range(&self.new))
    }

    /// Appends its lines.
    pub fn push_lines(&self, out: &mut Vec<u8>, old: &[&[u8]], new: &[&[u8]]) {
        let mut push = |sign, lines: &[&[u8]]| lines.iter().for_each(|line| push_line(out, sign, line));
        let mut at = self.new.start;
        for edit in &self.edits {
            push(' ', &new[std::mem::replace(&mut at, edit.new.end)..edit.new.start]);
            push('-', &old[edit.old.clone()]);
            push('+', &new[edit.new.clone()]);
        }
        push(' ', &new[at..self.new.end]);
    }
}
