//! `${…}`: finding the value, and the operators that depend on whether there is one.

use super::sink::{Context, Mode, Sink};
use crate::arith::Arith;
use crate::options::Opt;
use crate::shell::{Flow, Run, Shell};
use crate::string::{Str, characters};
use crate::syntax::Parser;
use crate::syntax::ast::{Operation, Parameter, Part, Target};
use crate::vars::{Attrs, Name, Reference, Value};

pub enum Fetched {
    Unset,
    One(Str),
    Many { items: Vec<Str>, star: bool },
}

impl From<Option<Str>> for Fetched {
    fn from(text: Option<Str>) -> Fetched {
        text.map_or(Fetched::Unset, Fetched::One)
    }
}

impl Target {
    /// As error messages name it.
    fn spell(&self) -> Str {
        let mark = |star: &bool| if *star { b"*" } else { b"@" };
        match self {
            Target::Variable(name) => name.text().clone(),
            Target::Element(name, subscript) => Str::concat(&[name, b"[", &subscript.raw, b"]"]),
            Target::Array { name, star } => Str::concat(&[name, b"[", mark(star), b"]"]),
            Target::Positional(number) => number.to_string().into(),
            Target::Arguments { star } => Str::new(mark(star)),
            Target::Special(byte) => Str::new(&[*byte]),
        }
    }

    pub(super) fn name(&self) -> Option<&Name> {
        match self {
            Target::Variable(name) | Target::Element(name, _) | Target::Array { name, .. } => Some(name),
            _ => None,
        }
    }
}

impl Parameter {
    /// `$1`, `$?` or `${array[key]}`: one value, taken as it is.
    pub(super) fn is_plain_lookup(&self) -> bool {
        !self.indirect
            && matches!(self.operation, Operation::Value)
            && matches!(self.target, Target::Element(..) | Target::Positional(_) | Target::Special(_))
    }
}

