//! `commit`.

use super::status::{self, Occasion, Status};
use crate::date::Style;
use crate::diff::options::DiffOptions;
use crate::history::selection::Selection;
use crate::message::{self, SCISSORS};
use crate::prelude::*;
use crate::programs::Run;
use crate::work::pathspec::FROM_FILE;

pub const COMMANDS: &[Builtin] = &[Builtin {
    name: "commit",
    summary: "Record what is staged",
    usage: "commit [-a] [--amend] [-m <message> | -F <file>] [<options>] [--] [<pathspec>...]",
    needs: Needs::WorkTree,
    options: &[
        "q|quiet F|file= author= date= m|message= c|reedit-message= C|reuse-message= fixup= squash= reset-author
        trailer= s|signoff t|template= e|edit cleanup= status no-gpg-sign a|all i|include o|only n|no-verify verify
        dry-run amend no-post-rewrite allow-empty allow-empty-message p|patch",
        status::FORMATS,
        FROM_FILE,
    ],
    run,
}];

/// Prints `[main abc1234] Subject` and what the commit changes.
pub fn print_summary(repo: &Repo, id: Id, is_first: bool, shows_date: bool) -> Result {
    let commit = repo.commit(id)?;
    let (author, branch) = (commit.author(), repo.branch()?);
    say!(
        repo,
        "[",
        branch.as_deref().unwrap_or("detached HEAD"),
        is_first.then_some(" (root-commit)"),
        " ",
        repo.abbreviate(id)?,
        "] ",
        commit.subject()
    );
    if author.person() != commit.committer().person() {
        say!(repo, " Author: ", author.person());
    }
    if shows_date {
        say!(repo, " Date: ", repo.show_date(author.time, &Style::default()));
    }
    if commit.parents.len() > 1 {
        return repo.flush();
    }
    let options = DiffOptions { shortstat: true, summary: true, ..DiffOptions::default() };
    repo.print(&options.between(repo, repo.tree_of(commit.parents.first().copied())?, commit.tree)?)?;
    repo.flush()
}

pub fn refuse_signing(repo: &Repo, args: &Args, key: &str) -> Result {
    if repo.config().is_on(key) && !args.any("no-gpg-sign no-sign") {
        die!("signing is not supported here, and ", key, " asks for it: use `git -c ", key, "=false`");
    }
    Ok(())
}

fn find_author(repo: &Repo, text: &[u8]) -> Result<Signature> {
    if text.contains(&b'<') && text.contains(&b'>') {
        let given = Signature::parse(text);
        return Ok(Signature {
            name: crate::identity::without_crud(&given.name),
            email: crate::identity::without_crud(&given.email),
            ..given
        });
    }
    let search = [cat!("--all"), cat!("-i"), cat!("--author=", text)];
    let selection = Selection::parse(repo, &Args::parse(&[crate::history::selection::OPTIONS], "", &search)?)?;
    let found = crate::history::walk::Walk::new(repo, &selection)?.next().transpose()?;
    repo.mapped(
        repo.commit(
            found
                .ok_or_else(|| fatal!("--author '", text, "' is not 'Name <email>' and matches no existing author"))?,
        )?
        .author(),
    )
}

/// The message before any editing, and its source as `prepare-commit-msg` is told.
fn draft(repo: &Repo, args: &Args, reused: Option<&Commit>) -> Result<(Vec<u8>, &'static str)> {
    let lookup = |name: &[u8]| {
        repo.commit(repo.resolve_commit(name)?.ok_or_else(|| fatal!("could not lookup commit '", name, "'"))?)
    };
    let given = message::paragraphs(&args.values("message"));
    let lead = args.value("squash").map(lookup).transpose()?.map(|commit| cat!("squash! ", commit.subject(), "\n\n"));
    let (text, source) = if let Some(name) = args.value("fixup") {
        match name.strip_prefix(b"amend:").or(name.strip_prefix(b"reword:")) {
            Some(name) => {
                lookup(name).map(|commit| (cat!("amend! ", commit.subject(), "\n\n", commit.message()), "message"))?
            }
            None => (cat!("fixup! ", lookup(name)?.subject(), "\n\n", given), "message"),
        }
    } else if args.has("message") {
        (given, "message")
    } else if let Some(file) = args.value("file") {
        (repo.read_input(file).map_err(|errno| fatal!("could not read log file '", file, "': ", errno))?, "message")
    } else if let Some(commit) = reused {
        (commit.message().to_vec(), "commit")
    } else if let (squash, merge) = (repo.read_state("SQUASH_MSG")?, repo.read_state("MERGE_MSG")?)
        && (squash.is_some() || merge.is_some())
    {
        (cat!(squash, merge), if squash.is_some() { "squash" } else { "merge" })
    } else if let Some(file) = args.value("template").or(repo.config().get("commit.template")) {
        (repo.read_optional(&crate::config::expand_home(&repo.process, file))?.unwrap_or_default(), "template")
    } else {
        Default::default()
    };
    Ok((cat!(lead, text), source))
}

