//! `iconv`.

pub(super) mod charset;
mod transliterate;

use bstr::ByteSlice;
use charset::{Charset, Decoder, Encoder, Flaw};
use sunaba_process::{Command, Failure, Opt, Outcome, Parsed, Process, Reader};

pub(super) const COMMAND: Command = Command::new("iconv", "Convert text from one character encoding to another.", "[OPTION]... [FILE]...", run)
    .options(&[
        Opt::value("f", "from-code", "NAME", "the encoding of the input; UTF-8 by default"),
        Opt::value("t", "to-code", "NAME", "that of the output; add //TRANSLIT for look-alikes, or //IGNORE"),
        Opt::flag("c", "", "leave out what cannot be converted"),
        Opt::value("o", "output", "FILE", "write to FILE, which may be an input"),
        Opt::flag("l", "list", "list the encodings"),
        Opt::flag("s", "silent", "accepted for compatibility; there are no warnings to silence"),
    ])
    .differences(&[
        "Only the encodings that -l lists exist.",
        "Legacy encodings use the Web's tables, which hold the vendors' extensions: Shift_JIS is CP932, Big5 includes HKSCS, EUC-KR is CP949.",
        "//TRANSLIT knows Latin letters and common punctuation; anything else becomes a question mark.",
    ]);

struct Converter {
    from: Charset,
    encoder: Encoder,
    transliterate: bool,
    skip: bool,
    /// Where something was left out.
    skipped: Option<usize>,
}

fn illegal(position: usize) -> Failure {
    Failure::new(format_args!("illegal input sequence at position {position}"))
}

/// The encoding that an option names, and the suffixes after it in capitals.
fn encoding(parsed: &Parsed, option: &str, direction: &str) -> Result<(Charset, String), Failure> {
    let given = parsed.last(option).map(|given| given.bytes().to_str_lossy()).unwrap_or_default();
    let (name, suffixes) = given.split_once('/').unwrap_or((&given, ""));
    let charset = Charset::named(name)
        .ok_or_else(|| Failure::usage(format_args!("conversion {direction} `{name}' is not supported")))?;
    Ok((charset, suffixes.to_ascii_uppercase()))
}

impl Converter {
    fn convert(
        &mut self,
        process: &Process,
        input: &mut Reader,
        write: &mut dyn FnMut(&[u8]) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let mut out = Vec::new();
        Decoder::new(self.from).each_piece(input, &mut |piece, offset| {
            process.check()?;
            let text = match piece {
                Ok(text) => text,
                Err(Flaw::Incomplete) => {
                    return Err(Failure::new("incomplete character or shift sequence at end of buffer"));
                }
                Err(Flaw::Illegal) if self.skip => {
                    self.skipped = Some(offset);
                    return Ok(());
                }
                Err(Flaw::Illegal) => return Err(illegal(offset)),
            };
            out.clear();
            let mut done = self.encoder.encode(text, &mut out);
            while let Some(lacking) = text[done..].chars().next() {
                if self.transliterate {
                    self.encoder.encode(&transliterate::transliterate(lacking), &mut out);
                } else if self.skip {
                    self.skipped.get_or_insert_with(|| offset + self.from.encoded_len(&text[..done]));
                } else {
                    return write(&out).and(Err(illegal(offset + self.from.encoded_len(&text[..done]))));
                }
                done += lacking.len_utf8();
                done += self.encoder.encode(&text[done..], &mut out);
            }
            write(&out)
        })
    }
}

fn run(process: &mut Process) -> Outcome {
    let parsed = process.parse_args()?;
    if parsed.has("list") {
        charset::NAMES.split(' ').try_for_each(|name| writeln!(process.stdout(), "{name}//"))?;
        return Ok(0);
    }
    let ((from, _), (to, suffixes)) = (encoding(&parsed, "from-code", "from")?, encoding(&parsed, "to-code", "to")?);
    let (transliterate, skip) = (suffixes.contains("TRANSLIT"), suffixes.contains("IGNORE") || parsed.has("c"));
    let mut converter = Converter { from, encoder: Encoder::new(to), transliterate, skip, skipped: None };
    // A named output is written at the end, since it may also be an input.
    let output = parsed.last("output").map(|option| option.bytes()).filter(|name| *name != b"-");
    let mut gathered = Vec::new();
    let mut write = |bytes: &[u8]| match output {
        Some(_) => Ok(process.reserve(gathered.len()).map(|()| gathered.extend_from_slice(bytes))?),
        None => process.stdout().write_all(bytes),
    };
    let mut status = 0;
    for name in parsed.operands.iter().copied().chain(parsed.operands.is_empty().then_some(&b"-"[..])) {
        match process.input(name) {
            Ok(mut input) => converter.convert(process, &mut input, &mut write)?,
            Err(errno) => {
                process.warn(format_args!("cannot open input file `{}': {errno}", name.as_bstr()));
                status = 1;
            }
        }
    }
    let mut ending = Vec::new();
    converter.encoder.finish(&mut ending);
    write(&ending)?;
    if let Some(name) = output {
        process
            .replace_file(name, &gathered)
            .map_err(|errno| Failure::new(format_args!("cannot open output file: {errno}")))?;
    }
    // As in glibc, //IGNORE still fails at the end, and -c does not.
    converter.skipped.filter(|_| !parsed.has("c")).map_or(Ok(status), |position| Err(illegal(position)))
}
