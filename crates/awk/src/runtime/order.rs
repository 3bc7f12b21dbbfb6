//! The order in which gawk visits an array's keys.
//!
//! It is unspecified, yet it shows in the output of every `for (k in count)`. gawk picks one of three layouts from an
//! array's first key, and keeps the keys that do not fit in a second array, which it visits first. Replaying the
//! insertions gives its order exactly, unless elements were deleted.

use std::collections::HashSet;

use super::array::{Key, Member, Origin};
use super::text::Spelling;
use crate::is_killed;

type Keys = Vec<Member>;

const TABLE_SIZES: [usize; 18] = [
    13,
    127,
    1021,
    8191,
    16381,
    32749,
    65497,
    131_101,
    262_147,
    524_309,
    1_048_583,
    2_097_169,
    4_194_319,
    8_388_617,
    16_777_259,
    33_554_467,
    67_108_879,
    134_217_757,
];

fn small_integer<T>(key: &Key<T>) -> Option<i32> {
    if let Key::Integer(integer) = key { i32::try_from(*integer).ok() } else { None }
}

pub(super) fn is_natural<T>(key: &Key<T>) -> bool {
    small_integer(key).is_some_and(|integer| integer >= 0)
}

/// Rearranges keys from the order of their insertion. Some are left out once the process has been killed.
pub(super) fn arrange(keys: Keys, first_was_natural: bool) -> Keys {
    if !first_was_natural {
        return hashed(keys);
    }
    let mut pages = Pages::default();
    let (mut naturals, others): (Keys, Keys) = keys.into_iter().partition(|member| pages.admits(&member.key));
    naturals.sort_unstable_by_key(|member| small_integer(&member.key));
    let mut keys = hashed(others);
    keys.extend(naturals.into_iter().map(as_integer));
    keys
}

fn as_integer(member: Member) -> Member {
    Member { origin: Origin::Integer, ..member }
}

/// Natural numbers live in pages, in ascending order, until too much of the pages is unused.
#[derive(Default)]
struct Pages {
    allocated: HashSet<u32, foldhash::fast::RandomState>,
    capacity: usize,
    used: usize,
}

impl Pages {
    const MAX_BITS: u32 = 10;
    const MAX_UNUSED: usize = 2048;

    fn admits(&mut self, key: &Key<Spelling>) -> bool {
        let Some(natural) = small_integer(key).and_then(|integer| u32::try_from(integer).ok()) else { return false };
        let halve_while = |mut bits: u32, limit| {
            loop {
                bits = bits.div_ceil(2);
                if bits <= limit {
                    return bits;
                }
            }
        };
        let magnitude = natural.max(1).ilog2().max(Self::MAX_BITS);
        if self.capacity + (1 << halve_while(magnitude, Self::MAX_BITS - 1)) > self.used + Self::MAX_UNUSED {
            return false;
        }
        let bits = halve_while(magnitude, Self::MAX_BITS);
        if self.allocated.insert(natural >> bits << bits) {
            self.capacity += 1 << bits;
        }
        self.used += 1;
        true
    }
}

fn hashed(keys: Keys) -> Keys {
    if keys.first().and_then(|member| small_integer(&member.key)).is_none() {
        return chained(&keys, text_hash, 1);
    }
    let (integers, others): (Keys, Keys) = keys.into_iter().partition(|member| small_integer(&member.key).is_some());
    let mut keys = chained(&others, text_hash, 1);
    keys.extend(chained(&integers, integer_hash, 2).into_iter().map(as_integer));
    keys
}

/// The sdbm hash, over signed bytes.
fn text_hash(key: &Key<Spelling>) -> u32 {
    let sdbm =
        |text: &[u8]| text.iter().fold(0u32, |hash, &byte| hash.wrapping_mul(65599).wrapping_add(byte as i8 as u32));
    match key {
        Key::Integer(integer) => sdbm(integer.to_string().as_bytes()),
        Key::Text(text) => sdbm(text),
    }
}

/// The final mix of Paul Hsieh's hash.
fn integer_hash(key: &Key<Spelling>) -> u32 {
    [(3, 5), (4, 17), (25, 6)].into_iter().fold(small_integer(key).unwrap_or(0) as u32, |hash, (left, right)| {
        let hash = hash ^ hash << left;
        hash.wrapping_add(hash >> right)
    })
}

/// The order of a hash table that grows at three keys a chain, and puts new nodes of `node_size` keys in front.
fn chained(keys: &[Member], hash: fn(&Key<Spelling>) -> u32, node_size: usize) -> Keys {
    let mut items: Vec<_> = keys.iter().map(|member| (hash(&member.key), member)).collect();
    for size in TABLE_SIZES {
        let count = items.len().min(3 * size - 1);
        let table = &mut items[..count];
        if is_killed() {
            return Keys::new();
        }
        sort_into_chains(table, size);
        for chain in table.chunk_by_mut(|left, right| left.0 % size as u32 == right.0 % size as u32) {
            chain.chunks_mut(node_size).for_each(<[_]>::reverse);
            chain.reverse();
        }
        if count == items.len() {
            break;
        }
    }
    items.into_iter().map(|(_, member)| member.clone()).collect()
}

/// A stable counting sort by the chain that each hash falls in.
fn sort_into_chains(table: &mut [(u32, &Member)], size: usize) {
    let chain = |hash: u32| (hash % size as u32) as usize;
    let mut ends = vec![0u32; size];
    table.iter().for_each(|item| ends[chain(item.0)] += 1);
    (1..size).for_each(|index| ends[index] += ends[index - 1]);
    let unsorted = table.to_vec();
    for item in unsorted.into_iter().rev() {
        let end = &mut ends[chain(item.0)];
        *end -= 1;
        table[*end as usize] = item;
    }
}
