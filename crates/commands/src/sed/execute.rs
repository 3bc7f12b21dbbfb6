//! Runs a script over its input.

use memchr::memchr;
use sunaba_process::{Errno, Failure, Outcome, Process, Stage, run_pipeline};
use sunaba_text::regex::Regex;
use sunaba_text::utf8;

use super::address::{Position, Range};
use super::input::{Input, unreadable};
use super::output::{Files, open_optional};
use super::script::{Action, Pattern, Script, Translation};
use super::substitute::{Scratch, Substitution};
use super::{Settings, escapes, trace};

/// The pattern space or the hold space.
struct Space {
    text: Vec<u8>,
    /// False for a last line that lacks its terminator.
    terminated: bool,
}

/// Output that waits for the end of the cycle.
enum Appended<'a> {
    Text(&'a [u8]),
    Line(Vec<u8>),
    File(&'a [u8]),
}

/// How a cycle ends.
enum End {
    Print,
    Silently,
    /// `D`: run again on what is left, without reading.
    Restart,
    Quit(u8),
}

pub(super) struct Machine<'a> {
    process: &'a Process,
    settings: Settings<'a>,
    script: &'a Script,
    files: Files<'a>,
    input: Input<'a>,
    pattern: Space,
    hold: Space,
    appended: Vec<Appended<'a>>,
    last_regex: Option<&'a Regex>,
    substituted: bool,
    scratch: Scratch,
    /// What `--debug` last showed of the pattern and hold spaces.
    traced: [Option<Vec<u8>>; 2],
}

impl<'a> Position<'a> for Machine<'a> {
    fn line_number(&self) -> u64 {
        self.input.line_number
    }

    fn is_last(&mut self) -> Result<bool, Failure> {
        self.input.is_last()
    }

    fn matches(&mut self, pattern: &'a Pattern) -> Result<bool, Failure> {
        self.resolve(pattern)?.is_match(&self.pattern.text).map_err(Failure::new)
    }
}

impl<'a> Machine<'a> {
    pub fn new(
        process: &'a Process,
        settings: Settings<'a>,
        script: &'a Script,
        files: Files<'a>,
        input: Input<'a>,
    ) -> Self {
        Self {
            process,
            settings,
            script,
            files,
            input,
            pattern: Space { text: Vec::new(), terminated: true },
            hold: Space { text: Vec::new(), terminated: true },
            appended: Vec::new(),
            last_regex: None,
            substituted: false,
            scratch: Scratch::default(),
            traced: [None, Some(Vec::new())],
        }
    }

