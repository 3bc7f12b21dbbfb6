//! The tree that every dialect parses into.

use std::cmp::Reverse;
use std::sync::Arc;

use super::set::{Set, SetBuilder};
use super::{Error, Lines, Options};
use crate::class::Class;
use crate::utf8;

/// Everything that walks a tree recurses, so its depth is capped when it is parsed.
pub(super) const MAX_DEPTH: usize = 100;
pub(super) const MAX_PATTERN_BYTES: usize = 4 << 20;
pub(super) const UNBOUNDED: usize = usize::MAX;

#[derive(Clone, Debug)]
pub(super) enum Node {
    Empty,
    Literal(Vec<u8>),
    Set(Arc<Set>),
    Look(Look),
    Group(usize, Box<Node>),
    Concat(Vec<Node>),
    /// With no branches, it matches nothing.
    Alternate(Vec<Node>),
    Repeat {
        node: Box<Node>,
        min: usize,
        max: usize,
        greedy: bool,
    },
    Backref {
        group: usize,
        ignore_case: bool,
    },
    Around {
        node: Box<Node>,
        behind: bool,
        negated: bool,
    },
    Atomic(Box<Node>),
    /// `\K`: the match is reported as starting here.
    Keep,
    /// `\G`.
    SearchStart,
    /// `(*SKIP)(*FAIL)`: give up this start, and try next from here.
    SkipAndFail,
    /// `(?1)`: the pattern of a group, again.
    Call(usize),
    /// Matches nothing, and only if the group has (or has not) matched.
    GroupIsSet(usize, bool),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Look {
    Start,
    End,
    /// Perl's `\Z`.
    EndOrFinalNewline,
    LineStart(u8),
    LineEnd(u8),
    /// With `true`, letters beyond ASCII make words too.
    Word(Edge, bool),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Edge {
    Either,
    Neither,
    Start,
    End,
    NoneBefore,
    NoneAfter,
}

#[derive(Default)]
pub(super) struct Groups {
    pub count: usize,
    pub names: Vec<(String, usize)>,
}

impl Look {
    pub fn text_start(options: Options) -> Self {
        if let Lines::Separate(byte) = options.lines { Self::LineStart(byte) } else { Self::Start }
    }

    pub fn text_end(options: Options) -> Self {
        if let Lines::Separate(byte) = options.lines { Self::LineEnd(byte) } else { Self::End }
    }

    #[inline]
    pub fn holds(self, subject: &[u8], at: usize) -> bool {
        match self {
            Self::Start => at == 0,
            Self::End => at == subject.len(),
            Self::EndOrFinalNewline => matches!(&subject[at..], [] | [b'\n']),
            Self::LineStart(byte) => at == 0 || subject[at - 1] == byte,
            Self::LineEnd(byte) => subject.get(at).is_none_or(|&next| next == byte),
            Self::Word(edge, unicode) => {
                let is_word = |(character, _): (Option<char>, usize)| {
                    character
                        .is_some_and(|character| (unicode || character.is_ascii()) && Class::Word.contains(character))
                };
                let (before, after) =
                    (is_word(utf8::decode_last(&subject[..at])), is_word(utf8::decode(&subject[at..])));
                match edge {
                    Edge::Either => before != after,
                    Edge::Neither => before == after,
                    Edge::Start => !before && after,
                    Edge::End => before && !after,
                    Edge::NoneBefore => !before,
                    Edge::NoneAfter => !after,
                }
            }
        }
    }
}

impl Node {
    /// The text that every match begins with, if that is plain to see.
    pub fn leading_literal(&self) -> Option<&[u8]> {
        match self {
            Self::Literal(text) => Some(&text[..]).filter(|text| !text.is_empty()),
            Self::Group(..) | Self::Concat(_) => self.children().first()?.leading_literal(),
            _ => None,
        }
    }

    /// One character of the pattern, given as its bytes.
    pub fn character(raw: &[u8], options: Options) -> Self {
        // Many lines may be searched at once, and no match may cross from one to the next, so this never matches.
        if matches!(options.lines, Lines::Separate(byte) if raw == [byte]) {
            return Self::Alternate(Vec::new());
        }
        match utf8::decode(raw).0 {
            Some(letter) if options.ignore_case && utf8::upper(letter) != utf8::lower(letter) => {
                let mut set = SetBuilder::new(options);
                set.add_range(letter, letter);
                set.finish(false)
            }
            _ => Self::Literal(raw.to_vec()),
        }
    }

    pub fn concat(nodes: Vec<Self>) -> Self {
        let mut merged = Vec::new();
        for node in nodes {
            match (merged.last_mut(), node) {
                (_, Self::Empty) => {}
                (Some(Self::Literal(run)), Self::Literal(more)) => run.extend(more),
                (_, Self::Concat(inner)) => merged.extend(inner),
                (_, node) => merged.push(node),
            }
        }
        if merged.len() > 1 { Self::Concat(merged) } else { merged.pop().unwrap_or(Self::Empty) }
    }

    pub fn alternate(mut branches: Vec<Self>) -> Self {
        if branches.len() == 1 { branches.swap_remove(0) } else { Self::Alternate(branches) }
    }

    /// An alternation for POSIX. Plain words go longest first, so that the first to match is the right one.
    pub fn longest_of(mut branches: Vec<Self>) -> Self {
        if branches.len() > 1 && branches.iter().all(Self::is_word) {
            branches.sort_by_cached_key(|branch| Reverse(branch.lengths().0));
        }
        Self::alternate(branches)
    }

    pub fn repeat(self, min: usize, max: usize, greedy: bool) -> Result<Self, Error> {
        // Stacked quantifiers, as in `a***`, deepen the tree without the parentheses that the parsers count.
        if self.depth() > 4 * MAX_DEPTH {
            return Err(Error::TooBig);
        }
        Ok(match self {
            Self::Empty => Self::Empty,
            node if (min, max) == (1, 1) => node,
            node => Self::Repeat { node: Box::new(node), min, max, greedy },
        })
    }

    pub fn children(&self) -> &[Self] {
        match self {
            Self::Concat(nodes) | Self::Alternate(nodes) => nodes,
            Self::Group(_, node) | Self::Repeat { node, .. } | Self::Around { node, .. } | Self::Atomic(node) => {
                std::slice::from_ref(node)
            }
            _ => &[],
        }
    }

    fn depth(&self) -> usize {
        1 + self.children().iter().map(Self::depth).max().unwrap_or(0)
    }

    pub fn size(&self) -> usize {
        1 + self.children().iter().map(Self::size).sum::<usize>()
    }

    /// The characters and sets along the longest branch, with counted repeats written out. A literal counts once.
    pub fn span(&self) -> usize {
        let spans = self.children().iter().map(Self::span);
        match self {
            Self::Literal(_) | Self::Set(_) => 1,
            Self::Alternate(_) => spans.max().unwrap_or(0),
            Self::Repeat { node, min, max, .. } => {
                node.span().saturating_mul(if *max == UNBOUNDED { *min } else { *max }.max(1))
            }
            _ => spans.fold(0, usize::saturating_add),
        }
    }

    /// The body of a group.
    pub fn group(&self, wanted: usize) -> Option<&Self> {
        match self {
            Self::Group(index, node) if *index == wanted => Some(node),
            _ => self.children().iter().find_map(|child| child.group(wanted)),
        }
    }

    fn is_word(&self) -> bool {
        match self {
            Self::Empty | Self::Literal(_) | Self::Set(_) => true,
            Self::Concat(nodes) => nodes.iter().all(Self::is_word),
            _ => false,
        }
    }

    /// The fewest and most characters that a match can have.
    pub fn lengths(&self) -> (usize, usize) {
        match self {
            Self::Empty | Self::Look(_) | Self::Around { .. } | Self::GroupIsSet(..) => (0, 0),
            Self::Keep | Self::SearchStart | Self::SkipAndFail => (0, 0),
            Self::Literal(bytes) => (utf8::count(bytes), utf8::count(bytes)),
            Self::Set(_) => (1, 1),
            Self::Group(_, node) | Self::Atomic(node) => node.lengths(),
            Self::Concat(nodes) => nodes
                .iter()
                .map(Self::lengths)
                .fold((0, 0), |sum, next| (next.0.saturating_add(sum.0), next.1.saturating_add(sum.1))),
            Self::Alternate(nodes) => {
                nodes.iter().map(Self::lengths).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((1, 1))
            }
            Self::Repeat { node, min, max, .. } => {
                let (fewest, most) = node.lengths();
                (fewest.saturating_mul(*min), most.saturating_mul(*max))
            }
            Self::Backref { .. } | Self::Call(_) => (0, UNBOUNDED),
        }
    }

    /// Whether the first match by priority is surely the longest, which saves a second pass.
    pub fn greedy_is_longest(&self) -> bool {
        match self {
            Self::Group(_, node) => node.greedy_is_longest(),
            Self::Alternate(branches) if branches.iter().all(Self::is_word) => true,
            // Every match from a given start ends at the end of the text, so all are equally long.
            Self::Concat(nodes) if matches!(nodes.last(), Some(Self::Look(Look::End))) => true,
            _ => self.is_monotone(),
        }
    }

    /// Whether the node is a row of fixed-length parts and repeated single characters. Where two matches of such a
    /// row cross, one can switch to the other, so the greediest is never overtaken.
    fn is_monotone(&self) -> bool {
        match self {
            Self::Group(_, node) => node.is_monotone(),
            Self::Concat(nodes) => nodes.iter().all(Self::is_monotone),
            Self::Repeat { node, .. } if node.is_word() && node.lengths() == (1, 1) => true,
            _ => matches!(self.lengths(), (fewest, most) if fewest == most),
        }
    }
}
