//! Looks for a byte eight at a time. Fields and keys are too short to repay a call to `memchr`.

const ONES: u64 = u64::from_ne_bytes([1; 8]);

/// The first position from `at` on whose byte `is_wanted`, or the end. `marks` tests a word for such bytes.
#[inline(always)]
pub fn find(text: &[u8], mut at: usize, marks: impl Fn(u64) -> u64, is_wanted: impl Fn(u8) -> bool) -> usize {
    while let Some(word) = text[at..].first_chunk() {
        match marks(u64::from_le_bytes(*word)) & (ONES << 7) {
            0 => at += 8,
            marks => return at + marks.trailing_zeros() as usize / 8,
        }
    }
    text[at..].iter().position(|&byte| is_wanted(byte)).map_or(text.len(), |offset| at + offset)
}

/// Marks the first byte that is less than `limit`, by its high bit. The borrow may mark later bytes wrongly.
#[inline(always)]
pub fn below(word: u64, limit: u8) -> u64 {
    word.wrapping_sub(ONES * u64::from(limit)) & !word
}

/// Marks the first byte that is `byte`, as [`below`] does.
#[inline(always)]
pub fn equal(word: u64, byte: u8) -> u64 {
    below(word ^ (ONES * u64::from(byte)), 1)
}
