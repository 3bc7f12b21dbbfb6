//! `apply`. Every patch is tried before any file is written.

mod parse;
mod place;
mod report;
mod stamp;
mod three_way;

use sunaba_diff::git::Ignore;

pub use self::parse::Fragment;
use self::parse::{Parser, Patch};
use self::place::Placement;
pub use self::place::apply_exactly;
pub use self::three_way::{fake_ancestor, patched_tree};
use crate::names::check_path;
use crate::prelude::*;
use crate::work::scan::Scanner;

/// The options that `am` passes on.
pub const OPTIONS: &str = "exclude= include= p= C= whitespace= ignore-space-change|ignore-whitespace reject directory=";

pub const COMMANDS: &[Builtin] = &[Builtin {
    name: "apply",
    summary: "Apply patches to files or to the index",
    usage: "apply [<options>] [<patch>...]",
    needs: Needs::Anywhere,
    options: &[
        OPTIONS,
        "stat numstat summary check index N|intent-to-add cached apply 3|3way ours theirs z R|reverse unidiff-zero
        v|verbose q|quiet recount allow-empty binary no-add allow-overlap",
    ],
    run,
}];

/// What a path will hold.
struct Outcome {
    mode: Mode,
    data: Vec<u8>,
    conflict: Option<[Version; 3]>,
}

struct Application<'a> {
    repo: &'a Repo,
    args: &'a Args,
    index: Index,
    uses_index: bool,
    is_verbose: bool,
    fixes_space: bool,
    /// None for a path that is removed.
    outcomes: BTreeMap<Vec<u8>, Option<Outcome>>,
    /// For each patch, which of its fragments did not fit.
    rejected: Vec<Vec<bool>>,
}

fn title(repo: &Repo, patch: &Patch) -> Vec<u8> {
    cat!(
        patch.names[0].as_ref().filter(|&old| old != patch.name()).map(|old| cat!(repo.quote(old), " => ")),
        repo.quote(patch.name())
    )
}

/// Whether some patch deletes `path` or moves it away.
fn is_leaving(path: &[u8], patches: &[Patch]) -> bool {
    patches.iter().any(|patch| patch.names[0].as_deref() == Some(path) && (patch.is_rename || patch.names[1].is_none()))
}

impl<'a> Application<'a> {
    fn new(repo: &'a Repo, args: &'a Args, index: Index) -> Self {
        let (outcomes, rejected) = Default::default();
        Self { repo, args, index, uses_index: false, is_verbose: false, fixes_space: false, outcomes, rejected }
    }

    /// The mode and contents that `patch` starts from.
    fn load(&self, path: &[u8], patch: &Patch) -> Result<(Mode, Vec<u8>)> {
        let (repo, mut scanner) = (self.repo, Scanner::new(self.repo));
        match self.outcomes.get(path).filter(|_| !patch.is_copy && !patch.is_rename) {
            Some(Some(earlier)) => return Ok((earlier.mode, earlier.data.clone())),
            Some(None) => fail!(1, "path ", path, " has been renamed/deleted"),
            None => {}
        }
        if self.uses_index {
            let Some(entry) = self.index.get(path) else { fail!(1, path, ": does not exist in index") };
            if !self.args.has("cached")
                && ![entry.version, Version::ABSENT].contains(&scanner.version(&self.index, entry)?.0)
            {
                fail!(1, path, ": does not match index");
            }
            return Ok((entry.version.mode, repo.contents(entry.version)?.to_vec()));
        }
        let Some(file) = scanner.stat(path)?.filter(|file| !file.is_dir()) else {
            fail!(1, path, ": No such file or directory")
        };
        let mode = scanner.mode(&file, patch.modes[0]);
        Ok((
            mode,
            if patch.has_crlf() && mode.is_regular() {
                repo.process.read_file(&repo.work_path(path))?
            } else {
                repo.read_working(path, mode, Version::ABSENT, false)?
            },
        ))
    }

