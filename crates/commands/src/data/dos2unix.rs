//! `dos2unix` and `unix2dos`.

use bstr::ByteSlice;
use sunaba_process::{Arg, Command, Failure, Given, Opt, Outcome, Process, Reader};
use sunaba_text::utf8::BOM as UTF8_BOM;

use super::iconv::charset::{Charset, Decoder};

const OPTIONS: &[Opt] = &[
    Opt::flag("n", "newfile", "the following operands are pairs of input and output files"),
    Opt::flag("o", "oldfile", "the following operands are converted in place (the default)"),
    Opt::flag("O", "to-stdout", "the following operands are converted to standard output"),
    Opt::optional(
        "i",
        "info",
        "FLAGS",
        "only describe files: d, u, m count DOS, Unix and Mac line ends; b BOM; t text; c files to convert; h header; p no path",
    ),
    Opt::flag("b", "keep-bom", "keep a byte order mark (unix2dos's default)"),
    Opt::flag("r", "remove-bom", "remove a byte order mark (dos2unix's default)"),
    Opt::flag("m", "add-bom", "add a byte order mark"),
    Opt::flag("f", "force", "convert binary files too"),
    Opt::flag("s", "safe", "skip binary files (the default)"),
    Opt::flag("k", "keepdate", "keep the time of last modification"),
    Opt::flag("l", "newline", "double every converted line end"),
    Opt::flag("q", "quiet", "print no messages"),
    Opt::flag("F", "follow-symlink", "convert the targets of symbolic links"),
    Opt::flag("S", "skip-symlink", "leave symbolic links alone (the default)"),
    Opt::value("c", "convmode", "MODE", "ascii (the default), or mac for CR line ends"),
    Opt::flag("uR7v", "keep-utf16|replace-symlink|verbose", ""),
];

pub(super) const DOS2UNIX: Command =
    Command::new("dos2unix", "Turn CRLF line ends into LF.", "[OPTION]... [FILE]... [-n INPUT OUTPUT]...", run)
        .options(OPTIONS)
        .details("UTF-16 with a byte order mark becomes UTF-8.")
        .differences(&["Code pages (-iso, -7), -u, -R and -v are refused; iconv converts encodings."]);

pub(super) const UNIX2DOS: Command = DOS2UNIX.alias("unix2dos", "Turn LF line ends into CRLF.");

const BOMS: [(&[u8], &str); 4] =
    [(UTF8_BOM, "UTF-8"), (b"\xff\xfe", "UTF-16LE"), (b"\xfe\xff", "UTF-16BE"), (b"\x84\x31\x95\x33", "GB18030")];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Target {
    #[default]
    InPlace,
    NewFile,
    StandardOutput,
}

#[derive(Default)]
struct Settings<'a> {
    to_dos: bool,
    mac: bool,
    target: Target,
    info: Option<&'a [u8]>,
    keep_bom: bool,
    add_bom: bool,
    force: bool,
    keep_date: bool,
    double: bool,
    quiet: bool,
    follow: bool,
}

/// A file's text after its byte order mark, a block at a time, with UTF-16 turned into UTF-8.
struct Text<'a> {
    reader: Reader<'a>,
    bom: Option<(&'static [u8], &'static str)>,
    decoder: Option<Decoder>,
}

impl<'a> Text<'a> {
    fn open(process: &'a Process, name: &[u8]) -> Result<Self, Failure> {
        let mut reader = process.input(name)?;
        // A pipe may deliver the mark a byte at a time.
        while BOMS.iter().any(|(mark, _)| mark.len() > reader.buffered().len() && mark.starts_with(reader.buffered()))
            && reader.read_more()?
        {}
        let bom = BOMS.into_iter().find(|(mark, _)| reader.buffered().starts_with(mark));
        reader.consume(bom.map_or(0, |(mark, _)| mark.len()));
        let decoder =
            bom.filter(|(mark, _)| mark.len() == 2).and_then(|(_, name)| Charset::named(name)).map(Decoder::new);
        Ok(Self { reader, bom, decoder })
    }

    fn each_block(&mut self, mut each: impl FnMut(&[u8]) -> Result<(), Failure>) -> Result<(), Failure> {
        match &mut self.decoder {
            Some(decoder) => decoder.each_piece(&mut self.reader, &mut |piece, _| match piece {
                Ok(text) => each(text.as_bytes()),
                Err(_) => Err(Failure::new("invalid UTF-16 text")),
            }),
            None => {
                while let Some(block) = self.reader.next_block()? {
                    each(block)?;
                }
                Ok(())
            }
        }
    }
}

