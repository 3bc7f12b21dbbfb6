//! Simple commands and assignments.

use std::sync::Arc;

use bstr::ByteSlice;

use super::Then;
use crate::builtins::{self, Builtin};
use crate::options::Opt;
use crate::shell::{Flow, Run, Shell};
use crate::string::Str;
use crate::syntax::ast::{
    ArrayItem, Assigned, Assignment, Command, Form, Part, Redirect, RedirectOperator, Simple, Word,
};
use crate::syntax::split_assignment;
use crate::vars::{Attrs, Item, Name, Reference, Value, Var};

/// The `=(…)` of an argument of `declare`; the argument itself is only the name.
pub struct ArrayArgument {
    /// How many arguments follow it.
    pub from_end: usize,
    pub append: bool,
    pub items: Vec<Item>,
}

enum Target {
    Function(super::Function),
    Builtin(&'static Builtin),
    Program,
}

impl Shell<'_> {
    pub(super) fn run_simple(&mut self, command: &Arc<Command>, simple: &Simple, then: Then) -> Run {
        if !self.announce(command)? {
            return Ok(0);
        }
        self.running.substitution_status = None;
        if simple.words.is_empty() {
            return self.run_assignments(&simple.assignments, &command.redirects);
        }
        let (mut fields, arrays) = self.expand_arguments(&simple.words)?;
        if fields.is_empty() {
            return self.run_assignments(&simple.assignments, &command.redirects);
        }
        self.line = command.line;
        let keywords = if self.options.has(Opt::Keyword) { take_keyword_arguments(&mut fields) } else { Vec::new() };
        let mut temporaries =
            if simple.assignments.is_empty() { Vec::new() } else { self.expand_temporaries(&simple.assignments)? };
        temporaries.extend(keywords);
        if self.options.has(Opt::XTrace) {
            self.trace_words(&fields)?;
        }
        let target = self.find_target(&fields[0]);
        let special =
            self.options.has(Opt::Posix) && matches!(target, Target::Builtin(builtin) if builtin.is_special());
        // bash expands a program's redirections in the child, which alone fails or sees their assignments.
        let in_child = matches!(target, Target::Program) && command.redirects.iter().any(may_assign);
        let untouched = in_child.then(|| {
            self.vars.share();
            self.vars.clone()
        });
        let redirected = self.redirect(&command.redirects);
        if let Some(vars) = untouched {
            self.vars = vars;
        }
        let redirected = match redirected {
            Err(flow) if flow != Flow::Killed && matches!(target, Target::Program) => None,
            redirected => redirected?,
        };
        let Some(mut undo) = redirected else {
            return if special { Err(Flow::Exit(1)) } else { Ok(1) };
        };
        if then == Then::End && matches!(target, Target::Program) {
            undo.clear();
        }
        let scoped = !temporaries.is_empty();
        if scoped {
            self.vars.open_scope();
            let kept = if special { Attrs::PROPAGATE } else { Attrs::empty() };
            temporaries.into_iter().for_each(|(name, value)| self.bind_temporary(&name, value, kept));
        }
        let last_argument = fields.last().cloned().unwrap_or_default();
        let result = match target {
            Target::Function(function) => self.call_function(&function, fields, scoped),
            Target::Builtin(builtin) => {
                (self.running.array_arguments, self.running.has_temporaries) = (arrays, scoped);
                self.run_builtin(builtin, &fields[1..])
            }
            Target::Program => self.run_program(&fields, None, then),
        };
        if scoped {
            self.close_scope();
        }
        if std::mem::take(&mut self.running.keep_redirections) {
            undo.clear();
        }
        self.undo_redirections(undo);
        self.last.argument = last_argument;
        result
    }

    #[inline]
    fn find_target(&self, name: &Str) -> Target {
        let function = if self.defined.functions.is_empty() { None } else { self.defined.functions.get(name) };
        let hidden = || self.options.has(Opt::Posix) && builtins::find(name).is_some_and(Builtin::is_special);
        match function {
            Some(function) if !hidden() => Target::Function(function.clone()),
            _ => self.enabled_builtin(name).map_or(Target::Program, Target::Builtin),
        }
    }

