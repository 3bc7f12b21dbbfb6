//! How the library calls Rust.
//!
//! A script can bend the library into passing anything, and may have taken over the guest, so no binding trusts its
//! arguments.

use std::any::Any;
use std::borrow::Cow;
use std::cell::Ref;
use std::fmt::Display;
use std::ops::Range;

use sunaba_process::{Errno, Process};

use super::wire::{Argument, Span};
use super::{Data, Host};

pub(crate) type Reply = Result<Data, Thrown>;

/// A function of a binding, under its name in JavaScript.
pub(crate) type Native = (&'static str, fn(&mut Call<'_>) -> Reply);

/// Why a binding did not return.
#[derive(Debug)]
pub(crate) enum Thrown {
    /// Thrown as its bare name, for the library to word.
    Errno(Errno),
    /// Thrown as an `Error` with a `code`.
    Coded(&'static str, String),
    /// An argument, by index, that is not what the binding takes.
    Argument(usize),
    /// The program ends here, with this status.
    Exit(u8),
}

impl Thrown {
    pub(crate) fn coded(code: &'static str, message: impl Display) -> Self {
        Self::Coded(code, message.to_string())
    }
}

impl From<Errno> for Thrown {
    fn from(errno: Errno) -> Self {
        Self::Errno(errno)
    }
}

/// The error of an operation that finished later.
impl From<Thrown> for Data {
    fn from(thrown: Thrown) -> Self {
        match thrown {
            Thrown::Errno(errno) => errno.name().into(),
            Thrown::Argument(_) | Thrown::Exit(_) => Errno::EINVAL.name().into(),
            Thrown::Coded(code, message) => Self::Record(vec![("code", code.into()), ("message", message.into())]),
        }
    }
}

/// The arguments of one call. Text and bytes are read where the guest keeps them.
pub(crate) struct Call<'a> {
    pub host: &'a Host,
    args: &'a [Argument],
    memory: &'a mut [u8],
}

fn units(bytes: &[u8]) -> impl Iterator<Item = u16> {
    bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes)
}

impl<'a> Call<'a> {
    pub(super) fn new(host: &'a Host, args: &'a [Argument], memory: &'a mut [u8]) -> Self {
        Self { host, args, memory }
    }

    fn argument(&self, index: usize) -> Argument {
        self.args.get(index).copied().unwrap_or(Argument::Other)
    }

    fn contents(&self, index: usize, span: Span) -> Result<&[u8], Thrown> {
        self.memory.get(span.start..span.start + span.length).ok_or(Thrown::Argument(index))
    }

    pub(crate) fn process(&self) -> Ref<'a, Process> {
        self.host.process.borrow()
    }

    pub(crate) fn is_text(&self, index: usize) -> bool {
        matches!(self.argument(index), Argument::Latin1(_) | Argument::Utf16(_))
    }

    pub(crate) fn flag(&self, index: usize) -> bool {
        matches!(self.argument(index), Argument::Flag(true))
    }

    pub(crate) fn number(&self, index: usize) -> Result<f64, Thrown> {
        if let Argument::Number(number) = self.argument(index) { Ok(number) } else { Err(Thrown::Argument(index)) }
    }

    /// A number, cut to the range of `u32`.
    pub(crate) fn integer(&self, index: usize) -> Result<u32, Thrown> {
        self.number(index).map(|number| number as u32)
    }

    /// A number, cut to the range of `usize`.
    pub(crate) fn size(&self, index: usize) -> Result<usize, Thrown> {
        self.number(index).map(|number| number as usize)
    }

    fn string(&self, index: usize) -> Result<Cow<'_, str>, Thrown> {
        Ok(match self.argument(index) {
            Argument::Latin1(span) => encoding_rs::mem::decode_latin1(self.contents(index, span)?),
            Argument::Utf16(span) => encoding_rs::UTF_16LE.decode_without_bom_handling(self.contents(index, span)?).0,
            _ => return Err(Thrown::Argument(index)),
        })
    }

    /// A string, with U+FFFD for each lone surrogate.
    pub(crate) fn text(&self, index: usize) -> Result<String, Thrown> {
        self.string(index).map(Cow::into_owned)
    }

    pub(crate) fn utf16(&self, index: usize) -> Result<Vec<u16>, Thrown> {
        match self.argument(index) {
            Argument::Latin1(span) => Ok(self.contents(index, span)?.iter().copied().map(u16::from).collect()),
            Argument::Utf16(span) => Ok(units(self.contents(index, span)?).collect()),
            _ => Err(Thrown::Argument(index)),
        }
    }

    /// A string of lines that end in NUL, which is how the library passes a list of strings.
    pub(crate) fn texts(&self, index: usize) -> Result<Vec<String>, Thrown> {
        Ok(self.string(index)?.split_terminator('\0').map(str::to_owned).collect())
    }

    /// The contents of a `Uint8Array`.
    pub(crate) fn bytes(&self, index: usize) -> Result<&[u8], Thrown> {
        self.memory.get(self.place(index)?).ok_or(Thrown::Argument(index))
    }

    /// Runs `work` on a string's UTF-8, or on the contents of a `Uint8Array`.
    pub(crate) fn with_data<T>(&self, index: usize, work: impl FnOnce(&[u8]) -> T) -> Result<T, Thrown> {
        Ok(if self.is_text(index) { work(self.string(index)?.as_bytes()) } else { work(self.bytes(index)?) })
    }

    /// Where a `Uint8Array` is in [`memory`](Self::memory).
    pub(crate) fn place(&self, index: usize) -> Result<Range<usize>, Thrown> {
        let Argument::Bytes(span) = self.argument(index) else { return Err(Thrown::Argument(index)) };
        Ok(span.start..span.start + span.length)
    }

    pub(crate) fn memory(&mut self) -> &mut [u8] {
        self.memory
    }

    /// Lets `fill` write into a `Uint8Array`.
    pub(crate) fn fill<T>(&mut self, index: usize, fill: impl FnOnce(&mut [u8]) -> T) -> Result<T, Thrown> {
        let place = self.place(index)?;
        self.memory.get_mut(place).map(fill).ok_or(Thrown::Argument(index))
    }

    /// Runs `work` on what an earlier call returned as [`Data::State`].
    pub(crate) fn with_state<S: Any, T>(&self, index: usize, work: impl FnOnce(&mut S) -> T) -> Result<T, Thrown> {
        let Argument::State(number) = self.argument(index) else { return Err(Thrown::Argument(index)) };
        self.host.with_state(number, work).ok_or(Thrown::Argument(index))
    }
}
