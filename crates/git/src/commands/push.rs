//! `push`.

use crate::prelude::*;
use crate::programs::Run;
use crate::share::refspec::{Operation, Refspec};
use crate::share::{Advertisement, Update, anonymous};

pub const COMMANDS: &[Builtin] = &[Builtin {
    name: "push",
    summary: "Send objects and refs to another repository",
    usage: "push [<options>] [<repository> [<refspec>...]]",
    needs: Needs::Repository,
    options: &["v|verbose q|quiet branches|all mirror d|delete tags n|dry-run porcelain f|force force-with-lease=?
        u|set-upstream progress prune no-verify follow-tags atomic o|push-option= force-if-includes thin no-signed no-recurse-submodules"],
    run,
}];

const ADVICE: [(&str, &str); 4] = [
    (
        "current",
        "Updates were rejected because the tip of your current branch is behind\nits remote counterpart. If you want to integrate the remote changes,\nuse 'git pull' before pushing again.\nSee the 'Note about fast-forwards' in 'git push --help' for details.",
    ),
    (
        "non-fast-forward",
        "Updates were rejected because a pushed branch tip is behind its remote\ncounterpart. If you want to integrate the remote changes, use 'git pull'\nbefore pushing again.\nSee the 'Note about fast-forwards' in 'git push --help' for details.",
    ),
    ("already exists", "Updates were rejected because the tag already exists in the remote."),
    (
        "fetch first",
        "Updates were rejected because the remote contains work that you do not\nhave locally. This is usually caused by another repository pushing to\nthe same ref. If you want to integrate the remote changes, use\n'git pull' before pushing again.\nSee the 'Note about fast-forwards' in 'git push --help' for details.",
    ),
];

struct Planned {
    /// A full name, or the revision as it was typed.
    from: String,
    update: Update,
    is_forced: bool,
    /// Why it is not even tried.
    rejection: Option<&'static str>,
}

/// What a push without refspecs means.
fn default_spec(repo: &Repo, remote: &str) -> Result<(String, bool)> {
    let config = repo.config();
    let Some(branch) = repo.branch()? else {
        die!(
            "You are not currently on a branch.\nTo push the history leading to the current (detached HEAD)\nstate now, use\n\n    git push ",
            remote,
            " HEAD:<name-of-remote-branch>\n"
        )
    };
    let (own, merge) = (format!("refs/heads/{branch}"), config.text(&format!("branch.{branch}.merge")));
    let sets_up = merge.is_none() && config.is_on("push.autosetupremote");
    match (config.text("push.default").as_deref().unwrap_or("simple"), merge) {
        ("nothing", _) => die!("You didn't specify any refspecs to push, and push.default is \"nothing\"."),
        ("matching", _) => Ok((":".to_owned(), false)),
        (mode, _) if mode == "current" || sets_up || remote != repo.default_remote()? => Ok((own, sets_up)),
        (_, None) => die!(
            "The current branch ",
            branch,
            " has no upstream branch.\nTo push the current branch and set the remote as upstream, use\n\n    git push --set-upstream ",
            remote,
            " ",
            branch,
            "\n\nTo have this happen automatically for branches without a tracking\nupstream, see 'push.autoSetupRemote' in 'git help config'.\n"
        ),
        ("simple", Some(merge)) if merge != own => die!(
            "The upstream branch of your current branch does not match\nthe name of your current branch.  To push to the upstream branch\non the remote, use\n\n    git push ",
            remote,
            " HEAD:",
            short_name(&merge),
            "\n\nTo push to the branch of the same name on the remote, use\n\n    git push ",
            remote,
            " HEAD\n\nTo choose either option permanently, see push.default in 'git help config'.\n\n",
            "To avoid automatically configuring an upstream branch when its name\nwon't match the local branch, see option 'simple' of branch.autoSetupMerge\nin 'git help config'.\n"
        ),
        (_, Some(merge)) => Ok((format!("{own}:{merge}"), false)),
    }
}

fn plan(repo: &Repo, args: &Args, specs: &[Refspec], theirs: &Advertisement) -> Result<Vec<Planned>> {
    let (ours, mut planned) = (repo.refs("refs/")?, Vec::<Planned>::new());
    let mut add = |from: &str, name: String, new, is_forced: bool| {
        let is_free = !planned.iter().any(|other| other.update.name == name);
        if is_free {
            let update = Update { old: theirs.id(&name).unwrap_or_default(), name, new, refusal: None };
            planned.push(Planned {
                from: from.to_owned(),
                update,
                is_forced: is_forced || args.any("force mirror"),
                rejection: None,
            });
        }
        is_free
    };
    let is_ambiguous = |short: &str, refs: &[(String, Id)]| {
        ["refs/heads/", "refs/tags/"]
            .iter()
            .all(|kind| refs.iter().any(|found| found.0.strip_prefix(kind) == Some(short)))
    };
    let (excluded, mut specs): (Vec<&Refspec>, Vec<&Refspec>) = specs.iter().partition(|spec| spec.excludes);
    // A ref that is named outranks one that a pattern finds.
    specs.sort_by_key(|spec| spec.is_pattern() || (spec.from.is_empty() && spec.to.is_none()));
    for spec in specs {
        if is_ambiguous(&spec.from, &ours) {
            fail!(1, "src refspec ", spec.from, " matches more than one");
        }
        if let Some(to) = spec.to.as_ref().filter(|to| is_ambiguous(to, &theirs.refs)) {
            fail!(1, "dst refspec ", to, " matches more than one");
        }
        match (&*spec.from, &spec.to) {
            ("", None) => ours
                .iter()
                .filter(|found| found.0.starts_with("refs/heads/") && theirs.id(&found.0).is_some())
                .for_each(|(name, id)| _ = add(name, name.clone(), *id, spec.is_forced)),
            ("", Some(to)) => {
                match theirs.find(to).map(|found| found.0).or(to.starts_with("refs/").then(|| to.clone())) {
                    Some(name) if add("(delete)", name.clone(), Id::NULL, spec.is_forced) => {}
                    Some(name) => fail!(1, "dst ref ", name, " receives from more than one src"),
                    None => fail!(1, "unable to delete '", to, "': remote ref does not exist"),
                }
            }
            (from, to) if spec.is_pattern() => {
                ours.iter().for_each(|(name, id)| {
                    spec.map(name).into_iter().for_each(|to| _ = add(name, to, *id, spec.is_forced))
                });
                let is_gone = |name: &&String| {
                    !name.ends_with("^{}")
                        && crate::refs::map_refspec(to.as_deref().unwrap_or(from), from, name)
                            .is_some_and(|source| !ours.iter().any(|found| found.0 == source))
                };
                theirs
                    .refs
                    .iter()
                    .map(|found| &found.0)
                    .filter(|_| args.any("prune mirror"))
                    .filter(is_gone)
                    .for_each(|name| _ = add("(delete)", name.clone(), Id::NULL, spec.is_forced));
            }
            (from, to) => {
                let Some(id) = repo.resolve(from)? else { fail!(1, "src refspec ", from, " does not match any") };
                let full = repo.full_ref_name(from)?;
                let target = full
                    .as_ref()
                    .map(|name| repo.follow_ref(name))
                    .transpose()?
                    .map(|found| found.0)
                    .filter(|name| name.starts_with("refs/"));
                let kind = ["refs/heads/", "refs/tags/"]
                    .into_iter()
                    .find(|kind| target.as_ref().is_some_and(|name| name.starts_with(kind)));
                let name = match to {
                    None => target,
                    Some(to) if to.starts_with("refs/") => Some(to.clone()),
                    Some(to) => theirs.find(to).map(|found| found.0).or(kind.map(|kind| format!("{kind}{to}"))),
                };
                let Some(name) = name else {
                    fail!(
                        1,
                        "The destination you provided is not a full refname (i.e.,\nstarting with \"refs/\"). Did you mean '",
                        from,
                        ":refs/heads/",
                        to.as_deref().unwrap_or(from),
                        "'?"
                    )
                };
                if !add(full.as_deref().unwrap_or(from), name.clone(), id, spec.is_forced) {
                    fail!(1, "dst ref ", name, " receives from more than one src");
                }
            }
        }
    }
    // What the other side has comes first, in its order.
    planned.sort_by_key(|planned| {
        theirs.refs.iter().position(|found| found.0 == planned.update.name).unwrap_or(usize::MAX)
    });
    if args.flag("follow-tags").unwrap_or(repo.config().is_on("push.followtags")) {
        let tips: Vec<Id> = planned
            .iter()
            .map(|planned| planned.update.new)
            .filter(|&id| !id.is_null() && repo.node(id).is_ok())
            .collect();
        for (name, id) in ours.into_iter().filter(|(name, id)| {
            name.starts_with("refs/tags/") && theirs.id(name).is_none() && matches!(repo.tag_target(*id), Ok(Some(_)))
        }) {
            let commit = repo.peel(id)?;
            if tips.iter().any(|&tip| repo.is_ancestor(commit, tip).unwrap_or(false))
                && !planned.iter().any(|other| other.update.name == name)
            {
                planned.push(Planned {
                    from: name.clone(),
                    update: Update { name, old: Id::NULL, new: id, refusal: None },
                    is_forced: false,
                    rejection: None,
                });
            }
        }
    }
    planned.retain(|Planned { update, .. }| {
        !excluded.iter().any(|spec| spec.from == update.name || (spec.is_pattern() && spec.map(&update.name).is_some()))
    });
    Ok(planned)
}

/// Sets the rejection, and leaves `is_forced` on only where force is needed.
fn judge(repo: &Repo, args: &Args, remote: &str, planned: &mut Planned) -> Result {
    let Update { name, old, new, .. } = &planned.update;
    let fault = match () {
        () if old.is_null() || new.is_null() || old == new => None,
        () if name.starts_with("refs/tags/") => Some("already exists"),
        () if !repo.store.has(*old)? => Some("fetch first"),
        () => (!repo.is_ancestor(repo.peel(*old)?, repo.peel(*new)?)?).then_some("non-fast-forward"),
    };
    let leases = args.all("force-with-lease").rev();
    let leases: Vec<String> = leases.take_while(|item| item.on).map(|item| item.text()).collect();
    // A lease that names the ref outranks the one for all refs.
    let lease = leases
        .iter()
        .rfind(|lease| lease.split(':').next().is_some_and(|short| short == name || short == short_name(name)))
        .or_else(|| leases.iter().find(|lease| lease.is_empty()));
    let expected = match lease.map(|lease| lease.split_once(':')) {
        None => None,
        Some(Some((_, ""))) => Some(Id::NULL),
        Some(Some((_, value))) => Some(repo.object_named(value)?),
        Some(None) => Some(
            repo.tracking_ref(remote, name)
                .map(|tracking| repo.ref_id(&tracking))
                .transpose()?
                .flatten()
                .unwrap_or_default(),
        ),
    };
    planned.rejection = expected
        .map_or(fault, |expected| (expected != *old && old != new).then_some("stale info"))
        .filter(|_| !planned.is_forced);
    let asks_inclusion = args.flag("force-if-includes").unwrap_or(repo.config().is_on("push.useforceifincludes"));
    let is_by_tracking = lease.is_some_and(|lease| !lease.contains(':'));
    if asks_inclusion && is_by_tracking && fault.is_some() && planned.rejection.is_none() && !planned.is_forced {
        // The branch must have held their tip at some time, or it was fetched and never looked at.
        let log = repo.reflog(&repo.follow_ref(&planned.from)?.0)?;
        let was_seen = log.iter().any(|entry| repo.is_ancestor(*old, entry.new).unwrap_or(false));
        planned.rejection = (!was_seen).then_some("remote ref updated since checkout");
    }
    planned.is_forced = fault.is_some();
    Ok(())
}

fn status_line(repo: &Repo, planned: &Planned, is_porcelain: bool) -> Result<Vec<u8>> {
    let Update { name, old, new, refusal } = &planned.update;
    let range = |dots| Ok::<_, Error>(format!("{}{dots}{}", repo.abbreviate(*old)?, repo.abbreviate(*new)?));
    let kind = if name.starts_with("refs/tags/") {
        "tag"
    } else if name.starts_with("refs/heads/") {
        "branch"
    } else {
        "reference"
    };
    let (mark, summary, why) = match (planned.rejection, refusal) {
        (Some(why), _) => ('!', "[rejected]".to_owned(), Some(why)),
        (_, Some(why)) => ('!', "[remote rejected]".to_owned(), Some(&**why)),
        _ if new.is_null() => ('-', "[deleted]".to_owned(), None),
        _ if old == new => ('=', "[up to date]".to_owned(), None),
        _ if old.is_null() => ('*', format!("[new {kind}]"), None),
        _ if planned.is_forced => ('+', range("...")?, Some("forced update")),
        _ => (' ', range("..")?, None),
    };
    let (why, from) = (why.map(|why| cat!(" (", why, ")")), Some(&*planned.from).filter(|_| !new.is_null()));
    Ok(match is_porcelain {
        true => cat!(mark, "\t", from, ":", name, "\t", summary, why, "\n"),
        false => cat!(
            format!(" {mark} {summary:17} "),
            from.map(|from| cat!(short_name(from), " -> ")),
            short_name(name),
            why,
            "\n"
        ),
    })
}

/// Gives the reasons for which something was not pushed.
fn push(
    repo: &Repo,
    args: &Args,
    remote: &str,
    url: &str,
    specs: &[Refspec],
    sets_upstream: bool,
) -> Result<Vec<&'static str>> {
    repo.report(&cat!(args.has("verbose").then(|| cat!("Pushing to ", anonymous(url), "\n"))));
    let mut connection = repo.connect(url, true)?;
    let theirs = connection.advertisement()?;
    let mut planned = plan(repo, args, specs, &theirs)?;
    planned.iter_mut().try_for_each(|planned| judge(repo, args, remote, planned))?;
    if args.has("atomic") && planned.iter().any(|planned| planned.rejection.is_some()) {
        planned
            .iter_mut()
            .filter(|planned| planned.update.old != planned.update.new)
            .for_each(|planned| _ = planned.rejection.get_or_insert("atomic push failed"));
    }
    let mut sent: Vec<&mut Planned> = planned
        .iter_mut()
        .filter(|planned| planned.rejection.is_none() && planned.update.old != planned.update.new)
        .collect();
    let lines: Vec<u8> = sent
        .iter()
        .flat_map(|Planned { from, update, .. }| cat!(from, " ", update.new, " ", update.name, " ", update.old, "\n"))
        .collect();
    if !args.has("no-verify")
        && !repo.hook_with(
            "pre-push",
            &[remote.as_bytes(), url.as_bytes()],
            Run { input: Some(&lines), output: repo.process.descriptor(1).ok().cloned(), ..Run::default() },
        )?
    {
        return Ok(vec!["hook"]);
    }
    if !sent.is_empty() && !args.has("dry-run") {
        let mut updates: Vec<Update> = sent
            .iter()
            .map(|planned| Update { name: planned.update.name.clone(), refusal: None, ..planned.update })
            .collect();
        connection.push(repo, &mut updates, &theirs.refs.iter().map(|found| found.1).collect::<Vec<_>>(), args)?;
        sent.iter_mut().zip(updates).for_each(|(planned, update)| planned.update = update);
    }
    let (is_porcelain, current) = (args.has("porcelain"), repo.head_ref()?);
    let has_failed = |planned: &Planned| planned.rejection.is_some() || planned.update.refusal.is_some();
    let is_quiet = args.has("quiet") && !planned.iter().any(has_failed);
    planned.sort_by_key(|planned| (has_failed(planned), planned.update.old != planned.update.new));
    let shown = planned.iter().filter(|planned| {
        !is_quiet && (is_porcelain || args.has("verbose") || planned.update.old != planned.update.new)
    });
    let lines = shown.map(|planned| status_line(repo, planned, is_porcelain)).collect::<Result<Vec<_>>>()?.concat();
    let lines = cat!((!lines.is_empty()).then(|| cat!("To ", anonymous(url), "\n")), lines);
    if is_porcelain {
        repo.print(&lines)?
    } else {
        repo.report(&lines)
    }
    for Planned { from, update, .. } in planned.iter().filter(|planned| !has_failed(planned) && !args.has("dry-run")) {
        if let Some(branch) = repo
            .follow_ref(from)?
            .0
            .strip_prefix("refs/heads/")
            .filter(|_| sets_upstream && update.name.starts_with("refs/heads/"))
        {
            super::branch::set_upstream(repo, branch, remote, &update.name, args.has("quiet"))?;
        }
        let tracking = repo.tracking_ref(remote, &update.name);
        if let Some(name) = tracking.as_ref().filter(|_| args.has("verbose")) {
            tell!(repo, "updating local tracking ref '", name, "'");
        }
        match tracking {
            Some(tracking) if update.new.is_null() => repo.delete_ref(&tracking)?,
            Some(tracking) => repo.update_ref(&tracking, update.new, b"update by push")?,
            None => {}
        }
    }
    if is_porcelain {
        say!(repo, "Done");
    } else if !is_quiet && planned.iter().all(|planned| planned.update.old == planned.update.new) {
        tell!(repo, "Everything up-to-date");
    }
    let reason = |planned: &Planned| {
        if planned.rejection == Some("non-fast-forward") && current.as_ref() == Some(&planned.update.name) {
            "current"
        } else {
            planned.rejection.unwrap_or("remote")
        }
    };
    Ok(planned.iter().filter(|planned| has_failed(planned)).map(reason).collect())
}

