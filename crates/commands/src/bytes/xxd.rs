//! `xxd`, as Vim ships it.

use std::io::{SeekFrom, Write};

use bstr::ByteSlice;
use sunaba_process::{Command, Errno, Failure, OpenOptions, Opt, Outcome, Output, Process, Reader};
use sunaba_text::number::integer_prefix;

use super::{fill, hex_pair, hex_value, skip};

pub(super) const COMMAND: Command =
    Command::new("xxd", "Make a hex dump, or turn one back into bytes.", "[OPTION]... [INPUT [OUTPUT]]", run)
        .options(&[
            Opt::flag("a", "", "print * for a run of lines of zeros"),
            Opt::flag("b", "", "print bits"),
            Opt::flag("C", "", "with -i, write the names in capitals"),
            Opt::value("c", "", "N", "put N bytes on a line"),
            Opt::flag("d", "", "print offsets in decimal"),
            Opt::flag("e", "", "print little-endian groups"),
            Opt::value("g", "", "N", "put N bytes in a group"),
            Opt::flag("i", "", "print a C array"),
            Opt::value("l", "", "N", "stop after N bytes"),
            Opt::value("n", "", "NAME", "with -i, name the array"),
            Opt::value("o", "", "N", "add N to the printed offsets"),
            Opt::flag("p", "", "print only the digits"),
            Opt::flag("r", "", "turn a dump back into bytes"),
            Opt::value("s", "", "N", "start at offset N, or N from the end if it is negative"),
            Opt::flag("u", "", "use upper case"),
        ])
        .differences(&["-E (EBCDIC) is refused."]);

const MAX_COLUMNS: usize = 256;

#[derive(Default)]
struct Settings<'a> {
    /// The letter of the style: `b`, `e`, `i`, `p`, or 0 for the usual one.
    style: u8,
    columns: Option<i64>,
    group: Option<i64>,
    length: Option<i64>,
    start: i64,
    shown_offset: i64,
    name: Option<&'a [u8]>,
    /// The letters of the other options.
    flags: Vec<u8>,
    files: &'a [Vec<u8>],
}

impl<'a> Settings<'a> {
    /// Only an option's first letter counts, so `-ps` and `-cols 8` work and `-rp` is `-r`.
    fn parse(mut args: &'a [Vec<u8>]) -> Result<Self, Failure> {
        let mut settings = Self::default();
        while let Some((word, rest)) = args.split_first().filter(|(word, _)| matches!(word[..], [b'-', _, ..])) {
            args = rest;
            let [letter, ref tail @ ..] = word[if word.starts_with(b"--") { 2 } else { 1 }..] else { break };
            let is_spelled_out = ["ols", "roup", "en", "ame", "ffset", "kip", "eek"]
                .iter()
                .any(|rest| tail.starts_with(rest.as_bytes()));
            let mut value = || match tail {
                [_, ..] if !is_spelled_out => Ok(tail),
                _ => args
                    .split_off_first()
                    .map(Vec::as_slice)
                    .ok_or_else(|| Failure::usage(format_args!("option '{}' needs a value", word.as_bstr()))),
            };
            let mut number = || value().map(|text| integer_prefix(text, 0).signed().0);
            match letter {
                b'c' if tail.starts_with(b"apitalize") => settings.flags.push(b'C'),
                b'b' | b'e' | b'i' | b'p' => settings.style = letter,
                b'a' | b'C' | b'd' | b'r' | b'u' => settings.flags.push(letter),
                b'c' => settings.columns = Some(number()?),
                b'g' => settings.group = Some(number()?).filter(|&group| group >= 0),
                b'l' => settings.length = Some(number()?).filter(|&length| length >= 0),
                b'o' => settings.shown_offset = number()?,
                b's' => settings.start = number()?,
                b'n' => settings.name = Some(value()?),
                _ => return Err(Failure::usage(format_args!("option '{}' is not supported", word.as_bstr()))),
            }
        }
        settings.files = args;
        if args.len() > 2 { Err(Failure::usage("too many operands")) } else { Ok(settings) }
    }

    fn has(&self, letter: u8) -> bool {
        self.flags.contains(&letter)
    }

    fn columns(&self) -> Result<usize, Failure> {
        match (self.columns, self.style) {
            (Some(0), b'p') => Ok(usize::MAX),
            (None | Some(0), style) => Ok(b"pib".find_byte(style).map_or(16, |index| [30, 12, 6][index])),
            (Some(columns @ 1..), style) if matches!(style, b'p' | b'i') || columns <= MAX_COLUMNS as i64 => {
                Ok(columns as usize)
            }
            _ => Err(Failure::new(format_args!("invalid number of columns (max. {MAX_COLUMNS})."))),
        }
    }

