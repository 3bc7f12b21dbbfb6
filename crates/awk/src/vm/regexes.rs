//! Compiled regexes: those written in the program, and a cache of those that it computes.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use bstr::ByteSlice;
use foldhash::HashMap;
use sunaba_process::{Failure, Process};
use sunaba_text::escape::{self, Escape, Style};
use sunaba_text::regex::{Dialect, Error, Options, Regex};

use super::Machine;
use crate::compile::code::{Code, Pattern, Slot};
use crate::runtime::text::Encoding;
use crate::runtime::{Run, fatal};

const CACHE_SIZE: usize = 2048;

pub(super) struct Regexes {
    encoding: Encoding,
    literals: Vec<Literal>,
    /// One cache that heeds case, and one that does not.
    computed: [RefCell<HashMap<Vec<u8>, Rc<Regex>>>; 2],
}

struct Literal {
    source: Vec<u8>,
    exact: Rc<Regex>,
    folding: OnceCell<Rc<Regex>>,
}

fn compile(source: &[u8], ignore_case: bool, encoding: Encoding) -> Result<Rc<Regex>, Error> {
    Regex::new(
        &expand_operators(source),
        Options { ignore_case, bytes: encoding == Encoding::Bytes, ..Dialect::Awk.into() },
    )
    .map(Rc::new)
}

/// gawk replaces numeric escapes before it parses a regex, so that `\52` repeats as `*` does.
fn expand_operators(mut source: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(source.len());
    while let Some(backslash) = source.find_byte(b'\\').filter(|at| at + 1 < source.len()) {
        let (before, rest) = source.split_at(backslash);
        out.extend_from_slice(before);
        let (text, length) = match escape::parse(&rest[1..], Style::Awk) {
            Some((Escape::Byte(byte), length @ 2..)) if b"$()*+.?[]^{|}".contains(&byte) => (&[byte][..], 1 + length),
            _ => (&rest[..2], 2),
        };
        out.extend_from_slice(text);
        source = &rest[length..];
    }
    out.extend_from_slice(source);
    out
}

/// Escapes such as `\d` mean a plain letter, which is rarely what was intended.
fn unknown_escapes(mut source: &[u8]) -> Vec<char> {
    let mut letters = Vec::new();
    while let Some(backslash) = source.find_byte(b'\\')
        && let Some((&letter, rest)) = source[backslash + 1..].split_first()
    {
        if letter.is_ascii_graphic() && !b"<>`'BywWsS{}()|*+?.^$\\[]/-abfnrtvx01234567".contains(&letter) {
            letters.push(char::from(letter));
        }
        source = rest;
    }
    letters
}

impl Regexes {
    /// Compiles the program's regexes. A bad one is reported as a syntax error.
    pub fn new(process: &Process, code: &Code, encoding: Encoding) -> Result<Self, Failure> {
        let (mut literals, mut warned) = (Vec::new(), Vec::new());
        for (source, location) in &code.regexes {
            process.check()?;
            let place = || crate::describe(&code.sources, *location);
            for letter in unknown_escapes(source) {
                if !warned.contains(&letter) {
                    warned.push(letter);
                    let problem = "is not a known regexp operator";
                    process.warn(format_args!("{}warning: regexp escape sequence `\\{letter}' {problem}", place()));
                }
            }
            let exact = compile(source, false, encoding).map_err(|error| {
                Failure::with_status(1, format_args!("{}error: {error}: /{}/", place(), source.as_bstr()))
            })?;
            literals.push(Literal { source: source.clone(), exact, folding: OnceCell::new() });
        }
        Ok(Self { encoding, literals, computed: Default::default() })
    }

    #[inline]
    pub fn literal(&self, index: u32, ignore_case: bool) -> Run<&Rc<Regex>> {
        let literal = &self.literals[index as usize];
        match literal.folding.get() {
            _ if !ignore_case => Ok(&literal.exact),
            Some(regex) => Ok(regex),
            None => self.computed(&literal.source, true).map(|regex| literal.folding.get_or_init(|| regex)),
        }
    }

    pub fn computed(&self, source: &[u8], ignore_case: bool) -> Run<Rc<Regex>> {
        let mut cache = self.computed[usize::from(ignore_case)].borrow_mut();
        if let Some(regex) = cache.get(source) {
            return Ok(regex.clone());
        }
        let regex = compile(source, ignore_case, self.encoding)
            .map_err(|error| fatal(format_args!("invalid regexp: {error}: /{}/", source.as_bstr())))?;
        if cache.len() >= CACHE_SIZE {
            cache.clear();
        }
        cache.insert(source.to_vec(), regex.clone());
        Ok(regex)
    }
}

impl Machine<'_> {
    #[inline]
    pub(super) fn regex(&self, pattern: Pattern) -> Run<Rc<Regex>> {
        match pattern {
            Pattern::Literal(index) => self.regexes.literal(index, self.settings.ignore_case).cloned(),
            Pattern::Computed(slot) => self.regexes.computed(&self.bytes(slot)?, self.settings.ignore_case),
        }
    }

    pub(super) fn is_match(&self, subject: Slot, pattern: Pattern) -> Run<bool> {
        Ok(self.regex(pattern)?.is_match(&self.bytes(subject)?)?)
    }
}
