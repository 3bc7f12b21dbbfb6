//! Makes the request that curl's options describe.

use bstr::ByteSlice;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use sunaba_process::{Errno, Process};
use sunaba_vfs::path;

use super::Fault;
use super::options::Settings;
use crate::transfer::{attach, basic_authorization, split_header, typed_request};
use crate::{Body, Request};

pub(super) const USER_AGENT: &str = "curl/7.88.1";
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

fn unreadable(name: &[u8]) -> impl Fn(Errno) -> Fault {
    move |errno| Fault::new(26, format_args!("Failed to open/read local data from {}: {errno}", name.as_bstr()))
}

pub(super) fn read(process: &Process, name: &[u8]) -> Result<Vec<u8>, Fault> {
    process.input(name).and_then(|mut input| input.read_all()).map_err(unreadable(name))
}

/// What is sent to every URL. It is read once, since it may come from standard input.
#[derive(Default)]
pub(super) struct Content {
    headers: Vec<(String, Vec<u8>)>,
    /// Default headers that `-H Name:` took away.
    removed: Vec<String>,
    query: Vec<Vec<u8>>,
    body: Option<(Body, String)>,
}

impl Content {
    pub fn new(process: &Process, settings: &Settings<'_>) -> Result<Self, Fault> {
        let mut content = Self::default();
        for header in settings.all("header") {
            let lines = header.strip_prefix(b"@").map_or_else(|| Ok(header.to_vec()), |file| read(process, file))?;
            lines.lines().filter(|line| !line.is_empty()).try_for_each(|line| content.add_header(line))?;
        }
        let (mut data, mut form) = (None::<Body>, Vec::new());
        for option in &settings.args.options {
            let (value, file) = (option.bytes(), option.bytes().strip_prefix(b"@"));
            let piece = match (option.name, file) {
                ("data", Some(file)) => {
                    read(process, file)?.into_iter().filter(|byte| !b"\r\n".contains(byte)).collect()
                }
                ("data-binary" | "json", Some(file)) if settings.has("get") => read(process, file)?,
                ("data-binary" | "json", Some(file)) => {
                    attach(process, next_piece(&mut data, option.name), file).map_err(unreadable(file))?;
                    continue;
                }
                ("data" | "data-raw" | "data-binary" | "json", _) => value.to_vec(),
                ("data-urlencode" | "url-query", _) => encode_field(process, value)?,
                ("form" | "form-string", _) => {
                    form.push((value, option.name == "form-string"));
                    continue;
                }
                _ => continue,
            };
            if settings.has("get") || option.name == "url-query" {
                content.query.push(piece);
            } else {
                next_piece(&mut data, option.name).push(piece);
            }
        }
        let kinds = [data.is_some(), !form.is_empty(), settings.has("upload-file"), settings.has("head")];
        if kinds.into_iter().filter(|&given| given).count() > 1 {
            return Err(Fault::new(2, "You can only select one of -d, -F, -T and -I"));
        }
        let kind = if settings.has("json") { "application/json" } else { "application/x-www-form-urlencoded" };
        content.body =
            if form.is_empty() { data.map(|data| (data, kind.to_owned())) } else { Some(multipart(process, &form)?) };
        Ok(content)
    }

    fn add_header(&mut self, line: &[u8]) -> Result<(), Fault> {
        match (split_header(line), line.strip_suffix(b";")) {
            (Some((name, value)), _) if value.is_empty() => self.removed.push(name),
            (Some(header), _) => self.headers.push(header),
            (None, Some(name)) => self.headers.push((name.to_str_lossy().into_owned(), Vec::new())),
            (None, None) => return Err(Fault::new(2, "a header must be given as 'Name: value'")),
        }
        Ok(())
    }

    /// The request for the `index`th URL.
    pub fn request(&self, process: &Process, settings: &Settings<'_>, index: usize) -> Result<Request, Fault> {
        let typed = settings.urls[index];
        if !settings.has("globoff") && looks_like_a_glob(typed) {
            return Err(Fault::new(3, "URL ranges and lists are not supported in this sandbox: use a loop, or -g"));
        }
        let mut request = typed_request(typed)?;
        (request.headers, request.insecure) = (self.headers.clone(), settings.has("insecure"));
        if !self.query.is_empty() {
            let parts = request
                .url
                .query()
                .map(Into::into)
                .into_iter()
                .chain(self.query.iter().map(|part| part.to_str_lossy()));
            let query = parts.collect::<Vec<_>>().join("&");
            request.url.set_query(Some(&query));
        }
        if let Some((body, kind)) = &self.body {
            (request.method, request.body) = ("POST".into(), Some(body.clone()));
            request.default_header("Content-Type", kind.as_str());
        } else if let Some(file) = settings.all("upload-file").nth(index) {
            attach(process, request.body.insert(Body::default()), file).map_err(unreadable(file))?;
            request.method = "PUT".into();
            if request.url.path().ends_with('/') && file != b"-" {
                let path = format!("{}{}", request.url.path(), percent_encode(path::basename(file), RESERVED));
                request.url.set_path(&path);
            }
        } else if settings.has("head") {
            request.method = "HEAD".into();
        }
        if let Some(method) = settings.text("request") {
            request.method = method.to_str_lossy().into_owned();
        }
        add_default_headers(&mut request, settings);
        request.headers.retain(|header| !self.removed.iter().any(|name| name.eq_ignore_ascii_case(&header.0)));
        Ok(request)
    }
}

