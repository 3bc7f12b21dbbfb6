//! The commands that set the index directly, or copy files out of it.

use super::ls_files::given_paths;
use crate::prelude::*;
use crate::work::scan::Scanner;

pub const COMMANDS: &[Builtin] = &[
    Builtin {
        name: "update-index",
        summary: "Set entries of the index and their flags",
        usage: "update-index [<options>] [--] [<file>...]",
        needs: Needs::WorkTree,
        options: &[
            "q add remove force-remove replace refresh really-refresh ignore-missing ignore-submodules unmerged cacheinfo= chmod= assume-unchanged skip-worktree stdin z index-version= index-info g|again",
        ],
        run: update_index,
    },
    Builtin {
        name: "read-tree",
        summary: "Put a tree into the index",
        usage: "read-tree [(-m | --reset) [-u] | --prefix=<directory> [-u]] (--empty | <tree> [<tree>])",
        needs: Needs::Repository,
        options: &["m reset u prefix= empty q|quiet"],
        run: read_tree,
    },
    Builtin {
        name: "checkout-index",
        summary: "Copy files from the index",
        usage: "checkout-index [-a] [-f] [--prefix=<text>] [--] [<file>...]",
        needs: Needs::WorkTree,
        options: &["a|all f|force q|quiet u|index prefix= stdin z"],
        run: checkout_index,
    },
];

fn update_path(repo: &Repo, flags: &Args, index: &mut Index, given: &[u8]) -> Result {
    let path = repo.tracked_path(given)?;
    if let Some(item) = flags.items.iter().rfind(|item| matches!(item.name, "assume-unchanged" | "skip-worktree")) {
        let entry = index.get_mut(&path).ok_or_else(|| fatal!("Unable to mark file ", path))?;
        *if item.name == "skip-worktree" { &mut entry.skip_worktree } else { &mut entry.assume_unchanged } = item.on;
        return Ok(());
    }
    let mut entry = if flags.has("force-remove") {
        Entry::new(&path, Version::ABSENT)
    } else {
        Scanner::new(repo).stage(&path, index.version(&path, 0))?
    };
    let problem = match entry.version.exists() {
        false if !flags.any("remove force-remove") => Some("does not exist and --remove not passed"),
        true if !flags.has("add") && !index.contains(&path) => Some("cannot add to the index - missing --add option?"),
        _ => None,
    };
    if let Some(problem) = problem {
        tell!(repo, "error: ", path, ": ", problem);
        die!("Unable to process path ", path);
    }
    if let Some(change) = flags.value("chmod").filter(|_| entry.version.mode.is_regular()) {
        entry.version.mode = if change == b"+x" { Mode::Executable } else { Mode::File };
    }
    index.update(vec![entry]);
    Ok(())
}

/// A line of `ls-files -s` or `ls-tree -r`. Mode 0 removes.
fn listed_entry(line: &[u8]) -> Option<Entry> {
    let (head, path) = line.split_once_str("\t")?;
    let path = crate::text::unquote(path).map_or_else(|| path.to_vec(), |found| found.0);
    let (mode, id) = (fields(head).next()?, fields(head).find_map(Id::parse)?);
    let version = if mode.iter().all(|&digit| digit == b'0') {
        Version::ABSENT
    } else {
        Version { mode: Mode::parse(mode)?, id }
    };
    let stage = fields(head).nth(2).and_then(number).filter(|stage| *stage < 4).unwrap_or(0);
    (is_safe_path(&path) && version.mode != Mode::Tree).then(|| Entry { stage, ..Entry::new(&path, version) })
}

