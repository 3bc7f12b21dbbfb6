//! One run of QuickJS, as a WebAssembly guest within the limits of one process. `guest/` is the other side.

mod call;
mod data;
mod host;
mod imports;
mod wire;

use sunaba_process::{Errno, Failure, Outcome, Process};
use sunaba_wasm::Loader;

pub(crate) use self::call::{Call, Native, Reply, Thrown};
pub(crate) use self::data::Data;
pub(crate) use self::host::Host;
use self::imports::State;
use crate::bindings::Thread;
use crate::launch::Launch;

static GUEST: Loader<State> = Loader::new();

/// Runs a program to its end.
pub(crate) fn run(process: &Process, launch: Launch) -> Outcome {
    run_as(process, launch, Thread::default())
}

/// Runs one thread of a program to its end.
pub(crate) fn run_as(process: &Process, launch: Launch, thread: Thread) -> Outcome {
    let state = State::new(Host::new(process.share(), thread), launch.into_data(process));
    let mut instance = GUEST.of(process)?.start("memory.bin", process.task(), state)?;
    // The saved memory would give every command the same `Math.random`.
    let seed = getrandom::u64().map_err(|_| Errno::EIO)?;
    let ending = instance.call::<u64, i32>("run", seed);
    let (memory, state) = instance.parts();
    state.host.thread.get_mut().exchange(memory.all());
    if let Ok(status) = u8::try_from(ending?) {
        return Ok(status);
    }
    // Without a status, the library could not even report an error.
    process.check()?;
    let text = match instance.call::<u32, u32>("describe_exception", 0)? {
        0 => b"unknown cause",
        address => instance.parts().0.c_string(address)?,
    };
    Err(Failure::with_status(1, format_args!("uncaught {}", String::from_utf8_lossy(text))))
}
