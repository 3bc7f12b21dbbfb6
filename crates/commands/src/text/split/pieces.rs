//! The names of `split`'s pieces, and the files or filters that take them.

use bstr::ByteSlice;
use sunaba_process::{Child, Disposition, Errno, Exit, Failure, OpenOptions, Parsed, Process, Signal, Stream};
use sunaba_text::quote;
use sunaba_vfs::Metadata;

use crate::text::common;

/// No file name is longer.
const MAX_SUFFIX: usize = 255;

pub(super) struct Pieces<'a> {
    pub process: &'a Process,
    /// Must not be overwritten.
    pub input_file: Option<Metadata>,
    prefix: Vec<u8>,
    alphabet: &'static [u8],
    /// The next suffix, as places in the alphabet. `None` once all are used.
    suffix: Option<Vec<usize>>,
    /// Whether suffixes grow before they run out: after `yz` comes `zaaa`.
    widen: bool,
    ending: &'a [u8],
    filter: Option<&'a [u8]>,
    verbose: bool,
}

pub(super) struct Piece<'a> {
    process: &'a Process,
    name: Vec<u8>,
    stream: Stream,
    filter: Option<(Child, &'a [u8])>,
}

impl<'a> Pieces<'a> {
    /// `expected` is the number of pieces, if it is known.
    pub fn from_args(process: &'a Process, args: &Parsed<'a>, expected: Option<u64>) -> Result<Self, Failure> {
        let value = |name| args.last(name).map(|option| option.bytes());
        let numbering =
            args.options.iter().rfind(|option| matches!(option.name, "d" | "x" | "numeric-suffixes" | "hex-suffixes"));
        let (alphabet, kind): (&[u8], _) = match numbering.map(|option| option.name) {
            None => (b"abcdefghijklmnopqrstuvwxyz", ""),
            Some("x" | "hex-suffixes") => (b"0123456789abcdef", "hexadecimal"),
            Some(_) => (b"0123456789", "numerical"),
        };
        let start = args
            .options
            .iter()
            .filter(|option| option.name.ends_with("-suffixes"))
            .rev()
            .find_map(|option| option.value);
        let places = start
            .unwrap_or_default()
            .iter()
            .map(|&digit| alphabet.find_byte(digit))
            .skip_while(|&place| place == Some(0));
        let places: Vec<usize> = places.collect::<Option<_>>().ok_or_else(|| {
            Failure::usage(format_args!(
                "{}: invalid start value for {kind} suffix",
                quote::curly(start.unwrap_or_default())
            ))
        })?;
        let given = value("suffix-length")
            .map(|text| common::within(text, 0..=MAX_SUFFIX, "invalid suffix length"))
            .transpose()?;
        let given = given.filter(|&length| length > 0);
        let needed = expected.map_or(0, |count| {
            let first = start.and_then(common::saturating).map(|first| first as u64).filter(|&first| first < count);
            (count - 1).saturating_add(first.unwrap_or(0)).max(1).ilog(alphabet.len() as u64) as usize + 1
        });
        let length = given.unwrap_or(needed.max(2));
        let ending = value("additional-suffix").unwrap_or_default();
        if length < needed {
            return Err(Failure::new(format_args!("the suffix length needs to be at least {needed}")));
        } else if length < places.len() {
            return Err(Failure::usage("numerical suffix start value is too large for the suffix length"));
        } else if ending.contains(&b'/') {
            return Err(Failure::usage(format_args!(
                "invalid suffix {}, contains directory separator",
                quote::curly(ending)
            )));
        }
        Ok(Self {
            process,
            input_file: None,
            prefix: args.operands.get(1).map_or(b"x".into(), |prefix| prefix.to_vec()),
            alphabet,
            suffix: Some([vec![0; length - places.len()], places].concat()),
            widen: given.is_none() && start.is_none() && expected.is_none(),
            ending,
            filter: value("filter"),
            verbose: args.has("verbose"),
        })
    }

    fn next_name(&mut self) -> Result<Vec<u8>, Failure> {
        let mut suffix = self.suffix.take().ok_or_else(|| Failure::new("output file suffixes exhausted"))?;
        let last = self.alphabet.len() - 1;
        if self.widen && suffix[0] == last {
            self.prefix.push(self.alphabet[last]);
            suffix = vec![0; suffix.len() + 1];
        }
        let letters: Vec<u8> = suffix.iter().map(|&place| self.alphabet[place]).collect();
        self.suffix = suffix.iter().rposition(|&place| place < last).map(|index| {
            suffix[index] += 1;
            suffix[index + 1..].fill(0);
            suffix
        });
        Ok([&self.prefix, &letters, self.ending].concat())
    }

    pub fn begin(&mut self) -> Result<Piece<'a>, Failure> {
        let (process, name) = (self.process, self.next_name()?);
        if self.verbose && self.filter.is_some() {
            writeln!(process.stdout(), "executing with FILE={}", quote::if_needed(&name))?;
        } else if self.verbose {
            writeln!(process.stdout(), "creating file {}", quote::always(&name))?;
        }
        if let Some(command) = self.filter {
            let ((reading, writing), mut child, script) = (sunaba_vfs::pipe(), process.fork(), command.to_vec());
            // A filter may stop reading early.
            process.task().set_disposition(Signal::PIPE, Disposition::Ignore);
            child.task().set_disposition(Signal::PIPE, Disposition::Default);
            child.set_descriptor(0, Some(reading));
            child.env.set("FILE", name.clone());
            let child = child.start(move |shell| shell.exec_shell(&script))?;
            return Ok(Piece { process, name, stream: process.attach(writing), filter: Some((child, command)) });
        }
        if self
            .input_file
            .as_ref()
            .is_some_and(|input| process.fs().metadata(&name).is_ok_and(|old| old.is_same_file(input)))
        {
            return Err(Failure::new(format_args!("{} would overwrite input; aborting", quote::always(&name))));
        }
        let stream = process.open(&name, &OpenOptions::WRITE).map_err(common::about(&name))?;
        Ok(Piece { process, name, stream, filter: None })
    }
}

impl Piece<'_> {
    pub fn write(&self, bytes: &[u8]) -> Result<(), Failure> {
        match self.stream.write_all(bytes) {
            Err(Errno::EPIPE) if self.filter.is_some() => Ok(()),
            written => written.map_err(common::about(&self.name)),
        }
    }

    pub fn finish(self) -> Result<(), Failure> {
        drop(self.stream);
        let Some((child, command)) = self.filter else { return Ok(()) };
        let exit = child.wait(self.process)?;
        let how = match exit {
            Exit::Status(0) | Exit::Signal(Signal::PIPE) => return Ok(()),
            Exit::Status(status) => format!("exit {status}"),
            Exit::Signal(signal) => format!("signal {}", signal.name()),
        };
        Err(Failure::with_status(
            exit.status(),
            format_args!("with FILE={}, {how} from command: {}", quote::if_needed(&self.name), command.as_bstr()),
        ))
    }
}
