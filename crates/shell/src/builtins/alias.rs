//! `alias` and `unalias`.

use std::sync::Arc;

use bstr::ByteSlice;
use sunaba_text::quote::push_single_quoted;

use crate::options::Opt;
use crate::quote::spelled;
use crate::shell::{Run, Shell};
use crate::string::Str;

pub fn definition(name: &[u8], text: &[u8]) -> Str {
    Str::concat(&[
        b"alias ",
        if name.starts_with(b"-") { b"-- " } else { b"" },
        name,
        b"=",
        &spelled(push_single_quoted, text),
    ])
}

pub fn alias(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let (flags, operands) = shell.flags(args, "p")?;
    let skipped = if shell.options.has(Opt::Posix) && !flags.has(b'p') { "alias ".len() } else { 0 };
    let line = |name: &[u8], text: &Str| Str::new(&definition(name, text)[skipped..]);
    if operands.is_empty() || flags.has(b'p') {
        let aliases = shell.defined.aliases.clone();
        shell.print_lines(aliases.iter().map(|(name, text)| line(name, text)))?;
    }
    shell.for_each_operand(operands, |shell, operand| {
        match operand.split_once_str("=").filter(|(name, _)| !name.is_empty()) {
            Some((name, _)) if name.find_byteset(b" \t\n|&;()<>'\"\\`$/").is_some() => {
                Err(shell.fail(format_args!("`{}': invalid alias name", name.as_bstr())))
            }
            Some((name, text)) => {
                Arc::make_mut(&mut shell.defined.aliases).insert(Str::new(name), Str::new(text));
                Ok(true)
            }
            None => match shell.defined.aliases.get(operand).map(|text| line(operand, text)) {
                Some(line) => Ok(shell.print_lines([line])? == 0),
                None => Err(shell.fail(format_args!("{operand}: not found"))),
            },
        }
    })
}

pub fn unalias(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let (flags, names) = shell.flags(args, "a")?;
    if flags.has(b'a') {
        shell.defined.aliases = Arc::default();
        return Ok(0);
    }
    if names.is_empty() {
        return Err(shell.usage());
    }
    shell.for_each_operand(names, |shell, name| match Arc::make_mut(&mut shell.defined.aliases).remove(name) {
        Some(_) => Ok(true),
        None => Err(shell.fail(format_args!("{name}: not found"))),
    })
}
