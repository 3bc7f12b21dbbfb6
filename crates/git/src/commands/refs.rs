//! The small commands for refs and ancestry.

use crate::prelude::*;
use crate::refs::Target;

pub const COMMANDS: &[Builtin] = &[
    Builtin {
        name: "update-ref",
        summary: "Set or delete a ref",
        usage: "update-ref [-m <reason>] [--no-deref] (<ref> <new> [<old>] | -d <ref> [<old>] | --stdin)",
        needs: Needs::Repository,
        options: &["m= d no-deref stdin"],
        run: update_ref,
    },
    Builtin {
        name: "symbolic-ref",
        summary: "Read or set a ref that names another",
        usage: "symbolic-ref [-q] [--short] <name>\nsymbolic-ref [-m <reason>] <name> <ref>\nsymbolic-ref -d <name>",
        needs: Needs::Repository,
        options: &["q|quiet d|delete short m= recurse"],
        run: symbolic_ref,
    },
    Builtin {
        name: "show-ref",
        summary: "List refs",
        usage: "show-ref [<options>] [<pattern>...]\nshow-ref (--verify | --exists) <ref>...",
        needs: Needs::Repository,
        options: &["tags heads|branches exists verify head d|dereference s|hash=? abbrev=? q|quiet"],
        run: show_ref,
    },
    Builtin {
        name: "check-ref-format",
        summary: "Test whether a ref may have a name",
        usage: "check-ref-format [--normalize] [--allow-onelevel] <ref>\ncheck-ref-format --branch <name>",
        needs: Needs::Anywhere,
        options: &["print|normalize allow-onelevel refspec-pattern branch"],
        run: check_ref_format,
    },
    Builtin {
        name: "merge-base",
        summary: "Find the best common ancestors of commits",
        usage: "merge-base [-a] [--octopus | --independent] <commit>...\nmerge-base --is-ancestor <commit> <commit>\nmerge-base --fork-point <ref> [<commit>]",
        needs: Needs::Repository,
        options: &["a|all octopus independent is-ancestor fork-point"],
        run: merge_base,
    },
];

/// A change to one ref. A null id stands for no ref.
struct Update {
    name: String,
    /// None only checks.
    new: Option<Id>,
    old: Option<Id>,
}

impl Update {
    fn new(repo: &Repo, args: &Args, name: &str, values: [Option<&str>; 2]) -> Result<Self> {
        let id = |word: &str| {
            if word.is_empty() {
                Ok(Id::NULL)
            } else {
                repo.resolve(word)?.ok_or_else(|| fatal!(word, ": not a valid SHA1"))
            }
        };
        let name = if args.has("no-deref") { name.to_owned() } else { repo.follow_ref(name)?.0 };
        Ok(Self { name, new: values[0].map(id).transpose()?, old: values[1].map(id).transpose()? })
    }

    fn check(&self, repo: &Repo) -> Result {
        let name = &self.name;
        if let Some(new) = self.new.filter(|new| !new.is_null()) {
            match repo.store.describe(new)? {
                None => die!(
                    "cannot update ref '",
                    name,
                    "': trying to write ref '",
                    name,
                    "' with nonexistent object ",
                    new
                ),
                Some((kind, _)) if kind != Kind::Commit && (name == "HEAD" || name.starts_with("refs/heads/")) => {
                    die!(
                        "cannot update ref '",
                        name,
                        "': trying to write non-commit object ",
                        new,
                        " to branch '",
                        name,
                        "'"
                    )
                }
                _ => {}
            }
        }
        match (self.old, repo.ref_id(name)?) {
            (Some(Id::NULL), Some(_)) => die!("cannot lock ref '", name, "': reference already exists"),
            (Some(old), Some(now)) if old != now => {
                die!("cannot lock ref '", name, "': is at ", now, " but expected ", old)
            }
            (Some(old), None) if !old.is_null() => {
                die!("cannot lock ref '", name, "': unable to resolve reference '", name, "'")
            }
            _ => Ok(()),
        }
    }

    fn make(&self, repo: &Repo, args: &Args) -> Result {
        match self.new {
            Some(Id::NULL) => repo.delete_ref(&self.name),
            Some(new) => repo.write_ref(&self.name, new, self.old, args.value("m").unwrap_or_default()),
            None => Ok(()),
        }
    }
}

