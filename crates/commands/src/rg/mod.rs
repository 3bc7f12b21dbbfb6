//! `rg`, as ripgrep behaves when its output is not a terminal.

mod files;
mod ignore;
mod json;
mod matcher;
mod printer;
mod report;
mod search;
mod settings;
mod types;

use std::cell::Cell;
use std::fmt::Display;
use std::sync::Arc;

use bstr::ByteSlice;
use sunaba_process::{Command, Errno, Failure, Opt, Outcome, Process};

use self::files::{Finder, Target};
use self::matcher::Matcher;
use self::report::Report;
use self::settings::{Decoding, Mode, Settings};
use self::types::Types;
use crate::sieve::{Sieve, Test};

pub(crate) static COMMANDS: &[Command] = &[Command::new(
    "rg",
    "Search files and directories for a pattern, skipping what is hidden, ignored or binary.",
    "[OPTION]... PATTERN [PATH]...\n[OPTION]... -e PATTERN... [PATH]...\n[OPTION]... --files [PATH]...",
    run,
)
.failure_status(2)
.options(&[
    Opt::value("e", "regexp", "PATTERN", "add a pattern"),
    Opt::value("f", "file", "FILE", "add the patterns in FILE, one to a line"),
    Opt::flag("F", "fixed-strings", "patterns are plain text"),
    Opt::flag("P", "pcre2", "patterns are Perl's, with lookaround and backreferences"),
    Opt::value("", "engine", "NAME", "default, pcre2, or auto for whichever accepts the patterns"),
    Opt::flag("i", "ignore-case", "treat upper and lower case as equal"),
    Opt::flag("S", "smart-case", "do so unless a pattern has upper case"),
    Opt::flag("s", "case-sensitive", "undo -i and -S"),
    Opt::flag("w", "word-regexp", "match only whole words"),
    Opt::flag("x", "line-regexp", "match only whole lines"),
    Opt::flag("v", "invert-match", "select the lines that do not match"),
    Opt::flag("U", "multiline", "let a match span lines"),
    Opt::flag("", "multiline-dotall", "with -U, let . match a newline"),
    Opt::flag("", "crlf", "let $ match before CRLF"),
    Opt::flag("", "null-data", "lines end with NUL"),
    Opt::flag("", "no-unicode|no-pcre2-unicode", "match bytes, with ASCII classes"),
    Opt::value("m", "max-count", "NUM", "stop each file after NUM selected lines"),
    Opt::flag("", "stop-on-nonmatch", "stop each file after its first run of selected lines"),
    Opt::flag("a", "text", "treat binary files as text"),
    Opt::flag("", "binary", "report matches in the binary files of a directory too"),
    Opt::value("E", "encoding", "NAME", "decode files that have no BOM from NAME; none ignores a BOM"),
    Opt::value("g", "glob", "GLOB", "search only files that match; !GLOB skips them"),
    Opt::value("", "iglob", "GLOB", "the same, in either case"),
    Opt::flag("", "glob-case-insensitive", "treat -g as --iglob"),
    Opt::value("t", "type", "TYPE", "search only files of TYPE"),
    Opt::value("T", "type-not", "TYPE", "skip files of TYPE"),
    Opt::value("", "type-add", "TYPE:GLOB", "define or extend a type; TYPE:include:A,B takes in others"),
    Opt::value("", "type-clear", "TYPE", "forget a type"),
    Opt::flag("", "type-list", "list the types"),
    Opt::flag(".", "hidden", "search hidden files and directories"),
    Opt::flag("L", "follow", "follow symbolic links"),
    Opt::value("d", "max-depth|maxdepth", "NUM", "descend at most NUM levels"),
    Opt::value("", "max-filesize", "SIZE", "skip larger files; SIZE may end in K, M or G"),
    Opt::flag("", "one-file-system", "stay on the file system of each PATH"),
    Opt::flag("u", "unrestricted", "--no-ignore; twice adds --hidden; three times adds --binary"),
    Opt::flag("", "no-ignore", "disregard the ignore files that are found"),
    Opt::flag("", "no-ignore-dot", "disregard .ignore and .rgignore"),
    Opt::flag("", "no-ignore-vcs", "disregard all of git's ignore files"),
    Opt::flag("", "no-ignore-exclude", "disregard .git/info/exclude"),
    Opt::flag("", "no-ignore-global", "disregard ~/.config/git/ignore"),
    Opt::flag("", "no-ignore-parent", "disregard ignore files above PATH"),
    Opt::flag("", "no-ignore-files", "disregard --ignore-file"),
    Opt::flag("", "no-require-git", "obey .gitignore outside a repository too"),
    Opt::value("", "ignore-file", "FILE", "add the ignore rules in FILE"),
    Opt::flag("", "ignore-file-case-insensitive", "match ignore rules in either case"),
    Opt::value("", "sort", "KEY", "order files by path, modified, accessed, created or none"),
    Opt::value("", "sortr", "KEY", "the same, in reverse"),
    Opt::flag("", "files", "list the files that would be searched"),
    Opt::flag("l", "files-with-matches", "print only the names of files with a selected line"),
    Opt::flag("", "files-without-match", "print only the names of files with none"),
    Opt::flag("c", "count", "print only the number of selected lines"),
    Opt::flag("", "count-matches", "print only the number of matches"),
    Opt::flag("", "include-zero", "print counts of zero too"),
    Opt::flag("q", "quiet", "print nothing, and stop at the first selected line"),
    Opt::flag("", "json", "print results as JSON Lines"),
    Opt::flag("", "stats", "print totals at the end"),
    Opt::flag("o", "only-matching", "print only the matching parts"),
    Opt::value("r", "replace", "TEXT", "print TEXT for each match; $1 and ${name} are groups"),
    Opt::flag("n", "line-number", "print line numbers"),
    Opt::flag("N", "no-line-number", "do not"),
    Opt::flag("H", "with-filename", "always print file names"),
    Opt::flag("I", "no-filename", "never print file names"),
    Opt::flag("", "column", "print line numbers and the column of the first match"),
    Opt::flag("b", "byte-offset", "print byte offsets"),
    Opt::flag("", "vimgrep", "print a line for each match, with its file, line and column"),
    Opt::flag("", "heading", "print each file's name once, above its lines"),
    Opt::value("", "color", "WHEN", "never, auto, always or ansi"),
    Opt::flag("p", "pretty", "same as --color=always --heading -n"),
    Opt::flag("0", "null", "put NUL after file names"),
    Opt::value("A", "after-context", "NUM", "also print NUM lines after"),
    Opt::value("B", "before-context", "NUM", "also print NUM lines before"),
    Opt::value("C", "context", "NUM", "also print NUM lines around"),
    Opt::flag("", "passthru|passthrough", "also print all other lines"),
    Opt::value("", "context-separator", "TEXT", "put TEXT between groups of context, not --"),
    Opt::flag("", "no-context-separator", "put nothing between them"),
    Opt::value("", "field-match-separator", "TEXT", "put TEXT between the fields of a selected line, not :"),
    Opt::value("", "field-context-separator", "TEXT", "put TEXT between the fields of context, not -"),
    Opt::value("", "path-separator", "BYTE", "print BYTE for each / of a file name"),
    Opt::flag("", "trim", "drop the white space that starts a line"),
    Opt::value("M", "max-columns", "NUM", "omit lines longer than NUM bytes"),
    Opt::flag("", "max-columns-preview", "print the start of such lines"),
    Opt::flag("", "line-buffered", "write each line at once"),
    Opt::flag("", "no-messages", "say nothing of files that cannot be read"),
    Opt::flag("", "no-ignore-messages", "say nothing of malformed ignore files"),
    Opt::flag("", "no-config", "do not read options from $RIPGREP_CONFIG_PATH"),
    Opt::value("j", "threads", "NUM", "no effect: one thread searches"),
    Opt::flag("h", "", "print this help"),
    Opt::flag("V", "", "print the version"),
    // The rest have no text, which keeps them out of the help. Most are opposites of those above.
    Opt::flag("", "auto-hybrid-regex", ""),
    Opt::flag("", "sort-files", ""),
    Opt::flag("", "mmap", ""),
    Opt::flag("", "no-mmap", ""),
    Opt::flag("", "block-buffered|no-line-buffered|no-block-buffered", ""),
    Opt::flag("", "no-pre|no-search-zip", ""),
    Opt::flag("", "no-binary|no-text", ""),
    Opt::flag("", "no-byte-offset", ""),
    Opt::flag("", "no-column", ""),
    Opt::flag("", "no-crlf", ""),
    Opt::flag("", "no-encoding", ""),
    Opt::flag("", "no-fixed-strings", ""),
    Opt::flag("", "no-follow", ""),
    Opt::flag("", "no-glob-case-insensitive", ""),
    Opt::flag("", "no-heading", ""),
    Opt::flag("", "no-hidden", ""),
    Opt::flag("", "no-ignore-file-case-insensitive", ""),
    Opt::flag("", "no-include-zero", ""),
    Opt::flag("", "no-invert-match", ""),
    Opt::flag("", "no-json", ""),
    Opt::flag("", "no-max-columns-preview", ""),
    Opt::flag("", "no-multiline", ""),
    Opt::flag("", "no-multiline-dotall", ""),
    Opt::flag("", "no-one-file-system", ""),
    Opt::flag("", "no-pcre2|no-auto-hybrid-regex", ""),
    Opt::flag("", "no-sort-files", ""),
    Opt::flag("", "no-stats", ""),
    Opt::flag("", "no-trim", ""),
    Opt::flag("", "ignore", ""),
    Opt::flag("", "ignore-dot", ""),
    Opt::flag("", "ignore-exclude", ""),
    Opt::flag("", "ignore-files", ""),
    Opt::flag("", "ignore-global", ""),
    Opt::flag("", "ignore-messages", ""),
    Opt::flag("", "ignore-parent", ""),
    Opt::flag("", "ignore-vcs", ""),
    Opt::flag("", "messages", ""),
    Opt::flag("", "require-git", ""),
    Opt::flag("", "unicode|pcre2-unicode", ""),
    Opt::flag("z", "search-zip", ""),
    Opt::flag("", "debug", ""),
    Opt::flag("", "trace", ""),
    Opt::flag("", "pcre2-version", ""),
    Opt::value("", "colors", "SPEC", ""),
    Opt::value("", "dfa-size-limit", "SIZE", ""),
    Opt::value("", "regex-size-limit", "SIZE", ""),
    Opt::value("", "generate", "KIND", ""),
    Opt::value("", "hostname-bin", "COMMAND", ""),
    Opt::value("", "hyperlink-format", "FORMAT", ""),
    Opt::value("", "pre", "COMMAND", ""),
    Opt::value("", "pre-glob", "GLOB", ""),
])
.details(
    "With no PATH, standard input is searched if it is a file or a pipe, and otherwise the working directory.\n\
     Most switches have an opposite, such as --no-heading. \
     The status is 0 if a line was selected, 1 if none was, and 2 after an error.",
)
.differences(&[
    "Files are searched in order of name.",
    "There is no -z, --pre, --pre-glob, --colors, --hyperlink-format, --hostname-bin, --debug, --trace, --generate, \
     --pcre2-version, --dfa-size-limit or --regex-size-limit.",
    "git's core.excludesFile setting is not read.",
    "-P has the limits of grep -P. A huge pattern on a huge line is an error.",
    "A match in a binary file is reported even with -B or -C, and -m also limits -U -v.",
    "In a glob, ? is one character, not one byte, and an unclosed [ stands for itself.",
    "--max-columns-preview counts code points, not graphemes. --stats counts color codes as bytes printed.",
])];

