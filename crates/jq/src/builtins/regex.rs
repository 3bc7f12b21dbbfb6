//! Regular expressions: the native halves of `match`, `capture`, `scan`, `split` and `sub`.

use std::cell::RefCell;
use std::ops::Range;

use sunaba_text::regex::{Captures, Dialect, Error, Options, Regex};

use super::Builtin::Native;
use super::Entry;
use crate::eval::Interpreter;
use crate::stop::{Result, fail, type_error};
use crate::value::{Object, Str, Value, arithmetic};

pub(super) const BUILTINS: &[Entry] = &[
    ("test", 2, Native(|run, input, args| Search::new(run, &input, &args[0], &args[1])?.test())),
    ("test", 1, Native(|run, input, args| Search::packed(run, &input, &args[0])?.test())),
    ("_match", 2, Native(|run, input, args| Search::new(run, &input, &args[0], &args[1])?.matches())),
    ("_match_one", 1, Native(|run, input, args| Search::packed(run, &input, &args[0])?.matches())),
    ("_capture", 2, Native(|run, input, args| Search::new(run, &input, &args[0], &args[1])?.map(Search::named))),
    ("_capture_one", 1, Native(|run, input, args| Search::packed(run, &input, &args[0])?.map(Search::named))),
    (
        "_scan",
        2,
        Native(|run, input, args| {
            Search::new(run, &input, &args[0], &args[1])?.map(|search, found| {
                match search.pattern.regex.group_count() {
                    0 => search.group(found, 0),
                    count => (1..=count).map(|group| search.group(found, group)).collect(),
                }
            })
        }),
    ),
    (
        "_gaps",
        2,
        Native(|run, input, args| Ok(Search::new(run, &input, &args[0], &args[1])?.cut(|_, _| Value::Null)?.0)),
    ),
    (
        "_cut",
        2,
        Native(|run, input, args| {
            let (gaps, captures) = Search::new(run, &input, &args[0], &args[1])?.cut(Search::named)?;
            Ok(vec![gaps, captures].into())
        }),
    ),
    (
        "_substitute",
        2,
        Native(|run, input, args| {
            let template = args[1].as_str().unwrap_or_default();
            let search = Search::new(run, &input, &args[0], &"g".into())?;
            let (gaps, replacements) =
                search.cut(|search, found| vec![search.expand(found, template).into()].into())?;
            Ok(splice(run, input.clone(), &[gaps, replacements])?.child(0).cloned().unwrap_or_default())
        }),
    ),
    ("_splice", 2, Native(splice)),
];

#[derive(Clone)]
struct Pattern {
    regex: Regex,
    global: bool,
    skip_empty: bool,
}

/// The patterns that a program used last, by their text and flags.
#[derive(Default)]
pub(crate) struct RegexCache(RefCell<Vec<(Str, Str, Pattern)>>);

fn failure<T>(error: Error) -> Result<T> {
    fail(format!("Regex failure: {error}"))
}

impl RegexCache {
    const SIZE: usize = 16;

    fn get(&self, source: &Str, flags: &Str) -> Result<Pattern> {
        let mut known = self.0.borrow_mut();
        if let Some((.., pattern)) = known.iter().find(|known| known.0 == *source && known.1 == *flags) {
            return Ok(pattern.clone());
        }
        if flags.contains('l') {
            return fail("the regex flag l (longest match) is not supported");
        } else if !flags.chars().all(|flag| "gimnpsx".contains(flag)) {
            return fail(format!("{flags} is not a valid modifier string"));
        }
        let modes = [(flags.contains('x'), "(?x)"), (flags.contains(['m', 'p']), "(?s)"), (true, source)];
        let text: String = modes.into_iter().filter_map(|(wanted, text)| wanted.then_some(text)).collect();
        let options = Options { ignore_case: flags.contains('i'), ..Dialect::Oniguruma.into() };
        let regex = Regex::new(text.as_bytes(), options).or_else(failure)?;
        let pattern = Pattern { regex, global: flags.contains('g'), skip_empty: flags.contains('n') };
        known.truncate(Self::SIZE - 1);
        known.insert(0, (source.clone(), flags.clone(), pattern.clone()));
        Ok(pattern)
    }
}

struct Search<'a> {
    run: &'a Interpreter<'a>,
    text: &'a str,
    pattern: Pattern,
}

impl<'a> Search<'a> {
    fn new(run: &'a Interpreter<'a>, input: &'a Value, source: &Value, flags: &Value) -> Result<Self> {
        let Some(text) = input.as_str() else { return type_error(input, "cannot be matched, as it is not a string") };
        let pattern = match (source, flags) {
            (Value::String(source), Value::String(flags)) => run.regexes.get(source, flags)?,
            (Value::String(source), Value::Null) => run.regexes.get(source, &Str::default())?,
            (Value::String(_), other) | (other, _) => return type_error(other, "is not a string"),
        };
        Ok(Self { run, text, pattern })
    }

    /// For a lone argument, which is a pattern or `[pattern, flags]`.
    fn packed(run: &'a Interpreter<'a>, input: &'a Value, argument: &Value) -> Result<Self> {
        match argument.as_array() {
            Some([source, rest @ ..]) => Self::new(run, input, source, rest.first().unwrap_or(&Value::Null)),
            None if argument.as_str().is_some() => Self::new(run, input, argument, &Value::Null),
            _ => fail(format!("{} not a string or array", argument.kind())),
        }
    }

