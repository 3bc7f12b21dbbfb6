//! POSIX regular expressions with GNU's extensions, and Perl's.
//!
//! A pattern is parsed once and compiled for a small backtracking machine, which costs about a microsecond and
//! suits the many tiny calls. Once a regex has worked enough to repay it, a `regex-automata` searcher is built too.
//! That one finds the matches from then on, and the machine only fills in groups or confirms what an automaton
//! cannot express (backreferences, lookaround). The machine remembers failed states, so only those features can
//! make it slow, and then it gives up with [`Error::TooComplex`] rather than answer "no match".

mod ast;
mod automaton;
mod bracket;
mod cache;
mod dictionary;
mod machine;
mod perl;
mod posix;
mod program;
mod set;
mod straight;
#[cfg(test)]
mod tests;
mod words;

use std::fmt;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use memchr::{memchr, memmem, memrchr};

use self::ast::{Groups, Look, Node};
use self::automaton::Automaton;
use self::machine::{Goal, Search};
use self::program::Program;
use self::words::Words;
use crate::{interrupt, utf8};

/// The steps, or bytes to search, that cost about as much as building an automaton.
const AUTOMATON_COST: usize = 60_000;
/// An automaton cannot be interrupted, and at worst takes the pattern's span times the subject's length.
/// Beyond this product the machine searches instead, unless the span is too short for that worst case.
const AUTOMATON_BUDGET: usize = 40_000_000;
const HARMLESS_SPAN: usize = 10;
const LONG_SUBJECT: usize = 2048;

/// The syntax of a pattern.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Dialect {
    /// POSIX basic: `expr`, `nl`, `csplit`.
    #[default]
    Basic,
    /// POSIX extended: bash's `=~`, `find -regextype posix-extended`.
    Extended,
    /// Basic, but forgiving of stray operators: `grep`.
    Grep,
    /// Extended, but forgiving of stray operators: `grep -E`.
    Egrep,
    /// Basic, but refuses `[:space:]` outside brackets: `sed`.
    Sed,
    /// Extended, but refuses that and an unmatched `)`: `sed -E`.
    SedExtended,
    /// gawk's: extended, with C escapes (also within brackets), `\y` for a word boundary and no backreferences.
    Awk,
    /// The default of `find -regex` and `tac -r`.
    Emacs,
    /// No special characters: `grep -F`.
    Fixed,
    /// PCRE as `grep -P` uses it. The first alternative wins, not the longest; `\w`, `\d` and `\b` know only ASCII.
    Perl,
    /// Perl's syntax as jq uses it: classes know Unicode, and `$` also matches before a final newline.
    Oniguruma,
}

impl Dialect {
    fn is_perl(self) -> bool {
        matches!(self, Self::Perl | Self::Oniguruma)
    }
}

/// What the end of a line within the subject means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Lines {
    /// Nothing: the subject is one text.
    #[default]
    Ignored,
    /// `^` and `$` match around this byte, and `.` and `[^…]` do not match it: sed's `M`.
    Anchored(u8),
    /// The subject is many records, each ended by this byte, for [`Regex::find_line`].
    Separate(u8),
}

/// How much of the subject a match must cover.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Extent {
    /// Any part.
    #[default]
    Anywhere,
    /// A part with no word character next to it: `grep -w`.
    Word,
    /// A beginning: `expr`.
    Prefix,
    /// All of it, or a whole line: `find -regex`, `grep -x`.
    Whole,
}

/// How to read and match a pattern. A [`Dialect`] converts into its plain options.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// The syntax.
    pub dialect: Dialect,
    /// Whether upper and lower case are the same.
    pub ignore_case: bool,
    /// Whether each byte is a character, as under `LC_ALL=C`.
    pub bytes: bool,
    /// What line ends mean.
    pub lines: Lines,
    /// How much must match.
    pub extent: Extent,
}

impl From<Dialect> for Options {
    fn from(dialect: Dialect) -> Self {
        Self { dialect, ..Self::default() }
    }
}

