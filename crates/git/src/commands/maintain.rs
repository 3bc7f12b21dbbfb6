//! `gc` and its parts, `count-objects` and `fsck`.

use super::reflog::expiry;
use crate::prelude::*;
use crate::refs::Target;
use crate::store::loose::loose_path;
use crate::store::object::{Node, header};

pub const COMMANDS: &[Builtin] = &[
    Builtin {
        name: "gc",
        summary: "Pack the repository, and drop what nothing needs",
        usage: "gc [--auto] [--prune=<date> | --no-prune]",
        needs: Needs::Repository,
        options: &["q|quiet prune=? aggressive auto force"],
        run: gc,
    },
    Builtin {
        name: "maintenance",
        summary: "Run gc",
        usage: "maintenance run [--auto] [--task=gc]",
        needs: Needs::Repository,
        options: &["quiet auto task="],
        run: |repo, args| match (&args.operands()[..], args.values("task").into_iter().find(|task| task != b"gc")) {
            ([b"run"], None) => gc(repo, args),
            _ => Err(args.misuse(b"only 'run', with the task 'gc', is supported here")),
        },
    },
    Builtin {
        name: "repack",
        summary: "Put all objects into one pack",
        usage: "repack [-a] [-d] [-q]",
        needs: Needs::Repository,
        options: &["a A d f q|quiet"],
        run: |repo, _| repack(repo, i64::MIN, false).map(|()| 0),
    },
    Builtin {
        name: "prune",
        summary: "Remove loose objects that nothing needs",
        usage: "prune [-n] [-v] [--expire <date>] [<head>...]",
        needs: Needs::Repository,
        options: &["expire= n|dry-run v|verbose"],
        run: |repo, args| {
            let before =
                if args.denies("expire") { i64::MIN } else { expiry(repo, args.value("expire").unwrap_or(b"now"))? };
            let heads = args.words().iter().map(|name| repo.object_named(name)).collect::<Result<Vec<_>>>()?;
            let needed = needed(repo, heads)?.iter().map(|object| object.id).collect();
            if args.any("dry-run verbose") {
                let (recent, all) = (recent(repo, &needed, before)?, loose(repo)?);
                for id in all.iter().map(|found| found.0).filter(|id| !needed.contains(id) && !recent.contains(id)) {
                    say!(repo, id, " ", repo.store.kind(id)?);
                }
            }
            if args.has("dry-run") { Ok(0) } else { prune(repo, &needed, before).map(|()| 0) }
        },
    },
    Builtin {
        name: "pack-refs",
        summary: "Put refs into one file",
        usage: "pack-refs [--all]",
        needs: Needs::Repository,
        options: &["all prune"],
        run: |repo, args| pack_refs(repo, args.has("all")).map(|()| 0),
    },
    Builtin {
        name: "count-objects",
        summary: "Count objects and the space that they take",
        usage: "count-objects [-v] [-H]",
        needs: Needs::Repository,
        options: &["v|verbose H|human-readable"],
        run: count_objects,
    },
    Builtin {
        name: "fsck",
        summary: "Check that the objects are sound and complete",
        usage: "fsck [--unreachable] [--no-dangling] [--no-reflogs] [--lost-found]",
        needs: Needs::Repository,
        options: &["full strict unreachable dangling reflogs lost-found connectivity-only progress"],
        run: fsck,
    },
];

/// The objects that the repository or `heads` reach.
fn needed(repo: &Repo, mut heads: Vec<Id>) -> Result<Vec<crate::share::reach::Listed>> {
    if let Some(name) = ["extensions.preciousobjects", "extensions.partialclone"]
        .into_iter()
        .find(|key| repo.config().get(key).is_some())
    {
        die!("objects cannot be removed from a repository with ", name);
    }
    for name in repo.files_below("refs/")? {
        if is_ref_name(&name) && repo.read_ref(&name)?.is_none() && repo.has_state(&name) {
            die!("bad object ", name);
        }
    }
    heads.extend(repo.roots(true)?);
    repo.missing_objects(&heads, &[])
}