    fn require_vacant(&self, path: &[u8], patches: &[Patch]) -> Result {
        let is_leaving = |path: &[u8]| is_leaving(path, patches);
        let mut scanner = Scanner::new(self.repo);
        for above in ancestors(path).filter(|above| !is_leaving(above)) {
            let is_file = scanner.stat(above)?.is_some_and(|file| !file.is_dir()) && !self.args.has("cached");
            if is_file || matches!(self.outcomes.get(above), Some(Some(_))) {
                fail!(1, "affected file '", path, "' is beyond a symbolic link");
            }
        }
        match scanner.stat(path)? {
            _ if is_leaving(path) => Ok(()),
            _ if self.uses_index && self.index.get(path).is_some_and(|entry| !entry.intent_to_add) => {
                fail!(1, path, ": already exists in index")
            }
            Some(file)
                if !self.args.has("cached")
                    && (!file.is_dir()
                        || self
                            .repo
                            .others(
                                &Index::default(),
                                &Pathspec::literal([path]),
                                &mut crate::work::untracked::Ignores::none(self.repo),
                                Default::default(),
                            )?
                            .untracked
                            .iter()
                            .any(|inside| !is_leaving(inside))) =>
            {
                fail!(1, path, ": already exists in working directory")
            }
            _ => Ok(()),
        }
    }

    fn patched_binary(&self, patch: &Patch, old: &[u8]) -> Result<Vec<u8>> {
        let name = patch.name();
        let Some((from, to)) = Id::parse(&patch.ids[0]).zip(Id::parse(&patch.ids[1])) else {
            fail!(1, "cannot apply binary patch to '", name, "' without full index line")
        };
        if patch.names[0].is_some() && Id::of(Kind::Blob, old)? != from {
            fail!(
                1,
                "the patch applies to '",
                name,
                "' (",
                Id::of(Kind::Blob, old)?,
                "), which does not match the current contents."
            );
        }
        let data = match patch.binary.first() {
            _ if to.is_null() => return Ok(Vec::new()),
            Some((true, delta)) => crate::store::delta::apply_within(&self.repo.process, old, delta)?,
            Some((false, data)) => Some(data.clone()),
            None => self.repo.store.find(to)?.map(|object| object.data.to_vec()),
        };
        data.filter(|data| Id::of(Kind::Blob, data).is_ok_and(|id| id == to))
            .ok_or_else(|| Error::Failed(1, cat!("binary patch does not apply to '", name, "'")))
    }

    /// `old` with the patch applied, and which fragments did not fit.
    fn patched(&self, patch: &Patch, old: &[u8]) -> Result<(Vec<u8>, Vec<bool>)> {
        let (repo, args, rules) = (self.repo, self.args, report::rules(self.repo, patch)?);
        if patch.is_binary {
            return Ok((self.patched_binary(patch, old)?, Vec::new()));
        }
        let ignore = if args.has("ignore-whitespace") { Ignore::Amount } else { Ignore::Nothing };
        let placement = Placement {
            min_context: args.number("C")?.unwrap_or(usize::MAX),
            allows_bare: args.has("unidiff-zero"),
            allows_overlap: args.has("allow-overlap"),
            omits_additions: args.has("no-add"),
            ignore,
            fixes: self.fixes_space.then_some(&rules),
        };
        let (mut image, mut rejected) =
            (lines(old).into_iter().map(|line| (line.to_vec(), false)).collect(), Vec::new());
        for (number, fragment) in (1_usize..).zip(&patch.fragments) {
            let place = placement.apply(repo, &mut image, fragment)?;
            rejected.push(place.is_none());
            match place {
                Some((at, offset)) if offset != 0 && self.is_verbose => {
                    tell!(
                        repo,
                        "Hunk #",
                        number,
                        " succeeded at ",
                        at + 1,
                        " (offset ",
                        if args.has("reverse") { -offset } else { offset },
                        if offset.abs() == 1 { " line)." } else { " lines)." }
                    );
                }
                Some(_) => {}
                None => {
                    if self.is_verbose {
                        tell!(
                            repo,
                            "error: while searching for:\n",
                            fragment
                                .lines
                                .iter()
                                .filter(|line| line.0 != b'+')
                                .flat_map(|line| line.1.clone())
                                .collect::<Vec<_>>()
                        );
                    }
                    let error = Error::Failed(
                        1,
                        cat!(
                            "patch failed: ",
                            patch.names[0].as_deref().unwrap_or(patch.name()),
                            ":",
                            fragment.starts[0]
                        ),
                    );
                    if args.has("reject") {
                        repo.complain(&error)
                    } else {
                        return Err(error);
                    };
                }
            }
        }
        Ok((image.into_iter().flat_map(|line| line.0).collect(), rejected))
    }

