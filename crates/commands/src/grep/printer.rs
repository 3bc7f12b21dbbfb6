//! Prints lines and matches with their prefixes and colours.

use sunaba_process::{Failure, Output};
use sunaba_text::printf::Spec;
use sunaba_text::{number, utf8};

use super::settings::{Binary, Report, Settings};

/// A line without its terminator, and where it is in its file.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub text: &'a [u8],
    pub number: u64,
    pub offset: u64,
    /// If not, it is context.
    pub selected: bool,
}

/// The output for one file.
pub(super) struct Printer<'a> {
    pub out: Output<'a>,
    pub settings: &'a Settings<'a>,
    pub name: &'a [u8],
    pub show_name: bool,
    /// The least width of numbers, for `-T`.
    pub number_width: usize,
    /// Whether something was left out for not being text.
    pub withheld: bool,
}

impl Printer<'_> {
    /// Whether lines are printed just as they are.
    pub fn is_plain(&self) -> bool {
        let (flags, colors) = (&self.settings.flags, &self.settings.colors);
        !(self.show_name || flags.line_numbers || flags.byte_offsets || flags.only_matching || flags.line_buffered)
            && colors.selected_match.is_empty()
            && colors.selected_line.is_empty()
            && self.settings.group_separator.is_none()
            && self.settings.before.max(self.settings.after) == 0
    }

    #[inline]
    pub fn is_text(&self, text: &[u8]) -> bool {
        self.settings.bytes || self.settings.flags.binary == Binary::Text || utf8::is_valid(text)
    }

    pub fn line(&mut self, line: Line<'_>) -> Result<(), Failure> {
        let Settings { flags, colors, terminator, .. } = self.settings;
        let has_matches = line.selected != flags.invert;
        let match_color = if line.selected { &colors.selected_match } else { &colors.context_match };
        let line_color =
            if line.selected != (flags.invert && colors.swap) { &colors.selected_line } else { &colors.context_line };
        if !flags.only_matching {
            if !self.is_text(line.text) {
                self.withheld = true;
                return Ok(());
            }
            self.out.append(|out| self.push_prefix(out, line))?;
        }
        let mut printed = 0;
        if has_matches && (flags.only_matching || !match_color.is_empty()) {
            for span in self.settings.regex.matches(line.text) {
                let span = span.map_err(Failure::new)?;
                let part = Line { text: &line.text[span.clone()], offset: line.offset + span.start as u64, ..line };
                if part.text.is_empty() {
                    continue;
                } else if flags.only_matching && !self.is_text(part.text) {
                    self.withheld = true;
                    return Ok(());
                }
                self.out.append(|out| {
                    if flags.only_matching {
                        self.push_prefix(out, part);
                    } else {
                        if !line_color.is_empty() {
                            colors.switch(out, line_color);
                        }
                        out.extend_from_slice(&line.text[printed..span.start]);
                    }
                    colors.paint(out, match_color, part.text);
                    out.extend(flags.only_matching.then_some(terminator));
                })?;
                printed = span.end;
            }
        }
        if !flags.only_matching {
            let rest = &line.text[printed..];
            let (rest, carriage_return) = rest.split_at(rest.len() - usize::from(rest.ends_with(b"\r")));
            self.out.append(|out| {
                colors.paint(out, if rest.is_empty() { b"" } else { line_color }, rest);
                out.extend(carriage_return.first());
                out.push(*terminator);
            })?;
        }
        if flags.line_buffered {
            self.out.flush()?;
        }
        Ok(())
    }

    fn push_name(&self, out: &mut Vec<u8>, mark: u8) {
        let colors = &self.settings.colors;
        colors.paint(out, &colors.name, self.name);
        match mark {
            _ if self.settings.flags.null_after_name => out.push(0),
            b'\n' => out.push(mark),
            _ => colors.paint(out, &colors.separator, &[mark]),
        }
    }

    #[inline]
    fn push_prefix(&self, out: &mut Vec<u8>, line: Line<'_>) {
        let Settings { flags, colors, .. } = self.settings;
        let (start, mark) = (out.len(), if line.selected { b':' } else { b'-' });
        if self.show_name {
            self.push_name(out, mark);
        }
        for (wanted, color, value) in [
            (flags.line_numbers, &colors.line_number, line.number),
            (flags.byte_offsets, &colors.byte_offset, line.offset),
        ] {
            if wanted {
                colors.around(out, color, |out| {
                    Spec { width: self.number_width, ..Spec::default() }.push_unsigned(out, value)
                });
                colors.paint(out, &colors.separator, &[mark]);
            }
        }
        if flags.initial_tab && out.len() > start && !line.text.is_empty() {
            out.push(b'\t');
        }
    }

    pub fn group_separator(&self) -> Result<(), Failure> {
        let Settings { group_separator: Some(separator), colors, .. } = self.settings else { return Ok(()) };
        self.out.append(|out| {
            colors.paint(out, &colors.separator, separator);
            out.push(b'\n');
        })
    }

    /// Prints the count or the name, if that is what was asked for.
    pub fn summary(&self, selected: u64) -> Result<(), Failure> {
        self.out.append(|out| match (self.settings.report, selected) {
            (Report::Count, _) => {
                if self.show_name {
                    self.push_name(out, b':');
                }
                number::push_unsigned(out, selected);
                out.push(b'\n');
            }
            (Report::NamesWith, 1..) | (Report::NamesWithout, 0) => self.push_name(out, b'\n'),
            _ => {}
        })
    }
}
