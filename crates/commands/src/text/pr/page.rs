//! Sets lines on pages.

use sunaba_process::{Failure, Output, Process};
use sunaba_text::{escape, time, utf8};
use sunaba_vfs::Timestamp;

use super::layout::{Layout, Mark, TRAILER_LINES};
use super::source::{Page, Source};
use crate::text::common;

/// Writes a row, holding spaces back so that they can become tabs or be dropped at its end.
struct Pen<'a> {
    out: Output<'a>,
    tab: Option<Mark>,
    column: usize,
    spaces: usize,
}

pub(super) struct Printer<'a> {
    process: &'a Process,
    layout: &'a Layout<'a>,
    pen: Pen<'a>,
    columns: usize,
    /// `None` if lines are neither cut nor aligned.
    column_width: Option<usize>,
    /// The room that a line number takes.
    number_width: usize,
    separator: &'a [u8],
    input_tab: Option<Mark>,
    date: Vec<u8>,
    title: &'a [u8],
    next_number: i64,
}

fn next_stop(column: usize, width: usize) -> usize {
    column + width - column % width
}

impl Pen<'_> {
    fn flush_spaces(&mut self) -> Result<(), Failure> {
        let goal = self.column + std::mem::take(&mut self.spaces);
        while let Some((tab, width)) =
            self.tab.filter(|&(_, width)| goal - self.column > 1 && next_stop(self.column, width) <= goal)
        {
            self.out.write_all(&[tab])?;
            self.column = next_stop(self.column, width);
        }
        common::repeat(self.out, b' ', goal - std::mem::replace(&mut self.column, goal))
    }

    fn write(&mut self, text: &[u8]) -> Result<(), Failure> {
        if self.tab.is_none() {
            self.flush_spaces()?;
            return self.out.write_all(text);
        }
        for &byte in text {
            if byte == b' ' {
                self.spaces += 1;
                continue;
            }
            self.flush_spaces()?;
            self.column = if byte == b'\x08' {
                self.column.saturating_sub(1)
            } else {
                self.column + usize::from(byte.is_ascii_graphic())
            };
            self.out.write_all(&[byte])?;
        }
        Ok(())
    }

    fn end_row(&mut self) -> Result<(), Failure> {
        (self.column, self.spaces) = (0, 0);
        self.out.write_all(b"\n")
    }
}

