//! From a sandbox to the host. The sandbox chooses the names, so none of them is trusted.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use super::bulk::{BUNDLE_FILES, bundles};
use super::push::host_error;
use super::sparse::Sparse;
use super::{BATCH, Bulk, Meter, Options, Report, temporary_name, verify};
use crate::{Backend, Error, ErrorKind, FileKind, Metadata, Result, posix};

/// Deeper than any host path can be: an endless tree must not be listed for ever.
const MAX_DEPTH: usize = 2048;

struct Item {
    source: String,
    target: PathBuf,
    metadata: Metadata,
}

/// Copies the sandbox's file or tree `source` to the host's `target`, making its parents. A file goes inside a
/// `target` that is a directory. No link is made on the host, and none below `target` is followed: a link to a
/// regular file arrives as a copy of that file, and any other is skipped.
pub fn pull(backend: &dyn Backend, source: &str, target: &Path, options: &Options) -> Result<Report> {
    let metadata = backend.stat(source)?;
    let mut report = Report::default();
    let bulk = backend.bulk();
    let mut files = match metadata.kind {
        FileKind::Directory => {
            make_directories(target)?;
            walk(backend, bulk, source, target, options, &mut report.skipped)?
        }
        FileKind::File => {
            let inside = target.is_dir() || target.to_string_lossy().ends_with(std::path::is_separator);
            let target = if inside { child(target, posix::split(source).1)? } else { target.to_owned() };
            make_directories(target.parent().unwrap_or(&target))?;
            vec![Item { source: source.to_owned(), target, metadata }]
        }
        _ => return Err(Error::validation(format!("'{source}' is neither a file nor a directory"))),
    };
    check_growth(backend, &files)?;
    let total_bytes = files.iter().fold(0, |sum: u64, file| sum.saturating_add(file.metadata.size));
    let mut meter = Meter { options, total_bytes, report };
    if let Some(bulk) = bulk {
        let small;
        (small, files) = bundles(files, |file| file.metadata.size);
        for bundle in small {
            options.check()?;
            let Some(contents) = bulk.get(&sources(&bundle))? else {
                files.extend(bundle);
                continue;
            };
            for (file, data) in bundle.iter().zip(contents) {
                meter.count(&file.source, data.len())?;
                let write = |writer: &mut Sparse| writer.write_all(&data).map_err(host_error("write", &file.target));
                Part::write(backend, file, write)?.0.rename(file)?;
            }
        }
    }
    files.chunks(BATCH).try_for_each(|batch| pull_files(backend, batch, &mut meter))?;
    Ok(meter.report)
}

/// Holes and links cost a sandbox nothing, but the host pays for each byte: in time, and for a link in space too.
fn check_growth(backend: &dyn Backend, files: &[Item]) -> Result<()> {
    let mut sizes = HashMap::new();
    for file in files {
        let Some(capacity) = backend.capacity(&file.source) else { continue };
        let size: &mut u64 = sizes.entry(capacity.mount).or_default();
        *size = size.saturating_add(file.metadata.size);
        if *size > capacity.bytes {
            let reason = format!(
                "with holes and links filled in, the files take over the {} bytes that the sandbox may hold",
                capacity.bytes
            );
            return Err(Error { code: Some("EFBIG"), ..refusal(&file.source, &reason) }
                .with_hint("Pull fewer files at a time, or a compressed archive of them."));
        }
    }
    Ok(())
}

/// Makes the directories of a tree and returns its files.
fn walk(
    backend: &dyn Backend,
    bulk: Option<&dyn Bulk>,
    source: &str,
    target: &Path,
    options: &Options,
    skipped: &mut Vec<String>,
) -> Result<Vec<Item>> {
    let mut listed = bulk.map(|bulk| bulk.list_tree(source)).transpose()?.flatten().unwrap_or_default();
    let (mut files, mut leaves) = (Vec::new(), Vec::new());
    let mut pending = vec![(source.to_owned(), target.to_owned(), 0)];
    while let Some((directory, host_directory, depth)) = pending.pop() {
        if depth > MAX_DEPTH {
            return Err(Error::fs("ENAMETOOLONG", "scandir", source));
        }
        let mut seen = HashSet::new();
        for entry in listed.remove(&directory).map_or_else(|| backend.read_dir(&directory), Ok)? {
            options.check()?;
            let (source, target) = (posix::join(&directory, &entry.name), child(&host_directory, &entry.name)?);
            if cfg!(any(windows, target_os = "macos")) && !seen.insert(entry.name.to_lowercase()) {
                return Err(refusal(&source, "another name differs from it only in case"));
            }
            if entry.kind == FileKind::Directory {
                if fs::symlink_metadata(&target).is_ok_and(|found| found.is_symlink()) {
                    return Err(refusal(&source, "its destination on the host is a link"));
                }
                make_directories(&target)?;
                pending.push((source, target, depth + 1));
            } else {
                leaves.push((source, target, entry.kind));
            }
        }
    }
    for batch in leaves.chunks(BUNDLE_FILES) {
        options.check()?;
        let found = backend.stat_all(&batch.iter().map(|leaf| leaf.0.as_str()).collect::<Vec<_>>())?;
        for ((source, target, kind), found) in batch.iter().cloned().zip(found) {
            match found {
                Ok(metadata) if metadata.kind == FileKind::File => files.push(Item { source, target, metadata }),
                Err(error) if kind != FileKind::Symlink || error.code.is_none() => return Err(error),
                _ => skipped.push(source),
            }
        }
    }
    Ok(files)
}

