//! `strings`.

use bstr::ByteSlice;
use sunaba_process::{Command, Failure, Opt, Outcome, Parser, Process, Reader};
use sunaba_text::printf::Spec;

use crate::report::for_each_operand;

pub(super) const COMMAND: Command =
    Command::new("strings", "Print the runs of printable characters in files.", "[OPTION]... [FILE]...", run)
        .options(OPTIONS)
        .differences(&["--data, --target and --unicode are refused; -e S keeps UTF-8 text."]);

const OPTIONS: &[Opt] = &[
    Opt::flag("a", "all", "read the whole file (the default)"),
    Opt::flag("f", "print-file-name", "put the file's name before each run"),
    Opt::value("n", "bytes", "N", "print runs of at least N, not 4; -N is the same"),
    Opt::value("t", "radix", "o|d|x", "put the offset before each run"),
    Opt::flag("o", "", "same as -t o"),
    Opt::flag("w", "include-all-whitespace", "count newlines and returns as printable"),
    Opt::value("e", "encoding", "CODE", "s 7-bit, S 8-bit, b or l 16-bit, B or L 32-bit"),
    Opt::value("s", "output-separator", "TEXT", "end each run with TEXT"),
    Opt::flag("d", "data", ""),
    Opt::value("T", "target", "NAME", ""),
    Opt::value("U", "unicode", "HOW", ""),
];

struct Scanner<'a> {
    least: usize,
    radix: Option<u8>,
    encoding: u8,
    all_whitespace: bool,
    names: bool,
    separator: &'a [u8],
}

fn run(process: &mut Process) -> Outcome {
    let spelled_out = |word: &Vec<u8>| {
        if matches!(word[..], [b'-', b'0'..=b'9', ..]) { [b"-n", &word[1..]].concat() } else { word.clone() }
    };
    let words: Vec<_> = process.args()[1..].iter().filter(|word| *word != b"-").map(spelled_out).collect();
    let args = Parser::new(process, OPTIONS, &words).parse_all()?;
    let (all_whitespace, names) = (args.has("include-all-whitespace"), args.has("print-file-name"));
    let mut scanner = Scanner { least: 4, radix: None, encoding: b's', all_whitespace, names, separator: b"\n" };
    for option in &args.options {
        match (option.name, option.bytes()) {
            ("bytes", _) => scanner.least = option.parse::<std::num::NonZeroUsize>("minimum string length")?.get(),
            ("o", _) => scanner.radix = Some(b'o'),
            ("radix", _) => scanner.radix = Some(option.choose(&[("o", b'o'), ("d", b'u'), ("x", b'x')])?),
            ("encoding", _) => {
                scanner.encoding =
                    option.choose(&["s", "S", "b", "l", "B", "L"].map(|code| (code, code.as_bytes()[0])))?
            }
            ("output-separator", text) => scanner.separator = text,
            ("data" | "target" | "unicode", _) => return Err(option.unsupported()),
            _ => {}
        }
    }
    if args.operands.is_empty() {
        return scanner.scan(process, &mut process.input(b"-")?, b"{standard input}").map(|()| 0);
    }
    for_each_operand(process, &args.operands, |name| match process.fs().metadata(name) {
        Err(_) => Err(Failure::new(format_args!("'{}': No such file", name.as_bstr()))),
        Ok(file) if file.is_dir() => Err(Failure::new(format_args!("Warning: '{}' is a directory", name.as_bstr()))),
        Ok(_) => scanner.scan(process, &mut process.input(name)?, name),
    })
}

impl Scanner<'_> {
    /// The character that a code unit holds, if it is printable.
    fn printable(&self, unit: &[u8]) -> Option<u8> {
        let (&byte, high) = if matches!(self.encoding, b'b' | b'B') { unit.split_last() } else { unit.split_first() }?;
        let is_printable = match byte {
            b' '..=b'~' | b'\t' => true,
            b'\n'..=b'\r' => self.all_whitespace,
            _ => byte > 0x7f && self.encoding == b'S',
        };
        (is_printable && high.iter().all(|&byte| byte == 0)).then_some(byte)
    }

    fn scan(&self, process: &Process, input: &mut Reader<'_>, name: &[u8]) -> Result<(), Failure> {
        let width = b"sSblBL".find_byte(self.encoding).map_or(1, |index| 1 << (index / 2));
        // `held` is the start of a run that is not yet long enough, and `length` that of the whole run.
        let (mut held, mut length, mut offset) = (Vec::new(), 0, 0u64);
        while input.read_more()? {
            let (block, mut at) = (input.buffered(), 0);
            process.stdout().append(|out| {
                while let Some(unit) = block.get(at..at + width) {
                    let Some(byte) = self.printable(unit) else {
                        if std::mem::take(&mut length) >= self.least {
                            out.extend_from_slice(self.separator);
                        }
                        held.clear();
                        at += 1;
                        continue;
                    };
                    (at, length) = (at + width, length + 1);
                    if length > self.least { &mut *out } else { &mut held }.push(byte);
                    if length == self.least {
                        if self.names {
                            out.extend([name, b": "].concat());
                        }
                        if let Some(radix) = self.radix {
                            Spec { width: 7, ..Spec::new(radix, None) }
                                .push_unsigned(out, offset + at as u64 - (length * width) as u64);
                            out.push(b' ');
                        }
                        out.append(&mut held);
                    }
                }
            })?;
            input.consume(at);
            offset += at as u64;
        }
        if length >= self.least { process.stdout().write_all(self.separator) } else { Ok(()) }
    }
}
