//! Recently compiled patterns, so that a loop around `grep` or `[[ =~ ]]` compiles once.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use parking_lot::Mutex;

use super::{Error, Options, Regex};

const SLOTS: usize = 64;
const MAX_PATTERN_BYTES: usize = 512;

struct Entry {
    pattern: Box<[u8]>,
    regex: Regex,
}

/// Direct-mapped: a pattern has one slot, and replaces what was there.
static ENTRIES: [Mutex<Option<Entry>>; SLOTS] = [const { Mutex::new(None) }; SLOTS];

pub(super) fn get_or_compile(
    pattern: &[u8],
    options: Options,
    compile: impl FnOnce() -> Result<Regex, Error>,
) -> Result<Regex, Error> {
    if pattern.len() > MAX_PATTERN_BYTES {
        return compile();
    }
    let slot = &ENTRIES[FixedState::default().hash_one((pattern, options)) as usize % SLOTS];
    if let Some(entry) = &*slot.lock()
        && *entry.pattern == *pattern
        && entry.regex.0.options == options
        && !entry.regex.is_damaged()
    {
        return Ok(entry.regex.clone());
    }
    let regex = compile()?;
    if !matches!(&regex.0.engine, super::Engine::General(general) if general.program.code.len() > 4 * MAX_PATTERN_BYTES)
    {
        *slot.lock() = Some(Entry { pattern: pattern.into(), regex: regex.clone() });
    }
    Ok(regex)
}
