//! `flock` and the locks of `fcntl`. Nothing here waits.

use std::ops::Range;

use sunaba_process::Errno;
use sunaba_process::locks::{self, LockKind, RangeLock};

use super::{Arguments, Reply, Value};
use crate::thread::Thread;

/// By their numbers: `F_RDLCK`, `F_WRLCK` and `F_UNLCK`.
const KINDS: [Option<LockKind>; 3] = [Some(LockKind::Shared), Some(LockKind::Exclusive), None];

fn kind(arguments: &mut Arguments) -> Result<Option<LockKind>, Errno> {
    KINDS.get(arguments.integer::<usize>()?).copied().ok_or(Errno::EINVAL)
}

fn bytes(arguments: &mut Arguments) -> Result<Range<u64>, Errno> {
    Ok(arguments.integer()?..arguments.optional(Arguments::integer)?.unwrap_or(RangeLock::END))
}

/// Locks or unlocks a whole file, and says whether it could.
pub fn flock(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    let kernel = thread.kernel();
    Ok(locks::flock(&kernel.process, &kernel.file(arguments.integer()?)?, kind(arguments)?)?.into())
}

/// Locks or unlocks bytes, and says whether it could.
pub fn lock_range(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    let (fd, kind) = (arguments.integer()?, kind(arguments)?);
    Ok(thread.kernel().lock_range(fd, bytes(arguments)?, kind)?.into())
}

/// The kind, start and end of another process's lock that is in the way of the given one.
pub fn find(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    let (fd, kind) = (arguments.integer()?, kind(arguments)?.ok_or(Errno::EINVAL)?);
    let Some(other) = thread.kernel().conflict(fd, &RangeLock { bytes: bytes(arguments)?, kind })? else {
        return Ok(Value::None);
    };
    let offset = |at: u64| if at < RangeLock::END { Value::Integer(at.cast_signed()) } else { Value::None };
    Ok(Value::List(vec![
        (other.kind == LockKind::Exclusive).into(),
        offset(other.bytes.start),
        offset(other.bytes.end),
    ]))
}
