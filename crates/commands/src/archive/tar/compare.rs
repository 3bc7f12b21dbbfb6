//! `tar -d`.

use std::io::Read;

use bstr::ByteSlice;
use sunaba_process::{Failure, OpenOptions, Process};
use sunaba_vfs::{FileType, USER_ID, path};
use tar::EntryType;

use super::Tar;
use super::format::Member;

/// Prints how the file that `member` would be unpacked to in `directory` differs from it.
pub(super) fn member(tar: &Tar<'_>, member: &Member, directory: &[u8], contents: &mut dyn Read) -> Result<(), Failure> {
    let name = path::trim_trailing_slashes(&member.name);
    let differences = match differences(tar.process, member, directory, contents) {
        Err(Failure::Io(errno)) => {
            tar.process.warn(format_args!("{}: Warning: Cannot stat: {errno}", name.as_bstr()));
            tar.differs.set(true);
            Vec::new()
        }
        other => other?,
    };
    for difference in differences {
        tar.differs.set(true);
        writeln!(tar.process.stdout(), "{}: {difference}", name.as_bstr())?;
    }
    Ok(())
}

fn differences(
    process: &Process,
    member: &Member,
    directory: &[u8],
    contents: &mut dyn Read,
) -> Result<Vec<String>, Failure> {
    let (fs, place) = (process.fs(), path::join(directory, &member.name));
    let file = fs.symlink_metadata(&place)?;
    let mode = (file.mode & 0o7777 != member.mode, "Mode differs");
    let found = match (member.kind, file.kind) {
        (EntryType::Link, _) => {
            let is_linked = fs.symlink_metadata(&path::join(directory, &member.link))?.is_same_file(&file);
            return Ok((!is_linked).then(|| format!("Not linked to {}", member.link.as_bstr())).into_iter().collect());
        }
        (EntryType::Symlink, FileType::Symlink) => vec![(fs.read_link(&place)? != member.link, "Symlink differs")],
        (EntryType::Directory, FileType::Directory) | (EntryType::Fifo, FileType::Fifo) => vec![mode],
        (EntryType::Regular, FileType::File) => vec![
            mode,
            (member.owners[0].1 != u64::from(USER_ID), "Uid differs"),
            (member.owners[1].1 != u64::from(USER_ID), "Gid differs"),
            (file.modified.seconds != member.modified, "Mod time differs"),
            (file.size != member.size, "Size differs"),
            (file.size == member.size && !holds(process, &place, contents)?, "Contents differ"),
        ],
        _ => vec![(true, "File type differs")],
    };
    Ok(found.into_iter().filter(|pair| pair.0).map(|pair| pair.1.into()).collect())
}

fn holds(process: &Process, place: &[u8], contents: &mut dyn Read) -> Result<bool, Failure> {
    let (mut file, mut stored) = (process.reader(process.open(place, &OpenOptions::READ)?), Vec::new());
    while let Some(block) = file.next_block()? {
        stored.clear();
        contents.take(block.len() as u64).read_to_end(&mut stored)?;
        if stored != block {
            return Ok(false);
        }
    }
    Ok(true)
}
