//! `merge`.

use super::{commit, stash};
use crate::diff::options::DiffOptions;
use crate::history::pretty::{Pretty, Shown};

use crate::merge::{MergeOptions, Merged};
use crate::message;
use crate::prelude::*;

/// The options that `pull` passes on.
pub const OPTIONS: &str =
    "n summary|stat log=? squash commit e|edit ff ff-only s|strategy= X|strategy-option= v|verbose q|quiet progress
    allow-unrelated-histories autostash signoff no-verify no-gpg-sign cleanup= no-rerere-autoupdate no-verify-signatures";

const STRATEGIES: [&str; 4] = ["octopus", "ort", "ours", "recursive"];

pub const COMMANDS: &[Builtin] = &[Builtin {
    name: "merge",
    summary: "Join other lines of history to this one",
    usage: "merge [<options>] [<commit>...]\nmerge (--continue | --abort | --quit)",
    needs: Needs::WorkTree,
    options: &[OPTIONS, "m|message= F|file= into-name= abort quit continue"],
    run,
}];

/// A commit to merge.
pub struct Head {
    /// The commit, or a tag of it.
    pub id: Id,
    /// For conflict markers.
    pub label: String,
    /// Such as "branch", and its name.
    kind: String,
    name: String,
    /// Such as " of URL".
    source: String,
}

impl Head {
    fn named(repo: &Repo, word: &str) -> Result<Self> {
        let label = super::branch::meant(repo, if word == "-" { "@{-1}" } else { word })?;
        let Some(id) = repo.resolve(&label)?.filter(|&id| matches!(repo.peel_to(id, Kind::Commit), Ok(Some(_)))) else {
            tell!(repo, "merge: ", word, " - not something we can merge");
            return Err(Error::Exit(1));
        };
        let stem = label.split(['~', '^']).next().unwrap_or_default();
        let is_early = stem != label && repo.ref_id(&format!("refs/heads/{stem}"))?.is_some();
        let kind = match repo.full_ref_name(&label)?.as_deref().and_then(|full| full.split('/').nth(1)) {
            Some("tags") => "tag",
            Some("remotes") => "remote-tracking branch",
            Some("heads") => "branch",
            _ if is_early => "branch",
            _ => "commit",
        };
        let name = if is_early { format!("'{stem}' (early part)") } else { format!("'{label}'") };
        Ok(Self { id, label, kind: kind.to_owned(), name, source: String::new() })
    }

    /// Those that the last fetch marked for merging.
    pub fn fetched(repo: &Repo) -> Result<Vec<Self>> {
        let parse = |line: &str| {
            let (id, note) = line.split_once("\t\t")?;
            let (what, source) = note.split_once(" of ").map_or((note, String::new()), |(what, url)| {
                (what, if url == "." { String::new() } else { format!(" of {url}") })
            });
            let (kind, name) = what.find(" '").map_or(("", what), |space| (&what[..space], &what[space + 1..]));
            Some(Self {
                id: Id::parse(id.as_bytes())?,
                label: id.to_owned(),
                kind: kind.to_owned(),
                name: name.to_owned(),
                source,
            })
        };
        Ok(string(&repo.read_state("FETCH_HEAD")?.unwrap_or_default()).lines().filter_map(parse).collect())
    }
}

fn default_message(repo: &Repo, args: &Args, heads: &[Head]) -> Result<Vec<u8>> {
    let list = |group: &[Head]| {
        let (names, kind) = (group.iter().map(|head| &*head.name).collect::<Vec<_>>(), &group[0].kind);
        match names.split_last() {
            Some((last, rest @ [_, ..])) => {
                format!("{kind}{} {} and {last}", if kind.ends_with('h') { "es" } else { "s" }, rest.join(", "))
            }
            _ => format!("{kind} {}", names[0]).trim_start().to_owned(),
        }
    };
    let groups: Vec<String> = heads.chunk_by(|a, b| a.kind == b.kind).map(list).collect();
    let into = args.text("into-name").or(repo.branch()?).unwrap_or_else(|| "HEAD".to_owned());
    let mut text = cat!(
        "Merge ",
        groups.join(", "),
        heads[0].source,
        (into != "master" && into != "main").then(|| cat!(" into ", into)),
        "\n"
    );
    for head in heads.iter().filter(|head| matches!(repo.tag_target(head.id), Ok(Some(_)))) {
        put!(text, "\n", crate::store::object::split(&repo.store.read(head.id)?.data).1);
    }
    Ok(text)
}

