//! `localeCompare`: Unicode's collation for ASCII and accented letters, pinyin order for Chinese, and code point order
//! for the rest. Text arrives decomposed, with accents as separate marks.

use std::cmp::Ordering;
use std::iter::from_fn;
use std::sync::LazyLock;

use crate::engine::{Call, Native, Reply};

pub(super) const NATIVES: &[Native] = &[("compare", compare)];

/// In order. Those before the backquote count as punctuation.
const SIGNS: &str = "\t\n\x0b\x0c\r _-–—,，、;；:：!！?？.…。·'‘’\"“”«»(（)）[]{}《》【】§@*/\\&#%`^°©®+±÷×<=>|~¢$£¥€";
const ACCENTS: &str =
    "\u{301}\u{300}\u{306}\u{302}\u{30c}\u{30a}\u{308}\u{30b}\u{303}\u{307}\u{338}\u{327}\u{328}\u{304}";
const FIRST_HANZI: usize = 0x4e00;

/// The rank of each character from `FIRST_HANZI` on.
static PINYIN: LazyLock<Vec<u16>> = LazyLock::new(|| {
    sunaba_meter::exempt(|| {
        let mut ranks = vec![0; 0xa000 - FIRST_HANZI];
        let hanzi = include_str!("../../data/pinyin.txt").chars().filter(|letter| !letter.is_ascii());
        hanzi.zip(0..).for_each(|(letter, rank)| ranks[letter as usize - FIRST_HANZI] = rank);
        ranks
    })
});

/// What decides first. The variants are in sorting order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Primary<'a> {
    Sign(usize),
    Symbol(char),
    /// By length, then by digits.
    Number(usize, &'a str),
    Hanzi(u16),
    Letter(char),
}

struct Rules {
    numeric: bool,
    ignore_punctuation: bool,
    pinyin: bool,
}

fn is_accent(letter: char) -> bool {
    matches!(letter, '\u{300}'..='\u{36f}')
}

impl Rules {
    fn primaries<'a>(&self, mut text: &'a str) -> impl Iterator<Item = Primary<'a>> {
        let is_punctuation = |letter| SIGNS.chars().take_while(|&sign| sign != '`').any(|sign| sign == letter);
        from_fn(move || {
            text = text
                .trim_start_matches(|letter| is_accent(letter) || (self.ignore_punctuation && is_punctuation(letter)));
            let letter = text.chars().next()?;
            let digits = if self.numeric { text.bytes().take_while(u8::is_ascii_digit).count() } else { 0 };
            let (token, rest) = text.split_at(digits.max(letter.len_utf8()));
            text = rest;
            Some(match letter {
                '0'..='9' => Primary::Number(token.trim_start_matches('0').len(), token.trim_start_matches('0')),
                '\u{4e00}'..='\u{9fff}' if self.pinyin => Primary::Hanzi(PINYIN[letter as usize - FIRST_HANZI]),
                _ if letter.is_alphabetic() || letter == char::MAX => Primary::Letter(letter.to_lowercase().next()?),
                _ => SIGNS.find(letter).map_or(Primary::Symbol(letter), Primary::Sign),
            })
        })
    }
}

fn accents(text: &str) -> impl Iterator<Item = usize> {
    let weight = |mark: char| 1 + ACCENTS.find(mark).unwrap_or(mark as usize);
    text.chars()
        .filter(|&letter| letter.is_alphabetic() || is_accent(letter))
        .map(move |letter| if is_accent(letter) { weight(letter) } else { 0 })
}

fn cases(text: &str) -> impl Iterator<Item = bool> {
    text.chars().filter(|&letter| letter.is_alphabetic()).map(char::is_uppercase)
}

/// Spells out the letters that have no decomposition and yet sort as others do.
fn expand(text: String) -> String {
    const LETTERS: [(char, &str); 8] = [
        ('ß', "ss\u{36f}"),
        ('æ', "ae\u{36f}"),
        ('Æ', "AE\u{36f}"),
        ('œ', "oe\u{36f}"),
        ('ø', "o\u{338}"),
        ('Ø', "O\u{338}"),
        ('ł', "l\u{335}"),
        ('Ł', "L\u{335}"),
    ];
    if text.is_ascii() {
        text
    } else {
        LETTERS.iter().fold(text, |text, (letter, spelling)| text.replace(*letter, spelling))
    }
}

/// Takes two strings, whether accents count, which case comes first (1 lower, -1 upper, 0 neither), and the rules.
fn compare(call: &mut Call<'_>) -> Reply {
    let (a, b, case_order) = (expand(call.text(0)?), expand(call.text(1)?), call.number(3)? as i32);
    let rules = Rules { numeric: call.flag(4), ignore_punctuation: call.flag(5), pinyin: call.flag(6) };
    let order = rules.primaries(&a).cmp(rules.primaries(&b));
    let order = order.then_with(|| if call.flag(2) { accents(&a).cmp(accents(&b)) } else { Ordering::Equal });
    Ok(if order.is_eq() { cases(&a).cmp(cases(&b)) as i32 * case_order } else { order as i32 }.into())
}
