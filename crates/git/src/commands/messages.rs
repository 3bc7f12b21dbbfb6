//! The small commands for the text of messages and patches.

use crate::prelude::*;
use crate::trailers::{Parts, Policy, Trailer};

pub const COMMANDS: &[Builtin] = &[
    Builtin {
        name: "interpret-trailers",
        summary: "Add or read the trailers of a message",
        usage: "interpret-trailers [--in-place] [--parse] [<options>] [--trailer <key>=<value>]... [<file>...]",
        needs: Needs::Anywhere,
        options: &[
            "in-place trim-empty where= if-exists= if-missing= only-trailers only-input unfold parse no-divider trailer=",
        ],
        run: interpret_trailers,
    },
    Builtin {
        name: "stripspace",
        summary: "Tidy text as a commit's message is tidied",
        usage: "stripspace [-s | -c]",
        needs: Needs::Anywhere,
        options: &["s|strip-comments c|comment-lines"],
        run: stripspace,
    },
    Builtin {
        name: "check-mailmap",
        summary: "Show the names that .mailmap gives to people",
        usage: "check-mailmap (<contact>... | --stdin)",
        needs: Needs::Repository,
        options: &["stdin"],
        run: check_mailmap,
    },
    Builtin {
        name: "patch-id",
        summary: "Give patches ids that ignore line numbers and white space",
        usage: "patch-id [--stable | --unstable | --verbatim]",
        needs: Needs::Anywhere,
        options: &["stable unstable verbatim"],
        run: patch_id,
    },
];

fn with_trailers(repo: &Repo, args: &Args, input: &[u8]) -> Result<Vec<u8>> {
    let is_divider =
        |line: &[u8]| line.strip_prefix(b"---").is_some_and(|rest| rest.first().is_some_and(u8::is_ascii_whitespace));
    let length =
        input.lines_with_terminator().take_while(|line| args.has("no-divider") || !is_divider(line)).map(<[u8]>::len);
    let (message, patch) = input.split_at(length.sum());
    let (parts, mut policy) = (Parts::of(message), Policy::configured(repo));
    let mut trailers = parts.trailers();
    for item in args.items.iter().filter(|item| item.on) {
        match (item.name, &*item.text().to_lowercase()) {
            ("trailer", _) if args.any("only-input parse") => {
                return Err(args.misuse(b"--trailer with --only-input does not make sense"));
            }
            ("trailer", _) => policy.add(&mut trailers, Trailer::given(repo, item.bytes())),
            ("where", place @ ("after" | "before" | "end" | "start")) => policy.place = place.to_owned(),
            ("if-exists", rule @ ("addifdifferent" | "addifdifferentneighbor" | "add" | "replace" | "donothing")) => {
                policy.if_exists = rule.to_owned()
            }
            ("if-missing", rule @ ("add" | "donothing")) => policy.if_missing = rule.to_owned(),
            ("where" | "if-exists" | "if-missing", other) => fail!(129, "invalid value for --", item.name, ": ", other),
            _ => {}
        }
    }
    let (stands_alone, mut block) = (args.any("only-trailers parse"), Vec::new());
    for mut trailer in trailers {
        if args.any("unfold parse") && trailer.key.is_some() {
            trailer.value = trailer.unfolded();
        }
        let is_dropped =
            (stands_alone && trailer.key.is_none()) || (args.has("trim-empty") && trailer.value.is_empty());
        put!(block, (!is_dropped).then(|| trailer.line()));
    }
    Ok(if stands_alone { block } else { cat!(parts.with(&block), patch) })
}

fn interpret_trailers(repo: &Repo, args: &Args) -> Result<u8> {
    let mut files = args.operands();
    if files.is_empty() && args.has("in-place") {
        die!("no input file given for in-place editing");
    }
    files.extend(files.is_empty().then_some(&b"-"[..]));
    for file in files {
        let input = repo.read_input(file).map_err(|errno| fatal!("could not read input file '", file, "': ", errno))?;
        let text = with_trailers(repo, args, &input)?;
        if args.has("in-place") { repo.process.replace_file(file, &text)? } else { repo.print(&text)? }
    }
    Ok(0)
}

fn stripspace(repo: &Repo, args: &Args) -> Result<u8> {
    let text = repo.read_input(b"-")?;
    let text = match args.choice("strip-comments comment-lines") {
        Some("strip-comments") => repo.without_comments(&text),
        Some(_) => repo.commented(&text),
        None => crate::message::tidy(&text, None),
    };
    repo.print(&text).map(|()| 0)
}

