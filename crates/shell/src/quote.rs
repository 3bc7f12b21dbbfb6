//! Spelling values so that the shell reads them back.

use bstr::ByteSlice;
use sunaba_text::{escape, quote};

use crate::string::Str;
use crate::vars::{Name, Value, Var};

/// The text of `$'…'`, which ends at a NUL.
pub fn decode_ansi_c(text: &[u8]) -> Str {
    let mut out = Vec::with_capacity(text.len());
    escape::expand(&mut out, text, escape::Style::AnsiC);
    out.truncate(out.find_byte(0).unwrap_or(out.len()));
    out.into()
}

/// The result of one of the `push_…` functions.
pub fn spelled(push: fn(&mut Vec<u8>, &[u8]), text: &[u8]) -> Str {
    let mut out = Vec::new();
    push(&mut out, text);
    out.into()
}

fn has_shell_syntax(text: &[u8]) -> bool {
    text.find_byteset(b" \t\n'\"\\|&;()<>!{}*[?]^$`").is_some()
        || matches!(text.first(), Some(b'~' | b'#'))
        || text.contains_str("=~")
        || text.contains_str(":~")
}

/// As `set -x` shows a word.
pub fn push_traced(out: &mut Vec<u8>, text: &[u8]) {
    if text.is_empty() || has_shell_syntax(text) {
        quote::push_single_quoted(out, text)
    } else {
        push_if_needed(out, text)
    }
}

/// As `set` shows a value.
pub fn push_if_needed(out: &mut Vec<u8>, text: &[u8]) {
    if has_shell_syntax(text) || !quote::is_printable(text) {
        quote::push_bash_quoted(out, text)
    } else {
        out.extend(text)
    }
}

/// As `declare -p` shows a value.
pub fn push_double_quoted(out: &mut Vec<u8>, text: &[u8]) {
    if !quote::is_printable(text) {
        return quote::push_ansi_c(out, text);
    }
    out.push(b'"');
    for &byte in text {
        out.extend(b"\"\\$`".contains(&byte).then_some(b'\\'));
        out.push(byte);
    }
    out.push(b'"');
}

pub fn push_key(out: &mut Vec<u8>, key: &[u8]) {
    if has_shell_syntax(key) || key == b"@" || !quote::is_printable(key) {
        push_double_quoted(out, key)
    } else {
        out.extend(key)
    }
}

/// `=value`, or nothing for a variable without one.
pub fn push_assigned(out: &mut Vec<u8>, value: &Value, push_scalar: fn(&mut Vec<u8>, &[u8])) {
    if let Value::Indexed(_) | Value::Assoc(_) = value {
        out.extend(b"=(");
        for (key, element) in value.keys().iter().zip(value.values()) {
            out.push(b'[');
            push_key(out, key);
            out.extend(b"]=");
            push_double_quoted(out, &element);
            out.push(b' ');
        }
        out.pop_if(|last| *last == b' ' && matches!(value, Value::Indexed(_)));
        out.push(b')');
    } else if let Some(text) = value.scalar() {
        out.push(b'=');
        push_scalar(out, &text);
    }
}

/// `declare -attributes name=value`
pub fn push_declaration(out: &mut Vec<u8>, name: &Name, var: &Var, push_scalar: fn(&mut Vec<u8>, &[u8])) {
    let letters = var.attrs.letters();
    out.extend([&b"declare -"[..], if letters.is_empty() { b"-" } else { &letters[..] }, b" ", name].concat());
    push_assigned(out, &var.value, push_scalar);
}
