//! `echo` and `printf`, as builtins and as the programs of coreutils.

use std::fmt::Display;

use bstr::ByteSlice;
use sunaba_text::escape::{self, Escape, Style};
use sunaba_text::printf::{self, Spec};
use sunaba_text::{LongDouble, number, quote, utf8};
use sunaba_vfs::Timestamp;

use crate::options::Opt;
use crate::quote::spelled;
use crate::shell::{Flow, Run, Shell};
use crate::string::Str;

/// Output is written in pieces of about this size, and no larger buffer is kept.
const PIECE: usize = 64 << 10;

impl Shell<'_> {
    /// Runs `work` with an empty buffer that usually needs no allocation.
    #[inline]
    pub(super) fn with_buffer<T>(&mut self, work: impl FnOnce(&mut Self, &mut Vec<u8>) -> T) -> T {
        let mut buffer = std::mem::take(&mut self.scratch);
        buffer.clear();
        let result = work(self, &mut buffer);
        if buffer.capacity() <= PIECE {
            self.scratch = buffer;
        }
        result
    }
}

pub fn echo(shell: &mut Shell<'_>, mut args: &[Str]) -> Run {
    // The program then has escapes for good, and options only if the first is -n.
    let is_posix = shell.running.standalone && shell.process.env.get("POSIXLY_CORRECT").is_some();
    let has_options = !is_posix || args.first().is_some_and(|first| first == "-n");
    let (mut newline, mut escapes) = (true, is_posix || shell.options.has(Opt::XpgEcho));
    while let Some([b'-', letters @ ..]) = args.first().map(|arg| &arg[..])
        && has_options
        && !letters.is_empty()
        && !(shell.options.has(Opt::XpgEcho) && shell.options.has(Opt::Posix))
        && letters.iter().all(|letter| b"neE".contains(letter))
    {
        newline &= !letters.contains(&b'n');
        escapes = letters.iter().rfind(|&&letter| letter != b'n').map_or(escapes, |&letter| is_posix || letter == b'e');
        args = &args[1..];
    }
    let style = if shell.running.standalone { Style::PrintfArgument } else { Style::Echo };
    shell.with_buffer(|shell, out| {
        for (index, arg) in args.iter().enumerate() {
            out.extend((index > 0).then_some(b' '));
            if !escapes {
                out.extend_from_slice(arg);
            } else if escape::expand(out, arg, style) {
                return shell.print(out);
            }
            if out.len() >= PIECE {
                if shell.print(out)? != 0 {
                    return Ok(1);
                }
                out.clear();
            }
        }
        out.extend(newline.then_some(b'\n'));
        shell.print(out)
    })
}

pub fn printf(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let (variable, operands) = match args {
        [dashes, rest @ ..] if dashes == "--" => (None, rest),
        [first, ..] if shell.running.standalone || !first.starts_with(b"-") => (None, args),
        _ => shell.flags(args, "v:").map(|(flags, operands)| (flags.value(b'v').cloned(), operands))?,
    };
    let variable =
        variable.map(|text| shell.operand_reference(&text, false).ok_or(text)).transpose().map_err(|text| {
            shell.complain(format_args!("`{text}': not a valid identifier"));
            Flow::Status(2)
        })?;
    let Some((format, arguments)) = operands.split_first() else {
        return Err(if shell.running.standalone { shell.misuse("missing operand") } else { shell.usage() });
    };
    shell.with_buffer(|shell, out| {
        let mut printer = Printer { shell, out, arguments, streaming: variable.is_none(), status: 0 };
        let status = match printer.run(format) {
            Ok(()) => printer.status,
            Err(Flow::Status(status)) => status.max(printer.status),
            Err(flow) => return Err(flow),
        };
        let Some(variable) = &variable else { return Ok(shell.print(out)?.max(status)) };
        let text = Str::new(out.split_str("\0").next().unwrap_or_default());
        Ok(if shell.assign_reference(variable, text, false)? { status } else { 1 })
    })
}

struct Printer<'a, 'p> {
    shell: &'a mut Shell<'p>,
    out: &'a mut Vec<u8>,
    arguments: &'a [Str],
    streaming: bool,
    status: i32,
}

