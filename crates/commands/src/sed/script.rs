//! A compiled script.

use sunaba_text::regex::Regex;

use super::address::{Address, Selector};
use super::substitute::Substitution;

#[derive(Default)]
pub(super) struct Script {
    pub instructions: Vec<Instruction>,
    /// It began with `#n`.
    pub quiet: bool,
    /// For `--debug`, the text of each command, and how many instructions there are up to its end.
    pub written: Vec<(Vec<u8>, usize)>,
}

impl Script {
    /// Whether what it does to a line depends on that line alone, and shows only in its output.
    pub fn is_line_by_line(&self) -> bool {
        self.instructions.iter().all(|Instruction { selector, action }| {
            let selects_alone =
                matches!((&selector.first, &selector.last), (None | Some(Address::Matching(Some(_))), None));
            selects_alone
                && match action {
                    Action::Substitute(command) => {
                        command.pattern.is_some() && !command.execute && command.file.is_none()
                    }
                    Action::Simple(letter) => b"dDpPz".contains(letter),
                    Action::Block(_) | Action::Branch(..) | Action::Translate(_) | Action::List(_) => true,
                    Action::Append(_) | Action::Insert(_) | Action::Change(_) => true,
                    _ => false,
                }
        })
    }
}

pub(super) struct Instruction {
    pub selector: Selector,
    pub action: Action,
}

/// `None` stands for the regex that was used last.
pub(super) type Pattern = Option<Regex>;

/// Files are numbered as in [`Files`](super::output::Files), and jumps go to the index of an instruction.
pub(super) enum Action {
    /// `{`, with where to go if it is not selected.
    Block(usize),
    /// `b`; or `t` and `T`, with whether a substitution must have been made.
    Branch(usize, Option<bool>),
    Append(Vec<u8>),
    Insert(Vec<u8>),
    Change(Vec<u8>),
    Substitute(Box<Substitution>),
    Translate(Translation),
    /// `e` with a command; without one, the pattern space is run.
    Execute(Vec<u8>),
    List(Option<usize>),
    Quit {
        status: u8,
        print: bool,
    },
    /// `r`, or with address 0 before the first line.
    Read {
        name: Vec<u8>,
        at_once: bool,
    },
    ReadLine(usize),
    Write {
        file: usize,
        first_line: bool,
    },
    /// A command that takes no argument, by its letter.
    Simple(u8),
}

/// The table of a `y` command.
pub(super) enum Translation {
    Bytes(Box<[u8; 256]>),
    Characters(Vec<(Vec<u8>, Vec<u8>)>),
}
