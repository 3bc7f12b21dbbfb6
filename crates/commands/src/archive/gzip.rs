//! A gzip encoder that uses several cores.
//!
//! The input is cut into chunks. Each is deflated by itself, with the end of the one before as its dictionary, and ends
//! on a byte boundary, so that the pieces join into one ordinary stream. The cuts are at fixed offsets: the output is
//! the same on any number of cores.

use std::io::{self, Write};

use flate2::{Compress, Compression, Crc, FlushCompress, Status};
use sunaba_process::{Errno, InOrder, Process};

use super::codec::{BLOCK, Encoder};

const CHUNK: usize = 256 << 10;
/// How far back deflate can refer.
const WINDOW: usize = 32 << 10;

pub(super) struct GzipEncoder<'p, W> {
    process: &'p Process,
    output: W,
    level: Compression,
    sum: Crc,
    /// The dictionary, then the chunk that is being gathered.
    gathered: Vec<u8>,
    dictionary: usize,
    pending: InOrder<'p, Vec<u8>>,
}

impl<'p, W: Write> GzipEncoder<'p, W> {
    /// `origin` is the name and the time that the header records.
    pub fn new(process: &'p Process, mut output: W, level: u32, origin: Option<(&[u8], u32)>) -> io::Result<Self> {
        const HAS_NAME: u8 = 8;
        const UNIX: u8 = 3;
        let effort = match level {
            9 => 2,
            ..=1 => 4,
            _ => 0,
        };
        let (flags, modified) = origin.map_or((0, 0), |origin| (HAS_NAME, origin.1));
        let name = origin.map(|origin| [origin.0, b"\0"].concat()).unwrap_or_default();
        output.write_all(&[&[0x1f, 0x8b, 8, flags][..], &modified.to_le_bytes(), &[effort, UNIX], &name].concat())?;
        let level = Compression::new(level);
        Ok(Self {
            process,
            output,
            level,
            sum: Crc::new(),
            gathered: Vec::new(),
            dictionary: 0,
            pending: InOrder::new(process),
        })
    }
}

fn deflate(
    process: &Process,
    data: &[u8],
    dictionary: usize,
    level: Compression,
    end: FlushCompress,
) -> Result<Vec<u8>, Errno> {
    let (mut state, mut out) = (Compress::new(level, false), Vec::new());
    let (dictionary, chunk) = data.split_at(dictionary);
    if !dictionary.is_empty() {
        state.set_dictionary(dictionary).map_err(|_| Errno::EIO)?;
    }
    loop {
        process.check()?;
        let rest = &chunk[state.total_in() as usize..];
        let (block, flush) = if rest.len() > BLOCK { (&rest[..BLOCK], FlushCompress::None) } else { (rest, end) };
        out.reserve(2 * BLOCK);
        let status = state.compress_vec(block, &mut out, flush).map_err(|_| Errno::EIO)?;
        // A flush is complete when it leaves room unused.
        let is_flushed = flush == FlushCompress::Sync && out.len() < out.capacity();
        if status == Status::StreamEnd || (is_flushed && state.total_in() as usize == chunk.len()) {
            return Ok(out);
        }
    }
}

impl<W: Write> Write for GzipEncoder<'_, W> {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        if self.gathered.len() == self.dictionary + CHUNK {
            while self.pending.is_full()
                && let Some(piece) = self.pending.pop()?
            {
                self.output.write_all(&piece)?;
            }
            let next = self.gathered[self.gathered.len() - WINDOW..].to_vec();
            let (full, level) = (std::mem::replace(&mut self.gathered, next), self.level);
            let dictionary = std::mem::replace(&mut self.dictionary, WINDOW);
            self.pending.push(move |helper| deflate(helper, &full, dictionary, level, FlushCompress::Sync));
        }
        let taken = &data[..data.len().min(self.dictionary + CHUNK - self.gathered.len())];
        self.sum.update(taken);
        self.gathered.extend_from_slice(taken);
        Ok(taken.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}

impl<W: Write> Encoder for GzipEncoder<'_, W> {
    fn finish(mut self: Box<Self>) -> io::Result<()> {
        let last = deflate(self.process, &self.gathered, self.dictionary, self.level, FlushCompress::Finish)?;
        while let Some(piece) = self.pending.pop()? {
            self.output.write_all(&piece)?;
        }
        self.output.write_all(&[&last[..], &self.sum.sum().to_le_bytes(), &self.sum.amount().to_le_bytes()].concat())
    }
}
