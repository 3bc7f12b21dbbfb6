//! Lists of words, `%` patterns, and scanning of text that holds variable references.

use bstr::ByteSlice;

use crate::make::Text;

pub fn is_space(byte: &u8) -> bool {
    sunaba_text::class::is_space(*byte)
}

pub fn words(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    text.split(is_space).filter(|word| !word.is_empty())
}

/// The words from `start` up to `end`, counted from 0, with the space between them as it is.
pub fn span(text: &[u8], start: usize, end: usize) -> &[u8] {
    let after = |count: usize| words(text).take(count).fold(text, |rest, _| first_word(rest).1).len();
    text[..text.len() - after(end)].get(text.len() - after(start)..).unwrap_or_default().trim_ascii()
}

/// The first word, and what follows it without leading space.
pub fn first_word(text: &[u8]) -> (&[u8], &[u8]) {
    let text = text.trim_ascii_start();
    let (word, rest) = text.split_at(text.iter().position(is_space).unwrap_or(text.len()));
    (word, rest.trim_ascii_start())
}

pub fn join(words: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Text {
    bstr::join(" ", words)
}

/// File names, in which a backslash keeps a space or a colon, without any `./` before them.
pub fn file_names(text: &[u8]) -> Vec<Text> {
    let (mut names, mut bytes) = (vec![Text::new()], text.iter().peekable());
    while let Some(byte) = bytes.next() {
        let escaped = bytes.next_if(|next| *byte == b'\\' && b" \t:".contains(next));
        match names.last_mut() {
            Some(name) if escaped.is_some() || !is_space(byte) => name.push(*escaped.unwrap_or(byte)),
            _ => names.push(Text::new()),
        }
    }
    names.iter().filter(|name| !name.is_empty()).map(|name| without_dot_slash(name).to_vec()).collect()
}

pub fn without_dot_slash(mut name: &[u8]) -> &[u8] {
    while let Some(rest) = name.strip_prefix(b"./") {
        match rest.trim_start_with(|letter| letter == '/') {
            b"" => break,
            rest => name = rest,
        }
    }
    name
}

/// A name's folder with its slash, and the rest.
pub fn split_folder(name: &[u8]) -> (&[u8], &[u8]) {
    name.split_at(name.rfind_byte(b'/').map_or(0, |at| at + 1))
}

/// A name without its suffix, and the suffix with its dot.
pub fn split_suffix(name: &[u8]) -> (&[u8], &[u8]) {
    name.split_at(name.rfind_byteset("./").filter(|&at| name[at] == b'.').unwrap_or(name.len()))
}

pub fn closer_of(opener: u8) -> Option<u8> {
    match opener {
        b'(' => Some(b')'),
        b'{' => Some(b'}'),
        _ => None,
    }
}

/// Where the bracket that `text` starts with is closed. Only brackets of its own kind nest.
pub fn closing(text: &[u8]) -> Option<usize> {
    let (opener, mut depth) = (*text.first()?, 0usize);
    let closer = closer_of(opener)?;
    text.iter().position(|&byte| {
        depth = depth + usize::from(byte == opener) - usize::from(byte == closer);
        depth == 0
    })
}

/// The length of the reference that `text`, which follows a `$`, starts with. One that is never closed takes all of it.
pub fn reference_length(text: &[u8]) -> usize {
    match text.first() {
        Some(b'(' | b'{') => closing(text).map_or(text.len(), |end| end + 1),
        first => usize::from(first.is_some()),
    }
}

/// The first of `wanted` that is neither inside a variable reference nor after a backslash.
pub fn find_plain(text: &[u8], wanted: &[u8]) -> Option<usize> {
    let mut at = 0;
    while let Some(byte) = text.get(at) {
        match byte {
            b'$' => at += reference_length(&text[at + 1..]),
            b'\\' if text.get(at + 1).is_some_and(|next| *next == b'\\' || wanted.contains(next)) => at += 1,
            _ if wanted.contains(byte) => return Some(at),
            _ => {}
        }
        at += 1;
    }
    None
}

/// Text with at most one `%` that stands for any stem.
#[derive(Clone, PartialEq, Eq)]
pub struct Pattern {
    pub prefix: Text,
    /// What follows the `%`, if there is one.
    pub suffix: Option<Text>,
}

impl Pattern {
    pub fn new(mut text: &[u8]) -> Self {
        let mut prefix = Text::new();
        while let Some((before, after)) = text.split_once_str("%") {
            let backslashes = before.iter().rev().take_while(|&&byte| byte == b'\\').count();
            prefix.extend(&before[..before.len() - backslashes.div_ceil(2)]);
            if backslashes % 2 == 0 {
                return Self { prefix, suffix: Some(after.to_vec()) };
            }
            prefix.push(b'%');
            text = after;
        }
        prefix.extend(text);
        Self { prefix, suffix: None }
    }

    pub fn ending_in(suffix: &[u8]) -> Self {
        Self { prefix: Text::new(), suffix: Some(suffix.to_vec()) }
    }

    pub fn has_stem(&self) -> bool {
        self.suffix.is_some()
    }

    pub fn matches_anything(&self) -> bool {
        self.prefix.is_empty() && self.suffix.as_ref().is_some_and(Vec::is_empty)
    }

    pub fn has_slash(&self) -> bool {
        self.fill(b"").contains(&b'/')
    }

    /// What the `%` stands for in `word`, if the word matches.
    pub fn stem<'a>(&self, word: &'a [u8]) -> Option<&'a [u8]> {
        let rest = word.strip_prefix(&self.prefix[..])?;
        self.suffix.as_ref().map_or(rest.is_empty().then_some(rest), |suffix| rest.strip_suffix(&suffix[..]))
    }

    pub fn fill(&self, stem: &[u8]) -> Text {
        self.suffix.as_ref().map_or_else(|| self.prefix.clone(), |suffix| [&self.prefix, stem, suffix].concat())
    }

    /// The most that [`substitute`](Self::substitute) adds to `text`, with this as the replacement.
    pub fn growth(&self, text: &[u8]) -> usize {
        (self.prefix.len() + self.suffix.as_ref().map_or(0, Vec::len)).saturating_mul(words(text).count())
    }

    /// `$(patsubst)`.
    pub fn substitute(&self, replacement: &Self, text: &[u8]) -> Text {
        if !self.has_stem() && !self.prefix.is_empty() {
            let (mut result, mut copied, new) = (Text::new(), 0, replacement.fill(b"%"));
            for at in text.find_iter(&self.prefix) {
                let end = at + self.prefix.len();
                if text[..at].last().is_none_or(is_space) && text.get(end).is_none_or(is_space) {
                    result.extend(text[copied..at].iter().chain(&new));
                    copied = end;
                }
            }
            result.extend(&text[copied..]);
            return result;
        }
        let replace = |word: &[u8]| match self.stem(word) {
            Some(stem) => replacement.fill(stem),
            None => word.to_vec(),
        };
        join(words(text).map(replace).filter(|word| !word.is_empty() || replacement.has_stem()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filled_pattern_gives_its_stem_back_and_scanning_stays_in_bounds() {
        let mut random = fastrand::Rng::with_seed(9);
        let mut text = || Vec::from_iter((0..random.usize(..8)).map(|_| *random.choice(br"a%\$(){}: ").unwrap()));
        for _ in 0..20_000 {
            let (source, stem) = (text(), text());
            let pattern = Pattern::new(&source);
            let expected: &[u8] = if pattern.has_stem() { &stem } else { b"" };
            assert_eq!(pattern.stem(&pattern.fill(&stem)), Some(expected));
            assert!(find_plain(&source, b":").is_none_or(|at| source[at] == b':'));
        }
    }
}