fn is_binary(byte: u8) -> bool {
    byte < b' ' && !matches!(byte, b'\t' | b'\n' | b'\x0c' | b'\r')
}

impl<'a> Settings<'a> {
    fn apply(&mut self, option: Given<'a>) -> Result<(), Failure> {
        match option.name {
            "newfile" => self.target = Target::NewFile,
            "oldfile" => self.target = Target::InPlace,
            "to-stdout" => self.target = Target::StandardOutput,
            "info" if option.bytes().iter().all(|flag| b"dumbtchp".contains(flag)) => self.info = Some(option.bytes()),
            "info" => {
                return Err(Failure::new(format_args!(
                    "wrong flags '{}' for option -i or --info",
                    option.bytes().as_bstr()
                )));
            }
            "keep-bom" => self.keep_bom = true,
            "remove-bom" => (self.keep_bom, self.add_bom) = (false, false),
            "add-bom" => self.add_bom = true,
            "force" | "safe" => self.force = option.name == "force",
            "keepdate" => self.keep_date = true,
            "newline" => self.double = true,
            "quiet" => self.quiet = true,
            "follow-symlink" | "skip-symlink" => self.follow = option.name == "follow-symlink",
            "convmode" => self.mac = option.choose(&[("ascii", false), ("mac", true)])?,
            _ => return Err(option.unsupported()),
        }
        Ok(())
    }

    fn tell(&self, process: &Process, message: std::fmt::Arguments) {
        if !self.quiet {
            process.warn(message);
        }
    }

    /// Converts line ends. A binary byte ends it with `Failure::Exit`, after a message.
    fn convert(
        &self,
        process: &Process,
        text: &mut Text,
        write: &mut dyn FnMut(&[u8]) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        if self.add_bom || self.keep_bom && text.bom.is_some() {
            write(text.bom.map(|(mark, _)| mark).filter(|mark| mark.len() > 2).unwrap_or(UTF8_BOM))?;
        }
        let new_end: &[u8] = if !self.to_dos {
            b"\n"
        } else if self.mac {
            b"\r"
        } else {
            b"\r\n"
        };
        let new_end = new_end.repeat(1 + usize::from(self.double));
        let crlf = if self.mac { b"\r\n" } else { &new_end[..] };
        let lone_cr = if self.mac && !self.to_dos { &new_end[..] } else { b"\r" };
        let lone_lf = if self.to_dos { &new_end[..] } else { b"\n" };
        // A CR is held back until the next byte, which may be in the next block, shows whether it is half of a CRLF.
        let (mut out, mut after_cr, mut line) = (Vec::new(), false, 1);
        text.each_block(|block| {
            out.clear();
            for &byte in block {
                match (std::mem::replace(&mut after_cr, byte == b'\r'), byte) {
                    (was_cr, b'\n') => out.extend_from_slice(if was_cr { crlf } else { lone_lf }),
                    _ if is_binary(byte) && !self.force => {
                        write(&out)?;
                        self.tell(process, format_args!("Binary symbol 0x{byte:02X} found at line {line}"));
                        return Err(Failure::Exit(1));
                    }
                    (was_cr, _) => {
                        out.extend_from_slice(if was_cr { lone_cr } else { b"" });
                        out.extend((!after_cr).then_some(byte));
                    }
                }
                line += usize::from(byte == b'\n');
            }
            write(&out)
        })?;
        write(if after_cr { lone_cr } else { b"" })
    }

    fn describe(&self, process: &Process, name: &[u8], flags: &[u8]) -> Result<(), Failure> {
        let mut text = Text::open(process, name)?;
        let ([mut dos, mut lf, mut cr], mut previous, mut binary) = ([0u64; 3], 0, false);
        text.each_block(|block| {
            for &byte in block {
                dos += u64::from((std::mem::replace(&mut previous, byte), byte) == (b'\r', b'\n'));
                (lf, cr, binary) =
                    (lf + u64::from(byte == b'\n'), cr + u64::from(byte == b'\r'), binary || is_binary(byte));
            }
            Ok(())
        })?;
        if flags.contains(&b'c') && (if self.to_dos { lf - dos } else { dos } == 0 || binary && !self.force) {
            return Ok(());
        }
        let [dos, unix, mac] = [dos, lf - dos, cr - dos].map(|count| count.to_string());
        let name = if flags.contains(&b'p') { sunaba_vfs::path::basename(name) } else { name };
        let cells =
            [&*dos, &unix, &mac, text.bom.map_or("no_bom", |bom| bom.1), if binary { "binary" } else { "text" }];
        info_line(process, flags, cells, name)
    }

