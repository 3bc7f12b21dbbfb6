//! `-i inplace`: standard output goes to a draft, which then replaces the input.

use sunaba_process::{Draft, Errno, Process};

use super::sink::Sink;

pub(crate) struct Edit<'p> {
    process: &'p Process,
    path: Vec<u8>,
    draft: Draft,
    pub sink: Sink<'p>,
}

impl<'p> Edit<'p> {
    /// Fails with `EINVAL` for what is not a regular file.
    pub fn begin(process: &'p Process, path: &[u8]) -> Result<Self, Errno> {
        let original = process.fs().metadata(path)?;
        if !original.is_file() {
            return Err(Errno::EINVAL);
        }
        let draft = process.fs().draft(path, original.mode)?;
        Ok(Self { process, path: path.to_vec(), sink: Sink::new(process, process.draft_stream(&draft)?), draft })
    }

    /// Puts the result in place. With a `suffix`, the original is kept under its name and that.
    pub fn finish(mut self, suffix: &[u8]) -> Result<(), Errno> {
        self.sink.flush()?;
        match suffix {
            b"" => self.process.commit(self.draft),
            _ => self.process.commit_with_backup(self.draft, &self.path, &[&self.path, suffix].concat()),
        }
    }
}
