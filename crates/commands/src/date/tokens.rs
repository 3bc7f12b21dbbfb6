//! The words and numbers of a date.

use sunaba_text::number::digits;
use sunaba_text::time::{DAYS, MONTHS};

pub(super) const BILLION: i128 = 1_000_000_000;

/// An integer with the count of its digits, which tells `0800` from `800`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Number {
    pub value: i128,
    pub digits: usize,
    pub negative: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Unit {
    Months(i128),
    Days(i128),
    Seconds(i128),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token {
    Unsigned(Number),
    Signed(Number),
    /// A number with a fraction, in nanoseconds, and whether it had a sign.
    Decimal(i128, bool),
    /// The hours that `am` or `pm` adds.
    Meridian(i128),
    Month(i128),
    /// Counted from Sunday.
    Weekday(i128),
    Unit(Unit),
    /// `yesterday` and its like.
    DayShift(i128),
    Ordinal(i128),
    /// `ago` or `hence`, as a factor.
    Ago(i128),
    /// Minutes east of Greenwich.
    Zone(i128),
    /// The same, for the name of a summer time.
    SummerZone(i128),
    /// A name of the local zone, and whether it means summer time if it says.
    LocalZone(Option<bool>),
    Dst,
    /// Punctuation, or the letter `T`.
    Symbol(u8),
}

/// `second` is a unit, so it has no place here.
const ORDINALS: &str = "LAST THIS FIRST - THIRD FOURTH FIFTH SIXTH SEVENTH EIGHTH NINTH TENTH ELEVENTH TWELFTH";

/// Minutes east of Greenwich, with the names of that standard time and of the summer time an hour after it.
const ZONES: [(i128, &str, &str); 21] = [
    (0, "GMT UT UTC WET", "WEST BST"),
    (-180, "ART BRT", "BRST"),
    (-210, "NST", "NDT"),
    (-240, "AST CLT", "ADT CLST"),
    (-300, "EST", "EDT"),
    (-360, "CST", "CDT"),
    (-420, "MST", "MDT"),
    (-480, "PST", "PDT"),
    (-540, "AKST", "AKDT"),
    (-600, "HST HAST", "HADT"),
    (-720, "SST", ""),
    (60, "WAT CET MET MEZ", "CEST MEST MESZ"),
    (120, "EET", "EEST"),
    (120, "CAT SAST", ""),
    (180, "EAT", ""),
    (180, "MSK", "MSD"),
    (330, "IST", ""),
    (480, "SGT", ""),
    (540, "KST JST", ""),
    (600, "GST", ""),
    (720, "NZST", "NZDT"),
];

fn zone(word: &str, local: &[(String, Option<bool>)]) -> Option<Token> {
    let own = local.iter().find(|name| name.0 == word && !matches!(word, "GMT" | "UT" | "UTC"));
    own.map(|name| Token::LocalZone(name.1)).or_else(|| {
        ZONES.iter().find_map(|&(minutes, standard, summer)| {
            let names = |list: &str| list.split_whitespace().any(|name| name == word);
            names(standard).then_some(Token::Zone(minutes)).or(names(summer).then_some(Token::SummerZone(minutes + 60)))
        })
    })
}

fn word(word: &str, local: &[(String, Option<bool>)]) -> Option<Token> {
    let short = word.strip_suffix('.').unwrap_or(word);
    let named = |names: &[&str]| {
        let is_meant = |name: &str| name.eq_ignore_ascii_case(word) || name[..3].eq_ignore_ascii_case(short);
        (0..).zip(names).find(|(_, name)| is_meant(name)).map(|(index, _)| index)
    };
    let unit = |word| match word {
        "YEAR" => Some(Unit::Months(12)),
        "MONTH" => Some(Unit::Months(1)),
        "FORTNIGHT" => Some(Unit::Days(14)),
        "WEEK" => Some(Unit::Days(7)),
        "DAY" => Some(Unit::Days(1)),
        "HOUR" => Some(Unit::Seconds(3600)),
        "MINUTE" | "MIN" => Some(Unit::Seconds(60)),
        "SECOND" | "SEC" => Some(Unit::Seconds(1)),
        _ => None,
    };
    Some(match (word, word.as_bytes()) {
        ("AM" | "A.M.", _) => Token::Meridian(0),
        ("PM" | "P.M.", _) => Token::Meridian(12),
        ("SEPT", _) => Token::Month(9),
        ("TUES", _) => Token::Weekday(2),
        ("WEDNES", _) => Token::Weekday(3),
        ("THUR" | "THURS", _) => Token::Weekday(4),
        ("DST", _) => Token::Dst,
        ("TOMORROW", _) => Token::DayShift(1),
        ("YESTERDAY", _) => Token::DayShift(-1),
        ("TODAY" | "NOW", _) => Token::DayShift(0),
        ("NEXT", _) => Token::Ordinal(1),
        ("AGO", _) => Token::Ago(-1),
        ("HENCE", _) => Token::Ago(1),
        ("T", _) => Token::Symbol(b'T'),
        ("Z", _) => Token::Zone(0),
        // The military zones, which have no J.
        (_, &[letter @ (b'A'..=b'I' | b'K'..=b'M')]) => {
            Token::Zone(i128::from(letter - b'A' + u8::from(letter < b'J')) * 60)
        }
        (_, &[letter @ b'N'..=b'Y']) => Token::Zone(i128::from(letter - b'M') * -60),
        _ => {
            return (named(&MONTHS).map(|month| Token::Month(month + 1)))
                .or_else(|| named(&DAYS).map(Token::Weekday))
                .or_else(|| unit(word.strip_suffix('S').unwrap_or(word)).map(Token::Unit))
                .or_else(|| {
                    (-1..).zip(ORDINALS.split(' ')).find(|pair| pair.1 == word).map(|pair| Token::Ordinal(pair.0))
                })
                .or_else(|| zone(&word.replace('.', ""), local));
        }
    })
}

fn number(text: &mut &[u8], sign: Option<u8>) -> Option<Token> {
    let (magnitude, count) = digits(text, 10, usize::MAX);
    let (magnitude, negative) = (i128::from(i64::try_from(magnitude).ok()?), sign == Some(b'-'));
    *text = &text[count..];
    if let [b'.' | b',', fraction @ ..] = *text
        && let (nanos, places @ 1..) = digits(fraction, 10, 9)
    {
        let end = digits(fraction, 10, usize::MAX).1;
        let nanos = magnitude * BILLION + i128::from(nanos) * 10_i128.pow(9 - places as u32);
        // What is finer than a nanosecond is rounded down, also below zero.
        let is_inexact = fraction[places..end].iter().any(|&digit| digit != b'0');
        *text = &fraction[end..];
        return Some(Token::Decimal(if negative { -nanos - i128::from(is_inexact) } else { nanos }, sign.is_some()));
    }
    let number = Number { value: if negative { -magnitude } else { magnitude }, digits: count, negative };
    Some(if sign.is_some() { Token::Signed(number) } else { Token::Unsigned(number) })
}

/// Splits a date. `local` holds the names of the local zone.
pub(super) fn split(mut text: &[u8], local: &[(String, Option<bool>)]) -> Option<Vec<Token>> {
    let mut tokens = Vec::new();
    loop {
        text = text.trim_ascii_start();
        match *text {
            [] => return Some(tokens),
            [b'0'..=b'9', ..] => tokens.push(number(&mut text, None)?),
            [sign @ (b'+' | b'-'), ..] => {
                text = text[1..].trim_ascii_start();
                if text.first().is_some_and(u8::is_ascii_digit) {
                    tokens.push(number(&mut text, Some(sign))?);
                }
            }
            [b'(', ..] => {
                let mut depth = 0;
                let end = text.iter().position(|&byte| {
                    depth += i64::from(byte == b'(') - i64::from(byte == b')');
                    depth == 0
                });
                text = end.map_or(b"", |end| &text[end + 1..]);
            }
            [letter, ..] if letter.is_ascii_alphabetic() => {
                let length = text.iter().take_while(|&&byte| byte.is_ascii_alphabetic() || byte == b'.').count();
                tokens.push(word(&String::from_utf8_lossy(&text[..length]).to_ascii_uppercase(), local)?);
                text = &text[length..];
            }
            [symbol, ..] => {
                tokens.push(Token::Symbol(symbol));
                text = &text[1..];
            }
        }
    }
}
