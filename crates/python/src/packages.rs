//! The optional package `sunaba-python-packages`: its commands, and the choice between its two saved memories.
//!
//! One memory has numpy, pandas and the rest imported. Importing them changes things, such as the warning filters, so
//! only a program that names one of them starts there. A wrong guess costs only time.

use std::collections::BTreeSet;

use memchr::memmem;
use sunaba_process::{Command, Handle, OpenOptions, Outcome, Process};
use sunaba_vfs::{FileType, path};

/// How much of a file is searched, and how many of a program's files.
const MOST_BYTES: u64 = 64 << 10;
const MOST_FILES: usize = 16;

const fn command(name: &'static str, summary: &'static str) -> Command {
    Command::new(name, summary, "[OPTION]... [ARG]...", launch).verbatim()
}

/// The commands that the packages bring.
pub static COMMANDS: &[Command] = &[
    command("black", "Format Python source."),
    command("fc-list", "List the fonts."),
    command("fonttools", "Inspect and change fonts."),
    command("pdftotext", "Write the text of a PDF file."),
    command("py.test", "The same as pytest."),
    command("pygmentize", "Highlight source code."),
    command("pytest", "Run Python tests."),
    command("qr", "Draw a QR code."),
    command("tabulate", "Lay out a table."),
    command("wheel", "Unpack and pack Python wheels."),
];

fn launch(process: &mut Process) -> Outcome {
    let words = [&b"python3"[..], b"-P", b"-m", b"_packages.commands"].map(<[u8]>::to_vec);
    crate::run(process, words.into_iter().chain(process.args().iter().cloned()).collect())
}

/// Whether the program, or a module beside it that it imports, has one of `names` as a word.
pub fn is_named(process: &Process, arguments: &[Vec<u8>], names: &BTreeSet<Vec<u8>>) -> bool {
    let rest = arguments.get(1..).unwrap_or_default();
    let mut folder = &b"."[..];
    let mut pending = vec![rest.join(&b' ')];
    match rest.iter().find(|word| !word.starts_with(b"-") || matches!(&word[..], b"-" | b"-c" | b"-m")) {
        Some(option) if option == b"-c" || option == b"-m" => {}
        Some(script) if script != b"-" => {
            folder = path::dirname(script);
            pending.extend(read(process, script));
        }
        _ => pending.extend(process.descriptor(0).ok().and_then(beginning)),
    }
    let mut tried = BTreeSet::new();
    while let Some(text) = pending.pop() {
        if words(&text).any(|word| names.contains(word)) {
            return true;
        }
        let starts = memmem::find_iter(&text, "import ").chain(memmem::find_iter(&text, "from "));
        for module in starts.filter_map(|start| words(&text[start..]).nth(1)) {
            if tried.len() < MOST_FILES && tried.insert(module.to_vec()) {
                pending.extend(read(process, &path::join(folder, &[module, b".py"].concat())));
            }
        }
    }
    false
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_').filter(|word| !word.is_empty())
}

/// To open a FIFO would disturb its writer, so this looks first.
fn read(process: &Process, path: &[u8]) -> Option<Vec<u8>> {
    process.fs().metadata(path).ok().filter(|about| about.kind == FileType::File)?;
    beginning(&process.fs().open_handle(path, &OpenOptions::READ).ok()?)
}

/// Takes nothing from the file, so a pipe gives nothing.
fn beginning(file: &Handle) -> Option<Vec<u8>> {
    let mut bytes = vec![0; file.metadata().ok()?.size.min(MOST_BYTES) as usize];
    let length = file.read_at(&mut bytes, 0).ok()?;
    bytes.truncate(length);
    Some(bytes)
}
