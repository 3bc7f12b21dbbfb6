//! Traps, and the end of a shell.

use std::collections::BTreeMap;
use std::sync::Arc;

use sunaba_process::{Disposition, Signal};

use super::Origin;
use crate::options::{Opt, Options};
use crate::shell::{Flow, Input, Run, Shell};
use crate::string::Str;
use crate::syntax::ast::Command;
use crate::syntax::print;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Condition {
    Exit,
    Signal(Signal),
    Debug,
    Error,
    Return,
}

impl Condition {
    pub fn parse(text: &[u8]) -> Option<Condition> {
        Some(match &text.trim_ascii().to_ascii_uppercase()[..] {
            b"0" | b"EXIT" => Condition::Exit,
            b"DEBUG" => Condition::Debug,
            b"ERR" => Condition::Error,
            b"RETURN" => Condition::Return,
            name => Condition::Signal(Signal::parse(name)?),
        })
    }

    pub fn name(self) -> String {
        match self {
            Condition::Exit => "EXIT".into(),
            Condition::Signal(signal) => format!("SIG{}", signal.name()),
            Condition::Debug => "DEBUG".into(),
            Condition::Error => "ERR".into(),
            Condition::Return => "RETURN".into(),
        }
    }

    /// Its bit in [`Traps::running`].
    fn bit(self) -> u8 {
        match self {
            Condition::Exit => 1,
            Condition::Signal(_) => 2,
            Condition::Debug => 4,
            Condition::Error => 8,
            Condition::Return => 16,
        }
    }
}

#[derive(Clone, Default)]
pub struct Traps {
    /// Those for EXIT and for signals.
    table: Option<Arc<BTreeMap<Condition, Str>>>,
    /// The table is the parent's: `trap` lists it, but nothing in it runs.
    inherited: bool,
    pub debug: Option<Str>,
    pub error: Option<Str>,
    pub on_return: Option<Str>,
    running: u8,
    /// `$?` when the running trap began, which a bare `exit` in it keeps.
    pub status_before: i32,
}

/// The DEBUG, RETURN and ERR traps that a function does not inherit.
pub struct Hidden(Option<Box<[Option<Str>; 3]>>);

impl Traps {
    /// The action as `trap` lists it.
    pub fn get(&self, condition: Condition) -> Option<&Str> {
        match condition {
            Condition::Debug => self.debug.as_ref(),
            Condition::Error => self.error.as_ref(),
            Condition::Return => self.on_return.as_ref(),
            _ => self.table.as_ref()?.get(&condition),
        }
    }

    pub fn set(&mut self, condition: Condition, action: Option<Str>) {
        let table = Arc::make_mut(self.table.get_or_insert_default());
        // A subshell lists its parent's traps until it sets one. Then only the ignored signals remain.
        if std::mem::take(&mut self.inherited) {
            table.retain(|_, action| action.is_empty());
        }
        match (condition, action) {
            (Condition::Debug, action) => self.debug = action,
            (Condition::Error, action) => self.error = action,
            (Condition::Return, action) => self.on_return = action,
            (_, Some(action)) => drop(table.insert(condition, action)),
            (_, None) => drop(table.remove(&condition)),
        }
    }

    pub fn conditions(&self) -> Vec<Condition> {
        let listed = self.table.iter().flat_map(|table| table.keys().copied());
        listed.chain([Condition::Debug, Condition::Error, Condition::Return]).collect()
    }

    pub fn has_exit(&self) -> bool {
        !self.inherited && self.get(Condition::Exit).is_some()
    }

    /// Whether no trap could run after the next command.
    pub fn is_idle(&self) -> bool {
        self.error.is_none() && (self.inherited || self.table.is_none())
    }

    pub fn is_exiting(&self) -> bool {
        self.running & Condition::Exit.bit() != 0
    }

    pub fn is_handling_signal(&self) -> bool {
        self.running & Condition::Signal(Signal::INT).bit() != 0
    }

    pub fn is_debugging(&self) -> bool {
        self.running & Condition::Debug.bit() != 0
    }

    pub fn is_running(&self) -> bool {
        self.running != 0
    }

    pub fn enter_subshell(&mut self, options: Options) {
        self.inherited = true;
        self.running &= !Condition::Exit.bit();
        self.hide(!options.has(Opt::FuncTrace), !options.has(Opt::ErrTrace));
    }

    #[inline]
    pub fn hide(&mut self, tracing: bool, error: bool) -> Hidden {
        if self.debug.is_none() && self.on_return.is_none() && self.error.is_none() {
            return Hidden(None);
        }
        Hidden(Some(Box::new([
            self.debug.take_if(|_| tracing),
            self.on_return.take_if(|_| tracing),
            self.error.take_if(|_| error),
        ])))
    }

    /// Brings hidden traps back, unless the function set its own.
    #[inline]
    pub fn uncover(&mut self, hidden: Hidden) {
        let Some(hidden) = hidden.0 else { return };
        for (trap, hidden) in [&mut self.debug, &mut self.on_return, &mut self.error].into_iter().zip(*hidden) {
            *trap = trap.take().or(hidden);
        }
    }
}

