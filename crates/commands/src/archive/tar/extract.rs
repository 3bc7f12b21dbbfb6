//! `tar -x` and `-t`, and the reading for `-d`.

use bstr::ByteSlice;
use sunaba_process::{Errno, Failure, Reader};
use sunaba_text::quote;
use sunaba_vfs::{Metadata, Timestamp, path};
use tar::EntryType;

use super::filter::Filter;
use super::format::{Archive, Member};
use super::selection::Selection;
use super::{Tar, compare};
use crate::archive::codec::{Format, copy};
use crate::archive::destination::{Destination, climbs};
use crate::report::Context;

pub(super) fn run(tar: &Tar<'_>) -> Result<(), Failure> {
    let process = tar.process;
    let input = process.input(tar.archive).context(|| format!("{}: Cannot open", tar.archive.as_bstr()))?;
    let Some(command) = tar.args.last("use-compress-program") else { return read(tar, input) };
    let (filter, unpacked) = Filter::start(process, command.bytes(), input.stream(), true)?;
    let outcome = read(tar, process.reader(unpacked));
    outcome.and(filter.finish(process))
}

fn read<'a>(tar: &'a Tar<'a>, mut input: Reader<'a>) -> Result<(), Failure> {
    let process = tar.process;
    let detected = Format::detect(&mut input)?;
    if let Some(chosen) = tar.chosen_format().filter(|&chosen| Some(chosen) != detected) {
        return Err(Failure::new(format_args!("{}: not in {} format", tar.archive.as_bstr(), chosen.name())));
    }
    let mut archive = Archive::new(
        process,
        if let Some(format) = detected { format.decoder(process, input)? } else { Box::new(input) },
    );
    archive.skips_zeros = tar.args.has("ignore-zeros");
    let strip = tar.args.last("strip-components").map_or(Ok(0), |option| option.parse("number of elements"))?;
    let top_level = top_level(tar)?;

    // Each name that was asked for has its own target, since `-C` may stand between them.
    let mut directories: Vec<_> = tar.operands.iter().map(|operand| &operand.directory).collect();
    directories.extend(directories.is_empty().then_some(&tar.directory));
    let open = |directory: &&Vec<u8>| {
        Destination::new(process, directory).context(|| format!("{}: Cannot open", directory.as_bstr()))
    };
    let mut destinations = directories.iter().map(open).collect::<Result<Vec<_>, _>>()?;
    let mut selection = Selection::new(tar);
    let renamed = |name: &[u8]| {
        let name = stripped(&tar.transformed(name)?, strip).map(<[u8]>::to_vec);
        Ok(name.map(|name| match top_level {
            Some(top) if path::components(&name).find(|part| *part != b".") != Some(top) => [top, b"/", &name].concat(),
            _ => name,
        }))
    };

    while let Some(member) = archive.next_member()? {
        let Some(index) = selection.pick(&member.name) else { continue };
        let shows_new_name = tar.args.has("show-transformed-names");
        if !tar.args.has("extract") && !shows_new_name {
            tar.show(&member, &member.name)?;
            if tar.args.has("diff") {
                compare::member(tar, &member, directories[index], &mut archive)?;
            }
            continue;
        }
        let Some(name) = renamed(&member.name)? else { continue };
        tar.show(&member, if shows_new_name { &name } else { &member.name })?;
        if tar.args.has("diff") {
            compare::member(tar, &Member { name, ..member }, directories[index], &mut archive)?;
        } else if tar.args.has("list") {
            continue;
        } else if tar.args.has("to-stdout") {
            copy(process, &mut archive, &mut process.stdout())?;
        } else if let Some(command) = tar.args.last("to-command") {
            feed(tar, command.bytes(), &Member { name, ..member }, &mut archive)?;
        } else if climbs(&name) {
            tar.fail(&member.name, "Member name contains '..'");
        } else if tar.args.has("absolute-names") && path::is_absolute(&name) {
            tar.fail(&member.name, "Unpacking to an absolute name is not supported in this sandbox; use -C / for -P");
        } else if let Err(failure) = unpack(tar, &member, &name, &renamed, &mut destinations[index], &mut archive) {
            tar.fail(&name, format_args!("Cannot open: {failure}"));
            if failure.errno() == Some(Errno::ENOSPC) {
                return Ok(());
            }
        }
    }
    destinations.iter().try_for_each(Destination::finish)?;
    selection.finish();
    Ok(())
}

/// The directory of `--one-top-level`.
fn top_level<'a>(tar: &Tar<'a>) -> Result<Option<&'a [u8]>, Failure> {
    let named_after_archive = || {
        let (stem, _) = path::basename(tar.archive).rsplit_once_str(".")?;
        Some(stem.strip_suffix(b".tar").unwrap_or(stem))
    };
    let choose = |given: Option<&'a [u8]>| {
        let name = given.or_else(named_after_archive).filter(|name| !name.is_empty());
        name.ok_or_else(|| {
            Failure::usage("Cannot deduce top-level directory name; please set it explicitly with --one-top-level=DIR")
        })
    };
    tar.args.last("one-top-level").map(|option| choose(option.value)).transpose()
}

/// Gives a file's contents to the command of `--to-command`.
fn feed(tar: &Tar<'_>, command: &[u8], member: &Member, archive: &mut Archive<'_>) -> Result<(), Failure> {
    if !member.kind.is_file() {
        return Ok(());
    }
    let (process, (reader, writer), command) = (tar.process, sunaba_vfs::pipe(), command.to_vec());
    let mut child = process.fork();
    child.set_descriptor(0, Some(reader.clone()));
    child.env.set("TAR_FILENAME", member.name.clone());
    child.env.set("TAR_SIZE", member.size.to_string().as_bytes());
    process.stdout().flush()?;
    let child = child.start_attached(move |child| {
        let status = child.fork().run(|shell| shell.exec_shell(&command)).status();
        // What the command leaves unread must not break tar's pipe.
        let _ = copy(child, &mut child.attach(reader), &mut std::io::sink());
        status
    })?;
    copy(process, archive, &mut process.attach(writer))?;
    if let status @ 1.. = child.wait(process)?.status() {
        tar.fail(&member.name, format_args!("Child returned status {status}"));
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
    renamed: &impl Fn(&[u8]) -> Result<Option<Vec<u8>>, Failure>,
    destination: &mut Destination<'_>,
    archive: &mut Archive<'_>,
) -> Result<(), Failure> {
    let (process, fs, place) = (tar.process, tar.process.fs(), destination.place(name)?);
    let keeps = tar.args.has("keep-old-files");
    if (keeps || tar.args.has("skip-old-files")) && fs.symlink_metadata(&place).is_ok() {
        return if keeps && !member.kind.is_dir() { Err(Errno::EEXIST.into()) } else { Ok(()) };
    }
    let is_newer = |old: Metadata| !old.is_dir() && old.modified.seconds >= member.modified;
    if tar.args.has("keep-newer-files") && fs.symlink_metadata(&place).is_ok_and(is_newer) {
        process.warn(format_args!("Current {} is newer or same age", quote::curly(name)));
        return Ok(());
    }
    let mode = if tar.args.has("preserve-permissions") { member.mode } else { member.mode & 0o777 & !process.umask };
    let modified = (!tar.args.has("touch")).then_some(Timestamp { seconds: member.modified, nanos: 0 });
    match member.kind {
        EntryType::Directory => destination.directory(&place, mode, modified)?,
        EntryType::Symlink => destination.symlink(&place, &member.link, modified)?,
        EntryType::Link => {
            let original = destination.place(&renamed(&member.link)?.ok_or(Errno::ENOENT)?)?;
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
