//! How a container was written in YAML: comments, quoting, anchors. jq never looks at it.
//!
//! A container carries its layout through edits, and the layout describes the container's children. So what an edit
//! did not touch is written back as it was read.

use std::collections::VecDeque;
use std::rc::Rc;

use foldhash::HashMap;

use super::{Str, Value, release};

/// The presentation of one array or object.
#[derive(Clone, Default)]
pub(crate) struct Layout {
    /// Where it began in its file, plus one; this recognises it after it was edited or moved.
    pub origin: usize,
    pub flow: bool,
    /// Comment lines after the last child.
    pub foot: Str,
    /// Its own look, if it is the root of a document and so has no parent to hold that.
    pub root: Option<Box<Look>>,
    /// An object's noteworthy entries.
    pub entries: HashMap<Str, Note>,
    /// An array's elements as they were read.
    pub items: Vec<Note>,
    pub merge: Option<Box<Merge>>,
    /// Whether there is an anchor or an alias anywhere inside.
    pub is_linked: bool,
    /// What an XML element holds, in order, where its keys alone would not give that back.
    pub pieces: Vec<Piece>,
}

/// A child element or a run of text in XML.
#[derive(Clone, Default)]
pub(crate) struct Piece {
    /// The key that has its value. It is empty for a run of nothing but blanks.
    pub key: Str,
    /// The blanks that were trimmed from the two ends of its text.
    pub padding: [Str; 2],
}

/// A `<<` entry.
#[derive(Clone, Default)]
pub(crate) struct Merge {
    pub aliases: Vec<Str>,
    /// How many ordinary entries came before it.
    pub position: usize,
    pub look: Look,
}

/// A child as it was read.
#[derive(Clone, Default)]
pub(crate) struct Note {
    pub original: Value,
    pub look: Option<Box<Look>>,
}

/// The presentation of one node. Empty strings mean none; comments include their `#`.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Look {
    pub head: Str,
    pub line: Str,
    pub foot: Str,
    pub anchor: Str,
    pub alias: Str,
    pub tag: Str,
    pub quoting: Quoting,
    pub key_quoting: Quoting,
    /// A plain scalar's text, where it is not what we would write: `0x1F`, `~`, `2001-01-01`.
    pub text: Option<Str>,
    /// The entry came in through `<<`.
    pub merged: bool,
}

/// The notation of a scalar.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Quoting {
    #[default]
    Automatic,
    /// For a key that is a number or the like, or a word such as `yes`, which must not gain quotes.
    Plain,
    Single,
    Double,
    Literal,
    Folded,
}

impl Look {
    pub fn has_comments(&self) -> bool {
        !(self.head.is_empty() && self.line.is_empty() && self.foot.is_empty())
    }
}

impl Note {
    pub fn new(original: Value, look: Look) -> Self {
        Self { original, look: (look != Look::default()).then(|| Box::new(look)) }
    }

    /// Whether `value` is this node, perhaps edited inside.
    fn describes(&self, value: &Value) -> bool {
        self.original.is_identical(value) || value.origin().is_some_and(|origin| self.original.origin() == Some(origin))
    }
}

impl Drop for Note {
    fn drop(&mut self) {
        release(std::iter::once(&mut self.original));
    }
}

/// What an array element is recognised by.
#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    Container(Option<usize>),
    Text(&'a str),
    Other(Option<u64>, bool),
}

fn identity(value: &Value) -> Identity<'_> {
    match value {
        Value::Array(_) | Value::Object(_) => Identity::Container(value.origin()),
        Value::String(text) => Identity::Text(text),
        _ => Identity::Other(value.as_f64().map(f64::to_bits), value.is_truthy()),
    }
}

