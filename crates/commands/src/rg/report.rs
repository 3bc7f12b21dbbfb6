//! Turns what searches find into the output of the chosen mode, and keeps the totals.

use std::ops::Range;
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use sunaba_process::{Failure, OpenOptions, Process};
use sunaba_text::scan;

use super::files::Target;
use super::matcher::Matcher;
use super::printer::Printer;
use super::search::{Found, Search};
use super::settings::{Binary, Mode, Settings};
use super::{Complaints, describe, json};

/// How far beyond the reported lines a pattern that spans lines may look.
const LOOK_AHEAD: usize = 128;

/// The figures of `--stats`, for one file or all.
#[derive(Default)]
pub(super) struct Stats {
    pub elapsed: Duration,
    pub searches: u64,
    pub searches_with_match: u64,
    pub bytes_searched: u64,
    pub bytes_printed: u64,
    pub matched_lines: u64,
    pub matches: u64,
}

/// The file being searched.
#[derive(Default)]
pub(super) struct File {
    name: Vec<u8>,
    pub binary: Binary,
    pub nul_offset: Option<u64>,
    stats: Stats,
}

/// The matches in the lines at hand, and those lines after `-r`.
#[derive(Default)]
pub(super) struct Matches {
    pub spans: Vec<Range<usize>>,
    pub replaced: Vec<u8>,
    pub replaced_spans: Vec<Range<usize>>,
}

pub(super) struct Report<'a> {
    pub process: &'a Process,
    pub settings: &'a Settings<'a>,
    pub matcher: &'a Matcher,
    pub file: File,
    needs_spans: bool,
    matches: Matches,
    total: Stats,
    started: Instant,
    succeeded: bool,
}

impl<'a> Report<'a> {
    pub fn new(process: &'a Process, settings: &'a Settings<'a>, matcher: &'a Matcher) -> Self {
        let style = &settings.style;
        let needs_spans = settings.stats
            || match settings.mode {
                Mode::Lines => {
                    style.color
                        || style.column
                        || style.per_match
                        || style.only_matching
                        || settings.replacement.is_some()
                }
                Mode::Count => matcher.spans_lines,
                mode => mode == Mode::CountMatches,
            };
        let (file, matches, total) = Default::default();
        Self {
            process,
            settings,
            matcher,
            file,
            needs_spans,
            matches,
            total,
            started: Instant::now(),
            succeeded: false,
        }
    }

    /// Searches a file, and says whether to go on to the next.
    pub fn search(&mut self, target: Target, complaints: &Complaints) -> Result<bool, Failure> {
        let (process, settings, started) = (self.process, self.settings, Instant::now());
        // A binary file that was named outright is still searched; only those found by walking are skipped.
        let binary =
            if settings.binary == Binary::Skip && target.is_operand { Binary::Mention } else { settings.binary };
        self.file = File { name: target.name().to_vec(), binary, ..File::default() };
        let input = if target.is_stdin() { process.stream(0) } else { process.open(target.path, &OpenOptions::READ) };
        let searched = input
            .map_err(Failure::Io)
            .and_then(|input| Search::new(self).run(process.reader(input), settings.mapped && !target.is_stdin()));
        process.check()?;
        match searched {
            Ok(bytes) => {
                let stats = &mut self.file.stats;
                (stats.bytes_searched, stats.elapsed, stats.searches) = (bytes, started.elapsed(), 1);
                stats.searches_with_match = (stats.matched_lines > 0).into();
                self.conclude()?;
            }
            Err(Failure::Io(errno)) => complaints.add(describe(target.name(), errno)),
            Err(Failure::Message(problem, _)) => complaints.add(format_args!("{}: {problem}", target.name().as_bstr())),
            Err(fatal) => return Err(fatal),
        }
        Ok(!(self.succeeded && settings.quiet && !settings.stats))
    }

