//! The commands that read and write objects directly.

use super::ls_files::fill_format;
use crate::prelude::*;
use crate::store::object::header;
use crate::store::tree::{TreeEntry, entries};

pub const COMMANDS: &[Builtin] = &[
    Builtin {
        name: "cat-file",
        summary: "Show the contents, type or size of objects",
        usage: "cat-file (-t | -s | -e | -p | <type>) <object>\ncat-file (--batch | --batch-check)[=<format>] [--batch-all-objects]",
        needs: Needs::Repository,
        options: &["t s e p filters batch=? batch-check=? batch-command=? batch-all-objects buffer unordered"],
        run: cat_file,
    },
    Builtin {
        name: "ls-tree",
        summary: "List what a tree holds",
        usage: "ls-tree [<options>] <tree> [<path>...]",
        needs: Needs::Repository,
        options: &["d r t z l|long name-status|name-only object-only full-name full-tree format= abbrev=?"],
        run: ls_tree,
    },
    Builtin {
        name: "hash-object",
        summary: "Give the id of a file, and perhaps store it",
        usage: "hash-object [-t <type>] [-w] [--path=<file> | --no-filters] [--stdin | --stdin-paths] [<file>...]",
        needs: Needs::Anywhere,
        options: &["t= w stdin stdin-paths no-filters literally path="],
        run: hash_object,
    },
    Builtin {
        name: "write-tree",
        summary: "Store the index as a tree",
        usage: "write-tree [--prefix=<directory>/]",
        needs: Needs::Repository,
        options: &["prefix= missing-ok"],
        run: write_tree,
    },
    Builtin {
        name: "mktree",
        summary: "Store a tree that is given as ls-tree lists it",
        usage: "mktree [-z]",
        needs: Needs::Repository,
        options: &["z missing"],
        run: mktree,
    },
    Builtin {
        name: "mktag",
        summary: "Store a tag that is given as text",
        usage: "mktag",
        needs: Needs::Repository,
        options: &[],
        run: mktag,
    },
    Builtin {
        name: "commit-tree",
        summary: "Store a commit",
        usage: "commit-tree <tree> [-p <parent>]... [-m <message>]... [-F <file>]",
        needs: Needs::Repository,
        options: &["p= m= F= no-gpg-sign"],
        run: commit_tree,
    },
];

fn tree_line(repo: &Repo, path: &[u8], version: Version) -> Vec<u8> {
    cat!(version.mode, " ", version.mode.kind(), " ", version.id, "\t", repo.quote(path), "\n")
}

fn batch_one(repo: &Repo, args: &Args, line: &[u8], with_contents: bool) -> Result {
    let format = args
        .value("batch")
        .or(args.value("batch-check"))
        .or(args.value("batch-command"))
        .unwrap_or(b"%(objectname) %(objecttype) %(objectsize)");
    // A name may hold spaces, as in `HEAD:my file`, so the line is split only if the format asks for the rest.
    let (name, rest) =
        line.split_at(line.find_byteset(b" \t").filter(|_| format.contains_str("%(rest)")).unwrap_or(line.len()));
    let id = repo.resolve(name)?;
    let Some((id, (kind, size))) = id.zip(id.map(|id| repo.store.describe(id)).transpose()?.flatten()) else {
        return repo.print(&cat!(name, " missing\n"));
    };
    let field = |field: &[u8]| {
        Ok(match field {
            b"objectname" => Some(cat!(id)),
            b"objecttype" => Some(cat!(kind)),
            b"objectsize" => Some(cat!(size)),
            b"objectsize:disk" => Some(cat!(repo.store.size_on_disk(id)?)),
            b"rest" => Some(rest.trim_ascii_start().to_vec()),
            _ => None,
        })
    };
    say!(repo, fill_format(format, &field)?);
    if with_contents {
        repo.print(&repo.store.read(id)?.data)?;
        say!(repo);
    }
    Ok(())
}

