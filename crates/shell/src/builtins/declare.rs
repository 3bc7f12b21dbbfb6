//! `declare`, `typeset`, `local`, `export`, `readonly` and `unset`.

use std::sync::Arc;

use super::flags::Flags;
use crate::exec::ArrayArgument;
use crate::options::Opt;
use crate::quote::{push_assigned, push_declaration, push_double_quoted};
use crate::shell::{Flow, Run, Shell};
use crate::string::Str;
use crate::syntax::{Parser, print, split_assignment};
use crate::vars::{Attrs, Item, Name, Reference, Value, Var, identifier_len};

/// What to do to each operand.
#[derive(Clone, Copy)]
struct Request {
    on: Attrs,
    off: Attrs,
    place: Place,
    inherit: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Local(u32),
    Global,
    /// Wherever the variable already is.
    Visible,
}

enum Given {
    Nothing,
    Text(Str),
    Items(Vec<Item>),
}

fn attributes(has: impl Fn(u8) -> bool) -> Attrs {
    b"aAinrtxclu".iter().filter(|&&letter| has(letter)).filter_map(|&letter| Attrs::from_letter(letter)).collect()
}

pub fn local(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let Some(scope) = shell.function_scope else { return Err(shell.fail("can only be used in a function")) };
    let mut rest = args;
    while let Some((first, after)) = rest.split_first()
        && bind_plain_local(shell, first, scope)
    {
        rest = after;
    }
    if rest.len() == args.len() {
        return declare(shell, args);
    }
    apply(shell, rest, Request { on: Attrs::empty(), off: Attrs::empty(), place: Place::Local(scope), inherit: false })
}

/// The usual `local name=value`, which meets no attribute and no option. Says whether this was one.
fn bind_plain_local(shell: &mut Shell<'_>, operand: &[u8], scope: u32) -> bool {
    let (name, rest) = operand.split_at(identifier_len(operand));
    let value = match rest {
        _ if name.is_empty() || !shell.array_arguments.is_empty() => return false,
        [] => Value::Unset,
        [b'=', value @ ..] => Value::Text(Str::new(value)),
        _ => return false,
    };
    let name = Name::new(name);
    let plain = name.special.is_none()
        && !shell.options.has(Opt::AllExport)
        && !shell.options.has(Opt::LocalvarInherit)
        && shell.vars.get(&name).is_none_or(|outer| outer.attrs.is_empty() && outer.scope < scope);
    if plain {
        shell.vars.bind(&name, scope).value = value;
    }
    plain
}

pub fn declare(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let (flags, operands) = shell.flags(args, "+aAcfFgiIlnprtux")?;
    let (on, off) = match flags.is_empty() {
        true => Default::default(),
        false => (attributes(|letter| flags.has(letter)), attributes(|letter| flags.has_plus(letter))),
    };
    if flags.has(b'f') || flags.has(b'F') {
        return declare_functions(shell, &flags, operands, on, off);
    }
    if operands.is_empty() {
        return match shell.function_scope.filter(|_| shell.builtin == "local") {
            Some(scope) => list(shell, |var| var.scope >= scope && !var.attrs.contains(Attrs::TEMPORARY)),
            None if on.is_empty() && !flags.has(b'p') => super::set::list_variables(shell),
            None => {
                list(shell, |var| on.is_empty() || (var.attrs.intersects(on) && var.attrs.contains(on & Attrs::ARRAY)))
            }
        };
    }
    if flags.has(b'p') {
        return shell.for_each_operand(operands, show);
    }
    let place = match shell.function_scope {
        _ if flags.has(b'g') => Place::Global,
        Some(scope) => Place::Local(scope),
        None => Place::Visible,
    };
    let inherit = flags.has(b'I') || shell.options.has(Opt::LocalvarInherit);
    apply(shell, operands, Request { on, off, place, inherit })
}

pub fn export(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    mark(shell, args, Attrs::EXPORT)
}

pub fn readonly(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    mark(shell, args, Attrs::READONLY)
}

