//! `rev-parse`.

use crate::history::selection::Selection;
use crate::prelude::*;
use crate::text::shell_quote;

pub const COMMANDS: &[Builtin] = &[Builtin {
    name: "rev-parse",
    summary: "Turn names into object ids, and describe the repository",
    usage: "rev-parse [<options>] <argument>...",
    needs: Needs::Anywhere,
    options: &["verify q|quiet short=? abbrev-ref=? symbolic symbolic-full-name not all branches=? tags=? remotes=?
        glob= exclude= local-env-vars default= revs-only no-revs sq sq-quote resolve-git-dir= disambiguate= show-toplevel show-prefix show-cdup git-dir absolute-git-dir git-common-dir git-path=
        path-format= is-inside-git-dir is-inside-work-tree is-bare-repository is-shallow-repository
        show-object-format=? show-ref-format show-superproject-working-tree after|since= before|until="],
    run,
}];

/// What a hook unsets before it works in another repository.
const LOCAL_VARIABLES: &str = "GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_CONFIG GIT_CONFIG_PARAMETERS GIT_CONFIG_COUNT \
    GIT_OBJECT_DIRECTORY GIT_DIR GIT_WORK_TREE GIT_IMPLICIT_WORK_TREE GIT_GRAFT_FILE GIT_INDEX_FILE \
    GIT_NO_REPLACE_OBJECTS GIT_REPLACE_REF_BASE GIT_PREFIX GIT_SHALLOW_FILE GIT_COMMON_DIR";

/// A path of the repository, as short as git makes it.
fn place(repo: &Repo, args: &Args, absolute: &[u8], is_relative_below_top: bool) -> Vec<u8> {
    let here = path::join(repo.process.cwd(), b"");
    let is_plain = repo.top.as_ref().is_some_and(|top| repo.git_dir == cat!(top, ".git") && here.starts_with(top))
        && !here.starts_with(&cat!(repo.git_dir, "/"));
    let is_relative = match args.value("path-format") {
        Some(format) => format == b"relative",
        None => repo.process.cwd() == repo.git_dir || (is_plain && (repo.prefix.is_empty() || is_relative_below_top)),
    };
    if is_relative { path::trim_trailing_slashes(&relative(absolute, &here)).to_vec() } else { absolute.to_vec() }
}

/// The answer to an option that asks about the repository.
fn fact(repo: &Repo, args: &Args, item: &crate::args::Item) -> Result<Option<Vec<u8>>> {
    let is_in = |directory: &[u8]| path::join(repo.process.cwd(), b"").starts_with(&path::join(directory, b""));
    Ok(Some(match item.name {
        "show-toplevel" => path::trim_trailing_slashes(repo.require_work_tree()?).to_vec(),
        "show-prefix" => repo.prefix.clone(),
        "show-cdup" => cat!("../".repeat(ancestors(&repo.prefix).count())),
        "git-dir" => repo.env("GIT_DIR").map_or_else(|| place(repo, args, &repo.git_dir, false), <[u8]>::to_vec),
        "absolute-git-dir" => repo.git_dir.clone(),
        "git-common-dir" => place(repo, args, &repo.common_dir, true),
        "git-path" if item.bytes() == b"hooks" => {
            place(repo, args, path::trim_trailing_slashes(&repo.hook_path("")), true)
        }
        "git-path" => place(repo, args, &repo.git_path(&item.text()), true),
        "is-inside-git-dir" => cat!(is_in(&repo.git_dir)),
        "is-inside-work-tree" => cat!(repo.top.as_deref().is_some_and(is_in)),
        "is-bare-repository" => cat!(repo.top.is_none() && !repo.config().is_off("core.bare")),
        "is-shallow-repository" => cat!(repo.has_state("shallow")),
        "show-object-format" => cat!("sha1"),
        "local-env-vars" => cat!(LOCAL_VARIABLES.replace(' ', "\n")),
        "resolve-git-dir" => match crate::repo::git_directory(&repo.process, item.bytes())? {
            Some((found, _)) if repo.process.fs().metadata(item.bytes())?.is_file() => found,
            Some(_) => item.bytes().to_vec(),
            None => die!("not a gitdir '", item.bytes(), "'"),
        },
        "disambiguate" => {
            let low = Id::from_prefix(item.bytes()).filter(|_| item.bytes().len() >= 4);
            let found = low.map_or(Ok(Vec::new()), |low| repo.store.with_prefix(low, item.bytes().len()))?;
            return Ok((!found.is_empty()).then(|| found.iter().map(|id| cat!(id)).collect::<Vec<_>>().join(&b'\n')));
        }
        "show-ref-format" => cat!("files"),
        "since" => cat!("--max-age=", repo.approximate_date(item.bytes())),
        "until" => cat!("--min-age=", repo.approximate_date(item.bytes())),
        _ => return Ok(None),
    }))
}

fn run(repo: &Repo, args: &Args) -> Result<u8> {
    if let Some((b"--sq-quote", words)) = args.typed.split_first().map(|(first, rest)| (&first[..], rest)) {
        say!(repo, words.iter().flat_map(|word| cat!(" ", shell_quote(word))).collect::<Vec<_>>());
        return Ok(0);
    }
    if args.items.is_empty() || args.items.iter().any(|item| !matches!(item.name, "local-env-vars" | "resolve-git-dir"))
    {
        repo.require()?;
    }
    let ended = |text: Vec<u8>| if args.has("sq") { cat!(shell_quote(&text), " ") } else { cat!(text, "\n") };
    let (mut style, mut digits, mut verifies, mut negated, mut are_paths) = ("", Some(40), false, false, false);
    let (mut found, mut excluded) = (Vec::new(), Vec::new());
    let unverified = || if args.has("quiet") { Error::Exit(1) } else { fatal!("Needed a single revision") };
    let default = args
        .last("default")
        .filter(|_| args.operands().is_empty())
        .map(|item| crate::args::Item { name: "", ..item.clone() });
    for item in args.items.iter().chain(&default) {
        let (word, mut selection) = (item.bytes(), Selection::default());
        match item.name {
            "verify" => verifies = true,
            "short" => (verifies, digits) = (true, number(word)),
            "abbrev-ref" | "symbolic" | "symbolic-full-name" => {
                style = if style == "abbrev-ref" { style } else { item.name }
            }
            "not" => negated = !negated,
            "all" => selection.add_refs(repo, "refs/", None, negated)?,
            "exclude" => excluded.push(word),
            "glob" => selection.add_refs(repo, "refs/", Some(word.strip_prefix(b"refs/").unwrap_or(word)), negated)?,
            "branches" => selection.add_refs(repo, "refs/heads/", item.value.as_deref(), negated)?,
            "tags" | "remotes" => {
                selection.add_refs(repo, &format!("refs/{}/", item.name), item.value.as_deref(), negated)?
            }
            "" if !are_paths
                && selection
                    .add_word(repo, word, negated)
                    .map_err(|error| if args.has("quiet") && verifies { Error::Exit(1) } else { error })? => {}
            "" if verifies && !are_paths => return Err(unverified()),
            "" | "--" if verifies || args.has("revs-only") => are_paths = true,
            "" | "--" => {
                repo.print(&ended(cat!(item.name, word)))?;
                are_paths = true;
                if args.dashes().is_none() {
                    repo.verify_path(word, true)?;
                }
            }
            _ => repo.print(&cat!(fact(repo, args, item)?.map(|answer| cat!(answer, "\n"))))?,
        }
        if matches!(item.name, "all" | "glob" | "branches" | "tags" | "remotes") {
            selection
                .starts
                .retain(|start| !excluded.iter().any(|pattern| fnmatch(pattern, start.name.as_bytes(), false)));
            excluded.clear();
        }
        if item.name.is_empty() {
            // The end of a range comes first.
            let last = selection.starts.len().saturating_sub(usize::from(!word.ends_with(b"^@")));
            selection.starts.rotate_left(last);
            let left = selection.starts.iter().position(|start| start.is_left).unwrap_or(0);
            selection.starts[left.min(1)..left + usize::from(left > 0)].rotate_right(left.min(1));
        }
        for start in selection.starts.into_iter().filter(|_| !args.has("no-revs")) {
            let name = match style {
                "" => Some(repo.abbreviate_to(start.id, digits)?),
                "symbolic" => Some(start.name),
                _ => repo
                    .full_ref_name(&start.name)?
                    .map(|name| repo.follow_ref(&name))
                    .transpose()?
                    .map(|found| found.0),
            };
            let name =
                name.map(|name| if style == "abbrev-ref" { repo.shorten_ref(&name) } else { Ok(name) }).transpose()?;
            let line = cat!(name.map(|name| ended(cat!(start.is_hidden.then_some("^"), name))));
            if verifies { found.push(line) } else { repo.print(&line)? }
        }
    }
    match &found[..] {
        [only] => repo.print(only).map(|()| 0),
        _ if verifies => Err(unverified()),
        _ => Ok(0),
    }
}
