//! `config`.

use sunaba_text::regex::{Dialect, Regex};

use crate::config::{Config, File, Setting, canonical_key, expand_home, parse_bool, parse_int, scope_files};
use crate::prelude::*;

pub const COMMANDS: &[Builtin] = &[Builtin {
    name: "config",
    summary: "Get and set options",
    usage: "config [<scope>] <name> [<value>]\nconfig [<scope>] (list | get | set | unset | rename-section | remove-section | edit) ...",
    needs: Needs::Anywhere,
    options: &["! global system local worktree f|file= get get-all get-regexp replace-all add unset unset-all
        rename-section remove-section l|list e|edit all regexp value= append fixed-value t|type= bool int
        bool-or-int path z|null name-only show-names show-origin show-scope default= includes"],
    run,
}];

const ACTIONS: &str = "get get-all get-regexp replace-all add unset unset-all rename-section remove-section list edit";

fn typed(repo: &Repo, args: &Args, key: &str, value: Option<&[u8]>) -> Result<Option<Vec<u8>>> {
    let text = value.unwrap_or_default();
    let int = || parse_int(text).map(|number| cat!(number));
    let bool = || {
        parse_bool(value)
            .map(|flag| cat!(flag))
            .ok_or_else(|| fatal!("bad boolean config value '", text, "' for '", key, "'"))
    };
    Ok(Some(match args.text("type").as_deref().or(args.choice("bool int bool-or-int path")) {
        None => return Ok(value.map(<[u8]>::to_vec)),
        Some("bool") => bool()?,
        Some("int") => {
            int().ok_or_else(|| fatal!("bad numeric config value '", text, "' for '", key, "': invalid unit"))?
        }
        Some("bool-or-int") => int().map_or_else(bool, Ok)?,
        Some("path") => expand_home(&repo.process, text),
        Some("color") => cat!(crate::color::parse(&string(text))?),
        Some(other) => die!("unrecognized --type argument, ", other),
    }))
}

/// The one file that the options name.
fn named_file(repo: &Repo, args: &Args) -> Result<Option<Vec<u8>>> {
    Ok(match args.choice("global system local worktree file") {
        None => None,
        Some("file") => args.value("file").map(<[u8]>::to_vec),
        Some(scope @ ("global" | "system")) => {
            let mut files = scope_files(&repo.process, scope);
            files.iter().rfind(|file| repo.process.fs().metadata(file).is_ok()).cloned().or_else(|| files.pop())
        }
        Some(scope) if !repo.exists() => die!("--", scope, " can only be used inside a git repository"),
        Some("worktree") if repo.config().is_on("extensions.worktreeconfig") => Some(repo.git_path("config.worktree")),
        Some("worktree") if repo.work_trees()?.len() > 1 => die!(
            "--worktree cannot be used with multiple working trees unless the config\nextension worktreeConfig is enabled. Please read \"CONFIGURATION FILE\"\nsection in \"git help worktree\" for details"
        ),
        Some(_) => Some(repo.git_path("config")),
    })
}

fn print(repo: &Repo, args: &Args, setting: &Setting, between: Option<&str>) -> Result {
    let (tab, end) = if args.has("null") { ("\0", "\0") } else { ("\t", "\n") };
    let origin =
        if setting.file.is_empty() { cat!("command line:") } else { cat!("file:", repo.shown_path(&setting.file)) };
    let value = typed(repo, args, &setting.key, setting.value.as_deref())?.filter(|_| !args.has("name-only"));
    let key = between
        .map(|between| cat!(setting.key, value.is_some().then_some(if args.has("null") { "\n" } else { between })));
    repo.print(&cat!(
        args.has("show-scope").then(|| cat!(setting.scope, tab)),
        args.has("show-origin").then(|| cat!(origin, tab)),
        key,
        value,
        end
    ))
}

fn run(repo: &Repo, args: &Args) -> Result<u8> {
    let mut args = args.clone();
    let verbs = ["list", "get", "set", "unset", "rename-section", "remove-section", "edit"];
    let verb = args
        .operands()
        .first()
        .and_then(|first| verbs.into_iter().find(|verb| verb.as_bytes() == *first))
        .filter(|_| args.choice(ACTIONS).is_none());
    if verb.is_some() {
        let rest = Args::parse(
            COMMANDS[0].options,
            args.usage,
            &args.operands()[1..].iter().map(|word| word.to_vec()).collect::<Vec<_>>(),
        )?;
        args.items.retain(|item| !item.name.is_empty());
        args.items.extend(rest.items);
    }
    let (args, words) = (&args, args.operands());
    for (group, what) in [
        (ACTIONS, "action"),
        ("global system local worktree file", "config file"),
        ("bool int bool-or-int path", "type"),
    ] {
        if group.split(' ').filter(|name| args.has(name)).count() > 1 {
            fail!(129, "only one ", what, " at a time");
        }
    }
    let action = match (verb.or(args.choice(ACTIONS)), args.has("all")) {
        (Some("get"), _) if args.has("regexp") => "get-regexp",
        (Some("get"), true) => "get-all",
        (Some("set"), _) if args.has("append") => "add",
        (Some("set"), true) => "replace-all",
        (Some("unset"), true) => "unset-all",
        (Some(action), _) => action,
        (None, _) if words.is_empty() => fail!(129, "no action specified"),
        (None, _) => {
            if words.len() == 1 {
                "get"
            } else {
                "set"
            }
        }
    };
    let (needed, allowed) = match action {
        "list" | "edit" => (0, 0),
        "set" | "replace-all" => (2, 3),
        "add" | "rename-section" => (2, 2),
        "remove-section" => (1, 1),
        _ => (1, 2),
    };
    if !(needed..=allowed).contains(&words.len()) {
        fail!(
            129,
            "wrong number of arguments, should be ",
            if needed == allowed { cat!(needed) } else { cat!("from ", needed, " to ", allowed) }
        );
    }
    if args.has("default") && verb.is_none() && action != "get" {
        fail!(129, "--default is only applicable to --get");
    }
    if args.has("append") && args.has("value") {
        die!("--append cannot be used with --value=<pattern>");
    }
    let key = string(words.first().copied().unwrap_or_default());
    let pattern = args.value("value").or(words.get(needed).copied());
    let compile = |pattern: &[u8]| {
        Regex::new(pattern, Dialect::Extended).map_err(|_| Error::Failed(6, cat!("invalid pattern: ", pattern)))
    };
    let regex = pattern
        .filter(|_| !args.has("fixed-value"))
        .map(|pattern| compile(pattern.strip_prefix(b"!").unwrap_or(pattern)))
        .transpose()?;
    let selects = |value: &[u8]| match (pattern, &regex) {
        (Some(pattern), Some(regex)) => regex.is_match(value).unwrap_or(false) != pattern.starts_with(b"!"),
        _ => pattern.is_none_or(|fixed| fixed == value),
    };
    let file = named_file(repo, args)?;

    if action == "list" || action.starts_with("get") {
        let mut settings = match &file {
            None if args.denies("includes") => {
                Config::load_with(&repo.process, &repo.git_dir, &repo.common_dir, false)?.settings
            }
            None => repo.config().settings.clone(),
            Some(file) => match repo.read_input(file) {
                Ok(_) if args.has("includes") && file != b"-" => {
                    let (mut config, scope) = (Config::default(), args.choice("global system local worktree"));
                    config.include(&repo.process, file, scope.unwrap_or("command"), &repo.git_dir, 0)?;
                    config.settings
                }
                Ok(text) => {
                    File::parse(text, file, args.choice("global system local worktree").unwrap_or("command"))?.settings
                }
                Err(errno) if action == "list" => die!("unable to read config file '", file, "': ", errno),
                Err(_) => Vec::new(),
            },
        };
        if action == "get-regexp" {
            let names = compile(&cat!(canonical_key(&key).unwrap_or_else(|_| if key.matches('.').count() < 2 {
                key.to_lowercase()
            } else {
                key.clone()
            })))?;
            settings
                .retain(|setting| names.is_match(setting.key.as_bytes()).unwrap_or(false) && selects(setting.bytes()));
        } else if action != "list" {
            let key = canonical_key(&key).map_err(|error| Error::Failed(1, error.message().to_vec()))?;
            settings.retain(|setting| setting.key == key && selects(setting.bytes()));
        }
        if let Some(default) = args.value("default").filter(|_| settings.is_empty()) {
            say!(repo, typed(repo, args, &key, Some(default))?);
            return Ok(0);
        }
        let shows_names = args.has("show-names") || (action == "get-regexp" && verb.is_none());
        for setting in &settings[if action == "get" { settings.len().saturating_sub(1) } else { 0 }..] {
            print(repo, args, setting, if action == "list" { Some("=") } else { shows_names.then_some(" ") })?;
        }
        return Ok(u8::from(settings.is_empty() && action != "list"));
    }

    let file = file
        .or_else(|| repo.exists().then(|| repo.git_path("config")))
        .ok_or_else(|| fatal!("not in a git directory"))?;
    if action == "edit" {
        return repo.edit_with(repo.editor(), &path::join(repo.process.cwd(), &file)).map(|()| 0);
    }
    let value = match words.get(1).filter(|_| needed == 2) {
        Some(value) if args.has("path") || matches!(args.value("type"), Some(b"path" | b"color")) => {
            Some(value.to_vec())
        }
        Some(value) => typed(repo, args, &key, Some(value))?,
        None => None,
    };
    repo.edit_config_file(&file, |file| match action {
        "add" => file.add(&key, &value.unwrap_or_default()).map(|()| 0),
        "rename-section" | "remove-section" => match file.rename_section(&key, value.map(|name| string(&name)).as_deref())? {
            true => Ok(0),
            false => die!("no such section: ", key),
        },
        _ => match file.replace(&key, value.as_deref(), &selects)? {
            0 if value.is_none() => Err(Error::Exit(5)),
            2.. if !action.ends_with("-all") => {
                tell!(repo, "warning: ", key, " has multiple values");
                if value.is_some() {
                    fail!(5, "cannot overwrite multiple values with a single value\n       Use a regexp, --add or --replace-all to change ", key, ".");
                }
                Err(Error::Exit(5))
            }
            _ => Ok(0),
        },
    })
}
