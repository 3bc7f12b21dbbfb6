//! `set`, `shopt`, `shift` and `getopts`.

use crate::options::{Opt, SET_OPTIONS, SHOPT_OPTIONS};
use crate::quote::{push_assigned, push_if_needed};
use crate::shell::{Flow, Positional, Run, Shell};
use crate::string::{Str, parse_integer};
use crate::syntax::print;
use crate::vars::{Attrs, Name, Value, name};

pub fn list_variables(shell: &mut Shell<'_>) -> Run {
    let mut out = Vec::new();
    for name in shell.vars.sorted_names() {
        if let Some(var) = shell.var_to_print(&name)?.filter(|var| var.is_set()) {
            out.extend_from_slice(&name);
            push_assigned(&mut out, &var.value, push_if_needed);
            out.push(b'\n');
        }
    }
    for name in shell.function_names().iter().filter(|_| !shell.options.has(Opt::Posix)) {
        out.extend(
            shell
                .defined
                .functions
                .get(name)
                .iter()
                .flat_map(|function| print::function(name, &function.code.body).to_vec()),
        );
        out.push(b'\n');
    }
    shell.print(&out)
}

/// One line of `set -o` or `shopt`; if `reusable`, as the command that restores it.
fn describe(shell: &Shell<'_>, (option, name): (Opt, &str), reusable: bool) -> String {
    let of_set = Opt::named(SET_OPTIONS, name.as_bytes()).is_some();
    match (reusable, of_set, shell.options.has(option)) {
        (false, _, on) => format!("{name:<15}\t{}\n", if on { "on" } else { "off" }),
        (true, true, on) => format!("set {}o {name}\n", if on { '-' } else { '+' }),
        (true, false, on) => format!("shopt -{} {name}\n", if on { 's' } else { 'u' }),
    }
}

pub fn list_options(shell: &mut Shell<'_>, table: &[(Opt, &str)], reusable: bool, state: Option<bool>) -> Run {
    let listed = table.iter().filter(|(option, _)| state.is_none_or(|on| shell.options.has(*option) == on));
    let out: String = listed.map(|entry| describe(shell, *entry, reusable)).collect();
    shell.print(out.as_bytes())
}

impl Shell<'_> {
    pub fn set_option(&mut self, option: Opt, on: bool) {
        self.options.set(option, on);
        match option {
            Opt::Posix if on => self.define(name!("POSIXLY_CORRECT"), Value::Text("y".into()), Attrs::empty()),
            Opt::Posix => drop(self.vars.remove(name!("POSIXLY_CORRECT"))),
            Opt::IgnoreEof if on => self.define(name!("IGNOREEOF"), Value::Int(10), Attrs::empty()),
            Opt::IgnoreEof => drop(self.vars.remove(name!("IGNOREEOF"))),
            _ => {}
        }
        self.vars.exports_changed |= self.exports_options();
    }
}

pub fn set(shell: &mut Shell<'_>, mut args: &[Str]) -> Run {
    if args.is_empty() {
        return list_variables(shell);
    }
    let mut changes = Vec::new();
    let mut listing = None;
    let mut replaces_arguments = false;
    while let Some(arg) = args.first().filter(|arg| matches!(arg.first(), Some(b'-' | b'+'))) {
        args = &args[1..];
        let on = arg[0] == b'-';
        match &arg[..] {
            b"--help" => return Err(shell.show_own_help()),
            b"--" => replaces_arguments = true,
            b"-" => changes.extend([(Opt::XTrace, false), (Opt::Verbose, false)]),
            _ => {
                for &letter in &arg[1..] {
                    match option_for(shell, letter, on, &mut args)? {
                        Some(option) => changes.push((option, on)),
                        None => listing = Some(!on),
                    }
                }
                continue;
            }
        }
        break;
    }
    changes.into_iter().for_each(|(option, on)| shell.set_option(option, on));
    if replaces_arguments || !args.is_empty() {
        shell.positional = Positional::new(args.to_vec(), 0);
    }
    listing.map_or(Ok(0), |reusable| list_options(shell, SET_OPTIONS, reusable, None))
}

/// The option that a letter names; `o` takes the name from `args`, and may have none.
fn option_for(shell: &mut Shell<'_>, letter: u8, on: bool, args: &mut &[Str]) -> Run<Option<Opt>> {
    if letter != b'o' {
        let spelled = Str::new(&[if on { b'-' } else { b'+' }, letter]);
        return Opt::from_letter(letter)
            .map(Some)
            .ok_or_else(|| shell.misuse(format_args!("{spelled}: invalid option")));
    }
    let Some(name) = args.first().filter(|name| !matches!(name.first(), None | Some(b'-' | b'+'))) else {
        return Ok(None);
    };
    *args = &args[1..];
    Opt::named(SET_OPTIONS, name).map(Some).ok_or_else(|| {
        shell.complain(format_args!("{name}: invalid option name"));
        Flow::Status(2)
    })
}

