//! Finds the next file's part in a patch, and reads what precedes its hunks.

use bstr::ByteSlice;
use sunaba_diff::patch::{GitLine, Move, pair, unquote};
use sunaba_process::{Errno, Process};
use sunaba_text::number;

use super::hunk::Format;
use super::read::{Source, normal_command, unindent};
use crate::date::Clock;
use crate::diff::is_space;

/// What a patch says of its old or new file.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Presence {
    #[default]
    Filled,
    Empty,
    Absent,
}

#[derive(Default)]
pub(super) struct Header<'a> {
    /// Nothing for a part from git that has no hunks.
    pub format: Option<Format>,
    /// The old name, the new name and the one after `Index:`, stripped as `-p` says.
    pub names: [Option<Vec<u8>>; 3],
    /// What follows each name.
    pub stamps: [&'a [u8]; 2],
    pub presence: [Presence; 2],
    pub modes: [Option<u32>; 2],
    pub movement: Option<Move>,
    pub git: bool,
    pub binary: bool,
    /// The word after `Prereq:`, which the file must have.
    pub prerequisite: Option<Vec<u8>>,
    /// Whether it is the first of a commit in a mailed series.
    pub opens_commit: bool,
    /// The line of a hunk that was passed over because nothing says which file it is for.
    pub stray_hunk: Option<usize>,
}

/// The id that git gives to an empty file.
const EMPTY_BLOB: &[u8] = b"e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";
/// `diff -N` dates a missing file at the epoch, in some time zone.
const EPOCH_SECONDS: std::ops::Range<i64> = -25 * 3600..26 * 3600;

impl<'a> Header<'a> {
    /// Reads up to the next hunk. With `named`, the file is known, so hunks need no header.
    pub fn read(process: &Process, source: &mut Source<'a>, strip: Option<usize>, named: bool) -> Result<Self, Errno> {
        let mut header = Self::default();
        let (mut named, mut dated_absent, mut crlf) = (named, [false; 2], false);
        let (mut after_stars, mut mailed) = (false, false);
        while let Some(raw) = source.lines.get(source.at).filter(|line| line.ends_with(b"\n")) {
            process.check()?;
            let (indent, line) = unindent(raw, usize::MAX);
            let next = source.lines.get(source.at + 1).map_or(&[][..], |next| unindent(next, indent).1);
            let starts_empty = |range: Option<&[u8]>| range.and_then(pair).is_some_and(|(first, ..)| first == 0);
            let found = if let Some(ranges) = line.strip_prefix(b"@@ -") {
                let new = ranges.split_once_str("+").map(|(_, new)| new);
                Some((Format::Unified, [starts_empty(Some(ranges)), starts_empty(new)]))
            } else if line.starts_with(b"********") && next.starts_with(b"*** ") {
                let new =
                    source.lines[source.at..].iter().find_map(|line| unindent(line, indent).1.strip_prefix(b"--- "));
                crlf = next.ends_with(b"\r\n");
                Some((Format::Context, [starts_empty(next.get(4..)), starts_empty(new)]))
            } else if normal_command(line).is_some() && matches!(next, [b'<' | b'>', b' ' | b'\t' | b'\n', ..]) {
                crlf = line.ends_with(b"\r\n");
                Some((Format::Normal, [false; 2]))
            } else {
                None
            };
            if let Some((format, empty)) = found {
                if named {
                    for side in (0..2).filter(|&side| empty[side]) {
                        let absent = dated_absent[side] || header.presence[side] == Presence::Absent;
                        header.presence[side] = if absent { Presence::Absent } else { Presence::Empty };
                    }
                    (header.format, source.indent, source.strip_cr) = (Some(format), indent, crlf);
                    return Ok(header);
                }
                header.stray_hunk.get_or_insert(source.at + 1);
            }
            let side = match line.get(..4) {
                Some(b"*** ") => Some(0),
                Some(b"--- ") => Some(usize::from(after_stars && !next.starts_with(b"+++ "))),
                Some(b"+++ ") => Some(1),
                _ => None,
            };
            after_stars = line.starts_with(b"*** ");
            mailed |= line.starts_with(b"From ");
            if let Some(side) = side {
                let (name, stamp) = split_name(&line[4..]);
                let time = Some(stamp.trim_ascii()).filter(|stamp| stamp.contains_str("19"));
                let time = time.and_then(|time| Clock::new(process).parse(time));
                dated_absent[side] =
                    name == b"/dev/null" || time.is_some_and(|time| EPOCH_SECONDS.contains(&time.seconds));
                if name != b"/dev/null" || !header.git {
                    (header.names[side], header.stamps[side]) = (stripped(&name, strip), stamp);
                }
                (named, crlf) = (true, line.ends_with(b"\r\n"));
            } else if let Some(name) = line.strip_prefix(b"Index:") {
                (header.names[2], named) = (stripped(name.trim_ascii(), strip), true);
            } else if let Some(words) = line.strip_prefix(b"Prereq:") {
                header.prerequisite =
                    words.split(u8::is_ascii_whitespace).find(|word| !word.is_empty()).map(Into::into);
            } else if let Some(names) = line.strip_prefix(b"diff --git ") {
                if header.git {
                    break;
                }
                let [old, new] = git_names(names.trim_ascii()).map(|name| stripped(&name, strip));
                header = Self { git: true, names: [old, new, None], stray_hunk: header.stray_hunk, ..Self::default() };
                (named, header.opens_commit) = (true, mailed);
            } else if header.git {
                header.read_git_line(line.trim_ascii_end());
            }
            source.at += 1;
        }
        (source.indent, source.strip_cr) = (0, false);
        Ok(header)
    }

