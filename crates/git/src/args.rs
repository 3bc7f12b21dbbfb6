//! git's conventions for command lines.
//!
//! A command lists its options as words: `q|quiet`, `m|message=` (takes a value), `color=?` (may have one attached),
//! `contains=*` (takes the next argument if there is one). An option is known by its last name. `#` allows `-NUMBER`,
//! `!` ends options at the first operand, `+` leaves unknown options among the operands, and `?` makes them fatal.

use sunaba_process::{Named, NamedList};

use crate::prelude::*;

/// One option or operand. An operand has an empty name, and `--` that name.
#[derive(Clone)]
pub struct Item {
    pub name: &'static str,
    pub value: Option<Vec<u8>>,
    /// False after `--no-`.
    pub on: bool,
}

impl Named for Item {
    fn name(&self) -> &'static str {
        self.name
    }
}

impl Item {
    pub fn bytes(&self) -> &[u8] {
        self.value.as_deref().unwrap_or_default()
    }

    pub fn text(&self) -> String {
        string(self.bytes())
    }

    pub fn number<T: std::str::FromStr>(&self) -> Result<T> {
        let Some(number) = number(self.bytes()) else {
            fail!(129, "option `", self.name, "' expects a numerical value")
        };
        Ok(number)
    }
}

#[derive(Clone, Default)]
pub struct Args {
    pub items: NamedList<Item>,
    /// The command's usage lines.
    pub usage: &'static str,
    /// The words as they were given, for reflogs.
    pub typed: Vec<Vec<u8>>,
}

#[derive(Clone, Copy)]
struct Known {
    names: &'static str,
    name: &'static str,
    takes: &'static str,
}

impl Known {
    fn new(word: &'static str) -> Self {
        let (names, takes) = word.split_at(word.find('=').unwrap_or(word.len()));
        Self { names, takes, name: names.rsplit('|').next().unwrap_or(names) }
    }
}

fn find_long(known: &[Known], given: &str) -> Option<std::result::Result<(Known, bool), [&'static str; 2]>> {
    let longs = || {
        known
            .iter()
            .flat_map(|option| option.names.split('|').filter(|name| name.len() > 1).map(move |name| (name, *option)))
    };
    let negated = given.strip_prefix("no-");
    // An option that is itself called `no-…` wins over a negation, and any whole name over a longer one's beginning.
    let exact = longs().find(|long| long.0 == given).map(|long| (long.1, true));
    let exact = exact.or_else(|| longs().find(|long| Some(long.0) == negated).map(|long| (long.1, false)));
    if exact.is_some() {
        return exact.map(Ok);
    }
    let mut partial = longs().filter(|long| long.0.starts_with(negated.unwrap_or(given)));
    let first = partial.next()?;
    Some(
        partial
            .find(|other| other.1.name != first.1.name)
            .map_or(Ok((first.1, negated.is_none())), |other| Err([first.0, other.0])),
    )
}

