//! How `ls` prints what it has found.

mod columns;

use std::io::Write;

use sunaba_process::{Failure, Process};
use sunaba_text::quote::{self, Style};
use sunaba_text::utf8;
use sunaba_vfs::{FileType, Metadata, Missing, USER_ID};

use super::Entry;
use super::color::Palette;
use super::settings::{Format, Indicators, Settings};
use crate::date::Clock;
use crate::mode;
use crate::system::{HOST_NAME, USER_NAME};

/// Half of an average year: older times are shown with their year.
const RECENT_SECONDS: i64 = 31_556_952 / 2;

/// The widths of the columns of numbers.
#[derive(Default)]
struct Widths {
    inode: usize,
    blocks: usize,
    links: usize,
    owner: usize,
    size: usize,
}

pub(super) struct Printer<'a> {
    process: &'a Process,
    settings: &'a Settings,
    clock: Clock,
    widths: Widths,
    /// Whether some names are quoted, so that the others are indented to line up.
    some_quoted: bool,
    has_colored: bool,
    line: Vec<u8>,
    /// How many bytes of `line` are terminal codes.
    invisible: usize,
    /// For `--dired`: the bytes written, and where the names of files and of directories start and end.
    written: usize,
    offsets: [Vec<usize>; 2],
}

fn known(entry: &Entry, text: impl FnOnce(&Metadata) -> String) -> String {
    entry.metadata.as_deref().map_or_else(|| "?".into(), text)
}

impl<'a> Printer<'a> {
    pub fn new(process: &'a Process, settings: &'a Settings) -> Self {
        let (widths, some_quoted, has_colored, line, written, offsets) = Default::default();
        Self {
            process,
            settings,
            clock: Clock::new(process),
            widths,
            some_quoted,
            has_colored,
            line,
            invisible: 0,
            written,
            offsets,
        }
    }

    fn inode(entry: &Entry) -> String {
        known(entry, |file| file.inode.to_string())
    }

    fn blocks(&self, entry: &Entry) -> String {
        known(entry, |file| self.settings.block_unit.format(file.blocks * 512))
    }

    fn size(&self, entry: &Entry) -> String {
        known(entry, |file| self.settings.size_unit.format(file.size))
    }

    /// Sets the widths for the next entries.
    pub fn measure(&mut self, entries: &[Entry]) {
        let (settings, is_long) = (self.settings, self.settings.format == Format::Long);
        let widest = |wanted: bool, text: &dyn Fn(&Entry) -> String| {
            entries
                .iter()
                .take_while(|_| wanted && settings.format != Format::Commas)
                .map(|entry| text(entry).len())
                .max()
                .unwrap_or(0)
        };
        self.widths = Widths {
            inode: widest(settings.inode, &Self::inode),
            blocks: widest(settings.blocks, &|entry| self.blocks(entry)),
            links: widest(is_long, &|entry| known(entry, |file| file.links.to_string())),
            owner: widest(is_long, &|entry| known(entry, |_| USER_NAME.into())),
            size: widest(is_long, &|entry| self.size(entry)),
        };
        let aligns = is_long || (matches!(settings.format, Format::Columns | Format::Across) && settings.width > 0);
        self.some_quoted = aligns
            && matches!(settings.style, Style::Shell | Style::ShellEscape | Style::CMaybe)
            && entries.iter().any(|entry| self.quoted(&entry.name, false) != entry.name);
    }

    fn quoted(&self, name: &[u8], is_heading: bool) -> Vec<u8> {
        let settings = self.settings;
        // Characters that could be taken for the marks around the name are quoted too.
        let marks = match settings.indicators {
            _ if is_heading => ":",
            Indicators::Kind => "*=>@|",
            Indicators::Classify => "=>@|",
            _ => "",
        };
        let is_mark = |byte: &u8| marks.as_bytes().contains(byte);
        let style = match settings.style {
            Style::Shell if name.iter().any(is_mark) => Style::ShellAlways,
            Style::ShellEscape if name.iter().any(is_mark) => Style::ShellEscapeAlways,
            Style::CMaybe if name.iter().any(is_mark) => Style::C,
            style => style,
        };
        let mut text = Vec::with_capacity(name.len());
        quote::push(&mut text, name, style);
        if matches!(settings.style, Style::C | Style::Escape | Style::Locale | Style::CLocale) && !marks.is_empty() {
            text = text.iter().flat_map(|byte| is_mark(byte).then_some(b'\\').into_iter().chain([*byte])).collect();
        }
        if is_heading && style == Style::Escape {
            text = bstr::ByteSlice::replace(&text[..], "\\ ", " ");
        }
        if settings.hide_control {
            text = utf8::chars(&text)
                .flat_map(|(_, raw)| {
                    if quote::is_printable(raw) {
                        raw
                    } else {
                        &b"????"[..if self.process.is_byte_locale() { raw.len() } else { 1 }]
                    }
                })
                .copied()
                .collect();
        }
        text
    }

