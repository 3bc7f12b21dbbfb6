//! One attempt at one URL: redirects, headers, and the body's way to its file.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use flate2::write::{MultiGzDecoder, ZlibDecoder};
use sunaba_process::{Errno, OpenOptions, Stream};
use sunaba_vfs::path;

use super::write_out::Record;
use super::{Fault, Session};
use crate::client::too_many_redirects;
use crate::transfer::{after, head_lines, last_segment, suggested_name, wait};
use crate::{Request, Response};

/// The client does not tell when it has connected, so `--connect-timeout` also has to cover the server's answer.
const ANSWER_ALLOWANCE: Duration = Duration::from_secs(30);

impl Session<'_> {
    pub(super) fn transfer(&mut self, mut request: Request, index: usize, record: &mut Record) -> Result<(), Fault> {
        let (began, deadline) = (Instant::now(), after(self.settings.max_time));
        let (mut file, from_url) = self.output_name(&request, index)?;
        let offset = self.resume_offset(file.as_deref())?;
        if offset > 0 {
            request.default_header("Range", format!("bytes={offset}-"));
        }
        let mut heads = Vec::new();
        let followed = self.follow(request, deadline, &mut heads, record);
        (record.first_byte, record.header_bytes) = (began.elapsed(), heads.len());
        if let Some(header_file) = &self.header_file {
            header_file.write_all(&heads)?;
        }
        let response = record.response.insert(followed?);

        let error = (response.status >= 400 && (offset == 0 || response.status != 416))
            .then(|| Fault::new(22, format_args!("The requested URL returned error: {}", response.status)));
        let shows_heads = self.settings.has("include") || self.settings.has("head");
        let skips_body = (error.is_some() && self.settings.has("fail")) || (offset > 0 && response.status == 416);
        if offset > 0 && response.status == 200 {
            return Err(Fault::new(33, "HTTP server doesn't seem to support byte ranges. Cannot resume."));
        }
        if shows_heads || !skips_body {
            let suggested = suggested_name(response).filter(|_| from_url && self.settings.has("remote-header-name"));
            let options = match (&suggested, offset) {
                (Some(_), _) => OpenOptions::CREATE_NEW,
                (None, 0) => OpenOptions::WRITE,
                (None, _) => OpenOptions::APPEND,
            };
            file = suggested.map(|name| self.in_output_directory(&name)).or(file);
            let output = self.open_output(file.as_deref(), &options)?;
            record.file = file;
            if shows_heads {
                output.write_all(&heads)?;
            }
            if !skips_body {
                self.copy_body(response, output, deadline, &mut record.body_bytes)?;
            }
        }
        error.filter(|_| self.settings.has("fail") || self.settings.has("fail-with-body")).map_or(Ok(()), Err)
    }

    /// The file for the `index`th URL, if it has one, and whether it is named after the URL.
    fn output_name(&self, request: &Request, index: usize) -> Result<(Option<Vec<u8>>, bool), Fault> {
        let mut outputs =
            self.settings.args.options.iter().filter(|option| matches!(option.name, "output" | "remote-name"));
        match outputs.nth(index).map(|option| option.value) {
            Some(Some(b"-")) => Ok((None, false)),
            Some(Some(name)) => Ok((Some(self.in_output_directory(name)), false)),
            None if !self.settings.has("remote-name-all") => Ok((None, false)),
            _ => match last_segment(&request.url) {
                "" => Err(Fault::new(23, "Remote file name has no length")),
                name => Ok((Some(self.in_output_directory(name.as_bytes())), true)),
            },
        }
    }

    fn in_output_directory(&self, name: &[u8]) -> Vec<u8> {
        path::join(self.settings.text("output-dir").unwrap_or_default(), name)
    }

    fn resume_offset(&self, file: Option<&[u8]>) -> Result<u64, Fault> {
        match self.settings.args.last("continue-at") {
            None => Ok(0),
            Some(option) if option.bytes() != b"-" => option.parse("offset").map_err(|failure| Fault::new(2, failure)),
            Some(_) => Ok(file.and_then(|file| self.process.fs().metadata(file).ok()).map_or(0, |file| file.size)),
        }
    }

    fn open_output(&self, file: Option<&[u8]>, options: &OpenOptions) -> Result<Stream, Fault> {
        if let Some(file) = file.filter(|_| self.settings.has("create-dirs")) {
            self.process.fs().create_dir_all(path::dirname(file))?;
        }
        self.create(file.unwrap_or(b"-"), options)
    }

    /// Sends `request` and those that it is redirected to, gathering the head of each response.
    fn follow(
        &mut self,
        mut request: Request,
        deadline: Option<Instant>,
        heads: &mut Vec<u8>,
        record: &mut Record,
    ) -> Result<Response, Fault> {
        loop {
            let sent = record.request.insert(request.clone());
            if self.settings.has("proto") && sent.url.scheme() != "https" {
                return Err(Fault::new(1, format_args!("Protocol \"{}\" disabled", sent.url.scheme())));
            }
            self.jar.iter().for_each(|jar| jar.apply(sent));
            self.trace(b"> ", || request_lines(sent))?;
            let answer_by = after(self.settings.connect_timeout.map(|limit| limit.saturating_add(ANSWER_ALLOWANCE)));
            let response = wait(self.process, deadline.into_iter().chain(answer_by).min(), self.client.send(sent))?;
            self.trace(b"< ", || head_lines(&response))?;
            heads.extend(head_lines(&response).join(&b"\r\n"[..]).iter().chain(b"\r\n\r\n"));
            self.jar.iter_mut().for_each(|jar| jar.learn(&response));

            let next = if self.settings.has("location") { request.redirected(&response)? } else { None };
            let Some(next) = next else { return Ok(response) };
            if record.redirects == self.settings.max_redirects {
                record.response = Some(response);
                return Err(too_many_redirects(record.redirects).into());
            }
            record.redirects += 1;
            // A method given with -X holds for every request.
            request = if self.settings.has("request") { Request { method: request.method, ..next } } else { next };
        }
    }

    fn trace(&self, mark: &[u8], lines: impl FnOnce() -> Vec<Vec<u8>>) -> Result<(), Errno> {
        if !self.settings.has("verbose") {
            return Ok(());
        }
        lines().iter().chain([&Vec::new()]).try_for_each(|line| self.process.write(2, &[mark, line, b"\r\n"].concat()))
    }

    fn copy_body(
        &self,
        response: &mut Response,
        output: Stream,
        deadline: Option<Instant>,
        size: &mut u64,
    ) -> Result<(), Fault> {
        let too_large = |size: u64| self.settings.max_size.is_some_and(|limit| size > limit);
        let encoding = response.header("content-encoding").filter(|_| self.settings.has("compressed"));
        let mut sink: Box<dyn Write> = match encoding.map(<[u8]>::to_ascii_lowercase).as_deref() {
            None | Some(b"identity") => Box::new(output),
            Some(b"gzip" | b"x-gzip") => Box::new(MultiGzDecoder::new(output)),
            Some(b"deflate") => Box::new(ZlibDecoder::new(output)),
            Some(other) => {
                return Err(Fault::new(61, format_args!("Unrecognized content encoding: {}", other.as_bstr())));
            }
        };
        let failed = |error: io::Error| Errno::inside(&error).map_or_else(|| Fault::new(61, error), Fault::from);
        let announced = response.inner.content_length().unwrap_or(0);
        while let Some(chunk) = wait(self.process, deadline, response.chunk())? {
            *size += chunk.len() as u64;
            if too_large(announced.max(*size)) {
                return Err(Fault::new(63, "Maximum file size exceeded"));
            }
            sink.write_all(&chunk).and_then(|()| sink.flush()).map_err(failed)?;
        }
        Ok(())
    }
}

fn request_lines(request: &Request) -> Vec<Vec<u8>> {
    use url::Position::{AfterPort, AfterQuery, BeforeHost, BeforePath};
    let url = &request.url;
    let start = [
        format!("{} {} HTTP/1.1", request.method, &url[BeforePath..AfterQuery]),
        format!("Host: {}", &url[BeforeHost..AfterPort]),
    ];
    let headers = request.headers.iter().map(|(name, value)| [name.as_bytes(), b": ", value].concat());
    start.into_iter().map(String::into_bytes).chain(headers).collect()
}
