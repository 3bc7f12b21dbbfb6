//! The patterns: Rust's syntax on `regex-automata`, or Perl's on the engine that `grep -P` uses.

use std::convert::Infallible;
use std::ops::Range;

use memchr::{memchr, memrchr};
use parking_lot::Mutex;
use regex_automata::util::{captures::Captures, interpolate};
use regex_automata::{Input, PatternID, meta};
use regex_syntax::ast::{self, Ast, ClassSetItem};
use regex_syntax::hir::{self, Class, Hir, HirKind, Look};
use sunaba_process::{Failure, Process};
use sunaba_text::regex::{self as perl, Dialect, Extent, Lines};

use super::settings::{Binary, Case, Settings, Syntax};

const MAX_PATTERN_BYTES: usize = 4 << 20;
const MAX_NFA_BYTES: usize = 32 << 20;
/// An automaton cannot be interrupted, and at worst takes the pattern's span times the text's length.
/// That product is kept to this where the text can be cut, and to `MAX_WORK` where it cannot.
const STEP_WORK: usize = 10_000_000;
const MAX_WORK: usize = 400_000_000;
/// A pattern this short never comes near that worst case.
const HARMLESS_SPAN: usize = 100;

enum Engine {
    Rust(meta::Regex, Mutex<Captures>),
    Perl(perl::Regex, Mutex<perl::Captures>),
}

pub(super) struct Matcher {
    engine: Engine,
    terminator: u8,
    crlf: bool,
    /// Whether a match may take in the end of a line.
    pub spans_lines: bool,
    /// Whether the pattern can tell a line on its own from a line in a block.
    needs_lone_lines: bool,
    span: usize,
}

impl Matcher {
    pub fn new(settings: &Settings) -> Result<Self, Failure> {
        let group = |pattern: &String| {
            format!("(?:{})", if settings.fixed { regex_syntax::escape(pattern) } else { pattern.clone() })
        };
        let mut pattern = settings.patterns.iter().map(group).collect::<Vec<_>>().join("|");
        if pattern.is_empty() {
            // No patterns, as from an empty `-f` file, must match nothing, whereas an empty regex matches everything.
            pattern.push_str(r"[^\s\S]");
        } else if pattern.len() > MAX_PATTERN_BYTES {
            return Err(Failure::new("the patterns are too long"));
        }
        match settings.syntax {
            Syntax::Rust => Self::rust(&pattern, settings),
            Syntax::Perl => Self::perl(&pattern, settings),
            Syntax::Either => Self::rust(&pattern, settings).or_else(|_| Self::perl(&pattern, settings)),
        }
    }

