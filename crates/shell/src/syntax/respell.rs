//! A word as bash keeps it after parsing, which is what `declare -f` and `type` print.

use sunaba_text::quote::push_single_quoted;

use super::cursor::Parser;
use super::{Dialect, print};
use crate::quote::decode_ansi_c;
use crate::string::Str;

/// Turns each `$'…'` into plain single quotes, and lays out the commands of each `$(…)` and `<(…)` anew.
pub(super) fn respelled(raw: &[u8]) -> Str {
    let (mut out, mut quote) = (Vec::new(), None);
    let mut parser = Parser::new(raw, 1, Dialect { extglob: true, ..Dialect::default() });
    while let Some(&byte) = raw.get(parser.at) {
        let (start, mut length) = (parser.at, 1);
        match (quote, &raw[start..]) {
            (None, [b'$', b'\'', ..]) => {
                parser.at += 1;
                if let Ok(body) = parser.delimited(b'\'') {
                    push_single_quoted(&mut out, &decode_ansi_c(&body));
                    continue;
                }
            }
            (_, [b'$', b'(', b'(', ..]) => {}
            (None | Some(b'"'), [b'$', b'(', ..]) | (None, [b'<' | b'>', b'(', ..]) if !crate::stack_is_low() => {
                parser.at += 1;
                if let Ok(list) = parser.substituted_list() {
                    let text = print::list(&list);
                    // `$((` would be read as arithmetic.
                    out.extend(
                        [&[byte, b'('][..], if text.starts_with(b"(") { &b" "[..] } else { b"" }, &text, b")"].concat(),
                    );
                    continue;
                }
            }
            (None | Some(b'"'), [b'\\', _, ..]) => length = 2,
            (None, [b'\'' | b'"' | b'`', ..]) => quote = Some(byte),
            _ if quote == Some(byte) => quote = None,
            _ => {}
        }
        out.extend(&raw[start..start + length]);
        parser.at = start + length;
    }
    out.into()
}
