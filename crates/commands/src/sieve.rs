//! Lets other cores rule out the files of a large tree that have no match.
//!
//! The command searches what is left itself and in order, so its output is that of one pass.

use std::sync::Arc;

use sunaba_process::{Errno, Failure, InOrder, OpenOptions, Process};

/// A smaller tree is searched sooner than a thread is woken.
const UNSIFTED: usize = 64;
const BATCH: usize = 128;

/// Whether a block of whole lines may have a match.
pub(crate) type Test = Arc<dyn Fn(&Process, &[u8]) -> bool + Send + Sync>;

/// Searches a file that was not ruled out.
type Search<'s> = dyn FnMut(&[u8]) -> Result<(), Failure> + 's;

pub(crate) struct Sieve<'p> {
    test: Option<Test>,
    terminator: u8,
    seen: usize,
    batch: Vec<Vec<u8>>,
    sifting: InOrder<'p, Vec<Vec<u8>>>,
}

impl<'p> Sieve<'p> {
    /// There must be no `test` if a file without a match shows in the output.
    pub fn new(process: &'p Process, terminator: u8, test: Option<Test>) -> Self {
        let test = test.filter(|_| process.cores() > 1);
        Self { test, terminator, seen: 0, batch: Vec::new(), sifting: InOrder::new(process) }
    }

    /// Takes a regular file, and searches those whose turn has come.
    pub fn add(&mut self, path: &[u8], search: &mut Search) -> Result<(), Failure> {
        self.seen += 1;
        if self.test.is_none() || self.seen <= UNSIFTED {
            return search(path);
        }
        self.batch.push(path.to_vec());
        if self.batch.len() < BATCH {
            return Ok(());
        }
        self.start_batch();
        while self.sifting.is_full()
            && let Some(left) = self.sifting.pop()?
        {
            left.iter().try_for_each(|path| search(path))?;
        }
        Ok(())
    }

    /// Searches all the files that wait.
    pub fn drain(&mut self, search: &mut Search) -> Result<(), Failure> {
        self.start_batch();
        while let Some(left) = self.sifting.pop()? {
            left.iter().try_for_each(|path| search(path))?;
        }
        self.seen = 0;
        Ok(())
    }

    fn start_batch(&mut self) {
        let Some(test) = self.test.clone().filter(|_| !self.batch.is_empty()) else { return };
        let (mut batch, terminator) = (std::mem::take(&mut self.batch), self.terminator);
        self.sifting.push(move |helper| {
            // The command meets an error again, and reports it.
            batch.retain(|path| may_match(helper, path, terminator, &test).unwrap_or(true));
            Ok(batch)
        });
    }
}

fn may_match(process: &Process, path: &[u8], terminator: u8, test: &Test) -> Result<bool, Errno> {
    let mut input = process.reader(process.open(path, &OpenOptions::READ)?);
    // A byte order mark or a NUL changes what the lines are.
    if matches!(input.fill()?, [0xef | 0xfe | 0xff, ..]) || memchr::memchr(0, input.buffered()).is_some() {
        return Ok(true);
    }
    while let Some(block) = input.next_lines(terminator)? {
        if memchr::memchr(0, block).is_some() || test(process, block) {
            return Ok(true);
        }
    }
    Ok(false)
}
