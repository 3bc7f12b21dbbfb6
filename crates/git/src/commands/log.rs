//! `log`, `show`, `rev-list` and `cherry`.

use super::diff::redirected;
use crate::diff::options::{self, DiffOptions};
use crate::history::log::{self, Log, Merges};
use crate::history::pretty::{self, Format, Logged, Shown};
use crate::history::revision::split_selector;
use crate::history::selection::{self, Selection};
use crate::history::walk::{BOUNDARY, EQUIVALENT, LEFT, Walk};
use crate::prelude::*;
use crate::store::object::{header, split};

pub const OPTIONS: &[&str] = &[
    selection::OPTIONS,
    pretty::OPTIONS,
    log::OPTIONS,
    options::OPTIONS,
    "? output= L= g|walk-reflogs grep-reflog= q|quiet show-signature count",
];

pub const COMMANDS: &[Builtin] = &[
    Builtin {
        name: "log",
        summary: "Show commits",
        usage: "log [<options>] [<revision-range>] [[--] <path>...]",
        needs: Needs::Repository,
        options: OPTIONS,
        run: |repo, args| redirected(repo, args, log),
    },
    Builtin {
        name: "whatchanged",
        summary: "Show commits with the files that they change",
        usage: "whatchanged [<options>] [<revision-range>]",
        needs: Needs::Repository,
        options: OPTIONS,
        run: |repo, args| redirected(repo, args, whatchanged),
    },
    Builtin {
        name: "show",
        summary: "Show commits with their changes, and other objects",
        usage: "show [<options>] <object>...",
        needs: Needs::Repository,
        options: OPTIONS,
        run: |repo, args| redirected(repo, args, show),
    },
    Builtin {
        name: "rev-list",
        summary: "List commits",
        usage: "rev-list [<options>] <commit>... [--] [<path>...]",
        needs: Needs::Repository,
        options: &[
            selection::OPTIONS,
            pretty::OPTIONS,
            "count objects object-names timestamp commit-header quiet header disk-usage=?",
        ],
        run: rev_list,
    },
    Builtin {
        name: "cherry",
        summary: "Find commits that are not yet upstream",
        usage: "cherry [-v] [<upstream> [<head> [<limit>]]]",
        needs: Needs::Repository,
        options: &["v|verbose abbrev=?"],
        run: cherry,
    },
];

fn as_shown(repo: &Repo, walk: &Walk, log: &mut Log, id: Id) -> Result<Shown> {
    let side = [(BOUNDARY, '-'), (EQUIVALENT, '='), (LEFT, '<')]
        .into_iter()
        .find(|mark| walk.is(id, mark.0))
        .map_or('>', |mark| mark.1);
    let shown = Shown { commit: repo.commit(id)?, side, source: walk.sources.get(&id).cloned(), reflog: None };
    let mark = if side == '-' { 'o' } else { log.mark(&shown).unwrap_or('*') };
    if let Some(graph) = &mut log.graph {
        graph.advance(id, walk.drawn_parents(id)?, mark);
    }
    Ok(shown)
}

fn list_commits(repo: &Repo, args: &Args, log: &mut Log, mut selection: Selection) -> Result {
    if log.follows && selection.paths.patterns.len() != 1 {
        die!("--follow requires exactly one pathspec");
    }
    if !args.has("full-diff") {
        // With `--follow` the path changes at each rename, so the walk must not leave commits out by the first name.
        log.paths = if log.follows { std::mem::take(&mut selection.paths) } else { selection.paths.clone() };
    }
    // A merge whose changes are shown against single parents is not simplified away.
    selection.full_history |= log.merges == Merges::Remerged
        || (args.any("m dd diff-merges") && matches!(log.merges, Merges::Separate | Merges::FirstParent));
    let wants_sources =
        args.has("source") || matches!(&log.pretty.format, Format::User(format) if format.contains_str("%S"));
    let mut walk = Walk::tracing(repo, &selection, wants_sources)?;
    if args.has("children") {
        log.children = Walk::children(repo, &selection)?;
    }
    while let Some(id) = walk.next().transpose()? {
        let mut shown = as_shown(repo, &walk, log, id)?;
        if args.has("show-signature") && header(&shown.commit.data, "gpgsig").is_some() {
            die!("commit ", id, " is signed, and checking signatures is not supported here");
        }
        if (selection.rewrites_parents || selection.is_sparse) && !args.has("full-diff") {
            shown.commit.parents = walk.parents(id)?;
        }
        if !log.show(&shown)? {
            // A commit that the diff's filters hide does not use up `-n`.
            walk.uncount();
        }
    }
    Ok(())
}

