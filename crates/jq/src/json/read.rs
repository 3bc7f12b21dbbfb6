//! An incremental JSON reader. It keeps its own stack, so that it can pause anywhere and never recurses.

use std::collections::VecDeque;

use bstr::ByteSlice;

use sunaba_text::utf8::BOM;

use super::whole::{self, Whole};
use crate::stop::{Guard, Result, fail};
use crate::value::{Object, Str, Value, number};

const MAX_DEPTH: usize = 10_000;
const RECORD_SEPARATOR: u8 = 0x1e;

/// What the reader yields.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mode {
    /// `[path, leaf]` events instead of whole values.
    pub stream: bool,
    /// Values are records of RFC 7464, and reading goes on after a bad one.
    pub seq: bool,
}

/// The outcome of [`Reader::next`].
pub(crate) enum Step {
    Value(Value),
    /// A message, and the path at which reading failed.
    Invalid(String, Value),
    NeedInput,
    End,
}

/// An array or object that is still open.
struct Open {
    /// Where its children begin on the value stack; an object's are keys and values in turn.
    start: usize,
    count: usize,
    is_object: bool,
    has_key: bool,
}

type Parsed<T> = std::result::Result<T, &'static str>;

/// Reads a sequence of JSON texts from bytes that are fed to it.
#[derive(Default)]
pub(crate) struct Reader {
    mode: Mode,
    buffer: Vec<u8>,
    at: usize,
    /// How much of an unfinished token was scanned already, and whether it needs unescaping.
    scanned: usize,
    escaped: bool,
    started: bool,
    finished: bool,
    awaiting_record: bool,
    values: Vec<Value>,
    open: Vec<Open>,
    /// The top of `values` is complete and waits for a separator.
    pending: bool,
    /// When streaming: the pending value stands for a container whose events are out.
    pending_streamed: bool,
    events: VecDeque<Value>,
    /// Lines are counted lazily, up to `counted`.
    counted: usize,
    lines: usize,
    column: usize,
    whole: Whole,
}

#[inline]
pub(super) fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n' | b'"' | b'[' | b']' | b'{' | b'}' | b',' | b':' | RECORD_SEPARATOR)
}

impl Reader {
    pub fn new(mode: Mode) -> Self {
        Self { mode, awaiting_record: mode.seq, ..Self::default() }
    }

    /// A reader that begins between two values, after so many lines.
    pub fn resumed(mode: Mode, lines: usize) -> Self {
        Self { started: true, lines, ..Self::new(mode) }
    }

    /// Adds input; an empty chunk marks its end.
    pub fn feed(&mut self, chunk: &[u8]) {
        self.count_lines();
        self.whole.forget();
        self.buffer.drain(..self.at);
        (self.at, self.counted) = (0, 0);
        self.buffer.extend_from_slice(chunk);
        self.finished = chunk.is_empty();
    }

    fn count_lines(&mut self) {
        let text = &self.buffer[self.counted..self.at];
        self.lines += sunaba_text::scan::count(text, b'\n');
        self.column = text.rfind_byte(b'\n').map_or(self.column + text.len(), |newline| text.len() - newline - 1);
        self.counted = self.at;
    }

    /// The number of lines that a reader of whole lines would have consumed by now.
    pub fn line_number(&mut self) -> usize {
        self.count_lines();
        self.lines + usize::from(self.buffer[self.at..].find_byte(b'\n').is_some())
    }

    pub fn next(&mut self) -> Step {
        if !self.started {
            if !self.finished && self.buffer.len() < BOM.len() && BOM.starts_with(&self.buffer) {
                return Step::NeedInput;
            }
            self.started = true;
            if self.buffer.starts_with(BOM) {
                (self.at, self.counted) = (BOM.len(), BOM.len());
            }
        }
        if self.awaiting_record {
            let separator = self.buffer[self.at..].find_byte(RECORD_SEPARATOR);
            self.at = separator.map_or(self.buffer.len(), |offset| self.at + offset + 1);
            self.awaiting_record = separator.is_none();
        }
        self.advance().unwrap_or_else(|problem| self.invalid(problem))
    }

