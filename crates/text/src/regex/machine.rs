//! The backtracking machine.

use std::cell::Cell;
use std::ops::Range;

use super::Error;
use super::ast::UNBOUNDED;
use super::program::{InnerKind, Instruction, Program};
use super::set::Set;
use crate::{interrupt, utf8};

pub(super) const UNSET: usize = usize::MAX;
/// A search gives up after this many steps, and some more for each byte of the subject.
const BASE_STEPS: usize = 100_000_000;
const STEPS_PER_BYTE: usize = 32;
const REVIEW_STEPS: usize = 500_000;
const MAX_STACK: usize = 2 << 20;
const MAX_MEMO_BITS: usize = 256 << 20;
const MAX_INNER_DEPTH: usize = 250;
const KEPT_STACK: usize = 1024;

/// Which of the matches at the leftmost start is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    First,
    Longest,
    /// The first that begins where the search does.
    Here,
    /// The first that ends here. It is known to begin where the search does.
    EndingAt(usize),
}

pub(super) struct Search {
    pub span: Option<Range<usize>>,
    pub steps: usize,
}

#[derive(Clone, Copy)]
enum Frame {
    Resume {
        pc: usize,
        at: usize,
    },
    Restore {
        slot: usize,
        value: usize,
    },
    /// A run that now ends at `at` may give back characters down to `floor`.
    Shorten {
        pc: usize,
        at: usize,
        floor: usize,
        multibyte: bool,
    },
}

#[derive(Default)]
struct Scratch {
    stack: Vec<Frame>,
    slots: Vec<usize>,
    best: Vec<usize>,
}

thread_local! {
    static SCRATCH: Cell<Scratch> = Cell::default();
}

struct Machine<'a> {
    program: &'a Program,
    subject: &'a [u8],
    /// Positions in play are `origin..=horizon`.
    origin: usize,
    horizon: usize,
    scratch: Scratch,
    /// A bit for each branch and position that was tried. Empty until the search proves hard.
    tried: Vec<u64>,
    steps: usize,
    next_review: usize,
    skip_to: usize,
}

#[inline]
pub(super) fn group_span(slots: &[usize], group: usize) -> Option<Range<usize>> {
    let (&start, &end) = (slots.get(2 * group)?, slots.get(2 * group + 1)?);
    (start <= end && end != UNSET).then_some(start..end)
}

pub(super) fn search(
    program: &Program,
    subject: &[u8],
    start: usize,
    goal: Goal,
    groups: Option<&mut Vec<usize>>,
) -> Result<Search, Error> {
    let horizon = if let Goal::EndingAt(end) = goal { end } else { subject.len() };
    let mut machine = Machine {
        program,
        subject,
        origin: start,
        horizon,
        scratch: SCRATCH.take(),
        tried: Vec::new(),
        steps: 0,
        next_review: (1000 + 8 * (horizon - start)).min(REVIEW_STEPS),
        skip_to: 0,
    };
    let span = machine.scan(goal)?;
    // Many searches that each end before their first review can add up.
    if machine.steps > REVIEW_STEPS / 100 && interrupt::requested() {
        return Err(Error::TooComplex);
    }
    if let (Some(span), Some(groups)) = (&span, groups) {
        groups.clear();
        groups.extend([span.start, span.end]);
        groups.extend_from_slice(&machine.scratch.slots[2..2 * program.group_count + 2]);
    }
    if machine.scratch.stack.capacity() <= KEPT_STACK {
        SCRATCH.set(machine.scratch);
    }
    Ok(Search { span, steps: machine.steps })
}

