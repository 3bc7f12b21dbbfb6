//! Word expansion: from parsed parts to fields, text or a pattern, in one pass.

mod glob;
mod operators;
mod parameter;
mod pattern;
mod prompt;
mod sink;
mod split;

use bstr::ByteSlice;

pub use operators::change_case;
pub use pattern::{CompiledPattern, PatternCache};
use sink::{Context, Mode, Sink};
pub use split::{Ifs, Separator};

use crate::options::Opt;
use crate::shell::{Flow, Run, Shell};
use crate::string::Str;
use crate::syntax::Parser;
use crate::syntax::ast::{ArrayItem, Assigned, Form, Part, Word};
use crate::syntax::brace::Braces;
use crate::vars::{Attrs, Item, name};

/// The most results of a brace expansion that are kept parsed.
const KEPT_BRACE_WORDS: u64 = 64;

impl Shell<'_> {
    pub fn expand_words(&mut self, words: &[Word]) -> Run<Vec<Str>> {
        let mut fields = Vec::with_capacity(words.len());
        for word in words {
            self.expand_word(word, &mut fields)?;
        }
        Ok(fields)
    }

    /// Appends the fields that `word` expands to.
    #[inline]
    pub fn expand_word(&mut self, word: &Word, fields: &mut Vec<Str>) -> Run<()> {
        match &word.form {
            Form::Constant(text) => fields.push(text.clone()),
            Form::Braces(braces) if self.options.has(Opt::BraceExpand) => self.expand_braces(braces, fields)?,
            Form::Assignment(assignment) => {
                let mut text = assignment.name.text().clone();
                if let Some(subscript) = &assignment.subscript {
                    // The builtin expands the subscript once more, unless `assoc_expand_once` protects it.
                    let mut key = self.expand_text(&subscript.parts)?;
                    if self.options.has(Opt::AssocExpandOnce)
                        && self.is_associative(&assignment.name)
                        && !key.contains(&b']')
                    {
                        key = crate::quote::spelled(sunaba_text::quote::push_single_quoted, &key);
                    }
                    text.append(&[b"[", &key[..], b"]"].concat());
                }
                if let Assigned::Scalar(parts) = &assignment.value {
                    text.append(if assignment.append { b"+=" } else { b"=" });
                    text.append(&self.expand_text(parts)?);
                }
                self.grew(text.len(), text.len())?;
                fields.push(text);
            }
            _ => self.expand_fields(&word.parts, fields)?,
        }
        Ok(())
    }

    fn expand_fields(&mut self, parts: &[Part], fields: &mut Vec<Str>) -> Run<()> {
        if let [Part::DoubleQuoted(inner)] = parts
            && inner.iter().all(|part| self.is_scalar(part))
        {
            fields.push(self.expand_text(inner)?);
            return Ok(());
        }
        let mut sink = Sink::new(Mode::Fields, std::mem::take(fields));
        self.emit(parts, Context::Word, &mut sink)?;
        let patterns;
        (*fields, patterns) = sink.into_fields();
        if patterns.is_empty() || self.options.has(Opt::NoGlob) {
            Ok(())
        } else {
            self.expand_pathnames(fields, patterns)
        }
    }

    fn expand_braces(&mut self, braces: &Braces, fields: &mut Vec<Str>) -> Run<()> {
        if let Some(words) = braces.words.get() {
            return words.iter().try_for_each(|parts| self.expand_fields(parts, fields));
        }
        let count = braces.count();
        self.reserve(usize::try_from(count).unwrap_or(usize::MAX).saturating_mul(size_of::<Str>()))?;
        fields.reserve(count as usize);
        let (mut text, mut kept) = (Vec::new(), Vec::new());
        for index in 0..count {
            self.check()?;
            braces.spell(count, index, &mut text);
            if braces.plain {
                fields.extend((!text.is_empty()).then(|| Str::new(&text)));
                continue;
            }
            let parts = self.parse_word(&text)?;
            self.expand_fields(&parts, fields)?;
            kept.extend((count <= KEPT_BRACE_WORDS).then_some(parts));
        }
        if !kept.is_empty() {
            braces.words.get_or_init(|| kept);
        }
        Ok(())
    }

    /// Splits `text` at `IFS` and expands each word, as `compgen -W` does.
    pub fn expand_word_list(&mut self, text: &[u8]) -> Run<Vec<Str>> {
        if Braces::find(text).is_some()
            && let Ok(items) = Parser::new(&[b"(", text, b")"].concat(), self.line, self.dialect()).array_literal()
        {
            return Ok(self.expand_items(&items, false)?.into_iter().map(|item| item.value).collect());
        }
        let (parts, mut sink) = (self.parse_word(text)?, Sink::new(Mode::Fields, Vec::new()));
        self.emit(&parts, Context::Operand, &mut sink)?;
        Ok(sink.into_fields().0)
    }

    fn parse_word(&mut self, text: &[u8]) -> Run<Vec<Part>> {
        Parser::new(text, self.line, self.dialect()).whole_word().map_err(|error| self.abandon(error.message))
    }

    /// Expands without splitting or globbing, as on the right of an assignment.
    #[inline]
    pub fn expand_text(&mut self, parts: &[Part]) -> Run<Str> {
        let sole = match parts {
            [Part::DoubleQuoted(inner)] => inner,
            _ => parts,
        };
        match sole {
            [] => Ok(Str::EMPTY),
            [Part::Literal(text) | Part::SingleQuoted(text)] => Ok(text.clone()),
            [Part::Variable(name)] => self.required(name),
            [Part::Command(list)] => self.substitute(list),
            [Part::Arith(arith)] => self.arithmetic_expansion(arith).map(Str::from),
            [Part::Parameter(parameter)] if parameter.is_plain_lookup() => self.look_up(&parameter.target),
            _ => self.expand_as(Mode::Text, parts, Context::Word),
        }
    }

    /// Whether a part in double quotes is sure to add to one field, unlike `$@` and what may lead to it.
    #[inline]
    fn is_scalar(&self, part: &Part) -> bool {
        match part {
            Part::Literal(_) | Part::Arith(_) | Part::Command(_) => true,
            Part::Variable(name) => !self.attrs(name).contains(Attrs::NAMEREF),
            Part::Parameter(parameter) => parameter.is_plain_lookup(),
            _ => false,
        }
    }

    /// Expands text that behaves as if in double quotes, such as a here-document.
    pub fn expand_quoted(&mut self, parts: &[Part]) -> Run<Str> {
        match parts {
            [Part::Literal(text)] => Ok(text.clone()),
            _ => self.expand_as(Mode::Text, parts, Context::Quoted),
        }
    }

    fn expand_as(&mut self, mode: Mode, parts: &[Part], context: Context) -> Run<Str> {
        let mut sink = Sink::new(mode, Vec::new());
        self.emit(parts, context, &mut sink)?;
        Ok(sink.into_text())
    }

    /// Expands an operand of `[[ ]]` that will be read as arithmetic or as a name. What lands between brackets is
    /// escaped, so that it is a key and never syntax.
    pub fn expand_guarding_subscripts(&mut self, word: &Word) -> Run<Str> {
        if !word.raw.contains(&b'[') {
            return self.expand_text(&word.parts);
        }
        let (mut text, mut depth) = (Vec::new(), 0);
        self.push_guarded(&word.parts, false, &mut text, &mut depth)?;
        Ok(text.into())
    }

    fn push_guarded(&mut self, parts: &[Part], is_quoted: bool, text: &mut Vec<u8>, depth: &mut isize) -> Run<()> {
        for part in parts {
            match part {
                Part::Literal(literal) if !is_quoted => {
                    *depth += literal
                        .iter()
                        .map(|&byte| isize::from(byte == b'[') - isize::from(byte == b']'))
                        .sum::<isize>();
                    text.extend_from_slice(literal);
                }
                Part::DoubleQuoted(inner) => self.push_guarded(inner, *depth > 0, text, depth)?,
                _ => {
                    let value = self.expand_text(std::slice::from_ref(part))?;
                    self.grew(text.len() + value.len(), value.len())?;
                    for &byte in value.iter() {
                        text.extend((*depth > 0 && b"[]$`'\"\\~".contains(&byte)).then_some(b'\\'));
                        text.push(byte);
                    }
                }
            }
        }
        Ok(())
    }

    /// Expands a subscript that was found in a string rather than in the script.
    pub fn expand_subscript(&mut self, text: &Str) -> Run<Str> {
        if text.find_byteset(b"$`'\"\\").is_none() {
            return Ok(text.clone());
        }
        match Parser::new(text, self.line, self.dialect()).whole_word() {
            Ok(parts) => self.expand_text(&parts),
            Err(_) => Ok(text.clone()),
        }
    }

    /// Expands the items of an array literal. Those of an associative array are not split.
    pub fn expand_items(&mut self, items: &[ArrayItem], associative: bool) -> Run<Vec<Item>> {
        let mut expanded = Vec::with_capacity(items.len());
        let mut fields = Vec::new();
        for item in items {
            match item {
                ArrayItem::Plain(word) if associative => fields.push(self.expand_text(&word.parts)?),
                ArrayItem::Plain(word) => self.expand_word(word, &mut fields)?,
                ArrayItem::Keyed { braces: Some(braces), .. } if !associative => {
                    self.expand_braces(braces, &mut fields)?
                }
                ArrayItem::Keyed { key, append, value, .. } => {
                    let key = Some(self.expand_text(&key.parts)?);
                    let mut text = Str::EMPTY;
                    for part in value {
                        let piece = match part {
                            Part::Tilde(user) if associative => Str::concat(&[b"~", user]),
                            _ => self.expand_text(std::slice::from_ref(part))?,
                        };
                        self.grew(text.len() + piece.len(), piece.len())?;
                        if text.is_empty() { text = piece } else { text.append(&piece) }
                    }
                    expanded.push(Item { key, append: *append, value: text });
                }
            }
            self.reserve(fields.len() * size_of::<Item>())?;
            expanded.extend(fields.drain(..).map(Item::from));
        }
        Ok(expanded)
    }

    fn emit(&mut self, parts: &[Part], context: Context, sink: &mut Sink) -> Run<()> {
        for part in parts {
            match part {
                Part::Literal(text) if context == Context::Word => sink.push_unquoted(text),
                Part::Literal(text) => self.emit_value(text, context, sink)?,
                Part::SingleQuoted(text) | Part::Escaped(text) => sink.push_quoted(text),
                Part::DoubleQuoted(inner) => {
                    let outer = std::mem::take(&mut sink.saw_empty_list);
                    self.emit(inner, Context::Quoted, sink)?;
                    if !std::mem::replace(&mut sink.saw_empty_list, outer) {
                        sink.push_quoted(b"");
                    }
                }
                Part::Tilde(user) => match self.home_directory(user) {
                    Some(directory) => self.emit_value(&directory, Context::Quoted, sink)?,
                    None => sink.push_unquoted(&[b"~", &user[..]].concat()),
                },
                Part::Variable(name) => self.emit_variable(name, context, sink)?,
                Part::Parameter(parameter) => self.emit_parameter(parameter, context, sink)?,
                Part::Arith(arith) => {
                    let number = self.arithmetic_expansion(arith)?;
                    self.emit_value(&Str::from(number), context, sink)?;
                }
                Part::Command(list) => {
                    let output = self.substitute(list)?;
                    self.emit_value(&output, context, sink)?;
                }
                Part::UnparsedCommand(text) => {
                    let output = self.substitute_text(text)?;
                    self.emit_value(&output, context, sink)?;
                }
                Part::Process { output, body } => sink.push_quoted(&self.substitute_process(body, *output)?),
                Part::Invalid(message) => return Err(self.abandon(message)),
            }
        }
        Ok(())
    }

    /// Arithmetic whose failure abandons the command.
    #[inline]
    pub fn arithmetic_expansion(&mut self, arith: &crate::arith::Arith) -> Run<i64> {
        self.arithmetic(arith).map_err(|flow| match flow {
            Flow::Failed if self.options.has(Opt::Posix) => Flow::Fatal,
            Flow::Failed => Flow::Discard,
            flow => flow,
        })
    }

    /// Adds the result of an expansion, which is split unless it is quoted.
    #[inline]
    fn emit_value(&mut self, text: &[u8], context: Context, sink: &mut Sink) -> Run<()> {
        self.grew(sink.len() + text.len(), text.len())?;
        if context == Context::Quoted {
            sink.push_quoted(text);
        } else if sink.mode == Mode::Fields {
            let ifs = self.ifs();
            self.reserve_fields(text, &ifs)?;
            sink.push_split(text, &ifs);
        } else {
            sink.push_unquoted(text);
        }
        Ok(())
    }

    /// What `~user` means.
    fn home_directory(&mut self, user: &[u8]) -> Option<Str> {
        let own_home = || Str::from(crate::HOME);
        match user {
            b"" => Some(self.setting(name!("HOME")).unwrap_or_else(own_home)),
            b"+" => self.setting(name!("PWD")),
            b"-" => self.setting(name!("OLDPWD")),
            b"root" => Some(Str::from("/root")),
            _ if user == crate::USER_NAME.as_bytes() => Some(own_home()),
            _ => self.stack_position(user).and_then(|index| self.directories().get(index).cloned()),
        }
    }
}
