//! `filter-branch`. Each commit is taken through the filters in a scratch work tree, with an index of its own.

use sunaba_process::Process;

use crate::history::selection::{self, Order, Selection};
use crate::history::walk::Walk;
use crate::prelude::*;
use crate::programs::Run;
use crate::store::object::{header, split};

pub const COMMANDS: &[Builtin] = &[Builtin {
    name: "filter-branch",
    summary: "Rewrite history through commands",
    usage: "filter-branch [-f] [--prune-empty] [--subdirectory-filter <directory>] [--(env | tree | index | msg | tag-name)-filter <command>]... [--] [<revision-range>...]",
    needs: Needs::Repository,
    options: &[
        "! f|force prune-empty subdirectory-filter= env-filter= tree-filter= index-filter= msg-filter= tag-name-filter= original=",
    ],
    run,
}];

const WARNING: &str = "WARNING: git-filter-branch has a glut of gotchas generating mangled history
\t rewrites.  Hit Ctrl-C before proceeding to abort, then use an
\t alternative filtering tool such as 'git filter-repo'
\t (https://github.com/newren/git-filter-repo/) instead.  See the
\t filter-branch manual page for more details; to squelch this warning,
\t set FILTER_BRANCH_SQUELCH_WARNING=1.
Proceeding with filter-branch...
";

/// What a filter is told of the commit.
const VARIABLES: [&str; 6] = [
    "GIT_AUTHOR_NAME",
    "GIT_AUTHOR_EMAIL",
    "GIT_AUTHOR_DATE",
    "GIT_COMMITTER_NAME",
    "GIT_COMMITTER_EMAIL",
    "GIT_COMMITTER_DATE",
];

/// The shell's own, which are not carried from one filter to the next.
const TRANSIENT: [&[u8]; 4] = [b"PWD", b"OLDPWD", b"SHLVL", b"_"];

struct Rewrite<'a> {
    repo: &'a Repo,
    args: &'a Args,
    /// Holds the work tree `t`, and `index`.
    scratch: Vec<u8>,
    /// What stands for each commit so far: none if it was pruned with no parent.
    map: HashMap<Id, Vec<Id>>,
    /// The environment of the filters. git runs them all in one shell, so what `--env-filter` sets stays set.
    variables: BTreeMap<Vec<u8>, Vec<u8>>,
}

impl Drop for Rewrite<'_> {
    fn drop(&mut self) {
        let _ = crate::lock::even_if_killed(&self.repo.process).remove_all(&self.scratch);
    }
}

