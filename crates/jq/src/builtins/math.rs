//! The functions of C's math library.

use super::Builtin::Native;
use super::Entry;
use crate::stop::{Result, fail, type_error};
use crate::value::{Value, arithmetic};

/// A Bessel function's cost grows with its order, and it cannot be interrupted.
const MAX_BESSEL_ORDER: f64 = 1e6;

fn number(value: &Value) -> Result<f64> {
    value.as_f64().map_or_else(|| type_error(value, "number required"), Ok)
}

fn pair(first: f64, second: impl Into<f64>) -> Value {
    vec![first.into(), second.into().into()].into()
}

fn exponent(x: f64) -> f64 {
    if x.is_finite() && x != 0.0 { libm::ilogb(x).into() } else { x.abs().ln() }
}

fn scale(x: f64, power: f64) -> f64 {
    libm::scalbn(x, power as i32)
}

fn bessel(function: fn(i32, f64) -> f64, args: &[Value]) -> Result<Value> {
    let order = number(&args[0])?;
    if order.abs() > MAX_BESSEL_ORDER {
        fail("the order of a Bessel function is too large")
    } else {
        Ok(function(order as i32, number(&args[1])?).into())
    }
}

macro_rules! table {
    (unary: $($unary:literal $f:expr),*; binary: $($binary:literal $g:expr),*; $($other:expr,)*) => {
        &[
            $(($unary, 0, Native(|_, input, _| Ok(Value::from($f(number(&input)?))))),)*
            $(($binary, 2, Native(|_, _, args| Ok(Value::from($g(number(&args[0])?, number(&args[1])?))))),)*
            $($other,)*
        ]
    };
}

pub(super) const BUILTINS: &[Entry] = table! {
    unary:
    "floor" f64::floor, "ceil" f64::ceil, "round" f64::round, "trunc" f64::trunc, "fabs" f64::abs,
    "rint" f64::round_ties_even, "nearbyint" f64::round_ties_even, "sqrt" f64::sqrt, "cbrt" f64::cbrt,
    "exp" f64::exp, "exp2" f64::exp2, "exp10" |x| 10f64.powf(x), "expm1" f64::exp_m1,
    "log" f64::ln, "log2" f64::log2, "log10" f64::log10, "log1p" f64::ln_1p, "logb" exponent,
    "sin" f64::sin, "cos" f64::cos, "tan" f64::tan, "asin" f64::asin, "acos" f64::acos, "atan" f64::atan,
    "sinh" f64::sinh, "cosh" f64::cosh, "tanh" f64::tanh, "asinh" libm::asinh, "acosh" libm::acosh, "atanh" libm::atanh,
    "erf" libm::erf, "erfc" libm::erfc, "gamma" libm::lgamma, "lgamma" libm::lgamma, "tgamma" libm::tgamma,
    "j0" libm::j0, "j1" libm::j1, "y0" libm::y0, "y1" libm::y1, "significand" |x| libm::frexp(x).0 * 2.0,
    "frexp" |x| pair(libm::frexp(x).0, libm::frexp(x).1), "modf" |x| pair(libm::modf(x).0, libm::modf(x).1),
    "lgamma_r" |x| pair(libm::lgamma_r(x).0, libm::lgamma_r(x).1);
    binary:
    "pow" f64::powf, "atan2" f64::atan2, "hypot" f64::hypot, "copysign" f64::copysign, "fmax" f64::max, "fmin" f64::min,
    "fmod" libm::fmod, "fdim" libm::fdim, "drem" libm::remainder, "remainder" libm::remainder,
    "nextafter" libm::nextafter, "nexttoward" libm::nextafter, "ldexp" scale, "scalb" scale, "scalbln" scale;
    ("jn", 2, Native(|_, _, args| bessel(libm::jn, args))),
    ("yn", 2, Native(|_, _, args| bessel(libm::yn, args))),
    ("fma", 3, Native(|_, _, args| Ok(number(&args[0])?.mul_add(number(&args[1])?, number(&args[2])?).into()))),
    ("infinite", 0, Native(|_, _, _| Ok(f64::INFINITY.into()))),
    ("nan", 0, Native(|_, _, _| Ok(f64::NAN.into()))),
    ("isinfinite", 0, Native(|_, input, _| Ok(input.as_f64().is_some_and(f64::is_infinite).into()))),
    ("isfinite", 0, Native(|_, input, _| Ok(input.as_f64().is_some_and(|x| !x.is_infinite()).into()))),
    ("isnan", 0, Native(|_, input, _| Ok(input.as_f64().is_some_and(f64::is_nan).into()))),
    ("isnormal", 0, Native(|_, input, _| Ok(input.as_f64().is_some_and(f64::is_normal).into()))),
    ("abs", 0, Native(|_, input, _| {
        let is_below_zero = matches!(input, Value::Null | Value::Bool(_)) || input.as_f64().is_some_and(|x| x < 0.0);
        if is_below_zero { arithmetic::negate(&input) } else { Ok(input) }
    })),
};
