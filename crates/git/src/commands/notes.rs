//! `notes`.

use crate::message;
use crate::prelude::*;
use crate::programs::Run;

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

impl<'r> Notes<'r> {
    fn read(repo: &'r Repo, name: String) -> Result<Self> {
        let tip = repo.ref_id(&name)?;
        let files = repo.list_tree(repo.tree_of(tip)?, &Pathspec::default())?.into_iter();
        let all = files.map(|(path, version)| (path.replace("/", ""), (path, version.id))).collect();
        Ok(Self { repo, name, tip, all })
    }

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

    /// Commits these notes. An empty one removes.
    fn commit(&self, texts: &BTreeMap<Id, Vec<u8>>, log: &[u8]) -> Result {
        let (repo, mut edits) = (self.repo, Vec::new());
        for (object, text) in texts {
            let path = self.all.get(&cat!(object)).map_or_else(|| cat!(object), |found| found.0.clone());
            let version = if text.is_empty() {
                Version::ABSENT
            } else {
                Version { mode: Mode::File, id: repo.store.write(Kind::Blob, text)? }
            };
            edits.push((path, version));
        }
        let edits: Vec<_> = edits.iter().map(|(path, version)| (&path[..], *version)).collect();
        let tree = repo.edit_tree(repo.tree_of(self.tip)?, &edits)?;
        let commit = repo.write_commit(tree, self.tip.as_slice(), &repo.author()?, log)?;
        repo.update_ref(&self.name, commit, &cat!("notes: ", log))
    }

    /// Gives each of `objects` this note.
    fn set(&self, objects: &[Id], text: &[u8], verb: &str) -> Result {
        let log = cat!("Notes ", if text.is_empty() { "removed" } else { "added" }, " by 'git notes ", verb, "'\n");
        self.commit(&objects.iter().map(|&object| (object, text.to_vec())).collect(), &log)
    }

    /// Copies the note of each old commit to the new one. `mode` says what becomes of a note that is there.
    fn carry_over(&self, rewritten: &[(Id, Id)], mode: &str, log: &[u8]) -> Result {
        let mut texts = BTreeMap::<Id, Vec<u8>>::new();
        for &(old, new) in rewritten {
            let current = |id| texts.get(&id).cloned().map_or_else(|| self.text(id).map(Option::unwrap_or_default), Ok);
            let (carried, present) = (current(old)?, current(new)?);
            let text = match mode {
                _ if carried.is_empty() && present.is_empty() => continue,
                _ if carried == present => present,
                _ if present.is_empty() || mode == "overwrite" => carried,
                "cat_sort_uniq" => {
                    let all: BTreeSet<_> =
                        present.lines().chain(carried.lines()).filter(|line| !line.is_empty()).collect();
                    all.into_iter().flat_map(|line| cat!(line, "\n")).collect()
                }
                "concatenate" if !carried.is_empty() => cat!(chomp(&present), "\n\n", carried),
                _ => present,
            };
            texts.insert(new, text);
        }
        if texts.is_empty() { Ok(()) } else { self.commit(&texts, log) }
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

/// The refs whose notes follow a commit that is rewritten.
fn refs_to_rewrite(repo: &Repo) -> Result<BTreeSet<String>> {
    let patterns = match repo.env("GIT_NOTES_REWRITE_REF") {
        Some(list) => list.split_str(":").filter(|name| !name.is_empty()).map(string).collect(),
        None => repo.config().all("notes.rewriteref"),
    };
    let mut names = BTreeSet::new();
    for pattern in patterns {
        if !pattern.starts_with("refs/notes/") {
            tell!(repo, "warning: Refusing to rewrite notes in ", pattern, " (outside of refs/notes/)");
            continue;
        }
        let all = repo.refs("refs/notes/")?.into_iter().map(|found| found.0);
        names.extend(all.filter(|name| fnmatch(pattern.as_bytes(), name.as_bytes(), false)));
    }
    Ok(names)
}

/// Carries notes over and runs `post-rewrite`. `command` is "amend" or "rebase"; each line of `list` is `OLD NEW`.
pub fn after_rewrite(repo: &Repo, command: &str, list: &[u8]) -> Result {
    let config = repo.config();
    let mode = repo.env("GIT_NOTES_REWRITE_MODE").or(config.get("notes.rewritemode"));
    let mode = string(mode.unwrap_or(b"concatenate")).to_lowercase();
    if !["overwrite", "concatenate", "cat_sort_uniq", "ignore"].contains(&&*mode) {
        tell!(repo, "error: Bad notes.rewriteMode value: '", mode, "'");
    } else if !config.is_off(&format!("notes.rewrite.{command}")) {
        let pair = |line: &[u8]| line.split_once_str(" ").and_then(|(old, new)| Id::parse(old).zip(Id::parse(new)));
        let rewritten: Vec<_> = list.lines().filter_map(pair).collect();
        let log = cat!("Notes added by 'git ", if command == "amend" { "commit --amend" } else { "notes copy" }, "'\n");
        for name in refs_to_rewrite(repo)? {
            Notes::read(repo, name)?.carry_over(&rewritten, &mode, &log)?;
        }
    }
    repo.hook_with("post-rewrite", &[command.as_bytes()], Run { input: Some(list), ..Run::default() }).map(drop)
}

fn run(repo: &Repo, args: &Args) -> Result<u8> {
    let (words, notes) = (args.words(), Notes::read(repo, repo.notes_ref(args.value("ref")))?);
    let verb = words.first().map_or("list", String::as_str);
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
