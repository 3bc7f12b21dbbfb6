//! The instructions of the machine.
//!
//! It is a register machine: constants, globals, parameters and temporaries all live in one vector of
//! slots. An instruction writes its result over its destination, reusing the string buffer that is there,
//! so a program in its steady state allocates nothing.

use crate::resolver::{Special, Symbols};
use crate::runtime::value::Value;
use crate::syntax::ast::{Arithmetic, Builtin, Comparison, Location, Name, Redirect};

/// A global or constant, or a parameter or temporary of the running function.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Slot(u32);

impl Slot {
    pub const fn global(index: u32) -> Self {
        Self(index << 1)
    }

    pub const fn local(index: u32) -> Self {
        Self(index << 1 | 1)
    }

    pub fn as_local(self) -> Option<usize> {
        (self.0 & 1 == 1).then_some(self.0 as usize >> 1)
    }

    /// The position among all slots, when the locals start at `base`.
    #[inline(always)]
    pub fn position(self, base: usize) -> usize {
        (self.0 as usize >> 1) + if self.0 & 1 == 1 { base } else { 0 }
    }
}

impl From<Special> for Slot {
    #[inline(always)]
    fn from(special: Special) -> Self {
        Self::global(special as u32)
    }
}

/// A range of [`Code::lists`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct List {
    pub start: u32,
    pub end: u32,
}

/// A label while compiling, and an index into [`Code::ops`] afterwards.
pub(crate) type Target = u32;

/// Where `sub` and `gsub` or a match find their regex.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Pattern {
    /// An index into [`Code::regexes`].
    Literal(u32),
    Computed(Slot),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Op {
    Copy {
        to: Slot,
        from: Slot,
    },
    /// Copies an argument, which may be or become an array.
    Share {
        to: Slot,
        from: Slot,
    },
    /// Tells the machine that a watched variable was assigned.
    Changed(Special),
    /// Brings `NF` up to date.
    CountFields,
    Field {
        to: Slot,
        index: Slot,
    },
    FieldNumber {
        to: Slot,
        index: Slot,
    },
    SetField {
        index: Slot,
        from: Slot,
    },

    Element {
        to: Slot,
        array: Slot,
        key: Slot,
    },
    /// An element as it is, subarray or not. With `share` it may yet become one.
    AnyElement {
        to: Slot,
        array: Slot,
        key: Slot,
        share: bool,
    },
    SetElement {
        array: Slot,
        key: Slot,
        from: Slot,
    },
    UpdateElement {
        operator: Arithmetic,
        array: Slot,
        key: Slot,
        by: Slot,
    },
    /// With nothing to append, it only creates the element.
    AppendToElement {
        array: Slot,
        key: Slot,
        from: Option<Slot>,
    },
    Subscript {
        to: Slot,
        parts: List,
    },
    Delete {
        array: Slot,
        key: Slot,
    },
    Clear {
        array: Slot,
    },

    Add {
        to: Slot,
        left: Slot,
        right: Slot,
    },
    Arithmetic {
        operator: Arithmetic,
        to: Slot,
        left: Slot,
        right: Slot,
    },
    Negate {
        to: Slot,
        from: Slot,
    },
    ToNumber {
        to: Slot,
        from: Slot,
    },
    Concat {
        to: Slot,
        parts: List,
    },
    Append {
        to: Slot,
        parts: List,
    },

    Jump(Target),
    JumpIf {
        when: bool,
        value: Slot,
        target: Target,
    },
    JumpIfCompare {
        when: bool,
        comparison: Comparison,
        left: Slot,
        right: Slot,
        target: Target,
    },
    JumpIfIn {
        when: bool,
        array: Slot,
        key: Slot,
        target: Target,
    },
    JumpIfMatch {
        when: bool,
        subject: Slot,
        pattern: Pattern,
        target: Target,
    },
    JumpIfRecordMatches {
        when: bool,
        regex: u32,
        target: Target,
    },
    StartIteration {
        array: Slot,
    },
    /// Yields the next key, or jumps when there is none.
    Iterate {
        to: Slot,
        target: Target,
    },
    EndIteration,

    Call {
        to: Slot,
        function: u32,
        arguments: List,
    },
    CallByName {
        to: Slot,
        name: Slot,
        arguments: List,
    },
    /// Fails: the slot holds the name of a function that does not exist.
    CallUndefined {
        name: Slot,
    },
    Return(Option<Slot>),
    Builtin {
        to: Slot,
        builtin: Builtin,
        arguments: List,
    },
    /// `sub` or `gsub`. The list is the replacement, the subject, which is rewritten, and the count.
    Substitute {
        all: bool,
        pattern: Pattern,
        operands: List,
    },

    /// With a redirection, the last of `arguments` names its target.
    Print {
        formatted: bool,
        redirect: Option<Redirect>,
        arguments: List,
    },
    PrintRecord,
    /// Reads into `$0` when there is no `line`. `source` matters only with a redirection.
    Getline {
        status: Slot,
        line: Option<Slot>,
        redirect: Option<Redirect>,
        source: Slot,
    },
    /// Loads the next record, or ends the main loop.
    NextRecord,
    Next,
    NextFile,
    Exit(Option<Slot>),
    /// Ends a [`Routine`] that is not a function.
    Halt,
}

impl Op {
    pub fn target_mut(&mut self) -> Option<&mut Target> {
        match self {
            Self::Jump(target)
            | Self::JumpIf { target, .. }
            | Self::JumpIfCompare { target, .. }
            | Self::JumpIfIn { target, .. }
            | Self::JumpIfMatch { target, .. }
            | Self::JumpIfRecordMatches { target, .. }
            | Self::Iterate { target, .. } => Some(target),
            _ => None,
        }
    }
}

/// A function, or all the rules of one kind.
#[derive(Debug, Default)]
pub(crate) struct Routine {
    pub entry: usize,
    pub parameters: Vec<Name>,
    /// Parameters and temporaries.
    pub frame_size: usize,
}

#[derive(Default)]
pub(crate) struct Code {
    pub ops: Vec<Op>,
    /// Where each instruction came from.
    pub locations: Vec<Location>,
    pub lists: Vec<Slot>,
    /// The first values of the globals, then the constants.
    pub statics: Vec<Value>,
    pub regexes: Vec<(Vec<u8>, Location)>,
    pub functions: Vec<Routine>,
    pub begin: Routine,
    pub begin_file: Option<Routine>,
    /// Absent when the program reads no input.
    pub rules: Option<Routine>,
    pub end_file: Option<Routine>,
    pub end: Routine,
    pub symbols: Symbols,
    pub sources: Vec<String>,
}

impl Code {
    #[inline]
    pub fn list(&self, list: List) -> &[Slot] {
        &self.lists[list.start as usize..list.end as usize]
    }
}