impl Rewrite<'_> {
    fn failure(&self, option: &str) -> Error {
        tell!(self.repo, option.replace('-', " "), " failed: ", self.args.value(option));
        Error::Exit(1)
    }

    fn in_scratch<T>(&self, work: impl FnOnce(&Repo) -> Result<T>) -> Result<T> {
        let prepare = |process: &mut Process| {
            self.repo.process.env.iter().for_each(|(name, _)| process.env.remove(name));
            self.variables.iter().for_each(|(name, value)| process.env.set(name, &value[..]));
            process.chdir(&cat!(self.scratch, "/t"))?;
            process.env.set("GIT_DIR", &self.repo.git_dir[..]);
            process.env.set("GIT_WORK_TREE", cat!(self.scratch, "/t"));
            process.env.set("GIT_INDEX_FILE", cat!(self.scratch, "/index"));
            Ok(())
        };
        self.repo.apart(prepare, work)
    }

    fn set_variables(&mut self, commit: &Commit) -> Result {
        let values = [commit.author(), commit.committer()].map(|who| [who.name, who.email, cat!("@", who.time)]);
        self.variables.extend(VARIABLES.iter().map(|name| cat!(name)).zip(values.concat()));
        self.variables.insert(cat!("GIT_COMMIT"), cat!(commit.id));
        let Some(script) = self.args.value("env-filter") else { return Ok(()) };
        // The filter's variables end with its shell, so that shell prints them. What the filter prints is kept apart.
        let script = cat!("set -a; { eval ", crate::text::shell_quote(script), "; } >&2 && /usr/bin/env -0");
        let printed = self.in_scratch(|repo| repo.run_filter(&script, &[], b""))?;
        let printed = printed.filter(|printed| !printed.is_empty()).ok_or_else(|| self.failure("env-filter"))?;
        let pairs = printed.split_str("\0").filter_map(|pair| pair.split_once_str("="));
        self.variables = pairs
            .filter(|pair| !TRANSIENT.contains(&pair.0))
            .map(|(name, value)| (name.to_vec(), value.to_vec()))
            .collect();
        Ok(())
    }

    fn tree(&self, repo: &Repo, commit: &Commit) -> Result<Id> {
        let found = repo.lookup(commit.tree, self.args.value("subdirectory-filter").unwrap_or_default())?;
        let tree = if found.mode == Mode::Tree { found.id } else { Id::EMPTY_TREE };
        if !self.args.any("tree-filter index-filter") {
            return Ok(tree);
        }
        repo.index_of(tree)?.save(repo)?;
        let apply = |option| match self
            .args
            .value(option)
            .map(|script| repo.run_shell(script, &[], Run::default()))
            .transpose()?
        {
            Some(1..) => Err(self.failure(option)),
            _ => Ok(()),
        };
        if self.args.has("tree-filter") {
            // The scratch tree still has the files of the commit before, and whatever its filter made.
            repo.git(&["clean", "-ffdxq"])?;
            repo.git(&["checkout-index", "-f", "-a"])?;
            apply("tree-filter")?;
            repo.git(&["add", "-A", "-f"])?;
        }
        apply("index-filter")?;
        repo.store.realize(repo.index()?.tree(repo)?)
    }

    fn rewrite(&mut self, commit: &Commit, old_parents: &[Id]) -> Result {
        // Two parents may have become one, when all commits between them were pruned.
        let mut parents = Vec::new();
        for parent in old_parents.iter().flat_map(|id| self.map.get(id).map_or(std::slice::from_ref(id), Vec::as_slice))
        {
            parents.extend((!parents.contains(parent)).then_some(*parent));
        }
        self.set_variables(commit)?;
        let made = self.in_scratch(|repo| {
            let tree = self.tree(repo, commit)?;
            if self.args.has("prune-empty") && parents.len() < 2 && tree == repo.tree_of(parents.first().copied())? {
                return Ok(parents.clone());
            }
            let message = match self.args.value("msg-filter") {
                Some(script) => {
                    repo.run_filter(script, &[], commit.message())?.ok_or_else(|| self.failure("msg-filter"))?
                }
                None => commit.message().to_vec(),
            };
            Ok(vec![repo.write_commit(tree, &parents, &repo.author()?, &message)?])
        })?;
        self.map.insert(commit.id, made);
        Ok(())
    }

    /// What `id` has become. A commit that the walk left out is as the nearest one that it did not.
    fn outcome(&self, id: Id, paths: &Pathspec) -> Result<Option<Id>> {
        let nearest = Selection { paths: paths.clone(), ..Selection::between(&[], &[id]) };
        let nearest = Walk::new(self.repo, &nearest)?.next().transpose()?.unwrap_or(id);
        Ok(self.map.get(&nearest).map_or(Some(id), |made| made.first().copied()))
    }

    fn move_ref(&self, name: &str, old: Id, new: Option<Id>, backups: &str) -> Result {
        let (repo, commit) = (self.repo, self.repo.peel(old)?);
        if new == Some(commit) {
            tell!(repo, "WARNING: Ref '", name, "' is unchanged");
            return Ok(());
        }
        repo.write_ref(&format!("{backups}{name}"), commit, None, b"filter-branch: backup")?;
        say!(repo, "Ref '", name, if new.is_some() { "' was rewritten" } else { "' was deleted" });
        match new {
            None => repo.delete_ref(name)?,
            Some(new) if old == commit => repo.write_ref(name, new, Some(old), b"filter-branch: rewrite")?,
            // The rest are annotated tags. Moving one takes a new tag object, which `move_tags` writes.
            Some(_) if self.args.has("tag-name-filter") => {}
            Some(_) => {
                tell!(repo, "WARNING: You said to rewrite tagged commits, but not the corresponding tag.");
                tell!(repo, "WARNING: Perhaps use '--tag-name-filter cat' to rewrite the tag.");
            }
        }
        Ok(())
    }

    fn move_tags(&self, script: &[u8], paths: &Pathspec) -> Result {
        let repo = self.repo;
        for (full, id) in repo.refs("refs/tags/")? {
            let Some(old) = repo.peel_to(id, Kind::Commit)? else { continue };
            let Some(new) = self.outcome(old, paths)?.filter(|&new| new != old || self.map.contains_key(&old)) else {
                continue;
            };
            let name = repo
                .run_filter(script, &[], &cat!(short_name(&full), "\n"))?
                .ok_or_else(|| self.failure("tag-name-filter"))?;
            let (name, object) = (string(name.trim_ascii_end()), repo.store.read(id)?);
            say!(repo, short_name(&full), " -> ", name, " (", old, " -> ", new, ")");
            let target = if object.kind == Kind::Tag {
                let (tagger, message) =
                    (header(&object.data, "tagger").map(|who| cat!("tagger ", who, "\n")), split(&object.data).1);
                // The signature would not hold for the new tag.
                let message = &message[..message.find("-----BEGIN PGP SIGNATURE-----").unwrap_or(message.len())];
                repo.store
                    .write(Kind::Tag, &cat!("object ", new, "\ntype commit\ntag ", name, "\n", tagger, "\n", message))?
            } else {
                new
            };
            repo.write_ref(&format!("refs/tags/{name}"), target, None, b"")?;
        }
        Ok(())
    }
}

