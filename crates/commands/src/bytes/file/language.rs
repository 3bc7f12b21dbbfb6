//! What a text is written in.

use bstr::ByteSlice;
use serde::de::IgnoredAny;
use sunaba_text::regex::{Dialect, Lines, Options, Regex};
use sunaba_vfs::path;

/// How much of a text is searched for the marks of a language.
const SAMPLE_SIZE: usize = 8 << 10;

pub(super) struct Language {
    /// Empty for plain text.
    pub name: String,
    pub media_type: &'static str,
    pub executable: bool,
    /// Whether the name is the whole description, with nothing said of the encoding.
    pub stands_alone: bool,
}

const PYTHON: (&str, &str) = ("Python script", "text/x-script.python");

/// A pattern for one of the first lines, the language's name and its media type. The first match counts.
const MARKS: [(&str, &str, &str); 11] = [
    (r"\`<\?php", "PHP script", "text/x-php"),
    (r"\`<\?xml version=.1\.0", "XML 1.0 document", "text/xml"),
    (
        r"<!(DOCTYPE|doctype) (html|HTML)|<(html|head|title|script|style|table)[ >]|<a href=",
        "HTML document",
        "text/html",
    ),
    (r"\`diff --git |^--- .*[[:space:]]+\+\+\+ .*[[:space:]]+@@", "unified diff output", "text/x-diff"),
    (
        r#"\`"""|^from [[:alnum:]_.]+ import |^[[:blank:]]*def [[:alnum:]_]+ *\(.*\):\r?$|^if __name__"#,
        PYTHON.0,
        PYTHON.1,
    ),
    (r"^#include <[a-z_]+>|^using namespace |^template *<|^class [[:alnum:]_]+.*\{", "C++ source", "text/x-c++"),
    (r#"^#include ["<]|^#define |^(int|void) main\(|^struct [[:alnum:]_]+ *\{"#, "C source", "text/x-c"),
    (
        r#"^(const|var|let) .*= *require\(|^import .* from ["']|^export (default|function|const) |^module\.exports|^.use strict."#,
        "JavaScript source",
        "application/javascript",
    ),
    (r"^import [[:alnum:]_.*]+;", "Java source", "text/x-java"),
    (r"^(all:|\.PHONY|CFLAGS|LDFLAGS)", "makefile script", "text/x-makefile"),
    (r"^\\document(class|style)", "LaTeX 2e document", "text/x-tex"),
];

fn language(name: &str, media_type: &'static str) -> Language {
    Language { name: name.into(), media_type, executable: name == PYTHON.0, stands_alone: false }
}

fn script(line: &[u8]) -> Language {
    let through_env = line.strip_prefix(b"/usr/bin/env ").map(<[u8]>::trim_ascii);
    let command = through_env.unwrap_or(line);
    let program = path::basename(command.split_str(" ").next().unwrap_or_default());
    let (name, media_type) = match program.trim_end_with(|letter| letter.is_ascii_digit() || letter == '.') {
        b"bash" => ("Bourne-Again shell script", "text/x-shellscript"),
        b"sh" if through_env.is_none() => ("POSIX shell script", "text/x-shellscript"),
        b"python" => PYTHON,
        b"awk" => ("awk script", "text/x-awk"),
        b"ruby" => ("Ruby script", "text/x-ruby"),
        b"node" => return language("Node.js script executable", "application/javascript"),
        b"perl" => return Language { stands_alone: true, ..language("Perl script text executable", "text/x-perl") },
        _ => (&*format!("a {} script", command.as_bstr()), "text/plain"),
    };
    Language { executable: true, ..language(name, media_type) }
}

/// How many JSON values the text is, counting to two.
fn json_values(text: &[u8], is_whole: bool) -> usize {
    if !matches!(text.trim_ascii_start(), [b'{' | b'[', ..]) {
        return 0;
    }
    let values = serde_json::Deserializer::from_slice(text).into_iter::<IgnoredAny>().take(2);
    values
        .map(|value| value.is_ok() || value.is_err_and(|error| error.is_eof() && !is_whole))
        .try_fold(0, |count, valid| valid.then_some(count + 1))
        .unwrap_or(0)
}

/// Whether the first lines, three at least, all have the same number of fields, two at least.
fn is_csv(text: &[u8]) -> bool {
    let (mut quoted, mut commas, mut counts) = (false, 0, Vec::new());
    for &byte in text {
        match byte {
            b'"' => quoted = !quoted,
            b',' if !quoted => commas += 1,
            b'\n' if !quoted && counts.len() == 9 => break,
            b'\n' if !quoted => counts.push(std::mem::take(&mut commas)),
            _ => {}
        }
    }
    counts.len() > 2 && counts[0] > 0 && counts.iter().all(|&count| count == counts[0])
}

pub(super) fn guess(text: &[u8], is_whole: bool) -> Language {
    let sample = &text[..text.len().min(SAMPLE_SIZE)];
    let has = |pattern: &str| {
        let options = Options { lines: Lines::Anchored(b'\n'), ..Dialect::Extended.into() };
        Regex::new(pattern.replace(r"\r", "\r").as_bytes(), options).and_then(|regex| regex.is_match(sample))
            == Ok(true)
    };
    let alone = |name, media_type| Language { stands_alone: true, ..language(name, media_type) };
    match (json_values(text, is_whole), sample.lines().next().and_then(|line| line.strip_prefix(b"#!"))) {
        (1, _) => alone("JSON text data", "application/json"),
        (2, _) => alone("New Line Delimited JSON text data", "application/x-ndjson"),
        _ if is_csv(text) => alone("CSV text", "text/csv"),
        (_, Some(line)) if line.trim_ascii().starts_with(b"/") => script(line.trim_ascii()),
        _ if sample.starts_with(b"<svg") || (sample.starts_with(b"<?xml") && sample.contains_str("<svg")) => {
            alone("SVG Scalable Vector Graphics image", "image/svg+xml")
        }
        _ => MARKS
            .iter()
            .find(|mark| has(mark.0))
            .map_or_else(|| language("", "text/plain"), |mark| language(mark.1, mark.2)),
    }
}
