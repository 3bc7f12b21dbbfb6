//! The tests, actions and options of `find`, each with its arguments.

use std::cmp::Ordering;

use bstr::ByteSlice;
use sunaba_process::{Failure, OpenOptions};
use sunaba_text::glob::{self, Glob};
use sunaba_text::quote::curly;
use sunaba_text::regex::{self, Dialect, Extent, Regex};
use sunaba_vfs::walk::Follow;
use sunaba_vfs::{Access, Metadata, Timestamp, USER_ID};

use super::Parser;
use crate::find::expression::{Comparison, Destination, Expression, Program, WhichTime};
use crate::find::format::Format;
use crate::mode::ModeChange;
use crate::report::Context;
use crate::system::parse_id;

const SECOND: i128 = 1_000_000_000;
const DAY: i128 = 86_400 * SECOND;

const DIALECTS: [(&str, Dialect); 13] = [
    ("findutils-default", Dialect::Emacs),
    ("ed", Dialect::Basic),
    ("emacs", Dialect::Emacs),
    ("gnu-awk", Dialect::Extended),
    ("grep", Dialect::Grep),
    ("posix-awk", Dialect::Extended),
    ("awk", Dialect::Extended),
    ("posix-basic", Dialect::Basic),
    ("posix-egrep", Dialect::Egrep),
    ("egrep", Dialect::Egrep),
    ("posix-extended", Dialect::Extended),
    ("posix-minimal-basic", Dialect::Basic),
    ("sed", Dialect::Basic),
];

fn record(test: impl Fn(&Metadata) -> bool + 'static) -> Expression {
    Expression::Record(Box::new(test))
}

fn which_time(letter: u8) -> Option<WhichTime> {
    let times: [WhichTime; 4] = [|file| file.accessed, |file| file.created, |file| file.changed, |file| file.modified];
    b"aBcm".find_byte(letter).map(|index| times[index])
}

fn comparison<T: std::str::FromStr>(text: &[u8]) -> Option<Comparison<T>> {
    let (ordering, digits) = match text {
        [b'+', digits @ ..] => (Ordering::Greater, digits),
        [b'-', digits @ ..] => (Ordering::Less, digits),
        _ => (Ordering::Equal, text),
    };
    Some(Comparison(ordering, digits.to_str().ok()?.parse().ok()?))
}

fn kinds(name: &str, list: &[u8]) -> Result<Vec<u8>, Failure> {
    let mut letters = Vec::new();
    for item in list.split_str(",") {
        letters.push(match *item {
            [] if list.is_empty() => return Err(refuse!("Arguments to {name} should contain at least one letter")),
            [] => {
                return Err(refuse!(
                    "Last file type in list argument to {name} is missing, i.e., list is ending on: ','"
                ));
            }
            [letter, ..] if !b"bcdpfls".contains(&letter) => {
                return Err(refuse!("Unknown argument to {name}: {}", char::from(letter)));
            }
            [letter] if letters.contains(&letter) => {
                return Err(refuse!("Duplicate file type '{}' in the argument list to {name}.", char::from(letter)));
            }
            [letter] => letter,
            _ => return Err(refuse!("Must separate multiple arguments to {name} using: ','")),
        });
    }
    Ok(letters)
}

fn size(text: &[u8]) -> Result<Expression, Failure> {
    let (number, unit) = match text {
        [] => return Err(refuse!("invalid null argument to -size")),
        [.., b'0'..=b'9'] => (text, 512),
        [number @ .., letter] => match b"cwbkMG".find_byte(*letter) {
            Some(index) => (number, [1, 2, 512, 1 << 10, 1 << 20, 1 << 30][index]),
            None => return Err(refuse!("invalid -size type `{}'", char::from(*letter))),
        },
    };
    let limit: Comparison<u64> =
        comparison(number).ok_or_else(|| refuse!("Invalid argument `{}' to -size", text.as_bstr()))?;
    // Sizes are rounded up to the unit, so `-size -1M` matches only empty files.
    Ok(record(move |file| limit.accepts(file.size.div_ceil(unit))))
}