    fn rust(pattern: &str, settings: &Settings) -> Result<Self, Failure> {
        let (terminator, crlf) = (settings.style.terminator(), settings.style.crlf);
        let tree = ast::parse::Parser::new().parse(pattern).map_err(|error| {
            let needs_perl = matches!(
                error.kind(),
                ast::ErrorKind::UnsupportedBackreference | ast::ErrorKind::UnsupportedLookAround
            );
            let hint = if needs_perl { "\n\nUse -P (--pcre2) for look-around and backreferences." } else { "" };
            Failure::new(format_args!("{error}{hint}"))
        })?;
        let is_lower_case = || ast::visit(&tree, Literals::default()) == Ok(true);
        let mut tree = hir::translate::TranslatorBuilder::new()
            .utf8(false)
            .multi_line(true)
            .crlf(crlf)
            .unicode(!settings.no_unicode)
            .dot_matches_new_line(settings.multiline && settings.dot_all)
            .case_insensitive(settings.case == Case::Insensitive || settings.case == Case::Smart && is_lower_case())
            .build()
            .translate(pattern, &tree)
            .map_err(Failure::new)?;
        if settings.binary != Binary::Text && demands_nul(&tree) {
            return Err(Failure::new("pattern contains \"\\0\" but it is impossible to match\n\nUse -a (--text)."));
        }
        // Many lines are searched at once, so the pattern is made unable to match across the end of one.
        if !settings.multiline {
            tree = without(tree, terminator)?;
            tree = if crlf { without(tree, b'\r')? } else { tree };
        }
        let edges = match settings.extent {
            Extent::Whole if crlf => Some((Look::StartCRLF, Look::EndCRLF)),
            Extent::Whole => Some((Look::StartLF, Look::EndLF)),
            // Half boundaries look only outside the match, so `-w` works on a pattern such as `-x` too.
            Extent::Word if settings.no_unicode => Some((Look::WordStartHalfAscii, Look::WordEndHalfAscii)),
            Extent::Word => Some((Look::WordStartHalfUnicode, Look::WordEndHalfUnicode)),
            _ => None,
        };
        if let Some((start, end)) = edges {
            tree = Hir::concat(vec![Hir::look(start), tree, Hir::look(end)]);
        }
        let config = meta::Config::new().utf8_empty(false).nfa_size_limit(Some(MAX_NFA_BYTES));
        let regex = meta::Builder::new().configure(config).build_from_hir(&tree);
        let regex =
            regex.map_err(|_| Failure::new(format_args!("compiled regex exceeds size limit of {MAX_NFA_BYTES}")))?;
        let (looks, captures) = (tree.properties().look_set(), regex.create_captures());
        // Some anchors need lone lines: `\A` and `\z` would see a block's edges, and `^` and `$` know nothing of NUL.
        Ok(Self {
            engine: Engine::Rust(regex, captures.into()),
            terminator,
            crlf,
            spans_lines: settings.multiline && (looks.contains_anchor() || can_match(&tree, terminator)),
            needs_lone_lines: looks.contains_anchor_haystack() || terminator == 0 && looks.contains_anchor(),
            span: span(&tree).max(1),
        })
    }

    fn perl(pattern: &str, settings: &Settings) -> Result<Self, Failure> {
        let (terminator, crlf) = (settings.style.terminator(), settings.style.crlf);
        let has_upper_case = |pattern: &String| {
            let mut is_escaped = false;
            pattern.chars().any(|letter| {
                let escapes = letter == '\\' && !is_escaped;
                !std::mem::replace(&mut is_escaped, escapes) && letter.is_uppercase()
            })
        };
        let options = perl::Options {
            dialect: if settings.no_unicode { Dialect::Perl } else { Dialect::Oniguruma },
            ignore_case: settings.case == Case::Insensitive
                || settings.case == Case::Smart && !settings.patterns.iter().any(has_upper_case),
            bytes: settings.no_unicode,
            lines: if settings.multiline { Lines::Ignored } else { Lines::Separate(terminator) },
            extent: Extent::Anywhere,
        };
        let flags = if settings.multiline && settings.dot_all { "(?ms)" } else { "(?m)" };
        let pattern = match settings.extent {
            Extent::Whole => format!("{flags}^(?:{pattern})$"),
            Extent::Word => format!(r"{flags}(?<!\w)(?:{pattern})(?!\w)"),
            _ => format!("{flags}{pattern}"),
        };
        let regex = perl::Regex::new(pattern.as_bytes(), options)
            .map_err(|error| Failure::new(format_args!("PCRE2: error compiling pattern: {error}")))?;
        let engine = Engine::Perl(regex, Mutex::default());
        Ok(Self { engine, terminator, crlf, spans_lines: settings.multiline, needs_lone_lines: crlf, span: 1 })
    }

    /// Refuses a search of `len` bytes that might keep the thread for long.
    pub fn afford(&self, len: usize) -> Result<(), Failure> {
        if self.span > HARMLESS_SPAN && self.span.saturating_mul(len) > MAX_WORK {
            return Err(Failure::new("the pattern repeats too much for so long a text; try -P"));
        }
        Ok(())
    }

