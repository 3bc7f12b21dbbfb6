//! `archive`.

use std::io::Write;

use flate2::write::{DeflateEncoder, GzEncoder};
use flate2::{Compression, Crc};
use sunaba_text::time;

use crate::history::pretty::{Pretty, Shown};
use crate::prelude::*;
use crate::work::attributes::State;

pub const COMMANDS: &[Builtin] = &[Builtin {
    name: "archive",
    summary: "Write the files of a tree as tar or zip",
    usage: "archive [--format=<format>] [--prefix=<prefix>] [-o <file>] [<options>] <tree> [<path>...]\narchive --list",
    needs: Needs::Repository,
    options: &["# format= prefix= o|output= worktree-attributes v|verbose l|list mtime="],
    run,
}];

struct Archive<'a> {
    out: &'a mut dyn Write,
    written: u64,
    time: i64,
    level: Compression,
    /// For a zip, its directory and the number of entries there.
    directory: Option<(Vec<u8>, usize)>,
}

impl Archive<'_> {
    fn write(&mut self, data: &[u8]) -> Result {
        self.written += data.len() as u64;
        Ok(self.out.write_all(data)?)
    }

    fn pad(&mut self, unit: u64) -> Result {
        self.write(&vec![0; (self.written.next_multiple_of(unit) - self.written) as usize])
    }

    fn tar_record(&mut self, name: &[u8], kind: u8, mode: u32, link: &[u8], data: &[u8]) -> Result {
        let mut header = [0; 512];
        // Mode, owner, group, size and time, then the checksum's field, which counts as spaces while the sum is taken.
        let numbers = format!(
            "{mode:07o}\x000000000\x000000000\0{:011o}\0{:011o}\0        ",
            data.len(),
            self.time.clamp(0, 0o77_777_777_777)
        );
        let fields: [(usize, &[u8]); 8] = [
            (0, &name[..name.len().min(100)]),
            (100, numbers.as_bytes()),
            (156, &[kind]),
            (157, &link[..link.len().min(100)]),
            (257, b"ustar\x0000root"),
            (297, b"root"),
            (329, b"0000000"),
            (337, b"0000000"),
        ];
        fields.iter().for_each(|(at, field)| header[*at..at + field.len()].copy_from_slice(field));
        let sum: u32 = header.iter().map(|&byte| u32::from(byte)).sum();
        header[148..156].copy_from_slice(format!("{sum:07o}\0").as_bytes());
        self.write(&header)?;
        self.write(data)?;
        self.pad(512)
    }

    /// A record that gives the next one, or with kind `g` all, a value that its header cannot hold.
    fn pax(&mut self, name: &[u8], kind: u8, key: &str, value: &[u8]) -> Result {
        // A record starts with its own length, those digits included, and adding them may add one more digit.
        let rest = key.len() + value.len() + 3;
        self.tar_record(
            name,
            kind,
            0o666,
            b"",
            &cat!(rest + (rest + rest.to_string().len()).to_string().len(), " ", key, "=", value, "\n"),
        )
    }

    fn zip_entry(&mut self, name: &[u8], mode: Mode, data: &[u8]) -> Result {
        let (mut encoder, mut crc) = (DeflateEncoder::new(Vec::new(), self.level), Crc::new());
        encoder.write_all(data)?;
        crc.update(data);
        let packed = Some(encoder.finish()?).filter(|packed| packed.len() < data.len() && mode.is_regular());
        // A zip cannot hold a date before 1980.
        let (body, at) = (
            packed.as_deref().unwrap_or(data),
            time::jiff::tz::TimeZone::UTC.to_datetime(time::timestamp(self.time.max(315_532_800), 0)),
        );
        let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
        let stamp = [
            (at.year() - 1980, 25),
            (at.month().into(), 21),
            (at.day().into(), 16),
            (at.hour().into(), 11),
            (at.minute().into(), 5),
            ((at.second() / 2).into(), 0),
        ];
        let stamp = stamp.iter().map(|&(value, shift): &(i16, u32)| (value as u32) << shift).sum();
        // Two 16-bit fields in one word: the flag for a UTF-8 name, and above it method 8, deflate.
        let (flags, offset) =
            (u32::from(!name.is_ascii()) << 11 | u32::from(packed.is_some()) << 19, self.written as u32);
        let shared =
            cat!("\x0a\0", words(&[flags, stamp, crc.sum(), body.len() as u32, data.len() as u32, name.len() as u32]));
        self.write(&cat!("PK\x03\x04", shared, name))?;
        self.write(body)?;
        let attributes = match mode {
            Mode::Tree | Mode::Submodule => 0o040_755 << 16 | 16,
            Mode::Link => 0o120_777 << 16,
            _ => (mode as u32) << 16,
        };
        let (directory, count) = self.directory.get_or_insert_default();
        put!(*directory, "PK\x01\x02\x17\x03", shared, "\0\0\0\0\0\0", words(&[attributes, offset]), name);
        *count += 1;
        if *count >= 0xffff || self.written >= u32::MAX.into() {
            Err(fatal!("a zip this large is not supported here: use --format=tar.gz"))
        } else {
            Ok(())
        }
    }

    fn add(&mut self, name: &[u8], mode: Mode, data: &[u8]) -> Result {
        if self.directory.is_some() {
            return self.zip_entry(name, mode, data);
        }
        let link = if mode == Mode::Link { data } else { b"" };
        [("path", name), ("linkpath", link)]
            .iter()
            .filter(|long| long.1.len() > 100)
            .try_for_each(|(key, value)| self.pax(b"paxheader", b'x', key, value))?;
        match mode {
            Mode::Tree | Mode::Submodule => self.tar_record(name, b'5', 0o775, b"", b""),
            Mode::Link => self.tar_record(name, b'2', 0o777, link, b""),
            _ => self.tar_record(name, b'0', if mode == Mode::Executable { 0o775 } else { 0o664 }, b"", data),
        }
    }

    fn finish(&mut self, commit: Option<Id>) -> Result {
        let Some((directory, count)) = self.directory.take() else {
            // A tar ends with two empty blocks, and is padded to a whole record of twenty.
            return self.write(&[0; 1024]).and_then(|()| self.pad(10240));
        };
        let (count, comment) = ((count as u16).to_le_bytes(), cat!(commit));
        let sizes = [(directory.len() as u32).to_le_bytes(), (self.written as u32).to_le_bytes()].concat();
        self.write(&cat!(
            directory,
            "PK\x05\x06\0\0\0\0",
            count[..],
            count[..],
            sizes,
            (comment.len() as u16).to_le_bytes()[..],
            comment
        ))
    }
}

