//! The file calls that the WASI build of CPython leaves out.

use sunaba_process::Errno;
use sunaba_sqlite::Locks;
use sunaba_vfs::Caller;

use super::{Arguments, Reply, Value};
use crate::kernel::Details;
use crate::thread::Thread;

/// Reads a descriptor and a path, either of which may be missing.
fn path(thread: &Thread, arguments: &mut Arguments) -> Result<Vec<u8>, Errno> {
    thread.kernel().resolve(arguments.optional(Arguments::integer)?, arguments.optional(Arguments::bytes)?)
}

pub fn chmod(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    let path = path(thread, arguments)?;
    Ok(thread.kernel().process.fs().set_mode(&path, arguments.integer::<u32>()? & 0o7777)?.into())
}

pub fn mkfifo(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    let path = path(thread, arguments)?;
    Ok(thread.kernel().process.fs().create_fifo(&path, arguments.integer::<u32>()? & 0o7777)?.into())
}

pub fn umask(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    Ok(std::mem::replace(&mut thread.kernel().process.umask, arguments.integer::<u32>()? & 0o777).into())
}

/// The size of a path's filesystem and the room left in it, in bytes.
pub fn space(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    let quota = thread.kernel().process.fs().mount_of(&arguments.bytes()?)?.quota;
    let sizes = [quota.limit(), quota.limit().saturating_sub(quota.used())];
    Ok(Value::list(sizes.map(|size| Value::Integer(size.try_into().unwrap_or(i64::MAX)))))
}

pub fn pipe(thread: &mut Thread, _: &mut Arguments) -> Reply {
    let ((reader, writer), mut kernel) = (sunaba_vfs::pipe(), thread.kernel());
    let reader = kernel.install(None, reader, Details::default())?;
    let writer = kernel.install(None, writer, Details { write_only: true, ..Details::default() });
    Ok(Value::list([reader, writer.or_else(|errno| kernel.close(reader).and(Err(errno)))?]))
}

pub fn send_through(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    let (socket, pipe) = (arguments.integer()?, arguments.optional(Arguments::integer)?);
    thread.kernel().details(socket)?.sends_through = pipe;
    Ok(Value::None)
}

pub fn dup(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    let (fd, mut kernel) = (arguments.integer().or(Err(Errno::EBADF))?, thread.kernel());
    let (file, original) = (kernel.file(fd)?, kernel.details(fd)?);
    let (path, nonblocking, write_only) = (original.path.clone(), original.nonblocking, original.write_only);
    let details = Details { path, nonblocking, write_only, ..Details::default() };
    Ok(kernel.install(arguments.optional(Arguments::integer)?, file, details)?.into())
}

/// Whether anything is open but the standard streams.
pub fn open_files(thread: &mut Thread, _: &mut Arguments) -> Reply {
    Ok(thread.kernel().process.descriptors().iter().any(|entry| entry.0 > 2).into())
}

/// Takes a shared lock for 1 or an exclusive one for 2, or gives it up for 0, and says whether it could.
pub fn flock(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    const SQLITE_SHARED: i32 = 1;
    const SQLITE_EXCLUSIVE: i32 = 4;
    let (fd, kind, mut kernel) = (arguments.integer()?, arguments.integer::<u8>()?, thread.kernel());
    let (sandbox, device, inode) = kernel.lock_key(fd)?;
    let held = &mut kernel.details(fd)?.file_lock;
    *held = None;
    if kind == 0 {
        return Ok(true.into());
    }
    // SQLite's table serves, under a device of their own: on Linux too, the two kinds of lock ignore each other.
    let mut locks = Locks::new((sandbox, !device, inode));
    *held = locks.lock(if kind == 1 { SQLITE_SHARED } else { SQLITE_EXCLUSIVE }).then_some(locks);
    Ok(held.is_some().into())
}