fn sources(files: &[Item]) -> Vec<&str> {
    files.iter().map(|file| file.source.as_str()).collect()
}

fn pull_files(backend: &dyn Backend, files: &[Item], meter: &mut Meter<'_>) -> Result<()> {
    let mut parts = Vec::new();
    for file in files {
        // A file that is still growing, or was swapped for an endless one, then fails its checksum.
        let room = backend.capacity(&file.source).map_or(u64::MAX, |capacity| capacity.bytes);
        let reader = backend.open_read(&file.source)?.take(room);
        parts.push(Part::write(backend, file, |writer| meter.copy(&file.source, reader, writer))?);
    }
    let originals = backend.checksums(&sources(files))?;
    for (index, (file, (part, checksum))) in files.iter().zip(parts).enumerate() {
        verify(&file.source, checksum, originals.get(index))?;
        part.rename(file)?;
    }
    Ok(())
}

/// A temporary file, removed unless it was renamed.
struct Part(PathBuf);

impl Part {
    fn write<T>(backend: &dyn Backend, file: &Item, fill: impl FnOnce(&mut Sparse) -> Result<T>) -> Result<(Self, T)> {
        let part = Self(file.target.with_file_name(temporary_name()));
        let mut writer = Sparse(create(&part.0, file.metadata.mode).map_err(host_error("open", &file.target))?);
        let filled = fill(&mut writer)?;
        let written = writer.finish().map_err(host_error("write", &file.target))?;
        // The machine that holds the original may be destroyed as soon as the pull returns.
        if backend.capabilities().leased {
            written.sync_all().map_err(host_error("fsync", &file.target))?;
        }
        Ok((part, filled))
    }

    fn rename(self, file: &Item) -> Result<()> {
        fs::rename(&self.0, &file.target).map_err(host_error("rename", &file.target))
    }
}

impl Drop for Part {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

#[cfg_attr(not(unix), expect(unused_variables))]
fn create(path: &Path, mode: u32) -> std::io::Result<File> {
    let mut options = File::options();
    // Never set-user-id, and always readable by whoever pulled it.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode & 0o777 | 0o400);
    options.write(true).create_new(true).open(path)
}

fn make_directories(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(host_error("mkdir", path))
}

fn child(directory: &Path, name: &str) -> Result<PathBuf> {
    if is_plain_name(name, cfg!(windows)) {
        Ok(directory.join(name))
    } else {
        Err(refusal(name, "it is not a plain file name on this host"))
    }
}

/// Whether `name` can only mean an entry of the directory that it is joined to.
fn is_plain_name(name: &str, windows: bool) -> bool {
    if matches!(name, "" | "." | "..") || name.contains(['/', '\0']) {
        return false;
    }
    if !windows {
        return true;
    }
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_uppercase();
    let numbered = stem
        .strip_prefix("COM")
        .or(stem.strip_prefix("LPT"))
        .is_some_and(|rest| rest.chars().count() == 1 && rest.chars().all(char::is_numeric));
    let device = numbered || matches!(stem.as_str(), "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$");
    !(device || name.ends_with(['.', ' ']) || name.contains(|c| c < ' ' || r#"\:*?"<>|"#.contains(c)))
}

fn refusal(name: &str, reason: &str) -> Error {
    Error::new(ErrorKind::Permission, format!("refusing to pull {name:?}: {reason}"))
        .with_hint("Rename it in the sandbox, or pull an archive that holds it.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_cannot_leave_their_directory() {
        for name in ["", ".", "..", "../x", "/etc", "a\0"] {
            assert!(!is_plain_name(name, false) && !is_plain_name(name, true), "{name}");
        }
        for name in [r"..\x", "C:x", "a:stream", "nul", "COM1.txt", ".. ", "x."] {
            assert!(is_plain_name(name, false) && !is_plain_name(name, true), "{name}");
        }
        for name in ["a b", "$(x)", "it's", "结果.csv", ".hidden", "console", "com10"] {
            assert!(is_plain_name(name, false) && is_plain_name(name, true), "{name}");
        }
    }
}