/// Fills in each `$Format:…$`.
fn substitute(repo: &Repo, commit: Id, mut data: &[u8]) -> Result<Vec<u8>> {
    let (mut out, shown) = (Vec::new(), Shown::new(repo.commit(commit)?));
    while let Some((before, (format, after))) =
        data.split_once_str("$Format:").and_then(|(before, rest)| Some((before, rest.split_once_str("$")?)))
    {
        put!(out, before, crate::history::format::expand(repo, &Pretty::default(), &shown, format)?);
        data = after;
    }
    Ok(cat!(out, data))
}

fn write_files(
    repo: &Repo,
    args: &Args,
    archive: &mut Archive,
    files: &[(Vec<u8>, Version)],
    commit: Option<Id>,
) -> Result {
    let (prefix, mut previous) = (args.value("prefix").unwrap_or_default(), &b""[..]);
    // Where `git get-tar-commit-id` looks for the commit. A zip has it in its closing comment instead.
    if let Some(id) = commit.filter(|_| archive.directory.is_none()) {
        archive.pax(b"pax_global_header", b'g', "comment", &cat!(id))?;
    }
    let mut add = |name: Vec<u8>, mode, data: &[u8]| {
        repo.report(&cat!(args.has("verbose").then(|| cat!(name, "\n"))));
        archive.add(&name, mode, data)
    };
    prefix.ends_with(b"/").then(|| add(prefix.to_vec(), Mode::Tree, b"")).transpose()?;
    let has = |path: &[u8], name| Ok::<_, Error>(*repo.attributes_of(path)?.get(name) == State::Set);
    for (full, version) in files {
        if ancestors(full)
            .map(|above| &full[..=above.len()])
            .chain([&full[..]])
            .try_fold(false, |found, path| Ok::<_, Error>(found || has(path, "export-ignore")?))?
        {
            continue;
        }
        let path = &full[repo.prefix.len()..];
        ancestors(path)
            .filter(|above| !is_below(previous, above))
            .try_for_each(|above| add(cat!(prefix, above, "/"), Mode::Tree, b""))?;
        previous = path;
        let mut data = if version.mode == Mode::Submodule { Rc::default() } else { repo.store.blob(version.id)? };
        if version.mode.is_regular() {
            data = repo.to_working(full, data)?;
        }
        if let Some(id) = commit.filter(|_| version.mode.is_regular() && has(full, "export-subst").unwrap_or(false)) {
            data = Rc::new(substitute(repo, id, &data)?);
        }
        add(cat!(prefix, path, (version.mode == Mode::Submodule).then_some("/")), version.mode, &data)?;
    }
    archive.finish(commit)
}

