//! `add`.

use crate::prelude::*;
use crate::work::pathspec::FROM_FILE;
use crate::work::scan::Scanner;
use crate::work::untracked::{Ignores, Listing};

const ADD: Builtin = Builtin {
    name: "add",
    summary: "Stage the contents of files",
    usage: "add [<options>] [--] <pathspec>...",
    needs: Needs::WorkTree,
    options: &[
        FROM_FILE,
        "n|dry-run v|verbose f|force u|update A|all ignore-removal N|intent-to-add renormalize refresh ignore-errors
        ignore-missing chmod= warn-embedded-repo p|patch e|edit",
    ],
    run,
};

pub const COMMANDS: &[Builtin] = &[ADD, Builtin { name: "stage", ..ADD }];

const EMBEDDED: &str = "You've added another git repository inside your current repository.
Clones of the outer repository will not contain the contents of
the embedded repository and will not know how to obtain it.
If you meant to add a submodule, use:

\tgit submodule add <url> PATH

If you added this path by mistake, you can remove it from the
index with:

\tgit rm --cached PATH

See \"git help submodule\" for more information.";

/// The ignored files and directories that were asked for by name, or that hold what was.
fn refused(repo: &Repo, index: &Index, paths: &Pathspec) -> Result<BTreeSet<Vec<u8>>> {
    let (mut ignores, mut scanner, mut found) = (Ignores::standard(repo)?, Scanner::new(repo), BTreeSet::new());
    for pattern in paths.patterns.iter().filter(|pattern| !pattern.excludes && !pattern.path.is_empty()) {
        let named = path::trim_trailing_slashes(&pattern.path);
        for path in ancestors(named).chain([named]) {
            let Some(file) = scanner.stat(path)? else { break };
            if file.is_symlink() && path != named {
                die!("pathspec '", pattern.original, "' is beyond a symbolic link");
            }
            if !index.contains(path) && ignores.ignores(repo, path, file.is_dir())? {
                found.insert(path.to_vec());
                break;
            }
        }
    }
    Ok(found)
}

/// Stages what the editor makes of the patch of all that is not staged.
fn stage_edited(repo: &Repo, paths: &Pathspec) -> Result<u8> {
    let options = crate::diff::options::DiffOptions { patch: true, context: 7, ..Default::default() };
    let patch = options.text(repo, &repo.unstaged_changes(&mut repo.index()?, paths)?)?;
    if repo.edit_state("ADD_EDIT.patch", &patch)?.is_empty() {
        die!("empty patch. aborted");
    }
    let (file, top) = (repo.git_path("ADD_EDIT.patch"), repo.require_work_tree()?);
    let apply = |repo: &Repo| {
        Ok(repo.git(&[&b"apply"[..], b"--recount", b"--cached", &file]).unwrap_or_else(|error| repo.complain(&error)))
    };
    if repo.apart(|process| Ok(process.chdir(top)?), apply)? != 0 {
        die!("could not apply '", file, "'");
    }
    repo.remove_state("ADD_EDIT.patch").map(|()| 0)
}

pub fn report_ignored(repo: &Repo, paths: &BTreeSet<Vec<u8>>) {
    tell!(repo, "The following paths are ignored by one of your .gitignore files:");
    paths.iter().for_each(|path| tell!(repo, path));
    repo.advise("addIgnoredFile", b"Use -f if you really want to add them.");
}