fn mark(shell: &mut Shell<'_>, args: &[Str], attribute: Attrs) -> Run {
    let (flags, operands) = shell.flags(args, "aAfnp")?;
    let kind = attributes(|letter| flags.has(letter)) & Attrs::ARRAY;
    let (on, off) =
        if flags.has(b'n') { (Attrs::empty(), attribute & Attrs::EXPORT) } else { (attribute, Attrs::empty()) };
    if flags.has(b'f') {
        return declare_functions(shell, &flags, operands, on, off);
    }
    if operands.is_empty() {
        return list(shell, |var| var.attrs.contains(attribute | kind));
    }
    let status = apply(shell, operands, Request { on: on | kind, off, place: Place::Visible, inherit: false })?;
    if status != 0
        && shell.options.has(Opt::Posix)
        && operands.iter().any(|operand| split_assignment(operand).is_some())
    {
        Err(Flow::Exit(status))
    } else {
        Ok(status)
    }
}

fn list(shell: &mut Shell<'_>, wanted: impl Fn(&Var) -> bool) -> Run {
    let keyword =
        Some(shell.builtin).filter(|name| shell.options.has(Opt::Posix) && matches!(*name, "export" | "readonly"));
    let mut out = Vec::new();
    for name in shell.vars.sorted_names() {
        let Some(var) = shell.var_to_print(&name)?.filter(|var| wanted(var)) else { continue };
        if let Some(keyword) = keyword {
            out.extend([keyword.as_bytes(), b" ", &name].concat());
            push_assigned(&mut out, &var.value, push_double_quoted);
        } else {
            push_declaration(&mut out, &name, var, push_double_quoted);
        }
        out.push(b'\n');
    }
    shell.print(&out)
}

fn show(shell: &mut Shell<'_>, operand: &Str) -> Run<bool> {
    let name = Name::new(operand);
    let scope = shell.function_scope.filter(|_| shell.builtin == "local");
    let Some(var) = shell.var_to_print(&name)?.filter(|var| scope.is_none_or(|scope| var.scope == scope)) else {
        return Err(shell.fail(format_args!("{name}: not found")));
    };
    let mut out = Vec::new();
    push_declaration(&mut out, &name, var, push_double_quoted);
    out.push(b'\n');
    Ok(shell.print(&out)? == 0)
}

fn declare_functions(shell: &mut Shell<'_>, flags: &Flags, operands: &[Str], on: Attrs, off: Attrs) -> Run {
    if !operands.is_empty() && !(on | off).is_empty() {
        return shell.for_each_operand(operands, |shell, name| {
            let Some(function) = Arc::make_mut(&mut shell.functions).get_mut(name) else {
                return Err(shell.fail(format_args!("{name}: not a function")));
            };
            function.attrs = (function.attrs | on) - (off - Attrs::READONLY);
            shell.vars.exports_changed = true;
            Ok(true)
        });
    }
    let names = if operands.is_empty() { shell.function_names() } else { operands.to_vec() };
    shell.for_each_operand(&names, |shell, name| {
        if name.contains(&b'=') && !shell.functions.contains_key(name) {
            return Err(shell.fail("cannot use `-f' to make functions"));
        }
        let Some(function) = shell.functions.get(name) else {
            return if flags.has(b'p') { Err(shell.fail(format_args!("{name}: not found"))) } else { Ok(false) };
        };
        let declaration = [b"declare -f", &function.attrs.letters()[..], b" ", name, b"\n"].concat();
        let listed = operands.is_empty() || flags.has(b'p');
        let out = if !function.attrs.contains(on) {
            Vec::new()
        } else if !flags.has(b'F') {
            let attributes = if listed && !function.attrs.is_empty() { &declaration[..] } else { b"" };
            [&print::function(name, &function.code.body)[..], b"\n", attributes].concat()
        } else if listed {
            declaration
        } else if shell.options.has(Opt::ExtDebug) {
            format!("{name} {} {}\n", function.code.line, function.source).into_bytes()
        } else {
            [name, &b"\n"[..]].concat()
        };
        Ok(shell.print(&out)? == 0)
    })
}