fn merge_message(repo: &Repo, args: &Args, ours: Id, heads: &[Head]) -> Result<Vec<u8>> {
    let mut text = match args.value("file") {
        Some(file) => {
            repo.read_input(file).map_err(|_| Error::Failed(129, cat!("could not read file '", file, "'")))?
        }
        None if args.has("message") => message::paragraphs(&args.values("message")),
        None => default_message(repo, args, heads)?,
    };
    for head in heads.iter().filter(|_| args.flag("log").unwrap_or(repo.config().is_on("merge.log"))) {
        let (commits, limit) = (repo.commits_between(&[ours], &[head.id])?, args.number("log")?.unwrap_or(20));
        put!(
            text,
            "\n* ",
            if head.kind == "branch" { cat!(head.name.trim_matches('\'')) } else { cat!(head.kind, " ", head.name) },
            ":",
            (commits.len() > limit).then(|| format!(" ({} commits)", commits.len())),
            "\n"
        );
        for &id in commits.iter().take(limit) {
            put!(text, "  ", repo.commit(id)?.subject(), "\n");
        }
        put!(text, (commits.len() > limit).then_some("  ...\n"));
    }
    Ok(text)
}

/// Concludes a merge that has brought the work tree to `tree`: at the commit `id`, or for a squash at none.
fn finish(repo: &Repo, args: &Args, ours: Id, theirs: &[Id], id: Option<Id>, log: &[u8]) -> Result {
    if args.has("squash") {
        say!(repo, "Squash commit -- not updating HEAD");
        let mut text = cat!("Squashed commit of the following:\n");
        for id in repo.commits_between(&[ours], theirs)? {
            put!(text, "\ncommit ", id, "\n", Pretty::default().body(repo, &Shown::new(repo.commit(id)?))?);
        }
        repo.write_state("SQUASH_MSG", &text)?;
    } else if let Some(id) = id {
        repo.write_ref(&repo.follow_ref("HEAD")?.0, id, Some(ours), log)?;
    }
    let shows_stat = !args.any("n quiet") && args.flag("stat").unwrap_or(!repo.config().is_off("merge.stat"));
    if let Some(id) = id.filter(|_| shows_stat) {
        repo.print(&DiffOptions::default().with_stat().between(repo, repo.node(ours)?.tree, repo.node(id)?.tree)?)?;
    }
    id.map_or(Ok(()), |_| repo.flush())?;
    repo.hook("post-merge", &[if args.has("squash") { b"1" } else { b"0" }])?;
    if id.is_some() { stash::restore_autostash(repo, "MERGE_AUTOSTASH") } else { Ok(()) }
}

/// Merges each head in turn. None means that the strategy has failed.
fn compute(repo: &Repo, args: &Args, ours: Id, heads: &[Head], strategy: &str) -> Result<Option<Merged>> {
    let extra: Vec<String> = args.values("strategy-option").into_iter().map(string).collect();
    let (mut merged, mut done) = (Merged { tree: repo.node(ours)?.tree, ..Merged::default() }, vec![ours]);
    for head in heads.iter().filter(|_| strategy != "ours") {
        if !merged.is_clean() {
            say!(repo, merged.report, "Automated merge did not work.\nShould not be doing an octopus.");
            return Ok(None);
        }
        let theirs = repo.peel(head.id)?;
        let is_forward = done.len() == 1 && repo.is_ancestor(done[0], theirs)?;
        let step = (heads.len() > 1).then(|| {
            cat!(if is_forward { "Fast-forwarding to: " } else { "Trying simple merge with " }, head.label, "\n")
        });
        let next = repo.merge_into(
            &done,
            merged.tree,
            theirs,
            &MergeOptions::new(repo, [Vec::new(), cat!("HEAD"), cat!(head.label)], &extra)?,
        )?;
        merged = Merged { report: cat!(merged.report, step, next.report), ..next };
        // `done` is what later heads find their merge bases against. A fast-forward replaces it; a merge adds to it.
        done.splice(..usize::from(is_forward), [theirs]);
    }
    Ok(Some(merged))
}

