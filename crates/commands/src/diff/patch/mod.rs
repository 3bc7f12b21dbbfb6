//! `patch`.

use std::fmt::Display;

use bstr::ByteSlice;
use sunaba_process::{Command, Failure, Given, Opt, Outcome, Process};

use self::header::Header;
use self::hunk::Format;
use self::job::Job;
use self::read::Source;
use self::store::{Store, failed};

mod apply;
mod header;
mod hunk;
mod job;
mod read;
mod store;

pub(super) const COMMAND: Command =
    Command::new("patch", "Apply a diff to files.", "[OPTION]... [FILE [PATCH]]", |process| {
        super::with_own_hint(process, run)
    })
    .options(&[
        Opt::value("p", "strip", "NUM", "drop NUM leading folders from the names in the patch (default: all)"),
        Opt::value("F", "fuzz", "NUM", "let NUM lines of context at each end of a hunk differ (2)"),
        Opt::flag("l", "ignore-whitespace", "take all runs of blanks as equal"),
        Opt::flag("u", "unified", "accept only unified diffs"),
        Opt::flag("c", "context", "accept only context diffs"),
        Opt::flag("n", "normal", "accept only plain diffs"),
        Opt::flag("N", "forward", "skip what seems to be applied already"),
        Opt::flag("R", "reverse", "undo the patch"),
        Opt::value("i", "input", "PATCH", "read PATCH, not standard input"),
        Opt::value("o", "output", "FILE", "write the result to FILE, or to standard output for -"),
        Opt::value("r", "reject-file", "FILE", "save failed hunks in FILE, or nowhere for -"),
        Opt::value("", "reject-format", "FORMAT", "save them as context or unified"),
        Opt::flag("E", "remove-empty-files", "remove files that end up empty"),
        Opt::flag("b", "backup", "keep each original as FILE.orig"),
        Opt::flag("", "backup-if-mismatch", "keep it when the patch does not fit exactly (the default)"),
        Opt::flag("", "no-backup-if-mismatch", "do not"),
        Opt::value("V", "version-control", "STYLE", "name backups in the simple, numbered or existing style"),
        Opt::value("B", "prefix", "TEXT", "put TEXT before the path of a backup"),
        Opt::value("Y", "basename-prefix", "TEXT", "put TEXT before its last part"),
        Opt::value("z", "suffix", "TEXT", "put TEXT after it"),
        Opt::flag("t", "batch", "undo what seems to be applied already"),
        Opt::flag("f", "force", "never take a patch as reversed"),
        Opt::flag("s", "quiet|silent", "report only trouble"),
        Opt::flag("", "verbose", "report every hunk"),
        Opt::flag("", "dry-run", "change nothing"),
        Opt::value("d", "directory", "DIR", "go to DIR first"),
        Opt::flag("", "binary", "keep the carriage returns of a patch with CRLF line ends"),
        Opt::value("", "read-only", "ACTION", "for a read-only file: ignore, warn or fail"),
        Opt::value("g", "get", "NUM", ""),
        Opt::value("D", "ifdef", "NAME", ""),
        Opt::optional("", "merge", "STYLE", ""),
        Opt::value("", "quoting-style", "STYLE", ""),
        Opt::flag("e", "ed", ""),
        Opt::flag("T", "set-time", ""),
        Opt::flag("Z", "set-utc", ""),
        Opt::flag("", "posix", ""),
        Opt::flag("", "follow-symlinks", ""),
    ])
    .details("The status is 0 if every hunk was applied, 1 if some were not and 2 for trouble.")
    .differences(&[
        "--merge, -D, -e, -T, -Z, -g above 0, --posix, --quoting-style and --follow-symlinks are refused.",
        "Questions get their default answers, as when there is no terminal.",
        "A hunk that is passed over, as after one whose line counts are too small, gets a warning.",
        "Names with spaces work in a git patch.",
        "A damaged context diff gets a less specific message. Line numbers in messages count \\ No newline lines.",
    ])
    .failure_status(2);

#[derive(Clone, Copy, Default, PartialEq)]
enum ReadOnly {
    Ignore,
    #[default]
    Warn,
    Fail,
}

#[derive(Default)]
struct Settings<'a> {
    file: Option<&'a [u8]>,
    input: Option<&'a [u8]>,
    output: Option<&'a [u8]>,
    reject_file: Option<&'a [u8]>,
    reject_format: Option<Format>,
    format: Option<Format>,
    strip: Option<usize>,
    fuzz: usize,
    loose: bool,
    forward: bool,
    reverse: bool,
    remove_empty: bool,
    batch: bool,
    force: bool,
    quiet: bool,
    verbose: bool,
    dry_run: bool,
    binary: bool,
    read_only: ReadOnly,
    backup: bool,
    backup_mismatch: bool,
    /// Nothing to number backups only where there are numbered ones.
    numbered: Option<bool>,
    prefix: Option<&'a [u8]>,
    base_prefix: Option<&'a [u8]>,
    suffix: Option<&'a [u8]>,
}

