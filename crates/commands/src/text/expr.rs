//! `expr`.

use std::cmp::Ordering;

use num_bigint::{BigInt, Sign};
use sunaba_process::{Command, Failure, Outcome, Process, stack};
use sunaba_text::regex::{self, Dialect, Extent, Regex};
use sunaba_text::{quote, utf8};

pub(super) const COMMAND: Command = Command::new("expr", "Print the value of an expression.", "EXPRESSION", run)
    .failure_status(2)
    .details(
        "Operators, loosest first:  |   &   < <= = != >= >   + -   * / %   TEXT : REGEX\n\
         Also: match TEXT REGEX, substr TEXT START LENGTH, index TEXT CHARS, length TEXT, + TOKEN, ( EXPRESSION ).\n\
         The status is 1 if the value is empty or 0, and 2 if the expression is wrong.",
    )
    .differences(&["A number may have at most 100,000 digits."]);

const MAX_DIGITS: usize = 100_000;
const LEVELS: [&[&str]; 6] =
    [&["|"], &["&"], &["<", "<=", "=", "==", "!=", ">=", ">"], &["+", "-"], &["*", "/", "%"], &[":"]];

/// Numbers are kept as their text.
type Value = Vec<u8>;

struct Evaluator<'a> {
    process: &'a Process,
    tokens: &'a [Vec<u8>],
    next: usize,
    bytes: bool,
}

fn run(process: &mut Process) -> Outcome {
    let tokens = &process.args()[1..];
    let tokens = if tokens.first().is_some_and(|first| first == b"--") { &tokens[1..] } else { tokens };
    if tokens.is_empty() {
        return Err(Failure::usage("missing operand"));
    }
    let mut evaluator = Evaluator { process, tokens, next: 0, bytes: process.is_byte_locale() };
    let value = evaluator.binary(0, true)?;
    if let Some(extra) = tokens.get(evaluator.next) {
        return Err(syntax_error("unexpected argument", extra));
    }
    process.stdout().write_line(&value, b'\n')?;
    Ok(is_null(&value).into())
}

fn syntax_error(what: &str, token: &[u8]) -> Failure {
    Failure::new(format_args!("syntax error: {what} {}", quote::curly(token)))
}

fn digits(value: &[u8]) -> Option<&[u8]> {
    Some(value.strip_prefix(b"-").unwrap_or(value))
        .filter(|digits| !digits.is_empty() && digits.iter().all(u8::is_ascii_digit))
}

fn is_null(value: &[u8]) -> bool {
    value.is_empty() || digits(value).is_some_and(|digits| digits.iter().all(|&digit| digit == b'0'))
}

fn integer(value: &[u8]) -> Result<Option<BigInt>, Failure> {
    match digits(value) {
        Some(digits) if digits.len() > MAX_DIGITS => Err(Failure::new("number is too large")),
        digits => Ok(digits.and_then(|_| BigInt::parse_bytes(value, 10))),
    }
}

fn text(number: impl ToString) -> Value {
    number.to_string().into_bytes()
}

