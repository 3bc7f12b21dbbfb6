//! Unified diffs.

use std::io::Write;

use sunaba_diff::git::{Hunk, push_line};

use super::functions::Functions;
use super::options::DiffOptions;
use super::whitespace::Rules;
use super::{Edit, line_edits, without_common_tail};
use crate::color::paint;
use crate::prelude::*;

pub const BASE85: &[u8; 85] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
const NO_NEWLINE: &str = "\\ No newline at end of file";

fn binary_literal(data: &[u8]) -> Result<Vec<u8>> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::new(2));
    encoder.write_all(data)?;
    let mut out = cat!("literal ", data.len(), "\n");
    let mut packed = encoder.finish()?;
    // Level 2 here packs as zlib's fastest does. The second byte only says which level it was.
    packed[1] = 0x01;
    for line in packed.chunks(52) {
        out.push(if line.len() <= 26 { b'A' - 1 } else { b'a' - 27 } + line.len() as u8);
        for group in line.chunks(4) {
            let value = (0..4).fold(0, |value, at| value << 8 | u32::from(*group.get(at).unwrap_or(&0)));
            out.extend((0..5).rev().map(|power| BASE85[(value / 85_u32.pow(power) % 85) as usize]));
        }
        out.push(b'\n');
    }
    Ok(cat!(out, "\n"))
}

impl DiffOptions {
    fn is_ignorable(&self, edit: &Edit, old: &[&[u8]], new: &[&[u8]]) -> bool {
        let mut changed = old[edit.old.clone()].iter().chain(&new[edit.new.clone()]);
        let is_blank = |line: &&[u8]| {
            if self.lines.ignore == Default::default() { line.len() <= 1 } else { line.trim_ascii().is_empty() }
        };
        (self.ignores_blank_lines && changed.clone().all(is_blank))
            || changed.all(|line| self.ignored_lines.iter().any(|regex| regex.is_match(line).unwrap_or(false)))
    }

    /// Widens hunks to the functions that they touch, and joins those with no function's start between them.
    fn with_functions(&self, plain: Vec<Hunk>, old: &[&[u8]], new: &[&[u8]], functions: &Functions) -> Vec<Hunk> {
        let (starts, is_blank) =
            (|line: &&[u8]| functions.heading(line).is_some(), |line: &&[u8]| line.trim_ascii().is_empty());
        let mut hunks: Vec<Hunk> = Vec::new();
        for mut hunk in plain {
            let (first, last) = (hunk.edits[0].clone(), hunk.edits[hunk.edits.len() - 1].old.end);
            let next = old[last..].iter().position(starts).map(|distance| last + distance);
            let end = next
                .map_or(old.len(), |next| next - old[..next].iter().rev().take_while(|line| is_blank(line)).count());
            let more = end.saturating_sub(hunk.old.end);
            (hunk.old.end, hunk.new.end) = (hunk.old.end + more, new.len().min(hunk.new.end + more));

            let line = first.old.start.min(old.len().saturating_sub(1));
            let reaches = |before: &&mut Hunk| {
                line <= before.old.end + self.context || !old[before.old.end + 1..=line].iter().any(starts)
            };
            if let Some(before) = hunks.last_mut().filter(reaches) {
                (before.old.end, before.new.end) = (hunk.old.end, hunk.new.end);
                before.edits.append(&mut hunk.edits);
                continue;
            }
            // A whole function that is added at the end needs no other before it.
            if first.old.start < old.len() || !new[first.new.start..].iter().any(starts) {
                let mut start = old[..old.len().min(line + 1)].iter().rposition(starts).unwrap_or(0);
                start -= old[..start].iter().rev().take_while(|line| !is_blank(line) && !starts(line)).count();
                let more = hunk.old.start.saturating_sub(start);
                (hunk.old.start, hunk.new.start) = (hunk.old.start - more, hunk.new.start.saturating_sub(more));
            }
            hunks.push(hunk);
        }
        hunks
    }

    pub fn hunks(&self, repo: &Repo, old: &[&[u8]], new: &[&[u8]], functions: &Functions) -> Result<Vec<Hunk>> {
        let edits = line_edits(repo, old, new, self.lines)?;
        let mut is_shown: Vec<bool> = edits.iter().map(|edit| !self.is_ignorable(edit, old, new)).collect();
        // A change that is ignored still shows, if it lies in the context of another.
        for at in (1..edits.len()).chain((1..edits.len()).rev()) {
            if edits[at].old.start - edits[at - 1].old.end < self.context && is_shown[at] != is_shown[at - 1] {
                is_shown[at - 1..=at].fill(true);
            }
        }
        let context = |at: usize| is_shown[at].then_some((self.context, self.context));
        let hunks = sunaba_diff::git::hunks(&edits, [old.len(), new.len()], self.between_hunks, context);
        Ok(if self.whole_functions { self.with_functions(hunks, old, new, functions) } else { hunks })
    }