    /// Takes what the search found, and says whether it should go on.
    pub fn found(&mut self, found: &Found) -> Result<bool, Failure> {
        let (settings, text) = (self.settings, &found.block[found.lines.clone()]);
        let prints = matches!(settings.mode, Mode::Lines | Mode::Json) && !settings.quiet;
        self.matches.spans.clear();
        // Under `-v` it is the context lines that hold matches, not the selected ones.
        if self.needs_spans && found.selected != settings.invert {
            self.locate(found)?;
        }
        if found.selected {
            let inner = if self.matcher.spans_lines { &text[..text.len() - 1] } else { &[] };
            self.file.stats.matched_lines += 1 + scan::count(inner, settings.style.terminator()) as u64;
            self.file.stats.matches += self.matches.spans.len().max(usize::from(!prints)) as u64;
        }
        if !prints {
            let counts = matches!(settings.mode, Mode::Count | Mode::CountMatches) && !settings.quiet;
            return Ok(counts || settings.stats || !found.selected);
        }
        // Once a NUL is seen no more lines are printed. One match is enough for `conclude` to report.
        if settings.mode == Mode::Lines && self.file.nul_offset.is_some() {
            return Ok(self.file.stats.matched_lines == 0);
        }
        self.process.reserve(text.len())?;
        let (name, matches) = (&self.file.name[..], &self.matches);
        let is_replaced = settings.replacement.is_some() && !matches.spans.is_empty();
        if settings.mode == Mode::Json {
            let is_first = self.file.stats.bytes_printed == 0;
            let number = settings.style.line_numbers.then_some(found.number);
            self.file.stats.bytes_printed += self.write(|out| {
                if is_first {
                    json::begin(out, name);
                }
                json::lines(out, name, found, number, matches, is_replaced);
            })?;
        } else {
            let (text, spans) =
                if is_replaced { (&matches.replaced[..], &matches.replaced_spans) } else { (text, &matches.spans) };
            let printer = Printer {
                out: self.process.stdout(),
                style: &settings.style,
                matcher: self.matcher,
                name,
                found,
                text,
                spans,
            };
            let opening = self.write(|out| self.open(out, found.follows_gap))?;
            self.file.stats.bytes_printed += opening + printer.print()?;
        }
        if settings.line_buffered {
            self.process.stdout().flush()?;
        }
        Ok(true)
    }

    /// Finds each match in the lines, and what replaces it.
    fn locate(&mut self, found: &Found) -> Result<(), Failure> {
        let Matches { spans, replaced, replaced_spans } = &mut self.matches;
        let text = &found.block[found.lines.clone()];
        let (subject, base) = if self.matcher.spans_lines {
            (&found.block[..found.block.len().min(found.lines.end + LOOK_AHEAD)], found.lines.start)
        } else {
            (self.matcher.content(text), 0)
        };
        replaced.clear();
        replaced_spans.clear();
        let (mut position, mut last_end) = (base, None);
        while let Some(span) = self.matcher.find(subject, position)?.filter(|span| span.start - base < text.len()) {
            self.process.check()?;
            let from = std::mem::replace(&mut position, span.end + usize::from(span.is_empty()));
            let span = span.start - base..text.len().min(span.end - base);
            // An empty match right at the end of the previous match does not count.
            if span.is_empty() && last_end == Some(span.end) {
                continue;
            }
            if let Some(template) = self.settings.replacement {
                replaced.extend_from_slice(&text[last_end.unwrap_or(0)..span.start]);
                let start = replaced.len();
                let groups = scan::count(template, b'$');
                self.process.reserve(groups.saturating_mul(span.len()).saturating_add(template.len()))?;
                self.matcher.expand(subject, from, template, replaced)?;
                replaced_spans.push(start..replaced.len());
            }
            last_end = Some(span.end);
            spans.push(span);
        }
        if let (Some(end), Some(_)) = (last_end, self.settings.replacement) {
            replaced.extend_from_slice(&text[end..]);
        }
        Ok(())
    }

    /// Returns how much was written.
    fn write(&self, fill: impl FnOnce(&mut Vec<u8>)) -> Result<u64, Failure> {
        self.process.stdout().append(|out| {
            let before = out.len();
            fill(out);
            (out.len() - before) as u64
        })
    }

