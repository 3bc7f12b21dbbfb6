//! `sed -i`: the output goes to a new file, which replaces the old one only when it is whole.

use std::hash::{BuildHasher, RandomState};

use bstr::ByteSlice;
use sunaba_process::{Errno, Failure, Handle, OpenOptions, Process, Stream};
use sunaba_vfs::{Caller, Metadata, path};

use super::broken;

pub(super) struct Rewrite<'a> {
    process: &'a Process,
    target: Vec<u8>,
    temporary: Vec<u8>,
    mode: u32,
    finished: bool,
}

impl<'a> Rewrite<'a> {
    pub fn begin(process: &'a Process, target: &[u8], original: &Metadata) -> Result<(Self, Stream), Failure> {
        if !original.is_file() {
            return Err(broken(format_args!("couldn't edit {}: not a regular file", target.as_bstr())));
        }
        let temporary =
            path::join(path::dirname(target), format!("sed{:012x}", RandomState::new().hash_one(()) >> 16).as_bytes());
        let stream = process
            .open(&temporary, &OpenOptions { mode: 0o600, ..OpenOptions::CREATE_NEW })
            .map_err(|errno| broken(format_args!("couldn't open temporary file {}: {errno}", temporary.as_bstr())))?;
        Ok((Self { process, target: target.into(), temporary, mode: original.mode, finished: false }, stream))
    }

    /// A `*` in `suffix` stands for the file's name.
    pub fn finish(mut self, suffix: &[u8]) -> Result<(), Failure> {
        let fs = self.process.fs();
        let rename = |from: &[u8], to: &[u8]| {
            fs.rename(from, to).map_err(|errno| broken(format_args!("cannot rename {}: {errno}", from.as_bstr())))
        };
        fs.set_mode(&self.temporary, self.mode)?;
        if !matches!(suffix, b"" | b"*") {
            rename(
                &self.target,
                &if suffix.contains(&b'*') {
                    suffix.replace("*", &self.target)
                } else {
                    [&self.target, suffix].concat()
                },
            )?;
        }
        rename(&self.temporary, &self.target)?;
        self.finished = true;
        Ok(())
    }
}

impl Drop for Rewrite<'_> {
    fn drop(&mut self) {
        if !self.finished {
            // The failure that brought us here is the one to report.
            let _ = self.process.system().fs.view(&*self).remove_file(&self.temporary);
        }
    }
}

/// Unlike the process, this can still clean up after a kill.
impl Caller for Rewrite<'_> {
    fn cwd(&self) -> &[u8] {
        self.process.cwd()
    }

    fn umask(&self) -> u32 {
        self.process.umask
    }

    fn descriptors(&self) -> Vec<(u32, Handle)> {
        Vec::new()
    }

    fn check(&self) -> Result<(), Errno> {
        Ok(())
    }
}
