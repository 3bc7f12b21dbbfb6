//! The line and group formats of `diff`, and `--ifdef`, which is made of them.

use std::ops::Range;

use bstr::ByteSlice;
use sunaba_process::{Failure, Given, Process};
use sunaba_text::number;
use sunaba_text::printf::Spec;

use super::hunks::{Printer, push_text};
use super::without_newline;

const OLD: usize = 0;
const NEW: usize = 1;
const UNCHANGED: usize = 2;
const CHANGED: usize = 3;

/// The formats that were given, by kind.
#[derive(Default)]
pub(super) struct Templates {
    lines: [Option<Vec<u8>>; 3],
    groups: [Option<Vec<u8>>; 4],
}

impl Templates {
    pub fn set(&mut self, option: &Given) -> Result<(), Failure> {
        let value = option.bytes();
        let store = |slot: &mut Option<Vec<u8>>, format: &[u8]| match slot.replace(format.to_vec()) {
            Some(earlier) if earlier != format => Err(Failure::usage(format_args!(
                "conflicting {} option value '{}'",
                option.spelling(),
                value.as_bstr()
            ))),
            _ => Ok(()),
        };
        match ["old", "new", "unchanged", "changed"].iter().position(|kind| option.name.starts_with(kind)) {
            Some(kind) if option.name.contains("group") => store(&mut self.groups[kind], value),
            Some(kind) => store(&mut self.lines[kind], value),
            None if option.name == "line-format" => self.lines.iter_mut().try_for_each(|slot| store(slot, value)),
            None => {
                let formats = [
                    "#ifndef @\n%<#endif /* ! @ */\n",
                    "#ifdef @\n%>#endif /* @ */\n",
                    "%=",
                    "#ifndef @\n%<#else /* @ */\n%>#endif /* @ */\n",
                ];
                let mut slots = self.groups.iter_mut().zip(formats);
                slots.try_for_each(|(slot, format)| store(slot, &format.as_bytes().replace("@", value)))
            }
        }
    }

    fn group(&self, kind: usize) -> Vec<u8> {
        self.groups[kind].clone().unwrap_or_else(|| match kind {
            OLD | NEW => self.groups[CHANGED].clone().unwrap_or(vec![b'%', b"<>"[kind]]),
            UNCHANGED => b"%=".to_vec(),
            _ => [self.group(OLD), self.group(NEW)].concat(),
        })
    }
}

pub(super) fn print(process: &Process, printer: &Printer) -> Result<(), Failure> {
    let formats = [OLD, NEW, UNCHANGED, CHANGED].map(|kind| printer.settings.templates.group(kind));
    for (index, spans) in printer.script.stretches().flatten().enumerate() {
        process.check()?;
        let kind = match spans.each_ref().map(Range::is_empty) {
            [true, true] => continue,
            _ if index % 2 == 0 => UNCHANGED,
            [_, true] => OLD,
            [true, _] => NEW,
            _ => CHANGED,
        };
        Group { printer, spans }.expand(&formats[kind], None, true)?;
    }
    Ok(())
}

struct Group<'a> {
    printer: &'a Printer<'a>,
    spans: [Range<usize>; 2],
}

impl Group<'_> {
    /// Reads `format` up to `end`, printing it if it is `live`, and returns what follows.
    fn expand<'f>(&self, mut format: &'f [u8], end: Option<u8>, live: bool) -> Result<&'f [u8], Failure> {
        sunaba_process::stack::check()?;
        let mut piece = Vec::new();
        while let Some((&byte, rest)) = format.split_first() {
            format = rest;
            piece.clear();
            match (byte, rest) {
                _ if Some(byte) == end => break,
                (b'%', [b'(', test @ ..]) => match self.condition(test) {
                    Some((holds, branches)) => {
                        let otherwise = self.expand(branches, Some(b':'), live && holds)?;
                        format = self.expand(otherwise, Some(b')'), live && !holds)?;
                    }
                    None => piece.push(byte),
                },
                (b'%', [which @ (b'<' | b'>' | b'='), after @ ..]) => {
                    format = after;
                    if live {
                        self.lines(b"<>=".find_byte(*which).unwrap_or(OLD))?;
                    }
                }
                (b'%', _) => format = directive(&mut piece, rest, |letter| self.value(letter)).unwrap_or(rest),
                _ => piece.push(byte),
            }
            if live {
                self.printer.out.write_all(&piece)?;
            }
        }
        Ok(format)
    }

    /// Reads `A=B?`.
    fn condition<'f>(&self, text: &'f [u8]) -> Option<(bool, &'f [u8])> {
        let operand = |text: &'f [u8], end: &[u8]| {
            let (value, length) = match number::digits(text, 10, usize::MAX) {
                (_, 0) => (self.value(*text.first()?)? as u64, 1),
                digits => digits,
            };
            Some((value, text[length..].strip_prefix(end)?))
        };
        let (left, rest) = operand(text, b"=")?;
        operand(rest, b"?").map(|(right, rest)| (left == right, rest))
    }

    fn value(&self, letter: u8) -> Option<usize> {
        let span = &self.spans[usize::from(letter.is_ascii_uppercase())];
        match letter.to_ascii_lowercase() {
            b'e' => Some(span.start),
            b'f' => Some(span.start + 1),
            b'l' => Some(span.end),
            b'm' => Some(span.end + 1),
            b'n' => Some(span.len()),
            _ => None,
        }
    }

    fn lines(&self, kind: usize) -> Result<(), Failure> {
        let &Printer { out, settings, script } = self.printer;
        let side = usize::from(kind == NEW);
        for index in self.spans[side].clone() {
            let line = script.lines[side][index];
            let mut format = settings.templates.lines[kind].as_deref().unwrap_or(b"%l\n");
            while let Some((&byte, rest)) = format.split_first() {
                format = out.append(|out| match (byte, rest) {
                    (b'%', [letter @ (b'l' | b'L'), after @ ..]) => {
                        push_text(settings, out, if *letter == b'l' { without_newline(line) } else { line }, b"");
                        after
                    }
                    (b'%', _) => directive(out, rest, |letter| (letter == b'n').then_some(index + 1)).unwrap_or(rest),
                    _ => {
                        out.push(byte);
                        rest
                    }
                })?;
            }
        }
        Ok(())
    }
}

/// Appends what the `text` after a `%` stands for, and returns the rest. If it means nothing, the `%` is appended.
fn directive<'f>(out: &mut Vec<u8>, text: &'f [u8], value: impl Fn(u8) -> Option<usize>) -> Option<&'f [u8]> {
    let mut known = || {
        let (byte, rest) = match text {
            [b'%', rest @ ..] => (b'%', rest),
            [b'c', b'\'', b'\\', octal @ ..] => {
                let (code, length) = Some(number::digits(octal, 8, 3)).filter(|(_, length)| *length > 0)?;
                (code as u8, octal[length..].strip_prefix(b"'")?)
            }
            [b'c', b'\'', byte, b'\'', rest @ ..] => (*byte, rest),
            _ => {
                let (spec, length) = Spec::parse(text).ok().filter(|(spec, _)| b"doxX".contains(&spec.conversion))?;
                let (&letter, rest) = text.get(length..)?.split_first()?;
                spec.push_unsigned(out, value(letter)? as u64);
                return Some(rest);
            }
        };
        out.push(byte);
        Some(rest)
    };
    let rest = known();
    out.extend(rest.is_none().then_some(b'%'));
    rest
}
