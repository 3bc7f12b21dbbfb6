//! git's smart HTTP protocol, in its first version, under the sandbox's network policy.

use gix_packetline::blocking_io::encode;
use gix_packetline::decode::{self, Stream};
use sunaba_net::{Body, Client, Request, Response};
use sunaba_process::{OpenOptions, Process};

use super::{Advertisement, Connection, Depth, Update, anonymous};
use crate::prelude::*;

/// How many of our latest commits the server is told of, besides the tips of our refs.
const HAVES: usize = 256;

pub struct Http {
    process: Rc<Process>,
    url: String,
    service: &'static str,
    headers: Vec<(String, Vec<u8>)>,
    is_insecure: bool,
    capabilities: Vec<String>,
    /// Where the history of the server itself is cut.
    shallow: Vec<Id>,
}

fn packet(out: &mut Vec<u8>, line: &[u8]) -> Result {
    encode::text_to_write(line, out).map(drop).map_err(|_| fatal!("protocol error: impossibly long line"))
}

/// A reply, read a packet at a time.
struct Packets<'a> {
    process: &'a Process,
    response: Option<Response>,
    buffer: Vec<u8>,
    /// How much of the buffer has been read.
    taken: usize,
}

impl Packets<'_> {
    fn receive_more(&mut self) -> Result {
        let chunk =
            self.response.as_mut().map(|response| self.process.task().block_on(response.chunk())).transpose()?;
        let chunk = chunk.transpose().map_err(|error| fatal!(error.message))?.flatten();
        self.buffer.drain(..std::mem::take(&mut self.taken));
        self.buffer.extend_from_slice(&chunk.ok_or_else(|| fatal!("the remote end hung up unexpectedly"))?);
        Ok(())
    }

    /// Nothing at the end of a section.
    fn next(&mut self) -> Result<Option<Vec<u8>>> {
        loop {
            let rest = &self.buffer[self.taken..];
            match decode::streaming(rest) {
                Ok(Stream::Incomplete { .. }) => self.receive_more()?,
                Ok(Stream::Complete { line, bytes_consumed }) => {
                    if let Some(error) = line.check_error() {
                        die!("remote error: ", chomp(error.0));
                    }
                    self.taken += bytes_consumed;
                    return Ok(line.as_slice().map(<[u8]>::to_vec));
                }
                // Servers should send no empty packet, but git lets them.
                Err(_) if rest.starts_with(b"0004") => self.taken += 4,
                Err(_) => die!("protocol error: bad line length character: ", rest.get(..4)),
            }
        }
    }

    /// Gives `data` what comes on the first band, and shows the server's messages.
    fn bands(&mut self, repo: &Repo, mut data: impl FnMut(&[u8]) -> Result) -> Result {
        while let Some(line) = self.next()? {
            match &line[..] {
                [1, rest @ ..] => data(rest)?,
                [2, text @ ..] => text
                    .lines()
                    .for_each(|line| tell!(repo, "remote: ", line, (!line.is_empty()).then_some("        "))),
                [3, text @ ..] => die!("remote error: ", chomp(text)),
                _ if line.starts_with(b"ACK ") || line.starts_with(b"NAK") => {}
                _ => die!("protocol error: bad band"),
            }
        }
        Ok(())
    }
}

impl Http {
    pub fn new(repo: &Repo, url: &str, pushes: bool) -> Self {
        let (config, mut headers) = (repo.config(), vec![("User-Agent".to_owned(), cat!("git/2.47.3"))]);
        let applies = |scope: &str| {
            scope.is_empty()
                || format!("{}/", anonymous(url)).starts_with(&format!("{}/", scope[1..].trim_end_matches('/')))
        };
        for setting in config.settings.iter().filter(|setting| {
            setting.key.strip_prefix("http").and_then(|key| key.strip_suffix(".extraheader")).is_some_and(applies)
        }) {
            headers.extend(
                setting.bytes().split_once_str(":").map(|(name, value)| (string(name), value.trim_ascii().to_vec())),
            );
        }
        let is_insecure = config.is_off("http.sslverify") || repo.env("GIT_SSL_NO_VERIFY").is_some();
        let service = if pushes { "git-receive-pack" } else { "git-upload-pack" };
        Self {
            process: repo.process.clone(),
            url: url.trim_end_matches('/').to_owned(),
            service,
            headers,
            is_insecure,
            capabilities: Vec::new(),
            shallow: Vec::new(),
        }
    }

