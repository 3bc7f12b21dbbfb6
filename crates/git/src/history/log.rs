//! Prints commits one after another, with their graph and their changes.

use super::graph::Graph;
use super::pretty::{Format, Pretty, Shown, USUAL_MARKS};
use crate::color::paint;
use crate::diff::options::DiffOptions;
use crate::prelude::*;

pub const OPTIONS: &str = "m c cc dd diff-merges= root full-diff follow remerge-diff log-size";

/// How the changes of a merge are shown.
#[derive(Clone, Copy, PartialEq)]
pub enum Merges {
    Off,
    FirstParent,
    Separate,
    Combined,
    /// Combined, without hunks that take one parent's version.
    Dense,
    /// Against what merging the parents again gives.
    Remerged,
}

pub struct Log<'r> {
    repo: &'r Repo,
    pub pretty: Pretty,
    pub diff: DiffOptions,
    pub merges: Merges,
    pub graph: Option<Graph>,
    /// The paths whose changes are shown.
    pub paths: Pathspec,
    /// `paths` is one file, and moves to its old name at a rename.
    pub follows: bool,
    pub shows_root: bool,
    /// Whether a commit is shown even if none of its changes is.
    pub shows_all: bool,
    /// For `diff-tree`: a commit is its id alone, or if `Some(false)` nothing.
    pub bare_ids: Option<bool>,
    pub has_shown: bool,
    /// Whether any change has been shown, and whether `--check` has objected to one.
    has_changes: bool,
    has_faults: bool,
    /// For `rev-list`: no space follows a mark, and the ids of parents are whole.
    pub is_list: bool,
    /// For `--children`.
    pub children: HashMap<Id, Vec<Id>>,
    /// Only merges show their changes.
    is_for_merges: bool,
    shows_size: bool,
    shows_parents: bool,
    shows_source: bool,
    marks: Option<&'static str>,
    ends_in_newline: bool,
}

impl<'r> Log<'r> {
    /// `diff` has the formats that the command shows by default.
    pub fn new(repo: &'r Repo, args: &Args, mut diff: DiffOptions, default: Merges) -> Result<Self> {
        let mut merges = if args.has("first-parent") { Merges::FirstParent } else { default };
        for item in &args.items {
            merges = match (item.name, item.bytes()) {
                ("m", _) if args.has("first-parent") => Merges::FirstParent,
                ("m", _) | ("diff-merges", b"m" | b"on" | b"separate") => Merges::Separate,
                ("c", _) | ("diff-merges", b"c" | b"combined") => Merges::Combined,
                ("cc", _) | ("diff-merges", b"cc" | b"dense-combined") => Merges::Dense,
                ("dd", _) | ("diff-merges", b"1" | b"first-parent") => Merges::FirstParent,
                ("remerge-diff", _) | ("diff-merges", b"r" | b"remerge") => Merges::Remerged,
                ("diff-merges", b"" | b"off" | b"none") => Merges::Off,
                ("diff-merges", other) => die!("invalid value for '--diff-merges': '", other, "'"),
                _ => merges,
            };
        }
        diff.default_to_patch(args.any("c cc dd remerge-diff"));
        // Alone, `--diff-merges` turns patches on for merges and for no other commit.
        let is_for_merges = args.has("diff-merges") && merges != Merges::Off && !diff.prints();
        diff.default_to_patch(is_for_merges);
        let mut pretty = Pretty::parse(repo, args)?;
        pretty.is_colored |= diff.is_colored;
        let graph = args.has("graph").then(|| {
            let mut graph = Graph::default();
            graph.is_colored = pretty.is_colored;
            graph
        });
        Ok(Self {
            repo,
            shows_all: !diff.filters() && !args.has("follow"),
            pretty,
            diff,
            merges,
            graph,
            paths: Pathspec::default(),
            follows: args.has("follow"),
            shows_root: args.has("root") || !repo.config().is_off("log.showroot"),
            bare_ids: None,
            has_shown: false,
            has_changes: false,
            has_faults: false,
            is_list: false,
            children: HashMap::default(),
            is_for_merges,
            shows_size: args.has("log-size"),
            shows_parents: args.has("parents"),
            shows_source: args.has("source"),
            marks: args.choice("left-right").or(args.choice("cherry-mark cherry")),
            ends_in_newline: true,
        })
    }

    /// What stands for a commit's side of a range, if anything does.
    pub fn mark(&self, shown: &Shown) -> Option<char> {
        match (shown.side, self.marks) {
            ('-' | '=', _) | (_, Some("left-right")) => Some(shown.side),
            _ if self.graph.is_some() => Some('*'),
            (_, marks) => marks.map(|_| '+'),
        }
    }