    fn check(&mut self, patch: &Patch, all: &[Patch]) -> Result<Vec<bool>> {
        let (repo, [mut old, new]) = (self.repo, patch.names.each_ref().map(Option::as_deref));
        old.map(|old| check_path(old, Mode::Absent)).transpose()?;
        new.map(|new| check_path(new, patch.modes[1])).transpose()?;
        // A plain patch that only adds may be for a file that is not there yet.
        old.take_if(|old| {
            !patch.is_git
                && patch.fragments.iter().all(|fragment| fragment.starts[0] == 0)
                && self.load(old, patch).is_err()
        });
        // A new file that is already staged here can be merged, as added on both sides.
        let twin = new
            .filter(|new| self.args.has("3way") && old.is_none() && self.index.contains(new) && !is_leaving(new, all));
        if twin.is_some() {
            tell!(repo, "Performing three-way merge...");
        }
        let (found, before) = old.or(twin).map_or(Ok((Mode::File, Vec::new())), |old| self.load(old, patch))?;
        if let Some(new) = new.filter(|&new| Some(new) != old && twin.is_none()) {
            self.require_vacant(new, all)?;
        }
        if old.is_some() && patch.modes[0].exists() && patch.modes[0] != found {
            if !patch.modes[0].is_same_type(found) {
                fail!(1, old, ": wrong type");
            }
            tell!(repo, "warning: ", old, " has type ", found, ", expected ", patch.modes[0]);
        }
        let mode = if patch.modes[1].exists() && patch.modes[0] != patch.modes[1] { patch.modes[1] } else { found };
        let merges = self.args.has("3way")
            && old.or(twin).and(new).is_some()
            && mode != Mode::Submodule
            && !(patch.is_rename && patch.fragments.is_empty());
        let merged = merges
            .then(|| self.merged(patch, mode, &before).inspect_err(|error| _ = repo.complain(error)).ok())
            .flatten();
        if twin.is_some() && merged.is_none() {
            fail!(1, new, ": patch does not apply");
        }
        if self.args.has("3way") && merged.is_none() {
            tell!(repo, "Falling back to direct application...");
        }
        let direct =
            || self.patched(patch, &before).map(|(data, rejected)| (Outcome { mode, data, conflict: None }, rejected));
        let applied = merged.map_or_else(direct, |outcome| Ok((outcome, Vec::new()))).and_then(|applied| match new {
            None if !applied.0.data.is_empty() && !applied.1.contains(&true) => {
                fail!(1, "removal patch leaves file contents")
            }
            _ => Ok(applied),
        });
        let (outcome, rejected) = applied.map_err(|error| {
            Error::Failed(1, cat!(error.message(), "\nerror: ", old.or(new), ": patch does not apply"))
        })?;
        if let Some(old) = old.filter(|_| (new.is_none() && outcome.data.is_empty()) || patch.is_rename) {
            self.outcomes
                .entry(old.to_vec())
                .and_modify(|earlier| _ = earlier.take_if(|_| new.is_none()))
                .or_insert(None);
        }
        self.outcomes.extend(new.map(|new| (new.to_vec(), Some(outcome))));
        Ok(rejected)
    }