fn list_reflogs(repo: &Repo, args: &Args, log: &mut Log, selection: &Selection) -> Result {
    let mut entries = Vec::new();
    for start in &selection.starts {
        if start.is_hidden {
            die!("cannot walk reflogs for ", start.name);
        }
        let (name, selector) = split_selector(&start.name).unwrap_or((&start.name, "0"));
        let Some(full) = repo.logged_ref(name)? else { continue };
        let (name, first) = (if name.is_empty() { &full } else { name }, selector.parse::<usize>());
        let until = if first.is_ok() { i64::MAX } else { repo.approximate_date(selector.as_bytes()) };
        log.pretty.has_date |= first.is_err();
        let all = repo
            .reflog(&full)?
            .into_iter()
            .rev()
            .enumerate()
            .skip(first.unwrap_or(0))
            .skip_while(|found| found.1.who.time.seconds > until);
        entries.extend(all.map(|(number, entry)| Logged { name: name.to_owned(), number, entry }));
    }
    if selection.starts.len() > 1 {
        entries.sort_by_key(|logged| std::cmp::Reverse(logged.entry.who.time.seconds));
    }
    let pattern = args
        .value("grep-reflog")
        .map(|pattern| {
            sunaba_text::regex::Regex::new(pattern, selection::regex_options(args, args.has("regexp-ignore-case")))
        })
        .transpose()?;
    let (mut skip, mut left) = (selection.skip, selection.max_count.unwrap_or(usize::MAX));
    log.paths = selection.paths.clone();
    for logged in entries {
        let Some(id) = repo.resolve_commit(logged.entry.new.to_string())?.filter(|_| left > 0) else { continue };
        let commit = repo.commit(id)?;
        let is_wanted = selection.accepts(repo, id)?
            && selection.since.is_none_or(|since| logged.entry.who.time.seconds >= since)
            && pattern.as_ref().map_or(Ok(true), |pattern| pattern.is_match(&logged.entry.message))?
            && (log.paths.is_empty()
                || repo.trees_differ(repo.tree_of(commit.parents.first().copied())?, commit.tree, &log.paths)?);
        if is_wanted && skip > 0 {
            skip -= 1;
        } else if is_wanted {
            left -= usize::from(log.show(&Shown { reflog: Some(logged), ..Shown::new(commit) })?);
        }
    }
    Ok(())
}

fn run_log(repo: &Repo, args: &Args, diff: DiffOptions, needs_changes: bool) -> Result<u8> {
    let mut selection = Selection::parse(repo, args)?;
    selection.default_to_head(repo)?;
    let mut log = Log::new(repo, args, diff, Merges::Off)?;
    log.shows_all &= !needs_changes;
    log.follows |=
        repo.config().is_on("log.follow") && selection.paths.patterns.len() == 1 && args.flag("follow").is_none();
    log.shows_all &= !log.follows;
    if args.has("L") {
        let shows_patch = !log.diff.is_silenced;
        crate::history::line_log::run(repo, &mut log, selection, &args.values("L"), shows_patch)?;
    } else if args.has("walk-reflogs") {
        list_reflogs(repo, args, &mut log, &selection)?;
    } else {
        list_commits(repo, args, &mut log, selection)?;
    }
    Ok(log.status(args))
}

fn log(repo: &Repo, args: &Args) -> Result<u8> {
    run_log(repo, args, DiffOptions::configured(repo)?.parse(repo, args)?, false)
}

fn whatchanged(repo: &Repo, args: &Args) -> Result<u8> {
    let diff = DiffOptions::configured(repo)?.parse(repo, args)?;
    run_log(repo, args, DiffOptions { raw: diff.raw || !diff.prints(), ..diff }, true)
}

