//! `fetch` and `ls-remote`.

use crate::prelude::*;
use crate::share::refspec::{Operation, Refspec};
use crate::share::{Advertisement, Connection, Depth, anonymous};

/// The options that `pull` passes on.
pub const OPTIONS: &str = "all a|append f|force t|tags p|prune P|prune-tags depth= deepen= unshallow dry-run
    set-upstream j|jobs= no-recurse-submodules";

pub const COMMANDS: &[Builtin] = &[
    Builtin {
        name: "fetch",
        summary: "Get objects and refs from another repository",
        usage: "fetch [<options>] [<repository> [<refspec>...]]\nfetch (--all | --multiple <repository>...) [<options>]",
        needs: Needs::Repository,
        options: &[
            OPTIONS,
            "v|verbose q|quiet progress m|multiple n|no-tags u|update-head-ok
            write-fetch-head filter= no-auto-gc no-auto-maintenance",
        ],
        run,
    },
    Builtin {
        name: "ls-remote",
        summary: "List the refs of another repository",
        usage: "ls-remote [<options>] [<repository> [<pattern>...]]",
        needs: Needs::Anywhere,
        options: &["q|quiet t|tags b|h|heads|branches refs get-url exit-code symref sort="],
        run: ls_remote,
    },
];

/// A ref of the other side, and where it goes here.
struct Wanted {
    name: String,
    id: Id,
    to: Option<String>,
    is_forced: bool,
    /// In `FETCH_HEAD`: for merging if `Some(true)`, and absent if `None`.
    merges: Option<bool>,
}

/// Fetches `wants`, and checks that they are whole before any ref may name them.
pub fn transfer(repo: &Repo, connection: &mut dyn Connection, wants: &BTreeSet<Id>, depth: Depth) -> Result {
    let (tips, wants): (_, Vec<Id>) = (repo.tips()?, wants.iter().copied().collect());
    let is_whole = |wants: &[Id]| {
        wants.iter().all(|&id| repo.store.has(id).unwrap_or(false))
            && repo
                .missing_objects(wants, &tips)
                .is_ok_and(|objects| objects.iter().all(|object| repo.store.has(object.id).unwrap_or(false)))
    };
    if wants.is_empty() || (depth == Depth::Usual && is_whole(&wants)) {
        return Ok(());
    }
    connection.fetch(repo, &wants, depth)?;
    if is_whole(&wants) { Ok(()) } else { Err(fatal!("remote did not send all necessary objects")) }
}

pub fn depth(repo: &Repo, args: &Args) -> Result<Depth> {
    let count = |name| {
        args.value(name)
            .and_then(number)
            .filter(|&count| count > 0)
            .ok_or_else(|| fatal!("depth ", args.value(name), " is not a positive number"))
    };
    Ok(match args.choice("depth deepen unshallow") {
        None => Depth::Usual,
        Some("depth") => Depth::FromTips(count("depth")?),
        Some("deepen") => Depth::Deeper(count("deepen")?),
        _ if repo.has_state("shallow") => Depth::FromTips(usize::MAX),
        _ => die!("--unshallow on a complete repository does not make sense"),
    })
}

fn is_excluded(specs: &[Refspec], name: &str) -> bool {
    specs.iter().any(|spec| spec.excludes && spec.map(name).is_some())
}

fn expand(specs: &[Refspec], theirs: &Advertisement, merges: bool) -> Result<Vec<Wanted>> {
    let mut wanted = Vec::new();
    for spec in specs.iter().filter(|spec| !spec.excludes) {
        let local = |to: &String| {
            if to.starts_with("refs/") {
                to.clone()
            } else {
                format!(
                    "refs/{}{to}",
                    if ["heads/", "tags/", "remotes/"].iter().any(|kind| to.starts_with(kind)) { "" } else { "heads/" }
                )
            }
        };
        let mut add = |name: String, id, to, merges| {
            wanted.push(Wanted { name, id, to, is_forced: spec.is_forced, merges: Some(merges) })
        };
        if spec.is_pattern() {
            theirs.refs.iter().filter(|found| !found.0.ends_with("^{}")).for_each(|(name, id)| {
                spec.map(name).into_iter().for_each(|to| add(name.clone(), *id, Some(to), false))
            });
            continue;
        }
        let found = theirs
            .find(if spec.from.is_empty() { "HEAD" } else { &spec.from })
            .or_else(|| Some((spec.from.clone(), Id::parse(spec.from.as_bytes())?)));
        let (name, id) = found.ok_or_else(|| fatal!("couldn't find remote ref ", spec.from))?;
        add(name, id, spec.to.as_ref().map(local), merges);
    }
    wanted.retain(|found| !is_excluded(specs, &found.name));
    Ok(wanted)
}

