//! `wget`, for single files.

use std::time::Duration;

use bstr::ByteSlice;
use percent_encoding::percent_decode_str;
use sunaba_process::{Command, Errno, Failure, OpenOptions, Opt, Outcome, Parsed, Process, Stream};
use sunaba_vfs::path;

use crate::client::too_many_redirects;
use crate::cookies::Jar;
use crate::transfer::{
    after, attach, basic_authorization, head_lines, last_segment, seconds, split_header, suggested_name, typed_request,
    wait,
};
use crate::{Body, Client, Error, ErrorKind, Request, Response};

pub(crate) const COMMAND: Command =
    Command::new("wget", "Download files over HTTP and HTTPS.", "[OPTION]... [URL]...", run)
        .options(&[
            Opt::value("O", "output-document", "FILE", "write everything to FILE; - is standard output"),
            Opt::value("P", "directory-prefix", "DIR", "save files in DIR"),
            Opt::value("i", "input-file", "FILE", "read URLs from FILE"),
            Opt::flag("q", "quiet", "print nothing"),
            Opt::flag("", "no-verbose", "print one line a file; also -nv"),
            Opt::flag("", "no-clobber", "skip a file that exists; also -nc"),
            Opt::value("n", "", "", ""),
            Opt::flag("S", "server-response", "print the response's headers"),
            Opt::flag("c", "continue", "resume a partial file"),
            Opt::flag("", "spider", "only check that the URL exists"),
            Opt::flag("", "content-disposition", "use the file name that the server suggests"),
            Opt::flag("", "content-on-error", "save the body of an error too"),
            Opt::value("", "header", "LINE", "add a header"),
            Opt::value("U", "user-agent", "NAME", "the User-Agent header"),
            Opt::value("", "referer", "URL", "the Referer header"),
            Opt::value("", "user|http-user", "USER", "basic authentication"),
            Opt::value("", "password|http-password", "PASSWORD", "its password"),
            Opt::value("", "method", "METHOD", "the method to use"),
            Opt::value("", "post-data|body-data", "DATA", "send DATA"),
            Opt::value("", "post-file|body-file", "FILE", "send FILE"),
            Opt::value("", "load-cookies", "FILE", "read cookies from FILE"),
            Opt::value("", "save-cookies", "FILE", "save cookies to FILE"),
            Opt::value("", "max-redirect", "COUNT", "follow at most COUNT redirects (default 20)"),
            Opt::value("t", "tries", "COUNT", "try this often after a broken transfer (default 20; 0 is forever)"),
            Opt::value("T", "timeout|read-timeout|connect-timeout", "SECONDS", "give up on a silent server"),
            Opt::value("", "waitretry", "SECONDS", "wait at most this long between tries (default 10)"),
            Opt::flag("", "retry-connrefused", "also retry a failed connection"),
            Opt::flag("", "no-check-certificate", "accept any certificate"),
            // These ask for what always holds here, or only shape the progress bar.
            Opt::flag("v", "verbose|show-progress|keep-session-cookies|auth-no-challenge|no-hsts|no-config", ""),
            Opt::value("", "progress", "", ""),
        ])
        .failure_status(2)
        .differences(&[
            "Only HTTP and HTTPS, as the sandbox's network policy allows; a refusal exits with 4.",
            "There is no recursion, mirroring, time-stamping or progress bar, and files get the time of the download.",
        ]);

/// A failed download, with wget's exit code.
struct Fault {
    code: u8,
    message: String,
    transient: bool,
}

impl From<Errno> for Fault {
    fn from(errno: Errno) -> Self {
        Self { code: 3, message: format!("Cannot write the file: {errno}"), transient: false }
    }
}

#[derive(PartialEq)]
enum Noise {
    Quiet,
    Brief,
    Full,
}

struct Session<'a> {
    process: &'a Process,
    client: Client,
    args: &'a Parsed<'a>,
    noise: Noise,
    no_clobber: bool,
    timeout: Option<Duration>,
    max_redirects: u32,
    jar: Jar,
}

