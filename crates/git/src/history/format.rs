//! The placeholders of `--format`.

use sunaba_text::utf8;

use super::pretty::{Pretty, Shown};
use crate::color::{self, paint};
use crate::date::Style;
use crate::prelude::*;
use crate::store::object::{header, subject_and_body};

/// A subject as part of a file name.
pub fn sanitized(subject: &[u8]) -> Vec<u8> {
    let words =
        subject.split(|byte| !byte.is_ascii_alphanumeric() && !b"._".contains(byte)).filter(|word| !word.is_empty());
    let mut name = words.collect::<Vec<_>>().join(&b'-');
    name.dedup_by(|a, b| *a == b'.' && *b == b'.');
    name.trim_end_with(|letter| letter == '.' || letter == '-').to_vec()
}

/// Folds `text` at `width` columns, indenting the first line and the others.
pub fn wrapped(text: &[u8], width: usize, first: usize, rest: usize) -> Vec<u8> {
    let mut out = Vec::new();
    if width == 0 {
        text.lines_with_terminator()
            .enumerate()
            .for_each(|(at, line)| put!(out, " ".repeat(if at == 0 { first } else { rest }), line));
        return out;
    }
    let (mut column, mut is_fresh) = (first, true);
    for line in text.lines_with_terminator() {
        // A single newline before a word is a space.
        if !out.is_empty() && !is_fresh && !line[0].is_ascii_alphanumeric() {
            out.push(b'\n');
            (column, is_fresh) = (rest, true);
        }
        if line == b"\n" {
            out.push(b'\n');
            column = rest;
            continue;
        }
        for word in chomp(line).split_str(" ") {
            let needed = utf8::width(word);
            if !is_fresh && column + 1 + needed > width {
                out.push(b'\n');
                (column, is_fresh) = (rest, true);
            }
            put!(out, " ".repeat(if is_fresh { column } else { 1 }), word);
            (column, is_fresh) = (column + needed + usize::from(!is_fresh), false);
        }
    }
    out.extend((text.ends_with(b"\n") && !is_fresh).then_some(b'\n'));
    out
}

/// Checks that there is memory for [`wrapped`] to indent each word of `text`.
pub fn reserve_indents(repo: &Repo, text: &[u8], indent: usize) -> Result {
    let words = 1 + text.iter().filter(|byte| b" \n".contains(byte)).count();
    Ok(repo.process.reserve(words.saturating_mul(indent))?)
}

fn visible_width(text: &[u8]) -> usize {
    let mut pieces = text.split_str("\x1b[");
    pieces.next().map_or(0, utf8::width)
        + pieces.map(|piece| utf8::width(piece.split_once_str("m").map_or(piece, |parts| parts.1))).sum::<usize>()
}

/// What `%<(…)` and its like ask of the next placeholder.
struct Field {
    align: &'static str,
    width: usize,
    is_column: bool,
    cut: String,
}

impl Field {
    fn fit(&self, before: &[u8], text: &[u8]) -> Vec<u8> {
        let used = if self.is_column { visible_width(before.rsplit_str("\n").next().unwrap_or_default()) } else { 0 };
        let width = self.width.saturating_sub(used);
        let Some(spare) = width.checked_sub(visible_width(text)) else {
            // Two columns go to `..`. Of those that are kept, `head` come before it and the rest after.
            let kept = width.saturating_sub(2);
            let head = match &*self.cut {
                "trunc" => kept,
                "mtrunc" => (width / 2).saturating_sub(1),
                "ltrunc" => 0,
                _ => return text.to_vec(),
            };
            let (mut out, mut column, tail) = (Vec::new(), 0, visible_width(text) - (kept - head));
            for (_, letter) in utf8::chars(text) {
                put!(out, (column + utf8::width(letter) <= head || column >= tail).then_some(letter));
                put!(out, (column <= head && head < column + utf8::width(letter)).then_some(".."));
                column += utf8::width(letter);
            }
            return out;
        };
        let left = match self.align {
            "<" => 0,
            "><" => spare / 2,
            _ => spare,
        };
        cat!(" ".repeat(left), text, " ".repeat(spare - left))
    }
}

