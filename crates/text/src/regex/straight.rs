//! A first try for patterns without alternatives, such as `user([0-9]+)` or `^([^,]*),`.
//!
//! Each run takes all that it can and gives nothing back. If that reaches the end of the pattern, it is the match that
//! the backtracking machine would have found first, and none of the machine's bookkeeping was needed.

use super::program::{Instruction, Program};

/// Enough for `\1` to `\9`.
pub(super) type Slots = [usize; 20];
/// A try cannot be interrupted.
const MAX_INSTRUCTIONS: usize = 100;

pub(super) fn suits(program: &Program) -> bool {
    use Instruction::{Byte, Literal, Look, Match, Run, Save, Set};
    let is_plain = |step: &_| matches!(step, Byte(_) | Literal(_) | Set(_) | Run { .. } | Look(_) | Save(2..) | Match);
    program.slot_count <= Slots::default().len()
        && program.code.len() <= MAX_INSTRUCTIONS
        && program.code.iter().all(is_plain)
}

/// The end of a match that begins at `at`. `None` does not say that there is no such match.
#[inline]
pub(super) fn attempt(program: &Program, subject: &[u8], mut at: usize, slots: &mut Slots) -> Option<usize> {
    for instruction in &program.code {
        match *instruction {
            Instruction::Byte(byte) if subject.get(at) == Some(&byte) => at += 1,
            Instruction::Literal(ref bytes) if subject[at..].starts_with(bytes) => at += bytes.len(),
            Instruction::Set(ref set) => at += set.match_at(subject, at)?,
            Instruction::Run { ref set, min, max, .. } => {
                let mut count = 0;
                while count < max
                    && let Some(len) = set.match_at(subject, at)
                {
                    (at, count) = (at + len, count + 1);
                }
                if count < min {
                    return None;
                }
            }
            Instruction::Look(look) if look.holds(subject, at) => {}
            Instruction::Save(slot) => slots[slot] = at,
            Instruction::Match => return Some(at),
            _ => return None,
        }
    }
    None
}