    fn test(&self) -> Result<Value> {
        if self.pattern.skip_empty {
            return Ok((self.map(|_, _| Value::Null)?.child_count() > 0).into());
        }
        self.pattern.regex.is_match(self.text.as_bytes()).map(Value::from).or_else(failure)
    }

    /// An array of what `describe` makes of each match.
    fn map(&self, mut describe: impl FnMut(&Self, &Captures) -> Value) -> Result<Value> {
        let (mut results, mut found, mut start) = (Vec::new(), Captures::default(), 0);
        while start <= self.text.len() && (self.pattern.global || results.is_empty()) {
            self.run.guard.tick()?;
            let Some(whole) =
                self.pattern.regex.captures_at(self.text.as_bytes(), start, &mut found).or_else(failure)?
            else {
                break;
            };
            start = if whole.is_empty() {
                self.text.ceil_char_boundary(whole.end + 1).max(whole.end + 1)
            } else {
                whole.end
            };
            if !(whole.is_empty() && self.pattern.skip_empty) {
                self.run.guard.push(&mut results, describe(self, &found))?;
            }
        }
        Ok(results.into())
    }

    fn slice(&self, range: Range<usize>) -> &str {
        self.text.get(range).unwrap_or_default()
    }

    fn group(&self, found: &Captures, group: usize) -> Value {
        found.get(group).map_or(Value::Null, |range| self.slice(range).into())
    }

    fn named(&self, found: &Captures) -> Value {
        let regex = &self.pattern.regex;
        (1..=regex.group_count())
            .filter_map(|group| Some((regex.group_name(group)?, self.group(found, group))))
            .collect::<Object>()
            .into()
    }

    /// Fills in `$1`, `${1}` and `${name}`, as Go and so yq do.
    fn expand(&self, found: &Captures, mut template: &str) -> String {
        let (regex, mut out) = (&self.pattern.regex, String::new());
        while let Some((before, rest)) = template.split_once('$').filter(|_| self.run.guard.grow(out.len(), 0).is_ok())
        {
            out.push_str(before);
            let bare = || rest.split_at(rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len()));
            let (name, after) = rest.strip_prefix('{').and_then(|rest| rest.split_once('}')).unwrap_or_else(bare);
            let group = name
                .parse()
                .ok()
                .or_else(|| (1..=regex.group_count()).find(|&group| regex.group_name(group) == Some(name)));
            out.push_str(if name.is_empty() {
                "$"
            } else {
                self.slice(group.and_then(|group| found.get(group)).unwrap_or_default())
            });
            template = if name.is_empty() { rest.strip_prefix('$').unwrap_or(rest) } else { after };
        }
        out + template
    }

    /// The text around the matches, and what `describe` makes of each.
    fn cut(&self, describe: impl Fn(&Self, &Captures) -> Value) -> Result<(Value, Value)> {
        let (mut gaps, mut end) = (Vec::new(), 0);
        let matches = self.map(|search, found| {
            let whole = found.get(0).unwrap_or_default();
            gaps.push(search.slice(std::mem::replace(&mut end, whole.end)..whole.start).into());
            describe(search, found)
        })?;
        gaps.push(self.slice(end..self.text.len()).into());
        Ok((gaps.into(), matches))
    }

    fn matches(&self) -> Result<Value> {
        // Offsets count characters. Counting on from the last one keeps many matches linear.
        let (mut byte, mut character) = (0, 0);
        let mut place = |range: Range<usize>| {
            let between = self.slice(byte.min(range.start)..byte.max(range.start)).chars().count();
            (character, byte) =
                (if range.start >= byte { character + between } else { character - between }, range.start);
            let text = self.slice(range);
            [("offset", character.into()), ("length", text.chars().count().into()), ("string", Value::from(text))]
        };
        self.map(|_, found| {
            let whole = place(found.get(0).unwrap_or_default());
            let capture = |group| {
                let range = found.get(group);
                let absent = || [("offset", (-1.0).into()), ("length", 0.0.into()), ("string", Value::Null)];
                let mut fields = range.clone().map_or_else(absent, &mut place);
                // jq lists the fields of an empty group in another order.
                if range.is_none_or(|range| range.is_empty()) {
                    fields.swap(1, 2);
                }
                let name = self.pattern.regex.group_name(group).map_or(Value::Null, Value::from);
                Value::from(fields.into_iter().chain([("name", name)]).collect::<Object>())
            };
            let captures = (1..=self.pattern.regex.group_count()).map(capture).collect();
            whole.into_iter().chain([("captures", captures)]).collect::<Object>().into()
        })
    }
}

/// The results of `sub`: the nth is made of each match's nth replacement, with the gaps between them.
fn splice(run: &Interpreter, input: Value, args: &[Value]) -> Result<Value> {
    let (gaps, replacements) = (&args[0], &args[1]);
    let mut results: Vec<Value> = Vec::new();
    let append = |result: &mut Value, piece: &Value| {
        *result = arithmetic::add(run.guard, std::mem::take(result), piece)?;
        run.guard.tick()
    };
    for (gap, choices) in gaps.children().zip(replacements.children()) {
        results.resize(results.len().max(choices.child_count()), Value::Null);
        for (result, choice) in results.iter_mut().zip(choices.children()) {
            append(result, &arithmetic::add(run.guard, gap.clone(), choice)?)?;
        }
    }
    let tail = gaps.child(replacements.child_count()).unwrap_or(&Value::Null);
    results.iter_mut().try_for_each(|result| append(result, tail))?;
    Ok(if results.is_empty() { vec![input] } else { results }.into())
}
