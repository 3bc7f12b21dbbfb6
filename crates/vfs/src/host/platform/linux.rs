//! The two calls that every walk repeats, made directly. cap-std would parse each name as a path, and open a directory
//! twice to list it.

use std::io;
use std::mem::MaybeUninit;

use cap_std::fs::Dir;
use rustix::fs::{self, AtFlags, Mode, OFlags, RawDir, StatxFlags, StatxTimestamp};
use rustix::io::Errno;

use super::portable;
use crate::{DirEntry, FileType, Metadata, Timestamp};

fn file_type(kind: fs::FileType) -> FileType {
    match kind {
        fs::FileType::RegularFile => FileType::File,
        fs::FileType::Directory => FileType::Directory,
        fs::FileType::Symlink => FileType::Symlink,
        fs::FileType::Fifo => FileType::Fifo,
        fs::FileType::CharacterDevice => FileType::CharDevice,
        fs::FileType::BlockDevice => FileType::BlockDevice,
        fs::FileType::Socket | fs::FileType::Unknown => FileType::Socket,
    }
}

pub fn stat(dir: &Dir, name: &[u8]) -> crate::Result<Metadata> {
    // One name that is not followed cannot lead out of `dir`. Anything else is left for cap-std to confine.
    if name == b".." || name.contains(&b'/') {
        return portable::stat(dir, name);
    }
    let found = match fs::statx(dir, name, AtFlags::SYMLINK_NOFOLLOW, StatxFlags::BASIC_STATS | StatxFlags::BTIME) {
        Err(Errno::NOSYS) => return portable::stat(dir, name),
        found => found.map_err(io::Error::from)?,
    };
    let time = |time: StatxTimestamp| Timestamp { seconds: time.tv_sec, nanos: time.tv_nsec };
    let has_birth = found.stx_mask & StatxFlags::BTIME.bits() != 0;
    Ok(Metadata {
        kind: file_type(fs::FileType::from_raw_mode(found.stx_mode.into())),
        mode: u32::from(found.stx_mode) & 0o7777,
        size: found.stx_size,
        blocks: found.stx_blocks,
        links: found.stx_nlink.into(),
        device: fs::makedev(found.stx_dev_major, found.stx_dev_minor),
        inode: found.stx_ino,
        accessed: time(found.stx_atime),
        modified: time(found.stx_mtime),
        changed: time(found.stx_ctime),
        created: time(if has_birth { found.stx_btime } else { found.stx_mtime }),
    })
}

pub fn list(dir: &Dir) -> io::Result<Vec<DirEntry>> {
    let opened = fs::openat(dir, c".", OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?;
    let mut buffer = [MaybeUninit::uninit(); 32 << 10];
    let (mut reader, mut entries) = (RawDir::new(opened, &mut buffer), Vec::new());
    while let Some(entry) = reader.next() {
        let entry = match entry {
            Err(Errno::INTR) => continue,
            // The directory has been removed.
            Err(Errno::NOENT) => break,
            entry => entry?,
        };
        let name = entry.file_name().to_bytes();
        if !matches!(name, b"." | b"..") {
            entries.push(DirEntry { name: name.to_vec(), kind: file_type(entry.file_type()) });
        }
    }
    Ok(entries)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_cap_std_and_stays_inside() {
        let dir = Dir::open_ambient_dir(env!("CARGO_MANIFEST_DIR"), cap_std::ambient_authority()).unwrap();
        let entries = list(&dir).unwrap();
        assert_eq!(entries, portable::list(&dir).unwrap());
        let timeless = |file: Metadata| Metadata { accessed: Timestamp::default(), ..file };
        for name in entries.iter().map(|entry| &entry.name[..]).chain([&b"missing"[..]]) {
            assert_eq!(stat(&dir, name).map(timeless), portable::stat(&dir, name).map(timeless));
        }
        assert!([&b".."[..], b"src/../..", b"/"].iter().all(|name| stat(&dir, name).is_err()));
    }
}
