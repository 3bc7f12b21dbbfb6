//! Compiles a tree into instructions for the backtracking machine.

use std::sync::Arc;

use super::ast::{Look, Node, UNBOUNDED};
use super::perl::NO_SUCH_GROUP;
use super::set::{Set, SetBuilder};
use super::{Error, Options};

const MAX_INSTRUCTIONS: usize = 500_000;

#[derive(Debug)]
pub(super) enum Instruction {
    Byte(u8),
    Literal(Box<[u8]>),
    Set(Arc<Set>),
    /// A greedy run of single characters, which needs one stack entry however long it is.
    Run {
        set: Arc<Set>,
        min: usize,
        max: usize,
        branch: usize,
    },
    Look(Look),
    /// Go to `first`, and to `second` if that fails. `branch` numbers the choice for the memory of failures.
    Split {
        first: usize,
        second: usize,
        branch: usize,
    },
    Jump(usize),
    Save(usize),
    /// Ends a turn of a loop whose body may match nothing. Slot `entry` has the position where the loop began, and
    /// the next slot where this turn did. An empty turn leaves for `exit`.
    Progress {
        entry: usize,
        exit: usize,
    },
    Backref {
        group: usize,
        ignore_case: bool,
    },
    GroupIsSet(usize, bool),
    /// Runs the code that follows, up to its `Match`, as a search of its own; then goes to `next`.
    Inner {
        kind: InnerKind,
        next: usize,
    },
    Call(usize),
    SearchStart,
    SkipAndFail,
    Fail,
    Match,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum InnerKind {
    Atomic,
    Ahead { negated: bool },
    Behind { negated: bool, lengths: (usize, usize) },
}

pub(super) struct Program {
    pub code: Vec<Instruction>,
    /// Where the code for each group that is called begins.
    pub routines: Vec<(usize, usize)>,
    pub group_count: usize,
    pub slot_count: usize,
    pub branch_count: usize,
    /// The bytes that can begin a match, unless it can be empty.
    pub first_bytes: Option<[u64; 4]>,
    pub anchored: bool,
    /// Whether a state that failed once must fail again, whatever the groups hold.
    pub can_memoize: bool,
    pub options: Options,
    /// Perl lets any turn of a loop be empty; POSIX only the first.
    pub empty_turns: bool,
}

impl Program {
    pub fn compile(tree: &Node, group_count: usize, options: Options, is_perl: bool) -> Result<Self, Error> {
        let mut first_bytes = [0; 4];
        let may_be_empty = add_first_bytes(tree, &mut first_bytes);
        let mut compiler = Compiler {
            program: Self {
                code: Vec::new(),
                routines: Vec::new(),
                group_count,
                slot_count: 2 * group_count + 2,
                branch_count: 0,
                first_bytes: (!may_be_empty).then_some(first_bytes),
                anchored: is_anchored(tree),
                can_memoize: true,
                options,
                empty_turns: is_perl,
            },
            budget: 8 * MAX_INSTRUCTIONS,
        };
        compiler.routine(tree)?;
        let mut compiled = 0;
        // Compiling a routine can add more to the list, so it is walked by index.
        while let Some(&(group, _)) = compiler.program.routines.get(compiled) {
            compiler.program.routines[compiled].1 = compiler.here();
            compiler.routine(if group == 0 { tree } else { tree.group(group).ok_or(NO_SUCH_GROUP)? })?;
            compiled += 1;
        }
        Ok(compiler.program)
    }

