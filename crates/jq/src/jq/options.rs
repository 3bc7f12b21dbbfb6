//! jq's command line.

use bstr::ByteSlice;
use sunaba_process::{Failure, Opt};

use crate::json::{self, Colors, Mode, Style};
use crate::stop::Guard;
use crate::value::{Object, Str, Value};

pub(super) const OPTIONS: &[Opt] = &[
    Opt::flag("n", "null-input", "run once on null; read input only through input and inputs"),
    Opt::flag("R", "raw-input", "take each line as a string"),
    Opt::flag("s", "slurp", "gather all input into one array (one string with -R)"),
    Opt::flag("c", "compact-output", "print each result on one line"),
    Opt::flag("r", "raw-output", "print strings without quotes"),
    Opt::flag("j", "join-output", "as -r, with nothing after each result"),
    Opt::flag("", "raw-output0", "as -r, with NUL after each result"),
    Opt::flag("a", "ascii-output", "escape every character that is not ASCII"),
    Opt::flag("S", "sort-keys", "print the keys of objects in order"),
    Opt::flag("C", "color-output", "print in the colours of JQ_COLORS"),
    Opt::flag("M", "monochrome-output", "print without colours"),
    Opt::flag("", "tab", "indent with tabs"),
    Opt::flag("", "indent N", "indent with N spaces, at most 7"),
    Opt::flag("", "unbuffered", "write each result at once"),
    Opt::flag("", "stream", "read input as [path, leaf] events"),
    Opt::flag("", "stream-errors", "as --stream, with a syntax error as an event"),
    Opt::flag("", "seq", "read and write application/json-seq"),
    Opt::flag("f", "from-file", "the first operand names a file that holds the filter"),
    Opt::flag("L", "library-path DIR", "look for modules in DIR"),
    Opt::flag("", "arg NAME TEXT", "set $NAME to a string"),
    Opt::flag("", "argjson NAME JSON", "set $NAME to a value"),
    Opt::flag("", "slurpfile NAME FILE", "set $NAME to an array of the values in FILE"),
    Opt::flag("", "rawfile NAME FILE", "set $NAME to the text of FILE"),
    Opt::flag("", "args", "further operands are strings in $ARGS.positional"),
    Opt::flag("", "jsonargs", "further operands are values in $ARGS.positional"),
    Opt::flag("e", "exit-status", "exit with 1 if the last result is false or null, 4 if there is none"),
    Opt::flag("V", "version", "print the version of jq that this follows"),
];

const SHORT_OPTIONS: [(u8, &str); 16] = [
    (b'n', "null-input"),
    (b'R', "raw-input"),
    (b's', "slurp"),
    (b'c', "compact-output"),
    (b'r', "raw-output"),
    (b'j', "join-output"),
    (b'a', "ascii-output"),
    (b'S', "sort-keys"),
    (b'C', "color-output"),
    (b'M', "monochrome-output"),
    (b'f', "from-file"),
    (b'L', "library-path"),
    (b'e', "exit-status"),
    (b'b', "binary"),
    (b'V', "version"),
    (b'h', "help"),
];

#[derive(Clone, Copy, Default)]
enum Operands {
    #[default]
    Files,
    Strings,
    Json,
}

/// What the command line asks for.
#[derive(Default)]
pub(super) struct Options<'a> {
    pub filter: Option<&'a [u8]>,
    pub from_file: bool,
    pub files: Vec<&'a [u8]>,
    pub search: Vec<Str>,
    pub named: Object,
    pub positional: Vec<Value>,
    pub null_input: bool,
    pub raw_input: bool,
    pub slurp: bool,
    pub mode: Mode,
    pub stream_errors: bool,
    pub style: Style,
    pub raw_output: bool,
    pub terminator: Option<u8>,
    pub unbuffered: bool,
    pub exit_status: bool,
    /// Whether a variable came from a file, which might not read the same twice.
    read_a_file: bool,
    operands: Operands,
    color: bool,
    monochrome: bool,
}

/// jq's options are not `getopt`'s: some take two values, and `-1` is a filter.
fn is_option(arg: &[u8]) -> bool {
    matches!(arg, [b'-', second, ..] if *second == b'-' || second.is_ascii_alphabetic())
}

fn parse_json(guard: &Guard, text: &[u8], option: &str) -> Result<Value, Failure> {
    json::parse(guard, text).or_else(|stop| {
        stop.into_error().and(Err(Failure::usage(format_args!("invalid JSON text passed to --{option}"))))
    })
}

impl<'a> Options<'a> {
    pub fn parse(guard: &Guard<'a>) -> Result<Self, Failure> {
        let process = guard.process;
        let mut options = Self { terminator: Some(b'\n'), ..Self::default() };
        options.style.indent = Some((b' ', 2));
        let mut args = process.args().iter().skip(1).map(Vec::as_slice);
        while let Some(arg) = args.next() {
            match arg {
                b"--" => args.by_ref().try_for_each(|arg| options.operand(guard, arg))?,
                _ if !is_option(arg) => options.operand(guard, arg)?,
                [b'-', b'-', long @ ..] => options.apply(guard, &long.to_str_lossy(), &mut args)?,
                _ => options.apply_letters(guard, &arg[1..], &mut args)?,
            }
        }
        if options.color && !options.monochrome {
            let colors = Colors::parse(process.env.get("JQ_COLORS").unwrap_or_default());
            if colors.is_none() {
                let _ = process.write(2, b"Failed to set $JQ_COLORS\n");
            }
            options.style.colors = Some(colors.unwrap_or_default());
        }
        if options.search.is_empty() {
            options.search = ["~/.jq", "$ORIGIN/../lib/jq", "$ORIGIN/../lib"].map(Str::from).into();
        }
        Ok(options)
    }

