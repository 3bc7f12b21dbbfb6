//! Which refs of a remote ours stand for.

use crate::prelude::*;

/// What `name` becomes under one side of a refspec, such as `refs/heads/*:refs/remotes/origin/*`.
pub fn map_refspec(from: &str, to: &str, name: &str) -> Option<String> {
    match from.split_once('*') {
        Some((before, after)) => Some(to.replacen('*', name.strip_prefix(before)?.strip_suffix(after)?, 1)),
        None => (from == name).then(|| to.to_owned()),
    }
}

impl Repo {
    /// The ref that `branch` follows, as it is known here.
    pub fn upstream(&self, branch: &str) -> Option<String> {
        let config = self.config();
        let (remote, merge) =
            (config.text(&format!("branch.{branch}.remote"))?, config.text(&format!("branch.{branch}.merge"))?);
        if remote == "." { Some(merge) } else { self.tracking_ref(&remote, &merge) }
    }

    /// Where a fetch from `remote` keeps its ref `name`.
    pub fn tracking_ref(&self, remote: &str, name: &str) -> Option<String> {
        self.config().all(&format!("remote.{remote}.fetch")).iter().find_map(|spec| {
            let (from, to) = spec.trim_start_matches('+').split_once(':')?;
            map_refspec(from, to, name)
        })
    }

    /// The remote, and the ref there, that a ref of ours tracks.
    pub fn tracked_ref(&self, name: &str) -> Option<(String, String)> {
        self.config().settings.iter().find_map(|setting| {
            let remote = setting.key.strip_prefix("remote.")?.strip_suffix(".fetch")?;
            let spec = string(setting.bytes());
            let (from, to) = spec.trim_start_matches('+').split_once(':')?;
            Some((remote.to_owned(), map_refspec(to, from, name)?))
        })
    }

    /// The names of the remotes, in the order of the configuration.
    pub fn remotes(&self) -> Vec<String> {
        let mut names = Vec::new();
        for (name, _) in
            self.config().settings.iter().filter_map(|setting| setting.key.strip_prefix("remote.")?.rsplit_once('.'))
        {
            names.extend((!names.iter().any(|known| known == name)).then(|| name.to_owned()));
        }
        names
    }
}
