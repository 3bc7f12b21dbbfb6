//! The options of builtins, which are single letters.

use std::fmt::Display;

use smallvec::SmallVec;

use crate::shell::{Flow, Run, Shell};
use crate::string::{Str, parse_integer};

#[derive(Default)]
pub struct Flags {
    /// A bit for each ASCII letter given after `-`.
    on: u128,
    /// Likewise after `+`.
    off: u128,
    values: SmallVec<[(u8, Str); 2]>,
    last: SmallVec<[u8; 8]>,
}

impl Flags {
    pub fn has(&self, letter: u8) -> bool {
        self.on >> letter & 1 != 0
    }

    pub fn has_plus(&self, letter: u8) -> bool {
        self.off >> letter & 1 != 0
    }

    pub fn is_empty(&self) -> bool {
        self.on | self.off == 0
    }

    pub fn values(&self, letter: u8) -> impl Iterator<Item = &Str> {
        self.values.iter().filter(move |(known, _)| *known == letter).map(|(_, value)| value)
    }

    pub fn value(&self, letter: u8) -> Option<&Str> {
        self.values(letter).last()
    }

    /// Which of `letters` came last, for options that override each other.
    pub fn last_of(&self, letters: &[u8]) -> Option<u8> {
        self.last.iter().rev().copied().find(|letter| letters.contains(letter))
    }
}

impl Shell<'_> {
    /// Splits `args` into options and operands. In `spec`, `:` follows a letter that takes a value, and a
    /// leading `+` allows options to start with that sign.
    pub fn flags<'a>(&mut self, mut args: &'a [Str], spec: &str) -> Run<(Flags, &'a [Str])> {
        let spec = spec.as_bytes();
        let mut flags = Flags::default();
        while let Some((arg, rest)) = args.split_first() {
            let (sign, letters) = match &arg[..] {
                b"--" => return Ok((flags, rest)),
                b"--help" => return Err(self.show_own_help()),
                [sign, letters @ ..]
                    if !letters.is_empty() && (*sign == b'-' || (*sign == b'+' && spec.starts_with(b"+"))) =>
                {
                    (*sign, letters)
                }
                _ => break,
            };
            args = rest;
            for (index, &letter) in letters.iter().enumerate() {
                let spelled = || Str::new(&[sign, letter]);
                let Some(at) = spec.iter().position(|&known| known == letter && letter.is_ascii_alphabetic()) else {
                    return Err(self.misuse(format_args!("{}: invalid option", spelled())));
                };
                *(if sign == b'-' { &mut flags.on } else { &mut flags.off }) |= 1 << letter;
                flags.last.push(letter);
                if spec.get(at + 1) != Some(&b':') {
                    continue;
                }
                let value = match &letters[index + 1..] {
                    [] => args.split_off_first().cloned(),
                    attached => Some(Str::new(attached)),
                };
                let value =
                    value.ok_or_else(|| self.misuse(format_args!("{}: option requires an argument", spelled())))?;
                flags.values.push((letter, value));
                break;
            }
        }
        Ok((flags, args))
    }

    /// The operands of a builtin that has no options.
    pub fn operands<'a>(&mut self, args: &'a [Str]) -> Run<&'a [Str]> {
        self.flags(args, "").map(|(_, operands)| operands)
    }

    /// The value of an option that counts something.
    pub fn count_option(&mut self, flags: &Flags, letter: u8, problem: &str) -> Run<Option<usize>> {
        let count = |text: &Str| parse_integer(text).and_then(|number| usize::try_from(number).ok());
        flags
            .value(letter)
            .map(|text| count(text).ok_or_else(|| self.fail(format_args!("{text}: {problem}"))))
            .transpose()
    }

    /// Ends the builtin with a message and status 1.
    pub fn fail(&mut self, message: impl Display) -> Flow {
        self.complain(message);
        Flow::Status(1)
    }

    /// Ends the builtin with a message, its usage and status 2.
    pub fn misuse(&mut self, message: impl Display) -> Flow {
        self.complain(message);
        self.usage()
    }

    /// Runs `each` on every operand, going on after those that fail.
    pub fn for_each_operand(
        &mut self,
        operands: &[Str],
        mut each: impl FnMut(&mut Shell<'_>, &Str) -> Run<bool>,
    ) -> Run {
        let mut status = 0;
        for operand in operands {
            match each(self, operand) {
                Ok(true) => {}
                Ok(false) | Err(Flow::Status(_)) => status = 1,
                Err(flow) => return Err(flow),
            }
        }
        Ok(status)
    }
}