fn show(repo: &Repo, args: &Args) -> Result<u8> {
    let mut selection = Selection::parse(repo, args)?;
    selection.default_to_head(repo)?;
    let mut diff = DiffOptions::configured(repo)?.parse(repo, args)?;
    diff.default_to_patch(true);
    let mut log = Log::new(repo, args, diff, Merges::Dense)?;
    // As in git, a count or a range makes `show` walk the history as `log` does.
    if selection.max_count.is_some() || args.has("do-walk") || selection.starts.iter().any(|start| start.is_hidden) {
        return list_commits(repo, args, &mut log, selection).map(|()| log.status(args));
    }
    if args.has("graph") {
        die!("options '--no-walk' and '--graph' cannot be used together");
    }
    let mut seen = HashSet::default();
    for start in &selection.starts {
        let mut id = start.id;
        for _ in 0..1000 {
            let object = repo.store.read(id)?;
            let gap = (matches!(object.kind, Kind::Tag | Kind::Tree) && std::mem::replace(&mut log.has_shown, true))
                .then_some("\n");
            let title = |text: Vec<u8>| cat!(gap, crate::color::paint(log.pretty.is_colored, "33", &text), "\n");
            match object.kind {
                Kind::Blob => repo.print(&object.data)?,
                Kind::Tree => {
                    say!(repo, title(cat!("tree ", start.name)));
                    for entry in crate::store::tree::entries(id, &object.data)? {
                        say!(repo, entry.name, (entry.version.mode == Mode::Tree).then_some("/"));
                    }
                }
                Kind::Tag => {
                    let tagger = header(&object.data, "tagger")
                        .map(|line| log.pretty.person(repo, "Tagger", Signature::parse(line)))
                        .transpose()?;
                    repo.print(&cat!(
                        title(cat!("tag ", header(&object.data, "tag"))),
                        tagger,
                        object.data[split(&object.data).0.len()..]
                    ))?;
                }
                Kind::Commit if seen.insert(id) => {
                    let starts = vec![selection::Start { id, ..start.clone() }];
                    list_commits(
                        repo,
                        args,
                        &mut log,
                        Selection { starts, no_walk: Some(false), ..selection.clone() },
                    )?;
                }
                Kind::Commit => {}
            }
            let Some(target) = repo.tag_target(id)? else { break };
            id = target;
        }
    }
    Ok(log.status(args))
}

/// The tags, trees and blobs that `commits` and the named objects hold and the hidden commits do not, with their names.
fn list_objects(
    repo: &Repo,
    selection: &Selection,
    commits: &[Id],
    each: &mut dyn FnMut(Id, &[u8]) -> Result,
) -> Result {
    let (listed, mut seen): (HashSet<Id>, HashSet<Id>) = (commits.iter().copied().collect(), HashSet::default());
    let mut visit = |tree: Id, each: &mut dyn FnMut(Id, &[u8]) -> Result, paths: &Pathspec| {
        if !seen.insert(tree) {
            return Ok(());
        }
        each(tree, b"")?;
        repo.walk_tree(tree, b"", &mut |path, version| {
            let is_wanted = if version.mode == Mode::Tree {
                paths.may_match_below(path)
            } else {
                version.mode != Mode::Submodule && paths.matches(path)
            };
            if is_wanted && seen.insert(version.id) { each(version.id, path).map(|()| true) } else { Ok(false) }
        })
    };
    if selection.starts.iter().any(|start| start.is_hidden) {
        // Visiting the hidden parents in silence marks their objects as seen, which keeps them out of the list.
        for &id in commits {
            for &parent in repo.node(id)?.parents.iter().filter(|parent| !listed.contains(*parent)) {
                visit(repo.node(parent)?.tree, &mut |_, _| Ok(()), &Pathspec::default())?;
            }
        }
    }
    for start in selection.starts.iter().filter(|start| !start.is_hidden) {
        let object = repo.store.read(start.id)?;
        match object.kind {
            Kind::Tag => each(start.id, header(&object.data, "tag").unwrap_or_default())?,
            Kind::Blob => each(start.id, b"")?,
            Kind::Tree => visit(start.id, each, &selection.paths)?,
            Kind::Commit => {}
        }
    }
    commits.iter().try_for_each(|&id| visit(repo.node(id)?.tree, each, &selection.paths))
}

