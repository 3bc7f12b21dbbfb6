//! `read` and `mapfile`. Neither takes a byte more than it needs, so the next command can read on.

use std::task::Poll;
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use sunaba_process::{Errno, Handle};
use sunaba_text::quote::push_single_quoted;

use super::flags::Flags;
use crate::exec::Origin;
use crate::expand::{Ifs, Separator};
use crate::quote::spelled;
use crate::shell::{Flow, Run, Shell};
use crate::string::Str;
use crate::vars::{Key, Name, name};

/// As if ended by `SIGALRM`.
const TIMED_OUT: i32 = 142;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    /// The delimiter came, or enough characters.
    Complete,
    Input,
    Timeout,
}

struct Source {
    file: Handle,
    number: u32,
    delimiter: u8,
    deadline: Option<Instant>,
}

impl Shell<'_> {
    fn source_of(&mut self, flags: &Flags) -> Run<Source> {
        let chosen = self.count_option(flags, b'u', "invalid file descriptor specification")?;
        let number = chosen.map_or(0, |number| number.try_into().unwrap_or(u32::MAX));
        let file = self.process.descriptor(number).cloned().map_err(|errno| match chosen {
            Some(_) => self.fail(format_args!("{number}: invalid file descriptor: {errno}")),
            None => self.fail(format_args!("read error: 0: {errno}")),
        })?;
        let delimiter = flags.value(b'd').map_or(b'\n', |text| text.first().copied().unwrap_or(0));
        Ok(Source { file, number, delimiter, deadline: None })
    }

    /// Appends up to `most` bytes, stopping after the delimiter. Traps run while it waits.
    fn read_until(&mut self, source: &Source, mut most: usize, out: &mut Vec<u8>) -> Run<Ending> {
        let mut room = 128;
        while most > 0 {
            let start = out.len();
            out.resize(start + room.min(most), 0);
            let task = self.process.task();
            let polled = task.wait_until(source.deadline, |waker| {
                match source.file.poll_read_until(source.delimiter, &mut out[start..], waker) {
                    Poll::Pending if task.has_caught() => Poll::Ready(Err(Errno::EINTR)),
                    polled => polled,
                }
            });
            let polled = polled.map_err(|_| Flow::Killed)?;
            out.truncate(start + polled.and_then(Result::ok).unwrap_or(0));
            match polled {
                None => return Ok(Ending::Timeout),
                Some(Ok(0)) => return Ok(Ending::Input),
                Some(Ok(_)) if out.last() == Some(&source.delimiter) => break,
                Some(Ok(_)) if source.deadline.is_some_and(|deadline| deadline <= Instant::now()) => {
                    return Ok(Ending::Timeout);
                }
                Some(Ok(count)) => (most, room) = (most - count, (room * 2).min(1 << 16)),
                Some(Err(Errno::EINTR)) => self.run_pending_traps()?,
                Some(Err(errno)) => return Err(self.fail(format_args!("read error: {}: {errno}", source.number))),
            }
        }
        Ok(Ending::Complete)
    }

    /// Appends a line of standard input, and says whether there may be more.
    pub fn read_script_line(&mut self, out: &mut Vec<u8>) -> Run<bool> {
        let Ok(file) = self.process.descriptor(0).cloned() else { return Ok(false) };
        let source = Source { file, number: 0, delimiter: b'\n', deadline: None };
        Ok(self.read_until(&source, usize::MAX, out)? == Ending::Complete)
    }
}

/// What `read` has taken in.
struct Line<'a> {
    text: &'a mut Vec<u8>,
    /// Where the bytes are that a backslash keeps from being separators, in order.
    escaped: Vec<usize>,
}