fn add_default_headers(request: &mut Request, settings: &Settings<'_>) {
    let prefixed = |prefix: &str, name| settings.text(name).map(|value| [prefix.as_bytes(), value].concat());
    let basic =
        |user: &[u8]| basic_authorization(&[user, if user.contains(&b':') { b"" } else { b":" }].concat()).into();
    let cookies: Vec<_> = settings.all("cookie").filter(|cookie| cookie.contains(&b'=')).collect();
    let defaults = [
        ("Authorization", settings.text("user").map(basic).or_else(|| prefixed("Bearer ", "oauth2-bearer"))),
        ("Range", prefixed("bytes=", "range")),
        ("User-Agent", Some(settings.text("user-agent").unwrap_or(USER_AGENT.as_bytes()).to_vec())),
        ("Accept", Some(if settings.has("json") { "application/json" } else { "*/*" }.into())),
        ("Accept-Encoding", settings.has("compressed").then(|| "gzip".into())),
        ("Referer", prefixed("", "referer")),
        ("Cookie", Some(cookies.join(&b"; "[..]))),
    ];
    for (name, value) in defaults {
        if let Some(value) = value.filter(|value| !value.is_empty()) {
            request.default_header(name, value);
        }
    }
}

fn looks_like_a_glob(url: &[u8]) -> bool {
    let inside = |open, close| {
        url.split_str(open).skip(1).filter_map(move |rest| rest.split_once_str(close)).map(|parts| parts.0)
    };
    inside("{", "}").any(|list| list.contains(&b',')) || inside("[", "]").any(|range| range.contains(&b'-'))
}

/// The body, ready for another piece of data.
fn next_piece<'b>(data: &'b mut Option<Body>, option: &str) -> &'b mut Body {
    if let Some(body) = data.as_mut().filter(|_| option != "json") {
        body.push("&");
    }
    data.get_or_insert_default()
}

fn encode_field(process: &Process, field: &[u8]) -> Result<Vec<u8>, Fault> {
    let (name, value) = match (field.split_once_str("="), field.split_once_str("@")) {
        (Some((name, text)), _) => (name, text.to_vec()),
        (None, Some((name, file))) => (name, read(process, file)?),
        (None, None) => (&b""[..], field.to_vec()),
    };
    let value = percent_encode(&value, RESERVED).to_string().replace("%20", "+");
    Ok(if name.is_empty() { value.into() } else { [name, b"=", value.as_bytes()].concat() })
}

fn multipart(process: &Process, fields: &[(&[u8], bool)]) -> Result<(Body, String), Fault> {
    let boundary = format!("------------------------{:016x}", fastrand::u64(..));
    let quoted = |text: &[u8]| text.to_str_lossy().replace('"', "%22").replace('\r', "%0D").replace('\n', "%0A");
    let mut body = Body::default();
    for &(field, literal) in fields {
        let (name, value) =
            field.split_once_str("=").ok_or_else(|| Fault::new(2, "a form field must be given as NAME=VALUE"))?;
        let attribute =
            |key| value.split_once_str(key).filter(|_| !literal).and_then(|parts| parts.1.split_str(";").next());
        let end = [";type=", ";filename="].iter().filter(|_| !literal).filter_map(|key| value.find(key)).min();
        let content = &value[..end.unwrap_or(value.len())];
        let (source, is_upload) = match content {
            [sign @ (b'@' | b'<'), file @ ..] if !literal => {
                (Some(file.trim_with(|letter| letter == '"')), *sign == b'@')
            }
            _ => (None, false),
        };
        let filename = attribute(";filename=").or(source.filter(|_| is_upload).map(path::basename));
        body.push(format!("--{boundary}\r\nContent-Disposition: form-data; name=\"{}\"", quoted(name)));
        if let Some(filename) = filename {
            body.push(format!("; filename=\"{}\"", quoted(filename)));
        }
        if let Some(kind) = attribute(";type=").or(filename.map(media_type)) {
            body.push(format!("\r\nContent-Type: {}", quoted(kind)));
        }
        body.push("\r\n\r\n");
        match source {
            Some(file) => attach(process, &mut body, file).map_err(unreadable(file))?,
            None => body.push(content),
        }
        body.push("\r\n");
    }
    body.push(format!("--{boundary}--\r\n"));
    Ok((body, format!("multipart/form-data; boundary={boundary}")))
}

fn media_type(filename: &[u8]) -> &[u8] {
    match filename.to_ascii_lowercase().rsplit_str(".").next().unwrap_or_default() {
        b"gif" => b"image/gif",
        b"jpg" | b"jpeg" => b"image/jpeg",
        b"png" => b"image/png",
        b"svg" => b"image/svg+xml",
        b"txt" => b"text/plain",
        b"htm" | b"html" => b"text/html",
        b"pdf" => b"application/pdf",
        b"xml" => b"application/xml",
        _ => b"application/octet-stream",
    }
}
