//! The modes that line their columns up, and so need every row first.

use sunaba_text::utf8;

use super::{Format, Mode, Problem, Sink, quote};
use crate::engine::{Statement, Value};

const TAB_STOP: usize = 8;
/// The most that a line may be wide, as in the real shell.
const WIDEST: usize = 1_000_000;

/// The left end, the stroke, the joint and the right end of a horizontal rule.
type Rule = [&'static str; 4];

struct Style {
    /// Before, between and after the cells.
    bars: [&'static str; 3],
    top: Option<Rule>,
    middle: Rule,
    bottom: Option<Rule>,
}

const GRID: Rule = ["+-", "-", "-+-", "-+"];
const PIPES: [&str; 3] = ["| ", " | ", " |"];

fn style(mode: Mode) -> Style {
    match mode {
        Mode::Box => Style {
            bars: ["│ ", " │ ", " │"],
            top: Some(["┌─", "─", "─┬─", "─┐"]),
            middle: ["├─", "─", "─┼─", "─┤"],
            bottom: Some(["└─", "─", "─┴─", "─┘"]),
        },
        Mode::Table => Style { bars: PIPES, top: Some(GRID), middle: GRID, bottom: Some(GRID) },
        Mode::Markdown => Style { bars: PIPES, top: None, middle: ["|-", "-", "-|-", "-|"], bottom: None },
        _ => Style { bars: ["", "  ", ""], top: None, middle: ["", "-", "  ", ""], bottom: None },
    }
}

/// Splits off the first line of `text` that fits `limit`, with its tabs expanded.
fn first_line(text: &[u8], limit: usize, by_words: bool) -> (Vec<u8>, &[u8]) {
    let advance = |width: usize, byte: u8| if byte == b'\t' { (width / TAB_STOP + 1) * TAB_STOP } else { width + 1 };
    let (mut width, mut end) = (0, 0);
    while width < limit && text.get(end).is_some_and(|&byte| byte >= b' ' || byte == b'\t') {
        width = advance(width, text[end]);
        end += utf8::first_len(&text[end..]);
    }
    let mut next = end;
    if width >= limit && by_words {
        let places = || (end / 2 + 1..=end).rev();
        let is_word = |at: usize| text.get(at).is_some_and(u8::is_ascii_alphanumeric);
        let after_space = places().find(|&at| text[at - 1].is_ascii_whitespace());
        let at_edge = || {
            places().find(|&at| is_word(at - 1) != is_word(at) && text.get(at).is_none_or(|byte| byte & 0xc0 != 0x80))
        };
        if let Some(at) = after_space.or_else(at_edge) {
            (end, next) = (at, at + text[at..].iter().take_while(|&&byte| byte == b' ').count());
        }
    }
    let rest = match &text[next..] {
        rest @ [b' '..=0xff, ..] if width >= limit => rest,
        [b'\r', b'\n', rest @ ..] | [_, rest @ ..] | rest @ [] => rest,
    };
    let (mut line, mut width) = (Vec::with_capacity(end), 0);
    for (_, bytes) in utf8::chars(&text[..end]) {
        let reached = advance(width, bytes[0]).min(limit.max(width + 1));
        if bytes == b"\t" {
            line.resize(line.len() + reached - width, b' ')
        } else {
            line.extend_from_slice(bytes)
        }
        width = reached;
    }
    (line, rest)
}

struct Table<'a> {
    format: &'a Format,
    widths: Vec<usize>,
}

impl Table<'_> {
    fn given_width(&self, column: usize) -> i64 {
        self.format.widths.get(column).copied().unwrap_or(0)
    }

    /// Takes the next line of a cell, and widens the column for it.
    fn take_line(&mut self, column: usize, text: &mut &[u8]) -> Vec<u8> {
        let given = (self.given_width(column).unsigned_abs() as usize).min(WIDEST);
        let limit = [given, self.format.cells.wrap].into_iter().find(|&limit| limit > 0).unwrap_or(WIDEST);
        let (line, rest) = first_line(text, limit, self.format.cells.by_words);
        *text = rest;
        self.widths[column] = self.widths[column].max(given).max(utf8::count(&line));
        line
    }

    fn rule(&self, rule: Option<Rule>, out: &mut Sink<'_>) -> Result<(), Problem> {
        let Some([left, stroke, joint, right]) = rule else { return Ok(()) };
        for (column, &width) in self.widths.iter().enumerate() {
            out.put(if column > 0 { joint } else { left });
            out.repeat(stroke, width);
            out.advance()?;
        }
        Ok(out.line(&[right.as_bytes()])?)
    }

    fn line(&self, cells: &[Vec<u8>], bars: [&str; 3], centred: bool, out: &mut Sink<'_>) -> Result<(), Problem> {
        for (column, cell) in cells.iter().enumerate() {
            let spare = self.widths[column] - utf8::count(cell);
            let before = if centred { spare / 2 } else { spare * usize::from(self.given_width(column) < 0) };
            out.put(bars[usize::from(column > 0)]);
            out.repeat(" ", before);
            out.put(cell);
            out.repeat(" ", spare - before);
            out.advance()?;
        }
        Ok(out.line(&[bars[2].as_bytes()])?)
    }
}

