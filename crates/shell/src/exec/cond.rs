//! `[[ ]]`

use sunaba_text::glob;
use sunaba_text::regex::{self, Dialect, Regex};

use crate::builtins::test::compare_integers;
use crate::options::Opt;
use crate::shell::{Flow, Run, Shell};
use crate::string::Str;
use crate::syntax::ast::{Cond, Part};
use crate::vars::{Attrs, Reference, Value, name};

impl Shell<'_> {
    /// `negated` is only for the trace.
    pub(super) fn run_cond(&mut self, cond: &Cond, negated: bool) -> Run {
        let holds = match cond {
            Cond::All(operands) | Cond::Any(operands) => {
                let mut status = 0;
                for operand in operands {
                    status = self.run_cond(operand, false)?;
                    if (status == 0) == matches!(cond, Cond::Any(_)) {
                        break;
                    }
                }
                return Ok(status);
            }
            Cond::Group(inner) => return self.run_cond(inner, false),
            Cond::Not(inner) => self.run_cond(inner, !negated)? != 0,
            Cond::Unary(letter, word) => {
                let operand = if *letter == b'v' {
                    self.expand_guarding_subscripts(word)
                } else {
                    self.expand_text(&word.parts)
                }?;
                self.trace_test(negated, &[&[b'-', *letter], &operand])?;
                match (*letter == b'v').then(|| Reference::parse(&operand)).flatten() {
                    Some(reference) => self.exists(&reference)?,
                    None => self.unary_test(*letter, &operand)?,
                }
            }
            Cond::Match { subject, operator, pattern } => {
                let subject = self.expand_text(&subject.parts)?;
                let options = glob::Options { extglob: true, ..self.match_options() };
                let matched = if self.options.has(Opt::XTrace) {
                    let text = self.expand_pattern(pattern)?;
                    let shown = spell_quoted(&text, &pattern.parts);
                    self.trace_test(negated, &[&subject, operator, &shown])?;
                    self.compile_text(text, options)?.is_match(&subject)
                } else {
                    self.matches(&subject, pattern, options)?
                };
                matched != (operator[0] == b'!')
            }
            Cond::Regex(subject, regex) => {
                let (subject, regex) = (self.expand_text(&subject.parts)?, self.expand_regex(&regex.parts)?);
                self.trace_test(negated, &[&subject, b"=~", &regex])?;
                return self.match_regex(&subject, &regex);
            }
            Cond::Binary(left, operator, right) => {
                let accepts = compare_integers(operator);
                let mut expand = |word| {
                    if accepts.is_some() {
                        self.expand_guarding_subscripts(word)
                    } else {
                        self.expand_text(&word.parts)
                    }
                };
                let (left, right) = (expand(left)?, expand(right)?);
                self.trace_test(negated, &[&left, operator, &right])?;
                match accepts {
                    Some(accepts) => {
                        match self.evaluate(&left).and_then(|left| Ok(left.cmp(&self.evaluate(&right)?))) {
                            Err(Flow::Failed) => false,
                            order => accepts(order?),
                        }
                    }
                    None => self.compare_operands(&left, operator, &right),
                }
            }
        };
        Ok((!holds).into())
    }

    #[inline]
    fn trace_test(&mut self, negated: bool, words: &[&[u8]]) -> Run<()> {
        if !self.options.has(Opt::XTrace) {
            return Ok(());
        }
        let words: Vec<&[u8]> = words.iter().map(|word| if word.is_empty() { b"''" } else { *word }).collect();
        self.trace_line(&[if negated { b"[[ ! " } else { b"[[ " }, &Str::join(&words, b" "), b" ]]"])
    }

    fn match_regex(&mut self, subject: &[u8], pattern: &Str) -> Run {
        let ignore_case = self.options.has(Opt::NoCaseMatch);
        let options = regex::Options { ignore_case, bytes: !self.utf8, ..Dialect::Extended.into() };
        let found = Regex::new(pattern, options).and_then(|regex| Ok((regex.captures(subject)?, regex.group_count())));
        let groups: Vec<Str> = match found {
            Ok((Some(captures), count)) => (0..=count).map(|group| Str::new(captures.text(group, subject))).collect(),
            Ok((None, _)) => Vec::new(),
            Err(regex::Error::Syntax(_)) => return Ok(2),
            Err(error) => {
                self.complain(format_args!("{pattern}: {error}"));
                return Ok(2);
            }
        };
        let status = groups.is_empty().into();
        self.define(name!("BASH_REMATCH"), Value::list(groups), Attrs::INDEXED);
        Ok(status)
    }
}

/// The trace shows a wholly quoted pattern with a backslash before every character.
fn spell_quoted(pattern: &Str, parts: &[Part]) -> Str {
    if !matches!(parts, [Part::DoubleQuoted(_) | Part::SingleQuoted(_)]) {
        return pattern.clone();
    }
    let text = glob::unescape(pattern);
    crate::string::characters(&text, true).flat_map(|character| [b"\\", character].concat()).collect::<Vec<u8>>().into()
}
