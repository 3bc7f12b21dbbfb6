//! GNU `getopt_long` over bytes, driven by the table that also makes `--help`.

use std::str::FromStr;

use bstr::ByteSlice;
use sunaba_text::quote::curly;

use crate::{Failure, Named, NamedList, Process};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Takes {
    Nothing,
    Value,
    OptionalValue,
}

/// One option. `shorts` holds its letters (`"rR"`) and `longs` its names (`"quiet|silent"`); either may be empty.
/// An empty `help` hides it from `--help`.
#[derive(Clone, Copy, Debug)]
pub struct Opt {
    shorts: &'static str,
    longs: &'static str,
    takes: Takes,
    placeholder: &'static str,
    help: &'static str,
}

impl Opt {
    /// An option with no value.
    pub const fn flag(shorts: &'static str, longs: &'static str, help: &'static str) -> Self {
        Self { shorts, longs, takes: Takes::Nothing, placeholder: "", help }
    }

    /// An option that needs a value, attached or in the next argument.
    pub const fn value(
        shorts: &'static str,
        longs: &'static str,
        placeholder: &'static str,
        help: &'static str,
    ) -> Self {
        Self { shorts, longs, takes: Takes::Value, placeholder, help }
    }

    /// An option whose value, if any, is attached: `-i.bak`, `--color=never`.
    pub const fn optional(
        shorts: &'static str,
        longs: &'static str,
        placeholder: &'static str,
        help: &'static str,
    ) -> Self {
        Self { shorts, longs, takes: Takes::OptionalValue, placeholder, help }
    }

    fn long_names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.longs.split('|').filter(|name| !name.is_empty())
    }

    pub(crate) fn has_long(&self, name: &str) -> bool {
        self.long_names().any(|long| long == name)
    }

    fn name(&self) -> &'static str {
        self.long_names().next().unwrap_or(self.shorts)
    }

    pub(crate) fn help_line(&self) -> Option<String> {
        let shorts = self.shorts.chars().map(|letter| format!("-{letter}"));
        let spellings: Vec<_> = shorts.chain(self.long_names().map(|name| format!("--{name}"))).collect();
        let value = match (self.takes, self.longs.is_empty()) {
            (Takes::Nothing, _) => String::new(),
            (Takes::Value, true) => format!(" {}", self.placeholder),
            (Takes::Value, false) => format!("={}", self.placeholder),
            (Takes::OptionalValue, true) => format!("[{}]", self.placeholder),
            (Takes::OptionalValue, false) => format!("[={}]", self.placeholder),
        };
        let left = format!("{}{}{value}", if self.shorts.is_empty() { "    " } else { "" }, spellings.join(", "));
        (!self.help.is_empty()).then(|| format!("  {left:<28}  {}\n", self.help))
    }
}

/// An option as it was given.
#[derive(Clone, Copy, Debug)]
pub struct Given<'a> {
    /// The option's first long name, or its `shorts` if it has none: what to `match` on.
    pub name: &'static str,
    /// The letter, if it was given in short form.
    pub letter: Option<u8>,
    /// The value, if one was given.
    pub value: Option<&'a [u8]>,
}

impl<'a> Given<'a> {
    /// The value, or nothing.
    pub fn bytes(&self) -> &'a [u8] {
        self.value.unwrap_or_default()
    }

    /// The option as messages name it: `-n` or `--number`.
    pub fn spelling(&self) -> String {
        self.letter.map_or_else(|| format!("--{}", self.name), |letter| format!("-{}", char::from(letter)))
    }

    /// Parses the value, or fails with `invalid WHAT: 'VALUE'`.
    pub fn parse<T: FromStr>(&self, what: &str) -> Result<T, Failure> {
        let parsed = self.bytes().to_str().ok().and_then(|text| text.trim_start().parse().ok());
        parsed.ok_or_else(|| Failure::new(format_args!("invalid {what}: {}", curly(self.bytes()))))
    }

    /// Looks the value up among `choices`, accepting a unique abbreviation, as GNU's `argmatch` does.
    pub fn choose<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T, Failure> {
        let value = self.bytes();
        let mut candidates = choices.iter().filter(|choice| choice.0.as_bytes().starts_with(value));
        let exact = choices.iter().find(|choice| choice.0.as_bytes() == value);
        let problem = match (exact, candidates.next(), candidates.next()) {
            (Some(choice), ..) | (None, Some(choice), None) => return Ok(choice.1),
            (None, None, _) => "invalid",
            (None, Some(_), Some(_)) => "ambiguous",
        };
        let valid: String = choices.iter().map(|choice| format!("\n  - {}", curly(choice.0.as_bytes()))).collect();
        let (value, name) = (curly(value), curly(format!("--{}", self.name).as_bytes()));
        Err(Failure::usage(format_args!("{problem} argument {value} for {name}\nValid arguments are:{valid}")))
    }

    /// The failure for an option that the real program has and this one lacks. Use it as the last arm of the `match`.
    pub fn unsupported(&self) -> Failure {
        Failure::new(format_args!("option '{}' is not supported in this sandbox", self.spelling()))
    }
}