pub fn shopt(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let (flags, names) = shell.flags(args, "opqsu")?;
    if flags.has(b's') && flags.has(b'u') {
        return Err(shell.fail("cannot set and unset shell options simultaneously"));
    }
    let (table, kind) = if flags.has(b'o') { (SET_OPTIONS, "option") } else { (SHOPT_OPTIONS, "shell option") };
    let state = flags.last_of(b"su").map(|letter| letter == b's');
    if names.is_empty() {
        return if flags.has(b'q') { Ok(0) } else { list_options(shell, table, flags.has(b'p'), state) };
    }
    shell.for_each_operand(names, |shell, name| {
        let Some(&entry) = table.iter().find(|(_, known)| name == known) else {
            return Err(shell.fail(format_args!("{name}: invalid {kind} name")));
        };
        match state {
            Some(_) if matches!(entry.0, Opt::LoginShell | Opt::RestrictedShell) => {}
            Some(on) => shell.set_option(entry.0, on),
            None if flags.has(b'q') => {}
            None => drop(shell.print(describe(shell, entry, flags.has(b'p')).as_bytes())?),
        }
        Ok(state.is_some() || shell.options.has(entry.0))
    })
}

pub fn shift(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let count = super::flow::numeric_argument(shell, args)?.unwrap_or(1);
    if usize::try_from(count).is_ok_and(|count| shell.positional.shift(count)) {
        return Ok(0);
    }
    if count < 0 || shell.options.has(Opt::ShiftVerbose) {
        shell.complain(format_args!("{count}: shift count out of range"));
    }
    Ok(1)
}

/// What `getopts` found.
enum Found {
    End,
    Option(u8, Option<Str>),
    Unknown(u8),
    MissingValue(u8),
}

/// Reads the next option of `words`; `index` is `OPTIND`, and `offset` the place within that word.
fn next_option(words: &[Str], spec: &[u8], index: &mut usize, offset: &mut usize) -> Found {
    let Some(word) = words.get(*index - 1) else {
        *index = words.len() + 1;
        return Found::End;
    };
    if !(1..word.len()).contains(offset) {
        *offset = 0;
        if word.len() < 2 || word[0] != b'-' || *word == "--" {
            *index += usize::from(*word == "--");
            return Found::End;
        }
        *offset = 1;
    }
    let (letter, rest) = (word[*offset], &word[*offset + 1..]);
    let known = spec.iter().position(|&known| known == letter && letter != b':');
    let takes_value = known.is_some_and(|at| spec.get(at + 1) == Some(&b':'));
    (*index, *offset) = if rest.is_empty() || takes_value { (*index + 1, 0) } else { (*index, *offset + 1) };
    match words.get(*index - 1) {
        _ if known.is_none() => Found::Unknown(letter),
        _ if !takes_value => Found::Option(letter, None),
        _ if !rest.is_empty() => Found::Option(letter, Some(Str::new(rest))),
        Some(value) => {
            *index += 1;
            Found::Option(letter, Some(value.clone()))
        }
        None => Found::MissingValue(letter),
    }
}

pub fn getopts(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let [spec, variable, explicit @ ..] = shell.operands(args)? else { return Err(shell.usage()) };
    let positional = shell.positional.clone();
    let words = if explicit.is_empty() { &positional[..] } else { explicit };
    let index = shell.setting(name!("OPTIND")).and_then(|text| parse_integer(&text));
    let (mut index, mut offset) = (index.unwrap_or(1).max(1) as usize, shell.getopts_offset);
    let found = next_option(words, spec, &mut index, &mut offset);
    shell.set(name!("OPTIND"), index as i64)?;
    shell.getopts_offset = offset;
    let (status, silent) = (i32::from(matches!(found, Found::End)), spec.starts_with(b":"));
    let mut complain = |problem: &str, letter: u8| {
        if shell.setting(name!("OPTERR")).is_none_or(|text| text != "0") {
            shell.print_error(&[&shell.name[..], b": ", problem.as_bytes(), b" -- ", &[letter, b'\n']].concat());
        }
        (b'?', None)
    };
    let (result, value) = match found {
        Found::End => (b'?', None),
        Found::Option(letter, value) => (letter, value),
        Found::Unknown(letter) if silent => (b'?', Some(Str::new(&[letter]))),
        Found::MissingValue(letter) if silent => (b':', Some(Str::new(&[letter]))),
        Found::Unknown(letter) => complain("illegal option", letter),
        Found::MissingValue(letter) => complain("option requires an argument", letter),
    };
    match value {
        Some(value) => shell.set(name!("OPTARG"), value)?,
        None => drop(shell.unset(name!("OPTARG"))),
    }
    let Some(variable) = Name::parse(variable) else {
        return Err(shell.fail(format_args!("`{variable}': not a valid identifier")));
    };
    Ok(if shell.assign(&variable, Str::new(&[result]), false)? { status } else { 2 })
}
