//! Buffered input, by line or by block, without copying.

use std::io::{self, SeekFrom};
use std::task::{Poll, Waker};

use sunaba_text::scan;

use crate::{Errno, Process, Stream};

/// The buffer starts small, because most inputs are, and grows while reads fill it.
const FIRST_SIZE: usize = 512;
const FULL_SIZE: usize = 128 << 10;
/// Clearing and filling more than this at once would keep a kill waiting.
const LARGEST_STEP: usize = 4 << 20;

/// A buffered stream. What it returns is borrowed from its buffer until the next call.
///
/// Before it waits for input it flushes the process's standard output, so that pipelines stream.
pub struct Reader<'p> {
    process: &'p Process,
    stream: Stream,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    ended: bool,
    read_limit: Option<u8>,
}

impl<'p> Reader<'p> {
    pub(crate) fn new(process: &'p Process, stream: Stream) -> Self {
        Self { process, stream, buffer: Vec::new(), start: 0, end: 0, ended: false, read_limit: None }
    }

    /// Makes each read stop after `delimiter`, which leaves the rest of a pipe to the next command.
    pub fn read_no_further_than(&mut self, delimiter: u8) {
        self.read_limit = Some(delimiter);
    }

    /// The stream underneath.
    pub fn stream(&self) -> &Stream {
        &self.stream
    }

    /// What has been read and not consumed.
    #[inline]
    pub fn buffered(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    /// Drops `count` buffered bytes.
    #[inline]
    pub fn consume(&mut self, count: usize) {
        self.start = (self.start + count).min(self.end);
    }

    /// Reads once more, keeping what is buffered. Returns false at the end of input, and from then on.
    pub fn read_more(&mut self) -> Result<bool, Errno> {
        if self.ended {
            return Ok(false);
        }
        self.make_room()?;
        let (process, file, space) = (self.process, self.stream.handle(), &mut self.buffer[self.end..]);
        let mut poll = |waker: &Waker| match self.read_limit {
            Some(delimiter) => file.poll_read_until(delimiter, space, waker),
            None => file.poll_read(space, waker),
        };
        let count = process.task.wait(|waker| match poll(waker) {
            Poll::Pending if !process.unflushed.try_borrow().is_ok_and(|output| output.is_empty()) => {
                process.flush_quietly();
                // A flush that waited may have used up this thread's wake-up, or killed the process.
                process.check().map_or_else(|errno| Poll::Ready(Err(errno)), |()| poll(waker))
            }
            polled => polled,
        })??;
        self.end += count;
        self.ended = count == 0;
        Ok(count > 0)
    }

    fn make_room(&mut self) -> Result<(), Errno> {
        let was_filled = self.end == self.buffer.len();
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        }
        let size = self.buffer.len();
        if was_filled && (size < FULL_SIZE || self.end > size / 2) {
            let grown = if size < FULL_SIZE { (size * 8).clamp(FIRST_SIZE, FULL_SIZE) } else { size + size / 2 };
            if size == self.buffer.capacity() {
                self.process.reserve(grown - size)?;
                self.buffer.reserve_exact(grown - size);
            }
            self.buffer.resize(self.buffer.capacity().min(size + LARGEST_STEP), 0);
        }
        Ok(())
    }

    /// The buffered bytes, after reading if there are none. Empty at the end of input.
    #[inline]
    pub fn fill(&mut self) -> Result<&[u8], Errno> {
        if self.start == self.end {
            self.read_more()?;
        }
        Ok(self.buffered())
    }

    /// Whatever bytes come next.
    pub fn next_block(&mut self) -> Result<Option<&[u8]>, Errno> {
        let length = self.fill()?.len();
        Ok(self.take_bytes(length))
    }

    /// The next line with its `terminator`, which only the last line can lack.
    #[inline]
    pub fn next_line(&mut self, terminator: u8) -> Result<Option<&[u8]>, Errno> {
        if let Some(at) = scan::position(self.buffered(), terminator) {
            return Ok(self.take_bytes(at + 1));
        }
        self.take_through(|bytes| memchr::memchr(terminator, bytes))
    }

    /// The next line without its `terminator`.
    #[inline]
    pub fn next_record(&mut self, terminator: u8) -> Result<Option<&[u8]>, Errno> {
        Ok(self.next_line(terminator)?.map(|line| line.strip_suffix(&[terminator]).unwrap_or(line)))
    }

    /// As many whole lines as have arrived, for searching a block at a time.
    pub fn next_lines(&mut self, terminator: u8) -> Result<Option<&[u8]>, Errno> {
        self.take_through(|bytes| memchr::memrchr(terminator, bytes))
    }

    fn take_through(&mut self, find: impl Fn(&[u8]) -> Option<usize>) -> Result<Option<&[u8]>, Errno> {
        let mut searched = 0;
        loop {
            if let Some(at) = find(&self.buffered()[searched..]) {
                return Ok(self.take_bytes(searched + at + 1));
            }
            searched = self.end - self.start;
            if !self.read_more()? {
                return Ok(self.take_bytes(searched));
            }
        }
    }

    #[inline]
    fn take_bytes(&mut self, length: usize) -> Option<&[u8]> {
        self.start += length;
        (length > 0).then(|| &self.buffer[self.start - length..self.start])
    }

    /// All the rest, within the memory limit.
    pub fn read_all(&mut self) -> Result<Vec<u8>, Errno> {
        while self.read_more()? {}
        let mut data = std::mem::take(&mut self.buffer);
        data.truncate(std::mem::take(&mut self.end));
        data.drain(..std::mem::take(&mut self.start));
        Ok(data)
    }

    /// Seeks back over what is buffered, if the file allows, so that the next command reads on from here.
    pub fn give_back(&mut self) {
        if self.stream.seek(SeekFrom::Current(-(self.buffered().len() as i64))).is_ok() {
            (self.start, self.ended) = (self.end, false);
        }
    }
}

impl io::Read for Reader<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = io::Read::read(&mut self.fill()?, into)?;
        self.start += count;
        Ok(count)
    }
}

impl io::BufRead for Reader<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        Ok(self.fill()?)
    }

    fn consume(&mut self, count: usize) {
        Reader::consume(self, count);
    }
}
