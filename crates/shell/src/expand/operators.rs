//! The operators of `${…}` that turn a value into another.

use std::borrow::Cow;

use sunaba_text::glob::{Glob, Length};
use sunaba_text::quote::push_bash_quoted;
use sunaba_text::utf8;

use super::parameter::Fetched;
use super::sink::{Context, Mode};
use crate::arith::Arith;
use crate::options::Opt;
use crate::quote::{decode_ansi_c, push_declaration, push_double_quoted, push_key, spelled};
use crate::shell::{Run, Shell};
use crate::string::{Builder, Str, characters};
use crate::syntax::ast::{Anchor, Operation, Part, Target};
use crate::vars::{Attrs, Value, Var};

/// Applies `^` (upper), `,` (lower) or `~` (the other case) to the first or every character that `selects` accepts.
pub fn change_case(text: &[u8], operator: u8, all: bool, unicode: bool, selects: impl Fn(&[u8]) -> bool) -> Str {
    let mut out = Builder::default();
    for bytes in characters(text, unicode).take(if all { usize::MAX } else { 1 }) {
        match utf8::decode(bytes).0.filter(|_| selects(bytes)) {
            Some(character) => {
                let raise = operator == b'^' || (operator == b'~' && character.is_lowercase());
                let changed = if raise { utf8::upper(character) } else { utf8::lower(character) };
                out.push(changed.encode_utf8(&mut [0; 4]).as_bytes());
            }
            None => out.push(bytes),
        }
        if !all {
            out.push(&text[bytes.len()..]);
        }
    }
    out.take()
}

/// Appends a replacement, in which `&` is the match and a backslash hides `&` or itself.
fn push_replacement(out: &mut Builder, mut replacement: &[u8], matched: &[u8]) {
    loop {
        replacement = match replacement {
            [] => return,
            [b'&', rest @ ..] => {
                out.push(matched);
                rest
            }
            [b'\\', byte @ (b'&' | b'\\'), rest @ ..] | [byte, rest @ ..] => {
                out.push(&[*byte]);
                rest
            }
        };
    }
}