/// Prints the errors that do not end the search, and remembers that there were some.
struct Complaints<'a> {
    process: &'a Process,
    silent: bool,
    any: Cell<bool>,
}

impl Complaints<'_> {
    fn add(&self, message: impl Display) {
        self.any.set(true);
        if !self.silent {
            self.process.warn(message);
        }
    }
}

/// A failed call in ripgrep's words.
fn describe(path: &[u8], errno: Errno) -> String {
    format!("{}: {errno} (os error {})", path.as_bstr(), errno as i32)
}

fn run(process: &mut Process) -> Outcome {
    let process = &*process;
    let args = settings::arguments(process);
    let settings = Settings::parse(process, &args)?;
    let types = Types::new(&settings.filter.type_changes)?;
    if settings.mode == Mode::Types {
        return types.list(process.stdout());
    }
    let complaints = Complaints { process, silent: settings.no_messages, any: Cell::new(false) };
    let mut finder = Finder::new(&settings, types, &complaints)?;
    let found = match settings.mode {
        Mode::Files => list_files(process, &settings, &mut finder)?,
        _ if settings.patterns.is_empty() && !settings.invert || settings.max_count == Some(0) => false,
        _ => search(&settings, &mut finder, &complaints)?,
    };
    // An error makes the status 2 even after a match, unless -q found one.
    Ok(if complaints.any.get() && !(found && settings.quiet) { 2 } else { (!found).into() })
}

