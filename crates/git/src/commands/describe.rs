//! `describe`, `name-rev` and `shortlog`.

use crate::history::ancestry::Queue;
use crate::history::pretty::{self, Pretty, Shown};
use crate::history::selection::{self, Selection};
use crate::history::walk::Walk;
use crate::prelude::*;
use crate::store::object::header;

pub const COMMANDS: &[Builtin] = &[
    Builtin {
        name: "describe",
        summary: "Name a commit after the nearest tag",
        usage: "describe [--tags | --all] [--contains] [--abbrev=<n>] [--dirty[=<mark>]] [<options>] [<commit>...]",
        needs: Needs::Repository,
        options: &[
            "contains all tags long first-parent abbrev=? exact-match candidates= match= exclude= always dirty=? broken=?",
        ],
        run: describe,
    },
    Builtin {
        name: "name-rev",
        summary: "Name a commit by its distance from a ref",
        usage: "name-rev [--tags] [--name-only] [--refs=<pattern>] <commit>...",
        needs: Needs::Repository,
        options: &["name-only tags refs= exclude= always undefined all stdin|annotate-stdin"],
        run: name_rev,
    },
    Builtin {
        name: "shortlog",
        summary: "Sum up commits by author",
        usage: "shortlog [-s] [-n] [-e] [<options>] [<revision-range>] [[--] <path>...]",
        needs: Needs::Repository,
        options: &["c|committer n|numbered s|summary e|email w=? group=", selection::OPTIONS, pretty::OPTIONS],
        run: shortlog,
    },
];

fn is_chosen(args: &Args, option: &str, name: &str) -> bool {
    let any = |option| {
        args.values(option)
            .iter()
            .any(|pattern| [name, short_name(name)].iter().any(|name| fnmatch(pattern, name.as_bytes(), false)))
    };
    (!args.has(option) || any(option)) && !any("exclude")
}

/// Such as `tags/v1~2^2`, from the ref that is nearest.
fn name_from_descendant(repo: &Repo, args: &Args, target: Id, only_tags: bool) -> Result<Option<String>> {
    let mut best: Option<((bool, usize, i64), String)> = None;
    for (full, id) in repo.refs(if only_tags { "refs/tags/" } else { "refs/" })? {
        let Some(tip) = repo
            .peel_to(id, Kind::Commit)?
            .filter(|_| is_chosen(args, if args.has("refs") { "refs" } else { "match" }, &full))
        else {
            continue;
        };
        let name = full.strip_prefix("refs/heads/").unwrap_or(&full["refs/".len()..]).to_owned();
        // A step to a second parent counts for far more than any run of first parents.
        let (mut pending, mut seen) = (BTreeSet::from([(0, tip, name, 0)]), HashSet::default());
        while let Some((distance, commit, stem, steps)) = pending.pop_first() {
            let here = if steps > 0 { format!("{stem}~{steps}") } else { stem.clone() };
            let merit = (!full.starts_with("refs/tags/"), distance, repo.node(tip)?.time);
            if commit == target && best.as_ref().is_none_or(|best| merit < best.0) {
                best = Some((merit, if distance == 0 && id != tip { format!("{here}^0") } else { here.clone() }));
            }
            let is_open =
                commit != target && seen.insert(commit) && repo.node(commit)?.time + 86400 >= repo.node(target)?.time;
            for (number, &parent) in (1..).zip(&repo.node(commit)?.parents).filter(|_| is_open) {
                pending.insert(if number == 1 {
                    (distance + 1, parent, stem.clone(), steps + 1)
                } else {
                    (distance + 65535, parent, format!("{here}^{number}"), 0_usize)
                });
            }
        }
    }
    Ok(best.map(|best| best.1))
}

