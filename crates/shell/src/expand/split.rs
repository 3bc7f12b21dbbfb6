//! `IFS`, and finding the separators that it names.

use crate::shell::{Run, Shell};
use crate::string::{Str, characters};
use crate::vars::name;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Separator {
    /// White space: a run of it is one separator.
    Blank,
    Other,
}

#[derive(Default)]
pub struct Ifs {
    text: Str,
    /// A bit for each byte that occurs in the text.
    bytes: [u64; 4],
    utf8: bool,
}

impl Ifs {
    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// What joins the elements of `"$*"`.
    pub fn joiner(&self) -> &[u8] {
        characters(&self.text, self.utf8).next().unwrap_or_default()
    }

    #[inline]
    fn has_byte(&self, byte: u8) -> bool {
        self.bytes[usize::from(byte >> 6)] >> (byte & 63) & 1 != 0
    }

    /// The width of the character that `text` starts with, and its kind if it is a separator.
    #[inline]
    pub fn classify(&self, text: &[u8]) -> (usize, Option<Separator>) {
        match text.first() {
            Some(&byte @ 0..0x80) if !self.has_byte(byte) => (1, None),
            Some(b' ' | b'\t'..=b'\r') => (1, Some(Separator::Blank)),
            Some(0..0x80) => (1, Some(Separator::Other)),
            _ => self.classify_wide(text),
        }
    }

    fn classify_wide(&self, text: &[u8]) -> (usize, Option<Separator>) {
        let width = if self.utf8 { sunaba_text::utf8::first_len(text) } else { text.len().min(1) };
        let found = characters(&self.text, self.utf8).any(|separator| separator == &text[..width]);
        (width, found.then_some(Separator::Other))
    }

    /// The first separator in `text`: where it starts, its width and its kind.
    #[inline]
    pub fn find(&self, text: &[u8]) -> Option<(usize, usize, Separator)> {
        let mut at = 0;
        loop {
            at += text[at..].iter().position(|&byte| self.has_byte(byte))?;
            match self.classify(&text[at..]) {
                (width, Some(kind)) => return Some((at, width, kind)),
                (width, None) => at += width,
            }
        }
    }
}

impl Shell<'_> {
    pub fn ifs(&mut self) -> Ifs {
        let text = self.setting(name!("IFS")).unwrap_or_else(|| Str::from(" \t\n"));
        let mut bytes = [0; 4];
        text.iter().for_each(|&byte| bytes[usize::from(byte >> 6)] |= 1 << (byte & 63));
        Ifs { text, bytes, utf8: self.utf8 }
    }

    /// Checks that there is memory for the fields of a long text.
    #[inline]
    pub fn reserve_fields(&mut self, text: &[u8], ifs: &Ifs) -> Run<()> {
        if text.len() < 1 << 16 {
            return Ok(());
        }
        let separators = text.iter().filter(|&&byte| ifs.has_byte(byte)).count();
        self.reserve(text.len() + separators * 2 * size_of::<Str>())
    }
}
