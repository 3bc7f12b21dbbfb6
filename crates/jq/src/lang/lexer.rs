//! Tokens, read one at a time because a string can hold a whole program.

use std::ops::Range;

use super::Dialect;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Token<'a> {
    End,
    Invalid,
    /// Punctuation, an operator, or the quote that opens a string.
    Symbol(&'a str),
    /// A name or a keyword.
    Word(&'a str),
    Field(&'a str),
    Variable(&'a str),
    Format(&'a str),
    Number(&'a str),
}

const KEYWORDS: [&str; 18] = [
    "as", "def", "if", "then", "elif", "else", "end", "and", "or", "reduce", "foreach", "try", "catch", "label",
    "break", "import", "include", "module",
];

pub(super) fn is_keyword(word: &str) -> bool {
    KEYWORDS.contains(&word)
}

impl Token<'_> {
    /// What jq calls this token in a syntax error.
    pub fn name(self) -> String {
        match self {
            Self::End => "end of file",
            Self::Invalid => "INVALID_CHARACTER",
            Self::Symbol("\"") => "QQSTRING_START",
            Self::Symbol(symbol) if symbol.len() == 1 => return format!("'{symbol}'"),
            Self::Symbol(symbol) => symbol,
            Self::Word(word) if is_keyword(word) => word,
            Self::Word(_) => "IDENT",
            Self::Field(_) => "FIELD",
            Self::Variable(_) => "BINDING",
            Self::Format(_) => "FORMAT",
            Self::Number(_) => "LITERAL",
        }
        .to_owned()
    }
}

fn run(text: &[u8], from: usize, test: impl Fn(u8) -> bool) -> usize {
    from + text.iter().skip(from).take_while(|&&byte| test(byte)).count()
}

fn starts_name(byte: Option<&u8>) -> bool {
    byte.is_some_and(|&byte| byte.is_ascii_alphabetic() || byte == b'_')
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The end of a name such as `a::b`.
fn qualified_name(text: &[u8], from: usize) -> usize {
    let mut end = run(text, from, is_name_byte);
    while text[end..].starts_with(b"::") && starts_name(text.get(end + 2)) {
        end = run(text, end + 2, is_name_byte);
    }
    end
}

fn number(text: &[u8]) -> usize {
    let digits = |from| run(text, from, |byte| byte.is_ascii_digit());
    let mut end = digits(0);
    if text.get(end) == Some(&b'.') {
        end = digits(end + 1);
    }
    match &text[end..] {
        [b'e' | b'E', b'0'..=b'9', ..] => digits(end + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits(end + 2),
        _ => end,
    }
}

/// Skips blanks and comments. A comment goes on after an unescaped backslash at the end of its line.
fn skip_blanks(text: &[u8], mut at: usize) -> usize {
    loop {
        at = run(text, at, |byte| byte.is_ascii_whitespace());
        if text.get(at) != Some(&b'#') {
            return at;
        }
        loop {
            at += match &text[at..] {
                [] | [b'\n', ..] => break,
                [b'\\', b'\r', b'\n', ..] => 3,
                [b'\\', b'\\' | b'\n', ..] => 2,
                _ => 1,
            };
        }
    }
}

/// yq allows nearly anything in an unquoted key, such as `.my-key`, `.0` and `.name*`.
fn in_yq_key(byte: u8) -> bool {
    !byte.is_ascii_whitespace() && !b";{}:[],|.()=!\"<>+".contains(&byte)
}

/// The end of the yq key after a dot, which is 1 if there is none. XML's keys begin with a plus.
fn yq_key(text: &[u8]) -> usize {
    let plus = matches!(text, [_, b'+', b'@' | b'a'..=b'z', ..]);
    let end = run(text, 1 + usize::from(plus), in_yq_key);
    end - usize::from(matches!(text[end - 1..], [b'?', ..] | [b'-' | b'*', b'=', ..]))
}

/// The length of yq's merge operator, such as `*`, `*+` or `*=d`.
fn yq_merge(text: &[u8]) -> usize {
    let flags = 1 + usize::from(text.get(1) == Some(&b'='));
    let end = run(text, flags, |byte| b"+?dnc".contains(&byte));
    if text.get(end).copied().is_some_and(is_name_byte) { flags } else { end }
}

/// The token that follows position `at`, and where it stands.
pub(super) fn lex(source: &str, at: usize, dialect: Dialect) -> (Token<'_>, Range<usize>) {
    let start = skip_blanks(source.as_bytes(), at);
    let rest = &source[start..];
    let text = rest.as_bytes();
    let yq = dialect == Dialect::Yq;
    let (token, skip, len): (fn(_) -> _, _, _) = match text {
        [] => return (Token::End, start..start),
        [b'.', ..] if yq && yq_key(text) > 1 => (Token::Field, 1, yq_key(text)),
        [b'.', b'.', b'.', ..] if yq => (Token::Symbol, 0, 3),
        [b'*', ..] if yq => (Token::Symbol, 0, yq_merge(text)),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Token::Number, 0, number(text)),
        [b'.', ..] if starts_name(text.get(1)) => (Token::Field, 1, run(text, 1, is_name_byte)),
        [b'$', ..] if starts_name(text.get(1)) => (Token::Variable, 1, qualified_name(text, 1)),
        [b'@', next, ..] if is_name_byte(*next) => (Token::Format, 1, run(text, 1, is_name_byte)),
        _ if starts_name(text.first()) => (Token::Word, 0, qualified_name(text, 0)),
        [b'?', b'/', b'/', ..] | [b'/', b'/', b'=', ..] => (Token::Symbol, 0, 3),
        [b'.', b'.', ..] | [b'/', b'/', ..] => (Token::Symbol, 0, 2),
        [first, b'=', ..] if b"=!<>|+-*/%".contains(first) => (Token::Symbol, 0, 2),
        [first, ..] if b".[]{}()|,:;=<>+-*/%?$\"".contains(first) => (Token::Symbol, 0, 1),
        _ => return (Token::Invalid, start..source.ceil_char_boundary(start + 1)),
    };
    (token(&rest[skip..len]), start..start + len)
}
