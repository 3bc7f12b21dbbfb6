//! Copying anything but a directory.

use std::io::SeekFrom;

use sunaba_process::{Errno, Failure, OpenOptions, Stream};
use sunaba_text::quote::{self, always};
use sunaba_vfs::{FileType, path};

use super::{Copier, Job, Method, Overwrite};
use crate::files::ln;
use crate::report::Context;

const BLOCK_SIZE: u64 = 128 << 10;

impl Copier<'_> {
    pub(super) fn copy_file(&mut self, job: &Job<'_>, existed: bool) -> Result<(), Failure> {
        let (fs, &Job { from, to, ref source }) = (self.process.fs(), job);
        let follows = self.options.follow.at(self.ancestors.len());
        let is_tracked = self.options.keep_links && (source.links > 1 || follows || self.is_moving());
        let identity = source.identity().filter(|_| is_tracked);
        let earlier = identity.and_then(|identity| self.linked.get(&identity));
        let replaces = self.options.force || self.options.overwrite == Overwrite::Ask || earlier.is_some();
        let makes_link = matches!(self.options.method, Method::HardLink | Method::Symlink) || earlier.is_some();
        if self.is_moving() && earlier.is_some() && fs.symlink_metadata(to).is_ok()
            || existed && replaces && (makes_link || source.is_symlink())
        {
            fs.remove_file(to).about("cannot remove", to)?;
        }
        match (self.options.method, earlier) {
            (Method::Symlink, _) => {
                let parent = fs.metadata(path::dirname(to));
                if !path::is_absolute(from)
                    && parent.is_ok_and(|p| fs.metadata(b".").is_ok_and(|c| !c.is_same_file(&p)))
                {
                    let to = quote::if_needed(to);
                    return Err(Failure::new(format!(
                        "{to}: can make relative symbolic links only in current directory"
                    )));
                }
                return fs.symlink(from, to).between("cannot create symbolic link", to, from);
            }
            (Method::HardLink, _) => {
                return ln::hard_link(&fs, from, to, follows).between("cannot create hard link", to, from);
            }
            (_, Some(first)) => return fs.hard_link(first, to).between("cannot create hard link", to, first),
            _ if self.has_contents(source) => self.copy_contents(job, existed)?,
            _ if source.is_symlink() => {
                let target = fs.read_link(from).about("cannot read symbolic link", from)?;
                fs.symlink(&target, to).about("cannot create symbolic link", to)?;
            }
            _ if source.kind == FileType::Fifo => fs.create_fifo(to, source.mode).about("cannot create fifo", to)?,
            _ => return Err(Errno::EPERM).about("cannot create special file", to),
        }
        if let Some(identity) = identity {
            self.linked.insert(identity, to.to_vec());
        }
        self.keep_attributes(to, source)
    }

    fn copy_contents(&mut self, job: &Job<'_>, existed: bool) -> Result<(), Failure> {
        let (process, options, &Job { from, to, ref source }) = (self.process, &self.options, job);
        let input = process.open(from, &OpenOptions::READ);
        let input = input.context(|| format!("cannot open {} for reading", always(from)))?;
        if options.must_clone && !options.attributes_only {
            return Err(Errno::ENOTSUP).context(|| format!("failed to clone {} from {}", always(to), always(from)));
        }
        let mode = if options.default_mode { 0o666 } else { source.mode & 0o777 };
        if self.is_moving() {
            let draft =
                process.fs().draft(to, mode & !process.umask).context(|| match process.fs().symlink_metadata(to) {
                    Ok(_) => {
                        format!("inter-device move failed: {} to {}; unable to remove target", always(from), always(to))
                    }
                    Err(_) => format!("cannot create regular file {}", always(to)),
                })?;
            self.pump(job, &input, &process.draft_stream(&draft)?)?;
            return process.commit(draft).about("cannot create regular file", to);
        }
        let create = OpenOptions { mode, ..OpenOptions::CREATE_NEW };
        let overwrite = OpenOptions { truncate: !options.attributes_only, ..OpenOptions::WRITE };
        let output = match process.open(to, if existed { &overwrite } else { &create }) {
            Err(_) if existed && options.force => self.remove(to).map(|()| process.open(to, &create))?,
            Err(Errno::EEXIST) if process.env.get("POSIXLY_CORRECT").is_some() => {
                process.open(to, &OpenOptions { mode, ..overwrite })
            }
            Err(Errno::EEXIST) if process.fs().read_link(to).is_ok() => {
                return Err(Failure::new(format_args!("not writing through dangling symlink {}", always(to))));
            }
            Err(Errno::EISDIR) if to.ends_with(b"/") => Err(Errno::ENOTDIR),
            opened => opened,
        };
        let output = output.about("cannot create regular file", to)?;
        if options.attributes_only { Ok(()) } else { self.pump(job, &input, &output) }
    }

    fn pump(&mut self, job: &Job<'_>, input: &Stream, output: &Stream) -> Result<(), Failure> {
        let source = &job.source;
        let wanted = if source.is_file() { source.size.clamp(512, BLOCK_SIZE) } else { BLOCK_SIZE };
        self.buffer.resize(self.buffer.len().max(wanted as usize), 0);
        // Holes stay holes, so that the copy of a sparse file takes no more of the quota than it does.
        let is_sparse = source.blocks < source.size / 512 && output.metadata().is_ok_and(|file| file.is_file());
        let mut length = 0;
        while let count @ 1.. = input.read(&mut self.buffer).about("error reading", job.from)? {
            let block = &self.buffer[..count];
            length += count as u64;
            let is_hole = is_sparse && block[0] == 0 && block[1..] == block[..count - 1];
            if is_hole { output.seek(SeekFrom::Start(length)).map(drop) } else { output.write_all(block) }
                .about("error writing", job.to)?;
        }
        if is_sparse { output.handle().set_len(length).about("failed to extend", job.to) } else { Ok(()) }
    }
}
