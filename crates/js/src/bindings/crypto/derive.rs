//! PBKDF2 (RFC 8018) and scrypt (RFC 7914). A script chooses their cost, and the crates for them cannot be stopped.

use std::ops::BitXorAssign;
use std::sync::Arc;

use sunaba_process::{Errno, Task};

use super::hash::Hash;

fn xor<T: BitXorAssign + Copy>(target: &mut [T], other: &[T]) {
    target.iter_mut().zip(other).for_each(|(item, &other)| *item ^= other);
}

/// `keyed` is the HMAC of the password.
pub(super) fn pbkdf2(
    task: &Arc<Task>,
    keyed: &Hash,
    salt: &[u8],
    rounds: u32,
    length: usize,
) -> Result<Vec<u8>, Errno> {
    task.reserve(length)?;
    let mut key = Vec::with_capacity(length);
    for index in 1..=u32::MAX {
        if key.len() >= length {
            break;
        }
        task.check()?;
        let mut link = keyed.of(&[salt, &index.to_be_bytes()]);
        let mut block = link.clone();
        for _ in 1..rounds {
            task.check()?;
            link = keyed.of(&[&link]);
            xor(&mut block, &link);
        }
        key.extend(block.into_iter().take(length - key.len()));
    }
    Ok(key)
}

/// scrypt's N, r and p.
pub(super) struct Cost {
    pub rounds: usize,
    pub block_size: usize,
    pub lanes: usize,
}

fn salsa20_8(block: &mut [u32; 16]) {
    const QUARTERS: [[usize; 4]; 8] = [
        [0, 4, 8, 12],
        [5, 9, 13, 1],
        [10, 14, 2, 6],
        [15, 3, 7, 11],
        [0, 1, 2, 3],
        [5, 6, 7, 4],
        [10, 11, 8, 9],
        [15, 12, 13, 14],
    ];
    let mut x = *block;
    for _ in 0..4 {
        for [a, b, c, d] in QUARTERS {
            x[b] ^= x[a].wrapping_add(x[d]).rotate_left(7);
            x[c] ^= x[b].wrapping_add(x[a]).rotate_left(9);
            x[d] ^= x[c].wrapping_add(x[b]).rotate_left(13);
            x[a] ^= x[d].wrapping_add(x[c]).rotate_left(18);
        }
    }
    block.iter_mut().zip(x).for_each(|(word, mixed)| *word = word.wrapping_add(mixed));
}

fn mix_blocks(input: &[[u32; 16]], output: &mut [[u32; 16]]) {
    let mut state = input[input.len() - 1];
    for (index, block) in input.iter().enumerate() {
        xor(&mut state, block);
        salsa20_8(&mut state);
        output[index / 2 + index % 2 * input.len() / 2] = state;
    }
}

fn mix_lane(task: &Arc<Task>, lane: &mut [u8], rounds: usize) -> Result<(), Errno> {
    let words: Vec<_> = lane.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let mut state: Vec<[u32; 16]> = words.as_chunks().0.to_vec();
    let length = state.len();
    let mut table = Vec::with_capacity(length * rounds);
    for round in 0..rounds {
        task.check()?;
        table.extend_from_slice(&state);
        mix_blocks(&table[round * length..], &mut state);
    }
    let mut scratch = state.clone();
    for _ in 0..rounds {
        task.check()?;
        scratch.copy_from_slice(&state);
        let row = state[length - 1][0] as usize % rounds;
        xor(scratch.as_flattened_mut(), table[row * length..].as_flattened());
        mix_blocks(&scratch, &mut state);
    }
    lane.as_chunks_mut().0.iter_mut().zip(state.as_flattened()).for_each(|(bytes, word)| *bytes = word.to_le_bytes());
    Ok(())
}

pub(super) fn scrypt(
    task: &Arc<Task>,
    password: &[u8],
    salt: &[u8],
    cost: &Cost,
    length: usize,
) -> Result<Vec<u8>, Errno> {
    if cost.block_size == 0 || !cost.rounds.is_power_of_two() {
        return Err(Errno::EINVAL);
    }
    let lane_size = cost.block_size.saturating_mul(128);
    task.reserve(lane_size.saturating_mul(cost.rounds.saturating_add(cost.lanes).saturating_add(3)))?;
    let keyed = Hash::named("sha256", Some(password)).ok_or(Errno::ENOSYS)?;
    let mut lanes = pbkdf2(task, &keyed, salt, 1, lane_size * cost.lanes)?;
    lanes.chunks_mut(lane_size).try_for_each(|lane| mix_lane(task, lane, cost.rounds))?;
    pbkdf2(task, &keyed, &lanes, 1, length)
}
