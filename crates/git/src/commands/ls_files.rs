//! `ls-files`, `check-ignore` and `check-attr`.

use crate::prelude::*;
use crate::work::attributes::State;
use crate::work::convert::LineEnds;
use crate::work::untracked::{Ignores, Listing};

pub const COMMANDS: &[Builtin] = &[
    Builtin {
        name: "ls-files",
        summary: "List the files of the index and the work tree",
        usage: "ls-files [<options>] [<pathspec>...]",
        needs: Needs::Repository,
        options: &["z t v c|cached d|deleted m|modified o|others i|ignored s|stage directory eol empty-directory
        u|unmerged x|exclude= X|exclude-from= exclude-per-directory= exclude-standard full-name error-unmatch
        abbrev=? deduplicate format=
            recurse-submodules resolve-undo with-tree= sparse"],
        run: ls_files,
    },
    Builtin {
        name: "check-ignore",
        summary: "Say which paths are ignored, and why",
        usage: "check-ignore [<options>] (<path>... | --stdin)",
        needs: Needs::WorkTree,
        options: &["q|quiet v|verbose stdin z n|non-matching no-index"],
        run: check_ignore,
    },
    Builtin {
        name: "check-attr",
        summary: "Show the attributes of paths",
        usage: "check-attr [-a | <attribute>...] [--] (<path>... | --stdin)",
        needs: Needs::Repository,
        options: &["a|all cached source= stdin z"],
        run: check_attr,
    },
];

/// `format` with each `%(name)` replaced by its value, and `%xHH` and `%n` by their bytes.
pub fn fill_format(mut format: &[u8], value: &impl Fn(&[u8]) -> Result<Option<Vec<u8>>>) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    while let Some((text, rest)) = format.split_once_str("%") {
        let byte = rest.strip_prefix(b"x").and_then(|hex| u8::from_str_radix(&string(hex.get(..2)?), 16).ok());
        let (piece, after) = match (rest, rest.split_once_str(")"), byte) {
            ([b'(', ..], Some((name, after)), _) => {
                (value(&name[1..])?.ok_or_else(|| fatal!("bad format: %", name, ")"))?, after)
            }
            (_, _, Some(byte)) => (vec![byte], &rest[3..]),
            ([b'n', after @ ..], ..) => (cat!("\n"), after),
            _ => (cat!("%"), rest.strip_prefix(b"%").unwrap_or(rest)),
        };
        put!(out, text, piece);
        format = after;
    }
    Ok(cat!(out, format))
}

/// How the lines of the index's version and of the file end, and how the attributes say they should.
fn line_ends(repo: &Repo, path: &[u8], version: Version) -> Result<[String; 3]> {
    let describe = |data: &[u8]| match LineEnds::of(data) {
        LineEnds { is_binary: true, .. } => "-text",
        LineEnds { crlf, lone_lf, .. } => {
            ["none", "lf", "crlf", "mixed"][usize::from(lone_lf > 0) + 2 * usize::from(crlf > 0)]
        }
    };
    let (found, staged) =
        (repo.attributes_of(path)?, version.mode.is_regular().then(|| repo.store.blob(version.id)).transpose()?);
    let text = match (found.get("text"), found.value("eol")) {
        (State::Unset, _) => "-text".to_owned(),
        (State::Unspecified, None) => String::new(),
        (state, eol) => format!(
            "text{}{}",
            if matches!(state, State::Value(_)) { "=auto" } else { "" },
            eol.map(|eol| format!(" eol={eol}")).unwrap_or_default()
        ),
    };
    Ok([
        staged.map_or("", |data| describe(&data)).to_owned(),
        repo.read_control_file(&repo.work_path(path))?.map_or("", |data| describe(&data)).to_owned(),
        text,
    ])
}

