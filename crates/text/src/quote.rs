//! Quoting of names, as GNU tools and bash print them.

use std::cell::Cell;

use crate::class::Class;
use crate::escape::push_escaped;
use crate::utf8;

thread_local! {
    static IS_BYTE_LOCALE: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` with this thread's quoting in the C locale, or not. There, quotes are plain and only ASCII is printable.
pub fn in_locale<T>(is_byte_locale: bool, work: impl FnOnce() -> T) -> T {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            IS_BYTE_LOCALE.set(self.0);
        }
    }
    let _restore = Restore(IS_BYTE_LOCALE.replace(is_byte_locale));
    work()
}

/// The styles of `ls --quoting-style`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// As it is.
    Literal,
    /// In single quotes if a shell needs them.
    Shell,
    /// Always in single quotes.
    ShellAlways,
    /// Like `Shell`, with `$'…'` for what is not printable.
    ShellEscape,
    /// Like `ShellAlways`, with `$'…'` for what is not printable.
    ShellEscapeAlways,
    /// A C string.
    C,
    /// A C string if anything needs an escape.
    CMaybe,
    /// C's escapes with no quotes; a space is escaped too.
    Escape,
    /// C's escapes within `‘’`, or `''` in the C locale.
    Locale,
    /// The same, but `""` in the C locale.
    CLocale,
}

impl Style {
    /// Each style with its name in `--quoting-style`.
    pub const NAMES: [(&str, Self); 10] = [
        ("literal", Self::Literal),
        ("shell", Self::Shell),
        ("shell-always", Self::ShellAlways),
        ("shell-escape", Self::ShellEscape),
        ("shell-escape-always", Self::ShellEscapeAlways),
        ("c", Self::C),
        ("c-maybe", Self::CMaybe),
        ("escape", Self::Escape),
        ("locale", Self::Locale),
        ("clocale", Self::CLocale),
    ];
}

/// Appends `name` in a style.
pub fn push(out: &mut Vec<u8>, name: &[u8], style: Style) {
    match style {
        Style::Literal => out.extend_from_slice(name),
        Style::Shell if !needs_shell_quotes(name) => out.extend_from_slice(name),
        Style::ShellEscape if !needs_shell_quotes(name) && is_printable(name) => out.extend_from_slice(name),
        Style::Shell | Style::ShellAlways => push_shell(out, name, false),
        Style::ShellEscape | Style::ShellEscapeAlways => push_shell(out, name, true),
        Style::CMaybe if is_printable(name) && !name.contains(&b'"') => out.extend_from_slice(name),
        Style::C | Style::CMaybe => push_c(out, name, "\"", "\"", '"'),
        Style::Escape => push_c(out, name, "", "", ' '),
        Style::Locale if IS_BYTE_LOCALE.get() => push_c(out, name, "'", "'", '\''),
        Style::CLocale if IS_BYTE_LOCALE.get() => push_c(out, name, "\"", "\"", '"'),
        Style::Locale | Style::CLocale => push_c(out, name, "‘", "’", '’'),
    }
}

fn to_string(name: &[u8], style: Style) -> String {
    let mut out = Vec::with_capacity(name.len() + 6);
    push(&mut out, name, style);
    String::from_utf8_lossy(&out).into_owned()
}

/// A file name within a message, always quoted: `cannot open 'a b'`.
pub fn always(name: &[u8]) -> String {
    to_string(name, Style::ShellEscapeAlways)
}

/// A file name before a colon, quoted only if it needs it: `cat: 'a b': No such file`.
pub fn if_needed(name: &[u8]) -> String {
    to_string(name, if name.contains(&b':') { Style::ShellEscapeAlways } else { Style::ShellEscape })
}

/// Any other argument within a message: `invalid number: ‘x’`.
pub fn curly(text: &[u8]) -> String {
    to_string(text, Style::Locale)
}

fn printable(character: Option<char>) -> bool {
    character
        .is_some_and(|character| Class::Print.contains(character) && (character.is_ascii() || !IS_BYTE_LOCALE.get()))
}

/// Whether `text` has only printable characters.
pub fn is_printable(text: &[u8]) -> bool {
    utf8::chars(text).all(|(character, _)| printable(character))
}

fn needs_shell_quotes(name: &[u8]) -> bool {
    matches!(name, [] | [b'#' | b'~', ..] | [b'{' | b'}'])
        || name.iter().any(|byte| b"\t\n\r !\"$&'()*;<=>?[\\^`|".contains(byte))
}

