//! `grep`, `egrep` and `fgrep`.

mod colors;
mod printer;
mod search;
mod settings;
mod walk;

use sunaba_process::{Command, Opt, Outcome, Process};

use self::settings::Settings;
use self::walk::Walk;

pub(crate) static COMMANDS: &[Command] =
    &[GREP, GREP.alias("egrep", "Same as grep -E."), GREP.alias("fgrep", "Same as grep -F.")];

const GREP: Command =
    Command::new("grep", "Print the lines that match any of the patterns.", "[OPTION]... PATTERNS [FILE]...", run)
        .failure_status(2)
        .options(&[
            Opt::flag("G", "basic-regexp", "patterns are basic regular expressions (the default)"),
            Opt::flag("E", "extended-regexp", "patterns are extended regular expressions"),
            Opt::flag("F", "fixed-strings|fixed-regexp", "patterns are plain text"),
            Opt::flag("P", "perl-regexp", "the pattern is a Perl regular expression"),
            Opt::value("e", "regexp", "PATTERNS", "add patterns, one to a line"),
            Opt::value("f", "file", "FILE", "add the patterns in FILE"),
            Opt::flag("iy", "ignore-case", "treat upper and lower case as equal"),
            Opt::flag("", "no-ignore-case", "undo -i"),
            Opt::flag("w", "word-regexp", "match only whole words"),
            Opt::flag("x", "line-regexp", "match only whole lines"),
            Opt::flag("v", "invert-match", "select the lines that do not match"),
            Opt::flag("z", "null-data", "lines end with NUL, not newline"),
            Opt::value("m", "max-count", "NUM", "stop each file after NUM selected lines"),
            Opt::flag("c", "count", "print only the number of selected lines"),
            Opt::flag("l", "files-with-matches", "print only the names of files with a selected line"),
            Opt::flag("L", "files-without-match", "print only the names of files with none"),
            Opt::flag("o", "only-matching", "print only the matching parts, one to a line"),
            Opt::flag("q", "quiet|silent", "print nothing, and stop at the first selected line"),
            Opt::flag("s", "no-messages", "say nothing of files that cannot be read"),
            Opt::flag("n", "line-number", "print line numbers"),
            Opt::flag("b", "byte-offset", "print byte offsets"),
            Opt::flag("H", "with-filename", "always print file names"),
            Opt::flag("h", "no-filename", "never print file names"),
            Opt::value("", "label", "NAME", "call standard input NAME"),
            Opt::flag("T", "initial-tab", "align the lines with a tab"),
            Opt::flag("Z", "null", "put NUL after file names"),
            Opt::value("A", "after-context", "NUM", "also print NUM lines after"),
            Opt::value("B", "before-context", "NUM", "also print NUM lines before"),
            Opt::value("C", "context", "NUM", "also print NUM lines around; same as -NUM"),
            Opt::value("", "group-separator", "TEXT", "put TEXT between groups of context, not --"),
            Opt::flag("", "no-group-separator", "put nothing between them"),
            Opt::optional("", "color|colour", "WHEN", "highlight as GREP_COLORS says: always, never or auto"),
            Opt::flag("", "line-buffered", "write each line at once"),
            Opt::flag("r", "recursive", "search directories, following only links that are operands"),
            Opt::flag("R", "dereference-recursive", "search directories, following all links"),
            Opt::value("", "include", "GLOB", "search only files whose names match"),
            Opt::value("", "exclude", "GLOB", "skip files whose names match"),
            Opt::value("", "exclude-from", "FILE", "skip files that match a glob in FILE"),
            Opt::value("", "exclude-dir", "GLOB", "skip directories whose names match"),
            Opt::value("d", "directories", "ACTION", "read, recurse or skip"),
            Opt::value("D", "devices", "ACTION", "read or skip devices and pipes"),
            Opt::value("", "binary-files", "TYPE", "binary (only report a match), text or without-match"),
            Opt::flag("a", "text", "same as --binary-files=text"),
            Opt::flag("I", "", "same as --binary-files=without-match"),
            Opt::flag("U", "binary", "no effect, as on any Unix"),
            Opt::flag("V", "", "print the version"),
            Opt::flag("0123456789", "", ""),
        ])
        .details("The status is 0 if a line was selected, 1 if none was, and 2 after an error.")
        .differences(&[
            "-r visits names in sorted order.",
            "A range such as [一-龥] goes by code points, where C.UTF-8 refuses it.",
            "A stray * or + at the start of an extended pattern is skipped without a warning.",
            "-P has no callouts and no verbs but (*FAIL) and (*SKIP)(*FAIL), and never backtracks into (?R) or (?1).",
            "A pattern with backreferences or lookaround that backtracks too much is an error.",
        ]);

fn run(process: &mut Process) -> Outcome {
    let (settings, operands) = Settings::from_args(process)?;
    if settings.selects_nothing && settings.report != settings::Report::NamesWithout {
        return Ok(1);
    }
    Walk::new(process, &settings).run(&operands)
}
