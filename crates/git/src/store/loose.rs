//! Objects that are files of their own.

use std::io::{Read, Write};

use flate2::write::ZlibEncoder;
use flate2::{Compress, Compression, FlushCompress, FlushDecompress, Status};
use sunaba_process::{OpenOptions, Stream};

use super::Store;
use super::id::Hasher;
use crate::lock::{Temporary, unique_path};
use crate::prelude::*;

pub fn loose_path(directory: &[u8], id: Id) -> Vec<u8> {
    let hex = cat!(id);
    cat!(directory, "/", hex[..2], "/", hex[2..])
}

/// Gives `each` the header and then the contents of a blob that is too large to hold, and returns its id.
pub fn hash_stream(mut file: Stream, mut each: impl FnMut(&[u8]) -> Result) -> Result<Id> {
    let size = file.metadata()?.size;
    let header = Kind::Blob.header(size);
    each(&header)?;
    let (mut hasher, mut block, mut total) = (Hasher::starting_with(&header), vec![0; 128 << 10], 0);
    while let count @ 1.. = Read::read(&mut file, &mut block)? {
        hasher.update(&block[..count]);
        each(&block[..count])?;
        total += count as u64;
    }
    if total != size {
        die!("a file changed while it was being read");
    }
    hasher.finish()
}

impl Store {
    /// An object's kind and size, and its data unless `header_only`.
    pub(super) fn read_loose(&self, id: Id, header_only: bool) -> Result<Option<(Kind, u64, Vec<u8>)>> {
        for directory in &self.directories {
            let path = loose_path(directory, id);
            let Some(file) = if_present(self.process.fs().open_handle(&path, &OpenOptions::READ), &path)? else {
                continue;
            };
            let corrupt = || fatal!("loose object ", id, " (stored in ", path, ") is corrupt");
            let mut inflater = self.inflater.borrow_mut();
            inflater.reset(true);
            let (mut block, mut unread, mut read) = ([0; 16 << 10], 0..0, 0);
            let mut out = Vec::with_capacity(1024);
            let mut header = None;
            loop {
                self.process.check()?;
                if unread.is_empty() {
                    unread = 0..file.read_at(&mut block, read)?;
                    read += unread.end as u64;
                }
                let before = inflater.total_in();
                let status = inflater
                    .decompress_vec(&block[unread.clone()], &mut out, FlushDecompress::None)
                    .map_err(|_| corrupt())?;
                unread.start += (inflater.total_in() - before) as usize;
                if header.is_none() {
                    let end = out.find_byte(0).ok_or_else(corrupt)?;
                    let (kind, size) = out[..end].split_once_str(" ").ok_or_else(corrupt)?;
                    let (kind, size) = Kind::parse(kind).zip(number::<usize>(size)).ok_or_else(corrupt)?;
                    if header_only {
                        return Ok(Some((kind, size as u64, Vec::new())));
                    }
                    // Deflate shrinks by 1032 to 1 at best.
                    if size > 1 << 20 && size as u64 / 1032 > file.metadata()?.size {
                        return Err(corrupt());
                    }
                    self.process.reserve(size)?;
                    out.drain(..=end);
                    out.reserve_exact((size + 300).saturating_sub(out.len()));
                    header = Some((kind, size));
                }
                match (status, header) {
                    (Status::StreamEnd, Some((kind, size))) if out.len() == size => {
                        return Ok(Some((kind, size as u64, out)));
                    }
                    (Status::Ok, Some((_, size))) if out.len() <= size => {}
                    _ => return Err(corrupt()),
                }
            }
        }
        Ok(None)
    }

    /// The loose objects whose ids start with `byte`.
    pub fn loose_ids(&self, byte: u8) -> Result<Rc<Vec<Id>>> {
        if let Some(ids) = self.listings.borrow().get(&byte) {
            return Ok(ids.clone());
        }
        let mut ids = Vec::new();
        let prefix = format!("{byte:02x}");
        for directory in &self.directories {
            let path = cat!(directory, "/", prefix);
            let entries = if_present(self.process.fs().read_dir(&path), &path)?.unwrap_or_default();
            ids.extend(entries.iter().filter_map(|entry| Id::parse(&cat!(prefix, entry.name))));
        }
        Ok(self.listings.borrow_mut().entry(byte).or_insert(Rc::new(ids)).clone())
    }

    fn draft(&self, directory: &[u8]) -> Result<(Temporary, Stream)> {
        let path = unique_path(&self.process, directory, "tmp_obj_");
        Temporary::create(&self.process, path, 0o444)
            .map_err(|errno| fatal!("unable to create temporary file: ", errno))
    }

    fn publish(&self, draft: Temporary, id: Id) -> Result<Id> {
        self.listings.borrow_mut().remove(&id.0[0]);
        match draft.rename(&loose_path(self.directory(), id)) {
            // Windows refuses to replace a file that another git has just made.
            Err(errno) if !self.has(id)? => die!("unable to write loose object ", id, ": ", errno),
            _ => Ok(id),
        }
    }

    pub fn write_loose(&self, id: Id, kind: Kind, data: &[u8]) -> Result<Id> {
        let (draft, stream) = self.draft(path::dirname(&loose_path(self.directory(), id)))?;
        let mut deflater = self.deflater.borrow_mut();
        let deflater = deflater.get_or_insert_with(|| Compress::new(Compression::new(2), true));
        deflater.reset();
        let mut out = Vec::with_capacity(data.len().min(128 << 10) + 256);
        for (mut input, flush) in
            [(&kind.header(data.len() as u64)[..], FlushCompress::None), (data, FlushCompress::Finish)]
        {
            loop {
                let before = deflater.total_in();
                let status =
                    deflater.compress_vec(input, &mut out, flush).map_err(|error| fatal!(error.to_string()))?;
                input = &input[(deflater.total_in() - before) as usize..];
                if status == Status::StreamEnd || out.len() == out.capacity() {
                    stream.write_all(&out).map_err(|errno| fatal!("unable to write loose object file: ", errno))?;
                    out.clear();
                }
                if status == Status::StreamEnd || (input.is_empty() && flush == FlushCompress::None) {
                    break;
                }
            }
        }
        drop(stream);
        self.publish(draft, id)
    }

    /// Stores a file as a blob without holding it in memory.
    pub fn write_stream(&self, file: Stream) -> Result<Id> {
        let (draft, stream) = self.draft(self.directory())?;
        let mut encoder = ZlibEncoder::new(stream, Compression::fast());
        let id = hash_stream(file, |block| Ok(encoder.write_all(block)?))?;
        encoder.finish()?;
        if self.freshen(id)? {
            return Ok(id);
        }
        self.process.fs().create_dir_all(path::dirname(&loose_path(self.directory(), id)))?;
        self.publish(draft, id)
    }
}