impl<'a> Printer<'a, '_> {
    /// Ends early with [`Flow::Status`].
    fn run(&mut self, format: &[u8]) -> Run<()> {
        loop {
            let before = self.arguments.len();
            self.format_once(format)?;
            match self.arguments.first() {
                None => return Ok(()),
                Some(_) if self.arguments.len() < before => {}
                Some(excess) => {
                    if self.shell.running.standalone {
                        self.shell.complain(format_args!(
                            "warning: ignoring excess arguments, starting with {}",
                            quote::curly(excess)
                        ));
                    }
                    return Ok(());
                }
            }
        }
    }

    fn format_once(&mut self, mut format: &[u8]) -> Run<()> {
        while let Some(at) = format.iter().position(|byte| matches!(byte, b'%' | b'\\')) {
            self.out.extend_from_slice(&format[..at]);
            let rest = &format[at + 1..];
            format = &rest[if format[at] == b'%' { self.conversion(rest)? } else { self.escape(rest)? }..];
            if self.out.len() >= PIECE {
                self.shell.check()?;
                if self.streaming && self.shell.print(&std::mem::take(self.out))? != 0 {
                    return Err(Flow::Status(1));
                }
            }
        }
        self.out.extend_from_slice(format);
        Ok(())
    }

    /// Handles what follows a backslash, and gives its length.
    fn escape(&mut self, text: &[u8]) -> Run<usize> {
        let parsed = match text.first() {
            Some(b'c') if self.shell.running.standalone => return Err(Flow::Status(0)),
            Some(b'\'' | b'?' | b'E') if self.shell.running.standalone => None,
            _ => escape::parse(text, Style::PrintfFormat),
        };
        match (parsed, text.first()) {
            (Some((Escape::Byte(byte), _)), _) => self.out.push(byte),
            (Some((Escape::Code(code), _)), _) => utf8::push_code(self.out, code),
            (_, Some(b'x' | b'u' | b'U')) if self.shell.running.standalone => {
                return Err(self.shell.fail("missing hexadecimal number in escape"));
            }
            (_, letter) => {
                if let Some(&letter @ (b'x' | b'u' | b'U')) = letter {
                    let kind = if letter == b'x' { "hex" } else { "unicode" };
                    self.shell.complain(format_args!("missing {kind} digit for \\{}", letter as char));
                }
                self.out.push(b'\\');
            }
        }
        Ok(parsed.map_or(0, |(_, length)| length))
    }

    fn next(&mut self) -> Option<&'a Str> {
        self.arguments.split_off_first()
    }

    fn next_text(&mut self) -> &'a [u8] {
        self.next().map_or(&[], |text| text)
    }

    fn invalid(&mut self, directive: &[u8], problem: impl Display) -> Flow {
        match self.shell.running.standalone {
            true => self.shell.fail(format_args!("%{}: invalid conversion specification", directive.as_bstr())),
            false => self.shell.fail(problem),
        }
    }

    /// Handles what follows a `%`, and gives its length.
    fn conversion(&mut self, text: &[u8]) -> Run<usize> {
        if text.starts_with(b"%") {
            self.out.push(b'%');
            return Ok(1);
        }
        let (mut spec, mut length) = Spec::parse_skipping(text, b"hjlLtz").map_err(|error| match error {
            printf::Error::Incomplete => self.invalid(text, format_args!("`%{}': {error}", text.as_bstr())),
            printf::Error::TooWide => self.shell.fail(error),
        })?;
        if spec.width_from_argument {
            spec.set_width(self.integer(false)).map_err(|error| self.shell.fail(error))?;
        }
        if spec.precision_from_argument {
            spec.set_precision(self.integer(false)).map_err(|error| self.shell.fail(error))?;
        }
        let is_meaningless = spec.alternate && b"cdisu".contains(&spec.conversion)
            || spec.zero && b"cs".contains(&spec.conversion)
            || spec.grouped && b"aAceEosxX".contains(&spec.conversion)
            || spec.precision.is_some() && spec.conversion == b'c';
        // The program refuses those flags as it does an unknown letter.
        let conversion = if is_meaningless && self.shell.running.standalone { 0 } else { spec.conversion };
        match (conversion, self.shell.running.standalone) {
            (b's', _) => self.text(&spec, |text| text),
            (b'c', _) => {
                let first = self.next_text().first().copied().unwrap_or(0);
                spec.push_padded(self.out, &[first], 1);
            }
            (b'd' | b'i' | b'o' | b'u' | b'x' | b'X', _) => {
                let value = self.integer(!matches!(spec.conversion, b'd' | b'i'));
                spec.push_signed(self.out, value);
            }
            (b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G', _) => {
                let value = self.number(LongDouble::parse_prefix, |code| u64::from(code).into());
                spec.push_long_double(self.out, value);
            }
            (b'b', standalone) if !standalone || length == 1 => {
                let mut expanded = Vec::new();
                let stopped = escape::expand(&mut expanded, self.next_text(), Style::PrintfArgument);
                spec.push_bytes(self.out, &expanded);
                if stopped {
                    return Err(Flow::Status(0));
                }
            }
            (b'q', true) if length == 1 => {
                self.next().into_iter().for_each(|text| quote::push(self.out, text, quote::Style::ShellEscape))
            }
            (b'q', false) => self.text(&spec, |text| spelled(quote::push_bash, text)),
            (b'Q', false) => {
                let most = spec.precision.take().unwrap_or(usize::MAX);
                self.text(&spec, |text| spelled(quote::push_bash, &text[..most.min(text.len())]));
            }
            (b'n', false) => {
                if let Some(name) = self.next().filter(|name| !name.is_empty()) {
                    self.status |= i32::from(!self.shell.assign_named(name, (self.out.len() as i64).into())?);
                }
            }
            (b'(', false) => length += self.time(&spec, &text[length..])?,
            (other, _) => {
                return Err(
                    self.invalid(&text[..length], format_args!("`{}': invalid format character", other as char))
                );
            }
        }
        Ok(length)
    }

    fn text<T: AsRef<[u8]>>(&mut self, spec: &Spec, change: impl FnOnce(&'a [u8]) -> T) {
        let text = change(self.next_text());
        spec.push_bytes(self.out, text.as_ref());
    }

    /// `%(format)T`, from after the parenthesis.
    fn time(&mut self, spec: &Spec, text: &[u8]) -> Run<usize> {
        let Some(end) = text.find(")T") else {
            // bash warns, and goes on with the directive as text.
            let after = text.find(")").and_then(|at| text.get(at + 1..at + 2)).unwrap_or_default();
            self.shell.complain(format_args!("warning: `{}': invalid time format specification", after.as_bstr()));
            self.out.extend(b"%(");
            return Ok(0);
        };
        let seconds = match if self.arguments.is_empty() { -1 } else { self.integer(false) } {
            -1 => Timestamp::now().seconds,
            -2 => self.shell.invocation.started.seconds,
            seconds => seconds,
        };
        spec.push_bytes(self.out, &self.shell.format_time(if end == 0 { b"%X" } else { &text[..end] }, seconds));
        Ok(end + 2)
    }

    /// The next argument as a number. After a quote it is the code of the character that follows.
    fn number<T>(&mut self, parse: impl FnOnce(&[u8]) -> (T, usize), from_code: fn(u32) -> T) -> T {
        let text = self.next_text();
        if let [b'\'' | b'"', rest @ ..] = text {
            let character = utf8::decode(rest).0.filter(|_| self.shell.utf8);
            let ignored = rest.get(character.map_or(1, char::len_utf8)..);
            match ignored.filter(|_| self.shell.process.env.get("POSIXLY_CORRECT").is_none()) {
                _ if !self.shell.running.standalone => {}
                _ if rest.is_empty() => {
                    self.status = 1;
                    self.shell.complain(format_args!("{}: expected a numeric value", quote::curly(text)));
                }
                Some(ignored @ [_, ..]) => self.shell.complain(format_args!(
                    "warning: {}: character(s) following character constant have been ignored",
                    ignored.as_bstr()
                )),
                _ => {}
            }
            return from_code(character.map_or(rest.first().copied().unwrap_or(0).into(), u32::from));
        }
        let (value, length) = parse(text);
        if length < text.len() {
            self.status = 1;
            self.shell.complain(match (self.shell.running.standalone, text) {
                (true, _) if length == 0 => format!("{}: expected a numeric value", quote::curly(text)),
                (true, _) => format!("{}: value not completely converted", quote::curly(text)),
                (_, [b'0', b'0'..=b'9', ..]) => format!("{}: invalid octal number", text.as_bstr()),
                (_, [b'0', b'x', ..]) => format!("{}: invalid hex number", text.as_bstr()),
                _ => format!("{}: invalid number", text.as_bstr()),
            });
        }
        value
    }

    fn integer(&mut self, unsigned: bool) -> i64 {
        let text = self.arguments.first();
        let parse = |text: &[u8]| {
            let integer = number::integer_prefix(text, 0);
            let (bits, overflowed) = integer.unsigned();
            (if unsigned { (bits.cast_signed(), overflowed) } else { integer.signed() }, integer.len)
        };
        let (value, overflowed) = self.number(parse, |code| (code.into(), false));
        match text.filter(|_| overflowed) {
            Some(text) if self.shell.running.standalone => {
                self.shell.complain(format_args!("{}: Numerical result out of range", quote::curly(text)));
                self.status = 1;
            }
            Some(text) => self.shell.complain(format_args!("warning: {text}: Numerical result out of range")),
            None => {}
        }
        value
    }
}
