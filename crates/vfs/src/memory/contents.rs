//! The bytes of one file.

use std::sync::Arc;

use super::Store;
use crate::file::{Storage, copy_from};
use crate::{Errno, FileType, Metadata, Result, Timestamp};

/// A clone shares the bytes until either side writes. Zeros before and after the stored bytes take no space.
#[derive(Clone, Default)]
pub(crate) struct Contents {
    data: Arc<Vec<u8>>,
    /// The offset of `data`. It is 0 if `data` is empty.
    start: u64,
    length: u64,
}

impl Contents {
    pub fn from_parts(length: u64, start: u64, data: &[u8]) -> Option<Self> {
        let is_sound = start.checked_add(data.len() as u64)? <= length && (start == 0 || !data.is_empty());
        is_sound.then(|| Self { data: Arc::new(data.to_vec()), start, length })
    }

    pub fn start(&self) -> u64 {
        self.start
    }

    pub fn data(&self) -> &[u8] {
        &self.data
    }

    pub fn len(&self) -> u64 {
        self.length
    }

    pub fn stored(&self) -> u64 {
        self.data.len() as u64
    }

    pub fn read_at(&self, buffer: &mut [u8], offset: u64) -> usize {
        let count = self.length.saturating_sub(offset).min(buffer.len() as u64) as usize;
        let (hole, rest) = buffer[..count].split_at_mut(self.start.saturating_sub(offset).min(count as u64) as usize);
        let copied = copy_from(&self.data, offset.saturating_sub(self.start), rest);
        hole.fill(0);
        rest[copied..].fill(0);
        count
    }

    pub(super) fn write_at(&mut self, store: &Store, bytes: &[u8], offset: u64) -> Result<u64> {
        // The first write may leave a hole before it. A later write into that hole fills all of it.
        let base = match self.data.len() {
            0 if !bytes.is_empty() => offset,
            _ if offset < self.start => 0,
            _ => self.start,
        };
        let filled = usize::try_from(self.start.saturating_sub(base)).map_err(|_| Errno::EFBIG)?;
        let start = usize::try_from(offset - base).map_err(|_| Errno::EFBIG)?;
        let end = start.checked_add(bytes.len()).ok_or(Errno::EFBIG)?;
        let growth = end.saturating_sub(self.data.len()).max(filled);
        store.claim(growth as u64)?;
        sunaba_meter::exempt(|| {
            let data = Arc::make_mut(&mut self.data);
            if data.try_reserve(growth).is_err() {
                store.release(growth as u64);
                return Err(Errno::ENOSPC);
            }
            if filled > 0 {
                data.splice(..0, std::iter::repeat_n(0, filled));
            }
            data.resize(data.len().max(start), 0);
            let (overwritten, appended) = bytes.split_at(bytes.len().min(data.len() - start));
            data[start..start + overwritten.len()].copy_from_slice(overwritten);
            data.extend_from_slice(appended);
            Ok(())
        })?;
        (self.start, self.length) = (base, self.length.max(base + end as u64));
        Ok(base + end as u64)
    }

    pub(super) fn set_len(&mut self, store: &Store, length: u64) {
        let kept = length.saturating_sub(self.start);
        if kept == 0 {
            self.start = 0;
        }
        if kept < self.stored() {
            store.release(self.stored() - kept);
            sunaba_meter::exempt(|| match Arc::get_mut(&mut self.data) {
                Some(data) => {
                    data.truncate(kept as usize);
                    data.shrink_to_fit();
                }
                None => self.data = Arc::new(self.data[..kept as usize].to_vec()),
            });
        }
        self.length = length;
    }
}

impl Storage for Contents {
    fn metadata(&self) -> Result<Metadata> {
        Ok(Metadata::synthetic(FileType::File, 0o400, self.length, Timestamp::default()))
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> Result<usize> {
        Ok(Contents::read_at(self, buffer, offset))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Quota;

    #[test]
    fn holes_read_as_zeros_and_only_stored_bytes_are_charged() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let store = Store::new(Arc::new(Quota::new(1 << 20)));
            let (mut contents, mut model) = (Contents::default(), Vec::new());
            for step in 1..8 {
                let (offset, count) = (random.usize(..40), random.usize(1..20));
                if random.u8(..4) == 0 {
                    Contents::set_len(&mut contents, &store, offset as u64);
                    model.resize(offset, 0);
                } else {
                    Contents::write_at(&mut contents, &store, &vec![step; count], offset as u64).unwrap();
                    model.resize(model.len().max(offset + count), 0);
                    model[offset..offset + count].fill(step);
                }
                let (mut buffer, from) = ([0xff; 64], random.usize(..=model.len()));
                let count = contents.read_at(&mut buffer, from as u64);
                assert_eq!((&buffer[..count], store.quota.used()), (&model[from..], contents.stored()));
            }
            store.release(contents.stored());
        }
    }
}