fn editing_notes(repo: &Repo) -> Vec<u8> {
    repo.commented(&cat!(
        "Please enter a commit message to explain why this merge is necessary,\n",
        "especially if it merges an updated upstream into a topic branch.\n\nLines starting with '",
        repo.comment_mark(),
        "' will be ignored, and an empty message aborts\nthe commit.\n"
    ))
}

fn refuse_strategy(repo: &Repo, name: &str) -> Error {
    tell!(repo, "Could not find merge strategy '", name, "'.\nAvailable strategies are: ", STRATEGIES.join(" "), ".");
    Error::Exit(1)
}

fn three_way(
    repo: &Repo,
    args: &Args,
    ours: Id,
    heads: &[Head],
    mut text: Vec<u8>,
    action: &[u8],
    may_forward: bool,
) -> Result<u8> {
    let strategy = args.text("strategy").unwrap_or_else(|| if heads.len() > 1 { "octopus" } else { "ort" }.to_owned());
    let (mut index, tree) = (repo.lock_index()?, repo.node(ours)?.tree);
    // The merge commit is made from trees alone, and `--abort` resets the index: staged work would not survive.
    let staged: Vec<_> =
        repo.staged_changes(tree, &index, &Pathspec::default())?.into_iter().map(|change| change.path).collect();
    if !staged.is_empty() {
        tell!(
            repo,
            "error: Your local changes to the following files would be overwritten by merge:\n  ",
            staged.join(&b' ')
        );
    }
    let merged = if staged.is_empty() { compute(repo, args, ours, heads, &strategy)? } else { None };
    let merged = match merged.map(|merged| repo.check_out_merge(&mut index, tree, &merged).map(|()| merged)) {
        None | Some(Err(Error::Exit(_))) => {
            tell!(repo, "Merge with strategy ", strategy, " failed.");
            drop(index);
            return stash::restore_autostash(repo, "MERGE_AUTOSTASH").map(|()| 2);
        }
        Some(merged) => merged?,
    };
    index.save(repo)?;
    repo.print(&merged.report).and_then(|()| repo.flush())?;

    let theirs = heads.iter().map(|head| repo.peel(head.id)).collect::<Result<Vec<_>>>()?;
    if args.has("squash") {
        finish(repo, args, ours, &theirs, None, b"")?;
        text.clear();
    } else {
        repo.write_state("MERGE_HEAD", &heads.iter().flat_map(|head| cat!(head.id, "\n")).collect::<Vec<_>>())?;
        repo.write_state("MERGE_MODE", if may_forward { b"" } else { b"no-ff" })?;
    }
    if !args.has("squash") || !merged.is_clean() {
        repo.write_state("MERGE_MSG", &cat!(text, merged.conflict_note(repo)))?;
    }
    if !merged.is_clean() || args.has("squash") || args.denies("commit") {
        match merged.is_clean() {
            true => tell!(repo, "Automatic merge went well; stopped before committing as requested"),
            false => say!(repo, "Automatic merge failed; fix conflicts and then commit the result."),
        }
        repo.print(if args.flag("autostash").unwrap_or(repo.config().is_on("merge.autostash")) {
            b"When finished, apply stashed changes with `git stash pop`\n"
        } else {
            b""
        })?;
        return Ok(u8::from(!merged.is_clean()));
    }

    if args.has("signoff") {
        repo.sign_off(&mut text)?;
    }
    // `MERGE_HEAD` and `MERGE_MSG` are written by now, so if a hook refuses, `git commit` can still conclude the merge.
    let (verifies, notes) = (!args.has("no-verify"), args.has("edit").then(|| editing_notes(repo)));
    let edited = if !verifies || repo.hook("pre-merge-commit", &[])? {
        commit::finish_message(repo, "MERGE_MSG", &text, notes.as_deref(), &[b"merge"], verifies, &[]).ok()
    } else {
        None
    };
    let Some(text) = edited
        .map(|text| match args.value("cleanup").unwrap_or(if args.has("edit") { b"strip" } else { b"whitespace" }) {
            b"verbatim" => text,
            b"strip" => repo.without_comments(&text),
            _ => message::tidy(&text, None),
        })
        .filter(|text| !text.is_empty())
    else {
        tell!(repo, "Not committing merge; use 'git commit' to complete the merge.");
        return Ok(1);
    };
    let parents = [&[ours], &theirs[..]].concat();
    let id = repo.write_commit(
        merged.tree,
        &if may_forward { repo.independent(&parents)? } else { parents },
        &repo.author()?,
        &text,
    )?;
    let made = cat!("Merge made by the '", strategy, "' strategy.");
    if !args.has("quiet") {
        say!(repo, made);
    }
    finish(repo, args, ours, &theirs, Some(id), &cat!(action, ": ", made))?;
    repo.clear_merge_state().map(|()| 0)
}

