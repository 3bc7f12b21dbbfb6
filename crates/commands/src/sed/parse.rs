//! Reads a script, in the pieces that `-e` and `-f` give.

use std::cell::Cell;
use std::collections::HashMap;
use std::fmt::Display;

use bstr::ByteSlice;
use sunaba_process::{Failure, Process};
use sunaba_text::class::Class;
use sunaba_text::regex::{self, Dialect, Lines, Regex};
use sunaba_text::{number, scan, utf8, version};

use super::address::{Address, Selector};
use super::escapes::{self, Use};
use super::output::Files;
use super::script::{Action, Instruction, Pattern, Script, Translation};
use super::substitute::{Replacement, Substitution};
use super::{Settings, broken};

/// The GNU sed whose language this is, for the `v` command.
const LANGUAGE_VERSION: &[u8] = b"4.9";

#[derive(Clone, Copy)]
pub(super) enum Origin<'a> {
    Expression,
    File(&'a [u8]),
}

/// What lasts from one piece of the script to the next.
pub(super) struct Compiler<'a> {
    process: &'a Process,
    settings: Settings<'a>,
    script: Script,
    files: Files<'a>,
    expressions: usize,
    pieces: usize,
    /// The instruction of each `{` that is still open, and where it was written.
    open_blocks: Vec<(usize, String)>,
    labels: HashMap<Vec<u8>, usize>,
    jumps: Vec<(usize, Vec<u8>)>,
    /// The text of an `a`, `i` or `c` whose piece ended with a backslash.
    unfinished_text: Option<Vec<u8>>,
}

struct Piece<'c, 'a> {
    compiler: &'c mut Compiler<'a>,
    text: &'c [u8],
    origin: Origin<'c>,
    at: usize,
    /// An offset and its line, so that lines are counted once.
    last_place: Cell<(usize, usize)>,
}

impl<'a> Compiler<'a> {
    pub fn new(process: &'a Process, settings: Settings<'a>) -> Self {
        Self {
            process,
            settings,
            script: Script::default(),
            files: Files::default(),
            expressions: 0,
            pieces: 0,
            open_blocks: Vec::new(),
            labels: HashMap::new(),
            jumps: Vec::new(),
            unfinished_text: None,
        }
    }

    pub fn add(&mut self, text: &[u8], origin: Origin<'_>) -> Result<(), Failure> {
        // A first line of exactly `#n` stands for -n.
        self.script.quiet |= self.pieces == 0 && (text == b"#n" || text.starts_with(b"#n\n"));
        self.pieces += 1;
        self.expressions += usize::from(matches!(origin, Origin::Expression));
        Piece { compiler: self, text, origin, at: 0, last_place: Cell::new((0, 1)) }.parse()
    }

    pub fn finish(mut self) -> Result<(Script, Files<'a>), Failure> {
        if let Some((_, place)) = self.open_blocks.last() {
            return Err(Failure::new(format_args!("{place}: unmatched `{{'")));
        }
        if let Some(text) = self.unfinished_text.take() {
            self.set_text(text);
        }
        let end = self.script.instructions.len();
        // Backwards, since of several missing labels GNU names the last.
        for (index, label) in self.jumps.into_iter().rev() {
            if let Action::Branch(target, _) = &mut self.script.instructions[index].action {
                let found = if label.is_empty() { Some(&end) } else { self.labels.get(&label) };
                *target =
                    *found.ok_or_else(|| broken(format_args!("can't find label for jump to `{}'", label.as_bstr())))?;
            }
        }
        Ok((self.script, self.files))
    }

    fn set_text(&mut self, new: Vec<u8>) {
        if let Some(Instruction {
            action: Action::Append(text) | Action::Insert(text) | Action::Change(text) | Action::Execute(text),
            ..
        }) = self.script.instructions.last_mut()
        {
            *text = new;
        }
    }
}

