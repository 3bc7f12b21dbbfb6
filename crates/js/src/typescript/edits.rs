//! Changes to a source that keep its lines.

use oxc_span::Span;

pub(super) struct Edits<'s> {
    source: &'s str,
    text: Vec<u8>,
    insertions: Vec<(u32, String)>,
}

impl<'s> Edits<'s> {
    pub(super) fn new(source: &'s str) -> Self {
        Self { source, text: source.as_bytes().to_vec(), insertions: Vec::new() }
    }

    /// A piece of the source as it was.
    pub(super) fn original(&self, span: Span) -> &'s str {
        self.source.get(span.start as usize..span.end as usize).unwrap_or_default()
    }

    pub(super) fn blank(&mut self, start: u32, end: u32) {
        let bytes = self.text.get_mut(start as usize..end as usize).unwrap_or_default();
        bytes.iter_mut().filter(|byte| !matches!(byte, b'\n' | b'\r')).for_each(|byte| *byte = b' ');
    }

    /// Leaves a semicolon, so that what surrounds a statement or a member does not run together.
    pub(super) fn remove(&mut self, span: Span) {
        self.blank(span.start, span.end);
        self.put(span.start, b';');
    }

    /// Overwrites a byte that has been blanked.
    pub(super) fn put(&mut self, at: u32, byte: u8) {
        if let Some(place @ b' ') = self.text.get_mut(at as usize) {
            *place = byte;
        }
    }

    /// Adds text of one line. Insertions at one place keep their order.
    pub(super) fn insert(&mut self, at: u32, text: impl Into<String>) {
        self.insertions.push((at, text.into()));
    }

    pub(super) fn replace(&mut self, start: u32, end: u32, text: impl Into<String>) {
        self.blank(start, end);
        self.insert(start, text);
    }

    /// The offset of the next byte that is neither space nor comment.
    pub(super) fn next_token(&self, from: u32) -> u32 {
        let mut rest = self.source.get(from as usize..).unwrap_or_default().trim_start();
        while let Some(end) = [("//", "\n"), ("/*", "*/")].iter().find(|pair| rest.starts_with(pair.0)) {
            rest = rest.get(2..).and_then(|body| body.split_once(end.1)).unwrap_or_default().1.trim_start();
        }
        (self.source.len() - rest.len()) as u32
    }

    /// Blanks the next token if it is one of these characters, and gives the offset after it or else `from`.
    pub(super) fn blank_next(&mut self, from: u32, wanted: &[u8]) -> u32 {
        let at = self.next_token(from);
        if !self.source.as_bytes().get(at as usize).is_some_and(|byte| wanted.contains(byte)) {
            return from;
        }
        self.blank(at, at + 1);
        at + 1
    }

    /// Blanks the `words` among the keywords from `start` up to `end`.
    pub(super) fn blank_keywords(&mut self, start: u32, end: u32, words: &[&str]) {
        let mut at = self.next_token(start);
        while at < end {
            let word =
                self.original(Span::new(at, end)).split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
            let after = at + word.len() as u32;
            if word.is_empty() {
                return;
            } else if words.contains(&word) {
                self.blank(at, after);
            }
            at = self.next_token(after);
        }
    }

    pub(super) fn finish(mut self) -> String {
        self.insertions.sort_by_key(|insertion| insertion.0);
        let (mut result, mut copied) = (Vec::with_capacity(self.text.len()), 0);
        for (at, text) in &self.insertions {
            result.extend_from_slice(self.text.get(copied..*at as usize).unwrap_or_default());
            result.extend_from_slice(text.as_bytes());
            copied = *at as usize;
        }
        result.extend_from_slice(self.text.get(copied..).unwrap_or_default());
        String::from_utf8_lossy(&result).into_owned()
    }
}
