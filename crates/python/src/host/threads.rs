//! Starting threads, and the waits that libc builds locks, sleeps and `select` on.

use std::task::{Poll, Waker};
use std::time::{Duration, Instant};

use sunaba_process::Errno;

use super::Result;
use crate::thread::{Start, Thread};

const POLLIN: u16 = 1;
const POLLOUT: u16 = 4;
const POLLNVAL: u16 = 0x20;
const MOST_POLLED: u32 = 4096;

/// A negative time is no limit.
fn deadline(nanoseconds: i64) -> Option<Instant> {
    Instant::now().checked_add(Duration::from_nanos(nanoseconds.try_into().ok()?))
}

impl Thread {
    /// A thread counts as a process against the sandbox's limit.
    pub(super) fn thread_spawn(&mut self, record: u32, stack_top: u32) -> Result {
        let thread = Thread::new(&self.interpreter, Some(Start { record, stack_top }));
        let carrier = self.kernel().fork();
        carrier
            .start_helper(move |_| {
                thread.run();
                0
            })
            .map(drop)
    }

    /// Waits to be woken at `address`; nobody wakes address 0.
    pub(super) fn sleep(&mut self, address: u32, nanoseconds: i64) -> Result {
        self.interpreter.scheduler.add_sleeper(address, &self.bell);
        let woken = self.wait_until(deadline(nanoseconds), |thread, _| {
            if thread.interpreter.scheduler.is_sleeper(&thread.bell) { Poll::Pending } else { Poll::Ready(Ok(())) }
        });
        self.interpreter.scheduler.remove_sleeper(&self.bell);
        woken?.ok_or(Errno::ETIMEDOUT)
    }

    pub(super) fn wake(&mut self, address: u32) -> Result {
        self.interpreter.scheduler.wake_one(address);
        Ok(())
    }

    pub(super) fn poll(&mut self, descriptors: u32, count: u32, nanoseconds: i64) -> Result<u32> {
        if count > MOST_POLLED {
            return Err(Errno::EINVAL);
        }
        let ready = self.wait_until(deadline(nanoseconds), |thread, waker| {
            match thread.poll_once(descriptors, count, waker) {
                Ok(0) => Poll::Pending,
                ready => Poll::Ready(ready),
            }
        })?;
        Ok(ready.unwrap_or(0))
    }

    /// Fills in each `struct pollfd`.
    fn poll_once(&mut self, descriptors: u32, count: u32, waker: &Waker) -> Result<u32> {
        let interpreter = self.interpreter.clone();
        let (mut kernel, mut ready) = (interpreter.kernel.lock(), 0);
        for [a, b, c, d, low, high, found @ ..] in self.memory()?.bytes(descriptors, count * 8)?.as_chunks_mut::<8>().0
        {
            let (fd, wanted) = (u32::from_le_bytes([*a, *b, *c, *d]), u16::from_le_bytes([*low, *high]));
            let events = match kernel.file(fd) {
                Ok(file) => {
                    let write_only = kernel.details(fd)?.write_only;
                    let readable = wanted & POLLIN != 0 && !write_only && file.poll_readable(waker).is_ready();
                    let writable = wanted & POLLOUT != 0 && file.poll_writable(waker).is_ready();
                    (u16::from(readable) * POLLIN) | (u16::from(writable) * POLLOUT)
                }
                Err(_) => POLLNVAL,
            };
            *found = events.to_le_bytes();
            ready += u32::from(events != 0);
        }
        Ok(ready)
    }
}
