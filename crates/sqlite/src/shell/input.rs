//! Splits a stream into dot commands and whole SQL statements.

use bstr::ByteSlice;
use sunaba_process::{Failure, Outcome, Stream};

use super::Shell;
use crate::output::Problem;

/// Follows quotes and comments from line to line, so that the library is asked about completeness only at a semicolon.
#[derive(Clone, Copy, Default)]
struct Scanner {
    /// What ends the quotation or comment that is open.
    closer: Option<&'static [u8]>,
    /// The last character that is neither blank nor in a comment.
    last: Option<u8>,
}

impl Scanner {
    fn scan(&mut self, mut line: &[u8]) {
        loop {
            if let Some(closer) = self.closer {
                let Some(at) = line.find(closer) else { return };
                (line, self.closer) = (&line[at + closer.len()..], None);
            }
            match line {
                [] | [b'-', b'-', ..] => return,
                [b'/', b'*', rest @ ..] => (line, self.closer) = (rest, Some(&b"*/"[..])),
                [byte, rest @ ..] => {
                    line = rest;
                    self.closer = b"'\"`[".find_byte(*byte).map(|at| &b"'\"`]"[at..=at]);
                    self.last = if byte.is_ascii_whitespace() { self.last } else { Some(*byte) };
                }
            }
        }
    }

    fn is_blank(self) -> bool {
        self.closer.is_none() && self.last.is_none()
    }
}

/// Other shells end a statement with one of these on a line of its own.
fn is_terminator(line: &[u8]) -> bool {
    matches!(line.trim_ascii(), b"/" | [b'g' | b'G', b'o' | b'O'])
}

impl Shell<'_> {
    pub(super) fn echo(&self, text: &[u8]) -> Result<(), Failure> {
        if self.switches.echo { self.settle(self.say(text)).map(drop) } else { Ok(()) }
    }

    /// Reports a problem that the shell survives, and gives the status that it calls for.
    pub(super) fn settle(&self, result: Result<(), Problem>) -> Outcome {
        self.check()?;
        match result {
            Ok(()) => return Ok(0),
            Err(Problem::Fatal(failure)) => return Err(failure),
            Err(Problem::Sql(error)) => self.complain(format!("Error: {}", error.message)),
            Err(Problem::Command(message)) if message.is_empty() => {}
            Err(Problem::Command(message)) => self.complain(message),
        }
        Ok(1)
    }

    /// Runs all of `input`. The status is 1 if anything in it failed.
    pub(super) fn run_stream(&mut self, input: Stream) -> Outcome {
        let reading = self.process.share();
        let mut reader = reading.reader(input);
        let (mut sql, mut scanner) = (Vec::new(), Scanner::default());
        let (mut number, mut first_line, mut failed) = (0, 0, false);
        while !(failed && self.switches.bail) {
            if !reader.buffered().contains(&b'\n') {
                self.process.stdout().flush()?;
            }
            let Some(line) = reader.next_record(b'\n')? else { break };
            let mut line = line.strip_suffix(b"\r").unwrap_or(line);
            number += 1;
            if sql.is_empty() && matches!(line.first(), Some(b'.' | b'#')) {
                self.echo(line)?;
                failed |= line[0] == b'.' && self.run_dot_command(line)? != 0;
                continue;
            }
            if scanner.closer.is_none() && is_terminator(line) && self.engine.is_complete(&[&sql[..], b";"].concat()) {
                line = b";";
            }
            if sql.is_empty() {
                first_line = number;
                sql.extend_from_slice(line.trim_ascii_start());
            } else {
                sql.push(b'\n');
                sql.extend_from_slice(line);
            }
            scanner.scan(line);
            let complete = scanner.closer.is_none() && scanner.last == Some(b';') && self.engine.is_complete(&sql);
            if complete || scanner.is_blank() {
                self.echo(&sql)?;
                failed |= complete && self.run_sql(&sql, Some(first_line))? != 0;
                sql.clear();
                scanner = Scanner::default();
            }
        }
        if !sql.is_empty() {
            self.echo(&sql)?;
            failed |= self.run_sql(&sql, Some(first_line))? != 0;
        }
        Ok(failed.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_semicolon_outside_quotes_and_comments_ends_a_statement() {
        let ends = |text: &str| {
            let mut scanner = Scanner::default();
            text.split('\n').for_each(|line| scanner.scan(line.as_bytes()));
            scanner.closer.is_none() && scanner.last == Some(b';')
        };
        for text in ["a;", "a; -- '", "';\n';", "[']; /* \n */ ", "`a``b`;", "/*/;*/;", "-\n-;"] {
            assert!(ends(text), "{text:?}");
        }
        for text in ["", "a -- ;", "';", "\"';", "[;\n;", "; /* \n", "/*/;", "; a"] {
            assert!(!ends(text), "{text:?}");
        }
    }
}
