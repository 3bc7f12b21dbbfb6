//! `--files0-from`, as `du`, `sort` and `wc` read it.

use sunaba_process::{Failure, Process};
use sunaba_text::quote;

use crate::report::Context;

/// The names in a list, each ended by NUL.
pub(crate) struct NameList<'a> {
    source: &'a [u8],
    text: Vec<u8>,
}

impl<'a> NameList<'a> {
    pub fn read(process: &Process, source: &'a [u8], operands: &[&[u8]]) -> Result<Self, Failure> {
        if let Some(extra) = operands.first() {
            let extra = quote::always(extra);
            return Err(Failure::usage(format_args!(
                "extra operand {extra}\nfile operands cannot be combined with --files0-from"
            )));
        }
        let mut input =
            process.input(source).context(|| format!("cannot open {} for reading", quote::always(source)))?;
        let text = input.read_all().context(|| format!("{}: read error", quote::if_needed(source)))?;
        Ok(Self { source, text })
    }

    /// Each name, or why it cannot be one.
    pub fn names(&self) -> impl Iterator<Item = Result<&[u8], Failure>> {
        let names = self.text.split_inclusive(|&byte| byte == 0).map(|name| name.strip_suffix(b"\0").unwrap_or(name));
        names.zip(1..).map(|(name, number)| match name {
            b"" => Err(Failure::new(format_args!(
                "{}:{number}: invalid zero-length file name",
                quote::if_needed(self.source)
            ))),
            b"-" if self.source == b"-" => {
                Err(Failure::new("when reading file names from stdin, no file name of '-' allowed"))
            }
            _ => Ok(name),
        })
    }

    /// The usable names, after a complaint about each of the others, and whether all were.
    pub fn usable(&self, process: &Process) -> (Vec<&[u8]>, bool) {
        let names: Vec<_> =
            self.names().filter_map(|name| name.inspect_err(|failure| process.warn(failure)).ok()).collect();
        let is_whole = names.len() == self.names().count();
        (names, is_whole)
    }
}