struct Fetch<'a> {
    repo: &'a Repo,
    args: &'a Args,
    /// Without `.git` or a password.
    url: String,
    action: Vec<u8>,
    width: usize,
    has_title: bool,
}

impl Fetch<'_> {
    fn report(&mut self, mark: char, summary: &str, from: &str, to: &str, why: &str) {
        if self.args.has("quiet") {
            return;
        }
        if !std::mem::replace(&mut self.has_title, true) {
            tell!(self.repo, "From ", self.url);
        }
        tell!(
            self.repo,
            format!(" {mark} {summary:17} {from:0$} -> {to}", self.width),
            (!why.is_empty()).then(|| cat!("  (", why, ")"))
        );
    }

    /// Says whether the ref could be set.
    fn store(&mut self, wanted: &Wanted, to: &str) -> Result<bool> {
        let (repo, old, is_forced) = (self.repo, self.repo.ref_id(to)?, wanted.is_forced || self.args.has("force"));
        let commits = old
            .map(|old| repo.peel_to(old, Kind::Commit))
            .transpose()?
            .flatten()
            .zip(repo.peel_to(wanted.id, Kind::Commit)?);
        let range = |dots| {
            Ok::<_, Error>(format!(
                "{}{dots}{}",
                repo.abbreviate(old.unwrap_or_default())?,
                repo.abbreviate(wanted.id)?
            ))
        };
        let (mark, summary, why, log) = match commits {
            _ if old == Some(wanted.id) => ('=', "[up to date]".to_owned(), "", ""),
            _ if old.is_some() && to.starts_with("refs/tags/") && is_forced => {
                ('t', "[tag update]".to_owned(), "", "updating tag")
            }
            _ if old.is_some() && to.starts_with("refs/tags/") => {
                ('!', "[rejected]".to_owned(), "would clobber existing tag", "")
            }
            None if wanted.name.starts_with("refs/tags/") => ('*', "[new tag]".to_owned(), "", "storing tag"),
            None if wanted.name.starts_with("refs/heads/") => ('*', "[new branch]".to_owned(), "", "storing head"),
            None => ('*', "[new ref]".to_owned(), "", "storing ref"),
            Some((old, new)) if repo.is_ancestor(old, new)? => (' ', range("..")?, "", "fast-forward"),
            _ if is_forced => ('+', range("...")?, "forced update", "forced-update"),
            _ => ('!', "[rejected]".to_owned(), "non-fast-forward", ""),
        };
        let written = if log.is_empty() || self.args.has("dry-run") {
            Ok(())
        } else {
            repo.write_ref(to, wanted.id, Some(old.unwrap_or_default()), &cat!(self.action, ": ", log))
        };
        let (mark, why) = written
            .inspect_err(|error| tell!(repo, "error: ", error.message()))
            .map_or(('!', "unable to update local ref"), |()| (mark, why));
        if mark != '=' || self.args.has("verbose") {
            self.report(mark, &summary, short_name(&wanted.name), short_name(to), why);
        }
        Ok(mark != '!')
    }

    fn store_all(&mut self, wanted: &[Wanted]) -> Result<u8> {
        let (mut heads, mut status) = (Vec::new(), 0);
        // Refs to merge come first, since `FETCH_HEAD` as a revision means its first line.
        for found in [Some(true), Some(false), None]
            .into_iter()
            .flat_map(|merges| wanted.iter().filter(move |found| found.merges == merges))
        {
            let kinds = [("refs/heads/", "branch"), ("refs/tags/", "tag"), ("refs/remotes/", "remote-tracking branch")];
            let kind = kinds.iter().find(|kind| found.name.starts_with(kind.0)).map(|kind| kind.1);
            let note = (found.name != "HEAD")
                .then(|| cat!(kind.map(|kind| cat!(kind, " ")), "'", short_name(&found.name), "' of "));
            put!(
                heads,
                found.merges.map(|merges| cat!(
                    found.id,
                    "\t",
                    (!merges).then_some("not-for-merge"),
                    "\t",
                    note,
                    self.url,
                    "\n"
                ))
            );
            match &found.to {
                Some(to) => status |= u8::from(!self.store(found, to)?),
                None => self.report('*', kind.unwrap_or("branch"), short_name(&found.name), "FETCH_HEAD", ""),
            }
        }
        if !self.args.has("dry-run") && !self.args.denies("write-fetch-head") {
            self.repo.append_state("FETCH_HEAD", &heads)?;
        }
        Ok(status)
    }
}