fn apply(shell: &mut Shell<'_>, operands: &[Str], request: Request) -> Run {
    let mut literals = std::mem::take(&mut shell.array_arguments).into_iter().peekable();
    let mut remaining = operands.len();
    shell.for_each_operand(operands, |shell, operand| {
        remaining -= 1;
        let literal = literals.next_if(|literal| literal.from_end == remaining);
        declare_one(shell, operand, literal, request)
    })
}

fn declare_one(
    shell: &mut Shell<'_>,
    operand: &Str,
    literal: Option<ArrayArgument>,
    mut request: Request,
) -> Run<bool> {
    if operand == "-" && shell.builtin == "local" {
        shell.saved_options = shell.saved_options.or(Some(shell.options));
        return Ok(true);
    }
    let split = split_assignment(operand);
    let (target_end, value_start) = split.unwrap_or((operand.len(), operand.len()));
    let only_marks = matches!(shell.builtin, "export" | "readonly");
    let reference = Reference::parse(&operand[..target_end]).filter(|found| !only_marks || found.subscript.is_none());
    let Some(mut reference) = reference else {
        return Err(shell.fail(format_args!("`{operand}': not a valid identifier")));
    };
    let append = literal.as_ref().map_or(value_start - target_end == 2, |literal| literal.append);
    if only_marks && split.is_some() && shell.options.has(Opt::XTrace) {
        shell.trace_assignment(&[&operand[..value_start]], &operand[value_start..])?;
    }
    let given = match (literal, split) {
        (Some(literal), _) => Given::Items(literal.items),
        (None, Some(_)) => Given::Text(Str::new(&operand[value_start..])),
        (None, None) => Given::Nothing,
    };
    if only_marks && matches!(given, Given::Nothing) {
        request.on -= Attrs::ARRAY;
        if request.on.is_empty() && shell.vars.get(&reference.name).is_none() {
            return Ok(true);
        }
    }
    if request.on.contains(Attrs::NAMEREF) {
        check_nameref(shell, &reference, &given, request)?;
    }
    let mut scope = scope_for(shell, &reference.name, request);
    let is_nameref = shell.vars.get_in(&reference.name, scope).is_some_and(|var| var.attrs.contains(Attrs::NAMEREF));
    if is_nameref && !(request.on | request.off).contains(Attrs::NAMEREF) {
        let Some(target) = shell.resolve(&reference.name) else { return Ok(false) };
        reference = Reference { name: target.name, subscript: target.subscript.or(reference.subscript) };
        scope = shell.scope_of(&reference.name);
    }
    set_attributes(shell, &reference, scope, &given, request)?;
    let stored = assign(shell, &reference, scope, given, append, only_marks && !request.on.intersects(Attrs::ARRAY))?;
    if stored && request.on.contains(Attrs::READONLY) {
        shell.vars.bind(&reference.name, scope).attrs |= Attrs::READONLY;
    }
    Ok(stored)
}

fn scope_for(shell: &Shell<'_>, name: &Name, request: Request) -> u32 {
    match request.place {
        // `name=value eval 'local name'` makes the temporary binding the local one.
        Place::Local(scope) => {
            let own = |var: &&Var| shell.has_temporaries && var.scope == shell.vars.depth();
            shell.vars.bindings(name).find(|var| !own(var)).map_or(scope, |var| var.scope.max(scope))
        }
        Place::Global => 0,
        Place::Visible => shell.scope_of(name),
    }
}