/// Where a body goes, which must stay the same from one try to the next.
struct Target {
    name: Vec<u8>,
    stream: Option<Stream>,
    /// How much of the body it already has.
    offset: u64,
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let negated: Vec<_> =
        args.options.iter().filter(|option| option.name == "n").map(|option| option.bytes()).collect();
    if let Some(other) = negated.iter().find(|letters| !matches!(**letters, b"v" | b"c")) {
        return Err(Failure::new(format_args!("option '-n{}' is not supported in this sandbox", other.as_bstr())));
    }
    let is_set = |long, short: &[u8]| args.has(long) || negated.contains(&short);
    let number = |name, default| args.last(name).map_or(Ok(default), |option| option.parse::<u32>("number"));
    let read = |name| {
        let Some(file) = args.last(name).map(|option| option.bytes()) else { return Ok(Vec::new()) };
        let text = process.input(file).and_then(|mut input| input.read_all());
        text.map_err(|errno| Failure::with_status(3, format_args!("{}: {errno}", file.as_bstr())))
    };
    let listed = read("input-file")?;
    let listed = listed.lines().map(<[u8]>::trim_ascii).filter(|line| !line.is_empty());
    let urls: Vec<_> = args.operands.iter().copied().chain(listed).collect();
    if urls.is_empty() {
        return Err(Failure::with_status(1, "missing URL"));
    }
    let mut session = Session {
        process,
        client: Client::of(process),
        args: &args,
        noise: match (args.has("quiet"), is_set("no-verbose", b"v")) {
            (true, _) => Noise::Quiet,
            (false, true) => Noise::Brief,
            (false, false) => Noise::Full,
        },
        no_clobber: is_set("no-clobber", b"c"),
        timeout: args.last("timeout").map_or(Ok(None), seconds)?,
        max_redirects: number("max-redirect", 20)?,
        jar: Jar::default(),
    };
    session.jar.load(&read("load-cookies")?);
    let (tries, longest_wait) = (number("tries", 20)?, number("waitretry", 10)?);
    let document = session.open_document()?;

    let mut status = 0;
    for url in urls {
        process.check()?;
        if let Err(fault) = session.download(url, document.as_ref(), tries, longest_wait) {
            session.say(Noise::Brief, format_args!("{}: {}", url.as_bstr(), fault.message));
            // Of several failures, the lowest code wins.
            status = if status == 0 { fault.code } else { status.min(fault.code) };
        }
    }
    if let Some(file) = session.text("save-cookies") {
        process.write_file(file, session.jar.save().as_bytes())?;
    }
    Ok(status)
}