fn run(repo: &Repo, args: &Args) -> Result<u8> {
    const FORMATS: [&str; 4] = ["tar", "tgz", "tar.gz", "zip"];
    if args.has("list") {
        return repo.print(&cat!(FORMATS.join("\n"), "\n")).map(|()| 0);
    }
    let [name, ref words @ ..] = args.operands()[..] else { return Err(args.misuse(b"a tree is needed")) };
    let output = args.value("output").unwrap_or(b"-");
    let format = args.text("format").unwrap_or_else(|| {
        FORMATS.into_iter().find(|format| output.ends_with(&cat!(".", format))).unwrap_or("tar").to_owned()
    });
    if !FORMATS.contains(&&*format) {
        die!("Unknown archive format '", format, "'");
    }
    let tree = repo.resolve_as(name, Kind::Tree)?.ok_or_else(|| fatal!("not a valid object name: ", name))?;
    let (commit, paths, mut files) =
        (repo.resolve_commit(name)?, repo.pathspec_or_here(words)?, repo.list_tree(tree, &Pathspec::default())?);
    if !args.has("worktree-attributes") {
        repo.attributes.only_assumed.set(true);
        files.iter().try_for_each(|(path, version)| repo.assume_attributes(path, *version))?;
    }
    files.retain(|file| paths.matches(&file.0) && file.0.starts_with(&repo.prefix));
    if let Some(pattern) = paths.unmatched(files.iter().map(|file| &file.0[..])).first() {
        die!("pathspec '", pattern.original, "' did not match any files");
    }
    let time = args
        .value("mtime")
        .map(|date| repo.approximate_date(date))
        .or(commit.map(|id| repo.node(id)).transpose()?.map(|node| node.time))
        .unwrap_or(repo.started);
    let level = Compression::new(args.number("#")?.unwrap_or(6).min(9));
    repo.write_output(output, |stream| {
        let mut out = std::io::BufWriter::with_capacity(64 << 10, stream);
        let write = |out: &mut dyn Write| {
            write_files(
                repo,
                args,
                &mut Archive { out, written: 0, time, level, directory: (format == "zip").then(Default::default) },
                &files,
                commit,
            )
        };
        if format.ends_with("gz") {
            let mut encoder = GzEncoder::new(&mut out, level);
            write(&mut encoder)?;
            encoder.finish()?;
        } else {
            write(&mut out)?;
        }
        Ok(out.flush()?)
    })?;
    Ok(0)
}
