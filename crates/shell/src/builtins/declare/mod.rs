//! `declare`, `typeset`, `local`, `export` and `readonly`: their options and listings.

mod operand;

use std::sync::Arc;

use self::operand::apply;
use super::flags::Flags;
use crate::options::Opt;
use crate::quote::{push_assigned, push_declaration, push_double_quoted};
use crate::shell::{Flow, Run, Shell};
use crate::string::Str;
use crate::syntax::{print, split_assignment};
use crate::vars::{Attrs, Name, Value, Var, identifier_len};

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

fn attributes(has: impl Fn(u8) -> bool) -> Attrs {
    b"aAinrtxclu".iter().filter(|&&letter| has(letter)).filter_map(|&letter| Attrs::from_letter(letter)).collect()
}

pub fn local(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let Some(scope) = shell.calls.function_scope else { return Err(shell.fail("can only be used in a function")) };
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
        _ if name.is_empty() || !shell.running.array_arguments.is_empty() => return false,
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
        return match shell.calls.function_scope.filter(|_| shell.builtin == "local") {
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
    let place = match shell.calls.function_scope {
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
    if status != 0 && shell.errors_are_fatal() && operands.iter().any(|operand| split_assignment(operand).is_some()) {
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
    let scope = shell.calls.function_scope.filter(|_| shell.builtin == "local");
    let Some(var) = shell.var_to_print(&name)?.filter(|var| scope.is_none_or(|scope| var.scope == scope)) else {
        return Err(shell.fail(format_args!("{name}: not found")));
    };
    let mut out = Vec::new();
    push_declaration(&mut out, &name, var, push_double_quoted);
    out.push(b'\n');
    Ok(shell.print(&out)? == 0)
}

fn declare_functions(shell: &mut Shell<'_>, flags: &Flags, operands: &[Str], on: Attrs, off: Attrs) -> Run {
    if let Some(letter) = (on & (Attrs::ARRAY | Attrs::INTEGER | Attrs::NAMEREF)).letters().first() {
        return Err(shell.fail(format_args!("-{}: invalid option", char::from(*letter))));
    }
    if !operands.is_empty() && !(on | off).is_empty() {
        return shell.for_each_operand(operands, |shell, name| {
            let Some(function) = Arc::make_mut(&mut shell.defined.functions).get_mut(name) else {
                return Err(shell.fail(format_args!("{name}: not a function")));
            };
            if on.contains(Attrs::EXPORT) && name.iter().any(|byte| b"/=".contains(byte)) {
                return Err(shell.fail(format_args!("{name}: cannot export")));
            }
            if off.contains(Attrs::READONLY) && function.attrs.contains(Attrs::READONLY) {
                return Err(shell.fail(format_args!("{name}: readonly function")));
            }
            function.attrs = (function.attrs | on) - (off - Attrs::READONLY);
            shell.vars.exports_changed = true;
            Ok(true)
        });
    }
    let names = if operands.is_empty() { shell.function_names() } else { operands.to_vec() };
    shell.for_each_operand(&names, |shell, name| {
        if name.contains(&b'=') && !shell.defined.functions.contains_key(name) {
            return Err(shell.fail("cannot use `-f' to make functions"));
        }
        let Some(function) = shell.defined.functions.get(name) else {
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