    fn digits(&self, byte: u8) -> [u8; 2] {
        if self.has(b'u') { hex_pair(byte).map(|digit| digit.to_ascii_uppercase()) } else { hex_pair(byte) }
    }
}

fn run(process: &mut Process) -> Outcome {
    let args = process.args().clone();
    let settings = Settings::parse(&args[1..])?;
    let (columns, source) = (settings.columns()?, settings.files.first().map_or(&b"-"[..], Vec::as_slice));
    let unopened =
        |status, file: &[u8], errno| Failure::with_status(status, format_args!("{}: {errno}", file.as_bstr()));
    let input = process.input(source).map_err(|errno| unopened(2, source, errno))?.stream().clone();
    if let Some(file) = settings.files.get(1).filter(|file| *file != b"-") {
        let output = process.open(file, &OpenOptions { truncate: !settings.has(b'r'), ..OpenOptions::WRITE });
        process.set_descriptor(1, Some(output.map_err(|errno| unopened(3, file, errno))?.handle().clone()));
    }
    let (mut input, out) = (process.reader(input), process.stdout());
    let dumped = if settings.has(b'r') {
        revert(process, &mut input, &settings, columns)
    } else {
        let offset = match settings.start {
            ..0 => input
                .stream()
                .seek(SeekFrom::End(settings.start))
                .or(Err(Failure::with_status(4, "Sorry, cannot seek.")))?,
            start => skip(&mut input, start as u64).map(|_| start as u64)?,
        };
        match settings.style {
            b'p' | b'i' => dump_list(
                &mut input,
                out,
                &settings,
                columns,
                settings.name.or(Some(source).filter(|name| *name != b"-")),
            ),
            _ => dump_lines(&mut input, out, &settings, columns, offset.wrapping_add_signed(settings.shown_offset)),
        }
    };
    dumped
        .map(|()| 0)
        .map_err(|failure| if let Failure::Io(errno) = failure { Failure::with_status(2, errno) } else { failure })
}

/// `-p` and `-i`.
fn dump_list(
    input: &mut Reader<'_>,
    out: Output<'_>,
    settings: &Settings<'_>,
    columns: usize,
    name: Option<&[u8]>,
) -> Result<(), Failure> {
    let cased = |text: &str| if settings.has(b'C') { text.to_ascii_uppercase() } else { text.into() };
    let name = name.filter(|_| settings.style == b'i').map(|name| {
        let letters: String =
            name.iter().map(|&byte| if byte.is_ascii_alphanumeric() { char::from(byte) } else { '_' }).collect();
        cased(&format!("{}{letters}", if name.first().is_some_and(u8::is_ascii_digit) { "__" } else { "" }))
    });
    if let Some(name) = &name {
        writeln!(out, "unsigned char {name}[] = {{")?;
    }
    let (limit, mut count, mut column) = (settings.length.map_or(usize::MAX, |length| length as usize), 0, 0);
    let prefix: &[u8] = if settings.has(b'u') { b"0X" } else { b"0x" };
    while count < limit
        && let Some(block) = input.next_block()?
    {
        out.append(|text| {
            for &byte in block.iter().take(limit - count) {
                if settings.style == b'i' {
                    text.extend_from_slice(if count == 0 {
                        b"  "
                    } else if column == columns {
                        b",\n  "
                    } else {
                        b", "
                    });
                    text.extend_from_slice(prefix);
                } else if column == columns {
                    text.push(b'\n');
                }
                text.extend(settings.digits(byte));
                (count, column) = (count + 1, if column == columns { 1 } else { column + 1 });
            }
        })?;
    }
    if count > 0 || columns == usize::MAX {
        out.write_all(b"\n")?;
    }
    name.map_or(Ok(()), |name| writeln!(out, "}};\nunsigned int {name}{} = {count};", cased("_len")))
}