    /// The first place in `text` whose byte does not rule out a match.
    #[inline]
    pub fn first_start(&self, text: &[u8]) -> Option<usize> {
        let Some(table) = self.first_bytes.as_ref().filter(|_| !self.anchored) else { return Some(0) };
        text.iter().position(|&byte| table[usize::from(byte >> 6)] >> (byte & 63) & 1 == 1)
    }
}

fn is_anchored(node: &Node) -> bool {
    match node {
        Node::Look(Look::Start) => true,
        Node::Group(..) | Node::Concat(_) => node.children().first().is_some_and(is_anchored),
        Node::Alternate(branches) => branches.iter().all(is_anchored),
        _ => false,
    }
}

/// Adds the bytes that can begin a match of `node`, and returns whether it may match nothing.
fn add_first_bytes(node: &Node, table: &mut [u64; 4]) -> bool {
    match node {
        Node::Literal(bytes) => {
            bytes.first().inspect(|&&byte| table[usize::from(byte >> 6)] |= 1 << (byte & 63)).is_none()
        }
        Node::Set(set) => {
            table.iter_mut().zip(set.first_bytes()).for_each(|(word, more)| *word |= more);
            false
        }
        Node::Group(..) | Node::Atomic(_) | Node::Concat(_) => {
            node.children().iter().all(|child| add_first_bytes(child, table))
        }
        // `count`, not `any`: every branch must add its bytes, even after one that may be empty.
        Node::Alternate(branches) => branches.iter().filter(|branch| add_first_bytes(branch, table)).count() > 0,
        Node::Repeat { node, min, .. } => add_first_bytes(node, table) || *min == 0,
        Node::Backref { .. } | Node::Call(_) => {
            *table = [u64::MAX; 4];
            true
        }
        _ => true,
    }
}

struct Compiler {
    program: Program,
    /// Bounds the work on repeats that emit nothing, and the bytes of repeated literals.
    budget: usize,
}

impl Compiler {
    fn here(&self) -> usize {
        self.program.code.len()
    }

    fn emit(&mut self, instruction: Instruction) -> usize {
        self.program.code.push(instruction);
        self.here() - 1
    }

    fn new_branch(&mut self) -> usize {
        self.program.branch_count += 1;
        self.program.branch_count - 1
    }

    /// Makes the placeholder at `at` choose between the code after it and the code that comes next.
    fn patch_split(&mut self, at: usize, greedy: bool) {
        let (first, second) = if greedy { (at + 1, self.here()) } else { (self.here(), at + 1) };
        self.program.code[at] = Instruction::Split { first, second, branch: self.new_branch() };
    }

    fn routine(&mut self, node: &Node) -> Result<(), Error> {
        self.node(node)?;
        self.emit(Instruction::Match);
        Ok(())
    }

    fn inner(&mut self, node: &Node, kind: InnerKind) -> Result<(), Error> {
        let at = self.emit(Instruction::Fail);
        self.routine(node)?;
        self.program.code[at] = Instruction::Inner { kind, next: self.here() };
        Ok(())
    }

    fn depends_on(&mut self, group: usize) -> Result<usize, Error> {
        self.program.can_memoize = false;
        if group <= self.program.group_count { Ok(group) } else { Err(NO_SUCH_GROUP) }
    }

