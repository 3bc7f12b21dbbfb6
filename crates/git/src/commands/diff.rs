//! `diff`, and the three commands for scripts that it stands for.

use sunaba_vfs::walk::{Pair, Refusal};

use crate::diff::options::{DiffOptions, OPTIONS};
use crate::diff::trees::Depth;
use crate::history::log::{self, Log, Merges};
use crate::history::pretty::{self, Shown};
use crate::history::selection::Selection;
use crate::prelude::*;

/// Options of `log` that git's `diff` takes too, and that mean nothing where no commit is shown.
const ABOUT_COMMITS: &str = "oneline pretty=? format= no-merges first-parent follow";

pub const COMMANDS: &[Builtin] = &[
    Builtin {
        name: "diff",
        summary: "Show changes between commits, the index and the work tree",
        usage: "diff [<options>] [--cached] [<commit> [<commit>]] [--] [<path>...]\ndiff [<options>] --no-index <path> <path>",
        needs: Needs::Anywhere,
        options: &[
            OPTIONS,
            "staged|cached merge-base no-index 1|base 2|ours 3|theirs c cc output= i|regexp-ignore-case",
            ABOUT_COMMITS,
        ],
        run: |repo, args| redirected(repo, args, diff),
    },
    Builtin {
        name: "diff-files",
        summary: "Compare the work tree with the index",
        usage: "diff-files [<options>] [<path>...]",
        needs: Needs::WorkTree,
        options: &[OPTIONS, "q"],
        run: plumbing,
    },
    Builtin {
        name: "diff-index",
        summary: "Compare a tree with the work tree or the index",
        usage: "diff-index [<options>] [--cached] <tree> [<path>...]",
        needs: Needs::Repository,
        options: &[OPTIONS, "cached merge-base"],
        run: plumbing,
    },
    Builtin {
        name: "diff-tree",
        summary: "Compare two trees, or a commit with its parent",
        usage: "diff-tree [<options>] [-r] <tree> [<tree>] [<path>...]",
        needs: Needs::Repository,
        options: &[OPTIONS, pretty::OPTIONS, log::OPTIONS, "no-commit-id merge-base stdin always v"],
        run: diff_tree,
    },
];

/// Prints changes, and gives the exit status.
pub fn show(repo: &Repo, args: &Args, options: &DiffOptions, changes: Vec<Change>, old_tree: Option<Id>) -> Result<u8> {
    let changes = options.refine(repo, changes, old_tree)?;
    let has_faults = options.write(repo, &changes, &mut |text| repo.print(text))?;
    // With `-w` and its like, files that differ may show no hunk, and then the status must be 0.
    let differs = args.any("exit-code quiet no-index")
        && !changes.is_empty()
        && !(options.overlooks() && DiffOptions { patch: true, ..options.clone() }.text(repo, &changes)?.is_empty());
    Ok(u8::from(differs) | (u8::from(has_faults) * 2))
}

fn outside_version(repo: &Repo, path: &[u8]) -> Result<Version> {
    let fs = repo.process.fs();
    let (mode, data) = match fs.symlink_metadata(path) {
        _ if path == b"/dev/null" => return Ok(Version::ABSENT),
        Ok(file) if file.is_dir() => return Ok(Version { mode: Mode::Tree, id: Id::NULL }),
        Ok(file) if file.is_symlink() && !path.starts_with(b"/dev/") => (Mode::Link, fs.read_link(path)),
        file => (
            if file.is_ok_and(|file| file.is_file() && file.mode & 0o100 != 0) { Mode::Executable } else { Mode::File },
            repo.read_input(path),
        ),
    };
    let Ok(data) = data else { fail!(1, "Could not access '", path, "'") };
    Ok(Version { mode, id: repo.store.imagine(Kind::Blob, data)? })
}

/// Compares two files or directories, either of which may be missing.
fn compare_outside(repo: &Repo, roots: [Vec<u8>; 2]) -> Result<Vec<Change>> {
    let (mut walk, mut changes) = (repo.process.fs().pairs(), Vec::new());
    let mut next = Some(Pair { paths: roots, present: [true; 2] });
    while let Some(Pair { paths, present }) = next {
        let [old, new] =
            [0, 1].map(|side| if present[side] { outside_version(repo, &paths[side]) } else { Ok(Version::ABSENT) });
        let versions = [old?, new?];
        let [old, new] = versions.map(|version| if version.mode == Mode::Tree { Version::ABSENT } else { version });
        if old != new {
            let [from, to] = [(0, old), (1, new)]
                .map(|(side, version)| if version.exists() { paths[side].clone() } else { cat!("/dev/null") });
            changes.push(Change { from: Some(from), ..Change::new(&to, old, new) });
        }
        let present = versions.map(|version| version.mode == Mode::Tree);
        if present.contains(&true) {
            walk.enter(Pair { paths, present }, |name| Some(name.to_vec())).map_err(|refusal| match refusal {
                Refusal::Unreadable(_, errno) => errno,
                Refusal::Loop(_) => Errno::ELOOP,
            })?;
        }
        next = walk.advance()?;
    }
    Ok(changes)
}

