//! Reads packs and their indexes through a few cached pages, so that memory does not grow with their size.

use std::cell::OnceCell;

use flate2::{Decompress, FlushDecompress, Status};
use sunaba_process::{Handle, OpenOptions, Process};

use super::cache::Cache;
use crate::prelude::*;

const PAGE: u64 = 32 << 10;
const FANOUT: u64 = 8;
const NAMES: u64 = FANOUT + 256 * 4;
/// How a `.mtimes` file starts: version 1, for SHA-1.
pub const CRUFT_HEADER: &[u8; 12] = b"MTME\0\0\0\x01\0\0\0\x01";

/// A file that is read a page at a time.
pub struct Paged {
    pub path: Vec<u8>,
    pub size: u64,
    file: Handle,
    /// Tells its pages from those of other files.
    number: usize,
    pages: Pages,
}

pub type Pages = Rc<RefCell<Cache<(usize, u64), Rc<Vec<u8>>>>>;

impl Paged {
    pub fn open(process: &Process, path: Vec<u8>, number: usize, pages: &Pages) -> Result<Option<Self>> {
        let Some(file) = if_present(process.fs().open_handle(&path, &OpenOptions::READ), &path)? else {
            return Ok(None);
        };
        Ok(Some(Self { size: file.metadata()?.size, path, file, number, pages: pages.clone() }))
    }

    /// The page that holds `offset`, and where in it that is.
    fn page(&self, offset: u64) -> Result<(Rc<Vec<u8>>, usize)> {
        if offset >= self.size {
            die!("'", self.path, "' is truncated or corrupt");
        }
        let (key, within) = ((self.number, offset / PAGE), offset % PAGE);
        if let Some(page) = self.pages.borrow_mut().get(key) {
            return Ok((page, within as usize));
        }
        let start = offset - within;
        let mut page = vec![0; PAGE.min(self.size - start) as usize];
        let mut filled = 0;
        while filled < page.len() {
            match self.file.read_at(&mut page[filled..], start + filled as u64)? {
                0 => die!("'", self.path, "' is truncated or corrupt"),
                count => filled += count,
            }
        }
        let page = Rc::new(page);
        self.pages.borrow_mut().insert(key, page.clone(), filled);
        Ok((page, within as usize))
    }

    pub fn read<const N: usize>(&self, offset: u64) -> Result<[u8; N]> {
        let (mut bytes, mut filled) = ([0; N], 0);
        while filled < N {
            let (page, at) = self.page(offset.saturating_add(filled as u64))?;
            let count = (N - filled).min(page.len() - at);
            bytes[filled..filled + count].copy_from_slice(&page[at..at + count]);
            filled += count;
        }
        Ok(bytes)
    }

    /// Gives `each` the bytes of `range`, in pieces.
    pub fn feed(&self, mut range: std::ops::Range<u64>, each: &mut dyn FnMut(&[u8])) -> Result {
        while !range.is_empty() {
            let (page, at) = self.page(range.start)?;
            let count = (range.end - range.start).min((page.len() - at) as u64);
            each(&page[at..at + count as usize]);
            range.start += count;
        }
        Ok(())
    }

    fn word(&self, offset: u64) -> Result<u32> {
        self.read(offset).map(u32::from_be_bytes)
    }

    /// The header of the pack entry at `offset`.
    pub fn entry(&self, offset: u64) -> Result<PackEntry> {
        // The checksum at the end of a pack leaves room for the longest header.
        let header: [u8; 20] = self.read(offset)?;
        let damaged = || fatal!("bad object header at offset ", offset, " in ", self.path);
        let ends = |from: usize| (from..from + 9).find(|&at| header[at] < 0x80).ok_or_else(damaged);
        let last = ends(0)?;
        let size = header[1..=last].iter().rev().fold(0, |size, byte| size << 7 | u64::from(byte & 0x7f)) << 4
            | u64::from(header[0] & 15);
        let (base, length) = match header[0] >> 4 & 7 {
            code @ 1..=4 => (Base::None(Kind::ALL[usize::from(code) - 1]), last + 1),
            6 => {
                let end = ends(last + 1)?;
                let distance = header[last + 1..=end]
                    .iter()
                    .fold(u64::MAX, |sum, byte| sum.wrapping_add(1) << 7 | u64::from(byte & 0x7f));
                (Base::Offset(offset.checked_sub(distance).filter(|_| distance > 0).ok_or_else(damaged)?), end + 1)
            }
            7 => (Base::Id(Id(self.read(offset + last as u64 + 1)?)), last + 21),
            _ => return Err(damaged()),
        };
        // Deflate shrinks by 1032 to 1 at best.
        if size / 1032 > self.size - offset {
            return Err(damaged());
        }
        Ok(PackEntry { base, size, data: offset + length as u64 })
    }

