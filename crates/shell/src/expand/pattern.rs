//! Patterns and regular expressions from words, compiled once where the word allows.

use std::borrow::Cow;
use std::sync::Arc;

use sunaba_text::glob::{self, Glob};

use super::sink::{Context, Mode};
use crate::options::Opt;
use crate::shell::{Run, Shell};
use crate::string::Str;
use crate::syntax::ast::{Part, Pattern};

pub type CompiledPattern = (glob::Options, Arc<Glob>);

/// The latest patterns that came from expansions, since a loop usually repeats them.
#[derive(Default)]
pub struct PatternCache {
    entries: Vec<(Str, CompiledPattern)>,
}

impl PatternCache {
    const CAPACITY: usize = 8;

    fn get(&mut self, text: Str, options: glob::Options) -> Arc<Glob> {
        if let Some((_, (_, glob))) = self.entries.iter().find(|(known, (with, _))| *known == text && *with == options)
        {
            return glob.clone();
        }
        let glob = Arc::new(Glob::new(&text, options));
        self.entries.truncate(Self::CAPACITY - 1);
        self.entries.insert(0, (text, (options, glob.clone())));
        glob
    }
}

impl Shell<'_> {
    pub fn pattern_options(&self, ignore_case: bool) -> glob::Options {
        glob::Options { extglob: self.options.has(Opt::ExtGlob), ignore_case, bytes: !self.utf8, ..Default::default() }
    }

    /// The options of `case`, `[[ ]]` and `${name/…}`.
    pub fn match_options(&self) -> glob::Options {
        self.pattern_options(self.options.has(Opt::NoCaseMatch))
    }

    /// The pattern's text, with its quoted parts escaped.
    pub fn expand_pattern(&mut self, pattern: &Pattern) -> Run<Str> {
        self.expand_as(Mode::PATTERN, &pattern.parts, Context::Word)
    }

    pub fn expand_regex(&mut self, parts: &[Part]) -> Run<Str> {
        self.expand_as(Mode::Regex, parts, Context::Word)
    }

    #[inline]
    pub fn compile<'a>(&mut self, pattern: &'a Pattern, options: glob::Options) -> Run<Cow<'a, Arc<Glob>>> {
        if let Some((with, glob)) = pattern.compiled.as_ref().and_then(|compiled| compiled.get())
            && *with == options
        {
            return Ok(Cow::Borrowed(glob));
        }
        let text = self.expand_pattern(pattern)?;
        let glob = self.compile_text(text, options)?;
        if let Some(compiled) = &pattern.compiled {
            compiled.get_or_init(|| (options, glob.clone()));
        }
        Ok(Cow::Owned(glob))
    }

    pub fn compile_text(&mut self, text: Str, options: glob::Options) -> Run<Arc<Glob>> {
        self.reserve(text.len().saturating_mul(64))?;
        Ok(self.patterns.get(text, options))
    }

    /// Whether all of `subject` matches.
    pub fn matches(&mut self, subject: &[u8], pattern: &Pattern, options: glob::Options) -> Run<bool> {
        // `[[ $a == "$b" ]]` is a comparison, and needs no pattern.
        if matches!(pattern.parts[..], [Part::DoubleQuoted(_)]) && !options.ignore_case {
            return Ok(*self.expand_text(&pattern.parts)? == *subject);
        }
        Ok(self.compile(pattern, options)?.is_match(subject))
    }
}
