//! TypeScript to JavaScript.
//!
//! oxc parses, and types are then overwritten with spaces in the source itself. Every line stays where it was, so
//! stack traces need no source map.

mod edits;
mod eraser;
mod lowering;
mod room;

use std::alloc::Layout;
use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::panic::{self, UnwindSafe};
use std::ptr::NonNull;
use std::sync::{Arc, Once};
use std::thread;

use oxc_allocator::Allocator;
use oxc_parser::Parser;
use oxc_span::SourceType;
use parking_lot::Mutex;
use sunaba_process::{Errno, Process, Task};

const ARENA_PER_TOKEN: usize = 1 << 10;
const BASE_ARENA: usize = 1 << 20;
const MAX_TOKENS: usize = 100_000;
const MAX_OPEN_ANGLES: usize = 128;
const MAX_ANGLE_LEVELS: usize = 12;

/// Why a source was refused, and where. Lines and columns count from 1.
#[derive(Debug)]
pub(crate) struct Fault {
    pub message: String,
    pub line: usize,
    pub column: usize,
}

impl Fault {
    fn at(source: &str, offset: usize, message: String) -> Self {
        let before = source.get(..offset).unwrap_or_default();
        let line = before.rsplit('\n').next().unwrap_or_default();
        Self { message, line: before.matches('\n').count() + 1, column: line.encode_utf16().count() + 1 }
    }
}

/// The words and operators. Comments and strings count, since only a parser can tell where they are.
fn count_tokens(source: &str) -> usize {
    let words = source.split(|letter: char| !letter.is_ascii_alphabetic()).filter(|word| word.len() > 1).count();
    words + source.bytes().filter(|byte| byte.is_ascii_punctuation() && !b")]};\"'_$".contains(byte)).count()
}

/// The offset at which `<` nests further than any program needs.
///
/// oxc tries each `<` as the start of type arguments and backtracks, in time that doubles with each bracket inside
/// another such try. This scan does not know strings from code, so it stops accidents and not every crafted source.
fn find_runaway_angles(source: &str) -> Option<usize> {
    // The `<`s that may still be open at this level of brackets, at those around it, and how many of those have any.
    let (mut open, mut outer, mut levels) = (0usize, Vec::new(), 0);
    let bytes = source.as_bytes();
    (0..bytes.len()).find(|&at| {
        match (bytes[at], at.checked_sub(1).map(|before| bytes[before])) {
            (b'<', _) => open += 1,
            (b'>', before) if before != Some(b'=') => open = open.saturating_sub(1),
            (b';' | b'=', _) | (b'&', Some(b'&')) | (b'|', Some(b'|')) => open = 0,
            (b'(' | b'[' | b'{', _) => {
                levels += usize::from(open > 0);
                outer.push(std::mem::take(&mut open));
            }
            (b')' | b']' | b'}', _) => {
                open = outer.pop().unwrap_or(0);
                levels -= usize::from(open > 0);
            }
            _ => {}
        }
        open > MAX_OPEN_ANGLES || levels > MAX_ANGLE_LEVELS
    })
}

/// An arena that cannot grow. Each try of the parser uses some of it up, so that one which
/// backtracks without end unwinds out of memory: nothing else can stop it.
fn with_bounded_arena<T>(size: usize, work: impl FnOnce(&Allocator) -> T) -> T {
    #[repr(align(16))]
    struct Unit(#[expect(dead_code, reason = "it only gives the size")] [u8; 16]);
    const { assert!(align_of::<Unit>() >= Allocator::RAW_MIN_ALIGN) };

    let mut block = Box::<[Unit]>::new_uninit_slice(size.max(BASE_ARENA) / size_of::<Unit>());
    let layout = Layout::for_value(&*block);
    let start = NonNull::from(&mut *block).cast();
    // SAFETY: the block is aligned, padded and as large as the arena demands, and outlives it. The arena is never
    // dropped, so only the box frees the block.
    let arena = ManuallyDrop::new(unsafe { Allocator::from_raw_parts(start, layout.size(), start, layout) });
    work(&arena)
}

fn convert(source: &str, arena: usize) -> Result<String, Fault> {
    if let Some(offset) = find_runaway_angles(source) {
        return Err(Fault::at(source, offset, "TypeScript source is too deeply nested".into()));
    }
    with_bounded_arena(arena, |allocator| parse_and_erase(source, allocator))
}

fn parse_and_erase(source: &str, allocator: &Allocator) -> Result<String, Fault> {
    let options = oxc_parser::ParseOptions { allow_return_outside_function: true, ..Default::default() };
    let parsed = Parser::new(allocator, source, SourceType::ts().with_module(true)).with_options(options).parse();
    if let Some(error) = parsed.diagnostics.first() {
        let offset = error.labels.first().map_or(0, |label| label.offset() as usize);
        return Err(Fault::at(source, offset, error.message.to_string()));
    }
    eraser::erase(source, &parsed.program).map_err(|(offset, message)| Fault::at(source, offset as usize, message))
}

/// Running out of the arena is a panic, whose report must not reach the host's standard error.
fn catch_quietly<T>(work: impl FnOnce() -> T + UnwindSafe) -> thread::Result<T> {
    thread_local! {
        static IS_QUIET: Cell<bool> = const { Cell::new(false) };
    }
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |about| {
            if !IS_QUIET.get() {
                report(about);
            }
        }));
    });
    IS_QUIET.set(true);
    let result = panic::catch_unwind(work);
    IS_QUIET.set(false);
    result
}