fn permissions(text: &[u8]) -> Result<Expression, Failure> {
    let (how, mode) = if let [how @ (b'-' | b'/'), mode @ ..] = text { (*how, mode) } else { (b'=', text) };
    let change = ModeChange::parse(mode).filter(|_| !matches!(text, [b'+', b'0'..=b'7', ..]));
    let change = change.ok_or_else(|| refuse!("invalid mode {}", curly(text)))?;
    Ok(record(move |file| match (how, change.apply(0, file.is_dir(), 0)) {
        (b'-', bits) => file.mode & bits == bits,
        (b'/', bits) => bits == 0 || file.mode & bits != 0,
        (_, bits) => file.mode == bits,
    }))
}

impl Parser<'_> {
    fn invalid(&self, text: &[u8]) -> Failure {
        refuse!("invalid argument `{}' to `{}'", text.as_bstr(), self.previous.as_bstr())
    }

    fn glob(&mut self) -> Result<Glob, Failure> {
        let ignore_case = self.previous.starts_with(b"-i");
        let (name, pattern) = (self.previous.as_bstr(), self.argument()?);
        if matches!(pattern, [_, .., b'/']) && (name.ends_with(b"path") || name.ends_with(b"wholename")) {
            self.process.warn(format_args!(
                "warning: {name} {} will not match anything because it ends with /.",
                pattern.as_bstr()
            ));
        }
        Ok(Glob::new(pattern, glob::Options { ignore_case, ..Default::default() }))
    }

    fn number<T: std::str::FromStr>(&mut self) -> Result<Comparison<T>, Failure> {
        let text = self.argument()?;
        comparison(text).ok_or_else(|| self.invalid(text))
    }

    fn reference(&mut self) -> Result<Metadata, Failure> {
        let (file, fs) = (self.argument()?, self.process.fs());
        let followed = fs.metadata(file).ok().filter(|_| self.plan.follow != Follow::Never);
        followed.map_or_else(|| fs.symlink_metadata(file), Ok).context(|| curly(file))
    }

    pub(super) fn predicate(&mut self, name: &str) -> Result<Expression, Failure> {
        Ok(match name {
            "-true" | "-false" | "-nouser" | "-nogroup" => Expression::Constant(name == "-true"),
            "-name" | "-iname" => Expression::Name(self.glob()?),
            "-path" | "-ipath" | "-wholename" | "-iwholename" => Expression::Path(self.glob()?),
            "-lname" | "-ilname" => Expression::LinkName(self.glob()?),
            "-regex" | "-iregex" => {
                let options =
                    regex::Options { ignore_case: name == "-iregex", extent: Extent::Whole, ..self.dialect.into() };
                let pattern = self.argument()?;
                let refusal = |error| refuse!("failed to compile regular expression '{}': {error}", pattern.as_bstr());
                Expression::Regex(Regex::new(pattern, options).map_err(refusal)?)
            }
            "-type" => Expression::Kind(kinds(name, self.argument()?)?),
            "-xtype" => Expression::OtherKind(kinds(name, self.argument()?)?),
            "-empty" => Expression::Empty,
            "-readable" => Expression::Access(Access::Read),
            "-writable" => Expression::Access(Access::Write),
            "-executable" => Expression::Access(Access::Execute),
            "-fstype" => Expression::MountType(self.argument()?.to_vec()),
            "-size" => size(self.argument()?)?,
            "-perm" => permissions(self.argument()?)?,
            "-links" => self.number().map(|limit: Comparison<u64>| record(move |file| limit.accepts(file.links)))?,
            "-inum" => self.number().map(|limit: Comparison<u64>| record(move |file| limit.accepts(file.inode)))?,
            "-uid" | "-gid" => Expression::Constant(self.number::<u64>()?.accepts(USER_ID.into())),
            "-user" | "-group" => {
                let owner = self.argument()?;
                let what = if name == "-user" { "a known user" } else { "an existing group" };
                Expression::Constant(
                    parse_id(owner).ok_or_else(|| refuse!("{} is not the name of {what}", curly(owner)))? == USER_ID,
                )
            }
            "-samefile" => self.reference().map(|other| record(move |file| file.is_same_file(&other)))?,
            "-context" => return Err(refuse!("invalid predicate -context: SELinux is not enabled.")),
            "-prune" => Expression::Prune,
            "-quit" => Expression::Quit,
            _ => match (self.time_test(name)?, self.action(name)?) {
                (Some(test), _) => test,
                (_, Some(action)) => {
                    self.has_action = true;
                    action
                }
                _ => self.option(name).map(|()| Expression::Constant(true))?,
            },
        })
    }

    fn time_test(&mut self, name: &str) -> Result<Option<Expression>, Failure> {
        let (own, other) = match *name.as_bytes() {
            [b'-', letter @ (b'a' | b'c' | b'm'), ref unit @ ..] if matches!(unit, b"time" | b"min") => {
                let (time, origin) = (which_time(letter), self.origin);
                let age = move |file: &Metadata| time.map_or(0, |time| origin - time(file).as_nanos());
                return self.age_test(age, unit == b"time").map(Some);
            }
            _ if name == "-used" => {
                let test = self.age_test(|file| file.accessed.as_nanos() - file.changed.as_nanos(), true)?;
                return Ok(Some(Expression::And(vec![record(|file| file.accessed >= file.changed), test])));
            }
            _ if name == "-newer" => (b'm', b'm'),
            [b'-', letter @ (b'a' | b'c'), ref rest @ ..] if rest == b"newer" => (letter, b'm'),
            [.., own, other] if name.len() == 8 && name.starts_with("-newer") => (own, other),
            _ => return Ok(None),
        };
        let invalid = || refuse!("invalid predicate `{name}'");
        let own = which_time(own).ok_or_else(invalid)?;
        let limit: Timestamp = if other == b't' {
            let text = self.argument()?;
            self.clock
                .parse(text)
                .ok_or_else(|| refuse!("I cannot figure out how to interpret {} as a date or time", curly(text)))?
        } else {
            which_time(other).ok_or_else(invalid)?(&self.reference()?)
        };
        Ok(Some(record(move |file| own(file) > limit)))
    }

    /// Days are rounded down and minutes up, except that "less than" is exact for both.
    fn age_test(&mut self, age: impl Fn(&Metadata) -> i128 + 'static, in_days: bool) -> Result<Expression, Failure> {
        let Comparison::<f64>(ordering, count) = self.number()?;
        let unit = if in_days { DAY } else { 60 * SECOND };
        let limit = (count * unit as f64) as i128;
        let upper = limit.saturating_add(if in_days { unit } else { 0 });
        // GNU gives the test for fewer days a second of slack.
        let lower = limit.saturating_add(if in_days { SECOND } else { 0 });
        Ok(record(move |file| match ordering {
            Ordering::Less => age(file) < lower,
            Ordering::Greater => age(file) > upper,
            Ordering::Equal => (upper.saturating_sub(unit)..upper).contains(&age(file)),
        }))
    }

    /// Standard output, or for `-fprint` and its like the next argument.
    fn destination(&mut self) -> Result<Destination, Failure> {
        let name = if self.previous.starts_with(b"-f") { self.argument()? } else { b"/dev/stdout" };
        if name == b"/dev/stdout" {
            return Ok(None);
        }
        // Two descriptors on one file would each start at 0, and overwrite each other.
        if let Some((_, file)) = self.files.iter().find(|file| file.0 == name) {
            return Ok(Some(file.clone()));
        }
        let file = self.process.open(name, &OpenOptions::WRITE).context(|| curly(name))?;
        self.files.push((name, file.clone()));
        Ok(Some(file))
    }

    fn action(&mut self, name: &str) -> Result<Option<Expression>, Failure> {
        Ok(Some(match name {
            "-print" | "-fprint" => Expression::Print(self.destination()?, b'\n'),
            "-print0" | "-fprint0" => Expression::Print(self.destination()?, 0),
            "-printf" | "-fprintf" => {
                Expression::Printf(self.destination()?, Format::parse(self.process, self.argument()?)?)
            }
            "-ls" | "-fls" => Expression::List(self.destination()?),
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let program = self.program(name)?;
                self.plan.programs.push(program);
                Expression::Execute(self.plan.programs.len() - 1)
            }
            "-delete" => {
                self.plan.contents_first = true;
                Expression::Delete
            }
            _ => return Ok(None),
        }))
    }

    fn program(&mut self, name: &str) -> Result<Program, Failure> {
        let mut program = Program {
            args: Vec::new(),
            batched: false,
            in_directory: name.ends_with("dir"),
            asks: name.starts_with("-ok"),
        };
        let has_braces = |arg: &Vec<u8>| arg.contains_str("{}");
        loop {
            match self.argument()? {
                b";" if program.args.is_empty() => return Err(self.invalid(b";")),
                b";" => return Ok(program),
                // A `+` ends the command only right after `{}`. Elsewhere it is an argument.
                b"+" if !program.asks && program.args.last().is_some_and(has_braces) => break,
                word => program.args.push(word.to_vec()),
            }
        }
        let last = program.args.pop().unwrap_or_default();
        if program.args.iter().any(has_braces) {
            return Err(refuse!("Only one instance of {{}} is supported with {name} ... +"));
        }
        if last != b"{}" {
            return Err(refuse!(
                "In ‘{name} ... {{}} +’ the ‘{{}}’ must appear by itself, but you specified {}",
                curly(&last)
            ));
        }
        Ok(Program { batched: true, ..program })
    }

    fn option(&mut self, name: &str) -> Result<(), Failure> {
        match name {
            "-maxdepth" | "-mindepth" => {
                let text = self.argument()?;
                let Some(Comparison(Ordering::Equal, depth)) = comparison(text) else {
                    return Err(refuse!(
                        "Expected a positive decimal integer argument to {name}, but got {}",
                        curly(text)
                    ));
                };
                *(if name == "-maxdepth" { &mut self.plan.max_depth } else { &mut self.plan.min_depth }) = depth;
            }
            "-depth" | "-d" => self.plan.contents_first = true,
            "-xdev" | "-mount" => self.plan.one_mount = true,
            "-follow" => self.plan.follow = Follow::Always,
            "-ignore_readdir_race" | "-noignore_readdir_race" => self.plan.ignore_vanished = name.starts_with("-i"),
            "-files0-from" => self.plan.roots_file = Some(self.argument()?.to_vec()),
            "-daystart" => {
                self.origin = self.clock.parse(b"00:00").map_or(self.origin, |midnight| midnight.as_nanos() + DAY)
            }
            "-regextype" => {
                let text = self.argument()?;
                let names = || DIALECTS.map(|dialect| format!("‘{}’", dialect.0)).join(", ");
                let unknown =
                    || refuse!("Unknown regular expression type {}; valid types are {}.", curly(text), names());
                self.dialect = DIALECTS.iter().find(|dialect| dialect.0.as_bytes() == text).ok_or_else(unknown)?.1;
            }
            "-noleaf" | "-warn" | "-nowarn" => {}
            "-help" | "--help" | "-version" | "--version" => {
                return Err(self.process.answer(name.trim_start_matches('-')));
            }
            _ => return Err(refuse!("unknown predicate `{name}'")),
        }
        Ok(())
    }
}
