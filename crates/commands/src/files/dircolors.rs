//! `dircolors`.

use bstr::ByteSlice;
use sunaba_process::{Command, Failure, Opt, Outcome, Process};
use sunaba_text::glob::{Glob, Options};
use sunaba_text::quote;

use crate::report::{Context, at_most};

pub(super) const COMMAND: Command =
    Command::new("dircolors", "Print shell commands that set LS_COLORS.", "[OPTION]... [FILE]", run)
        .options(&[
            Opt::flag("b", "sh|bourne-shell", "for a Bourne shell"),
            Opt::flag("c", "csh|c-shell", "for a C shell"),
            Opt::flag("p", "print-database", "print the usual settings"),
            Opt::flag("", "print-ls-colors", "show each entry in its colour"),
        ])
        .differences(&["The usual settings colour kinds of file, and no extensions."]);

const USUAL: &str = "COLORTERM ?*\nTERM *color*\nTERM ansi\nTERM linux\nTERM rxvt*\nTERM screen*\nTERM tmux*\nTERM vt100\nTERM xterm*
RESET 0\nDIR 01;34\nLINK 01;36\nMULTIHARDLINK 00\nFIFO 40;33\nSOCK 01;35\nDOOR 01;35\nBLK 40;33;01\nCHR 40;33;01\nORPHAN 40;31;01
MISSING 00\nSETUID 37;41\nSETGID 30;43\nCAPABILITY 00\nSTICKY_OTHER_WRITABLE 30;42\nOTHER_WRITABLE 34;42\nSTICKY 37;44\nEXEC 01;32\n";

/// Each key of `LS_COLORS`, followed by its keywords.
const KEYS: &str = "no NORMAL NORM,fi FILE,rs RESET,di DIR,ln LNK LINK SYMLINK,or ORPHAN,mi MISSING,pi FIFO PIPE,so SOCK,\
    bd BLK BLOCK,cd CHR CHAR,do DOOR,ex EXEC,lc LEFT LEFTCODE,rc RIGHT RIGHTCODE,ec END ENDCODE,su SUID SETUID,sg SGID SETGID,\
    st STICKY,ow OTHER_WRITABLE OWR,tw STICKY_OTHER_WRITABLE OWT,ca CAPABILITY,mh MULTIHARDLINK,cl CLRTOEOL";

type Entry<'a> = (Vec<u8>, &'a [u8]);

/// The entries that apply to this terminal.
fn parse<'a>(process: &Process, name: &[u8], text: &'a [u8]) -> Result<Vec<Entry<'a>>, Failure> {
    let (mut entries, mut is_sound) = (Vec::new(), true);
    // Whether the last run of TERM lines matched, and whether we are still in it.
    let (mut applies, mut in_terminals) = (None, false);
    for (line, number) in
        text.lines().map(<[u8]>::trim_ascii).zip(1..).filter(|line| !matches!(line.0, [] | [b'#', ..]))
    {
        process.check()?;
        let mut complain = |problem: &str| {
            process.warn(format_args!("{}:{number}: {problem}", quote::if_needed(name)));
            is_sound = false;
        };
        let (keyword, rest) = line.split_at(line.find_byteset(" \t").unwrap_or(line.len()));
        let value = rest[..rest.find_byte(b'#').unwrap_or(rest.len())].trim_ascii();
        let is = |word: &str| keyword.eq_ignore_ascii_case(word.as_bytes());
        if value.is_empty() {
            complain("invalid line;  missing second token");
        } else if let Some((variable, absent)) =
            [("TERM", "none"), ("COLORTERM", "")].into_iter().find(|pair| is(pair.0))
        {
            let terminal = process.env.get(variable).filter(|value| !value.is_empty()).unwrap_or(absent.as_bytes());
            applies =
                Some(in_terminals && applies == Some(true) || Glob::new(value, Options::default()).is_match(terminal));
            in_terminals = true;
        } else {
            in_terminals = false;
            match (keyword[0], KEYS.split(',').find(|words| words.split(' ').skip(1).any(is))) {
                _ if applies == Some(false) || ["OPTIONS", "COLOR", "EIGHTBIT"].into_iter().any(is) => {}
                (b'.', _) => entries.push(([b"*", keyword].concat(), value)),
                (b'*', _) => entries.push((keyword.to_vec(), value)),
                (_, Some(words)) => entries.push((words.as_bytes()[..2].to_vec(), value)),
                _ if applies.is_some() => complain(&format!("unrecognized keyword {}", keyword.as_bstr())),
                _ => {}
            }
        }
    }
    if is_sound { Ok(entries) } else { Err(Failure::Exit(1)) }
}

/// Appends `text` as part of `LS_COLORS`, inside single quotes.
fn push_quoted(out: &mut Vec<u8>, text: &[u8]) {
    let mut is_escaped = false;
    for &byte in text {
        match byte {
            b'\'' => out.extend_from_slice(b"'\\'"),
            b':' | b'=' if !is_escaped => out.push(b'\\'),
            _ => {}
        }
        is_escaped = !is_escaped && matches!(byte, b'\\' | b'^');
        out.push(byte);
    }
}

fn run(process: &mut Process) -> Outcome {
    let (args, out) = (process.parse_args()?, process.stdout());
    let shell = args.options.iter().map(|option| option.name).rfind(|name| matches!(*name, "sh" | "csh"));
    let shows = args.has("print-ls-colors");
    match (args.has("print-database"), shows) {
        (true, _) | (_, true) if shell.is_some() => {
            return Err(Failure::usage(
                "the options to output non shell syntax,\nand to select a shell syntax are mutually exclusive",
            ));
        }
        (true, true) => {
            return Err(Failure::usage("options --print-database and --print-ls-colors are mutually exclusive"));
        }
        (true, _) => return at_most(0, &args.operands).and_then(|()| out.write_all(USUAL.as_bytes())).map(|()| 0),
        _ => at_most(1, &args.operands)?,
    }
    let is_csh = match (shell, process.env.get("SHELL").filter(|name| !name.is_empty())) {
        (Some(shell), _) => shell == "csh",
        (None, Some(name)) => name.ends_with(b"csh"),
        _ if shows => false,
        _ => return Err(Failure::new("no SHELL environment variable, and no shell type option given")),
    };
    let name = args.operands.first().copied();
    let text =
        name.map_or(Ok(USUAL.into()), |name| process.input(name).and_then(|mut input| input.read_all()).naming(name))?;
    let mut list = Vec::new();
    for (key, value) in parse(process, name.unwrap_or(b"<internal>"), &text)? {
        if shows {
            out.write_all(&[b"\x1b[", value, b"m", &key, b"\t", value, b"\x1b[0m\n"].concat())?;
        }
        for (part, end) in [(&key[..], b'='), (value, b':')] {
            push_quoted(&mut list, part);
            list.push(end);
        }
    }
    let [start, end] = if is_csh { ["setenv LS_COLORS '", "'\n"] } else { ["LS_COLORS='", "';\nexport LS_COLORS\n"] };
    if shows { Ok(0) } else { out.write_all(&[start.as_bytes(), &list, end.as_bytes()].concat()).map(|()| 0) }
}