    fn node(&mut self, node: &Node) -> Result<(), Error> {
        let cost = if let Node::Literal(bytes) = node { 1 + bytes.len() / 2 } else { 1 };
        self.budget = self.budget.checked_sub(cost).filter(|_| self.here() < MAX_INSTRUCTIONS).ok_or(Error::TooBig)?;
        let instruction = match node {
            Node::Empty => return Ok(()),
            Node::Concat(nodes) => return nodes.iter().try_for_each(|node| self.node(node)),
            Node::Alternate(branches) => return self.alternation(branches),
            Node::Repeat { node, min, max, greedy } => return self.repeat(node, *min, *max, *greedy),
            Node::Atomic(node) => return self.inner(node, InnerKind::Atomic),
            Node::Around { node, behind: false, negated } => {
                return self.inner(node, InnerKind::Ahead { negated: *negated });
            }
            Node::Around { node, negated, .. } => {
                return self.inner(node, InnerKind::Behind { negated: *negated, lengths: node.lengths() });
            }
            Node::Literal(bytes) if bytes.len() == 1 => Instruction::Byte(bytes[0]),
            Node::Literal(bytes) => Instruction::Literal(bytes.as_slice().into()),
            Node::Set(set) => Instruction::Set(set.clone()),
            Node::Look(look) => Instruction::Look(*look),
            Node::Group(group, body) => {
                self.emit(Instruction::Save(2 * group));
                self.node(body)?;
                Instruction::Save(2 * group + 1)
            }
            Node::Keep => Instruction::Save(0),
            Node::SearchStart => Instruction::SearchStart,
            Node::SkipAndFail => {
                self.program.can_memoize = false;
                Instruction::SkipAndFail
            }
            Node::Backref { group, ignore_case } => {
                Instruction::Backref { group: self.depends_on(*group)?, ignore_case: *ignore_case }
            }
            Node::GroupIsSet(group, expected) => Instruction::GroupIsSet(self.depends_on(*group)?, *expected),
            Node::Call(group) => {
                let routines = &mut self.program.routines;
                Instruction::Call(routines.iter().position(|(known, _)| known == group).unwrap_or_else(|| {
                    routines.push((*group, 0));
                    routines.len() - 1
                }))
            }
        };
        self.emit(instruction);
        Ok(())
    }

    fn alternation(&mut self, branches: &[Node]) -> Result<(), Error> {
        let Some((last, others)) = branches.split_last() else {
            self.emit(Instruction::Fail);
            return Ok(());
        };
        let mut exits = Vec::with_capacity(others.len());
        for branch in others {
            // `Fail` holds the place of an instruction whose target is not known yet.
            let split = self.emit(Instruction::Fail);
            self.node(branch)?;
            exits.push(self.emit(Instruction::Fail));
            self.patch_split(split, true);
        }
        self.node(last)?;
        for exit in exits {
            self.program.code[exit] = Instruction::Jump(self.here());
        }
        Ok(())
    }

    fn single_character(&self, node: &Node) -> Option<Arc<Set>> {
        match node {
            Node::Set(set) => Some(set.clone()),
            Node::Literal(bytes) if bytes.len() == 1 && bytes.is_ascii() => {
                let mut set = SetBuilder::new(Options { ignore_case: false, ..self.program.options });
                set.add_range(bytes[0].into(), bytes[0].into());
                self.single_character(&set.finish(false))
            }
            _ => None,
        }
    }

    fn repeat(&mut self, node: &Node, min: usize, max: usize, greedy: bool) -> Result<(), Error> {
        if greedy && let Some(set) = self.single_character(node) {
            let branch = self.new_branch();
            self.emit(Instruction::Run { set, min, max, branch });
            return Ok(());
        }
        if max != UNBOUNDED {
            (0..min).try_for_each(|_| self.node(node))?;
            let mut splits = Vec::new();
            for _ in min..max {
                splits.push(self.emit(Instruction::Fail));
                self.node(node)?;
            }
            splits.into_iter().for_each(|split| self.patch_split(split, greedy));
            return Ok(());
        }
        // The last required turn shares the loop's code: the jump below enters it past the split.
        (1..min).try_for_each(|_| self.node(node))?;
        // A body that can match nothing would loop forever, so it gets two slots to check its progress.
        let entry = (node.lengths().0 == 0).then_some(self.program.slot_count);
        if let Some(entry) = entry {
            self.program.slot_count += 2;
            self.emit(Instruction::Save(entry));
        }
        if min > 0 {
            self.emit(Instruction::Jump(self.here() + 2));
        }
        let split = self.emit(Instruction::Fail);
        if let Some(entry) = entry {
            self.emit(Instruction::Save(entry + 1));
        }
        self.node(node)?;
        if let Some(entry) = entry {
            self.emit(Instruction::Progress { entry, exit: self.here() + 2 });
        }
        self.emit(Instruction::Jump(split));
        self.patch_split(split, greedy);
        Ok(())
    }
}
