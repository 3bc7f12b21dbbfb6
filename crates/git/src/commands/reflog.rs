//! `reflog`.

use crate::history::revision::split_selector;
use crate::prelude::*;

pub const COMMANDS: &[Builtin] = &[Builtin {
    name: "reflog",
    summary: "Show or trim the history of refs",
    usage: "reflog [show] [<log-options>] [<ref>]\nreflog list\nreflog expire [--expire=<time>] [--expire-unreachable=<time>] [--all | <ref>...]\nreflog delete <ref>@{<number>}...\nreflog exists <ref>",
    needs: Needs::Repository,
    options: &["+"],
    run,
}];

/// The refs that have logs.
pub fn logged_refs(repo: &Repo) -> Result<Vec<String>> {
    let mut names: Vec<String> =
        repo.files_below("logs/refs/")?.iter().map(|file| file["logs/".len()..].to_owned()).collect();
    names.extend(repo.has_state("logs/HEAD").then(|| "HEAD".to_owned()));
    names.sort();
    Ok(names)
}

fn expire(repo: &Repo, args: &Args) -> Result {
    let limit = |option, default: &'static [u8]| match args.value(option).unwrap_or(default) {
        b"now" | b"all" => i64::MAX,
        date => repo.approximate_date(date),
    };
    let limits = [limit("expire", b"90 days ago"), limit("expire-unreachable", b"30 days ago")];
    for name in if args.has("all") { logged_refs(repo)? } else { args.words() } {
        let Some(full) = repo.full_ref_name(&name)? else { fail!(255, name, " points nowhere!") };
        if args.has("dry-run") || (full == "refs/stash" && !args.any("expire expire-unreachable")) {
            continue;
        }
        let tip = repo.ref_id(&full)?.unwrap_or_default();
        let is_kept = |entry: &crate::refs::LogEntry| {
            entry.who.time.seconds >= limits[0]
                && (entry.who.time.seconds >= limits[1]
                    || [entry.old, entry.new]
                        .iter()
                        .all(|&id| id.is_null() || repo.is_ancestor(id, tip).unwrap_or(false)))
        };
        repo.edit_reflog(&full, false, |entries| entries.retain(is_kept))?;
    }
    Ok(())
}

fn run(repo: &Repo, args: &Args) -> Result<u8> {
    let words = args.raw_operands();
    let rest =
        || Args::parse(&["expire= expire-unreachable= all n|dry-run rewrite updateref"], args.usage, &words[1..]);
    match words.first().map(Vec::as_slice) {
        Some(b"list") => logged_refs(repo)?.iter().try_for_each(|name| repo.print(&cat!(name, "\n")))?,
        Some(b"exists") => {
            return Ok(u8::from(
                !rest()?
                    .words()
                    .first()
                    .is_some_and(|name| is_ref_name(name) && repo.has_state(&format!("logs/{name}"))),
            ));
        }
        Some(b"expire") => expire(repo, &rest()?)?,
        Some(b"delete") => {
            for word in rest()?.words() {
                let Some((name, Ok(number))) =
                    split_selector(&word).map(|(name, number)| (name, number.parse::<usize>()))
                else {
                    fail!(255, "not a reflog: ", word)
                };
                let Some(full) = repo.logged_ref(name)? else { fail!(255, "no reflog for '", word, "'") };
                repo.edit_reflog(&full, rest()?.has("updateref") && full != "HEAD", |entries| {
                    _ = entries.len().checked_sub(number.saturating_add(1)).map(|at| entries.remove(at))
                })?;
            }
        }
        first => {
            return repo.git(
                &[&["log", "-g", "--oneline"].map(|word| cat!(word)), &words[usize::from(first == Some(b"show"))..]]
                    .concat(),
            );
        }
    }
    Ok(0)
}
