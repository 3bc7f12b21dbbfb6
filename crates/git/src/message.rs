//! Tidying the messages of commits and tags.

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
            .take_while(|_| self.process.check().is_ok())
            .flat_map(|line| cat!(mark, (!matches!(line, [] | [b'\t', ..])).then_some(" "), line, "\n"))
            .collect()
    }

    pub fn without_comments(&self, text: &[u8]) -> Vec<u8> {
        tidy(text, Some(&self.comment_mark()))
    }

    pub fn sign_off(&self, message: &mut Vec<u8>) -> Result {
        crate::trailers::append(message, &cat!("Signed-off-by: ", self.committer()?.person()));
        Ok(())
    }
}
