//! `sed -i`: the output goes to a draft, which replaces the old file only when it is whole.

use bstr::ByteSlice;
use sunaba_process::{Draft, Failure, Process, Stream};
use sunaba_vfs::{Metadata, path};

use super::broken;

pub(super) struct Rewrite<'a> {
    process: &'a Process,
    target: Vec<u8>,
    draft: Draft,
}

impl<'a> Rewrite<'a> {
    pub fn begin(process: &'a Process, target: &[u8], original: &Metadata) -> Result<(Self, Stream), Failure> {
        if !original.is_file() {
            return Err(broken(format_args!("couldn't edit {}: not a regular file", target.as_bstr())));
        }
        let draft = process.fs().draft(target, original.mode).map_err(|errno| {
            let temporary = path::join(path::dirname(target), b"sedXXXXXX");
            broken(format_args!("couldn't open temporary file {}: {errno}", temporary.as_bstr()))
        })?;
        let stream = process.draft_stream(&draft)?;
        Ok((Self { process, target: target.into(), draft }, stream))
    }

    /// A `*` in `suffix` stands for the file's name.
    pub fn finish(self, suffix: &[u8]) -> Result<(), Failure> {
        let Self { process, target, draft } = self;
        let finished = match suffix {
            b"" => process.commit(draft),
            _ if suffix.contains(&b'*') => process.commit_with_backup(draft, &target, &suffix.replace("*", &target)),
            _ => process.commit_with_backup(draft, &target, &[&target, suffix].concat()),
        };
        finished.map_err(|errno| broken(format_args!("cannot rename {}: {errno}", target.as_bstr())))
    }
}
