//! `help`, `version`, `var` and `hook`.

use crate::prelude::*;

pub const COMMANDS: &[Builtin] = &[
    Builtin {
        name: "help",
        summary: "List the commands, or the options of one",
        usage: "help [<command>]",
        needs: Needs::Nothing,
        options: &["a|all"],
        run: help,
    },
    Builtin {
        name: "version",
        summary: "Show the version",
        usage: "version",
        needs: Needs::Nothing,
        options: &[],
        run: version,
    },
    Builtin {
        name: "var",
        summary: "Show the identity or editor that would be used",
        usage: "var <variable>",
        needs: Needs::Anywhere,
        options: &[],
        run: var,
    },
    Builtin {
        name: "hook",
        summary: "Run a hook",
        usage: "hook run [--ignore-missing] [--to-stdin=<file>] <name> [-- <argument>...]",
        needs: Needs::Repository,
        options: &["ignore-missing to-stdin="],
        run: hook,
    },
];

fn help(repo: &Repo, args: &Args) -> Result<u8> {
    match args.words().first() {
        Some(name) => {
            repo.print(&super::find(name).ok_or_else(|| fatal!("'", name, "' is not a git command here"))?.help())?
        }
        None => repo.print(&crate::launch::overview())?,
    }
    Ok(0)
}

fn version(repo: &Repo, _: &Args) -> Result<u8> {
    say!(repo, "git version 2.47.3");
    Ok(0)
}

fn var(repo: &Repo, args: &Args) -> Result<u8> {
    let value = match args.operands()[..] {
        [b"GIT_AUTHOR_IDENT"] => Some(cat!(repo.author()?)),
        [b"GIT_COMMITTER_IDENT"] => Some(cat!(repo.committer()?)),
        [b"GIT_EDITOR"] => repo.editor(),
        [b"GIT_SEQUENCE_EDITOR"] => repo.sequence_editor(),
        [b"GIT_SHELL_PATH"] => Some(cat!("/bin/sh")),
        [b"GIT_PAGER"] => Some(cat!("cat")),
        [b"GIT_DEFAULT_BRANCH"] => Some(cat!(super::init::default_branch(repo))),
        _ => return Err(args.misuse(b"unknown variable")),
    };
    let Some(value) = value else { return Ok(1) };
    say!(repo, value);
    Ok(0)
}

fn hook(repo: &Repo, args: &Args) -> Result<u8> {
    let [b"run", name, ref rest @ ..] = args.operands()[..] else {
        return Err(args.misuse(b"need a subcommand and a hook"));
    };
    if !repo.has_hook(&string(name)) {
        return if args.has("ignore-missing") {
            Ok(0)
        } else {
            Err(Error::Failed(1, cat!("cannot find a hook named ", name)))
        };
    }
    let input = args.value("to-stdin").map_or(Ok(Vec::new()), |file| repo.read_input(file))?;
    let words = [repo.hook_path(&string(name))].into_iter().chain(rest.iter().map(|word| word.to_vec()));
    let output = repo.process.descriptor(2).ok().cloned();
    repo.run_program(words.collect(), crate::programs::Run { input: Some(&input), output, env: &[] })
}