/// Fails if conflicts or an unfinished merge stand in the way of `doing`.
pub fn require_settled(repo: &Repo, doing: &str) -> Result {
    repo.refuse_conflicts(&repo.index()?, doing)?;
    for (file, what) in [("MERGE_HEAD", "merge"), ("CHERRY_PICK_HEAD", "cherry-pick")] {
        if repo.has_state(file) {
            die!(
                "You have not concluded your ",
                what,
                " (",
                file,
                " exists).\nPlease, commit your changes before you merge."
            );
        }
    }
    Ok(())
}

pub fn refuse_diverged(repo: &Repo) -> Error {
    repo.advise("diverging", b"Diverging branches can't be fast-forwarded, you need to either:\n\n\tgit merge --no-ff\n\nor:\n\n\tgit rebase\n\n");
    fatal!("Not possible to fast-forward, aborting.")
}

/// `action` is what the reflog calls it.
pub fn merge(repo: &Repo, args: &Args, mut heads: Vec<Head>, action: &[u8]) -> Result<u8> {
    commit::refuse_signing(repo, args, "commit.gpgsign")?;
    // git has two more strategies, which will do as long as there is nothing for them to merge.
    let missing = args.text("strategy").filter(|name| !STRATEGIES.contains(&name.as_str()));
    if let Some(name) = missing.as_deref().filter(|name| !matches!(*name, "resolve" | "subtree")) {
        return Err(refuse_strategy(repo, name));
    }
    let (config, chosen) = (repo.config(), args.items.iter().rfind(|item| item.name.starts_with("ff")));
    let may_forward = chosen.map_or(!config.is_off("merge.ff") || args.has("squash"), |item| item.on);
    let must_forward = chosen.map_or(config.get("merge.ff") == Some(b"only"), |item| item.name == "ff-only");
    if args.has("squash") && !may_forward {
        die!("options '--squash' and '--no-ff.' cannot be used together");
    }
    let go_to = |from: Option<Id>, to: Id| {
        let mut index = repo.lock_index()?;
        repo.switch_trees(&mut index, repo.tree_of(from)?, repo.node(to)?.tree, "merge").and_then(|()| index.save(repo))
    };
    let Some(ours) = repo.head()? else {
        let [only] = &heads[..] else { die!("Can merge only exactly one commit into empty head") };
        go_to(None, repo.peel(only.id)?)?;
        return repo.update_ref("HEAD", repo.peel(only.id)?, b"initial pull").map(|()| 0);
    };
    let tips =
        repo.independent(&heads.iter().map(|head| repo.peel(head.id)).chain([Ok(ours)]).collect::<Result<Vec<_>>>()?)?;
    // A head that HEAD or another head already contains adds nothing. If HEAD is no tip either, it can fast-forward.
    heads.retain(|head| repo.peel(head.id).is_ok_and(|id| id != ours && tips.contains(&id)));
    repo.write_ref("ORIG_HEAD", ours, None, b"")?;
    let Some(theirs) = heads.first().map(|head| repo.peel(head.id)).transpose()? else {
        repo.print(&cat!((!args.has("quiet")).then(|| cat!(
            "Already up to date.",
            args.has("squash").then_some(" (nothing to squash)"),
            "\n"
        ))))?;
        return Ok(0);
    };
    if !args.has("allow-unrelated-histories") && repo.merge_bases(ours, &[theirs])?.is_empty() {
        die!("refusing to merge unrelated histories");
    }
    let is_forward =
        may_forward && heads.len() == 1 && !tips.contains(&ours) && args.value("strategy") != Some(b"ours");
    if must_forward && !is_forward {
        return Err(refuse_diverged(repo));
    }
    if let Some(name) = missing.filter(|_| !is_forward) {
        return Err(refuse_strategy(repo, &name));
    }
    let text = merge_message(repo, args, ours, &heads)?;
    if is_forward && !args.has("quiet") {
        say!(repo, "Updating ", repo.abbreviate(ours)?, "..", repo.abbreviate(theirs)?);
    }
    let carry_out = || {
        if args.flag("autostash").unwrap_or(config.is_on("merge.autostash")) {
            stash::autostash(repo, "MERGE_AUTOSTASH")?;
        }
        if !is_forward {
            return three_way(repo, args, ours, &heads, text, action, may_forward);
        }
        go_to(Some(ours), theirs)?;
        let what = cat!("Fast-forward", args.any("message file").then_some(" (no commit created; -m option ignored)"));
        if !args.has("quiet") {
            say!(repo, what);
        }
        finish(repo, args, ours, &[theirs], Some(theirs), &cat!(action, ": ", what)).map(|()| 0)
    };
    let outcome = carry_out();
    // With `MERGE_HEAD` the merge is under way, and whatever ends it gives the changes back.
    if outcome.is_err() && !repo.has_state("MERGE_HEAD") {
        stash::restore_autostash(repo, "MERGE_AUTOSTASH")?;
    }
    outcome
}