impl Layout {
    /// The note for each child of `container`, following elements that were moved.
    pub fn notes(&self, container: &Value) -> Vec<Option<&Note>> {
        if let Some(object) = container.as_object() {
            return object.entries().iter().map(|(key, _)| self.entries.get(key)).collect();
        }
        let mut unclaimed: HashMap<_, VecDeque<usize>> = HashMap::default();
        let same_length = self.items.len() == container.child_count();
        let stayed = |at: usize| same_length && container.child(at).is_some_and(|item| self.items[at].describes(item));
        let mut taken: Vec<bool> = (0..self.items.len()).map(stayed).collect();
        for (at, note) in self.items.iter().enumerate().filter(|(at, _)| !taken[*at]) {
            unclaimed.entry(identity(&note.original)).or_default().push_back(at);
        }
        let claim = |(at, item)| if stayed(at) { Some(at) } else { unclaimed.get_mut(&identity(item))?.pop_front() };
        let sources: Vec<_> = container.children().enumerate().map(claim).collect();
        sources.iter().flatten().for_each(|&at| taken[at] = true);
        // An element that was replaced takes over the note of the one that stood there.
        let source = |(at, source): (usize, Option<usize>)| source.or((taken.get(at) == Some(&false)).then_some(at));
        sources.into_iter().enumerate().map(|entry| source(entry).map(|at| &self.items[at])).collect()
    }

    /// Whether the element at `at` still has the note at that position.
    fn in_step(&self, container: &Value, at: usize) -> bool {
        self.items.len() == container.child_count()
            && container.child(at).is_some_and(|item| self.items[at].describes(item))
    }
}

impl Value {
    pub fn layout(&self) -> Option<&Rc<Layout>> {
        match self {
            Self::Array(items) => items.layout.as_ref(),
            Self::Object(object) => object.layout.as_ref(),
            _ => None,
        }
    }

    /// Where a container keeps its layout.
    pub fn layout_slot(&mut self) -> Option<&mut Option<Rc<Layout>>> {
        match self {
            Self::Array(items) => Some(&mut Rc::make_mut(items).layout),
            Self::Object(object) => Some(&mut Rc::make_mut(object).layout),
            _ => None,
        }
    }

    pub fn layout_mut(&mut self) -> Option<&mut Layout> {
        self.layout_slot().map(|slot| Rc::make_mut(slot.get_or_insert_default()))
    }

    pub fn origin(&self) -> Option<usize> {
        self.layout().map(|layout| layout.origin).filter(|&origin| origin != 0)
    }

    /// The note for the child under `key`.
    pub fn note(&self, key: &Self) -> Option<&Note> {
        let layout = self.layout()?;
        if let Self::String(key) = key {
            return layout.entries.get(key);
        }
        let at = self.position_of(key)?;
        // After an edit an element is usually at its old position, or came from one a little further on.
        let (before, from_here) = layout.items.split_at(at.min(layout.items.len()));
        let child = self.child(at)?;
        from_here
            .iter()
            .chain(before.iter().rev())
            .find(|note| note.describes(child))
            .or(from_here.first().filter(|_| layout.items.len() == self.child_count()))
    }

    /// The look of the child under `key`, made if it has none.
    pub fn look_mut(&mut self, key: &Self) -> Option<&mut Look> {
        let at = self.position_of(key)?;
        let fresh = |child: &Self| Note::new(child.clone(), Look::default());
        let note = if let Self::String(key) = key {
            let fresh = fresh(self.child(at)?);
            self.layout_mut()?.entries.entry(key.clone()).or_insert(fresh)
        } else {
            if !self.layout().is_some_and(|layout| layout.in_step(self, at)) {
                let layout = self.layout().cloned().unwrap_or_default();
                let kept = |(child, note): (&Self, Option<&Note>)| note.map_or_else(|| fresh(child), Note::clone);
                let items = self.children().zip(layout.notes(self)).map(kept).collect();
                self.layout_mut()?.items = items;
            }
            self.layout_mut()?.items.get_mut(at)?
        };
        Some(note.look.get_or_insert_default())
    }

    fn position_of(&self, key: &Self) -> Option<usize> {
        match (self, key) {
            (Self::Object(object), Self::String(key)) => object.position(key),
            (Self::Array(items), _) => super::access::position(key.as_f64()?, items.len()),
            _ => None,
        }
    }
}
