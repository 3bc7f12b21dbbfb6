//! The command line, and the program files that it names.

use bstr::ByteSlice;
use sunaba_process::{Arg, Errno, Failure, Opt, Process};
use sunaba_vfs::{Missing, path};

use crate::runtime::text::Encoding;
use crate::syntax::Source;
use crate::syntax::lexer::identifier_length;

pub(crate) const OPTIONS: &[Opt] = &[
    Opt::value("F", "field-separator", "FS", "split fields at FS"),
    Opt::value("v", "assign", "NAME=VALUE", "set a variable before the program starts"),
    Opt::value("f", "file", "FILE", "read program text from FILE"),
    Opt::value("e", "source", "TEXT", "take TEXT as program text"),
    Opt::value("E", "exec", "FILE", "like -f, but ends the options, and no operand is an assignment"),
    Opt::value("i", "include", "FILE", "read a library once; '-i inplace' replaces each input file by its output"),
    Opt::flag("b", "characters-as-bytes", "count bytes, not UTF-8 characters"),
    Opt::flag("n", "non-decimal-data", "read 0x1f and 017 in data as hexadecimal and octal"),
    Opt::flag("S", "sandbox", "forbid system() and all redirections"),
    Opt::flag("V", "version", "print the version"),
    Opt::flag("h", "help", "print this help"),
    // These change nothing that a program can see in this locale.
    Opt::flag("r", "re-interval", ""),
    Opt::flag("O", "optimize", ""),
    Opt::flag("s", "no-optimize", ""),
    Opt::flag("N", "use-lc-numeric", ""),
    // These are known only to be refused by name.
    Opt::flag("c", "traditional", ""),
    Opt::flag("C", "copyright", ""),
    Opt::optional("d", "dump-variables", "FILE", ""),
    Opt::optional("D", "debug", "FILE", ""),
    Opt::flag("g", "gen-pot", ""),
    Opt::flag("I", "trace", ""),
    Opt::value("l", "load", "LIBRARY", ""),
    Opt::optional("L", "lint", "LEVEL", ""),
    Opt::flag("M", "bignum", ""),
    Opt::optional("o", "pretty-print", "FILE", ""),
    Opt::optional("p", "profile", "FILE", ""),
    Opt::flag("P", "posix", ""),
    Opt::flag("t", "lint-old", ""),
    Opt::value("W", "", "OPTION", ""),
];