    #[inline]
    fn expand_arguments(&mut self, words: &[Word]) -> Run<(Vec<Str>, Vec<ArrayArgument>)> {
        let mut fields = Vec::with_capacity(words.len());
        let (mut arrays, mut elements) = (Vec::new(), Vec::new());
        for word in words {
            if let Form::Assignment(assignment) = &word.form
                && let Assigned::Array(items) = &assignment.value
            {
                let has_option =
                    |letter| fields.iter().any(|field: &Str| field.starts_with(b"-") && field.contains(&letter));
                let associative = has_option(b'A') || (!has_option(b'a') && self.is_associative(&assignment.name));
                let items = self.expand_items(items, associative)?;
                if self.options.has(Opt::XTrace) {
                    self.trace_array(assignment, &items)?;
                }
                arrays.push(ArrayArgument { from_end: fields.len(), append: assignment.append, items });
            }
            self.expand_word(word, &mut fields)?;
            if matches!(word.raw.last(), Some(b']')) && Reference::parse(&word.raw).is_some() {
                elements.extend(fields.last().cloned());
            }
        }
        self.running.element_arguments = elements;
        arrays.iter_mut().for_each(|array: &mut ArrayArgument| array.from_end = fields.len() - 1 - array.from_end);
        Ok((fields, arrays))
    }

    /// The values of `name=value command`. Each sees those before it, but the redirections see none.
    fn expand_temporaries(&mut self, assignments: &[Assignment]) -> Run<Vec<(Name, Str)>> {
        let mut temporaries = Vec::with_capacity(assignments.len());
        let chained = assignments.len() > 1;
        if chained {
            self.vars.open_scope();
        }
        let result = assignments.iter().try_for_each(|assignment| {
            if let Some((name, value)) = self.expand_temporary(assignment)? {
                if chained {
                    self.bind_temporary(&name, value.clone(), Attrs::empty());
                }
                temporaries.push((name, value));
            }
            Ok(())
        });
        if chained {
            self.close_scope();
        }
        result.map(|()| temporaries)
    }

    fn expand_temporary(&mut self, assignment: &Assignment) -> Run<Option<(Name, Str)>> {
        let name = &assignment.name;
        if let Some(subscript) = &assignment.subscript {
            self.report(format_args!("`{name}[{}]': not a valid identifier", subscript.raw));
            return Ok(None);
        }
        if self.attrs(name).contains(Attrs::READONLY) {
            self.report(format_args!("{name}: readonly variable"));
            return if self.options.has(Opt::ErrExit) {
                Err(Flow::Exit(1))
            } else if self.options.has(Opt::Posix) {
                Err(Flow::Discard)
            } else {
                Ok(None)
            };
        }
        let mut value = match &assignment.value {
            Assigned::Scalar(parts) => self.expand_text(parts)?,
            Assigned::Array(_) => Str::new(&assignment.raw[name.len() + 1 + usize::from(assignment.append)..]),
        };
        if assignment.append {
            let (old, attrs) = (self.scalar(name)?.unwrap_or_default(), self.attrs(name));
            value = if attrs.contains(Attrs::INTEGER) {
                self.convert(attrs, &old, &value)?
            } else {
                Str::concat(&[&old, &value])
            };
        }
        if self.options.has(Opt::XTrace) {
            self.trace_assignment(&[name, b"="], &value)?;
        }
        let target = self.resolve(name).filter(|target| target.subscript.is_none());
        Ok(Some((target.map_or_else(|| name.clone(), |target| target.name), value)))
    }

