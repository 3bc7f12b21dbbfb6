//! Input that does not fit in memory is sorted a part at a time. The parts wait in temporary files, and are merged.

use std::io::SeekFrom;

use sunaba_process::{Draft, Failure, Output, Process, Reader};
use sunaba_text::quote;

use super::settings::Settings;
use super::table::sort;
use super::{failed, merge};
use crate::text::common;

/// A part may take this share of the memory that is left, since a pipeline may have several sorts.
const SHARE: usize = 4;
const LARGEST_PART: usize = 256 << 20;
/// What sorting takes for each line, and for each byte with its keys, while vectors grow by doubling.
const LINE_COST: usize = 40;
const BYTE_COST: usize = 3;
/// So many runs of one size are merged into one, which bounds the buffers of the last merge.
const FAN_IN: usize = 8;

struct Run {
    /// How many merges it has been through.
    level: u32,
    file: Draft,
}

pub(super) struct Runs<'a> {
    process: &'a Process,
    settings: &'a Settings<'a>,
    directory: &'a [u8],
    /// In the order of the input, on which `-s` and `-u` rely.
    runs: Vec<Run>,
    text: Vec<u8>,
    cost: usize,
    budget: usize,
}

impl<'a> Runs<'a> {
    pub fn new(process: &'a Process, settings: &'a Settings<'a>, directory: &'a [u8]) -> Self {
        let budget = (process.task().memory_left() / SHARE).min(LARGEST_PART);
        Self { process, settings, directory, runs: Vec::new(), text: Vec::new(), cost: 0, budget }
    }

    /// Takes whole lines, of which the last may lack its end.
    pub fn add(&mut self, lines: &[u8]) -> Result<(), Failure> {
        let terminator = self.settings.terminator;
        if self.cost > self.budget {
            self.spill()?;
        }
        self.process.reserve(lines.len())?;
        self.text.extend_from_slice(lines);
        if lines.last() != Some(&terminator) {
            self.text.push(terminator);
        }
        self.cost += lines.len() * BYTE_COST + sunaba_text::scan::count(lines, terminator) * LINE_COST;
        Ok(())
    }

    pub fn finish(mut self, out: Output<'_>) -> Result<(), Failure> {
        let settings = self.settings;
        if self.runs.is_empty() {
            return sort(self.process, settings, self.text, out, |line| settings.print(out, line));
        }
        self.spill()?;
        merge(self.process, settings, self.readers(0)?, |line| settings.print(out, line))
    }

    fn spill(&mut self) -> Result<(), Failure> {
        let (process, settings, text) = (self.process, self.settings, std::mem::take(&mut self.text));
        let run =
            self.write(0, |out| sort(process, settings, text, out, |line| out.write_line(line, settings.terminator)))?;
        self.runs.push(run);
        self.cost = 0;
        while let Some(first) = self.runs.len().checked_sub(FAN_IN)
            && self.runs[first..].iter().all(|run| run.level == self.runs[first].level)
        {
            let inputs = self.readers(first)?;
            let fill =
                |out: Output<'_>| merge(process, settings, inputs, |line| out.write_line(line, settings.terminator));
            let run = self.write(self.runs[first].level + 1, fill)?;
            self.runs.truncate(first);
            self.runs.push(run);
        }
        Ok(())
    }

    fn write(&self, level: u32, fill: impl FnOnce(Output<'_>) -> Result<(), Failure>) -> Result<Run, Failure> {
        let file = self.process.fs().scratch(self.directory).map_err(|errno| {
            Failure::new(format_args!("cannot create temporary file in {}: {errno}", quote::always(self.directory)))
        })?;
        let view = common::writing_to(self.process, &self.process.draft_stream(&file)?);
        match fill(view.stdout()).and_then(|()| view.stdout().flush()) {
            Err(Failure::Write(errno)) => Err(failed("write failed", self.directory)(errno)),
            written => written.map(|()| Run { level, file }),
        }
    }

    fn readers(&self, first: usize) -> Result<Vec<Reader<'a>>, Failure> {
        let read = |run: &Run| {
            let stream = self.process.draft_stream(&run.file)?;
            stream.seek(SeekFrom::Start(0))?;
            Ok(self.process.reader(stream))
        };
        self.runs[first..].iter().map(read).collect()
    }
}