    /// Up to `limit` bytes of an entry's data. If that is all of it, also where the next entry starts.
    pub fn inflate(
        &self,
        process: &Process,
        inflater: &mut Decompress,
        entry: &PackEntry,
        limit: u64,
    ) -> Result<(Vec<u8>, u64)> {
        let wanted = entry.size.min(limit) as usize;
        process.reserve(wanted)?;
        // The spare room lets zlib use its fast loop to the end, and shows data that is longer than it says.
        let mut out = Vec::with_capacity(wanted + 300);
        inflater.reset(true);
        loop {
            process.check()?;
            let (page, at) = self.page(entry.data + inflater.total_in())?;
            let status = inflater.decompress_vec(&page[at..], &mut out, FlushDecompress::None);
            let is_whole = matches!(status, Ok(Status::StreamEnd)) && out.len() as u64 == entry.size;
            if is_whole || (limit < entry.size && out.len() >= wanted) {
                return Ok((out, entry.data + inflater.total_in()));
            }
            if !matches!(status, Ok(Status::Ok)) || out.len() > wanted {
                die!("packed object at offset ", entry.data, " in ", self.path, " is corrupt");
            }
        }
    }
}

/// What a pack entry is a delta against.
pub enum Base {
    None(Kind),
    Offset(u64),
    Id(Id),
}

pub struct PackEntry {
    pub base: Base,
    /// Of the data, inflated.
    pub size: u64,
    /// Where the data starts.
    pub data: u64,
}

pub struct Pack {
    pub index: Paged,
    pub count: u32,
    /// Whether this command has renewed its time.
    pub is_freshened: Cell<bool>,
    data: OnceCell<Paged>,
}

impl Pack {
    /// `number` and the two after it must be used by no other file.
    pub fn open(process: &Process, index: Vec<u8>, number: usize, pages: &Pages) -> Result<Option<Self>> {
        let Some(index) = Paged::open(process, index, number, pages)? else { return Ok(None) };
        if index.read(0)? != *b"\xfftOc\0\0\0\x02" {
            die!("'", index.path, "' is not a pack index of version 2, the only one supported here");
        }
        let count = index.word(NAMES - 4)?;
        if index.size < NAMES + u64::from(count) * 28 + 40 {
            die!("wrong index v2 file size in ", index.path);
        }
        Ok(Some(Self { index, count, is_freshened: Cell::new(false), data: OnceCell::new() }))
    }

    pub fn number(&self) -> usize {
        self.index.number
    }

    /// The path of its file with this ending, such as `pack`.
    pub fn file(&self, ending: &str) -> Vec<u8> {
        cat!(self.index.path[..self.index.path.len() - "idx".len()], ending)
    }

    /// The `.pack` file, unless another git has removed it.
    pub fn data(&self, process: &Process) -> Result<Option<&Paged>> {
        if self.data.get().is_none() {
            let path = self.file("pack");
            let Some(data) = Paged::open(process, path, self.number() + 1, &self.index.pages)? else { return Ok(None) };
            if !matches!(&data.read(0)?, b"PACK\0\0\0\x02" | b"PACK\0\0\0\x03") || data.word(8)? != self.count {
                die!("packfile ", data.path, " does not match its index");
            }
            self.data.get_or_init(|| data);
        }
        Ok(self.data.get())
    }

    pub fn id_at(&self, position: u32) -> Result<Id> {
        self.index.read(NAMES + u64::from(position) * 20).map(Id)
    }

    pub fn offset_at(&self, position: u32) -> Result<u64> {
        let table = NAMES + u64::from(self.count) * 24;
        match self.index.word(table + u64::from(position) * 4)? {
            small @ ..0x8000_0000 => Ok(small.into()),
            large => self
                .index
                .read(table + u64::from(self.count) * 4 + u64::from(large & 0x7fff_ffff) * 8)
                .map(u64::from_be_bytes),
        }
    }

    /// When each object was last wanted, in the order of the index: the time of the pack, or in a cruft pack its own.
    pub fn times(&self, process: &Process) -> Result<impl Iterator<Item = Result<i64>>> {
        let own = Paged::open(process, self.file("mtimes"), self.number() + 2, &self.index.pages)?;
        if let Some(own) = &own
            && own.read(0)? != *CRUFT_HEADER
        {
            die!("mtimes file ", own.path, " has an unknown format");
        }
        // git touches the pack, and not its index, when it needs one of the objects again.
        let fs = process.fs();
        let shared = fs.metadata(&self.file("pack")).or_else(|_| fs.metadata(&self.index.path))?.modified.seconds;
        let time =
            move |at: u32| own.as_ref().map_or(Ok(shared), |own| own.word(12 + u64::from(at) * 4).map(i64::from));
        Ok((0..self.count).map(time))
    }

    /// The position of the first id that is not below `id`.
    pub fn lower_bound(&self, id: Id) -> Result<u32> {
        let bucket = FANOUT + u64::from(id.0[0]) * 4;
        let mut low = if id.0[0] == 0 { 0 } else { self.index.word(bucket - 4)? };
        let mut high = self.index.word(bucket)?.min(self.count);
        while low < high {
            let middle = low.midpoint(high);
            if self.id_at(middle)? < id { low = middle + 1 } else { high = middle }
        }
        Ok(low)
    }

    pub fn find(&self, id: Id) -> Result<Option<u64>> {
        let position = self.lower_bound(id)?;
        (position < self.count && self.id_at(position)? == id).then(|| self.offset_at(position)).transpose()
    }
}
