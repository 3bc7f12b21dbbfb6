//! `pull`.

use super::merge::{self, Head};
use super::{fetch, rebase};
use crate::args::Item;
use crate::prelude::*;

pub const COMMANDS: &[Builtin] = &[Builtin {
    name: "pull",
    summary: "Fetch, and then merge or rebase",
    usage: "pull [<options>] [<repository> [<refspec>...]]",
    needs: Needs::WorkTree,
    options: &["r|rebase=?", merge::OPTIONS, fetch::OPTIONS],
    run,
}];

const DIVERGENT: &[u8] = b"You have divergent branches and need to specify how to reconcile them.
You can do so by running one of the following commands sometime before
your next pull:

  git config pull.rebase false  # merge
  git config pull.rebase true   # rebase
  git config pull.ff only       # fast-forward only

You can replace \"git config\" with \"git config --global\" to set a default
preference for all repositories. You can also pass --rebase, --no-rebase,
or --ff-only on the command line to override the configured default per
invocation.";

fn explain_no_heads(repo: &Repo, words: &[String], rebases: bool) -> Result<Vec<u8>> {
    let setting = |key: &str| {
        Ok::<_, Error>(repo.branch()?.and_then(|branch| repo.config().text(&format!("branch.{branch}.{key}"))))
    };
    Ok(match (words, setting("merge")?) {
        ([_, _, ..], _) => cat!("There are no candidates for merging among the refs that you just fetched.\n"),
        ([remote], _) if Some(remote) != setting("remote")?.as_ref() && repo.branch()?.is_some() => cat!(
            "You asked to pull from the remote '",
            remote,
            "', but did not specify\na branch. Because this is not the default configured remote\nfor your current branch, you must specify a branch on the command line.\n"
        ),
        (_, Some(name)) => cat!(
            "Your configuration specifies to merge with the ref '",
            name,
            "'\nfrom the remote, but no such ref was fetched.\n"
        ),
        (_, None) => rebase::missing_upstream(
            repo,
            if rebases { "rebase against" } else { "merge with" },
            "pull",
            "<remote> <branch>",
        )?,
    })
}

fn run(repo: &Repo, args: &Args) -> Result<u8> {
    let (config, words, branch) = (repo.config(), args.words(), repo.branch()?);
    let configured =
        branch.as_ref().and_then(|branch| config.get(&format!("branch.{branch}.rebase"))).or(config.get("pull.rebase"));
    let mode = args
        .last("rebase")
        .map(|item| if item.on { item.value.as_deref().unwrap_or(b"true") } else { b"false" })
        .or(configured);
    let rebases = match mode {
        Some(b"merges" | b"interactive") => Some(true),
        Some(value) => Some(
            crate::config::parse_bool(Some(value))
                .ok_or_else(|| fatal!("--rebase=", value, " is not supported here"))?,
        ),
        None => None,
    };
    merge::require_settled(repo, "Pulling")?;
    let (head, stashes) = (repo.head()?, args.flag("autostash").unwrap_or(config.is_on("rebase.autostash")));
    let mut fork_point = None;
    if let Some(head) = head.filter(|_| rebases == Some(true)) {
        if !stashes {
            rebase::require_clean(repo, "pull with rebase", Some("Please commit or stash them."), 128)?;
        }
        let tracked = match &words[..] {
            [remote, name] => repo.tracking_ref(remote, &format!("refs/heads/{name}")),
            _ => branch.and_then(|branch| repo.upstream(&branch)),
        };
        fork_point = tracked.and_then(|name| super::refs::fork_point(repo, &name, head).ok().flatten());
    }
    if fetch::fetch_all(repo, args, "pull").unwrap_or_else(|error| repo.complain(&error)) != 0 {
        return Ok(1);
    }
    if args.has("dry-run") {
        return Ok(0);
    }
    let heads = Head::fetched(repo)?;
    let Some(theirs) = heads.first().map(|first| repo.peel(first.id)).transpose()? else {
        repo.report(&explain_no_heads(repo, &words, rebases == Some(true))?);
        return Ok(1);
    };
    let (mut args, action) =
        (args.clone(), repo.reflog_action(&string(&[&[cat!("pull")], &args.typed[..]].concat().join(&b' '))));
    let can_forward = head.map_or(Ok(true), |head| repo.is_ancestor(head, theirs))?;
    let has_diverged = !can_forward && !head.map_or(Ok(false), |head| repo.is_ancestor(theirs, head))?;
    let must_forward = args.has("ff-only")
        || (config.get("pull.ff") == Some(b"only") && args.flag("ff").or(args.flag("rebase")).is_none());
    if has_diverged && must_forward {
        return Err(merge::refuse_diverged(repo));
    }
    if has_diverged && rebases.or(args.flag("ff")).is_none() && config.get("pull.ff").is_none() {
        repo.hint(DIVERGENT);
        die!("Need to specify how to reconcile divergent branches.");
    }
    if rebases == Some(true) && !can_forward {
        let mut line = vec![
            cat!("rebase"),
            cat!("--onto"),
            cat!(theirs),
            cat!(fork_point.filter(|&fork| !repo.is_ancestor(fork, theirs).unwrap_or(false)).unwrap_or(theirs)),
        ];
        let passed = args.items.iter().filter(|item| {
            matches!(item.name, "quiet" | "verbose" | "strategy" | "strategy-option" | "signoff" | "autostash")
        });
        line.extend(passed.map(|item| {
            cat!(if item.on { "--" } else { "--no-" }, item.name, item.value.as_ref().map(|value| cat!("=", value)))
        }));
        line.extend(
            [(&b"merges"[..], "-r"), (b"interactive", "-i")]
                .iter()
                .filter(|known| Some(known.0) == mode)
                .map(|known| cat!(known.1)),
        );
        return repo.acting_as(&action)?.git(&line);
    }
    if rebases == Some(true) {
        args.items.extend([("ff-only", true), ("autostash", stashes)].map(|(name, on)| Item { name, value: None, on }));
    } else if config.get("pull.ff").is_some() {
        args.items.insert(0, Item { name: "ff", value: None, on: !config.is_off("pull.ff") });
    }
    merge::merge(repo, &args, heads, &action)
}