impl Line<'_> {
    /// Reads up to the delimiter (unless `exact`) or `limit` characters.
    fn fill(
        &mut self,
        shell: &mut Shell<'_>,
        source: &Source,
        raw: bool,
        limit: Option<usize>,
        exact: bool,
    ) -> Run<Ending> {
        let (mut count, mut after_backslash) = (0, false);
        loop {
            let start = self.text.len();
            // The rest of a character that the limit cut short is still read.
            let last = &self.text[start.saturating_sub(4)..];
            let cut_short = shell.utf8
                && limit.is_some()
                && last.utf8_chunks().last().is_some_and(|chunk| is_partial(chunk.invalid()));
            let most = limit.map_or(usize::MAX, |limit| limit.saturating_sub(count).max(cut_short.into()));
            if most == 0 {
                return Ok(Ending::Complete);
            }
            let ending = shell.read_until(source, most, self.text)?;
            let mut delimited = !exact && self.text[start..].last() == Some(&source.delimiter);
            let ordinary = &self.text[start..self.text.len() - usize::from(delimited)];
            if after_backslash || memchr::memchr2(0, if raw { 0 } else { b'\\' }, ordinary).is_some() {
                let chunk = self.text.split_off(start);
                for (index, &byte) in chunk.iter().enumerate() {
                    let (is_last, escaped) = (index + 1 == chunk.len(), std::mem::take(&mut after_backslash));
                    delimited &= !(is_last && escaped);
                    match byte {
                        _ if is_last && delimited => self.text.push(byte),
                        0 => {}
                        b'\n' if escaped => {}
                        b'\\' if !raw && !escaped => after_backslash = true,
                        _ => {
                            self.escaped.extend(escaped.then_some(self.text.len()));
                            self.text.push(byte);
                        }
                    }
                }
            }
            if delimited {
                self.text.pop();
            }
            if delimited || ending != Ending::Complete {
                return Ok(ending);
            }
            let continues = |byte: &&u8| shell.utf8 && matches!(byte, 0x80..0xc0);
            count += self.text.len() - start - self.text[start..].iter().filter(continues).count();
        }
    }

    #[inline]
    fn separator_at(&self, at: usize, ifs: &Ifs) -> (usize, Option<Separator>) {
        let (width, kind) = ifs.classify(&self.text[at..]);
        (width, kind.filter(|_| self.escaped.binary_search(&at).is_err()))
    }

    fn skip_blanks(&self, mut at: usize, ifs: &Ifs) -> usize {
        while at < self.text.len() && self.separator_at(at, ifs).1 == Some(Separator::Blank) {
            at += 1;
        }
        at
    }

    /// The field at `*at`, which moves past it and its separator.
    fn field(&self, at: &mut usize, ifs: &Ifs) -> &[u8] {
        let start = *at;
        let end = loop {
            match ifs.find(&self.text[*at..]) {
                Some((found, width, _)) if self.escaped.binary_search(&(*at + found)).is_ok() => *at += found + width,
                Some((found, ..)) => break *at + found,
                None => break self.text.len(),
            }
        };
        *at = self.skip_blanks(end, ifs);
        if *at < self.text.len()
            && let (width, Some(Separator::Other)) = self.separator_at(*at, ifs)
        {
            *at = self.skip_blanks(*at + width, ifs);
        }
        &self.text[start..end]
    }

    /// What the last variable gets: one field without its separator, or several with theirs.
    fn remainder(&self, start: usize, ifs: &Ifs) -> &[u8] {
        if ifs.is_empty() {
            return &self.text[start..];
        }
        let mut at = start;
        let field = self.field(&mut at, ifs);
        let mut end = self.text.len();
        while end > at
            && self.text[end - 1].is_ascii()
            && ifs.classify(&self.text[end - 1..]).1 == Some(Separator::Blank)
        {
            end -= 1;
        }
        if at == self.text.len() { field } else { &self.text[start..end] }
    }
}

/// Whether `bytes` are the beginning of a UTF-8 character.
fn is_partial(bytes: &[u8]) -> bool {
    std::str::from_utf8(bytes).is_err_and(|error| error.error_len().is_none())
}

