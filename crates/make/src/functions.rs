//! The built-in functions.

use std::collections::BTreeSet;
use std::rc::Rc;

use bstr::ByteSlice;
use sunaba_process::{Errno, OpenOptions};
use sunaba_vfs::{Missing, path};

use crate::make::{Make, Result, Text};
use crate::variables::{Origin, Table, Variable};
use crate::words::{Pattern, closer_of, file_names, first_word, join, split_folder, split_suffix, words};

#[derive(Clone, Copy)]
pub struct Function {
    name: &'static str,
    least: usize,
    /// Further commas belong to the last argument.
    most: usize,
}

const ANY: usize = usize::MAX;
const ARITIES: [(&str, usize, usize); 6] = [
    ("abspath basename dir error eval firstword flavor guile info lastword notdir origin", 1, 1),
    ("realpath shell sort strip suffix value warning wildcard words", 1, 1),
    ("addprefix addsuffix filter filter-out findstring join word", 2, 2),
    ("foreach patsubst subst wordlist", 3, 3),
    ("and call or", 1, ANY),
    ("file", 1, 2),
];

pub fn find(name: &[u8]) -> Option<Function> {
    ARITIES.into_iter().chain([("if", 2, 3)]).find_map(|(names, least, most)| {
        Some(Function { name: names.split(' ').find(|known| known.as_bytes() == name)?, least, most })
    })
}

fn split_arguments(text: &[u8], opener: u8, most: usize) -> Vec<&[u8]> {
    let mut depth = 0isize;
    let is_separator = |byte: &u8| {
        depth += isize::from(*byte == opener) - isize::from(Some(*byte) == closer_of(opener));
        *byte == b',' && depth == 0
    };
    text.splitn(most, is_separator).collect()
}