    pub fn padding(&mut self) -> Vec<u8> {
        self.graph.as_mut().map_or_else(Vec::new, Graph::padding)
    }

    /// Prints the commit without its changes. `from` is the parent that they will be against, if it must be said.
    pub fn header(&mut self, shown: &Shown, from: Option<Id>) -> Result {
        let (repo, commit) = (self.repo, &shown.commit);
        let end = if self.diff.nul { "\0" } else { "\n" };
        let mut out = Vec::new();
        // Where the last commit ended its line, the separator is a line of its own, and the graph must run through it.
        if self.has_shown && !self.pretty.terminates && self.bare_ids.is_none() {
            put!(out, self.ends_in_newline.then(|| self.padding()), end);
        }
        self.has_shown = true;
        put!(out, self.graph.as_mut().map(Graph::up_to_commit));
        let (pretty, is_oneline) = (&self.pretty, self.pretty.format == Format::Oneline);
        let name =
            |id: Id| if pretty.abbreviates_commit { repo.abbreviate_to(id, pretty.abbrev) } else { Ok(id.to_string()) };
        if let Some(is_shown) = self.bare_ids {
            return repo.print(&cat!(is_shown.then_some(cat!(name(commit.id)?, end))));
        }
        if pretty.format == Format::Mail {
            put!(out, "From ", commit.id, " Mon Sep 17 00:00:00 2001\n", self.graph.as_mut().map(Graph::next_row));
        } else if !matches!(pretty.format, Format::User(_)) {
            let mark = self
                .mark(shown)
                .filter(|_| self.graph.is_none())
                .map(|mark| cat!(mark, (!self.is_list).then_some(" ")));
            let mut title = cat!((!is_oneline).then_some("commit "), mark, name(commit.id)?);
            let children = self.children.get(&commit.id).into_iter().flatten();
            for &relative in commit.parents.iter().filter(|_| self.shows_parents).chain(children) {
                put!(title, " ", if self.is_list { relative.to_string() } else { name(relative)? });
            }
            put!(title, from.map(name).transpose()?.map(|from| cat!(" (from ", from, ")")));
            put!(
                out,
                paint(pretty.is_colored, "33", &title),
                shown.source.as_deref().filter(|_| self.shows_source).map(|source| cat!("\t", source))
            );
            put!(
                out,
                pretty
                    .decorates
                    .then(|| pretty.decorations(repo, commit.id, pretty.is_colored, USUAL_MARKS))
                    .transpose()?
            );
            put!(out, if is_oneline { cat!(" ") } else { cat!("\n", self.graph.as_mut().map(Graph::next_row)) });
            if let Some(logged) = &shown.reflog {
                let (selector, entry) = (pretty.selector(repo, logged, false)?, &logged.entry);
                if is_oneline {
                    return repo.print(&cat!(out, selector, ": ", entry.message, "\n"));
                }
                put!(out, "Reflog: ", selector, " (", entry.who.person(), ")\nReflog message: ", entry.message, "\n");
            }
        }
        let body = pretty.body(repo, shown)?;
        put!(out, self.shows_size.then(|| cat!("log size ", body.len(), "\n")));
        self.ends_in_newline = body.ends_with(b"\n");
        out.extend(match &mut self.graph {
            Some(graph) => graph.beside(&body),
            None => body,
        });
        if pretty.terminates && !pretty.is_empty() {
            put!(out, self.ends_in_newline.then(|| self.padding()), end);
        }
        repo.print(&out)
    }

    /// Prints changes beside the graph.
    pub fn print_beside(&mut self, text: &[u8]) -> Result {
        if self.graph.is_none() {
            return self.repo.print(text);
        }
        text.lines_with_terminator().try_for_each(|line| self.repo.print(&cat!(self.padding(), line)))
    }

    fn is_separated(&self) -> bool {
        self.diff.prints() && !self.pretty.is_empty() && self.bare_ids.is_none()
    }

    /// What `tree` changes in the file that is followed, which is then looked for under its old name.
    fn follow(&mut self, old: Id, tree: Id, changes: Vec<Change>) -> Result<Vec<Change>> {
        let [Change { status: b'A', path, .. }] = &changes[..] else { return Ok(changes) };
        if self.paths.patterns.iter().any(|pattern| pattern.path != *path) {
            return Ok(changes);
        }
        let mut all = self.repo.diff_trees(old, tree, &Pathspec::default())?;
        // The old name is outside `paths`, so the whole tree is compared. Other new files must not claim that source.
        all.retain(|change| change.status != b'A' || change.path == *path);
        let settings = crate::diff::renames::Renames { copies: true, ..self.diff.renames.unwrap_or_default() };
        let found = self
            .repo
            .find_renames(all, settings, Some(old))?
            .into_iter()
            .find(|change| change.path == *path && change.from.is_some());
        let Some(found) = found else { return Ok(changes) };
        self.paths = Pathspec::literal(&found.from);
        Ok(vec![found])
    }

