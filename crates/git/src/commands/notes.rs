//! `notes`.

use crate::message;
use crate::prelude::*;

pub const COMMANDS: &[Builtin] = &[Builtin {
    name: "notes",
    summary: "Attach text to commits without changing them",
    usage: "notes [--ref <name>] [list | show | edit | get-ref] [<object>]\nnotes (add [-f] | append) [-m <message> | -F <file>] [<object>]\nnotes copy [-f] <from> [<to>]\nnotes remove [--ignore-missing] [<object>...]",
    needs: Needs::Repository,
    options: &["m|message= F|file= f|force ref= ignore-missing"],
    run,
}];

struct Notes<'r> {
    repo: &'r Repo,
    /// The full name of their ref.
    name: String,
    tip: Option<Id>,
    /// By the id of its object, where each note is kept, and its blob.
    all: BTreeMap<Vec<u8>, (Vec<u8>, Id)>,
}

impl Notes<'_> {
    fn object(&self, name: Option<&String>) -> Result<Id> {
        let name = name.map_or("HEAD", String::as_str);
        self.repo.resolve(name)?.ok_or_else(|| fatal!("failed to resolve '", name, "' as a valid ref."))
    }

    fn blob(&self, object: Id) -> Option<Id> {
        self.all.get(&cat!(object)).map(|found| found.1)
    }

    fn text(&self, object: Id) -> Result<Option<Vec<u8>>> {
        self.blob(object).map(|blob| Ok(self.repo.store.blob(blob)?.to_vec())).transpose()
    }

    /// Gives each of `objects` this note. An empty one removes.
    fn set(&self, objects: &[Id], text: &[u8], verb: &str) -> Result {
        let repo = self.repo;
        let version = if text.is_empty() {
            Version::ABSENT
        } else {
            Version { mode: Mode::File, id: repo.store.write(Kind::Blob, text)? }
        };
        let paths: BTreeSet<_> = objects
            .iter()
            .map(|id| self.all.get(&cat!(id)).map_or_else(|| cat!(id), |found| found.0.clone()))
            .collect();
        let tree = repo
            .edit_tree(repo.tree_of(self.tip)?, &paths.iter().map(|path| (&path[..], version)).collect::<Vec<_>>())?;
        let log = cat!("Notes ", if text.is_empty() { "removed" } else { "added" }, " by 'git notes ", verb, "'\n");
        repo.update_ref(
            &self.name,
            repo.write_commit(tree, self.tip.as_slice(), &repo.author()?, &log)?,
            &cat!("notes: ", log),
        )
    }

    fn allow_overwriting(&self, args: &Args, object: Id, verb: &str) -> Result {
        match self.blob(object) {
            Some(_) if args.has("force") => tell!(self.repo, "Overwriting existing notes for object ", object),
            Some(_) => fail!(
                1,
                "Cannot ",
                verb,
                " notes. Found existing notes for object ",
                object,
                ". Use '-f' to overwrite existing notes"
            ),
            None => {}
        }
        Ok(())
    }

    /// The text of the command line, or else what the editor makes of `offered`.
    fn given(&self, args: &Args, offered: Option<Vec<u8>>) -> Result<Vec<u8>> {
        let repo = self.repo;
        if let Some(file) = args.value("file") {
            return Ok(message::tidy(&repo.read_input(file)?, None));
        }
        if args.has("message") {
            return Ok(message::tidy(&message::paragraphs(&args.values("message")), None));
        }
        if repo.editor().is_none() {
            die!("please supply the note contents using either -m or -F option");
        }
        let text = repo.edit_state(
            "NOTES_EDITMSG",
            &cat!(offered, "\n", repo.commented(b"\nWrite/edit the notes for the object.")),
        )?;
        repo.remove_state("NOTES_EDITMSG").map(|()| repo.without_comments(&text))
    }

    fn remove(&self, args: &Args, names: &[String]) -> Result<u8> {
        let (mut objects, mut status) = (Vec::new(), 0);
        for name in names {
            let object = self.object(Some(name))?;
            if self.blob(object).is_some() {
                tell!(self.repo, "Removing note for object ", name);
                objects.push(object);
            } else {
                tell!(self.repo, "Object ", name, " has no note");
                status = u8::from(!args.has("ignore-missing"));
            }
        }
        if status == 0 && !objects.is_empty() { self.set(&objects, b"", "remove").map(|()| 0) } else { Ok(status) }
    }
}

fn run(repo: &Repo, args: &Args) -> Result<u8> {
    let (words, name) = (args.words(), repo.notes_ref(args.value("ref")));
    let (verb, tip) = (words.first().map_or("list", String::as_str), repo.ref_id(&name)?);
    let files = repo.list_tree(repo.tree_of(tip)?, &Pathspec::default())?.into_iter();
    let notes = Notes {
        repo,
        name,
        tip,
        all: files.map(|(path, version)| (path.replace("/", ""), (path, version.id))).collect(),
    };
    match (verb, words.get(1..).unwrap_or_default()) {
        ("get-ref", []) => say!(repo, notes.name),
        ("list", []) => {
            notes.all.iter().try_for_each(|(object, found)| repo.print(&cat!(found.1, " ", object, "\n")))?
        }
        ("remove", []) => return notes.remove(args, &["HEAD".to_owned()]),
        ("remove", names) => return notes.remove(args, names),
        ("list" | "show", names @ ([] | [_])) => {
            let object = notes.object(names.first())?;
            let Some(blob) = notes.blob(object) else { fail!(1, "no note found for object ", object, ".") };
            if verb == "list" { say!(repo, blob) } else { repo.print(&repo.store.blob(blob)?)? }
        }
        ("copy", names @ ([_] | [_, _])) => {
            let (from, to) = (notes.object(names.first())?, notes.object(names.get(1))?);
            notes.allow_overwriting(args, to, verb)?;
            let Some(text) = notes.text(from)? else {
                fail!(1, "missing notes on source object ", from, ". Cannot copy.")
            };
            notes.set(&[to], &text, verb)?;
        }
        ("add" | "edit" | "append", names @ ([] | [_])) => {
            let object = notes.object(names.first())?;
            if verb == "add" && args.any("message file") {
                notes.allow_overwriting(args, object, verb)?;
            }
            let text = match notes.text(object)? {
                old if verb == "append" => message::tidy(&cat!(old, "\n", notes.given(args, None)?), None),
                old => notes.given(args, old)?,
            };
            notes.set(&[object], &text, verb)?;
        }
        _ => return Err(args.misuse(&cat!("unknown subcommand, or too many arguments: `", verb, "'"))),
    }
    Ok(0)
}
