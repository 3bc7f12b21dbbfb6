//! `getopt`, as util-linux has it.

use bstr::ByteSlice;
use sunaba_process::{Command, Failure, Opt, Outcome, Process};

pub(super) const COMMAND: Command = Command::new(
    "getopt",
    "Put a script's arguments in a standard form, for `eval set --`.",
    "[OPTION]... -o LETTERS [--] ARG... | LETTERS ARG...",
    run,
)
.options(&[
    Opt::value("o", "options", "LETTERS", "the short options; ':' follows one with a value, '::' if that is optional"),
    Opt::value("l", "longoptions", "NAMES", "the long options, with commas between them and colons as for -o"),
    Opt::value("n", "name", "NAME", "begin complaints with NAME"),
    Opt::flag("q", "quiet", "do not complain"),
    Opt::flag("Q", "quiet-output", "print only complaints"),
    Opt::value("s", "shell", "SHELL", "quote for sh or bash"),
    Opt::flag("u", "unquoted", "do not quote"),
    Opt::flag("T", "test", "end with status 4, to show that long options work"),
    Opt::flag("a", "alternative", ""),
])
.failure_status(2)
.differences(&["There is no -a, and no quoting for csh."]);

/// The options of the script, and the words made of its arguments so far.
struct Scan<'a> {
    letters: &'a [u8],
    /// Each name with its colons.
    names: Vec<(&'a [u8], &'a [u8])>,
    rest: &'a [&'a [u8]],
    quoted: bool,
    out: Vec<u8>,
}

impl<'a> Scan<'a> {
    fn push_value(&mut self, value: &[u8]) {
        self.out.push(b' ');
        if self.quoted {
            self.out.extend([&b"'"[..], &value.replace("'", r"'\''"), b"'"].concat());
        } else {
            self.out.extend(value);
        }
    }

    /// Fails if the option needs a value and there is none.
    fn push_option(&mut self, dashes: &str, name: &[u8], colons: usize, attached: Option<&'a [u8]>) -> Option<()> {
        let value = match colons {
            0 => None,
            1 => Some(attached.or_else(|| self.rest.split_off_first().copied())?),
            _ => Some(attached.unwrap_or_default()),
        };
        self.out.extend([b" ", dashes.as_bytes(), name].concat());
        if let Some(value) = value {
            self.push_value(value);
        }
        Some(())
    }

    /// Takes the first of a group of letters, or all of it if the rest is a value.
    fn short(&mut self, letter: u8, group: &mut &'a [u8]) -> Result<(), String> {
        let complaint = |what| format!("{what} -- '{}'", [letter].as_bstr());
        let index = self.letters.find_byte(letter).filter(|_| letter != b':');
        let after = &self.letters[index.ok_or_else(|| complaint("invalid option"))? + 1..];
        let colons = after.iter().take_while(|&&byte| byte == b':').count();
        let attached = (colons > 0 && !group.is_empty()).then(|| std::mem::take(group));
        self.push_option("-", &[letter], colons, attached).ok_or_else(|| complaint("option requires an argument"))
    }

    fn long(&mut self, text: &'a [u8]) -> Result<(), String> {
        let (typed, attached) = text.split_once_str("=").map_or((text, None), |(name, value)| (name, Some(value)));
        let candidates: Vec<_> = self.names.iter().copied().filter(|(name, _)| name.starts_with(typed)).collect();
        let (name, colons) = match (candidates.iter().find(|(name, _)| *name == typed), &candidates[..]) {
            (Some(&found), _) | (None, &[found]) => found,
            (None, []) => return Err(format!("unrecognized option '--{}'", text.as_bstr())),
            (None, _) => {
                let names: String = candidates.iter().map(|(name, _)| format!(" '--{}'", name.as_bstr())).collect();
                return Err(format!("option '--{}' is ambiguous; possibilities:{names}", text.as_bstr()));
            }
        };
        let complaint = |what| format!("option '--{}' {what}", name.as_bstr());
        if colons.is_empty() && attached.is_some() {
            return Err(complaint("doesn't allow an argument"));
        }
        self.push_option("--", name, colons.len(), attached).ok_or_else(|| complaint("requires an argument"))
    }
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parser().parse_leading()?;
    let mut names = Vec::new();
    for option in &args.options {
        match option.name {
            "test" => return Ok(4),
            "alternative" => return Err(option.unsupported()),
            "shell" => option.choose(&[("sh", ()), ("bash", ())])?,
            "longoptions" => names.extend(
                (option.bytes().fields_with(|c| c == ',' || c.is_ascii_whitespace()))
                    .map(|name| name.split_at(name.trim_end_with(|c| c == ':').len())),
            ),
            _ => {}
        }
    }
    let mut rest = &args.operands[..];
    let letters = args.last("options").map(|option| option.bytes()).or_else(|| rest.split_off_first().copied());
    let letters = letters.ok_or_else(|| Failure::usage("missing optstring argument"))?;
    let is_old_form = !process.args()[1].starts_with(b"-");
    let (ordering, letters) = match letters {
        [ordering @ (b'+' | b'-'), letters @ ..] => (Some(*ordering).filter(|_| !is_old_form), letters),
        _ => (process.env.get("POSIXLY_CORRECT").map(|_| b'+'), letters),
    };
    let name = args.last("name").map_or(process.name(), |option| option.bytes());
    let mut status = 0;
    let mut note = |result: Result<(), String>| match result {
        Ok(()) => process.check(),
        Err(complaint) => {
            status = 1;
            let is_quiet = args.has("quiet") || letters.starts_with(b":");
            if is_quiet {
                process.check()
            } else {
                process.write(2, &[name, b": ", complaint.as_bytes(), b"\n"].concat())
            }
        }
    };

    let mut scan = Scan { letters, names, rest, quoted: !is_old_form && !args.has("unquoted"), out: Vec::new() };
    let mut operands = Vec::new();
    while let Some(&word) = scan.rest.split_off_first() {
        match word {
            b"--" => break,
            [b'-', b'-', text @ ..] => note(scan.long(text))?,
            [b'-', _, ..] => {
                let mut group = &word[1..];
                while let Some(&letter) = group.split_off_first() {
                    note(scan.short(letter, &mut group))?;
                }
            }
            _ if ordering == Some(b'-') => scan.push_value(word),
            _ => {
                operands.push(word);
                if ordering == Some(b'+') {
                    break;
                }
            }
        }
    }
    scan.out.extend(b" --");
    operands.iter().chain(scan.rest).for_each(|operand| scan.push_value(operand));
    if !args.has("quiet-output") {
        process.stdout().write_line(&scan.out, b'\n')?;
    }
    Ok(status)
}
