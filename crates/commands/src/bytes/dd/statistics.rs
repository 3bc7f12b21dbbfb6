//! What `dd` says on standard error of how much it has copied.

use bstr::ByteSlice;
use sunaba_process::Errno;
use sunaba_text::printf::Spec;

use super::Copy;

impl Copy<'_> {
    pub(super) fn level(&self) -> Option<&[u8]> {
        self.operands.words.iter().rfind(|word| word.0 == b"status").map(|word| word.1)
    }

    /// Answers `SIGUSR1`, and with `status=progress` reports once a second.
    pub(super) fn report_if_due(&mut self) -> Result<(), Errno> {
        while self.process.task().has_caught() && self.process.task().take_caught().is_some() {
            self.summarize()?;
        }
        if self.level() == Some(b"progress") && self.start.elapsed().as_secs() > self.reported {
            self.reported = self.start.elapsed().as_secs();
            self.process.write(2, format!("\r{}", self.transferred(self.reported as f64)).as_bytes())?;
        }
        Ok(())
    }

    fn transferred(&self, seconds: f64) -> String {
        let bytes = self.written;
        let sizes = match bytes {
            ..1000 => String::new(),
            1000..1024 => format!(" ({})", rounded(bytes as f64, 1000.0, 10.0)),
            _ => format!(" ({}, {})", rounded(bytes as f64, 1000.0, 10.0), rounded(bytes as f64, 1024.0, 10.0)),
        };
        let mut time = Vec::new();
        Spec::new(b'g', None).push_float(&mut time, seconds);
        let rate = rounded(bytes as f64 / seconds.max(1e-9), 1000.0, 100.0);
        format!("{bytes} byte{}{sizes} copied, {} s, {rate}/s", if bytes == 1 { "" } else { "s" }, time.as_bstr())
    }

    pub(super) fn summarize(&self) -> Result<(), Errno> {
        let level = self.level();
        if level == Some(b"none") {
            return Ok(());
        }
        let ([[whole_in, partial_in], [whole_out, partial_out]], start) =
            (self.records, if self.reported > 0 { "\n" } else { "" });
        let mut text = format!("{start}{whole_in}+{partial_in} records in\n{whole_out}+{partial_out} records out\n");
        if self.truncated > 0 {
            text += &format!("{} truncated record{}\n", self.truncated, if self.truncated == 1 { "" } else { "s" });
        }
        if level != Some(b"noxfer") {
            text += &(self.transferred(self.start.elapsed().as_secs_f64()) + "\n");
        }
        self.process.write(2, text.as_bytes())
    }
}

/// A size such as `1.5 MB` or `12 KiB`, with a decimal place if the number is under `precise_below`.
fn rounded(bytes: f64, base: f64, precise_below: f64) -> String {
    let (mut value, mut index) = (bytes / base, 0);
    while value.round() >= base && index < 5 {
        (value, index) = (value / base, index + 1);
    }
    let units =
        if base == 1000.0 { ["kB", "MB", "GB", "TB", "PB", "EB"] } else { ["KiB", "MiB", "GiB", "TiB", "PiB", "EiB"] };
    format!("{value:.0$} {1}", usize::from((value * 10.0).round() < precise_below * 10.0), units[index])
}
