//! The output styles that print changes only: normal, unified, context, ed and RCS.

use std::io::Write;
use std::ops::Range;

use sunaba_diff::patch::unified_range;
use sunaba_process::{Failure, Output};

use super::script::{Change, Script};
use super::settings::{Color, Settings, Style};
use super::{is_space, without_newline};

const SIDE_COLORS: [Color; 2] = [Color::Removed, Color::Added];
/// How much of a function's line is shown.
const FUNCTION_WIDTH: usize = 40;

pub(super) struct Printer<'a> {
    pub out: Output<'a>,
    pub settings: &'a Settings<'a>,
    pub script: &'a Script<'a>,
}

impl Printer<'_> {
    pub fn normal(&self) -> Result<(), Failure> {
        for change in self.script.shown() {
            let [old, new] = &change.spans;
            self.numbers(format_args!("{}{}{}", first_last(old, ','), letter(change), first_last(new, ',')), b"")?;
            self.lines(0, old.clone(), b'<', Some(Color::Removed))?;
            if letter(change) == 'c' {
                self.out.write_all(b"---\n")?;
            }
            self.lines(1, new.clone(), b'>', Some(Color::Added))?;
        }
        Ok(())
    }

    /// The styles that are commands for an editor.
    pub fn commands(&self) -> Result<(), Failure> {
        let (out, style) = (self.out, self.settings.style);
        let mut changes: Vec<_> = self.script.shown().collect();
        if style == Style::Ed {
            changes.reverse();
        }
        for change in changes {
            let [old, new] = &change.spans;
            match style {
                Style::Ed => writeln!(out, "{}{}", first_last(old, ','), letter(change))?,
                Style::ForwardEd => writeln!(out, "{}{}", letter(change), first_last(old, ' '))?,
                _ => {
                    if !old.is_empty() {
                        writeln!(out, "d{} {}", old.start + 1, old.len())?;
                    }
                    if !new.is_empty() {
                        writeln!(out, "a{} {}", old.end, new.len())?;
                    }
                }
            }
            let mut inserting = !new.is_empty();
            for line in &self.script.lines[1][new.clone()] {
                if !inserting {
                    out.write_all(b"a\n")?;
                }
                // A lone dot would end the insertion, so it goes in doubled and is then corrected.
                inserting = style != Style::Ed || *line != b".\n";
                out.append(|out| push_text(self.settings, out, if inserting { line } else { b"..\n.\ns/.//\n" }, b""))?;
            }
            if inserting && style != Style::Rcs {
                out.write_all(b".\n")?;
            }
        }
        Ok(())
    }

    pub fn with_context(&self) -> Result<(), Failure> {
        let context = self.settings.context;
        let near = |before: &Change, after: &Change| {
            after.spans[0].start - before.spans[0].end < if after.ignored { context } else { 2 * context + 1 }
        };
        let (mut function, mut searched) = (Vec::new(), 0);
        for hunk in self.script.changes.chunk_by(near).filter(|hunk| hunk.iter().any(|change| !change.ignored)) {
            let spans = [0, 1].map(|side| {
                let end = hunk[hunk.len() - 1].spans[side].end + context;
                hunk[0].spans[side].start.saturating_sub(context)..end.min(self.script.lines[side].len())
            });
            if let Some(regex) = &self.settings.function {
                for line in self.script.lines[0][searched..spans[0].start].iter().rev() {
                    if regex.is_match(without_newline(line)).map_err(Failure::new)? {
                        let text = line.iter().copied().skip_while(|&byte| is_space(byte)).take(FUNCTION_WIDTH);
                        function = [b" ", text.collect::<Vec<_>>().trim_ascii_end()].concat();
                        break;
                    }
                }
                searched = spans[0].start;
            }
            match self.settings.style {
                Style::Unified => self.unified(hunk, &spans, &function)?,
                _ => self.copied(hunk, &spans, &function)?,
            }
        }
        Ok(())
    }

    fn unified(&self, hunk: &[Change], [old, new]: &[Range<usize>; 2], function: &[u8]) -> Result<(), Failure> {
        self.numbers(format_args!("@@ -{} +{} @@", unified_range(old), unified_range(new)), function)?;
        let mut at = old.start;
        for Change { spans: [removed, added], .. } in hunk {
            self.lines(0, at..removed.start, b' ', None)?;
            self.lines(0, removed.clone(), b'-', Some(Color::Removed))?;
            self.lines(1, added.clone(), b'+', Some(Color::Added))?;
            at = removed.end;
        }
        self.lines(0, at..old.end, b' ', None)
    }

    fn copied(&self, hunk: &[Change], spans: &[Range<usize>; 2], function: &[u8]) -> Result<(), Failure> {
        self.out.write_line(&[b"***************", function].concat(), b'\n')?;
        for (side, rule) in ["***", "---"].into_iter().enumerate() {
            self.numbers(format_args!("{rule} {} {rule}{}", first_last(&spans[side], ','), &rule[..1]), b"")?;
            if hunk.iter().all(|change| change.spans[side].is_empty()) {
                continue;
            }
            let (mut at, color) = (spans[side].start, Some(SIDE_COLORS[side]));
            for change in hunk {
                self.lines(side, at..change.spans[side].start, b' ', color)?;
                let mark = if letter(change) == 'c' { b'!' } else { b"-+"[side] };
                self.lines(side, change.spans[side].clone(), mark, color)?;
                at = change.spans[side].end;
            }
            self.lines(side, at..spans[side].end, b' ', color)?;
        }
        Ok(())
    }

    fn numbers(&self, text: std::fmt::Arguments, after: &[u8]) -> Result<(), Failure> {
        self.out.append(|out| {
            self.settings.paint(out, Some(Color::Numbers), |out| _ = out.write_fmt(text));
            out.extend_from_slice(after);
            out.push(b'\n');
        })
    }

    fn lines(&self, side: usize, span: Range<usize>, mark: u8, color: Option<Color>) -> Result<(), Failure> {
        let settings = self.settings;
        let unified = settings.style == Style::Unified;
        let both = [mark, if settings.initial_tab { b'\t' } else { b' ' }];
        let prefix = match (unified, settings.initial_tab) {
            (true, false) => &both[..1],
            (true, true) if mark == b' ' => &both[1..],
            _ => &both[..],
        };
        for line in &self.script.lines[side][span] {
            self.out.append(|out| {
                settings.paint(out, color, |out| {
                    let bare = settings.suppress_blank && *line == b"\n";
                    out.extend_from_slice(if bare { prefix.trim_ascii_end() } else { prefix });
                    push_text(settings, out, without_newline(line), if unified { b"" } else { prefix });
                });
                out.extend_from_slice(if line.ends_with(b"\n") { b"\n" } else { b"\n\\ No newline at end of file\n" });
            })?;
        }
        Ok(())
    }
}

