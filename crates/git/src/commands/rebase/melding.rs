//! Chains of `squash` and `fixup`. `current-fixups` lists the chain so far, and `message-squash` has all its messages.
//! `message-fixup` is there as long as one message stands for them all, with no need of an editor.

use super::State;
use super::plan::Step;
use crate::commands::pick::review_message;
use crate::prelude::*;

pub const CHAIN_FILES: &str = "current-fixups message-squash message-fixup";

impl State<'_> {
    fn chain(&self) -> Result<Vec<u8>> {
        Ok(self.read("current-fixups")?.unwrap_or_default())
    }

    /// `text` with every message in it turned into a comment, and titled as skipped.
    fn all_skipped(&self, text: &[u8]) -> Vec<u8> {
        let mark = self.repo.comment_mark();
        let skip = |line: &[u8]| match line.strip_prefix(&cat!(mark, " This is the ")[..]) {
            Some(title) => cat!(mark, " The ", title.replace(":", " will be skipped:")),
            None if line == b"\n" || line.starts_with(mark.as_bytes()) => line.to_vec(),
            None => self.repo.commented(line),
        };
        text.lines_with_terminator().flat_map(skip).collect()
    }

    /// Adds `commit` to the chain, and returns all its messages.
    pub fn extend_chain(&self, step: &Step, commit: &Commit) -> Result<Vec<u8>> {
        let (repo, chain, own) = (self.repo, self.chain()?, commit.message());
        let (number, note) = (chain.lines().count() + 2, |text: &[u8]| repo.commented(text));
        let is_squash = step.verb == "squash" || chain.contains_str("squash");
        let is_dropped = step.verb == "fixup" && step.flag.is_none();
        let replaces = step.flag.is_some() && !is_squash;
        let earlier = match self.read("message-squash")?.filter(|_| number > 2) {
            Some(text) if replaces => self.all_skipped(&text[first_line(&text).len()..]),
            Some(text) => text[first_line(&text).len()..].to_vec(),
            None => {
                let head = repo.commit(self.head()?)?;
                self.write("message-fixup", head.message())?;
                match replaces {
                    true => cat!("\n", note(b"The 1st commit message will be skipped:"), "\n", note(head.message())),
                    false => cat!("\n", note(b"This is the 1st commit message:"), "\n", head.message()),
                }
            }
        };
        let added = if is_dropped {
            cat!(note(&cat!("The commit message #", number, " will be skipped:")), "\n", note(own))
        } else {
            let is_marked = own.starts_with(b"amend!")
                || (is_squash && (own.starts_with(b"fixup!") || own.starts_with(b"squash!")));
            let (subject, body) = own.split_at(if is_marked { crate::store::object::split(own).0.len() } else { 0 });
            let mut body = body.to_vec();
            if replaces && self.has("signoff") {
                repo.sign_off(&mut body)?;
            }
            if replaces && step.flag.as_deref() == Some("-C") && self.has("message-fixup") {
                self.write("message-fixup", body.trim_start_with(|letter| letter == '\n'))?;
            } else {
                self.remove("message-fixup")?;
            }
            cat!(note(&cat!("This is the commit message #", number, ":")), "\n", note(subject), body)
        };
        let text = cat!(repo.comment_mark(), " This is a combination of ", number, " commits.", earlier, "\n", added);
        self.write("message-squash", &text)?;
        self.write("current-fixups", &cat!(chain, (number > 2).then_some("\n"), step.verb, " ", commit.id))?;
        Ok(text)
    }

    /// Puts `tree` in HEAD's place. Says whether that was done, which an editor can prevent.
    pub fn meld(&self, step: &Step, tree: Id, text: &[u8], is_last: bool) -> Result<bool> {
        let author = self.repo.commit(self.head()?)?.author();
        let settled = if is_last { self.read("message-fixup")? } else { Some(text.to_vec()) };
        if let Some(text) = settled {
            let (old, text) = (self.head()?, review_message(self.repo, &text, false)?);
            let input = cat!(old, " ", self.commit(tree, author, &text, true, step.verb)?, "\n");
            crate::commands::notes::after_rewrite(self.repo, "amend", &input)?;
        } else {
            self.repo.write_state("MERGE_MSG", text)?;
            let file = self.repo.git_path("rebase-merge/message-squash");
            if !self.commit_by_command(step.verb, &author, &[b"-n", b"--amend", b"-e", b"-F", &file])? {
                return Ok(false);
            }
        }
        self.remove(if is_last { CHAIN_FILES } else { "amend" }).map(|()| true)
    }

    /// Takes the step that stopped out of the chain. If it was the last, the message of the others is still to be made.
    pub fn shorten_chain(&self, goes_on: bool) -> Result {
        let (chain, head) = (self.chain()?, self.repo.commit(self.head()?)?);
        let rest = &chain[..chain.rfind_byte(b'\n').unwrap_or(0)];
        if goes_on {
            self.write("current-fixups", rest)?;
            return self.write("message-squash", head.message());
        }
        let how: &[&[u8]] =
            if rest.contains_str("squash") { &[b"-e"] } else { &[b"--no-edit", b"-q", b"--cleanup=strip"] };
        if !rest.is_empty()
            && !self.commit_by_command("continue", &head.author(), &[&[&b"-n"[..], b"--amend"], how].concat())?
        {
            fail!(1, "could not commit staged changes.");
        }
        self.remove(CHAIN_FILES)
    }
}
