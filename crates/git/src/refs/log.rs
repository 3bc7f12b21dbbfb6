//! Reflogs: the values that a ref has had.

use crate::prelude::*;

#[derive(Clone)]
pub struct LogEntry {
    pub old: Id,
    pub new: Id,
    pub who: Signature,
    pub message: Vec<u8>,
}

impl LogEntry {
    fn line(&self) -> Vec<u8> {
        cat!(self.old, " ", self.new, " ", self.who, (!self.message.is_empty()).then_some("\t"), self.message, "\n")
    }
}

impl Repo {
    /// Adds to a ref's log, if it keeps one.
    pub fn log_ref(&self, name: &str, old: Id, new: Id, message: &[u8]) -> Result {
        let config = self.config();
        let is_usual =
            name == "HEAD" || ["refs/heads/", "refs/remotes/", "refs/notes/"].iter().any(|kind| name.starts_with(kind));
        let is_logged = (is_usual && config.flag("core.logallrefupdates").unwrap_or(!config.is_on("core.bare")))
            || name == "refs/stash"
            || config.get("core.logallrefupdates") == Some(b"always");
        let file = format!("logs/{name}");
        if !is_logged && !self.has_state(&file) {
            return Ok(());
        }
        let message = fields(message).collect::<Vec<_>>().join(&b' ');
        self.append_state(&file, &LogEntry { old, new, who: self.committer()?, message }.line())
    }

    /// A ref's log, oldest first.
    pub fn reflog(&self, name: &str) -> Result<Vec<LogEntry>> {
        let parse = |line: &[u8]| {
            let rest = line.get(82..)?;
            let (who, message) = rest.split_once_str("\t").unwrap_or((rest, b""));
            Some(LogEntry {
                old: Id::parse(&line[..40])?,
                new: Id::parse(&line[41..81])?,
                who: Signature::parse(who),
                message: message.to_vec(),
            })
        };
        Ok(self.read_state(&format!("logs/{name}"))?.unwrap_or_default().lines().filter_map(parse).collect())
    }

    /// Changes a ref's log under the ref's lock. With `relink`, the entries and the ref are made to agree again.
    pub fn edit_reflog(&self, name: &str, relink: bool, change: impl FnOnce(&mut Vec<LogEntry>)) -> Result {
        let lock = self.lock_ref(name)?;
        let mut entries = self.reflog(name)?;
        change(&mut entries);
        let mut last = Id::NULL;
        for entry in entries.iter_mut().filter(|_| relink) {
            entry.old = std::mem::replace(&mut last, entry.new);
        }
        self.write_state(&format!("logs/{name}"), &entries.iter().flat_map(LogEntry::line).collect::<Vec<_>>())?;
        if last.is_null() { Ok(()) } else { lock.commit(&cat!(last, "\n")) }
    }

    /// What a command calls itself in logs, unless one that runs it has said otherwise.
    pub fn reflog_action(&self, default: &str) -> Vec<u8> {
        self.env("GIT_REFLOG_ACTION").unwrap_or(default.as_bytes()).to_vec()
    }

    /// The same repository, for a command that runs as part of `action`.
    pub fn acting_as(&self, action: &[u8]) -> Result<Self> {
        let mut process = self.process.share();
        process.env.set("GIT_REFLOG_ACTION", action);
        Self::discover(&Rc::new(process))
    }
}