    /// A line without its ending.
    pub fn content<'t>(&self, line: &'t [u8]) -> &'t [u8] {
        let Some(line) = line.strip_suffix(&[self.terminator]) else { return line };
        line.strip_suffix(b"\r").filter(|_| self.crlf).unwrap_or(line)
    }

    /// The end of the line that holds the byte at `at`, after its terminator.
    #[inline]
    pub fn line_end(&self, block: &[u8], at: usize) -> usize {
        memchr(self.terminator, &block[at..]).map_or(block.len(), |offset| at + offset + 1)
    }

    /// The whole lines that `span` touches.
    #[inline]
    pub fn lines_around(&self, block: &[u8], span: Range<usize>) -> Range<usize> {
        let start = memrchr(self.terminator, &block[..span.start]).map_or(0, |offset| offset + 1);
        start..self.line_end(block, span.end - usize::from(!span.is_empty()))
    }

    /// Where a search of `block` from `start` should pause, to check for cancellation.
    pub fn step_end(&self, block: &[u8], start: usize) -> Result<usize, Failure> {
        let end = self.line_end(block, block.len().min(start + (STEP_WORK / self.span).max(1)));
        self.afford(end - start).map(|()| end)
    }

    /// Whether any line of `block` has a match.
    pub fn is_in(&self, process: &Process, block: &[u8]) -> Result<bool, Failure> {
        let mut start = 0;
        while start < block.len() {
            process.check()?;
            let end = self.step_end(block, start)?;
            if self.find_line(&block[..end], start)?.is_some() {
                return Ok(true);
            }
            start = end;
        }
        Ok(false)
    }

    /// The first line from `start` on that has a match, with its terminator.
    pub fn find_line(&self, block: &[u8], mut start: usize) -> Result<Option<Range<usize>>, Failure> {
        while start < block.len() {
            let hit = match &self.engine {
                _ if self.needs_lone_lines => Some(start),
                Engine::Rust(regex, _) => {
                    // No match crosses lines, so the end of the earliest is enough to tell which line it is in.
                    regex.search_half(&Input::new(block).range(start..).earliest(true)).map(|end| end.offset())
                }
                Engine::Perl(regex, _) => regex.find_line(block, start).map_err(Failure::new)?.map(|line| line.start),
            };
            let Some(line) = hit.map(|at| self.lines_around(block, at..at)).filter(|line| !line.is_empty()) else {
                break;
            };
            if !self.needs_lone_lines || self.find(self.content(&block[line.clone()]), 0)?.is_some() {
                return Ok(Some(line));
            }
            start = line.end;
        }
        Ok(None)
    }

    /// The leftmost match from `start` on.
    pub fn find(&self, text: &[u8], start: usize) -> Result<Option<Range<usize>>, Failure> {
        match &self.engine {
            _ if start > text.len() => Ok(None),
            Engine::Rust(regex, _) => Ok(regex.search(&Input::new(text).range(start..)).map(|found| found.range())),
            Engine::Perl(regex, _) => regex.find_at(text, start).map_err(Failure::new),
        }
    }

    /// Appends `template`, filled in with the groups of the leftmost match from `start` on.
    pub fn expand(&self, text: &[u8], start: usize, template: &[u8], out: &mut Vec<u8>) -> Result<(), Failure> {
        match &self.engine {
            _ if !template.contains(&b'$') => out.extend_from_slice(template),
            Engine::Rust(regex, captures) => {
                let captures = &mut *captures.lock();
                regex.search_captures(&Input::new(text).range(start..), captures);
                let group = |index| captures.get_group(index).map_or(&[][..], |span| &text[span.range()]);
                let index = |name: &str| regex.group_info().to_index(PatternID::ZERO, name);
                interpolate::bytes(template, |index, out| out.extend_from_slice(group(index)), index, out);
            }
            Engine::Perl(regex, captures) => {
                let captures = &mut *captures.lock();
                regex.captures_at(text, start, captures).map_err(Failure::new)?;
                let group = |index| if index <= regex.group_count() { captures.text(index, text) } else { &[] };
                let index = |name: &str| (1..=regex.group_count()).find(|&group| regex.group_name(group) == Some(name));
                interpolate::bytes(template, |index, out| out.extend_from_slice(group(index)), index, out);
            }
        }
        Ok(())
    }
}