fn no_index(repo: &Repo, args: &Args, options: &DiffOptions) -> Result<u8> {
    let [old, new] = args.operands()[..] else {
        if !args.has("no-index") {
            tell!(repo, "warning: Not a git repository. Use --no-index to compare two paths outside a working tree");
        }
        tell!(repo, "usage: git diff --no-index [<options>] <path> <path>");
        return Ok(129);
    };
    let is_directory = |path| repo.process.fs().metadata(path).is_ok_and(|found| found.is_dir());
    let facing = |path, other| {
        if is_directory(path) && !is_directory(other) { path::join(path, path::basename(other)) } else { path.to_vec() }
    };
    let changes = compare_outside(repo, [facing(old, new), facing(new, old)])?;
    let mut args = args.clone();
    args.items.push(crate::args::Item { name: "no-index", value: None, on: true });
    show(repo, &args, options, changes, None)
}

/// Whether a submodule differs as soon as its own files do.
fn looks_into_submodules(repo: &Repo, args: &Args) -> bool {
    args.value("ignore-submodules").or(repo.config().get("diff.ignoresubmodules")) != Some(b"dirty")
}

/// The work tree against the index. A conflict is shown against both sides, or the one that was asked for.
fn against_index(repo: &Repo, args: &Args, options: &DiffOptions, paths: &Pathspec) -> Result<u8> {
    repo.require_work_tree()?;
    let (mut index, mut changes, mut has_combined) = (repo.index()?, Vec::new(), false);
    let side = args.choice("base ours theirs");
    for change in repo.unstaged_changes(&mut index, paths)? {
        let stages = [1, 2, 3].map(|stage| index.version(&change.path, stage));
        if change.status == b'U' && options.patch && side.is_none() && stages[1].exists() && stages[2].exists() {
            repo.print(&options.combined_file(repo, &stages[1..], &change, !args.has("c"))?)?;
            has_combined = true;
            continue;
        }
        let old =
            stages[["base", "ours", "theirs"].iter().position(|&name| name == side.unwrap_or("ours")).unwrap_or(1)];
        // git reports such a path twice: as unmerged, and then as changed from the chosen side.
        let second = (change.status == b'U' && old.exists() && old != change.new)
            .then(|| Change { is_on_disk: true, ..Change::new(&change.path, old, change.new) });
        changes.extend([change].into_iter().chain(second));
    }
    if looks_into_submodules(repo, args) {
        repo.add_dirty_submodules(&index, paths, &mut changes)?;
    }
    index.save_if_useful(repo);
    Ok(show(repo, args, options, changes, None)? | u8::from(has_combined && args.has("exit-code")))
}

fn compare(repo: &Repo, args: &Args, options: &DiffOptions, selection: &Selection) -> Result<u8> {
    let (mut starts, paths) = (selection.starts.clone(), &selection.paths);
    if let Some(left) = starts.iter().position(|start| start.is_left) {
        // `A...B` arrives as its merge bases, then A, then B. The diff is from the first base to B.
        if left == 0 {
            die!(starts[0].name, "...", starts[1].name, ": no merge base");
        }
        starts.drain(1..=left);
    } else if args.has("merge-base") && !starts.is_empty() {
        let other = starts.get(1).map_or_else(|| repo.commit_named("HEAD"), |start| repo.peel(start.id))?;
        starts[0].id = *repo
            .merge_bases(repo.peel(starts[0].id)?, &[other])?
            .first()
            .ok_or_else(|| fatal!("no merge base found"))?;
    } else if matches!(&starts[..], [first, second] if second.is_hidden && !first.is_hidden) {
        starts.swap(0, 1);
    }
    let trees = starts.iter().map(|start| repo.peel_to(start.id, Kind::Tree)).collect::<Result<Vec<_>>>()?;
    let (old, changes) = match (&trees[..], args.has("cached")) {
        ([], false) => return against_index(repo, args, options, paths),
        ([] | [Some(_)], true) => {
            let tree = trees.first().copied().flatten().map_or_else(|| repo.head_tree(), Ok)?;
            (Some(tree), repo.staged_changes(tree, &repo.index()?, paths)?)
        }
        (&[Some(tree)], false) => {
            repo.require_work_tree()?;
            let mut index = repo.index()?;
            let mut changes = repo.working_changes(tree, &mut index, paths)?;
            if looks_into_submodules(repo, args) {
                repo.add_dirty_submodules(&index, paths, &mut changes)?;
            }
            index.save_if_useful(repo);
            (Some(tree), changes)
        }
        (&[Some(old), Some(new)], false) => (Some(old), repo.compare_trees(old, new, paths, options.depth)?),
        ([None, None] | [None], false) if starts.len() + paths.patterns.len() == 2 => {
            let blob = |start: &crate::history::selection::Start| match repo.resolve_file(start.name.as_bytes())? {
                (_, Version::ABSENT) => Ok::<_, Error>((cat!(start.name), Version { mode: Mode::File, id: start.id })),
                found => Ok(found),
            };
            let on_disk = || {
                paths.patterns.first().map_or(Ok(Default::default()), |file| {
                    Ok((file.path.clone(), outside_version(repo, &repo.work_path(&file.path))?))
                })
            };
            let ((from, old), (to, new)) = (blob(&starts[0])?, starts.get(1).map_or_else(on_disk, blob)?);
            (None, Vec::from_iter((old != new).then(|| Change { from: Some(from), ..Change::new(&to, old, new) })))
        }
        ([_, _, _, ..], false) if !trees.contains(&None) => {
            let mut trees: Vec<Id> = trees.into_iter().flatten().collect();
            let result = trees.remove(starts.iter().position(|start| !start.is_hidden).unwrap_or(0));
            return repo.print(&options.combined_trees(repo, &trees, result, paths, !args.has("c"))?).map(|()| 0);
        }
        _ => return Err(args.misuse(b"these cannot be compared")),
    };
    show(repo, args, options, changes, old)
}