fn print_entry(repo: &Repo, args: &Args, tag: &str, entry: &Entry) -> Result {
    let name = if args.has("full-name") { entry.path.clone() } else { relative(&entry.path, &repo.prefix) };
    let id =
        || repo.abbreviate_to(entry.version.id, if args.has("abbrev") { args.number("abbrev")? } else { Some(40) });
    if let Some(format) = args.value("format") {
        let line = fill_format(format, &|field| {
            Ok(Some(match field {
                b"objectmode" => cat!(entry.version.mode),
                b"objecttype" => cat!(entry.version.mode.kind()),
                b"objectname" => cat!(id()?),
                b"objectsize" => cat!(repo.store.describe(entry.version.id)?.map(|found| found.1)),
                b"eolinfo:index" => cat!(line_ends(repo, &entry.path, entry.version)?[0]),
                b"eolinfo:worktree" => cat!(line_ends(repo, &entry.path, entry.version)?[1]),
                b"eolattr" => cat!(line_ends(repo, &entry.path, entry.version)?[2]),
                b"stage" => cat!(u32::from(entry.stage)),
                b"path" => repo.quote(&name),
                _ => return Ok(None),
            }))
        })?;
        return repo.print(&cat!(line, if args.has("z") { "\0" } else { "\n" }));
    }
    let tag = args
        .any("t v")
        .then(|| if args.has("v") && entry.assume_unchanged { tag.to_lowercase() } else { tag.to_owned() } + " ");
    let stage = (args.any("stage unmerged resolve-undo") && entry.version.exists())
        .then(|| id().map(|id| cat!(entry.version.mode, " ", id, " ", u32::from(entry.stage), "\t")))
        .transpose()?;
    let ends = args.has("eol").then(|| line_ends(repo, &entry.path, entry.version)).transpose()?;
    repo.print(&cat!(
        tag,
        stage,
        ends.map(|[staged, working, wanted]| format!("i/{staged:5} w/{working:5} attr/{wanted:17}\t")),
        repo.listed(&name, args.has("z"))
    ))
}

fn ls_files(repo: &Repo, args: &Args) -> Result<u8> {
    let (paths, mut index) = (repo.pathspec_or_here(&args.operands())?, repo.index()?);
    if args.has("recurse-submodules") {
        if args.any("others modified deleted unmerged resolve-undo with-tree") {
            die!("ls-files --recurse-submodules unsupported mode");
        }
        index.entries = super::submodule::all_entries(repo, &index)?;
    }
    if let Some(name) = args.value("with-tree") {
        let tree = repo.resolve_as(name, Kind::Tree)?.ok_or_else(|| fatal!("tree-ish ", name, " not found."))?;
        let removed = repo.index_of(tree)?.entries.into_iter().filter(|entry| !index.contains(&entry.path)).collect();
        index.update(removed);
    }
    let mut ignores = if args.has("exclude-standard") { Ignores::standard(repo)? } else { Ignores::none(repo) };
    ignores.add_patterns(&args.values("exclude"));
    ignores.file_name = args.value("exclude-per-directory").map(<[u8]>::to_vec).or(ignores.file_name);
    for file in args.values("exclude-from") {
        ignores.add_file(
            file,
            b"",
            &repo.read_input(file).map_err(|_| fatal!("cannot use ", file, " as an exclude file"))?,
        );
    }
    if args.has("ignored") && !args.any("others cached") {
        die!("ls-files -i must be used with either -o or -c");
    }
    if args.has("ignored") && !args.any("exclude exclude-from exclude-per-directory exclude-standard") {
        die!("ls-files --ignored needs some exclude pattern");
    }
    let mut listed: Vec<(&str, Entry)> = Vec::new();
    if args.has("others") {
        repo.require_work_tree()?;
        let listing = Listing {
            collapses: args.has("directory"),
            keeps_empty: !args.denies("empty-directory"),
            wants_ignored: args.has("ignored"),
            ..Listing::default()
        };
        let others = repo.others(&index, &paths, &mut ignores, listing)?;
        listed.extend(
            if args.has("ignored") { others.ignored } else { others.untracked }
                .iter()
                .map(|path| ("?", Entry::new(path, Version::ABSENT))),
        );
    }
    let changes = if args.any("modified deleted") { repo.unstaged_changes(&mut index, &paths)? } else { Vec::new() };
    let changed: HashMap<&[u8], bool> = changes.iter().map(|change| (&change.path[..], change.new.exists())).collect();
    let shows_all = args.any("cached stage unmerged") || !args.any("others modified deleted resolve-undo");
    for entry in index.entries.iter().filter(|entry| paths.matches(&entry.path)) {
        if args.has("ignored") && !ignores.ignores(repo, &entry.path, false)? {
            continue;
        }
        let exists = changed.get(&entry.path[..]);
        let own = if entry.stage > 0 {
            "M"
        } else if entry.skip_worktree {
            "S"
        } else {
            "H"
        };
        // As in git, an entry is listed once for each reason, and a deleted file also counts as modified.
        let tags = [
            (own, shows_all && (entry.stage > 0 || !args.has("unmerged"))),
            ("R", args.has("deleted") && exists == Some(&false)),
            ("C", args.has("modified") && exists.is_some()),
        ];
        listed.extend(tags.into_iter().filter(|tag| tag.1).map(|tag| (tag.0, entry.clone())));
    }
    for (path, versions) in index.resolved.iter().filter(|found| args.has("resolve-undo") && paths.matches(found.0)) {
        listed
            .extend(Index::conflict(path, *versions).filter(|entry| entry.version.exists()).map(|entry| ("U", entry)));
    }
    if args.has("deduplicate") && !args.any("t v stage unmerged") {
        listed.dedup_by(|a, b| a.1.path == b.1.path);
    }
    listed.iter().try_for_each(|(tag, entry)| print_entry(repo, args, tag, entry))?;
    if args.has("error-unmatch") && paths.require_matches(repo, listed.iter().map(|line| &line.1.path[..])).is_err() {
        tell!(repo, "Did you forget to 'git add'?");
        return Ok(1);
    }
    Ok(0)
}