/// One item of a command line.
#[derive(Clone, Copy, Debug)]
pub enum Arg<'a> {
    /// An option.
    Option(Given<'a>),
    /// Anything else, including `-` and all that follows `--`.
    Operand(&'a [u8]),
}

/// A whole command line.
#[derive(Debug, Default)]
pub struct Parsed<'a> {
    /// The options, in order.
    pub options: NamedList<Given<'a>>,
    /// The operands, in order.
    pub operands: Vec<&'a [u8]>,
}

impl Named for Given<'_> {
    fn name(&self) -> &'static str {
        self.name
    }
}

impl<'a> Parsed<'a> {
    /// Whether the option called `name` was given.
    pub fn has(&self, name: &str) -> bool {
        self.last(name).is_some()
    }

    /// The last use of the option called `name`.
    pub fn last(&self, name: &str) -> Option<&Given<'a>> {
        self.options.last_named(name)
    }
}

/// Reads a command line an item at a time, for commands whose syntax [`Process::parse_args`] cannot express.
pub struct Parser<'a> {
    process: &'a Process,
    table: &'a [Opt],
    rest: &'a [Vec<u8>],
    /// What is left of a group such as `-abc`.
    letters: &'a [u8],
    only_operands: bool,
}

impl Process {
    /// A parser of this command's arguments against its options.
    pub fn parser(&self) -> Parser<'_> {
        Parser::new(self, self.command.map_or(&[], |command| command.options), self.args.get(1..).unwrap_or_default())
    }

    /// Parses the arguments. Options may follow operands, as with GNU tools.
    pub fn parse_args(&self) -> Result<Parsed<'_>, Failure> {
        self.parser().parse_all()
    }
}

impl<'a> Parser<'a> {
    /// A parser of any arguments, without a program name, against any table: for subcommands and rewritten lines.
    pub fn new(process: &'a Process, table: &'a [Opt], args: &'a [Vec<u8>]) -> Self {
        Self { process, table, rest: args, letters: &[], only_operands: false }
    }

