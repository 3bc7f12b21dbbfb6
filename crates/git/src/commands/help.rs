//! `help`, `version` and `var`.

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
        [b"GIT_PAGER"] => Some(cat!("cat")),
        [b"GIT_DEFAULT_BRANCH"] => Some(cat!(super::init::default_branch(repo))),
        _ => return Err(args.misuse(b"unknown variable")),
    };
    let Some(value) = value else { return Ok(1) };
    say!(repo, value);
    Ok(0)
}
