//! `rm` and `mv`.

use super::submodule;
use crate::prelude::*;
use crate::work::pathspec::FROM_FILE;
use crate::work::scan::Scanner;

pub const COMMANDS: &[Builtin] = &[
    Builtin {
        name: "rm",
        summary: "Remove files from the work tree and the index",
        usage: "rm [-f] [-n] [-r] [--cached] [--ignore-unmatch] [-q] [--] <pathspec>...",
        needs: Needs::WorkTree,
        options: &[FROM_FILE, "n|dry-run q|quiet cached f|force r ignore-unmatch sparse"],
        run: remove,
    },
    Builtin {
        name: "mv",
        summary: "Move or rename tracked files",
        usage: "mv [<options>] <source>... <destination>",
        needs: Needs::WorkTree,
        options: &["v|verbose n|dry-run f|force k"],
        run: rename,
    },
];

/// Fails if removing would lose contents that are not committed.
fn refuse_losses(repo: &Repo, index: &mut Index, paths: &Pathspec, modules: &[Vec<u8>], keeps_files: bool) -> Result {
    let staged = repo.staged_changes(repo.head_tree()?, index, paths)?.into_iter().filter(|change| change.new.exists());
    let staged: BTreeSet<Vec<u8>> = staged.map(|change| change.path).collect();
    let (gone, local): (Vec<_>, Vec<_>) =
        repo.unstaged_changes(index, paths)?.into_iter().partition(|change| matches!(change.status, b'D' | b'U'));
    let mut local: BTreeSet<Vec<u8>> = local.into_iter().map(|change| change.path).collect();
    for path in modules {
        if submodule::has_changes(repo, path)? {
            local.insert(path.clone());
        }
    }
    let keep = "(use --cached to keep the file, or -f to force removal)";
    let groups: [(Vec<_>, _, _); 3] = [
        (
            staged.intersection(&local).collect(),
            "staged content different from both the\nfile and the HEAD",
            "(use -f to force removal)",
        ),
        (
            staged
                .difference(&local)
                .filter(|&path| !keeps_files && !gone.iter().any(|change| change.path == *path))
                .collect(),
            "changes staged in the index",
            keep,
        ),
        (local.difference(&staged).filter(|_| !keeps_files).collect(), "local modifications", keep),
    ];
    for (files, what, hint) in groups.iter().filter(|group| !group.0.is_empty()) {
        let list: Vec<u8> = files.iter().flat_map(|path| cat!("\n    ", path)).collect();
        let what = if files.len() == 1 {
            cat!("file has ", what)
        } else {
            cat!("files have ", what.replace("the\nfile", "the file").replace("file and", "file\nand"))
        };
        tell!(repo, "error: the following ", what, ":", list, "\n", hint);
    }
    if groups.iter().all(|group| group.0.is_empty()) { Ok(()) } else { Err(Error::Exit(1)) }
}

/// `.gitmodules` is about to be edited and staged, which would stage the user's own changes with it.
fn require_staged_declarations(repo: &Repo, index: &mut Index, please: &str) -> Result {
    if repo.unstaged_changes(index, &Pathspec::literal([".gitmodules"]))?.iter().any(|change| change.status != b'D') {
        die!(please, " stage your changes to .gitmodules or stash them to proceed");
    }
    Ok(())
}

fn remove(repo: &Repo, args: &Args) -> Result<u8> {
    // Unlike the other commands that change files, it takes lone exclusions from the current directory only.
    let paths = repo.pathspec(&repo.pathspec_from(args, &args.operands())?.words())?;
    if paths.is_empty() {
        die!("No pathspec was given. Which files should I remove?");
    }
    let mut index = repo.lock_index()?;
    let (skipped, chosen): (Vec<_>, Vec<_>) = index
        .entries
        .iter()
        .filter(|entry| paths.matches(&entry.path))
        .partition(|entry| entry.skip_worktree && !args.has("sparse"));
    let mut files: Vec<Vec<u8>> = chosen.iter().map(|entry| entry.path.clone()).collect();
    files.dedup();
    let modules = chosen.iter().filter(|entry| entry.version.mode == Mode::Submodule);
    let mut modules: Vec<Vec<u8>> = modules.map(|entry| entry.path.clone()).collect();
    modules.dedup();
    let mut outside = Vec::new();
    for pattern in paths.patterns.iter().filter(|pattern| !pattern.excludes) {
        if !files.iter().any(|path| pattern.matches(path)) {
            if skipped.iter().any(|entry| pattern.matches(&entry.path)) {
                put!(outside, "\n", pattern.original);
            } else if !args.has("ignore-unmatch") {
                die!("pathspec '", pattern.original, "' did not match any files");
            }
        } else if !args.has("r") && !pattern.has_wildcards() && !index.contains(&pattern.path) {
            die!("not removing '", pattern.original, "' recursively without -r");
        }
    }
    if !outside.is_empty() {
        tell!(
            repo,
            "The following paths and/or pathspecs matched paths that exist\noutside of your sparse-checkout definition, so will not be\nupdated in the index:",
            outside
        );
        repo.advise("updateSparsePath", b"If you intend to update such entries, try one of the following:\n* Use the --sparse option.\n* Disable or modify the sparsity rules.");
    }
    if !modules.is_empty() {
        require_staged_declarations(repo, &mut index, "please")?;
    }
    if !args.any("cached dry-run") {
        modules.iter().try_for_each(|path| submodule::absorb(repo, path))?;
    }
    if !args.has("force") {
        refuse_losses(repo, &mut index, &paths, &modules, args.has("cached"))?;
    }
    for path in files.iter().filter(|_| !args.has("quiet")) {
        say!(repo, "rm '", path, "'");
    }
    if !args.has("dry-run") {
        let updates = files.iter().map(|path| Entry::new(path, Version::ABSENT)).collect();
        let mut is_edited = false;
        if args.has("cached") {
            index.update(updates)
        } else {
            for path in &modules {
                is_edited |= submodule::remove(repo, path)?;
            }
            repo.check_out(&mut index, updates)?
        }
        let is_tracked = index.contains(b".gitmodules");
        index.save(repo)?;
        if is_edited && is_tracked {
            repo.git(&[&b"add"[..], b"-f", &repo.work_path(b".gitmodules")])?;
        }
    }
    Ok(u8::from(!outside.is_empty()))
}