fn name_rev(repo: &Repo, args: &Args) -> Result<u8> {
    let find = |id: Id| {
        let is_commit = repo.store.describe(id)?.is_some_and(|found| matches!(found.0, Kind::Commit | Kind::Tag));
        let name = is_commit
            .then(|| name_from_descendant(repo, args, repo.peel(id)?, args.has("tags")))
            .transpose()?
            .flatten();
        let name = name.map(|name| {
            if repo.peel(id).is_ok_and(|commit| commit != id) { name.trim_end_matches("^0").to_owned() } else { name }
        });
        Ok::<_, Error>(
            name.map(|name| name.replacen("tags/", "", usize::from(args.has("tags") && args.has("name-only")))),
        )
    };
    if args.has("annotate-stdin") {
        for run in repo.read_input(b"-")?.chunk_by(|a, b| a.is_ascii_hexdigit() == b.is_ascii_hexdigit()) {
            repo.print(&match Id::parse(run).map(find).transpose()?.flatten() {
                Some(name) if args.has("name-only") => cat!(name),
                name => cat!(run, name.map(|name| cat!(" (", name, ")"))),
            })?;
        }
    }
    let mut words = args.words();
    if args.has("all") {
        let mut all = Selection::default();
        all.add_refs(repo, "refs/", None, false)?;
        words = Walk::new(repo, &all)?.map(|id| Ok(id?.to_string())).collect::<Result<_>>()?;
    }
    for word in words {
        let Some(id) = repo.resolve(&word)? else {
            tell!(repo, "Could not get sha1 for ", word, ". Skipping.");
            continue;
        };
        let name = match find(id)? {
            Some(name) => name,
            None if !args.denies("undefined") => "undefined".to_owned(),
            None if args.has("always") => repo.abbreviate(id)?,
            None => die!("cannot describe '", id, "'"),
        };
        say!(repo, (!args.has("name-only")).then(|| word + " "), name);
    }
    Ok(0)
}

/// Annotated tags rank 2, other tags 1, and among equals the newest wins.
type Rank = (u8, i64);

/// For each commit, its best ref.
fn candidates(repo: &Repo, args: &Args) -> Result<HashMap<Id, (Rank, String)>> {
    let mut names: HashMap<Id, (Rank, String)> = HashMap::default();
    for (full, id) in repo
        .refs(if args.has("all") { "refs/" } else { "refs/tags/" })?
        .into_iter()
        .filter(|found| is_chosen(args, "match", &found.0))
    {
        let rank = match repo.tag_target(id)? {
            Some(_) => {
                (2, header(&repo.store.read(id)?.data, "tagger").map_or(0, |line| Signature::parse(line).time.seconds))
            }
            None => (u8::from(full.starts_with("refs/tags/")), 0),
        };
        let commit = repo.peel(id)?;
        if names.get(&commit).is_none_or(|known| known.0 < rank) {
            names.insert(
                commit,
                (rank, if args.has("all") { &full["refs/".len()..] } else { short_name(&full) }.to_owned()),
            );
        }
    }
    Ok(names)
}

