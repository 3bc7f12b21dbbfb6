//! Groups, conditionals and loops.

use std::fmt::Write;
use std::sync::Arc;

use crate::arith::Arith;
use crate::options::Opt;
use crate::shell::{Flow, Run, Shell};
use crate::string::{Str, parse_integer};
use crate::syntax::ast::{AndOr, ArithFor, ArmEnd, CaseArm, Command, ForEach, Kind, Word};
use crate::syntax::print;
use crate::vars::{Attrs, is_identifier, name};

impl Shell<'_> {
    pub(super) fn run_compound(&mut self, command: &Arc<Command>) -> Run {
        self.check_stack()?;
        match &command.kind {
            Kind::Simple(simple) => self.run_simple(command, simple, super::Then::Continue),
            Kind::Group(list) => self.run_list(list),
            Kind::Subshell(list) => self.run_to_end(list),
            Kind::If { branches, otherwise } => {
                for (condition, body) in branches {
                    if self.run_condition(condition)? == 0 {
                        return self.run_list(body);
                    }
                }
                otherwise.as_ref().map_or(Ok(0), |list| self.run_list(list))
            }
            Kind::While { until, condition, body } => {
                self.run_loop(body, |shell| Ok((shell.run_condition(condition)? == 0) != *until))
            }
            Kind::For(each) | Kind::Select(each) => self.run_for(command, each),
            Kind::ArithFor(head) => self.run_arithmetic_for(command, head),
            Kind::Case { subject, arms } => self.run_case(command, subject, arms),
            Kind::Arith(arith) => Ok(self.run_arithmetic(command, arith)?.is_none_or(|value| value == 0).into()),
            Kind::Cond(cond) => {
                if !self.announce(command)? {
                    return Ok(0);
                }
                self.named("[[", |shell| shell.run_cond(cond, false))
            }
            Kind::Function(function) => self.define_function(function),
            Kind::Coproc { name, body } => self.start_coprocess(name, body),
        }
    }

    /// Runs `work` with `name` at the head of its messages.
    #[inline]
    pub fn named<T>(&mut self, name: &'static str, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.builtin, name);
        let result = work(self);
        self.builtin = outer;
        result
    }

    /// The value of `(( ))` or of a clause of `for`; `None` after an error.
    #[inline]
    fn run_arithmetic(&mut self, command: &Arc<Command>, arith: &Arith) -> Run<Option<i64>> {
        if !self.announce(command)? {
            return Ok(Some(1));
        }
        let trace = self.options.has(Opt::XTrace);
        match self.named("((", |shell| shell.arithmetic_traced(arith, trace)) {
            Err(Flow::Failed) => Ok(None),
            result => result.map(Some),
        }
    }

    /// Runs `body` each time that `advance` says so.
    #[inline]
    fn run_loop(&mut self, body: &[AndOr], mut advance: impl FnMut(&mut Self) -> Run<bool>) -> Run {
        self.nesting.loop_depth += 1;
        let mut status = 0;
        let result = loop {
            match advance(self).and_then(|again| again.then(|| self.run_list(body)).transpose()) {
                Ok(Some(last)) => status = last,
                Ok(None) => break Ok(status),
                Err(Flow::Continue(1)) => status = 0,
                Err(Flow::Continue(levels)) => break Err(Flow::Continue(levels - 1)),
                Err(Flow::Break(1)) => break Ok(self.status),
                Err(Flow::Break(levels)) => break Err(Flow::Break(levels - 1)),
                Err(flow) => break Err(flow),
            }
        };
        self.nesting.loop_depth -= 1;
        result
    }

    fn run_arithmetic_for(&mut self, command: &Arc<Command>, head: &ArithFor) -> Run {
        let mut before = &head.init;
        let mut failed = false;
        let endless = head.test.is_blank();
        let status = self.run_loop(&head.body, |shell| {
            let stepped = shell.run_arithmetic(command, std::mem::replace(&mut before, &head.step))?;
            let value = if stepped.is_some() { shell.run_arithmetic(command, &head.test)? } else { None };
            failed = value.is_none();
            Ok(value.is_some_and(|value| value != 0 || endless))
        })?;
        Ok(if failed { 1 } else { status })
    }

    fn run_for(&mut self, command: &Arc<Command>, each: &ForEach) -> Run {
        self.line = command.line;
        if !is_identifier(&each.name) {
            self.report(format_args!("`{}': not a valid identifier", each.name));
            return if self.options.has(Opt::Posix) { Err(Flow::Exit(2)) } else { Ok(1) };
        }
        let words = each.words.as_ref().map_or(Ok(None), |words| self.expand_words(words).map(Some))?;
        let words = words.unwrap_or_else(|| self.positional.to_vec());
        if matches!(command.kind, Kind::Select(_)) {
            return self.run_select(command, each, &words);
        }
        let mut words = words.into_iter();
        let mut assigned = true;
        let status = self.run_loop(&each.body, |shell| {
            let Some(word) = words.next() else { return Ok(false) };
            shell.announce_head(command)?;
            // Here a nameref is pointed at each word in turn.
            assigned = match shell.attrs(&each.name).contains(Attrs::NAMEREF) {
                true => shell.store(&each.name, shell.scope_of(&each.name), None, word, false)?,
                false => shell.assign(&each.name, word, false)?,
            };
            Ok(assigned)
        })?;
        Ok(if assigned { status } else { 1 })
    }

    #[inline]
    fn announce_head(&mut self, command: &Arc<Command>) -> Run<()> {
        self.line = command.line;
        if self.options.has(Opt::XTrace) {
            self.trace_line(&[print::head(command).trim_ascii_end()])?;
        }
        self.announce(command).map(drop)
    }

    fn run_select(&mut self, command: &Arc<Command>, each: &ForEach, words: &[Str]) -> Run {
        self.announce_head(command)?;
        if words.is_empty() {
            return Ok(0);
        }
        let (mut show_menu, mut ended) = (true, false);
        let status = self.run_loop(&each.body, |shell| {
            loop {
                if show_menu {
                    let width = shell
                        .setting(name!("COLUMNS"))
                        .and_then(|text| parse_integer(&text))
                        .filter(|width| *width > 0);
                    shell.print_error(menu(words, width.unwrap_or(80) as usize).as_bytes());
                }
                let prompt = shell.setting(name!("PS3")).unwrap_or_else(|| "#? ".into());
                shell.print_error(&prompt);
                if shell.run_builtin_named(b"read", &[])? != 0 {
                    ended = true;
                    return shell.print(b"\n").map(|_| false);
                }
                let reply = shell.setting(name!("REPLY")).unwrap_or_default();
                show_menu = reply.is_empty();
                if !show_menu {
                    let chosen = parse_integer(&reply)
                        .and_then(|number| words.get(usize::try_from(number).ok()?.checked_sub(1)?));
                    return shell.assign(&each.name, chosen.cloned().unwrap_or_default(), false);
                }
            }
        })?;
        Ok(if ended { 1 } else { status })
    }

    fn run_case(&mut self, command: &Arc<Command>, subject: &Word, arms: &[CaseArm]) -> Run {
        self.announce_head(command)?;
        let subject = self.expand_text(&subject.parts)?;
        let (mut status, mut falling) = (0, false);
        for arm in arms {
            let mut patterns = arm.patterns.iter();
            while !falling && let Some(pattern) = patterns.next() {
                falling = self.matches(&subject, pattern, self.match_options())?;
            }
            if falling {
                status = self.run_list(&arm.body)?;
                match arm.end {
                    ArmEnd::Stop => break,
                    end => falling = end == ArmEnd::FallThrough,
                }
            }
        }
        Ok(status)
    }
}

/// The numbered choices of `select`, in columns if they need more than one row.
fn menu(words: &[Str], width: usize) -> String {
    let digits = |number: usize| number.to_string().len();
    let widths: Vec<usize> = words.iter().map(|word| sunaba_text::utf8::width(word)).collect();
    let cell = widths.iter().max().unwrap_or(&0) + digits(words.len()) + 4;
    let rows = Some(words.len().div_ceil((width / cell).max(1))).filter(|rows| *rows > 1).unwrap_or(words.len());
    let mut out = String::new();
    for row in 0..rows {
        let mut column = 0;
        for (cells, index) in (row..words.len()).step_by(rows).enumerate() {
            while column < cells * cell {
                let tab = cells * cell / 8 > column / 8;
                out.push(if tab { '\t' } else { ' ' });
                column += if tab { 8 - column % 8 } else { 1 };
            }
            let number_width = digits(if cells == 0 { rows } else { words.len() });
            let _ = write!(out, "{:>number_width$}) {}", index + 1, words[index]);
            column += number_width + 2 + widths[index];
        }
        out.push('\n');
    }
    out
}
