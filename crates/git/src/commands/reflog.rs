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

/// The time before which things expire.
pub fn expiry(repo: &Repo, date: &[u8]) -> Result<i64> {
    match date {
        b"now" | b"all" => Ok(i64::MAX),
        b"never" | b"false" => Ok(i64::MIN),
        _ => repo
            .parse_date(date, true)
            .map(|time| time.seconds)
            .ok_or_else(|| fatal!("malformed expiration date '", date, "'")),
    }
}

/// When the entries of a ref's log expire: all of them, and those that the ref no longer reaches.
fn limits(repo: &Repo, args: &Args, name: &str) -> Result<[i64; 2]> {
    let config = repo.config();
    let pattern = config.settings.iter().find_map(|setting| {
        let (pattern, key) = setting.key.strip_prefix("gc.")?.rsplit_once('.')?;
        (key.starts_with("reflogexpire") && fnmatch(pattern.as_bytes(), name.as_bytes(), false)).then_some(pattern)
    });
    let limit = |option: &str, key: &str, default: &[u8]| {
        let configured = match pattern {
            Some(pattern) => config.get(&format!("gc.{pattern}.{key}")).unwrap_or(b"never"),
            None if name == "refs/stash" => b"never",
            None => config.get(&format!("gc.{key}")).unwrap_or(default),
        };
        expiry(repo, args.value(option).unwrap_or(configured))
    };
    Ok([
        limit("expire", "reflogexpire", b"90 days ago")?,
        limit("expire-unreachable", "reflogexpireunreachable", b"30 days ago")?,
    ])
}

fn expire(repo: &Repo, args: &Args) -> Result {
    for name in if args.has("all") { logged_refs(repo)? } else { args.words() } {
        let Some(full) = repo.full_ref_name(&name)? else { fail!(255, name, " points nowhere!") };
        let limits = limits(repo, args, &full)?;
        if args.has("dry-run") {
            continue;
        }
        let tip = repo.ref_id(&full)?.unwrap_or_default();
        // HEAD moves between branches, so what any ref reaches counts for it.
        let others = if full == "HEAD" { repo.refs("refs/")? } else { Vec::new() };
        let others: Vec<Id> = others.into_iter().map(|found| found.1).collect();
        let reached: HashSet<Id> = repo.commits_between(&[], &others)?.into_iter().collect();
        let is_kept = |entry: &crate::refs::LogEntry| {
            entry.who.time.seconds >= limits[0]
                && (entry.who.time.seconds >= limits[1]
                    || [entry.old, entry.new]
                        .iter()
                        .all(|&id| id.is_null() || reached.contains(&id) || repo.is_ancestor(id, tip).unwrap_or(false)))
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
                if rest()?.has("dry-run") {
                    continue;
                }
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
