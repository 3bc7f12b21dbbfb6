//! `remote` and `bundle`.

use super::fetch;
use crate::history::selection::{self, Selection};
use crate::prelude::*;
use crate::refs::Target;
use crate::share::bundle::Bundle;
use crate::share::{Connection, Depth};

pub const COMMANDS: &[Builtin] = &[
    Builtin {
        name: "remote",
        summary: "Name the repositories to fetch from and push to",
        usage: "remote [-v]\nremote add [-f] [-t <branch>] <name> <url>\nremote (rename <old> <new> | remove <name>)\nremote (get-url | set-url) [--push] <name> [<url>]\nremote set-head <name> (-a | -d | <branch>)\nremote set-branches [--add] <name> <branch>...\nremote (show | prune | update) [<name>...]",
        needs: Needs::Repository,
        options: &["v|verbose f|fetch tags t|track= push all add d|delete a|auto n|dry-run p|prune"],
        run: remote,
    },
    Builtin {
        name: "bundle",
        summary: "Put refs and their history into one file",
        usage: "bundle create [-q] <file> <revision>...\nbundle (verify | list-heads | unbundle) <file>",
        needs: Needs::Anywhere,
        options: &["q|quiet progress", selection::OPTIONS],
        run: bundle,
    },
];

fn branch_spec(name: &str, branch: &str) -> Vec<u8> {
    cat!("+refs/heads/", branch, ":refs/remotes/", name, "/", branch)
}

/// Renames a remote or, given no name, removes it.
fn rename(repo: &Repo, old: &str, new: Option<&str>) -> Result {
    let (config, prefix) = (repo.config(), |name: &str| format!("refs/remotes/{name}/"));
    // All are read before any is moved: `origin/HEAD` points at one of the others.
    let refs = repo
        .refs(&prefix(old))?
        .into_iter()
        .map(|(name, _)| Ok((repo.read_ref(&name)?, name)))
        .collect::<Result<Vec<_>>>()?;
    for (target, name) in refs {
        let moved = |name: &str| new.map(|new| name.replacen(&prefix(old), &prefix(new), 1));
        match (moved(&name), target) {
            (Some(to), Some(Target::Symbolic(target))) => {
                repo.write_symbolic_ref(&to, &moved(&target).unwrap_or(target), None)?
            }
            (Some(to), _) => {
                super::branch::move_ref(repo, &name, &to, false, &cat!("remote: renamed ", name, " to ", to))?
            }
            (None, _) => {}
        }
        repo.delete_ref(&name)?;
    }
    repo.edit_config(|file| {
        for setting in config.settings.iter().filter(|setting| setting.scope == "local") {
            let (key, value) = (&setting.key, setting.bytes());
            if let Some(branch) =
                key.strip_suffix(".remote").filter(|_| key.starts_with("branch.") && value == old.as_bytes())
            {
                file.replace(key, new.map(str::as_bytes), &|_| true)?;
                // A branch loses its upstream when the remote is removed, and keeps it through a rename.
                file.replace(&format!("{branch}.merge"), None, &|_| new.is_none())?;
            } else if let Some(new) = new.filter(|_| *key == format!("remote.{old}.fetch")) {
                file.replace(key, Some(&value.replace(prefix(old), prefix(new))), &|other| other == value)?;
            }
        }
        file.rename_section(&format!("remote.{old}"), new.map(|new| format!("remote.{new}")).as_deref()).map(drop)
    })
}

fn show(repo: &Repo, name: &str) -> Result {
    let (config, url) = (repo.config(), repo.remote_url(name, false));
    let theirs = repo.connect(&url, false)?.advertisement()?;
    let head = theirs.head.as_deref().filter(|head| theirs.id(head).is_some()).map_or("(unknown)", short_name);
    say!(
        repo,
        "* remote ",
        name,
        "\n  Fetch URL: ",
        url,
        "\n  Push  URL: ",
        repo.remote_url(name, true),
        "\n  HEAD branch: ",
        head
    );
    let (mut branches, mut pulls, mut pushes) = (Vec::new(), Vec::new(), Vec::new());
    for (full, id) in theirs.refs.iter().filter(|found| found.0.starts_with("refs/heads/")) {
        let is_tracked =
            repo.tracking_ref(name, full).map(|tracking| repo.ref_id(&tracking)).transpose()?.flatten().is_some();
        branches.push((
            short_name(full).to_owned(),
            if is_tracked { "tracked".to_owned() } else { format!("new (next fetch will store in remotes/{name})") },
        ));
        if let Some(ours) = repo.ref_id(full)? {
            let state = if ours == *id {
                "up to date"
            } else if repo.is_ancestor(*id, ours).unwrap_or(false) {
                "fast-forwardable"
            } else {
                "local out of date"
            };
            pushes.push((short_name(full).to_owned(), format!("({state})")));
        }
    }
    branches.extend(
        fetch::stale_refs(repo, &fetch::configured_specs(repo, name)?, &theirs)?
            .into_iter()
            .map(|stale| (stale, "stale (use 'git remote prune' to remove)".to_owned())),
    );
    for (full, _) in repo.refs("refs/heads/")? {
        let setting = |key: &str| config.text(&format!("branch.{}.{key}", short_name(&full)));
        pulls.extend(
            setting("merge")
                .filter(|_| setting("remote").as_deref() == Some(name))
                .map(|merge| (short_name(&full).to_owned(), format!("merges with remote {}", short_name(&merge)))),
        );
    }
    for (noun, plural, purpose, mut rows) in [
        ("Remote branch", "es", "", branches),
        ("Local branch", "es", " configured for 'git pull'", pulls),
        ("Local ref", "s", " configured for 'git push'", pushes),
    ] {
        let Some(width) = rows.iter().map(|row| row.0.len()).max() else { continue };
        rows.sort();
        say!(repo, "  ", noun, (rows.len() > 1).then_some(plural), purpose, ":");
        for (name, text) in rows {
            let name = cat!(name, padding(name.as_bytes(), width), " ");
            say!(repo, "    ", name, (plural == "s").then(|| cat!("pushes to ", name)), text);
        }
    }
    Ok(())
}