    fn write(&mut self) -> Result {
        let (repo, mut updates, touches_files) = (self.repo, Vec::new(), !self.args.has("cached"));
        for (path, _) in self.outcomes.iter().filter(|outcome| outcome.1.is_none()) {
            updates.extend(self.uses_index.then(|| Entry::new(path, Version::ABSENT)));
            touches_files.then(|| repo.remove_working(path)).transpose()?;
        }
        for (path, outcome) in std::mem::take(&mut self.outcomes) {
            let Some(Outcome { mode, data, conflict }) = outcome else { continue };
            let commit = data
                .strip_prefix(b"Subproject commit ")
                .and_then(|id| Id::parse(chomp(id)))
                .filter(|_| mode == Mode::Submodule);
            match conflict {
                Some(versions) => updates.extend(Index::conflict(&path, versions)),
                None if self.uses_index => updates.push(Entry::new(
                    &path,
                    Version { mode, id: commit.map_or_else(|| repo.store.write(Kind::Blob, &data), Ok)? },
                )),
                None if self.args.has("intent-to-add") && !self.index.contains(&path) => {
                    updates
                        .push(Entry { intent_to_add: true, ..Entry::new(&path, Version { mode, id: Id::EMPTY_BLOB }) });
                }
                None => {}
            }
            touches_files.then(|| repo.write_working(&path, mode, Rc::new(data), b"")).transpose()?;
        }
        self.index.update(updates);
        if self.uses_index || self.args.has("intent-to-add") { self.index.save(repo) } else { Ok(()) }
    }

    fn write_rejects(&self, patch: &Patch, rejected: &[bool]) -> Result {
        let (repo, count) = (self.repo, rejected.iter().filter(|&&is| is).count());
        if count == 0 {
            repo.report(&cat!(self.is_verbose.then(|| cat!("Applied patch ", title(repo, patch), " cleanly.\n"))));
            return Ok(());
        }
        tell!(repo, "Applying patch ", title(repo, patch), " with ", counted(count, "reject"), "...");
        let mut text = cat!("diff a/", patch.name(), " b/", patch.name(), "\t(rejected hunks)\n");
        for (number, (fragment, &is_rejected)) in (1_usize..).zip(patch.fragments.iter().zip(rejected)) {
            tell!(
                repo,
                if is_rejected {
                    cat!("Rejected hunk #", number, ".")
                } else {
                    cat!("Hunk #", number, " applied cleanly.")
                }
            );
            put!(text, is_rejected.then_some(&fragment.text));
        }
        repo.write_working(&cat!(patch.name(), ".rej"), Mode::File, Rc::new(text), b"").map(drop)
    }
}

/// The patches of `text` that the options select, with their paths as the work tree has them.
fn read(repo: &Repo, args: &Args, text: &[u8]) -> Result<Vec<Patch>> {
    let mut parser =
        Parser { repo, lines: lines(text), at: 0, strip: args.number("p")?, recounts: args.has("recount") };
    let (mut patches, mut is_empty) = (Vec::new(), true);
    while let Some(mut patch) = parser.next_patch()? {
        is_empty = false;
        let root = cat!(
            (!patch.is_git).then_some(&repo.prefix),
            args.value("directory").map(|directory| path::join(directory, b""))
        );
        patch.names.iter_mut().flatten().for_each(|name| *name = cat!(root, name));
        if args.has("reverse") {
            patch.reverse();
        }
        let filter = args
            .items
            .iter()
            .find(|item| matches!(item.name, "include" | "exclude") && fnmatch(item.bytes(), patch.name(), false));
        if patch.name().starts_with(&repo.prefix) && filter.map_or(!args.has("include"), |item| item.name == "include")
        {
            patches.push(patch);
        } else if args.has("verbose") {
            tell!(repo, "Skipped patch '", title(repo, &patch), "'.");
        }
    }
    if is_empty && !args.has("allow-empty") {
        fail!(128, "No valid patches in input (allow with \"--allow-empty\")");
    }
    if args.has("reverse") {
        patches.reverse();
    }
    Ok(patches)
}