fn update_index(repo: &Repo, args: &Args) -> Result<u8> {
    let (mut index, mut flags, mut status) = (repo.lock_index()?, Args::default(), 0);
    let mut items = args.items.iter();
    while let Some(item) = items.next() {
        match item.name {
            "" => update_path(repo, &flags, &mut index, item.bytes())?,
            "stdin" => {
                given_paths(repo, args, &[])?.iter().try_for_each(|path| update_path(repo, &flags, &mut index, path))?
            }
            "index-info" => {
                let input = repo.read_input(b"-")?;
                let lines = input.split_str(if args.has("z") { "\0" } else { "\n" }).filter(|line| !line.is_empty());
                let entries = lines.map(|line| listed_entry(line).ok_or_else(|| fatal!("malformed index info ", line)));
                index.update(entries.collect::<Result<_>>()?);
            }
            "again" => {
                for change in repo.staged_changes(repo.head_tree()?, &index, &Pathspec::default())? {
                    if change.new.exists() && change.path.starts_with(&repo.prefix) {
                        update_path(repo, &flags, &mut index, &repo.work_path(&change.path))?;
                    }
                }
            }
            "index-version" => index.is_compressed = item.bytes() == b"4",
            "cacheinfo" => {
                let mut fields: Vec<&[u8]> = item.bytes().splitn_str(3, ",").collect();
                fields.extend(items.by_ref().take(3 - fields.len()).map(|item| item.bytes()));
                let parsed = <[_; 3]>::try_from(fields).ok().and_then(|[mode, id, path]| {
                    Some(Entry::new(path, Version { mode: Mode::parse(mode)?, id: Id::parse(id)? }))
                });
                let Some(entry) = parsed.filter(|entry| is_safe_path(&entry.path) && entry.version.mode != Mode::Tree)
                else {
                    fail!(129, "option 'cacheinfo' expects <mode>,<sha1>,<path>")
                };
                index.update(vec![entry]);
            }
            "refresh" | "really-refresh" => {
                for change in repo.unstaged_changes(&mut index, &Pathspec::default())? {
                    let is_excused = if change.status == b'U' {
                        flags.has("unmerged")
                    } else {
                        flags.has("q") || (change.status == b'D' && flags.has("ignore-missing"))
                    };
                    if !is_excused {
                        say!(repo, change.path, if change.status == b'U' { ": needs merge" } else { ": needs update" });
                        status = 1;
                    }
                }
            }
            _ => flags.items.push(item.clone()),
        }
    }
    index.save(repo).map(|()| status)
}

fn read_tree(repo: &Repo, args: &Args) -> Result<u8> {
    let trees = args
        .operands()
        .into_iter()
        .map(|name| repo.resolve_as(name, Kind::Tree)?.ok_or_else(|| fatal!("Not a valid object name ", name)))
        .collect::<Result<Vec<_>>>()?;
    let (mut index, tree, all) =
        (repo.lock_index()?, trees.last().copied().unwrap_or(Id::EMPTY_TREE), Pathspec::default());
    if args.has("u") {
        repo.require_work_tree()?;
    }
    match (args.value("prefix"), &trees[..], args.has("u")) {
        (Some(prefix), [_], writes) => {
            let entries: Vec<_> = repo
                .list_tree(tree, &all)?
                .iter()
                .map(|(path, version)| Entry::new(&path::join(prefix, path), *version))
                .collect();
            if let Some(entry) = entries.iter().find(|entry| !is_safe_path(&entry.path) || index.contains(&entry.path))
            {
                fail!(128, "Entry '", entry.path, "' overlaps with '", entry.path, "'.  Cannot bind.");
            }
            if writes {
                repo.check_out_safely(&mut index, entries, Vec::new(), "reset")?
            } else {
                index.update(entries)
            }
        }
        (None, [] | [_], false) => repo.reset_index(&mut index, tree, &all)?,
        (None, [_], true) if args.has("reset") => repo.reset_hard(&mut index, tree)?,
        (None, [_], true) => repo.reset_merge(&mut index, tree)?,
        (None, &[old, _], true) => repo.switch_trees(&mut index, old, tree, "reset")?,
        _ => die!("read-tree of three trees, or of two without -u, is not supported here"),
    }
    index.save(repo).map(|()| 0)
}

fn checkout_index(repo: &Repo, args: &Args) -> Result<u8> {
    let (index, fs, mut status) = (repo.index()?, repo.process.fs(), 0);
    let mut paths = given_paths(repo, args, &args.operands())?
        .iter()
        .map(|path| repo.tracked_path(path))
        .collect::<Result<Vec<_>>>()?;
    paths.extend(
        index
            .entries
            .iter()
            .filter(|entry| args.has("all") && entry.stage == 0 && entry.path.starts_with(&repo.prefix))
            .map(|entry| entry.path.clone()),
    );
    for path in paths {
        let Some(entry) = index.get(&path).filter(|_| is_safe_path(&path)) else {
            tell!(repo, "git checkout-index: ", path, " is not in the cache");
            status = 1;
            continue;
        };
        let name = cat!(args.value("prefix"), path);
        let target = repo.work_path(&name);
        if !args.has("prefix") && Scanner::new(repo).version(&index, entry)?.0 == entry.version {
            continue;
        }
        if fs.symlink_metadata(&target).is_ok() && !args.has("force") {
            repo.report(&cat!((!args.has("quiet")).then(|| cat!(name, " already exists, no checkout\n"))));
            status = 1;
        } else if args.has("prefix") {
            fs.create_dir_all(path::dirname(&target))?;
            repo.write_file_at(&target, &path, entry.version.mode, repo.contents(entry.version)?)?;
        } else {
            repo.write_entries(&mut [entry.clone()])?;
        }
    }
    Ok(status)
}
