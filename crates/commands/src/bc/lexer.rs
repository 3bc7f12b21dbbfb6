//! Program text to tokens. It never reads past the line that it is on, so that each line runs as it arrives.

use sunaba_process::Reader;

use super::Fault;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token {
    End,
    Number(Vec<u8>),
    String(Vec<u8>),
    Name(String),
    /// A keyword, an operator, punctuation or a newline.
    Symbol(&'static str),
}

const KEYWORDS: &str = "auto break continue define else for halt ibase if last length limits obase print quit read return scale sqrt void while";
const OPERATORS: &str = "++ -- += -= *= /= %= ^= == != <= >= && || + - * / % ^ = < > ! ( ) [ ] { } , ; \n";

pub(super) struct Lexer<'p> {
    reader: Reader<'p>,
    text: Vec<u8>,
    position: usize,
    line: usize,
}

impl<'p> Lexer<'p> {
    pub fn new(reader: Reader<'p>) -> Self {
        Self { reader, text: Vec::new(), position: 0, line: 0 }
    }

    /// What is left of this line, or else the next one. It is empty only at the end.
    fn rest(&mut self) -> Result<&[u8], Fault> {
        if self.position == self.text.len() {
            self.text.clear();
            self.text.extend_from_slice(self.reader.next_line(b'\n')?.unwrap_or_default());
            (self.position, self.line) = (0, self.line + 1);
        }
        Ok(&self.text[self.position..])
    }

    /// The line that messages name. As in GNU bc, it is the next one once the newline has been read.
    pub fn line(&self) -> usize {
        self.line + usize::from(self.position == self.text.len() && self.text.ends_with(b"\n"))
    }

    pub fn skip_line(&mut self) {
        self.position = self.text.len();
    }

    /// The text up to `closing`, which may be on a later line.
    fn take_until(&mut self, closing: &[u8], unclosed: &str) -> Result<Vec<u8>, Fault> {
        let mut taken = Vec::new();
        loop {
            let rest = self.rest()?;
            if rest.is_empty() {
                return Err(Fault::Syntax(unclosed.into()));
            }
            let found = memchr::memmem::find(rest, closing);
            taken.extend_from_slice(&rest[..found.unwrap_or(rest.len())]);
            match found {
                Some(length) => break self.position += length + closing.len(),
                None => self.skip_line(),
            }
        }
        Ok(taken)
    }

    fn number(&mut self) -> Result<Token, Fault> {
        let (mut digits, mut has_point) = (Vec::new(), false);
        loop {
            match *self.rest()? {
                [b'\\', b'\n', ..] => self.position += 1,
                [digit @ (b'0'..=b'9' | b'A'..=b'Z'), ..] => digits.push(digit),
                [b'.', ..] if !std::mem::replace(&mut has_point, true) => digits.push(b'.'),
                _ => return Ok(if digits == b"." { Token::Symbol("last") } else { Token::Number(digits) }),
            }
            self.position += 1;
        }
    }

    pub fn next_token(&mut self) -> Result<Token, Fault> {
        loop {
            let (token, length) = match self.rest()? {
                [] => return Ok(Token::End),
                [b' ' | b'\t', ..] => (None, 1),
                [b'\\', b'\n', ..] => (None, 2),
                rest @ [b'#', ..] => (None, rest.strip_suffix(b"\n").unwrap_or(rest).len()),
                [b'/', b'*', ..] => {
                    self.position += 2;
                    self.take_until(b"*/", "end of file in a comment").map(|_| (None, 0))?
                }
                [b'"', ..] => {
                    self.position += 1;
                    return self.take_until(b"\"", "illegal character: \"").map(Token::String);
                }
                [b'0'..=b'9' | b'A'..=b'Z' | b'.', ..] => return self.number(),
                rest @ [b'a'..=b'z', ..] => {
                    let length =
                        rest.iter().take_while(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_')).count();
                    let word = String::from_utf8_lossy(&rest[..length]);
                    let keyword = KEYWORDS.split(' ').find(|keyword| *keyword == word);
                    (Some(keyword.map_or_else(|| Token::Name(word.into_owned()), Token::Symbol)), length)
                }
                rest @ &[byte, ..] => match OPERATORS.split(' ').find(|operator| rest.starts_with(operator.as_bytes()))
                {
                    Some(operator) => (Some(Token::Symbol(operator)), operator.len()),
                    None => {
                        let shown = match byte {
                            ..b' ' => format!("^{}", char::from(byte + b'@')),
                            0x7f.. => format!("\\{byte:03o}"),
                            _ => char::from(byte).into(),
                        };
                        return Err(Fault::Syntax(format!("illegal character: {shown}")));
                    }
                },
            };
            self.position += length;
            if let Some(token) = token {
                return Ok(token);
            }
        }
    }
}
