//! What differs between hosts.

#[cfg(unix)]
pub(crate) use unix::*;
#[cfg(windows)]
pub(crate) use windows::*;

/// Whether Windows would take `name` for something other than that one file: a path, a stream, a device or a
/// name with its ending trimmed.
#[cfg(any(windows, test))]
fn is_special_on_windows(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    name.ends_with(['.', ' '])
        || name.contains(|letter: char| letter < ' ' || "\\:*?\"<>|".contains(letter))
        || matches!(stem.as_str(), "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$")
        || port.is_some_and(|digit| digit.chars().count() == 1 && digit.chars().all(char::is_numeric))
}

#[cfg(unix)]
mod unix {
    use std::ffi::{OsStr, OsString};
    use std::io;
    use std::os::unix::ffi::{OsStrExt, OsStringExt};
    use std::path::Path;

    use cap_fs_ext::OpenOptionsSyncExt;
    use cap_std::fs::{
        self, Dir, DirBuilder, DirBuilderExt, File, FileExt, FileTypeExt, MetadataExt, OpenOptionsExt, Permissions,
        PermissionsExt,
    };

    use crate::{Errno, FileType, Metadata, Result, Timestamp};

    /// The numbers up to `ERANGE` are the same on every Unix.
    pub fn exact_errno(error: &io::Error) -> Option<Errno> {
        error.raw_os_error().filter(|&number| cfg!(target_os = "linux") || number <= 34).and_then(Errno::from_number)
    }

    pub fn host_name(name: &[u8]) -> Result<&Path> {
        Ok(Path::new(OsStr::from_bytes(name)))
    }

    pub fn guest_bytes(name: OsString) -> Vec<u8> {
        name.into_vec()
    }

    pub fn file_type(kind: fs::FileType) -> FileType {
        let kinds = [
            (kind.is_file(), FileType::File),
            (kind.is_dir(), FileType::Directory),
            (kind.is_symlink(), FileType::Symlink),
            (kind.is_fifo(), FileType::Fifo),
            (kind.is_char_device(), FileType::CharDevice),
            (kind.is_block_device(), FileType::BlockDevice),
        ];
        kinds.into_iter().find(|entry| entry.0).map_or(FileType::Socket, |entry| entry.1)
    }

    pub fn complete(described: &mut Metadata, host: &fs::Metadata) {
        described.mode = host.mode() & 0o7777;
        described.blocks = host.blocks();
        described.changed = Timestamp { seconds: host.ctime(), nanos: host.ctime_nsec() as u32 };
    }

    pub fn prepare_open(options: &mut fs::OpenOptions, mode: u32) {
        // In case the file is swapped for a FIFO after it was looked at.
        options.mode(mode).nonblock(true);
    }

    pub fn create_dir(dir: &Dir, name: &Path, mode: u32) -> io::Result<()> {
        dir.create_dir_with(name, DirBuilder::new().mode(mode))
    }

    pub fn replace_dir(dir: &Dir, name: &Path, to: &Dir, new_name: &Path) -> io::Result<()> {
        dir.rename(name, to, new_name)
    }

    pub fn symlink(dir: &Dir, name: &Path, target: &[u8]) -> io::Result<()> {
        dir.symlink_contents(OsStr::from_bytes(target), name)
    }

    pub fn set_mode(dir: &Dir, name: &Path, mode: u32) -> io::Result<()> {
        dir.set_permissions(name, Permissions::from_mode(mode))
    }

    pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        file.read_at(buffer, offset)
    }

    pub fn write_all_at(file: &File, data: &[u8], offset: u64) -> io::Result<()> {
        file.write_all_at(data, offset)
    }
}

#[cfg(windows)]
mod windows {
    use std::ffi::OsString;
    use std::io;
    use std::path::Path;

    use cap_std::fs::{self, Dir, File, FileExt};

    use crate::{Errno, FileType, Metadata, Result};

    pub fn exact_errno(error: &io::Error) -> Option<Errno> {
        const SHARING_VIOLATION: i32 = 32;
        const PRIVILEGE_NOT_HELD: i32 = 1314;
        match error.raw_os_error()? {
            SHARING_VIOLATION => Some(Errno::EBUSY),
            PRIVILEGE_NOT_HELD => Some(Errno::EPERM),
            _ => None,
        }
    }

    pub fn host_name(name: &[u8]) -> Result<&Path> {
        str::from_utf8(name).ok().filter(|name| !super::is_special_on_windows(name)).map(Path::new).ok_or(Errno::EINVAL)
    }

    pub fn guest_bytes(name: OsString) -> Vec<u8> {
        name.to_string_lossy().replace('\\', "/").into_bytes()
    }

    pub fn file_type(kind: fs::FileType) -> FileType {
        if kind.is_symlink() {
            FileType::Symlink
        } else if kind.is_dir() {
            FileType::Directory
        } else {
            FileType::File
        }
    }

    /// Windows has no execute bit, so everything has one: otherwise no script could be run.
    pub fn complete(described: &mut Metadata, host: &fs::Metadata) {
        described.mode = if host.permissions().readonly() && host.is_file() { 0o555 } else { 0o755 };
    }

    pub fn prepare_open(_: &mut fs::OpenOptions, _mode: u32) {}

    pub fn create_dir(dir: &Dir, name: &Path, _mode: u32) -> io::Result<()> {
        dir.create_dir(name)
    }

    /// Only some Windows filesystems rename onto an empty directory, and the others do not say why not.
    pub fn replace_dir(dir: &Dir, name: &Path, to: &Dir, new_name: &Path) -> io::Result<()> {
        to.remove_dir(new_name)?;
        dir.rename(name, to, new_name).inspect_err(|_| _ = to.create_dir(new_name))
    }

    pub fn symlink(dir: &Dir, name: &Path, target: &[u8]) -> io::Result<()> {
        let target = str::from_utf8(target).map_err(|_| Errno::EINVAL)?;
        if target.contains(['\\', ':']) {
            return Err(Errno::EINVAL.into());
        }
        let target = target.replace('/', "\\");
        if dir.is_dir(&target) { dir.symlink_dir(target, name) } else { dir.symlink_file(target, name) }
    }

    pub fn set_mode(dir: &Dir, name: &Path, mode: u32) -> io::Result<()> {
        let metadata = dir.symlink_metadata(name)?;
        let mut permissions = metadata.permissions();
        permissions.set_readonly(mode & 0o200 == 0);
        if metadata.is_dir() { Ok(()) } else { dir.set_permissions(name, permissions) }
    }

    pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        file.seek_read(buffer, offset)
    }

    pub fn write_all_at(file: &File, mut data: &[u8], mut offset: u64) -> io::Result<()> {
        while !data.is_empty() {
            let count = file.seek_write(data, offset)?;
            if count == 0 {
                return Err(io::ErrorKind::WriteZero.into());
            }
            data = &data[count..];
            offset += count as u64;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::is_special_on_windows;

    #[test]
    fn names_that_windows_would_reinterpret_are_refused() {
        for name in ["..\\x", "C:", "a:stream", "nul", "CON.txt", "com1", "LPT¹", "a.", "a ", "a*"] {
            assert!(is_special_on_windows(name), "{name}");
        }
        for name in ["报告.txt", ".git", "console.log", "common", "com10", "a b"] {
            assert!(!is_special_on_windows(name), "{name}");
        }
    }
}
