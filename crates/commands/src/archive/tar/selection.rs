//! Which members the command line asks for.

use sunaba_text::glob::{self, Glob};
use sunaba_vfs::path;

use super::{Tar, pattern_for, tails};

pub(super) struct Selection<'a> {
    tar: &'a Tar<'a>,
    /// For each operand: its pattern, and whether that has matched.
    wanted: Vec<(Glob, bool)>,
}

impl<'a> Selection<'a> {
    pub fn new(tar: &'a Tar<'a>) -> Self {
        let wanted = tar.operands.iter().map(|operand| {
            let (name, mut literal) = (path::trim_trailing_slashes(&operand.name), Vec::new());
            glob::push_escaped(&mut literal, name);
            (pattern_for(&tar.args, if tar.args.has("wildcards") { name } else { &literal }), false)
        });
        Self { tar, wanted: wanted.collect() }
    }

    /// The first operand that asks for this member. With no operands, every member gives 0.
    pub fn pick(&mut self, name: &[u8]) -> Option<usize> {
        let starts = if self.tar.args.has("no-anchored") { usize::MAX } else { 1 };
        let mut first = self.wanted.is_empty().then_some(0);
        for (index, (pattern, found)) in self.wanted.iter_mut().enumerate() {
            if tails(name).take(starts).any(|tail| pattern.is_match(tail)) {
                *found = true;
                first.get_or_insert(index);
            }
        }
        first.filter(|_| !self.tar.is_excluded(name))
    }

    /// Complains of the operands that matched nothing.
    pub fn finish(self) {
        let missed = self.tar.operands.iter().zip(self.wanted).filter(|(_, (_, found))| !found);
        missed.for_each(|(operand, _)| self.tar.fail(&operand.name, "Not found in archive"));
    }
}