    fn bind_temporary(&mut self, name: &Name, value: Str, attrs: Attrs) {
        let scope = self.vars.depth();
        *self.vars.bind(name, scope) =
            Var { value: Value::Text(value), attrs: attrs | Attrs::EXPORT | Attrs::TEMPORARY, scope };
        self.vars.exports_changed = true;
        if let Some(special) = name.special {
            self.assigned(name, special);
        }
    }

    #[inline]
    fn run_assignments(&mut self, assignments: &[Assignment], redirects: &[Redirect]) -> Run {
        for assignment in assignments {
            if !self.run_assignment(assignment)? {
                return Err(self.discard());
            }
        }
        self.last.argument = Str::EMPTY;
        if !redirects.is_empty() {
            let Some(undo) = self.redirect(redirects)? else { return Ok(1) };
            self.undo_redirections(undo);
        }
        Ok(self.running.substitution_status.unwrap_or(0))
    }

    #[inline]
    fn run_assignment(&mut self, assignment: &Assignment) -> Run<bool> {
        let Assignment { name, subscript, append, value, raw } = assignment;
        let parts = match value {
            Assigned::Scalar(parts) => parts,
            Assigned::Array(items) => return self.run_array_assignment(assignment, items),
        };
        let trace = self.options.has(Opt::XTrace);
        if let ([Part::Arith(arith)], None, false, false) = (&parts[..], subscript, append, trace) {
            let number = self.arithmetic_expansion(arith)?;
            return self.assign_number(name, number);
        }
        let value = self.expand_text(parts)?;
        if trace {
            self.trace_assignment(&[&raw[..split_assignment(raw).map_or(0, |(_, value)| value)]], &value)?;
        }
        let Some(subscript) = subscript else { return self.assign(name, value, *append) };
        let name = self.array_name(name);
        if matches!(&subscript.raw[..], b"" | b"@" | b"*") && !self.is_associative(&name) {
            self.report(format_args!("{name}[{}]: bad array subscript", subscript.raw));
            return Ok(false);
        }
        let key = self.key(&name, subscript)?;
        self.assign_element(&name, key, value, *append)
    }

    fn run_array_assignment(&mut self, assignment: &Assignment, items: &[ArrayItem]) -> Run<bool> {
        if let Some(subscript) = &assignment.subscript {
            self.report(format_args!("{}[{}]: cannot assign list to array member", assignment.name, subscript.raw));
            return Ok(false);
        }
        if self.options.has(Opt::XTrace) {
            self.trace_line(&[&assignment.raw])?;
        }
        let name = self.array_name(&assignment.name);
        // `list+=(word…)`, the usual way to build an array, needs no list of items.
        if assignment.append
            && items.iter().all(|item| matches!(item, ArrayItem::Plain(_)))
            && self.plain_list(&name).is_some()
        {
            let mut fields = Vec::with_capacity(items.len());
            for item in items {
                if let ArrayItem::Plain(word) = item {
                    self.expand_word(word, &mut fields)?;
                }
            }
            return self.append_to_list(&name, fields);
        }
        let items = self.expand_items(items, self.is_associative(&name))?;
        self.store_array(&name, self.scope_of(&name), items, assignment.append)
    }
}

/// Whether expanding a redirection could change a variable: by arithmetic or `${name:=word}`.
fn may_assign(redirect: &Redirect) -> bool {
    let text = match &redirect.operator {
        RedirectOperator::HereDocument { body, .. } => body.get().map_or(&redirect.target.raw, |body| &body.text),
        _ => &redirect.target.raw,
    };
    text.contains_str("$((")
        || text.contains_str("$[")
        || (text.contains_str("${") && text.find_byteset("=[").is_some())
}

/// `set -k`: arguments that look like assignments go to the command's environment.
fn take_keyword_arguments(fields: &mut Vec<Str>) -> Vec<(Name, Str)> {
    let split = |field: &Str| {
        let (end, value) = split_assignment(field)?;
        Some((Name::parse(&field[..end])?, Str::new(&field[value..])))
    };
    fields.extract_if(1.., |field| split(field).is_some()).filter_map(|field| split(&field)).collect()
}
