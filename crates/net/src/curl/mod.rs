//! `curl`, for HTTP and HTTPS.

mod download;
mod options;
mod request;
mod write_out;

use std::fmt::Display;
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use options::Settings;
use request::Content;
use sunaba_process::{Command, Errno, Failure, OpenOptions, Outcome, Process, Stream};
use write_out::Record;

use crate::cookies::Jar;
use crate::{Client, Error, ErrorKind, Request};

pub(crate) const COMMAND: Command = Command::new("curl", "Make HTTP and HTTPS requests.", "[OPTION]... URL...", run)
    .options(options::OPTIONS)
    .failure_status(2)
    .differences(&[
        "Only HTTP/1.1 and HTTPS, as the sandbox's network policy allows; a refusal exits with 7.",
        "There is no progress meter, proxy option, client certificate, config file or URL globbing.",
        "Header names are printed in Title-Case, and a status with its standard phrase, whatever the server sent.",
        "--connect-timeout limits the wait for a response to begin, with 30 seconds added for the server to answer.",
        "-w has no times for the separate steps of connecting. A body from a pipe is read whole before it is sent.",
    ]);

/// A failed transfer, with curl's exit code.
struct Fault {
    code: u8,
    message: String,
}

impl Fault {
    fn new(code: u8, message: impl Display) -> Self {
        Self { code, message: message.to_string() }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        let code = match error.kind {
            ErrorKind::Scheme => 1,
            ErrorKind::Invalid => 3,
            ErrorKind::Resolve => 6,
            ErrorKind::Connect | ErrorKind::Denied => 7,
            ErrorKind::Partial => 18,
            ErrorKind::Timeout => 28,
            ErrorKind::Tls => 35,
            ErrorKind::Redirects => 47,
            ErrorKind::NoReply => 52,
            ErrorKind::Certificate => 60,
        };
        Self { code, message: error.message }
    }
}

impl From<Errno> for Fault {
    fn from(errno: Errno) -> Self {
        Self::new(23, format_args!("Failure writing output to destination: {errno}"))
    }
}

struct Session<'a> {
    process: &'a Process,
    client: Client,
    settings: Settings<'a>,
    /// Present if -b or -c asked for cookies to be kept.
    jar: Option<Jar>,
    header_file: Option<Stream>,
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    if args.has("help") || args.has("version") {
        let version = format!("{} (sunaba)\nProtocols: http https\n", request::USER_AGENT.replace('/', " "));
        return process
            .stdout()
            .write_all(if args.has("help") { COMMAND.help() } else { version }.as_bytes())
            .map(|()| 0);
    }
    let mut session =
        Session { process, client: Client::of(process), settings: Settings::new(args)?, jar: None, header_file: None };
    session.run().map_err(|fault| {
        session.complain(&fault);
        Failure::Exit(fault.code)
    })
}

impl Session<'_> {
    fn run(&mut self) -> Result<u8, Fault> {
        let process = self.process;
        let content = Content::new(process, &self.settings)?;
        let format = self.settings.text("write-out");
        let format =
            format.map(|text| text.strip_prefix(b"@").map_or(Ok(text.to_vec()), |file| request::read(process, file)));
        let format = format.transpose()?;
        self.header_file =
            self.settings.text("dump-header").map(|name| self.create(name, &OpenOptions::WRITE)).transpose()?;
        self.jar = (self.settings.has("cookie") || self.settings.has("cookie-jar")).then(Jar::default);
        for file in self.settings.all("cookie").filter(|cookie| !cookie.contains(&b'=')) {
            // As with curl, a jar that does not exist yet is empty.
            self.jar.get_or_insert_default().load(&request::read(process, file).unwrap_or_default());
        }

        let mut status = 0;
        for index in 0..self.settings.urls.len() {
            process.check()?;
            let mut record = Record::default();
            let request = content.request(process, &self.settings, index);
            let fault = request.and_then(|request| self.transfer_with_retries(&request, index, &mut record)).err();
            status = fault.as_ref().map_or(0, |fault| fault.code);
            fault.iter().for_each(|fault| self.complain(fault));
            if let Some(format) = &format {
                write_out::print(process, format, &record, self.settings.urls[index], fault.as_ref())?;
            }
            if status != 0 && self.settings.has("fail-early") {
                break;
            }
        }
        if let (Some(name), Some(jar)) = (self.settings.text("cookie-jar"), &self.jar) {
            self.create(name, &OpenOptions::WRITE)?.write_all(jar.save().as_bytes())?;
        }
        Ok(status)
    }

    fn transfer_with_retries(&mut self, request: &Request, index: usize, record: &mut Record) -> Result<(), Fault> {
        let (began, mut backoff, mut left) = (Instant::now(), Duration::from_secs(1), self.settings.retries);
        loop {
            *record = Record::default();
            let attempt_began = Instant::now();
            let result = self.transfer(request.clone(), index, record);
            record.total = attempt_began.elapsed();
            let status = record.response.as_ref().map_or(0, |response| response.status);
            let is_transient = match result.as_ref().map_err(|fault| fault.code) {
                Err(6 | 28) => true,
                Err(7) if self.settings.has("retry-connrefused") => true,
                Err(_) if self.settings.has("retry-all-errors") => true,
                _ => matches!(status, 408 | 429 | 500 | 502..=504),
            };
            if !is_transient || left == 0 || self.settings.retry_max_time.is_some_and(|limit| began.elapsed() >= limit)
            {
                return result;
            }
            if let Err(fault) = &result {
                self.complain(fault);
            }
            let asked = record
                .response
                .as_ref()
                .and_then(|response| response.header("retry-after")?.to_str().ok()?.parse().ok());
            let delay = asked.map(Duration::from_secs).or(self.settings.retry_delay).unwrap_or(backoff);
            if !self.settings.has("silent") {
                let warning = format!("Warning: Will retry in {} seconds. {left} retries left.\n", delay.as_secs());
                self.process.write(2, warning.as_bytes())?;
            }
            self.process.sleep(delay)?;
            (backoff, left) = ((backoff * 2).min(Duration::from_secs(600)), left - 1);
        }
    }

    /// A file to write to, or standard output for `-`.
    fn create(&self, name: &[u8], options: &OpenOptions) -> Result<Stream, Fault> {
        let opened = if name == b"-" { self.process.stream(1) } else { self.process.open(name, options) };
        opened.map_err(|errno| Fault::new(23, format_args!("Failed to open the file {}: {errno}", name.as_bstr())))
    }

    fn complain(&self, fault: &Fault) {
        if !self.settings.has("silent") || self.settings.has("show-error") {
            self.process.warn(format_args!("({}) {}", fault.code, fault.message));
        }
    }
}
