//! The `regex-automata` searcher for a tree, or for a looser pattern where the tree is not regular.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use regex_automata::nfa::thompson::WhichCaptures;
use regex_automata::{Anchored, Input, MatchKind, meta};
use regex_syntax::hir::{self, Dot, Hir, Repetition};

use super::ast::{Edge, Look, Node, UNBOUNDED};
use super::{Lines, Options};

/// A short pattern may stay in the cache, so it gets less room than a long list.
const BASE_NFA_BYTES: usize = 2 << 20;
const NFA_BYTES_PER_NODE: usize = 2 << 10;
const MAX_NFA_BYTES: usize = 32 << 20;

pub(super) struct Automaton {
    leftmost: meta::Regex,
    /// Anchored at the start that `leftmost` found, this finds the end that POSIX wants.
    longest: Option<meta::Regex>,
    exact: bool,
    /// A search was unwound, and may have left the scratch space that all users share half written.
    damaged: AtomicBool,
}

impl Automaton {
    /// `None` if the tree is too large, or an automaton could say nothing useful about it.
    pub fn build(tree: &Node, options: Options, seek_longest: bool) -> Option<Self> {
        let terminator = match options.lines {
            Lines::Ignored => b'\n',
            Lines::Anchored(byte) | Lines::Separate(byte) => byte,
        };
        let mut translator = Translator { options, terminator, exact: true, usable: true };
        let pattern = translator.translate(tree);
        let build = |kind| {
            let config = meta::Config::new()
                .match_kind(kind)
                .utf8_empty(false)
                .line_terminator(terminator)
                .which_captures(WhichCaptures::Implicit)
                .auto_prefilter(kind == MatchKind::LeftmostFirst)
                .nfa_size_limit(Some(MAX_NFA_BYTES.min(BASE_NFA_BYTES + NFA_BYTES_PER_NODE * tree.size())));
            meta::Builder::new().configure(config).build_from_hir(&pattern).ok()
        };
        if !translator.usable {
            return None;
        }
        let longest = if seek_longest && translator.exact { Some(build(MatchKind::All)?) } else { None };
        Some(Self {
            leftmost: build(MatchKind::LeftmostFirst)?,
            longest,
            exact: translator.exact,
            damaged: false.into(),
        })
    }

    /// If not, a match of the automaton only shows where a real one might start.
    pub fn is_exact(&self) -> bool {
        self.exact
    }

    #[inline]
    pub fn is_damaged(&self) -> bool {
        self.damaged.load(Relaxed)
    }

    #[inline(always)]
    fn guarded<T>(&self, search: impl FnOnce() -> T) -> T {
        catch_unwind(AssertUnwindSafe(search)).unwrap_or_else(|cause| {
            self.damaged.store(true, Relaxed);
            resume_unwind(cause)
        })
    }

    #[inline]
    pub fn is_match(&self, subject: &[u8]) -> bool {
        self.guarded(|| self.leftmost.is_match(subject))
    }

    /// The end of some match that is in the same line as the leftmost one.
    #[inline]
    pub fn earliest_end(&self, block: &[u8], start: usize) -> Option<usize> {
        self.guarded(|| self.leftmost.search_half(&Input::new(block).range(start..).earliest(true)))
            .map(|end| end.offset())
    }

    #[inline]
    pub fn find(&self, subject: &[u8], start: usize) -> Option<Range<usize>> {
        let mut span = self.guarded(|| self.leftmost.search(&Input::new(subject).range(start..)))?.range();
        if let Some(longest) = &self.longest
            && span.end < subject.len()
            && let Some(end) =
                self.guarded(|| longest.search_half(&Input::new(subject).range(span.start..).anchored(Anchored::Yes)))
        {
            span.end = end.offset();
        }
        Some(span)
    }
}

struct Translator {
    options: Options,
    terminator: u8,
    exact: bool,
    usable: bool,
}

impl Translator {
    fn translate(&mut self, node: &Node) -> Hir {
        match node {
            Node::Empty => Hir::empty(),
            Node::Literal(bytes) => Hir::literal(bytes.as_slice()),
            Node::Set(set) => set.to_hir(),
            Node::Look(look) => match self.look(*look) {
                Some(look) => Hir::look(look),
                None => self.loosened(Hir::empty()),
            },
            Node::Group(_, body) => self.translate(body),
            Node::Concat(nodes) => Hir::concat(nodes.iter().map(|node| self.translate(node)).collect()),
            Node::Alternate(nodes) => Hir::alternation(nodes.iter().map(|node| self.translate(node)).collect()),
            Node::Repeat { node, min, max, greedy } => Hir::repetition(Repetition {
                min: *min as u32,
                max: (*max != UNBOUNDED).then_some(*max as u32),
                greedy: *greedy,
                sub: Box::new(self.translate(node)),
            }),
            Node::Atomic(body) => {
                let body = self.translate(body);
                self.loosened(body)
            }
            Node::Backref { .. } | Node::Call(_) => {
                let dot = if let Lines::Separate(byte) = self.options.lines {
                    Dot::AnyByteExcept(byte)
                } else {
                    Dot::AnyByte
                };
                self.loosened(Hir::repetition(Repetition {
                    min: 0,
                    max: None,
                    greedy: false,
                    sub: Box::new(Hir::dot(dot)),
                }))
            }
            Node::Around { .. } | Node::Keep | Node::GroupIsSet(..) => self.loosened(Hir::empty()),
            Node::SearchStart | Node::SkipAndFail => {
                self.usable = false;
                Hir::empty()
            }
        }
    }

    fn loosened(&mut self, stand_in: Hir) -> Hir {
        self.exact = false;
        stand_in
    }

    fn look(&self, look: Look) -> Option<hir::Look> {
        use hir::Look as To;
        Some(match look {
            Look::Start => To::Start,
            Look::End => To::End,
            Look::LineStart(byte) if byte == self.terminator => To::StartLF,
            Look::LineEnd(byte) if byte == self.terminator => To::EndLF,
            Look::LineStart(_) | Look::LineEnd(_) | Look::EndOrFinalNewline => return None,
            Look::Word(edge, unicode) => {
                let (ascii_form, unicode_form) = match edge {
                    Edge::Either => (To::WordAscii, To::WordUnicode),
                    // The ASCII form holds between the bytes of one character.
                    Edge::Neither if !unicode && !self.options.bytes => return None,
                    Edge::Neither => (To::WordAsciiNegate, To::WordUnicodeNegate),
                    Edge::Start => (To::WordStartAscii, To::WordStartUnicode),
                    Edge::End => (To::WordEndAscii, To::WordEndUnicode),
                    Edge::NoneBefore => (To::WordStartHalfAscii, To::WordStartHalfUnicode),
                    Edge::NoneAfter => (To::WordEndHalfAscii, To::WordEndHalfUnicode),
                };
                if unicode { unicode_form } else { ascii_form }
            }
        })
    }
}
