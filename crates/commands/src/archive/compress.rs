//! `gzip`, `bzip2`, `xz` and `zstd`, which differ in little but their formats.

use std::cell::Cell;
use std::io::{self, SeekFrom, Write};

use bstr::ByteSlice;
use sunaba_process::{Command, Errno, Failure, OpenOptions, Opt, Outcome, Parsed, Process, Reader};
use sunaba_vfs::walk::{Event, Follow};
use sunaba_vfs::{Change, FileType, Metadata, Timestamp, path};

use super::codec::{Format, copy};
use crate::report::Context;

macro_rules! options {
    ($($own:expr),*) => {
        &[
            Opt::flag("c", "stdout|to-stdout", "write to standard output, and keep the files"),
            Opt::flag("d", "decompress|uncompress", "unpack"),
            Opt::flag("f", "force", "overwrite files; with -dc, pass other data through"),
            Opt::flag("k", "keep", "keep the input files"),
            Opt::flag("q", "quiet", "print no warnings"),
            Opt::flag("t", "test", "only check that the files unpack"),
            Opt::flag("v", "verbose", "name each file"),
            Opt::flag("0123456789", "", ""),
            Opt::flag("", "fast", "compress fastest, as -1"),
            Opt::flag("", "best", "compress most, as -9"),
            $($own),*
        ]
    };
}

const USAGE: &str = "[OPTION]... [FILE]...";
const OTHER_BYTES: &str = "The compressed bytes, and so their size, may differ from the real program's.";
const COMPRESS: Opt = Opt::flag("z", "compress", "compress, whatever the command's name");
const RECURSIVE: Opt = Opt::flag("r", "recursive", "do the files in directories");
const SUFFIX: Opt = Opt::value("S", "suffix", "SUFFIX", "use SUFFIX for compressed files");
const THREADS: Opt = Opt::value("T", "threads", "COUNT", "the most threads to use; one is");

pub(super) const GZIP: Command =
    Command::new("gzip", "Compress files to .gz.", USAGE, |process| run(process, Format::Gzip))
        .options(options![
            RECURSIVE,
            SUFFIX,
            Opt::flag("l", "list", "show sizes, packed and unpacked"),
            Opt::flag("n", "no-name", "record no name or time"),
            Opt::flag("N", "name", "unpack to the recorded name, with the recorded time")
        ])
        .differences(&[OTHER_BYTES, "-l counts every member of a file, and .Z files are not read."]);

pub(super) const BZIP2: Command =
    Command::new("bzip2", "Compress files to .bz2.", USAGE, |process| run(process, Format::Bzip2))
        .options(options![COMPRESS]);

pub(super) const XZ: Command = Command::new("xz", "Compress files to .xz.", USAGE, |process| run(process, Format::Xz))
    .options(options![COMPRESS, SUFFIX, THREADS, Opt::flag("e", "extreme", "")])
    .differences(&[
        OTHER_BYTES,
        "Levels above 6, and -e, compress as -6 does. There is no -l, filter option or .lzma format.",
    ]);

pub(super) const ZSTD: Command =
    Command::new("zstd", "Compress files to .zst.", USAGE, |process| run(process, Format::Zstd))
        .options(options![
            COMPRESS,
            RECURSIVE,
            THREADS,
            Opt::value("o", "", "FILE", "write to FILE"),
            Opt::flag("", "rm", "remove the input files")
        ])
        .differences(&[OTHER_BYTES, "There is no -l, dictionary, --long or --ultra, and no summary without -v."]);

/// gzip's and xz's status for a file that was passed over.
const WARNING: u8 = 2;

#[derive(PartialEq)]
enum Mode {
    Compress,
    Unpack,
    Test,
    List,
}

struct Job<'a> {
    process: &'a Process,
    args: &'a Parsed<'a>,
    format: Format,
    mode: Mode,
    level: Option<u32>,
    to_stdout: bool,
    force: bool,
    /// For `-l`: the sums of the sizes packed, unpacked, and (as gzip has it) packed less the last header.
    totals: Cell<[u64; 3]>,
}

