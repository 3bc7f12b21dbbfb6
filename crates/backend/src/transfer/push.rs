//! From the host into a sandbox.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::bulk::{SMALL_BYTES, bundles};
use super::{BATCH, Bulk, Meter, Options, Parcel, Report, temporary_name, verify};
use crate::{Backend, Error, FileKind, Metadata, Remove, Result, Staged, posix};

/// Opens a host file to read it. A plain `File` will not do: closing it drops this process's POSIX locks on the file.
pub type OpenSource = fn(&Path) -> io::Result<Box<dyn Read>>;

struct Item {
    source: PathBuf,
    target: String,
    metadata: Metadata,
}

/// Copies the host's file or tree `source` to `target`, making its parents. A file goes inside a `target` that is a
/// directory. Links within a tree are copied as links, so nothing outside `source` is read.
pub fn push(backend: &dyn Backend, open: OpenSource, source: &Path, target: &str, options: &Options) -> Result<Report> {
    let metadata = Metadata::from(&fs::metadata(source).map_err(host_error("stat", source))?);
    let mut target = target.to_owned();
    match metadata.kind {
        FileKind::Directory => {}
        FileKind::File => {
            if target.ends_with('/') || backend.stat(&target).is_ok_and(|found| found.kind == FileKind::Directory) {
                target = posix::join(&target, name_of(source)?);
            }
            backend.mkdir(posix::split(&target).0, true)?;
        }
        _ => return Err(Error::validation(format!("'{}' is neither a file nor a directory", source.display()))),
    }
    let items = walk(Item { source: source.to_owned(), target: target.clone(), metadata }, options)?;
    let of_kind = |kind| items.iter().filter(move |item| item.metadata.kind == kind);
    let mut files: Vec<&Item> = of_kind(FileKind::File).collect();
    let total_bytes = files.iter().map(|file| file.metadata.size).sum();
    let mut meter = Meter { options, total_bytes, report: Report::default() };
    meter.report.skipped = of_kind(FileKind::Other).map(|item| item.source.display().to_string()).collect();
    let directories: Vec<&str> = of_kind(FileKind::Directory).map(|item| item.target.as_str()).collect();
    let links = of_kind(FileKind::Symlink).map(|item| Ok((link_text(&item.source)?, item.target.as_str())));
    let links = links.collect::<Result<Vec<_>>>()?;
    if let Some(bulk) = backend.bulk().filter(|_| items.len() > 1) {
        bulk.lay_out(&directories, &links)?;
        let small;
        (small, files) = bundles(files, |file| file.metadata.size);
        for bundle in small {
            if !push_bundle(bulk, open, &target, &bundle, &mut meter)? {
                files.extend(bundle);
            }
        }
    } else {
        directories.iter().try_for_each(|path| options.check().and_then(|()| backend.mkdir(path, true)))?;
        for (text, path) in &links {
            options.check()?;
            backend.remove(path, Remove { recursive: false, force: true })?;
            backend.symlink(text, path)?;
        }
    }
    files.chunks(BATCH).try_for_each(|batch| push_files(backend, open, batch, &mut meter))?;
    Ok(meter.report)
}

/// `root` and all under it, each directory before what it holds.
fn walk(root: Item, options: &Options) -> Result<Vec<Item>> {
    let (mut items, mut pending) = (Vec::new(), vec![root]);
    while let Some(item) = pending.pop() {
        options.check()?;
        if item.metadata.kind == FileKind::Directory {
            for entry in fs::read_dir(&item.source).map_err(host_error("scandir", &item.source))? {
                let source = entry.map_err(host_error("scandir", &item.source))?.path();
                let metadata = Metadata::from(&fs::symlink_metadata(&source).map_err(host_error("lstat", &source))?);
                pending.push(Item { target: posix::join(&item.target, name_of(&source)?), source, metadata });
            }
        }
        items.push(item);
    }
    Ok(items)
}

fn link_text(link: &Path) -> Result<String> {
    let text = fs::read_link(link).map_err(host_error("readlink", link))?;
    Ok(text.to_str().ok_or_else(|| not_unicode(link))?.replace(std::path::MAIN_SEPARATOR, "/"))
}

/// Returns false if the files must go one by one after all.
fn push_bundle(bulk: &dyn Bulk, open: OpenSource, root: &str, files: &[&Item], meter: &mut Meter<'_>) -> Result<bool> {
    let mut parcels = Vec::new();
    for file in files {
        meter.options.check()?;
        let mut data = Vec::new();
        let read = open(&file.source).and_then(|reader| reader.take(SMALL_BYTES + 1).read_to_end(&mut data));
        // It has grown since it was listed.
        if read.map_err(host_error("open", &file.source))? as u64 > SMALL_BYTES {
            return Ok(false);
        }
        parcels.push(Parcel { target: &file.target, permissions: file.metadata.mode & 0o777, data });
    }
    if !bulk.put(root, &parcels)? {
        return Ok(false);
    }
    parcels.iter().try_for_each(|parcel| meter.count(parcel.target, parcel.data.len())).map(|()| true)
}

fn push_files(backend: &dyn Backend, open: OpenSource, files: &[&Item], meter: &mut Meter<'_>) -> Result<()> {
    let mut staged = Vec::new();
    let mut copy_all = || {
        let mut checksums = Vec::new();
        for file in files {
            let reader = open(&file.source).map_err(host_error("open", &file.source))?;
            let part = posix::join(posix::split(&file.target).0, &temporary_name());
            let stage = Staged { part, target: file.target.clone(), permissions: file.metadata.mode & 0o777 };
            staged.push(stage.clone());
            let mut writer = backend.stage(&stage)?;
            checksums.push(meter.copy(&file.target, reader, &mut writer)?);
            writer.finish()?;
        }
        let arrived = backend.checksums(&staged.iter().map(|file| file.part.as_str()).collect::<Vec<_>>())?;
        (0..files.len()).try_for_each(|index| verify(&files[index].target, checksums[index], arrived.get(index)))?;
        backend.commit(&staged)
    };
    copy_all().inspect_err(|_| {
        // The first failure is the one to report. A sandbox that cannot be reached is not asked again for each file.
        let _ = staged.iter().try_for_each(|file| backend.remove(&file.part, Remove { recursive: false, force: true }));
    })
}

fn name_of(path: &Path) -> Result<&str> {
    path.file_name().and_then(|name| name.to_str()).ok_or_else(|| not_unicode(path))
}

fn not_unicode(path: &Path) -> Error {
    Error::validation(format!("the name of '{}' is not valid Unicode", path.display()))
        .with_hint("Rename it, or push an archive that holds it.")
}

pub(super) fn host_error<'a>(call: &'a str, path: &'a Path) -> impl FnOnce(io::Error) -> Error + 'a {
    move |error| Error::io(error, call, &path.to_string_lossy())
}