    pub fn name_width(&self, entry: &Entry) -> usize {
        let text = self.quoted(&entry.name, false);
        utf8::width(&text) + usize::from(self.some_quoted && text == entry.name)
    }

    fn indicator(&self, kind: FileType, mode: u32) -> Option<u8> {
        let (mark, needed) = match kind {
            FileType::Directory => (b'/', Indicators::Slash),
            FileType::Symlink => (b'@', Indicators::Kind),
            FileType::Fifo => (b'|', Indicators::Kind),
            FileType::Socket => (b'=', Indicators::Kind),
            FileType::File if mode & 0o111 != 0 => (b'*', Indicators::Classify),
            _ => return None,
        };
        (self.settings.indicators >= needed).then_some(mark)
    }

    fn own_indicator(&self, entry: &Entry) -> Option<u8> {
        self.indicator(entry.kind, entry.metadata.as_ref().map_or(0, |file| file.mode))
    }

    fn end_line(&mut self, terminator: u8) -> Result<(), Failure> {
        self.written += self.line.len() + 1;
        let result = self.process.stdout().write_line(&self.line, terminator);
        self.line.clear();
        self.invisible = 0;
        result
    }

    fn indent(&mut self) {
        self.line.extend_from_slice(if self.settings.dired { b"  " } else { b"" });
    }