/// The loose objects of the repository itself, with their files.
fn loose(repo: &Repo) -> Result<Vec<(Id, Vec<u8>, sunaba_vfs::Metadata)>> {
    let ids =
        (0..=255).map(|byte| repo.store.loose_ids(byte).map(|ids| ids.to_vec())).collect::<Result<Vec<_>>>()?.concat();
    let file = |id| {
        Some(loose_path(repo.store.directory(), id))
            .and_then(|path| Some((id, path.clone(), repo.process.fs().metadata(&path).ok()?)))
    };
    Ok(ids.into_iter().filter_map(file).collect())
}

fn remove_loose(repo: &Repo, is_doomed: impl Fn(Id) -> bool) -> Result {
    for (_, path, _) in loose(repo)?.iter().filter(|found| is_doomed(found.0)) {
        if_present(repo.process.fs().remove_file(path), path)?;
        let _ = repo.process.fs().remove_dir(path::dirname(path));
    }
    repo.store.rescan();
    Ok(())
}

/// The objects that are not needed but must stay for now: those newer than `before`, and all that they name.
fn recent(repo: &Repo, needed: &HashSet<Id>, before: i64) -> Result<HashSet<Id>> {
    let mut pending: Vec<Id> =
        loose(repo)?.iter().filter(|found| found.2.modified.seconds >= before).map(|found| found.0).collect();
    for pack in repo.store.packs()?.iter().filter(|pack| is_below(&pack.index.path, repo.store.directory())) {
        for (at, time) in (0..).zip(pack.times(&repo.process)?) {
            let (id, time) = (pack.id_at(at)?, time?);
            pending.extend((time >= before && !needed.contains(&id)).then_some(id));
        }
    }
    let mut recent = HashSet::default();
    while let Some(id) = pending.pop() {
        repo.process.check()?;
        if !needed.contains(&id)
            && recent.insert(id)
            && let Ok(Some(object)) = repo.store.find(id)
        {
            pending.extend(links(repo, id, object.kind, &object.data).into_iter().map(|link| link.0));
        }
    }
    Ok(recent)
}

/// Removes old loose objects, but for those that are needed or that a newer one needs.
fn prune(repo: &Repo, needed: &HashSet<Id>, before: i64) -> Result {
    let recent = recent(repo, needed, before)?;
    remove_loose(repo, |id| !needed.contains(&id) && !recent.contains(&id))
}

/// The old packs go only when the new ones are on disk. What they hold besides goes into a cruft pack if it is
/// [`recent`], and with `takes_loose` so do such loose objects.
fn repack(repo: &Repo, before: i64, takes_loose: bool) -> Result {
    let (fs, old, objects) = (repo.process.fs(), repo.store.packs()?, needed(repo, Vec::new())?);
    let packed: HashSet<Id> = objects.iter().map(|object| object.id).collect();
    let new = (!objects.is_empty()).then(|| repo.pack_from(repo, objects)).transpose()?;
    let (kept, mut cruft, mut stems) = (recent(repo, &packed, before)?, BTreeMap::new(), Vec::new());
    let mut keep = |id: Id, time: i64| {
        if kept.contains(&id) {
            cruft.entry(id).and_modify(|newest: &mut i64| *newest = time.max(*newest)).or_insert(time);
        }
    };
    for pack in old.iter().filter(|pack| is_below(&pack.index.path, repo.store.directory())) {
        if !["keep", "promisor"].iter().any(|ending| fs.metadata(&pack.file(ending)).is_ok()) {
            for (at, time) in (0..).zip(pack.times(&repo.process)?) {
                keep(pack.id_at(at)?, time?);
            }
            stems.push(pack.file(""));
        }
    }
    // A file that is damaged stays where it is.
    for (id, _, file) in
        loose(repo)?.iter().filter(|found| takes_loose && kept.contains(&found.0) && repo.store.read(found.0).is_ok())
    {
        keep(*id, file.modified.seconds);
    }
    let new_cruft = (!cruft.is_empty()).then(|| repo.pack_cruft(&cruft)).transpose()?;
    stems.retain(|stem| ![&new, &new_cruft].into_iter().flatten().any(|new| *stem == cat!(new, ".")));
    let endings = ["idx", "pack", "rev", "bitmap", "mtimes"];
    let doomed: Vec<_> = stems.iter().flat_map(|stem| endings.map(|ending| cat!(stem, ending))).collect();
    drop(old);
    repo.store.rescan();
    // These caches may name what is about to go.
    repo.remove_state("objects/pack/multi-pack-index objects/pack/multi-pack-index.d objects/info/packs")?;
    repo.remove_state("objects/info/commit-graph objects/info/commit-graphs")?;
    doomed.iter().try_for_each(|path| if_present(fs.remove_file(path), path).map(drop))?;
    remove_loose(repo, |id| packed.contains(&id) || (takes_loose && cruft.contains_key(&id)))?;
    prune(repo, &packed, before)
}