/// Stages what the command line names. For a commit of some paths only, returns the index that holds just those.
fn stage(repo: &Repo, args: &Args, index: &mut Index, head: Option<Id>) -> Result<Option<Index>> {
    let paths = repo.pathspec_from(args, &args.operands())?;
    if let Some(first) = paths.patterns.first().filter(|_| args.has("all")) {
        die!("paths '", first.original, " ...' with -a does not make sense");
    }
    if args.has("patch") {
        return super::interactive::stage_in(repo, index, &paths).map(|()| None);
    }
    let is_only = args.has("only") || args.value("fixup").is_some_and(|name| name.starts_with(b"reword:"));
    if paths.is_empty() && !is_only {
        return if args.has("all") { repo.stage_tracked(index, &paths).map(|_| None) } else { Ok(None) };
    }
    // A partial commit is HEAD plus the named paths. Whatever else is staged stays in the real index only.
    let mut partial = repo.index_of(repo.tree_of(head)?)?;
    paths.require_matches(repo, index.entries.iter().chain(&partial.entries).map(|entry| &entry.path[..]))?;
    for (file, what) in [("MERGE_HEAD", "merge"), ("CHERRY_PICK_HEAD", "cherry-pick")] {
        if repo.has_state(file) && !args.has("include") {
            die!("cannot do a partial commit during a ", what, ".");
        }
    }
    if !paths.is_empty() {
        repo.stage_tracked(index, &paths)?;
        let mut scanner = crate::work::scan::Scanner::new(repo);
        // A named path that HEAD has and the index lacks, as after `rm --cached`, is taken from the work tree.
        let unstaged = partial
            .entries
            .iter()
            .filter(|entry| paths.matches(&entry.path) && !index.contains(&entry.path) && !args.has("include"));
        let updates = unstaged.map(|entry| scanner.stage(&entry.path, entry.version)).collect::<Result<Vec<_>>>()?;
        index.update(updates.clone());
        partial.update(
            updates
                .into_iter()
                .chain(index.entries.iter().filter(|entry| paths.matches(&entry.path)).cloned())
                .collect(),
        );
    }
    Ok((!args.has("include")).then_some(partial))
}

const EMPTY_AMEND: &str = "You asked to amend the most recent commit, but doing so would make
it empty. You can repeat your command with --allow-empty, or you can
remove the commit entirely with \"git reset HEAD^\".";

/// Says that a commit which is being picked has nothing left to change.
pub fn explain_empty_pick(repo: &Repo) {
    tell!(
        repo,
        "The previous cherry-pick is now empty, possibly due to conflict resolution.\nIf you wish to commit it anyway, use:\n\n    git commit --allow-empty\n"
    );
    if repo.has_state("rebase-merge") {
        tell!(repo, "Otherwise, please use 'git rebase --skip'");
    } else {
        tell!(repo, "Otherwise, please use 'git cherry-pick --skip'");
    }
}

/// Takes a message through the hooks and, if `notes` are given to show under it, the editor. What stands below a line
/// of scissors in them is dropped.
pub fn finish_message(
    repo: &Repo,
    file: &str,
    text: &[u8],
    notes: Option<&[u8]>,
    source: &[&[u8]],
    verifies: bool,
    env: &[(&str, &[u8])],
) -> Result<Vec<u8>> {
    let path = repo.git_path(file);
    let shown = repo.shown_path(&path);
    repo.write_state(file, &cat!(text, notes))?;
    let hook = |name, args: &[&[u8]]| match repo.hook_with(name, args, Run { env, ..Run::default() })? {
        true => Ok(()),
        false => Err(Error::Exit(1)),
    };
    hook("prepare-commit-msg", &[&[&shown[..]], source].concat())?;
    if let Err(error) = notes.map_or(Ok(()), |_| repo.edit_with(repo.editor(), &path)) {
        fail!(1, error.message(), "\nPlease supply the message using either -m or -F option.");
    }
    if verifies {
        hook("commit-msg", &[&shown])?;
    }
    let text = repo.read_state(file)?.unwrap_or_default();
    let cut = text.find(repo.commented(SCISSORS.as_bytes())).filter(|_| notes.is_some());
    Ok(text[..cut.unwrap_or(text.len())].to_vec())
}