struct Expansion<'a> {
    repo: &'a Repo,
    pretty: &'a Pretty,
    shown: &'a Shown,
    out: Vec<u8>,
    /// After `%C(auto)`.
    is_auto_colored: bool,
    field: Option<Field>,
    /// Where `%w(…)` began, and its three numbers.
    wrap: (usize, [usize; 3]),
}

/// What is in the parentheses after `name`, and the length of the whole.
fn arguments<'a>(spec: &'a [u8], name: &str) -> Option<(std::borrow::Cow<'a, str>, usize)> {
    let inside = spec.strip_prefix(name.as_bytes())?.strip_prefix(b"(")?.split_once_str(")")?.0;
    Some((inside.to_str_lossy(), name.len() + inside.len() + 2))
}

/// `%n` and `%xHH` within the options of a placeholder.
fn literal(text: &str) -> Vec<u8> {
    let mut pieces = text.split('%');
    let mut out = cat!(pieces.next());
    for piece in pieces {
        match (
            piece.strip_prefix('n'),
            piece.strip_prefix('x').and_then(|hex| u8::from_str_radix(hex.get(..2)?, 16).ok()),
        ) {
            (Some(rest), _) => put!(out, "\n", rest),
            (_, Some(byte)) => put!(out, [byte][..], piece[3..]),
            _ => put!(out, "%", piece),
        }
    }
    out
}

/// `%(trailers:OPTIONS)`.
pub fn trailers(repo: &Repo, message: &[u8], options: &str) -> Result<Vec<u8>> {
    let option = |name: &str| {
        options.split(',').filter_map(|option| option.strip_prefix(name)?.strip_prefix('=')).collect::<Vec<_>>()
    };
    let has = |name: &str| {
        options.split(',').any(|option| option == name) || matches!(option(name).last(), Some(&("true" | "yes")))
    };
    let (keys, between) =
        (option("key"), option("key_value_separator").last().map_or(cat!(": "), |text| literal(text)));
    let parts = crate::trailers::Parts::of(message);
    if options.is_empty() {
        return Ok(parts.block.to_vec());
    }
    let found = parts.trailers();
    repo.process.reserve(found.len().saturating_mul(options.len()))?;
    let found = found.into_iter().filter(|trailer| match keys[..] {
        [] => trailer.key.is_some() || !has("only"),
        _ => keys.iter().any(|wanted| trailer.has_key(wanted.trim_end_matches(':').as_bytes())),
    });
    let lines = found.map(|trailer| {
        let value = if has("unfold") { trailer.unfolded() } else { trailer.value };
        let Some(key) = trailer.key else { return value };
        if has("valueonly") {
            value
        } else if has("keyonly") {
            key
        } else {
            cat!(key, between, value)
        }
    });
    Ok(match option("separator").last() {
        Some(separator) => lines.collect::<Vec<_>>().join(&literal(separator)[..]),
        None => lines.flat_map(|line| cat!(line, "\n")).collect(),
    })
}