fn cat_file(repo: &Repo, args: &Args) -> Result<u8> {
    if args.has("batch-all-objects") {
        return repo
            .store
            .all_ids()?
            .iter()
            .try_for_each(|id| batch_one(repo, args, &cat!(id), args.has("batch")))
            .map(|()| 0);
    }
    if args.any("batch batch-check batch-command") {
        let mut input = repo.process.input(b"-")?;
        while let Some(line) = input.next_record(b'\n')? {
            match line.split_once_str(" ") {
                _ if !args.has("batch-command") => batch_one(repo, args, line, args.has("batch"))?,
                Some((verb @ (b"info" | b"contents"), name)) => batch_one(repo, args, name, verb == b"contents")?,
                _ if line == b"flush" => {}
                _ => die!("unknown command: '", line, "'"),
            }
            // The caller may wait for this answer before it asks again.
            (!args.has("buffer")).then(|| repo.flush()).transpose()?;
        }
        return Ok(0);
    }
    let (mode, name) = match (args.choice("t s e p filters"), &args.operands()[..]) {
        (Some(mode), &[name]) => (mode, name),
        (None, &[kind, name]) => {
            let kind = Kind::parse(kind).ok_or_else(|| fatal!("invalid object type \"", kind, "\""))?;
            let id = repo
                .peel_to(repo.object_named(name)?, kind)?
                .ok_or_else(|| fatal!("git cat-file ", name, ": bad file"))?;
            return repo.print(&repo.store.read(id)?.data).map(|()| 0);
        }
        _ => return Err(args.misuse(b"a mode and an object are needed")),
    };
    let id = repo.object_named(name)?;
    match (mode, repo.store.describe(id)?) {
        ("e", found) => return Ok(u8::from(found.is_none())),
        ("p", None) => die!("Not a valid object name ", name),
        (_, None) => die!("git cat-file: could not get object info"),
        ("t", Some((kind, _))) => say!(repo, kind),
        ("s", Some((_, size))) => say!(repo, size),
        ("filters", _) => repo.print(&repo.to_working(&repo.resolve_file(name)?.0, repo.store.blob(id)?)?)?,
        (_, Some((Kind::Tree, _))) => entries(id, &repo.store.read(id)?.data)?
            .iter()
            .try_for_each(|entry| repo.print(&tree_line(repo, entry.name, entry.version)))?,
        _ => repo.print(&repo.store.read(id)?.data)?,
    }
    Ok(0)
}

fn ls_tree(repo: &Repo, args: &Args) -> Result<u8> {
    let [name, ref given @ ..] = args.operands()[..] else { return Err(args.misuse(b"a tree is needed")) };
    let tree = repo.peel_to(repo.object_named(name)?, Kind::Tree)?.ok_or_else(|| fatal!("not a tree object"))?;
    let here = if args.has("full-tree") { &[][..] } else { &repo.prefix };
    let named = given
        .iter()
        .map(|path| if args.has("full-tree") { Ok(path.to_vec()) } else { repo.tracked_path(path) })
        .collect::<Result<Vec<_>>>()?;
    let paths = Pathspec::literal(if named.is_empty() { vec![here.to_vec()] } else { named });
    let format = args.value("format").unwrap_or(match args.choice("long name-only object-only") {
        Some("long") => b"%(objectmode) %(objecttype) %(objectname) %(objectsize:padded)\t%(path)",
        Some("name-only") => b"%(path)",
        Some(_) => b"%(objectname)",
        None => b"%(objectmode) %(objecttype) %(objectname)\t%(path)",
    });
    let digits = if args.has("abbrev") { args.number("abbrev")? } else { Some(40) };
    repo.walk_tree(tree, b"", &mut |path, version| {
        let is_tree = version.mode == Mode::Tree;
        if !(if is_tree { paths.may_match_below(path) } else { paths.matches(path) }) {
            return Ok(false);
        }
        // Without `-r`, a tree is entered only to reach a path below it: `dir` lists the tree, and `dir/` its entries.
        let enters = is_tree && (args.has("r") || paths.patterns.iter().any(|pattern| is_below(&pattern.path, path)));
        if (enters && !args.has("t") && !(args.has("d") && args.has("r")))
            || (args.has("d") && version.mode.kind() == Kind::Blob)
        {
            return Ok(enters);
        }
        let size = || {
            Ok::<_, Error>(if version.mode.kind() == Kind::Blob {
                repo.store.describe(version.id)?.map_or("BAD".to_owned(), |found| found.1.to_string())
            } else {
                "-".to_owned()
            })
        };
        let name = if args.has("full-name") { path.to_vec() } else { relative(path, here) };
        let line = fill_format(format, &|field| {
            Ok(Some(match field {
                b"objectmode" => cat!(version.mode),
                b"objecttype" => cat!(version.mode.kind()),
                b"objectname" => cat!(repo.abbreviate_to(version.id, digits)?),
                b"objectsize" => cat!(size()?),
                b"objectsize:padded" => cat!(format!("{:>7}", size()?)),
                b"path" => {
                    if args.has("z") {
                        name.clone()
                    } else {
                        repo.quote(&name)
                    }
                }
                _ => return Ok(None),
            }))
        })?;
        repo.print(&cat!(line, if args.has("z") { "\0" } else { "\n" })).map(|()| enters)
    })?;
    Ok(0)
}

