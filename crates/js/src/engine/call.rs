//! How the library calls Rust.
//!
//! A script can bend the library into passing anything, so no binding trusts its arguments.

use std::any::Any;
use std::cell::Ref;
use std::fmt::Display;

use rquickjs::function::Rest;
use rquickjs::{Ctx, Exception, Function, IntoJs, Object, Value};
use sunaba_process::{Errno, Process};

use super::host::Seat;
use super::{Data, Host, raw, states};

pub(crate) type Reply = Result<Data, Thrown>;

/// A function of a binding, under its name in JavaScript.
pub(crate) type Native = (&'static str, fn(&Call<'_, '_>) -> Reply);

/// Why a binding failed.
#[derive(Debug)]
pub(crate) enum Thrown {
    /// Thrown as its bare name, for the library to word.
    Errno(Errno),
    /// Thrown as an `Error` with a `code`.
    Coded(&'static str, String),
    /// An argument, by index, that is not what the binding takes.
    Argument(usize),
}

impl Thrown {
    pub(crate) fn coded(code: &'static str, message: impl Display) -> Self {
        Self::Coded(code, message.to_string())
    }

    fn throw(self, ctx: &Ctx<'_>) -> rquickjs::Error {
        let value = match self {
            Self::Errno(errno) => errno.name().into_js(ctx),
            Self::Argument(index) => return Exception::throw_type(ctx, &format!("Argument {} is invalid", index + 1)),
            Self::Coded(code, message) => Exception::from_message(ctx.clone(), &message)
                .and_then(|error| error.set("code", code).map(|()| error.into_value())),
        };
        value.map_or_else(|error| error, |value| ctx.throw(value))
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
            Thrown::Argument(_) => Errno::EINVAL.name().into(),
            Thrown::Coded(code, message) => Self::Record(vec![("code", code.into()), ("message", message.into())]),
        }
    }
}

/// The arguments of one call. Reading them converts nothing, so no script runs while a binding does.
pub(crate) struct Call<'a, 'js> {
    pub host: &'a Host,
    args: &'a [Value<'js>],
}

impl<'js> Call<'_, 'js> {
    fn read<'a, T>(&'a self, index: usize, take: impl FnOnce(&'a Value<'js>) -> Option<T>) -> Result<T, Thrown> {
        self.args.get(index).and_then(take).ok_or(Thrown::Argument(index))
    }

    pub(crate) fn process(&self) -> Ref<'_, Process> {
        self.host.process.borrow()
    }

    pub(crate) fn is_text(&self, index: usize) -> bool {
        self.args.get(index).is_some_and(Value::is_string)
    }

    pub(crate) fn flag(&self, index: usize) -> bool {
        self.args.get(index).and_then(Value::as_bool).unwrap_or(false)
    }

    pub(crate) fn number(&self, index: usize) -> Result<f64, Thrown> {
        self.read(index, Value::as_number)
    }

    /// A number, cut to the range of `u32`.
    pub(crate) fn integer(&self, index: usize) -> Result<u32, Thrown> {
        self.number(index).map(|number| number as u32)
    }

    /// A number, cut to the range of `usize`.
    pub(crate) fn size(&self, index: usize) -> Result<usize, Thrown> {
        self.number(index).map(|number| number as usize)
    }

    /// A string, with U+FFFD for each lone surrogate.
    pub(crate) fn text(&self, index: usize) -> Result<String, Thrown> {
        self.read(index, |value| well_formed(value.as_string()?).ok())
    }

    pub(crate) fn utf16(&self, index: usize) -> Result<Vec<u16>, Thrown> {
        self.read(index, |value| raw::string_to_utf16(value.as_string()?))
    }

    /// A string of lines that end in NUL, which is how the library passes a list of strings.
    pub(crate) fn texts(&self, index: usize) -> Result<Vec<String>, Thrown> {
        Ok(self.text(index)?.split_terminator('\0').map(str::to_owned).collect())
    }

    /// The contents of a `Uint8Array`.
    pub(crate) fn bytes(&self, index: usize) -> Result<&[u8], Thrown> {
        // SAFETY: the arguments keep the array alive, and no script can resize or change it during the call.
        self.read(index, |value| raw::array_bytes(value).map(|bytes| unsafe { bytes.as_ref() }))
    }

    /// Runs `work` on a string's UTF-8, or on the contents of a `Uint8Array`.
    pub(crate) fn with_data<T>(&self, index: usize, work: impl FnOnce(&[u8]) -> T) -> Result<T, Thrown> {
        Ok(if self.is_text(index) { work(self.text(index)?.as_bytes()) } else { work(self.bytes(index)?) })
    }

    /// Lets `fill` write into a `Uint8Array`. It must not read another argument's bytes, which may be the same.
    pub(crate) fn fill<T>(&self, index: usize, fill: impl FnOnce(&mut [u8]) -> T) -> Result<T, Thrown> {
        // SAFETY: as in `bytes`, and this is the only reference.
        self.read(index, |value| raw::array_bytes(value).map(|mut bytes| fill(unsafe { bytes.as_mut() })))
    }

    /// Runs `work` on what an earlier call returned as [`Data::State`].
    pub(crate) fn with_state<S: Any, T>(&self, index: usize, work: impl FnOnce(&mut S) -> T) -> Result<T, Thrown> {
        self.read(index, |value| states::with(value, work))
    }
}

/// A string as UTF-8, with one U+FFFD for each lone surrogate.
pub(super) fn well_formed(string: &rquickjs::String<'_>) -> rquickjs::Result<String> {
    let bytes = string.clone().to_cstring()?.as_bytes().to_vec();
    String::from_utf8(bytes).or_else(|error| {
        let mut bytes = error.into_bytes();
        for at in 0..bytes.len() {
            if let Some(surrogate @ [0xed, 0xa0..=0xbf, _]) = bytes.get_mut(at..at + 3) {
                surrogate.copy_from_slice("\u{fffd}".as_bytes());
            }
        }
        Ok(String::from_utf8(bytes)?)
    })
}

/// An object with the functions of a binding.
pub(super) fn table<'js>(ctx: &Ctx<'js>, seat: &Seat, natives: &[Native]) -> rquickjs::Result<Object<'js>> {
    let object = Object::new(ctx.clone())?;
    for &(name, native) in natives {
        let seat = seat.clone();
        let function = move |ctx: Ctx<'js>, Rest(args): Rest<Value<'js>>| {
            let seated = seat.borrow();
            let host = || seated.as_deref().filter(|host| !host.has_ended());
            match host().map(|host| native(&Call { host, args: &args })).filter(|_| host().is_some()) {
                Some(reply) => reply.map_err(|thrown| thrown.throw(&ctx)),
                None => Err(raw::throw_uncatchable(&ctx)),
            }
        };
        object.set(name, Function::new(ctx.clone(), function)?)?;
    }
    Ok(object)
}