fn check_nameref(shell: &mut Shell<'_>, reference: &Reference, given: &Given, request: Request) -> Run<()> {
    let name = &reference.name;
    let existing = shell.vars.get_in(name, scope_for(shell, name, request)).cloned().unwrap_or_default();
    if reference.subscript.is_some() || existing.attrs.intersects(Attrs::ARRAY) {
        return Err(shell.fail(format_args!("{name}: reference variable cannot be an array")));
    }
    let Some(target) = (if let Given::Text(text) = given { Some(text.clone()) } else { existing.value.scalar() })
    else {
        return Ok(());
    };
    match Reference::parse(&target) {
        None if target.is_empty() => Err(shell.fail("`': not a valid identifier")),
        None => Err(shell.fail(format_args!("`{target}': invalid variable name for name reference"))),
        Some(target) if target.name != *name => Ok(()),
        Some(_) if shell.function_scope.is_none() => {
            Err(shell.fail(format_args!("{name}: nameref variable self references not allowed")))
        }
        Some(_) => {
            shell.complain(format_args!("warning: {name}: circular name reference"));
            Ok(())
        }
    }
}

/// What a new local starts as.
fn new_local(shell: &mut Shell<'_>, name: &Name, scope: u32, request: Request) -> Run<Var> {
    Ok(match shell.vars.get(name) {
        Some(outer) if outer.attrs.contains(Attrs::READONLY) && outer.scope == 0 => {
            return Err(shell.fail(format_args!("{name}: readonly variable")));
        }
        Some(outer) if request.inherit || outer.attrs.contains(Attrs::TEMPORARY) => {
            let dropped = Attrs::TEMPORARY | Attrs::PROPAGATE | Attrs::NAMEREF | Attrs::DYNAMIC;
            Var { value: outer.value.clone(), attrs: outer.attrs - dropped, scope }
        }
        outer => {
            Var { value: Value::Unset, attrs: outer.map_or(Attrs::empty(), |outer| outer.attrs & Attrs::EXPORT), scope }
        }
    })
}

fn set_attributes(
    shell: &mut Shell<'_>,
    reference: &Reference,
    scope: u32,
    given: &Given,
    request: Request,
) -> Run<()> {
    let (name, Request { mut on, mut off, .. }) = (&reference.name, request);
    let existing = shell.vars.get_in(name, scope).map(|var| var.attrs);
    let attrs = existing.unwrap_or_default();
    if reference.subscript.is_some() && !(attrs | on).contains(Attrs::ASSOC) {
        on |= Attrs::INDEXED;
    }
    let problem =
        if attrs.contains(Attrs::READONLY) && (off.contains(Attrs::READONLY) || !matches!(given, Given::Nothing)) {
            Some("readonly variable")
        } else if attrs.intersects(off & Attrs::ARRAY) {
            Some("cannot destroy array variables in this way")
        } else if on.contains(Attrs::ASSOC) && attrs.contains(Attrs::INDEXED) {
            Some("cannot convert indexed to associative array")
        } else if on.contains(Attrs::INDEXED) && attrs.contains(Attrs::ASSOC) {
            Some("cannot convert associative to indexed array")
        } else {
            None
        };
    if let Some(problem) = problem {
        return Err(shell.fail(format_args!("{name}: {problem}")));
    }
    let fresh = if existing.is_none() && scope > 0 { Some(new_local(shell, name, scope, request)?) } else { None };
    if on.intersects(Attrs::CASE) {
        off |= if (on & Attrs::CASE).iter().count() > 1 { Attrs::CASE } else { Attrs::CASE - on };
    }
    if matches!(request.place, Place::Local(_)) {
        off |= Attrs::TEMPORARY;
    } else if attrs.contains(Attrs::TEMPORARY) && on.intersects(Attrs::EXPORT | Attrs::READONLY) {
        on |= Attrs::PROPAGATE;
    }
    shell.vars.exports_changed |= on.contains(Attrs::EXPORT);
    let var = shell.vars.bind(name, scope);
    if let Some(fresh) = fresh {
        *var = fresh;
    }
    if on.contains(Attrs::ASSOC) {
        on -= Attrs::INDEXED;
    }
    var.attrs = (var.attrs | (on - Attrs::READONLY)) - off;
    match var.value {
        Value::Text(_) | Value::Int(_) if on.contains(Attrs::ASSOC) => drop(var.make_associative()),
        Value::Text(_) | Value::Int(_) if on.contains(Attrs::INDEXED) => drop(var.make_indexed()),
        _ => {}
    }
    Ok(())
}

