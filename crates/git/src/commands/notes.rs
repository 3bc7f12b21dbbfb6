//! `notes`.

use crate::message;
use crate::prelude::*;

const NOTES: &str = "refs/notes/commits";

pub const COMMANDS: &[Builtin] = &[Builtin {
    name: "notes",
    summary: "Attach text to commits without changing them",
    usage: "notes [list | show | remove] [<object>]\nnotes (add [-f] | append) (-m <message> | -F <file>) [<object>]",
    needs: Needs::Repository,
    options: &["m|message= F|file= f|force"],
    run,
}];

fn run(repo: &Repo, args: &Args) -> Result<u8> {
    let (words, tip) = (args.words(), repo.ref_id(NOTES)?);
    let (verb, name) = (words.first().map_or("list", String::as_str), words.get(1).map_or("HEAD", String::as_str));
    let (tree, id) = (
        repo.tree_of(tip)?,
        repo.resolve(name)?.ok_or_else(|| fatal!("failed to resolve '", name, "' as a valid ref."))?,
    );
    let all = repo.list_tree(tree, &Pathspec::default())?;
    let found = all.iter().find(|file| file.0.replace("/", "") == cat!(id));
    let old = found.map(|file| repo.store.blob(file.1.id)).transpose()?;
    let given = || {
        Ok::<_, Error>(message::tidy(
            &args
                .value("file")
                .map_or_else(|| Ok(message::paragraphs(&args.values("message"))), |file| repo.read_input(file))?,
            None,
        ))
    };
    let text = match (verb, &old) {
        ("list", _) if words.len() < 2 => {
            return all
                .iter()
                .try_for_each(|(path, version)| repo.print(&cat!(version.id, " ", path.replace("/", ""), "\n")))
                .map(|()| 0);
        }
        ("list", Some(_)) => return repo.print(&cat!(found.map(|file| file.1.id), "\n")).map(|()| 0),
        ("show", Some(text)) => return repo.print(text).map(|()| 0),
        ("list" | "show", None) => fail!(1, "no note found for object ", id, "."),
        ("add", Some(_)) if !args.has("force") => {
            fail!(1, "Cannot add notes. Found existing notes for object ", id, ". Use '-f' to overwrite existing notes")
        }
        ("add" | "append", _) if !args.any("message file") => {
            die!("please supply the note contents using either -m or -F option")
        }
        ("add", Some(_)) => given().inspect(|_| tell!(repo, "Overwriting existing notes for object ", id))?,
        ("add" | "append", _) => cat!(old.as_ref().map(|old| cat!(**old, "\n")), given()?),
        ("remove", _) => {
            tell!(
                repo,
                if old.is_some() {
                    cat!("Removing note for object ", name)
                } else {
                    cat!("Object ", name, " has no note")
                }
            );
            old.as_ref().map(|_| Vec::new()).ok_or(Error::Exit(1))?
        }
        _ => return Err(args.misuse(&cat!("unknown subcommand: `", verb, "'"))),
    };
    let version = if text.is_empty() {
        Version::ABSENT
    } else {
        Version { mode: Mode::File, id: repo.store.write(Kind::Blob, &text)? }
    };
    let log = cat!("Notes ", if text.is_empty() { "removed" } else { "added" }, " by 'git notes ", verb, "'\n");
    let tree = repo.edit_tree(tree, &[(&found.map_or_else(|| cat!(id), |file| file.0.clone()), version)])?;
    repo.update_ref(NOTES, repo.write_commit(tree, tip.as_slice(), &repo.author()?, &log)?, &cat!("notes: ", log))
        .map(|()| 0)
}
