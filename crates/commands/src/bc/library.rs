//! The functions of `-l`.
//!
//! Each reduces its argument and sums a power series, with as many guard digits as GNU bc keeps. More would be more
//! exact, but would change last digits that people know: `c(4*a(1))` is -1, not -.999….

use super::number::{Computed, Context, Number};

/// A function, given exactly as many arguments as it takes.
pub(super) type Function = fn(Context<'_>, &[Number]) -> Computed;

/// The name, the number of arguments, and the function.
pub(super) const FUNCTIONS: [(&str, usize, Function); 6] = [
    ("a", 1, |context, arguments| arctangent(context, &arguments[0])),
    ("c", 1, |context, arguments| cosine(context, &arguments[0])),
    ("e", 1, |context, arguments| exponential(context, &arguments[0])),
    ("j", 2, |context, arguments| bessel(context, &arguments[0], &arguments[1])),
    ("l", 1, |context, arguments| logarithm(context, &arguments[0])),
    ("s", 1, |context, arguments| sine(context, &arguments[0])),
];

/// Adds the terms numbered 1, 2, 3… to `sum`, until one is too small to show.
fn series(mut sum: Number, mut term: impl FnMut(i64) -> Computed) -> Computed {
    for index in 1.. {
        match term(index)? {
            term if term.is_zero() => break,
            term => sum = sum.plus(&term)?,
        }
    }
    Ok(sum)
}

/// x + xr/3 + xr²/5 + …
fn odd_series(context: Context<'_>, x: Number, ratio: &Number) -> Computed {
    let mut power = x.clone();
    series(x, |index| {
        power = context.multiply(&power, ratio)?;
        context.divide(&power, &(2 * index + 1).into())
    })
}

fn exponential(context: Context<'_>, x: &Number) -> Computed {
    let one = Number::from(1);
    let mut reduced = if x.is_negative() { x.clone().negated() } else { x.clone() };
    let whole_digits = context.integer(&context.multiply(&reduced, &Number::decimal(44, 2))?)?;
    let working = context.at(context.scale + 6 + whole_digits.min(i32::MAX.into()) as usize);
    // Fails at once if the result would be too large.
    working.rescale(one.clone())?;
    let mut halvings = 0;
    while reduced.compare(&one)?.is_gt() {
        reduced = context.at(reduced.scale + 1).divide(&reduced, &2.into())?;
        halvings += 1;
    }
    let (mut power, mut factorial) = (reduced.clone(), one.clone());
    let mut sum = series(one.plus(&reduced)?, |index| {
        (power, factorial) = (working.multiply(&power, &reduced)?, working.multiply(&factorial, &(index + 1).into())?);
        working.divide(&power, &factorial)
    })?;
    for _ in 0..halvings {
        sum = working.multiply(&sum, &sum)?;
    }
    if x.is_negative() { context.divide(&one, &sum) } else { context.rescale(sum) }
}

fn logarithm(context: Context<'_>, x: &Number) -> Computed {
    let one = Number::from(1);
    if x.is_zero() || x.is_negative() {
        return context.rescale(one.minus(&context.power(&10.into(), context.scale as i64)?)?);
    }
    let working = context.at(context.scale + 6);
    let (mut x, mut factor) = (x.clone(), 2);
    while x.compare(&2.into())?.is_ge() || x.compare(&Number::decimal(5, 1))?.is_le() {
        (x, factor) = (working.square_root(&x)?, factor * 2);
    }
    let ratio = working.divide(&x.minus(&one)?, &x.plus(&one)?)?;
    let sum = odd_series(working, ratio.clone(), &working.multiply(&ratio, &ratio)?)?;
    context.rescale(working.multiply(&sum, &factor.into())?)
}

fn arctangent(context: Context<'_>, x: &Number) -> Computed {
    if x.is_negative() {
        return arctangent(context, &x.clone().negated()).map(Number::negated);
    }
    let fifth = Number::decimal(2, 1);
    // GNU bc has these two in a table.
    let is_tabulated = context.scale <= 60 && (x.compare(&1.into())?.is_eq() || x.compare(&fifth)?.is_eq());
    let working = context.at(context.scale + if is_tabulated { 12 } else { 3 });
    let (mut x, mut steps) = (x.clone(), 0);
    while x.compare(&fifth)?.is_gt() {
        (x, steps) = (working.divide(&x.minus(&fifth)?, &working.multiply(&x, &fifth)?.plus(&1.into())?)?, steps + 1);
    }
    let mut sum = odd_series(working, x.clone(), &working.multiply(&x, &x)?.negated())?;
    if steps > 0 {
        sum = sum.plus(&context.multiply(&arctangent(working.at(working.scale + 2), &fifth)?, &steps.into())?)?;
    }
    context.rescale(sum)
}

fn sine(context: Context<'_>, x: &Number) -> Computed {
    if x.is_negative() {
        return sine(context, &x.clone().negated()).map(Number::negated);
    }
    let (whole, working) = (context.at(0), context.at(context.scale + 2));
    let quarter = arctangent(context.at(context.scale * 11 / 10 + 2), &1.into())?;
    let half_turns = whole.divide(&whole.divide(x, &quarter)?.plus(&2.into())?, &4.into())?;
    let mut term = x.minus(&whole.multiply(&whole.multiply(&half_turns, &4.into())?, &quarter)?)?;
    if !whole.remainder(&half_turns, &2.into())?.is_zero() {
        term = term.negated();
    }
    let ratio = working.multiply(&term, &term)?.negated();
    context.rescale(series(term.clone(), |index| {
        term = working.multiply(&term, &working.divide(&ratio, &(2 * index * (2 * index + 1)).into())?)?;
        Ok(term.clone())
    })?)
}

fn cosine(context: Context<'_>, x: &Number) -> Computed {
    let working = context.at(context.scale * 12 / 10);
    let quarter = arctangent(working, &1.into())?;
    context.rescale(sine(working, &x.plus(&quarter)?.plus(&quarter)?)?)
}

fn bessel(context: Context<'_>, order: &Number, x: &Number) -> Computed {
    let order = context.integer(order)?;
    let (count, working) = (order.saturating_abs(), context.at(context.scale * 3 / 2));
    let mut factor = working.divide(&working.power(x, count)?, &working.power(&2.into(), count)?)?;
    let factorial = (2..=count).try_fold(Number::from(1), |product, next| {
        context.process.check()?;
        working.multiply(&product, &next.into())
    })?;
    factor = working.divide(&factor, &factorial)?;
    let ratio = working.divide(&working.multiply(x, x)?.negated(), &4.into())?;
    let (summing, mut term) = (working.at(working.scale + working.length(&factor)? - factor.scale), Number::from(1));
    let sum = series(term.clone(), |index| {
        term = summing
            .divide(&summing.divide(&summing.multiply(&term, &ratio)?, &index.into())?, &(count + index).into())?;
        Ok(term.clone())
    })?;
    let value = context.rescale(context.multiply(&factor, &sum)?)?;
    Ok(if order % 2 == -1 { value.negated() } else { value })
}
