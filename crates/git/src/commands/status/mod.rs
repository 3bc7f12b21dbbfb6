//! `status`, and what `commit` shows of it.

mod long;
pub mod progress;
mod short;

use crate::diff::options::{DiffOptions, parse_score};
use crate::prelude::*;
use crate::work::preload::Preload;
use crate::work::untracked::{Ignores, Listing, Others};

pub const FORMATS: &str = "short long porcelain=? branch z|null u|untracked-files=? v|verbose ahead-behind";

pub const COMMANDS: &[Builtin] = &[Builtin {
    name: "status",
    summary: "Show what is staged, changed and untracked",
    usage: "status [<options>] [--] [<pathspec>...]",
    needs: Needs::WorkTree,
    options: &["s|short b|branch show-stash ignored=? renames M|find-renames=? ignore-submodules=? no-column", FORMATS],
    run,
}];

/// Where a report is shown.
#[derive(Clone, Copy, PartialEq)]
pub enum Occasion {
    Status,
    /// A commit that was only tried, or had nothing to hold.
    Commit,
    /// The comments under a message that is being edited.
    Template,
}

pub struct Status {
    pub staged: Vec<Change>,
    pub unstaged: Vec<Change>,
    pub conflicts: Vec<(Vec<u8>, [Version; 3])>,
    /// For each submodule that differs: whether it has other commits, changed files and untracked files.
    submodules: HashMap<Vec<u8>, [bool; 3]>,
    others: Others,
    lists_untracked: bool,
    /// In a sparse checkout, the percentage of files that are present.
    present: Option<usize>,
    is_colored: bool,
    /// What the index is compared with: HEAD, or for an amendment its parent.
    base: Option<Id>,
    pub is_amending: bool,
}

/// The two letters and the words for a conflict.
fn conflict_kind(stages: &[Version; 3]) -> (&'static str, &'static str) {
    match stages.map(Version::exists) {
        [true, false, false] => ("DD", "both deleted:"),
        [false, true, false] => ("AU", "added by us:"),
        [true, true, false] => ("UD", "deleted by them:"),
        [false, false, true] => ("UA", "added by them:"),
        [true, false, true] => ("DU", "deleted by us:"),
        [false, true, true] => ("AA", "both added:"),
        _ => ("UU", "both modified:"),
    }
}

impl Status {
    pub fn collect(repo: &Repo, args: &Args, index: &mut Index, base: Option<Id>, paths: &Pathspec) -> Result<Self> {
        let config = repo.config();
        let untracked = args
            .last("untracked-files")
            .map(|item| if item.on { item.value.as_deref().unwrap_or(b"all") } else { b"no" });
        let collapses = match untracked.or(config.get("status.showuntrackedfiles")).unwrap_or(b"normal") {
            b"no" | b"false" => None,
            b"normal" | b"true" => Some(true),
            b"all" => Some(false),
            other => die!("Invalid untracked files mode '", other, "'"),
        };
        let wants_ignored = args.has("ignored") && args.value("ignored") != Some(b"no");
        let listing = |collapses| Listing {
            collapses,
            wants_ignored,
            as_matched: args.value("ignored") == Some(b"matching"),
            ..Listing::default()
        };
        let preload = Preload::start(repo, index, paths);
        let others = collapses
            .map(|collapses| repo.others(index, paths, &mut Ignores::standard(repo)?, listing(collapses)))
            .transpose()?;

        let mut diff = DiffOptions::configured(repo)?;
        diff.relative.clear();
        if let Some(wanted) = args.flag("renames").or(config.flag("status.renames")) {
            diff.renames = wanted.then(Default::default);
        }
        if let Some(score) = args.text("find-renames") {
            diff.renames.get_or_insert_default().min_score = parse_score(&score)?;
        }
        let skips_submodules =
            args.has("ignore-submodules") && matches!(args.value("ignore-submodules"), None | Some(b"all"));
        let refine = |mut changes: Vec<Change>| {
            changes.retain(|change| change.status != b'U' && !(skips_submodules && change.new.mode == Mode::Submodule));
            diff.refine(repo, changes, None)
        };
        let staged = refine(repo.staged_changes(repo.tree_of(base)?, index, paths)?)?;
        preload.map_or(Ok(()), |preload| preload.finish(repo, index))?;
        let (mut unstaged, mut submodules) = (repo.unstaged_changes(index, paths)?, HashMap::default());
        for entry in index
            .entries
            .iter()
            .filter(|entry| entry.version.mode == Mode::Submodule && entry.stage == 0 && paths.matches(&entry.path))
        {
            let Some(inner) = repo.nested(&entry.path)?.filter(|_| !args.has("ignore-submodules")) else { continue };
            let (mut own, all) = (inner.index()?, Pathspec::default());
            let is_changed = !inner.working_changes(inner.head_tree()?, &mut own, &all)?.is_empty();
            let state = [
                unstaged.iter().any(|change| change.path == entry.path),
                is_changed,
                collapses.is_some() && !inner.untracked(&own, &all)?.is_empty(),
            ];
            if state.contains(&true) {
                unstaged.extend((!state[0]).then(|| Change::new(&entry.path, entry.version, entry.version)));
                unstaged.sort_by(|a, b| a.path.cmp(&b.path));
                submodules.insert(entry.path.clone(), state);
            }
        }
        let conflicts = index.unmerged().into_iter().filter(|path| paths.matches(path));
        Ok(Self {
            conflicts: conflicts
                .map(|path| (path.clone(), [1, 2, 3].map(|stage| index.version(&path, stage))))
                .collect(),
            staged,
            unstaged: refine(unstaged)?,
            submodules,
            others: others.unwrap_or_default(),
            lists_untracked: collapses.is_some(),
            present: (config.is_on("core.sparsecheckout") && !index.entries.is_empty()).then(|| {
                100 - 100 * index.entries.iter().filter(|entry| entry.skip_worktree).count() / index.entries.len()
            }),
            is_colored: crate::color::is_wanted(repo, args, "status"),
            base,
            is_amending: false,
        })
    }