    fn read_git_line(&mut self, line: &[u8]) {
        let mode = |digits| Some(number::digits(digits, 8, 6).0 as u32);
        match GitLine::parse(line) {
            Some(GitLine::Mode { side, digits, is_only_side }) => {
                self.modes[side] = mode(digits);
                if is_only_side {
                    self.presence[1 - side] = Presence::Absent;
                }
            }
            Some(GitLine::Index { ids, digits }) => {
                for (presence, id) in self.presence.iter_mut().zip(ids).filter(|(_, id)| !id.is_empty()) {
                    if EMPTY_BLOB.starts_with(id) {
                        *presence = Presence::Empty;
                    } else if id.iter().all(|&digit| digit == b'0') {
                        *presence = Presence::Absent;
                    }
                }
                self.modes = digits.map_or(self.modes, |digits| [mode(digits); 2]);
            }
            Some(GitLine::Moved { how, side: 0, .. }) => self.movement = Some(how),
            _ => self.binary |= line == b"GIT binary patch",
        }
    }

    pub fn is_symlink(&self) -> bool {
        self.modes.iter().flatten().any(|mode| mode & 0o170_000 == 0o120_000)
    }
}

/// A file name, quoted or not, and what follows it. A bare name may hold spaces only if a tab ends it.
fn split_name(text: &[u8]) -> (Vec<u8>, &[u8]) {
    let text = text.trim_ascii_start();
    let text = text.strip_suffix(b"\r\n").or(text.strip_suffix(b"\n")).unwrap_or(text);
    if let Some(found) = unquote(text) {
        return found;
    }
    let end = text.find_byte(b'\t').or_else(|| text.iter().position(|&byte| is_space(byte))).unwrap_or(text.len());
    let name = text[..end].trim_ascii_end();
    (name.to_vec(), &text[name.len()..])
}

/// The two names after `diff --git`, which does not quote spaces.
fn git_names(text: &[u8]) -> [Vec<u8>; 2] {
    if let Some(at) = text.find(" b/").filter(|_| !text.contains(&b'"')) {
        return [text[..at].to_vec(), text[at + 1..].to_vec()];
    }
    let (old, rest) = split_name(text);
    [old, split_name(rest).0]
}

/// `name` without its first `strip` folders, or without any. Nothing if it has too few.
fn stripped(mut name: &[u8], strip: Option<usize>) -> Option<Vec<u8>> {
    if name == b"/dev/null" {
        return None;
    }
    for _ in 0..strip.unwrap_or(usize::MAX) {
        match name.split_once_str("/") {
            Some((_, rest)) => name = rest.trim_start_with(|character| character == '/'),
            None if strip.is_none() => break,
            None => return None,
        }
    }
    (!name.is_empty()).then(|| name.to_vec())
}