impl Shell<'_> {
    fn map_fetched(
        &mut self,
        fetched: Fetched,
        mut change: impl FnMut(&mut Shell<'_>, &Str) -> Run<Str>,
    ) -> Run<Fetched> {
        Ok(match fetched {
            Fetched::Unset => Fetched::Unset,
            Fetched::One(text) => Fetched::One(change(self, &text)?),
            Fetched::Many { mut items, star } => {
                for item in &mut items {
                    self.check()?;
                    *item = change(self, item)?;
                }
                Fetched::Many { items, star }
            }
        })
    }

    pub(super) fn operate(&mut self, target: &Target, fetched: Fetched, operation: &Operation) -> Run<Fetched> {
        match operation {
            Operation::Transform(letter) => self.transform(target, fetched, *letter),
            _ if matches!(fetched, Fetched::Unset) => Ok(fetched),
            Operation::Strip { suffix, longest, pattern } => {
                let glob = self.compile(pattern, self.pattern_options(false))?;
                let length = if *longest { Length::Longest } else { Length::Shortest };
                self.map_fetched(fetched, |_, text| {
                    let kept = match suffix {
                        true => glob.match_suffix(text, length).map(|start| &text[..start]),
                        false => glob.match_prefix(text, length).map(|end| &text[end..]),
                    };
                    Ok(kept.map_or_else(|| text.clone(), Str::new))
                })
            }
            Operation::Replace { anchor, pattern, replacement } => {
                let (anchor, glob) = match (anchor, pattern.parts.first()) {
                    // The `#` or `%` that anchors a pattern may come from a variable.
                    (Anchor::First, Some(Part::Variable(_) | Part::Parameter(_))) => {
                        let text = self.expand_pattern(pattern)?;
                        let (anchor, text) = match &text[..] {
                            [b'#', rest @ ..] => (Anchor::Start, rest),
                            [b'%', rest @ ..] => (Anchor::End, rest),
                            whole => (Anchor::First, whole),
                        };
                        (anchor, Cow::Owned(self.compile_text(Str::new(text), self.match_options())?))
                    }
                    _ => (*anchor, self.compile(pattern, self.match_options())?),
                };
                let mode = if self.options.has(Opt::PatsubReplacement) { Mode::REPLACEMENT } else { Mode::Text };
                let replacement = self.expand_as(mode, replacement, Context::Word)?;
                self.map_fetched(fetched, |shell, text| shell.replace(text, &glob, anchor, &replacement))
            }
            Operation::Slice { offset, length } => {
                self.map_fetched(fetched, |shell, text| shell.substring(text, offset, length.as_deref()))
            }
            Operation::Case { operator, all, pattern } => {
                let glob = self.compile(pattern, self.pattern_options(false))?;
                let any = glob.as_literal() == Some(b"")
                    && !matches!(pattern.parts[..], [Part::SingleQuoted(_) | Part::DoubleQuoted(_)]);
                let selects = |character: &[u8]| any || glob.is_match(character);
                self.map_fetched(fetched, |shell, text| Ok(change_case(text, *operator, *all, shell.utf8, selects)))
            }
            _ => Ok(fetched),
        }
    }

    fn replace(&mut self, text: &Str, glob: &Glob, anchor: Anchor, replacement: &[u8]) -> Run<Str> {
        let literal =
            !self.options.has(Opt::PatsubReplacement) || !replacement.iter().any(|byte| b"&\\".contains(byte));
        let mut out = Builder::default();
        let mut done = 0;
        loop {
            let found = match anchor {
                Anchor::Start => glob.match_prefix(text, Length::Longest).map(|end| 0..end),
                Anchor::End => glob.match_suffix(text, Length::Longest).map(|start| start..text.len()),
                _ if glob.as_literal() == Some(b"") => None,
                _ => glob.find_at(text, done),
            };
            let Some(found) = found else { break };
            let before = out.len();
            out.push(&text[done..found.start]);
            if literal {
                out.push(replacement);
            } else {
                self.reserve(replacement.len().saturating_mul(found.len()))?;
                push_replacement(&mut out, replacement, &text[found.clone()]);
            }
            done = found.end;
            if found.is_empty() {
                let next = characters(&text[done..], self.utf8).next().unwrap_or_default();
                out.push(next);
                done += next.len();
            }
            self.check()?;
            self.grew(out.len(), out.len() - before)?;
            if anchor != Anchor::Every || done == text.len() {
                break;
            }
        }
        if done == 0 && out.is_empty() {
            return Ok(text.clone());
        }
        out.push(&text[done..]);
        Ok(out.take())
    }

    /// `${name:offset:length}`
    pub(super) fn substring(&mut self, text: &Str, offset: &Arith, length: Option<&Arith>) -> Run<Str> {
        let bytewise = !self.utf8 || text.is_ascii();
        let count = if bytewise { text.len() } else { utf8::count(text) } as i64;
        let start = self.arithmetic_expansion(offset)?;
        let start = if start < 0 { start + count } else { start };
        if !(0..=count).contains(&start) {
            return Ok(Str::EMPTY);
        }
        let end = match length.map(|length| self.arithmetic_expansion(length)).transpose()? {
            None => count,
            Some(length @ 0..) => start.saturating_add(length).min(count),
            Some(back) if count + back >= start => count + back,
            Some(back) => return Err(self.abandon(format_args!("{back}: substring expression < 0"))),
        };
        let range = start as usize..end as usize;
        Ok(Str::new(if bytewise { &text[range] } else { utf8::slice(text, range) }))
    }

    /// `${name@letter}`
    fn transform(&mut self, target: &Target, fetched: Fetched, letter: u8) -> Run<Fetched> {
        let name = target.name().map(|name| self.array_name(name).into_owned());
        let var = name.as_ref().and_then(|name| self.var(name)).cloned().unwrap_or_default();
        let whole_array = matches!(target, Target::Array { .. }) && var.attrs.intersects(Attrs::ARRAY);
        if let Fetched::Many { items, .. } = &fetched {
            self.reserve_copies(items)?;
        }
        let mut out = Vec::new();
        match (letter, name, fetched) {
            (b'a', _, Fetched::Many { items, star }) if !items.is_empty() || var.is_set() => {
                return Ok(Fetched::Many { items: vec![var.attrs.letters().into(); items.len()], star });
            }
            (_, _, empty @ Fetched::Many { .. })
                if var.attrs.is_empty() && !var.is_set() && target.name().is_some() =>
            {
                return Ok(empty);
            }
            (b'a', Some(_), _) => out = var.attrs.letters(),
            (b'A', Some(name), _) if whole_array => push_declaration(&mut out, &name, &var, push_bash_quoted),
            (b'A', Some(name), fetched) => {
                let value = if let Fetched::One(text) = fetched {
                    Value::Text(text)
                } else {
                    var.value.scalar().map_or(Value::Unset, Value::Text)
                };
                let var = Var { value, ..var };
                push_declaration(&mut out, &name, &var, push_bash_quoted);
                if var.attrs.letters().is_empty() {
                    out.drain(..if var.is_set() { "declare -- ".len() } else { out.len() });
                }
            }
            (b'A', None, Fetched::Many { items, star }) if !items.is_empty() => {
                let quoted = items.iter().map(|item| spelled(push_bash_quoted, item));
                return Ok(Fetched::Many {
                    items: ["set".into(), "--".into()].into_iter().chain(quoted).collect(),
                    star,
                });
            }
            (b'a' | b'A', None, _) => {}
            (b'k', _, Fetched::Many { items, star }) if whole_array => {
                let items = var.value.keys().into_iter().zip(items).flat_map(|(key, item)| [key, item]).collect();
                return Ok(Fetched::Many { items, star });
            }
            (b'K', _, Fetched::Many { items, .. }) if whole_array => {
                for (key, item) in var.value.keys().iter().zip(items) {
                    push_key(&mut out, key);
                    out.push(b' ');
                    push_double_quoted(&mut out, &item);
                    out.push(b' ');
                }
                out.pop_if(|_| !var.attrs.contains(Attrs::ASSOC));
            }
            (_, _, fetched) => {
                return self.map_fetched(fetched, |shell, text| {
                    Ok(match letter {
                        b'U' | b'u' => change_case(text, b'^', letter == b'U', shell.utf8, |_| true),
                        b'L' => change_case(text, b',', true, shell.utf8, |_| true),
                        b'E' => decode_ansi_c(text),
                        b'P' => shell.expand_prompt(text)?,
                        _ => spelled(push_bash_quoted, text),
                    })
                });
            }
        }
        Ok(Fetched::One(out.into()))
    }
}
