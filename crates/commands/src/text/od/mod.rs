//! `od`.

mod format;

use std::io::SeekFrom;

use bstr::ByteSlice;
use sunaba_process::{Command, Failure, Given, Opt, Outcome, Parsed, Process, Reader};
use sunaba_text::printf::Spec;
use sunaba_text::{quote, size};

use self::format::Format;
use super::common;

pub(super) const COMMAND: Command =
    Command::new("od", "Show bytes as numbers or characters.", "[OPTION]... [FILE]...", run)
        .options(&[
            Opt::value(
                "A",
                "address-radix",
                "RADIX",
                "show offsets in d (decimal), o (octal), x (hex) or n (not at all)",
            ),
            Opt::value("t", "format", "TYPE", "add an output format"),
            Opt::value("j", "skip-bytes", "BYTES", "skip this much input first"),
            Opt::value("N", "read-bytes", "BYTES", "show at most this much"),
            Opt::optional("w", "width", "BYTES", "bytes on each line (32 if BYTES is left out)"),
            Opt::flag("v", "output-duplicates", "do not replace repeated lines with *"),
            Opt::value("", "endian", "ORDER", "numbers are stored 'big' or 'little' end first"),
            Opt::value("S", "", "BYTES", "show only NUL-ended strings of at least this length"),
            Opt::optional("", "strings", "BYTES", "like -S (3 if BYTES is left out)"),
            Opt::flag("", "traditional", "operands are [FILE] [[+]OFFSET [[+]LABEL]]"),
            Opt::flag("abcdfilosx", "", "same as -t with a, o1, c, u2, fF, dI, dL, o2, d2, x2"),
            Opt::flag("BDeFhHILOX", "", ""),
        ])
        .details(
            "TYPE is a (names), c (characters), or d, u, o, x or f with a size in bytes, such as x1.\n\
         A z after it adds the printable characters to each line.",
        );

struct Dump {
    formats: Vec<Format>,
    address: Option<Spec>,
    /// What `--traditional` adds to an offset for a second address.
    label_offset: Option<u64>,
    width: usize,
    big_endian: bool,
}

/// All the files as one stream.
struct Input<'a> {
    process: &'a Process,
    names: &'a [&'a [u8]],
    current: Option<(&'a [u8], Reader<'a>)>,
    opened_any: bool,
    failed: bool,
}

fn byte_count(option: &Given<'_>, units: &str) -> Result<u64, Failure> {
    let (name, text) = (option.spelling(), option.bytes().as_bstr());
    size::parse(text, if units.is_empty() { 10 } else { 0 }, units).map_err(|error| match error {
        size::Error::Invalid => Failure::new(format_args!("invalid {name} argument '{text}'")),
        size::Error::Suffix => Failure::new(format_args!("invalid suffix in {name} argument '{text}'")),
        size::Error::Overflow => Failure::new(format_args!("{name} argument '{text}' too large")),
    })
}

fn address_spec(letter: u8) -> Option<Spec> {
    (letter != b'n').then(|| Spec::new(letter, Some(if letter == b'x' { 6 } else { 7 })))
}

/// An offset in the old syntax: octal, or hexadecimal after `0x`, in blocks with `b`.
fn old_offset(text: &[u8]) -> Option<u64> {
    let text = text.strip_prefix(b"+").unwrap_or(text);
    let is_hex = text.starts_with(b"0x") || text.starts_with(b"0X");
    size::parse(text, if is_hex { 16 } else { 8 }, "b").ok().filter(|_| text.first().is_some_and(u8::is_ascii_digit))
}

/// Takes an offset and a label off the end of the operands, where the old syntax allows them.
fn take_old_operands(args: &mut Parsed<'_>) -> (Option<u64>, Option<u64>) {
    let traditional = args.has("traditional");
    let is_modern = args.options.iter().any(|option| option.letter.is_none_or(|letter| b"AtjNwvS".contains(&letter)));
    let (kept, offset, label) = match args.operands[..] {
        // Without `--traditional`, `od file 2` starts at offset 2, but `od -An file 2` reads a file named `2`.
        _ if is_modern && !traditional => return (None, None),
        [only] if traditional || only.starts_with(b"+") => (0, old_offset(only), None),
        [offset, label] if traditional && old_offset(offset).is_some() => {
            (0, old_offset(label).and(old_offset(offset)), old_offset(label))
        }
        [_, offset] => (1, old_offset(offset), None),
        [_, offset, label] if traditional => (1, old_offset(label).and(old_offset(offset)), old_offset(label)),
        _ => return (None, None),
    };
    if offset.is_some() {
        args.operands.truncate(kept);
    }
    (offset, label.filter(|_| offset.is_some()))
}

