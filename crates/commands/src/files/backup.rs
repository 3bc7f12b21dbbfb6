//! The backups of `cp`, `mv`, `ln` and `install`.

use bstr::ByteSlice;
use sunaba_process::{Failure, Given, Opt, Parsed, Process};
use sunaba_text::quote;
use sunaba_vfs::path;

use crate::report::Context;

pub(super) const BACKUP: Opt =
    Opt::optional("", "backup", "CONTROL", "keep what is replaced: none, simple, numbered or existing");
pub(super) const BACKUP_DEFAULT: Opt = Opt::flag("b", "", "same as --backup");
pub(super) const SUFFIX: Opt = Opt::value("S", "suffix", "SUFFIX", "end the names of backups so, not with ~");

#[derive(Clone, Copy, PartialEq, Eq)]
enum Control {
    Simple,
    Numbered,
    Existing,
}

const CONTROLS: [(&str, Option<Control>); 8] = [
    ("none", None),
    ("off", None),
    ("simple", Some(Control::Simple)),
    ("never", Some(Control::Simple)),
    ("existing", Some(Control::Existing)),
    ("nil", Some(Control::Existing)),
    ("numbered", Some(Control::Numbered)),
    ("t", Some(Control::Numbered)),
];

#[derive(Clone)]
pub(super) struct Backup {
    control: Control,
    suffix: Vec<u8>,
}

impl Backup {
    /// The backups that a command line asks for, if any.
    pub fn from_args(process: &Process, args: &Parsed<'_>) -> Result<Option<Self>, Failure> {
        if !["backup", "b", "suffix"].iter().any(|name| args.has(name)) {
            return Ok(None);
        }
        let given = args.options.iter().filter(|option| option.name == "backup").filter_map(|option| option.value);
        let value = given.rev().chain(process.env.get("VERSION_CONTROL")).find(|value| !value.is_empty());
        let control = Given { name: "backup", letter: None, value: value.or(Some(b"existing")) }.choose(&CONTROLS)?;
        let suffix = args.last("suffix").map(Given::bytes).or(process.env.get("SIMPLE_BACKUP_SUFFIX"));
        let suffix = suffix.filter(|suffix| !suffix.is_empty() && !suffix.contains(&b'/')).unwrap_or(b"~");
        Ok(control.map(|control| Self { control, suffix: suffix.to_vec() }))
    }

    pub fn is_numbered(&self) -> bool {
        self.control == Control::Numbered
    }

    /// The name that the next backup of `file` gets.
    pub fn name(&self, process: &Process, file: &[u8]) -> Vec<u8> {
        let file = path::trim_trailing_slashes(file);
        let number = |name: &[u8]| {
            let digits = name.strip_prefix(path::basename(file))?.strip_prefix(b".~")?.strip_suffix(b"~")?;
            digits.to_str().ok()?.parse::<u64>().ok().filter(|_| matches!(digits, [b'1'..=b'9', ..]))
        };
        let highest = || process.fs().read_dir(path::dirname(file)).ok()?.iter().filter_map(|e| number(&e.name)).max();
        let last = match self.control {
            Control::Simple => None,
            Control::Existing => highest(),
            Control::Numbered => highest().or(Some(0)),
        };
        let suffix = last.map_or_else(|| self.suffix.clone(), |last| format!(".~{}~", u128::from(last) + 1).into());
        [file, &suffix].concat()
    }

    /// Moves `file` aside, and gives its new name.
    pub fn make(&self, process: &Process, file: &[u8]) -> Result<Vec<u8>, Failure> {
        let name = self.name(process, file);
        process.fs().rename(file, &name).context(|| format!("cannot backup {}", quote::always(file)))?;
        Ok(name)
    }
}
