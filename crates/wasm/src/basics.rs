//! The imports that any C library needs: clocks, randomness, a last word on standard error, and an exit.

use sunaba_process::{Errno, Task};
use sunaba_text::time::{self, jiff::tz::TimeZone};
use sunaba_vfs::Timestamp;
use wasmtime::{Caller, Linker, Result};

use crate::{Fault, Host, Seat, parts};

const WASI: &str = "wasi_snapshot_preview1";
const WASI_EBADF: i32 = 8;

/// What WASI's clock number `clock` shows, in nanoseconds. All but the real one count from the start of the command.
pub fn clock(task: &Task, clock: u32) -> u64 {
    // Code that starts from `last = 0` expects the monotonic clock to be far from zero.
    const UPTIME_AT_START: u64 = 1_000_000 * 1_000_000_000;
    let elapsed = || task.started().elapsed().as_nanos() as u64;
    match clock {
        0 => Timestamp::now().as_nanos() as u64,
        1 => UPTIME_AT_START + elapsed(),
        _ => elapsed(),
    }
}

/// `struct host_time` of `guest/guest.h`, for a moment in `zone`.
pub fn local_time(zone: &TimeZone, seconds: i64) -> Vec<u8> {
    const ABBREVIATION_BYTES: usize = 16;
    let info = zone.to_offset_info(time::timestamp(seconds, 0));
    let mut record = [info.offset().seconds(), info.dst().is_dst().into()].map(i32::to_le_bytes).concat();
    let end = record.len() + ABBREVIATION_BYTES;
    record.extend(info.abbreviation().bytes().take(ABBREVIATION_BYTES - 1));
    record.resize(end, 0);
    record
}

/// Defines what libc imports in a guest that opens no file through it, and `sandbox.local_time` in the state's `zone`.
pub fn define_basics<T: Host>(linker: &mut Linker<Seat<T>>, zone: fn(&T) -> TimeZone) -> Result<()> {
    type In<'a, T> = Caller<'a, Seat<T>>;
    linker.func_wrap(WASI, "clock_time_get", |mut caller: In<'_, T>, number: u32, _: u64, out: u32| {
        let now = clock(caller.data().task(), number);
        parts(&mut caller).0.write(out, &now.to_le_bytes())?;
        Ok(0)
    })?;
    linker.func_wrap(WASI, "random_get", |mut caller: In<'_, T>, out: u32, length: u32| {
        getrandom::fill(parts(&mut caller).0.bytes(out, length)?).map_err(|_| Errno::EIO)?;
        Ok(0)
    })?;
    // Only a failed assertion or the like writes, and its text says more than the trap that follows.
    linker.func_wrap(WASI, "fd_write", |mut caller: In<'_, T>, _: u32, buffers: u32, count: u32, _: u32| {
        const LONGEST: u32 = 1000;
        let mut text = Vec::new();
        for at in (0..count.min(2)).map(|index| buffers.wrapping_add(index * 8)) {
            let [address, length] = parts(&mut caller).0.words(at)?;
            text.extend_from_slice(parts(&mut caller).0.bytes(address, length.min(LONGEST))?);
        }
        Result::<i32>::Err(Fault::Crash(String::from_utf8_lossy(&text).trim().into()).into())
    })?;
    linker.func_wrap(WASI, "fd_close", |_: u32| WASI_EBADF)?;
    linker.func_wrap(WASI, "fd_fdstat_get", |_: u32, _: u32| WASI_EBADF)?;
    linker.func_wrap(WASI, "fd_seek", |_: u32, _: i64, _: u32, _: u32| WASI_EBADF)?;
    linker.func_wrap(WASI, "proc_exit", |status: u32| Result::<()>::Err(Fault::Exit(status as u8).into()))?;
    linker.func_wrap("sandbox", "local_time", move |mut caller: In<'_, T>, seconds: i64, out: u32| {
        let (memory, state) = parts(&mut caller);
        Ok(memory.write(out, &local_time(&zone(state), seconds))?)
    })?;
    Ok(())
}
