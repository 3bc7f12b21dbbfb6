//! What a name means: `type`, `command`, `builtin`, `hash` and `enable`.

use std::sync::Arc;

use sunaba_process::DEFAULT_PATH;
use sunaba_vfs::Access;

use super::table::{BUILTINS, find};
use crate::exec::Then;
use crate::options::Opt;
use crate::shell::{Run, Shell};
use crate::string::Str;
use crate::syntax::{RESERVED_WORDS, print};
use crate::vars::{HASHED_BUCKETS, bucket_of};

enum Meaning {
    Alias(Str),
    Keyword,
    Function(Str),
    Builtin { special: bool },
    File { path: Str, hashed: bool },
}

impl Meaning {
    fn kind(&self) -> &'static str {
        match self {
            Meaning::Alias(_) => "alias",
            Meaning::Keyword => "keyword",
            Meaning::Function(_) => "function",
            Meaning::Builtin { .. } => "builtin",
            Meaning::File { .. } => "file",
        }
    }

    fn sentence(&self, name: &Str) -> Str {
        let pieces: &[&[u8]] = match self {
            Meaning::Alias(text) => &[b"aliased to `", text, b"'"],
            Meaning::Keyword => &[b"a shell keyword"],
            Meaning::Function(definition) => &[b"a function\n", definition],
            Meaning::Builtin { special: true } => &[b"a special shell builtin"],
            Meaning::Builtin { special: false } => &[b"a shell builtin"],
            Meaning::File { path, hashed: true } => &[b"hashed (", path, b")"],
            Meaning::File { path, hashed: false } => &[path],
        };
        Str::concat(&[name, b" is ", &pieces.concat()])
    }
}

/// The meanings of `name` in the order that they apply; of the files, only the first unless `all`.
fn meanings(shell: &mut Shell<'_>, name: &Str, all: bool, search_path: Option<&[u8]>) -> Vec<Meaning> {
    let mut found = Vec::new();
    found.extend(
        shell.defined.aliases.get(name).filter(|_| shell.options.has(Opt::ExpandAliases)).cloned().map(Meaning::Alias),
    );
    found.extend(RESERVED_WORDS.iter().any(|word| name == word).then_some(Meaning::Keyword));
    found.extend(
        shell.defined.functions.get(name).map(|function| Meaning::Function(print::function(name, &function.code.body))),
    );
    let special = |builtin: &super::Builtin| builtin.is_special() && shell.options.has(Opt::Posix);
    found.extend(shell.enabled_builtin(name).map(|builtin| Meaning::Builtin { special: special(builtin) }));
    let paths = if all && !name.contains(&b'/') {
        let own_path = shell.search_path();
        shell.files_on_path(name, &own_path).collect()
    } else {
        shell.count_hit(name);
        Vec::from_iter(shell.find_program(name, search_path, false))
    };
    let fs = shell.process.fs();
    let runnable =
        |path: &Str| fs.access(path, Access::Execute).is_ok() && fs.metadata(path).is_ok_and(|file| !file.is_dir());
    let hashed = !all && search_path.is_none() && shell.defined.hashed.contains_key(name);
    let listed = paths.into_iter().filter(|path| runnable(path) || !(all || name.contains(&b'/')));
    found.extend(listed.map(|path| Meaning::File { path, hashed }));
    found
}

/// `type`
pub fn describe(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let (flags, names) = shell.flags(args, "afptP")?;
    let form = flags.last_of(b"ptP");
    shell.for_each_operand(names, |shell, name| {
        let mut found = meanings(shell, name, flags.has(b'a'), None);
        found.retain(|meaning| match meaning {
            Meaning::File { .. } => true,
            Meaning::Function(_) if flags.has(b'f') => false,
            _ => !flags.has(b'P'),
        });
        found.truncate(if flags.has(b'a') { usize::MAX } else { 1 });
        if found.is_empty() && form.is_none() {
            shell.complain(format_args!("{name}: not found"));
        }
        let lines = found.iter().filter_map(|meaning| match (form, meaning) {
            (None, _) => Some(meaning.sentence(name)),
            (Some(b't'), _) => Some(meaning.kind().into()),
            (_, Meaning::File { path, .. }) => Some(path.clone()),
            _ => None,
        });
        Ok(shell.print_lines(lines)? == 0 && !found.is_empty())
    })
}

