//! curl's command line.

use std::time::Duration;

use sunaba_process::{Failure, Opt, Parsed};

use crate::transfer::seconds;

pub(super) const OPTIONS: &[Opt] = &[
    Opt::value("X", "request", "METHOD", "the method to use"),
    Opt::value("H", "header", "LINE", "add a header, or those in @FILE; `Name:` removes a default one"),
    Opt::value("d", "data|data-ascii", "DATA", "post DATA, or @FILE without its line ends"),
    Opt::value("", "data-raw", "DATA", "post DATA, in which @ is not special"),
    Opt::value("", "data-binary", "DATA", "post DATA, or @FILE exactly"),
    Opt::value("", "data-urlencode", "DATA", "post [NAME=]TEXT or [NAME]@FILE, encoded"),
    Opt::value("", "json", "DATA", "post DATA or @FILE as JSON"),
    Opt::value("F", "form", "NAME=VALUE", "post a form field, a file as @FILE, or its text as <FILE"),
    Opt::value("", "form-string", "NAME=VALUE", "post a form field, taken literally"),
    Opt::value("T", "upload-file", "FILE", "send FILE with PUT"),
    Opt::flag("G", "get", "put the data in the query"),
    Opt::value("", "url-query", "DATA", "add an encoded part to the query"),
    Opt::value("", "url", "URL", "a URL to fetch"),
    Opt::flag("I", "head", "fetch and print only the headers"),
    Opt::flag("i", "include|show-headers", "print the headers before the body"),
    Opt::value("D", "dump-header", "FILE", "write the headers to FILE"),
    Opt::value("o", "output", "FILE", "write the body to FILE"),
    Opt::flag("O", "remote-name", "write to a file named as the URL ends"),
    Opt::flag("", "remote-name-all", "-O for every URL"),
    Opt::flag("J", "remote-header-name", "with -O, prefer the name that the server suggests"),
    Opt::value("", "output-dir", "DIR", "put output files in DIR"),
    Opt::flag("", "create-dirs", "make the directories of output files"),
    Opt::flag("L", "location", "follow redirects"),
    Opt::value("", "max-redirs", "COUNT", "follow at most COUNT (default 50)"),
    Opt::flag("s", "silent", "print no errors"),
    Opt::flag("S", "show-error", "print errors despite -s"),
    Opt::flag("v", "verbose", "show the request and response headers on stderr"),
    Opt::flag("f", "fail", "exit 22 with no output on a status of 400 or more"),
    Opt::flag("", "fail-with-body", "the same, but print the body"),
    Opt::flag("", "fail-early", "stop at the first URL that fails"),
    Opt::value("w", "write-out", "FORMAT", "print FORMAT at the end, with %{http_code} and its like"),
    Opt::value("u", "user", "USER:PASSWORD", "basic authentication"),
    Opt::value("", "oauth2-bearer", "TOKEN", "bearer authentication"),
    Opt::value("A", "user-agent", "NAME", "the User-Agent header"),
    Opt::value("e", "referer", "URL", "the Referer header"),
    Opt::value("b", "cookie", "DATA|FILE", "send NAME=VALUE, or the cookies in FILE"),
    Opt::value("c", "cookie-jar", "FILE", "save cookies to FILE"),
    Opt::value("r", "range", "RANGE", "ask for these bytes only"),
    Opt::value("C", "continue-at", "OFFSET", "resume at OFFSET, or with - where the output file ends"),
    Opt::flag("", "compressed", "ask for gzip, and unpack it"),
    Opt::flag("k", "insecure", "accept any certificate"),
    Opt::value("m", "max-time", "SECONDS", "limit each attempt"),
    Opt::value("", "connect-timeout", "SECONDS", "limit the making of a connection"),
    Opt::value("", "max-filesize", "BYTES", "refuse a larger body"),
    Opt::value("", "retry", "COUNT", "try again after a timeout or status 408, 429, 500 or 502 to 504"),
    Opt::value("", "retry-delay", "SECONDS", "wait this long between tries, not 1, 2, 4, …"),
    Opt::value("", "retry-max-time", "SECONDS", "start no retry after this long"),
    Opt::flag("", "retry-connrefused", "also retry a failed connection"),
    Opt::flag("", "retry-all-errors", "retry after any error"),
    Opt::value("", "proto", "=https", "allow only HTTPS"),
    Opt::flag("g", "globoff", "take {} and [] in URLs literally"),
    Opt::flag("V", "version", "show the version"),
    Opt::flag("h", "help", "show this text"),
    // These ask for what always holds here.
    Opt::flag("Nq#", "no-buffer|disable|progress-bar|no-progress-meter|http1.1|tlsv1.2|basic|no-keepalive", ""),
];

/// The options that take work to read. Plain flags and texts are looked up in `args`.
pub(super) struct Settings<'a> {
    pub args: Parsed<'a>,
    pub urls: Vec<&'a [u8]>,
    pub max_time: Option<Duration>,
    pub connect_timeout: Option<Duration>,
    pub max_redirects: u32,
    pub max_size: Option<u64>,
    pub retries: u32,
    pub retry_delay: Option<Duration>,
    pub retry_max_time: Option<Duration>,
}

impl<'a> Settings<'a> {
    pub fn new(args: Parsed<'a>) -> Result<Self, Failure> {
        if let Some(option) = args.last("proto").filter(|option| option.bytes() != b"=https") {
            return Err(option.unsupported());
        }
        let named = args.options.iter().filter(|option| option.name == "url").map(|option| option.bytes());
        let urls: Vec<_> = named.chain(args.operands.iter().copied()).collect();
        if urls.is_empty() {
            return Err(Failure::usage("no URL specified"));
        }
        let time = |name| args.last(name).map_or(Ok(None), seconds);
        let number = |name| args.last(name).map(|option| option.parse::<i64>("number")).transpose();
        let count = |number: i64| u32::try_from(number).unwrap_or(u32::MAX);
        Ok(Self {
            urls,
            max_time: time("max-time")?,
            connect_timeout: time("connect-timeout")?,
            retry_delay: time("retry-delay")?,
            retry_max_time: time("retry-max-time")?,
            max_redirects: number("max-redirs")?.map_or(50, count),
            max_size: number("max-filesize")?.filter(|&size| size > 0).map(i64::cast_unsigned),
            retries: number("retry")?.map_or(0, count),
            args,
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.args.has(name)
    }

    pub fn text(&self, name: &str) -> Option<&'a [u8]> {
        self.args.last(name).map(|option| option.bytes())
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &'a [u8]> {
        self.args.options.iter().filter(move |option| option.name == name).map(|option| option.bytes())
    }
}