/// Why a pattern was refused or a search abandoned. It displays in GNU's words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// The pattern is malformed.
    Syntax(&'static str),
    /// The pattern nests too deeply or repeats too much.
    TooBig,
    /// The search needed too much backtracking, or was [interrupted](crate::interrupt).
    TooComplex,
}

impl Error {
    /// `[:space:]` was written for `[[:space:]]`.
    pub const BARE_CLASS: Self = Self::Syntax("character class syntax is [[:space:]], not [:space:]");
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Syntax(message) => message,
            Self::TooBig => "Regular expression too big",
            Self::TooComplex => "regular expression exceeded the backtracking limit",
        })
    }
}

impl std::error::Error for Error {}

/// Where the groups of a match are. Reuse one across searches to avoid allocating.
#[derive(Clone, Debug, Default)]
pub struct Captures {
    slots: Vec<usize>,
}

impl Captures {
    /// The span of a group, if it took part. Group 0 is the whole match.
    #[inline]
    pub fn get(&self, group: usize) -> Option<Range<usize>> {
        machine::group_span(&self.slots, group)
    }

    /// The text of a group within the `subject` that was searched; empty if it took no part.
    #[inline]
    pub fn text<'s>(&self, group: usize, subject: &'s [u8]) -> &'s [u8] {
        self.get(group).and_then(|span| subject.get(span)).unwrap_or_default()
    }

    fn set_whole(&mut self, span: Range<usize>) {
        self.slots.clear();
        self.slots.extend([span.start, span.end]);
    }
}

/// A compiled pattern. Clones share it.
#[derive(Clone)]
pub struct Regex(Arc<Compiled>);

struct Compiled {
    options: Options,
    groups: Groups,
    engine: Engine,
}

#[allow(clippy::large_enum_variant, reason = "there is one, behind an Arc")]
enum Engine {
    Literal(memmem::Finder<'static>),
    Words(Words),
    General(General),
}

struct General {
    tree: Node,
    program: Program,
    /// Whether the first match by priority might be shorter than the one that POSIX wants.
    seek_longest: bool,
    /// The longest subject that the automaton may be given.
    automaton_reach: usize,
    work: AtomicUsize,
    automaton: OnceLock<Option<Automaton>>,
    /// The text that every match starts with, if there is some.
    prefix: Option<memmem::Finder<'static>>,
    is_straight: bool,
}

impl fmt::Debug for Regex {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Regex").field(&self.0.options).finish()
    }
}

impl Regex {
    /// Compiles a pattern, or takes it from a small process-wide cache.
    pub fn new(pattern: &[u8], options: impl Into<Options>) -> Result<Self, Error> {
        let options = options.into();
        cache::get_or_compile(pattern, options, || Self::compile(&[pattern], options))
    }

    /// Compiles a regex that matches where any of `patterns` does. Each numbers its own backreferences.
    pub fn any_of(patterns: &[&[u8]], options: impl Into<Options>) -> Result<Self, Error> {
        match patterns {
            [pattern] => Self::new(pattern, options),
            _ => Self::compile(patterns, options.into()),
        }
    }

    fn compile(patterns: &[&[u8]], options: Options) -> Result<Self, Error> {
        if let Some(words) = Words::new(patterns, options)? {
            return Ok(Self(Arc::new(Compiled { options, groups: Groups::default(), engine: Engine::Words(words) })));
        }
        if patterns.iter().map(|pattern| pattern.len() + 1).sum::<usize>() > ast::MAX_PATTERN_BYTES {
            return Err(Error::TooBig);
        }
        let is_perl = options.dialect.is_perl();
        let parse = if is_perl { perl::parse } else { posix::parse };
        let mut groups = Groups::default();
        let branches = patterns.iter().map(|pattern| {
            if interrupt::requested() { Err(Error::TooComplex) } else { parse(pattern, options, &mut groups) }
        });
        let branches = branches.collect::<Result<Vec<_>, _>>()?;
        let tree = confine(if is_perl { Node::alternate(branches) } else { Node::longest_of(branches) }, options);
        let engine = match tree {
            Node::Literal(literal) => Engine::Literal(memmem::Finder::new(&literal).into_owned()),
            tree => Engine::General(General::new(tree, groups.count, options)?),
        };
        Ok(Self(Arc::new(Compiled { options, groups, engine })))
    }

