//! The file calls that the WASI build of CPython leaves out.

use sunaba_process::{Details, Errno};
use sunaba_vfs::Caller;

use super::{Arguments, Reply, Value};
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
    let ((reader, writer), write_only) = (sunaba_vfs::pipe(), Details { write_only: true, ..Details::default() });
    Ok(Value::list(thread.kernel().install_pair([(reader, Details::default()), (writer, write_only)])?))
}

/// Whether anything is open but the standard streams.
pub fn open_files(thread: &mut Thread, _: &mut Arguments) -> Reply {
    Ok(thread.kernel().process.descriptors().iter().any(|entry| entry.0 > 2).into())
}
