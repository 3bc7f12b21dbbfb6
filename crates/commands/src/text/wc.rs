//! `wc`.

use std::io::SeekFrom;

use sunaba_process::{Command, Errno, Opt, Outcome, Process, Reader};
use sunaba_text::class::Class;
use sunaba_text::printf::Spec;
use sunaba_text::{quote, utf8};

use super::common::{self, STANDARD_INPUT};

pub(super) const COMMAND: Command =
    Command::new("wc", "Count the lines, words and bytes of each file.", "[OPTION]... [FILE]...", run).options(&[
        Opt::flag("l", "lines", "print the number of newlines"),
        Opt::flag("w", "words", "print the number of words"),
        Opt::flag("m", "chars", "print the number of characters"),
        Opt::flag("c", "bytes", "print the number of bytes"),
        Opt::flag("L", "max-line-length", "print the width of the widest line"),
        Opt::value("", "files0-from", "FILE", "count the files named in FILE, each name ended by NUL"),
    ]);

/// The counts in the order of printing, by option name.
const COLUMNS: [&str; 5] = ["lines", "words", "chars", "bytes", "max-line-length"];
const LINES: usize = 0;
const WORDS: usize = 1;
const CHARS: usize = 2;
const BYTES: usize = 3;
const WIDEST: usize = 4;

#[derive(Default)]
struct Counter {
    counts: [u64; 5],
    in_word: bool,
    column: u64,
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let mut wanted = COLUMNS.map(|name| args.has(name));
    if wanted == [false; 5] {
        wanted = [true, true, false, true, false];
    }
    let list = args.last("files0-from").map(|option| option.bytes());
    let listed = list.map(|list| crate::name_list::NameList::read(process, list, &args.operands)).transpose()?;
    let (names, is_whole) = listed
        .as_ref()
        .map_or_else(|| (common::or_stdin(&args.operands).to_vec(), true), |listed| listed.usable(process));
    let is_several = listed.as_ref().map_or(names.len(), |listed| listed.names().count()) > 1;
    let metadata = |name: &[u8]| {
        if name == STANDARD_INPUT { process.descriptor(0)?.metadata() } else { process.fs().metadata(name) }
    };

    // The columns are as wide as the total size, which bounds every count.
    let is_one_number = names.len() == 1 && wanted.iter().filter(|&&wanted| wanted).count() == 1;
    let mut width = 1;
    if !is_one_number && list.is_none_or(|list| metadata(list).is_ok_and(|list| list.is_file())) {
        let files: Vec<_> = names.iter().filter_map(|name| metadata(name).ok()).collect();
        let total: u64 = files.iter().filter(|file| file.is_file()).map(|file| file.size).sum();
        width = (total.max(1).ilog10() as usize + 1).max(if files.iter().all(|file| file.is_file()) { 1 } else { 7 });
    }
    let print = |counts: [u64; 5], name: Option<&[u8]>| {
        process.stdout().append(|out| {
            for (count, _) in counts.into_iter().zip(wanted).filter(|&(_, wanted)| wanted) {
                Spec { width, ..Spec::default() }.push_unsigned(out, count);
                out.push(b' ');
            }
            match name {
                Some(name) if name.contains(&b'\n') => quote::push(out, name, quote::Style::ShellEscape),
                Some(name) => out.extend_from_slice(name),
                None => drop(out.pop()),
            }
            out.push(b'\n');
        })
    };

    let mut total = [0; 5];
    let mut status = u8::from(!is_whole);
    for &name in &names {
        let mut counter = Counter::default();
        let opened = process.input(name).map(|mut input| counter.count(&mut input, wanted, process.is_byte_locale()));
        if let Err(errno) | Ok(Err(errno)) = opened {
            process.check()?;
            process.warn(common::about(name)(errno));
            status = 1;
        }
        if opened.is_ok() {
            print(counter.counts, (list.is_some() || !args.operands.is_empty()).then_some(name))?;
        }
        (0..WIDEST).for_each(|column| total[column] += counter.counts[column]);
        total[WIDEST] = total[WIDEST].max(counter.counts[WIDEST]);
    }
    if is_several {
        print(total, Some(b"total"))?;
    }
    Ok(status)
}

impl Counter {
    fn count(&mut self, input: &mut Reader<'_>, wanted: [bool; 5], bytes_only: bool) -> Result<(), Errno> {
        let stream = input.stream();
        if wanted == [false, false, false, true, false] && stream.metadata()?.is_file() {
            let start = stream.seek(SeekFrom::Current(0))?;
            self.counts[BYTES] = stream.seek(SeekFrom::End(0))?.saturating_sub(start);
        }
        loop {
            let more = input.read_more()?;
            let block = input.buffered();
            let block = if more { &block[..utf8::complete_len(block)] } else { block };
            self.counts[BYTES] += block.len() as u64;
            self.counts[LINES] += sunaba_text::scan::count(block, b'\n') as u64;
            if wanted[WORDS] || wanted[CHARS] || wanted[WIDEST] {
                self.scan(block, wanted[WIDEST], bytes_only);
            }
            input.consume(block.len());
            if !more {
                return Ok(());
            }
        }
    }

    fn scan(&mut self, mut block: &[u8], measure: bool, bytes_only: bool) {
        while !block.is_empty() {
            let chunk = &block[..block.len().min(128)];
            if !measure && self.scan_plain(chunk) {
                block = &block[chunk.len()..];
                continue;
            }
            let rest_len = block.len() - chunk.len();
            while block.len() > rest_len {
                let (character, len) = utf8::decode(if bytes_only { &block[..1] } else { block });
                self.counts[CHARS] += u64::from(bytes_only || character.is_some());
                if let Some(character) = character {
                    self.scan_character(character);
                }
                block = &block[len..];
            }
        }
    }

    /// Counts a short chunk if it is all printable ASCII and white space. Both loops vectorise.
    fn scan_plain(&mut self, chunk: &[u8]) -> bool {
        if !chunk.iter().fold(true, |plain, byte| plain & matches!(byte, b'\t'..=b'\r' | b' '..=b'~')) {
            return false;
        }
        let starts: u8 =
            chunk.iter().zip(&chunk[1..]).map(|(&before, &byte)| u8::from((before <= b' ') & (byte > b' '))).sum();
        self.counts[WORDS] += u64::from(starts) + u64::from(!self.in_word && chunk[0] > b' ');
        self.counts[CHARS] += chunk.len() as u64;
        self.in_word = chunk[chunk.len() - 1] > b' ';
        true
    }

    fn scan_character(&mut self, character: char) {
        self.column = match character {
            '\n' | '\r' | '\x0c' => 0,
            '\t' => self.column + 8 - self.column % 8,
            '\x0b' => self.column,
            // What cannot be printed neither starts a word nor ends one.
            _ if let Some(width) = utf8::char_width(character) => self.column + width as u64,
            _ => return,
        };
        self.counts[WIDEST] = self.counts[WIDEST].max(self.column);
        let is_space =
            Class::Space.contains(character) || matches!(character, '\u{a0}' | '\u{2007}' | '\u{202f}' | '\u{2060}');
        self.counts[WORDS] += u64::from(!is_space && !self.in_word);
        self.in_word = !is_space;
    }
}
