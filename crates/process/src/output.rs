//! Buffered standard output.

use std::{fmt, io};

use crate::stream::write_from;
use crate::{Errno, Failure, Process};

const BUFFER_SIZE: usize = 32 << 10;

/// A process's standard output. All copies share one buffer, and `write!` works on it without a trait in scope.
#[derive(Clone, Copy)]
pub struct Output<'p>(pub(crate) &'p Process);

impl Output<'_> {
    /// Writes bytes.
    #[inline]
    pub fn write_all(self, data: &[u8]) -> Result<(), Failure> {
        if data.len() >= BUFFER_SIZE {
            self.flush()?;
            return self.0.write_unordered(1, data).map_err(Failure::Write);
        }
        self.append(|buffer| buffer.extend_from_slice(data))
    }

    /// Writes `data` and then `terminator`.
    #[inline]
    pub fn write_line(self, data: &[u8], terminator: u8) -> Result<(), Failure> {
        self.append(|buffer| {
            buffer.extend_from_slice(data);
            buffer.push(terminator);
        })
    }

    /// Lets `fill` add to the buffer directly: the fastest way to write many small pieces. It must not write output.
    #[inline]
    pub fn append<T>(self, fill: impl FnOnce(&mut Vec<u8>) -> T) -> Result<T, Failure> {
        let mut buffer = self.0.unflushed.borrow_mut();
        let result = fill(&mut buffer);
        if buffer.len() >= BUFFER_SIZE {
            drop(buffer);
            self.flush()?;
        }
        Ok(result)
    }

    /// What `write!` and `writeln!` call.
    pub fn write_fmt(self, text: fmt::Arguments<'_>) -> Result<(), Failure> {
        Ok(self.append(|buffer| io::Write::write_fmt(buffer, text))??)
    }

    /// Writes what is buffered.
    pub fn flush(self) -> Result<(), Failure> {
        let mut buffer = self.0.unflushed.borrow_mut();
        if buffer.is_empty() {
            return Ok(());
        }
        let mut rest = &buffer[..];
        let result = self.0.descriptor(1).and_then(|file| write_from(&**file, &self.0.task, &mut rest));
        let written = buffer.len() - rest.len();
        buffer.drain(..written);
        result.map_err(Failure::Write)
    }
}

fn to_io(failure: Failure) -> io::Error {
    failure.errno().unwrap_or(Errno::EIO).into()
}

impl io::Write for Output<'_> {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        Output::write_all(*self, data).map(|()| data.len()).map_err(to_io)
    }

    fn flush(&mut self) -> io::Result<()> {
        Output::flush(*self).map_err(to_io)
    }
}