impl<'a> Printer<'a> {
    pub fn new(process: &'a Process, layout: &'a Layout<'a>, sources: &[Source<'a>]) -> Result<Self, Failure> {
        let columns = if layout.merge { sources.len() } else { layout.columns };
        let separator: &[u8] = match layout.separator {
            separator if columns == 1 => separator.unwrap_or_default(),
            None if layout.join => b"\t",
            None | Some(b"\t") if !layout.join => b" ",
            separator => separator.unwrap_or_default(),
        };
        let number_width =
            layout.numbers.map_or(0, |(mark, digits)| if mark == b'\t' { next_stop(digits, 8) } else { digits + 1 });
        let taken = (columns - 1).saturating_mul(separator.len()) + if layout.merge { number_width } else { 0 };
        let width = Some(layout.width.saturating_sub(taken) / columns).filter(|&width| width > 0);
        let width = width.ok_or_else(|| Failure::new("page width too narrow"))?;
        let (name, Timestamp { seconds, nanos }) =
            if layout.merge { (&[][..], Timestamp::now()) } else { (sources[0].name, sources[0].time) };
        let mut date = Vec::new();
        time::strftime(
            &mut date,
            layout.date_format,
            time::timestamp(seconds, nanos),
            &time::zone(process.env.get("TZ")),
        );
        let usual_tab = (columns > 1).then_some((b'\t', 8));
        Ok(Self {
            process,
            layout,
            pen: Pen { out: process.stdout(), tab: layout.output_tab.or(usual_tab), column: 0, spaces: 0 },
            columns,
            column_width: (!layout.join && (layout.always_cut || columns > 1)).then_some(width),
            number_width,
            separator,
            input_tab: layout.input_tab.or(usual_tab.filter(|_| separator != b"\t")),
            date,
            title: layout.title.unwrap_or(name),
            next_number: layout.first_number.unwrap_or(1),
        })
    }

    pub fn print(mut self, sources: &mut [Source<'_>]) -> Result<(), Failure> {
        let layout = self.layout;
        let capacity = layout.rows.saturating_mul(if layout.merge { 1 } else { self.columns });
        for number in 1..=*layout.pages.end() {
            let pages = sources.iter_mut().map(|source| source.next_page(capacity)).collect::<Result<Vec<_>, _>>()?;
            let line_count = pages.iter().map(|page| page.lines.len()).max().unwrap_or(0);
            let has_form_feed = pages.iter().any(|page| page.ended_by_form_feed);
            if line_count == 0 && !has_form_feed {
                if number <= *layout.pages.start() && *layout.pages.start() > 1 {
                    let (first, count) = (layout.pages.start(), (number - 1).max(1));
                    self.process.warn(format_args!("starting page number {first} exceeds page count {count}"));
                }
                break;
            }
            if layout.pages.contains(&number) {
                self.print_page(&pages, number, line_count, has_form_feed)?;
            } else if layout.first_number.is_some() {
                continue;
            }
            self.next_number += line_count as i64;
        }
        Ok(())
    }

    fn print_page(
        &mut self,
        pages: &[Page],
        number: u64,
        line_count: usize,
        has_form_feed: bool,
    ) -> Result<(), Failure> {
        let (layout, columns, out) = (self.layout, self.columns, self.pen.out);
        if layout.headers {
            self.print_header(number)?;
        }
        let rows = if layout.merge { line_count } else { line_count.div_ceil(columns) };
        let ends_within_row = self.fills_down() || !layout.merge && rows * columns > line_count;
        for row in 0..rows {
            for column in 0..columns {
                // Down the page, the first columns take one each of the lines that are left over.
                let (page, index) = match (layout.merge, layout.across) {
                    (true, _) => (&pages[column], row),
                    _ if row * columns + column >= line_count => break,
                    (_, true) => (&pages[0], row * columns + column),
                    _ => (&pages[0], column * (line_count / columns) + column.min(line_count % columns) + row),
                };
                self.print_cell(column, page.lines.get(index), self.next_number + index as i64)?;
            }
            self.pen.end_row()?;
            if layout.double_space && (layout.headers || row + 1 < rows || !ends_within_row) {
                self.pen.end_row()?;
            }
        }
        match layout.headers {
            true if !layout.end_with_form_feed => {
                common::repeat(out, b'\n', ((layout.rows - rows) << u8::from(layout.double_space)) + TRAILER_LINES)
            }
            true if rows == 0 || layout.double_space && rows < layout.rows && !ends_within_row => {
                out.write_all(b"\n\x0c")
            }
            true => out.write_all(b"\x0c"),
            false if has_form_feed && layout.keep_form_feeds => out.write_all(b"\x0c"),
            false => Ok(()),
        }
    }

    fn fills_down(&self) -> bool {
        self.columns > 1 && !self.layout.merge && !self.layout.across
    }

    fn print_header(&mut self, number: u64) -> Result<(), Failure> {
        let (page, out) = (format!("Page {number}"), self.pen.out);
        let room = self.layout.width.saturating_sub(utf8::width(&self.date) + utf8::width(self.title) + page.len());
        self.pen.spaces = self.layout.margin;
        self.pen.flush_spaces()?;
        self.pen.end_row()?;
        self.pen.end_row()?;
        for (spaces, text) in [
            (self.layout.margin, &self.date[..]),
            ((room / 2).max(1), self.title),
            ((room - room / 2).max(1), page.as_bytes()),
        ] {
            common::repeat(out, b' ', spaces)?;
            out.write_all(text)?;
        }
        out.write_all(b"\n\n\n")
    }

    fn print_cell(&mut self, column: usize, line: Option<&Vec<u8>>, number: i64) -> Result<(), Failure> {
        let layout = self.layout;
        // Where the separator before this column begins.
        let start = match self.column_width {
            _ if column == 0 => layout.margin,
            Some(width) => {
                let numbers = if layout.merge { self.number_width } else { 0 };
                layout.margin + numbers + column * (width + self.separator.len()) - self.separator.len()
            }
            None => 0,
        };
        if start > 0 {
            self.pen.spaces = start.saturating_sub(self.pen.column);
        }
        if column > 0 {
            for &byte in self.separator {
                self.pen.write(&[byte])?;
                self.pen.column += usize::from(!matches!(byte, b' '..=b'~'));
            }
        }
        if self.columns > 1 || layout.separator.is_some() {
            self.pen.flush_spaces()?;
        }
        let mut position = 0;
        if let Some((mark, digits)) = layout.numbers.filter(|_| !layout.merge || column == 0) {
            let text = number.to_string();
            self.pen.spaces += digits.saturating_sub(text.len());
            self.pen.write(&text.as_bytes()[text.len().saturating_sub(digits)..])?;
            if mark == b'\t' && self.columns > 1 {
                self.pen.spaces += self.number_width - digits;
            } else {
                self.pen.write(&[mark])?;
                self.pen.column = if mark == b'\t' {
                    next_stop(self.pen.column, self.pen.tab.map_or(8, |tab| tab.1))
                } else {
                    self.pen.column
                };
            }
            position = if self.column_width.is_some() && !layout.merge { self.number_width } else { 0 };
        }
        let position = self.print_text(line.map_or(&[], Vec::as_slice), position)?;
        if layout.join && self.fills_down() && self.pen.spaces == 0 {
            // GNU counts on from the width of the text alone, which moves the tabs of the next column.
            self.pen.column = position + if column == 0 { layout.margin } else { 0 };
        }
        if self.pen.tab.is_none() { self.pen.flush_spaces() } else { Ok(()) }
    }

    /// Prints as much of a line as fits in its column, from `position` within that. Returns where it ends.
    fn print_text(&mut self, line: &[u8], mut position: usize) -> Result<usize, Failure> {
        let layout = self.layout;
        let mut shown = Vec::new();
        for &byte in line {
            shown.clear();
            let tab_width =
                self.input_tab.filter(|tab| tab.0 == byte).map(|tab| tab.1).or((byte == b'\t').then_some(8));
            match (byte, tab_width) {
                (_, Some(width)) if self.input_tab.is_some() => {
                    shown.resize(next_stop(position, width) - position, b' ')
                }
                (_, Some(_)) | (b' '..=b'~', _) => shown.push(byte),
                (..=0x7f, _) if layout.carets && !layout.octal => shown.extend([b'^', byte ^ 0x40]),
                _ if layout.carets || layout.octal => escape::push_octal(&mut shown, byte),
                (b'\x08', _) if position == 0 => continue,
                _ => shown.push(byte),
            }
            position = match shown[..] {
                [b'\t'] => next_stop(position, 8),
                [b'\x08'] => position - 1,
                [..b' ' | 0x7f..] => position,
                _ => position + shown.len(),
            };
            if self.column_width.is_some_and(|width| position > width) {
                break;
            }
            self.pen.write(&shown)?;
        }
        Ok(position)
    }
}
