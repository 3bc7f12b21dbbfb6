//! Patching one file: choosing it, trying each hunk, and reporting.

use std::fmt::Display;

use bstr::ByteSlice;
use sunaba_diff::patch::Move;
use sunaba_process::{Failure, Outcome, Process};
use sunaba_text::quote::if_needed as quoted;
use sunaba_vfs::{Metadata, path};

use super::apply::Editor;
use super::header::{Header, Presence};
use super::hunk::{Format, Hunk};
use super::read::Source;
use super::store::{Store, failed, is_inside};
use super::{ReadOnly, Settings, fatal};

pub(super) struct Job<'a> {
    process: &'a Process,
    settings: &'a Settings<'a>,
    header: Header<'a>,
    reverse: bool,
    /// Whether the hunks are only read, not tried.
    skipping: bool,
    /// Whether a hunk did not fit exactly.
    mismatch: bool,
    hunks: usize,
    failures: usize,
    rejects: Vec<u8>,
}

/// The file that is read, and the one that is written.
struct Target {
    from: Vec<u8>,
    to: Vec<u8>,
}

impl<'a> Job<'a> {
    pub fn new(process: &'a Process, settings: &'a Settings<'a>, header: Header<'a>) -> Self {
        let (reverse, rejects) = (settings.reverse, Vec::new());
        Self { process, settings, header, reverse, skipping: false, mismatch: false, hunks: 0, failures: 0, rejects }
    }

    fn say(&self, text: impl Display) -> Result<(), Failure> {
        self.settings.say(self.process, text)
    }

    /// Says what `--quiet` hides.
    fn remark(&self, text: impl Display) -> Result<(), Failure> {
        if self.settings.quiet { Ok(()) } else { self.say(text) }
    }

    fn skip(&mut self, why: impl Display) -> Result<(), Failure> {
        self.skipping = true;
        self.say(why)
    }

    fn stat(&self, name: &[u8]) -> Option<Metadata> {
        self.process.fs().symlink_metadata(name).ok()
    }

    /// The old and the new side's entries, in the direction in which the patch is applied.
    fn directed<T>(&self, [old, new]: [T; 2]) -> [T; 2] {
        if self.reverse { [new, old] } else { [old, new] }
    }

    /// `start` is the line of the patch at which the search for this header began.
    pub fn run(mut self, source: &mut Source<'a>, start: usize, store: &mut Store) -> Outcome {
        let settings = self.settings;
        if self.header.opens_commit {
            store.finish_renames()?;
            store.before_commit.clear();
        }
        let target = self.choose()?;
        if target.as_ref().is_some_and(|target| store.is_awaited(&target.to)) {
            store.finish_renames()?;
        }
        self.introduce(source, start, target.is_some())?;
        let tried = !self.skipping;
        let mut text = Vec::new();
        if let Some(target) = target.as_ref().filter(|_| !self.skipping) {
            text = self.open(target)?;
            self.check_version(&text)?;
            // A git copy starts from the file as it was before this commit, which may already have patched it.
            if self.header.movement == Some(Move::Copy) {
                text = store.before_commit.get(&target.from).cloned().unwrap_or(text);
            } else if self.header.git {
                store.before_commit.insert(target.from.clone(), text.clone());
            }
        }
        let mut editor = Editor::new(self.process, &text, settings.loose)?;
        // The hunks of a skipped patch are read too, to count them and to reach the next header.
        while let Some(format) = self.header.format {
            let hunk = source.hunk(format);
            if std::mem::take(&mut source.cut_short) {
                self.say("patch unexpectedly ends in middle of line\n")?;
            }
            let Some(hunk) = hunk? else { break };
            self.process.check()?;
            self.try_hunk(hunk, format, &mut editor, text.is_empty())?;
        }
        let result = editor.finish();
        let mut status = u8::from(self.failures > 0 || self.skipping);
        if let Some(target) = target.as_ref().filter(|_| !self.skipping) {
            status |= self.save(target, &text, &result, store)?;
        }
        if self.failures > 0 {
            let (plural, fate) =
                (if self.hunks == 1 { "" } else { "s" }, if self.skipping { "ignored" } else { "FAILED" });
            self.say(format_args!("{} out of {} hunk{plural} {fate}", self.failures, self.hunks))?;
            if let Some(target) = target.filter(|_| tried && !settings.dry_run && settings.reject_file != Some(b"-")) {
                let usual = [settings.output.unwrap_or(&target.to), b".rej"].concat();
                let name = settings.reject_file.unwrap_or(&usual);
                self.say(format_args!(" -- saving rejects to file {}", quoted(name)))?;
                if name == usual { store.reject(name, &self.rejects) } else { store.collect(name, &self.rejects) }?;
            }
            self.say("\n")?;
        }
        Ok(status)
    }

