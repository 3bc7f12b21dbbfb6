//! `--word-diff`.

use std::ops::Range;

use sunaba_text::regex::Regex;

use super::line_edits;
use crate::color::paint;
use crate::prelude::*;

#[derive(Clone, Default)]
pub struct Words {
    /// "plain", "color" or "porcelain".
    pub style: String,
    pub regex: Option<Regex>,
}

impl Words {
    fn split(&self, text: &[u8]) -> Result<Vec<Range<usize>>> {
        let (mut words, mut at) = (Vec::new(), 0);
        while at < text.len() {
            let word = match &self.regex {
                Some(regex) => {
                    regex.find_at(text, at)?.map(|found| found.start..found.start + first_line(&text[found]).len())
                }
                None => Some(at..at + text[at..].iter().take_while(|byte| !byte.is_ascii_whitespace()).count()),
            };
            let Some(word) = word else { break };
            at = word.end + usize::from(word.is_empty());
            words.extend(Some(word).filter(|word| !word.is_empty()));
        }
        Ok(words)
    }

    /// Appends text that is the same (a space), removed or added.
    pub fn mark(&self, out: &mut Vec<u8>, sign: char, text: &[u8], is_colored: bool) {
        let (codes, open, close) = match sign {
            '-' => ("31", "[-", "-]"),
            '+' => ("32", "{+", "+}"),
            _ => ("", "", ""),
        };
        for line in text.lines_with_terminator() {
            let (piece, is_colored) = (chomp(line), is_colored && sign != ' ');
            match &*self.style {
                _ if piece.is_empty() => {}
                "porcelain" => put!(*out, paint(is_colored, codes, &cat!(sign, piece)), "\n"),
                "color" => put!(*out, paint(is_colored, codes, &piece)),
                _ => put!(*out, paint(is_colored, codes, &cat!(open, piece, close))),
            }
            put!(*out, line.ends_with(b"\n").then_some(if self.style == "porcelain" { "~\n" } else { "\n" }));
        }
    }

    /// Appends the lines `new`, marked with how they differ from `old`.
    pub fn write(&self, repo: &Repo, out: &mut Vec<u8>, old: &[&[u8]], new: &[&[u8]], is_colored: bool) -> Result {
        let texts = [old, new].map(|lines| lines.iter().flat_map(|line| cat!(chomp(line), "\n")).collect::<Vec<u8>>());
        if new.is_empty() {
            self.mark(out, '-', &texts[0], is_colored);
            return Ok(());
        }
        let spans = [self.split(&texts[0])?, self.split(&texts[1])?];
        let words = [0, 1].map(|side| spans[side].iter().map(|span| &texts[side][span.clone()]).collect::<Vec<_>>());
        let extent = |side: usize, range: Range<usize>| {
            let end = range.end.checked_sub(1).map_or(0, |last| spans[side][last].end);
            if range.is_empty() { end..end } else { spans[side][range.start].start..end }
        };
        let mut at = 0;
        for edit in line_edits(repo, &words[0], &words[1], Default::default())? {
            let added = extent(1, edit.new);
            self.mark(out, ' ', &texts[1][at..added.start], is_colored);
            self.mark(out, '-', &texts[0][extent(0, edit.old)], is_colored);
            at = added.end;
            self.mark(out, '+', &texts[1][added], is_colored);
        }
        self.mark(out, ' ', &texts[1][at..], is_colored);
        Ok(())
    }
}