    fn request(&self, body: Option<Body>) -> Result<Response> {
        let (service, shown) = (self.service, anonymous(&self.url));
        let unreachable = |why: &dyn crate::text::Put| fatal!("unable to access '", shown, "/': ", why);
        let (method, address) = if body.is_some() {
            ("POST", format!("{}/{service}", self.url))
        } else {
            ("GET", format!("{}/info/refs?service={service}", self.url))
        };
        let mut request = Request::new(method, &address).map_err(|error| unreachable(&error.message))?;
        request.headers.clone_from(&self.headers);
        if body.is_some() {
            request.default_header("Content-Type", format!("application/x-{service}-request"));
            request.default_header("Accept", format!("application/x-{service}-result"));
        }
        (request.body, request.insecure) = (body, self.is_insecure);
        let response = self
            .process
            .task()
            .block_on(Client::of(&self.process).send_following(request, 20))?
            .map_err(|error| unreachable(&error.message))?;
        match response.status {
            200 => Ok(response),
            401 => die!("Authentication failed for '", shown, "/'"),
            404 => die!("repository '", shown, "/' not found"),
            status => Err(unreachable(&cat!("The requested URL returned error: ", u32::from(status)))),
        }
    }

    fn packets(&self, response: Option<Response>) -> Packets<'_> {
        Packets { process: &self.process, response, buffer: Vec::new(), taken: 0 }
    }

    /// Those of `wanted` that the server offers, each after a space. It must offer the side band.
    fn agreed(&self, wanted: &[&str]) -> Result<String> {
        if !self.capabilities.iter().any(|offered| offered == "side-band-64k") {
            die!("a server without side-band-64k is not supported here");
        }
        Ok(wanted
            .iter()
            .filter(|name| self.capabilities.iter().any(|offered| offered == *name))
            .map(|name| format!(" {name}"))
            .collect::<String>()
            + " side-band-64k")
    }
}

impl Connection for Http {
    fn advertisement(&mut self) -> Result<Advertisement> {
        let response = self.request(None)?;
        if !response
            .header("content-type")
            .is_some_and(|kind| kind.starts_with(&cat!("application/x-", self.service, "-advertisement")))
        {
            die!(
                "'",
                anonymous(&self.url),
                "/' is not a git repository, or speaks only the dumb protocol, which is not supported here"
            );
        }
        if let Some((base, _)) =
            response.url.as_str().rsplit_once("/info/refs?").filter(|found| anonymous(found.0) != anonymous(&self.url))
        {
            // Headers that were meant for one server do not follow a redirect to another.
            if sunaba_net::Url::parse(&self.url).is_ok_and(|url| url.origin() != response.url.origin()) {
                self.headers.truncate(1);
            }
            self.url = base.to_owned();
        }
        let (mut packets, mut found, mut capabilities) =
            (self.packets(Some(response)), Advertisement::default(), Vec::new());
        let mut shallow = Vec::new();
        while packets.next()?.is_some() {}
        while let Some(line) = packets.next()? {
            let (line, offered) = chomp(&line).split_once_str("\0").unwrap_or((chomp(&line), b""));
            capabilities.extend(fields(offered).map(string));
            shallow.extend(line.strip_prefix(b"shallow ").and_then(Id::parse));
            let parsed = line.split_once_str(" ").and_then(|(id, name)| Some((string(name), Id::parse(id)?)));
            found.refs.extend(parsed.filter(|(name, id)| !id.is_null() && is_ref_name(name.trim_end_matches("^{}"))));
        }
        if let Some(format) =
            capabilities.iter().find_map(|word| word.strip_prefix("object-format=")).filter(|&format| format != "sha1")
        {
            die!("the object format '", format, "' is not supported here");
        }
        found.head = capabilities.iter().find_map(|word| word.strip_prefix("symref=HEAD:")).map(str::to_owned);
        (self.capabilities, self.shallow) = (capabilities, shallow);
        Ok(found)
    }