/// Says whether anything was found.
fn search(settings: &Settings, finder: &mut Finder, complaints: &Complaints) -> Result<bool, Failure> {
    let (process, matcher) = (complaints.process, Arc::new(Matcher::new(settings)?));
    let mut report = Report::new(process, settings, &matcher);
    let test = sieve_test(settings, &matcher);
    let is_sifted = test.is_some();
    let mut sieve = Sieve::new(process, settings.style.terminator(), test);
    // Only -q ends a search early, and that is not sifted.
    let found =
        |report: &mut Report, path: &[u8]| report.search(Target { path, is_operand: false }, complaints).map(drop);
    let visited = finder.for_each(&mut |target| {
        if is_sifted && !target.is_operand {
            return sieve.add(target.path, &mut |path| found(&mut report, path)).map(|()| true);
        }
        // The files that wait in the sieve come before this one in the output.
        sieve.drain(&mut |path| found(&mut report, path))?;
        report.search(target, complaints)
    })?;
    sieve.drain(&mut |path| found(&mut report, path))?;
    if !visited && settings.is_path_implied {
        complaints.add("No files were searched: all were hidden, ignored or filtered out. Try --files, -uu or a PATH.");
    }
    report.finish()
}

fn sieve_test(settings: &Settings, matcher: &Arc<Matcher>) -> Option<Test> {
    let shows_others = matches!(settings.mode, Mode::NamesWithout | Mode::Json)
        || settings.invert
        || settings.passthru
        || settings.include_zero
        || settings.stats;
    let is_by_plain_lines = !matcher.spans_lines && !matches!(settings.decoding, Decoding::From(_));
    let matcher = matcher.clone();
    // A helper that fails rules nothing out: the file is then searched in the usual way.
    let test: Test = Arc::new(move |helper, block| matcher.is_in(helper, block).unwrap_or(true));
    (is_by_plain_lines && !shows_others && !settings.quiet).then_some(test)
}

fn list_files(process: &Process, settings: &Settings, finder: &mut Finder) -> Result<bool, Failure> {
    finder.for_each(&mut |target: Target| {
        if !settings.quiet {
            process.stdout().append(|out| settings.style.path_line(out, target.name(), b"\n"))?;
        }
        Ok(!settings.quiet)
    })
}