    fn is_damaged(&self) -> bool {
        let Engine::General(general) = &self.0.engine else { return false };
        general.automaton.get().and_then(Option::as_ref).is_some_and(Automaton::is_damaged)
    }

    /// The number of groups, not counting the whole match.
    pub fn group_count(&self) -> usize {
        self.0.groups.count
    }

    /// The name of a group written `(?<name>…)`.
    pub fn group_name(&self, group: usize) -> Option<&str> {
        self.0.groups.names.iter().find(|(_, index)| *index == group).map(|(name, _)| name.as_str())
    }

    /// The one string that this regex matches, if it is that simple.
    pub fn as_literal(&self) -> Option<&[u8]> {
        match &self.0.engine {
            Engine::Literal(finder) => Some(finder.needle()),
            _ => None,
        }
    }

    /// Whether the regex matches anywhere in `subject`.
    #[inline]
    pub fn is_match(&self, subject: &[u8]) -> Result<bool, Error> {
        match &self.0.engine {
            Engine::Literal(finder) => Ok(finder.find(subject).is_some()),
            Engine::Words(words) => Ok(words.find(subject, 0, false).is_some()),
            Engine::General(general) => match general.automaton(subject.len(), self.0.options) {
                Some(automaton) if !automaton.is_match(subject) => Ok(false),
                Some(automaton) if automaton.is_exact() => Ok(true),
                _ => Ok(general.run(subject, 0, Goal::First, None)?.is_some()),
            },
        }
    }

    /// The leftmost match.
    pub fn find(&self, subject: &[u8]) -> Result<Option<Range<usize>>, Error> {
        self.find_at(subject, 0)
    }

    /// The leftmost match from `start` on. What comes before still counts for `^` and `\b`.
    #[inline]
    pub fn find_at(&self, subject: &[u8], start: usize) -> Result<Option<Range<usize>>, Error> {
        self.search(subject, start, None)
    }

    /// Like [`Regex::find_at`], and fills in `captures` when there is a match.
    pub fn captures_at(
        &self,
        subject: &[u8],
        start: usize,
        captures: &mut Captures,
    ) -> Result<Option<Range<usize>>, Error> {
        if self.group_count() > 0 {
            return self.search(subject, start, Some(captures));
        }
        Ok(self.find_at(subject, start)?.inspect(|span| captures.set_whole(span.clone())))
    }

    /// The groups of the leftmost match.
    pub fn captures(&self, subject: &[u8]) -> Result<Option<Captures>, Error> {
        let mut captures = Captures::default();
        Ok(self.captures_at(subject, 0, &mut captures)?.map(|_| captures))
    }

    /// The successive matches that `s///g` and `gsub` replace: an empty match right after another is skipped.
    pub fn matches<'a>(&'a self, subject: &'a [u8]) -> Matches<'a> {
        Matches { regex: self, subject, position: 0, last_end: None }
    }

