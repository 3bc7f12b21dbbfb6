//! The colours of `ls --color`.

use bstr::ByteSlice;
use sunaba_process::Process;
use sunaba_vfs::{FileType, Metadata};

const USUAL: &[u8] = b"lc=\x1b[:rc=m:rs=0:cl=\x1b[K:di=01;34:ln=01;36:pi=33:so=01;35:bd=01;33:cd=01;33:ex=01;32:\
    su=37;41:sg=30;43:st=37;44:ow=34;42:tw=30;42";
const KEYS: &str = "lc rc ec rs no fi di ln pi so bd cd mi or ex do su sg st ow tw ca mh cl";
const TERMINALS: [&str; 8] = ["xterm", "screen", "tmux", "linux", "rxvt", "vt100", "ansi", "color"];

type Entry = (Vec<u8>, Vec<u8>);

/// The entries of `LS_COLORS` after the usual ones, so that the last match counts.
pub(super) struct Palette(Vec<Entry>);

/// Takes text up to one of `ends` off `text`, with `\` and `^` escapes decoded.
fn take_part(text: &mut &[u8], ends: &[u8]) -> Option<Vec<u8>> {
    let mut part = Vec::new();
    while text.first().is_some_and(|byte| !ends.contains(byte)) {
        let byte = match *text.split_off_first()? {
            b'^' => text
                .split_off_first()
                .filter(|letter| (b'?'..=b'~').contains(letter))
                .map(|&letter| if letter == b'?' { 127 } else { letter & 31 })?,
            b'\\' => match *text.first()? {
                b'0'..=b'7' => take_number(text, 8),
                letter => {
                    *text = &text[1..];
                    match letter {
                        b'x' | b'X' => take_number(text, 16),
                        _ => {
                            b"abefnrtv?_".find_byte(letter).map_or(letter, |at| b"\x07\x08\x1b\x0c\n\r\t\x0b\x7f "[at])
                        }
                    }
                }
            },
            byte => byte,
        };
        part.push(byte);
    }
    Some(part)
}

fn take_number(text: &mut &[u8], radix: u8) -> u8 {
    let mut value = 0u8;
    while let Some(digit) = text.first().and_then(|&byte| char::from(byte).to_digit(radix.into())) {
        (value, *text) = (value.wrapping_mul(radix).wrapping_add(digit as u8), &text[1..]);
    }
    value
}

fn parse(process: &Process, mut text: &[u8], entries: &mut Vec<Entry>) -> Option<()> {
    while let [first, rest @ ..] = text {
        if *first == b':' {
            text = rest;
            continue;
        }
        let key = take_part(&mut text, b"=:")?;
        text = text.strip_prefix(b"=")?;
        if *first != b'*' && !KEYS.split(' ').any(|known| known.as_bytes() == key) {
            process.warn(format_args!("unrecognized prefix: {}", sunaba_text::quote::curly(&key)));
            return None;
        }
        entries.push((key, take_part(&mut text, b":")?));
    }
    Some(())
}

impl Palette {
    /// `None` if nothing says that the reader understands colours.
    pub fn from_environment(process: &Process) -> Option<Self> {
        let variable = |name| process.env.get(name).unwrap_or_default();
        let is_known = TERMINALS.iter().any(|name| variable("TERM").contains_str(name));
        if variable("LS_COLORS").is_empty() && variable("COLORTERM").is_empty() && !is_known {
            return None;
        }
        let mut entries = Vec::new();
        if [USUAL, variable("LS_COLORS")].iter().any(|text| parse(process, text, &mut entries).is_none()) {
            process.warn("unparsable value for LS_COLORS environment variable");
            return None;
        }
        Some(Self(entries))
    }

    /// An entry as it is, even if it sets no colour.
    pub fn raw(&self, key: &str) -> Option<&[u8]> {
        self.0.iter().rfind(|entry| entry.0 == key.as_bytes()).map(|entry| &entry.1[..])
    }

    pub fn get(&self, key: &str) -> Option<&[u8]> {
        self.raw(key).filter(|code| !matches!(*code, b"" | b"0" | b"00"))
    }

    /// What switches to `code`.
    pub fn sequence(&self, code: &[u8]) -> Vec<u8> {
        [self.raw("lc").unwrap_or_default(), code, self.raw("rc").unwrap_or_default()].concat()
    }

    /// What ends a colour.
    pub fn ending(&self) -> Vec<u8> {
        self.raw("ec").map_or_else(|| self.sequence(self.raw("rs").unwrap_or_default()), <[u8]>::to_vec)
    }

    /// What the output ends with, if the codes are not the usual ones.
    pub fn farewell(&self) -> Vec<u8> {
        Some(self.sequence(b"")).filter(|sequence| sequence != b"\x1b[m").unwrap_or_default()
    }

    /// Whether the kind is not enough to choose a file's colour.
    pub fn needs_metadata(&self, kind: FileType) -> bool {
        let keys: &[&str] = match kind {
            FileType::File => &["ex", "su", "sg", "mh"],
            FileType::Directory => &["ow", "st", "tw"],
            _ => return true,
        };
        keys.iter().any(|key| self.get(key).is_some())
    }

    /// The colour of a link whose target is missing, or of that target.
    pub fn broken(&self, is_target: bool) -> Option<&[u8]> {
        self.get("mi").filter(|_| is_target).or(if is_target { self.raw("or") } else { self.get("or") })
    }

    /// Whether a link's target is coloured by what it is.
    pub fn looks_through_links(&self) -> bool {
        self.get("mi").or(self.get("or")).is_some()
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
                .or(self.raw("fi")),
            FileType::Directory => when(0o1002, "tw").or(when(0o2, "ow")).or(when(0o1000, "st")).or(self.raw("di")),
            FileType::Symlink => self.raw(if self.colors_links_as_targets() { "or" } else { "ln" }),
            FileType::Fifo => self.get("pi"),
            FileType::Socket => self.get("so"),
            FileType::BlockDevice => self.get("bd"),
            FileType::CharDevice => self.get("cd"),
        }
    }
}