fn push_shell(out: &mut Vec<u8>, name: &[u8], escapes: bool) {
    let suits_double_quotes = |(index, byte): (usize, &u8)| {
        byte.is_ascii_alphanumeric()
            || !byte.is_ascii()
            || b" '%+,-./:@]_".contains(byte)
            || index == 0 && b"#~".contains(byte)
    };
    if name.contains(&b'\'') && name.iter().enumerate().all(suits_double_quotes) && is_printable(name) {
        return out.extend([b"\"", name, b"\""].concat());
    }
    out.push(b'\'');
    let mut in_escapes = false;
    for (character, raw) in utf8::chars(name) {
        let escaped = escapes && !printable(character);
        match (in_escapes, escaped) {
            (false, true) => out.extend_from_slice(b"'$'"),
            (true, false) if raw != b"'" => out.extend_from_slice(b"''"),
            _ => {}
        }
        in_escapes = escaped;
        match raw {
            _ if escaped => raw.iter().for_each(|&byte| push_escaped(out, byte)),
            b"'" => out.extend_from_slice(b"'\\''"),
            _ => out.extend_from_slice(raw),
        }
    }
    out.push(b'\'');
}

fn push_c(out: &mut Vec<u8>, name: &[u8], open: &str, close: &str, special: char) {
    out.extend_from_slice(open.as_bytes());
    for (character, raw) in utf8::chars(name) {
        if !printable(character) {
            raw.iter().for_each(|&byte| push_escaped(out, byte));
            continue;
        }
        if character == Some('\\') || character == Some(special) {
            out.push(b'\\');
        }
        out.extend_from_slice(raw);
    }
    out.extend_from_slice(close.as_bytes());
}

/// Appends `text` as bash's `printf %q` does.
pub fn push_bash(out: &mut Vec<u8>, text: &[u8]) {
    if text.is_empty() || !is_printable(text) {
        return push_bash_quoted(out, text);
    }
    for (index, &byte) in text.iter().enumerate() {
        let starts_word =
            index == 0 && matches!(byte, b'#' | b'~') || byte == b'~' && matches!(text[index - 1], b':' | b'=');
        if starts_word || b" !\"$&'()*,;<>?[\\]^`{|}".contains(&byte) {
            out.push(b'\\');
        }
        out.push(byte);
    }
}

/// Appends `text` as bash's `${text@Q}` does: in single quotes, or in `$'…'` if it is not all printable.
pub fn push_bash_quoted(out: &mut Vec<u8>, text: &[u8]) {
    if is_printable(text) { push_single_quoted(out, text) } else { push_ansi_c(out, text) }
}

/// Appends `text` in single quotes, so that any POSIX shell reads it back as one word.
pub fn push_single_quoted(out: &mut Vec<u8>, text: &[u8]) {
    if text == b"'" {
        return out.extend_from_slice(b"\\'");
    }
    out.push(b'\'');
    for &byte in text {
        if byte == b'\'' { out.extend_from_slice(b"'\\''") } else { out.push(byte) }
    }
    out.push(b'\'');
}

/// Appends `text` as `$'…'`.
pub fn push_ansi_c(out: &mut Vec<u8>, text: &[u8]) {
    out.extend_from_slice(b"$'");
    for (index, piece) in text.split(|&byte| byte == 0x1b).enumerate() {
        push_c(out, piece, if index == 0 { "" } else { "\\E" }, "", '\'');
    }
    out.push(b'\'');
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_read_as_in_gnu_messages() {
        assert_eq!(if_needed("中文.txt".as_bytes()), "中文.txt");
        assert_eq!(if_needed(b"a b"), "'a b'");
        assert_eq!(always(b"it's"), "\"it's\"");
        assert_eq!(always(b"a\n\xffb'$"), r"'a'$'\n\377''b'\''$'");
        assert_eq!(curly(b"a\tb"), r"‘a\tb’");
    }
}