impl Shell<'_> {
    pub fn set_trap(&mut self, condition: Condition, action: Option<Str>) {
        if let Condition::Signal(signal) = condition {
            let disposition = match &action {
                None => Disposition::Default,
                Some(action) if action.is_empty() => Disposition::Ignore,
                Some(_) => Disposition::Catch,
            };
            self.process.task().set_disposition(signal, disposition);
        }
        self.traps.set(condition, action);
    }

    /// Notes that `command` is about to run, and runs the DEBUG trap. Gives `false` if that says to skip it.
    #[inline]
    pub(super) fn announce(&mut self, command: &Arc<Command>) -> Run<bool> {
        self.line = command.line;
        self.note_command(command);
        if self.traps.debug.is_none() {
            return Ok(true);
        }
        Ok(self.run_trap(Condition::Debug)? == 0 || !self.options.has(Opt::ExtDebug))
    }

    #[inline]
    pub(super) fn note_command(&mut self, command: &Arc<Command>) {
        // During a trap, `$BASH_COMMAND` stays the command that the trap interrupted.
        if self.notes_command && !self.traps.is_running() {
            self.command = Some(command.clone());
        }
    }

    /// `$BASH_COMMAND`
    pub fn current_command(&self) -> Str {
        self.command.as_deref().map(print::head).unwrap_or_default()
    }

    #[inline]
    pub fn run_pending_traps(&mut self) -> Run<()> {
        while self.process.task().has_caught()
            && let Some(signal) = self.process.task().take_caught()
        {
            self.run_trap(Condition::Signal(signal))?;
        }
        Ok(())
    }

    /// Runs a trap, if it is set, without disturbing `$?` and its kin.
    pub fn run_trap(&mut self, condition: Condition) -> Run {
        let is_signal = matches!(condition, Condition::Signal(_));
        let action = self.traps.get(condition).filter(|_| match condition {
            Condition::Signal(_) if self.traps.inherited => false,
            // As in bash, a signal's trap can interrupt itself. CHLD, DEBUG and the rest must not set themselves off.
            Condition::Signal(signal) if signal != Signal::CHLD => true,
            _ => self.traps.running & condition.bit() == 0,
        });
        let Some(action) = action.cloned() else { return Ok(0) };
        let saved = (
            self.status,
            self.last.pipe_status.clone(),
            self.line,
            self.last.argument.clone(),
            self.nesting.in_condition,
        );
        let outer = (self.traps.running, self.traps.status_before, self.running.substitution_status);
        (self.traps.running, self.traps.status_before, self.nesting.in_condition) =
            (outer.0 | condition.bit(), self.status, false);
        let line = if is_signal || condition == Condition::Exit { 1 } else { self.line };
        let traced = u32::from(condition != Condition::Exit);
        self.nesting.trace_level += traced;
        let result = self.run_text(
            &action,
            line,
            Origin::Named(if condition == Condition::Exit { "exit trap" } else { "trap" }),
        );
        self.nesting.trace_level -= traced;
        (self.traps.running, self.traps.status_before, self.running.substitution_status) = outer;
        (self.status, self.last.pipe_status, self.line, self.last.argument, self.nesting.in_condition) = saved;
        result
    }

    /// Runs the EXIT trap once, and gives the status to end with.
    pub fn run_exit_trap(&mut self, status: i32) -> i32 {
        if !self.traps.has_exit() || self.traps.is_exiting() {
            return status;
        }
        self.status = status;
        let result = self.run_trap(Condition::Exit);
        self.traps.set(Condition::Exit, None);
        if let Err(Flow::Exit(chosen)) = result { chosen } else { status }
    }

    /// The status of a shell whose commands ended with `result`.
    pub fn final_status(&self, result: Run) -> i32 {
        match result {
            Ok(status) | Err(Flow::Exit(status) | Flow::Return(status) | Flow::Status(status)) => status,
            Err(Flow::Break(_) | Flow::Continue(_)) => 0,
            // After an error such as `${unset?}`, `bash -c` exits with 127; a script, a subshell or `set -e` gives 1.
            Err(Flow::Fatal)
                if self.invocation.input == Input::Argument
                    && self.nesting.subshell_level == 0
                    && !self.options.has(Opt::ErrExit) =>
            {
                127
            }
            Err(Flow::Failed | Flow::Discard | Flow::Unwind | Flow::Fatal | Flow::Killed) => 1,
        }
    }

    /// Ends the shell. The EXIT trap runs even after a fatal signal, unless that was `KILL` or a limit.
    pub fn finish(&mut self, result: Run) -> u8 {
        let status = self.final_status(result);
        if !self.traps.has_exit() {
            return status as u8;
        }
        let signal = self.process.task().revive();
        let status = self.run_exit_trap(if signal.is_some() { self.status } else { status });
        // The signal is raised again, untrapped, so that the parent sees a death by signal.
        if let Some(signal) = signal {
            self.set_trap(Condition::Signal(signal), None);
            self.process.task().signal(signal);
        }
        status as u8
    }
}