pub fn read(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let (flags, names) = shell.flags(args, "ersa:d:i:n:N:p:t:u:")?;
    let mut source = shell.source_of(&flags)?;
    let limit = shell.count_option(&flags, if flags.has(b'N') { b'N' } else { b'n' }, "invalid number")?;
    if let Some(text) = flags.value(b't') {
        let seconds =
            text.to_str().ok().filter(|text| !text.contains(char::is_alphabetic)).and_then(|text| text.parse().ok());
        let timeout = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let timeout = timeout.ok_or_else(|| shell.fail(format_args!("{text}: invalid timeout specification")))?;
        source.deadline = Instant::now().checked_add(timeout);
        if timeout.is_zero() {
            let ready = shell.process.task().wait_until(source.deadline, |waker| source.file.poll_readable(waker));
            return Ok(ready.map_err(|_| Flow::Killed)?.is_none().into());
        }
    }
    shell.with_buffer(|shell, text| {
        let mut line = Line { text, escaped: Vec::new() };
        let ending = line.fill(shell, &source, flags.has(b'r'), limit, flags.has(b'N'))?;
        Ok(match ending {
            _ if !distribute(shell, &line, &flags, names)? => 1,
            Ending::Complete => 0,
            Ending::Input => 1,
            Ending::Timeout => TIMED_OUT,
        })
    })
}

fn distribute(shell: &mut Shell<'_>, line: &Line<'_>, flags: &Flags, names: &[Str]) -> Run<bool> {
    let ifs = if flags.has(b'N') { Ifs::default() } else { shell.ifs() };
    let mut at = line.skip_blanks(0, &ifs);
    if let Some(array) = flags.value(b'a') {
        let array = array_operand(shell, array)?;
        shell.reserve_fields(line.text, &ifs)?;
        let fields = std::iter::from_fn(|| (at < line.text.len()).then(|| Str::new(line.field(&mut at, &ifs))));
        return shell.assign_list(&array, fields.collect());
    }
    let Some((last, before)) = names.split_last() else {
        return shell.assign(name!("REPLY"), Str::new(line.text), false);
    };
    for name in before {
        if !shell.assign_named(name, Str::new(line.field(&mut at, &ifs)))? {
            return Ok(false);
        }
    }
    shell.assign_named(last, Str::new(line.remainder(at, &ifs)))
}

fn array_operand(shell: &mut Shell<'_>, text: &Str) -> Run<Name> {
    let name = Name::parse(text).ok_or_else(|| shell.fail(format_args!("`{text}': not a valid identifier")))?;
    Ok(shell.array_name(&name).into_owned())
}

pub fn mapfile(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let (flags, operands) = shell.flags(args, "td:n:O:s:u:C:c:")?;
    let source = shell.source_of(&flags)?;
    let most = shell.count_option(&flags, b'n', "invalid line count")?.filter(|most| *most > 0).unwrap_or(usize::MAX);
    let skipped = shell.count_option(&flags, b's', "invalid line count")?.unwrap_or(0);
    let origin = shell.count_option(&flags, b'O', "invalid array origin")?;
    let quantum = shell.count_option(&flags, b'c', "invalid callback quantum")?.unwrap_or(5000);
    if quantum == 0 {
        return Err(shell.fail("0: invalid callback quantum"));
    }
    let array = array_operand(shell, operands.first().unwrap_or(&"MAPFILE".into()))?;
    if (origin.is_none() || shell.is_associative(&array)) && !shell.assign_list(&array, Vec::new())? {
        return Ok(1);
    }
    let mut line = Vec::new();
    for number in 0..skipped.saturating_add(most) {
        line.clear();
        // To bash, input that cannot be read has simply ended.
        shell
            .read_until(&source, usize::MAX, &mut line)
            .or_else(|flow| if flow == Flow::Status(1) { Ok(Ending::Input) } else { Err(flow) })?;
        if line.is_empty() {
            break;
        }
        let Some(count) = number.checked_sub(skipped) else { continue };
        line.pop_if(|last| *last == source.delimiter && flags.has(b't'));
        let (index, text) = (
            (origin.unwrap_or(0) as i64).saturating_add(count as i64),
            Str::new(&line[..line.find_byte(0).unwrap_or(line.len())]),
        );
        if let Some(callback) = flags.value(b'C').filter(|_| (count + 1) % quantum == 0) {
            let call = Str::join(&[callback.clone(), index.into(), spelled(push_single_quoted, &text)], b" ");
            shell.run_text(&call, shell.line, Origin::Named("mapfile"))?;
        }
        if !shell.assign_element(&array, Key::Index(index), text, false)? {
            return Ok(1);
        }
    }
    Ok(0)
}