impl Expansion<'_> {
    fn person(&self, who: Signature, part: u8) -> Result<Option<Vec<u8>>> {
        let who = if b"NEL".contains(&part) { self.repo.mapped(who)? } else { who };
        let date = |name| self.repo.show_date(who.time, &Style::named(name));
        Ok(Some(match part {
            b'n' | b'N' => who.name,
            b'e' | b'E' => who.email,
            b'l' | b'L' => cat!(who.email.split_str("@").next()),
            b'd' => self.repo.show_date(who.time, &self.pretty.date),
            b'D' => date("rfc"),
            b'r' => date("relative"),
            b't' => date("unix"),
            b'i' => date("iso"),
            b'I' => date("iso-strict"),
            b's' => date("short"),
            b'h' => date("human"),
            _ => return Ok(None),
        }))
    }

    fn flush_wrap(&mut self) -> Result {
        let (start, [width, first, rest]) = self.wrap;
        if width + first + rest > 0 {
            let text = self.out.split_off(start.min(self.out.len()));
            reserve_indents(self.repo, &text, first.max(rest))?;
            self.out.extend(wrapped(&text, width, first, rest));
        }
        Ok(())
    }

    /// Takes a placeholder that sets a colour or a layout, and returns its length.
    fn directive(&mut self, spec: &[u8]) -> Result<Option<usize>> {
        let is_on = self.pretty.is_colored;
        if let Some((name, length)) = arguments(spec, "C") {
            self.is_auto_colored = name == "auto" && is_on;
            match name.strip_prefix("always,") {
                _ if name == "auto" => put!(self.out, (is_on && !self.out.is_empty()).then_some(color::RESET)),
                Some(name) => put!(self.out, color::parse(name)?),
                None if is_on => put!(self.out, color::parse(name.trim_start_matches("auto,"))?),
                None => {}
            }
            return Ok(Some(length));
        }
        if let Some(name) =
            ["red", "green", "blue", "reset"].into_iter().find(|name| spec.starts_with(&cat!("C", name)))
        {
            self.is_auto_colored = false;
            put!(self.out, is_on.then(|| color::parse(name)).transpose()?);
            return Ok(Some(name.len() + 1));
        }
        // A width becomes that many spaces for each commit, so it is bounded.
        let limited = |text: &str| text.trim().parse().ok().filter(|&width: &usize| width <= 16 << 10);
        if let Some((numbers, length)) = arguments(spec, "w") {
            self.flush_wrap()?;
            let mut numbers = numbers.split(',').map(limited);
            self.wrap = (self.out.len(), [(); 3].map(|()| numbers.next().flatten().unwrap_or(0)));
            return Ok(Some(length));
        }
        for (align, bar) in ["<", ">", ">>", "><"]
            .into_iter()
            .flat_map(|align| [(align, ""), (align, "|")])
            .filter(|_| matches!(spec, [b'<' | b'>', ..]))
        {
            if let Some((inside, length)) = arguments(spec, &format!("{align}{bar}")) {
                let (width, cut) = inside.split_once(',').unwrap_or((&inside, ""));
                self.field =
                    limited(width).map(|width| Field { align, width, is_column: bar == "|", cut: cut.to_owned() });
                return Ok(self.field.is_some().then_some(length));
            }
        }
        Ok(None)
    }

    /// The text of the placeholder that `spec` starts with, and its length.
    fn value(&self, spec: &[u8]) -> Result<Option<(Vec<u8>, usize)>> {
        let (repo, Shown { commit, reflog, .. }) = (self.repo, self.shown);
        let short = |id| repo.abbreviate_to(id, self.pretty.abbrev);
        let yellow = |text: &dyn crate::text::Put| paint(self.is_auto_colored, "33", text);
        let decorations = |marks: [&[u8]; 5]| self.pretty.decorations(repo, commit.id, self.is_auto_colored, marks);
        if let Some((inside, length)) = arguments(spec, "") {
            let (name, options) = inside.split_once(':').unwrap_or((&inside, ""));
            let option = |name: &str, default| {
                literal(options.split(',').find_map(|option| option.strip_prefix(name)).unwrap_or(default))
            };
            let text = match name {
                "trailers" => trailers(repo, commit.message(), options)?,
                "decorate" => {
                    let marks = [
                        ("prefix=", " ("),
                        ("separator=", ", "),
                        ("suffix=", ")"),
                        ("pointer=", " -> "),
                        ("tag=", "tag: "),
                    ]
                    .map(|mark| option(mark.0, mark.1));
                    decorations(marks.each_ref().map(Vec::as_slice))?
                }
                "describe" => crate::commands::describe::as_placeholder(repo, options, commit.id)?,
                _ => return Ok(None),
            };
            return Ok(Some((text, length)));
        }
        let pair = match *spec {
            [b'x', high, low, ..] => {
                return Ok(u8::from_str_radix(&string(&[high, low]), 16).ok().map(|byte| (vec![byte], 3)));
            }
            [b'a', part, ..] => self.person(commit.author(), part)?,
            [b'c', part, ..] => self.person(commit.committer(), part)?,
            [b'g', part, ..] => match (part, reflog) {
                (b'd' | b'D', Some(entry)) => Some(self.pretty.selector(repo, entry, part == b'd')?),
                (b's', Some(entry)) => Some(entry.entry.message.clone()),
                (_, Some(entry)) => self.person(entry.entry.who.clone(), part)?,
                (_, None) => b"dDsnNeE".contains(&part).then(Vec::new),
            },
            // Signatures are never checked here, and `E` is git's letter for one that cannot be.
            [b'G', b'?', ..] => Some(cat!(if header(&commit.data, "gpgsig").is_some() { "E" } else { "N" })),
            [b'G', b'T', ..] => Some(cat!("undefined")),
            [b'G', b'G' | b'S' | b'K' | b'F' | b'P', ..] => Some(Vec::new()),
            _ => None,
        };
        if let Some(text) = pair {
            return Ok(Some((text, 2)));
        }
        let text = match spec.first().unwrap_or(&0) {
            b'n' => cat!("\n"),
            b'H' => yellow(&commit.id),
            b'h' => yellow(&short(commit.id)?),
            b'T' => cat!(commit.tree),
            b't' => cat!(short(commit.tree)?),
            b'P' => cat!(commit.parents.iter().map(Id::to_string).collect::<Vec<_>>().join(" ")),
            b'p' => cat!(commit.parents.iter().map(|&id| short(id)).collect::<Result<Vec<_>>>()?.join(" ")),
            b'd' => decorations(super::pretty::USUAL_MARKS)?,
            b'D' => decorations([b"", b", ", b"", b" -> ", b"tag: "])?,
            b'S' => cat!(self.shown.source.as_deref()),
            b'e' => cat!(header(&commit.data, "encoding")),
            b's' => commit.subject(),
            b'f' => sanitized(first_line(commit.message().trim_ascii_start())),
            b'b' => subject_and_body(commit.message()).1.to_vec(),
            b'B' => commit.message().to_vec(),
            b'N' => self.pretty.notes(repo, commit.id)?.into_iter().flat_map(|note| note.1).collect(),
            b'm' => cat!(self.shown.side),
            _ => return Ok(None),
        };
        Ok(Some((text, 1)))
    }
}

