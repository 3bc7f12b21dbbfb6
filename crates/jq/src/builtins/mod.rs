//! jq's library. Most builtins are native; those that only combine others are written in `prelude.jq`.

mod collections;
mod formats;
mod forms;
mod math;
mod regex;
mod strings;
mod strptime;
mod system;
mod time;

use std::sync::LazyLock;

pub(crate) use collections::groups;
pub(crate) use regex::RegexCache;
pub(crate) use strings::text;
pub(crate) use system::{environment, raise};

use crate::lang::{Expr, Function, Id, Program};
use crate::yq::attribute::Attribute;

/// How a builtin is provided.
#[derive(Clone, Copy)]
pub(crate) enum Builtin {
    Native(Function),
    /// Builds an expression from its arguments.
    Inline(fn(&mut Program, &[Id]) -> Expr),
    Attribute(Attribute),
    /// Answered by the command that runs the program.
    Described,
    /// The source of a definition.
    Defined(&'static str),
}

/// A name, a number of arguments, and the builtin.
pub(crate) type Entry = (&'static str, usize, Builtin);

/// Builtins by name.
pub(crate) struct Library(Vec<Entry>);

impl Library {
    /// Gathers tables, and a prelude in which each definition begins a line and all its further lines are indented.
    pub fn new(tables: &[&[Entry]], prelude: &'static str) -> Self {
        // It serves all calls, so the first must not pay for it, or be refused in the middle.
        sunaba_meter::exempt(|| Self::gather(tables, prelude))
    }

    fn gather(tables: &[&[Entry]], prelude: &'static str) -> Self {
        let starts: Vec<_> = prelude.match_indices("\ndef ").map(|(at, _)| at + 1).chain([prelude.len()]).collect();
        let definitions = starts.windows(2).map(|bounds| {
            let source = &prelude[bounds[0]..bounds[1]];
            let signature = source["def ".len()..].split(':').next().unwrap_or_default();
            (
                signature.split('(').next().unwrap_or_default(),
                signature.matches(['(', ';']).count(),
                Builtin::Defined(source),
            )
        });
        let mut entries: Vec<_> = tables.concat().into_iter().chain(definitions).collect();
        entries.sort_unstable_by_key(|&(name, arity, _)| (name, arity));
        Self(entries)
    }

    pub fn find(&self, name: &str, arity: usize) -> Option<Builtin> {
        self.0.binary_search_by(|entry| (entry.0, entry.1).cmp(&(name, arity))).ok().map(|at| self.0[at].2)
    }
}

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let tables = [
        collections::BUILTINS,
        formats::BUILTINS,
        forms::BUILTINS,
        math::BUILTINS,
        regex::BUILTINS,
        strings::BUILTINS,
        system::BUILTINS,
        time::BUILTINS,
    ];
    Library::new(&tables, include_str!("prelude.jq"))
});

pub(crate) fn find(name: &str, arity: usize) -> Option<Builtin> {
    LIBRARY.find(name, arity)
}
