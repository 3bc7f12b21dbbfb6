//! `test` and `[`, and the tests that `[[ ]]` shares with them.

use std::cmp::Ordering;
use std::fmt::Display;

use bstr::ByteSlice;
use sunaba_text::quote::curly;
use sunaba_vfs::{Access, FileType};

use crate::options::{Opt, SET_OPTIONS};
use crate::shell::{Flow, Run, Shell};
use crate::string::{Str, parse_integer};
use crate::syntax::{is_binary_test, is_unary_test};
use crate::vars::{Attrs, Name};

/// For `-lt` and its kin, which orders they accept.
#[inline]
pub fn compare_integers(operator: &[u8]) -> Option<fn(Ordering) -> bool> {
    Some(match operator {
        b"-eq" => Ordering::is_eq,
        b"-ne" => Ordering::is_ne,
        b"-lt" => Ordering::is_lt,
        b"-le" => Ordering::is_le,
        b"-gt" => Ordering::is_gt,
        b"-ge" => Ordering::is_ge,
        _ => return None,
    })
}

impl Shell<'_> {
    pub fn unary_test(&mut self, letter: u8, operand: &[u8]) -> Run<bool> {
        match letter {
            b'n' => return Ok(!operand.is_empty()),
            b'z' => return Ok(operand.is_empty()),
            b'v' => return self.is_set(operand),
            b'o' => return Ok(Opt::named(SET_OPTIONS, operand).is_some_and(|option| self.options.has(option))),
            b'R' => return Ok(self.attrs(&Name::new(operand)).contains(Attrs::NAMEREF)),
            // No descriptor is ever a terminal.
            b't' => return Ok(false),
            _ => {}
        }
        let fs = self.process.fs();
        let found = if matches!(letter, b'h' | b'L') { fs.symlink_metadata(operand) } else { fs.metadata(operand) };
        Ok(found.is_ok_and(|file| match letter {
            b'b' => file.kind == FileType::BlockDevice,
            b'c' => file.kind == FileType::CharDevice,
            b'd' => file.is_dir(),
            b'f' => file.is_file(),
            b'h' | b'L' => file.is_symlink(),
            b'p' => file.kind == FileType::Fifo,
            b'S' => file.kind == FileType::Socket,
            b's' => file.size > 0,
            b'u' => file.mode & 0o4000 != 0,
            b'g' => file.mode & 0o2000 != 0,
            b'k' => file.mode & 0o1000 != 0,
            b'N' => file.modified > file.accessed,
            b'r' => fs.access(operand, Access::Read).is_ok(),
            b'w' => fs.access(operand, Access::Write).is_ok(),
            b'x' => fs.access(operand, Access::Execute).is_ok(),
            _ => true,
        }))
    }

    /// The tests of two strings or two files.
    pub fn compare_operands(&self, left: &[u8], operator: &[u8], right: &[u8]) -> bool {
        let file = |path| self.process.fs().metadata(path).ok();
        let modified = |path| file(path).map(|file| file.modified);
        match operator {
            b"!=" => left != right,
            b"<" => left < right,
            b">" => left > right,
            b"-nt" => modified(left) > modified(right),
            b"-ot" => modified(left) < modified(right),
            b"-ef" => file(left).zip(file(right)).is_some_and(|(left, right)| left.is_same_file(&right)),
            _ => left == right,
        }
    }
}

pub fn bracket(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    match args.split_last() {
        Some((last, args)) if last == "]" => test(shell, args),
        _ => {
            let message = if shell.running.standalone {
                format!("missing {}", sunaba_text::quote::curly(b"]"))
            } else {
                "missing `]'".into()
            };
            Err(Tester { shell, args }.error(message))
        }
    }
}

pub fn test(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    Ok((!Tester { shell, args }.by_count(args)?).into())
}

struct Tester<'a, 'p> {
    shell: &'a mut Shell<'p>,
    /// What the general grammar has yet to read.
    args: &'a [Str],
}

/// An integer of any length, as a key that sorts like it. coreutils accepts these.
fn long_integer(text: &[u8]) -> Option<(isize, Vec<u8>)> {
    let text = text.trim_ascii();
    let digits = text.strip_prefix(b"-").or(text.strip_prefix(b"+")).unwrap_or(text);
    let significant = digits.trim_start_with(|digit| digit == '0');
    (!digits.is_empty() && digits.iter().all(u8::is_ascii_digit)).then(|| match text[0] {
        b'-' => (-significant.len().cast_signed(), significant.iter().map(|digit| !digit).collect()),
        _ => (significant.len().cast_signed(), significant.to_vec()),
    })
}

