//! The parser behind `URL`.

use url::{Url, quirks};

use crate::engine::{Call, Data, Native, Reply, Thrown};

pub(super) const NATIVES: &[Native] = &[
    ("parse", parse),
    ("set", set),
    ("toAscii", |call| Ok(quirks::domain_to_ascii(&call.text(0)?).into())),
    ("toUnicode", |call| Ok(quirks::domain_to_unicode(&call.text(0)?).into())),
];

fn parts(url: &Url) -> Data {
    Data::Record(vec![
        ("href", quirks::href(url).into()),
        ("origin", quirks::origin(url).into()),
        ("protocol", quirks::protocol(url).into()),
        ("username", quirks::username(url).into()),
        ("password", quirks::password(url).into()),
        ("host", quirks::host(url).into()),
        ("hostname", quirks::hostname(url).into()),
        ("port", quirks::port(url).into()),
        ("pathname", quirks::pathname(url).into()),
        ("search", quirks::search(url).into()),
        ("hash", quirks::hash(url).into()),
    ])
}

/// Takes a URL and perhaps a base, and gives nothing if either is invalid.
fn parse(call: &mut Call<'_>) -> Reply {
    let text = call.text(0)?;
    let url = match call.text(1) {
        Ok(base) => Url::parse(&base).and_then(|base| base.join(&text)),
        Err(_) => Url::parse(&text),
    };
    Ok(url.ok().as_ref().map(parts).into())
}

/// Takes a URL, the name of a part and its new value. The standard says to ignore a value that does not fit.
fn set(call: &mut Call<'_>) -> Reply {
    let (url, value) = (&mut Url::parse(&call.text(0)?).map_err(|_| Thrown::Argument(0))?, &call.text(2)?);
    match call.text(1)?.as_str() {
        "protocol" => _ = quirks::set_protocol(url, value),
        "username" => _ = quirks::set_username(url, value),
        "password" => _ = quirks::set_password(url, value),
        "host" => _ = quirks::set_host(url, value),
        "hostname" => _ = quirks::set_hostname(url, value),
        "port" => _ = quirks::set_port(url, value),
        "pathname" => quirks::set_pathname(url, value),
        "search" => quirks::set_search(url, value),
        "hash" => quirks::set_hash(url, value),
        _ => return Err(Thrown::Argument(1)),
    }
    Ok(parts(url))
}
