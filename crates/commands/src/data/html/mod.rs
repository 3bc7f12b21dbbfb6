//! `html-to-markdown`.

mod markdown;
mod tree;

use bstr::ByteSlice;
use sunaba_process::{Command, Failure, Opt, Outcome, Process};

pub(super) const COMMAND: Command =
    Command::new("html-to-markdown", "Convert HTML to Markdown.", "[OPTION]... [FILE]...", run)
        .options(&[
            Opt::value("b", "bullet", "CHAR", "what marks the items of a list; - by default"),
            Opt::value("c", "code", "FENCE", "what surrounds code blocks: ``` (the default) or ~~~"),
            Opt::value("r", "hr", "TEXT", "what stands for a rule; --- by default"),
            Opt::value("", "heading-style", "STYLE", "atx (the default) or setext"),
        ])
        .details(
            "Scripts, styles and form controls are left out. The input must be UTF-8; iconv converts other encodings.",
        );

fn run(process: &mut Process) -> Outcome {
    let parsed = process.parse_args()?;
    let text = |name, default| parsed.last(name).and_then(|option| option.bytes().to_str().ok()).unwrap_or(default);
    let setext =
        parsed.last("heading-style").map_or(Ok(false), |style| style.choose(&[("atx", false), ("setext", true)]))?;
    let converter = markdown::Converter {
        process,
        bullet: text("bullet", "-"),
        fence: text("code", "```"),
        rule: text("hr", "---"),
        setext,
    };
    process.for_each_input(&parsed.operands, |name, input| {
        let bytes = input.read_all()?;
        let not_text =
            |_| Failure::new(format_args!("{}: not UTF-8; convert it first, as with iconv -f GB18030", name.as_bstr()));
        let html = bytes.to_str().map_err(not_text)?.trim_start_matches('\u{feff}');
        let markdown = converter.convert(&tree::parse(process, html)?)?;
        if markdown.is_empty() { Ok(()) } else { process.stdout().write_line(markdown.as_bytes(), b'\n') }
    })
}
