//! What `comm` and `join` share: two inputs that should be sorted.

use std::fmt::Display;

use sunaba_process::{Failure, Opt, Outcome, Parsed, Process};

use super::common::STANDARD_INPUT;
use crate::report;

pub(super) const CHECK_ORDER: Opt = Opt::flag("", "check-order", "stop at a line that is out of order");
pub(super) const NO_CHECK_ORDER: Opt = Opt::flag("", "nocheck-order", "do not check the order");

pub(super) fn two_operands<'a>(args: &Parsed<'a>) -> Result<[&'a [u8]; 2], Failure> {
    report::at_most(2, &args.operands)?;
    match args.operands[..] {
        [STANDARD_INPUT, STANDARD_INPUT] => Err(Failure::new("both files cannot be standard input")),
        [first, second] => Ok([first, second]),
        _ => Err(report::missing_operand(args.operands.last())),
    }
}

/// By default disorder is only reported once it may have cost a pair.
pub(super) struct OrderCheck {
    strict: Option<bool>,
    pub seen_unpaired: bool,
    warned: [bool; 2],
}

impl OrderCheck {
    pub fn from_args(args: &Parsed<'_>) -> Self {
        let choice = args.options.iter().rfind(|option| matches!(option.name, "check-order" | "nocheck-order"));
        Self { strict: choice.map(|option| option.name == "check-order"), seen_unpaired: false, warned: [false; 2] }
    }

    /// Whether more disorder on this side could still be reported.
    pub fn minds(&self, side: usize) -> bool {
        self.strict != Some(false) && !self.warned[side]
    }

    pub fn complain(&mut self, process: &Process, side: usize, message: impl Display) -> Result<(), Failure> {
        if self.strict == Some(true) {
            return Err(Failure::new(message));
        }
        if self.seen_unpaired && self.minds(side) {
            process.warn(message);
            self.warned[side] = true;
        }
        Ok(())
    }

    pub fn conclude(&self) -> Outcome {
        if self.warned.contains(&true) { Err(Failure::new("input is not in sorted order")) } else { Ok(0) }
    }
}
