//! Runs SQL and reports its errors.

use std::time::Instant;

use bstr::ByteSlice;
use sunaba_process::Outcome;

use super::Shell;
use crate::engine::{Database, Error, Statement};
use crate::output::{Problem, Sink};

/// The statement around `offset`, with a pointer beneath it.
fn excerpt(sql: &[u8], offset: usize) -> Vec<u8> {
    const BEFORE: usize = 50;
    const WIDTH: usize = 78;
    let starts_character = |at: &usize| sql.get(*at).is_none_or(|byte| byte & 0xc0 != 0x80);
    let offset = offset.min(sql.len());
    let start = (offset.saturating_sub(BEFORE)..offset).find(starts_character).unwrap_or(offset);
    let end = (start..=sql.len().min(start + WIDTH)).rfind(starts_character).unwrap_or(start);
    let code: Vec<_> =
        sql[start..end].iter().map(|&byte| if byte.is_ascii_whitespace() { b' ' } else { byte }).collect();
    let pointer = match offset - start {
        column @ ..25 => format!("{:column$}^--- error here", ""),
        column => format!("{:>1$}", "error here ---^", column + 1),
    };
    [b"\n  ", &code[..], b"\n  ", pointer.as_bytes()].concat()
}

/// Gives the statement's parameters the values from `.parameter set`.
fn bind_parameters(database: &Database, statement: &mut Statement<'_>) -> Result<(), Error> {
    let names = statement.parameters();
    if names.is_empty() || !database.has_temporary_table(b"sqlite_parameters") {
        return Ok(());
    }
    for (index, name) in names.iter().enumerate() {
        let mut lookup = database.prepare(b"SELECT value FROM temp.sqlite_parameters WHERE key = ?")?;
        lookup.bind(0, crate::engine::Value::Text(name))?;
        if lookup.step()? {
            statement.bind(index, lookup.value(0))?;
        }
    }
    Ok(())
}

impl Shell<'_> {
    /// Runs the statements in `sql`, which starts at `line` of the input or is an argument, up to the first error.
    pub(super) fn run_sql(&mut self, sql: &[u8], line: Option<usize>) -> Outcome {
        let started = Instant::now();
        let database = self.database()?;
        let mut rest = sql;
        // The text of a statement that could not be compiled.
        let mut unparsed = None;
        let result = self.print(|out| {
            let script = self.engine.text(sql)?;
            loop {
                let text = rest.trim_ascii_start();
                rest = text;
                if rest.first().is_none_or(|&byte| byte == 0) {
                    return Ok(());
                }
                let prepared = database.prepare_next(&script, &mut rest).inspect_err(|_| unparsed = Some(text))?;
                if let Some(statement) = prepared {
                    self.run_statement(database, statement, &text[..text.len() - rest.len()], out)?;
                }
            }
        });
        let status = match result {
            Err(Problem::Sql(error)) => {
                self.check()?;
                self.report(&error, unparsed, line)
            }
            other => self.settle(other)?,
        };
        if line.is_some() {
            if self.switches.timer {
                let seconds = started.elapsed().as_secs_f64();
                writeln!(self.process.stdout(), "Run Time: real {seconds:.3} user {seconds:.6} sys 0.000000")?;
            }
            if self.switches.changes && status == 0 {
                let [last, total] = database.changes();
                self.settle(self.say(format!("changes: {last}   total_changes: {total}")))?;
            }
        }
        self.use_up_redirection()?;
        Ok(status)
    }

    fn run_statement(
        &self,
        database: &Database,
        mut statement: Statement<'_>,
        text: &[u8],
        out: &mut Sink<'_>,
    ) -> Result<(), Problem> {
        if self.switches.plans && statement.explains() == 0 {
            self.format.print(&mut database.prepare(&[b"EXPLAIN QUERY PLAN ", text].concat())?, out)?;
        }
        bind_parameters(database, &mut statement)?;
        self.format.print(&mut statement, out)
    }

    fn report(&self, error: &Error, unparsed: Option<&[u8]>, line: Option<usize>) -> u8 {
        let mut message = match (line, unparsed) {
            (None, Some(_)) => "Error: in prepare, ".into(),
            (None, None) => "Error: stepping, ".into(),
            (Some(line), Some(_)) => format!("Parse error near line {line}: "),
            (Some(line), None) => format!("Runtime error near line {line}: "),
        };
        message += &error.message;
        if error.code > 1 {
            message += &format!(" ({})", error.code);
        }
        let context = unparsed.zip(error.offset).map(|(sql, offset)| excerpt(sql, offset));
        self.complain([message.as_bytes(), context.unwrap_or_default().as_bytes()].concat());
        error.code as u8
    }
}
