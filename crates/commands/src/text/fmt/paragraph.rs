//! Chooses the line breaks of a paragraph that cost least, with GNU's costs so that the breaks are the same.

use std::ops::Range;

use sunaba_process::{Failure, Output};
use sunaba_text::class::Class;

use super::{Margin, Settings, skip_blanks};

/// A longer paragraph is printed in parts.
const MAX_WORDS: usize = 998;
const MAX_BYTES: usize = 5000;

const LINE_COST: i64 = 70 * 70;
const SENTENCE_BONUS: i64 = 50 * 50;
const FALSE_SENTENCE_COST: i64 = 600 * 600;
const PUNCTUATION_BONUS: i64 = 40 * 40;
const BRACKET_BONUS: i64 = 40 * 40;
const WIDOW_COST: i64 = 200 * 200;
const ORPHAN_COST: i64 = 150 * 150;
/// Favours later places to end a part of a long paragraph.
const PART_CREDIT: i64 = 3 * 3;

struct Word {
    span: Range<usize>,
    space_after: usize,
    opens_bracket: bool,
    ends_in_punctuation: bool,
    ends_in_period: bool,
    ends_sentence: bool,
}

/// The best way to set the rest of the paragraph from some word on.
#[derive(Clone, Copy, Default)]
struct Choice {
    cost: i64,
    next_line: usize,
    line_len: usize,
}

pub(super) struct Paragraph<'a> {
    settings: &'a Settings<'a>,
    out: Output<'a>,
    /// Set once the input has had a tab.
    pub use_tabs: bool,
    pub prefix_column: usize,
    pub first_indent: usize,
    pub other_indent: usize,
    text: Vec<u8>,
    words: Vec<Word>,
    /// The last line of an earlier part of this paragraph.
    last_line_len: usize,
}

fn short_cost(a: usize, b: usize) -> i64 {
    (a.abs_diff(b).min(1 << 20) as i64 * 10).pow(2)
}

impl<'a> Paragraph<'a> {
    pub fn new(settings: &'a Settings<'a>, out: Output<'a>) -> Self {
        let (text, words) = (Vec::new(), Vec::new());
        Self {
            settings,
            out,
            use_tabs: false,
            prefix_column: 0,
            first_indent: 0,
            other_indent: 0,
            text,
            words,
            last_line_len: 0,
        }
    }

    pub fn add_line(&mut self, line: &[u8], margin: &Margin) -> Result<(), Failure> {
        let (mut offset, mut column) = (margin.offset, margin.column);
        while offset < line.len() {
            let len = 1 + line[offset + 1..].iter().take_while(|&&byte| !Class::Space.contains_byte(byte)).count();
            let text = &line[offset..offset + len];
            let (next, next_column, has_tabs) = skip_blanks(line, offset + len, column + len);
            let (space, ends_line) = (next_column - column - len, next == line.len());
            if self.text.len() + len > MAX_BYTES || self.words.len() == MAX_WORDS {
                self.print_part()?;
            }
            self.use_tabs |= has_tabs;
            let last = text.iter().rfind(|byte| !b")]'\"\0".contains(byte));
            let ends_in_period = last.is_some_and(|last| b".?!".contains(last));
            let ends_sentence = ends_in_period && (ends_line || space > 1);
            self.words.push(Word {
                span: self.text.len()..self.text.len() + len,
                space_after: if ends_line || self.settings.uniform { 1 + usize::from(ends_sentence) } else { space },
                opens_bracket: b"(['`\"\0".contains(&text[0]),
                ends_in_punctuation: text[len - 1].is_ascii_punctuation(),
                ends_in_period,
                ends_sentence,
            });
            self.text.extend_from_slice(text);
            (offset, column) = (next, next_column);
        }
        Ok(())
    }

    /// Prints a line that is empty or lacks the prefix.
    pub fn copy_line(&self, whole: &[u8], margin: &Margin) -> Result<(), Failure> {
        let rest = &whole[margin.offset..];
        let has_text = !matches!(rest, b"" | b"\n");
        self.out.append(|out| {
            if has_text || margin.column > margin.prefix_column {
                self.push_space(out, 0, margin.prefix_column);
                out.extend_from_slice(&self.settings.prefix[..margin.prefix_found]);
            }
            if has_text {
                self.push_space(out, margin.prefix_column + margin.prefix_found, margin.column);
            } else if rest.is_empty()
                && margin.column > margin.prefix_column
                && margin.prefix_found == self.settings.prefix.len()
            {
                out.push(b'\n');
            }
            out.extend_from_slice(rest);
        })
    }

