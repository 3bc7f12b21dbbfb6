//! `diff --side-by-side`.

use sunaba_process::Failure;
use sunaba_text::utf8;

use super::hunks::Printer;
use super::settings::{Color, Settings};
use super::without_newline;

/// The least room between the columns.
const GUTTER: usize = 3;

pub(super) fn print(&Printer { out, settings, script }: &Printer) -> Result<(), Failure> {
    let layout = Layout::new(settings);
    for (index, spans) in script.stretches().flatten().enumerate() {
        let common = index % 2 == 0;
        if common && settings.suppress_common {
            continue;
        }
        let [old, new] = [0, 1].map(|side| &script.lines[side][spans[side].clone()]);
        let new = if common && settings.left_column { &[] } else { new };
        for row in 0..old.len().max(new.len()) {
            let (left, right) = (old.get(row).copied(), new.get(row).copied());
            let mark = match (left.map(|line| line.ends_with(b"\n")), right.map(|line| line.ends_with(b"\n")), common) {
                (_, None, true) => b'(',
                (None, _, true) => b')',
                (_, _, true) => b' ',
                (_, None, _) => b'<',
                (None, _, _) => b'>',
                (Some(true), Some(false), _) => b'/',
                (Some(false), Some(true), _) => b'\\',
                _ => b'|',
            };
            out.append(|out| layout.row(out, left, mark, right))?;
        }
    }
    Ok(())
}

struct Layout<'a> {
    settings: &'a Settings<'a>,
    /// The width of a column.
    half: usize,
    /// Where the second one starts.
    second: usize,
}

impl<'a> Layout<'a> {
    fn new(settings: &'a Settings<'a>) -> Self {
        let stop = if settings.expand_tabs { 1 } else { settings.tab_size };
        let second = (settings.width + stop + GUTTER) / 2 / stop * stop;
        let half = second.saturating_sub(GUTTER).min(settings.width.saturating_sub(second));
        Self { settings, half, second: if half == 0 { settings.width } else { second } }
    }

    fn row(&self, out: &mut Vec<u8>, left: Option<&[u8]>, mark: u8, right: Option<&[u8]>) {
        let color = match mark {
            b'<' => Some(Color::Removed),
            b'>' => Some(Color::Added),
            _ => None,
        };
        self.settings.paint(out, color, |out| {
            let mut column = left.map_or(0, |line| self.cell(out, line, 0));
            if mark != b' ' {
                let middle = (self.half + self.second - 1) / 2;
                self.pad(out, column, middle);
                out.push(mark);
                column = middle + 1;
            }
            if let Some(line) = right.filter(|line| *line != b"\n") {
                self.pad(out, column, self.second);
                self.cell(out, line, self.second);
            }
            if left.iter().chain(&right).any(|line| line.ends_with(b"\n")) {
                out.push(b'\n');
            }
        });
    }

    fn pad(&self, out: &mut Vec<u8>, mut from: usize, to: usize) {
        let size = self.settings.tab_size;
        while !self.settings.expand_tabs && (from / size + 1) * size <= to {
            out.push(b'\t');
            from = (from / size + 1) * size;
        }
        out.resize(out.len() + to.saturating_sub(from), b' ');
    }

    /// Appends as much of `line` as fits, and gives its width.
    fn cell(&self, out: &mut Vec<u8>, line: &[u8], indent: usize) -> usize {
        let (mut wanted, mut shown) = (0, 0);
        for (character, bytes) in utf8::chars(without_newline(line)) {
            match character {
                Some('\t') => {
                    let stop = (wanted / self.settings.tab_size + 1) * self.settings.tab_size;
                    if wanted == shown && (self.settings.expand_tabs || stop < self.half) {
                        self.pad(out, shown, stop.min(self.half));
                        shown = stop.min(self.half);
                    }
                    wanted = stop;
                }
                Some('\r') => {
                    out.push(b'\r');
                    self.pad(out, 0, indent);
                    (wanted, shown) = (0, 0);
                }
                Some('\x08') if wanted == 0 => {}
                Some('\x08') => {
                    wanted -= 1;
                    if wanted < self.half {
                        if shown > wanted {
                            out.push(b'\x08')
                        } else {
                            out.resize(out.len() + wanted - shown, b' ')
                        }
                        shown = wanted;
                    }
                }
                Some('\x0b' | '\x0c' | '\0') | None => out.extend(bytes.iter().filter(|_| wanted < self.half)),
                Some(character) => {
                    wanted += utf8::char_width(character).unwrap_or(0);
                    if wanted <= self.half {
                        shown = wanted;
                        out.extend_from_slice(bytes);
                    }
                }
            }
        }
        shown
    }
}
