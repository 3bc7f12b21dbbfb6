//! Tidying the messages of commits and tags, and their trailers.

use crate::prelude::*;

pub const SCISSORS: &str = "------------------------ >8 ------------------------";

/// Drops space at the ends of lines, extra blank lines, and lines that start with `comment`.
pub fn tidy(text: &[u8], comment: Option<&str>) -> Vec<u8> {
    let (mut out, mut has_gap) = (Vec::new(), false);
    for line in text
        .split_str("\n")
        .filter(|line| comment.is_none_or(|mark| !line.starts_with(mark.as_bytes())))
        .map(<[u8]>::trim_ascii_end)
    {
        if !line.is_empty() {
            put!(out, (has_gap && !out.is_empty()).then_some("\n"), line, "\n");
        }
        has_gap = line.is_empty();
    }
    out
}

/// The values of `-m`, as paragraphs.
pub fn paragraphs(parts: &[&[u8]]) -> Vec<u8> {
    parts.iter().map(|part| cat!(chomp(part), "\n")).collect::<Vec<_>>().join(&b'\n')
}

fn trailer(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let (key, value) = line.split_once_str(":")?;
    let key = key.trim_ascii_end();
    (!key.is_empty() && key.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'-'))
        .then_some((key, value.trim_ascii()))
}

/// The last paragraph, if it is made of trailers.
fn trailer_block(message: &[u8]) -> Option<&[u8]> {
    let block = message.trim_ascii_end().rsplit_once_str("\n\n")?.1;
    let is_gits =
        |line: &[u8]| line.starts_with(b"Signed-off-by: ") || line.starts_with(b"(cherry picked from commit ");
    let lines: Vec<_> = block.lines().filter(|line| !matches!(line, [b' ' | b'\t' | b'#', ..])).collect();
    let count = lines.iter().filter(|line| is_gits(line) || trailer(line).is_some()).count();
    (count > 0 && (count == lines.len() || (block.lines().any(is_gits) && count * 4 >= lines.len()))).then_some(block)
}

pub fn trailers(message: &[u8]) -> Vec<(Vec<u8>, Vec<u8>)> {
    trailer_block(message)
        .unwrap_or_default()
        .lines()
        .filter_map(trailer)
        .map(|(key, value)| (key.to_vec(), value.to_vec()))
        .collect()
}

/// Adds a line to the trailers, before any comments at the end, unless it is the last one already.
pub fn add_trailer(message: &mut Vec<u8>, line: &[u8]) {
    let comments: usize =
        lines(message).iter().rev().take_while(|line| matches!(line, [b'#' | b'\n', ..])).map(|line| line.len()).sum();
    let (text, rest) = message.split_at(message.len() - comments);
    match trailer_block(text) {
        Some(block) if block.lines().next_back() == Some(line) => {}
        block => *message = cat!(chomp(text), if block.is_some() { "\n" } else { "\n\n" }, line, "\n", rest),
    }
}

impl Repo {
    pub fn comment_mark(&self) -> String {
        self.config()
            .text("core.commentchar")
            .filter(|mark| mark != "auto" && !mark.is_empty())
            .unwrap_or_else(|| "#".to_owned())
    }

    /// `text` as comment lines.
    pub fn commented(&self, text: &[u8]) -> Vec<u8> {
        let mark = self.comment_mark();
        text.lines()
            .flat_map(|line| cat!(mark, (!matches!(line, [] | [b'\t', ..])).then_some(" "), line, "\n"))
            .collect()
    }

    pub fn without_comments(&self, text: &[u8]) -> Vec<u8> {
        tidy(text, Some(&self.comment_mark()))
    }

    pub fn sign_off(&self, message: &mut Vec<u8>) -> Result {
        add_trailer(message, &cat!("Signed-off-by: ", self.committer()?.person()));
        Ok(())
    }
}
