//! What `declare` and its kin do to one variable.

use super::{Place, Request};
use crate::exec::ArrayArgument;
use crate::options::Opt;
use crate::shell::{Flow, Run, Shell};
use crate::string::Str;
use crate::syntax::{Parser, split_assignment};
use crate::vars::{Attrs, Item, Name, Reference, Value, Var};

enum Given {
    Nothing,
    Text(Str),
    Items(Vec<Item>),
}

pub(super) fn apply(shell: &mut Shell<'_>, operands: &[Str], request: Request) -> Run {
    let mut literals = std::mem::take(&mut shell.running.array_arguments).into_iter().peekable();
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
        shell.calls.saved_options = shell.calls.saved_options.or(Some(shell.options));
        return Ok(true);
    }
    let split = split_assignment(operand);
    let (target_end, value_start) = split.unwrap_or((operand.len(), operand.len()));
    let only_marks = matches!(shell.builtin, "export" | "readonly");
    let reference = Reference::parse(&operand[..target_end]).filter(|found| !only_marks || found.subscript.is_none());
    let Some(reference) = reference else {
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
        check_nameref(shell, &reference, &given, append, request)?;
    }
    let Some(Chosen { reference, scope, through }) = choose(shell, reference, &given, request)? else {
        return Ok(true);
    };
    let name = &reference.name;
    if only_marks && let Some(subscript) = &reference.subscript {
        shell.complain(format_args!("`{name}[{subscript}]': not a valid identifier"));
        return Ok(true);
    }
    // With `-a` or `-A`, text in parentheses fills the whole array, whatever subscript was given.
    let fills = request.on.intersects(Attrs::ARRAY)
        && matches!(&given, Given::Text(text) if text.starts_with(b"(") && text.ends_with(b")"));
    let reference = Reference { name: name.clone(), subscript: reference.subscript.clone().filter(|_| !fills) };
    let is_new = shell.vars.get_in(name, scope).is_none();
    set_attributes(shell, &reference, scope, &given, request)?;
    let stored = assign(shell, &reference, scope, given, append, only_marks && !request.on.intersects(Attrs::ARRAY))?;
    if stored && request.on.contains(Attrs::READONLY) {
        shell.vars.bind(name, scope).attrs |= Attrs::READONLY;
    } else if !stored && is_new && scope == shell.scope_of(name) && request.on.contains(Attrs::NAMEREF) {
        shell.vars.remove(name);
    }
    if let Some(nameref) = through.and_then(|nameref| shell.vars.get_mut(&nameref)) {
        nameref.attrs -= request.off - Attrs::READONLY;
    }
    Ok(stored)
}

/// The variable that an operand comes to mean.
struct Chosen {
    reference: Reference,
    scope: u32,
    /// The nameref that led there, if it is to lose attributes too.
    through: Option<Name>,
}

/// Follows a nameref, unless the request is about the nameref itself. Gives nothing if there is no more to do.
fn choose(shell: &mut Shell<'_>, reference: Reference, given: &Given, request: Request) -> Run<Option<Chosen>> {
    let (name, scope) = (reference.name.clone(), scope_for(shell, &reference.name, request));
    let own = shell.vars.get_in(&name, scope).filter(|var| var.attrs.contains(Attrs::NAMEREF));
    let (is_local, drops_nameref) = (matches!(request.place, Place::Local(_)), request.off.contains(Attrs::NAMEREF));
    if drops_nameref && own.is_some_and(|var| var.is_set() && var.attrs.contains(Attrs::READONLY)) {
        return Err(shell.fail(format_args!("{name}: readonly variable")));
    }
    let assigns = !matches!(given, Given::Nothing);
    let is_itself = own.is_none()
        || request.on.contains(Attrs::NAMEREF)
        || if is_local { drops_nameref } else { !drops_nameref && assigns && reference.subscript.is_some() };
    if is_itself {
        return Ok(Some(Chosen { reference, scope, through: None }));
    }
    let last = shell.last_nameref(&name);
    if request.off == Attrs::NAMEREF && request.on.is_empty() && !assigns {
        shell.vars.get_mut(&last).into_iter().for_each(|var| var.attrs -= Attrs::NAMEREF);
        return Ok(None);
    }
    let target = shell.resolve(&name).ok_or(Flow::Status(1))?;
    // A local nameref brings its target into the function, unless that is an element of an outer array.
    let scope = if request.place == Place::Global || (is_local && target.subscript.is_none()) {
        scope_for(shell, &target.name, request)
    } else {
        shell.scope_of(&target.name)
    };
    let reference = Reference { name: target.name, subscript: target.subscript.or(reference.subscript) };
    Ok(Some(Chosen { reference, scope, through: (!is_local).then_some(last) }))
}

fn scope_for(shell: &Shell<'_>, name: &Name, request: Request) -> u32 {
    match request.place {
        // `name=value eval 'local name'` makes the temporary binding the local one.
        Place::Local(scope) => {
            let own = |var: &&Var| shell.running.has_temporaries && var.scope == shell.vars.depth();
            shell.vars.bindings(name).find(|var| !own(var)).map_or(scope, |var| var.scope.max(scope))
        }
        Place::Global => 0,
        Place::Visible => shell.scope_of(name),
    }
}

fn check_nameref(
    shell: &mut Shell<'_>,
    reference: &Reference,
    given: &Given,
    append: bool,
    request: Request,
) -> Run<()> {
    let name = &reference.name;
    let existing = shell.vars.get_in(name, scope_for(shell, name, request)).cloned().unwrap_or_default();
    if reference.subscript.is_some() || existing.attrs.intersects(Attrs::ARRAY) {
        return Err(shell.fail(format_args!("{name}: reference variable cannot be an array")));
    }
    if existing.attrs.contains(Attrs::READONLY) && !existing.attrs.contains(Attrs::NAMEREF) {
        return Err(shell.fail(format_args!("{name}: readonly variable")));
    }
    // What an append makes of the target is checked when it is stored.
    let Some(target) = (if append {
        None
    } else if let Given::Text(text) = given {
        Some(text.clone())
    } else {
        existing.value.scalar()
    }) else {
        return Ok(());
    };
    match Reference::parse(&target) {
        None if target.is_empty() => Err(shell.fail("`': not a valid identifier")),
        None => Err(shell.fail(format_args!("`{target}': invalid variable name for name reference"))),
        Some(target) if target.name != *name => Ok(()),
        Some(_) if shell.calls.function_scope.is_none() => {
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
    let fresh = if existing.is_none() && scope > 0 { Some(new_local(shell, name, scope, request)?) } else { None };
    let attrs = existing.or(fresh.as_ref().map(|var| var.attrs & Attrs::ARRAY)).unwrap_or_default();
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
    if on.contains(Attrs::NAMEREF) {
        off |= (Attrs::INTEGER | Attrs::CASE) - on;
    }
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
    if on.intersects(Attrs::ARRAY) {
        var.value = if var.attrs.contains(Attrs::NAMEREF) { Value::Unset } else { std::mem::take(&mut var.value) };
        off |= Attrs::NAMEREF;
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
