//! Another repository of the sandbox.

use super::{Advertisement, Connection, Depth, Update};
use crate::prelude::*;
use crate::programs::Run;

pub struct Local(pub Repo);

impl Local {
    /// The commits within `depth` of `tips`, and those of them whose parents are left out.
    fn within(&self, tips: &[Id], depth: usize) -> Result<(Vec<Id>, Vec<Id>)> {
        let (mut seen, mut commits, mut level) = (HashSet::default(), Vec::new(), tips.to_vec());
        for left in (0..depth).rev() {
            level.retain(|&id| seen.insert(id));
            commits.extend(&level);
            if left == 0 || level.is_empty() {
                break;
            }
            level = level.iter().map(|&id| Ok(self.0.node(id)?.parents.clone())).collect::<Result<Vec<_>>>()?.concat();
        }
        Ok((commits, level))
    }

    /// Runs a hook of the receiving side, whose output is marked as remote.
    fn hook(&self, name: &str, args: &[&[u8]], input: &[u8]) -> Result<bool> {
        let other = &self.0;
        if !other.has_hook(name) {
            return Ok(true);
        }
        let program = other.hook_path(name);
        let line = [&other.git_dir[..], &program].into_iter().chain(args.iter().copied()).collect::<Vec<_>>();
        let output = other.scratch_file(b"")?;
        let script = cat!(
            "run() { cd \"$1\" && shift && GIT_DIR=. \"$@\"; }; run >",
            crate::text::shell_quote(&output.path),
            " 2>&1"
        );
        let status = other.run_shell(&script, &line, Run { input: Some(input), ..Run::default() })?;
        other
            .process
            .read_file(&output.path)?
            .lines()
            .for_each(|line| tell!(other, "remote: ", line, (!line.is_empty()).then_some("        ")));
        Ok(status == 0)
    }

    /// Why the update is refused, if it is. A work tree that follows the branch is moved here.
    fn admit(&self, update: &Update) -> Result<Option<&'static str>> {
        let (other, config, name) = (&self.0, self.0.config(), &update.name);
        let holder = other.work_tree_of(name)?;
        let policy = config.text("receive.denycurrentbranch").unwrap_or_else(|| "refuse".to_owned()).to_lowercase();
        let (complaint, refusal) = if !name.starts_with("refs/") || name.matches('/').count() < 2 {
            (cat!("refusing to create funny ref '", name, "' remotely"), "funny refname")
        } else if holder.is_some() && matches!(&*policy, "refuse" | "true") {
            (
                cat!(
                    "refusing to update checked out branch: ",
                    name,
                    "        \nremote: error: Push to a bare repository or to another branch, or set receive.denyCurrentBranch to updateInstead there."
                ),
                "branch is currently checked out",
            )
        } else if update.new.is_null() && config.is_on("receive.denydeletes") && name.starts_with("refs/heads/") {
            (cat!("denying ref deletion for ", name), "deletion prohibited")
        } else if update.new.is_null()
            && other.head_ref()?.as_ref() == Some(name)
            && !matches!(config.get("receive.denydeletecurrent"), Some(b"ignore" | b"warn" | b"false"))
        {
            (cat!("refusing to delete the current branch: ", name), "deletion of the current branch prohibited")
        } else if config.is_on("receive.denynonfastforwards")
            && name.starts_with("refs/heads/")
            && !update.old.is_null()
            && !update.new.is_null()
            && !other.is_ancestor(update.old, update.new)?
        {
            (cat!("denying non-fast-forward ", name, " (you should pull first)"), "non-fast-forward")
        } else if !self.hook("update", &[name.as_bytes(), &cat!(update.old), &cat!(update.new)], b"")? {
            (cat!("hook declined to update ", name), "hook declined")
        } else {
            if let Some(tree) = holder.filter(|_| policy == "updateinstead") {
                let is_elsewhere = tree.git_dir != other.git_dir;
                let opened = is_elsewhere.then(|| Repo::open(&other.process, &tree.path)).transpose()?.flatten();
                let Some(other) = opened.as_ref().or((!is_elsewhere).then_some(other)) else {
                    return Ok(Some("Could not update working tree to new HEAD"));
                };
                let mut index = other.lock_index()?;
                if !other.working_changes(other.head_tree()?, &mut index, &Pathspec::default())?.is_empty() {
                    return Ok(Some("Working directory has unstaged changes"));
                }
                other.switch_trees(&mut index, other.head_tree()?, other.node(update.new)?.tree, "checkout")?;
                index.save(other)?;
            }
            return Ok(None);
        };
        tell!(other, "remote: error: ", complaint, "        ");
        Ok(Some(refusal))
    }

    /// Whether the ref could be moved.
    fn shift(&self, name: &str, old: Id, new: Id) -> bool {
        let other = &self.0;
        let outcome =
            if new.is_null() { other.delete_ref(name) } else { other.write_ref(name, new, Some(old), b"push") };
        outcome.inspect_err(|error| tell!(other, "remote: error: ", error.message(), "        ")).is_ok()
    }

    fn receive(&self, update: &Update) -> Result<Option<&'static str>> {
        let write = || (!self.shift(&update.name, update.old, update.new)).then_some("failed to update ref");
        Ok(self.admit(update)?.or_else(write))
    }

    /// Makes all the updates or none. Gives the reason for those that have none of their own.
    fn receive_all(&self, updates: &mut [Update]) -> Result<Option<&'static str>> {
        for update in updates.iter_mut() {
            if let Some(refusal) = self.admit(update)? {
                update.refusal = Some(refusal.to_owned());
                return Ok(Some("atomic push failure"));
            }
        }
        let Some(failed) = updates.iter().position(|update| !self.shift(&update.name, update.old, update.new)) else {
            return Ok(None);
        };
        for update in updates[..failed].iter().rev() {
            self.shift(&update.name, update.new, update.old);
        }
        Ok(Some("atomic transaction failed"))
    }
}