    pub fn print(&self, repo: &Repo, args: &Args, occasion: Occasion) -> Result {
        let configured = (occasion == Occasion::Status && repo.config().is_on("status.short")).then_some("short");
        repo.print(&match (
            args.choice("short long porcelain").or(args.has("null").then_some("porcelain")).or(configured),
            args.value("porcelain"),
        ) {
            (Some("porcelain"), Some(b"2" | b"v2")) => self.second_porcelain(repo, args)?,
            (Some("porcelain"), None | Some(b"1" | b"v1")) => self.short(repo, args, true)?,
            (Some("porcelain"), Some(other)) => die!("unsupported porcelain version '", other, "'"),
            (Some("short"), _) => self.short(repo, args, false)?,
            _ => self.long(repo, args, occasion)?,
        })
    }
}

/// A branch's upstream, and how far each is ahead of the other unless it is gone.
pub struct Tracking {
    pub name: String,
    pub counts: Option<(usize, usize)>,
}

impl Tracking {
    pub fn of(repo: &Repo, branch: &str) -> Result<Option<Self>> {
        let Some(upstream) = repo.upstream(branch) else { return Ok(None) };
        let tips = repo.ref_id(&format!("refs/heads/{branch}"))?.zip(repo.ref_id(&upstream)?);
        Ok(Some(Self {
            name: repo.shorten_ref(&upstream)?,
            counts: tips.map(|(ours, theirs)| repo.ahead_and_behind(ours, theirs)).transpose()?,
        }))
    }

    /// Such as `ahead 1, behind 2`, or nothing if they agree.
    pub fn distance(&self) -> String {
        match self.counts {
            None => "gone".to_owned(),
            Some((0, 0)) => String::new(),
            Some((ahead, 0)) => format!("ahead {ahead}"),
            Some((0, behind)) => format!("behind {behind}"),
            Some((ahead, behind)) => format!("ahead {ahead}, behind {behind}"),
        }
    }

    pub fn sentences(&self, with_hints: bool) -> String {
        let name = &self.name;
        let (text, hint) = match self.counts {
            None => {
                (format!("is based on '{name}', but the upstream is gone."), "\"git branch --unset-upstream\" to fixup")
            }
            Some((0, 0)) => (format!("is up to date with '{name}'."), ""),
            Some((ahead, 0)) => (
                format!("is ahead of '{name}' by {}.", counted(ahead, "commit")),
                "\"git push\" to publish your local commits",
            ),
            Some((0, behind)) => (
                format!("is behind '{name}' by {}, and can be fast-forwarded.", counted(behind, "commit")),
                "\"git pull\" to update your local branch",
            ),
            Some((ahead, behind)) => (
                format!(
                    "and '{name}' have diverged,\nand have {ahead} and {behind} different commits each, respectively."
                ),
                "\"git pull\" if you want to integrate the remote branch with yours",
            ),
        };
        format!(
            "Your branch {text}\n{}",
            if with_hints && !hint.is_empty() { format!("  (use {hint})\n") } else { String::new() }
        )
    }
}

fn run(repo: &Repo, args: &Args) -> Result<u8> {
    let mut index = repo.index()?;
    let status = Status::collect(repo, args, &mut index, repo.head()?, &repo.pathspec_or_all(&args.operands())?)?;
    index.save_if_useful(repo);
    status.print(repo, args, Occasion::Status).map(|()| 0)
}
