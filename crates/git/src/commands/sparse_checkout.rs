//! `sparse-checkout`.

use crate::prelude::*;
use crate::work::scan::Scanner;
use crate::work::sparse::Sparse;

pub const COMMANDS: &[Builtin] = &[Builtin {
    name: "sparse-checkout",
    summary: "Keep only some directories in the work tree",
    usage: "sparse-checkout (set | add) [--no-cone] (<directory>... | --stdin)\nsparse-checkout (init | list | reapply | disable)",
    needs: Needs::WorkTree,
    options: &["cone stdin skip-checks no-sparse-index"],
    run,
}];

/// The patterns for whole `directories`, and for the files directly in those above them.
fn cone_patterns(directories: &BTreeSet<Vec<u8>>) -> Vec<u8> {
    let whole: Vec<_> =
        directories.iter().filter(|path| !ancestors(path).any(|above| directories.contains(above))).collect();
    let above: BTreeSet<&[u8]> = whole.iter().flat_map(|path| ancestors(path)).collect();
    let escaped = |path: &[u8]| {
        ["\\", "*", "?", "["].iter().fold(path.to_vec(), |path, mark| path.replace(mark, cat!("\\", mark)))
    };
    let mut text = cat!("/*\n!/*/\n");
    above.iter().for_each(|path| put!(text, "/", escaped(path), "/\n!/", escaped(path), "/*/\n"));
    whole.iter().for_each(|path| put!(text, "/", escaped(path), "/\n"));
    text
}

/// The opposite of [`cone_patterns`].
fn cone_directories(text: &[u8]) -> BTreeSet<Vec<u8>> {
    let all: HashSet<&[u8]> = text.lines().collect();
    let whole = all.iter().filter(|line| !all.contains(&cat!("!", line, "*/")[..]));
    let unescaped =
        |path: &[u8]| path.split_str("\\\\").map(|piece| piece.replace("\\", "")).collect::<Vec<_>>().join(&b'\\');
    whole.filter_map(|line| line.strip_prefix(b"/")?.strip_suffix(b"/")).map(unescaped).collect()
}

/// The settings belong to this work tree alone.
fn configure(repo: &Repo, is_sparse: bool, is_cone: bool) -> Result {
    repo.set_config("extensions.worktreeConfig", Some("true"))?;
    repo.edit_config_file(&cat!(repo.git_dir, "/config.worktree"), |file| {
        file.replace("core.sparseCheckout", Some(&cat!(is_sparse)), &|_| true)?;
        file.replace("core.sparseCheckoutCone", Some(&cat!(is_cone)), &|_| true)
    })?;
    repo.reload_config()
}

/// Writes and removes files as the patterns say. A file that has changed stays.
fn reapply(repo: &Repo, index: &mut Index) -> Result {
    let (sparse, mut scanner) = (Sparse::of(repo)?, Scanner::new(repo));
    let (mut files, mut updates, mut kept) = (Vec::new(), Vec::new(), Vec::new());
    for entry in index.entries.iter().filter(|entry| entry.stage == 0) {
        let is_wanted = sparse.as_ref().is_none_or(|sparse| sparse.includes(&entry.path));
        let is_there = scanner.stat(&entry.path)?.is_some();
        let plain = Entry { skip_worktree: false, assume_unchanged: false, ..entry.clone() };
        if is_wanted && entry.skip_worktree {
            files.extend((!is_there).then(|| plain.clone()));
            updates.push(Entry { skip_worktree: false, ..entry.clone() });
        } else if !is_wanted && is_there && scanner.version(index, &plain)?.0 != entry.version {
            put!(kept, "\t", entry.path, "\n");
            updates.push(Entry { skip_worktree: false, ..entry.clone() });
        } else if !is_wanted {
            files.extend(is_there.then(|| Entry::new(&entry.path, Version::ABSENT)));
            updates.push(Entry { skip_worktree: true, ..entry.clone() });
        }
    }
    repo.write_entries(&mut files)?;
    index.update(updates);
    if !kept.is_empty() {
        tell!(repo, "warning: The following paths are not up to date and were left despite sparse patterns:\n", kept);
        tell!(repo, "After fixing the above paths, you may want to run `git sparse-checkout reapply`.");
    }
    index.save(repo)
}

fn directory(repo: &Repo, args: &Args, index: &Index, given: &[u8]) -> Result<Vec<u8>> {
    if !args.any("skip-checks stdin") {
        if given.starts_with(b"/") {
            die!("specify directories rather than patterns (no leading slash)");
        }
        if given.starts_with(b"!") || given.find_byteset(b"*?[]").is_some() {
            die!(
                "specify directories rather than patterns.  If your directory really has any of '*?[]\\' in it, pass --skip-checks"
            );
        }
    }
    let path = path::trim_trailing_slashes(&repo.tracked_path(given.strip_prefix(b"/").unwrap_or(given))?).to_vec();
    if index.contains(&path) && !args.has("skip-checks") {
        die!("'", path, "' is not a directory; to treat it as a directory anyway, rerun with --skip-checks");
    }
    Ok(path)
}

fn run(repo: &Repo, args: &Args) -> Result<u8> {
    let (config, file, operands) = (repo.config(), cat!(repo.git_dir, "/info/sparse-checkout"), args.operands());
    let [verb, ref given @ ..] = operands[..] else { return Err(args.misuse(b"need a subcommand")) };
    let (is_sparse, old) = (config.is_on("core.sparsecheckout"), repo.read_optional(&file)?);
    let is_cone = args.flag("cone").unwrap_or(!is_sparse || config.is_on("core.sparsecheckoutcone"));
    let mut index = match verb {
        b"list" if !is_sparse => die!("this worktree is not sparse"),
        b"add" if !is_sparse => die!("no sparse-checkout to add to"),
        b"reapply" if !is_sparse => die!("must be in a sparse-checkout to reapply sparsity patterns"),
        b"list" if is_cone => {
            let directories = cone_directories(&old.unwrap_or_default());
            return directories.iter().try_for_each(|path| repo.print(&repo.listed(path, false))).map(|()| 0);
        }
        b"list" => return repo.print(&old.unwrap_or_default()).map(|()| 0),
        b"init" | b"set" | b"add" | b"reapply" | b"disable" => repo.lock_index()?,
        _ => return Err(args.misuse(&cat!("unknown subcommand: `", verb, "'"))),
    };
    if verb != b"disable" {
        let (given, kept) = (super::ls_files::given_paths(repo, args, given)?, old.filter(|_| verb != b"set"));
        let text = match kept {
            Some(text) if given.is_empty() => text,
            kept if is_cone || given.is_empty() => {
                let mut directories = cone_directories(&kept.unwrap_or_default());
                for path in given {
                    directories.extend(Some(directory(repo, args, &index, &path)?).filter(|path| !path.is_empty()));
                }
                cone_patterns(&directories)
            }
            kept => cat!(kept, given.join(&b'\n'), "\n"),
        };
        repo.process.fs().create_dir_all(path::dirname(&file))?;
        crate::lock::Lock::new(&repo.process, &file, 0)?.commit(&text)?;
    }
    configure(repo, verb != b"disable", is_cone && verb != b"disable")?;
    reapply(repo, &mut index).map(|()| 0)
}
