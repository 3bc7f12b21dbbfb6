//! Reads patches as strictly as git does.

use std::io::Read;

use sunaba_diff::patch::{GitLine, HunkHeader, Move, Remaining};

use super::stamp;
use crate::diff::patch::BASE85;
use crate::prelude::*;
use crate::text::unquote;

#[derive(Default)]
pub struct Fragment {
    /// Where it starts in the old and the new file, counting from 1.
    pub starts: [usize; 2],
    /// The sign, text and number in the patch of each line.
    pub lines: Vec<(u8, Vec<u8>, usize)>,
    /// As it was written.
    pub text: Vec<u8>,
}

#[derive(Default)]
pub struct Patch {
    /// The old and the new path. None for a file that is created or deleted.
    pub names: [Option<Vec<u8>>; 2],
    pub modes: [Mode; 2],
    /// The abbreviated ids of the `index` line.
    pub ids: [Vec<u8>; 2],
    pub is_copy: bool,
    pub is_rename: bool,
    pub similarity: usize,
    pub is_git: bool,
    pub is_binary: bool,
    /// Forwards and backwards: whether it is a delta, and its data.
    pub binary: Vec<(bool, Vec<u8>)>,
    pub fragments: Vec<Fragment>,
}

impl Patch {
    pub fn name(&self) -> &[u8] {
        self.names[1].as_deref().or(self.names[0].as_deref()).unwrap_or_default()
    }

    pub fn count(&self, sign: u8) -> usize {
        self.fragments.iter().flat_map(|fragment| &fragment.lines).filter(|line| line.0 == sign).count()
    }

    /// Whether the file that it was made from had CRLF line ends.
    pub fn has_crlf(&self) -> bool {
        self.fragments
            .iter()
            .flat_map(|fragment| &fragment.lines)
            .any(|line| line.0 != b'+' && line.1.ends_with(b"\r\n"))
    }

    pub fn reverse(&mut self) {
        self.names.swap(0, 1);
        self.modes.swap(0, 1);
        self.ids.swap(0, 1);
        // Binary data cannot be turned round. The patch has a second block for the way back, or there is none.
        self.binary = self.binary.drain(..).skip(1).collect();
        for fragment in &mut self.fragments {
            fragment.starts.swap(0, 1);
            fragment.lines.iter_mut().filter(|line| line.0 != b' ').for_each(|line| line.0 = b'+' + b'-' - line.0);
        }
    }
}

pub struct Parser<'a> {
    pub repo: &'a Repo,
    pub lines: Vec<&'a [u8]>,
    pub at: usize,
    /// How many leading directories to drop, if it was said.
    pub strip: Option<usize>,
    pub recounts: bool,
}

fn strip(name: &[u8], count: usize) -> Option<Vec<u8>> {
    name.splitn_str(count.saturating_add(1), "/")
        .nth(count)
        .filter(|rest| !rest.is_empty())
        .map(|rest| rest.replace("//", "/"))
}

/// The name on a `---`, `+++` or `rename` line.
fn written_name(text: &[u8]) -> Vec<u8> {
    unquote(text).map_or_else(|| text[..text.find_byteset(b"\t\r\n").unwrap_or(text.len())].to_vec(), |found| found.0)
}