impl<'a> Session<'a> {
    fn text(&self, name: &str) -> Option<&'a [u8]> {
        self.args.last(name).map(|option| option.bytes())
    }

    fn say(&self, level: Noise, line: impl std::fmt::Display) {
        if self.noise == Noise::Full || self.noise == level {
            let _ = self.process.write(2, format!("{line}\n").as_bytes());
        }
    }

    fn fault(&self, error: Error) -> Fault {
        let (code, transient) = match error.kind {
            ErrorKind::Invalid | ErrorKind::Scheme => (1, false),
            ErrorKind::Resolve | ErrorKind::Denied | ErrorKind::Tls => (4, false),
            ErrorKind::Connect => (4, self.args.has("retry-connrefused")),
            ErrorKind::Timeout | ErrorKind::NoReply | ErrorKind::Partial => (4, true),
            ErrorKind::Certificate => (5, false),
            ErrorKind::Redirects => (8, false),
        };
        Fault { code, message: error.message, transient }
    }

    fn open_document(&self) -> Result<Option<Stream>, Failure> {
        let Some(name) = self.text("output-document") else { return Ok(None) };
        let options = match (self.no_clobber, self.args.has("continue")) {
            (true, _) => OpenOptions::CREATE_NEW,
            (false, true) => OpenOptions::APPEND,
            (false, false) => OpenOptions::WRITE,
        };
        let opened = if name == b"-" { self.process.stream(1) } else { self.process.open(name, &options) };
        opened.map(Some).map_err(|errno| Failure::with_status(1, format_args!("{}: {errno}", name.as_bstr())))
    }

    fn request(&self, url: &[u8]) -> Result<Request, Fault> {
        let mut request = typed_request(url).map_err(|error| self.fault(error))?;
        request.insecure = self.args.has("no-check-certificate");
        for option in self.args.options.iter().filter(|option| option.name == "header") {
            let invalid =
                || Fault { code: 2, message: "a header must be given as 'Name: value'".into(), transient: false };
            request.headers.push(split_header(option.bytes()).ok_or_else(invalid)?);
        }
        request.body = self.text("post-data").map(|data| data.to_vec().into());
        if let Some(file) = self.text("post-file") {
            let unreadable =
                |errno| Fault { code: 3, message: format!("{}: {errno}", file.as_bstr()), transient: false };
            attach(self.process, request.body.insert(Body::default()), file).map_err(unreadable)?;
        }
        if request.body.is_some() {
            request.method = "POST".into();
            request.default_header("Content-Type", "application/x-www-form-urlencoded");
        } else if self.args.has("spider") {
            request.method = "HEAD".into();
        }
        if let Some(method) = self.text("method") {
            request.method = method.to_str_lossy().to_uppercase();
        }
        if let Some(user) = self.text("user") {
            let pair = [user, b":", self.text("password").unwrap_or_default()].concat();
            request.default_header("Authorization", basic_authorization(&pair));
        }
        if let Some(referer) = self.text("referer") {
            request.default_header("Referer", referer);
        }
        request.default_header("User-Agent", self.text("user-agent").unwrap_or(b"Wget/1.21.3"));
        Ok(request)
    }

    fn download(&mut self, url: &[u8], document: Option<&Stream>, tries: u32, longest_wait: u32) -> Result<(), Fault> {
        let request = self.request(url)?;
        let name =
            self.text("output-document").map_or_else(|| self.in_directory(&name_for(&request.url)), <[u8]>::to_vec);
        let existing = self.process.fs().metadata(&name).ok().filter(|file| file.is_file());
        if self.no_clobber && existing.is_some() && document.is_none() {
            self.say(Noise::Full, format_args!("File ‘{}’ already there; not retrieving.", name.as_bstr()));
            return Ok(());
        }
        let offset = existing.filter(|_| self.args.has("continue")).map_or(0, |file| file.size);
        let mut target = Target { name, stream: document.cloned(), offset };
        let mut attempt = 1;
        loop {
            match self.attempt(request.clone(), &mut target) {
                Err(fault) if fault.transient && attempt != tries => {
                    self.say(Noise::Full, format_args!("{}. Retrying.", fault.message));
                    self.process.sleep(Duration::from_secs(attempt.min(longest_wait).into()))?;
                    attempt = attempt.saturating_add(1);
                }
                result => return result,
            }
        }
    }

    fn in_directory(&self, name: &[u8]) -> Vec<u8> {
        path::join(self.text("directory-prefix").unwrap_or_default(), name)
    }

    fn follow(&mut self, mut request: Request) -> Result<Response, Error> {
        for _ in 0..=self.max_redirects {
            let mut sent = request.clone();
            self.jar.apply(&mut sent);
            let response = wait(self.process, after(self.timeout), self.client.send(&sent))?;
            self.jar.learn(&response);
            self.say(
                Noise::Full,
                format_args!("HTTP request sent, awaiting response... {} {}", response.status, response.reason()),
            );
            for line in head_lines(&response).iter().filter(|_| self.args.has("server-response")) {
                let _ = self.process.write(2, &[b"  ", &line[..], b"\n"].concat());
            }
            match request.redirected(&response)? {
                Some(next) => request = next,
                None => return Ok(response),
            }
        }
        Err(too_many_redirects(self.max_redirects))
    }

    fn attempt(&mut self, mut request: Request, target: &mut Target) -> Result<(), Fault> {
        if target.offset > 0 {
            request.default_header("Range", format!("bytes={}-", target.offset));
        }
        let mut response = self.follow(request).map_err(|error| self.fault(error))?;
        if target.offset > 0 && response.status == 416 {
            self.say(Noise::Full, "The file is already fully retrieved; nothing to do.");
            return Ok(());
        }
        let message = format!("ERROR {}: {}.", response.status, response.reason());
        let verdict = if response.status < 400 { Ok(()) } else { Err(Fault { code: 8, message, transient: false }) };
        if self.args.has("spider") || (verdict.is_err() && !self.args.has("content-on-error")) {
            return verdict;
        }
        let stream = match target.stream.clone() {
            Some(stream) => stream,
            None => self.create(target, &response)?,
        };
        // A server that ignores the range sends again what we have.
        let mut repeated = if response.status == 206 { 0 } else { target.offset };
        while let Some(chunk) =
            wait(self.process, after(self.timeout), response.chunk()).map_err(|error| self.fault(error))?
        {
            let skipped = repeated.min(chunk.len() as u64);
            stream.write_all(&chunk[skipped as usize..])?;
            repeated -= skipped;
            target.offset += chunk.len() as u64 - skipped;
        }
        self.say(Noise::Brief, format_args!("‘{}’ saved [{}]", target.name.as_bstr(), target.offset));
        verdict
    }

    /// Opens the target. A name that is taken gets `.1`, `.2` and so on, unless the file is being resumed.
    fn create(&self, target: &mut Target, response: &Response) -> Result<Stream, Errno> {
        if let Some(name) =
            suggested_name(response).filter(|_| self.args.has("content-disposition") && target.offset == 0)
        {
            target.name = self.in_directory(&name);
        }
        self.process.fs().create_dir_all(path::dirname(&target.name))?;
        let options = if self.args.has("continue") { OpenOptions::APPEND } else { OpenOptions::CREATE_NEW };
        let (plain, mut number) = (target.name.clone(), 0u64);
        loop {
            match self.process.open(&target.name, &options) {
                Err(Errno::EEXIST) => number += 1,
                opened => return Ok(target.stream.insert(opened?).clone()),
            }
            target.name = [&plain, format!(".{number}").as_bytes()].concat();
        }
    }
}

fn name_for(url: &url::Url) -> Vec<u8> {
    let base = Some(last_segment(url)).filter(|name| !name.is_empty()).unwrap_or("index.html");
    let name = url.query().map_or_else(|| base.to_owned(), |query| format!("{base}?{query}"));
    percent_decode_str(&name).collect::<Vec<_>>().replace("/", "%2F")
}
