//! `am`. Its state is in `rebase-apply`, in git's own files.

use super::apply;
use super::rebase::{author_script, parse_author_script};
use crate::mail::{Mail, split_mailbox};
use crate::merge::MergeOptions;
use crate::prelude::*;

pub const COMMANDS: &[Builtin] = &[Builtin {
    name: "am",
    summary: "Commit patches that were written as mail",
    usage: "am [<options>] [<mailbox>...]\nam (--continue | --skip | --retry | --allow-empty | --abort | --quit | --show-current-patch[=diff])",
    needs: Needs::WorkTree,
    options: &[
        apply::OPTIONS,
        "n|no-verify 3|3way q|quiet s|signoff k|keep keep-cr r|resolved|continue skip abort quit
        show-current-patch=? committer-date-is-author-date ignore-date no-gpg-sign empty= allow-empty retry",
    ],
    run,
}];

struct Session<'a> {
    repo: &'a Repo,
    args: &'a Args,
}

impl Session<'_> {
    fn read(&self, name: &str) -> Result<Vec<u8>> {
        Ok(self.repo.read_state(&format!("rebase-apply/{name}"))?.unwrap_or_default())
    }

    fn write(&self, name: &str, data: &[u8]) -> Result {
        self.repo.write_state(&format!("rebase-apply/{name}"), data)
    }

    fn number(&self, name: &str) -> Result<usize> {
        number(self.read(name)?.trim_ascii()).ok_or_else(|| fatal!("could not read 'rebase-apply/", name, "'"))
    }

    fn is_on(&self, name: &str) -> Result<bool> {
        Ok(self.read(name)?.starts_with(b"t"))
    }

    fn say(&self, line: &[u8]) -> Result {
        if self.is_on("quiet")? { Ok(()) } else { self.repo.print(&cat!(line, "\n")) }
    }

    fn begin(&self) -> Result {
        let (repo, args, mut mails) = (self.repo, self.args, Vec::new());
        for file in args.operands().into_iter().chain(args.operands().is_empty().then_some(&b"-"[..])) {
            let text =
                repo.read_input(file).map_err(|errno| fatal!("could not open '", file, "' for reading: ", errno))?;
            if file != b"-" && !text.trim_ascii_start().starts_with(b"From ") && !first_line(&text).contains_str(": ") {
                tell!(repo, "Patch format detection failed.");
                return Err(Error::Exit(128));
            }
            mails.extend(split_mailbox(&if args.has("keep-cr") { text } else { text.replace("\r\n", "\n") }));
        }
        (1..).zip(&mails).try_for_each(|(number, mail): (usize, _)| self.write(&format!("{number:04}"), mail))?;
        let three_way = args.flag("3way").unwrap_or(repo.config().is_on("am.threeway"));
        let flags = [
            ("threeway", three_way),
            ("quiet", args.has("quiet")),
            ("sign", args.has("signoff")),
            ("utf8", true),
            ("keep", args.has("keep")),
            ("messageid", false),
        ];
        flags.iter().try_for_each(|(name, is_on)| self.write(name, if *is_on { b"t\n" } else { b"f\n" }))?;
        let passed = args.items.iter().filter(|item| {
            matches!(
                item.name,
                "exclude" | "include" | "p" | "C" | "whitespace" | "ignore-whitespace" | "reject" | "directory"
            )
        });
        let word = |item: &crate::args::Item| {
            if item.name.len() == 1 {
                cat!("-", item.name, item.value)
            } else {
                cat!("--", item.name, item.value.as_ref().map(|value| cat!("=", value)))
            }
        };
        self.write(
            "apply-opt",
            &passed.flat_map(|item| cat!(" ", crate::text::shell_quote(&word(item)))).collect::<Vec<_>>(),
        )?;
        ["applying", "scissors", "quoted-cr"].iter().try_for_each(|name| self.write(name, b""))?;
        // `--abort` rewinds only while HEAD is still the commit noted here, so it cannot drop the user's own commits.
        self.write("abort-safety", &cat!(repo.head()?, "\n"))?;
        repo.head()?
            .map_or_else(|| repo.delete_ref("ORIG_HEAD"), |head| repo.write_ref("ORIG_HEAD", head, None, b""))?;
        self.write("next", b"1\n")?;
        self.write("last", &cat!(mails.len(), "\n"))
    }

    fn stop(&self) -> Result<u8> {
        let repo = self.repo;
        let is_empty = self.read("patch")?.is_empty() && repo.index()?.tree(repo)? == repo.head_tree()?;
        let advice = cat!(
            "When you have resolved this problem, run \"git am --continue\".\n",
            "If you prefer to skip this patch, run \"git am --skip\" instead.\n",
            is_empty.then_some("To record the empty patch as an empty commit, run \"git am --allow-empty\".\n"),
            "To restore the original branch and stop patching, run \"git am --abort\"."
        );
        repo.advise("mergeConflict", &advice);
        Ok(128)
    }

    fn advance(&self) -> Result {
        self.write("abort-safety", &cat!(self.repo.head()?, "\n"))?;
        self.write("next", &cat!(self.number("next")? + 1, "\n"))
    }

    fn commit(&self) -> Result {
        let (repo, head, message) = (self.repo, self.repo.head()?, self.read("final-commit")?);
        if !self.args.has("no-verify") && !repo.hook("pre-applypatch", &[])? {
            return Err(Error::Exit(1));
        }
        let mut author = parse_author_script(repo, &self.read("author-script")?)
            .ok_or_else(|| fatal!("cannot resume: author-script does not exist."))?;
        if self.args.has("ignore-date") {
            author.time = repo.now();
        }
        let time = if self.args.has("committer-date-is-author-date") { author.time } else { repo.committer()?.time };
        let id = repo.write_commit_as(
            repo.index()?.tree(repo)?,
            head.as_slice(),
            [&author, &Signature { time, ..repo.committer()? }],
            &message,
        )?;
        repo.update_ref("HEAD", id, &cat!(repo.reflog_action("am"), ": ", first_line(&message)))?;
        repo.hook("post-applypatch", &[])?;
        self.advance()
    }

    fn three_way(&self, options: &Args, patch: &[u8], subject: &[u8]) -> Result<bool> {
        let repo = self.repo;
        repo.flush()?;
        let Ok(ancestor) = apply::fake_ancestor(repo, options, patch).inspect_err(|error| _ = repo.complain(error))
        else {
            tell!(repo, "error: could not build fake ancestor");
            return Ok(false);
        };
        let base = ancestor.tree(repo)?;
        self.say(b"Using index info to reconstruct a base tree...")?;
        let (mut index, ours) = (repo.lock_index()?, repo.head_tree()?);
        for change in repo
            .diff_trees(ours, base, &Pathspec::default())?
            .iter()
            .filter(|change| matches!(change.status, b'A' | b'M'))
        {
            self.say(&cat!(change.status as char, "\t", repo.quote(&change.path)))?;
        }
        let Ok(theirs) =
            apply::patched_tree(repo, options, patch, ancestor).inspect_err(|error| _ = repo.complain(error))
        else {
            tell!(repo, "error: Did you hand edit your patch?\nIt does not apply to blobs recorded in its index.");
            return Ok(false);
        };
        self.say(b"Falling back to patching base and 3-way merge...")?;
        let merged = repo.merge_trees_recursively(
            [base, ours, theirs],
            &MergeOptions::new(repo, [cat!("constructed merge base"), cat!("HEAD"), subject.to_vec()], &[])?,
        )?;
        let is_written = repo
            .switch_trees(&mut index, ours, merged.tree, "merge")
            .map(|()| {
                index
                    .update(merged.conflicts.iter().flat_map(|(path, stages)| Index::conflict(path, *stages)).collect())
            })
            .and_then(|()| index.save(repo))
            .inspect_err(|error| _ = repo.complain(error))
            .is_ok();
        repo.print(if is_written && !self.is_on("quiet")? { &merged.report } else { b"" })?;
        repo.flush()?;
        if !is_written || !merged.is_clean() {
            tell!(repo, "error: Failed to merge in the changes.");
        }
        Ok(is_written && merged.is_clean())
    }

    fn go_on(&self) -> Result<u8> {
        let repo = self.repo;
        let staged: Vec<_> = repo
            .staged_changes(repo.head_tree()?, &repo.index()?, &Pathspec::default())?
            .into_iter()
            .map(|change| change.path)
            .collect();
        if !staged.is_empty() {
            // Tells `--abort` to leave the index alone: what is staged is the user's work, not a patch's.
            self.write("dirtyindex", b"t\n")?;
            die!("Dirty index: cannot apply patches (dirty: ", staged.join(&b' '), ")");
        }
        repo.remove_state("rebase-apply/dirtyindex")?;
        let saved = crate::launch::split_words(&self.read("apply-opt")?).unwrap_or_default();
        let options = Args::parse(
            &[apply::OPTIONS, "index quiet"],
            "",
            &[saved, vec![cat!("--index")], Vec::from_iter(self.is_on("threeway")?.then(|| cat!("--quiet")))].concat(),
        )?;
        while let number = self.number("next")?
            && number <= self.number("last")?
        {
            let mail = Mail::parse(&self.read(&format!("{number:04}"))?, self.is_on("keep")?)?;
            let mut message = crate::message::tidy(&cat!(mail.subject, "\n\n", mail.body), None);
            self.is_on("sign")?.then(|| repo.sign_off(&mut message)).transpose()?;
            let time = mail.date.and_then(|date| repo.parse_date(&date, false)).unwrap_or(repo.now());
            // Written before the patch is tried, since `--continue` commits from these files, not from the mail.
            self.write("author-script", &author_script(&Signature { time, ..mail.from.clone().unwrap_or_default() }))?;
            self.write("final-commit", &message)?;
            self.write("patch", &mail.patch)?;
            if mail.patch.is_empty() {
                match self.args.value("empty") {
                    Some(b"drop") => self.say(&cat!("Skipping: ", mail.subject)).and_then(|()| self.advance())?,
                    Some(b"keep") => {
                        self.say(&cat!("Creating an empty commit: ", mail.subject)).and_then(|()| self.commit())?
                    }
                    _ => return repo.print(b"Patch is empty.\n").and_then(|()| self.stop()),
                }
                continue;
            }
            if mail.from.is_none() {
                die!("empty ident name (for <>) not allowed");
            }
            if !self.args.has("no-verify")
                && !repo.hook("applypatch-msg", &[&repo.git_path("rebase-apply/final-commit")])?
            {
                return Ok(1);
            }
            self.say(&cat!("Applying: ", mail.subject))?;
            let status =
                apply::apply(repo, &options, &repo.shown_path(&repo.git_path("rebase-apply/patch")), &mail.patch)
                    .unwrap_or_else(|error| repo.complain(&error));
            if status != 0 && !(self.is_on("threeway")? && self.three_way(&options, &mail.patch, &mail.subject)?) {
                say!(repo, format!("Patch failed at {number:04} "), mail.subject);
                repo.hint(b"Use 'git am --show-current-patch=diff' to see the failed patch");
                return self.stop();
            }
            // After a failure, only a clean three-way merge gets here. It may have found the change already made.
            if status != 0 && repo.index()?.tree(repo)? == repo.head_tree()? {
                self.say(b"No changes -- Patch already applied.").and_then(|()| self.advance())?;
            } else {
                self.commit()?;
            }
        }
        repo.remove_state("rebase-apply").map(|()| 0)
    }

    fn return_to(&self, commit: Option<Id>) -> Result {
        let mut index = self.repo.lock_index()?;
        self.repo.reset_merge(&mut index, self.repo.tree_of(commit)?)?;
        index.save(self.repo).and_then(|()| super::stash::abandon_merge(self.repo))
    }

    fn abort(&self) -> Result {
        let (repo, original) = (self.repo, self.repo.ref_id("ORIG_HEAD")?);
        if Id::parse(self.read("abort-safety")?.trim_ascii()) != repo.head()? {
            tell!(
                repo,
                "warning: You seem to have moved HEAD since the last 'am' failure.\nNot rewinding to ORIG_HEAD"
            );
        } else if !self.is_on("dirtyindex")? {
            self.return_to(original)?;
            original.map_or_else(
                || repo.delete_ref(&repo.follow_ref("HEAD")?.0),
                |id| repo.update_ref("HEAD", id, b"am --abort"),
            )?;
        }
        repo.remove_state("rebase-apply")
    }
}