fn run(repo: &Repo, args: &Args) -> Result<u8> {
    let refuse = |why: &[u8]| {
        tell!(repo, why);
        Ok(1)
    };
    if repo.env("FILTER_BRANCH_SQUELCH_WARNING").is_none_or(<[u8]>::is_empty) {
        say!(repo, WARNING);
    }
    if repo.top.is_some() && super::rebase::require_clean(repo, "rewrite branches", None, 1).is_err() {
        return Ok(1);
    }
    let backups = format!("{}/", args.text("original").as_deref().unwrap_or("refs/original").trim_end_matches('/'));
    for (name, _) in repo.refs(&backups)? {
        if !args.has("force") {
            let advice = "\nForce overwriting the backup with -f";
            return refuse(&cat!("Cannot create a new backup.\nA previous backup already exists in ", backups, advice));
        }
        repo.delete_ref(&name)?;
    }
    let mut selection = Selection::parse(repo, &Args::parse(&[selection::OPTIONS], args.usage, &args.passed_on())?)?;
    selection.default_to_head(repo)?;
    if let Some(directory) = args.value("subdirectory-filter") {
        selection.paths = Pathspec::literal([directory]);
    }
    let mut refs = BTreeMap::new();
    for start in selection.starts.iter().filter(|start| !start.is_hidden) {
        let name = repo.full_ref_name(&start.name)?.map(|name| repo.follow_ref(&name)).transpose()?;
        refs.extend(name.map(|found| (found.0, start.id)));
    }
    if refs.is_empty() {
        return refuse(b"You must specify a ref to rewrite.");
    }
    let simplified = Selection {
        order: Order::Topological,
        rewrites_parents: true,
        full_history: true,
        simplifies_merges: true,
        ..selection
    };
    let (mut walk, mut commits) = (Walk::new(repo, &simplified)?, Vec::new());
    while let Some(id) = walk.next().transpose()? {
        commits.push((id, walk.parents(id)?));
    }
    if commits.is_empty() {
        return refuse(b"Found nothing to rewrite").map(|_| 2);
    }

    let scratch = crate::lock::unique_path(&repo.process, b"/tmp", "git-rewrite-");
    let variables = repo.process.env.iter().map(|(name, value)| (name.to_vec(), value.to_vec())).collect();
    let (mut rewrite, old_tree) =
        (Rewrite { repo, args, scratch, map: HashMap::default(), variables }, repo.head_tree()?);
    repo.process.fs().create_dir_all(&cat!(rewrite.scratch, "/t"))?;
    // Oldest first, so that the map already has each commit's parents.
    for (done, (id, parents)) in (1_usize..).zip(commits.iter().rev()) {
        let seconds = (sunaba_vfs::Timestamp::now().seconds - repo.started).max(0) as usize;
        let times =
            format!("({seconds} seconds passed, remaining {} predicted)", (commits.len() - done) * seconds / done);
        repo.print(&cat!("\rRewrite ", id, " (", done, "/", commits.len(), ") ", times, "    "))?;
        rewrite.rewrite(&repo.commit(*id)?, parents)?;
    }
    say!(repo);
    // The new objects were written through other `Repo`s, so this one's lists of them are stale.
    repo.rescan();
    for (name, old) in refs {
        if let Some(commit) = repo.peel_to(old, Kind::Commit)? {
            rewrite.move_ref(&name, old, rewrite.outcome(commit, &simplified.paths)?, &backups)?;
        }
    }
    args.value("tag-name-filter").map_or(Ok(()), |script| rewrite.move_tags(script, &simplified.paths))?;
    if repo.top.is_some() {
        let mut index = repo.lock_index()?;
        repo.switch_trees(&mut index, old_tree, repo.head_tree()?, "reset")?;
        index.save(repo)?;
    }
    Ok(0)
}
