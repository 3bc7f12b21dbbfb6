//! Buffered output to a file or a command.

use sunaba_process::{Disposition, Errno, Process, Signal, Stream};

const BUFFER_SIZE: usize = 16 << 10;

pub(crate) struct Sink<'p> {
    process: &'p Process,
    stream: Stream,
    buffer: Vec<u8>,
}

impl<'p> Sink<'p> {
    pub fn new(process: &'p Process, stream: Stream) -> Self {
        Self { process, stream, buffer: Vec::new() }
    }

    pub fn stream(&self) -> &Stream {
        &self.stream
    }

    pub fn write(&mut self, data: &[u8]) -> Result<(), Errno> {
        self.buffer.extend_from_slice(data);
        if self.buffer.len() >= BUFFER_SIZE { self.flush() } else { Ok(()) }
    }

    pub fn flush(&mut self) -> Result<(), Errno> {
        if self.buffer.is_empty() {
            return Ok(());
        }
        // A command that stops reading is an error to report. Only standard output may end awk with a signal.
        let task = self.process.task();
        let disposition = task.disposition(Signal::PIPE);
        task.set_disposition(Signal::PIPE, Disposition::Ignore);
        let written = self.stream.write_all(&self.buffer);
        task.set_disposition(Signal::PIPE, disposition);
        self.buffer.clear();
        written
    }
}