fn run(process: &mut Process) -> Outcome {
    let mut args = process.parse_args()?;
    let mut dump =
        Dump { formats: Vec::new(), address: address_spec(b'o'), label_offset: None, width: 0, big_endian: false };
    let (mut skip, mut limit, mut width, mut strings) = (0, u64::MAX, None, None);
    for option in &args.options {
        let count_or = |default, units| option.value.map_or(Ok(default), |_| byte_count(option, units));
        match option.name {
            "address-radix" => match option.bytes().first().copied().unwrap_or_default() {
                letter @ (b'd' | b'o' | b'x' | b'n') => dump.address = address_spec(letter),
                other => {
                    let other = char::from(other);
                    return Err(Failure::new(format_args!(
                        "invalid output address radix '{other}'; it must be one character from [doxn]"
                    )));
                }
            },
            "format" => Format::parse_into(option.bytes(), &mut dump.formats)?,
            "skip-bytes" => skip = byte_count(option, size::UNITS)?,
            "read-bytes" => limit = byte_count(option, size::UNITS)?,
            "width" => width = Some(count_or(32, "")?),
            "S" | "strings" => strings = Some(count_or(3, size::UNITS)?),
            "endian" => dump.big_endian = option.choose(&[("big", true), ("little", false)])?,
            "output-duplicates" | "traditional" => {}
            _ => Format::parse_into(format::for_letter(option.letter.unwrap_or_default()), &mut dump.formats)?,
        }
    }
    if strings.is_some() && !dump.formats.is_empty() {
        return Err(Failure::new("no type may be specified when dumping strings"));
    }
    let (offset, label) = take_old_operands(&mut args);
    if let Some(extra) = args.operands.get(1).filter(|_| args.has("traditional")) {
        let extra = quote::curly(extra);
        return Err(Failure::usage(format_args!(
            "extra operand {extra}\nod: compatibility mode supports at most one file"
        )));
    }
    let skip = offset.unwrap_or(skip);
    dump.label_offset = label.map(|label| label.wrapping_sub(skip));
    if dump.formats.is_empty() {
        Format::parse_into(b"o2", &mut dump.formats)?;
    }
    let mut input =
        Input { process, names: common::or_stdin(&args.operands), current: None, opened_any: false, failed: false };
    // GNU od opens its input before it checks the width, so if nothing opens there is no warning about that.
    input.advance();
    if !input.opened_any {
        return Ok(1);
    }
    input.skip(skip)?;
    let unit = dump.formats.iter().map(|format| format.size as u64).max().unwrap_or(1);
    let width = width.map_or(16, |width| {
        if width > 0 && width.is_multiple_of(unit) {
            return width;
        }
        process.warn(format_args!("warning: invalid width {width}; using {unit} instead"));
        unit
    });
    dump.width = usize::try_from(width).unwrap_or(usize::MAX);
    process.reserve(dump.width.saturating_mul(8).saturating_mul(dump.formats.len()))?;
    match strings {
        Some(shortest) => dump.strings(&mut input, skip, limit, shortest)?,
        None => dump.lines(&mut input, skip, limit, args.has("output-duplicates"))?,
    }
    Ok(input.failed.into())
}