    pub fn lines_of(&self, out: &mut Vec<u8>, sign: char, lines: &[&[u8]], rules: Option<&Rules>) {
        let shown = self.signs[" -+".find(sign).unwrap_or(0)];
        for line in lines {
            match (&self.words, rules) {
                (Some(words), _) if words.style == "porcelain" => put!(*out, " ", chomp(line), "\n~\n"),
                (Some(_), _) => put!(*out, paint(self.is_colored && chomp(line) != b"", "", &chomp(line)), "\n"),
                (None, None) => push_line(out, shown, line),
                (None, Some(rules)) => {
                    let text = chomp(line).strip_suffix(b"\r").unwrap_or(chomp(line));
                    match sign {
                        '+' => put!(*out, paint(true, "32", &shown), rules.painted(chomp(line))),
                        _ => put!(
                            *out,
                            paint(true, if sign == '-' { "31" } else { "" }, &cat!(shown, text)),
                            chomp(line)[text.len()..]
                        ),
                    }
                    put!(*out, "\n", (!line.ends_with(b"\n")).then(|| cat!(paint(true, "", &NO_NEWLINE), "\n")));
                }
            }
        }
    }

    /// The hunks that lead from one text to another.
    pub fn hunk_text(&self, repo: &Repo, path: &[u8], old: &[u8], new: &[u8]) -> Result<Vec<u8>> {
        let (old, new) =
            if self.context == 0 && !self.whole_functions { without_common_tail(old, new) } else { (old, new) };
        let (old, new, functions) = (lines(old), lines(new), Functions::of(repo, path)?);
        let rules = self.is_colored.then(|| Rules::of(repo, path)).transpose()?;
        let (mut out, mut heading, mut searched) = (Vec::new(), None, 0);
        for hunk in self.hunks(repo, &old, &new, &functions)? {
            heading = old[searched.min(hunk.old.start)..hunk.old.start]
                .iter()
                .rev()
                .find_map(|line| functions.heading(line))
                .or(heading);
            searched = hunk.old.start;
            put!(out, paint(self.is_colored, "36", &hunk.title()));
            put!(
                out,
                heading.map(|text| cat!(paint(self.is_colored, "", &" "), paint(self.is_colored, "", &text))),
                "\n"
            );
            let mut at = hunk.new.start;
            for edit in hunk.edits {
                self.lines_of(&mut out, ' ', &new[at..edit.new.start], rules.as_ref());
                at = edit.new.end;
                if let Some(words) = &self.words {
                    words.write(repo, &mut out, &old[edit.old], &new[edit.new], self.is_colored)?;
                } else {
                    self.lines_of(&mut out, '-', &old[edit.old], rules.as_ref());
                    self.lines_of(&mut out, '+', &new[edit.new], rules.as_ref());
                }
            }
            self.lines_of(&mut out, ' ', &new[at..hunk.new.end], rules.as_ref());
        }
        Ok(out)
    }

    /// Both sides as text, by way of the `textconv` program if the path has one. Nothing if they are binary.
    fn as_texts(&self, repo: &Repo, path: &[u8], mut texts: [Rc<Vec<u8>>; 2]) -> Result<Option<[Rc<Vec<u8>>; 2]>> {
        let driver = repo
            .attributes_of(path)?
            .value("diff")
            .filter(|_| self.converts_text)
            .map(|name| format!("diff.{name}.textconv"));
        let Some(program) = driver.and_then(|key| repo.config().text(&key)) else {
            return Ok((self.as_text || !repo.is_binary_diff(path, &texts)?).then_some(texts));
        };
        for text in texts.iter_mut().filter(|text| !text.is_empty()) {
            let converted = repo.run_filter(program.as_bytes(), &[&repo.scratch_file(text)?.path], b"")?;
            *text = Rc::new(converted.ok_or_else(|| fatal!("unable to read files to diff"))?);
        }
        Ok(Some(texts))
    }

    /// What the program that is configured for a file makes of it, if there is one.
    fn external_patch(&self, repo: &Repo, change: &Change) -> Result<Option<Vec<u8>>> {
        let config = repo.config();
        let own = repo
            .attributes_of(&change.path)?
            .value("diff")
            .and_then(|name| config.get(&format!("diff.{name}.command")));
        let Some(program) = own.or(repo.env("GIT_EXTERNAL_DIFF")).or(config.get("diff.external")) else {
            return Ok(None);
        };
        let (mut words, mut files) = (vec![change.old_path().to_vec()], Vec::new());
        for (version, text) in [change.old, change.new].into_iter().zip(repo.both_contents(change)?) {
            let file = repo.scratch_file(&text)?;
            words.extend(match version.exists() {
                true => [file.path.clone(), cat!(version.id), cat!(version.mode)],
                false => [cat!("/dev/null"), cat!("."), cat!(".")],
            });
            files.push(file);
        }
        let output = repo.run_filter(program, &words.iter().map(Vec::as_slice).collect::<Vec<_>>(), b"")?;
        output.map(Some).ok_or_else(|| fatal!("external diff died, stopping at ", change.path))
    }

