//! `clean`.

use crate::prelude::*;
use crate::work::untracked::{Ignores, Listing};

pub const COMMANDS: &[Builtin] = &[Builtin {
    name: "clean",
    summary: "Remove untracked files",
    usage: "clean [-d] [-f] [-n] [-q] [-e <pattern>] [-x | -X] [--] [<pathspec>...]",
    needs: Needs::WorkTree,
    options: &["q|quiet n|dry-run f|force d e|exclude= x X"],
    run,
}];

/// What to remove for the untracked `path`: all of it, or all around the repositories that it holds.
fn around_repositories(repo: &Repo, path: &[u8], doomed: &mut Vec<Vec<u8>>) -> Result<bool> {
    sunaba_process::stack::check()?;
    let (before, mut is_whole) = (doomed.len(), true);
    if path.ends_with(b"/") {
        // One that cannot be opened may have a newer format, or its git directory outside every mount.
        if repo.nested(path)?.is_some() || Repo::open(&repo.process, &repo.work_path(path)).is_err() {
            return Ok(false);
        }
        for entry in repo.process.fs().read_dir(&repo.work_path(path))? {
            is_whole &= around_repositories(
                repo,
                &cat!(path, entry.name, (entry.kind == sunaba_vfs::FileType::Directory).then_some("/")),
                doomed,
            )?;
        }
    }
    if is_whole && !repo.prefix.starts_with(path) {
        doomed.splice(before.., [path.to_vec()]);
    }
    Ok(is_whole)
}

fn run(repo: &Repo, args: &Args) -> Result<u8> {
    args.exclusive("x X")?;
    if !args.any("force dry-run") && !repo.config().is_off("clean.requireforce") {
        die!("clean.requireForce is true and -f not given: refusing to clean");
    }
    let mut ignores = if args.has("x") { Ignores::none(repo) } else { Ignores::standard(repo)? };
    ignores.add_patterns(&args.values("exclude"));
    let takes_directories = args.has("d") || !args.operands().is_empty();
    let listing = Listing {
        collapses: true,
        keeps_empty: true,
        spares_ignored: takes_directories,
        wants_ignored: takes_directories || args.has("X"),
        as_matched: false,
    };
    let others = repo.others(&repo.index()?, &repo.pathspec_or_here(&args.operands())?, &mut ignores, listing)?;
    let mut doomed = Vec::new();
    for path in if args.has("X") { others.ignored } else { others.untracked } {
        match path.ends_with(b"/") {
            true if !takes_directories => {}
            true if args.count("force") < 2 => _ = around_repositories(repo, &path, &mut doomed)?,
            _ => doomed.push(path),
        }
    }
    let mut status = 0;
    for path in doomed {
        let removed = if args.has("dry-run") {
            Ok(())
        } else {
            repo.process.fs().remove_all(path::trim_trailing_slashes(&repo.work_path(&path)))
        };
        match removed {
            Ok(()) if args.has("quiet") => {}
            Ok(()) => say!(repo, if args.has("dry-run") { "Would remove " } else { "Removing " }, repo.display(&path)),
            Err(errno) => {
                tell!(repo, "warning: failed to remove ", repo.display(&path), ": ", errno);
                status = 1;
            }
        }
    }
    Ok(status)
}
