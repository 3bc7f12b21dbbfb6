//! An interpreter's linear memory: how it gets the snapshot, and gets it back after a command.
#![allow(clippy::disallowed_types, reason = "the image is the package's own file")]

mod platform;
mod view;

use std::fs::File;
use std::ops::Range;

use wasmtime::{Engine, MemoryType, Result, SharedMemory, ensure};

pub use self::view::View;

pub const PAGE_BYTES: usize = 1 << 16;
const MOST_PAGES: u32 = 1 << 16;
/// The C stack comes first and the image after it. This must agree with `MAIN_STACK` in build/build.py.
pub const STACK_BYTES: usize = 4 << 20;
/// With more than this written, a new memory costs less than putting the old one back for each command.
const MOST_RESTORED: usize = 4 << 20;
/// A later program is not charged for what the memory has grown by, unless it asks for it.
const MOST_GROWTH: usize = 16 << 20;

/// The snapshot.
pub struct Image {
    file: File,
    length: usize,
    /// Absent where written pages cannot be found.
    original: Option<platform::Original>,
}

impl Image {
    pub fn new(file: File) -> Result<Self> {
        let length = usize::try_from(file.metadata()?.len())?;
        ensure!(length > 0 && length.is_multiple_of(PAGE_BYTES), "memory.bin is cut short");
        ensure!(STACK_BYTES + length < MOST_PAGES as usize * PAGE_BYTES, "memory.bin is too long");
        Ok(Self { original: platform::Original::map(&file, length), file, length })
    }

    /// The size that a program's memory starts with.
    pub fn pages(&self) -> u32 {
        ((STACK_BYTES + self.length) / PAGE_BYTES) as u32
    }
}

pub struct Memory {
    shared: SharedMemory,
    /// The pages that have a copy of their own. One that is written for the first time causes a fault, so the list
    /// holds until the next fault.
    private: Option<Vec<Range<usize>>>,
    /// The first run always causes faults. A system that reports none does not count them.
    counts_faults: bool,
}

impl Memory {
    pub fn new(engine: &Engine, image: &Image) -> Result<Self> {
        let shared = SharedMemory::new(engine, MemoryType::shared(image.pages(), MOST_PAGES))?;
        // SAFETY: nothing else has the memory yet. A shared memory never moves, and is unmapped as a whole.
        unsafe { platform::load(&mut View::new(&shared).all()[STACK_BYTES..], &image.file) }?;
        Ok(Self { shared, private: None, counts_faults: false })
    }

    pub fn shared(&self) -> &SharedMemory {
        &self.shared
    }

    /// Runs `work`, which may write to the memory from this thread.
    pub fn watch(&mut self, work: impl FnOnce()) {
        let (private, before) = (self.private.take(), platform::faults());
        work();
        if platform::faults() == before {
            self.private = private;
        } else {
            self.counts_faults = true;
        }
    }

    /// Makes every byte what it is in a new memory, or returns false.
    ///
    /// # Safety
    /// Nothing else uses the memory, and it was only ever written during [`Self::watch`], by the thread that called it.
    pub unsafe fn restore(&mut self, image: &Image) -> bool {
        let Some(original) = image.original.as_ref().filter(|_| self.counts_faults) else { return false };
        // SAFETY: the caller's contract.
        let memory = unsafe { View::new(&self.shared) }.all();
        let end = STACK_BYTES + image.length;
        if memory.len() > end + MOST_GROWTH {
            return false;
        }
        self.private = self.private.take().or_else(|| original.private_pages(memory, end + MOST_GROWTH));
        let is_small = |pages: &&Vec<Range<usize>>| pages.iter().map(Range::len).sum::<usize>() <= MOST_RESTORED;
        let Some(pages) = self.private.as_ref().filter(is_small) else { return false };
        for page in pages {
            let saved = page.start.checked_sub(STACK_BYTES).and_then(|at| original.bytes().get(at..at + page.len()));
            match saved {
                Some(saved) => memory[page.clone()].copy_from_slice(saved),
                None => memory[page.clone()].fill(0),
            }
        }
        true
    }
}

#[cfg(test)]
#[cfg(target_os = "linux")]
#[allow(clippy::disallowed_methods, reason = "the image has to be a real file")]
mod tests {
    use super::*;

    const IMAGE_BYTES: usize = 128 * PAGE_BYTES;

    fn start(name: &str) -> (Image, Memory, Vec<u8>) {
        let mut contents = vec![0; STACK_BYTES + IMAGE_BYTES];
        fastrand::Rng::with_seed(1).fill(&mut contents[STACK_BYTES..]);
        let path = std::env::temp_dir().join(format!("sunaba-image-{name}-{}", std::process::id()));
        std::fs::write(&path, &contents[STACK_BYTES..]).unwrap();
        let image = Image::new(File::open(&path).unwrap()).unwrap();
        std::fs::remove_file(path).unwrap();
        let engine = Engine::new(wasmtime::Config::new().wasm_threads(true).shared_memory(true)).unwrap();
        let memory = Memory::new(&engine, &image).unwrap();
        (image, memory, contents)
    }

    /// Changes the bytes at `places` as a program would, and tries to restore them.
    fn scribble(memory: &mut Memory, image: &Image, places: impl IntoIterator<Item = usize>) -> bool {
        let shared = memory.shared().clone();
        // SAFETY: only this thread has the memory, and it writes only while that is watched.
        unsafe {
            memory.watch(|| places.into_iter().for_each(|place| View::new(&shared).all()[place] ^= 0xff));
            memory.restore(image)
        }
    }

    #[test]
    fn a_restored_memory_equals_a_new_one() {
        let (image, mut memory, mut expected) = start("equal");
        let mut random = fastrand::Rng::with_seed(2);
        let mut places = vec![0, STACK_BYTES - 1, STACK_BYTES];
        for round in 0..40 {
            // Two rounds in three write no new page, and so go by the list from before.
            if round % 3 == 1 {
                memory.shared().grow(1).unwrap();
                expected.resize(expected.len() + PAGE_BYTES, 0);
                places.extend([random.usize(..expected.len()), expected.len() - 1]);
            }
            assert!(scribble(&mut memory, &image, places.iter().copied()), "round {round}");
            // SAFETY: only this thread has the memory.
            let restored = unsafe { View::new(memory.shared()) }.all();
            let written = places.iter().map(|place| place & !4095).map(|page| page..page + 4096);
            for range in written.chain(std::iter::once(STACK_BYTES..STACK_BYTES + IMAGE_BYTES)) {
                assert!(restored[range.clone()] == expected[range], "round {round}");
            }
        }
        // The untouched zeros only now, since a page of zeros that was read counts as written.
        // SAFETY: only this thread has the memory.
        assert!(unsafe { View::new(memory.shared()) }.all() == expected);
    }

    #[test]
    fn a_memory_that_was_much_written_or_grown_is_given_up() {
        let (image, mut memory, contents) = start("written");
        assert!(!scribble(&mut memory, &image, (0..contents.len()).step_by(4096)));
        let (image, mut memory, _) = start("grown");
        memory.shared().grow((MOST_GROWTH / PAGE_BYTES + 1) as u64).unwrap();
        assert!(!scribble(&mut memory, &image, [0]));
    }
}
