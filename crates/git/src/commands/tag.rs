//! `tag`.

use super::ref_list::{self, FILTERS, Lister};
use crate::message;
use crate::prelude::*;

pub const COMMANDS: &[Builtin] = &[
    Builtin {
        name: "tag",
        summary: "List, create or delete tags",
        usage: "tag [-a] [-f] [-m <message> | -F <file>] <name> [<object>]\ntag -d <name>...\ntag [-n[<lines>]] -l [<options>] [<pattern>...]",
        needs: Needs::Repository,
        options: &[
            ref_list::OPTIONS,
            "l|list n=? d|delete a|annotate m|message= F|file= e|edit cleanup= f|force no-sign trailer= v|verify",
        ],
        run,
    },
    Builtin {
        name: "verify-tag",
        summary: "Say that a tag is not signed",
        usage: "verify-tag <tag>...",
        needs: Needs::Repository,
        options: &["v|verbose raw"],
        run: |repo, args| verify(repo, args, Kind::Tag, args.has("verbose")),
    },
    Builtin {
        name: "verify-commit",
        summary: "Say that a commit is not signed",
        usage: "verify-commit <commit>...",
        needs: Needs::Repository,
        options: &["v|verbose raw"],
        run: |repo, args| verify(repo, args, Kind::Commit, false),
    },
];

/// It can only fail: either there is no signature, or there is one that cannot be checked here.
fn verify(repo: &Repo, args: &Args, kind: Kind, shows_object: bool) -> Result<u8> {
    for name in args.operands() {
        let Some(object) = repo.resolve(name)?.map(|id| repo.store.read(id)).transpose()? else {
            fail!(1, kind, " '", name, "' not found.")
        };
        if object.kind != kind {
            fail!(1, name, ": cannot verify a non-", kind, " object of type ", object.kind, ".");
        }
        if object.data.contains_str("-----BEGIN ") {
            die!(name, " is signed, and checking signatures is not supported here");
        }
        if kind == Kind::Tag {
            repo.print(if shows_object { &object.data } else { &[] })?;
            tell!(repo, "error: no signature found");
        }
    }
    Ok(1)
}

fn annotate(repo: &Repo, args: &Args, name: &str, target: Id) -> Result<Id> {
    super::commit::refuse_signing(repo, args, "tag.gpgsign")?;
    let mut text = match args.value("file") {
        Some(file) => repo.read_input(file).map_err(|errno| fatal!("could not open or read '", file, "': ", errno))?,
        None => message::paragraphs(&args.values("message")),
    };
    text = crate::trailers::with_given(repo, &text, &args.values("trailer"));
    if args.has("edit") || !args.any("message file") {
        text = repo.edit_state(
            "TAG_EDITMSG",
            &cat!(text, "\n", repo.commented(&cat!("\nWrite a message for tag:\n  ", name))),
        )?;
        repo.remove_state("TAG_EDITMSG")?;
    }
    text = match args.value("cleanup").unwrap_or(b"strip") {
        b"verbatim" => text,
        b"whitespace" => message::tidy(&text, None),
        b"strip" => repo.without_comments(&text),
        other => die!("Invalid cleanup mode ", other),
    };
    if text.is_empty() && !args.any("message file") {
        die!("no tag message?");
    }
    repo.store.write(
        Kind::Tag,
        &cat!(
            "object ",
            target,
            "\ntype ",
            repo.store.kind(target)?,
            "\ntag ",
            name,
            "\ntagger ",
            repo.committer()?,
            "\n\n",
            text
        ),
    )
}

fn create(repo: &Repo, args: &Args, name: &str, target: &str) -> Result {
    let mut id = repo.resolve(target)?.ok_or_else(|| fatal!("Failed to resolve '", target, "' as a valid ref."))?;
    let full = format!("refs/tags/{name}");
    if !is_ref_name(&full) || name.starts_with('-') {
        die!("'", name, "' is not a valid tag name.");
    }
    let old = repo.ref_id(&full)?;
    if old.is_some() && !args.has("force") {
        die!("tag '", name, "' already exists");
    }
    repo.store.kind(id)?;
    if args.any("annotate message file edit trailer") {
        id = annotate(repo, args, name, id)?;
    }
    repo.write_ref(&full, id, Some(old.unwrap_or_default()), b"tag: tagging")?;
    if let Some(old) = old.filter(|&old| old != id) {
        say!(repo, "Updated tag '", name, "' (was ", repo.abbreviate(old)?, ")");
    }
    Ok(())
}

fn run(repo: &Repo, args: &Args) -> Result<u8> {
    let (words, mut status) = (args.words(), 0);
    match &words[..] {
        _ if args.has("verify") => return verify(repo, args, Kind::Tag, true),
        _ if args.has("delete") => {
            if args.any("list annotate message file force") {
                return Err(args.misuse(b"only one action can be given"));
            }
            if let Some(option) =
                args.choice(FILTERS).map(|name| format!("--{name}")).or(args.has("n").then(|| "-n".to_owned()))
            {
                die!("the '", option, "' option is only allowed in list mode");
            }
            for name in &words {
                let full = format!("refs/tags/{name}");
                match repo.ref_id(&full)? {
                    Some(id) => repo.delete_ref(&full).and_then(|()| {
                        repo.print(&cat!("Deleted tag '", name, "' (was ", repo.abbreviate(id)?, ")\n"))
                    })?,
                    None => status = repo.complain(&Error::Failed(1, cat!("tag '", name, "' not found."))),
                }
            }
        }
        _ if args.any("list n")
            || args.any(FILTERS)
            || (words.is_empty() && !args.any("annotate message file force")) =>
        {
            let lister = Lister::new(repo, args)?;
            let refs = lister.select(
                repo.refs("refs/tags/")?.into_iter().filter(|found| lister.is_named(&found.0)).collect(),
                "tag.sort",
            )?;
            let format = match args.number("n")?.unwrap_or(usize::from(args.has("n"))) {
                0 => cat!("%(refname:lstrip=2)"),
                lines => cat!("%(align:15)%(refname:lstrip=2)%(end) %(contents:lines=", lines, ")"),
            };
            lister.print(&refs, &format)?;
        }
        [name] => create(repo, args, name, "HEAD")?,
        [name, target] => create(repo, args, name, target)?,
        [] => return Err(args.misuse(b"a name is needed")),
        _ => die!("too many arguments"),
    }
    Ok(status)
}