/// Applies the patches of one file, and gives the status.
pub fn apply(repo: &Repo, args: &Args, source: &[u8], text: &[u8]) -> Result<u8> {
    let writes = args.has("apply") || !args.any("stat numstat summary check");
    let action = args
        .text("whitespace")
        .or_else(|| repo.config().text("apply.whitespace"))
        .unwrap_or_else(|| if writes { "warn" } else { "nowarn" }.to_owned());
    if !matches!(&*action, "nowarn" | "warn" | "fix" | "strip" | "error" | "error-all") {
        fail!(129, "unrecognized whitespace option '", action, "'");
    }
    let (patches, mut faults) = (read(repo, args, text)?, 0);
    patches
        .iter()
        .filter(|_| action != "nowarn")
        .try_for_each(|patch| report::faults(repo, source, patch, &mut faults))?;
    if action.starts_with("error") {
        report::fault_totals(repo, std::mem::take(&mut faults), &action)?;
    }
    let uses_index = args.any("index cached 3way");
    if let Some(option) = args.choice("index cached 3way intent-to-add").filter(|_| !repo.exists()) {
        fail!(128, "'--", option, "' outside a repository");
    }
    let index = if !uses_index && !args.has("intent-to-add") {
        Index::default()
    } else if writes {
        repo.lock_index()?
    } else {
        repo.index()?
    };
    let (is_verbose, fixes_space) =
        (args.any("verbose reject") && !args.has("quiet"), matches!(&*action, "fix" | "strip"));
    let mut application = Application { uses_index, is_verbose, fixes_space, ..Application::new(repo, args, index) };
    let mut status = 0;
    for patch in patches.iter().filter(|_| writes || args.has("check")) {
        repo.report(&cat!(is_verbose.then(|| cat!("Checking patch ", title(repo, patch), "...\n"))));
        let checked = application.check(patch, &patches).inspect_err(|error| {
            status = status.max(if args.has("quiet") { error.parts().1 } else { repo.complain(error) })
        });
        application.rejected.push(checked.unwrap_or_default());
    }
    if status > u8::from(args.has("reject")) {
        return Ok(status);
    }
    if writes {
        let conflicts: Vec<Vec<u8>> = application
            .outcomes
            .iter()
            .filter(|found| found.1.as_ref().is_some_and(|outcome| outcome.conflict.is_some()))
            .map(|found| found.0.clone())
            .collect();
        application.write()?;
        patches
            .iter()
            .zip(&application.rejected)
            .try_for_each(|(patch, rejected)| application.write_rejects(patch, rejected))?;
        conflicts.iter().for_each(|path| tell!(repo, "U ", path));
        status |= u8::from(!conflicts.is_empty() || application.rejected.concat().contains(&true));
    }
    if status == 0 {
        report::statistics(repo, args, &patches)?;
    }
    if status == 0 || args.has("3way") {
        report::fault_totals(repo, faults, &action)?;
    }
    Ok(status)
}

fn run(repo: &Repo, args: &Args) -> Result<u8> {
    args.exclusive("reject 3way")?;
    let files = args.operands();
    for file in files.iter().copied().chain(files.is_empty().then_some(&b"-"[..])) {
        let text = repo
            .read_input(file)
            .map_err(|errno| Error::Failed(128, cat!("can't open patch '", file, "': ", errno)))?;
        if let status @ 1.. = apply(repo, args, if file == b"-" { b"<stdin>" } else { file }, &text)? {
            return Ok(status);
        }
    }
    Ok(0)
}
