//! Aggregates: what is kept of a column's values, and the functions that read it.

use std::cmp::Reverse;

use foldhash::HashMap;
use sunaba_process::{Failure, Process};

use super::Result;
use super::expression::{Expr, Parser};
use super::value::{Number, Value};

/// What a function needs to have kept, besides counts and the first and last value.
#[derive(Clone, Copy, Default)]
pub(super) struct Needs {
    pub moments: bool,
    pub numbers: bool,
    pub texts: bool,
    pub frequencies: bool,
    pub extremes: bool,
}

const NOTHING: Needs = Needs { moments: false, numbers: false, texts: false, frequencies: false, extremes: false };
const MOMENTS: Needs = Needs { moments: true, ..NOTHING };
const NUMBERS: Needs = Needs { numbers: true, ..MOMENTS };
const TEXTS: Needs = Needs { texts: true, ..NOTHING };
const FREQUENCIES: Needs = Needs { frequencies: true, ..NOTHING };
const EXTREMES: Needs = Needs { extremes: true, ..NOTHING };

/// Reads a result; the second argument is the function's own constant one, if it was given.
type Finish = fn(&mut Summary, &Value) -> Value;

pub(super) const FUNCTIONS: &[(&str, Needs, Finish)] = &[
    ("count", NOTHING, |summary, _| summary.truthy.into()),
    ("any", NOTHING, |summary, _| (summary.truthy > 0).into()),
    ("all", NOTHING, |summary, _| (summary.truthy == summary.rows).into()),
    ("ratio", NOTHING, |summary, _| (summary.truthy as f64 / summary.rows.max(1) as f64).into()),
    ("first", NOTHING, |summary, _| summary.first.clone()),
    ("last", NOTHING, |summary, _| summary.last.clone()),
    ("sum", MOMENTS, |summary, _| summary.sum().into()),
    ("mean", MOMENTS, |summary, _| summary.mean().into()),
    ("avg", MOMENTS, |summary, _| summary.mean().into()),
    ("min", MOMENTS, |summary, _| summary.range.map(|range| range.0).into()),
    ("max", MOMENTS, |summary, _| summary.range.map(|range| range.1).into()),
    ("var", MOMENTS, |summary, _| summary.variance(0).into()),
    ("var_pop", MOMENTS, |summary, _| summary.variance(0).into()),
    ("var_sample", MOMENTS, |summary, _| summary.variance(1).into()),
    ("stddev", MOMENTS, |summary, _| summary.variance(0).map(f64::sqrt).into()),
    ("stddev_pop", MOMENTS, |summary, _| summary.variance(0).map(f64::sqrt).into()),
    ("stddev_sample", MOMENTS, |summary, _| summary.variance(1).map(f64::sqrt).into()),
    ("median", NUMBERS, |summary, _| summary.quantile(0.5).into()),
    ("q1", NUMBERS, |summary, _| summary.quantile(0.25).into()),
    ("q2", NUMBERS, |summary, _| summary.quantile(0.5).into()),
    ("q3", NUMBERS, |summary, _| summary.quantile(0.75).into()),
    ("quantile", NUMBERS, |summary, share| share.float().ok().and_then(|share| summary.quantile(share)).into()),
    ("lex_first", EXTREMES, |summary, _| summary.extremes.clone().map(|extremes| extremes.0).into()),
    ("lex_last", EXTREMES, |summary, _| summary.extremes.clone().map(|extremes| extremes.1).into()),
    ("cardinality", FREQUENCIES, |summary, _| summary.frequencies.len().into()),
    ("mode", FREQUENCIES, |summary, _| by_frequency(&summary.frequencies).first().map(|entry| entry.0).into()),
    ("values", TEXTS, |summary, separator| joined(&summary.texts, separator)),
    ("distinct_values", FREQUENCIES, |summary, separator| {
        let mut values: Vec<_> = summary.frequencies.keys().collect();
        values.sort_unstable();
        joined(values, separator)
    }),
];

fn joined<'a>(values: impl IntoIterator<Item = &'a Vec<u8>>, separator: &Value) -> Value {
    bstr::join(if matches!(separator, Value::None) { b"|".into() } else { separator.text() }, values).into()
}

pub(super) type Frequencies = HashMap<Vec<u8>, usize>;

pub(super) fn tally(frequencies: &mut Frequencies, text: &[u8]) {
    match frequencies.get_mut(text) {
        Some(count) => *count += 1,
        None => _ = frequencies.insert(text.to_vec(), 1),
    }
}

/// The most frequent first, and ties in lexical order.
pub(super) fn by_frequency(frequencies: &Frequencies) -> Vec<(&[u8], usize)> {
    let mut entries: Vec<_> = frequencies.iter().map(|(text, count)| (&text[..], *count)).collect();
    entries.sort_unstable_by_key(|&(text, count)| (Reverse(count), text));
    entries
}

/// A call such as `sum(price * count)`.
pub(super) struct Aggregate {
    pub input: Expr,
    pub needs: Needs,
    finish: Finish,
    setting: Value,
}