    pub fn finish(&mut self) -> Result<(), Failure> {
        if let Some(last) = self.words.last_mut() {
            (last.ends_in_period, last.ends_sentence) = (true, true);
        }
        self.print(&self.choose(), self.words.len())?;
        self.last_line_len = 0;
        Ok(())
    }

    /// Makes room by printing up to the line whose end is the best break.
    fn print_part(&mut self) -> Result<(), Failure> {
        let choices = self.choose();
        let (mut end, mut least) = (self.words.len(), i64::MAX);
        let mut start = choices[0].next_line;
        while start < self.words.len() {
            let next = choices[start].next_line;
            if choices[start].cost - choices[next].cost < least {
                (end, least) = (start, choices[start].cost - choices[next].cost);
            }
            (start, least) = (next, least.saturating_add(PART_CREDIT));
        }
        self.print(&choices, end)
    }

    fn indent(&self, first_word: usize) -> usize {
        if first_word == 0 { self.first_indent } else { self.other_indent }
    }

    fn choose(&self) -> Vec<Choice> {
        let (words, count) = (&self.words, self.words.len());
        let mut choices = vec![Choice::default(); count + 1];
        for start in (0..count).rev() {
            let mut best = Choice { cost: i64::MAX, ..Choice::default() };
            let mut line_len = self.indent(start) + words[start].span.len();
            for next_line in start + 1..=count {
                let rest = choices[next_line];
                let mut cost = rest.cost;
                if next_line < count {
                    cost += short_cost(self.settings.goal, line_len);
                    cost += if rest.next_line < count { short_cost(line_len, rest.line_len) / 2 } else { 0 };
                }
                if start == 0 && self.last_line_len > 0 {
                    cost += short_cost(line_len, self.last_line_len) / 2;
                }
                if cost < best.cost {
                    best = Choice { cost, next_line, line_len };
                }
                line_len += words[next_line - 1].space_after + words.get(next_line).map_or(0, |word| word.span.len());
                if line_len >= self.settings.width {
                    break;
                }
            }
            choices[start] = Choice { cost: best.cost + self.cost_of_break_before(start), ..best };
        }
        choices
    }

    fn cost_of_break_before(&self, index: usize) -> i64 {
        let by_length = |cost: i64, word: &Word| cost / (word.span.len() as i64 + 2);
        let before = match &self.words[..index] {
            [.., last] if last.ends_sentence => -SENTENCE_BONUS,
            [.., last] if last.ends_in_period => FALSE_SENTENCE_COST,
            [.., last] if last.ends_in_punctuation => -PUNCTUATION_BONUS,
            [.., earlier, last] if earlier.ends_sentence => by_length(WIDOW_COST, last),
            _ => 0,
        };
        let after = match &self.words[index] {
            word if word.opens_bracket => -BRACKET_BONUS,
            word if word.ends_sentence => by_length(ORPHAN_COST, word),
            _ => 0,
        };
        LINE_COST + before + after
    }

    /// Prints and forgets the words before `end`.
    fn print(&mut self, choices: &[Choice], end: usize) -> Result<(), Failure> {
        let mut start = 0;
        while start < end {
            let Choice { next_line, line_len, .. } = choices[start];
            self.out.append(|out| {
                self.push_space(out, 0, self.prefix_column);
                out.extend_from_slice(self.settings.prefix);
                let (mut column, mut next_column) =
                    (self.prefix_column + self.settings.prefix.len(), self.indent(start));
                for word in &self.words[start..next_line] {
                    self.push_space(out, column, next_column);
                    out.extend_from_slice(&self.text[word.span.clone()]);
                    column = column.max(next_column) + word.span.len();
                    next_column = column + word.space_after;
                }
                out.push(b'\n');
            })?;
            (start, self.last_line_len) = (next_line, line_len);
        }
        let printed = self.words.get(end).map_or(self.text.len(), |word| word.span.start);
        self.text.drain(..printed);
        self.words.drain(..end);
        self.words.iter_mut().for_each(|word| word.span = word.span.start - printed..word.span.end - printed);
        Ok(())
    }

    fn push_space(&self, out: &mut Vec<u8>, mut column: usize, target: usize) {
        if self.use_tabs && column + 1 < target / 8 * 8 {
            out.resize(out.len() + target / 8 - column / 8, b'\t');
            column = target / 8 * 8;
        }
        out.resize(out.len() + target.saturating_sub(column), b' ');
    }
}