pub fn nearest(repo: &Repo, args: &Args, id: Id) -> Result<Vec<u8>> {
    let (names, digits) = (candidates(repo, args)?, args.number("abbrev")?);
    let usable = |id: &Id| names.get(id).filter(|name| name.0.0 == 2 || args.any("tags all")).map(|name| &name.1);
    let limit = if args.has("exact-match") { 0 } else { args.number("candidates")?.unwrap_or(10) };
    let suffix = |depth: usize| {
        Ok::<_, Error>((digits != Some(0) && (depth > 0 || args.has("long"))).then_some(cat!(
            "-",
            depth,
            "-g",
            repo.abbreviate_to(id, digits)?
        )))
    };
    if names.is_empty() && !args.has("always") {
        die!("No names found, cannot describe anything.");
    }
    match usable(&id) {
        Some(name) => return Ok(cat!(name, suffix(0)?)),
        None if limit == 0 => die!("no tag exactly matches '", id, "'"),
        None => {}
    }
    let (mut queue, mut seen, mut found, mut saw_plain) = (Queue::default(), HashSet::default(), Vec::new(), false);
    queue.push(id, 0);
    while let Some(commit) = queue.pop().filter(|_| found.len() < limit) {
        saw_plain |= names.contains_key(&commit);
        if let Some(name) = usable(&commit) {
            let between = Selection { first_parent: args.has("first-parent"), ..Selection::between(&[commit], &[id]) };
            found.push((Walk::new(repo, &between)?.count(), name));
            continue;
        }
        for &parent in repo
            .node(commit)?
            .parents
            .iter()
            .take(if args.has("first-parent") { 1 } else { usize::MAX })
            .filter(|&&parent| seen.insert(parent))
        {
            queue.push(parent, repo.node(parent)?.time);
        }
    }
    match found.into_iter().min_by_key(|found| found.0) {
        Some((depth, name)) => Ok(cat!(name, suffix(depth)?)),
        None if args.has("always") => Ok(cat!(repo.abbreviate_to(id, digits)?)),
        None if saw_plain => {
            die!("No annotated tags can describe '", id, "'.\nHowever, there were unannotated tags: try --tags.")
        }
        None => die!("No tags can describe '", id, "'.\nTry --always, or create some tags."),
    }
}

/// `%(describe:OPTIONS)`.
pub fn as_placeholder(repo: &Repo, options: &str, id: Id) -> Result<Vec<u8>> {
    let options = options.split_terminator(',').filter(|option| !option.ends_with("=false"));
    let words: Vec<_> = options.map(|option| cat!("--", option.trim_end_matches("=true"))).collect();
    Ok(nearest(repo, &Args::parse(&["tags abbrev= match= exclude="], "", &words)?, id).unwrap_or_default())
}

/// The first commit that holds a blob, and where.
fn describe_blob(repo: &Repo, args: &Args, blob: Id) -> Result<Vec<u8>> {
    for id in repo.commits_between(&[], repo.head()?.as_slice())?.into_iter().rev() {
        let node = repo.node(id)?;
        let changes = repo.diff_trees(repo.tree_of(node.parents.first().copied())?, node.tree, &Pathspec::default())?;
        if let Some(change) = changes.iter().find(|change| change.new.id == blob) {
            return Ok(cat!(nearest(repo, args, id)?, ":", change.path));
        }
    }
    Ok(Vec::new())
}

fn describe(repo: &Repo, args: &Args) -> Result<u8> {
    let mut words = args.words();
    if args.has("dirty") && !words.is_empty() {
        die!("option '--dirty' and commit-ishes cannot be used together");
    }
    if !args.any("always contains") && candidates(repo, args)?.is_empty() {
        die!("No names found, cannot describe anything.");
    }
    let mark = match args.any("dirty broken").then(|| repo.is_dirty()).transpose() {
        Err(_) if args.has("broken") => Some(args.value("broken").unwrap_or(b"-broken")),
        is_dirty => (is_dirty? == Some(true)).then(|| args.value("dirty").unwrap_or(b"-dirty")),
    };
    words.extend(words.is_empty().then(|| "HEAD".to_owned()));
    for word in words {
        if let Some(blob) = repo.resolve_as(&word, Kind::Blob)? {
            say!(repo, describe_blob(repo, args, blob)?);
            continue;
        }
        let id = repo.commit_named(word)?;
        let name =
            match args.has("contains").then(|| name_from_descendant(repo, args, id, !args.has("all"))).transpose()? {
                None => nearest(repo, args, id)?,
                Some(Some(name)) => cat!(name.replacen("tags/", "", usize::from(!args.has("all")))),
                Some(None) if args.has("always") => cat!(repo.abbreviate(id)?),
                Some(None) => die!("cannot describe '", id, "'"),
            };
        say!(repo, name, mark);
    }
    Ok(0)
}

/// A person, and the subjects of their commits.
type Group = (Vec<u8>, Vec<Vec<u8>>);