impl Aggregate {
    pub fn parse(parser: &mut Parser) -> Result<Self> {
        let name = parser.word().ok_or_else(|| parser.unexpected())?;
        let unknown = || Failure::new(format_args!("aggregate {name} is unknown or not supported in this sandbox"));
        let &(_, needs, finish) = FUNCTIONS.iter().find(|function| function.0 == name).ok_or_else(unknown)?;
        parser.expect("(")?;
        let mut args = parser.arguments(")")?.into_iter();
        let (input, setting) = match (name, args.next(), args.next(), args.next()) {
            ("count", None, ..) => (Expr::Const(true.into()), Value::None),
            ("quantile" | "values" | "distinct_values", Some(input), Some(Expr::Const(setting)), None) => {
                (input, setting)
            }
            (_, Some(input), None, _) if name != "quantile" => (input, Value::None),
            _ => return Err(Failure::new(format_args!("wrong arguments for {name}"))),
        };
        Ok(Self { input, needs, finish, setting })
    }

    pub fn result(&self, process: &Process, summary: &mut Summary) -> Result<Value> {
        // The setting may be a separator, to go between all the values.
        process.reserve((summary.texts.len() + summary.frequencies.len()).saturating_mul(self.setting.text().len()))?;
        Ok((self.finish)(summary, &self.setting))
    }
}

/// What has been kept of a stream of values. Blank ones count only as rows.
#[derive(Default)]
pub(super) struct Summary {
    pub rows: usize,
    pub truthy: usize,
    first: Value,
    last: Value,
    count: usize,
    sum: Option<Number>,
    /// What rounding has lost from the sum so far.
    lost: f64,
    running_mean: f64,
    squares: f64,
    pub range: Option<(Number, Number)>,
    numbers: Vec<f64>,
    texts: Vec<Vec<u8>>,
    pub frequencies: Frequencies,
    pub extremes: Option<(Vec<u8>, Vec<u8>)>,
}

impl Summary {
    pub fn add(&mut self, needs: Needs, value: Value) -> Result {
        (self.rows, self.truthy) = (self.rows + 1, self.truthy + usize::from(value.is_truthy()));
        if value.is_blank() {
            return Ok(());
        }
        if needs.moments {
            self.add_number(value.number()?, needs.numbers);
        } else {
            self.add_text(&value.text(), needs);
        }
        if self.first.is_blank() {
            self.first = value.clone();
        }
        self.last = value;
        Ok(())
    }

    pub fn add_text(&mut self, text: &[u8], needs: Needs) {
        self.texts.extend(needs.texts.then(|| text.to_vec()));
        if needs.frequencies {
            tally(&mut self.frequencies, text);
        }
        if needs.extremes {
            let (least, greatest) = self.extremes.get_or_insert_with(|| (text.to_vec(), text.to_vec()));
            if text < least.as_slice() {
                text.clone_into(least);
            } else if text > greatest.as_slice() {
                text.clone_into(greatest);
            }
        }
    }

    pub fn add_number(&mut self, number: Number, keep: bool) {
        let (old, new) = (self.sum.unwrap_or(Number::Int(0)), number.float());
        let sum = old.combine(number, i64::checked_add, |a, b| a + b);
        if let Number::Float(sum) = sum {
            self.lost += if old.float().abs() >= new.abs() { old.float() - sum + new } else { new - sum + old.float() };
        }
        (self.sum, self.count) = (Some(sum), self.count + 1);
        let deviation = new - self.running_mean;
        self.running_mean += deviation / self.count as f64;
        self.squares += deviation * (new - self.running_mean);
        let (least, greatest) = self.range.unwrap_or((number, number));
        self.range = Some((
            std::cmp::min_by(least, number, Number::compare),
            std::cmp::max_by(greatest, number, Number::compare),
        ));
        self.numbers.extend(keep.then_some(new));
    }

    pub fn sum(&self) -> Number {
        match self.sum {
            Some(Number::Float(sum)) if sum.is_finite() => Number::Float(sum + self.lost),
            sum => sum.unwrap_or(Number::Int(0)),
        }
    }

    pub fn mean(&self) -> Option<f64> {
        (self.count > 0).then(|| self.sum().float() / self.count as f64)
    }

    /// Of the population if `correction` is 0, of a sample if it is 1.
    pub fn variance(&self, correction: usize) -> Option<f64> {
        (self.count > correction).then(|| self.squares / (self.count - correction) as f64)
    }

    /// The value at a share of the sorted numbers, or the mean of the two that it falls between.
    pub fn quantile(&mut self, share: f64) -> Option<f64> {
        let last = self.numbers.len().checked_sub(1).filter(|_| (0.0..=1.0).contains(&share))?;
        let place = self.numbers.len() as f64 * share;
        let mut nth = |at: usize| *self.numbers.select_nth_unstable_by(at.min(last), f64::total_cmp).1;
        Some(nth((place.ceil() as usize).saturating_sub(1)).midpoint(nth(place as usize)))
    }
}