    /// Parses all that is left.
    pub fn parse_all(self) -> Result<Parsed<'a>, Failure> {
        self.collect(false)
    }

    /// Parses options up to the first operand, as `env`, `xargs` and `timeout` do. All the rest are operands.
    pub fn parse_leading(self) -> Result<Parsed<'a>, Failure> {
        self.collect(true)
    }

    fn collect(mut self, stop_at_operand: bool) -> Result<Parsed<'a>, Failure> {
        let mut parsed = Parsed::default();
        while let Some(arg) = self.next_arg()? {
            match arg {
                Arg::Option(option) => parsed.options.push(option),
                Arg::Operand(operand) => {
                    parsed.operands.push(operand);
                    self.only_operands |= stop_at_operand;
                }
            }
        }
        Ok(parsed)
    }

    /// The arguments that have not been started on.
    pub fn rest(&self) -> &'a [Vec<u8>] {
        self.rest
    }

    /// The next whole argument, unless a group of letters is under way or `--` was seen: to catch `-5` and its like.
    pub fn peek_raw(&self) -> Option<&'a [u8]> {
        self.rest.first().filter(|_| self.letters.is_empty() && !self.only_operands).map(Vec::as_slice)
    }

    /// Takes the next whole argument, whatever it looks like.
    pub fn next_raw(&mut self) -> Option<&'a [u8]> {
        self.rest.split_off_first().map(Vec::as_slice)
    }

    /// The next option or operand.
    pub fn next_arg(&mut self) -> Result<Option<Arg<'a>>, Failure> {
        loop {
            if let Some(&letter) = self.letters.split_off_first() {
                return self.short(letter).map(|option| Some(Arg::Option(option)));
            }
            match self.next_raw() {
                None => return Ok(None),
                Some(operand) if self.only_operands => return Ok(Some(Arg::Operand(operand))),
                Some(b"--") => self.only_operands = true,
                Some([b'-', b'-', long @ ..]) => return self.long(long).map(|option| Some(Arg::Option(option))),
                Some([b'-', letters @ ..]) if !letters.is_empty() => self.letters = letters,
                Some(operand) => return Ok(Some(Arg::Operand(operand))),
            }
        }
    }

    fn short(&mut self, letter: u8) -> Result<Given<'a>, Failure> {
        let complaint = |what| Failure::usage(format_args!("{what} -- '{}'", [letter].as_bstr()));
        let option = self.table.iter().find(|option| option.shorts.as_bytes().contains(&letter));
        let option = option.ok_or_else(|| complaint("invalid option"))?;
        let value = match option.takes {
            Takes::Nothing => None,
            // The rest of the group is the value, as in `-n5`. An optional value never takes the next argument.
            _ if !self.letters.is_empty() => Some(std::mem::take(&mut self.letters)),
            Takes::OptionalValue => None,
            Takes::Value => Some(self.next_raw().ok_or_else(|| complaint("option requires an argument"))?),
        };
        Ok(Given { name: option.name(), letter: Some(letter), value })
    }

    fn long(&mut self, text: &'a [u8]) -> Result<Given<'a>, Failure> {
        let (typed, attached) = text.split_once_str("=").map_or((text, None), |(name, value)| (name, Some(value)));
        let (option, name) = self.find_long(typed, text)?;
        let complaint = |what| Failure::usage(format_args!("option '--{name}' {what}"));
        let value = match (option.takes, attached) {
            (Takes::Nothing, Some(_)) => return Err(complaint("doesn't allow an argument")),
            (Takes::Value, None) => Some(self.next_raw().ok_or_else(|| complaint("requires an argument"))?),
            _ => attached,
        };
        Ok(Given { name: option.name(), letter: None, value })
    }

    fn find_long(&self, typed: &[u8], whole: &[u8]) -> Result<(&'a Opt, &'static str), Failure> {
        let candidates: Vec<_> = (self.table.iter())
            .flat_map(|option| option.long_names().map(move |name| (option, name)))
            .filter(|(_, name)| name.as_bytes().starts_with(typed))
            .collect();
        // A full name wins even if it also begins a longer one.
        if let Some(&exact) = candidates.iter().find(|(_, name)| name.len() == typed.len()) {
            return Ok(exact);
        }
        // Every command has `--help` and `--version`, unless an option of its own has the name.
        let is_meant = |long: &&str| long.as_bytes().starts_with(typed) && candidates.iter().all(|own| own.1 != *long);
        let common = ["help", "version"].into_iter().find(is_meant).zip(self.process.command);
        match (candidates.first(), common) {
            (first, Some((long, command))) if first.is_none() || long.len() == typed.len() => {
                Err(command.answer(self.process, long))
            }
            (None, _) => Err(Failure::usage(format_args!("unrecognized option '--{}'", whole.as_bstr()))),
            // A prefix of several names is not ambiguous if they all belong to one option.
            (Some(&first), None) if candidates.iter().all(|other| std::ptr::eq(other.0, first.0)) => Ok(first),
            _ => {
                let names = candidates.iter().map(|own| own.1).chain(common.map(|common| common.0));
                let names: String = names.map(|name| format!(" '--{name}'")).collect();
                Err(Failure::usage(format_args!("option '--{}' is ambiguous; possibilities:{names}", whole.as_bstr())))
            }
        }
    }
}