fn run(process: &mut Process, format: Format) -> Outcome {
    let (args, name) = (process.parse_args()?, process.name());
    let prints = name.ends_with(b"cat");
    let mode = match () {
        () if args.has("list") => Mode::List,
        () if args.has("test") => Mode::Test,
        () if args.has("decompress") || (!args.has("compress") && (prints || name.contains_str("un"))) => Mode::Unpack,
        () => Mode::Compress,
    };
    if args.has("o") && args.operands.len() > 1 {
        return Err(Failure::usage("-o takes one input file"));
    }
    let (to_stdout, force) = (prints || args.has("stdout"), args.has("force") || name == b"zstdcat");
    let job = Job {
        process,
        args: &args,
        format,
        mode,
        level: level(&args, format),
        to_stdout,
        force,
        totals: Cell::default(),
    };
    if job.mode == Mode::List {
        writeln!(process.stdout(), "{:>19} {:>19}  ratio uncompressed_name", "compressed", "uncompressed")?;
    }
    let mut status = 0;
    for name in args.operands.iter().copied().chain(args.operands.is_empty().then_some(&b"-"[..])) {
        for name in job.files_at(name)? {
            let outcome = job.file(&name).or_else(|failure| job.complain(failure))?;
            status = if status == 1 || outcome == 0 { status } else { outcome };
        }
    }
    if job.mode == Mode::List && args.operands.len() > 1 {
        job.print_sizes(job.totals.get(), b"(totals)")?;
    }
    Ok(status)
}

/// For zstd, `-19` is one number.
fn level(args: &Parsed<'_>, format: Format) -> Option<u32> {
    let (mut level, mut after_digit) = (None, false);
    for option in &args.options {
        let digit = option.letter.and_then(|letter| char::from(letter).to_digit(10));
        level = match (digit, option.name) {
            (Some(digit), _) if after_digit && format == Format::Zstd => {
                level.map(|tens: u32| tens.min(9) * 10 + digit)
            }
            (Some(digit), _) => Some(digit),
            (_, "fast") => Some(1),
            (_, "best") => Some(9),
            _ => level,
        };
        after_digit = digit.is_some();
    }
    level
}