/// Runs a command with its standard output where `--output` says.
pub fn redirected(repo: &Repo, args: &Args, run: fn(&Repo, &Args) -> Result<u8>) -> Result<u8> {
    let Some(file) = args.value("output") else { return run(repo, args) };
    let mut status = 0;
    repo.write_output(file, |stream| {
        let redirect = |process: &mut sunaba_process::Process| {
            process.set_descriptor(1, Some(stream.handle().clone()));
            Ok(())
        };
        repo.apart(redirect, |repo| run(repo, args)).map(|found| status = found)
    })?;
    Ok(status)
}

fn diff(repo: &Repo, args: &Args) -> Result<u8> {
    let mut options = DiffOptions { runs_external: true, ..DiffOptions::configured(repo)? }.parse(repo, args)?;
    options.default_to_patch(true);
    // Two paths, of which one is outside the work tree, imply `--no-index`.
    let operands = args.operands();
    if args.has("no-index")
        || !repo.exists()
        || (operands.len() == 2 && operands.iter().any(|path| repo.tracked_path(path).is_err()))
    {
        return no_index(repo, args, &options);
    }
    let selection = Selection::parse_operands(repo, args)?;
    let letters = match (selection.starts.len(), args.has("cached")) {
        (0, false) => Some(["i/", "w/"]),
        (1, false) => Some(["c/", "w/"]),
        (_, is_cached) => is_cached.then_some(["c/", "i/"]),
    };
    let is_plain =
        options.prefixes == DiffOptions::default().prefixes && !args.any("default-prefix src-prefix dst-prefix");
    if let Some(letters) = letters.filter(|_| is_plain && repo.config().is_on("diff.mnemonicprefix")) {
        options.prefixes = letters.map(|prefix| cat!(prefix));
    }
    compare(repo, args, &options, &selection)
}

fn plumbing_options(repo: &Repo, args: &Args, depth: Depth) -> Result<DiffOptions> {
    let mut options = DiffOptions { depth, ..DiffOptions::plumbing() }.parse(repo, args)?;
    options.raw |= !options.prints() && !options.is_silenced && !args.has("cc");
    Ok(options)
}

fn plumbing(repo: &Repo, args: &Args) -> Result<u8> {
    compare(repo, args, &plumbing_options(repo, args, Depth::Files)?, &Selection::parse_operands(repo, args)?)
}

fn diff_tree(repo: &Repo, args: &Args) -> Result<u8> {
    let (options, selection) = (plumbing_options(repo, args, Depth::Top)?, Selection::parse_operands(repo, args)?);
    match &selection.starts[..] {
        [_, _] if !args.has("stdin") => compare(repo, args, &options, &selection),
        starts if starts.len() == 1 || args.has("stdin") => {
            let (mut log, mut differs) = (Log::new(repo, args, options, Merges::Off)?, false);
            log.bare_ids = (!log.pretty.is_given && !args.has("v")).then_some(!args.has("no-commit-id"));
            (log.paths, log.shows_root, log.shows_all) =
                (selection.paths.clone(), args.has("root"), args.has("always"));
            for start in starts {
                differs |= log.show(&Shown::new(repo.commit(repo.peel(start.id)?)?))?;
            }
            Ok(u8::from(differs && args.any("exit-code quiet")))
        }
        _ => Err(args.misuse(b"one commit or two trees are needed")),
    }
}
