//! The functions that the module imports: WASI preview 1 for descriptors and clocks, and `guest/c/host.h` for the rest.

mod float_flags;
mod fork;
mod paths;
mod threads;
mod wasi;

use sunaba_process::Errno;
use sunaba_wasm::wasmtime::{self, Caller, Linker};
use sunaba_wasm::{Seat, catch_up};

use crate::thread::Thread;

type Result<T = ()> = std::result::Result<T, Errno>;

/// Linux's number for an error. A killed program gets a trap instead.
fn error_number(errno: Errno) -> wasmtime::Result<i32> {
    if errno == Errno::ECANCELED { Err(errno.into()) } else { Ok(errno as i32) }
}

fn errno(result: Result) -> wasmtime::Result<i32> {
    result.map_or_else(error_number, |()| Ok(0))
}

fn number(result: Result<u32>) -> wasmtime::Result<i32> {
    result.map_or_else(|errno| Ok(-error_number(errno)?), |value| Ok(value.cast_signed()))
}

fn status(result: Result) -> wasmtime::Result<i32> {
    number(result.map(|()| 0))
}

fn nothing(result: Result) -> wasmtime::Result<()> {
    Ok(result?)
}

/// Defines each import as the method of [`Thread`] with its name, and says how the result reaches the guest.
macro_rules! define {
    ($linker:ident, $module:literal: $($name:ident($($argument:ident: $type:ty),*) -> $convert:ident;)*) => {
        $($linker.func_wrap($module, stringify!($name), |mut caller: Caller<'_, Seat<Thread>>, $($argument: $type),*| {
            let result = $convert(caller.data_mut().state.$name($($argument),*))?;
            // Other threads may have had a turn.
            catch_up(&mut caller).map(|()| result)
        })?;)*
    };
}

pub fn define(linker: &mut Linker<Seat<Thread>>) -> wasmtime::Result<()> {
    define! { linker, "wasi_snapshot_preview1":
        clock_time_get(clock: u32, precision: u64, out: u32) -> errno;
        fd_close(fd: u32) -> errno;
        fd_fdstat_get(fd: u32, out: u32) -> errno;
        fd_fdstat_set_flags(fd: u32, flags: u32) -> errno;
        fd_filestat_set_size(fd: u32, size: u64) -> errno;
        fd_pread(fd: u32, buffers: u32, count: u32, offset: u64, out: u32) -> errno;
        fd_pwrite(fd: u32, buffers: u32, count: u32, offset: u64, out: u32) -> errno;
        fd_read(fd: u32, buffers: u32, count: u32, out: u32) -> errno;
        fd_seek(fd: u32, offset: i64, whence: u32, out: u32) -> errno;
        fd_sync(fd: u32) -> errno;
        fd_write(fd: u32, buffers: u32, count: u32, out: u32) -> errno;
        proc_exit(code: u32) -> nothing;
        random_get(out: u32, length: u32) -> errno;
    }
    define! { linker, "sandbox":
        call(request: u32, length: u32) -> number;
        take(out: u32) -> nothing;
        open(directory: i32, path: u32, flags: u32, mode: u32) -> number;
        duplicate(fd: u32, target: i32) -> number;
        stat(directory: i32, path: u32, follow: u32, out: u32) -> status;
        access(directory: i32, path: u32, mode: u32) -> status;
        list(directory: i32, path: u32) -> number;
        mkdir(directory: i32, path: u32, mode: u32) -> status;
        remove(directory: i32, path: u32, is_directory: u32) -> status;
        rename(from_directory: i32, from: u32, to_directory: i32, to: u32) -> status;
        link(existing: u32, path: u32) -> status;
        symlink(target: u32, directory: i32, path: u32) -> status;
        readlink(directory: i32, path: u32) -> number;
        realpath(directory: i32, path: u32) -> number;
        chdir(directory: i32, path: u32) -> status;
        set_times(directory: i32, path: u32, follow: u32, accessed: i64, modified: i64) -> status;
        poll(descriptors: u32, count: u32, nanoseconds: i64) -> number;
        local_time(seconds: i64, out: u32) -> nothing;
        float_flags(clear: u32) -> number;
        thread_spawn(record: u32, stack_top: u32) -> status;
        sleep(address: u32, nanoseconds: i64) -> status;
        wake(address: u32) -> nothing;
    }
    linker.func_wrap("sandbox", "fork", |mut caller: Caller<'_, Seat<Thread>>| {
        let stack_pointer = Seat::stack_pointer(&mut caller)?;
        number(caller.data_mut().state.fork(stack_pointer))
    })?;
    sunaba_sqlite::define_vfs(linker)
}

impl Thread {
    /// Keeps `reply` for `take`, and gives its length.
    fn answer(&mut self, reply: Vec<u8>) -> Result<u32> {
        let length = i32::try_from(reply.len()).map_err(|_| Errno::ENOMEM)?;
        self.reply = reply;
        Ok(length.cast_unsigned())
    }

    fn take(&mut self, out: u32) -> Result {
        let reply = std::mem::take(&mut self.reply);
        self.memory()?.write(out, &reply)
    }

    fn call(&mut self, request: u32, length: u32) -> Result<u32> {
        self.interpreter.task.reserve(length as usize)?;
        let request = self.memory()?.bytes(request, length)?.to_vec();
        let reply = crate::calls::answer(self, &request)?;
        self.answer(reply)
    }

    fn local_time(&mut self, seconds: i64, out: u32) -> Result {
        let record = sunaba_wasm::local_time(&self.kernel().zone, seconds);
        self.memory()?.write(out, &record)
    }
}