impl Machine<'_> {
    fn scan(&mut self, goal: Goal) -> Result<Option<Range<usize>>, Error> {
        let (program, subject) = (self.program, self.subject);
        self.scratch.stack.clear();
        self.scratch.slots.clear();
        self.scratch.slots.resize(program.slot_count, UNSET);
        let mut start = self.origin;
        loop {
            let skipped = program.first_start(&subject[start..]);
            self.steps += skipped.unwrap_or(subject.len() - start) / 2;
            let Some(skipped) = skipped else { return Ok(None) };
            start += skipped;
            self.scratch.slots[0] = start;
            if let Some(end) = self.run(0, start, goal, 0)? {
                return Ok(Some(self.scratch.slots[0].min(end)..end));
            }
            if program.anchored || start == subject.len() || matches!(goal, Goal::Here | Goal::EndingAt(_)) {
                return Ok(None);
            }
            start += if program.options.bytes { 1 } else { utf8::first_len(&subject[start..]) };
            start = start.max(self.skip_to);
        }
    }

    /// Starts remembering failures, or gives up.
    #[cold]
    fn review(&mut self) -> Result<(), Error> {
        let positions = self.horizon - self.origin + 1;
        let limit = positions.saturating_mul(STEPS_PER_BYTE).saturating_add(BASE_STEPS);
        if self.steps > limit || self.scratch.stack.len() > MAX_STACK || interrupt::requested() {
            return Err(Error::TooComplex);
        }
        let bits = positions.saturating_mul(self.program.branch_count);
        if self.program.can_memoize && self.tried.is_empty() && bits <= MAX_MEMO_BITS && self.steps > bits / 64 {
            self.tried = vec![0; bits / 64 + 1];
        }
        self.next_review = self.steps + REVIEW_STEPS;
        Ok(())
    }

    /// Marks a branch as tried at a position, and returns whether it already was.
    #[inline]
    fn was_tried(&mut self, branch: usize, at: usize) -> bool {
        if at > self.horizon {
            return true;
        }
        let bit = (at - self.origin) * self.program.branch_count + branch;
        let word = &mut self.tried[bit / 64];
        let before = *word;
        *word |= 1 << (bit % 64);
        before == *word
    }

    /// Runs from `pc` to a `Match` and returns the end. On success the stack keeps what this run pushed.
    fn run(&mut self, mut pc: usize, mut at: usize, goal: Goal, depth: usize) -> Result<Option<usize>, Error> {
        let (program, subject) = (self.program, self.subject);
        let base = self.scratch.stack.len();
        let mut longest = None;
        loop {
            self.steps += 1;
            let remembers = depth == 0 && !self.tried.is_empty();
            let advanced = match program.code[pc] {
                Instruction::Byte(byte) => (subject.get(at) == Some(&byte)).then_some(at + 1),
                Instruction::Literal(ref bytes) => {
                    self.steps += bytes.len() / 32;
                    (subject.get(at) == bytes.first() && subject[at..].starts_with(bytes)).then_some(at + bytes.len())
                }
                Instruction::Set(ref set) => set.match_at(subject, at).map(|len| at + len),
                Instruction::Run { ref set, min, max, branch } => {
                    self.run_of(set, min..max, at, branch, pc + 1, remembers)
                }
                Instruction::Look(look) => look.holds(subject, at).then_some(at),
                Instruction::Split { branch, .. } if remembers && self.was_tried(branch, at) => None,
                Instruction::Split { first, second, .. } => {
                    if self.steps > self.next_review || self.scratch.stack.len() > MAX_STACK {
                        self.review()?;
                    }
                    self.scratch.stack.push(Frame::Resume { pc: second, at });
                    pc = first;
                    continue;
                }
                Instruction::Jump(target) => {
                    pc = target;
                    continue;
                }
                Instruction::Save(slot) => {
                    let value = std::mem::replace(&mut self.scratch.slots[slot], at);
                    self.scratch.stack.push(Frame::Restore { slot, value });
                    Some(at)
                }
                Instruction::Progress { entry, .. } if self.scratch.slots[entry + 1] != at => Some(at),
                Instruction::Progress { entry, exit } if program.empty_turns || self.scratch.slots[entry] == at => {
                    pc = exit;
                    continue;
                }
                Instruction::Progress { .. } | Instruction::Fail => None,
                Instruction::Backref { group, ignore_case } => self.backref(group, ignore_case, at),
                Instruction::GroupIsSet(group, expected) => {
                    (group_span(&self.scratch.slots, group).is_some() == expected).then_some(at)
                }
                Instruction::Inner { kind, next } => {
                    let end = self.inner(kind, pc + 1, at, depth + 1)?;
                    pc = next - 1;
                    end
                }
                Instruction::Call(routine) => self.call(program.routines[routine].1, at, depth + 1)?,
                Instruction::SearchStart => (at == self.origin).then_some(at),
                Instruction::SkipAndFail => {
                    self.skip_to = at;
                    self.unwind(base);
                    None
                }
                Instruction::Match => match goal {
                    Goal::EndingAt(end) if at != end => None,
                    Goal::Longest if at < subject.len() => {
                        if longest < Some(at) {
                            longest = Some(at);
                            self.scratch.best.clone_from(&self.scratch.slots);
                        }
                        None
                    }
                    _ => return Ok(Some(at)),
                },
            };
            if let Some(next) = advanced {
                (pc, at) = (pc + 1, next);
                continue;
            }
            if self.steps > self.next_review {
                self.review()?;
            }
            let Some(resumed) = self.backtrack(base) else {
                if longest.is_some() {
                    std::mem::swap(&mut self.scratch.slots, &mut self.scratch.best);
                }
                return Ok(longest);
            };
            (pc, at) = resumed;
        }
    }

    /// Takes as many characters of `set` as `counts` allows, its end included, and arranges to give them back.
    #[inline]
    fn run_of(
        &mut self,
        set: &Set,
        counts: Range<usize>,
        start: usize,
        branch: usize,
        next: usize,
        remembers: bool,
    ) -> Option<usize> {
        let subject = self.subject;
        let mut at = start;
        for _ in 0..counts.start {
            self.steps += 1;
            at += set.match_at(subject, at)?;
        }
        let floor = at;
        if remembers && self.was_tried(branch, at) {
            return None;
        }
        // Only an endless run is in the same state at a position however it got there.
        let marks_each = remembers && counts.end == UNBOUNDED;
        let mut left = counts.end - counts.start;
        let mut multibyte = false;
        while left > 0
            && let Some(len) = set.match_at(subject, at)
        {
            if marks_each && self.was_tried(branch, at + len) {
                break;
            }
            multibyte |= len > 1;
            at += len;
            left -= 1;
        }
        self.steps += (at - start) / 2;
        if at > floor {
            self.scratch.stack.push(Frame::Shorten { pc: next, at, floor, multibyte });
        }
        Some(at)
    }

    /// The most recent choice above `base` that has another way to go.
    #[inline]
    fn backtrack(&mut self, base: usize) -> Option<(usize, usize)> {
        while self.scratch.stack.len() > base {
            match self.scratch.stack.pop()? {
                Frame::Resume { pc, at } => return Some((pc, at)),
                Frame::Restore { slot, value } => self.scratch.slots[slot] = value,
                Frame::Shorten { pc, at: end, floor, multibyte } => {
                    let taken = &self.subject[floor..end];
                    let len = match self.required_byte(pc) {
                        Some(byte) => memchr::memrchr(byte, taken),
                        None => Some(taken.len() - if multibyte { utf8::decode_last(taken).1 } else { 1 }),
                    };
                    let Some(at) = len.map(|len| floor + len) else { continue };
                    if at > floor {
                        self.scratch.stack.push(Frame::Shorten { pc, at, floor, multibyte });
                    }
                    return Some((pc, at));
                }
            }
        }
        None
    }

    /// The byte that the code at `pc` must see first, if that is plain.
    #[inline]
    fn required_byte(&self, pc: usize) -> Option<u8> {
        match self.program.code[pc..].iter().find(|instruction| !matches!(instruction, Instruction::Save(_)))? {
            Instruction::Byte(byte) => Some(*byte),
            Instruction::Literal(bytes) => bytes.first().copied(),
            _ => None,
        }
    }

    /// Forgets the choices above `base`, and undoes what they saved.
    fn unwind(&mut self, base: usize) {
        for frame in self.scratch.stack.drain(base..).rev() {
            if let Frame::Restore { slot, value } = frame {
                self.scratch.slots[slot] = value;
            }
        }
    }

    /// Forgets the choices above `base`, but keeps what they saved until an earlier choice is undone.
    fn commit(&mut self, base: usize) {
        let stack = &mut self.scratch.stack;
        stack.extract_if(base.., |frame| !matches!(frame, Frame::Restore { .. })).for_each(drop);
    }

    fn call(&mut self, pc: usize, at: usize, depth: usize) -> Result<Option<usize>, Error> {
        if depth > MAX_INNER_DEPTH {
            return Err(Error::TooComplex);
        }
        let base = self.scratch.stack.len();
        let end = self.run(pc, at, Goal::First, depth)?;
        self.unwind(base);
        Ok(end)
    }

    fn inner(&mut self, kind: InnerKind, pc: usize, at: usize, depth: usize) -> Result<Option<usize>, Error> {
        let base = self.scratch.stack.len();
        let (end, negated) = match kind {
            InnerKind::Atomic => (self.run(pc, at, Goal::First, depth)?, false),
            InnerKind::Ahead { negated } => (self.run(pc, at, Goal::First, depth)?.map(|_| at), negated),
            InnerKind::Behind { negated, lengths } => (self.look_behind(pc, at, lengths, depth)?, negated),
        };
        if negated {
            self.unwind(base);
            return Ok(end.is_none().then_some(at));
        }
        self.commit(base);
        Ok(end)
    }

    fn look_behind(
        &mut self,
        pc: usize,
        at: usize,
        (fewest, most): (usize, usize),
        depth: usize,
    ) -> Result<Option<usize>, Error> {
        let bytes = self.program.options.bytes;
        let mut start = at;
        // Lengths count UTF-8 characters, which in a byte locale can be four times too few.
        for length in 0..=if bytes { 4 * most } else { most } {
            if length >= fewest && self.run(pc, start, Goal::EndingAt(at), depth)?.is_some() {
                return Ok(Some(at));
            }
            if start == 0 {
                break;
            }
            self.steps += 1;
            start -= if bytes { 1 } else { utf8::decode_last(&self.subject[..start]).1 };
        }
        Ok(None)
    }

    fn backref(&mut self, group: usize, ignore_case: bool, mut at: usize) -> Option<usize> {
        let wanted = &self.subject[group_span(&self.scratch.slots, group)?];
        if !ignore_case {
            self.steps += wanted.len() / 32;
            return self.subject[at..].starts_with(wanted).then_some(at + wanted.len());
        }
        for (character, raw) in utf8::chars(wanted) {
            self.steps += 1;
            let (found, len) = utf8::decode(&self.subject[at..]);
            let same = match character.zip(found) {
                Some((character, found)) => utf8::upper(character) == utf8::upper(found),
                None => self.subject[at..at + len] == *raw,
            };
            at += same.then_some(len)?;
        }
        Some(at)
    }
}
