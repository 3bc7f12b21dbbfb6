//! `-i inplace`: standard output goes to a temporary file, which then replaces the input.

use sunaba_process::{Errno, OpenOptions, Process};

use super::sink::Sink;

pub(crate) struct Edit<'p> {
    process: &'p Process,
    path: Vec<u8>,
    /// Empty once it has been renamed.
    temporary: Vec<u8>,
    pub sink: Sink<'p>,
}

impl<'p> Edit<'p> {
    /// Fails with `EINVAL` for what is not a regular file.
    pub fn begin(process: &'p Process, path: &[u8]) -> Result<Self, Errno> {
        let original = process.fs().metadata(path)?;
        if !original.is_file() {
            return Err(Errno::EINVAL);
        }
        let mut attempt = process.task().pid();
        let (temporary, stream) = loop {
            let temporary = [path, format!(".gawk.{attempt}").as_bytes()].concat();
            match process.open(&temporary, &OpenOptions::CREATE_NEW) {
                Err(Errno::EEXIST) => attempt += 1,
                opened => break (temporary, opened?),
            }
        };
        let edit = Self { process, path: path.to_vec(), temporary, sink: Sink::new(process, stream) };
        process.fs().set_mode(&edit.temporary, original.mode)?;
        Ok(edit)
    }

    /// Puts the result in place. With a `suffix`, the original is kept under its name and that.
    pub fn finish(mut self, suffix: &[u8]) -> Result<(), Errno> {
        self.sink.flush()?;
        let fs = self.process.fs();
        if !suffix.is_empty() {
            fs.rename(&self.path, &[&self.path, suffix].concat())?;
        }
        fs.rename(&self.temporary, &self.path)?;
        self.temporary.clear();
        Ok(())
    }
}

impl Drop for Edit<'_> {
    fn drop(&mut self) {
        if !self.temporary.is_empty() {
            // The program has failed already, and the original is whole.
            let _ = self.process.fs().remove_file(&self.temporary);
        }
    }
}