    pub fn run(mut self) -> Outcome {
        let mut ranges = Vec::new();
        let mut status = 0;
        'input: while self.read_line(false)? {
            // With `-s` or `-i` the count restarts for each file, and so do ranges, the hold space and `R`'s files.
            if self.input.line_number == 1 {
                ranges =
                    self.script.instructions.iter().map(|instruction| instruction.selector.initial_range()).collect();
                self.hold.text.clear();
                self.files.rewind();
            }
            if self.settings.debug {
                trace::input(self.process.stdout(), self.input.name, self.input.line_number)?;
                self.traced[0] = None;
            }
            loop {
                let end = self.cycle(&mut ranges)?;
                if self.settings.debug {
                    self.trace_spaces()?;
                    self.process.stdout().write_all(b"END-OF-CYCLE:\n")?;
                }
                match end {
                    End::Print => break self.print_automatically()?,
                    End::Silently => break,
                    End::Restart => self.process.check()?,
                    End::Quit(code) => {
                        status = code;
                        break 'input;
                    }
                }
            }
        }
        self.input.close()?;
        Ok(if self.input.missed_a_file { 2 } else { status })
    }

    /// Replaces the pattern space with the next line, or adds that to it.
    #[inline]
    fn read_line(&mut self, append: bool) -> Result<bool, Failure> {
        if !self.appended.is_empty() {
            self.write_appended()?;
        }
        if self.settings.unbuffered {
            self.input.out.flush()?;
        }
        if append {
            self.pattern.text.push(self.settings.terminator);
        } else {
            self.pattern.text.clear();
        }
        self.substituted = false;
        Ok(self
            .input
            .read_line(&mut self.pattern.text)?
            .map(|terminated| self.pattern.terminated = terminated)
            .is_some())
    }

    fn trace_spaces(&mut self) -> Result<(), Failure> {
        trace::space(self.process.stdout(), "PATTERN: ", &self.pattern.text, &mut self.traced[0])?;
        trace::space(self.process.stdout(), "HOLD:    ", &self.hold.text, &mut self.traced[1])
    }

    fn write_appended(&mut self) -> Result<(), Failure> {
        for item in std::mem::take(&mut self.appended) {
            match item {
                Appended::Text(text) => self.input.out.write(text)?,
                Appended::Line(line) => self.input.out.write(&line)?,
                Appended::File(name) => self.copy_file(name)?,
            }
        }
        Ok(())
    }

    fn copy_file(&mut self, name: &[u8]) -> Result<(), Failure> {
        // Writing nothing supplies the newline that a last line lacked, as GNU sed does even for a missing file.
        self.input.out.write(b"")?;
        if let Some(mut file) = open_optional(self.process, name) {
            while let Some(block) = file.next_block().map_err(unreadable(name))? {
                self.input.out.write(block)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn print(&mut self) -> Result<(), Failure> {
        self.input.out.line(&self.pattern.text, self.pattern.terminated)
    }

    #[inline]
    fn print_automatically(&mut self) -> Result<(), Failure> {
        if self.settings.quiet { Ok(()) } else { self.print() }
    }

    #[inline]
    fn resolve(&mut self, pattern: &'a Pattern) -> Result<&'a Regex, Failure> {
        // An empty regex means the one last used at run time, not the one before it in the script.
        self.last_regex = pattern.as_ref().or(self.last_regex);
        self.last_regex.ok_or_else(|| Failure::new("-e expression #1, char 0: no previous regular expression"))
    }

    #[inline]
    fn cycle(&mut self, ranges: &mut [Range]) -> Result<End, Failure> {
        let script = self.script;
        let mut next = 0;
        while let Some(instruction) = script.instructions.get(next) {
            if self.settings.debug {
                self.trace_spaces()?;
                trace::command(self.process.stdout(), script, next)?;
            }
            let range = &mut ranges[next];
            next += 1;
            self.process.check()?;
            if !instruction.selector.selects(range, self)? {
                if let Action::Block(end) = instruction.action {
                    next = end;
                }
                continue;
            }
            match instruction.action {
                Action::Block(_) => {}
                Action::Branch(target, None) => next = target,
                Action::Branch(target, Some(wanted)) => {
                    if std::mem::take(&mut self.substituted) == wanted {
                        next = target;
                    }
                }
                Action::Substitute(ref substitution) => self.substitute(substitution)?,
                Action::Simple(letter) => {
                    if let Some(end) = self.simple(letter)? {
                        return Ok(end);
                    }
                }
                Action::Append(ref text) => self.appended.push(Appended::Text(text)),
                Action::Insert(ref text) => self.insert(text)?,
                Action::Change(ref text) => {
                    // Over a range, `c` deletes every line but prints its text only at the last.
                    if !matches!(range, Range::Active(_)) {
                        self.insert(text)?;
                    }
                    return Ok(End::Silently);
                }
                Action::Translate(ref table) => self.translate(table),
                Action::Execute(ref command) if command.is_empty() => self.execute_pattern_space()?,
                Action::Execute(ref command) => self.input.out.write(&self.output_of(command)?)?,
                Action::List(width) => {
                    self.process.reserve(4 * self.pattern.text.len())?;
                    self.input.out.append(|out| {
                        escapes::push_listed(
                            out,
                            &self.pattern.text,
                            width.unwrap_or(self.settings.line_length),
                            self.settings.terminator,
                        )
                    })?;
                }
                Action::Quit { status, print } => {
                    if print {
                        self.print_automatically()?;
                        self.input.out.write(b"")?;
                        self.write_appended()?;
                    }
                    return Ok(End::Quit(status));
                }
                Action::Read { ref name, at_once: true } => self.copy_file(name)?,
                Action::Read { ref name, .. } => self.appended.push(Appended::File(name)),
                Action::ReadLine(file) => {
                    if let (name, Some(reader)) = &mut self.files.read[file] {
                        let line = reader.next_line(self.settings.terminator).map_err(unreadable(name))?;
                        self.appended.extend(line.map(|line| Appended::Line(line.into())));
                    }
                }
                Action::Write { file, first_line } => self.write_to(file, first_line)?,
            }
        }
        Ok(End::Print)
    }

    #[inline]
    fn simple(&mut self, letter: u8) -> Result<Option<End>, Failure> {
        let terminator = self.settings.terminator;
        match letter {
            b'p' => self.print()?,
            b'P' => {
                let (line, terminated) = self.pattern.first_line(terminator);
                self.input.out.line(line, terminated)?;
            }
            b'D' if let Some(end) = memchr(terminator, &self.pattern.text) => {
                self.pattern.text.drain(..=end);
                return Ok(Some(End::Restart));
            }
            b'd' | b'D' => return Ok(Some(End::Silently)),
            // With no next line, GNU sed prints the pattern space; POSIX has `N` discard it.
            b'n' | b'N' if self.input.is_last()? => {
                return Ok(Some(if letter == b'N' && self.settings.posix { End::Silently } else { End::Print }));
            }
            b'n' => {
                self.print_automatically()?;
                self.read_line(false)?;
            }
            b'N' => drop(self.read_line(true)?),
            b'g' => self.pattern.copy(&self.hold),
            b'h' => self.hold.copy(&self.pattern),
            b'G' => self.pattern.append(self.process, terminator, &self.hold)?,
            b'H' => self.hold.append(self.process, terminator, &self.pattern)?,
            b'x' => std::mem::swap(&mut self.pattern, &mut self.hold),
            b'z' => self.pattern.text.clear(),
            b'F' => {
                let name = self.input.shown_name();
                self.input.out.line(&name, true)?
            }
            b'=' => self.input.out.line(self.input.line_number.to_string().as_bytes(), true)?,
            _ => {}
        }
        Ok(None)
    }

    fn insert(&mut self, text: &[u8]) -> Result<(), Failure> {
        text.split_last().map_or(Ok(()), |(_, line)| self.input.out.line(line, true))
    }

    fn write_to(&mut self, file: usize, first_line: bool) -> Result<(), Failure> {
        let (text, terminated) = if first_line {
            self.pattern.first_line(self.settings.terminator)
        } else {
            (&self.pattern.text[..], self.pattern.terminated)
        };
        let (_, sink) = &mut self.files.written[file];
        sink.line(text, terminated)?;
        sink.flush()
    }

    #[inline]
    fn substitute(&mut self, substitution: &'a Substitution) -> Result<(), Failure> {
        let regex = self.resolve(&substitution.pattern)?;
        if !substitution.apply(self.process, regex, &mut self.pattern.text, &mut self.scratch, self.settings.bytes)? {
            return Ok(());
        }
        self.substituted = true;
        // The order of the flags counts: `pe` prints the command, and `ep` its output.
        if substitution.print_command {
            self.print()?;
        }
        if substitution.execute {
            self.execute_pattern_space()?;
        }
        if substitution.print {
            self.print()?;
        }
        substitution.file.map_or(Ok(()), |file| self.write_to(file, false))
    }

    fn translate(&mut self, table: &Translation) {
        let text = &mut self.pattern.text;
        match table {
            Translation::Bytes(table) => text.iter_mut().for_each(|byte| *byte = table[usize::from(*byte)]),
            Translation::Characters(pairs) => {
                let translated = |raw| pairs.iter().find(|(from, _)| from == raw).map_or(raw, |(_, to)| &to[..]);
                *text = utf8::chars(text).flat_map(|(_, raw)| translated(raw)).copied().collect();
            }
        }
    }

    fn execute_pattern_space(&mut self) -> Result<(), Failure> {
        self.pattern.text = self.output_of(&self.pattern.text)?;
        self.pattern.text.pop_if(|last| *last == self.settings.terminator);
        Ok(())
    }

    fn output_of(&self, command: &[u8]) -> Result<Vec<u8>, Failure> {
        let (command, (sender, receiver)) = (command.to_vec(), std::sync::mpsc::channel());
        let shell = Stage::new(self.process.fork(), move |shell| shell.exec_shell(&command));
        let collector = Stage::new(self.process.fork(), move |collector| {
            sender.send(collector.input(b"-").and_then(|mut output| output.read_all())).is_err().into()
        });
        run_pipeline(self.process, vec![shell, collector])?;
        Ok(receiver.try_recv().unwrap_or(Err(Errno::EAGAIN))?)
    }
}

impl Space {
    fn first_line(&self, terminator: u8) -> (&[u8], bool) {
        memchr(terminator, &self.text).map_or((&self.text, self.terminated), |end| (&self.text[..end], true))
    }

    fn copy(&mut self, other: &Self) {
        self.text.clone_from(&other.text);
        self.terminated = other.terminated;
    }

    fn append(&mut self, process: &Process, terminator: u8, other: &Self) -> Result<(), Failure> {
        process.reserve(other.text.len())?;
        self.text.push(terminator);
        self.text.extend_from_slice(&other.text);
        self.terminated = other.terminated;
        Ok(())
    }
}
