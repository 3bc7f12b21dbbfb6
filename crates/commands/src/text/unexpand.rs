//! `unexpand`.

use sunaba_process::{Command, Opt, Outcome, Process};

use super::tabs::{TABS, TabStops};

pub(super) const COMMAND: Command =
    Command::new("unexpand", "Replace the spaces that begin each line with tabs.", "[OPTION]... [FILE]...", run)
        .options(&[
            Opt::flag("a", "all", "replace other runs of spaces too; -t implies this"),
            Opt::flag("", "first-only", "only at the start of a line, even with -a or -t"),
            TABS,
            Opt::optional("0123456789", "", "", ""),
        ]);

/// The state within one line.
#[derive(Default)]
struct Line {
    column: usize,
    finished: bool,
    after_text: bool,
    /// Blanks that may yet become a tab.
    pending: Vec<u8>,
    /// The first of them was alone before a stop, and is only a tab if more follow.
    lone_blank: bool,
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let mut stops = TabStops::default();
    for option in args.options.iter().filter(|option| !matches!(option.name, "all" | "first-only")) {
        stops.add(&super::common::with_leading_digit(option))?;
    }
    let all = (args.has("all") || args.has("tabs")) && !args.has("first-only");
    let mut line = Line::default();
    let status = process.for_each_input(&args.operands, |_, input| {
        while let Some(block) = input.next_block()? {
            process.stdout().append(|out| block.iter().for_each(|&byte| line.take(byte, &stops, all, out)))?;
        }
        Ok(())
    })?;
    process.stdout().append(|out| line.flush(out))?;
    Ok(status)
}

impl Line {
    fn flush(&mut self, out: &mut Vec<u8>) {
        if std::mem::take(&mut self.lone_blank) && self.pending.len() > 1 {
            self.pending[0] = b'\t';
        }
        out.append(&mut self.pending);
    }

    fn take(&mut self, mut byte: u8, stops: &TabStops, all: bool, out: &mut Vec<u8>) {
        let is_blank = matches!(byte, b' ' | b'\t');
        match (is_blank && !self.finished).then(|| stops.after(self.column)) {
            None => {
                self.column =
                    if byte == b'\x08' { self.column.saturating_sub(1) } else { self.column.saturating_add(1) }
            }
            Some(None) => self.finished = true,
            Some(Some(stop)) if byte == b' ' && (self.after_text || self.column + 1 < stop) => {
                self.column += 1;
                self.lone_blank |= self.column == stop;
                self.after_text = false;
                return self.pending.push(byte);
            }
            Some(Some(stop)) => {
                (self.column, byte) = (stop, b'\t');
                self.pending.clear();
                self.pending.extend(self.lone_blank.then_some(b'\t'));
            }
        }
        self.flush(out);
        out.push(byte);
        (self.after_text, self.finished) = (!is_blank, self.finished || !is_blank && !all);
        if byte == b'\n' {
            (self.column, self.finished, self.after_text) = (0, false, false);
        }
    }
}
