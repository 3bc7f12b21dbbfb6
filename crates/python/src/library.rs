//! The standard library, or the packages: one file on the host, a read-only folder in the sandbox.
#![allow(clippy::disallowed_types, reason = "this is the package's own file")]

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use sunaba_vfs::{
    DirEntry, Directory, Errno, FileType, Handle, Metadata, OpenOptions, Result, Step, Timestamp, bytes_file,
};
use sunaba_wasm::read_at;

use crate::runtime::Runtime;

/// It is followed by the length of the index, the index, and the files. `pack` in build/library.py writes it.
const FORMAT: &[u8] = b"sunaba python library 2\n";

#[derive(Clone, Copy)]
enum Entry {
    /// The folder with this number.
    Folder(usize),
    File {
        offset: u64,
        stored: usize,
        size: usize,
    },
}

pub struct Library {
    file: File,
    /// The root comes first.
    folders: Vec<BTreeMap<Vec<u8>, Entry>>,
}

/// Each line of the index gives a file's compressed length, its length and its path. Files start at `offset`.
/// One whose two lengths are equal is not compressed.
fn parse_index(index: &str, mut offset: u64) -> Option<Vec<BTreeMap<Vec<u8>, Entry>>> {
    let mut folders = vec![BTreeMap::new()];
    for line in index.lines() {
        let mut fields = line.splitn(3, ' ');
        let (stored, size) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
        let mut names = fields.next()?.split('/');
        let (name, mut folder) = (names.next_back()?, 0);
        for parent in names {
            let next = folders.len();
            let &mut Entry::Folder(number) = folders[folder].entry(parent.into()).or_insert(Entry::Folder(next)) else {
                return None;
            };
            folders.resize_with(next.max(number + 1), BTreeMap::new);
            folder = number;
        }
        folders[folder].insert(name.into(), Entry::File { offset, stored, size });
        offset += stored as u64;
    }
    Some(folders)
}

impl Library {
    pub fn read(mut file: File) -> std::io::Result<Self> {
        let (mut format, mut length, mut index) = ([0; FORMAT.len()], [0; 4], String::new());
        file.read_exact(&mut format)?;
        file.read_exact(&mut length)?;
        let length = u64::from(u32::from_le_bytes(length));
        (&file).take(length).read_to_string(&mut index)?;
        let folders = parse_index(&index, FORMAT.len() as u64 + 4 + length).filter(|_| format == FORMAT);
        Ok(Self { file, folders: folders.ok_or_else(|| std::io::Error::other("library.bin has an unknown format"))? })
    }
}

pub struct Folder {
    runtime: Arc<Path>,
    place: Place,
}

#[derive(Clone, Copy)]
enum Place {
    Number(usize),
    /// A folder of the root. Its number is not known until the library is loaded.
    Top(&'static str),
}

impl Folder {
    /// The library's root, or the folder there that has this name.
    pub fn top(runtime: Arc<Path>, name: Option<&'static str>) -> Self {
        Self { runtime, place: name.map_or(Place::Number(0), Place::Top) }
    }

    fn number(&self) -> Result<usize> {
        match self.place {
            Place::Number(number) => Ok(number),
            Place::Top(name) => match self.runtime()?.library.folders[0].get(name.as_bytes()) {
                Some(&Entry::Folder(number)) => Ok(number),
                _ => Err(Errno::EIO),
            },
        }
    }

    fn runtime(&self) -> Result<Arc<Runtime>> {
        Runtime::get(&self.runtime).map_err(|_| Errno::EIO)
    }

    fn entry(&self, name: &[u8]) -> Result<Entry> {
        if name == b"." {
            return Ok(Entry::Folder(self.number()?));
        }
        self.runtime()?.library.folders[self.number()?].get(name).copied().ok_or(Errno::ENOENT)
    }
}

impl Directory for Folder {
    fn descend(&self, name: &[u8]) -> Result<Step> {
        let Entry::Folder(number) = self.entry(name)? else { return Err(Errno::ENOTDIR) };
        Ok(Step::Directory(Arc::new(Self { runtime: self.runtime.clone(), place: Place::Number(number) })))
    }

    fn stat(&self, name: &[u8]) -> Result<Metadata> {
        // The time is the one that the build step showed, which keeps the snapshot's directory listings valid.
        let describe =
            |kind, mode, size, inode| Metadata { inode, ..Metadata::synthetic(kind, mode, size, Timestamp::default()) };
        Ok(match self.entry(name)? {
            Entry::Folder(number) => describe(FileType::Directory, 0o755, 4096, number as u64 + 1),
            Entry::File { offset, size, .. } => describe(FileType::File, 0o644, size as u64, offset),
        })
    }

    fn list(&self) -> Result<Vec<DirEntry>> {
        let kind = |entry| if let Entry::Folder(_) = entry { FileType::Directory } else { FileType::File };
        let runtime = self.runtime()?;
        let entries = runtime.library.folders[self.number()?].iter();
        Ok(entries.map(|(name, &entry)| DirEntry { name: name.clone(), kind: kind(entry) }).collect())
    }

    fn open(&self, name: &[u8], _: &OpenOptions) -> Result<Handle> {
        let Entry::File { offset, stored, size } = self.entry(name)? else { return Err(Errno::EISDIR) };
        if stored == size {
            let runtime = self.runtime()?;
            let read = move |buffer: &mut [u8], at| Ok(read_at(&runtime.library.file, buffer, offset + at)?);
            return Ok(sunaba_vfs::fetched_file(size as u64, read));
        }
        let (mut compressed, mut contents) = (vec![0; stored], vec![0; size]);
        read_at(&self.runtime()?.library.file, &mut compressed, offset)?;
        flate2::bufread::ZlibDecoder::new(&compressed[..]).read_exact(&mut contents)?;
        Ok(bytes_file(contents))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_index_gives_folders_and_offsets() {
        let folders = parse_index("3 10 a/b/c d.py\n4 0 a/e.py\n", 100).unwrap();
        assert!(matches!(folders[0][&b"a"[..]], Entry::Folder(1)));
        assert!(matches!(folders[2][&b"c d.py"[..]], Entry::File { offset: 100, stored: 3, size: 10 }));
        assert!(matches!(folders[1][&b"e.py"[..]], Entry::File { offset: 103, stored: 4, size: 0 }));
        assert!(parse_index("1 1 a\n1 1 a/b\n", 0).is_none() && parse_index("x 1 a\n", 0).is_none());
    }
}
