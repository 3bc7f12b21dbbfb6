//! `restore`, and `checkout` of paths.

use crate::merge::MergeOptions;
use crate::merge::text::Style;
use crate::prelude::*;
use crate::work::pathspec::FROM_FILE;

pub const COMMANDS: &[Builtin] = &[Builtin {
    name: "restore",
    summary: "Restore files in the work tree or the index",
    usage: "restore [--source=<tree>] [--staged] [--worktree] [<options>] [--] <pathspec>...",
    needs: Needs::WorkTree,
    options: &[
        FROM_FILE,
        "s|source= S|staged W|worktree ignore-unmerged overlay q|quiet progress m|merge conflict= 2|ours 3|theirs
        p|patch",
    ],
    run,
}];

pub struct Restore {
    /// A tree, or else the index.
    pub source: Option<Id>,
    /// Whether the source was given by another name than `HEAD`. `--patch` then shows the way to it, not from it.
    pub is_foreign: bool,
    pub to_index: bool,
    pub to_files: bool,
    /// Whether what the source lacks is removed.
    pub removes: bool,
    /// Whether to say how many files were written.
    pub counts: bool,
}

pub fn is_foreign(name: &[u8]) -> bool {
    !matches!(name, b"HEAD" | b"@")
}

/// The file for a path in conflict: one side, or both with markers.
fn from_conflict(repo: &Repo, args: &Args, index: &Index, path: &[u8], removes: bool) -> Result<Option<Version>> {
    let stages = [1, 2, 3].map(|stage| index.version(path, stage));
    match args.choice("ours theirs merge conflict") {
        Some(side @ ("ours" | "theirs")) => match stages[if side == "ours" { 1 } else { 2 }] {
            Version::ABSENT if !removes => {
                fail!(1, "path '", path, "' does not have ", side.trim_end_matches('s'), " version")
            }
            version => Ok(Some(version)),
        },
        Some(_) if !stages[1].exists() || !stages[2].exists() => {
            fail!(1, "path '", path, "' does not have all necessary versions")
        }
        Some(_) => {
            let mut options = MergeOptions::new(
                repo,
                ["base", "ours", "theirs"].map(|label| cat!(label)),
                &["diff-algorithm=myers".to_owned()],
            )?;
            options.style = args.value("conflict").map_or(Ok(options.style), Style::parse)?;
            let merged = repo.merge_file(
                path,
                [&repo.contents(stages[0])?, &repo.contents(stages[1])?, &repo.contents(stages[2])?],
                &options,
                0,
            )?;
            Ok(Some(Version { mode: stages[1].mode, id: repo.store.imagine(Kind::Blob, merged.data)? }))
        }
        None if args.any("force ignore-unmerged") => {
            tell!(repo, "warning: path '", path, "' is unmerged");
            Ok(None)
        }
        None => fail!(1, "path '", path, "' is unmerged"),
    }
}

pub fn restore(repo: &Repo, args: &Args, paths: &Pathspec, how: &Restore) -> Result<u8> {
    if args.has("patch") {
        return super::interactive::restore(repo, paths, how);
    }
    let mut index = repo.lock_index()?;
    let mut wanted: BTreeMap<Vec<u8>, Version> = BTreeMap::new();
    if how.source.is_none() && args.any("merge conflict") {
        let resolved: Vec<_> = index.resolved.extract_if(.., |path, _| paths.matches(path)).collect();
        index.update(resolved.iter().flat_map(|(path, versions)| Index::conflict(path, *versions)).collect());
    }
    for entry in index
        .entries
        .iter()
        .filter(|entry| paths.matches(&entry.path) && !entry.skip_worktree && (how.removes || how.source.is_none()))
    {
        wanted.insert(entry.path.clone(), if how.source.is_some() { Version::ABSENT } else { entry.version });
    }
    if let Some(tree) = how.source {
        wanted.extend(repo.list_tree(tree, paths)?.into_iter().filter(|(path, version)| {
            !index.get(path).is_some_and(|entry| entry.skip_worktree && entry.version == *version)
        }));
    }
    paths.require_matches(repo, wanted.keys().map(Vec::as_slice))?;

    let (mut scanner, mut files, mut staged) = (crate::work::scan::Scanner::new(repo), Vec::new(), Vec::new());
    let (mut status, mut conflicts) = (0, 0);
    for (path, &version) in &wanted {
        let entry =
            index.get(path).filter(|entry| entry.version == version && (!entry.intent_to_add || how.source.is_none()));
        if entry.is_none() && how.source.is_none() {
            conflicts += usize::from(args.any("merge conflict"));
            match from_conflict(repo, args, &index, path, how.removes) {
                Ok(version) => files.extend(version.map(|version| Entry::new(path, version))),
                Err(error) => status = repo.complain(&error),
            }
            continue;
        }
        if how.to_index && entry.is_none() {
            staged.push(Entry::new(path, version));
        }
        // As in git, a file whose times have changed is written again, which gives it the right line ends.
        let mut is_fresh = |entry: &Entry| {
            Ok::<_, Error>(
                scanner.stat(path)?.is_some_and(|file| entry.stat.agrees_with(&file))
                    && scanner.version(&index, &Entry { assume_unchanged: false, ..entry.clone() })?.0 == version,
            )
        };
        if how.to_files && !entry.map_or(Ok(false), &mut is_fresh)? {
            files.push(Entry::new(path, version));
        }
    }
    if status != 0 {
        return Ok(status);
    }
    repo.write_entries(&mut files)?;
    index.update(staged);
    for file in &files {
        if let Some(entry) = index.get_mut(&file.path) {
            entry.is_verified = entry.version == file.version;
            entry.stat = if entry.is_verified { file.stat } else { Default::default() };
        }
    }
    index.save(repo)?;
    if how.counts && conflicts > 0 {
        tell!(repo, "Recreated ", counted(conflicts, "merge conflict"));
    }
    if how.counts && (conflicts == 0 || files.len() > conflicts) {
        tell!(
            repo,
            "Updated ",
            counted(files.len() - conflicts, "path"),
            " from ",
            how.source.map_or(Ok("the index".to_owned()), |tree| repo.abbreviate(tree))?
        );
    }
    let head = cat!(repo.head()?.unwrap_or_default());
    Ok(u8::from(!repo.hook("post-checkout", &[&head, &head, b"0"])?))
}

fn run(repo: &Repo, args: &Args) -> Result<u8> {
    let paths = repo.pathspec_from(args, &args.operands())?;
    if paths.is_empty() && !args.has("patch") {
        die!("you must specify path(s) to restore");
    }
    let name = args.value("source").or(args.has("staged").then_some(b"HEAD"));
    if name.is_some() && args.any("ours theirs merge conflict") {
        die!("'--merge', '--ours', or '--theirs' cannot be used when checking out of a tree");
    }
    let source = name
        .map(|name| repo.resolve_as(name, Kind::Tree)?.ok_or_else(|| fatal!("could not resolve ", name)))
        .transpose()?;
    let how = Restore {
        source,
        is_foreign: name.is_some_and(is_foreign),
        to_index: args.has("staged"),
        to_files: args.has("worktree") || !args.has("staged"),
        removes: !args.has("overlay"),
        counts: false,
    };
    restore(repo, args, &paths, &how)
}