    fn fetch(&mut self, repo: &Repo, wants: &[Id], depth: Depth) -> Result {
        let relative = if matches!(depth, Depth::Deeper(_)) { "deepen-relative" } else { "" };
        let (mut text, agreed) =
            (Vec::new(), self.agreed(&["multi_ack_detailed", "ofs-delta", "no-progress", "include-tag", relative])?);
        wants
            .iter()
            .enumerate()
            .try_for_each(|(at, id)| packet(&mut text, &cat!("want ", id, (at == 0).then_some(&agreed))))?;
        repo.shallow()?.iter().try_for_each(|id| packet(&mut text, &cat!("shallow ", id)))?;
        if let Depth::FromTips(count) | Depth::Deeper(count) = depth {
            packet(&mut text, &cat!("deepen ", count.min(0x7fff_ffff)))?;
        }
        text.extend(b"0000");
        let tips = repo.tips()?;
        let latest = crate::history::walk::Walk::new(repo, &crate::history::selection::Selection::between(&[], &tips))?
            .take(HAVES)
            .collect::<Result<BTreeSet<_>>>()?;
        latest.union(&tips.into_iter().collect()).try_for_each(|id| packet(&mut text, &cat!("have ", id)))?;
        packet(&mut text, b"done")?;

        let (mut body, mut cut, mut opened) = (Body::default(), Vec::new(), Vec::new());
        body.push(text);
        let mut packets = self.packets(Some(self.request(Some(body))?));
        loop {
            match packets.next()?.as_deref().map(|line| chomp(line).split_once_str(" ").unwrap_or((b"", b""))) {
                Some((b"shallow", id)) => cut.extend(Id::parse(id)),
                Some((b"unshallow", id)) => opened.extend(Id::parse(id)),
                Some(_) => break,
                None => {}
            }
        }
        let (draft, stream) = repo.pack_draft()?;
        packets.bands(repo, |data| Ok(stream.write_all(data)?))?;
        stream.handle().sync()?;
        drop(stream);
        repo.take_pack(draft)?;
        for &id in &self.shallow {
            if repo.store.has(id)?
                && !repo.node(id)?.parents.iter().all(|&parent| repo.store.has(parent).unwrap_or(false))
            {
                cut.push(id);
            }
        }
        repo.update_shallow(&cut, &opened)
    }

    fn push(&mut self, repo: &Repo, updates: &mut [Update], known: &[Id], args: &Args) -> Result {
        let wanted = [
            "report-status",
            if args.has("atomic") { "atomic" } else { "" },
            if args.has("push-option") { "push-options" } else { "" },
        ];
        let (mut text, mut body, agreed) = (Vec::new(), Body::default(), cat!("\0", self.agreed(&wanted)?));
        if let Some(missing) = wanted.iter().find(|name| !agreed.contains_str(name)) {
            die!("the receiving end does not support ", missing);
        }
        repo.shallow()?.iter().try_for_each(|id| packet(&mut text, &cat!("shallow ", id)))?;
        updates.iter().enumerate().try_for_each(|(at, update)| {
            packet(&mut text, &cat!(update.old, " ", update.new, " ", update.name, (at == 0).then_some(&agreed)))
        })?;
        text.extend(b"0000");
        args.values("push-option").iter().try_for_each(|option| packet(&mut text, option))?;
        body.push(cat!(text, args.has("push-option").then_some("0000")));
        let wants: Vec<Id> = updates.iter().map(|update| update.new).filter(|id| !id.is_null()).collect();
        let pack = repo.scratch_file(b"")?;
        if !wants.is_empty() {
            let stream = repo.process.open(&pack.path, &OpenOptions::READ_WRITE)?;
            repo.write_pack(repo.missing_objects(&wants, known)?, &stream)?;
            body.push_file(stream.handle().clone(), stream.metadata()?.size);
        }
        let mut report = self.packets(None);
        self.packets(Some(self.request(Some(body))?)).bands(repo, |data| {
            report.buffer.extend(data);
            Ok(())
        })?;
        updates.iter_mut().for_each(|update| update.refusal = Some("remote failed to report status".to_owned()));
        while let Some(line) = report.next()? {
            match string(chomp(&line)).splitn(3, ' ').collect::<Vec<_>>()[..] {
                ["unpack", "ok"] => {}
                ["unpack", ..] => tell!(repo, "error: remote unpack failed: ", chomp(&line[7..])),
                [verdict, name, ref why @ ..] => updates
                    .iter_mut()
                    .filter(|update| update.name == name)
                    .for_each(|update| update.refusal = (verdict != "ok").then(|| why.concat())),
                _ => {}
            }
        }
        Ok(())
    }
}