    /// Picks the file among the names in the header.
    fn choose(&mut self) -> Result<Option<Target>, Failure> {
        if let Some(file) = self.settings.file {
            self.check_direction(file)?;
            return Ok(Some(Target { from: file.to_vec(), to: file.to_vec() }));
        }
        let given =
            if self.header.names[..2] == [None, None] { &self.header.names[2..] } else { &self.header.names[..2] };
        let mut names: Vec<Vec<u8>> = Vec::new();
        let mut refused = None;
        for name in given.iter().flatten() {
            let leaves = path::is_absolute(name) || path::components(name).any(|part| part == b"..");
            // GNU patch trusts such names when it runs in `/`, where nothing is outside the working directory.
            if !leaves || self.process.cwd() == b"/" {
                names.push(name.clone());
            } else if refused.replace(name) != Some(name) {
                self.say(format_args!("Ignoring potentially dangerous file name {}\n", quoted(name)))?;
            }
        }
        let target = if self.header.movement.is_some() {
            let Ok(both) = <[_; 2]>::try_from(names) else {
                return self.skip("Cannot rename or copy a file without two valid file names\n").map(|()| None);
            };
            let [from, to] = self.directed(both);
            (self.stat(&from).is_some() || self.stat(&to).is_some()).then_some(Target { from, to })
        } else {
            let rank = |name: &&Vec<u8>| (path::components(name).count(), path::basename(name).len(), name.len());
            let mut name = names.iter().filter(|name| self.stat(name).is_some()).min_by_key(rank);
            if let Some(tried) = name.or(names.last())
                && self.check_direction(tried)?
            {
                name = Some(tried);
            }
            if name.is_none() && self.directed(self.header.presence)[0] != Presence::Filled {
                name = names.iter().min_by_key(|name| (self.stat(path::dirname(name)).is_none(), rank(name)));
            }
            name.map(|name| Target { from: name.clone(), to: name.clone() })
        };
        let outside =
            target.iter().flat_map(|target| [&target.from, &target.to]).find(|name| !is_inside(self.process, name));
        if let Some(name) = outside {
            return self.skip(format_args!("Invalid file name {} -- skipping patch\n", quoted(name))).map(|()| None);
        }
        Ok(target)
    }

    /// Notices a patch that would create what exists, or delete what does not. Returns whether it is one.
    fn check_direction(&mut self, name: &[u8]) -> Result<bool, Failure> {
        let [before, after] = self.directed(self.header.presence);
        let (verb, state) = match self.stat(name).map(|metadata| metadata.size) {
            None if after != Presence::Filled && (before, after) != (Presence::Absent, Presence::Empty) => {
                ("delete", "does not exist")
            }
            Some(0) if after != Presence::Filled && (before, after) != (Presence::Empty, Presence::Absent) => {
                ("empty out", "is already empty")
            }
            Some(1..) if before == Presence::Absent => ("create", "already exists"),
            _ => return Ok(false),
        };
        let when = if self.reverse { ", when reversed," } else { "" };
        self.offer_reversal(format_args!(
            "The next patch{when} would {verb} the file {},\nwhich {state}!",
            quoted(name)
        ))?;
        Ok(true)
    }

    fn check_version(&self, text: &[u8]) -> Result<(), Failure> {
        let is_missing =
            |wanted: &&Vec<u8>| !self.skipping && !text.split(u8::is_ascii_whitespace).any(|word| word == *wanted);
        let Some(wanted) = self.header.prerequisite.as_ref().filter(is_missing) else { return Ok(()) };
        let doubt = format!("file doesn't appear to be the {} version", quoted(wanted));
        if self.settings.force {
            self.remark(format_args!("Warning: this {doubt} -- patching anyway.\n"))
        } else if self.settings.batch {
            Err(fatal(format_args!("This {doubt} -- aborting.")))
        } else {
            self.say(format_args!("This {doubt} -- patch anyway? [n] \n")).and(Err(fatal("aborted")))
        }
    }

    /// Turns the patch round, skips it or goes on, as the options say.
    fn offer_reversal(&mut self, reason: impl Display) -> Result<(), Failure> {
        let settings = self.settings;
        if settings.forward {
            self.skip(format_args!("{reason}  Skipping patch.\n"))
        } else if settings.force {
            self.remark(format_args!("{reason}  Applying it anyway.\n"))
        } else if settings.batch {
            self.reverse = !self.reverse;
            self.say(format_args!("{reason}  {} -R.\n", if self.reverse { "Assuming" } else { "Ignoring" }))
        } else {
            let question = if self.reverse { "Ignore" } else { "Assume" };
            // Nobody is asked: GNU patch's questions are printed, and their default answers taken.
            self.skip(format_args!("{reason}  {question} -R? [n] \nApply anyway? [n] \n"))?;
            self.remark("Skipping patch.\n")
        }
    }