    fn file(&self, process: &Process, name: &[u8], output: Option<&[u8]>) -> Result<(), Failure> {
        let (fs, shown) = (process.fs(), name.as_bstr());
        let metadata = fs.metadata(name)?;
        if !metadata.is_file() {
            self.tell(process, format_args!("Skipping {shown}, not a regular file."));
        } else if let Some(flags) = self.info {
            self.describe(process, name, flags)?;
        } else if self.target == Target::StandardOutput {
            self.convert(process, &mut Text::open(process, name)?, &mut |bytes| process.stdout().write_all(bytes))?;
        } else if output.is_none() && !self.follow && fs.symlink_metadata(name)?.is_symlink() {
            self.tell(process, format_args!("Skipping symbolic link {shown}."));
        } else {
            let (mut text, mut converted) = (Text::open(process, name)?, Vec::new());
            process.reserve(usize::try_from(metadata.size).unwrap_or(usize::MAX))?;
            self.convert(process, &mut text, &mut |bytes| Ok(std::io::Write::write_all(&mut converted, bytes)?))?;
            let decoded_from = text.bom.filter(|_| text.decoder.is_some());
            // Not every Windows filesystem replaces a file that is open.
            drop(text);
            process.replace_file(output.unwrap_or(name), &converted)?;
            if self.keep_date {
                fs.set_times(output.unwrap_or(name), None, Some(metadata.modified))?;
            }
            let (from, to) = decoded_from.map_or((String::new(), ""), |bom| (format!("{} ", bom.1), "UTF-8 "));
            let place = output.map_or("to ".to_owned() + to, |output| format!("to {to}file {} in ", output.as_bstr()));
            let style = if !self.to_dos {
                "Unix"
            } else if self.mac {
                "Mac"
            } else {
                "DOS"
            };
            self.tell(process, format_args!("converting {from}file {shown} {place}{style} format..."));
        }
        Ok(())
    }
}

fn info_line(
    process: &Process,
    flags: &[u8],
    [dos, unix, mac, bom, kind]: [&str; 5],
    name: &[u8],
) -> Result<(), Failure> {
    let columns =
        [format!("{dos:>8}"), format!("{unix:>8}"), format!("{mac:>8}"), format!("  {bom:<8}"), format!("  {kind:<6}")];
    let all = flags.iter().all(|flag| b"hp".contains(flag));
    let line: String = columns
        .into_iter()
        .zip(b"dumbt")
        .filter(|(_, flag)| all || flags.contains(flag))
        .map(|(cell, _)| cell)
        .collect();
    let name = if name == b"-" { b"" } else { name };
    process.stdout().write_line(
        &[line.as_bytes(), if line.is_empty() || name.is_empty() { b"" } else { b"  " }, name].concat(),
        b'\n',
    )
}

fn run(process: &mut Process) -> Outcome {
    let to_dos = process.name().ends_with(b"dos");
    let mut settings = Settings { to_dos, keep_bom: to_dos, ..Settings::default() };
    let (mut parser, mut status, mut any_file) = (process.parser(), 0, false);
    while let Some(arg) = parser.next_arg()? {
        let name = match arg {
            Arg::Operand(name) => name,
            Arg::Option(option) => {
                settings.apply(option)?;
                if option.name == "info" && option.bytes().contains(&b'h') {
                    info_line(process, option.bytes(), ["DOS", "UNIX", "MAC", "BOM", "TXTBIN"], b"FILE")?;
                }
                continue;
            }
        };
        any_file = true;
        let missing = || Failure::new(format_args!("target of file {} not specified in new-file mode", name.as_bstr()));
        let output = (settings.target == Target::NewFile).then(|| parser.next_raw().ok_or_else(missing)).transpose()?;
        match settings.file(process, name, output) {
            Ok(()) => {}
            Err(Failure::Exit(_)) => settings.tell(process, format_args!("Skipping binary file {}", name.as_bstr())),
            Err(failure) => {
                settings.tell(process, format_args!("{}: {failure}", name.as_bstr()));
                if failure.errno() == Some(sunaba_process::Errno::ENOENT) {
                    settings.tell(process, format_args!("Skipping {}, not a regular file.", name.as_bstr()));
                    status = if settings.quiet { status } else { 2 };
                } else {
                    status = 1;
                }
            }
        }
    }
    match settings.info {
        _ if any_file => {}
        Some(flags) => settings.describe(process, b"-", flags)?,
        None => settings
            .convert(process, &mut Text::open(process, b"-")?, &mut |bytes| process.stdout().write_all(bytes))
            .inspect_err(|failure| {
                if matches!(failure, Failure::Exit(_)) {
                    settings.tell(process, format_args!("Skipping binary file stdin"));
                }
            })?,
    }
    Ok(status)
}