    fn invalid(&mut self, problem: &str) -> Step {
        self.count_lines();
        let at_separator = self.at > 0 && self.buffer[self.at - 1] == RECORD_SEPARATOR;
        let (end, hint) = match (self.finished && self.at == self.buffer.len(), self.mode.seq && !at_separator) {
            (true, _) => (" at EOF", ""),
            (_, true) => ("", " (need RS to resync)"),
            _ => ("", ""),
        };
        let message = format!("{problem}{end} at line {}, column {}{hint}", self.lines + 1, self.column);
        let path = self.path();
        self.whole.forget();
        self.values.clear();
        self.open.clear();
        (self.pending, self.scanned, self.escaped) = (false, 0, false);
        self.awaiting_record = self.mode.seq && !at_separator;
        if !self.mode.seq {
            (self.at, self.finished) = (self.buffer.len(), true);
        }
        Step::Invalid(message, path)
    }

    fn advance(&mut self) -> Parsed<Step> {
        loop {
            if let Some(event) = self.events.pop_front() {
                return Ok(Step::Value(event));
            }
            if self.pending && self.open.is_empty() {
                self.pending = false;
                let value = self.values.pop().unwrap_or_default();
                if !self.mode.stream {
                    return Ok(Step::Value(value));
                } else if !std::mem::take(&mut self.pending_streamed) {
                    return Ok(Step::Value(vec![self.path(), value].into()));
                }
            }
            let byte = loop {
                match self.buffer.get(self.at) {
                    Some(b' ' | b'\n' | b'\t' | b'\r') => self.at += 1,
                    Some(&byte) => break byte,
                    None if !self.finished => return Ok(Step::NeedInput),
                    None if self.open.is_empty() => return Ok(Step::End),
                    None => return Err("Unfinished JSON term"),
                }
            };
            if matches!(byte, b'[' | b'{')
                && !(self.pending || self.mode.stream)
                && self.open.len() + whole::MAX_DEPTH <= MAX_DEPTH
                && let Some((container, end)) = self.whole.read(&self.buffer, self.at)
            {
                self.at = end;
                if self.open.is_empty() {
                    return Ok(Step::Value(container));
                }
                self.push(container)?;
                continue;
            }
            let complete = match byte {
                b'"' => self.string()?,
                b'[' | b'{' | b':' | b',' | b']' | b'}' | RECORD_SEPARATOR => {
                    self.at += 1;
                    self.punctuation(byte)?;
                    true
                }
                _ => self.word()?,
            };
            if !complete {
                return Ok(Step::NeedInput);
            }
        }
    }

    #[inline]
    fn push(&mut self, value: Value) -> Parsed<bool> {
        if std::mem::replace(&mut self.pending, true) {
            return Err("Expected separator between values");
        }
        self.values.push(value);
        Ok(true)
    }

    #[inline]
    fn string(&mut self) -> Parsed<bool> {
        let text = &self.buffer[self.at + 1..];
        let mut end = std::mem::take(&mut self.scanned);
        loop {
            end += sunaba_text::json::plain_prefix(text.get(end..).unwrap_or_default());
            match text.get(end) {
                Some(b'"') => break,
                Some(0x7f) => end += 1,
                Some(&RECORD_SEPARATOR) if self.mode.seq => {
                    self.at += end + 2;
                    return Err("Truncated value");
                }
                Some(&byte) => (self.escaped, end) = (true, end + 1 + usize::from(byte == b'\\')),
                None if self.finished => {
                    self.at = self.buffer.len();
                    return Err("Unfinished string");
                }
                None => {
                    self.scanned = end;
                    return Ok(false);
                }
            }
        }
        self.at += end + 2;
        let text =
            if std::mem::take(&mut self.escaped) { unescape(&text[..end], false)? } else { Str::lossy(&text[..end]) };
        self.push(text.into())
    }