    /// Whether the options let each part of the input go to a run of its own.
    pub fn allow_parts(&self) -> bool {
        let needs_all = self.null_input || self.slurp || self.exit_status || self.mode.seq || self.stream_errors;
        !(needs_all || self.unbuffered || self.from_file || self.read_a_file) && self.files.len() <= 1
    }

    fn operand(&mut self, guard: &Guard, arg: &'a [u8]) -> Result<(), Failure> {
        match self.operands {
            _ if self.filter.is_none() => self.filter = Some(arg),
            Operands::Files => self.files.push(arg),
            Operands::Strings => self.positional.push(Str::lossy(arg).into()),
            Operands::Json => self.positional.push(parse_json(guard, arg, "jsonargs")?),
        }
        Ok(())
    }

    fn apply_letters(
        &mut self,
        guard: &Guard,
        mut letters: &'a [u8],
        args: &mut dyn Iterator<Item = &'a [u8]>,
    ) -> Result<(), Failure> {
        while let [letter, rest @ ..] = letters {
            let Some((_, long)) = SHORT_OPTIONS.iter().find(|option| option.0 == *letter) else {
                return Err(Failure::usage(format_args!("Unknown option -{}", char::from(*letter))));
            };
            if *letter == b'L' && !rest.is_empty() {
                return self.apply(guard, long, &mut std::iter::once(rest));
            }
            self.apply(guard, long, args)?;
            letters = rest;
        }
        Ok(())
    }

    fn apply(&mut self, guard: &Guard, name: &str, args: &mut dyn Iterator<Item = &'a [u8]>) -> Result<(), Failure> {
        let mut parameter = || args.next().ok_or_else(|| Failure::usage(format_args!("--{name} takes one parameter")));
        let answer = |text: &str| guard.process.stdout().write_all(text.as_bytes()).and(Err(Failure::Exit(0)));
        match name {
            "null-input" => self.null_input = true,
            "raw-input" => self.raw_input = true,
            "slurp" => self.slurp = true,
            "compact-output" => self.style.indent = None,
            "raw-output" => self.raw_output = true,
            "join-output" => (self.raw_output, self.terminator) = (true, self.terminator.filter(|&byte| byte == 0)),
            "raw-output0" => (self.raw_output, self.terminator) = (true, Some(0)),
            "ascii-output" => self.style.ascii = true,
            "sort-keys" => self.style.sort_keys = true,
            "color-output" => self.color = true,
            "monochrome-output" => self.monochrome = true,
            "tab" => self.style.indent = Some((b'\t', 1)),
            "indent" => match parameter()?.to_str_lossy().parse::<i8>() {
                Ok(-1) => self.style.indent = Some((b'\t', 1)),
                Ok(width @ 0..=7) => self.style.indent = Some((b' ', width as usize)),
                _ => return Err(Failure::usage("--indent takes a number between -1 and 7")),
            },
            "unbuffered" => self.unbuffered = true,
            "stream" => self.mode.stream = true,
            "stream-errors" => (self.mode.stream, self.stream_errors) = (true, true),
            "seq" => self.mode.seq = true,
            "from-file" => self.from_file = true,
            "library-path" => {
                self.search.push(Str::lossy(&sunaba_vfs::path::normalize(guard.process.cwd(), parameter()?)))
            }
            "arg" | "argjson" | "slurpfile" | "rawfile" => self.variable(guard, name, args)?,
            "args" => self.operands = Operands::Strings,
            "jsonargs" => self.operands = Operands::Json,
            "exit-status" => self.exit_status = true,
            // Output is never translated, which is all that this asks for.
            "binary" => {}
            "help" => answer(&super::COMMAND.help())?,
            "version" => answer("jq-1.8.2\n")?,
            "build-configuration" => answer("sunaba\n")?,
            _ => return Err(Failure::usage(format_args!("Unknown option --{name}"))),
        }
        Ok(())
    }

    fn variable(
        &mut self,
        guard: &Guard,
        option: &str,
        args: &mut dyn Iterator<Item = &'a [u8]>,
    ) -> Result<(), Failure> {
        let Some((name, text)) = args.next().zip(args.next()) else {
            return Err(Failure::usage(format_args!(
                "--{option} takes two parameters (e.g. --{option} varname value)"
            )));
        };
        let (name, file) = (Str::lossy(name), text.as_bstr());
        let bad = |problem: String| Failure::new(format_args!("Bad JSON in --{option} {name} {file}: {problem}"));
        let read = || guard.process.read_file(file).map_err(|errno| bad(format!("Could not open {file}: {errno}")));
        self.read_a_file |= option.ends_with("file");
        let value = match option {
            "arg" => Str::lossy(text).into(),
            "argjson" => parse_json(guard, text, option)?,
            "rawfile" => Str::lossy(&read()?).into(),
            _ => json::parse_all(guard, &read()?).map_err(|stop| stop.into_failure())?.map_err(bad)?.into(),
        };
        // The first definition of a name stands.
        if self.named.get(&name).is_none() {
            self.named.insert(name, value);
        }
        Ok(())
    }
}
