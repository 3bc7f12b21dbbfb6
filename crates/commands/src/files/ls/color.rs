//! The colours of `ls --color`.

use bstr::ByteSlice;
use sunaba_process::Process;
use sunaba_vfs::{FileType, Metadata};

const USUAL: &[u8] =
    b"di=01;34:ln=01;36:pi=33:so=01;35:bd=01;33:cd=01;33:ex=01;32:su=37;41:sg=30;43:st=37;44:ow=34;42:tw=30;42";
const TERMINALS: [&str; 8] = ["xterm", "screen", "tmux", "linux", "rxvt", "vt100", "ansi", "color"];

/// The entries of `LS_COLORS` after the usual ones, so that the last match counts.
pub(super) struct Palette(Vec<(Vec<u8>, Vec<u8>)>);

impl Palette {
    /// `None` if nothing says that the reader understands colours.
    pub fn from_environment(process: &Process) -> Option<Self> {
        let variable = |name| process.env.get(name).unwrap_or_default();
        let is_known = TERMINALS.iter().any(|name| variable("TERM").contains_str(name));
        if variable("LS_COLORS").is_empty() && variable("COLORTERM").is_empty() && !is_known {
            return None;
        }
        let entries = USUAL.split_str(":").chain(variable("LS_COLORS").split_str(":"));
        Some(Self(
            entries
                .filter_map(|entry| entry.split_once_str("="))
                .map(|(key, code)| (key.into(), code.into()))
                .collect(),
        ))
    }

    fn get(&self, key: &str) -> Option<&[u8]> {
        self.0
            .iter()
            .rfind(|entry| entry.0 == key.as_bytes())
            .map(|entry| &entry.1[..])
            .filter(|code| !matches!(*code, b"" | b"0" | b"00"))
    }

    /// The colour of a link whose target is missing, or of that target.
    pub fn broken(&self, is_target: bool) -> Option<&[u8]> {
        self.get("mi").filter(|_| is_target).or(self.get("or"))
    }

    /// Whether a link's target is coloured by what it is.
    pub fn looks_through_links(&self) -> bool {
        self.broken(true).is_some()
    }

    pub fn colors_links_as_targets(&self) -> bool {
        self.get("ln") == Some(b"target")
    }

    pub fn of(&self, name: &[u8], file: &Metadata) -> Option<&[u8]> {
        let when = |bits: u32, key| self.get(key).filter(|_| file.mode & bits == bits);
        let by_suffix = || {
            let matches = |suffix: &[u8]| {
                name.len().checked_sub(suffix.len()).is_some_and(|at| name[at..].eq_ignore_ascii_case(suffix))
            };
            self.0.iter().rfind(|entry| entry.0.strip_prefix(b"*").is_some_and(matches)).map(|entry| &entry.1[..])
        };
        match file.kind {
            FileType::File => (when(0o4000, "su").or(when(0o2000, "sg")))
                .or(self.get("ex").filter(|_| file.mode & 0o111 != 0))
                .or(self.get("mh").filter(|_| file.links > 1))
                .or_else(by_suffix)
                .or(self.get("fi")),
            FileType::Directory => when(0o1002, "tw").or(when(0o2, "ow")).or(when(0o1000, "st")).or(self.get("di")),
            FileType::Symlink => self.get("ln").filter(|_| !self.colors_links_as_targets()),
            FileType::Fifo => self.get("pi"),
            FileType::Socket => self.get("so"),
            FileType::BlockDevice => self.get("bd"),
            FileType::CharDevice => self.get("cd"),
        }
    }
}