fn run(repo: &Repo, args: &Args) -> Result<u8> {
    let session = Session { repo, args };
    if let Some(action) = args.value("empty").filter(|action| !matches!(*action, b"stop" | b"drop" | b"keep")) {
        fail!(129, "invalid value for '--empty': '", action, "'");
    }
    match (args.choice("continue allow-empty retry skip abort quit show-current-patch"), repo.has_state("rebase-apply"))
    {
        (None, true) => die!(
            "previous rebase directory ",
            repo.shown_path(&repo.git_path("rebase-apply")),
            " still exists but mbox given."
        ),
        (Some(_), false) => die!("Resolve operation not in progress, we are not resuming."),
        (None, false) => super::commit::refuse_signing(repo, args, "commit.gpgsign").and_then(|()| session.begin())?,
        (Some("abort"), _) => return session.abort().map(|()| 0),
        (Some("quit"), _) => return repo.remove_state("rebase-apply").map(|()| 0),
        (Some("skip"), _) => session.return_to(repo.head()?).and_then(|()| session.advance())?,
        (Some("retry"), _) => {
            args.flag("3way")
                .map(|is_on| session.write("threeway", if is_on { b"t\n" } else { b"f\n" }))
                .transpose()?;
        }
        (Some("continue" | "allow-empty"), _) => {
            session.say(&cat!("Applying: ", first_line(&session.read("final-commit")?)))?;
            let index = repo.index()?;
            if index.has_conflicts() {
                say!(
                    repo,
                    "You still have unmerged paths in your index.\nYou should 'git add' each file with resolved conflicts to mark them as such.\nYou might run `git rm` on a file to accept \"deleted by them\" for it."
                );
                return session.stop();
            }
            let is_unchanged = index.tree(repo)? == repo.head_tree()?;
            if is_unchanged && args.has("allow-empty") && session.read("patch")?.is_empty() {
                say!(repo, "No changes - recorded it as an empty commit.");
            } else if is_unchanged {
                say!(
                    repo,
                    "No changes - did you forget to use 'git add'?\nIf there is nothing left to stage, chances are that something else\nalready introduced the same changes; you might want to skip this patch."
                );
                return session.stop();
            }
            session.commit()?;
        }
        (Some(_), _) => {
            let name = if args.value("show-current-patch") == Some(b"diff") {
                "patch".to_owned()
            } else {
                format!("{:04}", session.number("next")?)
            };
            return repo.print(&session.read(&name)?).map(|()| 0);
        }
    }
    session.go_on()
}