fn hash_object(repo: &Repo, args: &Args) -> Result<u8> {
    let kind = Kind::parse(args.value("t").unwrap_or(b"blob"))
        .ok_or_else(|| fatal!("invalid object type \"", args.value("t"), "\""))?;
    let listed = if args.has("stdin-paths") { repo.read_input(b"-")? } else { Vec::new() };
    for file in args.has("stdin").then_some(&b"-"[..]).into_iter().chain(args.operands()).chain(listed.lines()) {
        let mut data =
            repo.read_input(file).map_err(|errno| fatal!("could not open '", file, "' for reading: ", errno))?;
        let name = args
            .value("path")
            .or(Some(file).filter(|&file| file != b"-"))
            .filter(|_| kind == Kind::Blob && repo.exists() && !args.has("no-filters"));
        if let Some(path) = name.and_then(|name| repo.tracked_path(name).ok()) {
            data = repo.to_stored(&path, data, Version::ABSENT, args.has("w"))?;
        }
        if let Some(fault) = crate::store::check::fault(kind, &data).filter(|_| !args.has("literally")) {
            tell!(repo, "error: object fails fsck: ", fault);
            die!("refusing to create malformed object");
        }
        say!(
            repo,
            if args.has("w") {
                repo.require().and_then(|()| repo.store.write(kind, &data))?
            } else {
                Id::of(kind, &data)?
            }
        );
    }
    Ok(0)
}

fn write_tree(repo: &Repo, args: &Args) -> Result<u8> {
    let index = repo.index()?;
    index
        .entries
        .iter()
        .filter(|entry| entry.stage > 0)
        .for_each(|entry| tell!(repo, entry.path, ": unmerged (", entry.version.id, ")"));
    if index.has_conflicts() {
        die!("git-write-tree: error building trees");
    }
    // The index's trees exist only in memory until `realize` stores them.
    match repo.lookup(repo.store.realize(index.tree(repo)?)?, args.value("prefix").unwrap_or_default())? {
        Version { mode: Mode::Tree, id } => say!(repo, id),
        _ => die!("git-write-tree: prefix ", args.value("prefix"), " not found"),
    }
    Ok(0)
}

fn mktree(repo: &Repo, args: &Args) -> Result<u8> {
    let (input, mut listed, mut data) = (repo.read_input(b"-")?, Vec::new(), Vec::new());
    for line in input.split_str(if args.has("z") { "\0" } else { "\n" }).filter(|line| !line.is_empty()) {
        let parsed = line.split_once_str("\t").filter(|parts| !parts.1.contains(&b'/')).and_then(|(head, name)| {
            Some((
                crate::text::unquote(name).map_or_else(|| name.to_vec(), |found| found.0),
                Version { mode: Mode::parse(fields(head).next()?)?, id: Id::parse(fields(head).nth(2)?)? },
            ))
        });
        let (name, version) = parsed.ok_or_else(|| fatal!("input format error: ", line))?;
        // A submodule's commit is in another repository, so it cannot be looked for here.
        if version.mode != Mode::Submodule
            && !args.has("missing")
            && repo.store.describe(version.id)?.map(|found| found.0) != Some(version.mode.kind())
        {
            die!("entry '", name, "' object ", version.id, " is unavailable");
        }
        listed.push((name, version));
    }
    let mut sorted: Vec<_> = listed.iter().map(|(name, version)| TreeEntry { name, version: *version }).collect();
    sorted.sort_by(TreeEntry::order);
    sorted.iter().for_each(|entry| entry.write(&mut data));
    say!(repo, repo.store.write(Kind::Tree, &data)?);
    Ok(0)
}

fn mktag(repo: &Repo, _: &Args) -> Result<u8> {
    let data = repo.read_input(b"-")?;
    if let Some(fault) = crate::store::check::fault(Kind::Tag, &data) {
        tell!(repo, "error: tag input does not pass fsck: ", fault);
        die!("tag on stdin did not pass our strict fsck check");
    }
    let (target, claimed) = (header(&data, "object").and_then(Id::parse).unwrap_or_default(), header(&data, "type"));
    match repo.store.describe(target)? {
        Some((kind, _)) if claimed == Some(kind.name().as_bytes()) => say!(repo, repo.store.write(Kind::Tag, &data)?),
        Some((kind, _)) => die!("object '", target, "' tagged as '", claimed, "', but is a '", kind, "' type"),
        None => die!("could not read tagged object '", target, "'"),
    }
    Ok(0)
}

fn commit_tree(repo: &Repo, args: &Args) -> Result<u8> {
    let [name] = args.operands()[..] else { die!("must give exactly one tree") };
    let tree = repo.resolve_as(name, Kind::Tree)?.ok_or_else(|| fatal!("not a valid object name ", name))?;
    let parents = args.values("p").into_iter().map(|name| repo.commit_named(name)).collect::<Result<Vec<_>>>()?;
    let message = if args.has("m") {
        crate::message::paragraphs(&args.values("m"))
    } else {
        repo.read_input(args.value("F").unwrap_or(b"-"))?
    };
    say!(repo, repo.write_commit(tree, &parents, &repo.author()?, &message)?);
    Ok(0)
}
