//! `tar -x` and `-t`.

use bstr::ByteSlice;
use sunaba_process::{Errno, Failure};
use sunaba_text::glob;
use sunaba_vfs::{Timestamp, path};
use tar::EntryType;

use super::format::{Archive, Member};
use super::{Tar, pattern_for, tails};
use crate::archive::codec::{Format, copy};
use crate::archive::destination::{Destination, climbs};
use crate::report::Context;

pub(super) fn run(tar: &Tar<'_>) -> Result<(), Failure> {
    let process = tar.process;
    let mut input = process.input(tar.archive).context(|| format!("{}: Cannot open", tar.archive.as_bstr()))?;
    let detected = Format::detect(&mut input)?;
    if let Some(chosen) = tar.chosen_format().filter(|&chosen| Some(chosen) != detected) {
        return Err(Failure::new(format_args!("{}: not in {} format", tar.archive.as_bstr(), chosen.name())));
    }
    let mut archive = Archive::new(
        process,
        if let Some(format) = detected { format.decoder(process, input)? } else { Box::new(input) },
    );
    let strip = tar.args.last("strip-components").map_or(Ok(0), |option| option.parse("number of elements"))?;
    let open = |directory: &[u8]| {
        Destination::new(process, directory).context(|| format!("{}: Cannot open", directory.as_bstr()))
    };

    // Each name that was asked for has its own target, since `-C` may stand between them.
    let mut wanted = Vec::new();
    for operand in &tar.operands {
        let (name, mut literal) = (path::trim_trailing_slashes(&operand.name), Vec::new());
        glob::push_escaped(&mut literal, name);
        wanted.push((
            pattern_for(if tar.args.has("wildcards") { name } else { &literal }),
            open(&operand.directory)?,
            false,
        ));
    }
    if wanted.is_empty() {
        wanted.push((pattern_for(b"*"), open(&tar.directory)?, true));
    }

    while let Some(member) = archive.next_member()? {
        let starts = if tar.args.has("no-anchored") { usize::MAX } else { 1 };
        let mut matching =
            wanted.iter_mut().filter(|each| tails(&member.name).take(starts).any(|name| each.0.is_match(name)));
        let Some((_, destination, found)) = matching.next() else { continue };
        *found = true;
        matching.for_each(|other| other.2 = true);
        if tar.is_excluded(&member.name) {
            continue;
        }
        if tar.args.has("list") {
            tar.show(&member, &member.name)?;
        } else if let Some(name) = stripped(&tar.transformed(&member.name)?, strip) {
            tar.show(&member, &member.name)?;
            if tar.args.has("to-stdout") {
                copy(process, &mut archive, &mut process.stdout())?;
            } else if climbs(name) {
                tar.fail(&member.name, "Member name contains '..'");
            } else if let Err(failure) = unpack(tar, &member, name, strip, destination, &mut archive) {
                tar.fail(name, format_args!("Cannot open: {failure}"));
                if failure.errno() == Some(Errno::ENOSPC) {
                    return Ok(());
                }
            }
        }
    }
    for (index, (_, destination, found)) in wanted.iter().enumerate() {
        destination.finish()?;
        if !found {
            tar.fail(&tar.operands[index].name, "Not found in archive");
        }
    }
    Ok(())
}

/// `name` without `count` leading components, if anything is left.
fn stripped(name: &[u8], count: usize) -> Option<&[u8]> {
    let rest =
        (0..count).try_fold(name, |rest, _| Some(rest.trim_start_with(|letter| letter == '/').split_once_str("/")?.1));
    rest.filter(|rest| !rest.is_empty())
}

fn unpack(
    tar: &Tar<'_>,
    member: &Member,
    name: &[u8],
    strip: usize,
    destination: &mut Destination<'_>,
    archive: &mut Archive<'_>,
) -> Result<(), Failure> {
    let (process, fs, place) = (tar.process, tar.process.fs(), destination.place(name)?);
    let keeps = tar.args.has("keep-old-files");
    if (keeps || tar.args.has("skip-old-files")) && fs.symlink_metadata(&place).is_ok() {
        return if keeps && !member.kind.is_dir() { Err(Errno::EEXIST.into()) } else { Ok(()) };
    }
    let mode = if tar.args.has("preserve-permissions") { member.mode } else { member.mode & 0o777 & !process.umask };
    let modified = (!tar.args.has("touch")).then_some(Timestamp { seconds: member.modified, nanos: 0 });
    match member.kind {
        EntryType::Directory => destination.directory(&place, mode, modified)?,
        EntryType::Symlink => destination.symlink(&place, &member.link, modified)?,
        EntryType::Link => {
            let original = destination.place(stripped(&tar.transformed(&member.link)?, strip).ok_or(Errno::ENOENT)?)?;
            if original != place {
                destination.clear(&place)?;
                fs.hard_link(&original, &place)?;
            }
        }
        EntryType::Fifo => {
            destination.clear(&place)?;
            fs.create_fifo(&place, mode)?;
            destination.set_attributes(&place, mode, modified)?;
        }
        EntryType::Char | EntryType::Block => return Err(Errno::EPERM.into()),
        _ => destination.file(&place, mode, modified, |file| Ok(copy(process, archive, file).map(drop)?))?,
    }
    Ok(())
}