fn rev_list(repo: &Repo, args: &Args) -> Result<u8> {
    let selection = Selection::parse(repo, args)?;
    if !selection.is_given {
        return Err(args.misuse(b"no commit was given"));
    }
    if args.has("bisect") {
        die!("rev-list --bisect is not supported here");
    }
    let mut log = Log::new(repo, args, DiffOptions::default(), Merges::Off)?;
    let (mut walk, mut counts, mut commits) = (Walk::new(repo, &selection)?, [0_usize; 3], Vec::new());
    log.is_list = true;
    let (is_silent, mut size) = (args.any("count quiet disk-usage"), 0);
    if args.has("children") {
        log.children = Walk::children(repo, &selection)?;
    }
    if args.has("header") && !log.pretty.is_given {
        log.pretty.set_format(repo, b"raw", 0)?;
        log.pretty.is_given = false;
    }
    while let Some(id) = walk.next().transpose()? {
        counts[if walk.is(id, EQUIVALENT) { 2 } else { usize::from(!walk.is(id, LEFT)) }] += 1;
        commits.extend(args.has("objects").then_some(id));
        size += if args.has("disk-usage") { repo.store.size_on_disk(id)? } else { 0 };
        if is_silent {
            continue;
        }
        let mut shown = as_shown(repo, &walk, &mut log, id)?;
        shown.commit.parents = if selection.rewrites_parents { walk.parents(id)? } else { shown.commit.parents };
        let is_custom = matches!(log.pretty.format, Format::User(_));
        // Unlike `log`, `rev-list` puts a `commit ID` line above each entry of a custom format.
        if !log.pretty.is_given || (is_custom && !args.denies("commit-header")) {
            let name =
                if log.pretty.abbreviates_commit { repo.abbreviate_to(id, log.pretty.abbrev)? } else { id.to_string() };
            let parents: Vec<u8> = shown
                .commit
                .parents
                .iter()
                .filter(|_| args.has("parents"))
                .chain(log.children.get(&id).into_iter().flatten())
                .flat_map(|parent| cat!(" ", parent))
                .collect();
            let (time, mark) = (
                args.has("timestamp").then(|| cat!(shown.commit.committer().time.seconds, " ")),
                log.mark(&shown).filter(|_| log.graph.is_none()),
            );
            let (lead, rest) = log.graph.as_mut().map(|graph| (graph.up_to_commit(), graph.beside(b""))).unzip();
            say!(repo, lead, time, is_custom.then_some("commit "), mark, name, parents, rest);
        }
        if log.pretty.is_given {
            log.pretty.terminates = true;
            log.header(&shown, None)?;
        } else if args.has("header") {
            repo.print(&cat!(log.pretty.body(repo, &shown)?, "\0"))?;
        }
    }
    if args.has("objects") {
        list_objects(repo, &selection, &commits, &mut |id, name| {
            counts[1] += 1;
            size += if args.has("disk-usage") { repo.store.size_on_disk(id)? } else { 0 };
            repo.print(&cat!((!is_silent).then(|| cat!(
                id,
                (!args.denies("object-names")).then(|| cat!(" ", first_line(name))),
                "\n"
            ))))
        })?;
    }
    if args.has("disk-usage") {
        say!(
            repo,
            if args.value("disk-usage") == Some(b"human") {
                super::maintain::human_size(size)
            } else {
                size.to_string()
            }
        );
    }
    let [left, right, same] = counts;
    match (args.has("left-right"), args.any("cherry-mark cherry")) {
        _ if !args.has("count") => {}
        (true, marks) => say!(repo, left, "\t", right, marks.then(|| cat!("\t", same))),
        (false, marks) => say!(repo, left + right, marks.then(|| cat!("\t", same))),
    }
    Ok(0)
}

fn cherry(repo: &Repo, args: &Args) -> Result<u8> {
    let words = args.words();
    let [upstream, head] =
        [(0, "@{upstream}"), (1, "HEAD")].map(|(at, default)| words.get(at).map_or(default, String::as_str));
    let mut selection = Selection {
        cherry: Some(false),
        only_left: Some(false),
        max_parents: Some(1),
        reverse: true,
        ..Selection::default()
    };
    for name in [upstream, head] {
        repo.resolve_commit(name)?.ok_or_else(|| fatal!("unknown commit ", name))?;
    }
    selection.add_word(repo, &cat!(upstream, "...", head), false)?;
    if let Some(limit) = words.get(2) {
        selection.add(repo.commit_named(limit)?, limit, true);
    }
    let mut walk = Walk::new(repo, &selection)?;
    while let Some(id) = walk.next().transpose()? {
        let name = repo.abbreviate_to(id, if args.has("abbrev") { args.number("abbrev")? } else { Some(40) })?;
        say!(
            repo,
            if walk.is(id, EQUIVALENT) { "- " } else { "+ " },
            name,
            args.has("verbose").then_some(cat!(" ", repo.commit(id)?.subject()))
        );
    }
    Ok(0)
}