impl Evaluator<'_> {
    fn eat(&mut self, token: &str) -> bool {
        let found = self.tokens.get(self.next).is_some_and(|next| next == token.as_bytes());
        self.next += usize::from(found);
        found
    }

    /// With `live` false the operands are only parsed, as the right side of a decided `|` or `&` is.
    fn binary(&mut self, level: usize, live: bool) -> Result<Value, Failure> {
        let Some(operators) = LEVELS.get(level) else { return self.primary(live) };
        let mut left = self.binary(level + 1, live)?;
        while let Some(&operator) = operators.iter().find(|operator| self.eat(operator)) {
            let decided = operator == if is_null(&left) { "&" } else { "|" };
            let right = self.binary(level + 1, live && !decided)?;
            if live {
                left = self.apply(operator, left, right)?;
            }
        }
        Ok(left)
    }

    fn apply(&self, operator: &str, left: Value, right: Value) -> Result<Value, Failure> {
        self.process.check()?;
        let numbers = || Ok::<_, Failure>(integer(&left)?.zip(integer(&right)?));
        Ok(match operator {
            "|" if !is_null(&left) => left,
            "|" if !is_null(&right) => right,
            "&" if !is_null(&left) && !is_null(&right) => left,
            "|" | "&" => text(0),
            ":" => self.match_prefix(&left, &right)?,
            "+" | "-" | "*" | "/" | "%" => {
                let (left, right) = numbers()?.ok_or_else(|| Failure::new("non-integer argument"))?;
                text(match operator {
                    "+" => left + right,
                    "-" => left - right,
                    "*" => left * right,
                    _ if right.sign() == Sign::NoSign => return Err(Failure::new("division by zero")),
                    "/" => left / right,
                    _ => left % right,
                })
            }
            _ => text(u8::from(match numbers()?.map_or_else(|| left.cmp(&right), |(left, right)| left.cmp(&right)) {
                Ordering::Less => matches!(operator, "<" | "<=" | "!="),
                Ordering::Equal => matches!(operator, "<=" | "=" | "==" | ">="),
                Ordering::Greater => matches!(operator, ">" | ">=" | "!="),
            })),
        })
    }

    fn characters<'v>(&self, value: &'v [u8]) -> Vec<&'v [u8]> {
        if self.bytes { value.chunks(1).collect() } else { utf8::chars(value).map(|(_, raw)| raw).collect() }
    }

    fn match_prefix(&self, subject: &[u8], pattern: &[u8]) -> Result<Value, Failure> {
        let options = regex::Options { extent: Extent::Prefix, bytes: self.bytes, ..Dialect::Basic.into() };
        let regex = Regex::new(pattern, options).map_err(Failure::new)?;
        let captures = regex.captures(subject).map_err(Failure::new)?.unwrap_or_default();
        Ok(if regex.group_count() > 0 {
            captures.text(1, subject).to_vec()
        } else {
            text(self.characters(captures.text(0, subject)).len())
        })
    }

    fn token(&mut self) -> Result<Value, Failure> {
        let token = self
            .tokens
            .get(self.next)
            .ok_or_else(|| syntax_error("missing argument after", &self.tokens[self.next - 1]))?;
        self.next += 1;
        Ok(token.clone())
    }

    fn primary(&mut self, live: bool) -> Result<Value, Failure> {
        stack::check()?;
        let token = self.token()?;
        Ok(match &token[..] {
            b"+" => self.token()?,
            b")" => return Err(Failure::new("syntax error: unexpected ')'")),
            b"(" => {
                let value = self.binary(0, live)?;
                match self.tokens.get(self.next) {
                    _ if self.eat(")") => value,
                    Some(other) => return Err(syntax_error("expecting ')' instead of", other)),
                    None => return Err(syntax_error("expecting ')' after", &self.tokens[self.next - 1])),
                }
            }
            b"length" => {
                let subject = self.primary(live)?;
                text(self.characters(&subject).len())
            }
            b"match" => {
                let (subject, pattern) = (self.primary(live)?, self.primary(live)?);
                if live { self.match_prefix(&subject, &pattern)? } else { subject }
            }
            b"index" => {
                let (subject, wanted) = (self.primary(live)?, self.primary(live)?);
                let wanted: std::collections::HashSet<_> = self.characters(&wanted).into_iter().collect();
                text(
                    self.characters(&subject)
                        .iter()
                        .position(|character| wanted.contains(character))
                        .map_or(0, |index| index + 1),
                )
            }
            b"substr" => {
                let (subject, start, length) = (self.primary(live)?, self.primary(live)?, self.primary(live)?);
                let count = |value: &[u8]| super::common::saturating(value).filter(|_| digits(value).is_some());
                match (count(&start), count(&length)) {
                    (Some(start @ 1..), Some(length)) => {
                        self.characters(&subject).into_iter().skip(start - 1).take(length).flatten().copied().collect()
                    }
                    _ => Value::new(),
                }
            }
            _ => token,
        })
    }
}