fn prune(repo: &Repo, name: &str, is_dry: bool) -> Result {
    let url = repo.remote_url(name, false);
    for (at, stale) in
        fetch::stale_refs(repo, &fetch::configured_specs(repo, name)?, &repo.connect(&url, false)?.advertisement()?)?
            .iter()
            .enumerate()
    {
        (!is_dry).then(|| repo.delete_ref(stale)).transpose()?;
        say!(
            repo,
            (at == 0).then(|| cat!("Pruning ", name, "\nURL: ", url, "\n")),
            if is_dry { " * [would prune] " } else { " * [pruned] " },
            short_name(stale)
        );
    }
    Ok(())
}

fn remote(repo: &Repo, args: &Args) -> Result<u8> {
    let (words, mut remotes) = (args.words(), repo.remotes());
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let (exists, key) = (
        |name: &str| repo.remotes().iter().any(|known| known == name),
        |name: &str, key: &str| format!("remote.{name}.{key}"),
    );
    let url_key = |name: &str| key(name, if args.has("push") { "pushurl" } else { "url" });
    match words[..] {
        [] | ["show"] => {
            remotes.sort();
            for name in remotes {
                let both = args.has("verbose").then(|| {
                    cat!(
                        "\t",
                        repo.remote_url(&name, false),
                        " (fetch)\n",
                        name,
                        "\t",
                        repo.remote_url(&name, true),
                        " (push)"
                    )
                });
                say!(repo, name, both);
            }
        }
        ["remove" | "rm" | "rename", name, ..] if !exists(name) => fail!(2, "No such remote: '", name, "'"),
        ["get-url" | "set-url" | "set-branches", name, ..] if !exists(name) => fail!(2, "No such remote '", name, "'"),
        ["add", name, _] | ["rename", _, name] if exists(name) => fail!(3, "remote ", name, " already exists."),
        ["add", name, _] | ["rename", _, name] if !is_ref_name(name) => die!("'", name, "' is not a valid remote name"),
        ["add", name, url] => {
            let branches: Vec<String> = if args.has("track") {
                args.values("track").into_iter().map(string).collect()
            } else {
                vec!["*".to_owned()]
            };
            repo.edit_config(|file| {
                file.add(&key(name, "url"), url.as_bytes())?;
                branches.iter().try_for_each(|branch| file.add(&key(name, "fetch"), &branch_spec(name, branch)))?;
                args.flag("tags")
                    .map_or(Ok(()), |tags| file.add(&key(name, "tagOpt"), if tags { b"--tags" } else { b"--no-tags" }))
            })?;
            if args.has("fetch") {
                say!(repo, "Updating ", name);
                return repo.git(&["fetch", name]);
            }
        }
        ["rename", old, new] => rename(repo, old, Some(new))?,
        ["remove" | "rm", name] => rename(repo, name, None)?,
        ["get-url", name] if args.has("all") && !args.has("push") => {
            say!(repo, repo.config().all(&url_key(name)).join("\n"))
        }
        ["get-url", name] => say!(repo, repo.remote_url(name, args.has("push"))),
        ["set-url", name, url] if args.has("add") => {
            repo.edit_config(|file| file.add(&url_key(name), url.as_bytes()))?
        }
        ["set-url", name, url] if args.has("delete") => {
            _ = repo.edit_config(|file| file.replace(&url_key(name), None, &|value| value == url.as_bytes()))?
        }
        ["set-url", name, url] => repo.set_config(&url_key(name), Some(url))?,
        ["set-branches", name, ref branches @ ..] => repo.edit_config(|file| {
            file.replace(&key(name, "fetch"), None, &|_| !args.has("add"))?;
            branches.iter().try_for_each(|branch| file.add(&key(name, "fetch"), &branch_spec(name, branch)))
        })?,
        ["set-head", name] if args.has("delete") => repo.delete_ref(&format!("refs/remotes/{name}/HEAD"))?,
        ["set-head", name, ref branch @ ..] if args.has("auto") == branch.is_empty() => {
            let theirs = args
                .has("auto")
                .then(|| repo.connect(&repo.remote_url(name, false), false)?.advertisement())
                .transpose()?
                .and_then(|theirs| theirs.head);
            let branch = theirs.as_deref().map(short_name).or(branch.first().copied()).unwrap_or("HEAD");
            let target = format!("refs/remotes/{name}/{branch}");
            if branch == "HEAD" || repo.ref_id(&target)?.is_none() {
                fail!(1, "Not a valid ref: ", target);
            }
            repo.write_symbolic_ref(&format!("refs/remotes/{name}/HEAD"), &target, Some(b"remote set-head"))?;
            repo.print(&cat!(args.has("auto").then(|| cat!(name, "/HEAD set to ", branch, "\n"))))?;
        }
        ["show", ref names @ ..] => names.iter().try_for_each(|name| show(repo, name))?,
        ["prune", ref names @ ..] => names.iter().try_for_each(|name| prune(repo, name, args.has("dry-run")))?,
        ["update", ref names @ ..] => {
            return repo.git(
                &[
                    &["fetch", if names.is_empty() { "--all" } else { "--multiple" }],
                    &["--prune"][..usize::from(args.has("prune"))],
                    names,
                ]
                .concat(),
            );
        }
        _ => return Err(args.misuse(&cat!("unknown subcommand, or wrong arguments: `", words[0], "'"))),
    }
    Ok(0)
}