    #[inline]
    fn word(&mut self) -> Parsed<bool> {
        let text = &self.buffer[self.at..];
        if self.scanned == 0
            && !self.pending
            && !self.open.is_empty()
            && let Some((number, len)) = number::parse_short(text)
            && text.get(len).copied().is_some_and(ends_word)
        {
            self.at += len;
            return self.push(number.into());
        }
        let scanned = std::mem::take(&mut self.scanned);
        let len = match text[scanned..].iter().copied().position(ends_word) {
            Some(offset) => scanned + offset,
            None if self.finished => text.len(),
            None => {
                self.scanned = text.len();
                return Ok(false);
            }
        };
        let unterminated = text.get(len).is_none_or(|&byte| byte == RECORD_SEPARATOR);
        let value = match &text[..len] {
            b"true" => Ok(true.into()),
            b"false" => Ok(false.into()),
            b"null" => Ok(Value::Null),
            [b't' | b'f', ..] | [b'n', b'u', ..] => Err("Invalid literal"),
            [b'\'', ..] => Err("Invalid string literal; expected \", but got '"),
            _ if self.mode.seq && unterminated && self.open.is_empty() => {
                Err("Potentially truncated top-level numeric value")
            }
            word => number::parse(word).ok_or("Invalid numeric literal"),
        };
        if self.open.is_empty()
            && !self.pending
            && value.is_ok()
            && matches!(text.get(len), Some(b',' | b':' | b']' | b'}'))
        {
            // The error that comes next takes this value with it, as in jq.
            self.at += len;
            return Ok(true);
        }
        self.at += len;
        // jq notices a bad word only at the character after it.
        value.and_then(|value| self.push(value)).inspect_err(|_| self.at = self.buffer.len().min(self.at + 1))
    }

    #[inline]
    fn punctuation(&mut self, byte: u8) -> Parsed<()> {
        const NOT_PAIRS: &str = "Objects must consist of key:value pairs";
        let pending = self.pending;
        match (byte, self.open.last_mut()) {
            (b'[' | b'{', _) if pending => Err("Expected separator between values"),
            (b'[' | b'{', _) => {
                self.open.push(Open { start: self.values.len(), count: 0, is_object: byte == b'{', has_key: false });
                if self.open.len() > MAX_DEPTH { Err("Exceeds depth limit for parsing") } else { Ok(()) }
            }
            (b':', _) if !pending => Err("Expected string key before ':'"),
            (b':', Some(open)) if open.is_object && !open.has_key => {
                (open.has_key, self.pending) = (true, false);
                if matches!(self.values.last(), Some(Value::String(_))) {
                    Ok(())
                } else {
                    Err("Object keys must be strings")
                }
            }
            (b':', _) => Err("':' not as part of an object"),
            (b',', _) if !pending => Err("Expected value before ','"),
            (b',' | b'}', Some(open)) if pending && open.is_object != open.has_key => Err(NOT_PAIRS),
            (b',', _) => {
                self.end_child(false);
                Ok(())
            }
            (b']', Some(open)) if !open.is_object && !pending && open.count > 0 => {
                Err("Expected another array element")
            }
            (b']', Some(open)) if !open.is_object => self.close(),
            (b']', _) => Err("Unmatched ']'"),
            (b'}', Some(open)) if open.is_object && pending == open.has_key => {
                if !pending && open.count > 0 {
                    Err("Expected another key-value pair")
                } else {
                    self.close()
                }
            }
            (b'}', Some(_)) if pending => Err(NOT_PAIRS),
            (b'}', _) => Err("Unmatched '}'"),
            _ if !self.mode.seq => Err("Invalid numeric literal"),
            (_, open) => open.map_or(Ok(()), |_| Err("Truncated value")),
        }
    }

    fn path(&self) -> Value {
        let key = |open: &Open| match (open.is_object, open.has_key) {
            (false, _) => open.count.into(),
            (true, true) if self.mode.stream => self.values[open.start].clone(),
            _ => Value::Null,
        };
        self.open.iter().map(key).collect()
    }

