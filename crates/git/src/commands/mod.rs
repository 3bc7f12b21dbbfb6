//! The commands. Each file has a `COMMANDS` list.

pub mod add;
pub mod am;
pub mod apply;
pub mod archive;
pub mod bisect;
pub mod blame;
pub mod branch;
pub mod checkout;
pub mod clean;
pub mod clone;
pub mod commit;
pub mod config;
pub mod describe;
pub mod diff;
pub mod fetch;
pub mod filter_branch;
pub mod format_patch;
pub mod grep;
pub mod help;
pub mod init;
mod interactive;
pub mod log;
pub mod ls_files;
pub mod maintain;
pub mod merge;
pub mod merge_tree;
pub mod messages;
pub mod notes;
pub mod objects;
pub mod pick;
pub mod pull;
pub mod push;
pub mod range_diff;
pub mod rebase;
pub mod ref_list;
pub mod reflog;
pub mod refs;
pub mod remote;
pub mod remove;
pub mod reset;
pub mod restore;
pub mod rev_parse;
pub mod show_branch;
pub mod sparse_checkout;
pub mod stash;
pub mod status;
pub mod submodule;
pub mod tag;
pub mod update_index;
pub mod worktree;

use crate::prelude::*;

pub fn all() -> impl Iterator<Item = &'static Builtin> {
    const FILES: &[&[Builtin]] = &[
        add::COMMANDS,
        am::COMMANDS,
        apply::COMMANDS,
        archive::COMMANDS,
        bisect::COMMANDS,
        blame::COMMANDS,
        branch::COMMANDS,
        checkout::COMMANDS,
        clean::COMMANDS,
        clone::COMMANDS,
        commit::COMMANDS,
        config::COMMANDS,
        describe::COMMANDS,
        diff::COMMANDS,
        fetch::COMMANDS,
        filter_branch::COMMANDS,
        format_patch::COMMANDS,
        grep::COMMANDS,
        help::COMMANDS,
        init::COMMANDS,
        log::COMMANDS,
        ls_files::COMMANDS,
        maintain::COMMANDS,
        merge::COMMANDS,
        merge_tree::COMMANDS,
        messages::COMMANDS,
        notes::COMMANDS,
        objects::COMMANDS,
        pick::COMMANDS,
        pull::COMMANDS,
        push::COMMANDS,
        range_diff::COMMANDS,
        rebase::COMMANDS,
        ref_list::COMMANDS,
        reflog::COMMANDS,
        refs::COMMANDS,
        remote::COMMANDS,
        remove::COMMANDS,
        reset::COMMANDS,
        restore::COMMANDS,
        rev_parse::COMMANDS,
        show_branch::COMMANDS,
        sparse_checkout::COMMANDS,
        stash::COMMANDS,
        status::COMMANDS,
        submodule::COMMANDS,
        tag::COMMANDS,
        update_index::COMMANDS,
        worktree::COMMANDS,
    ];
    FILES.iter().copied().flatten()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Needs {
    /// It does not look for a repository.
    Nothing,
    /// It works outside a repository too.
    Anywhere,
    Repository,
    WorkTree,
}

pub struct Builtin {
    pub name: &'static str,
    pub summary: &'static str,
    /// Its forms after `git`, one to a line.
    pub usage: &'static str,
    pub needs: Needs,
    /// In the notation of [`Args`].
    pub options: &'static [&'static str],
    pub run: fn(&Repo, &Args) -> Result<u8>,
}

pub fn find(name: &str) -> Option<&'static Builtin> {
    all().find(|command| command.name == name)
}

impl Builtin {
    pub fn help(&self) -> Vec<u8> {
        let spell = |word: &str| {
            let (names, takes) = word.split_at(word.find('=').unwrap_or(word.len()));
            let names: Vec<_> =
                names.split('|').map(|name| format!("{}{name}", if name.len() == 1 { "-" } else { "--" })).collect();
            names.join("|").replace("-#", "-<number>")
                + if takes == "=?" {
                    "[=<value>]"
                } else if takes.is_empty() {
                    ""
                } else {
                    "=<value>"
                }
        };
        let words = self
            .options
            .iter()
            .flat_map(|spec| spec.split_whitespace())
            .filter(|word| !matches!(*word, "!" | "+" | "?"));
        let options =
            crate::history::format::wrapped(words.map(spell).collect::<Vec<_>>().join(" ").as_bytes(), 100, 4, 4);
        cat!(Args { usage: self.usage, ..Args::default() }.usage_text(), "\n", self.summary, "\n\n", options, "\n")
    }

    pub fn call(&self, repo: &Repo, words: &[Vec<u8>]) -> Result<u8> {
        if matches!(words, [only] if only == b"-h") || words.first().is_some_and(|first| first == b"--help") {
            repo.print(&self.help())?;
            return Ok(if words[0] == b"-h" { 129 } else { 0 });
        }
        match self.needs {
            Needs::Repository => repo.require()?,
            Needs::WorkTree => _ = repo.require_work_tree()?,
            Needs::Nothing | Needs::Anywhere => {}
        }
        (self.run)(repo, &Args::parse(self.options, self.usage, words)?)
    }
}

impl Repo {
    /// Runs another command as part of this one, such as `["reset", "--hard"]`.
    pub fn git<W: AsRef<[u8]>>(&self, words: &[W]) -> Result<u8> {
        let words: Vec<Vec<u8>> = words.iter().map(|word| word.as_ref().to_vec()).collect();
        let command = find(&string(&words[0])).ok_or_else(|| fatal!("'", words[0], "' is not a git command"))?;
        self.flush()?;
        command.call(self, &words[1..]).and_then(|status| self.flush().map(|()| status))
    }
}