fn check_mailmap(repo: &Repo, args: &Args) -> Result<u8> {
    if args.operands().is_empty() && !args.has("stdin") {
        die!("no contacts specified");
    }
    let input = if args.has("stdin") { repo.read_input(b"-")? } else { Vec::new() };
    for contact in args.operands().into_iter().chain(input.lines()) {
        let contact = if contact.contains(&b'<') { contact.to_vec() } else { cat!("<", contact, ">") };
        say!(repo, repo.mapped(Signature::parse(&contact))?.person().trim_ascii_start());
    }
    Ok(0)
}

/// The id of one patch. A stable id is the sum of the hashes of its files, so that their order does not count.
#[derive(Default)]
struct PatchHash {
    sum: [u8; 20],
    pending: Vec<u8>,
    has_begun: bool,
    /// The old and new lines left in the hunk. There are none in a file's header.
    left: Option<[usize; 2]>,
    /// The ids in the last `index` line, which stand for a binary file.
    blobs: Vec<u8>,
    is_binary: bool,
}

impl PatchHash {
    fn end_file(&mut self) -> Result {
        let mut carry = 0;
        for (sum, byte) in self.sum.iter_mut().zip(Id::checksum(&std::mem::take(&mut self.pending))?.0) {
            carry += u16::from(*sum) + u16::from(byte);
            (*sum, carry) = (carry as u8, carry >> 8);
        }
        Ok(())
    }

    /// Says whether the patch goes on.
    fn take(&mut self, line: &[u8], is_stable: bool, is_verbatim: bool) -> Result<bool> {
        let starts_file = line.starts_with(b"diff ");
        self.has_begun |= starts_file;
        match self.left {
            _ if !self.has_begun => return Ok(true),
            _ if self.is_binary => {
                self.is_binary = !starts_file;
                return Ok(true);
            }
            _ if line.starts_with(b"\\ ") && !is_verbatim => return Ok(true),
            _ if line.starts_with(b"\\ ") => {}
            None if line.starts_with(b"GIT binary patch") || line.starts_with(b"Binary files") => {
                self.is_binary = true;
                put!(self.pending, self.blobs);
                is_stable.then(|| self.end_file()).transpose()?;
                return Ok(true);
            }
            None if line.starts_with(b"index ") => {
                self.blobs = fields(line).nth(1).unwrap_or_default().replace("..", "");
                return Ok(true);
            }
            None if line.starts_with(b"--- ") => self.left = Some([1, 1]),
            None if !line[0].is_ascii_alphabetic() => return Ok(false),
            Some([0, 0]) if line.starts_with(b"@@ -") => {
                let count = |at| fields(line).nth(at)?.split_once_str(",").and_then(|range| number(range.1));
                self.left = Some([1, 2].map(|at| count(at).unwrap_or(1)));
                return Ok(true);
            }
            Some([0, 0]) if starts_file => {
                is_stable.then(|| self.end_file()).transpose()?;
                self.left = None;
            }
            Some([0, 0]) => return Ok(false),
            _ => {}
        }
        for (left, sign) in self.left.iter_mut().flatten().zip(b"-+") {
            *left = left.saturating_sub(usize::from(line[0] == *sign || line[0] == b' '));
        }
        self.pending.extend(line.iter().filter(|byte| is_verbatim || !byte.is_ascii_whitespace()));
        Ok(true)
    }

    fn finish(mut self, repo: &Repo, commit: Id) -> Result {
        self.end_file()?;
        if self.has_begun { repo.print(&cat!(Id(self.sum), " ", commit, "\n")) } else { Ok(()) }
    }
}

pub fn stable_patch_id(patch: &[u8]) -> Result<Id> {
    let mut hash = PatchHash::default();
    patch.lines_with_terminator().try_for_each(|line| hash.take(line, true, false).map(drop))?;
    hash.end_file().map(|()| Id(hash.sum))
}

fn patch_id(repo: &Repo, args: &Args) -> Result<u8> {
    let configured = ["verbatim", "stable"].into_iter().find(|mode| repo.config().is_on(&format!("patchid.{mode}")));
    let mode = args.choice("stable unstable verbatim").or(configured).unwrap_or("unstable");
    let (mut hash, mut commit) = (PatchHash::default(), Id::NULL);
    for line in repo.read_input(b"-")?.lines_with_terminator() {
        let named = line.strip_prefix(b"commit ").or(line.strip_prefix(b"From ")).unwrap_or(line);
        let next = named.get(..40).and_then(Id::parse);
        if next.is_some() || !hash.take(line, mode != "unstable", mode == "verbatim")? {
            std::mem::take(&mut hash).finish(repo, commit)?;
            commit = next.unwrap_or_default();
        }
    }
    hash.finish(repo, commit).map(|()| 0)
}
