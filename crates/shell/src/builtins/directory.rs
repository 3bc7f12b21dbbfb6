//! `cd`, `pwd` and the directory stack.

use std::sync::Arc;

use bstr::ByteSlice;
use sunaba_process::Errno;
use sunaba_vfs::path;

use super::flags::Flags;
use crate::options::Opt;
use crate::shell::{Run, Shell};
use crate::string::{Str, parse_integer};
use crate::vars::{Indexed, Name, name};

impl Shell<'_> {
    /// The directory stack, the working directory first.
    pub fn directories(&self) -> Vec<Str> {
        std::iter::once(&self.directory).chain(&self.extras.directory_stack).cloned().collect()
    }

    /// Takes an assignment to `DIRSTACK`, which can change the entries below the working directory but not their number.
    pub fn restack(&mut self, entries: &Indexed) {
        for (index, directory) in (1..).zip(&mut Arc::make_mut(&mut self.extras).directory_stack) {
            entries.get(index).into_iter().for_each(|entry| directory.clone_from(entry));
        }
    }

    /// The index that `N`, `+N` or `-N` names in [`Shell::directories`].
    pub fn stack_position(&self, text: &[u8]) -> Option<usize> {
        let distance = usize::try_from(parse_integer(text)?.unsigned_abs()).ok()?;
        let from_top = self.extras.directory_stack.len().checked_sub(distance)?;
        Some(if text.starts_with(b"-") { from_top } else { distance })
    }

    fn is_physical(&self, flags: &Flags) -> bool {
        flags.last_of(b"LP").map_or(self.running.standalone || self.options.has(Opt::Physical), |letter| letter == b'P')
    }

    /// `target` with `..` removed as text, provided that what it cancels is a directory.
    fn logical_path(&self, target: &[u8]) -> Option<Vec<u8>> {
        let whole = path::join(&self.directory, target);
        let is_directory =
            |end| self.process.fs().metadata(&path::normalize(b"/", &whole[..end])).is_ok_and(|file| file.is_dir());
        let cancelled = whole.find_iter("/..").filter(|at| matches!(whole.get(at + 3), None | Some(b'/')));
        // The working directory may have been removed, and `cd ..` is the way out.
        let cancelled = cancelled.filter(|at| whole[..*at] != *self.directory);
        let root: &[u8] = if whole.starts_with(b"//") && !whole.starts_with(b"///") { b"/" } else { b"" };
        cancelled.into_iter().all(is_directory).then(|| [root, &path::normalize(b"/", &whole)].concat())
    }

    fn enter(&mut self, target: &[u8], physical: bool) -> Result<(), Errno> {
        let logical = self.logical_path(target).filter(|logical| !physical && self.process.chdir(logical).is_ok());
        self.directory = match logical {
            Some(logical) => logical.into(),
            None => self.process.chdir(target).map(|()| Str::new(self.process.cwd()))?,
        };
        Ok(())
    }

    /// Changes directory as `cd` does. Says whether `CDPATH` or a variable led somewhere that should be shown.
    fn change_directory(&mut self, target: &Str, physical: bool) -> Run<bool> {
        let previous = self.setting(name!("PWD")).unwrap_or_else(|| self.directory.clone());
        let searchable =
            !path::is_absolute(target) && !matches!(path::components(target).next(), None | Some(b"." | b".."));
        let search_path = self.setting(name!("CDPATH")).filter(|_| searchable);
        let mut bases = search_path.iter().flat_map(|bases| bases.split_str(":"));
        let surprising = match bases.find(|base| self.enter(&path::join(base, target), physical).is_ok()) {
            Some(base) => !base.is_empty(),
            None => match self.enter(if target.is_empty() { b"." } else { target }, physical) {
                Ok(()) => false,
                Err(errno) => {
                    let variable = Name::parse(target).filter(|_| self.options.has(Opt::CdableVars));
                    let named = variable
                        .and_then(|name| self.setting(&name))
                        .filter(|named| self.enter(named, physical).is_ok());
                    named.map(|_| true).ok_or_else(|| self.fail(format_args!("{target}: {errno}")))?
                }
            },
        };
        self.set(name!("OLDPWD"), previous)?;
        self.set(name!("PWD"), self.directory.clone())?;
        Ok(surprising)
    }

    fn directory_in(&mut self, name: &Name) -> Run<Str> {
        self.setting(name).ok_or_else(|| self.fail(format_args!("{name} not set")))
    }
}

pub fn cd(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let (flags, operands) = shell.flags(args, "LPe")?;
    let (target, shown) = match operands {
        [] => (shell.directory_in(name!("HOME"))?, false),
        [dash] if dash == "-" => (shell.directory_in(name!("OLDPWD"))?, true),
        [target] => (target.clone(), false),
        _ => return Err(shell.fail("too many arguments")),
    };
    let surprising = shell.change_directory(&target, shell.is_physical(&flags))?;
    shell.print_lines((shown || surprising).then(|| shell.directory.clone()))
}