    /// The first line of `block` from `start` on that has a match, without its terminator.
    ///
    /// The regex must have [`Lines::Separate`], and `start` must begin a line. The last line may lack its terminator.
    pub fn find_line(&self, block: &[u8], mut start: usize) -> Result<Option<Range<usize>>, Error> {
        let terminator = if let Lines::Separate(byte) = self.0.options.lines { byte } else { b'\n' };
        if start >= block.len() {
            return Ok(None);
        }
        let block = block.strip_suffix(&[terminator]).unwrap_or(block);
        while start <= block.len() {
            let (hit, certain) = match &self.0.engine {
                Engine::Literal(finder) => (finder.find(&block[start..]).map(|offset| start + offset), true),
                Engine::Words(words) => (words.find(block, start, false).map(|span| span.start), true),
                Engine::General(general) => match general.automaton(block.len() - start, self.0.options) {
                    Some(automaton) => (automaton.earliest_end(block, start), automaton.is_exact()),
                    None => (Some(start), false),
                },
            };
            let Some(hit) = hit else { break };
            let begin = memrchr(terminator, &block[start..hit]).map_or(start, |offset| start + offset + 1);
            let end = memchr(terminator, &block[hit..]).map_or(block.len(), |offset| hit + offset);
            match &self.0.engine {
                Engine::General(general)
                    if !certain && general.run(&block[begin..end], 0, Goal::First, None)?.is_none() =>
                {
                    start = end + 1;
                }
                _ => return Ok(Some(begin..end)),
            }
        }
        Ok(None)
    }

    #[inline]
    fn search(
        &self,
        subject: &[u8],
        mut start: usize,
        mut captures: Option<&mut Captures>,
    ) -> Result<Option<Range<usize>>, Error> {
        let Some(mut rest) = subject.get(start..) else { return Ok(None) };
        let general = match &self.0.engine {
            Engine::Literal(finder) => {
                return Ok(finder.find(rest).map(|offset| start + offset..start + offset + finder.needle().len()));
            }
            Engine::Words(words) => return Ok(words.find(subject, start, true)),
            Engine::General(general) => general,
        };
        let goal = if general.seek_longest { Goal::Longest } else { Goal::First };
        // In a line, the first place with the right beginning usually is a match. Trying there pays if the try is a
        // straight one, or if the machine must run on a match anyway to fill in its groups.
        let needs_machine = captures.is_some() && goal == Goal::First && general.prefix.is_some();
        if (general.is_straight || needs_machine) && rest.len() <= LONG_SUBJECT {
            let Some(offset) = general.first_candidate(rest) else { return Ok(None) };
            (start, rest) = (start + offset, &rest[offset..]);
            if general.is_straight
                && let Some(span) = general.attempt(subject, start, captures.as_deref_mut())
            {
                return Ok(Some(span));
            }
            // A try that gives up says nothing: the automaton may yet show that there is no match.
            if needs_machine && let Ok(Some(span)) = general.run(subject, start, Goal::Here, captures.as_deref_mut()) {
                return Ok(Some(span));
            }
        }
        let Some(automaton) = general.automaton(rest.len(), self.0.options) else {
            return general.run(subject, start, goal, captures);
        };
        // Each of a long subject's many matches may have to look at all the rest.
        if rest.len() > LONG_SUBJECT && interrupt::requested() {
            return Err(Error::TooComplex);
        }
        match automaton.find(subject, start) {
            None => Ok(None),
            Some(span) if !automaton.is_exact() => general.run(subject, span.start, goal, captures),
            Some(span) if captures.is_some() => general.run(subject, span.start, Goal::EndingAt(span.end), captures),
            span => Ok(span),
        }
    }
}

/// Surrounds a pattern with the assertions that its [`Extent`] stands for.
fn confine(tree: Node, options: Options) -> Node {
    let unicode = !options.bytes && options.dialect != Dialect::Perl;
    let (start, end) = (Look::text_start(options), Look::text_end(options));
    match options.extent {
        Extent::Anywhere => tree,
        Extent::Word => Node::concat(vec![
            Node::Look(Look::Word(ast::Edge::NoneBefore, unicode)),
            tree,
            Node::Look(Look::Word(ast::Edge::NoneAfter, unicode)),
        ]),
        Extent::Prefix => Node::concat(vec![Node::Look(start), tree]),
        Extent::Whole => Node::concat(vec![Node::Look(start), tree, Node::Look(end)]),
    }
}

