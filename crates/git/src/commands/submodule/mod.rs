//! `submodule`.

mod add;
mod folder;
mod follow;
mod module;
mod update;
mod url;

pub use self::folder::{absorb, all_entries, connect, declare_move, has_changes, outer_git_directories, remove};
pub use self::follow::Followers;
use self::module::{Module, modules};
use crate::prelude::*;
use crate::programs::Run;

pub const COMMANDS: &[Builtin] = &[Builtin {
    name: "submodule",
    summary: "Keep other repositories inside this one",
    usage: "submodule [status | init | sync] [--recursive] [<path>...]\nsubmodule update [--init] [--remote] [--recursive] [--checkout | --merge | --rebase] [-f] [--depth <depth>] [<path>...]\nsubmodule add [-f] [-b <branch>] <repository> [<path>]\nsubmodule foreach [--recursive] <command>\nsubmodule deinit [-f] (--all | <path>...)\nsubmodule set-url <path> <url>\nsubmodule set-branch (-b <branch> | -d) <path>\nsubmodule absorbgitdirs [<path>...]",
    needs: Needs::WorkTree,
    options: &["! q|quiet i|init recursive depth= b|branch= name= f|force checkout m|merge r|rebase j|jobs=
        remote N|no-fetch cached all d|default progress"],
    run,
}];

/// The options of each subcommand, besides `--quiet`.
const VERBS: [(&str, &str); 10] = [
    ("status", "cached recursive"),
    ("init", ""),
    ("sync", "recursive"),
    ("update", "i|init remote N|no-fetch f|force checkout m|merge r|rebase recursive depth= j|jobs= progress"),
    ("add", "b|branch= f|force name= depth= progress"),
    // From the first word of its command on, options are that command's.
    ("foreach", "! recursive"),
    ("deinit", "f|force all"),
    ("set-url", ""),
    ("set-branch", "b|branch= d|default"),
    ("absorbgitdirs", ""),
];

fn status(repo: &Repo, module: &Module, args: &Args, shown: &[u8]) -> Result {
    if module.is_in_conflict {
        return repo.print(&cat!("U", Id::NULL, " ", shown, "\n"));
    }
    let (Some(inner), true) = (repo.nested(&module.path)?, module.is_active(repo)?) else {
        return repo.print(&cat!("-", module.commit, " ", shown, "\n"));
    };
    let is_current = inner.head()? == Some(module.commit);
    let head = if args.has("cached") { module.commit } else { inner.head()?.unwrap_or_default() };
    let tries = [&[][..], &["--tags"], &["--all", "--always"]]
        .map(|words| words.iter().map(|word| cat!(word)).collect::<Vec<_>>());
    let name = tries.iter().find_map(|words| {
        super::describe::nearest(&inner, &Args::parse(&["tags all always"], "", words).ok()?, head).ok()
    });
    repo.print(&cat!(
        if is_current { " " } else { "+" },
        head,
        " ",
        shown,
        name.map(|name| cat!(" (", name, ")")),
        "\n"
    ))
}

fn run_inside(repo: &Repo, module: &Module, args: &Args, shown: &[u8]) -> Result {
    let Some(inner) = repo.nested(&module.path)? else { return Ok(()) };
    if !args.has("quiet") {
        say!(repo, "Entering '", shown, "'");
    }
    let (words, commit, top) = (args.passed_on(), cat!(module.commit), repo.work_path(b""));
    let Some((command, rest)) = words.split_first() else { return Ok(()) };
    let env = [
        ("name", module.name.as_bytes()),
        ("sm_path", &module.path),
        ("path", &module.path),
        ("displaypath", shown),
        ("sha1", &commit),
        ("toplevel", path::trim_trailing_slashes(&top)),
    ];
    // git sets them only for a command that is one line of shell.
    let run = Run { env: if rest.is_empty() { &env } else { &[] }, ..Run::default() };
    repo.flush()?;
    if inner.run_shell(command, &rest.iter().map(Vec::as_slice).collect::<Vec<_>>(), run)? != 0 {
        die!("run_command returned non-zero status for ", shown, "\n.");
    }
    Ok(())
}

/// Does `verb` to each submodule. `above` is the path of `repo` within the outermost repository.
fn visit(repo: &Repo, verb: &str, args: &Args, above: &[u8]) -> Result {
    sunaba_process::stack::check()?;
    let paths = repo.pathspec(&if verb == "foreach" || !above.is_empty() { Vec::new() } else { args.operands() })?;
    paths.require_matches(repo, repo.index()?.entries.iter().map(|entry| &entry.path[..]))?;
    let modules = modules(repo, &paths)?;
    let shown = |module: &Module| cat!(above, relative(&module.path, &repo.prefix));
    let takes_all = !paths.is_empty() || repo.config().get("submodule.active").is_none();
    for module in modules.iter().filter(|_| verb == "init" || args.has("init")) {
        if takes_all || module.is_active(repo)? {
            module.register(repo, args, &shown(module))?;
        }
    }
    for module in &modules {
        let shown = shown(module);
        match verb {
            "status" if !args.has("quiet") => status(repo, module, args, &shown)?,
            "deinit" => module.unregister(repo, args, &shown)?,
            "absorbgitdirs" => absorb(repo, &module.path)?,
            "set-branch" => module.declare(repo, "branch", args.value("branch"))?,
            "update" => module.update(repo, args, &shown, !paths.is_empty())?,
            "sync" => module.sync(repo, args, &shown)?,
            "foreach" => run_inside(repo, module, args, &shown)?,
            _ => {}
        }
        if args.has("recursive")
            && (verb == "foreach" || (!module.is_in_conflict && module.is_active(repo)?))
            && let Some(inner) = repo.nested(&module.path)?
        {
            repo.flush()?;
            visit(&inner, verb, args, &cat!(shown, "/"))?;
            inner.flush()?;
        }
    }
    Ok(())
}

fn run(repo: &Repo, args: &Args) -> Result<u8> {
    let (mut typed, rest) = (args.typed.clone(), args.raw_operands());
    let verb = match rest.first() {
        Some(first) if first != b"--" => string(&typed.remove(typed.len() - rest.len())),
        _ => "status".to_owned(),
    };
    let Some(&(verb, options)) = VERBS.iter().find(|known| known.0 == verb) else {
        return Err(args.misuse(&cat!("'submodule ", verb, "' is not supported here")));
    };
    let args = &Args::parse(&["q|quiet", options], args.usage, &typed)?;
    match (verb, &args.words()[..]) {
        ("add", [url, place @ ..]) if place.len() < 2 => add::add(repo, args, url, place.first())?,
        ("deinit", []) if !args.has("all") => die!("Use '--all' if you really want to deinitialize all submodules"),
        ("deinit", [_, ..]) if args.has("all") => return Err(args.misuse(b"pathspec and --all are incompatible")),
        ("set-branch", _) if !args.any("branch default") => die!("--branch or --default required"),
        ("set-url", [place, url]) => {
            let found = modules(repo, &repo.pathspec(&args.operands()[..1])?)?.pop();
            let module =
                found.ok_or_else(|| fatal!("no submodule mapping found in .gitmodules for path '", place, "'"))?;
            module.declare(repo, "url", Some(url.as_bytes()))?;
            let shown = relative(&module.path, &repo.prefix);
            Module { url: url.clone(), ..module }.sync(repo, args, &shown)?;
        }
        ("add" | "set-url", _) | ("set-branch", [] | [_, _, ..]) => {
            return Err(args.misuse(b"wrong number of arguments"));
        }
        _ => visit(repo, verb, args, b"")?,
    }
    Ok(0)
}
