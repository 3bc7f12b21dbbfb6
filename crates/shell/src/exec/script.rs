//! Reading commands from text and running them one at a time.

use bstr::ByteSlice;

use crate::options::Opt;
use crate::shell::{Flow, Input, Run, Shell};
use crate::syntax::{ErrorKind, Parser, SyntaxError};

/// What a parsed byte of script may come to in memory, at worst.
const TREE_BYTES_PER_BYTE: usize = 8;
/// After this many lines of one command from standard input, whole batches of lines are read between tries.
const LINES_READ_SINGLY: usize = 64;

/// What a text is, which decides how its errors read and how far they reach.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// The shell's own script.
    Main,
    Sourced,
    /// `eval`, a trap or backquotes.
    Named(&'static str),
}

impl Shell<'_> {
    /// Runs `text`, whose first line has the number `line`.
    pub fn run_text(&mut self, text: &[u8], line: u32, origin: Origin) -> Run {
        self.check_stack()?;
        self.reserve(text.len().saturating_mul(TREE_BYTES_PER_BYTE))?;
        self.notes_command |= text.contains_str("BASH_COMMAND");
        self.named("", |shell| {
            let mut parser = Parser::new(text, line, Default::default());
            let mut status = 0;
            loop {
                let unread = parser.rest().len();
                parser.dialect = shell.dialect();
                let parsed = parser.next_command();
                if shell.options.has(Opt::Verbose) {
                    let read = &text[text.len().saturating_sub(unread)..text.len().saturating_sub(parser.rest().len())];
                    shell.print_error(
                        &[read, if read.is_empty() || read.ends_with(b"\n") { b"" } else { b"\n" }].concat(),
                    );
                }
                shell.check()?;
                shell.warn_unterminated(&mut parser);
                match parsed {
                    Ok(None) => return Ok(status),
                    Ok(Some(list)) => {
                        let result = shell.run_list(&list);
                        status = shell.settle(result, origin)?;
                    }
                    Err(error) if error.kind == ErrorKind::InArray => {
                        shell.report_syntax_error(&error, origin);
                        status = shell.settle(Err(shell.discard()), origin)?;
                    }
                    Err(error) => return shell.syntax_error(&error, origin),
                }
            }
        })
    }

    /// Runs the script on standard input, reading no further than the command at hand, whose input may follow it.
    pub fn run_stdin(&mut self) -> Run {
        let (mut text, mut first_line, mut lines) = (Vec::new(), 1, 0);
        loop {
            let mut ended = false;
            for _ in 0..if lines < LINES_READ_SINGLY { 1 } else { lines / 4 } {
                ended = ended || !self.read_script_line(&mut text)?;
                lines += 1;
            }
            if !ended && crate::session::needs_more(&text, self.dialect()) {
                continue;
            }
            if !text.trim_ascii().is_empty() {
                self.run_text(&text, first_line, Origin::Main)?;
            }
            if ended {
                return Ok(self.status);
            }
            first_line += std::mem::take(&mut lines) as u32;
            text.clear();
        }
    }

    /// Decides whether the text goes on after a line that ended with `result`.
    fn settle(&mut self, result: Run, origin: Origin) -> Run {
        let goes_on = match result {
            Err(Flow::Discard | Flow::Failed) => self.nesting.subshell_level == 0,
            Err(Flow::Unwind) => {
                origin == Origin::Main && (self.invocation.input != Input::Argument || self.invocation.interactive)
            }
            Err(Flow::Fatal) => origin == Origin::Main && self.invocation.interactive,
            Ok(status)
                if origin == Origin::Main
                    && self.options.has(Opt::OneCmd)
                    && self.invocation.input != Input::Argument =>
            {
                return Err(Flow::Exit(status));
            }
            _ => false,
        };
        if goes_on {
            self.status = 1;
        }
        if goes_on { Ok(1) } else { result }
    }

    fn warn_unterminated(&mut self, parser: &mut Parser<'_>) {
        for (start, delimiter) in std::mem::take(&mut parser.unterminated) {
            self.line = parser.last_line();
            self.report(format_args!(
                "warning: here-document at line {start} delimited by end-of-file (wanted `{delimiter}')"
            ));
        }
    }

    fn report_syntax_error(&self, error: &SyntaxError, origin: Origin) {
        let place = match origin {
            Origin::Main if self.invocation.input == Input::Argument => "-c: ".into(),
            Origin::Named(name) => format!("{name}: "),
            _ => String::new(),
        };
        let prefix = format!("{}: {place}line {}: ", self.origin(), error.line);
        let excerpt =
            error.excerpt.iter().map(|line| format!("{prefix}`{}'\n", line[..line.len().min(1000)].as_bstr()));
        self.print_error(format!("{prefix}{}\n{}", error.message, excerpt.collect::<String>()).as_bytes());
    }

    fn syntax_error(&mut self, error: &SyntaxError, origin: Origin) -> Run {
        self.report_syntax_error(error, origin);
        self.status = 2;
        match origin {
            _ if self.invocation.interactive => Ok(2),
            Origin::Main if error.kind == ErrorKind::InSubstitution && self.invocation.input == Input::Argument => {
                Err(Flow::Fatal)
            }
            Origin::Main => Err(Flow::Exit(2)),
            _ if self.errors_are_fatal() => Err(Flow::Exit(2)),
            _ => Ok(2),
        }
    }
}