fn convert_within_limits(task: &Arc<Task>, source: &str, tokens: usize) -> Result<Result<String, Fault>, Errno> {
    let stack = room::Stack::for_source(task, source)?;
    // Far more than an honest source uses, so under a tight limit it may as well be less.
    let ample = BASE_ARENA + source.len() * 4 + tokens * ARENA_PER_TOKEN;
    let arena = ample.min(task.memory_left() / 2).max(BASE_ARENA);
    task.reserve(arena)?;
    let result = stack.run(|| catch_quietly(|| convert(source, arena)));
    if result.as_ref().is_ok_and(Result::is_err) {
        // If it was the limit that left too little, that is what stops the call.
        task.reserve(if arena < ample { usize::MAX } else { 0 })?;
    }
    Ok(result?.unwrap_or_else(|_| Err(Fault::at("", 0, "TypeScript source is too complex to parse".into()))))
}

/// The parser cannot be interrupted, so it runs as a child, for which a killed script need not wait.
///
/// Fails only if the process is killed or may not start another.
pub(crate) fn strip(process: &Process, source: String) -> Result<Result<String, Fault>, Errno> {
    let tokens = count_tokens(&source);
    if tokens > MAX_TOKENS {
        let message =
            format!("TypeScript source is too large or too deeply nested (over {MAX_TOKENS} words and operators)");
        return Ok(Err(Fault::at(&source, 0, message)));
    }
    let answer = Arc::new(Mutex::new(None));
    let slot = answer.clone();
    let parser = process.fork().start_helper(move |child| {
        *slot.lock() = Some(convert_within_limits(child.task(), &source, tokens));
        0
    })?;
    parser.wait(process)?;
    answer.lock().take().ok_or(Errno::EIO)?
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = "import { type A, b, C } from './x';\nexport interface I<T> {\n  a?: T\n}\nenum E { A, B = A + 2 }\n\
        abstract class K<T> extends L<T> implements I<T> {\n  private static readonly n?: number;\n  abstract m(): void;\n  \
        constructor(public x: C, private y = 1) { super(); }\n}\nnamespace N { export const é = <any>b! as 名 }\n\
        const f = async <T,>(this_: T, z?: 1): Promise<{\n a: 1 }> => z satisfies 1;\nexport { E, I };\n";

    #[test]
    fn lines_stay_where_they_were() {
        let code = convert(SAMPLE, BASE_ARENA).unwrap();
        assert_eq!(code.lines().count(), SAMPLE.lines().count());
        let allocator = Allocator::default();
        assert!(Parser::new(&allocator, &code, SourceType::mjs()).parse().diagnostics.is_empty(), "{code}");
    }

    #[test]
    fn damaged_sources_are_converted_or_refused() {
        let mut random = fastrand::Rng::with_seed(2);
        let letters: Vec<char> = SAMPLE.chars().collect();
        for _ in 0..2000 {
            let mut damaged = letters.clone();
            let at = random.usize(..letters.len() - 8);
            damaged.splice(at..at + random.usize(..8), random.choice(letters.iter().copied()));
            let source: String = damaged.into_iter().collect();
            match convert(&source, BASE_ARENA) {
                Ok(code) => assert_eq!(code.matches('\n').count(), source.matches('\n').count(), "{source}"),
                Err(fault) => assert!(fault.line <= source.lines().count() + 1),
            }
        }
    }
}
