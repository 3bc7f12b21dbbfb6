//! A parsed `find` command line.

use std::cmp::Ordering;

use sunaba_process::Stream;
use sunaba_text::glob::Glob;
use sunaba_text::regex::Regex;
use sunaba_vfs::walk::Follow;
use sunaba_vfs::{Access, Metadata, Timestamp};

use super::format::Format;

pub(super) type WhichTime = fn(&Metadata) -> Timestamp;

pub(super) enum Expression {
    And(Vec<Expression>),
    Or(Vec<Expression>),
    /// The comma operator.
    Sequence(Vec<Expression>),
    Not(Box<Expression>),
    Constant(bool),
    Name(Glob),
    Path(Glob),
    LinkName(Glob),
    Regex(Regex),
    /// The letters of the kinds.
    Kind(Vec<u8>),
    /// `-xtype`: the kind at the other end of a link.
    OtherKind(Vec<u8>),
    Access(Access),
    Empty,
    MountType(Vec<u8>),
    /// A test that needs only the file's record.
    Record(Box<dyn Fn(&Metadata) -> bool>),
    Print(Destination, u8),
    Printf(Destination, Format),
    List(Destination),
    /// An index into [`Plan::programs`].
    Execute(usize),
    Delete,
    Prune,
    Quit,
}

/// A file, or else standard output.
pub(super) type Destination = Option<Stream>;

/// `+N`, `-N` or `N`.
#[derive(Clone, Copy)]
pub(super) struct Comparison<T>(pub Ordering, pub T);

impl Comparison<u64> {
    pub fn accepts(self, value: u64) -> bool {
        value.cmp(&self.1) == self.0
    }
}

/// The command of `-exec` or its like.
pub(super) struct Program {
    pub args: Vec<Vec<u8>>,
    /// Ended by `+`. The `{}` is not among `args`.
    pub batched: bool,
    pub in_directory: bool,
    pub asks: bool,
}

pub(super) struct Plan {
    pub follow: Follow,
    pub min_depth: usize,
    pub max_depth: usize,
    pub contents_first: bool,
    pub one_mount: bool,
    pub ignore_vanished: bool,
    pub roots_file: Option<Vec<u8>>,
    pub programs: Vec<Program>,
}
