//! Concatenation, and the built-in functions on strings.

use std::ops::Range;

use bstr::ByteSlice;
use sunaba_text::regex::{Captures, Regex};

use super::Machine;
use crate::compile::code::{Pattern, Slot};
use crate::resolver::Special;
use crate::runtime::array::{Key, Probe};
use crate::runtime::format::{NumberFormat, Printer};
use crate::runtime::split::Splitter;
use crate::runtime::text::{Encoding, Text};
use crate::runtime::value::Value;
use crate::runtime::{Run, fatal};
use crate::syntax::ast::Builtin;

/// Gives the pieces that a replacement of `sub` or `gsub` stands for.
fn expand_plain<'t>(mut replacement: &'t [u8], matched: &'t [u8]) -> impl Iterator<Item = &'t [u8]> {
    std::iter::from_fn(move || {
        let (piece, length): (&[u8], _) = match replacement {
            [] => return None,
            [b'&', ..] => (matched, 1),
            // gawk's rules: `\\` is one backslash only in `\\&`, `\\\&` and `\\\\`. Elsewhere both are kept.
            [b'\\', b'\\', b'\\', b'&' | b'\\', ..] => (&replacement[2..4], 4),
            [b'\\', b'\\', b'&', ..] => (b"\\", 2),
            [b'\\', b'&', ..] => (b"&", 2),
            [_, rest @ ..] => {
                let length = 1 + rest.iter().take_while(|byte| !matches!(byte, b'&' | b'\\')).count();
                (&replacement[..length], length)
            }
        };
        replacement = &replacement[length..];
        Some(piece)
    })
}

/// Gives the pieces that a replacement of `gensub` stands for.
fn expand_groups<'t>(mut replacement: &'t [u8], group: impl Fn(usize) -> &'t [u8]) -> impl Iterator<Item = &'t [u8]> {
    std::iter::from_fn(move || {
        let (piece, length) = match replacement {
            [] => return None,
            [b'&', ..] => (group(0), 1),
            [b'\\', digit @ b'0'..=b'9', ..] => (group(usize::from(digit - b'0')), 2),
            [b'\\', _, ..] => (&replacement[1..2], 2),
            _ => (&replacement[..1], 1),
        };
        replacement = &replacement[length..];
        Some(piece)
    })
}