/// Finds whether a pattern has literal characters, and none in upper case.
#[derive(Default)]
struct Literals {
    any: bool,
    upper: bool,
}

impl Literals {
    fn note(&mut self, literal: &ast::Literal) {
        self.any = true;
        self.upper |= literal.c.is_uppercase();
    }
}

impl ast::Visitor for Literals {
    type Output = bool;
    type Err = Infallible;

    fn finish(self) -> Result<bool, Infallible> {
        Ok(self.any && !self.upper)
    }

    fn visit_pre(&mut self, node: &Ast) -> Result<(), Infallible> {
        if let Ast::Literal(literal) = node {
            self.note(literal);
        }
        Ok(())
    }

    fn visit_class_set_item_pre(&mut self, item: &ClassSetItem) -> Result<(), Infallible> {
        match item {
            ClassSetItem::Literal(literal) => self.note(literal),
            ClassSetItem::Range(range) => [&range.start, &range.end].into_iter().for_each(|end| self.note(end)),
            _ => {}
        }
        Ok(())
    }
}

/// Takes `byte` out of every class. The parser's limit on nesting bounds this recursion and those below.
fn without(tree: Hir, byte: u8) -> Result<Hir, Failure> {
    sunaba_process::stack::check()?;
    let each = |trees: Vec<Hir>| trees.into_iter().map(|tree| without(tree, byte)).collect::<Result<Vec<_>, _>>();
    Ok(match tree.into_kind() {
        HirKind::Empty => Hir::empty(),
        HirKind::Look(look) => Hir::look(look),
        HirKind::Literal(literal) if literal.0.contains(&byte) => {
            return Err(Failure::new(format_args!(
                "the literal \"{}\" is not allowed in a regex\n\nUse -U (--multiline) to match across lines.",
                char::from(byte).escape_debug()
            )));
        }
        HirKind::Literal(literal) => Hir::literal(literal.0),
        HirKind::Class(Class::Unicode(mut class)) => {
            class.difference(&hir::ClassUnicode::new([hir::ClassUnicodeRange::new(byte.into(), byte.into())]));
            Hir::class(Class::Unicode(class))
        }
        HirKind::Class(Class::Bytes(mut class)) => {
            class.difference(&hir::ClassBytes::new([hir::ClassBytesRange::new(byte, byte)]));
            Hir::class(Class::Bytes(class))
        }
        HirKind::Repetition(node) => Hir::repetition(hir::Repetition { sub: without(*node.sub, byte)?.into(), ..node }),
        HirKind::Capture(node) => Hir::capture(hir::Capture { sub: without(*node.sub, byte)?.into(), ..node }),
        HirKind::Concat(trees) => Hir::concat(each(trees)?),
        HirKind::Alternation(trees) => Hir::alternation(each(trees)?),
    })
}

fn demands_nul(tree: &Hir) -> bool {
    matches!(tree.kind(), HirKind::Literal(literal) if literal.0.contains(&0))
        || tree.kind().subs().iter().any(demands_nul)
}

fn can_match(tree: &Hir, byte: u8) -> bool {
    match tree.kind() {
        HirKind::Literal(literal) => literal.0.contains(&byte),
        HirKind::Class(Class::Unicode(class)) => {
            class.iter().any(|set| (set.start()..=set.end()).contains(&byte.into()))
        }
        HirKind::Class(Class::Bytes(class)) => class.iter().any(|set| (set.start()..=set.end()).contains(&byte)),
        kind => kind.subs().iter().any(|tree| can_match(tree, byte)),
    }
}

/// Roughly how many places in the pattern a search can be at, all at once.
fn span(tree: &Hir) -> usize {
    let spans = tree.kind().subs().iter().map(span);
    match tree.kind() {
        HirKind::Literal(_) | HirKind::Class(_) => 1,
        HirKind::Alternation(_) => spans.max().unwrap_or(0),
        HirKind::Repetition(node) => span(&node.sub).saturating_mul(node.max.unwrap_or(node.min).max(1) as usize),
        _ => spans.fold(0, usize::saturating_add),
    }
}
