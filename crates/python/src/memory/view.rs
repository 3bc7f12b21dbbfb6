//! The memory as a host function sees it.

use std::slice;

use sunaba_process::Errno;
use wasmtime::SharedMemory;

/// Every access is checked against the memory's size.
pub struct View<'a>(&'a mut [u8]);

impl<'a> View<'a> {
    /// # Safety
    /// Nothing else reads or writes the memory while the view lives.
    pub unsafe fn new(memory: &'a SharedMemory) -> Self {
        let cells = memory.data();
        // SAFETY: the cells may be changed through a shared reference, and the caller has them to itself.
        Self(unsafe { slice::from_raw_parts_mut(cells.as_ptr().cast_mut().cast(), cells.len()) })
    }

    pub(super) fn all(self) -> &'a mut [u8] {
        self.0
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