impl Job<'_> {
    fn complain(&self, failure: Failure) -> Outcome {
        self.process.check()?;
        let status = if let Failure::Message(_, Some(status)) = failure { status } else { 1 };
        if status != WARNING || self.format == Format::Bzip2 || !self.args.has("quiet") {
            // gunzip and zcat are scripts that run gzip, and so speak under its name.
            let name = if self.format == Format::Gzip { b"gzip" } else { self.process.name() };
            self.process.write(2, format!("{}: {failure}\n", name.as_bstr()).as_bytes())?;
        }
        Ok(status)
    }

    fn passed_over(&self, name: &[u8], why: impl std::fmt::Display) -> Failure {
        let status = if matches!(self.format, Format::Gzip | Format::Xz) { WARNING } else { 1 };
        Failure::with_status(status, format_args!("{}{why}", name.as_bstr()))
    }

    fn files_at(&self, name: &[u8]) -> Result<Vec<Vec<u8>>, Errno> {
        let fs = self.process.fs();
        if self.args.has("recursive") && fs.metadata(name).is_ok_and(|file| file.is_dir()) {
            let (mut walk, mut files) = (self.process.fs().walk(name, Follow::Root), Vec::new());
            while let Some(event) = walk.advance()? {
                let is_wanted = self.unpacked_name(walk.path()).is_some() != (self.mode == Mode::Compress);
                if event != Event::Leave && (event != Event::Visit || (walk.kind() == FileType::File && is_wanted)) {
                    files.push(walk.path().to_vec());
                }
            }
            return Ok(files);
        }
        let with_suffix = self.packed_name(name);
        let guesses = self.format == Format::Gzip && self.mode != Mode::Compress && fs.symlink_metadata(name).is_err();
        Ok(vec![if guesses && name != b"-" && self.unpacked_name(name).is_none() {
            with_suffix
        } else {
            name.to_vec()
        }])
    }

    fn packed_name(&self, name: &[u8]) -> Vec<u8> {
        [name, self.args.last("suffix").map_or(self.format.suffixes()[0].0.as_bytes(), |option| option.bytes())]
            .concat()
    }

    fn unpacked_name(&self, name: &[u8]) -> Option<Vec<u8>> {
        let own = self.args.last("suffix").map(|option| (option.bytes(), ""));
        let mut suffixes =
            own.into_iter().chain(self.format.suffixes().iter().map(|&(old, new)| (old.as_bytes(), new)));
        suffixes.find_map(|(old, new)| {
            let stem = name.strip_suffix(old).filter(|stem| !stem.is_empty() && !stem.ends_with(b"/"))?;
            Some([stem, new.as_bytes()].concat())
        })
    }

    fn file(&self, name: &[u8]) -> Outcome {
        let mut input = self.process.input(name).naming(name)?;
        let (source, is_stdin) = (input.stream().metadata()?, name == b"-");
        let shown = if is_stdin { b"stdin" } else { name };
        if source.is_dir() {
            return Err(self.passed_over(shown, " is a directory -- ignored"));
        }
        let origin = (!is_stdin && !self.args.has("no-name"))
            .then(|| (path::basename(name), u32::try_from(source.modified.seconds).unwrap_or(0)));
        let convert = |input: &mut Reader<'_>, output: &mut dyn Write| self.convert(input, output, shown, origin);
        let named = self.args.last("o").map(|option| option.bytes().to_vec());
        let status = match self.mode {
            Mode::List => return self.list(&mut input, name),
            Mode::Test => convert(&mut input, &mut io::sink())?,
            _ if named.is_none() && (self.to_stdout || is_stdin) => convert(&mut input, &mut self.process.stdout())?,
            _ => {
                let Some(target) = named.map_or_else(|| self.target_for(name, &source), |name| Ok(Some(name)))? else {
                    return Ok(0);
                };
                let (target, source) = self.as_recorded(&mut input, target, source)?;
                let status = self.write_file(&target, &source, |output| convert(&mut input, output))?;
                if !is_stdin && if self.format == Format::Zstd { self.args.has("rm") } else { !self.args.has("keep") } {
                    self.process.fs().remove_file(name).naming(name)?;
                }
                status
            }
        };
        if self.args.has("verbose") {
            self.process.write(2, &[shown, b":\t OK\n"].concat())?;
        }
        Ok(status)
    }

    /// For `gunzip -N`: the name and time in the header, in place of those given.
    fn as_recorded(
        &self,
        input: &mut Reader<'_>,
        target: Vec<u8>,
        source: Metadata,
    ) -> Result<(Vec<u8>, Metadata), Errno> {
        if !self.args.has("name") || self.mode != Mode::Unpack {
            return Ok((target, source));
        }
        let decoder = flate2::bufread::GzDecoder::new(input.fill()?);
        let Some(header) = decoder.header() else { return Ok((target, source)) };
        let name = header.filename().map(path::basename).filter(|name| !matches!(*name, b"" | b"." | b".." | b"/"));
        let recorded = Timestamp { seconds: header.mtime().into(), nanos: 0 };
        let modified = if header.mtime() == 0 { source.modified } else { recorded };
        Ok((
            name.map(|name| path::join(path::dirname(&target), name)).unwrap_or(target),
            Metadata { modified, ..source },
        ))
    }

    /// `None` for a file that gzip leaves alone without calling it a failure.
    fn target_for(&self, name: &[u8], source: &Metadata) -> Result<Option<Vec<u8>>, Failure> {
        if !self.force && self.process.fs().symlink_metadata(name)?.is_symlink() {
            return Err(Failure::new(format_args!("{}: {}", name.as_bstr(), Errno::ELOOP)));
        }
        if !source.is_file() {
            return Err(self.passed_over(name, " is not a directory or a regular file - ignored"));
        }
        match (self.mode == Mode::Compress, self.unpacked_name(name)) {
            (true, Some(_)) if !self.force && self.format != Format::Zstd => {
                let failure = self.passed_over(
                    name,
                    format_args!(" already has {} suffix -- unchanged", self.format.suffixes()[0].0),
                );
                if self.format == Format::Gzip { self.complain(failure).map(|_| None) } else { Err(failure) }
            }
            (true, _) => Ok(Some(self.packed_name(name))),
            (false, None) if self.format == Format::Bzip2 => Ok(Some([name, b".out"].concat())),
            (false, None) => Err(self.passed_over(name, ": unknown suffix -- ignored")),
            (false, unpacked) => Ok(unpacked),
        }
    }

    /// Makes `target` with the attributes of `source`, unless `fill` fails.
    fn write_file(&self, target: &[u8], source: &Metadata, fill: impl FnOnce(&mut dyn Write) -> Outcome) -> Outcome {
        let fs = self.process.fs();
        match fs.symlink_metadata(target) {
            Ok(old) if old.kind == FileType::CharDevice => {
                return fill(&mut self.process.open(target, &OpenOptions::WRITE)?);
            }
            Ok(old) if self.force && !old.is_same_file(source) => {}
            Ok(_) => {
                let status = if self.format == Format::Gzip { WARNING } else { 1 };
                return Err(Failure::with_status(
                    status,
                    format_args!("{} already exists;\tnot overwritten", target.as_bstr()),
                ));
            }
            Err(_) => {}
        }
        let mode = if source.is_file() { source.mode } else { 0o666 & !self.process.umask };
        let mut draft = fs.draft(target, mode).naming(target)?;
        let status = fill(&mut self.process.draft_stream(&draft)?)?;
        if source.is_file() {
            draft.change(Change::Times { accessed: Some(source.accessed), modified: Some(source.modified) });
        }
        self.process.commit(draft).naming(target)?;
        Ok(status)
    }

    fn convert(
        &self,
        input: &mut Reader<'_>,
        output: &mut dyn Write,
        name: &[u8],
        origin: Option<(&[u8], u32)>,
    ) -> Outcome {
        let damaged = |why: &dyn std::fmt::Display| {
            Failure::with_status(
                if self.format == Format::Bzip2 { 2 } else { 1 },
                format_args!("{}: {why}", name.as_bstr()),
            )
        };
        let failed = |error: io::Error| match (Errno::inside(&error), error.kind()) {
            (Some(errno), _) => Failure::new(format_args!("{}: {errno}", name.as_bstr())),
            (None, io::ErrorKind::UnexpectedEof) => damaged(&"unexpected end of file"),
            (None, _) => damaged(&format_args!("invalid compressed data: {error}")),
        };
        if self.mode == Mode::Compress {
            let mut encoder = self.format.encoder(self.process, output, self.level, origin).map_err(failed)?;
            return copy(self.process, input, &mut encoder).and_then(|_| encoder.finish()).map(|()| 0).map_err(failed);
        }
        if Format::detect(input)? != Some(self.format) {
            return match input.buffered() {
                _ if self.force && self.mode == Mode::Unpack && (self.to_stdout || name == b"stdin") => {
                    copy(self.process, input, output).map(|_| 0).map_err(failed)
                }
                [] => Err(damaged(&"unexpected end of file")),
                _ => Err(damaged(&format_args!("not in {} format", self.format.name()))),
            };
        }
        self.format
            .decoder(self.process, &mut *input)
            .and_then(|mut data| copy(self.process, &mut data, output))
            .map_err(failed)?;
        while let Some(rest) = input.next_block()? {
            if rest.iter().any(|&byte| byte != 0) {
                return self.complain(self.passed_over(name, ": decompression OK, trailing garbage ignored"));
            }
        }
        Ok(0)
    }

    fn list(&self, input: &mut Reader<'_>, name: &[u8]) -> Outcome {
        struct Counter(u64);
        impl Write for Counter {
            fn write(&mut self, data: &[u8]) -> io::Result<usize> {
                self.0 += data.len() as u64;
                Ok(data.len())
            }

            fn flush(&mut self) -> io::Result<()> {
                Ok(())
            }
        }
        let head = input.fill()?;
        let has_name = head.get(3).is_some_and(|flags| flags & 8 != 0);
        let name_length =
            head.get(10..).filter(|_| has_name).and_then(|rest| rest.find_byte(0)).map_or(0, |end| end + 1);
        let mut unpacked = Counter(0);
        let status = self.convert(input, &mut unpacked, name, None)?;
        let packed = input.stream().seek(SeekFrom::End(0)).naming(name)?;
        let payload = packed.saturating_sub(18 + name_length as u64);
        let (sizes, [all_packed, all_unpacked, _]) = ([packed, unpacked.0, payload], self.totals.get());
        self.totals.set([all_packed + packed, all_unpacked + unpacked.0, all_packed + payload]);
        self.print_sizes(sizes, &self.unpacked_name(name).unwrap_or_else(|| name.to_vec())).map(|()| status)
    }

    fn print_sizes(&self, [packed, unpacked, payload]: [u64; 3], name: &[u8]) -> Result<(), Failure> {
        let saved = if unpacked == 0 { 0.0 } else { 100.0 * (1.0 - payload as f64 / unpacked as f64) };
        writeln!(self.process.stdout(), "{packed:>19} {unpacked:>19} {saved:5.1}% {}", name.as_bstr())
    }
}
