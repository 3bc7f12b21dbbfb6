//! Runs the syntax tree.

mod compound;
mod cond;
mod function;
mod jobs;
mod program;
mod redirect;
mod script;
mod simple;
mod subshell;
mod timing;
mod trace;
mod traps;

use std::sync::Arc;

pub use function::{Frame, Function};
pub use jobs::Job;
pub use program::Hashed;
pub use script::Origin;
pub use simple::ArrayArgument;
pub use traps::{Condition, Traps};

use crate::options::Opt;
use crate::shell::{Flow, Run, Shell};
use crate::syntax::ast::{AndOr, Command, Connector, Kind, Pipeline};

/// Whether the process has anything to do after a command. If not, the command may take the process over.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Then {
    Continue,
    End,
}

impl Kind {
    /// Whether the status is the command's own, rather than that of a command inside it.
    fn has_own_status(&self) -> bool {
        matches!(self, Kind::Simple(_) | Kind::Subshell(_) | Kind::Arith(_) | Kind::Cond(_))
    }
}

impl Shell<'_> {
    #[inline]
    pub fn run_list(&mut self, list: &[AndOr]) -> Run {
        let mut status = 0;
        for item in list {
            status = if item.background { self.start_job(item)? } else { self.run_and_or(item)? };
        }
        Ok(status)
    }

    /// Runs a list whose status is being tested.
    #[inline]
    fn run_condition(&mut self, list: &[AndOr]) -> Run {
        self.testing(|shell| shell.run_list(list))
    }

    #[inline]
    fn testing(&mut self, run: impl FnOnce(&mut Self) -> Run) -> Run {
        let outer = std::mem::replace(&mut self.nesting.in_condition, true);
        let result = run(self);
        self.nesting.in_condition = outer;
        result
    }

    #[inline]
    fn run_and_or(&mut self, item: &AndOr) -> Run {
        if item.rest.is_empty() {
            return self.run_pipeline(&item.first);
        }
        let mut status = self.testing(|shell| shell.run_pipeline(&item.first))?;
        for (index, (connector, pipeline)) in item.rest.iter().enumerate() {
            if (*connector == Connector::And) == (status == 0) {
                let tested = index + 1 < item.rest.len();
                status = if tested {
                    self.testing(|shell| shell.run_pipeline(pipeline))
                } else {
                    self.run_pipeline(pipeline)
                }?;
            }
        }
        Ok(status)
    }

    fn run_pipeline(&mut self, pipeline: &Pipeline) -> Run {
        self.check()?;
        if self.options.has(Opt::NoExec) && !self.invocation.interactive {
            return Ok(0);
        }
        let had_trap = self.traps.error.is_some();
        let (status, own) = match pipeline {
            Pipeline { stages, negated: false, timed: None } => self.run_stages(stages)?,
            _ => self.run_decorated(pipeline)?,
        };
        self.status = status;
        self.run_pending_traps()?;
        if status != 0 && own {
            self.failed(had_trap)?;
        }
        Ok(status)
    }

    /// Gives the status, and whether `set -e` should look at it.
    #[inline]
    fn run_stages(&mut self, stages: &[Arc<Command>]) -> Run<(i32, bool)> {
        let [command] = stages else { return Ok((self.run_piped(stages)?, true)) };
        let status = self.run_command(command, Then::Continue)?;
        let own = command.kind.has_own_status();
        if own {
            self.last.pipe_status.clear();
            self.last.pipe_status.push(status as u8);
        }
        Ok((status, own))
    }

    /// A pipeline with `!` or `time`.
    fn run_decorated(&mut self, pipeline: &Pipeline) -> Run<(i32, bool)> {
        let started = pipeline.timed.map(|timing| (timing, std::time::Instant::now()));
        let outer = self.nesting.in_condition;
        self.nesting.in_condition |= pipeline.negated && self.options.has(Opt::ErrExit);
        let result = self.run_stages(&pipeline.stages);
        self.nesting.in_condition = outer;
        if let Some((timing, started)) = started {
            self.report_time(timing, started.elapsed());
        }
        result.map(|(status, own)| if pipeline.negated { ((status == 0).into(), false) } else { (status, own) })
    }

    /// Applies the ERR trap and `set -e` to the failure in `$?`.
    fn failed(&mut self, had_trap: bool) -> Run<()> {
        if self.nesting.in_condition {
            return Ok(());
        }
        if had_trap {
            self.run_trap(Condition::Error)?;
        }
        if self.options.has(Opt::ErrExit) { Err(Flow::Exit(self.status)) } else { Ok(()) }
    }

    #[inline]
    fn run_command(&mut self, command: &Arc<Command>, then: Then) -> Run {
        let substitutions = self.running.substitution_descriptors.len();
        let result = match &command.kind {
            Kind::Simple(simple) => self.run_simple(command, simple, then),
            Kind::Subshell(_) if then == Then::Continue => self.run_subshell(command),
            _ if command.redirects.is_empty() => self.run_compound(command),
            _ => self.run_redirected(command, then),
        };
        if self.running.substitution_descriptors.len() > substitutions {
            self.close_substitutions(substitutions);
        }
        result
    }

    fn run_redirected(&mut self, command: &Arc<Command>, then: Then) -> Run {
        self.line = command.line;
        let Some(mut undo) = self.redirect(&command.redirects)? else {
            self.status = 1;
            return if command.kind.has_own_status() { Ok(1) } else { self.failed(true).map(|()| 1) };
        };
        if then == Then::End {
            undo.clear();
        }
        let result = self.run_compound(command);
        self.undo_redirections(undo);
        result
    }
}
