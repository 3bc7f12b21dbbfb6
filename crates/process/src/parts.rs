//! Running a filter over a large file on several cores.
//!
//! The file is cut at line ends, and a child runs the filter on each part. Only a plain success counts. At the first
//! part that complains, fails or prints too much, the caller goes on from that part's start by itself, so its messages,
//! status and streaming are those of one pass.

use std::io::SeekFrom;
use std::ops::Range;
use std::sync::Arc;
use std::task::{Poll, Waker};

use parking_lot::Mutex;
use sunaba_text::scan;
use sunaba_vfs::{FileType, Metadata, OpenFile, Timestamp, bytes_file};

use crate::{Errno, Exit, Failure, Handle, InOrder, Outcome, Process, Stream};

const PART: u64 = 256 << 10;
const SMALLEST_FILE: u64 = 4 * PART;
/// How far a part may go on to reach the end of a line.
const OVERHANG: usize = 16 << 10;
const MAX_PART_OUTPUT: usize = 8 * PART as usize;
/// Enough for all the parts under way and their output.
const MEMORY_NEEDED: usize = 48 << 20;

#[derive(Default)]
struct Collector(Mutex<Vec<u8>>);

impl OpenFile for Collector {
    fn metadata(&self) -> Result<Metadata, Errno> {
        Ok(Metadata::synthetic(FileType::Fifo, 0o600, 0, Timestamp::default()))
    }

    fn poll_write(&self, data: &[u8], _: &Waker) -> Poll<Result<usize, Errno>> {
        let mut collected = self.0.lock();
        if collected.len() > MAX_PART_OUTPUT {
            return Poll::Ready(Err(Errno::EFBIG));
        }
        collected.extend_from_slice(data);
        Poll::Ready(Ok(data.len()))
    }
}

impl Process {
    /// Runs `filter`, from standard input to standard output, on as much of `input` as is worth splitting, and gives
    /// `emit` the output in order. Returns how many lines that was, and leaves `input` at the rest, which is not empty.
    ///
    /// `filter` must have no other effect, and carry nothing from one part to the next.
    pub fn filter_in_parts(
        &self,
        input: &Stream,
        terminator: u8,
        filter: impl Fn(&mut Process) -> Outcome + Send + Sync + 'static,
        mut emit: impl FnMut(&[u8]) -> Result<(), Failure>,
    ) -> Result<usize, Failure> {
        let mut lines = 0;
        let work = move |helper: &Process, text: Vec<u8>| {
            Some((scan::count(&text, terminator), filter_part(helper, text, &filter)?))
        };
        self.in_parts(input, terminator, work, |(count, output)| {
            lines += count;
            if output.is_empty() { Ok(()) } else { emit(&output) }
        })?;
        Ok(lines)
    }

    /// Has helpers do `work` on whole lines of `input`, and gives `take` their results in order, until one has none.
    /// Leaves `input` at the rest, which is not empty.
    pub fn in_parts<T: Send + 'static>(
        &self,
        input: &Stream,
        terminator: u8,
        work: impl Fn(&Process, Vec<u8>) -> Option<T> + Send + Sync + 'static,
        mut take: impl FnMut(T) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let size = input.metadata().ok().filter(Metadata::is_file).map_or(0, |file| file.size);
        if size < SMALLEST_FILE || self.cores() == 1 || self.task.memory_left() < MEMORY_NEEDED {
            return Ok(());
        }
        let Ok(mut next) = input.seek(SeekFrom::Current(0)) else { return Ok(()) };
        let (work, mut parts) = (Arc::new(work), InOrder::new(self));
        loop {
            while !parts.is_full()
                && let Some(end) = end_of_line(input.handle(), next + PART, terminator).filter(|&end| end < size)
            {
                let (file, work, part) = (input.handle().clone(), work.clone(), next..end);
                parts.push(move |helper| {
                    Ok(read_part(&file, part, terminator).and_then(|text| Some((work(helper, text)?, end))))
                });
                next = end;
            }
            let Some(Some((result, end))) = parts.pop()? else { return Ok(()) };
            take(result)?;
            input.seek(SeekFrom::Start(end))?;
        }
    }
}

fn end_of_line(file: &Handle, from: u64, terminator: u8) -> Option<u64> {
    let mut window = [0; OVERHANG];
    let length = file.read_at(&mut window, from).ok()?;
    memchr::memchr(terminator, &window[..length]).map(|at| from + at as u64 + 1)
}

fn read_part(file: &Handle, part: Range<u64>, terminator: u8) -> Option<Vec<u8>> {
    let mut text = vec![0; (part.end - part.start) as usize];
    // The file may have changed since it was cut.
    file.read_at(&mut text, part.start).ok().filter(|&length| length == text.len() && text.ends_with(&[terminator]))?;
    Some(text)
}

fn filter_part(helper: &Process, text: Vec<u8>, filter: &dyn Fn(&mut Process) -> Outcome) -> Option<Vec<u8>> {
    let [output, complaints]: [Arc<Collector>; 2] = Default::default();
    let mut child = helper.fork();
    child.set_descriptor(0, Some(bytes_file(text)));
    child.set_descriptor(1, Some(output.clone()));
    child.set_descriptor(2, Some(complaints.clone()));
    let exit = child.run(|child| filter(child).and_then(|status| child.stdout().flush().map(|()| status)).unwrap_or(1));
    let succeeded = exit == Exit::Status(0) && complaints.0.lock().is_empty();
    succeeded.then(|| std::mem::take(&mut *output.0.lock()))
}