fn run(repo: &Repo, args: &Args) -> Result<u8> {
    let paths = repo.pathspec_from(args, &args.operands())?;
    if args.has("patch") {
        return super::interactive::stage(repo, &paths);
    }
    if args.has("edit") {
        return stage_edited(repo, &paths);
    }
    if args.has("all") && args.has("update") {
        die!("options '-A' and '-u' cannot be used together");
    }
    if args.has("ignore-missing") && !args.has("dry-run") {
        die!("the option '--ignore-missing' requires '--dry-run'");
    }
    if paths.is_empty() && !args.any("all update") {
        tell!(repo, "Nothing specified, nothing added.");
        repo.advise("addEmptyPathspec", b"Maybe you wanted to say 'git add .'?");
        return Ok(0);
    }
    let mode = match args.value("chmod") {
        None => None,
        Some(b"+x") => Some(Mode::Executable),
        Some(b"-x") => Some(Mode::File),
        Some(other) => die!("--chmod param '", other, "' must be either -x or +x"),
    };
    let mut index = repo.lock_index()?;
    let (mut new, mut ignored) = (Vec::new(), BTreeSet::new());
    let tracked = || index.entries.iter().map(|entry| &entry.path[..]);
    if args.has("update") {
        paths.require_matches(repo, tracked()).map_err(|_| Error::Exit(128))?;
    } else if !args.any("renormalize refresh") {
        let mut ignores = if args.has("force") { Ignores::none(repo) } else { Ignores::standard(repo)? };
        new = repo.others(&index, &paths, &mut ignores, Listing::default())?.untracked;
        ignored = refused(repo, &index, &paths)?.into_iter().filter(|_| !args.has("force")).collect();
        for pattern in paths.unmatched(tracked().chain(new.iter().map(Vec::as_slice))) {
            if !args.has("ignore-missing")
                && repo.process.fs().symlink_metadata(&repo.work_path(&pattern.path)).is_err()
            {
                die!("pathspec '", pattern.original, "' did not match any files");
            }
        }
    }
    if !ignored.is_empty() {
        report_ignored(repo, &ignored);
    }

    let (mut updates, mut status) = (Vec::new(), u8::from(!ignored.is_empty()));
    let mut changed: Vec<_> = repo
        .unstaged_changes(&mut index, &paths)?
        .into_iter()
        .map(|change| (change.path, change.old, change.new.exists()))
        .collect();
    if args.has("renormalize") {
        let unstaged = |mode| Version { mode, id: Id::EMPTY_BLOB };
        changed = index
            .entries
            .iter()
            .filter(|entry| entry.stage == 0 && paths.matches(&entry.path))
            .map(|entry| (entry.path.clone(), unstaged(entry.version.mode), true))
            .collect();
    }
    let keeps_removed = args.has("ignore-removal") || args.denies("all");
    changed.retain(|change| !args.has("refresh") && if change.2 { !args.has("intent-to-add") } else { !keeps_removed });
    let mut scanner = Scanner::new(repo);
    for (name, staged, exists) in changed.into_iter().chain(new.into_iter().map(|path| (path, Version::ABSENT, true))) {
        let path = path::trim_trailing_slashes(&name);
        let mut add = || match scanner.stat(path)?.filter(|_| args.has("intent-to-add") && exists) {
            Some(file) => Ok(Entry {
                intent_to_add: true,
                ..Entry::new(path, Version { mode: scanner.mode(&file, Mode::Absent), id: Id::EMPTY_BLOB })
            }),
            None => match scanner.stage(path, staged)? {
                entry if exists && !entry.version.exists() => {
                    fail!(128, "'", name, "' does not have a commit checked out")
                }
                entry => Ok(entry),
            },
        };
        match (!args.has("dry-run")).then(&mut add).transpose() {
            Ok(entry) => updates.extend(entry),
            // A file that cannot be converted ends the command at once.
            Err(Error::Fatal(message)) if !message.starts_with(b"open(") && !message.starts_with(b"unable to") => {
                return Err(Error::Fatal(message));
            }
            Err(error) => {
                tell!(repo, "error: ", error.message(), "\nerror: unable to index file '", name, "'");
                if !args.has("ignore-errors") {
                    die!("adding files failed");
                }
                status = 1;
                continue;
            }
        }
        if args.any("verbose dry-run") {
            say!(repo, if exists { "add '" } else { "remove '" }, name, "'");
        }
        if name != path && !args.denies("warn-embedded-repo") {
            tell!(repo, "warning: adding embedded git repository: ", path);
            repo.advise("addEmbeddedRepo", &EMBEDDED.as_bytes().replace("PATH", path));
        }
    }
    index.update(updates);
    for entry in index
        .entries
        .iter_mut()
        .filter(|entry| mode.is_some() && entry.version.mode.is_regular() && paths.matches(&entry.path))
    {
        entry.version.mode = mode.unwrap_or(entry.version.mode);
    }
    if !args.has("dry-run") {
        index.save(repo)?;
    }
    Ok(status)
}
