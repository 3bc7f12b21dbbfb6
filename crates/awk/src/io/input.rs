//! Cutting a stream into records.

use sunaba_process::{Errno, OpenOptions, Process, Reader, Stream};
use sunaba_text::regex::Regex;

use crate::runtime::Run;
use crate::runtime::split::find_nonempty;

/// What `RS` means.
pub(crate) enum Terminator {
    Byte(u8),
    BlankLines,
    /// With the length of its source, as a guess at how much input may yet extend a match.
    Regex(Regex, usize),
}

pub(crate) struct Input<'p> {
    reader: Reader<'p>,
    /// The bytes of the latest record, which stay buffered while the caller looks at them.
    lent: usize,
}

impl<'p> Input<'p> {
    pub fn new(process: &'p Process, stream: Stream) -> Self {
        Self { reader: process.reader(stream), lent: 0 }
    }

    pub fn open(process: &'p Process, name: &[u8]) -> Result<Self, Errno> {
        let stream = match name {
            b"-" | b"/dev/stdin" => process.stream(0)?,
            _ => process.open(name, &OpenOptions::READ)?,
        };
        if stream.metadata().is_ok_and(|file| file.is_dir()) {
            Err(Errno::EISDIR)
        } else {
            Ok(Self::new(process, stream))
        }
    }

    /// The next record, and the text that ended it.
    #[inline]
    pub fn next(&mut self, terminator: &Terminator) -> Run<Option<(&[u8], &[u8])>> {
        let lent = std::mem::take(&mut self.lent);
        match terminator {
            Terminator::Byte(byte) => {
                self.reader.consume(lent);
                let line = self.reader.next_line(*byte)?;
                Ok(line.map(|line| line.split_at(line.len() - usize::from(line.last() == Some(byte)))))
            }
            Terminator::BlankLines => {
                self.reader.consume(lent);
                self.paragraph()
            }
            Terminator::Regex(regex, lookahead) => {
                // One old byte is kept, so that `^` matches only at the start of the file.
                let context = lent.min(1);
                self.reader.consume(lent - context);
                self.until_match(regex, context, *lookahead)
            }
        }
    }

    /// Gives the buffered bytes from `start` to `end`, of which those from `cut` on are the terminator.
    fn lend(&mut self, start: usize, cut: usize, end: usize) -> Option<(&[u8], &[u8])> {
        self.lent = end;
        (end > start).then(|| self.reader.buffered()[start..end].split_at(cut - start))
    }

    fn paragraph(&mut self) -> Run<Option<(&[u8], &[u8])>> {
        while self.reader.fill()?.first() == Some(&b'\n') {
            self.reader.consume(1);
        }
        let mut searched = 0;
        let cut = loop {
            let buffered = self.reader.buffered();
            if let Some(offset) = memchr::memmem::find(&buffered[searched..], b"\n\n") {
                break searched + offset;
            }
            searched = buffered.len().saturating_sub(1);
            if !self.reader.read_more()? {
                let rest = self.reader.buffered();
                break rest.strip_suffix(b"\n").unwrap_or(rest).len();
            }
        };
        let mut end = cut;
        loop {
            end += self.reader.buffered()[end..].iter().take_while(|&&byte| byte == b'\n').count();
            if end < self.reader.buffered().len() || !self.reader.read_more()? {
                return Ok(self.lend(0, cut, end));
            }
        }
    }

    fn until_match(&mut self, regex: &Regex, start: usize, lookahead: usize) -> Run<Option<(&[u8], &[u8])>> {
        loop {
            let size = self.reader.buffered().len();
            let found = find_nonempty(regex, self.reader.buffered(), start)?;
            let is_final =
                found.as_ref().is_some_and(|found| regex.as_literal().is_some() || found.end + lookahead < size);
            if is_final || !self.reader.read_more()? {
                let found = found.unwrap_or(size..size);
                return Ok(self.lend(start, found.start, found.end));
            }
            // Each search starts over, so a long record must double between them.
            while size > 4096 && self.reader.buffered().len() < 2 * size && self.reader.read_more()? {}
        }
    }
}
