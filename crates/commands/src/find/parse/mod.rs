//! Reads the expression of `find`: here its operators, from the loosest to the tightest.

use bstr::ByteSlice;
use sunaba_process::{Failure, Process, Stream, stack};
use sunaba_text::regex::Dialect;
use sunaba_vfs::walk::Follow;

use super::expression::{Expression, Plan};
use crate::date::Clock;

macro_rules! refuse {
    ($($message:tt)*) => { Failure::new(format_args!($($message)*)) };
}

mod predicates;

/// Whether an argument is not a path. `)` and `,` can be paths while they are `leading`.
pub(super) fn looks_like_expression(arg: &[u8], leading: bool) -> bool {
    matches!(arg, [b'-', _, ..] | b"!" | b"(") || (!leading && matches!(arg, b")" | b","))
}

struct Parser<'a> {
    process: &'a Process,
    words: &'a [Vec<u8>],
    /// The latest operator or predicate.
    previous: &'a [u8],
    plan: Plan,
    clock: Clock,
    /// Where ages are counted from, in nanoseconds: now, or with `-daystart` the coming midnight.
    origin: i128,
    dialect: Dialect,
    has_action: bool,
    files: Vec<(&'a [u8], Stream)>,
}

pub(super) fn parse(process: &Process, words: &[Vec<u8>], follow: Follow) -> Result<(Plan, Expression), Failure> {
    let (min_depth, contents_first, one_mount, ignore_vanished, roots_file, programs) = Default::default();
    let plan = Plan {
        follow,
        min_depth,
        max_depth: usize::MAX,
        contents_first,
        one_mount,
        ignore_vanished,
        roots_file,
        programs,
    };
    let clock = Clock::new(process);
    let (origin, dialect) = (clock.now.as_nanos(), Dialect::Emacs);
    let mut parser =
        Parser { process, words, previous: b"", plan, clock, origin, dialect, has_action: false, files: Vec::new() };
    let mut expression = if words.is_empty() { Expression::Constant(true) } else { parser.sequence()? };
    if !parser.words.is_empty() {
        return Err(refuse!("you have too many ')'"));
    }
    let has = |word: &str| words.iter().any(|given| given == word.as_bytes());
    if parser.plan.contents_first && has("-delete") && has("-prune") && !has("-depth") {
        return Err(refuse!(
            "The -delete action automatically turns on -depth, but -prune does nothing when -depth is in effect.  \
             If you want to carry on anyway, just explicitly use the -depth option."
        ));
    }
    if !parser.has_action {
        expression = Expression::And(vec![expression, Expression::Print(None, b'\n')]);
    }
    Ok((parser.plan, expression))
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Option<&'a [u8]> {
        self.words.first().map(Vec::as_slice)
    }

    fn take(&mut self, spellings: &[&str]) -> bool {
        let Some(word) = self.peek().filter(|word| spellings.iter().any(|known| known.as_bytes() == *word)) else {
            return false;
        };
        (self.previous, self.words) = (word, &self.words[1..]);
        true
    }

    fn argument(&mut self) -> Result<&'a [u8], Failure> {
        self.words
            .split_off_first()
            .map(Vec::as_slice)
            .ok_or_else(|| refuse!("missing argument to `{}'", self.previous.as_bstr()))
    }

    /// Reads operands for as long as `continues` says that another follows.
    fn series(
        &mut self,
        operand: fn(&mut Self) -> Result<Expression, Failure>,
        continues: fn(&mut Self) -> bool,
        join: fn(Vec<Expression>) -> Expression,
    ) -> Result<Expression, Failure> {
        let mut operands = vec![operand(self)?];
        while continues(self) {
            operands.push(operand(self)?);
        }
        Ok(if operands.len() == 1 { operands.remove(0) } else { join(operands) })
    }

    fn sequence(&mut self) -> Result<Expression, Failure> {
        self.series(Self::alternatives, |parser| parser.take(&[","]), Expression::Sequence)
    }

    fn alternatives(&mut self) -> Result<Expression, Failure> {
        self.series(Self::conjunction, |parser| parser.take(&["-o", "-or"]), Expression::Or)
    }

    fn conjunction(&mut self) -> Result<Expression, Failure> {
        let continues = |parser: &mut Self| {
            parser.take(&["-a", "-and"]) || !matches!(parser.peek(), None | Some(b")" | b"," | b"-o" | b"-or"))
        };
        self.series(Self::operand, continues, Expression::And)
    }

    fn operand(&mut self) -> Result<Expression, Failure> {
        stack::check()?;
        let previous = self.previous.as_bstr();
        if self.take(&["!", "-not"]) {
            return Ok(Expression::Not(Box::new(self.operand()?)));
        }
        if self.take(&["("]) {
            let inner = self.sequence()?;
            let unclosed =
                || refuse!("invalid expression; I was expecting to find a ')' somewhere but did not see one.");
            return self.take(&[")"]).then_some(inner).ok_or_else(unclosed);
        }
        match self.peek() {
            None => Err(refuse!("expected an expression after '{previous}'")),
            Some(b")") if previous == "(" => Err(refuse!("invalid expression; empty parentheses are not allowed.")),
            Some(b")") => Err(refuse!("expected an expression between '{previous}' and ')'")),
            Some(word @ (b"-a" | b"-and" | b"-o" | b"-or" | b",")) => Err(refuse!(
                "invalid expression; you have used a binary operator '{}' with nothing before it.",
                word.as_bstr()
            )),
            Some(word @ [b'-', _, ..]) => {
                (self.previous, self.words) = (word, &self.words[1..]);
                self.predicate(&word.to_str_lossy())
            }
            Some(word) => {
                let complaint = refuse!("paths must precede expression: `{}'", word.as_bstr());
                // A word that names a file most likely came from a pattern that the shell expanded.
                if self.process.fs().metadata(word).is_err() {
                    return Err(complaint);
                }
                self.process.warn(complaint);
                Err(refuse!("possible unquoted pattern after predicate `{previous}'?"))
            }
        }
    }
}