fn pack_refs(repo: &Repo, takes_all: bool) -> Result {
    let lock = repo.lock_packed_refs()?;
    let (mut refs, mut moved) = ((*repo.packed_refs()?).clone(), Vec::new());
    for name in repo
        .files_below(if takes_all { "refs/" } else { "refs/tags/" })?
        .into_iter()
        .filter(|name| !crate::refs::PER_WORK_TREE.iter().any(|own| name.starts_with(own)))
    {
        if let Some(Target::Id(id)) = repo.read_ref(&name)? {
            refs.insert(name.clone(), id);
            moved.push((repo.git_path(&name), id));
        }
    }
    repo.write_packed_refs(lock, &refs)?;
    for (path, id) in moved {
        let lock = crate::lock::Lock::new(&repo.process, &path, 0);
        if lock.is_ok() && repo.read_optional(&path)? == Some(cat!(id, "\n")) {
            repo.process.fs().remove_file(&path)?;
        }
    }
    Ok(())
}

fn gc(repo: &Repo, args: &Args) -> Result<u8> {
    // git's own estimate of 6,700 loose objects, from one directory.
    if args.has("auto")
        && (repo.config().number("gc.auto") == Some(0)
            || (repo.store.loose_ids(0x17)?.len() <= 27 && repo.store.packs()?.len() <= 50))
    {
        return Ok(0);
    }
    let _alone = crate::lock::Lock::new(&repo.process, &cat!(repo.common_dir, "/gc.pid"), 0)?;
    let config = repo.config();
    let date = args.value("prune").or(config.get("gc.pruneexpire")).unwrap_or(b"2 weeks ago");
    let before = if args.denies("prune") { i64::MIN } else { expiry(repo, date)? };
    pack_refs(repo, true)?;
    repo.git(&["reflog", "expire", "--all"])?;
    repack(repo, before, true).map(|()| 0)
}

pub fn human_size(bytes: u64) -> String {
    match ["KiB", "MiB", "GiB"].into_iter().zip([10, 20, 30]).rfind(|unit| bytes >> unit.1 > 0) {
        Some((unit, shift)) => format!("{:.2} {unit}", bytes as f64 / f64::from(1 << shift)),
        None => format!("{bytes} bytes"),
    }
}