/// With `verbatim`, text in parentheses is never taken for an array literal.
fn assign(
    shell: &mut Shell<'_>,
    reference: &Reference,
    scope: u32,
    given: Given,
    append: bool,
    verbatim: bool,
) -> Run<bool> {
    let name = &reference.name;
    let attrs = |shell: &Shell| shell.vars.get_in(name, scope).map_or(Attrs::empty(), |var| var.attrs);
    match (given, &reference.subscript) {
        (Given::Nothing, _) => Ok(true),
        (Given::Items(_), Some(subscript)) => {
            Err(shell.abandon(format_args!("{name}[{subscript}]: cannot assign list to array member")))
        }
        (Given::Items(items), None) => shell.store_array(name, scope, items, append),
        (Given::Text(text), Some(subscript)) => {
            let key = shell.key_from_text(name, subscript)?;
            shell.store(name, scope, Some(&key), text, append)
        }
        (Given::Text(text), None)
            if text.starts_with(b"(") && text.ends_with(b")") && !verbatim && attrs(shell).intersects(Attrs::ARRAY) =>
        {
            let parsed = Parser::new(&text, shell.line, shell.dialect()).array_literal();
            let items = parsed.map_err(|error| shell.fail(error.message))?;
            let items = shell.expand_items(&items, attrs(shell).contains(Attrs::ASSOC))?;
            shell.store_array(name, scope, items, append)
        }
        (Given::Text(text), None) => shell.store(name, scope, None, text, append),
    }
}

pub fn unset(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let (flags, operands) = shell.flags(args, "fnv")?;
    if flags.has(b'f') && flags.has(b'v') {
        return Err(shell.fail("cannot simultaneously unset a function and a variable"));
    }
    shell.for_each_operand(operands, |shell, operand| {
        let reference = Reference::parse(operand).filter(|_| !flags.has(b'f'));
        match reference {
            None if flags.has(b'v') => Err(shell.fail(format_args!("`{operand}': not a valid identifier"))),
            Some(reference) if flags.has(b'n') => {
                Ok(!shell.attrs(&reference.name).contains(Attrs::NAMEREF) || shell.unset(&reference.name))
            }
            Some(reference) if flags.has(b'v') || shell.vars.get(&reference.name).is_some() => {
                unset_variable(shell, reference)
            }
            _ => unset_function(shell, operand),
        }
    })
}

fn unset_variable(shell: &mut Shell<'_>, reference: Reference) -> Run<bool> {
    let Some(target) = shell.resolve(&reference.name) else { return Ok(shell.unset(&reference.name)) };
    let target = Reference { name: target.name, subscript: reference.subscript.or(target.subscript) };
    let name = &target.name;
    match &target.subscript {
        None => Ok(shell.unset(name)),
        Some(_) if target.is_whole_array() && shell.attrs(name).contains(Attrs::INDEXED) => {
            shell.assign_list(name, Vec::new())
        }
        Some(_) if target.is_whole_array() && !shell.is_associative(name) => {
            Err(shell.fail(format_args!("{name}: not an array variable")))
        }
        Some(subscript) => {
            let key = shell.key_from_text(name, subscript)?;
            Ok(shell.unset_element(name, &key))
        }
    }
}

fn unset_function(shell: &mut Shell<'_>, name: &Str) -> Run<bool> {
    match shell.functions.get(name).map(|function| function.attrs) {
        Some(attrs) if attrs.contains(Attrs::READONLY) => {
            return Err(shell.fail(format_args!("{name}: cannot unset: readonly function")));
        }
        Some(attrs) => {
            Arc::make_mut(&mut shell.functions).remove(name);
            shell.vars.exports_changed |= attrs.contains(Attrs::EXPORT);
        }
        None => {}
    }
    Ok(true)
}
