//! Looks at 16 bytes at a time, inline. Lines, fields and keys are too short to repay a call to `memchr`.
//!
//! A search gives a bit for each byte, so one pass finds all the fields of a line, and no branch depends on their lengths.

use wide::u8x16;

const LANES: usize = 16;
/// How many bytes one call of [`marks`] covers.
pub const STRIDE: usize = 64;

/// Sixteen bytes, or which of them passed a test.
pub type Lanes = u8x16;

/// The lanes that hold `byte`.
#[inline(always)]
pub fn equal(lanes: Lanes, byte: u8) -> Lanes {
    lanes.simd_eq(Lanes::splat(byte))
}

/// The lanes that hold `limit` or less.
#[inline(always)]
pub fn at_most(lanes: Lanes, limit: u8) -> Lanes {
    lanes.min(Lanes::splat(limit)).simd_eq(lanes)
}

/// The bits of the 16 bytes from `at` on. Near the end, the last 16 are read in their place, and the bits are shifted.
#[inline(always)]
fn few_marks(text: &[u8], at: usize, test: &impl Fn(Lanes) -> Lanes) -> u64 {
    let from = at.min(text.len().saturating_sub(LANES));
    let bits = match text[from..].first_chunk() {
        Some(chunk) => test(Lanes::from_array(*chunk)).to_bitmask(),
        None => test(Lanes::from_array(padded(text))).to_bitmask() & ((1 << text.len()) - 1),
    };
    u64::from(bits) >> (at - from).min(LANES)
}

/// Up to 16 bytes, and zeros. Two reads that overlap cost less than a copy of unknown length.
#[inline]
pub fn padded(text: &[u8]) -> [u8; LANES] {
    let text = &text[..text.len().min(LANES)];
    let number = if let (Some(low), Some(high)) = (text.first_chunk(), text.last_chunk()) {
        u128::from(u64::from_le_bytes(*low)) | u128::from(u64::from_le_bytes(*high)) << (8 * (text.len() - 8))
    } else if let (Some(low), Some(high)) = (text.first_chunk(), text.last_chunk()) {
        (u64::from(u32::from_le_bytes(*low)) | u64::from(u32::from_le_bytes(*high)) << (8 * (text.len() - 4))).into()
    } else {
        text.iter().rfold(0, |number, &byte| number << 8 | u32::from(byte)).into()
    };
    number.to_le_bytes()
}

/// A bit for each of the [`STRIDE`] bytes from `at` on that passes `test`, lowest first. Past the end, none is set.
#[inline(always)]
pub fn marks(text: &[u8], at: usize, test: impl Fn(Lanes) -> Lanes) -> u64 {
    if let Some(stride) = text.get(at..).and_then(<[u8]>::first_chunk::<STRIDE>) {
        let bits = |chunk: &[u8; LANES]| u64::from(test(Lanes::from_array(*chunk)).to_bitmask());
        return stride.as_chunks().0.iter().rfold(0, |later, chunk| later << LANES | bits(chunk));
    } else if text.len() < LANES {
        return few_marks(text, at, &test);
    }
    (0..STRIDE).step_by(LANES).fold(0, |bits, offset| bits | few_marks(text, at + offset, &test) << offset)
}

/// The first position whose byte passes `test`, or the end. It is meant to be near.
#[inline(always)]
pub fn find(text: &[u8], test: impl Fn(Lanes) -> Lanes) -> usize {
    let mut at = 0;
    while at < text.len() {
        match few_marks(text, at, &test) {
            0 => at += LANES,
            bits => return at + bits.trailing_zeros() as usize,
        }
    }
    text.len()
}

/// The first `byte` in `text`, which is about a line away.
#[inline(always)]
pub fn position(text: &[u8], byte: u8) -> Option<usize> {
    match text.split_first_chunk::<{ 2 * STRIDE }>() {
        Some((near, far)) => {
            positions(near, byte).next().or_else(|| memchr::memchr(byte, far).map(|offset| near.len() + offset))
        }
        None => positions(text, byte).next(),
    }
}

/// Where `byte` is in `text`.
#[inline(always)]
pub fn positions(text: &[u8], byte: u8) -> impl Iterator<Item = usize> {
    set_bits(text.len(), move |at| marks(text, at, |lanes| equal(lanes, byte)))
}

/// The positions that `marks_at` sets, which is asked for each [`STRIDE`] below `len` in turn.
#[inline(always)]
pub fn set_bits(len: usize, marks_at: impl FnMut(usize) -> u64) -> impl Iterator<Item = usize> {
    SetBits { len, marks_at, next: 0, bits: 0 }
}

struct SetBits<F> {
    len: usize,
    marks_at: F,
    /// Where the stride after that of `bits` begins.
    next: usize,
    bits: u64,
}

impl<F: FnMut(usize) -> u64> Iterator for SetBits<F> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.bits == 0 {
            if self.next >= self.len {
                return None;
            }
            self.bits = (self.marks_at)(self.next);
            self.next += STRIDE;
        }
        let offset = self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        Some(self.next - STRIDE + offset)
    }
}

/// How often `byte` is in `text`.
pub fn count(text: &[u8], byte: u8) -> usize {
    // Sums that fit a byte are added sixteen at a time.
    let few = |chunk: &[u8]| chunk.iter().fold(0u8, |sum, &other| sum.wrapping_add((other == byte).into()));
    let (chunks, rest) = text.as_chunks::<128>();
    chunks.iter().map(|chunk| usize::from(few(chunk))).sum::<usize>() + usize::from(few(rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_search_agrees_with_a_loop_over_the_bytes() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..20_000 {
            let (len, rarity) = (random.usize(..20) * random.usize(..20), 1 << random.u32(..9));
            let wanted = [0, b' ', 0xff][random.usize(..3)];
            let text: Vec<u8> =
                (0..len).map(|_| if random.u32(..rarity) == 0 { wanted } else { random.u8(..) }).collect();
            let expected: Vec<_> = (0..len).filter(|&at| text[at] == wanted).collect();
            assert_eq!(positions(&text, wanted).collect::<Vec<_>>(), expected);
            assert_eq!((position(&text, wanted), count(&text, wanted)), (expected.first().copied(), expected.len()));
            let low = |at: usize| text.get(at).is_some_and(|&byte| byte <= wanted);
            assert_eq!(find(&text, |lanes| at_most(lanes, wanted)), (0..len).position(low).unwrap_or(len));
            let at = random.usize(..=len);
            let bits = (0..STRIDE).fold(0, |bits, offset| bits | u64::from(low(at + offset)) << offset);
            assert_eq!(marks(&text, at, |lanes| at_most(lanes, wanted)), bits);
        }
    }
}