pub fn editing_notes(repo: &Repo) -> Vec<u8> {
    let rest = "' will be ignored, and an empty message aborts the commit.\n";
    cat!(
        "\n",
        repo.commented(&cat!(
            "Please enter the commit message for your changes. Lines starting\nwith '",
            repo.comment_mark(),
            rest
        ))
    )
}

/// The comments under a message that is being edited: what is being concluded, who wrote it, and `status`.
fn template(
    repo: &Repo,
    args: &Args,
    cleanup: &str,
    author: &Signature,
    shows_date: bool,
    status: &Status,
) -> Result<Vec<u8>> {
    let scissors = repo
        .commented(&cat!(SCISSORS, "\nDo not modify or remove the line above.\nEverything below it will be ignored."));
    let mut out = if cleanup == "scissors" { cat!("\n", scissors) } else { Vec::new() };
    let mut concluded = [("MERGE_HEAD", "merge"), ("CHERRY_PICK_HEAD", "cherry-pick")].into_iter();
    if let Some((file, what)) = concluded.find(|found| repo.has_state(found.0)) {
        let advice = cat!(".\nIf this is not correct, please run\n\tgit update-ref -d ", file, "\nand try again.\n");
        put!(out, repo.commented(&cat!("\nIt looks like you may be committing a ", what, advice)), "\n");
    }
    match cleanup {
        "scissors" => {}
        "strip" | "default" => out.extend(editing_notes(repo)),
        _ => {
            put!(out, "\n", repo.commented(&cat!(
            "Please enter the commit message for your changes. Lines starting\nwith '",
            repo.comment_mark(),
            "' will be kept; you may remove them yourself if you want to.\nAn empty message aborts the commit.\n"
        )))
        }
    }
    let about = cat!(
        (author.person() != repo.committer()?.person()).then(|| cat!("Author:    ", author.person(), "\n")),
        shows_date.then(|| cat!("Date:      ", repo.show_date(author.time, &Style::default()), "\n"))
    );
    let gap = (!about.is_empty()).then_some("\n");
    out.extend(repo.commented(&cat!(gap, about, "\n", status.long(repo, args, Occasion::Template)?)));
    if args.flag("verbose").unwrap_or(repo.config().is_on("commit.verbose")) {
        let patch = DiffOptions { patch: true, ..DiffOptions::default() }.text(repo, &status.staged)?;
        put!(out, (cleanup != "scissors").then_some(scissors), patch);
    }
    Ok(out)
}

/// Fails where one option would make another meaningless.
fn refuse_contradictions(args: &Args) -> Result {
    let spelled = |name| match name {
        "message" => "-m",
        "file" => "-F",
        "reuse-message" => "-C",
        "reedit-message" => "-c",
        "include" => "-i/--include",
        "only" => "-o/--only",
        "all" => "-a/--all",
        _ => "--fixup",
    };
    for group in
        ["reuse-message reedit-message file fixup", "message file reuse-message reedit-message", "include only all"]
    {
        if let [one, other, ..] = group.split(' ').filter(|name| args.has(name)).collect::<Vec<_>>()[..] {
            die!("options '", spelled(one), "' and '", spelled(other), "' cannot be used together");
        }
    }
    let fixup = args.text("fixup").unwrap_or_default();
    if let Some((kind @ ("amend" | "reword"), _)) = fixup.split_once(':') {
        if args.has("message") {
            die!("options '-m' and '--fixup:", kind, "' cannot be used together");
        }
        if kind == "reword" && (args.any("all include only") || !args.operands().is_empty()) {
            die!("reword option of '--fixup' cannot be used with paths or '--all/--include/--only'");
        }
    }
    let needs_paths =
        args.has("include") || (args.has("only") && !args.any("amend allow-empty") && !fixup.starts_with("amend:"));
    if needs_paths && args.operands().is_empty() && !args.has("pathspec-from-file") {
        die!("No paths with --include/--only does not make sense.");
    }
    args.exclusive("squash fixup")?;
    args.exclusive("reset-author author")
}