    #[inline]
    fn end_child(&mut self, is_last: bool) {
        if self.mode.stream {
            self.stream_child(is_last);
        }
        if let Some(open) = self.open.last_mut() {
            (open.count, open.has_key, self.pending) = (open.count + 1, false, false);
        }
    }

    fn stream_child(&mut self, is_last: bool) {
        let (path, leaf) = (self.path(), self.values.pop().unwrap_or_default());
        if !std::mem::take(&mut self.pending_streamed) {
            self.events.push_back(vec![path.clone(), leaf].into());
        }
        if is_last {
            self.events.push_back(vec![path].into());
        }
        self.values.truncate(self.open.last().map_or(0, |open| open.start));
    }

    fn close(&mut self) -> Parsed<()> {
        if self.pending {
            self.end_child(true);
        }
        let open = self.open.pop().ok_or("Unmatched ']'")?;
        self.pending_streamed = self.mode.stream && open.count > 0;
        let mut children = self.values.drain(open.start..);
        let container = if open.is_object {
            let mut object = Object::with_capacity(children.len() / 2);
            while let (Some(Value::String(key)), Some(value)) = (children.next(), children.next()) {
                object.insert(key, value);
            }
            drop(children);
            object.into()
        } else {
            children.collect()
        };
        self.push(container).map(drop)
    }
}

/// Resolves the escapes between the quotes of a string. A jq program, unlike JSON, may hold raw control characters.
pub(crate) fn unescape(mut text: &[u8], allow_controls: bool) -> Parsed<Str> {
    fn code_unit(text: &[u8]) -> Parsed<u32> {
        let digits = text.get(..4).ok_or("Invalid \\uXXXX escape")?;
        let unit = digits.iter().try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)?));
        unit.ok_or("Invalid characters in \\uXXXX escape")
    }
    if !allow_controls && text.iter().any(|&byte| byte < 0x20) {
        return Err("Invalid string: control characters from U+0000 through U+001F must be escaped");
    }
    let mut out = Vec::with_capacity(text.len());
    while let Some(at) = text.find_byte(b'\\') {
        out.extend_from_slice(&text[..at]);
        let (&letter, rest) = text[at + 1..].split_first().ok_or("Expected escape character at end of string")?;
        text = rest;
        let code = match letter {
            b'"' | b'\\' | b'/' => u32::from(letter),
            b'b' => 8,
            b't' => 9,
            b'n' => 10,
            b'f' => 12,
            b'r' => 13,
            b'u' => {
                let unit = code_unit(text)?;
                text = &text[4..];
                if (0xd800..0xdc00).contains(&unit) {
                    let low = text.strip_prefix(b"\\u").and_then(|rest| code_unit(rest).ok());
                    let low = low.filter(|low| (0xdc00..0xe000).contains(low));
                    let low = low.ok_or("Invalid \\uXXXX\\uXXXX surrogate pair escape")?;
                    text = &text[6..];
                    0x10000 + ((unit - 0xd800) << 10 | (low - 0xdc00))
                } else {
                    unit
                }
            }
            _ => return Err("Invalid escape"),
        };
        let character = char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
        out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
    }
    out.extend_from_slice(text);
    Ok(Str::lossy(&out))
}

/// Reads every JSON text in `text`. The inner error is the message for bad syntax.
pub(crate) fn parse_all(guard: &Guard, text: &[u8]) -> Result<std::result::Result<Vec<Value>, String>> {
    let mut reader = Reader::default();
    let mut chunks = text.chunks(1 << 16);
    let mut values = Vec::new();
    loop {
        match reader.next() {
            Step::Value(value) => values.push(value),
            Step::Invalid(message, _) => return Ok(Err(message)),
            Step::End => return Ok(Ok(values)),
            Step::NeedInput => {
                guard.tick()?;
                reader.feed(chunks.next().unwrap_or_default());
            }
        }
    }
}

