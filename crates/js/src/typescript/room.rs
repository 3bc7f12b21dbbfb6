//! The stack that the parser runs on, and who pays for it.
//!
//! oxc recurses without a check, and only a parser can tell code from strings and comments. So the stack is one that
//! would hold if all that can open a level did, and nothing ever closed one.

use std::thread;

use oxc_parser::Kind;
use sunaba_process::{Errno, Task, stack};

const BASE: usize = 1 << 20;
/// An optimised build was measured at up to 2.3 KB for each of the first kind, and 0.6 KB for the second.
const PER_BRACKET: usize = 4 << 10;
const PER_OPERATOR_OR_KEYWORD: usize = 2 << 10;

/// A name, a literal or a comma opens no level by itself.
fn most_stack(source: &str) -> usize {
    let words = source.split(|letter: char| !letter.is_ascii_alphabetic());
    let keywords = words.filter(|word| Kind::match_keyword(word) != Kind::Ident).count();
    let signs = source.bytes().map(|byte| match byte {
        b'(' | b'[' | b'{' | b'<' | b'@' => PER_BRACKET,
        b')' | b']' | b'}' | b';' | b',' | b'"' | b'\'' | b'_' | b'$' => 0,
        _ => usize::from(byte.is_ascii_punctuation()) * PER_OPERATOR_OR_KEYWORD,
    });
    BASE + keywords * PER_OPERATOR_OR_KEYWORD + signs.sum::<usize>()
}

/// Room to parse one source.
pub(super) struct Stack<'a> {
    task: &'a Task,
    /// Its size, if the pooled thread's own is too small. The call pays for all of it in advance.
    separate: Option<usize>,
}

impl<'a> Stack<'a> {
    /// Stops the call if its limit has no room.
    pub fn for_source(task: &'a Task, source: &str) -> Result<Self, Errno> {
        let separate = Some(most_stack(source)).filter(|&size| size > stack::remaining());
        if let Some(size) = separate {
            task.reserve(size)?;
            task.charge_memory(size.cast_signed());
        }
        Ok(Self { task, separate })
    }

    pub fn run<T: Send>(self, work: impl FnOnce() -> T + Send) -> Result<T, Errno> {
        let Some(size) = self.separate else {
            let result = work();
            sunaba_wasm::charge_stack();
            return Ok(result);
        };
        // The pooled thread waits, and so keeps the parser's place among the call's processes.
        thread::scope(|scope| {
            let parser = thread::Builder::new().stack_size(size).spawn_scoped(scope, || self.task.measure(work));
            parser.map_err(|_| Errno::EAGAIN)?.join().map_err(|_| Errno::EIO)
        })
    }
}

impl Drop for Stack<'_> {
    fn drop(&mut self) {
        self.task.charge_memory(-self.separate.unwrap_or(0).cast_signed());
    }
}
