//! The special variables: their first values, and what follows from assigning to them.

use bstr::ByteSlice;
use sunaba_process::Process;
use sunaba_text::regex::Regex;
use sunaba_vfs::USER_ID;

use super::Machine;
use super::time::DEFAULT_TIME_FORMAT;
use crate::compile::code::{Code, Slot};
use crate::escape::unescape;
use crate::io::input::Terminator;
use crate::resolver::Special;
use crate::runtime::array::{Array, Key, Member, Probe};
use crate::runtime::format::NumberFormat;
use crate::runtime::split::Splitter;
use crate::runtime::text::Pool;
use crate::runtime::value::Value;
use crate::runtime::{Run, fatal};
use crate::syntax::lexer::is_reserved;

const NUMBER_FORMAT: &str = "%.6g";

/// The special variables, in the forms in which they are used.
pub(super) struct Settings {
    pub convfmt: NumberFormat,
    pub ofmt: NumberFormat,
    pub ofs: Vec<u8>,
    pub ors: Vec<u8>,
    pub terminator: Terminator,
    pub ignore_case: bool,
    /// Which of `FS`, `FPAT` and `FIELDWIDTHS` was assigned last.
    split_by: Special,
    pub keeps_rt: bool,
}

impl Settings {
    pub fn new(code: &Code) -> Self {
        Self {
            convfmt: NumberFormat::new(NUMBER_FORMAT.as_bytes()),
            ofmt: NumberFormat::new(NUMBER_FORMAT.as_bytes()),
            ofs: b" ".into(),
            ors: b"\n".into(),
            terminator: Terminator::Byte(b'\n'),
            ignore_case: false,
            split_by: Special::Fs,
            keeps_rt: code.symbols.mentions(Special::Rt),
        }
    }
}

impl<'a> Machine<'a> {
    pub(super) fn initialise(&mut self) -> Run<()> {
        use Special::*;
        let empty = Value::string("");
        for special in [Errno, FieldWidths, FileName, Rt] {
            self.set_special(special, empty.clone());
        }
        let strings = [
            (ConvFmt, NUMBER_FORMAT),
            (Fpat, "[^[:space:]]+"),
            (Fs, " "),
            (Ofmt, NUMBER_FORMAT),
            (Ofs, " "),
            (Ors, "\n"),
            (Rs, "\n"),
            (SubSep, "\x1c"),
        ];
        for (special, text) in strings {
            self.set_special(special, Value::string(text));
        }
        for special in [ArgInd, Fnr, IgnoreCase, Nf, Nr, RLength, RStart] {
            self.set_special(special, Value::Number(0.0));
        }
        let mut argv = Array::default();
        for (argument, index) in std::iter::once(&self.process.name()).chain(&self.invocation.operands).zip(0..) {
            argv.set(&Key::Integer(index), Value::input(*argument));
        }
        self.set_special(Argc, Value::count(argv.len()));
        self.set_special(Argv, argv.into());
        if self.code.symbols.mentions(Environ) {
            let mut environ = Array::default();
            self.process.env.iter().for_each(|(name, value)| environ.set(&Probe::named(name), Value::input(value)));
            self.set_special(Environ, environ.into());
        }
        if self.code.symbols.mentions(ProcInfo) {
            self.set_special(ProcInfo, process_information(self.process).into());
        }
        if self.invocation.in_place {
            self.assign_by_name(b"inplace::enable", b"1")?;
        }
        self.invocation.assignments.iter().try_for_each(|(name, value)| self.assign_by_name(name, value))
    }

    pub(super) fn global_named(&self, name: &str) -> Option<Slot> {
        self.code.symbols.globals.get(name.strip_prefix("awk::").unwrap_or(name)).map(|&index| Slot::global(index))
    }

    /// An assignment from the command line.
    pub(super) fn assign_by_name(&mut self, name: &[u8], value: &[u8]) -> Run<()> {
        let name = name.to_str_lossy();
        if is_reserved(&name) {
            return Err(fatal(format_args!("cannot use gawk builtin `{name}' as variable name")));
        }
        if self.code.symbols.functions.contains_key(&*name) {
            return Err(fatal(format_args!("cannot use function `{name}' as variable name")));
        }
        let value = match value {
            [b'@', b'/', regex @ .., b'/'] => Value::Regex(regex.to_vec().into()),
            _ => Value::input(unescape(value, |warning| self.warn(warning))),
        };
        if let Some(slot) = self.global_named(&name) {
            self.set(slot, value)?;
        }
        Special::named(&name).map_or(Ok(()), |special| self.changed(special))
    }