/// Our refs that `specs` would have fetched, and that the other side no longer has.
pub fn stale_refs(repo: &Repo, specs: &[Refspec], theirs: &Advertisement) -> Result<Vec<String>> {
    let sources = |name: &str| {
        specs
            .iter()
            .filter(|spec| spec.is_pattern())
            .filter_map(|spec| crate::refs::map_refspec(spec.to.as_ref()?, &spec.from, name))
            .collect::<Vec<_>>()
    };
    let is_stale = |name: &String| {
        !name.ends_with("/HEAD")
            && matches!(&sources(name)[..], sources @ [_, ..] if sources.iter().all(|source| theirs.id(source).is_none() && !is_excluded(specs, source)))
    };
    Ok(repo.refs("refs/")?.into_iter().map(|found| found.0).filter(is_stale).collect())
}

pub fn configured_specs(repo: &Repo, remote: &str) -> Result<Vec<Refspec>> {
    Refspec::parse_all(&repo.config().all(&format!("remote.{remote}.fetch")), Operation::Fetch)
}

/// Fetches from one remote. `action` is what reflogs call it.
pub fn fetch(repo: &Repo, args: &Args, remote: &str, words: &[String], action: &[u8]) -> Result<u8> {
    let (config, url, depth) = (repo.config(), repo.remote_url(remote, false), depth(repo, args)?);
    let mut connection = repo.connect(&url, false)?;
    let (theirs, given) = (connection.advertisement()?, Refspec::parse_all(words, Operation::Fetch)?);
    let mut specs = if given.is_empty() { configured_specs(repo, remote)? } else { given.clone() };
    let branch = repo.branch()?.filter(|branch| {
        given.is_empty() && config.text(&format!("branch.{branch}.remote")).as_deref() == Some(remote)
    });
    let followed = branch.map(|branch| config.all(&format!("branch.{branch}.merge"))).unwrap_or_default();
    let mut wanted = expand(
        &if specs.is_empty() && followed.is_empty() { vec![Refspec::default()] } else { specs.clone() },
        &theirs,
        followed.is_empty(),
    )?;
    for (name, id) in followed.iter().filter_map(|name| theirs.find(name)) {
        match wanted.iter_mut().find(|found| found.name == name) {
            Some(found) => found.merges = Some(true),
            None => wanted.push(Wanted { name, id, to: None, is_forced: false, merges: Some(true) }),
        }
    }
    let tag_option = config.text(&format!("remote.{remote}.tagopt"));
    let tags = if args.has("no-tags") {
        Some(false)
    } else {
        args.flag("tags").or(tag_option.map(|option| option == "--tags"))
    };
    let follows_tags = tags.is_none() && wanted.iter().any(|found| found.to.is_some());
    let all_tags = Refspec::parse("refs/tags/*:refs/tags/*", Operation::Fetch)?;
    if tags == Some(true) || args.has("prune-tags") {
        wanted.extend(expand(std::slice::from_ref(&all_tags), &theirs, false)?);
        wanted.retain(|found| !is_excluded(&specs, &found.name));
        specs.extend(args.has("prune-tags").then_some(all_tags));
    }
    // `git fetch origin main` also updates `origin/main`, without a second line in `FETCH_HEAD`.
    let tracking = wanted.iter().filter(|_| !given.is_empty()).filter_map(|found| {
        Some(Wanted {
            name: found.name.clone(),
            to: Some(repo.tracking_ref(remote, &found.name)?),
            is_forced: true,
            merges: None,
            ..*found
        })
    });
    let (tracking, mut seen): (Vec<_>, _) = (tracking.collect(), HashSet::default());
    wanted.extend(tracking);
    wanted.retain(|found| found.to.as_ref().is_none_or(|to| seen.insert(to.clone())));
    for to in wanted
        .iter()
        .filter_map(|found| found.to.as_ref())
        .filter(|to| to.starts_with("refs/heads/") && !args.has("update-head-ok"))
    {
        if let Some(tree) = repo.work_tree_of(to)? {
            die!("refusing to fetch into branch '", to, "' checked out at '", tree.path, "'");
        }
    }
    transfer(repo, &mut *connection, &wanted.iter().map(|found| found.id).collect(), depth)?;

    // A tag follows if what it points at is here, which is only known once the first transfer is done.
    let mut followers = Vec::new();
    for (name, id) in theirs.refs.iter().filter(|(name, _)| {
        follows_tags && name.starts_with("refs/tags/") && !name.ends_with("^{}") && !seen.contains(name)
    }) {
        if repo.ref_id(name)?.is_none() && repo.store.has(theirs.id(&format!("{name}^{{}}")).unwrap_or(*id))? {
            followers.push(Wanted {
                name: name.clone(),
                id: *id,
                to: Some(name.clone()),
                is_forced: false,
                merges: Some(false),
            });
        }
    }
    transfer(repo, &mut *connection, &followers.iter().map(|found| found.id).collect(), Depth::Usual)?;
    let is_news = |found: &&Wanted| {
        found.name != "HEAD"
            && found
                .to
                .as_ref()
                .is_some_and(|to| args.has("verbose") || repo.ref_id(to).ok().flatten() != Some(found.id))
    };
    let lengths = wanted
        .iter()
        .filter(is_news)
        .map(|found| (short_name(&found.name).len(), found.to.as_deref().map_or(0, |to| short_name(to).len())));
    let width = lengths.filter(|(from, to)| 25 + from + to < 80).map(|lengths| lengths.0).fold(10, usize::max);
    let url = anonymous(url.trim_end_matches('/').trim_end_matches(".git"));
    let mut fetch = Fetch { repo, args, url, action: action.to_vec(), width, has_title: false };
    // Pruning comes before storing, so that a stale `origin/a` is out of the way of a new `origin/a/b`.
    if args.flag("prune").or(config.flag(&format!("remote.{remote}.prune"))).unwrap_or(config.is_on("fetch.prune")) {
        for name in stale_refs(repo, &specs, &theirs)? {
            (!args.has("dry-run")).then(|| repo.delete_ref(&name)).transpose()?;
            fetch.report('-', "[deleted]", "(none)", short_name(&name), "");
        }
    }
    if let (Some(branch), Some(first), true) = (repo.branch()?, wanted.first(), args.has("set-upstream")) {
        super::branch::set_upstream(repo, &branch, remote, &first.name, true)?;
    }
    Ok(fetch.store_all(&wanted)? | fetch.store_all(&followers)?)
}