    /// Adds a name with its colour and hyperlink, and gives the offsets of its start and end.
    fn push_text(&mut self, text: &[u8], path: &[u8], color: Option<&[u8]>, is_name: bool) -> [usize; 2] {
        let (settings, column) = (self.settings, self.line.len() - self.invisible);
        if let Some((palette, color)) = settings.palette.as_ref().zip(color) {
            let plain = palette.get("no").map(|_| palette.sequence(b""));
            self.push_code(palette, &[plain.unwrap_or_default(), palette.sequence(color)].concat());
        }
        if self.settings.hyperlink {
            let _ = write!(self.line, "\x1b]8;;file://{HOST_NAME}");
            for byte in self.process.fs().canonicalize(path, Missing::Any).unwrap_or_default() {
                let is_plain = byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte);
                self.line.extend(if is_plain { vec![byte] } else { format!("%{byte:02x}").into() });
            }
            self.line.push(7);
        }
        let start = self.written + self.line.len();
        self.line.extend_from_slice(text);
        self.line.extend_from_slice(if self.settings.hyperlink { b"\x1b]8;;\x07" } else { b"" });
        if let Some(palette) =
            settings.palette.as_ref().filter(|palette| color.is_some() || is_name && palette.get("no").is_some())
        {
            self.push_code(palette, &palette.ending());
            // A name that wraps would leave its background on the rest of the line.
            if settings.width > 0 && column / settings.width != (column + text.len()).saturating_sub(1) / settings.width
            {
                self.push_code(palette, palette.raw("cl").unwrap_or_default());
            }
        }
        [start, start + text.len()]
    }

    /// Adds a terminal code. The first is preceded by a reset.
    fn push_code(&mut self, palette: &Palette, code: &[u8]) {
        let reset = if std::mem::replace(&mut self.has_colored, true) { Vec::new() } else { palette.ending() };
        self.invisible += reset.len() + code.len();
        self.line.extend([&reset, code].concat());
    }

    fn push_normal_color(&mut self) {
        let settings = self.settings;
        if let Some((palette, code)) = settings.palette.as_ref().and_then(|palette| Some((palette, palette.get("no")?)))
        {
            self.push_code(palette, &palette.sequence(code));
        }
    }

    fn push_name(&mut self, entry: &Entry) {
        let text = self.quoted(&entry.name, false);
        if self.some_quoted && text == entry.name {
            self.line.push(b' ');
        }
        let color = self.settings.palette.as_ref().and_then(|palette| {
            let broken = palette.broken(false).filter(|_| entry.kind == FileType::Symlink && entry.target().is_none());
            let target = entry.target().filter(|_| palette.colors_links_as_targets());
            let plain = Metadata::synthetic(entry.kind, 0, 0, sunaba_vfs::Timestamp::default());
            broken.or(palette.of(&entry.name, target.or(entry.metadata.as_deref()).unwrap_or(&plain)))
        });
        let span = self.push_text(&text, &entry.path, color, true);
        if self.settings.dired {
            self.offsets[0].extend(span);
        }
    }

    fn numbers(&self, entry: &Entry) -> String {
        let mut text = String::new();
        if self.settings.inode {
            text = format!("{:>1$} ", Self::inode(entry), self.widths.inode);
        }
        if self.settings.blocks {
            text += &format!("{:>1$} ", self.blocks(entry), self.widths.blocks);
        }
        if self.settings.context && self.settings.format != Format::Long {
            text += "? ";
        }
        text
    }

    fn push_short(&mut self, entry: &Entry) {
        self.push_normal_color();
        self.line.extend(self.numbers(entry).into_bytes());
        self.push_name(entry);
        self.line.extend(self.own_indicator(entry));
    }

    fn short_width(&self, entry: &Entry) -> usize {
        self.numbers(entry).len() + self.name_width(entry) + usize::from(self.own_indicator(entry).is_some())
    }

    fn push_long(&mut self, entry: &Entry) {
        let settings = self.settings;
        self.push_normal_color();
        self.indent();
        let (numbers, size) = (self.numbers(entry), self.size(entry));
        let mode = entry.metadata.as_ref().map_or_else(|| "?".repeat(9), |file| mode::permissions(file.mode));
        let links = known(entry, |file| file.links.to_string());
        let _ = write!(self.line, "{numbers}{}{mode} {links:>1$} ", mode::kind_letter(entry.kind), self.widths.links);
        let owner = known(entry, |_| if settings.numeric_ids { USER_ID.to_string() } else { USER_NAME.into() });
        for _ in 0..settings.owners {
            let _ = write!(self.line, "{owner:0$} ", self.widths.owner);
        }
        let _ = write!(self.line, "{}{size:>1$} ", if settings.context { "? " } else { "" }, self.widths.size);
        match entry.metadata.as_deref().map(settings.time) {
            Some(time) => {
                if time > self.clock.now {
                    self.clock.now = sunaba_vfs::Timestamp::now();
                }
                let is_recent = time <= self.clock.now && time.seconds > self.clock.now.seconds - RECENT_SECONDS;
                self.clock.push(&mut self.line, &settings.time_formats[usize::from(is_recent)], time);
            }
            None => {
                let width = self.clock.format(&settings.time_formats[0], self.clock.now).len();
                let _ = write!(self.line, "{:>width$}", "?");
            }
        }
        self.line.push(b' ');
        self.push_name(entry);
        let Some((text, target)) = entry.link.as_deref() else {
            return self.line.extend(self.own_indicator(entry).filter(|_| entry.kind != FileType::Symlink));
        };
        self.line.extend_from_slice(b" -> ");
        let palette = settings
            .palette
            .as_ref()
            .filter(|p| p.looks_through_links() || settings.indicators >= Indicators::Kind || target.is_none());
        let color = palette.and_then(|palette| target.map_or(palette.broken(true), |file| palette.of(text, &file)));
        self.push_text(&self.quoted(text, false), &entry.path, color, true);
        if settings.indicators >= Indicators::Kind {
            self.line.extend(target.and_then(|file| self.indicator(file.kind, file.mode)));
        }
    }

    pub fn heading(&mut self, path: &[u8], after_another: bool) -> Result<(), Failure> {
        if after_another {
            self.end_line(b'\n')?;
        }
        self.indent();
        let span = self.push_text(&self.quoted(path, true), path, None, false);
        self.offsets[1].extend(span);
        self.line.push(b':');
        self.end_line(b'\n')
    }

    pub fn total(&mut self, entries: &[Entry]) -> Result<(), Failure> {
        if self.settings.format != Format::Long && !self.settings.blocks {
            return Ok(());
        }
        let blocks: u64 = entries.iter().filter_map(|entry| entry.metadata.as_ref()).map(|file| file.blocks).sum();
        self.indent();
        write!(self.line, "total {}", self.settings.block_unit.format(blocks * 512))?;
        self.end_line(self.settings.terminator)
    }

    pub fn entries(&mut self, entries: &[Entry]) -> Result<(), Failure> {
        match self.settings.format {
            _ if entries.is_empty() => Ok(()),
            Format::Commas => self.separated(entries, b','),
            Format::Columns | Format::Across if self.settings.width == 0 => self.separated(entries, b' '),
            Format::Columns | Format::Across => self.grid(entries),
            format => entries.iter().try_for_each(|entry| {
                if format == Format::Long {
                    self.push_long(entry)
                } else {
                    self.push_short(entry)
                }
                self.end_line(self.settings.terminator)
            }),
        }
    }

    pub fn finish(&self) -> Result<(), Failure> {
        if let Some(palette) = self.settings.palette.as_ref().filter(|_| self.has_colored) {
            self.process.stdout().write_all(&palette.farewell())?;
        }
        if !self.settings.dired {
            return Ok(());
        }
        let out = self.process.stdout();
        for (title, offsets) in ["DIRED", "SUBDIRED"].iter().zip(&self.offsets).filter(|pair| !pair.1.is_empty()) {
            writeln!(out, "//{title}//{}", offsets.iter().map(|offset| format!(" {offset}")).collect::<String>())?;
        }
        let style = Style::NAMES.iter().find(|style| style.1 == self.settings.style).map_or("", |style| style.0);
        writeln!(out, "//DIRED-OPTIONS// --quoting-style={style}")
    }
}