/// Appends a line's text, with tabs expanded if that was asked for. Then `prefix` is repeated after a carriage return.
pub(super) fn push_text(settings: &Settings, out: &mut Vec<u8>, text: &[u8], prefix: &[u8]) {
    if !settings.expand_tabs {
        return out.extend_from_slice(text);
    }
    let mut column = 0;
    for (at, &byte) in text.iter().enumerate() {
        match byte {
            b'\t' => {
                let spaces = settings.tab_size - column % settings.tab_size;
                out.resize(out.len() + spaces, b' ');
                column += spaces;
                continue;
            }
            b'\x08' if column == 0 => continue,
            b'\x08' => column -= 1,
            b'\r' => column = 0,
            b' '..=b'~' => column += 1,
            _ => {}
        }
        out.push(byte);
        if byte == b'\r' && at + 1 < text.len() {
            out.extend_from_slice(prefix);
        }
    }
}

fn letter(change: &Change) -> char {
    match change.spans.each_ref().map(Range::is_empty) {
        [true, _] => 'a',
        [_, true] => 'd',
        _ => 'c',
    }
}

/// `FIRST,LAST`, or one number: the only line, or the one before an empty span.
pub(super) fn first_last(span: &Range<usize>, separator: char) -> String {
    if span.len() > 1 { format!("{}{separator}{}", span.start + 1, span.end) } else { span.end.to_string() }
}
