//! The bytes of one file.

use std::sync::Arc;

use super::Store;
use crate::file::{Storage, copy_from};
use crate::{Errno, FileType, Metadata, Result, Timestamp};

/// A clone shares the bytes until either side writes. Zeros between the stored bytes and `length` take no space.
#[derive(Clone, Default)]
pub(crate) struct Contents {
    data: Arc<Vec<u8>>,
    length: u64,
}

impl Contents {
    pub fn from_parts(length: u64, data: &[u8]) -> Option<Self> {
        (data.len() as u64 <= length).then(|| Self { data: Arc::new(data.to_vec()), length })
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
        let copied = copy_from(&self.data, offset, &mut buffer[..count]);
        buffer[copied..count].fill(0);
        count
    }

    pub(super) fn write_at(&mut self, store: &Store, bytes: &[u8], offset: u64) -> Result<u64> {
        let start = usize::try_from(offset).map_err(|_| Errno::EFBIG)?;
        let end = start.checked_add(bytes.len()).ok_or(Errno::EFBIG)?;
        let growth = end.saturating_sub(self.data.len());
        store.claim(growth as u64)?;
        sunaba_meter::exempt(|| {
            let data = Arc::make_mut(&mut self.data);
            if data.try_reserve(growth).is_err() {
                store.release(growth as u64);
                return Err(Errno::ENOSPC);
            }
            data.resize(data.len().max(start), 0);
            let (overwritten, appended) = bytes.split_at(bytes.len().min(data.len() - start));
            data[start..start + overwritten.len()].copy_from_slice(overwritten);
            data.extend_from_slice(appended);
            Ok(())
        })?;
        self.length = self.length.max(end as u64);
        Ok(end as u64)
    }

    pub(super) fn set_len(&mut self, store: &Store, length: u64) {
        if length < self.stored() {
            store.release(self.stored() - length);
            sunaba_meter::exempt(|| match Arc::get_mut(&mut self.data) {
                Some(data) => {
                    data.truncate(length as usize);
                    data.shrink_to_fit();
                }
                None => self.data = Arc::new(self.data[..length as usize].to_vec()),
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