    /// Writes what sets a file or a group of lines apart from the last.
    fn open(&self, out: &mut Vec<u8>, follows_gap: bool) {
        let Settings { style, before, after, .. } = self.settings;
        let is_first = self.file.stats.bytes_printed == 0;
        let group_separator = style.separators.group.as_deref().filter(|_| *before > 0 || *after > 0);
        let separator = match is_first {
            true if self.total.bytes_printed == 0 => None,
            true if style.heading => Some(&[][..]),
            _ => group_separator.filter(|_| is_first || follows_gap),
        };
        if let Some(separator) = separator {
            out.extend_from_slice(separator);
            out.extend_from_slice(style.line_ending());
        }
        if is_first && style.heading && style.names {
            style.path_line(out, &self.file.name, style.line_ending());
        }
    }

    /// Prints what comes at the end of a file.
    fn conclude(&mut self) -> Result<(), Failure> {
        let (settings, style, file) = (self.settings, &self.settings.style, &self.file);
        let is_skipped = file.binary == Binary::Skip && file.nul_offset.is_some();
        let has_match = file.stats.matched_lines > 0;
        let counts_matches = settings.mode == Mode::CountMatches || self.matcher.spans_lines && !settings.invert;
        let count = if counts_matches { file.stats.matches } else { file.stats.matched_lines };
        let written = self.write(|out| match (settings.mode, file.nul_offset) {
            _ if settings.quiet => {}
            (Mode::Json, _) if file.stats.bytes_printed > 0 => json::end(out, &file.name, file.nul_offset, &file.stats),
            (Mode::Lines, Some(offset)) if has_match => {
                if style.names {
                    style.path(out, &file.name);
                    out.extend_from_slice(b": ");
                }
                let what = if is_skipped {
                    "WARNING: stopped searching binary file after match"
                } else {
                    "binary file matches"
                };
                out.extend_from_slice(format!("{what} (found \"\\0\" byte around offset {offset})\n").as_bytes());
            }
            _ if is_skipped => {}
            (Mode::Count | Mode::CountMatches, _) if has_match || settings.include_zero => {
                if style.names {
                    style.path_line(out, &file.name, b":");
                }
                out.extend_from_slice(count.to_string().as_bytes());
                out.extend_from_slice(style.line_ending());
            }
            (Mode::NamesWith, _) if has_match => style.path_line(out, &file.name, style.line_ending()),
            (Mode::NamesWithout, _) if !has_match => style.path_line(out, &file.name, style.line_ending()),
            _ => {}
        })?;
        let is_shown = !is_skipped || matches!(settings.mode, Mode::Lines | Mode::Json);
        self.succeeded |= (has_match && is_shown) != (settings.mode == Mode::NamesWithout);
        let (total, stats) = (&mut self.total, &self.file.stats);
        total.elapsed += stats.elapsed;
        total.searches += 1;
        total.searches_with_match += stats.searches_with_match;
        total.bytes_searched += stats.bytes_searched;
        total.bytes_printed += stats.bytes_printed + if settings.mode == Mode::Lines { written } else { 0 };
        total.matched_lines += stats.matched_lines;
        total.matches += stats.matches;
        Ok(())
    }

    /// Prints the totals, and says whether anything was found.
    pub fn finish(self) -> Result<bool, Failure> {
        let (total, elapsed) = (&self.total, self.started.elapsed());
        if self.settings.mode == Mode::Json {
            self.write(|out| json::summary(out, total, elapsed))?;
        } else if self.settings.stats {
            let out = self.process.stdout();
            writeln!(out, "\n{} matches\n{} matched lines", total.matches, total.matched_lines)?;
            writeln!(out, "{} files contained matches\n{} files searched", total.searches_with_match, total.searches)?;
            writeln!(out, "{} bytes printed\n{} bytes searched", total.bytes_printed, total.bytes_searched)?;
            writeln!(out, "{:.6} seconds spent searching", total.elapsed.as_secs_f64())?;
            writeln!(out, "{:.6} seconds total", elapsed.as_secs_f64())?;
        }
        Ok(self.succeeded)
    }
}