fn run(repo: &Repo, args: &Args) -> Result<u8> {
    refuse_contradictions(args)?;
    refuse_signing(repo, args, "commit.gpgsign")?;
    let (head, amends, picked) = (repo.head()?, args.has("amend"), repo.ref_id("CHERRY_PICK_HEAD")?);
    let merged: Vec<Id> = repo
        .read_state("MERGE_HEAD")?
        .unwrap_or_default()
        .lines()
        .filter_map(Id::parse)
        .map(|id| repo.peel(id))
        .collect::<Result<_>>()?;
    let mut parents = match head {
        None if amends => die!("You have nothing to amend."),
        _ if amends && !merged.is_empty() => die!("You are in the middle of a merge -- cannot amend."),
        _ if amends && picked.is_some() => die!("You are in the middle of a cherry-pick -- cannot amend."),
        Some(head) if amends => repo.node(head)?.parents.clone(),
        _ => head.into_iter().chain(merged.iter().copied()).collect(),
    };
    if !merged.is_empty() && repo.state_line("MERGE_MODE")?.as_deref() != Some("no-ff") {
        parents = repo.independent(&parents)?;
    }
    let named = args.value("reuse-message").or(args.value("reedit-message"));
    let reused = named
        .map(|name| repo.resolve_commit(name)?.ok_or_else(|| fatal!("could not lookup commit '", name, "'")))
        .transpose()?;
    let reused = reused.or(head.filter(|_| amends)).map(|id| repo.commit(id)).transpose()?;
    if args.has("reset-author") && reused.is_none() && picked.is_none() && !repo.has_state("REBASE_HEAD") {
        die!("--reset-author can be used only with -C, -c or --amend.");
    }
    let inherited =
        picked.map(|id| repo.commit(id)).transpose()?.or(reused.clone()).filter(|_| !args.has("reset-author"));
    let mut author = inherited.as_ref().map_or_else(|| repo.author(), |commit| Ok(commit.author()))?;
    if let Some(text) = args.value("author") {
        author = Signature { time: author.time, ..find_author(repo, text)? };
    }
    if let Some(date) = args.value("date") {
        author.time = repo.parse_date(date, true).ok_or_else(|| fatal!("invalid date format: ", date))?;
    }

    let mut index = repo.lock_index()?;
    let mut partial = stage(repo, args, &mut index, head)?;
    let report = |index: &mut Index| {
        let mut status = Status::collect(repo, args, index, parents.first().copied(), &Pathspec::default())?;
        status.is_amending = amends;
        Ok::<_, Error>(status)
    };
    if args.any("dry-run short porcelain long null") {
        let status = report(partial.as_mut().unwrap_or(&mut index))?;
        return status.print(repo, args, Occasion::Commit).map(|()| u8::from(status.staged.is_empty()));
    }
    for path in partial.as_ref().unwrap_or(&index).unmerged() {
        say!(repo, "U\t", path);
    }
    repo.refuse_conflicts(partial.as_ref().unwrap_or(&index), "Committing")?;

    let verifies = args.choice("no-verify verify") != Some("no-verify");
    let scratch =
        partial.as_ref().map(|partial| repo.scratch_file(&crate::work::index_file::write(partial)?)).transpose()?;
    let has_hooks = ["pre-commit", "prepare-commit-msg", "commit-msg"].iter().any(|name| repo.has_hook(name));
    // Hooks must see what is being committed, yet the real index must stay as it was if one refuses. So they get a
    // scratch index for a partial commit, and otherwise the lock file.
    let index_file = scratch
        .as_ref()
        .map_or_else(|| if has_hooks { index.stage(repo) } else { Ok(Vec::new()) }, |file| Ok(file.path.clone()))?;
    let date = cat!("@", author.time);
    let env = [
        ("GIT_INDEX_FILE", &index_file[..]),
        ("GIT_AUTHOR_NAME", &author.name),
        ("GIT_AUTHOR_EMAIL", &author.email),
        ("GIT_AUTHOR_DATE", &date),
    ];
    if verifies && repo.has_hook("pre-commit") {
        if !repo.hook_with("pre-commit", &[], Run { env: &env, ..Run::default() })? {
            return Ok(1);
        }
        // The hook may have staged more, as formatters do.
        partial.as_mut().unwrap_or(&mut index).entries = repo.index_at(&index_file)?.entries;
    } else if verifies {
        // Nothing runs: this only gives the hint about a hook that is not executable.
        repo.hook("pre-commit", &[])?;
    }
    let (mut text, source) = draft(repo, args, reused.as_ref())?;
    let committed = partial.as_mut().unwrap_or(&mut index);
    let tree = committed.tree(repo)?;
    let may_be_empty = args.has("allow-empty")
        || parents.len() > 1
        || !merged.is_empty()
        || args.value("fixup").is_some_and(|name| name.contains(&b':'));
    if !may_be_empty && tree == repo.tree_of(parents.first().copied())? {
        report(committed)?.print(repo, args, Occasion::Commit)?;
        if amends {
            tell!(repo, EMPTY_AMEND);
        } else if picked.is_some() {
            explain_empty_pick(repo);
        }
        return Ok(1);
    }

    let is_given =
        args.any("message file reuse-message") || args.value("fixup").is_some_and(|name| !name.contains(&b':'));
    let edits = args.flag("edit").unwrap_or(!is_given);
    let cleanup =
        args.text("cleanup").or_else(|| repo.config().text("commit.cleanup")).unwrap_or_else(|| "default".to_owned());
    let tidy = |text: &[u8], is_final: bool| match &*cleanup {
        "verbatim" => Ok(text.to_vec()),
        "strip" | "default" if is_final && (edits || cleanup == "strip") => Ok(repo.without_comments(text)),
        "strip" | "default" | "whitespace" | "scissors" => Ok(message::tidy(text, None)),
        other => Err(fatal!("Invalid cleanup mode ", other)),
    };
    text = tidy(&text, false)?;
    let unedited = (source == "template").then(|| tidy(&text, true)).transpose()?;
    if args.has("signoff") {
        crate::trailers::insert(&mut text, &cat!("Signed-off-by: ", repo.committer()?.person()));
    }
    text = crate::trailers::with_given(repo, &text, &args.values("trailer"));
    let has_status =
        edits && repo.editor().is_some() && args.flag("status").or(repo.config().flag("commit.status")).unwrap_or(true);
    let shows_date = inherited.is_some() || args.has("date");
    let notes =
        has_status.then(|| template(repo, args, &cleanup, &author, shows_date, &report(committed)?)).transpose()?;
    let notes = edits.then(|| notes.unwrap_or_default());
    let source: Vec<&[u8]> = [source.as_bytes()]
        .into_iter()
        .chain((source == "commit").then_some(named.unwrap_or(b"HEAD")))
        .filter(|word| !word.is_empty())
        .collect();
    let text = tidy(&finish_message(repo, "COMMIT_EDITMSG", &text, notes.as_deref(), &source, verifies, &env)?, true)?;
    if !args.has("allow-empty-message") {
        let is_empty = text.lines().all(|line| line.trim_ascii().is_empty() || line.starts_with(b"Signed-off-by: "));
        if is_empty || unedited.as_ref() == Some(&text) {
            tell!(
                repo,
                if is_empty {
                    "Aborting commit due to empty commit message."
                } else {
                    "Aborting commit; you did not edit the message."
                }
            );
            return Ok(1);
        }
    }

    let id = repo.write_commit(tree, &parents, &author, &text)?;
    let action = match head {
        None => "commit (initial)",
        _ if amends => "commit (amend)",
        _ if !merged.is_empty() => "commit (merge)",
        _ if picked.is_some() => "commit (cherry-pick)",
        _ => "commit",
    };
    index.resolved.retain(|_, _| !merged.is_empty() || picked.is_some());
    // The index is written to its lock before the branch moves, and put in place after. If the disk is full or the
    // branch has moved meanwhile, neither changes.
    index.stage(repo)?;
    repo.write_ref(
        &repo.follow_ref("HEAD")?.0,
        id,
        Some(head.unwrap_or_default()),
        &cat!(repo.reflog_action(action), ": ", first_line(&text)),
    )?;
    index.finish()?;
    repo.clear_merge_state()?;
    repo.hook("post-commit", &[])?;
    if amends && !args.has("no-post-rewrite") {
        super::notes::after_rewrite(repo, "amend", &cat!(head, " ", id, "\n"))?;
    }
    if !args.has("quiet") {
        print_summary(repo, id, head.is_none(), shows_date)?;
    }
    super::stash::restore_autostash(repo, "MERGE_AUTOSTASH").map(|()| 0)
}
