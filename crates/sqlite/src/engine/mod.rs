//! The library as a WebAssembly guest. Nothing that it returns is trusted: every address is checked.

mod database;
mod functions;
mod statement;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use sunaba_process::{Errno, Failure, Process};
use sunaba_text::time;
use sunaba_wasm::wasmtime::{self, Linker, TypedFunc, WasmParams, WasmResults};
use sunaba_wasm::{Fault, Host, Instance, Loader, Seat, View};

pub use self::database::{Database, Error, Open};
pub use self::statement::{Statement, Value};
use crate::vfs::{self, Client, Files};

/// What the guest's imports work on.
struct State {
    process: Process,
    files: Files,
    functions: functions::Functions,
}

impl Host for State {
    const NAME: &'static str = "sqlite";
    /// GLOB and LIKE recurse for each wildcard, and a pattern may have 25,000.
    const NATIVE_STACK: usize = 16 << 20;

    fn define(linker: &mut Linker<Seat<Self>>) -> wasmtime::Result<()> {
        sunaba_wasm::define_basics(linker, |state| time::zone(state.process.env.get("TZ")))?;
        vfs::define(linker)?;
        functions::define(linker)
    }
}

impl Client for State {
    fn with_files<T>(&mut self, work: impl FnOnce(&mut Files, &Process) -> T) -> T {
        work(&mut self.files, &self.process)
    }

    fn pause(&mut self, duration: Duration) -> Result<(), Errno> {
        self.process.sleep(duration)
    }
}

/// The exports that are called for each row or value, and so are looked up once.
struct Frequent {
    step: TypedFunc<u32, i32>,
    reset: TypedFunc<u32, i32>,
    column: TypedFunc<(u32, u32, u32), i32>,
    malloc: TypedFunc<u32, u32>,
    bind_bytes: TypedFunc<(u32, u32, u32, u32, u32), i32>,
}

struct Running {
    instance: RefCell<Instance<State>>,
    frequent: Frequent,
    /// The address of `results` in guest/command.c.
    results: u32,
    /// After this, the guest is not called again.
    fault: OnceCell<Fault>,
}

/// The library of one command. Clones share it.
#[derive(Clone)]
pub struct Engine(Rc<Running>);

/// Bytes in the guest's memory, followed by a zero.
pub struct Text {
    engine: Engine,
    address: u32,
    length: u32,
}

impl Drop for Text {
    fn drop(&mut self) {
        let _ = self.engine.call::<u32, ()>("sqlite3_free", self.address);
    }
}

impl Engine {
    pub fn start(process: &Process) -> Result<Self, Failure> {
        static GUEST: Loader<State> = Loader::new();
        let state = State { process: process.share(), files: Files::default(), functions: Default::default() };
        let mut instance = GUEST.of(process)?.start("memory.bin", process.task(), state)?;
        let frequent = Frequent {
            step: instance.function("sqlite3_step")?,
            reset: instance.function("sqlite3_reset")?,
            column: instance.function("column")?,
            malloc: instance.function("sqlite3_malloc")?,
            bind_bytes: instance.function("bind_bytes")?,
        };
        let results = instance.call("results", ())?;
        Ok(Self(Rc::new(Running { instance: instance.into(), frequent, results, fault: OnceCell::new() })))
    }

    /// Takes up a change of the working directory.
    pub fn follow(&self, process: &Process) {
        self.0.instance.borrow_mut().parts().1.process = process.share();
    }

    /// Fails once the guest has crashed or been stopped. Calls that cannot fail otherwise give nothing from then on.
    pub fn check(&self) -> Result<(), Fault> {
        self.0.fault.get().cloned().map_or(Ok(()), Err)
    }

    fn guarded<T>(&self, work: impl FnOnce(&mut Instance<State>) -> Result<T, Fault>) -> Result<T, Fault> {
        self.check()?;
        work(&mut self.0.instance.borrow_mut()).map_err(|fault| self.0.fault.get_or_init(|| fault).clone())
    }

    fn call<P: WasmParams, R: WasmResults>(&self, name: &str, arguments: P) -> Result<R, Fault> {
        self.guarded(|instance| instance.call(name, arguments))
    }

    fn invoke<P: WasmParams, R: WasmResults>(
        &self,
        choose: fn(&Frequent) -> &TypedFunc<P, R>,
        arguments: P,
    ) -> Result<R, Fault> {
        self.guarded(|instance| instance.invoke(choose(&self.0.frequent), arguments))
    }

    fn with_memory<T>(&self, work: impl FnOnce(View<'_>) -> Result<T, Errno>) -> Result<T, Fault> {
        let stray = |_| Fault::Crash("the engine gave an address outside its memory".into());
        self.guarded(|instance| work(instance.parts().0).map_err(stray))
    }

    /// The two pointers or the one number that the last call left, and a length.
    fn results(&self) -> Result<[u32; 3], Fault> {
        self.with_memory(|memory| memory.words(self.0.results))
    }

    /// Calls an export that gives a C string. A null pointer is an empty one.
    fn string<P: WasmParams>(&self, name: &str, arguments: P) -> Result<Vec<u8>, Fault> {
        match self.call(name, arguments)? {
            0 => Ok(Vec::new()),
            address => self.with_memory(|memory| memory.c_string(address).map(<[u8]>::to_vec)),
        }
    }

    /// Copies `bytes` and a zero into a block that the caller must have freed.
    fn allocate(&self, bytes: &[u8]) -> Result<u32, Error> {
        let size = i32::try_from(bytes.len() + 1).map_err(|_| Error::new("string or blob too big"))?.cast_unsigned();
        let address = self.invoke(|exports| &exports.malloc, size)?;
        if address == 0 {
            return Err(Error::new("out of memory"));
        }
        self.with_memory(|memory| {
            let block = memory.bytes(address, size)?;
            block[..bytes.len()].copy_from_slice(bytes);
            block[bytes.len()] = 0;
            Ok(address)
        })
        .map_err(Error::from)
    }

    /// Gives the library a copy of `bytes`.
    pub fn text(&self, bytes: &[u8]) -> Result<Text, Error> {
        Ok(Text { engine: self.clone(), address: self.allocate(bytes)?, length: bytes.len() as u32 })
    }

    /// The library's version and the identity of its source.
    pub fn version(&self) -> String {
        let parts = ["sqlite3_libversion", "sqlite3_sourceid"].map(|name| self.string(name, ()).unwrap_or_default());
        String::from_utf8_lossy(&parts.join(&b' ')).into_owned()
    }

    /// Whether `sql` ends with a whole statement.
    pub fn is_complete(&self, sql: &[u8]) -> bool {
        // The newline ends a comment, which would otherwise count as open.
        let text = self.text(&[sql, b"\n"].concat());
        text.is_ok_and(|text| self.call("sqlite3_complete", text.address).is_ok_and(|answer: i32| answer != 0))
    }

    /// Whether `word` needs quotes to be a name.
    pub fn is_keyword(&self, word: &[u8]) -> bool {
        let ask = |text: Text| self.call("sqlite3_keyword_check", (text.address, text.length));
        self.text(word).is_ok_and(|text| ask(text).is_ok_and(|answer: i32| answer != 0))
    }
}
