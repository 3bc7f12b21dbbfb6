//! The host's half of the SQL functions that the real shell adds to the library. `guest/command.c` has the other.

use bstr::ByteSlice;
use sunaba_process::{Errno, Process};
use sunaba_text::regex::{Dialect, Regex};
use sunaba_vfs::{Timestamp, path};
use sunaba_wasm::wasmtime::{Caller, Linker, Result};
use sunaba_wasm::{Seat, parts};

use super::State;

const GIVES_NULL: i64 = -1;
const FAILS: i64 = -2;

const FILE_KIND: i64 = 0o170_000;
const DIRECTORY: i64 = 0o040_000;
const SYMLINK: i64 = 0o120_000;

/// More than a statement usually has.
const KEPT_PATTERNS: usize = 16;

#[derive(Default)]
pub struct Functions {
    /// Bytes or a message, until the guest takes them.
    reply: Vec<u8>,
    patterns: Vec<(Vec<u8>, bool, Regex)>,
}

impl Functions {
    fn settle(&mut self, result: Result<i64, String>) -> i64 {
        result.unwrap_or_else(|message| {
            self.reply = message.into_bytes();
            FAILS
        })
    }

    fn matches(&mut self, pattern: &[u8], ignores_case: bool, subject: &[u8]) -> Result<bool, String> {
        if let Some(known) = self.patterns.iter().find(|known| known.0 == pattern && known.1 == ignores_case) {
            return known.2.is_match(subject).map_err(|error| error.to_string());
        }
        let flags: &[u8] = if ignores_case { b"(?i)" } else { b"" };
        let regex = Regex::new(&[flags, pattern].concat(), Dialect::Perl).map_err(|error| error.to_string())?;
        self.patterns.truncate(KEPT_PATTERNS - 1);
        self.patterns.insert(0, (pattern.to_vec(), ignores_case, regex));
        self.matches(pattern, ignores_case, subject)
    }
}

type In<'a> = Caller<'a, Seat<State>>;

pub fn define(linker: &mut Linker<Seat<State>>) -> Result<()> {
    linker.func_wrap("command", "reply_length", |caller: In<'_>| caller.data().state.functions.reply.len() as u64)?;
    linker.func_wrap("command", "take", |mut caller: In<'_>, out: u32| {
        let (memory, state) = parts(&mut caller);
        Ok(memory.write(out, &std::mem::take(&mut state.functions.reply))?)
    })?;
    linker.func_wrap("command", "read_file", |mut caller: In<'_>, name: u32| {
        let (memory, state) = parts(&mut caller);
        let contents = memory.path(name).and_then(|name| state.process.read_file(&name));
        state.process.check()?;
        Ok(contents.map(|contents| state.functions.reply = contents).map_or(GIVES_NULL, |()| 0))
    })?;
    linker.func_wrap(
        "command",
        "write_file",
        |mut caller: In<'_>, name: u32, data: u32, length: u32, mode: i64, has_time: u32, time: i64| {
            let (mut memory, state) = parts(&mut caller);
            let name = memory.again().c_string(name)?.to_vec();
            let written =
                write_file(&state.process, &name, memory.bytes(data, length)?, mode, (has_time != 0).then_some(time));
            state.process.check()?;
            Ok(state
                .functions
                .settle(written.map_err(|errno| format!("failed to write file: {}: {errno}", name.as_bstr()))))
        },
    )?;
    linker.func_wrap(
        "command",
        "regexp",
        |mut caller: In<'_>, pattern: u32, pattern_length: u32, subject: u32, length: u32, ignores_case: u32| {
            let (mut memory, state) = parts(&mut caller);
            let pattern = memory.again().bytes(pattern, pattern_length)?.to_vec();
            let found = state.functions.matches(&pattern, ignores_case != 0, memory.bytes(subject, length)?);
            Ok(state.functions.settle(found.map(i64::from)))
        },
    )?;
    Ok(())
}

/// The mode can ask for a directory or a link.
fn write_file(process: &Process, name: &[u8], data: &[u8], mode: i64, modified: Option<i64>) -> Result<i64, Errno> {
    let fs = process.fs();
    fs.create_dir_all(path::dirname(name))?;
    let written = match mode & FILE_KIND {
        SYMLINK => return fs.symlink(data, name).map(|()| GIVES_NULL),
        DIRECTORY => fs.create_dir_all(name).map(|()| GIVES_NULL)?,
        _ => process.write_file(name, data).map(|()| data.len() as i64)?,
    };
    if mode != 0 {
        fs.set_mode(name, mode as u32 & 0o777)?;
    }
    if let Some(seconds) = modified {
        fs.set_times(name, None, Some(Timestamp { seconds, nanos: 0 }))?;
    }
    Ok(written)
}
