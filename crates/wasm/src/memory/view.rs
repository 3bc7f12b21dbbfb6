//! The memory as an import sees it.

use sunaba_process::Errno;

/// Every access is checked against the memory's size, and fails with `EINVAL` outside it.
pub struct View<'a>(pub(super) &'a mut [u8]);

impl<'a> View<'a> {
    /// The same memory, for one access of several.
    pub fn again(&mut self) -> View<'_> {
        View(self.0)
    }

    /// The whole memory.
    pub fn all(self) -> &'a mut [u8] {
        self.0
    }

    /// The `length` bytes at `address`.
    pub fn bytes(self, address: u32, length: u32) -> Result<&'a mut [u8], Errno> {
        self.0.get_mut(address as usize..).and_then(|rest| rest.get_mut(..length as usize)).ok_or(Errno::EINVAL)
    }

    /// Two ranges of one length, which must not overlap.
    pub fn pair(self, addresses: [u32; 2], length: usize) -> Result<[&'a mut [u8]; 2], Errno> {
        self.0
            .get_disjoint_mut(addresses.map(|start| start as usize..start as usize + length))
            .map_err(|_| Errno::EINVAL)
    }

    /// The `N` 32-bit numbers at `address`.
    pub fn words<const N: usize>(self, address: u32) -> Result<[u32; N], Errno> {
        let words = self.bytes(address, 4 * N as u32)?.as_chunks().0;
        Ok(std::array::from_fn(|index| u32::from_le_bytes(words[index])))
    }

    /// Copies `data` to `address`.
    pub fn write(self, address: u32, data: &[u8]) -> Result<(), Errno> {
        self.bytes(address, u32::try_from(data.len()).map_err(|_| Errno::EINVAL)?)?.copy_from_slice(data);
        Ok(())
    }

    /// The terminated string at `address`, without its terminator.
    pub fn c_string(self, address: u32) -> Result<&'a [u8], Errno> {
        let rest = self.0.get(address as usize..).ok_or(Errno::EINVAL)?;
        Ok(&rest[..memchr::memchr(0, rest).ok_or(Errno::EINVAL)?])
    }

    /// A copy of the terminated path at `address`.
    pub fn path(self, address: u32) -> Result<Vec<u8>, Errno> {
        const LONGEST: usize = 4096;
        let rest = self.0.get(address as usize..).ok_or(Errno::EINVAL)?;
        let length = memchr::memchr(0, &rest[..rest.len().min(LONGEST)]).ok_or(Errno::ENAMETOOLONG)?;
        Ok(rest[..length].to_vec())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_outside_the_memory_is_reached() {
        let mut bytes = *b"ab\0\x01\0\0\0z";
        let mut view = View(&mut bytes);
        assert_eq!(view.again().c_string(0), Ok(&b"ab"[..]));
        assert_eq!(view.again().words(3), Ok([1]));
        assert_eq!(view.again().c_string(7), Err(Errno::EINVAL));
        assert_eq!(view.again().words::<1>(5), Err(Errno::EINVAL));
        assert_eq!(view.again().write(7, b"xy"), Err(Errno::EINVAL));
        assert!(view.again().bytes(u32::MAX, 2).is_err() && view.again().bytes(2, u32::MAX).is_err());
        assert!(view.again().pair([0, 3], 4).is_err() && view.pair([0, 4], 4).is_ok());
    }
}
