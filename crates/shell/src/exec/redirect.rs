//! Redirections.

use std::fmt::Display;

use bstr::ByteSlice;
use smallvec::SmallVec;
use sunaba_process::{Address, Errno, Handle, OpenOptions, Transport, is_local_name};
use sunaba_vfs::bytes_file;

use crate::options::Opt;
use crate::shell::{Flow, Run, Shell};
use crate::string::{Str, parse_integer};
use crate::syntax::ast::{Redirect, RedirectOperator, RedirectSource, Word};
use crate::vars::Reference;

/// What each changed descriptor was before, oldest change first.
pub type Undo = SmallVec<[(u32, Option<Handle>); 2]>;

/// The first descriptor that `{name}>file` may pick.
const FIRST_NAMED: u32 = 10;
const MAX_DESCRIPTOR: u32 = 1023;

/// Where a redirection points its descriptor.
enum Destination {
    File(Handle),
    /// Standard output and standard error together.
    Both(Handle),
    /// `>&3-`
    Moved(Handle, u32),
    Closed,
}

impl Shell<'_> {
    /// Applies `redirects`. If one fails, says why, undoes the rest and gives `None`.
    #[inline]
    pub(super) fn redirect(&mut self, redirects: &[Redirect]) -> Run<Option<Undo>> {
        let mut undo = Undo::new();
        for redirect in redirects {
            if let Err(flow) = self.apply_redirect(redirect, &mut undo) {
                self.undo_redirections(undo);
                return if matches!(flow, Flow::Status(_)) { Ok(None) } else { Err(flow) };
            }
        }
        Ok(Some(undo))
    }

    #[inline]
    pub(super) fn undo_redirections(&mut self, mut undo: Undo) {
        while let Some((number, file)) = undo.pop() {
            self.process.set_descriptor(number, file);
        }
    }

    fn refuse(&self, subject: impl Display, reason: impl Display) -> Flow {
        self.report(format_args!("{subject}: {reason}"));
        self.check().err().unwrap_or(Flow::Status(1))
    }

    fn apply_redirect(&mut self, redirect: &Redirect, undo: &mut Undo) -> Run<()> {
        use RedirectOperator::{DuplicateInput, DuplicateOutput, HereDocument, HereString, Read, ReadWrite};
        if let (DuplicateInput | DuplicateOutput, RedirectSource::Number(number)) =
            (&redirect.operator, &redirect.source)
            && parse_integer(redirect.target.raw.strip_suffix(b"-").unwrap_or(&redirect.target.raw))
                == Some((*number).into())
        {
            return Ok(());
        }
        let destination = self.destination(redirect)?;
        let number = match &redirect.source {
            RedirectSource::Default => {
                (!matches!(redirect.operator, Read | ReadWrite | DuplicateInput | HereString | HereDocument { .. }))
                    .into()
            }
            RedirectSource::Number(number) if *number as u32 <= MAX_DESCRIPTOR => *number as u32,
            RedirectSource::Number(number) => return Err(self.refuse(number, Errno::EBADF)),
            RedirectSource::Variable(name) => {
                self.named_descriptor(name, matches!(destination, Destination::Closed))?
            }
        };
        let lasting = matches!(redirect.source, RedirectSource::Variable(_)) && !self.options.has(Opt::VarRedirClose);
        let mut point = |number, file| {
            let previous = self.process.set_descriptor(number, file);
            undo.extend((!lasting).then_some((number, previous)));
        };
        match destination {
            Destination::File(file) => point(number, Some(file)),
            Destination::Both(file) => [1, 2].into_iter().for_each(|number| point(number, Some(file.clone()))),
            Destination::Closed => point(number, None),
            Destination::Moved(file, from) => {
                point(number, Some(file));
                // bash brings the moved descriptor back only if it displaced another.
                let displaced = undo.last().is_some_and(|(_, previous)| previous.is_some());
                let moved = self.process.set_descriptor(from, None);
                undo.extend(displaced.then_some((from, moved)));
            }
        }
        Ok(())
    }

    /// The descriptor of `{name}`: the variable's value if it is being closed, or else a new one.
    fn named_descriptor(&mut self, name: &Str, closing: bool) -> Run<u32> {
        if closing {
            let value = match Reference::parse(name) {
                Some(Reference { name, subscript: Some(subscript) }) => {
                    let key = self.key_from_text(&name, &subscript)?;
                    self.element(&name, &key)
                }
                reference => reference.and_then(|reference| self.setting(&reference.name)),
            };
            let number = value.and_then(|text| u32::try_from(parse_integer(&text)?).ok());
            return number.ok_or_else(|| self.refuse(name, "ambiguous redirect"));
        }
        let number = self.process.free_descriptor(FIRST_NAMED).map_err(|errno| self.refuse(name, errno))?;
        match self.assign_named(name, i64::from(number).into())? {
            true => Ok(number),
            false => Err(self.refuse(name, "cannot assign fd to variable")),
        }
    }

    fn destination(&mut self, redirect: &Redirect) -> Run<Destination> {
        let options = match &redirect.operator {
            RedirectOperator::HereString => {
                let mut text = self.expand_text(&redirect.target.parts)?;
                text.append(b"\n");
                return Ok(Destination::File(bytes_file(text)));
            }
            RedirectOperator::HereDocument { body, .. } => {
                let text = self.expand_quoted(body.get().map_or(&[], |body| &body.parts));
                let text = text.map_err(|flow| if flow == Flow::Discard { Flow::Status(1) } else { flow })?;
                return Ok(Destination::File(bytes_file(text)));
            }
            RedirectOperator::DuplicateInput | RedirectOperator::DuplicateOutput => return self.duplicate(redirect),
            RedirectOperator::Read => OpenOptions::READ,
            RedirectOperator::ReadWrite => OpenOptions::READ_WRITE,
            RedirectOperator::Append | RedirectOperator::AppendBoth => OpenOptions::APPEND,
            RedirectOperator::Write | RedirectOperator::WriteBoth | RedirectOperator::Clobber => OpenOptions::WRITE,
        };
        let path = self.redirect_target(&redirect.target)?;
        let file = self.open_target(&path, &options, matches!(redirect.operator, RedirectOperator::Clobber))?;
        Ok(match redirect.operator {
            RedirectOperator::WriteBoth | RedirectOperator::AppendBoth => Destination::Both(file),
            _ => Destination::File(file),
        })
    }

    pub(super) fn redirect_target(&mut self, word: &Word) -> Run<Str> {
        if self.options.has(Opt::Posix) {
            return self.expand_text(&word.parts);
        }
        let mut fields = Vec::new();
        self.expand_word(word, &mut fields)?;
        fields.pop().filter(|_| fields.is_empty()).ok_or_else(|| self.refuse(&word.raw, "ambiguous redirect"))
    }

    pub(super) fn open_target(&mut self, path: &Str, options: &OpenOptions, clobber: bool) -> Run<Handle> {
        for (prefix, transport) in [(b"/dev/tcp/", Transport::Stream), (b"/dev/udp/", Transport::Datagram)] {
            if let Some((host, port)) = path.strip_prefix(prefix).and_then(|rest| rest.split_once_str("/")) {
                return self.open_socket(path, transport, host, port);
            }
        }
        let guarded = options.truncate && !clobber && self.options.has(Opt::NoClobber);
        let fs = self.process.fs();
        if guarded && fs.metadata(path).map_or_else(|_| fs.symlink_metadata(path).is_ok(), |file| file.is_file()) {
            return Err(self.refuse(path, "cannot overwrite existing file"));
        }
        self.process.open(path, options).map(|stream| stream.handle().clone()).map_err(|errno| self.refuse(path, errno))
    }

    fn open_socket(&mut self, path: &Str, transport: Transport, host: &[u8], port: &[u8]) -> Run<Handle> {
        if !is_local_name(&host.to_str_lossy()) {
            return Err(self.refuse(path, "only the sandbox's own ports can be opened; use curl for other hosts"));
        }
        let port = parse_integer(port).and_then(|port| u16::try_from(port).ok());
        let port = port.ok_or_else(|| self.refuse(path, Errno::EINVAL))?;
        let socket = self.process.socket(transport);
        if let Err(errno) = socket.connect(self.process, &Address::Inet(([127, 0, 0, 1], port).into())) {
            self.report(format_args!("connect: {errno}"));
            return Err(self.refuse(path, errno));
        }
        Ok(socket)
    }

    fn duplicate(&mut self, redirect: &Redirect) -> Run<Destination> {
        let target = self.redirect_target(&redirect.target)?;
        let (digits, moves) = target.strip_suffix(b"-").map_or((&target[..], false), |digits| (digits, true));
        if target == "-" {
            return Ok(Destination::Closed);
        }
        if digits.iter().all(u8::is_ascii_digit) {
            let from = parse_integer(digits).and_then(|number| u32::try_from(number).ok()).unwrap_or(u32::MAX);
            let file = self.process.descriptor(from).map_err(|errno| self.refuse(&redirect.target.raw, errno))?.clone();
            return Ok(if moves { Destination::Moved(file, from) } else { Destination::File(file) });
        }
        match (&redirect.operator, &redirect.source) {
            (RedirectOperator::DuplicateOutput, RedirectSource::Default | RedirectSource::Number(1)) => {
                self.open_target(&target, &OpenOptions::WRITE, false).map(Destination::Both)
            }
            _ => Err(self.refuse(&target, "ambiguous redirect")),
        }
    }
}
