//! Files and descriptors.

use std::future::poll_fn;
use std::net::Shutdown;
use std::task::{Poll, Waker, ready};

use sunaba_process::{Errno, OpenOptions, Socket, Stream};
use sunaba_vfs::{Access, FileType, Missing, Timestamp, USER_ID};

use crate::engine::{Call, Data, Native, Reply, Thrown};

const BLOCK: usize = 64 << 10;

pub(super) const NATIVES: &[Native] = &[
    ("open", open),
    ("close", close),
    ("read", read),
    ("write", write),
    ("readFile", read_file),
    ("readLater", read_later),
    ("writeLater", write_later),
    ("writeNow", write_now),
    ("endWriting", |call| Ok(Socket::of(stream(call)?.handle())?.shutdown(Shutdown::Write)?.into())),
    ("stat", stat),
    ("kind", kind),
    ("access", access),
    ("readdir", read_directory),
    ("copy", copy),
    ("chmod", |call| Ok(call.process().fs().set_mode(&path(call, 0)?, call.integer(1)?)?.into())),
    ("setTimes", |call| Ok(call.process().fs().set_times(&path(call, 0)?, time(call, 1)?, time(call, 2)?)?.into())),
    ("setLinkTimes", |call| {
        Ok(call.process().fs().set_symlink_times(&path(call, 0)?, time(call, 1)?, time(call, 2)?)?.into())
    }),
    ("truncate", |call| Ok(stream(call)?.handle().set_len(call.number(1)? as u64)?.into())),
    ("sync", |call| Ok(stream(call)?.handle().sync()?.into())),
    ("mkdir", |call| Ok(call.process().fs().create_dir(&path(call, 0)?, call.integer(1)?)?.into())),
    ("rmdir", |call| Ok(call.process().fs().remove_dir(&path(call, 0)?)?.into())),
    ("unlink", |call| Ok(call.process().fs().remove_file(&path(call, 0)?)?.into())),
    ("removeAll", |call| Ok(call.process().fs().remove_all(&path(call, 0)?)?.into())),
    ("rename", |call| Ok(call.process().fs().rename(&path(call, 0)?, &path(call, 1)?)?.into())),
    ("link", |call| Ok(call.process().fs().hard_link(&path(call, 0)?, &path(call, 1)?)?.into())),
    ("symlink", |call| Ok(call.process().fs().symlink(&path(call, 0)?, &path(call, 1)?)?.into())),
    ("readlink", |call| Ok(Data::text(call.process().fs().read_link(&path(call, 0)?)?))),
    ("realpath", |call| Ok(Data::text(call.process().fs().canonicalize(&path(call, 0)?, Missing::None)?))),
];

fn path(call: &Call<'_>, index: usize) -> Result<Vec<u8>, Thrown> {
    call.text(index).map(String::into_bytes)
}

fn stream(call: &Call<'_>) -> Result<Stream, Thrown> {
    Ok(call.process().stream(call.integer(0)?)?)
}

/// An offset, or none for the file's own.
fn position(call: &Call<'_>) -> Result<Option<u64>, Thrown> {
    call.number(2).map(|offset| (offset >= 0.0).then_some(offset as u64))
}

fn time(call: &Call<'_>, index: usize) -> Result<Option<Timestamp>, Thrown> {
    call.number(index).map(|ms| Some(Timestamp::from_nanos(((ms * 1e3).round() as i128).saturating_mul(1000))))
}

/// Takes Linux's flags.
fn open(call: &mut Call<'_>) -> Reply {
    let flags = call.integer(1)?;
    let options = OpenOptions {
        read: flags & 0o3 != 0o1,
        write: flags & 0o3 != 0,
        create: flags & 0o100 != 0,
        exclusive: flags & 0o200 != 0,
        truncate: flags & 0o1000 != 0,
        append: flags & 0o2000 != 0,
        no_follow: flags & 0o400_000 != 0,
        mode: call.integer(2)?,
    };
    let mut process = call.host.process.borrow_mut();
    let descriptor = process.free_descriptor(3)?;
    let file = process.open(&path(call, 0)?, &options)?;
    process.set_descriptor(descriptor, Some(file.handle().clone()));
    Ok(descriptor.into())
}

fn close(call: &mut Call<'_>) -> Reply {
    call.host.process.borrow_mut().set_descriptor(call.integer(0)?, None).ok_or(Errno::EBADF)?;
    Ok(Data::Undefined)
}

fn read(call: &mut Call<'_>) -> Reply {
    let (file, position) = (stream(call)?, position(call)?);
    let count = call.fill(1, |buffer| match position {
        _ if buffer.is_empty() => Ok(0),
        Some(offset) => file.handle().read_at(buffer, offset),
        None => file.read(buffer),
    })?;
    Ok(count?.into())
}