impl<'a> Parser<'a> {
    fn line(&self, ahead: usize) -> &'a [u8] {
        self.lines.get(self.at + ahead).copied().unwrap_or_default()
    }

    fn corrupt(&self) -> Error {
        Error::Failed(128, cat!("corrupt patch at line ", self.at + 1))
    }

    /// The name that both halves of a `diff --git` line share.
    fn shared_name(&self, text: &[u8]) -> Option<Vec<u8>> {
        let count = self.strip.unwrap_or(1);
        if let Some((first, _)) = unquote(text) {
            return strip(&first, count);
        }
        // Names may have spaces and are not quoted for that, so each space is tried until the halves agree.
        text.find_iter(" ").take_while(|_| self.repo.process.check().is_ok()).find_map(|space| {
            strip(&text[..space], count).filter(|name| Some(name) == strip(&text[space + 1..], count).as_ref())
        })
    }

    fn git_header(&mut self, names: &[u8]) -> Result<Patch> {
        let (name, count) = (self.shared_name(names.trim_ascii_end()), self.strip.unwrap_or(1));
        let mut patch = Patch { names: [name.clone(), name], is_git: true, ..Patch::default() };
        loop {
            self.at += 1;
            let line = self.line(0).trim_ascii_end();
            let after = |start: &str| line.strip_prefix(start.as_bytes());
            let mode = |text: &[u8]| {
                Mode::parse(text)
                    .ok_or_else(|| Error::Failed(128, cat!("invalid mode on line ", self.at + 1, ": ", text)))
            };
            if let Some((side, text)) = after("--- ").map(|text| (0, text)).or(after("+++ ").map(|text| (1, text))) {
                patch.names[side] =
                    Some(written_name(text)).filter(|name| name != b"/dev/null").and_then(|name| strip(&name, count));
                continue;
            }
            match GitLine::parse(line) {
                Some(GitLine::Mode { side, digits, is_only_side }) => {
                    patch.modes[side] = mode(digits)?;
                    patch.names[1 - side].take_if(|_| is_only_side);
                }
                Some(GitLine::Moved { how, side, name }) => {
                    // These lines have no `a/` or `b/`, so there is one directory less to drop.
                    patch.names[side] = strip(&written_name(name), count.saturating_sub(1));
                    (patch.is_rename, patch.is_copy) = (how == Move::Rename, how == Move::Copy);
                }
                Some(GitLine::Similarity(percent)) => patch.similarity = percent,
                Some(GitLine::Index { ids, digits }) => {
                    patch.ids = ids.map(<[u8]>::to_vec);
                    patch.modes = digits.map(mode).transpose()?.map_or(patch.modes, |mode| [mode; 2]);
                }
                None if patch.names == [None, None] => fail!(
                    128,
                    "git diff header lacks filename information when removing ",
                    counted(count, "leading pathname component"),
                    " (line ",
                    self.at + 1,
                    ")"
                ),
                None => return Ok(patch),
            }
        }
    }

    fn plain_header(&mut self) -> Result<Patch> {
        let texts = [0, 1].map(|side| &self.line(side)[4..]);
        let mut written =
            texts.map(|text| Some(written_name(stamp::without_date(text))).filter(|name| name != b"/dev/null"));
        let count = self.strip.unwrap_or(usize::from(written.iter().flatten().any(|name| name.contains(&b'/'))));
        let [old, new] = written.each_ref().map(|name| strip(name.as_ref()?, count));
        // Of `file` and `file.new`, the shorter is meant.
        let name = old.clone().filter(|old| new.as_ref().is_none_or(|new| new.starts_with(old))).or(new);
        if name.is_none() {
            fail!(128, "unable to find filename in patch at line ", self.at + 1);
        }
        if let Some(side) = texts.iter().position(|text| stamp::is_epoch(text)).filter(|_| !written.contains(&None)) {
            written[side] = None;
        }
        self.at += 2;
        Ok(Patch { names: written.map(|written| written.and(name.clone())), ..Patch::default() })
    }

    fn fragment(&mut self) -> Result<Fragment> {
        let header = HunkHeader::parse(self.line(0)).ok().filter(|header| header.rest.starts_with(b" @@"));
        let HunkHeader { starts, counts, .. } = header.ok_or_else(|| self.corrupt())?;
        let (first, mut left) = (self.at, Remaining(counts));
        self.at += 1;
        if self.recounts {
            let body = || self.lines[self.at..].iter().take_while(|line| b" +-\\\n".contains(&line[0]));
            left.0 = [b'-', b'+'].map(|sign| body().filter(|line| [b' ', b'\n', sign].contains(&line[0])).count());
        }
        let mut fragment = Fragment { starts, ..Fragment::default() };
        while !left.is_done() || self.line(0).starts_with(b"\\ ") {
            let line = self.line(0);
            let (sign, text) = match line {
                // An empty line of context whose space was trimmed away. git accepts it.
                b"\n" => (b' ', line),
                [b'\\', b' ', ..] => (b'\\', line),
                [sign @ (b' ' | b'-' | b'+'), text @ ..] if line.ends_with(b"\n") => (*sign, text),
                _ => return Err(self.corrupt()),
            };
            left.take(sign).ok_or_else(|| self.corrupt())?;
            self.at += 1;
            match fragment.lines.last_mut() {
                Some(last) if sign == b'\\' => _ = last.1.pop_if(|byte| *byte == b'\n'),
                None if sign == b'\\' => {}
                _ => fragment.lines.push((sign, text.to_vec(), self.at)),
            }
        }
        if fragment.lines.iter().all(|line| line.0 == b' ') {
            return Err(self.corrupt());
        }
        fragment.text = self.lines[first..self.at].concat();
        Ok(fragment)
    }

    fn binary(&mut self) -> Option<Result<(bool, Vec<u8>)>> {
        let (method, size) =
            chomp(self.line(0)).split_once_str(" ").filter(|parts| matches!(parts.0, b"literal" | b"delta"))?;
        let mut decode = || {
            let (size, mut packed, mut data) = (number::<usize>(size)?, Vec::new(), Vec::new());
            self.at += 1;
            while let [length, digits @ ..] = chomp(self.line(0)) {
                // A line's first letter counts its bytes: A to Z for 1 to 26, a to z for 27 to 52. The rest is padding.
                let end = packed.len()
                    + usize::from(if length.is_ascii_uppercase() {
                        length - b'A' + 1
                    } else {
                        length.checked_sub(b'a' - 27)?
                    });
                for group in digits.chunks(5) {
                    packed.extend(
                        group
                            .iter()
                            .try_fold(0_u32, |sum, digit| {
                                sum.checked_mul(85)?.checked_add(BASE85.find_byte(*digit)? as u32)
                            })?
                            .to_be_bytes(),
                    );
                }
                packed.truncate(end);
                self.at += 1;
            }
            self.at += 1;
            // Deflate expands at most 1,032 times, so a larger size is false and nothing is reserved for it.
            self.repo.process.reserve(Some(size).filter(|size| size / 1032 <= packed.len())?).ok()?;
            flate2::read::ZlibDecoder::new(&packed[..])
                .take(size as u64 + 1)
                .read_to_end(&mut data)
                .ok()
                .filter(|&read| read == size)
                .map(|_| data)
        };
        Some(
            decode()
                .map(|data| (method == b"delta", data))
                .ok_or_else(|| Error::Failed(128, cat!("corrupt binary patch at line ", self.at + 1))),
        )
    }

    pub fn next_patch(&mut self) -> Result<Option<Patch>> {
        let mut patch = loop {
            match self.line(0) {
                [] => return Ok(None),
                line if line.starts_with(b"diff --git ") => break self.git_header(&line[11..])?,
                line if line.starts_with(b"--- ")
                    && self.line(1).starts_with(b"+++ ")
                    && self.line(2).starts_with(b"@@ -") =>
                {
                    break self.plain_header()?;
                }
                line if line.starts_with(b"@@ -") => {
                    fail!(128, "patch fragment without header at line ", self.at + 1, ": ", chomp(line))
                }
                _ => self.at += 1,
            }
        };
        while self.line(0).starts_with(b"@@ -") {
            patch.fragments.push(self.fragment()?);
        }
        if patch.fragments.is_empty() {
            patch.is_binary = self.line(0) == b"GIT binary patch\n" || self.line(0).starts_with(b"Binary files ");
            self.at += usize::from(patch.is_binary);
            while let Some(block) = self.binary().filter(|_| patch.is_binary) {
                patch.binary.push(block?);
            }
            if !patch.is_binary && patch.names[0] == patch.names[1] && patch.modes[0] == patch.modes[1] {
                fail!(128, "patch with only garbage at line ", self.at + 1);
            }
        }
        Ok(Some(patch))
    }
}