impl Machine<'_> {
    /// A new string, in a recycled buffer.
    #[inline]
    pub(super) fn build(&mut self, fill: impl FnOnce(&Self, &mut Vec<u8>) -> Run<()>) -> Run<Text> {
        let mut text = self.pool.copy(b"");
        fill(self, text.extendable()).map(|()| text)
    }

    /// Appends within the memory limit.
    #[inline(always)]
    fn push(&self, out: &mut Vec<u8>, piece: &[u8]) -> Run<()> {
        if piece.len() > out.capacity() - out.len() {
            self.process.reserve(piece.len().max(out.len()))?;
        }
        out.extend_from_slice(piece);
        Ok(())
    }

    #[inline]
    pub(super) fn push_joined(
        &self,
        out: &mut Vec<u8>,
        parts: &[Slot],
        separator: &[u8],
        numbers: &NumberFormat,
    ) -> Run<()> {
        for (index, &part) in parts.iter().enumerate() {
            match separator {
                [] => {}
                _ if index == 0 => {}
                &[byte] => out.push(byte),
                _ => self.push(out, separator)?,
            }
            match self.scalar(part)? {
                Value::String(text) | Value::Input(text) => self.push(out, text)?,
                other => {
                    // `CONVFMT` and `OFMT` can make a number as long as any string.
                    other.push_to(out, numbers);
                    self.process.check()?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn join(&mut self, to: Slot, parts: &[Slot], is_subscript: bool) -> Run<()> {
        let text = self.build(|this, out| {
            let separator = if is_subscript { this.bytes(Special::SubSep.into())? } else { Default::default() };
            this.push_joined(out, parts, &separator, &this.settings.convfmt)
        })?;
        self.set(to, Value::String(text))
    }

    pub(super) fn append(&mut self, to: Slot, parts: &[Slot]) -> Run<()> {
        self.scalar(to)?;
        // Taken, not cloned: with a single owner, `s = s x` grows the buffer in place instead of copying it.
        let start = std::mem::take(self.slot_mut(to));
        *self.slot_mut(to) = self.extended(start, parts)?;
        Ok(())
    }

    /// `start` followed by `parts`, in the same buffer if nothing else refers to it.
    pub(super) fn extended(&self, start: Value, parts: &[Slot]) -> Run<Value> {
        let mut text = match start {
            Value::String(text) | Value::Input(text) => text,
            other => other.bytes(&self.settings.convfmt).into_owned().into(),
        };
        self.push_joined(text.extendable(), parts, b"", &self.settings.convfmt)?;
        Ok(Value::String(text))
    }

    pub(super) fn format(&self, out: &mut Vec<u8>, arguments: &[Slot]) -> Run<()> {
        let (&format, values) = arguments.split_first().ok_or_else(|| fatal("printf: no arguments"))?;
        values.iter().try_for_each(|&value| self.scalar(value).map(drop))?;
        let printer =
            Printer { process: self.process, numbers: &self.settings.convfmt, encoding: self.invocation.encoding };
        printer.format(out, &self.bytes(format)?, |position| values.get(position).map(|&value| self.slot(value)))
    }

    pub(super) fn length(&self, slot: Slot) -> usize {
        match (self.slot(slot), self.invocation.encoding) {
            (Value::Array(array), _) => array.elements().len(),
            (Value::String(text) | Value::Input(text), Encoding::Utf8) => text.char_count(),
            (other, encoding) => encoding.count(&other.bytes(&self.settings.convfmt)),
        }
    }

    pub(super) fn substr(&mut self, text: Slot, start: Slot, length: Option<Slot>) -> Run<Value> {
        let text = self.text(text)?;
        // As in gawk, a start below 1 becomes 1 and the length stays: `substr("hello", 0, 2)` is `he`.
        let start = (self.number(start)? as usize).saturating_sub(1);
        let end = start.saturating_add(length.map_or(Ok(f64::INFINITY), |length| self.number(length))? as usize);
        Ok(Value::String(self.pool.copy(match self.invocation.encoding {
            Encoding::Utf8 => text.char_slice(start..end),
            Encoding::Bytes => &text[start.min(text.len())..end.min(text.len())],
        })))
    }

    pub(super) fn change_case(&mut self, text: Slot, push: fn(Encoding, &mut Vec<u8>, &[u8])) -> Run<Value> {
        self.build(|this, out| this.bytes(text).map(|text| push(this.invocation.encoding, out, &text)))
            .map(Value::String)
    }

    pub(super) fn index(&self, text: Slot, part: Slot) -> Run<usize> {
        let (mut text, mut part, encoding) = (self.bytes(text)?, self.bytes(part)?, self.invocation.encoding);
        if self.settings.ignore_case {
            (text, part) = (encoding.folded(&text).into(), encoding.folded(&part).into());
        }
        let found = if let [byte] = *part { text.find_byte(byte) } else { text.find(&part) };
        Ok(found.map_or(0, |at| encoding.count(&text[..at]) + 1))
    }

    pub(super) fn find_match(&mut self, text: Slot, regex: Slot, groups: Option<Slot>) -> Run<f64> {
        let (text, regex) = (self.text(text)?, self.regex(Pattern::Computed(regex))?);
        let encoding = self.invocation.encoding;
        let measure = |span: Range<usize>| {
            [encoding.count(&text[..span.start]) + 1, encoding.count(&text[span])].map(|n| n as f64)
        };
        let found = match groups {
            None => regex.find(&text)?,
            Some(groups) => {
                let (groups, subsep) = (self.array(groups)?, self.text(Special::SubSep.into())?);
                let mut groups = groups.elements();
                groups.clear(&mut self.pool);
                let captures = regex.captures(&text)?.unwrap_or_default();
                for (group, span) in
                    (0..=regex.group_count()).filter_map(|group| Some((group as i64, captures.get(group)?)))
                {
                    groups.set(&Key::Integer(group), Value::Input(self.pool.copy(&text[span.clone()])));
                    for (name, number) in ["start", "length"].into_iter().zip(measure(span)) {
                        self.line.clear();
                        sunaba_text::number::push_signed(&mut self.line, group);
                        self.line.extend(subsep.iter().chain(name.as_bytes()));
                        groups.set(&Probe::named(&self.line), Value::Number(number));
                    }
                }
                captures.get(0)
            }
        };
        let [start, length] = found.map_or([0.0, -1.0], measure);
        self.set_special(Special::RStart, Value::Number(start));
        self.set_special(Special::RLength, Value::Number(length));
        Ok(start)
    }

    pub(super) fn split(
        &mut self,
        builtin: Builtin,
        text: Slot,
        array: Slot,
        by: Option<Slot>,
        gaps: Option<Slot>,
    ) -> Run<usize> {
        let splitter = if builtin == Builtin::Split {
            self.splitter_for(by.unwrap_or(Special::Fs.into()))?
        } else {
            Splitter::Content(
                self.owned_regex(&self.bytes(by.unwrap_or(Special::Fpat.into()))?)?,
                self.invocation.encoding,
            )
        };
        // The text is held before the array is cleared, since it may be an element: `split(a[1], a)`.
        let (text, array, gaps) =
            (self.text(text)?, self.array(array)?, gaps.map(|gaps| self.array(gaps)).transpose()?);
        if gaps.as_ref().is_some_and(|gaps| gaps.is(&array)) {
            return Err(fatal(format_args!(
                "{}: cannot use the same array for second and fourth args",
                builtin.name()
            )));
        }
        self.pieces.restart(&text);
        self.pieces.extend(&text, usize::MAX, &splitter, self.process)?;
        let (spans, pool) = (&self.pieces.spans, &mut self.pool);
        self.process.reserve(spans.len() * Text::OVERHEAD * (1 + usize::from(gaps.is_some())))?;
        array.elements().clear(pool);
        array.elements().fill(spans.iter().map(|span| Value::Input(pool.copy(&text[span.clone()]))));
        if let Some(mut gaps) = gaps.as_ref().map(|gaps| gaps.elements()) {
            gaps.clear(pool);
            let starts = std::iter::once(0).chain(spans.iter().map(|span| span.end));
            let ends = spans.iter().map(|span| span.start).chain([text.len()]);
            for (index, (start, end)) in starts.zip(ends).enumerate() {
                let is_inner = (1..spans.len()).contains(&index);
                if is_inner || start < end || (builtin == Builtin::Patsplit && !text.is_empty()) {
                    gaps.set(&Key::Integer(index as i64), Value::Input(pool.copy(&text[start..end])));
                }
            }
        }
        Ok(spans.len())
    }

    /// Replaces the matches whose numbers, from 1, are in `which`. Gives the new text, if there is one, and how many.
    fn replace(
        &mut self,
        regex: &Regex,
        text: &[u8],
        which: Range<usize>,
        mut captures: Option<&mut Captures>,
        expand: impl Fn(&Self, &mut Vec<u8>, &[u8], Option<&Captures>) -> Run<()>,
    ) -> Run<(Option<Text>, usize)> {
        let (mut matches, mut result) = (regex.matches(text), None);
        let (mut copied, mut count) = (0, 0);
        for number in 1..which.end {
            let Some(found) = matches.advance(captures.as_deref_mut())? else { break };
            self.process.check()?;
            if number >= which.start {
                let out = result.get_or_insert_with(|| self.pool.copy(b"")).extendable();
                self.push(out, &text[copied..found.start])?;
                (copied, count) = (found.end, count + 1);
                expand(self, out, &text[found], captures.as_deref())?;
            }
        }
        if let Some(result) = &mut result {
            self.push(result.extendable(), &text[copied..])?;
        }
        Ok((result, count))
    }

    pub(super) fn substitute(&mut self, all: bool, pattern: Pattern, operands: &[Slot]) -> Run<()> {
        let (replacement, subject, count_slot) = (self.text(operands[0])?, operands[1], operands[2]);
        let (regex, which) = (self.regex(pattern)?, 1..if all { usize::MAX } else { 2 });
        let (result, count) = self.replace(&regex, &self.text(subject)?, which, None, |this, out, matched, _| {
            expand_plain(&replacement, matched).try_for_each(|piece| this.push(out, piece))
        })?;
        if let Some(result) = result {
            let typed = if let Value::Regex(_) = self.slot(subject) { Value::Regex } else { Value::String };
            self.set(subject, typed(result))?;
        }
        self.set_number(count_slot, count as f64)
    }

    pub(super) fn gensub(&mut self, regex: Slot, replacement: Slot, which: Slot, subject: Slot) -> Run<Value> {
        let (regex, replacement, text) =
            (self.regex(Pattern::Computed(regex))?, self.text(replacement)?, self.text(subject)?);
        let which = match (self.bytes(which)?, self.number(which)? as u32 as usize) {
            (flags, _) if matches!(flags.first(), Some(b'g' | b'G')) => 1..usize::MAX,
            (flags, 0) => {
                self.warn(format_args!("gensub: third argument `{}' treated as 1", flags.as_bstr()));
                1..2
            }
            (_, number) => number..number + 1,
        };
        // Groups are tracked only if the replacement could name one.
        let mut captures = replacement.contains(&b'\\').then(Captures::default);
        let (result, _) = self.replace(&regex, &text, which, captures.as_mut(), |this, out, matched, captures| {
            let group = |group| captures.map_or(matched, |captures| captures.text(group, &text));
            expand_groups(&replacement, group).try_for_each(|piece| this.push(out, piece))
        })?;
        Ok(Value::String(result.unwrap_or(text)))
    }
}
