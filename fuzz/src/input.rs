//! The form of an input: a head, then files that each follow a line `#### NAME`. The file `-` is standard input.
//!
//! Text between `«` and `»` stands for many copies of itself. So a short input can nest deeply, or ask for the product
//! of two sizes.

use bstr::ByteSlice;

pub(crate) const OPEN: &str = "«";
pub(crate) const CLOSE: &str = "»";

/// Its square is above the ceiling on memory.
const COPIES: usize = 20_000;
/// No more is copied once a part is this long.
const LONGEST: usize = 1 << 20;

#[derive(Default)]
pub(crate) struct Input {
    /// A script, a pattern or arguments with tabs between them, as the target has it.
    pub head: Vec<u8>,
    pub files: Vec<(String, Vec<u8>)>,
}

fn expand(mut text: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    while let Some((before, rest)) = text.split_once_str(OPEN)
        && let Some((piece, after)) = rest.split_once_str(CLOSE)
    {
        out.extend_from_slice(before);
        out.extend(piece.repeat(COPIES.min(LONGEST.saturating_sub(out.len()) / piece.len().max(1))));
        text = after;
    }
    out.extend_from_slice(text);
    out
}

impl Input {
    pub fn parse(input: &[u8]) -> Self {
        let mut parts = input.split_str("\n#### ");
        let head = expand(parts.next().unwrap_or_default());
        let files = parts.filter_map(|part| part.split_once_str("\n"));
        Self { head, files: files.map(|(name, data)| (name.to_str_lossy().into_owned(), expand(data))).collect() }
    }
}