fn write(call: &mut Call<'_>) -> Reply {
    let (file, position) = (stream(call)?, position(call)?);
    let count = call.with_data(1, |data| match position {
        Some(offset) => file.handle().write_at(data, offset).map(|()| data.len()),
        None => file.write_all(data).map(|()| data.len()),
    })?;
    Ok(count?.into())
}

/// The rest of a descriptor or the whole of a path, as text if the flag is set.
fn read_file(call: &mut Call<'_>) -> Reply {
    let process = call.process();
    let bytes =
        if call.is_text(0) { process.read_file(&path(call, 0)?) } else { process.reader(stream(call)?).read_all() };
    Ok(if call.flag(1) { Data::text(bytes?) } else { bytes?.into() })
}

fn read_later(call: &mut Call<'_>) -> Reply {
    let (file, mut buffer) = (stream(call)?, vec![0; BLOCK]);
    Ok(call.host.start(poll_fn(move |context| {
        let count = ready!(file.poll_read(&mut buffer, context.waker()))?;
        Poll::Ready(Ok(buffer[..count].to_vec().into()))
    })))
}

/// Writes to a child, whose going away is an error and not a signal.
fn write_later(call: &mut Call<'_>) -> Reply {
    let (file, data, mut written) = (stream(call)?.handle().clone(), call.bytes(1)?.to_vec(), 0);
    Ok(call.host.start(poll_fn(move |context| {
        while written < data.len() {
            written += ready!(file.poll_write(&data[written..], context.waker()))?;
        }
        Poll::Ready(Ok(Data::Undefined))
    })))
}

/// Writes what there is room for, and gives how much that was.
fn write_now(call: &mut Call<'_>) -> Reply {
    match stream(call)?.handle().poll_write(call.bytes(1)?, Waker::noop()) {
        Poll::Ready(count) => Ok(count?.into()),
        Poll::Pending => Ok(0.into()),
    }
}

fn stat(call: &mut Call<'_>) -> Reply {
    let file = match (call.is_text(0), call.flag(1)) {
        (true, true) => call.process().fs().metadata(&path(call, 0)?)?,
        (true, false) => call.process().fs().symlink_metadata(&path(call, 0)?)?,
        (false, _) => stream(call)?.metadata()?,
    };
    let mode = (file.kind.mode_bits() | file.mode).into();
    let numbers = [file.device, file.inode, mode, file.links, USER_ID.into(), file.size, file.blocks].map(Data::from);
    let times = [file.accessed, file.modified, file.changed, file.created];
    let times = times.map(|time| Data::from(time.seconds as f64 * 1e3 + f64::from(time.nanos) / 1e6));
    Ok(Data::list(numbers.into_iter().chain(times)))
}

/// "directory", "file" for anything else that exists, or nothing.
fn kind(call: &mut Call<'_>) -> Reply {
    let file = call.process().fs().metadata(&path(call, 0)?).ok();
    Ok(file.map(|file| if file.kind == FileType::Directory { "directory" } else { "file" }).into())
}

fn access(call: &mut Call<'_>) -> Reply {
    let (process, path, mode) = (call.process(), path(call, 0)?, call.integer(1)?);
    process.fs().metadata(&path)?;
    for (bit, access) in [(4, Access::Read), (2, Access::Write), (1, Access::Execute)] {
        if mode & bit != 0 {
            process.fs().access(&path, access)?;
        }
    }
    Ok(Data::Undefined)
}

fn read_directory(call: &mut Call<'_>) -> Reply {
    let entries = call.process().fs().read_dir(&path(call, 0)?)?.into_iter();
    Ok(Data::list(entries.map(|entry| Data::List(vec![Data::text(entry.name), entry.kind.mode_bits().into()]))))
}

fn copy(call: &mut Call<'_>) -> Reply {
    let (process, target) = (call.process(), path(call, 1)?);
    let source = process.open(&path(call, 0)?, &OpenOptions::READ)?;
    let metadata = source.metadata()?;
    if metadata.is_dir() {
        return Err(Errno::EISDIR.into());
    }
    if !call.flag(2) && process.fs().metadata(&target).is_ok_and(|other| other.is_same_file(&metadata)) {
        return Ok(Data::Undefined);
    }
    let output = process.open(&target, &OpenOptions { exclusive: call.flag(2), ..OpenOptions::WRITE })?;
    let mut input = process.reader(source);
    while let Some(block) = input.next_block()? {
        output.write_all(block)?;
    }
    if output.metadata()?.is_file() {
        process.fs().set_mode(&target, metadata.mode)?;
    }
    Ok(Data::Undefined)
}
