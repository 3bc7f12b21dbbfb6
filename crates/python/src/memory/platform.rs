//! What each system offers for sharing the snapshot. Only Linux tells which pages a program has written.
#![allow(clippy::disallowed_types, reason = "these are the package's own file and the host process's page table")]

use std::fs::File;
use std::io;

pub use self::tracking::{Original, faults};

/// Gives `target` the contents of `file`, which has its length.
///
/// # Safety
/// `target` is whole pages of a mapping that is unmapped as a whole.
#[cfg(unix)]
pub unsafe fn load(target: &mut [u8], file: &File) -> io::Result<()> {
    use std::os::fd::AsRawFd;
    let (access, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_FIXED);
    // SAFETY: this replaces pages that only the caller has with pages of the same access.
    let start = unsafe { libc::mmap(target.as_mut_ptr().cast(), target.len(), access, flags, file.as_raw_fd(), 0) };
    if start == libc::MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// # Safety
/// Nothing is needed here; other systems have a contract.
#[cfg(not(unix))]
pub unsafe fn load(target: &mut [u8], file: &File) -> io::Result<()> {
    crate::runtime::read_at(file, target, 0)
}

#[cfg(target_os = "linux")]
mod tracking {
    use std::fs::File;
    use std::ops::Range;
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::FileExt;
    use std::{mem, ptr, slice};

    /// The bits of an entry in `/proc/self/pagemap`.
    const PRESENT: u64 = 1 << 63;
    const SWAPPED: u64 = 1 << 62;
    const OF_A_FILE: u64 = 1 << 61;

    /// How many page faults this thread has taken.
    pub fn faults() -> libc::c_long {
        // SAFETY: the record is plain numbers, and the call fills it in or leaves it.
        unsafe {
            let mut usage: libc::rusage = mem::zeroed();
            libc::getrusage(libc::RUSAGE_THREAD, &raw mut usage);
            usage.ru_minflt + usage.ru_majflt
        }
    }

    /// The snapshot's bytes, and the means to find where a memory may differ from them.
    pub struct Original {
        /// Mapped for good, as a runtime is never unloaded.
        bytes: &'static [u8],
        page_table: File,
        page_bytes: usize,
    }

    impl Original {
        pub fn map(file: &File, length: usize) -> Option<Self> {
            let page_table = File::open("/proc/self/pagemap").ok()?;
            // SAFETY: the mapping is new and read-only, and an update replaces the file instead of changing it.
            unsafe {
                let page_bytes = usize::try_from(libc::sysconf(libc::_SC_PAGESIZE)).ok()?;
                let start =
                    libc::mmap(ptr::null_mut(), length, libc::PROT_READ, libc::MAP_PRIVATE, file.as_raw_fd(), 0);
                let bytes = (start != libc::MAP_FAILED).then(|| slice::from_raw_parts(start.cast(), length))?;
                Some(Self { bytes, page_table, page_bytes })
            }
        }

        pub fn bytes(&self) -> &[u8] {
            self.bytes
        }

        /// The pages of `memory` that are neither untouched nor the file's own. Its mapping has `reserved` bytes.
        pub fn private_pages(&self, memory: &mut [u8], reserved: usize) -> Option<Vec<Range<usize>>> {
            // Or the kernel could later join pages into a huge one, and make them all writable without a fault.
            // SAFETY: the advice changes no contents and no access.
            unsafe { libc::madvise(memory.as_mut_ptr().cast(), reserved, libc::MADV_NOHUGEPAGE) };
            let mut entries = vec![[0; size_of::<u64>()]; memory.len() / self.page_bytes];
            let first = memory.as_ptr().addr() / self.page_bytes * size_of::<u64>();
            self.page_table.read_exact_at(entries.as_flattened_mut(), first as u64).ok()?;
            let is_private = |entry: u64| entry & SWAPPED != 0 || entry & (PRESENT | OF_A_FILE) == PRESENT;
            let pages: Vec<_> = (0..entries.len())
                .filter(|&page| is_private(u64::from_ne_bytes(entries[page])))
                .map(|page| page * self.page_bytes..(page + 1) * self.page_bytes)
                .collect();
            // Every program writes something, so a table that shows nothing is not to be believed.
            (!pages.is_empty()).then_some(pages)
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod tracking {
    use std::fs::File;
    use std::ops::Range;

    pub fn faults() -> u64 {
        0
    }

    /// There never is one.
    pub enum Original {}

    impl Original {
        pub fn map(_: &File, _: usize) -> Option<Self> {
            None
        }

        pub fn bytes(&self) -> &[u8] {
            match *self {}
        }

        pub fn private_pages(&self, _: &mut [u8], _: usize) -> Option<Vec<Range<usize>>> {
            match *self {}
        }
    }
}