    pub(super) fn changed(&mut self, special: Special) -> Run<()> {
        let slot = Slot::from(special);
        match special {
            Special::Nf => {
                let count =
                    usize::try_from(self.number(slot)? as i64).map_err(|_| fatal("NF set to negative value"))?;
                self.record.set_count(count)?;
            }
            Special::Nr | Special::Fnr if self.number(slot)?.fract() != 0.0 => {
                self.set_number(slot, self.number(slot)?.trunc())?
            }
            Special::ConvFmt => {
                self.refresh_record()?;
                self.settings.convfmt = NumberFormat::new(&self.bytes(slot)?);
            }
            Special::Ofmt => self.settings.ofmt = NumberFormat::new(&self.bytes(slot)?),
            Special::Ofs => {
                self.refresh_record()?;
                self.settings.ofs = self.bytes(slot)?.into_owned();
            }
            Special::Ors => self.settings.ors = self.bytes(slot)?.into_owned(),
            Special::Fs | Special::Fpat | Special::FieldWidths => {
                self.settings.split_by = special;
                if let Some(information) = self.special(Special::ProcInfo).as_array() {
                    information.elements().set(&Probe::named("FS"), Value::string(Special::ALL[special as usize].1));
                }
                self.update_splitter()?;
            }
            Special::Rs | Special::IgnoreCase => {
                self.settings.ignore_case = self.special(Special::IgnoreCase).is_true();
                self.settings.terminator = match *self.text(Special::Rs.into())? {
                    [] => Terminator::BlankLines,
                    [byte] => Terminator::Byte(byte),
                    ref source => Terminator::Regex(self.owned_regex(source)?, source.len()),
                };
                self.update_splitter()?;
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn owned_regex(&self, source: &[u8]) -> Run<Regex> {
        Ok(Regex::clone(&*self.regexes.computed(source, self.settings.ignore_case)?))
    }

    fn update_splitter(&mut self) -> Run<()> {
        let (slot, encoding) = (self.settings.split_by.into(), self.invocation.encoding);
        let splitter = match self.settings.split_by {
            Special::Fpat => Splitter::Content(self.owned_regex(&self.bytes(slot)?)?, encoding),
            Special::FieldWidths => Splitter::widths(&self.bytes(slot)?, encoding)?,
            _ => match (self.splitter_for(slot)?, &self.settings.terminator) {
                (Splitter::Bytes(byte, _), Terminator::BlankLines) => Splitter::Bytes(byte, b'\n'),
                (splitter, _) => splitter,
            },
        };
        self.record.set_splitter(splitter)
    }

    /// What the separator in `slot` means to `FS` and `split`.
    pub(super) fn splitter_for(&self, slot: Slot) -> Run<Splitter> {
        Ok(match (self.slot(slot), &*self.bytes(slot)?) {
            (_, []) => Splitter::Characters(self.invocation.encoding),
            (Value::Regex(_), source) | (_, source @ [_, _, ..]) => Splitter::Separator(self.owned_regex(source)?),
            (_, b" ") => Splitter::Blanks,
            (_, &[byte]) => Splitter::Bytes(byte, byte),
        })
    }

    /// An element of `PROCINFO` or `ENVIRON`, if the program uses that array and it has one.
    pub(super) fn setting(&self, array: Special, name: &str) -> Option<Vec<u8>> {
        let elements = self.special(array).as_array()?.elements();
        Some(elements.get(&Probe::named(name))?.bytes(&self.settings.convfmt).into_owned())
    }

    /// Makes processes for commands, with the environment that `ENVIRON` now describes.
    pub(super) fn forker(&self) -> impl Fn() -> Process + use<'a> {
        let (process, environ) = (self.process, self.special(Special::Environ).as_array().cloned());
        move || {
            let mut child = process.fork();
            if let Some(elements) = environ.as_ref().map(|environ| environ.elements()) {
                let (mut pool, numbers) = (Pool::default(), NumberFormat::new(NUMBER_FORMAT.as_bytes()));
                let variables = elements.members().into_iter().filter_map(|Member { key, .. }| {
                    Some((key.to_text(&mut pool).to_vec(), elements.get(&key.probe())?.bytes(&numbers).into_owned()))
                });
                child.env = variables.collect();
            }
            child
        }
    }
}

fn process_information(process: &Process) -> Array {
    let (task, mut information) = (process.task(), Array::default());
    let identities = ["uid", "euid", "gid", "egid"].map(|name| (name, USER_ID));
    for (name, number) in
        [("pid", task.pid()), ("ppid", task.parent_pid()), ("pgrpid", task.group())].into_iter().chain(identities)
    {
        information.set(&Probe::named(name), Value::Number(number.into()));
    }
    for (name, text) in
        [("FS", "FS"), ("platform", "posix"), ("strftime", DEFAULT_TIME_FORMAT), ("version", crate::GAWK_VERSION)]
    {
        information.set(&Probe::named(name), Value::string(text));
    }
    let mut argv = Array::default();
    process
        .args()
        .iter()
        .zip(0..)
        .for_each(|(argument, index)| argv.set(&Key::Integer(index), Value::input(&**argument)));
    information.set(&Probe::named("argv"), argv.into());
    information
}