fn cell_text(format: &Format, statement: &mut Statement<'_>, column: usize) -> Vec<u8> {
    let mut text = Vec::new();
    match statement.value(column) {
        value @ (Value::Null | Value::Text(_) | Value::Blob(_)) if format.cells.quoted => {
            quote::literal(&mut text, value);
            if let Value::Blob(_) = value {
                text[0] = b'x';
            }
        }
        _ => text.extend_from_slice(statement.text(column).unwrap_or(&format.null)),
    }
    text
}

pub fn print(format: &Format, statement: &mut Statement<'_>, out: &mut Sink<'_>) -> Result<(), Problem> {
    if !statement.step()? {
        return Ok(());
    }
    let count = statement.column_count();
    let mut table = Table { format, widths: vec![0; count] };
    let names = statement.column_names();
    let header: Vec<_> =
        names.iter().enumerate().map(|(column, name)| table.take_line(column, &mut &name[..])).collect();
    // Each line of output, and whether it starts a row.
    let mut lines = Vec::new();
    let ending = loop {
        let cells: Vec<_> = (0..count).map(|column| cell_text(format, statement, column)).collect();
        let mut rests: Vec<_> = cells.iter().map(Vec::as_slice).collect();
        let mut starts_row = true;
        while starts_row || rests.iter().any(|rest| !rest.is_empty()) {
            out.process.check()?;
            let line: Vec<_> =
                rests.iter_mut().enumerate().map(|(column, rest)| table.take_line(column, rest)).collect();
            lines.push((line, std::mem::take(&mut starts_row)));
        }
        match statement.step() {
            Ok(true) => {}
            ending => break ending,
        }
    };

    let (style, plain) = (style(format.mode), format.mode == Mode::Column);
    if !plain || format.shows_headers() {
        table.rule(style.top, out)?;
        table.line(&header, style.bars, !plain, out)?;
        table.rule(Some(style.middle), out)?;
    }
    let divided = lines.iter().any(|line| !line.1);
    for (index, (cells, starts_row)) in lines.iter().enumerate() {
        if divided && *starts_row && index > 0 {
            if plain { out.put("\n") } else { table.rule(style.top.and(Some(style.middle)), out)? }
        }
        table.line(cells, style.bars, false, out)?;
    }
    table.rule(style.bottom, out)?;
    Ok(ending.map(drop)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapping_always_advances_and_keeps_to_the_limit() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..3000 {
            let pieces = ["a", "b", " ", "\t", "\n", "\r\n", "茶", "-"];
            let text: String = (0..random.usize(1..20)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let limit = random.usize(1..12);
            let (line, rest) = first_line(text.as_bytes(), limit, random.bool());
            assert!(rest.len() < text.len() && utf8::count(&line) <= limit && utf8::is_valid(rest), "{text:?}");
        }
    }
}
