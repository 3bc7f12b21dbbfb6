//! The walk through the input files, `getline` and `print`.

use bstr::ByteSlice;
use sunaba_process::{Errno, Failure};

use super::Machine;
use super::execute::Ending;
use crate::cli::split_assignment;
use crate::compile::code::Slot;
use crate::io::in_place::Edit;
use crate::io::input::Input;
use crate::resolver::Special;
use crate::runtime::array::{Key, Probe};
use crate::runtime::text::{Pool, Text};
use crate::runtime::value::Value;
use crate::runtime::{Interrupt, Run, fatal};
use crate::syntax::ast::Redirect;

/// The files that `ARGV` names, read as one stream.
#[derive(Default)]
pub(super) struct MainInput<'a> {
    current: Option<Input<'a>>,
    /// The element of `ARGV` that was looked at last.
    index: i64,
    has_found_file: bool,
    is_over: bool,
}

/// A record, and its terminator if the program uses `RT`.
type Line = (Text, Option<Text>);

#[inline(always)]
fn keep(line: Option<(&[u8], &[u8])>, keeps_rt: bool, pool: &mut Pool) -> Option<Line> {
    line.map(|(record, terminator)| (pool.copy(record), keeps_rt.then(|| pool.copy(terminator))))
}

impl Machine<'_> {
    /// Reads a record into `into` or `$0`, and returns whether there was one.
    #[inline]
    pub(super) fn read_main_input(&mut self, into: Option<Slot>) -> Run<bool> {
        loop {
            if let Some(input) = &mut self.input.current
                && let Some(line) = keep(input.next(&self.settings.terminator)?, self.settings.keeps_rt, &mut self.pool)
            {
                for counter in [Special::Nr.into(), Special::Fnr.into()] {
                    self.set_number(counter, self.number(counter)? + 1.0)?;
                }
                return self.accept(line, into).map(|()| true);
            }
            self.close_file()?;
            if !self.open_next_file()? {
                return Ok(false);
            }
        }
    }

    #[inline(always)]
    fn accept(&mut self, (record, terminator): Line, into: Option<Slot>) -> Run<()> {
        if let Some(terminator) = terminator {
            self.set_special(Special::Rt, Value::String(terminator));
        }
        match into {
            Some(slot) => self.set(slot, Value::Input(record))?,
            None => self.record.replace(record, true, &mut self.pool),
        }
        Ok(())
    }

    pub(super) fn close_file(&mut self) -> Run<()> {
        if self.input.current.take().is_some()
            && let Some(routine) = &self.code.end_file
        {
            self.run(routine)?;
        }
        Ok(())
    }

    /// Before the `END` rules.
    pub(super) fn stop_reading(&mut self) -> Run<()> {
        self.input.is_over = true;
        self.finish_edit()
    }

    /// The next operand that is a file, after making the assignments before it.
    fn next_operand(&mut self) -> Run<Option<Vec<u8>>> {
        while !self.input.is_over && ((self.input.index + 1) as f64) < self.special(Special::Argc).number() {
            self.process.check()?;
            self.input.index += 1;
            let argv = self.array(Special::Argv.into())?;
            let operand = argv.elements().get(&Key::Integer(self.input.index)).cloned().unwrap_or_default();
            let operand = operand.bytes(&self.settings.convfmt);
            if operand.is_empty() {
                continue;
            }
            self.set_special(Special::ArgInd, Value::Number(self.input.index as f64));
            match split_assignment(&operand).filter(|_| self.invocation.operands_may_assign) {
                Some((name, value)) => self.assign_by_name(name, value)?,
                None => {
                    self.input.has_found_file = true;
                    return Ok(Some(operand.into_owned()));
                }
            }
        }
        let was_over = std::mem::replace(&mut self.input.is_over, true);
        Ok((!was_over && !self.input.has_found_file).then(|| b"-".to_vec()))
    }

    fn open_next_file(&mut self) -> Run<bool> {
        self.current = None;
        while let Some(name) = self.next_operand()? {
            self.set_special(Special::FileName, Value::string(&*name));
            self.set_special(Special::Fnr, Value::Number(0.0));
            let opened = Input::open(self.process, &name);
            self.finish_edit()?;
            if let Some(routine) = &self.code.begin_file {
                self.set_errno(
                    opened.as_ref().err().map_or("", |errno| errno.message()),
                    opened.as_ref().err().copied(),
                );
                self.record.replace(Text::default(), true, &mut self.pool);
                if let Ending::SkipFile = self.run(routine)? {
                    self.input.current = opened.ok();
                    self.close_file()?;
                    continue;
                }
            }
            let shown = name.as_bstr();
            match opened {
                Ok(input) => {
                    self.input.current = Some(input);
                    return self.begin_edit(&name).map(|()| true);
                }
                Err(Errno::EISDIR) => {
                    self.warn(format_args!("command line argument `{shown}' is a directory: skipped"))
                }
                Err(errno) => {
                    self.is_located = true;
                    return Err(fatal(format_args!("cannot open file `{shown}' for reading: {errno}")));
                }
            }
        }
        Ok(false)
    }

    fn begin_edit(&mut self, name: &[u8]) -> Run<()> {
        if !self.invocation.in_place
            || self.global_named("inplace::enable").is_some_and(|slot| !self.slot(slot).is_true())
        {
            return Ok(());
        }
        let shown = name.as_bstr();
        match if name == b"-" { Err(Errno::EINVAL) } else { Edit::begin(self.process, name) } {
            Ok(edit) => self.redirections.edit = Some(edit),
            Err(Errno::EINVAL) => {
                self.warn(format_args!("inplace: `{shown}' is not a regular file, and is not edited"))
            }
            Err(errno) => return Err(fatal(format_args!("inplace: cannot edit `{shown}': {errno}"))),
        }
        Ok(())
    }

    fn finish_edit(&mut self) -> Run<()> {
        let Some(edit) = self.redirections.edit.take() else { return Ok(()) };
        let mut suffixes = ["inplace::suffix", "INPLACE_SUFFIX"].into_iter().filter_map(|name| self.global_named(name));
        let suffix = suffixes.find(|&slot| self.slot(slot).is_true()).map(|slot| self.bytes(slot)).transpose()?;
        edit.finish(&suffix.unwrap_or_default())
            .map_err(|errno| fatal(format_args!("inplace: cannot replace the file: {errno}")))
    }

    /// For messages.
    pub(super) fn input_position(&self) -> String {
        let record = self.special(Special::Fnr).number();
        let name = self.special(Special::FileName).bytes(&self.settings.convfmt);
        if record > 0.0 { format!("(FILENAME={} FNR={record}) ", name.as_bstr()) } else { String::new() }
    }

    pub(super) fn set_errno(&mut self, message: &str, errno: Option<Errno>) {
        self.set_special(Special::Errno, Value::string(message));
        if let Some(information) = self.special(Special::ProcInfo).as_array() {
            information
                .elements()
                .set(&Probe::named("errno"), Value::Number(errno.map_or(0, |errno| errno as i32).into()));
        }
    }

    pub(super) fn require_unrestricted(&self, what: &str) -> Run<()> {
        if self.invocation.restricted { Err(fatal(format_args!("{what} not allowed in sandbox mode"))) } else { Ok(()) }
    }

    pub(super) fn getline(&mut self, into: Option<Slot>, redirect: Option<Redirect>, source: Slot) -> Run<f64> {
        let Some(kind) = redirect else { return self.read_main_input(into).map(f64::from) };
        self.require_unrestricted("redirection")?;
        let (name, fork) = (self.text(source)?, self.forker());
        let read = match self.redirections.input(kind, &name, &fork)? {
            Ok(input) => input.next(&self.settings.terminator),
            Err(errno) => Err(errno.into()),
        };
        match read.map(|line| keep(line, self.settings.keeps_rt, &mut self.pool)).map_err(|interrupt| *interrupt) {
            Ok(Some(line)) => self.accept(line, into).map(|()| 1.0),
            Ok(None) => Ok(0.0),
            Err(Interrupt::Failed(Failure::Io(errno))) => {
                self.process.check()?;
                self.set_errno(errno.message(), Some(errno));
                Ok(-1.0)
            }
            Err(interrupt) => Err(Box::new(interrupt)),
        }
    }

    pub(super) fn print_record(&mut self) -> Run<()> {
        self.refresh_record()?;
        if let (None, &[terminator]) = (&self.redirections.edit, &*self.settings.ors) {
            return Ok(self.process.stdout().write_line(self.record.text(), terminator)?);
        }
        self.redirections.write_stdout(self.record.text())?;
        self.redirections.write_stdout(&self.settings.ors)
    }

    pub(super) fn print(&mut self, formatted: bool, redirect: Option<Redirect>, operands: &[Slot]) -> Run<()> {
        let (arguments, target) = operands.split_at(operands.len() - usize::from(redirect.is_some()));
        let mut line = std::mem::take(&mut self.line);
        line.clear();
        if formatted {
            self.format(&mut line, arguments)?;
        } else {
            self.push_joined(&mut line, arguments, &self.settings.ofs, &self.settings.ofmt)?;
            line.extend_from_slice(&self.settings.ors);
        }
        if let (Some(kind), &[target]) = (redirect, target) {
            self.require_unrestricted("redirection")?;
            let (name, fork) = (self.text(target)?, self.forker());
            self.redirections.write(kind, &name, &line, &fork)?;
        } else {
            self.redirections.write_stdout(&line)?;
        }
        self.line = line;
        Ok(())
    }
}