fn count_objects(repo: &Repo, args: &Args) -> Result<u8> {
    let size = |bytes: u64| if args.has("human-readable") { human_size(bytes) } else { (bytes / 1024).to_string() };
    let (loose, packs) = (loose(repo)?, repo.store.packs()?);
    let loose_size = size(loose.iter().map(|found| found.2.blocks * 512).sum());
    if !args.has("verbose") {
        say!(repo, loose.len(), " objects, ", loose_size, (!args.has("human-readable")).then_some(" kilobytes"));
        return Ok(0);
    }
    let pack_size = packs
        .iter()
        .map(|pack| Ok(pack.index.size + pack.data(&repo.process)?.map_or(0, |data| data.size)))
        .sum::<Result<u64>>()?;
    let twice = loose.iter().filter(|found| packs.iter().any(|pack| matches!(pack.find(found.0), Ok(Some(_))))).count();
    say!(
        repo,
        "count: ",
        loose.len(),
        "\nsize: ",
        loose_size,
        "\nin-pack: ",
        packs.iter().map(|pack| u64::from(pack.count)).sum::<u64>(),
        "\npacks: ",
        packs.len()
    );
    say!(repo, "size-pack: ", size(pack_size), "\nprune-packable: ", twice, "\ngarbage: 0\nsize-garbage: ", size(0));
    Ok(0)
}

/// The objects that one names.
fn links(repo: &Repo, id: Id, kind: Kind, data: &[u8]) -> Vec<(Id, Kind)> {
    match kind {
        Kind::Blob => Vec::new(),
        Kind::Tag => {
            Vec::from_iter(header(data, "object").and_then(Id::parse).zip(header(data, "type").and_then(Kind::parse)))
        }
        Kind::Tree => {
            let entries = crate::store::tree::entries(id, data).unwrap_or_default().into_iter();
            entries
                .filter(|entry| entry.version.mode != Mode::Submodule)
                .map(|entry| (entry.version.id, entry.version.mode.kind()))
                .collect()
        }
        Kind::Commit => {
            let parents = repo.node(id).map(|node| node.parents.clone()).unwrap_or_default().into_iter();
            parents
                .map(|parent| (parent, Kind::Commit))
                .chain(Node::parse(data).map(|node| (node.tree, Kind::Tree)))
                .collect()
        }
    }
}

fn fsck(repo: &Repo, args: &Args) -> Result<u8> {
    let (mut status, mut objects, mut named) = (0, BTreeMap::new(), HashSet::default());
    for id in repo.store.all_ids()? {
        match repo.store.read(id) {
            Ok(object) if Id::of(object.kind, &object.data)? == id => {
                if let Some(fault) = crate::store::check::fault(object.kind, &object.data) {
                    tell!(repo, "error in ", object.kind, " ", id, ": ", fault);
                    status |= 1;
                }
                named.extend(links(repo, id, object.kind, &object.data).iter().map(|link| link.0));
                objects.insert(id, object.kind);
            }
            outcome => {
                repo.process.check()?;
                tell!(
                    repo,
                    "error: ",
                    outcome.err().map_or_else(|| cat!(id, ": hash mismatch"), |error| error.message().to_vec())
                );
                status |= 1;
            }
        }
    }
    let roots = repo.roots(!args.denies("reflogs") && !args.has("lost-found"))?;
    let (mut pending, mut reached): (Vec<_>, _) =
        (roots.into_iter().map(|id| (id, Kind::Commit)).collect(), HashSet::default());
    while let Some((id, expected)) = pending.pop() {
        match objects.get(&id) {
            _ if !reached.insert(id) => {}
            Some(Kind::Blob) => {}
            Some(&kind) => pending.extend(links(repo, id, kind, &repo.store.read(id)?.data)),
            None if id == Id::EMPTY_TREE => {}
            None => {
                say!(repo, "missing ", expected, " ", id);
                status |= 2;
            }
        }
    }
    for (id, &kind) in objects.iter().filter(|object| !reached.contains(object.0)) {
        if args.has("unreachable") {
            say!(repo, "unreachable ", kind, " ", id);
        } else if !named.contains(id) && !args.denies("dangling") {
            say!(repo, "dangling ", kind, " ", id);
            if args.has("lost-found") {
                let data = if kind == Kind::Blob { repo.store.blob(*id)?.to_vec() } else { cat!(id, "\n") };
                repo.write_state(
                    &format!("lost-found/{}/{id}", if kind == Kind::Commit { "commit" } else { "other" }),
                    &data,
                )?;
            }
        }
    }
    Ok(status)
}
