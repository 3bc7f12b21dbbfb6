//! `hexdump`, as util-linux has it.

mod format;

use bstr::ByteSlice;
use sunaba_process::{Command, Failure, Opt, Outcome, Parsed, Process};
use sunaba_text::size;

use self::format::{Format, Unit};
use super::{fill, skip};
use crate::report::{Context, report};

pub(super) const COMMAND: Command = Command::new("hexdump", "Print files as numbers.", "[OPTION]... [FILE]...", run)
    .options(&[
        Opt::flag("b", "one-byte-octal", "print bytes in octal"),
        Opt::flag("c", "one-byte-char", "print bytes as characters"),
        Opt::flag("C", "canonical", "print bytes in hexadecimal and as text"),
        Opt::flag("d", "two-bytes-decimal", "print pairs of bytes in decimal"),
        Opt::flag("o", "two-bytes-octal", "print pairs of bytes in octal"),
        Opt::flag("x", "two-bytes-hex", "print pairs of bytes in hexadecimal"),
        Opt::optional("L", "color", "WHEN", ""),
        Opt::value("e", "format", "FORMAT", "print so, as in '16/1 \"%02x \" \"\\n\"'"),
        Opt::value("f", "format-file", "FILE", "read a format from each line of FILE"),
        Opt::value("n", "length", "N", "stop after N bytes"),
        Opt::value("s", "skip", "N", "pass over N bytes"),
        Opt::flag("v", "no-squeezing", "print repeated lines, not *"),
    ])
    .differences(&["--color is refused."]);

fn formats(process: &Process, args: &Parsed<'_>) -> Result<Vec<Format>, Failure> {
    let standard = |unit: &str| vec![r#""%07.7_Ax\n""#.into(), format!(r#""%07.7_ax " {unit} "\n""#).into()];
    let mut texts: Vec<Vec<u8>> = Vec::new();
    for option in &args.options {
        texts.extend(match option.name {
            "one-byte-octal" => standard(r#"16/1 "%03o ""#),
            "one-byte-char" => standard(r#"16/1 "%3_c ""#),
            "two-bytes-decimal" => standard(r#"8/2 "  %05u ""#),
            "two-bytes-octal" => standard(r#"8/2 " %06o ""#),
            "two-bytes-hex" => standard(r#"8/2 "   %04x ""#),
            "canonical" => {
                [r#""%08.8_Ax\n""#, r#""%08.8_ax  " 8/1 "%02x " "  " 8/1 "%02x ""#, r#""  |" 16/1 "%_p" "|\n""#]
                    .map(Vec::from)
                    .into()
            }
            "format" => vec![option.bytes().to_vec()],
            "format-file" => {
                let file = process.read_file(option.bytes()).naming(option.bytes())?;
                file.lines().filter(|line| !line.trim_ascii_start().starts_with(b"#")).map(Vec::from).collect()
            }
            "color" => return Err(option.unsupported()),
            _ => Vec::new(),
        });
    }
    if texts.is_empty() {
        texts = standard(r#"8/2 "%04x ""#);
    }
    texts.iter().map(|text| Format::parse(text)).collect()
}

struct Dump<'a> {
    process: &'a Process,
    formats: &'a [Format],
    size: usize,
    squeezes: bool,
    offset: u64,
    previous: Vec<u8>,
    repeating: bool,
}

impl Dump<'_> {
    fn block(&mut self, block: &[u8]) -> Result<(), Failure> {
        let (out, offset, repeats) = (self.process.stdout(), self.offset, self.squeezes && self.previous == block);
        self.offset += block.len() as u64;
        if std::mem::replace(&mut self.repeating, repeats) && repeats {
            return Ok(());
        }
        if repeats {
            return out.write_all(b"*\n");
        }
        block.clone_into(&mut self.previous);
        for format in self.formats {
            let mut at = 0;
            for unit in format.units().iter().take_while(|unit| !unit.is_final()) {
                for left in (0..unit.repeats()).rev() {
                    self.process.check()?;
                    out.append(|text| unit.push(text, block, &mut at, offset, block.len() < self.size, left == 0))?;
                }
            }
        }
        Ok(())
    }
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let amount = |name, what, usual| {
        let Some(text) = args.last(name).map(|option| option.bytes()) else { return Ok(usual) };
        size::parse(text, 0, "kKmMgGtTpPeE")
            .map_err(|_| Failure::new(format_args!("failed to parse {what}: '{}': Invalid argument", text.as_bstr())))
    };
    let (mut left, mut to_skip) = (amount("length", "length", u64::MAX)?, amount("skip", "offset", 0)?);
    let mut formats = formats(process, &args)?;
    let size = formats.iter().map(Format::size).max().unwrap_or(0);
    formats.iter_mut().for_each(|format| format.stretch(size));
    let squeezes = !args.has("no-squeezing");
    let mut dump =
        Dump { process, formats: &formats, size, squeezes, offset: 0, previous: Vec::new(), repeating: false };
    let (mut block, mut status) = (Vec::new(), 0);
    for name in args.operands.iter().copied().chain(args.operands.is_empty().then_some(&b"-"[..])) {
        let dumped = process.input(name).naming(name).and_then(|mut input| {
            let skipped = skip(&mut input, to_skip).naming(name)?;
            (to_skip, dump.offset) = (to_skip - skipped, dump.offset + skipped);
            while let bytes @ [_, ..] = fill(&mut input, left.min((size - block.len()) as u64) as usize).naming(name)? {
                let length = bytes.len();
                block.extend_from_slice(bytes);
                input.consume(length);
                left -= length as u64;
                if block.len() == size {
                    dump.block(&block)?;
                    block.clear();
                }
            }
            Ok(())
        });
        status |= report(process, dumped)?;
    }
    if !block.is_empty() {
        dump.block(&block)?;
    }
    if let Some(unit) = formats.iter().flat_map(Format::units).rfind(|unit| Unit::is_final(unit) && dump.offset > 0) {
        process.stdout().append(|text| unit.push(text, b"", &mut 0, dump.offset, false, false))?;
    }
    Ok(status)
}