fn run(repo: &Repo, args: &Args) -> Result<u8> {
    let (config, mut words) = (repo.config(), args.words());
    let preferred = repo
        .branch()?
        .and_then(|branch| config.text(&format!("branch.{branch}.pushremote")))
        .or_else(|| config.text("remote.pushdefault"));
    let remote = if words.is_empty() { preferred.map_or_else(|| repo.default_remote(), Ok)? } else { words.remove(0) };
    if args.operands().is_empty() && remote == "origin" && !repo.remotes().contains(&remote) {
        die!(
            "No configured push destination.\nEither specify the URL from the command-line or configure a remote repository using\n\n    git remote add <name> <url>\n\nand then push using the remote name\n\n    git push <name>\n"
        );
    }
    args.exclusive("delete tags all mirror")?;
    if args.has("delete") && words.is_empty() {
        die!("--delete doesn't make sense without any refs");
    }
    words.iter_mut().filter(|_| args.has("delete")).for_each(|word| word.insert(0, ':'));
    let mut args = args.clone();
    args.items.extend(config.is_on(&format!("remote.{remote}.mirror")).then_some(crate::args::Item {
        name: "mirror",
        value: None,
        on: true,
    }));
    if let Some(option) = args.choice("all mirror").filter(|_| !words.is_empty()) {
        die!("--", option, " can't be combined with refspecs");
    }
    words.extend(
        [("all", "refs/heads/*"), ("tags", "refs/tags/*"), ("mirror", "refs/*")]
            .iter()
            .filter(|set| args.has(set.0))
            .map(|set| set.1.to_owned()),
    );
    let mut sets_upstream = args.has("set-upstream");
    if words.is_empty() {
        words = config.all(&format!("remote.{remote}.push"));
    }
    if words.is_empty() {
        let (spec, is_new) = default_spec(repo, &remote)?;
        (words, sets_upstream) = (vec![spec], sets_upstream || is_new);
    }
    let url = repo.remote_url(&remote, true);
    let reasons = match push(repo, &args, &remote, &url, &Refspec::parse_all(&words, Operation::Push)?, sets_upstream) {
        Err(error @ Error::Failed(..)) => {
            repo.complain(&error);
            vec!["refspec"]
        }
        reasons => reasons?,
    };
    if reasons.is_empty() {
        return Ok(0);
    }
    tell!(repo, "error: failed to push some refs to '", anonymous(&url), "'");
    if let Some(advice) =
        ADVICE.iter().find(|advice| reasons.contains(&advice.0)).filter(|_| repo.wants_advice("pushUpdateRejected"))
    {
        repo.hint(advice.1.as_bytes());
    }
    Ok(1)
}
