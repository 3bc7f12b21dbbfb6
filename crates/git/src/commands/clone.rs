//! `clone`.

use super::{branch, fetch, init};
use crate::prelude::*;
use crate::share::{Advertisement, Depth, anonymous, is_path};

pub const COMMANDS: &[Builtin] = &[Builtin {
    name: "clone",
    summary: "Copy a repository into a new directory",
    usage: "clone [<options>] <repository> [<directory>]",
    needs: Needs::Nothing,
    options: &["v|verbose q|quiet progress n|no-checkout bare mirror l|local no-hardlinks o|origin= b|branch= depth=
        single-branch tags c|config= filter= recursive|recurse-submodules j|jobs= sparse
        shallow-submodules remote-submodules template="],
    run,
}];

/// What a clone has made, which is taken away unless it is finished.
struct Unfinished<'a> {
    repo: &'a Repo,
    directory: Vec<u8>,
    existed: bool,
    is_done: bool,
}

impl Drop for Unfinished<'_> {
    fn drop(&mut self) {
        if self.is_done {
            return;
        }
        let fs = crate::lock::even_if_killed(&self.repo.process);
        let inside = fs
            .read_dir(&self.directory)
            .unwrap_or_default()
            .into_iter()
            .map(|entry| path::join(&self.directory, &entry.name));
        inside.chain((!self.existed).then(|| self.directory.clone())).for_each(|path| _ = fs.remove_all(&path));
    }
}

/// The ref to check out.
fn chosen(args: &Args, theirs: &Advertisement, remote: &str, usual: &str) -> Result<Option<String>> {
    if let Some(name) = args.text("branch") {
        let found = ["refs/heads/", "refs/tags/"]
            .iter()
            .map(|kind| format!("{kind}{name}"))
            .find(|full| theirs.id(full).is_some());
        return found.map(Some).ok_or_else(|| fatal!("Remote branch ", name, " not found in upstream ", remote));
    }
    let candidates =
        theirs.refs.iter().filter(|found| found.0.starts_with("refs/heads/") && Some(found.1) == theirs.id("HEAD"));
    Ok(theirs
        .head
        .clone()
        .or_else(|| candidates.min_by_key(|found| short_name(&found.0) != usual).map(|found| found.0.clone())))
}

fn populate(repo: &Repo, args: &Args, url: &str, depth: Depth) -> Result<Option<Id>> {
    let (remote, is_mirror) = (args.text("origin").unwrap_or_else(|| "origin".to_owned()), args.has("mirror"));
    let mut connection = repo.connect(&repo.remote_url(url, false), false)?;
    let theirs = connection.advertisement()?;
    let start = chosen(args, &theirs, &remote, &init::default_branch(repo))?;
    let only = start.as_deref().filter(|_| args.flag("single-branch").unwrap_or(args.has("depth")));
    let branches = if repo.top.is_some() { format!("refs/remotes/{remote}/") } else { "refs/heads/".to_owned() };
    let local = |name: &str| name.replacen("refs/heads/", &branches, 1);
    let set = |key: &str, value: &str| repo.set_config(&format!("remote.{remote}.{key}"), Some(value));
    set("url", url)?;
    args.denies("tags").then(|| set("tagOpt", "--no-tags")).transpose()?;
    let source = if is_mirror { "refs/*" } else { only.unwrap_or("refs/heads/*") };
    (repo.top.is_some() || is_mirror).then(|| set("fetch", &format!("+{source}:{}", local(source)))).transpose()?;
    is_mirror.then(|| set("mirror", "true")).transpose()?;

    let is_tag = |name: &str| name.starts_with("refs/tags/") && !args.denies("tags");
    let real = || theirs.refs.iter().filter(|found| found.0.starts_with("refs/") && !found.0.ends_with("^{}"));
    let is_wanted =
        |name: &str| only.map_or(is_mirror || name.starts_with("refs/heads/") || is_tag(name), |only| only == name);
    let head = theirs.id(start.as_deref().unwrap_or("HEAD"));
    fetch::transfer(
        repo,
        &mut *connection,
        &real().filter(|found| is_wanted(&found.0)).map(|found| found.1).chain(head).collect(),
        depth,
    )?;
    let kept = real().filter(|(name, id)| is_wanted(name) || (is_tag(name) && repo.store.has(*id).unwrap_or(false)));
    repo.write_packed_refs(repo.lock_packed_refs()?, &kept.map(|(name, id)| (local(name), *id)).collect())?;

    let (log, head) = (cat!("clone: from ", anonymous(url)), head.map(|id| repo.peel(id)).transpose()?);
    if let Some(default) = chosen(&Args::default(), &theirs, &remote, "master")?
        .map(|name| local(&name))
        .filter(|name| repo.top.is_some() && matches!(repo.ref_id(name), Ok(Some(_))))
    {
        repo.write_symbolic_ref(&local("refs/heads/HEAD"), &default, Some(&log))?;
    }
    match start
        .filter(|name| name.starts_with("refs/heads/"))
        .or_else(|| head.is_none().then(|| format!("refs/heads/{}", init::default_branch(repo))))
    {
        Some(name) => {
            repo.write_symbolic_ref("HEAD", &name, None)?;
            head.map_or(Ok(()), |id| repo.write_ref(&name, id, None, &log))?;
            repo.top
                .as_ref()
                .map(|_| branch::set_upstream(repo, short_name(&name), &remote, &name, true))
                .transpose()?;
        }
        None => repo.write_ref("HEAD", head.unwrap_or_default(), None, &log)?,
    }
    if head.is_none() {
        tell!(
            repo,
            if theirs.refs.is_empty() {
                "warning: You appear to have cloned an empty repository."
            } else {
                "warning: remote HEAD refers to nonexistent ref, unable to checkout"
            }
        );
    }
    Ok(head)
}