impl Make<'_> {
    pub fn call_function(&mut self, function: Function, text: &[u8], opener: u8) -> Result<Text> {
        let arguments = split_arguments(text, opener, function.most);
        if matches!(function.name, "if" | "and" | "or" | "foreach") {
            return self.apply(function, &arguments);
        }
        let expanded = arguments.iter().map(|argument| self.expand(argument)).collect::<Result<Vec<_>>>()?;
        self.apply(function, &Vec::from_iter(expanded.iter().map(Vec::as_slice)))
    }

    fn apply(&mut self, Function { name, least, .. }: Function, arguments: &[&[u8]]) -> Result<Text> {
        if arguments.len() < least {
            let count = arguments.len();
            return Err(self.fatal(format_args!("insufficient number of arguments ({count}) to function '{name}'")));
        }
        let [first, second, third] = [0, 1, 2].map(|index| arguments.get(index).copied().unwrap_or_default());
        // Each of these puts one argument into every word or match of another.
        let product = match name {
            "addprefix" | "addsuffix" => first.len().saturating_mul(words(second).count()),
            "patsubst" => Pattern::new(second).growth(third),
            "subst" if !first.is_empty() => second.len().saturating_mul(third.find_iter(first).count()),
            _ => 0,
        };
        self.process.reserve(product)?;
        Ok(match name {
            "subst" if first.is_empty() => [third, second].concat(),
            "subst" => third.replace(first, second),
            "patsubst" => Pattern::new(first).substitute(&Pattern::new(second), third),
            "strip" => join(words(first)),
            "findstring" => Text::from(if second.contains_str(first) { first } else { b"" }),
            "filter" | "filter-out" => self.filter(first, second, name == "filter")?,
            "sort" => join(BTreeSet::from_iter(words(first))),
            "word" => match self.position(first, "first", name)? {
                0 => return Err(self.fatal("first argument to 'word' function must be greater than 0")),
                position => join(words(second).nth(position - 1)),
            },
            "wordlist" => match (self.position(first, "first", name)?, self.position(second, "second", name)?) {
                (0, _) => return Err(self.fatal("invalid first argument to 'wordlist' function: '0'")),
                (start, end) => crate::words::span(third, start - 1, end).to_vec(),
            },
            "words" => words(first).count().to_string().into(),
            "firstword" => join(words(first).next()),
            "lastword" => join(words(first).next_back()),
            "dir" => {
                join(words(first).map(|word| Some(split_folder(word).0).filter(|it| !it.is_empty()).unwrap_or(b"./")))
            }
            "notdir" => join(words(first).map(|word| split_folder(word).1)),
            "suffix" => join(words(first).map(|word| split_suffix(word).1).filter(|suffix| !suffix.is_empty())),
            "basename" => join(words(first).map(|word| split_suffix(word).0)),
            "addprefix" => join(words(second).map(|word| [first, word].concat())),
            "addsuffix" => join(words(second).map(|word| [word, first].concat())),
            "join" => {
                let (mut left, mut right) = (words(first), words(second));
                let pairs =
                    std::iter::from_fn(|| Some([left.next(), right.next()].map(Option::unwrap_or_default).concat()));
                join(pairs.take_while(|pair| !pair.is_empty()))
            }
            "wildcard" => {
                // `file_names` drops a leading `./`, which this function keeps.
                let patterns =
                    if first.contains(&b'\\') { file_names(first) } else { words(first).map(Text::from).collect() };
                join(patterns.iter().map(|pattern| self.wildcard(pattern)).collect::<Result<Vec<_>>>()?.concat())
            }
            "realpath" => {
                let paths = words(first).filter_map(|word| self.process.fs().canonicalize(word, Missing::None).ok());
                join(self.gather(paths)?)
            }
            "abspath" => join(self.gather(words(first).map(|word| path::normalize(self.process.cwd(), word)))?),
            "if" if self.expand(first.trim_ascii())?.is_empty() => self.expand(third)?,
            "if" => self.expand(second)?,
            "and" | "or" => self.first_deciding(arguments, name == "and")?,
            "foreach" => self.foreach(first, second, third)?,
            "call" => self.call(first.trim_ascii(), &arguments[1..])?,
            "value" => self.variables.get(first).map(|variable| variable.value.to_vec()).unwrap_or_default(),
            "origin" => self.variables.get(first).map_or("undefined", |variable| variable.origin.name()).into(),
            "flavor" => match self.variables.get(first) {
                Some(variable) => Text::from(if variable.is_recursive { "recursive" } else { "simple" }),
                None => "undefined".into(),
            },
            "eval" => self.read_text(first, false).map(|()| Text::new())?,
            "shell" => self.shell_output(first, true)?,
            "file" => self.file(first, arguments.get(1).copied())?,
            "error" => return Err(self.fatal(first.as_bstr())),
            "warning" => {
                self.warn(first.as_bstr());
                Text::new()
            }
            "info" => self.process.stdout().write_line(first, b'\n').map(|()| Text::new())?,
            _ => return Err(self.fatal(format_args!("the function '{name}' is not supported in this sandbox"))),
        })
    }

    fn position(&self, text: &[u8], which: &str, function: &str) -> Result<usize> {
        let digits = Some(text.trim_ascii()).filter(|it| !it.is_empty() && it.iter().all(u8::is_ascii_digit));
        digits.map(|digits| digits.to_str_lossy().parse().unwrap_or(usize::MAX)).ok_or_else(|| {
            self.fatal(format_args!("non-numeric {which} argument to '{function}' function: '{}'", text.as_bstr()))
        })
    }

    fn filter(&self, patterns: &[u8], text: &[u8], keeps_matches: bool) -> Result<Text> {
        let (patterns, literals): (Vec<_>, Vec<_>) = words(patterns).map(Pattern::new).partition(Pattern::has_stem);
        let literals = BTreeSet::from_iter(literals.into_iter().map(|literal| literal.prefix));
        let mut kept = Vec::new();
        for word in words(text) {
            self.process.check()?;
            let matches = literals.contains(word) || patterns.iter().any(|pattern| pattern.stem(word).is_some());
            kept.extend((matches == keeps_matches).then_some(word));
        }
        Ok(join(kept))
    }

    /// Expands arguments until one is empty, for `and`, or is not, for `or`.
    fn first_deciding(&mut self, arguments: &[&[u8]], stops_at_empty: bool) -> Result<Text> {
        let mut value = Text::new();
        for argument in arguments {
            value = self.expand(argument.trim_ascii())?;
            if value.is_empty() == stops_at_empty {
                break;
            }
        }
        Ok(value)
    }

    fn foreach(&mut self, name: &[u8], list: &[u8], body: &[u8]) -> Result<Text> {
        let (name, list) = (self.expand(name)?, self.expand(list)?);
        let round = |word: &[u8]| {
            let table = Table::from([(first_word(&name).0.to_vec(), Variable::simple(word, Origin::Automatic))]);
            self.within(Rc::new(table), |make| make.expand(body))
        };
        words(&list).map(round).collect::<Result<Vec<_>>>().map(join)
    }

    fn call(&mut self, name: &[u8], arguments: &[&[u8]]) -> Result<Text> {
        if let Some(function) = find(name) {
            self.check()?;
            return self.apply(function, arguments);
        }
        let key = |index: usize| Text::from(index.to_string());
        let is_parameter =
            |index: &usize| self.variables.get(&key(*index)).is_some_and(|it| it.origin == Origin::Automatic);
        // The parameters of an outer call must not show through.
        let count = (arguments.len() + 1..).find(|index| !is_parameter(index)).unwrap_or_default();
        let values = [name].into_iter().chain(arguments.iter().copied()).chain(std::iter::repeat(&b""[..]));
        let table = (0..count).map(key).zip(values.map(|value| Variable::simple(value, Origin::Automatic))).collect();
        self.within(Rc::new(table), |make| make.unguarded_value(name))
    }

    fn file(&self, operation: &[u8], text: Option<&[u8]>) -> Result<Text> {
        let (options, name) = match operation {
            [b'>', b'>', name @ ..] => (OpenOptions::APPEND, name.trim_ascii()),
            [b'>', name @ ..] => (OpenOptions::WRITE, name.trim_ascii()),
            [b'<', name @ ..] => (OpenOptions::READ, name.trim_ascii()),
            _ => return Err(self.fatal(format_args!("file: invalid file operation: {}", operation.as_bstr()))),
        };
        let outcome = match text {
            _ if name.is_empty() => return Err(self.fatal("file: missing filename")),
            Some(_) if options.read => return Err(self.fatal("file: too many arguments")),
            None if options.read => match self.process.read_file(name) {
                Err(Errno::ENOENT) => Ok(Text::new()),
                read => read.map(|data| data.strip_suffix(b"\n").unwrap_or(&data).to_vec()),
            },
            _ => {
                let line = text.map(|text| [text, if text.ends_with(b"\n") { b"" } else { b"\n" }].concat());
                let file = self.process.open(name, &options);
                file.and_then(|file| file.write_all(&line.unwrap_or_default())).map(|()| Text::new())
            }
        };
        outcome.map_err(|errno| self.fatal(format_args!("open: {}: {errno}", name.as_bstr())))
    }
}
