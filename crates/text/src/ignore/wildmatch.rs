//! Rewrites a pattern of git's as a [`PathGlob`](super::PathGlob) that means the same.

use std::iter::Peekable;
use std::str::Chars;

/// `None` for a malformed pattern, which git lets match nothing.
pub(super) fn translate(pattern: &str) -> Option<String> {
    let (mut glob, mut rest) = (String::new(), pattern.chars().peekable());
    while let Some(next) = rest.next() {
        match next {
            '\\' => glob.extend(['\\', rest.next()?]),
            '{' | '}' => glob.extend(['\\', next]),
            '[' => bracket(&mut rest, &mut glob)?,
            '*' if rest.peek() == Some(&'*') => {
                while rest.next_if_eq(&'*').is_some() {}
                glob.push_str("**");
            }
            _ => glob.push(next),
        }
    }
    Some(glob)
}

/// git's brackets have escapes, allow a range that runs backwards, and never match a slash. So the ASCII members are
/// worked out here, and written in an order that needs no escapes.
fn bracket(rest: &mut Peekable<Chars>, glob: &mut String) -> Option<()> {
    let negated = rest.next_if(|next| matches!(next, '!' | '^')).is_some();
    let (mut ascii, mut others) = ([false; 128], String::new());
    let mut is_first = true;
    loop {
        let low = match rest.next()? {
            ']' if !is_first => break,
            '[' if let Some(name) = class_name(rest) => {
                let is_member = class(&name)?;
                (0..128).filter(is_member).for_each(|byte| ascii[usize::from(byte)] = true);
                is_first = false;
                continue;
            }
            '\\' => rest.next()?,
            other => other,
        };
        is_first = false;
        let mut ahead = rest.clone();
        let high = match (ahead.next(), ahead.next()) {
            (Some('-'), Some(high)) if high != ']' => {
                *rest = ahead;
                if high == '\\' { rest.next()? } else { high }.max(low)
            }
            _ => low,
        };
        (low..=high).take_while(char::is_ascii).for_each(|member| ascii[member as usize] = true);
        if !high.is_ascii() {
            others.extend(if low == high { vec![high] } else { vec![low.max('\u{80}'), '-', high] });
        }
    }
    ascii[usize::from(b'/')] = negated;
    let has = |member: &char| ascii[*member as usize];
    glob.push_str(if negated { "[!" } else { "[" });
    glob.extend(Some(']').filter(has));
    // No name holds a NUL. It keeps the set from being empty, and a `!` from coming first.
    glob.push('\0');
    glob.extend(('\x01'..='\x7f').filter(has).filter(|member| !matches!(member, ']' | '-')));
    glob.push_str(&others);
    glob.extend(Some('-').filter(has));
    glob.push(']');
    Some(())
}

/// Takes `:name:]`, if that comes next.
fn class_name(rest: &mut Peekable<Chars>) -> Option<String> {
    let mut ahead = rest.clone();
    ahead.next_if_eq(&':')?;
    let name: String = std::iter::from_fn(|| ahead.next_if(char::is_ascii_alphabetic)).collect();
    ahead.next_if_eq(&':')?;
    ahead.next_if_eq(&']')?;
    *rest = ahead;
    Some(name)
}

fn class(name: &str) -> Option<fn(&u8) -> bool> {
    Some(match name {
        "alnum" => u8::is_ascii_alphanumeric,
        "alpha" => u8::is_ascii_alphabetic,
        "blank" => |byte| matches!(byte, b' ' | b'\t'),
        "cntrl" => u8::is_ascii_control,
        "digit" => u8::is_ascii_digit,
        "graph" => u8::is_ascii_graphic,
        "lower" => u8::is_ascii_lowercase,
        "print" => |byte| matches!(byte, b' '..=b'~'),
        "punct" => u8::is_ascii_punctuation,
        "space" => u8::is_ascii_whitespace,
        "upper" => u8::is_ascii_uppercase,
        "xdigit" => u8::is_ascii_hexdigit,
        _ => return None,
    })
}
