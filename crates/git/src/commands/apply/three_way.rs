//! Applies a patch to the files that it was made from, so that the outcome can be merged.

use super::parse::Patch;
use super::{Application, Outcome, read};
use crate::merge::MergeOptions;
use crate::prelude::*;

impl Application<'_> {
    /// Merges `ours` with what the patch makes of its own blob, or of nothing if it creates the file.
    pub(super) fn merged(&self, patch: &Patch, mode: Mode, ours: &[u8]) -> Result<Outcome> {
        let (repo, is_new) = (self.repo, patch.names[0].is_none());
        let base = match repo.resolve_as(&patch.ids[0], Kind::Blob)? {
            _ if is_new => Rc::default(),
            Some(id) => repo.store.blob(id)?,
            None => fail!(1, "repository lacks the necessary blob to perform 3-way merge."),
        };
        let theirs = self.patched(patch, &base)?.0;
        let favor = Vec::from_iter(self.args.choice("ours theirs").map(str::to_owned));
        let options = MergeOptions::new(repo, ["base", "ours", "theirs"].map(|label| cat!(label)), &favor)?;
        let (data, conflict) = if ours == &base[..] || ours == theirs {
            (theirs, None)
        } else {
            let merged = repo.merge_file(patch.name(), [&base, ours, &theirs], &options, 0)?;
            let stage = |data: &[u8]| repo.store.write(Kind::Blob, data).map(|id| Version { mode, id });
            let stages = || {
                Ok::<_, Error>([if is_new { Version::ABSENT } else { stage(&base)? }, stage(ours)?, stage(&theirs)?])
            };
            let conflict = (!merged.is_clean).then(stages).transpose()?;
            (merged.data, conflict)
        };
        tell!(
            repo,
            "Applied patch to '",
            patch.name(),
            if conflict.is_some() { "' with conflicts." } else { "' cleanly." }
        );
        Ok(Outcome { mode, data, conflict })
    }
}

/// The files that the patches of `text` were made from.
pub fn fake_ancestor(repo: &Repo, args: &Args, text: &[u8]) -> Result<Index> {
    let (patches, current, mut entries) = (read(repo, args, text)?, repo.index()?, Vec::new());
    for (patch, path) in patches.iter().filter_map(|patch| Some((patch, patch.names[0].as_ref()?))) {
        let id = match repo.resolve_as(&patch.ids[0], Kind::Blob)? {
            Some(id) => id,
            None if !patch.fragments.is_empty() || patch.is_binary => {
                fail!(1, "sha1 information is lacking or useless (", path, ").")
            }
            None => match current.get(path) {
                Some(entry) => entry.version.id,
                None => fail!(1, "mode change for ", path, ", which is not in current HEAD"),
            },
        };
        let mode = Some(patch.modes[0]).filter(|mode| mode.exists()).unwrap_or(Mode::File);
        entries.push(Entry::new(path, Version { mode, id }));
    }
    let mut index = Index::default();
    index.update(entries);
    Ok(index)
}

/// The tree of `index` with the patches of `text` applied.
pub fn patched_tree(repo: &Repo, args: &Args, text: &[u8], index: Index) -> Result<Id> {
    let (patches, base, mut args) = (read(repo, args, text)?, index.tree(repo)?, args.clone());
    args.items.push(crate::args::Item { name: "cached", value: None, on: true });
    let mut application = Application { uses_index: true, ..Application::new(repo, &args, index) };
    patches.iter().try_for_each(|patch| application.check(patch, &patches).map(drop))?;
    let version =
        |outcome: &Outcome| repo.store.write(Kind::Blob, &outcome.data).map(|id| Version { mode: outcome.mode, id });
    let edits = application
        .outcomes
        .iter()
        .map(|(path, outcome)| Ok((&path[..], outcome.as_ref().map_or(Ok(Version::ABSENT), version)?)));
    repo.edit_tree(base, &edits.collect::<Result<Vec<_>>>()?)
}