pub fn command(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let (flags, words) = shell.flags(args, "pvV")?;
    let search_path = flags.has(b'p').then_some(DEFAULT_PATH);
    let Some(name) = words.first() else { return Ok(0) };
    let Some(form) = flags.last_of(b"vV") else {
        shell.check_stack()?;
        return match shell.enabled_builtin(name) {
            Some(builtin) => {
                let outer = std::mem::replace(&mut shell.running.under_command, true);
                let result = shell.run_builtin(builtin, &words[1..]);
                shell.running.under_command = outer;
                result
            }
            None => shell.run_program(words, search_path, Then::Continue),
        };
    };
    let mut status = 1;
    for name in words {
        let line = match (meanings(shell, name, false, search_path).first(), form) {
            (Some(meaning), b'V') => meaning.sentence(name),
            (Some(Meaning::Alias(text)), _) => super::alias::definition(name, text),
            (Some(Meaning::File { path, .. }), _) => path.clone(),
            (Some(_), _) => name.clone(),
            (None, _) => {
                if form == b'V' {
                    shell.complain(format_args!("{name}: not found"));
                }
                continue;
            }
        };
        status = shell.print_lines([line])?;
    }
    Ok(status)
}

pub fn builtin(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let Some((name, args)) = shell.operands(args)?.split_first() else { return Ok(0) };
    shell.check_stack()?;
    let builtin = shell.enabled_builtin(name).ok_or_else(|| shell.fail(format_args!("{name}: not a shell builtin")))?;
    shell.run_builtin(builtin, args)
}

pub fn hash(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let (flags, names) = shell.flags(args, "dlp:rt")?;
    if !shell.options.has(Opt::HashAll) {
        return Err(shell.fail("hashing disabled"));
    }
    if flags.has(b'r') {
        shell.defined.hashed = Arc::default();
    }
    let reusable = |name: &Str, path: &Str| format!("builtin hash -p {path} {name}");
    if names.is_empty() {
        let mut hashed = Vec::from_iter(shell.defined.hashed.iter().map(|(name, entry)| (name.clone(), entry.clone())));
        hashed.sort_by_key(|entry| bucket_of(&entry.0, HASHED_BUCKETS));
        return match flags.last_of(b"dt") {
            Some(letter) => Err(shell.fail(format_args!("-{}: option requires an argument", letter as char))),
            None if flags.has(b'r') => Ok(0),
            None if flags.has(b'l') => {
                shell.print_lines(hashed.iter().map(|(name, entry)| reusable(name, &entry.path)))
            }
            None if hashed.is_empty() => shell.print(b"hash: hash table empty\n"),
            None => {
                let rows = hashed.iter().map(|(_, entry)| format!("{:4}\t{}", entry.hits, entry.path));
                shell.print_lines(std::iter::once("hits\tcommand".into()).chain(rows))
            }
        };
    }
    shell.for_each_operand(names, |shell, name| {
        let found = if flags.has(b't') {
            let line = shell.defined.hashed.get(name).map(|entry| match names.len() {
                _ if flags.has(b'l') => reusable(name, &entry.path),
                1 => entry.path.to_string(),
                _ => format!("{name}\t{}", entry.path),
            });
            line.is_some() && shell.print_lines(line)? == 0
        } else if let Some(path) = flags.value(b'p') {
            shell.remember_program(name, path.clone());
            true
        } else {
            let forgotten = Arc::make_mut(&mut shell.defined.hashed).remove(name).is_some();
            let is_internal = shell.defined.functions.contains_key(name) || find(name).is_some();
            if flags.has(b'd') { forgotten } else { is_internal || shell.find_program(name, None, true).is_some() }
        };
        if found { Ok(true) } else { Err(shell.fail(format_args!("{name}: not found"))) }
    })
}

pub fn enable(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let (flags, names) = shell.flags(args, "adnpsf:")?;
    if flags.has(b'f') || flags.has(b'd') {
        return Err(shell.fail("dynamic loading not available"));
    }
    if names.is_empty() || flags.has(b'p') {
        let extras = shell.extras.clone();
        let lines = BUILTINS.iter().filter(|builtin| builtin.is_special() || !flags.has(b's')).filter_map(|builtin| {
            let disabled = extras.disabled.contains(&builtin.name);
            (flags.has(b'a') || disabled == flags.has(b'n'))
                .then(|| format!("enable {}{}", if disabled { "-n " } else { "" }, builtin.name))
        });
        return shell.print_lines(lines);
    }
    shell.for_each_operand(names, |shell, name| {
        let builtin = find(name).ok_or_else(|| shell.fail(format_args!("{name}: not a shell builtin")))?;
        let disabled = &mut Arc::make_mut(&mut shell.extras).disabled;
        disabled.retain(|other| *other != builtin.name);
        disabled.extend(flags.has(b'n').then_some(builtin.name));
        Ok(true)
    })
}
