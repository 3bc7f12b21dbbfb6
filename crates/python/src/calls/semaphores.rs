//! The semaphores of `multiprocessing`. Each is an open file, so that workers inherit it and it ends with the last.

use std::any::Any;
use std::sync::Arc;
use std::task::{Poll, Waker};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use sunaba_process::{Details, Errno};
use sunaba_vfs::{FileType, Metadata, OpenFile, Timestamp};

use super::{Arguments, Reply};
use crate::thread::Thread;

/// The value, and who waits for it to rise.
struct Semaphore(Mutex<(u32, Vec<Waker>)>);

impl OpenFile for Semaphore {
    fn metadata(&self) -> Result<Metadata, Errno> {
        Ok(Metadata::synthetic(FileType::Fifo, 0o600, 0, Timestamp::now()))
    }
}

fn find(thread: &Thread, arguments: &mut Arguments) -> Result<Arc<Semaphore>, Errno> {
    let file: Arc<dyn Any + Send + Sync> = thread.kernel().file(arguments.integer()?)?;
    file.downcast().map_err(|_| Errno::EINVAL)
}

pub fn create(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    let semaphore = Arc::new(Semaphore(Mutex::new((arguments.integer()?, Vec::new()))));
    Ok(thread.kernel().install(None, semaphore, Details::default())?.into())
}

/// Waits for so many seconds or for a signal, and says whether it got the semaphore.
pub fn acquire(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    let (semaphore, seconds) = (find(thread, arguments)?, arguments.optional(Arguments::float)?);
    let deadline = seconds.and_then(|seconds| Instant::now().checked_add(Duration::try_from_secs_f64(seconds).ok()?));
    let acquired = thread.wait_until(deadline, |_, waker| {
        let (value, waiting) = &mut *semaphore.0.lock();
        if let Some(less) = value.checked_sub(1) {
            *value = less;
            return Poll::Ready(Ok(()));
        }
        if !waiting.iter().any(|other| other.will_wake(waker)) {
            waiting.push(waker.clone());
        }
        Poll::Pending
    });
    Ok(acquired.is_ok_and(|acquired| acquired.is_some()).into())
}

/// Raises the value unless it is at the given maximum, and says whether it did.
pub fn release(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    let (semaphore, maximum) = (find(thread, arguments)?, arguments.integer::<u32>()?);
    let (value, waiting) = &mut *semaphore.0.lock();
    let has_room = *value < maximum;
    *value += u32::from(has_room);
    waiting.drain(..).for_each(Waker::wake);
    Ok(has_room.into())
}

pub fn value(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    Ok(find(thread, arguments)?.0.lock().0.into())
}