/// The subjects of `commits`, which are newest first, under each of their authors.
pub fn by_author(repo: &Repo, args: &Args, commits: &[Id]) -> Result<Vec<Group>> {
    let (mut groups, pretty) = (BTreeMap::<Vec<u8>, Vec<Vec<u8>>>::new(), Pretty::parse(repo, args)?);
    let mut kinds = args.values("group");
    kinds.extend(args.has("committer").then_some(&b"committer"[..]));
    kinds.extend(kinds.is_empty().then_some(&b"author"[..]));
    let label = |who| repo.mapped(who).map(|who| if args.has("email") { who.person() } else { who.name });
    for &id in commits.iter().rev() {
        let (shown, mut names) = (Shown::new(repo.commit(id)?), BTreeSet::new());
        for kind in &kinds {
            match (
                *kind,
                kind.strip_prefix(b"trailer:"),
                kind.strip_prefix(b"format:").or(kind.contains(&b'%').then_some(kind)),
            ) {
                (b"author", ..) => _ = names.insert(label(shown.commit.author())?),
                (b"committer", ..) => _ = names.insert(label(shown.commit.committer())?),
                (_, Some(key), _) => {
                    for trailer in crate::trailers::Parts::of(shown.commit.message())
                        .trailers()
                        .iter()
                        .filter(|found| found.has_key(key))
                    {
                        repo.process.check()?;
                        let value = trailer.unfolded();
                        names.insert(if value.contains(&b'<') { label(Signature::parse(&value))? } else { value });
                    }
                }
                (.., Some(format)) => _ = names.insert(crate::history::format::expand(repo, &pretty, &shown, format)?),
                _ => fail!(129, "unknown group type: ", kind),
            }
        }
        let subject = if pretty.is_given { pretty.body(repo, &shown)? } else { shown.commit.subject() };
        repo.process.reserve(names.len().saturating_mul(subject.len()))?;
        names.into_iter().for_each(|name| groups.entry(name).or_default().push(subject.clone()));
    }
    Ok(groups.into_iter().collect())
}

/// The subjects are folded at `width`, with two indents.
pub fn group_text((name, subjects): &Group, [width, first, rest]: [usize; 3]) -> Vec<u8> {
    cat!(
        name,
        " (",
        subjects.len(),
        "):\n",
        subjects
            .iter()
            .flat_map(|subject| cat!(crate::history::format::wrapped(subject, width, first, rest), "\n"))
            .collect::<Vec<_>>(),
        "\n"
    )
}

fn shortlog(repo: &Repo, args: &Args) -> Result<u8> {
    let mut filters = args.clone();
    filters.items.retain(|item| item.name != "committer");
    let mut selection = Selection::parse(repo, &filters)?;
    if !selection.is_given {
        // With no terminal, git sums up a log that comes on standard input.
        for line in repo.read_input(b"-")?.lines().filter_map(|line| fields(line.strip_prefix(b"commit ")?).next()) {
            selection.add(repo.commit_named(line)?, "", false);
        }
        selection.no_walk = Some(false);
    }
    let mut groups = by_author(repo, args, &Walk::new(repo, &selection)?.collect::<Result<Vec<_>>>()?)?;
    let given = |at| args.value("w").and_then(|text| number::<u8>(text.split_str(",").nth(at)?)).map(usize::from);
    let layout =
        if args.has("w") { [(0, 76), (1, 6), (2, 9)].map(|(at, usual)| given(at).unwrap_or(usual)) } else { [0, 6, 6] };
    if args.has("numbered") {
        groups.sort_by_key(|group| std::cmp::Reverse(group.1.len()));
    }
    groups
        .iter()
        .try_for_each(|group| {
            repo.print(&if args.has("summary") {
                cat!(format!("{:6}\t", group.1.len()), group.0, "\n")
            } else {
                group_text(group, layout)
            })
        })
        .map(|()| 0)
}
