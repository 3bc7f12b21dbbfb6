//! The commands. Each file has a `COMMANDS` list, and is named once below.

mod interactive;

use crate::prelude::*;

macro_rules! files {
    ($($file:ident,)*) => {
        $(pub mod $file;)*

        pub fn all() -> impl Iterator<Item = &'static Builtin> {
            [$($file::COMMANDS),*].into_iter().flatten()
        }
    };
}

files! {
    add,
    am,
    apply,
    archive,
    bisect,
    blame,
    branch,
    checkout,
    clean,
    clone,
    commit,
    config,
    describe,
    diff,
    fetch,
    format_patch,
    grep,
    help,
    init,
    log,
    ls_files,
    maintain,
    merge,
    notes,
    objects,
    pick,
    pull,
    push,
    rebase,
    ref_list,
    reflog,
    refs,
    remote,
    remove,
    reset,
    restore,
    rev_parse,
    stash,
    status,
    tag,
    update_index,
    worktree,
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