/// Why `source` cannot become `target`, if it cannot.
fn obstacle(repo: &Repo, index: &Index, source: &[u8], target: &[u8], is_forced: bool) -> Option<&'static str> {
    let stat = |path: &[u8]| repo.process.fs().symlink_metadata(&repo.work_path(path)).ok();
    let Some(file) = stat(source) else { return Some("bad source") };
    let existing = stat(target)
        .filter(|other| !(other.is_same_file(&file) && source != target && source.eq_ignore_ascii_case(target)));
    Some(match existing {
        _ if source == target || is_below(target, source) => "can not move directory into itself",
        Some(_) if file.is_dir() => "destination already exists",
        _ if file.is_dir() && index.below(source).is_empty() && !index.contains(source) => "source directory is empty",
        _ if !file.is_dir() && !index.contains(source) => "not under version control",
        _ if index.stages(source).iter().chain(index.below(source)).any(|entry| entry.stage > 0) => "conflicted",
        Some(_) if !is_forced => "destination exists",
        Some(other) if other.is_dir() => "Cannot overwrite",
        _ if target.ends_with(b"/") => "destination directory does not exist",
        _ if !is_safe_path(target) => "invalid path",
        _ => return None,
    })
}

fn rename(repo: &Repo, args: &Args) -> Result<u8> {
    let names = args.operands().into_iter().map(|name| repo.tracked_path(name)).collect::<Result<Vec<_>>>()?;
    let Some((destination, sources @ [_, ..])) = names.split_last() else {
        return Err(args.misuse(b"a source and a destination are needed"));
    };
    let (fs, mut index) = (repo.process.fs(), repo.lock_index()?);
    let is_directory = |path: &[u8]| fs.symlink_metadata(&repo.work_path(path)).is_ok_and(|found| found.is_dir());
    if sources.len() > 1 && !is_directory(destination) {
        die!("destination '", destination, "' is not a directory");
    }
    let mut moves: Vec<(&[u8], Vec<u8>)> = Vec::new();
    for source in sources.iter().map(|source| path::trim_trailing_slashes(source)) {
        let target = match is_directory(destination) {
            true => path::join(destination, path::basename(source)),
            false => if is_directory(source) { path::trim_trailing_slashes(destination) } else { destination }.to_vec(),
        };
        if args.has("dry-run") {
            say!(repo, "Checking rename of '", source, "' to '", target, "'");
        }
        let repeated = moves.iter().any(|other| other.1 == target).then_some("multiple sources for the same target");
        match obstacle(repo, &index, source, &target, args.has("force")).or(repeated) {
            Some(_) if args.has("k") => {}
            Some(why) => die!(why, ", source=", source, ", destination=", target),
            None => moves.push((source, target)),
        }
    }
    let is_module = |entry: &&Entry| entry.version.mode == Mode::Submodule;
    if moves
        .iter()
        .any(|(source, _)| index.stages(source).iter().chain(index.below(source)).any(|entry| is_module(&entry)))
    {
        require_staged_declarations(repo, &mut index, "Please")?;
    }
    for (source, target) in &moves {
        let entries: Vec<Entry> = index.stages(source).iter().chain(index.below(source)).cloned().collect();
        let moved = |entry: &Entry| cat!(target, entry.path[source.len()..]);
        if args.has("verbose") && fs.symlink_metadata(&repo.work_path(target)).is_ok() {
            tell!(repo, "warning: overwriting '", target, "'");
        }
        if args.any("verbose dry-run") {
            say!(repo, "Renaming ", source, " to ", target);
            for entry in index.below(source) {
                say!(repo, "Renaming ", entry.path, " to ", moved(entry));
            }
        }
        if args.has("dry-run") {
            continue;
        }
        let mut links = Vec::new();
        for entry in entries.iter().filter(is_module) {
            let found = submodule::outer_git_directories(repo, &entry.path)?.into_iter();
            links.extend(found.map(|(way, git_dir)| (repo.work_path(&cat!(moved(entry), way)), git_dir)));
        }
        if let Err(errno) = fs.rename(&repo.work_path(source), &repo.work_path(target)) {
            index.save(repo)?;
            die!("renaming '", source, "' failed: ", errno);
        }
        index.update(
            entries
                .iter()
                .flat_map(|entry| {
                    [Entry::new(&entry.path, Version::ABSENT), Entry { path: moved(entry), ..entry.clone() }]
                })
                .collect(),
        );
        links.iter().try_for_each(|(place, git_dir)| submodule::connect(repo, place, git_dir))?;
        for entry in entries.iter().filter(is_module) {
            if submodule::declare_move(repo, &entry.path, &moved(entry))? && index.contains(b".gitmodules") {
                let edited = Scanner::new(repo).stage(b".gitmodules", index.version(b".gitmodules", 0))?;
                index.update(vec![edited]);
            }
        }
    }
    index.save(repo).map(|()| 0)
}
