//! The messages of `--json`, with their keys in ripgrep's order.

use std::io::Write;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use sunaba_text::json::{Also, push_string};
use sunaba_text::utf8;

use super::report::{Matches, Stats};
use super::search::Found;

/// `write!` to a vector, which cannot fail.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        let _ = write!($out, $($format)*);
    }};
}

/// Writes `before`, and then the bytes as text if they are UTF-8.
fn data(out: &mut Vec<u8>, before: &str, bytes: &[u8]) {
    if utf8::is_valid(bytes) {
        put!(out, r#"{before}{{"text":"#);
        push_string(out, bytes, Also::Nothing);
        out.push(b'}');
    } else {
        put!(out, r#"{before}{{"bytes":"{}"}}"#, BASE64_STANDARD.encode(bytes));
    }
}

fn optional(out: &mut Vec<u8>, key: &str, number: Option<u64>) {
    match number {
        Some(number) => put!(out, r#","{key}":{number}"#),
        None => put!(out, r#","{key}":null"#),
    }
}

fn open(out: &mut Vec<u8>, kind: &str, name: &[u8]) {
    put!(out, r#"{{"type":"{kind}","data":{{"#);
    data(out, r#""path":"#, name);
}

pub(super) fn begin(out: &mut Vec<u8>, name: &[u8]) {
    open(out, "begin", name);
    put!(out, "}}}}\n");
}

pub(super) fn lines(
    out: &mut Vec<u8>,
    name: &[u8],
    found: &Found,
    number: Option<u64>,
    matches: &Matches,
    is_replaced: bool,
) {
    let text = &found.block[found.lines.clone()];
    open(out, if found.selected { "match" } else { "context" }, name);
    data(out, r#","lines":"#, text);
    optional(out, "line_number", number);
    put!(out, r#","absolute_offset":{},"submatches":["#, found.offset);
    for (index, span) in matches.spans.iter().enumerate() {
        data(out, if index == 0 { r#"{"match":"# } else { r#",{"match":"# }, &text[span.clone()]);
        if is_replaced {
            data(out, r#","replacement":"#, &matches.replaced[matches.replaced_spans[index].clone()]);
        }
        put!(out, r#","start":{},"end":{}}}"#, span.start, span.end);
    }
    put!(out, "]}}}}\n");
}

pub(super) fn end(out: &mut Vec<u8>, name: &[u8], nul_offset: Option<u64>, stats: &Stats) {
    let Stats { elapsed, searches, searches_with_match, bytes_searched, bytes_printed, matched_lines, matches } = stats;
    let (seconds, nanos, human) = (elapsed.as_secs(), elapsed.subsec_nanos(), elapsed.as_secs_f64());
    open(out, "end", name);
    optional(out, "binary_offset", nul_offset);
    put!(out, r#","stats":{{"elapsed":{{"secs":{seconds},"nanos":{nanos},"human":"{human:.6}s"}},"#);
    put!(out, r#""searches":{searches},"searches_with_match":{searches_with_match},"#);
    put!(out, r#""bytes_searched":{bytes_searched},"bytes_printed":{bytes_printed},"#);
    put!(out, "\"matched_lines\":{matched_lines},\"matches\":{matches}}}}}}}\n");
}

pub(super) fn summary(out: &mut Vec<u8>, stats: &Stats, total: Duration) {
    let Stats { elapsed, searches, searches_with_match, bytes_searched, bytes_printed, matched_lines, matches } = stats;
    let [total, elapsed] = [total, *elapsed].map(|time| {
        format!(r#"{{"human":"{:.6}s","nanos":{},"secs":{}}}"#, time.as_secs_f64(), time.subsec_nanos(), time.as_secs())
    });
    put!(out, r#"{{"data":{{"elapsed_total":{total},"stats":{{"#);
    put!(out, r#""bytes_printed":{bytes_printed},"bytes_searched":{bytes_searched},"elapsed":{elapsed},"#);
    put!(out, r#""matched_lines":{matched_lines},"matches":{matches},"searches":{searches},"#);
    put!(out, "\"searches_with_match\":{searches_with_match}}}}},\"type\":\"summary\"}}\n");
}
