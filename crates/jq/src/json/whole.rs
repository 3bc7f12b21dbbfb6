//! Reads a container that is all there and well-formed, as most are, straight into its final form.
//!
//! It gives up on anything else. The [`Reader`](super::Reader) then goes token by token, which can pause and knows
//! jq's messages.

use sunaba_text::json::plain_prefix;

use super::read::{ends_word, unescape};
use crate::value::{Object, Str, Value, number};

/// It recurses, without asking how much stack is left.
pub(super) const MAX_DEPTH: usize = 32;

/// What one attempt leaves for the next.
#[derive(Default)]
pub(super) struct Whole {
    /// Where the containers begin that were open when an attempt failed, innermost first. They would fail again.
    doomed: Vec<usize>,
    /// The size of the last container at each depth. Records tend to be alike.
    sizes: [u8; MAX_DEPTH],
}

impl Whole {
    /// To be called when the text has moved.
    pub fn forget(&mut self) {
        self.doomed.clear();
    }

    /// The container that begins at `start`, and its end.
    #[inline]
    pub fn read(&mut self, text: &[u8], start: usize) -> Option<(Value, usize)> {
        if self.doomed.pop_if(|doomed| *doomed == start).is_some() {
            return None;
        }
        let (mut attempt, mut value) = (Attempt { whole: self, text, at: start }, Value::Null);
        if attempt.container(0, &mut value).is_some() {
            return Some((value, attempt.at));
        }
        self.doomed.pop();
        None
    }
}

struct Attempt<'a> {
    whole: &'a mut Whole,
    text: &'a [u8],
    at: usize,
}

/// Values are written into their `place`: moving one just after it was made stalls the processor.
impl Attempt<'_> {
    #[inline(always)]
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.get(self.at)? {
                b' ' | b'\n' | b'\t' | b'\r' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    #[inline(always)]
    fn accept(&mut self, byte: u8) -> bool {
        let is_next = self.text.get(self.at) == Some(&byte) || self.peek() == Some(byte);
        self.at += usize::from(is_next);
        is_next
    }

    #[inline(always)]
    fn value(&mut self, depth: usize, place: &mut Value) -> Option<()> {
        match self.peek()? {
            b'"' => self.string(|text| *place = Value::String(text)),
            b'[' | b'{' => self.container(depth, place),
            _ => self.word(place),
        }
    }

    fn container(&mut self, depth: usize, place: &mut Value) -> Option<()> {
        let start = self.at;
        self.at += 1;
        let size = match self.text[start] {
            _ if depth == MAX_DEPTH => None,
            b'{' => self.object(depth, place),
            _ => self.array(depth, place),
        };
        match size {
            Some(size) => self.whole.sizes[depth] = size.min(16) as u8,
            None => self.whole.doomed.push(start),
        }
        size.map(drop)
    }

    /// Reads the children of a container up to its `end`. They get no more room than they need, as they may be kept.
    #[inline(always)]
    fn children<T: Default>(
        &mut self,
        depth: usize,
        end: u8,
        child: impl Fn(&mut Self, &mut T) -> Option<()>,
    ) -> Option<Vec<T>> {
        if self.accept(end) {
            return Some(Vec::new());
        }
        let mut children = Vec::with_capacity(self.whole.sizes[depth].into());
        loop {
            child(self, children.push_mut(T::default()))?;
            if !self.accept(b',') {
                children.shrink_to_fit();
                return self.accept(end).then_some(children);
            }
        }
    }

    #[inline(always)]
    fn array(&mut self, depth: usize, place: &mut Value) -> Option<usize> {
        let items = self.children(depth, b']', |this, item| this.value(depth + 1, item))?;
        let size = items.len();
        *place = items.into();
        Some(size)
    }

    #[inline(always)]
    fn object(&mut self, depth: usize, place: &mut Value) -> Option<usize> {
        let entries = self.children(depth, b'}', |this, (key, value): &mut (Str, Value)| {
            this.peek().filter(|&byte| byte == b'"')?;
            this.string(|text| *key = text)?;
            this.accept(b':').then_some(())?;
            this.value(depth + 1, value)
        })?;
        let size = entries.len();
        *place = Object::from(entries).into();
        Some(size)
    }

    #[inline(always)]
    fn string(&mut self, store: impl FnOnce(Str)) -> Option<()> {
        let rest = &self.text[self.at + 1..];
        let len = plain_prefix(rest);
        if rest.get(len) == Some(&b'"')
            && let Some(text) = Str::short_ascii(rest, len)
        {
            self.at += len + 2;
            store(text);
            return Some(());
        }
        self.other_string(len).map(store)
    }

    /// A string whose first `plain` bytes hold no quote and no escape.
    fn other_string(&mut self, plain: usize) -> Option<Str> {
        let (rest, mut end) = (&self.text[self.at + 1..], plain);
        while let Some(&byte) = rest.get(end).filter(|&&byte| byte != b'"') {
            end += 1 + usize::from(byte == b'\\');
            end += plain_prefix(rest.get(end..)?);
        }
        rest.get(end)?;
        self.at += end + 2;
        if end == plain { Some(Str::lossy(&rest[..end])) } else { unescape(&rest[..end], false).ok() }
    }

    #[inline(always)]
    fn word(&mut self, place: &mut Value) -> Option<()> {
        let rest = &self.text[self.at..];
        if let Some((number, len)) = number::parse_short(rest)
            && ends_word(*rest.get(len)?)
        {
            self.at += len;
            *place = Value::Number(number);
            return Some(());
        }
        let word = &rest[..rest.iter().copied().position(ends_word)?];
        self.at += word.len();
        *place = match word {
            b"true" => true.into(),
            b"false" => false.into(),
            b"null" => Value::Null,
            _ => number::parse(word)?,
        };
        Some(())
    }
}
