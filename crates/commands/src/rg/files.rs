//! Finds the files to search, in the order asked for.

use bstr::ByteSlice;
use sunaba_process::{Errno, Failure, Process};
use sunaba_vfs::walk::{Event, Follow, Walk};
use sunaba_vfs::{FileType, Metadata, path};

use super::ignore::Ignore;
use super::settings::{Settings, SortKey};
use super::types::Types;
use super::{Complaints, describe};

/// A file to search.
#[derive(Clone, Copy)]
pub(super) struct Target<'a> {
    pub path: &'a [u8],
    pub is_operand: bool,
}

impl<'a> Target<'a> {
    pub fn is_stdin(self) -> bool {
        self.is_operand && self.path == b"-"
    }

    pub fn name(self) -> &'a [u8] {
        if self.is_stdin() { b"<stdin>" } else { self.path }
    }
}

/// Deals with one file, and says whether to go on.
type Visit<'v> = dyn FnMut(Target) -> Result<bool, Failure> + 'v;

pub(super) struct Finder<'a> {
    process: &'a Process,
    settings: &'a Settings<'a>,
    complaints: &'a Complaints<'a>,
    ignore: Ignore<'a>,
    /// Standard output, if it is a file that a search of might never end.
    output_file: Option<Metadata>,
}

impl<'a> Finder<'a> {
    pub fn new(settings: &'a Settings<'a>, types: Types<'a>, complaints: &'a Complaints<'a>) -> Result<Self, Failure> {
        let process = complaints.process;
        let output_file = process.descriptor(1).and_then(|file| file.metadata()).ok().filter(Metadata::is_file);
        Ok(Self { process, settings, complaints, ignore: Ignore::new(process, &settings.filter, types)?, output_file })
    }

    /// Returns whether there was any file.
    pub fn for_each(&mut self, visit: &mut Visit) -> Result<bool, Failure> {
        let Settings { sort, reverse, .. } = *self.settings;
        let Some(key) = sort.filter(|&key| key != SortKey::Path || reverse) else {
            let mut any = false;
            self.walk_all(&mut |target| {
                any = true;
                visit(target)
            })?;
            return Ok(any);
        };
        let (fs, mut files) = (self.process.fs(), Vec::new());
        self.walk_all(&mut |target| {
            let time = fs.metadata(target.path).ok().map(|file| match key {
                SortKey::Path => 0,
                SortKey::Modified => file.modified.as_nanos(),
                SortKey::Accessed => file.accessed.as_nanos(),
                SortKey::Created => file.created.as_nanos(),
            });
            files.push((time, target.path.to_vec(), target.is_operand));
            Ok(true)
        })?;
        files.sort_by(|one, other| {
            let (one, other) = if reverse { (other, one) } else { (one, other) };
            if key == SortKey::Path {
                path::components(&one.1).cmp(path::components(&other.1))
            } else {
                one.0.cmp(&other.0)
            }
        });
        for (_, path, is_operand) in &files {
            if !visit(Target { path, is_operand: *is_operand })? {
                break;
            }
        }
        Ok(!files.is_empty())
    }

    fn walk_all(&mut self, visit: &mut Visit) -> Result<(), Failure> {
        for &path in &self.settings.paths {
            let goes_on =
                if path == b"-" { visit(Target { path, is_operand: true })? } else { self.walk(path, visit)? };
            if !goes_on {
                break;
            }
        }
        Ok(())
    }

    fn walk(&mut self, root: &[u8], visit: &mut Visit) -> Result<bool, Failure> {
        let filter = &self.settings.filter;
        let mut walk = self.process.fs().walk(root, if filter.follow { Follow::Always } else { Follow::Root });
        let mut device = None;
        while let Some(event) = walk.advance()? {
            let (path, depth) = (walk.path(), walk.depth());
            match event {
                Event::Leave => {}
                Event::Failed(errno) | Event::Unreadable(errno) => self.complain(path, errno),
                Event::Loop(length) => self.complaints.add(format_args!(
                    "File system loop found: {} points to an ancestor {}",
                    path.as_bstr(),
                    path[..length].as_bstr()
                )),
                Event::Visit if walk.kind() == FileType::Symlink && filter.follow => self.complain(path, Errno::ENOENT),
                Event::Visit if depth > 0 && self.ignore.skips(path, depth, walk.is_dir()) => walk.prune(),
                Event::Visit if walk.is_dir() => {
                    if depth == 0 {
                        self.ignore.start(root)?;
                    }
                    let is_foreign = filter.one_file_system
                        && walk.metadata().is_ok_and(|found| *device.get_or_insert(found.device) != found.device);
                    if is_foreign || filter.max_depth == Some(depth) {
                        walk.prune();
                    } else {
                        self.ignore.enter();
                    }
                }
                Event::Visit if depth > 0 && !self.is_searchable(&walk) => {}
                Event::Visit => {
                    let path = if self.settings.is_path_implied { &path[root.len()..] } else { path };
                    if !visit(Target { path, is_operand: depth == 0 })? {
                        return Ok(false);
                    }
                }
            }
        }
        Ok(true)
    }

    fn is_searchable(&self, walk: &Walk) -> bool {
        let is_too_large = |limit| walk.metadata().is_ok_and(|file| file.size > limit);
        let is_output = |output| walk.metadata().is_ok_and(|file| file.is_same_file(output));
        walk.kind() == FileType::File
            && !self.settings.filter.max_size.is_some_and(is_too_large)
            && !self.output_file.as_ref().is_some_and(is_output)
    }

    /// ripgrep words this differently when it walks on one thread.
    fn complain(&self, path: &[u8], errno: Errno) {
        let problem = describe(path, errno);
        if self.settings.sort.is_some() || self.settings.paths == [path] {
            self.complaints.add(format_args!("{}: IO error for operation on {problem}", path.as_bstr()));
        } else {
            self.complaints.add(problem);
        }
    }
}