/// Fetches as the operands say, into a fresh `FETCH_HEAD`.
pub fn fetch_all(repo: &Repo, args: &Args, command: &str) -> Result<u8> {
    let (words, action) =
        (args.words(), repo.reflog_action(&string(&[&[cat!(command)], &args.typed[..]].concat().join(&b' '))));
    if args.has("filter") {
        tell!(repo, "warning: --filter is not supported here; fetching all objects");
    }
    if !args.any("append dry-run") && !args.denies("write-fetch-head") {
        repo.write_state("FETCH_HEAD", b"")?;
    }
    match words.split_first() {
        _ if args.any("all multiple") => {
            let (remotes, mut status) = (if args.has("all") { repo.remotes() } else { words }, 0);
            for remote in &remotes {
                repo.print(&cat!((!args.has("quiet") && (remotes.len() > 1 || args.has("multiple"))).then(|| cat!(
                    "Fetching ",
                    remote,
                    "\n"
                ))))?;
                if fetch(repo, args, remote, &[], &action).unwrap_or_else(|error| repo.complain(&error)) != 0 {
                    status = repo.complain(&Error::Failed(1, cat!("could not fetch ", remote)));
                }
            }
            Ok(status)
        }
        Some((remote, specs)) => fetch(repo, args, remote, specs, &action),
        None => match repo.default_remote()? {
            remote if remote == "origin" && !repo.remotes().contains(&remote) => Ok(0),
            remote => fetch(repo, args, &remote, &[], &action),
        },
    }
}

fn run(repo: &Repo, args: &Args) -> Result<u8> {
    fetch_all(repo, args, "fetch")
}

fn ls_remote(repo: &Repo, args: &Args) -> Result<u8> {
    let words = args.words();
    if words.is_empty() && repo.remotes().is_empty() {
        die!("No remote configured to list refs from.");
    }
    let url = repo.remote_url(&words.first().cloned().map_or_else(|| repo.default_remote(), Ok)?, false);
    if args.has("get-url") {
        return repo.print(&cat!(url, "\n")).map(|()| 0);
    }
    let Advertisement { mut refs, head } = repo.connect(&url, false)?.advertisement()?;
    repo.report(&cat!((words.is_empty() && !args.has("quiet")).then(|| cat!("From ", anonymous(&url), "\n"))));
    refs.retain(|(name, _)| {
        (!args.any("tags branches")
            || (args.has("tags") && name.starts_with("refs/tags/"))
            || (args.has("branches") && name.starts_with("refs/heads/")))
            && (!args.has("refs") || (name.starts_with("refs/") && !name.ends_with("^{}")))
            && (words.len() < 2
                || words[1..].iter().any(|pattern| fnmatch(&cat!("*/", pattern), &cat!("/", name), false)))
    });
    for (name, id) in &super::ref_list::Lister::by_names(repo, args).select(refs.clone(), "")? {
        say!(
            repo,
            head.as_ref()
                .filter(|_| name == "HEAD" && args.has("symref"))
                .map(|target| cat!("ref: ", target, "\tHEAD\n")),
            id,
            "\t",
            name
        );
    }
    Ok(if refs.is_empty() && args.has("exit-code") { 2 } else { 0 })
}
