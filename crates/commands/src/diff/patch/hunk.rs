//! One hunk of a patch, whichever format it came in, and how it is written to a reject file.

use std::io::Write;
use std::ops::Range;

use sunaba_diff::patch::unified_range;

use crate::diff::hunks::first_last;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Unified,
    Context,
    Normal,
}

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    /// A space for context; otherwise `-`, `+` or `!`.
    pub mark: u8,
    /// Without its newline.
    pub text: &'a [u8],
    pub newline: bool,
}

impl Line<'_> {
    pub fn is_context(&self) -> bool {
        self.mark == b' '
    }

    pub fn push(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.text);
        out.extend(self.newline.then_some(b'\n'));
    }
}

#[derive(Default)]
pub(super) struct Hunk<'a> {
    /// How many lines come before it in the old and in the new file.
    pub starts: [isize; 2],
    /// The old and the new lines. Both have the same number of context lines.
    pub sides: [Vec<Line<'a>>; 2],
    /// What follows the line numbers.
    pub function: &'a [u8],
}

impl Hunk<'_> {
    pub fn reverse(&mut self) {
        self.starts.reverse();
        self.sides.reverse();
        for line in self.sides.iter_mut().flatten() {
            line.mark = match line.mark {
                b'-' => b'+',
                b'+' => b'-',
                other => other,
            };
        }
    }

    /// The changed old and new lines before each line of context, and after the last.
    pub fn gaps(&self) -> impl DoubleEndedIterator<Item = [&[Line<'_>]; 2]> {
        let [old, new] = self.sides.each_ref().map(|side| side.split(Line::is_context).collect::<Vec<_>>());
        old.into_iter().zip(new).map(<[_; 2]>::from)
    }

    /// The number of context lines before the first change and after the last.
    pub fn context(&self) -> [usize; 2] {
        let unchanged = |[old, new]: &[&[Line]; 2]| old.is_empty() && new.is_empty();
        [self.gaps().take_while(unchanged).count(), self.gaps().rev().take_while(unchanged).count()]
    }

    /// Appends the hunk, moved down by `shift` lines. `source` is the format that it came in.
    pub fn write(&self, out: &mut Vec<u8>, format: Format, source: Format, shift: isize) {
        let spans: [Range<usize>; 2] = [0, 1].map(|side| {
            let start = (self.starts[side] + shift).max(0) as usize;
            start..start + self.sides[side].len()
        });
        if format == Format::Unified {
            let _ = write!(out, "@@ -{} +{} @@", unified_range(&spans[0]), unified_range(&spans[1]));
            out.extend([self.function, b"\n"].concat());
            let mut context = self.sides[0].iter().filter(|line| line.is_context());
            for [old, new] in self.gaps() {
                for (mark, lines) in
                    [(b'-', old), (b'+', new), (b' ', context.next().map_or(&[], std::slice::from_ref))]
                {
                    for line in lines {
                        out.push(mark);
                        line.push(out);
                    }
                }
            }
            return;
        }
        out.extend([b"***************", self.function, b"\n"].concat());
        let ends = if source == Format::Normal { ["", " -----"] } else { [" ****", " ----"] };
        for (side, rule) in ["***", "---"].into_iter().enumerate() {
            let span = if spans[side].is_empty() { &(0..0) } else { &spans[side] };
            let _ = writeln!(out, "{rule} {}{}", first_last(span, ','), ends[side]);
            let mut context = self.sides[side].iter().filter(|line| line.is_context());
            for gap in self.gaps() {
                let replaces = source != Format::Normal && !gap[1 - side].is_empty();
                for line in gap[side].iter().chain(context.next()) {
                    out.extend([if replaces && !line.is_context() { b'!' } else { line.mark }, b' ']);
                    line.push(out);
                }
            }
        }
    }
}