impl<'a> Tester<'a, '_> {
    fn error(&self, message: impl Display) -> Flow {
        self.shell.complain(message);
        Flow::Status(2)
    }

    fn expected(&self, word: &Str, what: &str) -> Flow {
        let word = if self.shell.running.standalone { curly(word) } else { word.to_string() };
        self.error(format_args!("{word}: {what} expected"))
    }

    fn is_unary(&self, word: &[u8]) -> bool {
        is_unary_test(word) && !(self.shell.running.standalone && b"aovR".contains(&word[1]))
    }

    fn is_binary(&self, word: &[u8]) -> bool {
        is_binary_test(word) && !(self.shell.running.standalone && matches!(word, b"<" | b">"))
    }

    /// POSIX decides what up to four arguments mean by their number.
    fn by_count(&mut self, args: &'a [Str]) -> Run<bool> {
        match args {
            [] => Ok(false),
            [only] => Ok(!only.is_empty()),
            [left, operator, right] if self.is_binary(operator) => self.binary(left, operator, right),
            [left, operator, right] if operator == "-a" => Ok(!left.is_empty() && !right.is_empty()),
            [left, operator, right] if operator == "-o" => Ok(!left.is_empty() || !right.is_empty()),
            [not, rest @ ..] if not == "!" && rest.len() < 4 => self.by_count(rest).map(|holds| !holds),
            [operator, operand] if self.is_unary(operator) => self.shell.unary_test(operator[1], operand),
            [first, last] if self.shell.running.standalone && !matches!(first[..], [b'-', _]) => {
                Err(self.error(format_args!("missing argument after {}", curly(last))))
            }
            [operator, _] => Err(self.expected(operator, "unary operator")),
            [open, inner @ .., close] if open == "(" && close == ")" && inner.len() < 3 => self.by_count(inner),
            [_, operator, _] => Err(self.expected(operator, "binary operator")),
            _ => {
                self.args = args;
                let holds = self.any()?;
                match self.args.first() {
                    None => Ok(holds),
                    Some(extra) if self.shell.running.standalone => {
                        Err(self.error(format_args!("extra argument {}", curly(extra))))
                    }
                    Some(extra) if extra.starts_with(b"-") => {
                        Err(self.error(format_args!("syntax error: `{extra}' unexpected")))
                    }
                    Some(_) => Err(self.error("too many arguments")),
                }
            }
        }
    }

    fn eat(&mut self, word: &str) -> bool {
        self.args.first().is_some_and(|first| first == word) && self.args.split_off_first().is_some()
    }

    fn any(&mut self) -> Run<bool> {
        let mut any = false;
        loop {
            let mut all = self.term()?;
            while self.eat("-a") {
                all &= self.term()?;
            }
            any |= all;
            if !self.eat("-o") {
                return Ok(any);
            }
        }
    }

    fn term(&mut self) -> Run<bool> {
        self.shell.check_stack()?;
        if self.eat("!") {
            return self.term().map(|holds| !holds);
        }
        if self.eat("(") {
            let holds = self.any()?;
            return match self.args.first() {
                _ if self.eat(")") => Ok(holds),
                Some(found) => Err(self.error(format_args!("`)' expected, found {found}"))),
                None => Err(self.error("`)' expected")),
            };
        }
        let (holds, rest) = match self.args {
            [] => return Err(self.error("argument expected")),
            _ if self.has_length() => return self.compare_lengths(),
            [left, operator, right, rest @ ..] if self.is_binary(operator) => {
                (self.binary(left, operator, right)?, rest)
            }
            [operator, operand, rest @ ..] if self.is_unary(operator) => {
                (self.shell.unary_test(operator[1], operand)?, rest)
            }
            [text, rest @ ..] => (!text.is_empty(), rest),
        };
        self.args = rest;
        Ok(holds)
    }

    /// Whether the program's `-l STRING` stands for a number in the comparison that comes next.
    fn has_length(&self) -> bool {
        let is_length = |flag: &Str, operator: &Str| flag == "-l" && compare_integers(operator).is_some();
        self.shell.running.standalone
            && matches!(self.args, [flag, _, operator, _, ..] | [_, operator, flag, _, ..] if is_length(flag, operator))
    }

    fn compare_lengths(&mut self) -> Run<bool> {
        let mut words = Vec::new();
        for _ in 0..3 {
            let (word, rest) = match self.args {
                [flag, text, rest @ ..] if flag == "-l" => (Str::new(text.len().to_string().as_bytes()), rest),
                [word, rest @ ..] => (word.clone(), rest),
                [] => return Err(self.error("argument expected")),
            };
            words.push(word);
            self.args = rest;
        }
        self.binary(&words[0], &words[1], &words[2])
    }

    fn binary(&mut self, left: &Str, operator: &Str, right: &Str) -> Run<bool> {
        let Some(accepts) = compare_integers(operator) else {
            return Ok(self.shell.compare_operands(left, operator, right));
        };
        if self.shell.running.standalone {
            let integer =
                |text| long_integer(text).ok_or_else(|| self.error(format_args!("invalid integer {}", curly(text))));
            return Ok(accepts(integer(left)?.cmp(&integer(right)?)));
        }
        let integer = |text: &Str| parse_integer(text).ok_or_else(|| self.expected(text, "integer expression"));
        Ok(accepts(integer(left)?.cmp(&integer(right)?)))
    }
}
