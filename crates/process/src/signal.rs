//! Linux's signals.

/// A signal number from 1 to 64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Signal(u8);

/// What a process does about a signal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Disposition {
    /// What Linux does: mostly, die.
    Default,
    /// Nothing. Children inherit this.
    Ignore,
    /// Keep it for [`Task::take_caught`](crate::Task::take_caught).
    Catch,
}

const STANDARD: [(&str, &str); 31] = [
    ("HUP", "Hangup"),
    ("INT", "Interrupt"),
    ("QUIT", "Quit"),
    ("ILL", "Illegal instruction"),
    ("TRAP", "Trace/breakpoint trap"),
    ("ABRT", "Aborted"),
    ("BUS", "Bus error"),
    ("FPE", "Floating point exception"),
    ("KILL", "Killed"),
    ("USR1", "User defined signal 1"),
    ("SEGV", "Segmentation fault"),
    ("USR2", "User defined signal 2"),
    ("PIPE", "Broken pipe"),
    ("ALRM", "Alarm clock"),
    ("TERM", "Terminated"),
    ("STKFLT", "Stack fault"),
    ("CHLD", "Child exited"),
    ("CONT", "Continued"),
    ("STOP", "Stopped (signal)"),
    ("TSTP", "Stopped"),
    ("TTIN", "Stopped (tty input)"),
    ("TTOU", "Stopped (tty output)"),
    ("URG", "Urgent I/O condition"),
    ("XCPU", "CPU time limit exceeded"),
    ("XFSZ", "File size limit exceeded"),
    ("VTALRM", "Virtual timer expired"),
    ("PROF", "Profiling timer expired"),
    ("WINCH", "Window changed"),
    ("IO", "I/O possible"),
    ("PWR", "Power failure"),
    ("SYS", "Bad system call"),
];

#[allow(missing_docs, reason = "the names are POSIX's")]
impl Signal {
    pub const HUP: Self = Self(1);
    pub const INT: Self = Self(2);
    pub const QUIT: Self = Self(3);
    pub const ABRT: Self = Self(6);
    pub const KILL: Self = Self(9);
    pub const PIPE: Self = Self(13);
    pub const TERM: Self = Self(15);
    pub const CHLD: Self = Self(17);
    pub const CONT: Self = Self(18);
    pub const STOP: Self = Self(19);
}

impl Signal {
    /// The signal with this number.
    pub fn from_number(number: u32) -> Option<Self> {
        matches!(number, 1..=64).then_some(Self(number as u8))
    }

    /// Reads `15`, `TERM` or `SIGTERM`, in any case.
    pub fn parse(text: &[u8]) -> Option<Self> {
        let text = str::from_utf8(text).ok()?.to_ascii_uppercase();
        if let Ok(number) = text.parse() {
            return Self::from_number(number);
        }
        let name = text.strip_prefix("SIG").unwrap_or(&text);
        Self::all().find(|signal| signal.name() == name)
    }

    /// Every signal that has a name.
    pub fn all() -> impl Iterator<Item = Self> {
        (1..=31).chain(34..=64).map(Self)
    }

    /// The number.
    pub fn number(self) -> u8 {
        self.0
    }

    /// The name without `SIG`.
    pub fn name(self) -> String {
        match self.0 {
            number @ 1..=31 => STANDARD[usize::from(number) - 1].0.into(),
            34 => "RTMIN".into(),
            number @ 35..=49 => format!("RTMIN+{}", number - 34),
            number @ 50..=63 => format!("RTMAX-{}", 64 - number),
            64 => "RTMAX".into(),
            number => number.to_string(),
        }
    }

    /// What a shell prints for a job that died of it.
    pub fn description(self) -> &'static str {
        STANDARD.get(usize::from(self.0) - 1).map_or("Real-time signal", |entry| entry.1)
    }

    pub(crate) fn bit(self) -> u64 {
        1 << (self.0 - 1)
    }

    pub(crate) fn stops(self) -> bool {
        matches!(self.0, 19..=22)
    }

    pub(crate) fn is_harmless(self) -> bool {
        matches!(self.0, 17 | 18 | 23 | 28)
    }
}
