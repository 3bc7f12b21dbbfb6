//! `unset`.

use std::sync::Arc;

use crate::shell::{Run, Shell};
use crate::string::Str;
use crate::vars::{Attrs, Reference};

pub fn unset(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let (flags, operands) = shell.flags(args, "fnv")?;
    if flags.has(b'f') && flags.has(b'v') {
        return Err(shell.fail("cannot simultaneously unset a function and a variable"));
    }
    shell.for_each_operand(operands, |shell, operand| {
        let reference = shell.operand_reference(operand, true).filter(|_| !flags.has(b'f'));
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
        None if matches!(&name[..], b"BASH_ARGC" | b"BASH_ARGV" | b"BASH_LINENO" | b"BASH_SOURCE") => {
            Err(shell.fail(format_args!("{name}: cannot unset")))
        }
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
    match shell.defined.functions.get(name).map(|function| function.attrs) {
        Some(attrs) if attrs.contains(Attrs::READONLY) => {
            return Err(shell.fail(format_args!("{name}: cannot unset: readonly function")));
        }
        Some(attrs) => {
            Arc::make_mut(&mut shell.defined.functions).remove(name);
            shell.vars.exports_changed |= attrs.contains(Attrs::EXPORT);
        }
        None => {}
    }
    Ok(true)
}