fn run(outside: &Repo, args: &Args) -> Result<u8> {
    let (words, is_bare, fs) = (args.words(), args.any("bare mirror"), outside.process.fs());
    let [given, rest @ ..] = &words[..] else { return Err(args.misuse(b"You must specify a repository to clone.")) };
    let stem = given
        .trim_end_matches('/')
        .trim_end_matches("/.git")
        .rsplit(['/', ':'])
        .next()
        .unwrap_or_default()
        .trim_end_matches(".git")
        .trim_end_matches(".bundle");
    let name = rest.first().cloned().unwrap_or_else(|| if is_bare { format!("{stem}.git") } else { stem.to_owned() });
    let is_local = is_path(&outside.remote_url(given, false));
    let is_bundle = is_local && fs.metadata(given.as_bytes()).is_ok_and(|found| found.is_file());
    if is_local && !is_bundle && outside.neighbour(given)?.is_none() {
        die!("repository '", given, "' does not exist");
    }
    let directory = fs.canonicalize(name.as_bytes(), sunaba_vfs::Missing::Any)?;
    let existed = fs.symlink_metadata(&directory).is_ok();
    if existed && !fs.read_dir(&directory).is_ok_and(|entries| entries.is_empty()) {
        die!("destination path '", name, "' already exists and is not an empty directory.");
    }
    if !args.has("quiet") {
        tell!(outside, "Cloning into ", is_bare.then_some("bare repository "), "'", name, "'...");
    }
    let mut depth = fetch::depth(outside, args)?;
    if is_local && !args.denies("local") && std::mem::take(&mut depth) != Depth::Usual {
        tell!(outside, "warning: --depth is ignored in local clones; use file:// instead.");
    }
    if args.has("filter") {
        tell!(outside, "warning: --filter is not supported here; fetching all objects");
    }
    let mut unfinished = Unfinished { repo: outside, directory: directory.clone(), existed, is_done: false };
    let repo = init::create(
        outside,
        &if is_bare { directory } else { path::join(&directory, b".git") },
        is_bare,
        &init::default_branch(outside),
    )?;
    init::copy_template(&repo, args)?;
    if args.has("recurse-submodules") {
        repo.set_config("submodule.active", Some("."))?;
    }
    for setting in args.values("config") {
        let (key, value) = setting.split_once_str("=").unwrap_or((setting, b"true"));
        repo.edit_config(|file| file.add(&string(key), value))?;
    }
    let url = if is_local { string(&path::join(outside.process.cwd(), given.as_bytes())) } else { given.clone() };
    let head = populate(&repo, args, &url, depth)?;
    unfinished.is_done = true;
    if is_local && !is_bundle && !args.has("quiet") && !args.denies("local") {
        tell!(repo, "done.");
    }
    let Some(head) = head.filter(|_| !is_bare && !args.has("no-checkout")) else { return Ok(0) };
    if repo.head_ref()?.is_none() && repo.wants_advice("detachedHead") {
        tell!(repo, "Note: switching to '", head, "'.\n\n", super::checkout::DETACHED);
    }
    if args.has("sparse") {
        repo.git(&["sparse-checkout", "set"])?;
    }
    let mut index = repo.lock_index()?;
    repo.reset_hard(&mut index, repo.node(head)?.tree)?;
    index.save(&repo)?;
    if args.has("recurse-submodules") {
        let passed = [("quiet", "-q"), ("shallow-submodules", "--depth=1"), ("remote-submodules", "--remote")];
        let passed = passed.into_iter().filter(|option| args.has(option.0)).map(|option| option.1);
        repo.git(&["submodule", "update", "--init", "--recursive"].into_iter().chain(passed).collect::<Vec<_>>())?;
    }
    Ok(u8::from(!repo.hook("post-checkout", &[&cat!(Id::NULL), &cat!(head), b"1"])?))
}