impl General {
    fn new(tree: Node, group_count: usize, options: Options) -> Result<Self, Error> {
        let is_perl = options.dialect.is_perl();
        let program = Program::compile(&tree, group_count, options, is_perl)?;
        Ok(Self {
            is_straight: straight::suits(&program),
            program,
            seek_longest: !is_perl && options.extent != Extent::Whole && !tree.greedy_is_longest(),
            automaton_reach: match tree.span() {
                ..=HARMLESS_SPAN => usize::MAX,
                span => AUTOMATON_BUDGET / span,
            },
            prefix: tree.leading_literal().map(|literal| memmem::Finder::new(literal).into_owned()),
            tree,
            work: AtomicUsize::new(0),
            automaton: OnceLock::new(),
        })
    }

    /// The first place in `text` where a match might begin.
    #[inline]
    fn first_candidate(&self, text: &[u8]) -> Option<usize> {
        self.prefix.as_ref().map_or_else(|| self.program.first_start(text), |prefix| prefix.find(text))
    }

    /// The match at `start`, if a [straight] try finds it.
    #[inline]
    fn attempt(&self, subject: &[u8], start: usize, captures: Option<&mut Captures>) -> Option<Range<usize>> {
        let mut slots = [machine::UNSET; _];
        let end = straight::attempt(&self.program, subject, start, &mut slots)
            .filter(|&end| !self.seek_longest || end == subject.len())?;
        if let Some(captures) = captures {
            captures.set_whole(start..end);
            captures.slots.extend_from_slice(&slots[2..self.program.slot_count]);
        }
        Some(start..end)
    }

    /// The automaton, if it exists or a search of `len` more bytes makes it worth building.
    #[inline]
    fn automaton(&self, len: usize, options: Options) -> Option<&Automaton> {
        if len > self.automaton_reach {
            return None;
        }
        if let Some(built) = self.automaton.get() {
            return built.as_ref().filter(|automaton| !automaton.is_damaged());
        }
        let expected = len.saturating_mul(1 + self.program.branch_count / 8);
        if self.work.load(Ordering::Relaxed).saturating_add(expected) < AUTOMATON_COST {
            return None;
        }
        self.automaton.get_or_init(|| Automaton::build(&self.tree, options, self.seek_longest)).as_ref()
    }

    fn run(
        &self,
        subject: &[u8],
        start: usize,
        goal: Goal,
        captures: Option<&mut Captures>,
    ) -> Result<Option<Range<usize>>, Error> {
        let Search { span, steps } =
            machine::search(&self.program, subject, start, goal, captures.map(|captures| &mut captures.slots))?;
        if self.automaton.get().is_none() {
            self.work.fetch_add(steps, Ordering::Relaxed);
        }
        Ok(span)
    }
}

/// The matches of a regex in a subject; see [`Regex::matches`].
#[derive(Debug)]
pub struct Matches<'a> {
    regex: &'a Regex,
    subject: &'a [u8],
    position: usize,
    last_end: Option<usize>,
}

impl Matches<'_> {
    /// The next match, with its groups put in `captures` if that is given.
    #[inline]
    pub fn advance(&mut self, mut captures: Option<&mut Captures>) -> Result<Option<Range<usize>>, Error> {
        loop {
            let start = std::mem::replace(&mut self.position, usize::MAX);
            let found = match captures.as_deref_mut() {
                Some(captures) => self.regex.captures_at(self.subject, start, captures)?,
                None => self.regex.find_at(self.subject, start)?,
            };
            let Some(span) = found else { return Ok(None) };
            self.position = span.end;
            if span.end == start || span.is_empty() && self.regex.0.options.dialect != Dialect::Perl {
                let step = if self.regex.0.options.bytes { 1 } else { utf8::first_len(&self.subject[span.end..]) };
                self.position += step.max(1);
            }
            if self.last_end.replace(span.end) != Some(span.end) {
                return Ok(Some(span));
            }
        }
    }
}

impl Iterator for Matches<'_> {
    type Item = Result<Range<usize>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.advance(None).transpose()
    }
}
