//! All that the library can ask of Rust.

mod brotli;
mod bytes;
mod children;
mod collation;
mod crypto;
mod fs;
mod http;
mod net;
mod process;
mod text;
mod threads;
mod time;
mod url;
mod zlib;

use std::time::Duration;

use sunaba_process::Errno;
use unicode_width::UnicodeWidthStr;

pub(crate) use self::threads::Thread;
use crate::engine::{Call, Data, Native, Reply, Thrown};
use crate::{Options, typescript};

/// `lib/internal/bindings.js` puts these on `native` itself.
const CORE: &[Native] = &[
    ("write", write),
    ("now", |call| Ok((call.host.started.elapsed().as_secs_f64() * 1000.0).into())),
    ("wait", wait),
    ("cancel", |call| call.integer(0).map(|id| call.host.cancel(id)).map(Data::from)),
    ("exit", |call| Err(Thrown::Exit(call.integer(0)? as u8))),
    ("width", |call| Ok(call.text(0)?.width().into())),
    ("callHost", call_host),
];

/// `native.bindings`.
pub(crate) const GROUPS: &[(&str, &[Native])] = &[
    ("bytes", bytes::NATIVES),
    ("collation", collation::NATIVES),
    ("core", CORE),
    ("crypto", crypto::NATIVES),
    ("fs", fs::NATIVES),
    ("http", http::NATIVES),
    ("net", net::NATIVES),
    ("process", process::NATIVES),
    ("text", text::NATIVES),
    ("threads", threads::NATIVES),
    ("time", time::NATIVES),
    ("typescript", &[("strip", strip_types)]),
    ("url", url::NATIVES),
    ("zlib", zlib::NATIVES),
];

/// A negative or infinite time is no limit.
fn milliseconds(count: f64) -> Option<Duration> {
    Duration::try_from_secs_f64(count / 1000.0).ok()
}

fn wait(call: &mut Call<'_>) -> Reply {
    threads::exchange(call);
    let finished = call.host.wait(milliseconds(call.number(0)?))?;
    threads::exchange(call);
    Ok(Data::List(finished))
}

/// Standard output and error. They are not buffered, so that a script that is stopped has lost nothing.
fn write(call: &mut Call<'_>) -> Reply {
    let descriptor = call.integer(0)?;
    match call.with_data(1, |data| call.process().write(descriptor, data))? {
        // As in Node, what is written to a closed descriptor is dropped.
        Ok(()) | Err(Errno::EBADF) => Ok(Data::Undefined),
        Err(errno) => Err(Thrown::coded(errno.name(), format_args!("{}: {errno}, write", errno.name()))),
    }
}

fn call_host(call: &mut Call<'_>) -> Reply {
    let functions = call.process().extension::<Options>().and_then(|options| options.functions.clone());
    let result = functions.ok_or(Errno::ENOSYS)?.call(&call.text(0)?, call.text(1)?);
    Ok(call.host.start(async { result.await.map(Data::Text).map_err(|text| Thrown::Coded("ERR_HOST_FUNCTION", text)) }))
}

/// Gives the JavaScript, or `[message, line, column]`.
fn strip_types(call: &mut Call<'_>) -> Reply {
    Ok(match typescript::strip(&call.process(), call.text(0)?)? {
        Ok(code) => code.into(),
        Err(fault) => Data::List(vec![fault.message.into(), fault.line.into(), fault.column.into()]),
    })
}