fn dump_lines(
    input: &mut Reader<'_>,
    out: Output<'_>,
    settings: &Settings<'_>,
    columns: usize,
    mut offset: u64,
) -> Result<(), Failure> {
    let group =
        settings.group.map_or(b"be".find_byte(settings.style).map_or(2, |index| [1, 4][index]), |group| group as usize);
    let group = if (1..=columns).contains(&group) { group } else { columns };
    if settings.style == b'e' && !group.is_power_of_two() {
        return Err(Failure::new("number of octets per group must be a power of 2 with -e."));
    }
    let group_width = group * if settings.style == b'b' { 8 } else { 2 } + 1;
    let text_start = (group_width * columns - 1) / group + 2;
    let is_decimal = settings.has(b'd');
    let render = |line: &mut Vec<u8>, offset: u64, bytes: &[u8]| {
        let _ = if is_decimal { write!(line, "{offset:08}: ") } else { write!(line, "{offset:08x}: ") };
        let start = line.len();
        line.resize(
            start + text_start.max(group_width * columns.div_ceil(group) * usize::from(settings.style == b'e')),
            b' ',
        );
        for (index, &byte) in bytes.iter().enumerate() {
            let at = start + group_width * if settings.style == b'e' { index ^ (group - 1) } else { index } / group;
            if settings.style == b'b' {
                (0..8).for_each(|bit| line[at + bit] = b'0' + (byte >> (7 - bit) & 1));
            } else {
                line[at..at + 2].copy_from_slice(&settings.digits(byte));
            }
        }
        line.extend(bytes.iter().map(|&byte| if matches!(byte, b' '..=b'~') { byte } else { b'.' }));
        line.push(b'\n');
    };
    let (mut left, mut zero_lines) = (settings.length.map_or(usize::MAX, |length| length as usize), 0u64);
    let (skips, zeros) =
        (settings.flags.iter().filter(|&&flag| flag == b'a').count() % 2 == 1, &[0; MAX_COLUMNS][..columns]);
    loop {
        let bytes = fill(input, columns.min(left))?;
        let is_zero = skips && bytes == zeros;
        out.append(|line| {
            // Of a run of zeros the first line is printed, and the last if it ends the dump; two or more between are a star.
            let last = u64::from(bytes.is_empty() && zero_lines > 1);
            let back = |lines: u64| offset.wrapping_sub(lines * columns as u64);
            match zero_lines - last {
                _ if is_zero => {}
                2 => render(line, back(1 + last), zeros),
                3.. => line.extend_from_slice(b"*\n"),
                _ => {}
            }
            if last == 1 {
                render(line, back(1), zeros);
            }
            if !bytes.is_empty() && (!is_zero || zero_lines == 0) {
                render(line, offset, bytes);
            }
        })?;
        let length = bytes.len();
        if length == 0 {
            return Ok(());
        }
        input.consume(length);
        (left, offset, zero_lines) =
            (left - length, offset.wrapping_add(length as u64), if is_zero { zero_lines + 1 } else { 0 });
    }
}

/// Moves the output from offset `from` to `to`, with zeros if it cannot seek.
fn move_output(process: &Process, from: i64, to: i64) -> Result<(), Failure> {
    process.stdout().flush()?;
    match process.stream(1)?.seek(SeekFrom::Current(to.wrapping_sub(from))) {
        Ok(_) => Ok(()),
        Err(errno) if errno != Errno::ESPIPE || to < from => {
            Err(Failure::with_status(5, "Sorry, cannot seek backwards."))
        }
        Err(_) => (from..to)
            .step_by(4096)
            .try_for_each(|at| process.stdout().write_all(&[0; 4096][..to.abs_diff(at).min(4096) as usize])),
    }
}

fn revert(process: &Process, input: &mut Reader<'_>, settings: &Settings<'_>, columns: usize) -> Result<(), Failure> {
    let is_plain = settings.style == b'p';
    if !is_plain && settings.style != 0 {
        return Err(Failure::with_status(255, "Sorry, cannot revert this type of hexdump"));
    }
    let (mut written, mut wanted, mut data) = (0i64, settings.start, Vec::new());
    // The last three characters, as digits. A plain dump's pair may be split by a line's end.
    let mut recent = [None, Some(0), Some(0)];
    while let Some(line) = input.next_line(b'\n')? {
        let (mut started, mut address) = (false, (!is_plain).then_some(0i64));
        for &byte in line.iter().filter(|&&byte| byte != b'\r' && !(is_plain && matches!(byte, b' ' | b'\t' | b'\n'))) {
            let digit = hex_value(byte);
            recent = [digit, recent[0], recent[1]];
            started |= digit.is_some() || (is_plain && written > 0);
            match (address, recent) {
                _ if !started => {}
                (Some(value), [Some(digit), ..]) => address = Some(value << 4 | i64::from(digit)),
                (Some(value), _) => (address, wanted) = (None, value.wrapping_add(settings.start)),
                (None, [Some(low), Some(high), _]) => {
                    data.push(high << 4 | low);
                    recent[0] = None;
                    if !is_plain && data.len() == columns {
                        break;
                    }
                }
                (None, [None, None, None]) => break,
                _ => {}
            }
        }
        if wanted != written && started {
            move_output(process, std::mem::replace(&mut written, wanted), wanted)?;
        }
        process.stdout().write_all(&data)?;
        (written, wanted) = (written.wrapping_add(data.len() as i64), wanted.wrapping_add(data.len() as i64));
        data.clear();
    }
    Ok(())
}
