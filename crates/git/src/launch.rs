//! The options before a command, and finding the command: built in, a program on `PATH`, or an alias.

use sunaba_process::{Outcome, Process};

use crate::commands;
use crate::prelude::*;
use crate::text::shell_quote;

const USAGE: &str = "usage: git [-v | --version] [-h | --help] [-C <path>] [-c <name>=<value>] [--git-dir=<path>]
           [--work-tree=<path>] [--bare] [-P | --no-pager] [--no-optional-locks] <command> [<args>]";

/// Real commands that are not here, so that asking for one is not taken for a slip of the finger.
const ABSENT: &str =
    "fast-export fast-import rerere replace difftool mergetool send-email verify-pack request-pull lfs svn
    daemon credential commit-graph gui citool instaweb";

pub fn run(process: &mut Process) -> Outcome {
    let mut words = process.args()[1..].to_vec();
    let outcome = take_global_options(process, &mut words).and_then(|()| {
        let process = Rc::new(process.share());
        let status = dispatch(&process, words).unwrap_or_else(|error| complain(&process, &error));
        process.stdout().flush()?;
        Ok(status)
    });
    Ok(outcome.unwrap_or_else(|error| complain(process, &error)))
}

/// Prints an error, and gives its status.
pub fn complain(process: &Process, error: &Error) -> u8 {
    let (message, status) = error.parts();
    let _ = process.stream(2).and_then(|stream| stream.write_all(&message));
    status
}

/// They become the directory and the environment, which hooks and aliases then inherit.
fn take_global_options(process: &mut Process, words: &mut Vec<Vec<u8>>) -> Result {
    while words.first().is_some_and(|word| word.starts_with(b"-")) {
        let word = words.remove(0);
        let (name, attached) =
            word.split_once_str("=").map_or((&word[..], None), |(name, value)| (name, Some(value.to_vec())));
        let value = || match attached {
            None if words.is_empty() => fail!(129, "no value given for '", name, "'\n", USAGE),
            attached => Ok(attached.unwrap_or_else(|| words.remove(0))),
        };
        match name {
            b"-C" => match value()? {
                directory if directory.is_empty() => {}
                directory => {
                    process.chdir(&directory).map_err(|errno| fatal!("cannot change to '", directory, "': ", errno))?
                }
            },
            b"-c" => {
                let earlier = process.env.get("GIT_CONFIG_PARAMETERS").map(|earlier| cat!(earlier, " "));
                process.env.set("GIT_CONFIG_PARAMETERS", cat!(earlier, shell_quote(&value()?)));
            }
            b"--config-env" => {
                let given = value()?;
                let Some((key, name)) = given.rsplit_once_str("=") else { die!("invalid config format: ", given) };
                let Some(found) = process.env.get(string(name)) else {
                    die!("missing environment variable '", name, "' for configuration '", key, "'")
                };
                words.splice(..0, [cat!("-c"), cat!(key, "=", found)]);
            }
            b"--git-dir" => process.env.set("GIT_DIR", value()?),
            b"--work-tree" => process.env.set("GIT_WORK_TREE", value()?),
            b"--bare" => process.env.set("GIT_DIR", process.env.get("GIT_DIR").unwrap_or(process.cwd()).to_vec()),
            b"--literal-pathspecs" => process.env.set("GIT_LITERAL_PATHSPECS", "1"),
            b"--no-optional-locks" => process.env.set("GIT_OPTIONAL_LOCKS", "0"),
            b"--no-advice" => process.env.set("GIT_ADVICE", "0"),
            b"-p" | b"--paginate" | b"-P" | b"--no-pager" | b"--no-replace-objects" | b"--no-lazy-fetch" => {}
            b"-v" | b"--version" => words.insert(0, cat!("version")),
            b"-h" | b"--help" => words.insert(0, cat!("help")),
            _ => {
                let _ = process.write(2, &cat!("unknown option: ", word, "\n", USAGE, "\n"));
                return Err(Error::Exit(129));
            }
        }
    }
    Ok(())
}