    /// Describes the patch, and says so if it names no file that is there.
    fn introduce(&mut self, source: &Source, start: usize, found: bool) -> Result<(), Failure> {
        let (settings, format) = (self.settings, self.header.format);
        if settings.verbose {
            let kind = match format {
                Some(Format::Context) => "new-style context",
                Some(Format::Normal) => "normal",
                _ => "unified",
            };
            let opening = if start == 0 { "  Looks" } else { "  The next patch looks" };
            self.say(format_args!("Hmm...{opening} like a {kind} diff to me...\n"))?;
        }
        if source.indent > 0 {
            self.remark(format_args!(
                "(Patch is indented {} space{}.)\n",
                source.indent,
                if source.indent == 1 { "" } else { "s" }
            ))?;
        }
        if source.strip_cr {
            self.remark("(Stripping trailing CRs from patch; use --binary to disable.)\n")?;
        }
        let lost = !found && !self.skipping;
        if lost {
            self.remark(format_args!(
                "can't find file to patch at input line {}\n",
                source.lines.len().min(source.at + 1)
            ))?;
            if format != Some(Format::Normal) {
                let mistake = if settings.strip.is_some() { "used the wrong" } else { "should have used the" };
                self.remark(format_args!("Perhaps you {mistake} -p or --strip option?\n"))?;
            }
        }
        if (lost || settings.verbose) && start < source.at {
            const RULE: &str = "--------------------------\n";
            self.say(format_args!("The text leading up to this was:\n{RULE}"))?;
            source.lines[start..source.at].iter().try_for_each(|line| self.say(format_args!("|{}", line.as_bstr())))?;
            self.say(RULE)?;
        }
        if lost && (settings.force || settings.batch) {
            self.skip("No file to patch.  Skipping patch.\n")?;
        } else if lost {
            self.skip("File to patch: \nSkip this patch? [y] \n")?;
            self.remark("Skipping patch.\n")?;
        }
        Ok(())
    }

    /// The text to patch, unless the file is refused.
    fn open(&mut self, Target { from, to }: &Target) -> Result<Vec<u8>, Failure> {
        let settings = self.settings;
        let moved_already = from != to && self.stat(from).is_none();
        let input = if moved_already { to } else { from };
        let (metadata, name, link) = (self.stat(input), quoted(input), self.header.is_symlink());
        if self.header.binary {
            self.skip(format_args!("File {name}: git binary diffs are not supported.\n"))?;
        } else if metadata
            .as_ref()
            .is_some_and(|metadata| if link { !metadata.is_symlink() } else { !metadata.is_file() })
        {
            let kind = if link { "symbolic link" } else { "regular file" };
            self.skip(format_args!("File {name} is not a {kind} -- refusing to patch\n"))?;
        } else if metadata.as_ref().is_some_and(|metadata| metadata.mode & 0o200 == 0) && settings.output.is_none() {
            match settings.read_only {
                ReadOnly::Ignore => {}
                ReadOnly::Warn => self.say(format_args!("File {name} is read-only; trying to patch anyway\n"))?,
                ReadOnly::Fail => self.skip(format_args!("File {name} is read-only; refusing to patch\n"))?,
            }
        }
        if self.skipping {
            return Ok(Vec::new());
        }
        let output = settings.output.unwrap_or(to);
        let origin = match self.header.movement {
            _ if output == from => String::new(),
            Some(Move::Rename) => {
                format!(" ({}renamed from {})", if moved_already { "already " } else { "" }, quoted(from))
            }
            Some(Move::Copy) => format!(" (copied from {})", quoted(from)),
            None => format!(" (read from {name})"),
        };
        let (verb, kind) =
            (if settings.dry_run { "checking" } else { "patching" }, if link { "symbolic link" } else { "file" });
        self.remark(format_args!("{verb} {kind} {}{origin}\n", quoted(output)))?;
        if settings.verbose {
            self.say("Using Plan A...\n")?;
        }
        match metadata {
            None => Ok(Vec::new()),
            Some(_) if link => self.process.fs().read_link(input),
            Some(_) => self.process.read_file(input),
        }
        .map_err(failed("open file", input))
    }