impl Shell<'_> {
    /// The value of a [plain lookup](Parameter::is_plain_lookup).
    pub(super) fn look_up(&mut self, target: &Target) -> Run<Str> {
        self.check_stack()?;
        if let Fetched::One(text) = self.fetch(target)? { Ok(text) } else { self.unset_target(target) }
    }

    fn unset_target(&mut self, target: &Target) -> Run<Str> {
        if !self.options.has(Opt::NoUnset) {
            return Ok(Str::EMPTY);
        }
        let sigil: &[u8] = if target.name().is_some() { b"" } else { b"$" };
        self.unset_value(&[sigil, &target.spell()].concat())
    }

    /// `$name`, if it is set and not a nameref.
    #[inline]
    pub(super) fn plain_scalar(&mut self, name: &Name) -> Option<Str> {
        self.var(name).filter(|var| !var.attrs.contains(Attrs::NAMEREF))?.value.scalar()
    }

    #[inline]
    pub(super) fn emit_variable(&mut self, name: &Name, context: Context, sink: &mut Sink) -> Run<()> {
        match self.plain_scalar(name) {
            Some(text) => self.emit_value(&text, context, sink),
            None => self.emit_operation(&Target::Variable(name.clone()), &Operation::Value, context, sink),
        }
    }

    pub(super) fn emit_parameter(&mut self, parameter: &Parameter, context: Context, sink: &mut Sink) -> Run<()> {
        let Parameter { target, indirect, operation } = parameter;
        self.check_stack()?;
        if !indirect {
            return self.emit_operation(target, operation, context, sink);
        }
        // On a nameref, `${!name}` gives the name that it refers to, instead of going one step further.
        if let Target::Variable(name) = target
            && self.attrs(name).contains(Attrs::NAMEREF)
            && self.vars.get(name).is_some_and(|var| var.is_set())
            && let Some(Reference { name, subscript }) = self.resolve(name)
        {
            let text = subscript.map_or(name.text().clone(), |subscript| Str::concat(&[&name, b"[", &subscript, b"]"]));
            return self.emit_fetched(target, Fetched::One(text), operation, context, sink);
        }
        let text = match self.fetch(target)? {
            Fetched::One(text) => text,
            Fetched::Many { items, .. } if !items.is_empty() => self.join(&items, b" ")?,
            _ if target.name().is_some_and(|name| self.vars.get(name).is_none()) => {
                return Err(self.abandon(format_args!("{}: invalid indirect expansion", target.spell())));
            }
            _ => return self.emit_fetched(&Target::Special(b'!'), Fetched::Unset, operation, context, sink),
        };
        match Parser::new(&text, self.line, self.dialect()).whole_target() {
            Some(Target::Variable(name)) if matches!(operation, Operation::Value) && self.scalar(&name)?.is_none() => {
                self.unset_value(&[b"!", &target.spell()[..]].concat()).map(drop)
            }
            Some(target) => self.emit_operation(&target, operation, context, sink),
            None => Err(self.abandon(format_args!("{text}: invalid variable name"))),
        }
    }

    fn emit_operation(&mut self, target: &Target, operation: &Operation, context: Context, sink: &mut Sink) -> Run<()> {
        let fetched = match (operation, target) {
            (Operation::Length, _) => Fetched::One((self.length(target)? as i64).into()),
            (Operation::Keys, Target::Array { name, star: true })
                if context != Context::Quoted && self.ifs().is_empty() =>
            {
                Fetched::One(Str::join(&self.value(name).keys(), b" "))
            }
            (Operation::Keys, Target::Array { name, star }) => {
                Fetched::Many { items: self.value(name).keys(), star: *star }
            }
            (Operation::Names { star }, Target::Variable(prefix)) => {
                let mut names = self.vars.sorted_names();
                names.retain(|name| name.starts_with(prefix) && self.var(name).is_some_and(|var| var.is_set()));
                match star {
                    true => Fetched::One(Str::join(&names, self.ifs().joiner())),
                    false => {
                        Fetched::Many { items: names.iter().map(|name| name.text().clone()).collect(), star: false }
                    }
                }
            }
            (Operation::Slice { offset, length }, Target::Array { .. } | Target::Arguments { .. }) => {
                let sliced = self.slice_list(target, offset, length.as_deref())?;
                return self.emit_result(sliced, context, sink);
            }
            _ => self.fetch(target)?,
        };
        self.emit_fetched(target, fetched, operation, context, sink)
    }

    fn emit_fetched(
        &mut self,
        target: &Target,
        fetched: Fetched,
        operation: &Operation,
        context: Context,
        sink: &mut Sink,
    ) -> Run<()> {
        if let Operation::Test { operator, colon, word } = operation {
            let missing = match &fetched {
                Fetched::Unset => true,
                Fetched::One(text) => *colon && text.is_empty(),
                Fetched::Many { items, star } => {
                    // A list is null only if it joins to nothing: two empty items still have a separator between them.
                    let vanishes = items.len() == 1 || (*star && context == Context::Quoted && self.ifs().is_empty());
                    items.is_empty() || (*colon && vanishes && items.iter().all(|item| item.is_empty()))
                }
            };
            let result = match operator {
                b'-' | b'+' if missing == (*operator == b'-') => {
                    // `"$@"` with no arguments gives no field, but `"${unset:-$@}"` gives an empty one.
                    let outer = sink.saw_empty_list;
                    self.emit(word, if context == Context::Quoted { context } else { Context::Operand }, sink)?;
                    sink.saw_empty_list = outer;
                    return Ok(());
                }
                b'+' if matches!(&fetched, Fetched::Many { items, .. } if items.is_empty()) => fetched,
                b'+' => Fetched::Unset,
                b'=' if missing => Fetched::One(self.assign_default(target, word)?),
                b'?' if missing => return Err(self.missing_parameter(target, *colon, word)?),
                _ => fetched,
            };
            return self.emit_result(result, context, sink);
        }
        if matches!(fetched, Fetched::Unset) {
            self.unset_target(target)?;
        }
        let result = match operation {
            Operation::Value | Operation::Length | Operation::Keys | Operation::Names { .. } => fetched,
            _ => self.operate(target, fetched, operation)?,
        };
        self.emit_result(result, context, sink)
    }

    fn emit_result(&mut self, result: Fetched, context: Context, sink: &mut Sink) -> Run<()> {
        let (mut items, star) = match result {
            Fetched::Unset => return Ok(()),
            Fetched::One(text) => return self.emit_value(&text, context, sink),
            Fetched::Many { items, star } => (items, star),
        };
        if sink.mode == Mode::Fields && context == Context::Quoted && !star {
            // The first item joins the text before it, and the last stays open for the text after it.
            let Some(last) = items.pop() else {
                sink.saw_empty_list = true;
                return Ok(());
            };
            self.reserve(items.len() * size_of::<Str>())?;
            let mut items = items.into_iter();
            if let Some(first) = items.next() {
                sink.push_quoted(&first);
                sink.end_field();
            }
            items.for_each(|item| sink.push_field(item));
            sink.push_quoted(&last);
            return Ok(());
        }
        let ifs = self.ifs();
        let splits = sink.mode == Mode::Fields && context != Context::Quoted;
        for (index, item) in items.iter().enumerate() {
            match index {
                0 => {}
                _ if splits && ifs.is_empty() => sink.end_field(),
                _ => self.emit_value(if star || splits { ifs.joiner() } else { b" " }, context, sink)?,
            }
            self.emit_value(item, context, sink)?;
        }
        Ok(())
    }

    fn fetch(&mut self, target: &Target) -> Run<Fetched> {
        Ok(match target {
            Target::Variable(name) => {
                let reference = self.attrs(name).contains(Attrs::NAMEREF).then(|| self.whole_array_reference(name));
                match reference.flatten() {
                    Some(array) => self.fetch(&array)?,
                    None => self.scalar(name)?.into(),
                }
            }
            Target::Element(name, subscript) => {
                let name = self.array_name(name);
                let key = self.key(&name, subscript)?;
                self.element(&name, &key).into()
            }
            Target::Array { name, star } => {
                let value = self.value(name);
                self.reserve(value.len() * size_of::<Str>())?;
                Fetched::Many { items: value.values(), star: *star }
            }
            Target::Positional(0) => Fetched::One(self.name.clone()),
            Target::Positional(number) => self.positional.get(number - 1).cloned().into(),
            Target::Arguments { star } => Fetched::Many { items: self.positional.to_vec(), star: *star },
            Target::Special(b'#') => Fetched::One((self.positional.len() as i64).into()),
            Target::Special(b'?') => Fetched::One(i64::from(self.status).into()),
            Target::Special(b'$') => Fetched::One(i64::from(self.invocation.pid).into()),
            Target::Special(b'!') => self.last.background.map(|pid| Str::from(i64::from(pid))).into(),
            Target::Special(_) => Fetched::One(self.option_letters()),
        })
    }

    /// The array, if `name` is a nameref to `array[@]`.
    fn whole_array_reference(&self, name: &Name) -> Option<Target> {
        let reference = Reference::parse(&self.vars.get(name)?.value.scalar()?).filter(Reference::is_whole_array)?;
        Some(Target::Array { star: reference.subscript? == "*", name: reference.name })
    }

    fn length(&mut self, target: &Target) -> Run<usize> {
        let text = match target {
            Target::Arguments { .. } => return Ok(self.positional.len()),
            Target::Array { name, .. } => {
                let name = self.array_name(name);
                match self.var(&name).filter(|var| var.is_set()).map(|var| var.value.len()) {
                    Some(length) => return Ok(length),
                    None if self.options.has(Opt::NoUnset) => {
                        return Err(self.abandon(format_args!("{name}: unbound variable")));
                    }
                    None => return Ok(0),
                }
            }
            Target::Element(name, subscript) => {
                let name = self.array_name(name);
                let key = self.key(&name, subscript)?;
                match self.var(&name).map(|var| key.fits(&var.value)) {
                    Some(true) => self.element(&name, &key).unwrap_or_default(),
                    Some(false) => return Err(self.abandon(format_args!("{}]: bad array subscript", subscript.raw))),
                    None => self.unset_value(&target.spell())?,
                }
            }
            _ => match self.fetch(target)? {
                Fetched::One(text) => text,
                Fetched::Many { items, .. } => return Ok(items.len()),
                Fetched::Unset => self.unset_value(&target.spell())?,
            },
        };
        Ok(if text.is_ascii() { text.len() } else { characters(&text, self.utf8).count() })
    }

    /// `${name:=word}`
    fn assign_default(&mut self, target: &Target, word: &[Part]) -> Run<Str> {
        let value = self.expand_text(word)?;
        // The result is read back, since attributes can change it: under `declare -i`, `1+2` gives 3.
        let stored = match target {
            Target::Variable(name) => self.assign(name, value, false)?.then(|| self.setting(name)),
            Target::Element(name, subscript) => {
                let name = self.array_name(name);
                let key = self.key(&name, subscript)?;
                self.store(&name, self.scope_of(&name), Some(&key), value, false)?.then(|| self.element(&name, &key))
            }
            Target::Array { name, star } if self.is_associative(name) => {
                let key = crate::vars::Key::Text(Str::from(if *star { "*" } else { "@" }));
                self.store(name, self.scope_of(name), Some(&key), value, false)?.then(|| self.element(name, &key))
            }
            Target::Array { .. } => return Err(self.abandon(format_args!("{}: bad array subscript", target.spell()))),
            _ => return Err(self.abandon(format_args!("${}: cannot assign in this way", target.spell()))),
        };
        stored.map(Option::unwrap_or_default).ok_or_else(|| self.discard())
    }

    /// `${name:?word}`
    fn missing_parameter(&mut self, target: &Target, colon: bool, word: &[Part]) -> Run<Flow> {
        let message = match word {
            [] if colon => Str::from("parameter null or not set"),
            [] => Str::from("parameter not set"),
            _ => self.expand_text(word)?,
        };
        self.report(format_args!("{}: {message}", target.spell()));
        Ok(Flow::Fatal)
    }

    /// `${array[@]:offset:length}` and `${@:offset:length}`, which count by index and touch only what they take.
    fn slice_list(&mut self, target: &Target, offset: &Arith, length: Option<&Arith>) -> Run<Fetched> {
        let (value, star) = match target {
            Target::Array { name, star } => (self.value(name), *star),
            _ => (Value::Unset, matches!(target, Target::Arguments { star: true })),
        };
        let end = match &value {
            Value::Indexed(array) => array.end(),
            Value::Assoc(array) => array.len() as i64 + 1,
            Value::Unset if target.name().is_some() => return Ok(Fetched::Many { items: Vec::new(), star }),
            Value::Unset => self.positional.len() as i64 + 1,
            scalar => return self.substring(&scalar.scalar().unwrap_or_default(), offset, length).map(Fetched::One),
        };
        let start = self.arithmetic_expansion(offset)?;
        let start = if start < 0 { start.saturating_add(end) } else { start };
        if !(0..=end).contains(&start) {
            return Ok(Fetched::Many { items: Vec::new(), star });
        }
        let count = match length {
            None => usize::MAX,
            Some(length) => usize::try_from(self.arithmetic_expansion(length)?)
                .map_err(|_| self.abandon(format_args!("{}: substring expression < 0", length.raw)))?,
        };
        let items = match &value {
            Value::Indexed(array) => array.iter_from(start).take(count).map(|(_, item)| item.clone()).collect(),
            Value::Assoc(_) => {
                // bash counts an associative array's values from 1 here, and takes offset 0 as 1.
                value.values().into_iter().skip((start as usize).saturating_sub(1)).take(count).collect()
            }
            _ => std::iter::once(&self.name)
                .chain(self.positional.iter())
                .skip(start as usize)
                .take(count)
                .cloned()
                .collect(),
        };
        Ok(Fetched::Many { items, star })
    }
}
