//! `compgen`, which scripts use to list names, and `complete` and `compopt`, which only keep records.

use std::sync::Arc;

use bstr::ByteSlice;
use sunaba_process::Signal;
use sunaba_text::glob;

use super::flags::Flags;
use crate::exec::Origin;
use crate::options::{SET_OPTIONS, SHOPT_OPTIONS};
use crate::quote::{push_traced, spelled};
use crate::shell::{Flow, Run, Shell};
use crate::string::Str;
use crate::syntax::RESERVED_WORDS;
use crate::vars::{Attrs, name};

const OPTIONS: &str = "abcdefgjksuvprDEIo:A:G:W:F:C:X:P:S:";
const SETTINGS: [&str; 8] =
    ["bashdefault", "default", "dirnames", "filenames", "noquote", "nosort", "nospace", "plusdirs"];

/// Each action with its own option letter, if it has one, in the order that bash applies them.
const ACTIONS: [(&str, u8); 24] = [
    ("alias", b'a'),
    ("arrayvar", 0),
    ("binding", 0),
    ("builtin", b'b'),
    ("disabled", 0),
    ("enabled", 0),
    ("export", b'e'),
    ("function", 0),
    ("helptopic", 0),
    ("hostname", 0),
    ("job", b'j'),
    ("keyword", b'k'),
    ("running", 0),
    ("setopt", 0),
    ("shopt", 0),
    ("signal", 0),
    ("stopped", 0),
    ("variable", b'v'),
    ("command", b'c'),
    ("file", b'f'),
    ("user", b'u'),
    ("group", b'g'),
    ("service", b's'),
    ("directory", b'd'),
];

fn paths(shell: &mut Shell<'_>, prefix: &[u8], suffix: &[u8]) -> Run<Vec<Str>> {
    let mut pattern = Vec::new();
    glob::push_escaped(&mut pattern, prefix);
    let options = shell.options;
    shell.options.set(crate::options::Opt::DotGlob, true);
    let found = shell.glob(&[&pattern, suffix].concat());
    shell.options = options;
    Ok(found?.iter().map(|path| Str::new(path.strip_suffix(b"/").unwrap_or(path))).collect())
}

fn variables(shell: &mut Shell<'_>, attrs: Attrs) -> Vec<Str> {
    let mut names = shell.vars.sorted_names();
    names.retain(|name| {
        shell.var(name).is_some_and(|var| var.is_set() && (attrs.is_empty() || var.attrs.intersects(attrs)))
    });
    names.iter().map(|name| name.text().clone()).collect()
}

fn candidates(shell: &mut Shell<'_>, action: &str, word: &[u8]) -> Run<Vec<Str>> {
    let builtins = || super::builtin_names().map(Str::from);
    Ok(match action {
        "alias" => shell.defined.aliases.keys().cloned().collect(),
        "arrayvar" => variables(shell, Attrs::ARRAY),
        "export" => variables(shell, Attrs::EXPORT),
        "variable" => variables(shell, Attrs::empty()),
        "builtin" => builtins().collect(),
        "enabled" | "disabled" => {
            builtins().filter(|name| shell.enabled_builtin(name).is_some() == (action == "enabled")).collect()
        }
        "function" => shell.function_names(),
        "helptopic" => super::help::topics().map(|(name, ..)| name.into()).collect(),
        "keyword" => RESERVED_WORDS.map(Str::from).into(),
        "setopt" => SET_OPTIONS.iter().map(|(_, name)| (*name).into()).collect(),
        "shopt" => SHOPT_OPTIONS.iter().map(|(_, name)| (*name).into()).collect(),
        "signal" => Signal::all().map(|signal| format!("SIG{}", signal.name()).into()).collect(),
        "user" | "group" => vec!["root".into(), crate::USER_NAME.into()],
        "hostname" => vec!["localhost".into(), crate::HOST_NAME.into()],
        "file" => paths(shell, word, b"*")?,
        "directory" => paths(shell, word, b"*/")?,
        "command" => {
            let mut all = Vec::new();
            for kind in ["alias", "keyword", "function", "enabled"] {
                all.extend(candidates(shell, kind, word)?);
            }
            for directory in sunaba_process::Process::path_directories(&shell.search_path()) {
                let mut found = paths(shell, &sunaba_vfs::path::join(directory, word), b"*")?;
                found.retain(|path| shell.process.find_program(path, b"").is_ok());
                all.extend(found.iter().map(|path| Str::new(sunaba_vfs::path::basename(path))));
            }
            all
        }
        _ => Vec::new(),
    })
}