impl Args {
    pub fn parse(specs: &[&'static str], usage: &'static str, words: &[Vec<u8>]) -> Result<Self> {
        let known: Vec<Known> = specs.iter().flat_map(|spec| spec.split_ascii_whitespace()).map(Known::new).collect();
        let allows = |mark: &str| known.iter().any(|option| option.names == mark);
        let mut args = Self { items: NamedList::default(), usage, typed: words.to_vec() };
        let operand = |word: &[u8]| Item { name: "", value: Some(word.to_vec()), on: true };
        let (mut words, mut ended, mut has_dashes) = (words.iter(), false, false);
        while let Some(word) = words.next() {
            let mut take = |option: Known, attached: Option<&[u8]>, label: Vec<u8>| match (attached, option.takes) {
                (Some(_), "") => fail!(129, label, " takes no value"),
                (Some(value), _) => Ok(Some(value.to_vec())),
                (None, "=") => {
                    words.next().cloned().map(Some).ok_or_else(|| Error::Failed(129, cat!(label, " requires a value")))
                }
                (None, "=*") => Ok(words.next().cloned()),
                (None, _) => Ok(None),
            };
            match &word[..] {
                // Only the first is a separator. A later one is an operand, such as a file of that name.
                b"--" if !has_dashes => {
                    has_dashes = true;
                    args.items.push(Item { name: "--", value: None, on: true });
                    ended = true;
                }
                _ if ended => args.items.push(operand(word)),
                b"--end-of-options" => ended = true,
                [b'-', b'-', rest @ ..] => {
                    let (given, attached) =
                        rest.split_once_str("=").map_or((rest, None), |(name, value)| (name, Some(value)));
                    match find_long(&known, &string(given)) {
                        Some(Ok((option, on))) => {
                            let value =
                                if on { take(option, attached, cat!("option `", option.name, "'"))? } else { None };
                            args.items.push(Item { name: option.name, value, on });
                        }
                        Some(Err([one, other])) => {
                            fail!(129, "ambiguous option: ", given, " (could be --", one, " or --", other, ")")
                        }
                        None if allows("+") => args.items.push(operand(word)),
                        None if allows("?") => die!("unrecognized argument: ", word),
                        None => return Err(args.misuse(&cat!("unknown option `", rest, "'"))),
                    }
                }
                [b'-', digits @ ..] if allows("#") && number::<u64>(digits).is_some() => {
                    args.items.push(Item { name: "#", ..operand(digits) });
                }
                [b'-', letters @ ..] if !letters.is_empty() => {
                    for (at, &letter) in letters.iter().enumerate() {
                        let has_letter =
                            |option: &&Known| option.names.split('|').any(|name| name.as_bytes() == [letter]);
                        let Some(&option) = known.iter().find(has_letter) else {
                            if allows("+") && at == 0 {
                                args.items.push(operand(word));
                                break;
                            }
                            return Err(args.misuse(&cat!("unknown switch `", letter as char, "'")));
                        };
                        let attached =
                            Some(&letters[at + 1..]).filter(|rest| !rest.is_empty() && !option.takes.is_empty());
                        let value = take(option, attached, cat!("switch `", letter as char, "'"))?;
                        args.items.push(Item { name: option.name, value, on: true });
                        if attached.is_some() {
                            break;
                        }
                    }
                }
                _ => {
                    args.items.push(operand(word));
                    ended = allows("!");
                }
            }
        }
        Ok(args)
    }

    /// The error for a wrong command line, with the usage lines after `message`.
    pub fn misuse(&self, message: &[u8]) -> Error {
        Error::Failed(129, cat!(message, "\n", self.usage_text().trim_end()))
    }

    pub fn usage_text(&self) -> String {
        let forms = self.usage.lines().enumerate();
        forms.map(|(at, form)| format!("{} git {form}\n", if at == 0 { "usage:" } else { "   or:" })).collect()
    }

    pub fn last(&self, name: &str) -> Option<&Item> {
        self.items.last_named(name)
    }

    /// Whether the option was last given with or without `--no-`.
    pub fn flag(&self, name: &str) -> Option<bool> {
        self.last(name).map(|item| item.on)
    }

    pub fn has(&self, name: &str) -> bool {
        self.flag(name) == Some(true)
    }

    pub fn denies(&self, name: &str) -> bool {
        self.flag(name) == Some(false)
    }

    /// Which of several options, named with spaces between, came last.
    pub fn choice(&self, names: &str) -> Option<&'static str> {
        self.items.iter().rfind(|item| item.on && names.split(' ').any(|name| name == item.name)).map(|item| item.name)
    }

    pub fn any(&self, names: &str) -> bool {
        names.split(' ').any(|name| self.has(name))
    }

    pub fn count(&self, name: &str) -> usize {
        self.all(name).filter(|item| item.on).count()
    }

    pub fn value(&self, name: &str) -> Option<&[u8]> {
        self.last(name)?.value.as_deref()
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.value(name).map(string)
    }

    pub fn number<T: std::str::FromStr>(&self, name: &str) -> Result<Option<T>> {
        self.last(name).filter(|item| item.value.is_some()).map(Item::number).transpose()
    }

    pub fn values(&self, name: &str) -> Vec<&[u8]> {
        self.all(name).filter_map(|item| item.value.as_deref()).collect()
    }

    /// Each use of an option. Most are never used, which is quickly seen.
    pub fn all<'a>(&'a self, name: &str) -> impl DoubleEndedIterator<Item = &'a Item> {
        let items = if self.last(name).is_some() { &self.items[..] } else { &[] };
        items.iter().filter(move |item| item.name == name)
    }

    pub fn operands(&self) -> Vec<&[u8]> {
        self.values("")
    }

    /// The operands and `--`, to be parsed again for a subcommand.
    pub fn raw_operands(&self) -> Vec<Vec<u8>> {
        self.items
            .iter()
            .filter(|item| matches!(item.name, "" | "--"))
            .map(|item| cat!(item.name, item.value))
            .collect()
    }

    /// The words after the options, for another command: a `--` among them is its own.
    pub fn passed_on(&self) -> Vec<Vec<u8>> {
        self.raw_operands().split_off(usize::from(self.dashes() == Some(0)))
    }

    pub fn words(&self) -> Vec<String> {
        self.operands().into_iter().map(string).collect()
    }

    /// How many operands stand before `--`, if it was given.
    pub fn dashes(&self) -> Option<usize> {
        let at = self.items.iter().position(|item| item.name == "--")?;
        Some(self.items[..at].iter().filter(|item| item.name.is_empty()).count())
    }

    /// Fails if two of these options were given.
    pub fn exclusive(&self, names: &str) -> Result {
        let dashed = |name: &str| format!("{}{name}", if name.len() == 1 { "-" } else { "--" });
        match names.split(' ').filter(|name| self.has(name)).collect::<Vec<_>>()[..] {
            [one, other, ..] => die!("options '", dashed(one), "' and '", dashed(other), "' cannot be used together"),
            _ => Ok(()),
        }
    }
}