/// `--stdin`. Every change of a batch is checked before any is made.
fn update_refs(repo: &Repo, args: &Args) -> Result {
    let (mut batch, mut is_open) = (Vec::<Update>::new(), false);
    let check = |batch: &[Update]| batch.iter().try_for_each(|update| update.check(repo));
    let make =
        |batch: &[Update]| check(batch).and_then(|()| batch.iter().try_for_each(|update| update.make(repo, args)));
    for line in string(&repo.read_input(b"-")?).lines() {
        // The new value and the old, where "" stands for no ref. So `verify` without a value asks that there be none.
        let (name, values) = match line.split(' ').collect::<Vec<_>>()[..] {
            ["update", name, new] => (name, [Some(new), None]),
            ["update", name, new, old] => (name, [Some(new), Some(old)]),
            ["create", name, new] => (name, [Some(new), Some("")]),
            ["delete", name] => (name, [Some(""), None]),
            ["delete", name, old] => (name, [Some(""), Some(old)]),
            ["verify", name] => (name, [None, Some("")]),
            ["verify", name, old] => (name, [None, Some(old)]),
            [verb @ ("start" | "prepare" | "commit" | "abort")] => {
                match verb {
                    "prepare" => check(&batch)?,
                    "commit" => make(&std::mem::take(&mut batch))?,
                    "abort" => batch.clear(),
                    _ => {}
                }
                is_open = matches!(verb, "start" | "prepare");
                say!(repo, verb, ": ok");
                continue;
            }
            _ => die!("unknown command: ", line),
        };
        let update = Update::new(repo, args, name, values)?;
        if batch.iter().any(|other| other.name == update.name) {
            die!("multiple updates for ref '", name, "' not allowed");
        }
        batch.push(update);
    }
    // git drops a batch that was started and never committed, and says nothing.
    if is_open { Ok(()) } else { make(&batch) }
}

fn update_ref(repo: &Repo, args: &Args) -> Result<u8> {
    let words = args.words();
    let word = |at: usize| words.get(at).map(String::as_str);
    match (word(0), args.has("d")) {
        (None, false) if args.has("stdin") => update_refs(repo, args)?,
        (Some(name), true) => {
            let mut update = Update::new(repo, args, name, [Some(""), word(1)])?;
            // With -d, git takes an old value of zeros as no condition at all.
            update.old = update.old.filter(|old| !old.is_null());
            update.check(repo).map_err(|error| Error::Failed(1, error.message().to_vec()))?;
            update.make(repo, args)?;
        }
        (Some(name), false) if words.len() > 1 => {
            let update = Update::new(repo, args, name, [word(1), word(2)])?;
            let outcome = update.check(repo).and_then(|()| update.make(repo, args));
            outcome.map_err(|error| fatal!("update_ref failed for ref '", name, "': ", error.message()))?;
        }
        _ => return Err(args.misuse(b"a ref and a value are needed")),
    }
    Ok(0)
}

fn symbolic_ref(repo: &Repo, args: &Args) -> Result<u8> {
    match &args.words()[..] {
        [name] if !matches!(repo.read_ref(name)?, Some(Target::Symbolic(_))) => {
            return if args.has("quiet") { Ok(1) } else { Err(fatal!("ref ", name, " is not a symbolic ref")) };
        }
        [name] if args.has("delete") && name == "HEAD" => die!("deleting 'HEAD' is not allowed"),
        [name] if args.has("delete") => repo.delete_ref(name)?,
        [name] => {
            let target = match repo.read_ref(name)? {
                Some(Target::Symbolic(next)) if args.denies("recurse") => next,
                _ => repo.follow_ref(name)?.0,
            };
            say!(repo, if args.has("short") { repo.shorten_ref(&target)? } else { target });
        }
        [name, target] if name == "HEAD" && !target.starts_with("refs/") => {
            die!("Refusing to point HEAD outside of refs/")
        }
        [name, target] if !is_ref_name(target) => die!("Refusing to set '", name, "' to invalid ref '", target, "'"),
        [name, target] => repo.write_symbolic_ref(name, target, Some(args.value("m").unwrap_or_default()))?,
        _ => return Err(args.misuse(b"a name is needed")),
    }
    Ok(0)
}

