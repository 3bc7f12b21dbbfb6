//! POSIX bracket expressions.

use super::ast::Node;
use super::set::SetBuilder;
use super::{Dialect, Error, Options};
use crate::class::Class;
use crate::escape::{self, Escape};
use crate::utf8;

const UNMATCHED: Error = Error::Syntax("Unmatched [, [^, [:, [., or [=");
const BAD_RANGE: Error = Error::Syntax("Invalid range end");

#[derive(Clone, Copy)]
enum Element {
    Character(char),
    /// A byte that is no character.
    Byte(u8),
    /// `[=a=]`, which cannot end a range.
    Equivalent(char),
    Class(Class),
}

/// Parses what follows a `[`, and leaves `rest` after the `]`.
pub(super) fn parse(rest: &mut &[u8], options: Options) -> Result<Node, Error> {
    let negated = rest.first() == Some(&b'^');
    *rest = &rest[usize::from(negated)..];
    let body = *rest;
    if body.is_empty() {
        return Err(Error::Syntax("Invalid regular expression"));
    }
    let mut set = SetBuilder::new(options);
    let mut only_characters = true;
    loop {
        let is_first = rest.len() == body.len();
        match **rest {
            [b']', ..] if !is_first => break,
            [b'-', next, ..] if !is_first && next != b']' => return Err(BAD_RANGE),
            _ => {}
        }
        let start = element(rest, options)?;
        let starts_range = matches!(**rest, [b'-', next, ..] if next != b']');
        only_characters &= !starts_range && matches!(start, Element::Character(_));
        match start {
            Element::Class(class) => set.add_class(class, false, true),
            Element::Equivalent(character) => set.add_range(character, character),
            _ if starts_range => {
                *rest = &rest[1..];
                add_range(&mut set, start, element(rest, options)?)?;
            }
            _ => add_range(&mut set, start, start)?,
        }
    }
    let body = &body[..body.len() - rest.len()];
    *rest = &rest[1..];
    let looks_like_class = matches!(body, [b':', name @ .., b':'] if name.iter().any(|&byte| byte != b':'));
    if looks_like_class
        && only_characters
        && matches!(options.dialect, Dialect::Grep | Dialect::Egrep | Dialect::Sed | Dialect::SedExtended)
    {
        return Err(Error::BARE_CLASS);
    }
    Ok(set.finish(negated))
}

fn add_range(set: &mut SetBuilder, start: Element, end: Element) -> Result<(), Error> {
    match (start, end) {
        (Element::Character(low), Element::Character(high)) if low <= high => set.add_range(low, high),
        (Element::Byte(low), Element::Byte(high)) if low <= high => set.add_high_bytes(low, high),
        (Element::Character(low), Element::Byte(high)) if low.is_ascii() => {
            set.add_range(low, '\x7f');
            set.add_high_bytes(0x80, high);
        }
        _ => return Err(BAD_RANGE),
    }
    Ok(())
}

fn element(rest: &mut &[u8], options: Options) -> Result<Element, Error> {
    match **rest {
        [] => Err(UNMATCHED),
        [b'[', kind @ (b':' | b'.' | b'='), ..] if kind != b':' || options.dialect != Dialect::Emacs => {
            let len = memchr::memmem::find(&rest[2..], &[kind, b']']).ok_or(UNMATCHED)?;
            let mut name = &rest[2..2 + len];
            *rest = &rest[len + 4..];
            if kind == b':' {
                return Class::from_name(name).map(Element::Class).ok_or(Error::Syntax("Invalid character class name"));
            }
            match character(&mut name, options) {
                Some(Element::Character(only)) if name.is_empty() && kind == b'=' => Ok(Element::Equivalent(only)),
                Some(only) if name.is_empty() => Ok(only),
                _ => Err(Error::Syntax("Invalid collation character")),
            }
        }
        [b'\\', _, ..] if options.dialect == Dialect::Awk => {
            *rest = &rest[1..];
            match escape::parse(rest, escape::Style::Awk) {
                Some((Escape::Byte(byte), len)) => {
                    *rest = &rest[len..];
                    character(&mut [byte].as_slice(), options)
                }
                _ => character(rest, options),
            }
            .ok_or(UNMATCHED)
        }
        _ => character(rest, options).ok_or(UNMATCHED),
    }
}

fn character(rest: &mut &[u8], options: Options) -> Option<Element> {
    let &byte = rest.first()?;
    let (decoded, len) = utf8::decode(if options.bytes { &rest[..1] } else { rest });
    *rest = &rest[len..];
    Some(decoded.map_or(Element::Byte(byte), Element::Character))
}