fn run(repo: &Repo, args: &Args) -> Result<u8> {
    match (args.choice("abort quit continue"), repo.has_state("MERGE_HEAD")) {
        (Some(action), _) if !args.operands().is_empty() => {
            return Err(args.misuse(&cat!("--", action, " expects no arguments")));
        }
        (Some("abort"), false) => die!("There is no merge to abort (MERGE_HEAD missing)."),
        (Some("continue"), false) => die!("There is no merge in progress (MERGE_HEAD missing)."),
        (Some("continue"), true) => return repo.git(&["commit"]),
        (Some("abort"), true) => {
            // Hidden from `reset`, which would move the autostash to the stash list before it could be applied.
            let stashed = repo.read_state("MERGE_AUTOSTASH")?;
            repo.remove_state("MERGE_AUTOSTASH")?;
            let status = repo.git(&["reset", "--merge"]);
            stashed.map_or(Ok(()), |id| repo.write_state("MERGE_AUTOSTASH", &id))?;
            return status.and_then(|status| stash::restore_autostash(repo, "MERGE_AUTOSTASH").map(|()| status));
        }
        (Some(_), _) => return stash::abandon_merge(repo).map(|()| 0),
        (None, _) => require_settled(repo, "Merging")?,
    }
    let mut words = args.words();
    if words.is_empty() {
        words.push(
            repo.upstream(&repo.branch()?.ok_or_else(|| fatal!("No current branch."))?)
                .ok_or_else(|| fatal!("No remote for the current branch."))?,
        );
    }
    let heads = if words == ["FETCH_HEAD"] {
        Head::fetched(repo)?
    } else {
        words.iter().map(|word| Head::named(repo, word)).collect::<Result<_>>()?
    };
    let action =
        repo.reflog_action(&format!("merge {}", heads.iter().map(|head| &*head.label).collect::<Vec<_>>().join(" ")));
    merge(repo, args, heads, &action)
}