/// The words of an alias, with the quoting of a shell and none of its expansions.
pub fn split_words(text: &[u8]) -> Option<Vec<Vec<u8>>> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<Vec<u8>>, None);
    let mut bytes = text.iter().copied();
    while let Some(byte) = bytes.next() {
        match byte {
            _ if quote.is_none() && byte.is_ascii_whitespace() => words.extend(word.take()),
            b'\'' | b'"' if quote.is_none_or(|open| open == byte) => {
                quote = quote.xor(Some(byte));
                word.get_or_insert_default();
            }
            b'\\' if quote != Some(b'\'') => word.get_or_insert_default().push(bytes.next()?),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    words.extend(word);
    quote.is_none().then_some(words)
}

pub fn overview() -> Vec<u8> {
    let mut all: Vec<_> = commands::all().collect();
    all.sort_by_key(|command| command.name);
    let list: String = all.iter().map(|command| format!("   {:18} {}\n", command.name, command.summary)).collect();
    cat!(USAGE, "\n\nThese are the commands here. 'git <command> -h' lists the options of one.\n\n", list)
}

/// Whether `typed` is `known` with a letter left out, added or changed, or with two swapped.
fn is_slip(typed: &[u8], known: &[u8]) -> bool {
    let head = typed.iter().zip(known).take_while(|(a, b)| a == b).count();
    let tail = typed[head..].iter().rev().zip(known[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    match (&typed[head..typed.len() - tail], &known[head..known.len() - tail]) {
        ([a, b], [c, d]) => (a, b) == (d, c),
        (ours, theirs) => ours.len() <= 1 && theirs.len() <= 1,
    }
}

fn dispatch(process: &Rc<Process>, mut words: Vec<Vec<u8>>) -> Result<u8> {
    let mut expanded = Vec::new();
    loop {
        if words.is_empty() {
            process.stdout().write_all(&overview())?;
            return Ok(1);
        }
        let name = string(&words.remove(0));
        if let Some(command) = commands::find(&name) {
            let repo = if command.needs == Needs::Nothing { Repo::outside(process)? } else { Repo::discover(process)? };
            return command.call(&repo, &words);
        }
        if let Ok(program) = process.find_program(&cat!("git-", name), process.search_path()) {
            return Ok(process.spawn([vec![program], words].concat())?.status());
        }
        let repo = Repo::discover(process)?;
        let Some(alias) = repo.config().get(&format!("alias.{}", name.to_lowercase())).map(<[u8]>::to_vec) else {
            let is_real = ABSENT.split_whitespace().any(|known| known == name);
            tell!(
                repo,
                "git: '",
                name,
                if is_real { "' is not supported here." } else { "' is not a git command." },
                " See 'git --help'."
            );
            let similar: Vec<_> = commands::all()
                .map(|command| command.name)
                .filter(|known| !is_real && is_slip(name.as_bytes(), known.as_bytes()))
                .collect();
            if !similar.is_empty() {
                tell!(
                    repo,
                    "\nThe most similar ",
                    if similar.len() == 1 { "command is" } else { "commands are" },
                    "\n\t",
                    similar.join("\n\t")
                );
            }
            return Ok(1);
        };
        if let Some(script) = alias.strip_prefix(b"!") {
            return repo.run_shell(script, &words.iter().map(Vec::as_slice).collect::<Vec<_>>(), Default::default());
        }
        if expanded.contains(&name) {
            die!("alias loop detected: expansion of '", expanded[0], "' does not terminate");
        }
        words.splice(..0, split_words(&alias).ok_or_else(|| fatal!("bad alias.", name, " string: unclosed quote"))?);
        if words.first().is_some_and(|word| word.starts_with(b"-")) {
            return Ok(process.spawn([vec![cat!("git")], words].concat())?.status());
        }
        expanded.push(name);
    }
}