    /// Where the hunk fits, with how much fuzz. The first hunk also shows whether the patch is the wrong way round.
    fn locate(&mut self, hunk: &mut Hunk, editor: &mut Editor) -> Result<Option<(usize, usize)>, Failure> {
        let [before, after] = hunk.context();
        for fuzz in 0..=self.settings.fuzz.min(before.max(after)) {
            if let Some(place) = editor.locate(hunk, fuzz)? {
                self.mismatch |= editor.offset != 0;
                return Ok(Some((place, fuzz)));
            }
            self.mismatch = true;
            if self.hunks == 1 && !self.settings.force && self.reverse == self.settings.reverse {
                hunk.reverse();
                if let Some(place) = editor.locate(hunk, fuzz)? {
                    let kind = if self.reverse { "Unreversed" } else { "Reversed (or previously applied)" };
                    self.offer_reversal(format_args!("{kind} patch detected!"))?;
                    if !self.skipping {
                        return Ok(Some((place, fuzz)));
                    }
                }
                hunk.reverse();
            }
            if self.skipping {
                break;
            }
        }
        Ok(None)
    }

    fn try_hunk(&mut self, mut hunk: Hunk, format: Format, editor: &mut Editor, empty: bool) -> Result<(), Failure> {
        self.hunks += 1;
        if self.reverse {
            hunk.reverse();
        }
        let found = if self.skipping { None } else { self.locate(&mut hunk, editor)? };
        let number = self.hunks;
        let line = found.map_or(hunk.starts[0], |(place, _)| place as isize) + editor.growth + 1;
        let creates = self.directed(self.header.presence)[0] == Presence::Absent;
        if let Some((place, fuzz)) = found.filter(|&(place, _)| place > 0 || empty || !creates) {
            if editor.apply(&hunk, place) {
                let fuzz = if fuzz > 0 { format!(" with fuzz {fuzz}") } else { String::new() };
                let offset = match editor.offset {
                    0 => String::new(),
                    1 => " (offset 1 line)".to_owned(),
                    lines => format!(" (offset {lines} lines)"),
                };
                if self.settings.verbose || !fuzz.is_empty() || !offset.is_empty() {
                    self.remark(format_args!("Hunk #{number} succeeded at {line}{fuzz}{offset}.\n"))?;
                }
                return Ok(());
            }
            self.say("misordered hunks! output would be garbled\n")?;
        }
        self.reject(&hunk, format, editor.growth);
        if !self.skipping {
            let cause = if editor.line_ends_differ(&hunk, line - 1) { " (different line endings)" } else { "" };
            self.remark(format_args!("Hunk #{number} FAILED at {line}{cause}.\n"))?;
        } else if self.settings.verbose {
            self.say(format_args!("Hunk #{number} ignored at {line}.\n"))?;
        }
        Ok(())
    }

    fn reject(&mut self, hunk: &Hunk, source: Format, shift: isize) {
        let format = self.settings.reject_format.unwrap_or(source);
        if self.failures == 0 {
            let marks = if format == Format::Unified { [b"--- ", b"+++ "] } else { [b"*** ", b"--- "] };
            for (mark, side) in marks.into_iter().zip(self.directed([0, 1])) {
                let name = self.header.names[side].as_deref();
                let stamp = name.map_or(&[][..], |_| self.header.stamps[side]);
                self.rejects.extend([mark, name.unwrap_or(b"/dev/null"), stamp, b"\n"].concat());
            }
        }
        self.failures += 1;
        hunk.write(&mut self.rejects, format, source, shift);
    }

    fn save(&self, Target { from, to }: &Target, original: &[u8], result: &[u8], store: &mut Store) -> Outcome {
        let settings = self.settings;
        let deletes = self.directed(self.header.presence)[1] == Presence::Absent && settings.output.is_none();
        let kept = deletes && !result.is_empty();
        if kept {
            self.remark(format_args!("Not deleting file {} as content differs from patch\n", quoted(to)))?;
        }
        if settings.dry_run {
            return Ok(kept.into());
        }
        if let Some(output) = settings.output {
            return store.collect(output, result).map(|()| 0);
        }
        let mode = self.stat(from).filter(Metadata::is_file).map(|metadata| metadata.mode);
        if settings.backup || settings.backup_mismatch && (self.mismatch || self.failures > 0 || kept) {
            store.back_up(to, original, mode)?;
        }
        let [old_mode, new_mode] = self.directed(self.header.modes);
        let new_mode = new_mode.filter(|_| old_mode != new_mode);
        if result.is_empty() && (deletes || settings.remove_empty) {
            store.remove(to)?;
        } else if self.header.is_symlink() {
            store.link(to, result)?;
        } else if self.header.movement == Some(Move::Rename)
            && from != to
            && [from, to].iter().all(|name| self.stat(name).is_some())
        {
            // The file in the way may itself be renamed later in the commit, as when two files swap names.
            store.rename_later(from, to, result, new_mode.or(mode));
            return Ok(kept.into());
        } else if self.failures < self.hunks || self.hunks == 0 || new_mode.is_some() || from != to {
            store.write(to, result, new_mode.or(mode.filter(|_| from != to)))?;
        }
        if self.header.movement == Some(Move::Rename) && from != to {
            store.remove(from)?;
        }
        Ok(kept.into())
    }
}