/// Where a piece of the program comes from.
pub(crate) enum Piece<'a> {
    Text(&'a [u8]),
    File(&'a [u8]),
    Library(&'a [u8]),
}

pub(crate) struct Invocation<'a> {
    pub pieces: Vec<Piece<'a>>,
    pub assignments: Vec<(&'a [u8], &'a [u8])>,
    pub operands: Vec<&'a [u8]>,
    pub operands_may_assign: bool,
    pub encoding: Encoding,
    pub non_decimal: bool,
    pub restricted: bool,
    pub in_place: bool,
}

/// The name and value of `name=value`.
pub(crate) fn split_assignment(argument: &[u8]) -> Option<(&[u8], &[u8])> {
    let (name, rest) = argument.split_at(identifier_length(argument));
    rest.strip_prefix(b"=").filter(|_| !name.is_empty()).map(|value| (name, value))
}

fn answer(process: &Process, text: &str) -> Failure {
    process.stdout().write_all(text.as_bytes()).err().unwrap_or(Failure::Exit(0))
}

pub(crate) fn parse(process: &Process) -> Result<Invocation<'_>, Failure> {
    let mut invocation = Invocation {
        pieces: Vec::new(),
        assignments: Vec::new(),
        operands: Vec::new(),
        operands_may_assign: true,
        encoding: if process.is_byte_locale() { Encoding::Bytes } else { Encoding::Utf8 },
        non_decimal: false,
        restricted: false,
        in_place: false,
    };
    let has_program = |pieces: &[Piece<'_>]| pieces.iter().any(|piece| !matches!(piece, Piece::Library(_)));
    let mut parser = process.parser();
    while invocation.operands.is_empty() && invocation.operands_may_assign {
        // Once there is a program, an option that awk does not know is for the program.
        let is_foreign =
            |raw: &[u8]| matches!(raw, [b'-', letter, ..] if !b"-bcCdDeEfFghiIlLMnNoOpPrsStvVW".contains(letter));
        if has_program(&invocation.pieces) && parser.peek_raw().is_some_and(is_foreign) {
            break;
        }
        let option = match parser.next_arg()? {
            None => break,
            Some(Arg::Option(option)) => option,
            Some(Arg::Operand(operand)) => {
                invocation.operands.push(operand);
                break;
            }
        };
        let value = option.bytes();
        match (option.name, value) {
            ("field-separator", _) => invocation.assignments.push((b"FS", value)),
            ("assign", _) => invocation.assignments.push(split_assignment(value).ok_or_else(|| {
                Failure::usage(format_args!("`{}' argument to `-v' not in `var=value' form", value.as_bstr()))
            })?),
            ("file" | "exec", _) => {
                invocation.pieces.push(Piece::File(value));
                invocation.operands_may_assign = option.name == "file";
            }
            ("source", _) => invocation.pieces.push(Piece::Text(value)),
            ("include", _) => invocation.pieces.push(Piece::Library(value)),
            ("characters-as-bytes", _) => invocation.encoding = Encoding::Bytes,
            ("non-decimal-data", _) => invocation.non_decimal = true,
            ("sandbox", _) => invocation.restricted = true,
            ("version", _) | ("W", b"version") => {
                return Err(answer(process, &format!("GNU Awk {} compatible (sunaba)\n", crate::GAWK_VERSION)));
            }
            ("help", _) => return Err(answer(process, &crate::AWK.help())),
            ("re-interval" | "optimize" | "no-optimize" | "use-lc-numeric", _) => {}
            _ => return Err(option.unsupported()),
        }
    }
    invocation.operands.extend(parser.rest().iter().map(Vec::as_slice));
    if !has_program(&invocation.pieces) {
        if invocation.operands.is_empty() {
            return Err(Failure::usage("no program given"));
        }
        invocation.pieces.push(Piece::Text(invocation.operands.remove(0)));
    }
    Ok(invocation)
}

/// Finds and reads program files.
pub(crate) struct Loader<'a> {
    process: &'a Process,
    included: Vec<Vec<u8>>,
    /// Whether the built-in `inplace` library was asked for.
    pub in_place: bool,
}

impl<'a> Loader<'a> {
    pub fn new(process: &'a Process) -> Self {
        Self { process, included: Vec::new(), in_place: false }
    }

    /// Looks along `AWKPATH`, and then again with `.awk` added.
    fn find(&self, name: &[u8]) -> Result<Vec<u8>, Errno> {
        let search_path = if name.contains(&b'/') { b"" } else { self.process.env.get("AWKPATH").unwrap_or_default() };
        let mut candidates = [name.to_vec(), [name, b".awk"].concat()].into_iter().flat_map(|name| {
            let within =
                move |directory: &[u8]| if directory.is_empty() { name.clone() } else { path::join(directory, &name) };
            search_path.split(|&byte| byte == b':').map(within)
        });
        candidates.find(|candidate| self.process.fs().metadata(candidate).is_ok()).ok_or(Errno::ENOENT)
    }

    pub fn file(&self, name: &[u8]) -> Result<Source, String> {
        let path = if name == b"-" { Ok(name.to_vec()) } else { self.find(name) };
        let text = path.and_then(|path| self.process.input(&path)?.read_all());
        let text =
            text.map_err(|errno| format!("cannot open source file `{}' for reading: {errno}", name.as_bstr()))?;
        Ok(Source { name: name.to_str_lossy().into_owned(), text })
    }

    /// A library, unless it has been read already.
    pub fn library(&mut self, name: &[u8]) -> Result<Option<Source>, String> {
        if matches!(name, b"inplace" | b"inplace.awk" | b"/usr/share/awk/inplace.awk") {
            self.in_place = true;
            // Naming the variables makes them exist, for `-v` to set.
            let text = b"BEGIN { inplace::enable; inplace::suffix; INPLACE_SUFFIX }".into();
            return Ok(Some(Source { name: "inplace".into(), text }));
        }
        if let Ok(identity) = self.find(name).and_then(|path| self.process.fs().canonicalize(&path, Missing::None)) {
            if self.included.contains(&identity) {
                return Ok(None);
            }
            self.included.push(identity);
        }
        self.file(name).map(Some)
    }
}