impl<'c> Piece<'c, '_> {
    fn place(&self, at: usize) -> String {
        let (counted, line) = self.last_place.get();
        let line = line + scan::count(&self.text[counted.min(self.at)..self.at], b'\n');
        self.last_place.set((self.at, line));
        match self.origin {
            Origin::Expression => format!("-e expression #{}, char {at}", self.compiler.expressions),
            Origin::File(name) => format!("file {} line {line}", name.as_bstr()),
        }
    }

    fn error(&self, message: impl Display) -> Failure {
        Failure::new(format_args!("{}: {message}", self.place(self.at)))
    }

    fn peek(&self) -> Option<u8> {
        self.text.get(self.at).copied()
    }

    fn next(&mut self) -> Option<u8> {
        self.peek().inspect(|_| self.at += 1)
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'c [u8] {
        let start = self.at;
        self.at += self.text[start..].iter().take_while(|&&byte| wanted(byte)).count();
        &self.text[start..self.at]
    }

    /// Skips blanks, and shows what follows them.
    fn peek_nonblank(&mut self) -> Option<u8> {
        self.take_while(|byte| matches!(byte, b' ' | b'\t'));
        self.peek()
    }

    /// Skips blanks, and takes `wanted` if it follows them.
    fn eat(&mut self, wanted: u8) -> bool {
        self.peek_nonblank() == Some(wanted) && self.next().is_some()
    }

    fn number(&mut self) -> Option<u64> {
        self.peek_nonblank();
        let digits = self.take_while(|byte| byte.is_ascii_digit());
        (!digits.is_empty()).then(|| number::digits(digits, 10, usize::MAX).0)
    }

    fn parse(mut self) -> Result<(), Failure> {
        if let Some(text) = self.compiler.unfinished_text.take() {
            self.read_text(text)?;
        }
        loop {
            self.take_while(|byte| byte == b';' || Class::Space.contains_byte(byte));
            if self.peek().is_none() {
                return Ok(());
            }
            self.compiler.process.check()?;
            let start = self.at;
            let selector = self.selector()?;
            self.command(selector)?;
            if self.compiler.settings.debug {
                let (script, text) = (&mut self.compiler.script, &self.text[start..self.at]);
                script.written.push((
                    text.trim_end_with(|end| matches!(end, ';' | '\n' | ' ')).into(),
                    script.instructions.len(),
                ));
            }
        }
    }

    fn selector(&mut self) -> Result<Selector, Failure> {
        let mut selector = Selector { first: self.address()?, ..Selector::default() };
        if matches!(selector.first, Some(Address::Further(1..) | Address::Multiple(1..))) {
            return Err(self.error("invalid usage of +N or ~N as first address"));
        }
        if selector.first.is_some() && self.eat(b',') {
            selector.last = self.address()?;
            if selector.last.is_none() {
                self.next();
                return Err(self.error("unexpected `,'"));
            }
        }
        // Line 0 exists only in `0,/re/`, which may end on the first line, and in `0r`, which inserts before it.
        let allows_zero = match selector.last {
            None => self.peek_nonblank() == Some(b'r'),
            Some(ref last) => matches!(last, Address::Matching(_)),
        };
        if matches!(selector.first, Some(Address::Line(0))) && (!allows_zero || self.compiler.settings.posix) {
            self.peek_nonblank();
            self.next();
            return Err(self.error("invalid usage of line address 0"));
        }
        selector.negated = self.eat(b'!');
        Ok(selector)
    }

    fn address(&mut self) -> Result<Option<Address>, Failure> {
        let gnu = !self.compiler.settings.posix;
        Ok(Some(if let Some(line) = self.number() {
            match (gnu && self.eat(b'~')).then(|| self.number()).flatten() {
                Some(step @ 1..) => Address::Every(line, step),
                _ => Address::Line(line),
            }
        } else if self.eat(b'$') {
            Address::Last
        } else if gnu && self.eat(b'+') {
            Address::Further(self.number().unwrap_or(0))
        } else if gnu && self.eat(b'~') {
            Address::Multiple(self.number().unwrap_or(0))
        } else if matches!(self.peek(), Some(b'/' | b'\\')) {
            self.eat(b'\\');
            let delimiter = self.next();
            let source = self.delimited(delimiter, Use::Regex, "address regex")?;
            let (mut ignore_case, mut multiline) = (false, false);
            while gnu && let Some(flag @ (b'I' | b'M')) = self.peek_nonblank() {
                self.next();
                *if flag == b'I' { &mut ignore_case } else { &mut multiline } = true;
            }
            Address::Matching(self.pattern(&source, ignore_case, multiline)?)
        } else {
            return Ok(None);
        }))
    }

    fn command(&mut self, mut selector: Selector) -> Result<(), Failure> {
        self.peek_nonblank();
        let letter = self.next().ok_or_else(|| self.error("missing command"))?;
        let (posix, index) = (self.compiler.settings.posix, self.compiler.script.instructions.len());
        let has_address = selector.first.is_some();
        if selector.last.is_some() && (matches!(letter, b'q' | b'Q') || posix && b"ail=r".contains(&letter)) {
            return Err(self.error("command only uses one address"));
        }
        let action = match letter {
            b'e' | b'F' | b'v' | b'z' | b'Q' | b'T' | b'R' | b'W' if posix => return Err(self.unknown(letter)),
            b'!' => return Err(self.error("multiple `!'s")),
            b'#' if has_address => return Err(self.error("comments don't accept any addresses")),
            b':' if has_address => return Err(self.error(": doesn't want any addresses")),
            b'#' | b':' | b'}' | b'v' => return self.marker(letter, has_address),
            b'{' => {
                // GNU reports a `{` that is never closed at char 0, wherever it stands.
                let place = self.place(0);
                self.compiler.open_blocks.push((index, place));
                Action::Block(0)
            }
            b'a' | b'i' | b'c' | b'e' => return self.text_command(letter, selector),
            b'b' | b't' | b'T' => {
                let label = self.label();
                self.compiler.jumps.push((index, label.into()));
                Action::Branch(0, (letter != b'b').then_some(letter == b't'))
            }
            b'q' | b'Q' | b'l' => {
                let number = if posix { None } else { self.number() };
                self.end_of_command()?;
                match letter {
                    b'l' => Action::List(number.map(|width| usize::try_from(width).unwrap_or(0))),
                    _ => Action::Quit { status: number.unwrap_or(0) as u8, print: letter == b'q' },
                }
            }
            b'=' | b'd' | b'D' | b'F' | b'g' | b'G' | b'h' | b'H' | b'n' | b'N' | b'p' | b'P' | b'x' | b'z' => {
                self.end_of_command()?;
                Action::Simple(letter)
            }
            b'r' => {
                let at_once = matches!(selector, Selector { first: Some(Address::Line(0)), last: None, .. });
                if at_once {
                    selector.first = Some(Address::Line(1));
                }
                Action::Read { name: self.file_name()?.into(), at_once }
            }
            b'R' => {
                let name = self.file_name()?;
                Action::ReadLine(self.compiler.files.for_reading(self.compiler.process, name))
            }
            b'w' | b'W' => Action::Write { file: self.output_file()?, first_line: letter == b'W' },
            b's' => Action::Substitute(Box::new(self.substitution()?)),
            b'y' => Action::Translate(self.translation()?),
            _ => return Err(self.unknown(letter)),
        };
        self.compiler.script.instructions.push(Instruction { selector, action });
        Ok(())
    }

    fn unknown(&self, letter: u8) -> Failure {
        self.error(format_args!("unknown command: `{}'", [letter].as_bstr()))
    }

    /// The commands that do nothing when the script runs.
    fn marker(&mut self, letter: u8, has_address: bool) -> Result<(), Failure> {
        let here = self.compiler.script.instructions.len();
        match letter {
            b'#' => drop(self.take_while(|byte| byte != b'\n')),
            b':' => match self.label() {
                [] => return Err(self.error("\":\" lacks a label")),
                label => drop(self.compiler.labels.insert(label.into(), here)),
            },
            b'v' => {
                let [wanted, ours] = [self.label(), LANGUAGE_VERSION].map(|name| {
                    let mut key = Vec::new();
                    version::push_key(&mut key, name);
                    key
                });
                if wanted > ours {
                    return Err(self.error("expected newer version of sed"));
                }
            }
            _ => {
                let (start, _) = self.compiler.open_blocks.pop().ok_or_else(|| self.error("unexpected `}'"))?;
                if has_address {
                    return Err(self.error("`}' doesn't want any addresses"));
                }
                self.compiler.script.instructions[start].action = Action::Block(here);
                self.end_of_command()?;
            }
        }
        Ok(())
    }

    fn end_of_command(&mut self) -> Result<(), Failure> {
        // `}` and `#` end a command, but are left to be read as commands themselves.
        if matches!(self.peek_nonblank(), Some(b'}' | b'#')) || matches!(self.next(), None | Some(b'\n' | b';')) {
            return Ok(());
        }
        Err(self.error("extra characters after command"))
    }

    fn label(&mut self) -> &'c [u8] {
        self.peek_nonblank();
        self.take_while(|byte| !b" \t\n;}#".contains(&byte))
    }

    fn file_name(&mut self) -> Result<&'c [u8], Failure> {
        self.refuse_in_sandbox()?;
        self.peek_nonblank();
        // A name runs to the end of the line, with any `;` or `}` in it.
        let name = self.take_while(|byte| byte != b'\n');
        self.next();
        if name.is_empty() { Err(self.error("missing filename in r/R/w/W commands")) } else { Ok(name) }
    }

    fn output_file(&mut self) -> Result<usize, Failure> {
        let name = self.file_name()?;
        self.compiler.files.for_writing(self.compiler.process, name, self.compiler.settings.terminator)
    }

    fn refuse_in_sandbox(&self) -> Result<(), Failure> {
        if self.compiler.settings.sandbox { Err(self.error("e/r/w commands disabled in sandbox mode")) } else { Ok(()) }
    }

    fn text_command(&mut self, letter: u8, selector: Selector) -> Result<(), Failure> {
        let action = match letter {
            b'a' => Action::Append,
            b'i' => Action::Insert,
            b'c' => Action::Change,
            _ => self.refuse_in_sandbox().map(|()| Action::Execute)?,
        };
        self.compiler.script.instructions.push(Instruction { selector, action: action(Vec::new()) });
        let posix = self.compiler.settings.posix;
        match self.peek_nonblank() {
            None | Some(b'\n') if letter == b'e' => Ok(()),
            Some(b'\\') => {
                self.next();
                match self.next() {
                    None => {
                        self.compiler.unfinished_text = Some(Vec::new());
                        Ok(())
                    }
                    Some(b'\n') => self.read_text(Vec::new()),
                    Some(first) => self.read_text(vec![first]),
                }
            }
            Some(_) if !posix => self.read_text(Vec::new()),
            _ => {
                self.next();
                Err(self.error("expected \\ after `a', `c' or `i'"))
            }
        }
    }

    /// Reads on to the end of a line that does not end with a backslash.
    fn read_text(&mut self, mut text: Vec<u8>) -> Result<(), Failure> {
        loop {
            text.extend_from_slice(self.take_while(|byte| byte != b'\n' && byte != b'\\'));
            if self.next() != Some(b'\\') {
                text.push(b'\n');
                let text = self.expand(&text, Use::Plain)?;
                self.compiler.set_text(text);
                return Ok(());
            }
            let Some(escaped) = self.next() else {
                text.push(b'\n');
                self.compiler.unfinished_text = Some(text);
                return Ok(());
            };
            text.extend([b'\\', escaped]);
        }
    }

    fn expand(&self, text: &[u8], usage: Use) -> Result<Vec<u8>, Failure> {
        escapes::expand(text, usage).map_err(|message| self.error(message))
    }

    /// Reads up to `delimiter`, which a backslash or the brackets of a regex make plain.
    fn delimited(&mut self, delimiter: Option<u8>, usage: Use, what: &str) -> Result<Vec<u8>, Failure> {
        if delimiter.is_some_and(|byte| byte >= 0xc2) && !self.compiler.settings.bytes {
            return Err(self.error("delimiter character is not a single-byte character"));
        }
        let mut text = Vec::new();
        while let Some(byte) = self.peek().filter(|&byte| byte != b'\n').and_then(|_| self.next()) {
            match byte {
                _ if Some(byte) == delimiter => return Ok(text),
                b'\\' => match self.next() {
                    None => break,
                    // An escaped delimiter loses its backslash, even if that makes it an operator, as in `s.a\.b.x.`.
                    // But `\&` keeps it, or it would stand for the match.
                    Some(b'&') if usage == Use::Replacement => text.extend_from_slice(b"\\&"),
                    Some(next) if next == b'\n' || Some(next) == delimiter => text.push(next),
                    Some(next) => text.extend([byte, next]),
                },
                b'[' if usage == Use::Regex => {
                    let start = self.at - 1;
                    if !self.skip_brackets() {
                        break;
                    }
                    text.extend_from_slice(&self.text[start..self.at]);
                }
                _ => text.push(byte),
            }
        }
        Err(self.error(format_args!("unterminated {what}")))
    }

    /// Moves past the `]` that ends a bracket expression, if the line has one.
    fn skip_brackets(&mut self) -> bool {
        for optional in [b'^', b']'] {
            self.at += usize::from(self.peek() == Some(optional));
        }
        // The mark of a `[:`, `[.` or `[=` that is open.
        let mut mark = None;
        loop {
            self.at += match (&self.text[self.at..], mark) {
                ([] | [b'\n', ..], _) => return false,
                ([b']', ..], None) => return self.next().is_some(),
                ([b'[', opened @ (b':' | b'.' | b'='), ..], None) => {
                    mark = Some(*opened);
                    2
                }
                ([closed, b']', ..], Some(open)) if *closed == open => {
                    mark = None;
                    2
                }
                _ => 1,
            };
        }
    }

    fn pattern(&self, source: &[u8], ignore_case: bool, multiline: bool) -> Result<Pattern, Failure> {
        if source.is_empty() {
            return if ignore_case || multiline {
                Err(self.error("cannot specify modifiers on empty regexp"))
            } else {
                Ok(None)
            };
        }
        let Settings { extended, bytes, terminator, .. } = self.compiler.settings;
        let lines = if multiline { Lines::Anchored(terminator) } else { Lines::Ignored };
        let dialect = if extended { Dialect::SedExtended } else { Dialect::Sed };
        let options = regex::Options { ignore_case, bytes, lines, ..dialect.into() };
        match Regex::new(&self.expand(source, Use::Regex)?, options) {
            Ok(regex) => Ok(Some(regex)),
            Err(error @ regex::Error::BARE_CLASS) => Err(broken(error)),
            Err(error) => Err(self.error(error)),
        }
    }

    fn substitution(&mut self) -> Result<Substitution, Failure> {
        let delimiter = self.next();
        let source = self.delimited(delimiter, Use::Regex, "`s' command")?;
        let replacement = self.delimited(delimiter, Use::Replacement, "`s' command")?;
        let gnu = !self.compiler.settings.posix;
        let replacement = Replacement::parse(&self.expand(&replacement, Use::Replacement)?, !gnu);
        let mut command = Substitution { replacement, ..Substitution::default() };
        let (mut ignore_case, mut multiline) = (false, false);
        while !matches!(self.peek_nonblank(), Some(b'}' | b'#')) {
            match self.next() {
                None | Some(b'\n' | b';') => break,
                Some(b'\r') if self.next() == Some(b'\n') => break,
                Some(b'i' | b'I') if gnu => ignore_case = true,
                Some(b'm' | b'M') if gnu => multiline = true,
                Some(b'e') if gnu => {
                    command.print_command |= !command.execute && std::mem::take(&mut command.print);
                    command.execute = true;
                }
                Some(b'g') if !command.global => command.global = true,
                Some(b'p') if !command.print => command.print = true,
                Some(b'0'..=b'9') if command.occurrence.is_none() => {
                    self.at -= 1;
                    let occurrence = self.number().filter(|&number| number > 0);
                    command.occurrence =
                        Some(occurrence.ok_or_else(|| self.error("number option to `s' command may not be zero"))?);
                }
                Some(b'w') => {
                    command.file = Some(self.output_file()?);
                    break;
                }
                Some(b'0'..=b'9') => return Err(self.error("multiple number options to `s' command")),
                Some(flag @ (b'g' | b'p')) => {
                    return Err(self.error(format_args!("multiple `{}' options to `s' command", char::from(flag))));
                }
                Some(_) => return Err(self.error("unknown option to `s'")),
            }
        }
        command.pattern = self.pattern(&source, ignore_case, multiline)?;
        let highest = command.replacement.highest_group;
        if gnu && command.pattern.as_ref().is_some_and(|regex| regex.group_count() < highest) {
            return Err(self.error(format_args!("invalid reference \\{highest} on `s' command's RHS")));
        }
        if command.execute {
            self.refuse_in_sandbox()?;
        }
        Ok(command)
    }

    fn translation(&mut self) -> Result<Translation, Failure> {
        let delimiter = self.next();
        let mut list = || {
            let text = self.delimited(delimiter, Use::Plain, "`y' command")?;
            let text = self.expand(&text, Use::Plain)?;
            Ok::<Vec<Vec<u8>>, Failure>(if self.compiler.settings.bytes {
                text.chunks(1).map(Vec::from).collect()
            } else {
                utf8::chars(&text).map(|(_, raw)| raw.into()).collect()
            })
        };
        let (from, to) = (list()?, list()?);
        if from.len() != to.len() {
            return Err(self.error("strings for `y' command are different lengths"));
        }
        self.end_of_command()?;
        let mut pairs: Vec<_> = from.into_iter().zip(to).collect();
        // Of two pairs for one character, GNU sed takes the first, but in a byte locale the last.
        if self.compiler.settings.bytes {
            pairs.reverse();
        }
        if !self.compiler.settings.bytes && pairs.iter().any(|(from, to)| !from.is_ascii() || to.len() > 1) {
            return Ok(Translation::Characters(pairs));
        }
        let mut table = std::array::from_fn(|byte| byte as u8);
        pairs.iter().rev().for_each(|(from, to)| table[usize::from(from[0])] = to[0]);
        Ok(Translation::Bytes(Box::new(table)))
    }
}