impl<'a> Settings<'a> {
    fn parse(process: &'a Process) -> Result<Self, Failure> {
        let args = process.parse_args()?;
        let mut settings = Self { fuzz: 2, backup_mismatch: true, ..Self::default() };
        for option in &args.options {
            match option.name {
                "strip" => settings.strip = Some(number(option, "strip count")?),
                "fuzz" => settings.fuzz = number(option, "fuzz factor")?,
                "ignore-whitespace" => settings.loose = true,
                "unified" => settings.format = Some(Format::Unified),
                "context" => settings.format = Some(Format::Context),
                "normal" => settings.format = Some(Format::Normal),
                "forward" => settings.forward = true,
                "reverse" => settings.reverse = true,
                "input" => settings.input = option.value,
                "output" => settings.output = option.value,
                "reject-file" => settings.reject_file = option.value,
                "reject-format" => {
                    settings.reject_format =
                        Some(option.choose(&[("context", Format::Context), ("unified", Format::Unified)])?);
                }
                "remove-empty-files" => settings.remove_empty = true,
                "backup" => settings.backup = true,
                "backup-if-mismatch" => settings.backup_mismatch = true,
                "no-backup-if-mismatch" => settings.backup_mismatch = false,
                "version-control" => {
                    settings.numbered = option.choose(&[
                        ("simple", Some(false)),
                        ("never", Some(false)),
                        ("numbered", Some(true)),
                        ("t", Some(true)),
                        ("none", Some(true)),
                        ("off", Some(true)),
                        ("existing", None),
                        ("nil", None),
                    ])?;
                }
                "prefix" | "basename-prefix" | "suffix" if option.bytes().is_empty() => {
                    return Err(fatal(format_args!("backup {} is empty", option.name)));
                }
                "prefix" => settings.prefix = option.value,
                "basename-prefix" => settings.base_prefix = option.value,
                "suffix" => settings.suffix = option.value,
                "batch" => settings.batch = true,
                "force" => settings.force = true,
                "quiet" => (settings.quiet, settings.verbose) = (true, false),
                "verbose" => (settings.quiet, settings.verbose) = (false, true),
                "dry-run" => settings.dry_run = true,
                "binary" => settings.binary = true,
                "read-only" => {
                    let actions = [("ignore", ReadOnly::Ignore), ("warn", ReadOnly::Warn), ("fail", ReadOnly::Fail)];
                    settings.read_only = option.choose(&actions)?;
                }
                "get" if option.bytes() == b"0" => {}
                "directory" => {}
                _ => return Err(option.unsupported()),
            }
        }
        if let Some(extra) = args.operands.get(2) {
            return Err(Failure::usage(format_args!("{}: extra operand", extra.as_bstr())));
        }
        settings.file = args.operands.first().copied();
        settings.input = args.operands.get(1).copied().or(settings.input);
        Ok(settings)
    }

    /// Prints progress, which makes way when the result goes to standard output.
    fn say(&self, process: &Process, text: impl Display) -> Result<(), Failure> {
        match self.output {
            Some(b"-") => Ok(process.write(2, text.to_string().as_bytes())?),
            _ => write!(process.stdout(), "{text}"),
        }
    }
}

fn number(option: &Given, what: &str) -> Result<usize, Failure> {
    let problem = if option.parse::<i64>(what).is_ok() { "is negative" } else { "is not a number" };
    option.parse(what).map_err(|_| fatal(format_args!("{what} {} {problem}", option.bytes().as_bstr())))
}

fn fatal(message: impl Display) -> Failure {
    Failure::new(format_args!("**** {message}"))
}

fn run(process: &mut Process) -> Outcome {
    let options = process.parse_args()?.options;
    let folders: Vec<_> =
        options.iter().filter(|option| option.name == "directory").map(|to| to.bytes().to_vec()).collect();
    for folder in folders {
        process.chdir(&folder).map_err(failed("change to directory", &folder))?;
    }
    let process = &*process;
    let settings = &Settings::parse(process)?;
    let name = settings.input.unwrap_or(b"-");
    let text = process.input(name).and_then(|mut input| input.read_all()).map_err(failed("open patch file", name))?;
    let lines = super::split_lines(process, &text)?;
    // Hunks hold about two more entries for each line.
    process.reserve(lines.len().saturating_mul(4 * size_of::<hunk::Line>()))?;
    let mut source = Source { lines, at: 0, indent: 0, strip_cr: false, cut_short: false };
    let mut store = Store::new(process, settings);
    let (mut status, mut found) = (0, false);
    while source.at < source.lines.len() {
        let start = source.at;
        let header = Header::read(process, &mut source, settings.strip, settings.file.is_some())?;
        if let Some(line) = header.stray_hunk.filter(|_| found) {
            process.warn(format_args!(
                "ignoring the hunk at line {line}: the line counts of the one before may be too small"
            ));
        }
        if header.format.is_none() && !header.git {
            if settings.verbose && found {
                settings.say(process, "Hmm...  Ignoring the trailing garbage.\n")?;
            }
            break;
        }
        if settings.format.zip(header.format).is_some_and(|(wanted, format)| wanted != format) {
            source.at += 1;
            continue;
        }
        source.strip_cr &= !settings.binary;
        status |= Job::new(process, settings, header).run(&mut source, start, &mut store)?;
        found = true;
    }
    store.finish_renames()?;
    if !found && settings.verbose {
        settings.say(process, "Hmm...  I can't seem to find a patch in there anywhere.\n")?;
    }
    if !found && !text.is_empty() {
        return Err(fatal("Only garbage was found in the patch input."));
    }
    // An empty patch turns a file into its copy.
    if text.is_empty() && settings.file.is_some() && settings.output.is_some() {
        return Job::new(process, settings, Header::default()).run(&mut source, 0, &mut store);
    }
    if found && settings.verbose {
        settings.say(process, "done\n")?;
    }
    Ok(status)
}