    /// Shows the changes against one parent, if any are left by the filters.
    fn against(&mut self, shown: &Shown, parent: Option<Id>, names_parent: bool) -> Result<bool> {
        self.against_tree(shown, self.repo.tree_of(parent)?, parent.filter(|_| names_parent))
    }

    /// Shows how a merge differs from what git makes of its parents, conflict markers and all.
    fn remerged(&mut self, shown: &Shown, parents: [Id; 2]) -> Result<bool> {
        let repo = self.repo;
        let [ours, theirs] =
            parents.map(|id| Ok::<_, Error>(cat!(repo.abbreviate(id)?, " (", repo.commit(id)?.subject(), ")")));
        let options = crate::merge::MergeOptions::new(repo, [Vec::new(), ours?, theirs?], &[])?;
        let merged = repo.merge_commits(parents[0], parents[1], &options)?;
        let told = |text: &[u8]| {
            lines(text).into_iter().filter(|line| !line.starts_with(b"Auto-merging ")).collect::<Vec<_>>().concat()
        };
        self.diff.remarks = merged.messages.into_iter().map(|(path, text)| (path, told(&text))).collect();
        let outcome = self.against_tree(shown, merged.tree, None);
        self.diff.remarks.clear();
        outcome
    }

    fn against_tree(&mut self, shown: &Shown, old: Id, from: Option<Id>) -> Result<bool> {
        let repo = self.repo;
        let mut changes = repo.compare_trees(old, shown.commit.tree, &self.paths, self.diff.depth)?;
        if self.follows {
            changes = self.follow(old, shown.commit.tree, changes)?;
        }
        let changes = self.diff.refine(repo, changes, Some(old))?;
        if changes.is_empty() {
            return Ok(false);
        }
        self.header(shown, from)?;
        if self.is_separated() && self.pretty.format != Format::Oneline {
            self.print_beside(if self.diff.stat.is_some() && self.diff.patch { b"---\n" } else { b"\n" })?;
        }
        self.diff.margin = self.graph.as_ref().map_or(0, |graph| graph.width);
        self.has_faults |= self.diff.clone().write(repo, &changes, &mut |text| self.print_beside(text))?;
        self.has_changes = true;
        Ok(true)
    }

    fn with_changes(&mut self, shown: &Shown) -> Result<bool> {
        let commit = &shown.commit;
        match (&commit.parents[..], self.merges) {
            ([] | [_], _) if self.is_for_merges => Ok(false),
            ([], _) => Ok(self.shows_root && self.against(shown, None, false)?),
            (&[parent], _) | (&[parent, ..], Merges::FirstParent) => self.against(shown, Some(parent), false),
            (&[ours, theirs], Merges::Remerged) => self.remerged(shown, [ours, theirs]),
            (_, Merges::Off | Merges::Remerged) => Ok(false),
            (parents, Merges::Separate) => {
                parents.iter().try_fold(false, |any, &parent| Ok(self.against(shown, Some(parent), true)? || any))
            }
            (parents, _) => {
                self.header(shown, None)?;
                if self.is_separated() {
                    self.print_beside(if self.diff.nul { b"\0" } else { b"\n" })?;
                }
                let trees =
                    parents.iter().map(|&parent| self.repo.tree_of(Some(parent))).collect::<Result<Vec<_>>>()?;
                let text = self.diff.combined_trees(
                    self.repo,
                    &trees,
                    commit.tree,
                    &self.paths,
                    self.merges == Merges::Dense,
                )?;
                self.print_beside(&text).map(|()| true)
            }
        }
    }

    /// The status to end with.
    pub fn status(&self, args: &Args) -> u8 {
        u8::from(self.has_changes && args.has("exit-code")) | (u8::from(self.has_faults) * 2)
    }

    /// Says whether anything was printed.
    pub fn show(&mut self, shown: &Shown) -> Result<bool> {
        // A filter such as -S decides by the changes, so they are worked out even when none is printed.
        if (self.diff.prints() || !self.shows_all) && self.with_changes(shown)? {
            return Ok(true);
        }
        if self.shows_all {
            self.header(shown, None)?;
        }
        Ok(self.shows_all)
    }
}
