//! Address space, as each system offers it.
#![allow(clippy::disallowed_types, reason = "an image is the package's own file")]

use std::fs::File;
use std::io;

pub use self::system::{commit, is_touched, load, release, reserve};

/// How many bytes this thread has had to be given pages for, where the system counts that.
pub fn faulted_bytes() -> Option<usize> {
    #[cfg(target_os = "linux")]
    // SAFETY: the record is plain numbers, and the call fills it in or leaves it.
    return unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_THREAD, &raw mut usage);
        // A thread has always had some, so a system that shows none does not count them.
        usize::try_from(usage.ru_minflt).ok().filter(|&faults| faults > 0).map(|faults| faults * system::page_bytes())
    };
    #[cfg(not(target_os = "linux"))]
    None
}

/// A file in memory that holds `contents`. Only where faults are counted, or nothing would tell what its users copy.
pub fn memory_file(_contents: &[u8]) -> Option<File> {
    #[cfg(target_os = "linux")]
    if faulted_bytes().is_some() {
        use std::io::Write;
        use std::os::fd::FromRawFd;
        // SAFETY: the name is terminated.
        let fd = unsafe { libc::syscall(libc::SYS_memfd_create, c"sunaba".as_ptr(), libc::MFD_CLOEXEC) };
        // SAFETY: a descriptor that it gave is new, and nobody else's.
        let mut file = (fd >= 0).then(|| unsafe { File::from_raw_fd(fd as i32) })?;
        return file.write_all(_contents).ok().map(|()| file);
    }
    None
}

/// Fills `buffer` from `file` at `offset`. Threads share the file, so they cannot use its own offset.
pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::read_exact_at(file, buffer, offset);
    #[cfg(windows)]
    {
        let mut done = 0;
        while done < buffer.len() {
            match std::os::windows::fs::FileExt::seek_read(file, &mut buffer[done..], offset + done as u64)? {
                0 => return Err(io::ErrorKind::UnexpectedEof.into()),
                count => done += count,
            }
        }
        Ok(())
    }
}

#[cfg(unix)]
mod system {
    use std::os::fd::AsRawFd;

    use libc::{MAP_ANON, MAP_FAILED, MAP_FIXED, MAP_NORESERVE, MAP_PRIVATE, PROT_NONE, PROT_READ, PROT_WRITE};

    use super::File;

    pub fn page_bytes() -> usize {
        // SAFETY: it only reads a setting.
        unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
    }

    /// Whether the page at `address`, of this thread's stack, has memory behind it.
    pub fn is_touched(address: usize) -> bool {
        let (page, mut state) = (std::ptr::without_provenance_mut(address & !(page_bytes() - 1)), 0u8);
        // SAFETY: it writes one byte for the one page, which it does not touch.
        unsafe { libc::mincore(page, 1, (&raw mut state).cast()) == 0 && state & 1 != 0 }
    }

    /// Address space that nothing may touch yet.
    pub fn reserve(length: usize) -> Option<*mut u8> {
        let flags = MAP_PRIVATE | MAP_ANON | MAP_NORESERVE;
        // SAFETY: the system chooses a place that is free.
        let start = unsafe { libc::mmap(std::ptr::null_mut(), length, PROT_NONE, flags, -1, 0) };
        (start != MAP_FAILED).then_some(start.cast())
    }

    /// Makes pages readable and writable. New ones hold zeros.
    ///
    /// # Safety
    /// They are whole pages of what the caller has reserved.
    pub unsafe fn commit(start: *mut u8, length: usize) -> bool {
        // SAFETY: the caller's contract.
        unsafe { libc::mprotect(start.cast(), length, PROT_READ | PROT_WRITE) == 0 }
    }

    /// Makes pages a private, writable copy of the start of `file`.
    ///
    /// # Safety
    /// They are whole pages of what the caller has reserved, and not in use.
    pub unsafe fn load(start: *mut u8, length: usize, file: &File) -> bool {
        let (access, flags) = (PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED);
        // SAFETY: the caller's contract. An update replaces the file instead of changing it.
        unsafe { libc::mmap(start.cast(), length, access, flags, file.as_raw_fd(), 0) != MAP_FAILED }
    }

    /// # Safety
    /// This is all that one [`reserve`] gave, and nothing uses it.
    pub unsafe fn release(start: *mut u8, length: usize) {
        // SAFETY: the caller's contract.
        unsafe { libc::munmap(start.cast(), length) };
    }
}

/// The contracts are those above.
#[cfg(windows)]
#[allow(clippy::missing_safety_doc)]
mod system {
    use windows_sys::Win32::System::Memory::{
        MEM_COMMIT, MEM_RELEASE, MEM_RESERVE, MEMORY_BASIC_INFORMATION, PAGE_NOACCESS, PAGE_READWRITE, VirtualAlloc,
        VirtualFree, VirtualQuery,
    };

    use super::{File, read_at};

    pub fn is_touched(address: usize) -> bool {
        // SAFETY: the record is plain numbers, and the call fills it in or leaves it.
        unsafe {
            let mut found: MEMORY_BASIC_INFORMATION = std::mem::zeroed();
            VirtualQuery(std::ptr::without_provenance(address), &raw mut found, size_of_val(&found));
            found.State == MEM_COMMIT
        }
    }

    pub fn reserve(length: usize) -> Option<*mut u8> {
        // SAFETY: the system chooses a place that is free.
        let start = unsafe { VirtualAlloc(std::ptr::null(), length, MEM_RESERVE, PAGE_NOACCESS) };
        (!start.is_null()).then_some(start.cast())
    }

    pub unsafe fn commit(start: *mut u8, length: usize) -> bool {
        // SAFETY: the caller's contract.
        length == 0 || unsafe { !VirtualAlloc(start.cast(), length, MEM_COMMIT, PAGE_READWRITE).is_null() }
    }

    pub unsafe fn load(start: *mut u8, length: usize, file: &File) -> bool {
        // SAFETY: the caller's contract, and the slice is of pages that were just committed.
        unsafe { commit(start, length) && read_at(file, std::slice::from_raw_parts_mut(start, length), 0).is_ok() }
    }

    pub unsafe fn release(start: *mut u8, _length: usize) {
        // SAFETY: the caller's contract.
        unsafe { VirtualFree(start.cast(), 0, MEM_RELEASE) };
    }
}