/// Reads exactly one JSON text.
pub(crate) fn parse(guard: &Guard, text: &[u8]) -> Result<Value> {
    let problem = match parse_all(guard, text)? {
        Ok(mut values) if values.len() == 1 => return Ok(values.swap_remove(0)),
        Ok(values) if values.is_empty() => "Expected JSON value".to_owned(),
        Ok(_) => "Unexpected extra JSON values".to_owned(),
        Err(message) => message,
    };
    fail(format!("{problem} (while parsing '{}')", text.as_bstr()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::abbreviate;

    /// All of a value, which `abbreviate` alone would cut.
    fn spell(value: &Value) -> String {
        let child = |(at, child)| format!("{}:{}", abbreviate(&value.key_at(at)), spell(child));
        match value.as_str() {
            Some(text) => format!("{text:?}"),
            None if value.child_count() == 0 => abbreviate(value),
            None => format!("({})", value.children().enumerate().map(child).collect::<Vec<_>>().join(",")),
        }
    }

    fn read(text: &[u8], mode: Mode, chunk_size: usize) -> Vec<String> {
        let (mut reader, mut chunks, mut seen) = (Reader::new(mode), text.chunks(chunk_size), Vec::new());
        loop {
            match reader.next() {
                Step::Value(value) => seen.push(spell(&value)),
                Step::Invalid(message, _) => seen.push(message),
                Step::NeedInput => reader.feed(chunks.next().unwrap_or_default()),
                Step::End => return seen,
            }
        }
    }

    #[test]
    fn results_do_not_depend_on_how_input_is_cut() {
        let pieces =
            ["[", "]", "{", "}", ",", ":", "\"k\":", "\"é\\n\"", "\"", "\\", "12", ".50", "true", " ", "\n", "\x1e"];
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..20_000 {
            let text: String = (0..rng.usize(..12)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            let mode = Mode { stream: rng.bool(), seq: rng.bool() };
            assert_eq!(read(text.as_bytes(), mode, 1), read(text.as_bytes(), mode, 99), "{text:?}");
        }
    }

    fn document(random: &mut fastrand::Rng, depth: usize) -> String {
        let scalars =
            r#"1 -0.50 1e3 nan true false null "" "a" "é" "a\"\u4e2d" "sixteen-bytes..." "seventeen-bytes..""#;
        let size = random.usize(..if depth > 1 { 3 } else { 30 });
        match random.u8(..if depth > 0 { 4 } else { 1 }) {
            0 => random.choice(scalars.split(' ').collect::<Vec<_>>()).unwrap_or_default().into(),
            1 => format!("{}{}{}", "[".repeat(size * 9), document(random, depth - 1), "]".repeat(size * 9)),
            2 => format!("[{}]", (0..size).map(|_| document(random, depth - 1)).collect::<Vec<_>>().join(", ")),
            _ => {
                let entry = |_| format!("\"k{}\" :{}", random.usize(..size * 4), document(random, depth - 1));
                format!("{{\n{}}}", (0..size).map(entry).collect::<Vec<_>>().join(","))
            }
        }
    }

    /// Byte by byte, no container is ever whole.
    #[test]
    fn whole_containers_are_read_as_token_by_token() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..4_000 {
            let mut text = [document(&mut random, 4), document(&mut random, 2)].join("\n").into_bytes();
            if random.bool() {
                let at = random.usize(..text.len());
                text[at] = random.choice(*b"[]{},:\"\\ \x01\x1e\x7f\xff1t").unwrap_or_default();
            }
            let mode = Mode { stream: false, seq: random.u8(..8) == 0 };
            text.splice(..0, mode.seq.then_some(RECORD_SEPARATOR));
            let expected = read(&text, mode, 1);
            for chunk_size in [random.usize(2..200), usize::MAX] {
                assert_eq!(read(&text, mode, chunk_size), expected, "{}", text.as_bstr());
            }
        }
    }
}