pub fn pwd(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let shorten = |arg: &Str| match &arg[..] {
        b"--logical" if shell.running.standalone => "-L".into(),
        b"--physical" if shell.running.standalone => "-P".into(),
        _ => arg.clone(),
    };
    let args: Vec<Str> = args.iter().map(shorten).collect();
    let (flags, _) = shell.flags(&args, "LP")?;
    let is_physical = if shell.running.standalone {
        let is_posix = shell.process.env.get("POSIXLY_CORRECT").is_some();
        flags.last_of(b"LP").map_or(!is_posix, |letter| letter == b'P')
            || sunaba_vfs::path::components(&shell.directory).any(|name| matches!(name, b"." | b".."))
    } else {
        shell.is_physical(&flags)
    };
    if is_physical && let Err(errno) = shell.process.fs().metadata(shell.process.cwd()) {
        return shell.failed_call("error retrieving current directory", errno);
    }
    shell.print_lines([if is_physical { Str::new(shell.process.cwd()) } else { shell.directory.clone() }])
}

/// The arguments of `pushd`, `popd` and `dirs`, where `-N` is not an option.
struct StackArguments<'a> {
    flags: Flags,
    position: Option<usize>,
    rest: Vec<&'a Str>,
}

fn stack_arguments<'a>(shell: &mut Shell<'_>, args: &'a [Str], spec: &str) -> Run<StackArguments<'a>> {
    let (mut options, mut position, mut rest) = (Vec::new(), None, Vec::new());
    let mut args = args.iter();
    while let Some(arg) = args.next() {
        match arg[..] {
            [b'-', b'-'] => rest.extend(&mut args),
            [b'-', letter] if spec.as_bytes().contains(&letter) => options.push(arg.clone()),
            [b'+' | b'-', _, ..] if parse_integer(arg).is_none() => {
                return Err(shell.misuse(format_args!("{arg}: invalid number")));
            }
            [b'+' | b'-', _, ..] => {
                let empty = shell.extras.directory_stack.is_empty();
                let problem = if empty {
                    "directory stack empty".into()
                } else {
                    format!("{arg}: directory stack index out of range")
                };
                position = Some(shell.stack_position(arg).ok_or_else(|| shell.fail(problem))?);
            }
            _ => rest.push(arg),
        }
    }
    Ok(StackArguments { flags: shell.flags(&options, spec)?.0, position, rest })
}

/// Makes `directories` the stack, entering its top unless `stay`.
fn install(shell: &mut Shell<'_>, mut directories: Vec<Str>, stay: bool) -> Run {
    let top = directories.remove(0);
    if !stay {
        shell.change_directory(&top, shell.options.has(Opt::Physical))?;
    }
    Arc::make_mut(&mut shell.extras).directory_stack = directories;
    dirs(shell, &[])
}

pub fn pushd(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let StackArguments { flags, position, rest } = stack_arguments(shell, args, "n")?;
    let (mut directories, stay) = (shell.directories(), flags.has(b'n'));
    match (position, &rest[..]) {
        (Some(position), _) => directories.rotate_left(position),
        (None, []) if directories.len() < 2 => return Err(shell.fail("no other directory")),
        (None, []) => directories.swap(0, 1),
        (None, [dash]) if *dash == "-" => {
            directories.insert(0, shell.directory_in(name!("OLDPWD"))?);
            shell.print_lines(directories.first())?;
        }
        (None, [target]) => directories.insert(stay.into(), (*target).clone()),
        _ => return Err(shell.fail("too many arguments")),
    }
    if stay && position.is_some() {
        Arc::make_mut(&mut shell.extras).directory_stack = directories.split_off(1);
        return Ok(0);
    }
    install(shell, directories, stay)
}

pub fn popd(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let StackArguments { flags, position, rest } = stack_arguments(shell, args, "n")?;
    if let Some(extra) = rest.first() {
        return Err(shell.misuse(format_args!("{extra}: invalid argument")));
    }
    let mut directories = shell.directories();
    if directories.len() < 2 {
        return Err(shell.fail("directory stack empty"));
    }
    let position = position.unwrap_or(0).max(flags.has(b'n').into());
    directories.remove(position);
    install(shell, directories, position > 0)
}

pub fn dirs(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let StackArguments { flags, position, rest } = stack_arguments(shell, args, "clpv")?;
    if let Some(extra) = rest.first() {
        return Err(shell.misuse(format_args!("{extra}: invalid option")));
    }
    if flags.has(b'c') {
        Arc::make_mut(&mut shell.extras).directory_stack.clear();
        return Ok(0);
    }
    let mut entries = Vec::new();
    for (index, directory) in
        shell.directories().iter().enumerate().filter(|(index, _)| position.is_none_or(|at| at == *index))
    {
        let number = if flags.has(b'v') { format!("{index:2}  ") } else { String::new() };
        let shown = if flags.has(b'l') { directory.clone() } else { shell.abbreviate_home(directory) };
        entries.push(Str::concat(&[number.as_bytes(), &shown]));
    }
    shell.print_lines([Str::join(&entries, if flags.has(b'p') || flags.has(b'v') { b"\n" } else { b" " })])
}
