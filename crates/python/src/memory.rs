//! An interpreter's linear memory.

use std::slice;

use sunaba_process::Errno;
use wasmtime::{MemoryType, Result, SharedMemory, ensure};

use crate::runtime::Runtime;

pub const PAGE_BYTES: usize = 1 << 16;
const MOST_PAGES: u32 = 1 << 16;
/// The C stack comes first and the image after it. This must agree with `MAIN_STACK` in build/build.py.
pub const STACK_BYTES: usize = 4 << 20;

/// A new memory that holds the snapshot.
pub fn from_snapshot(runtime: &Runtime) -> Result<SharedMemory> {
    let length = usize::try_from(runtime.image.metadata()?.len())?;
    ensure!(length > 0 && length.is_multiple_of(PAGE_BYTES), "memory.bin is cut short");
    let pages = u32::try_from((STACK_BYTES + length) / PAGE_BYTES)?;
    let memory = SharedMemory::new(&runtime.engine, MemoryType::shared(pages, MOST_PAGES))?;
    let start = memory.data()[STACK_BYTES..].as_ptr().cast_mut().cast::<u8>();
    #[cfg(unix)]
    {
        use std::os::fd::AsRawFd;
        let (access, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_FIXED);
        // SAFETY: this replaces whole pages inside the memory's own mapping, which nothing uses yet, with pages of the
        // same access. A shared memory never moves, and is unmapped as a whole.
        if unsafe { libc::mmap(start.cast(), length, access, flags, runtime.image.as_raw_fd(), 0) } == libc::MAP_FAILED
        {
            return Err(std::io::Error::last_os_error().into());
        }
    }
    // SAFETY: the memory has `length` bytes from `start` on, and nothing uses it yet.
    #[cfg(not(unix))]
    crate::runtime::read_at(&runtime.image, unsafe { slice::from_raw_parts_mut(start, length) }, 0)?;
    Ok(memory)
}

/// The memory as a host function sees it. Every access is checked against its size.
pub struct View<'a>(&'a mut [u8]);

impl<'a> View<'a> {
    /// # Safety
    /// Nothing else reads or writes the memory while the view lives.
    pub unsafe fn new(memory: &'a SharedMemory) -> Self {
        let cells = memory.data();
        // SAFETY: the cells may be changed through a shared reference, and the caller has them to itself.
        Self(unsafe { slice::from_raw_parts_mut(cells.as_ptr().cast_mut().cast(), cells.len()) })
    }

    pub fn bytes(self, address: u32, length: u32) -> Result<&'a mut [u8], Errno> {
        self.0.get_mut(address as usize..).and_then(|rest| rest.get_mut(..length as usize)).ok_or(Errno::EINVAL)
    }

    /// Two ranges of one length, which must not overlap.
    pub fn pair(self, addresses: [u32; 2], length: usize) -> Result<[&'a mut [u8]; 2], Errno> {
        self.0
            .get_disjoint_mut(addresses.map(|start| start as usize..start as usize + length))
            .map_err(|_| Errno::EINVAL)
    }

    pub fn write(self, address: u32, data: &[u8]) -> Result<(), Errno> {
        self.bytes(address, u32::try_from(data.len()).map_err(|_| Errno::EINVAL)?)?.copy_from_slice(data);
        Ok(())
    }

    /// A copy of the terminated path at `address`.
    pub fn path(self, address: u32) -> Result<Vec<u8>, Errno> {
        const LONGEST: usize = 4096;
        let rest = self.0.get(address as usize..).ok_or(Errno::EINVAL)?;
        let length = memchr::memchr(0, &rest[..rest.len().min(LONGEST)]).ok_or(Errno::ENAMETOOLONG)?;
        Ok(rest[..length].to_vec())
    }
}