fn read_options<'a>(shell: &mut Shell<'_>, args: &'a [Str]) -> Run<(Flags, &'a [Str])> {
    let (flags, operands) = shell.flags(args, OPTIONS)?;
    let action = flags
        .values(b'A')
        .find(|action| !ACTIONS.iter().any(|(known, _)| *action == known))
        .map(|name| (name, "action"));
    let setting =
        flags.values(b'o').find(|setting| !SETTINGS.iter().any(|known| *setting == known)).map(|name| (name, "option"));
    if let Some((name, kind)) = action.or(setting) {
        shell.complain(format_args!("{name}: invalid {kind} name"));
        return Err(Flow::Status(2));
    }
    Ok((flags, operands))
}

pub fn compgen(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let (flags, operands) = read_options(shell, args)?;
    let word = operands.first().cloned().unwrap_or_default();
    let mut found = Vec::new();
    for (action, _) in
        ACTIONS.iter().filter(|(action, letter)| flags.has(*letter) || flags.values(b'A').any(|name| name == action))
    {
        found.extend(candidates(shell, action, &word)?.into_iter().filter(|name| name.starts_with(&word)));
    }
    if let Some(pattern) = flags.value(b'G') {
        found.extend(shell.glob(pattern)?);
    }
    if let Some(list) = flags.value(b'W') {
        found.extend(shell.expand_word_list(list)?.into_iter().filter(|name| name.starts_with(&word)));
    }
    let call = |program: &Str| Str::concat(&[program, b" compgen ", &spelled(push_traced, &word), b" ''"]);
    if let Some(function) = flags.value(b'F') {
        shell.run_text(&call(function), shell.line, Origin::Named("compgen"))?;
        found.extend(shell.value(name!("COMPREPLY")).values());
        shell.unset(name!("COMPREPLY"));
    }
    if let Some(command) = flags.value(b'C') {
        found.extend(shell.substitute_text(&call(command))?.lines().map(Str::new));
    }
    if let Some(filter) = flags.value(b'X') {
        let (pattern, keeps) = filter
            .strip_prefix(b"!")
            .filter(|rest| !rest.starts_with(b"("))
            .map_or((&filter[..], false), |rest| (rest, true));
        let glob = shell.compile_text(pattern.replace("&", &word).into(), shell.match_options())?;
        found.retain(|name| glob.is_match(name) == keeps);
    }
    let affix = |letter| flags.value(letter).map_or(&b""[..], |text| text);
    shell.reserve(found.len().saturating_mul(affix(b'P').len() + affix(b'S').len()))?;
    found.iter_mut().for_each(|name| *name = Str::concat(&[affix(b'P'), name, affix(b'S')]));
    for (setting, action) in [("plusdirs", "directory"), ("dirnames", "directory"), ("default", "file")] {
        if flags.values(b'o').any(|name| name == setting) && (found.is_empty() || setting == "plusdirs") {
            found.extend(candidates(shell, action, &word)?);
        }
    }
    Ok(shell.print_lines(&found)? | i32::from(found.is_empty() && !flags.is_empty()))
}

pub fn complete(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let (flags, names) = read_options(shell, args)?;
    let all: Vec<Str> = shell.extras.completions.keys().cloned().collect();
    let defines = !flags.is_empty() && !flags.has(b'p') && !flags.has(b'r');
    if names.is_empty() && defines {
        return if flags.last_of(b"DEI").is_some() { Ok(0) } else { Err(shell.usage()) };
    }
    let options: Vec<Str> =
        args[..args.len() - names.len()].iter().map(|option| spelled(push_traced, option)).collect();
    let record = shell.join(&options, b" ")?;
    shell.for_each_operand(if names.is_empty() { &all } else { names }, |shell, name| {
        let completions = &mut Arc::make_mut(&mut shell.extras).completions;
        if defines || (flags.is_empty() && !names.is_empty()) {
            completions.insert(name.clone(), record.clone());
            return Ok(true);
        }
        let record = if flags.has(b'r') { completions.remove(name) } else { completions.get(name).cloned() };
        let record = record.ok_or_else(|| shell.fail(format_args!("{name}: no completion specification")))?;
        Ok(flags.has(b'r') || shell.print_lines([Str::concat(&[b"complete ", &record, b" ", name])])? == 0)
    })
}

pub fn compopt(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let (flags, names) = shell.flags(args, "+DEIo:")?;
    if let Some(name) = flags.values(b'o').find(|setting| !SETTINGS.iter().any(|known| *setting == known)) {
        shell.complain(format_args!("{name}: invalid option name"));
        return Ok(2);
    }
    if names.is_empty() {
        return Err(shell.fail("not currently executing completion function"));
    }
    shell.for_each_operand(names, |shell, name| {
        let Some(record) = Arc::make_mut(&mut shell.extras).completions.get_mut(name) else {
            return Err(shell.fail(format_args!("{name}: no completion specification")));
        };
        for setting in flags.values(b'o') {
            let option = [b"-o ", &setting[..], b" "].concat();
            *record = Str::concat(&[if flags.has(b'o') { &option } else { b"" }, &record.replace(&option, "")]);
        }
        Ok(true)
    })
}