    pub fn file_patch(&self, repo: &Repo, change: &Change) -> Result<Vec<u8>> {
        let (Change { old, new, .. }, names) = (change, self.names(change));
        if change.status == b'U' {
            return Ok(cat!("* Unmerged path ", names[1], "\n"));
        }
        if let Some(text) = self.runs_external.then(|| self.external_patch(repo, change)).transpose()?.flatten() {
            return Ok(text);
        }
        let is_submodule = [old, new].iter().all(|side| matches!(side.mode, Mode::Submodule | Mode::Absent));
        if let Some(style) = self.submodules.as_ref().filter(|_| is_submodule) {
            return self.submodule_report(repo, change, style == "diff");
        }
        if change.status == b'T' {
            let halves = [(*old, Version::ABSENT), (Version::ABSENT, *new)].map(|(old, new)| Change {
                old,
                new,
                status: b'M',
                ..change.clone()
            });
            return Ok([self.file_patch(repo, &halves[0])?, self.file_patch(repo, &halves[1])?].concat());
        }
        let names = [0, 1].map(|side| if names[side] == b"/dev/null" { names[1 - side] } else { names[side] });
        let [first, second] = [0, 1]
            .map(|side| repo.quote(&cat!(self.prefixes[side], names[side].strip_prefix(b"/").unwrap_or(names[side]))));
        let mut head = vec![cat!("diff --git ", first, " ", second)];
        head.extend(
            self.remarks.get(&change.path).iter().flat_map(|text| text.lines()).map(|line| cat!("remerge ", line)),
        );
        match (old.mode, new.mode) {
            (Mode::Absent, mode) => head.push(cat!("new file mode ", mode)),
            (mode, Mode::Absent) => head.push(cat!("deleted file mode ", mode)),
            (from, to) if from != to => head.extend([cat!("old mode ", from), cat!("new mode ", to)]),
            _ => {}
        }
        if matches!(change.status, b'R' | b'C') {
            let verb = if change.status == b'R' { "rename" } else { "copy" };
            head.extend([
                cat!("similarity index ", change.similarity, "%"),
                cat!(verb, " from ", repo.quote(names[0])),
                cat!(verb, " to ", repo.quote(names[1])),
            ]);
        }
        let says_something = head.len() > 1;
        let mut body = Vec::new();
        if old.id != new.id || change.is_dirty {
            let data = repo.both_contents(change)?;
            let texts = self.as_texts(repo, &change.path, data.clone())?;
            let digits = if self.full_index || (self.binary && texts.is_none()) {
                Some(40)
            } else {
                self.abbrev.filter(|&digits| digits < 40)
            };
            if old.id != new.id {
                head.push(cat!(
                    "index ",
                    repo.abbreviate_to(old.id, digits)?,
                    "..",
                    repo.abbreviate_to(new.id, digits)?,
                    (old.mode == new.mode).then(|| cat!(" ", new.mode))
                ));
            }
            let [first, second] =
                [(first, old), (second, new)].map(|(name, side)| if side.exists() { name } else { cat!("/dev/null") });
            body = match texts {
                _ if self.omits_deleted && !new.exists() => Vec::new(),
                None if self.binary => cat!("GIT binary patch\n", binary_literal(&data[1])?, binary_literal(&data[0])?),
                None => cat!("Binary files ", first, " and ", second, " differ\n"),
                Some([old, new]) => match self.hunk_text(repo, &change.path, &old, &new)? {
                    hunks if hunks.is_empty() => hunks,
                    hunks => {
                        let label = |mark, name: &[u8]| {
                            cat!(
                                paint(self.is_colored, "1", &cat!(mark, name)),
                                name.contains(&b' ').then_some("\t"),
                                "\n"
                            )
                        };
                        cat!(label("--- ", &first), label("+++ ", &second), hunks)
                    }
                },
            };
        }
        let head = head
            .iter()
            .filter(|_| says_something || !body.is_empty())
            .flat_map(|line| cat!(paint(self.is_colored, "1", line), "\n"));
        Ok([head.collect(), body].concat())
    }

    /// The report of `--check`.
    pub fn check(&self, repo: &Repo, change: &Change) -> Result<Vec<u8>> {
        let (texts, name, mut out) = (repo.both_contents(change)?, self.names(change)[1], Vec::new());
        if change.status == b'U' || repo.is_binary_diff(&change.path, &texts[1..])? {
            return Ok(out);
        }
        let (old, new, rules) = (lines(&texts[0]), lines(&texts[1]), Rules::of(repo, &change.path)?);
        for at in line_edits(repo, &old, &new, Default::default())?.into_iter().flat_map(|edit| edit.new) {
            repo.process.check()?;
            let line = chomp(new[at]);
            if b"<=>|".iter().any(|&mark| line.starts_with(&[mark; 7]))
                && line.get(7).is_none_or(u8::is_ascii_whitespace)
            {
                put!(out, name, ":", at + 1, ": leftover conflict marker\n");
            }
            let faults = rules.faults(line);
            if !faults.is_empty() {
                let shown =
                    if self.is_colored { cat!(paint(true, "32", &"+"), rules.painted(line)) } else { cat!("+", line) };
                put!(out, name, ":", at + 1, ": ", faults, ".\n", shown, "\n");
            }
        }
        Ok(cat!(out, rules.new_blank_end(&old, &new).map(|at| cat!(name, ":", at + 1, ": new blank line at EOF.\n"))))
    }
}
