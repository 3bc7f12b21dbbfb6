//! A `SharedArrayBuffer` across guests.
//!
//! The host keeps the original, and each thread a copy in its own memory. A thread exchanges changes with the original
//! at each atomic operation, message and wait. The language promises no more than that of plain reads and writes.

use std::ops::Range;

/// Whole pieces are compared first, which is much faster than looking at each byte.
const PIECE: usize = 256;

pub(crate) struct Original {
    pub bytes: Vec<u8>,
    /// Counts the exchanges that changed it.
    pub version: u64,
}

pub(super) struct Mirror {
    pub original: usize,
    /// Where the copy is in the guest's memory.
    pub place: Range<usize>,
    /// The copy as the last exchange left it.
    before: Vec<u8>,
    version: Option<u64>,
}

impl Mirror {
    /// The first exchange fills `copy`.
    pub(super) fn new(original: usize, place: Range<usize>, copy: &[u8]) -> Self {
        Self { original, place, before: copy.to_vec(), version: None }
    }

    pub(super) fn is_behind(&self, original: &Original) -> bool {
        self.version != Some(original.version)
    }

    /// Passes on the bytes that this thread has changed, and takes in those that others have. All have one length.
    pub(super) fn exchange(&mut self, copy: &mut [u8], original: &mut Original) {
        let is_behind = self.is_behind(original);
        let pieces = copy.chunks(PIECE).zip(self.before.chunks_mut(PIECE)).zip(original.bytes.chunks_mut(PIECE));
        for ((now, before), shared) in pieces.filter(|((now, before), _)| now != before) {
            for ((now, _), shared) in now.iter().zip(&*before).zip(shared).filter(|((now, before), _)| now != before) {
                *shared = *now;
            }
            before.copy_from_slice(now);
            original.version += 1;
        }
        if is_behind {
            copy.copy_from_slice(&original.bytes);
            self.before.copy_from_slice(&original.bytes);
        }
        self.version = Some(original.version);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_that_write_different_bytes_lose_none() {
        const LENGTH: usize = 3 * PIECE + 7;
        let mut random = fastrand::Rng::with_seed(3);
        let (mut original, mut expected) = (Original { bytes: vec![0; LENGTH], version: 0 }, vec![0; LENGTH]);
        let mut threads = [(); 3].map(|()| (vec![0; LENGTH], Mirror::new(0, 0..LENGTH, &[0; LENGTH])));
        for _ in 0..5000 {
            let (at, value) = (random.usize(..LENGTH), random.u8(..3));
            let (copy, mirror) = &mut threads[at % 3];
            (copy[at], expected[at]) = (value, value);
            if random.u8(..10) == 0 {
                mirror.exchange(copy, &mut original);
            }
        }
        for index in [0, 1, 2, 0, 1] {
            let (copy, mirror) = &mut threads[index];
            mirror.exchange(copy, &mut original);
        }
        assert!(threads.iter().all(|(copy, _)| *copy == expected));
    }
}