impl Connection for Local {
    fn advertisement(&mut self) -> Result<Advertisement> {
        let mut refs = Vec::from_iter(self.0.head()?.map(|id| ("HEAD".to_owned(), id)));
        for (name, id) in self.0.refs("refs/")? {
            let peeled = (name.starts_with("refs/tags/") && self.0.tag_target(id)?.is_some())
                .then(|| self.0.peel(id))
                .transpose()?;
            refs.extend([(name.clone(), id)].into_iter().chain(peeled.map(|id| (name + "^{}", id))));
        }
        Ok(Advertisement { refs, head: self.0.head_ref()? })
    }

    fn fetch(&mut self, repo: &Repo, wants: &[Id], depth: Depth) -> Result {
        let (other, shallow) = (&self.0, repo.shallow()?);
        let tips =
            wants.iter().filter_map(|&id| other.peel_to(id, Kind::Commit).transpose()).collect::<Result<Vec<_>>>()?;
        let (mut commits, edge) = if matches!(depth, Depth::FromTips(_)) {
            Default::default()
        } else {
            other.missing_commits(&tips, &repo.tips()?)?
        };
        let (more, mut cut) = match depth {
            Depth::Usual => Default::default(),
            Depth::FromTips(count) => self.within(&tips, count)?,
            Depth::Deeper(count) => {
                self.within(&shallow.iter().copied().collect::<Vec<_>>(), count.saturating_add(1))?
            }
        };
        cut.extend(commits.iter().chain(&more).filter(|id| other.shallow().is_ok_and(|theirs| theirs.contains(*id))));
        let opened: Vec<Id> = more.iter().copied().filter(|id| shallow.contains(id) && !cut.contains(id)).collect();
        commits.extend(more);
        let sent: HashSet<Id> = commits.iter().copied().collect();
        let tags = other
            .refs("refs/tags/")?
            .into_iter()
            .map(|found| found.1)
            .filter(|&id| other.peel(id).is_ok_and(|id| sent.contains(&id)));
        repo.copy_from(
            other,
            other.objects_of(&commits, &tags.chain(wants.iter().copied()).collect::<Vec<_>>(), &edge)?,
        )?;
        repo.update_shallow(&cut, &opened)
    }

    fn push(&mut self, repo: &Repo, updates: &mut [Update], known: &[Id], args: &Args) -> Result {
        let wants: Vec<Id> = updates.iter().map(|update| update.new).filter(|id| !id.is_null()).collect();
        let (commits, edge) = repo.missing_commits(&wants, known)?;
        let is_cut = commits
            .iter()
            .any(|id| repo.shallow().is_ok_and(|cut| cut.contains(id)) && !self.0.store.has(*id).unwrap_or(false));
        let lines = |updates: &[Update]| {
            updates
                .iter()
                .filter(|update| update.refusal.is_none())
                .flat_map(|update| cat!(update.old, " ", update.new, " ", update.name, "\n"))
                .collect::<Vec<_>>()
        };
        if !is_cut {
            self.0.copy_from(repo, repo.objects_of(&commits, &wants, &edge)?)?;
        }
        let refusal = if is_cut {
            Some("shallow update not allowed")
        } else {
            (!self.hook("pre-receive", &[], &lines(updates))?).then_some("pre-receive hook declined")
        };
        let is_atomic = args.has("atomic");
        let refusal = if is_atomic && refusal.is_none() { self.receive_all(updates)? } else { refusal };
        for update in updates.iter_mut().filter(|update| update.refusal.is_none()) {
            let refusal = if is_atomic || refusal.is_some() { refusal } else { self.receive(update)? };
            update.refusal = refusal.map(str::to_owned);
        }
        let done: Vec<&[u8]> =
            updates.iter().filter(|update| update.refusal.is_none()).map(|update| update.name.as_bytes()).collect();
        if !done.is_empty() {
            self.hook("post-receive", &[], &lines(updates))?;
            self.hook("post-update", &done, b"")?;
        }
        Ok(())
    }
}