/// The paths of the command line and, with `--stdin`, of standard input.
pub fn given_paths(repo: &Repo, args: &Args, operands: &[&[u8]]) -> Result<Vec<Vec<u8>>> {
    let input = if args.has("stdin") { repo.read_input(b"-")? } else { Vec::new() };
    let read = input.split_str(if args.has("z") { "\0" } else { "\n" }).filter(|line| !line.is_empty());
    let read = read.map(|line| {
        crate::text::unquote(line).filter(|_| !args.has("z")).map_or_else(|| line.to_vec(), |found| found.0)
    });
    Ok(operands.iter().map(|path| path.to_vec()).chain(read).collect())
}

fn check_ignore(repo: &Repo, args: &Args) -> Result<u8> {
    if args.operands().is_empty() && !args.has("stdin") {
        die!("no path specified");
    }
    let (index, mut ignores, mut status) =
        (if args.has("no-index") { Index::default() } else { repo.index()? }, Ignores::standard(repo)?, 1);
    for given in given_paths(repo, args, &args.operands())? {
        let full = repo.tracked_path(&given)?;
        let path = path::trim_trailing_slashes(&full);
        let is_directory =
            full != path || repo.process.fs().symlink_metadata(&repo.work_path(path)).is_ok_and(|found| found.is_dir());
        let verdict = ignores.check(repo, path, is_directory)?;
        // A tracked path is never ignored. With `-v`, a `!` rule counts as a match, for the exit status too.
        let verdict = verdict.filter(|verdict| {
            (verdict.is_ignored || args.has("verbose")) && !index.contains(path) && index.below(path).is_empty()
        });
        status &= u8::from(verdict.is_none());
        if args.has("quiet") || (verdict.is_none() && !args.has("non-matching")) {
            continue;
        }
        let fields =
            verdict.map_or_else(Default::default, |verdict| [verdict.source, cat!(verdict.line), verdict.pattern]);
        let (between, after) = if args.has("z") { (0, "\0") } else { (b':', "\t") };
        repo.print(&cat!(
            args.has("verbose").then(|| cat!(fields.join(&between), after)),
            repo.listed(&given, args.has("z"))
        ))?;
    }
    Ok(status)
}

fn check_attr(repo: &Repo, args: &Args) -> Result<u8> {
    let words = args.operands();
    let (names, paths) = words.split_at(args.dashes().unwrap_or(if args.has("all") {
        0
    } else if args.has("stdin") {
        words.len()
    } else {
        words.len().min(1)
    }));
    if (names.is_empty() && !args.has("all")) || (paths.is_empty() && !args.has("stdin")) {
        return Err(args.misuse(if names.is_empty() && !args.has("all") {
            b"No attribute specified"
        } else {
            b"No file specified"
        }));
    }
    let source = args
        .value("source")
        .map(|name| repo.resolve_as(name, Kind::Tree)?.ok_or_else(|| fatal!(name, ": not a valid tree-ish source")));
    if args.any("cached source") {
        repo.attributes.only_assumed.set(true);
        source
            .map_or_else(|| repo.index(), |tree| repo.index_of(tree?))?
            .entries
            .iter()
            .try_for_each(|entry| repo.assume_attributes(&entry.path, entry.version))?;
    }
    // git lists attributes in the order that it first met their names, starting with its built-in `binary` macro.
    let known: Vec<String> =
        ["binary", "diff", "merge", "text"].map(str::to_owned).into_iter().chain(repo.attribute_names()?).collect();
    for given in given_paths(repo, args, paths)? {
        let found = repo.attributes_of(&repo.tracked_path(&given)?)?;
        let mut set: Vec<String> =
            found.0.iter().filter(|found| found.1 != State::Unspecified).map(|found| found.0.clone()).collect();
        set.sort_by_key(|name| known.iter().position(|known| known == name).unwrap_or(usize::MAX));
        for name in if args.has("all") { set } else { names.iter().map(|name| string(name)).collect() } {
            let state = match found.get(&name) {
                State::Set => "set",
                State::Unset => "unset",
                State::Unspecified => "unspecified",
                State::Value(value) => value,
            };
            repo.print(&if args.has("z") {
                cat!(given, "\0", name, "\0", state, "\0")
            } else {
                cat!(repo.quote(&given), ": ", name, ": ", state, "\n")
            })?;
        }
    }
    Ok(0)
}