pub fn expand(repo: &Repo, pretty: &Pretty, shown: &Shown, mut format: &[u8]) -> Result<Vec<u8>> {
    let mut state =
        Expansion { repo, pretty, shown, out: Vec::new(), is_auto_colored: false, field: None, wrap: (0, [0; 3]) };
    while let Some((text, spec)) = format.split_once_str("%") {
        repo.process.check()?;
        state.out.extend(text);
        if let Some(length) = state.directive(spec)? {
            format = &spec[length..];
            continue;
        }
        let magic = spec.first().copied().filter(|byte| b"+- ".contains(byte));
        let Some((mut value, length)) = state.value(&spec[usize::from(magic.is_some())..])? else {
            // `%%` is a percent sign, and git prints a placeholder that it does not know as it was written.
            state.out.push(b'%');
            format = spec.strip_prefix(b"%").unwrap_or(spec);
            continue;
        };
        format = &spec[usize::from(magic.is_some()) + length..];
        if let Some(field) = state.field.take() {
            value = field.fit(&state.out, &value);
        }
        // `%-x` takes away the newlines before an empty value. `%+x` and `% x` put theirs only before one with text.
        match (magic, value.is_empty()) {
            (Some(b'-'), true) => while state.out.pop_if(|last| *last == b'\n').is_some() {},
            (Some(b'+'), false) => state.out.push(b'\n'),
            (Some(b' '), false) => state.out.push(b' '),
            _ => {}
        }
        state.out.extend(value);
    }
    state.out.extend(format);
    state.flush_wrap()?;
    Ok(state.out)
}