fn show_ref(repo: &Repo, args: &Args) -> Result<u8> {
    let (words, mut refs) = (args.words(), Vec::new());
    if args.any("verify exists") {
        for name in words {
            match repo.ref_id(&name)? {
                Some(id) => refs.push((name, id)),
                None if args.has("exists") => fail!(2, "reference does not exist"),
                None if args.has("quiet") => return Ok(1),
                None => die!("'", name, "' - not a valid ref"),
            }
        }
    } else {
        let is_of_kind = |name: &str| {
            !args.any("tags branches")
                || (args.has("tags") && name.starts_with("refs/tags/"))
                || (args.has("branches") && name.starts_with("refs/heads/"))
        };
        let is_named = |name: &str| {
            words.is_empty() || words.iter().any(|word| name == word || name.ends_with(&format!("/{word}")))
        };
        refs.extend(repo.head()?.filter(|_| args.has("head")).map(|id| ("HEAD".to_owned(), id)));
        refs.extend(repo.refs("refs/")?.into_iter().filter(|(name, _)| is_of_kind(name) && is_named(name)));
    }
    let digits = if args.has("abbrev") { args.number("abbrev")? } else { args.number("hash")?.or(Some(40)) };
    for (name, id) in refs.iter().filter(|_| !args.any("quiet exists")) {
        say!(repo, repo.abbreviate_to(*id, digits)?, (!args.has("hash")).then(|| cat!(" ", name)));
        if args.has("dereference") && repo.tag_target(*id)?.is_some() {
            say!(repo, repo.abbreviate_to(repo.peel(*id)?, digits)?, " ", name, "^{}");
        }
    }
    Ok(u8::from(refs.is_empty()))
}

fn check_ref_format(repo: &Repo, args: &Args) -> Result<u8> {
    let Some(mut name) = args.words().pop() else { return Err(args.misuse(b"a name is needed")) };
    if args.has("branch") {
        name = super::branch::meant(repo, &name)?;
        if !is_ref_name(&name) || name == "HEAD" {
            die!("'", name, "' is not a valid branch name");
        }
    } else if args.has("normalize") && !name.ends_with('/') {
        name = name.split('/').filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/");
    }
    let is_valid = is_ref_name(&name.replacen('*', "x", usize::from(args.has("refspec-pattern"))))
        && (name.contains('/') || args.any("allow-onelevel branch"));
    repo.print(&cat!((is_valid && args.any("normalize branch")).then(|| name + "\n")))?;
    Ok(u8::from(!is_valid))
}

/// Where `tip` left the ref `name`, even if that has been rewritten since.
pub fn fork_point(repo: &Repo, name: &str, tip: Id) -> Result<Option<Id>> {
    let full = repo.full_ref_name(name)?.ok_or_else(|| fatal!("No such ref: '", name, "'"))?;
    let mut past: Vec<Id> =
        repo.reflog(&full)?.iter().flat_map(|entry| [entry.old, entry.new]).chain(repo.ref_id(&full)?).collect();
    // A reflog can name commits that have been pruned since.
    past.retain(|&id| !id.is_null() && repo.node(id).is_ok());
    let bases = repo.merge_bases(tip, &past)?;
    Ok(bases.first().copied().filter(|base| bases.len() == 1 && past.contains(base)))
}

fn merge_base(repo: &Repo, args: &Args) -> Result<u8> {
    let words = args.words();
    let mut found = match &words.iter().map(|word| repo.commit_named(word)).collect::<Result<Vec<_>>>()?[..] {
        [_, rest @ ..] if args.has("fork-point") => Vec::from_iter(fork_point(
            repo,
            &words[0],
            rest.first().copied().map_or_else(|| repo.commit_named("HEAD"), Ok)?,
        )?),
        all @ [_, ..] if args.has("independent") => repo.independent(all)?,
        &[old, new] if args.has("is-ancestor") => return Ok(u8::from(!repo.is_ancestor(old, new)?)),
        [first, rest @ ..] if args.has("octopus") => {
            rest.iter().try_fold(vec![*first], |bases, &next| repo.merge_bases(next, &bases))?
        }
        [first, rest @ ..] if !rest.is_empty() && !args.has("is-ancestor") => repo.merge_bases(*first, rest)?,
        _ => return Err(args.misuse(b"two commits are needed")),
    };
    found.truncate(if args.any("all independent") { usize::MAX } else { 1 });
    found.iter().try_for_each(|id| repo.print(&cat!(id, "\n")))?;
    Ok(u8::from(found.is_empty()))
}
