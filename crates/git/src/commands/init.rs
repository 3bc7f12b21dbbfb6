//! `init`.

use crate::prelude::*;

pub const COMMANDS: &[Builtin] = &[Builtin {
    name: "init",
    summary: "Create a repository",
    usage: "init [-q] [--bare] [-b <branch>] [<directory>]",
    needs: Needs::Nothing,
    options: &["q|quiet bare b|initial-branch= object-format= ref-format= template="],
    run,
}];

const ABOUT_MASTER: &[u8] = b"Using 'master' as the name for the initial branch. This default branch name
is subject to change. To configure the initial branch name to use in all
of your new repositories, which will suppress this warning, call:

\tgit config --global init.defaultBranch <name>

Names commonly chosen instead of 'master' are 'main', 'trunk' and
'development'. The just-created branch can be renamed via this command:

\tgit branch -m <name>";

const NO_EXCLUDES: &[u8] = b"# Patterns to ignore in this repository alone. Lines that start with '#' are comments.\n";

pub fn default_branch(repo: &Repo) -> String {
    repo.config().text("init.defaultbranch").unwrap_or_else(|| "master".to_owned())
}

/// Makes the git directory `git_dir`, keeping what is there, and opens it.
pub fn create(outside: &Repo, git_dir: &[u8], is_bare: bool, branch: &str) -> Result<Repo> {
    let (process, fs) = (&outside.process, outside.process.fs());
    if !is_ref_name(&format!("refs/heads/{branch}")) {
        die!("invalid initial branch name: '", branch, "'");
    }
    for directory in ["branches", "hooks", "info", "objects/info", "objects/pack", "refs/heads", "refs/tags"] {
        fs.create_dir_all(&cat!(git_dir, "/", directory))
            .map_err(|errno| fatal!("cannot mkdir ", git_dir, ": ", errno))?;
    }
    let add = |name: &str, text: &[u8]| match cat!(git_dir, "/", name) {
        path if fs.symlink_metadata(&path).is_ok() => Ok(()),
        path => process.write_file(&path, text),
    };
    add("description", b"Unnamed repository; edit this file 'description' to name the repository.\n")?;
    add("info/exclude", NO_EXCLUDES)?;
    // A folder of a Windows host keeps no modes, and takes no notice of case.
    let probe = cat!(git_dir, "/description");
    let mode = fs.metadata(&probe)?.mode;
    let keeps_modes = fs.set_mode(&probe, mode ^ 0o100).is_ok()
        && fs.metadata(&probe)?.mode != mode
        && fs.set_mode(&probe, mode).is_ok();
    let ignores_case = fs.metadata(&cat!(git_dir, "/DESCRIPTION")).is_ok().then_some("\tignorecase = true\n");
    let logs = (!is_bare).then_some("\tlogallrefupdates = true\n");
    add(
        "config",
        &cat!(
            "[core]\n\trepositoryformatversion = 0\n\tfilemode = ",
            keeps_modes,
            "\n\tbare = ",
            is_bare,
            "\n",
            logs,
            ignores_case
        ),
    )?;
    add("HEAD", &cat!("ref: refs/heads/", branch, "\n"))?;
    Repo::open(process, git_dir)?.ok_or_else(|| fatal!("not a git repository: '", git_dir, "'"))
}

fn copy_missing(repo: &Repo, from: &[u8], to: &[u8]) -> Result {
    sunaba_process::stack::check()?;
    let fs = repo.process.fs();
    for entry in fs.read_dir(from)?.iter().filter(|entry| !entry.name.starts_with(b".")) {
        let [from, to] = [from, to].map(|directory| path::join(directory, &entry.name));
        let found = fs.symlink_metadata(&from)?;
        match fs.symlink_metadata(&to) {
            _ if found.is_dir() => {
                fs.create_dir_all(&to).map_err(Error::from).and_then(|()| copy_missing(repo, &from, &to))?
            }
            Ok(_) if !to.ends_with(b"/info/exclude") || repo.process.read_file(&to)? != NO_EXCLUDES => {}
            _ if found.is_symlink() => fs.symlink(&fs.read_link(&from)?, &to)?,
            _ => {
                repo.process.write_file(&to, &repo.process.read_file(&from)?)?;
                fs.set_mode(&to, found.mode & 0o777)?;
            }
        }
    }
    Ok(())
}

/// Copies the hooks and other files of the template directory, if one is named, into a repository that lacks them.
pub fn copy_template(repo: &Repo, args: &Args) -> Result {
    let configured = repo.config().get("init.templatedir").map(|path| crate::config::expand_home(&repo.process, path));
    match args.value("template").or(repo.env("GIT_TEMPLATE_DIR")).or(configured.as_deref()) {
        None | Some(b"") => {}
        Some(from) if repo.process.fs().read_dir(from).is_err() => {
            tell!(repo, "warning: templates not found in ", from)
        }
        Some(from) => copy_missing(repo, from, &repo.git_dir)?,
    }
    Ok(())
}

fn run(repo: &Repo, args: &Args) -> Result<u8> {
    for (option, known) in [("object-format", "sha1"), ("ref-format", "files")] {
        if let Some(other) = args.text(option).filter(|format| format != known) {
            die!("--", option, "=", other, " is not supported here");
        }
    }
    let place = match args.operands()[..] {
        [] => repo.process.cwd().to_vec(),
        [directory] => repo.process.fs().canonicalize(directory, sunaba_vfs::Missing::Any)?,
        _ => return Err(args.misuse(b"too many arguments")),
    };
    let named = repo.env("GIT_DIR").map(|named| path::normalize(&place, named));
    let is_bare = args.has("bare")
        || (repo.env("GIT_WORK_TREE").is_none() && named.as_ref().is_some_and(|named| !named.ends_with(b"/.git")));
    let mut git_dir = named.unwrap_or_else(|| if is_bare { place.clone() } else { path::join(&place, b".git") });
    let existing = crate::repo::git_directory(&repo.process, &git_dir)?;
    let (given, is_new) = (args.text("initial-branch"), existing.is_none());
    git_dir = existing.map_or(git_dir, |found| found.1);
    match &given {
        Some(branch) if !is_new => tell!(repo, "warning: re-init: ignored --initial-branch=", branch),
        None if is_new && !args.has("quiet") && repo.config().get("init.defaultbranch").is_none() => {
            repo.hint(ABOUT_MASTER)
        }
        _ => {}
    }
    let made = create(repo, &git_dir, is_bare, &given.unwrap_or_else(|| default_branch(repo)))?;
    copy_template(&made, args)?;
    if let Some(top) =
        repo.env("GIT_WORK_TREE").map(|top| path::normalize(&place, top)).filter(|top| cat!(top, "/.git") != git_dir)
    {
        made.set_config("core.worktree", Some(&string(&top)))?;
    }
    if !args.has("quiet") {
        say!(
            repo,
            if is_new { "Initialized empty" } else { "Reinitialized existing" },
            " Git repository in ",
            made.git_dir,
            "/"
        );
    }
    Ok(0)
}