fn create_bundle(repo: &Repo, args: &Args, file: &[u8]) -> Result {
    let (mut rest, mut skipped) = (args.clone(), 0..2);
    // The first two operands are `create` and the file. The rest select commits.
    rest.items.retain(|item| !item.name.is_empty() || skipped.next().is_none());
    let selection = Selection::parse(repo, &rest)?;
    let commits = crate::history::walk::Walk::new(repo, &selection)?.collect::<Result<Vec<_>>>()?;
    let (mut header, mut refs, edge) = (cat!("# v2 git bundle\n"), Vec::new(), repo.edge_of(&commits)?);
    // The commits that a reader must already have. The pack leaves out what they hold.
    for &id in &edge {
        put!(header, "-", id, " ", repo.commit(id)?.subject(), "\n");
    }
    for start in selection
        .starts
        .iter()
        .filter(|start| !start.is_hidden && repo.peel(start.id).is_ok_and(|id| commits.contains(&id)))
    {
        // Only refs can be fetched from a bundle, so a commit given by its id adds none, as in git.
        refs.extend(
            repo.full_ref_name(&start.name)?.map(|name| (name, start.id)).filter(|found| !refs.contains(found)),
        );
    }
    if refs.is_empty() {
        die!("Refusing to create empty bundle.");
    }
    refs.iter().for_each(|(name, id)| put!(header, id, " ", name, "\n"));
    let objects = repo.objects_of(&commits, &refs.iter().map(|found| found.1).collect::<Vec<_>>(), &edge)?;
    repo.write_output(file, |stream| {
        stream.write_all(&cat!(header, "\n"))?;
        repo.write_pack(objects, &stream).map(drop)
    })
}

fn bundle(repo: &Repo, args: &Args) -> Result<u8> {
    let [verb @ (b"create" | b"verify" | b"list-heads" | b"unbundle"), file, ..] = args.operands()[..] else {
        return Err(args.misuse(b"a subcommand and a file are needed"));
    };
    if verb != b"list-heads" {
        repo.require()?;
    }
    if verb == b"create" {
        return create_bundle(repo, args, file).map(|()| 0);
    }
    let mut bundle = Bundle::open(repo, file)?;
    let list: Vec<u8> = bundle.refs.iter().flat_map(|(name, id)| cat!(id, " ", name, "\n")).collect();
    if verb == b"unbundle" {
        bundle.fetch(repo, &[], Depth::Usual)?;
    }
    if verb != b"verify" {
        return repo.print(&list).map(|()| 0);
    }
    bundle.verify(repo)?;
    let these = |count: usize| if count == 1 { cat!("this ref:\n") } else { cat!("these ", count, " refs:\n") };
    let needs: Vec<u8> = bundle.needs.iter().flat_map(|id| cat!(id, " \n")).collect();
    let needs = if needs.is_empty() {
        cat!("records a complete history.\n")
    } else {
        cat!("requires ", these(bundle.needs.len()), needs)
    };
    repo.print(&cat!((!args.has("quiet")).then(|| cat!(
        "The bundle contains ",
        these(bundle.refs.len()),
        list,
        "The bundle ",
        needs,
        "The bundle uses this hash algorithm: sha1\n"
    ))))?;
    tell!(repo, file, " is okay");
    Ok(0)
}