impl Input<'_> {
    /// Moves on to the next file that opens.
    fn advance(&mut self) {
        self.current = None;
        while self.current.is_none()
            && let Some(&name) = self.names.split_off_first()
        {
            match self.process.input(name) {
                Ok(reader) => (self.current, self.opened_any) = (Some((name, reader)), true),
                Err(errno) => self.complain(name, errno),
            }
        }
    }

    fn complain(&mut self, name: &[u8], errno: sunaba_process::Errno) {
        self.process.warn(common::about(name)(errno));
        self.failed = true;
    }

    /// Passes on up to `count` bytes, and returns how many there were.
    fn take(&mut self, count: u64, mut sink: impl FnMut(&[u8])) -> Result<u64, Failure> {
        let mut left = count;
        while left > 0
            && let Some((name, reader)) = &mut self.current
        {
            match reader.fill() {
                Ok(block @ [_, ..]) => {
                    let len = left.min(block.len() as u64) as usize;
                    sink(&block[..len]);
                    reader.consume(len);
                    left -= len as u64;
                }
                ended => {
                    self.process.check()?;
                    if let (Err(errno), name) = (ended, *name) {
                        self.complain(name, errno);
                    }
                    self.advance();
                }
            }
        }
        Ok(count - left)
    }

    fn skip(&mut self, count: u64) -> Result<(), Failure> {
        if let Some((_, reader)) = &self.current
            && reader.stream().metadata().is_ok_and(|metadata| metadata.is_file() && count <= metadata.size)
        {
            reader.stream().seek(SeekFrom::Current(count as i64))?;
        } else if self.take(count, |_| {})? < count {
            return Err(Failure::new("cannot skip past end of combined input"));
        }
        Ok(())
    }
}

impl Drop for Input<'_> {
    fn drop(&mut self) {
        // What was read ahead of `-N` is left for the next command that shares the input.
        if let Some((_, reader)) = &mut self.current {
            reader.give_back();
        }
    }
}

impl Dump {
    fn push_address(&self, out: &mut Vec<u8>, offset: u64) {
        if let Some(spec) = self.address {
            spec.push_unsigned(out, offset);
        }
        if let Some(label_offset) = self.label_offset {
            out.extend_from_slice(if self.address.is_some() { b" (" } else { b"(" });
            self.address
                .or(address_spec(b'o'))
                .inspect(|spec| spec.push_unsigned(out, offset.wrapping_add(label_offset)));
            out.push(b')');
        }
    }

    fn lines(&self, input: &mut Input<'_>, mut offset: u64, mut limit: u64, show_repeats: bool) -> Result<(), Failure> {
        let out = input.process.stdout();
        let (mut block, mut previous) = (Vec::new(), Vec::new());
        let mut in_repeats = false;
        let line_width = self.formats.iter().map(|format| format.line_width(self.width)).max().unwrap_or(0);
        loop {
            block.clear();
            let len = input.take(limit.min(self.width as u64), |bytes| block.extend_from_slice(bytes))?;
            if len == 0 {
                break;
            }
            let repeats = !show_repeats && block == previous;
            if repeats && !in_repeats {
                out.write_all(b"*\n")?;
            }
            for (index, format) in self.formats.iter().enumerate().take_while(|_| !repeats) {
                out.append(|out| {
                    if index == 0 {
                        self.push_address(out, offset);
                    } else {
                        let address = self.address.or(self.label_offset.and(address_spec(b'o')));
                        out.resize(out.len() + address.and_then(|spec| spec.precision).unwrap_or(0), b' ');
                    }
                    format.push_line(out, &block, self.width, line_width, self.big_endian);
                })?;
            }
            (offset, limit, in_repeats) = (offset + len, limit - len, repeats);
            std::mem::swap(&mut block, &mut previous);
        }
        out.append(|out| {
            self.push_address(out, offset);
            out.extend((self.address.is_some() || self.label_offset.is_some()).then_some(b'\n'));
        })
    }

    fn strings(&self, input: &mut Input<'_>, mut offset: u64, limit: u64, shortest: u64) -> Result<(), Failure> {
        let end = offset.saturating_add(limit);
        let (mut run, mut block) = (Vec::new(), Vec::new());
        while input.take((end - offset).min(4096), |bytes| block.extend_from_slice(bytes))? > 0 {
            for byte in block.drain(..) {
                offset += 1;
                let is_printable = matches!(byte, b' '..=b'~');
                run.extend(is_printable.then_some(byte));
                if (byte == 0 || is_printable && offset == end)
                    && run.len() as u64 >= shortest + u64::from(is_printable)
                {
                    input.process.stdout().append(|out| {
                        // The 1 is for the NUL. GNU od takes it off even if `-N` ended the string, and may wrap.
                        self.push_address(out, (offset - run.len() as u64).wrapping_sub(1));
                        out.extend(self.address.map(|_| b' '));
                        out.extend_from_slice(&run);
                        out.push(b'\n');
                    })?;
                }
                if !is_printable {
                    run.clear();
                }
            }
        }
        Ok(())
    }
}
