//! `help`, `--help` and usage lines.

use sunaba_text::glob;

use super::table::{BUILTINS, find};
use crate::shell::{Flow, Run, Shell};
use crate::string::Str;
use crate::vars::VERSION;

/// The name, usage and help of each compound command.
const KEYWORDS: [(&str, &str, &str); 12] = [
    ("(( ... ))", "(( expression ))", "Evaluate arithmetic, and fail if the value is 0."),
    (
        "[[ ... ]]",
        "[[ expression ]]",
        "Test without splitting words.\nAs `test`, with && and ||, == for patterns and =~ for regular expressions.",
    ),
    (
        "case",
        "case WORD in [PATTERN [| PATTERN]...) COMMANDS ;;]... esac",
        "Run the commands of the first pattern that matches.",
    ),
    (
        "coproc",
        "coproc [NAME] command [redirections]",
        "Run a command in the background, with pipes to it in an array.",
    ),
    ("for", "for NAME [in WORDS ... ] ; do COMMANDS; done", "Run commands once for each word."),
    ("for ((", "for (( exp1; exp2; exp3 )); do COMMANDS; done", "Loop as C's `for` does."),
    ("function", "function name { COMMANDS ; } or name () { COMMANDS ; }", "Define a function."),
    (
        "if",
        "if COMMANDS; then COMMANDS; [ elif COMMANDS; then COMMANDS; ]... [ else COMMANDS; ] fi",
        "Run the branch whose test succeeds.",
    ),
    ("select", "select NAME [in WORDS ... ;] do COMMANDS; done", "Show a menu, and run commands for each choice read."),
    ("time", "time [-p] pipeline", "Report how long a pipeline takes."),
    ("until", "until COMMANDS; do COMMANDS-2; done", "Loop until a test succeeds."),
    ("while", "while COMMANDS; do COMMANDS-2; done", "Loop while a test succeeds."),
];

pub fn topics() -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    BUILTINS.iter().map(|builtin| (builtin.name, builtin.usage, builtin.help)).chain(KEYWORDS)
}

fn full_help(name: &str, usage: &str, help: &str) -> String {
    format!("{name}: {usage}\n    {}", help.replacen('\n', "\n\n", 1).replace('\n', "\n    "))
}

pub fn help(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let (flags, patterns) = shell.flags(args, "dms")?;
    if patterns.is_empty() {
        let head = format!(
            "GNU bash, version {VERSION}, as sunaba implements it\nThese commands are built in. `help NAME` says more.\n"
        );
        return shell.print_lines(std::iter::once(head).chain(topics().map(|(_, usage, _)| format!(" {usage}"))));
    }
    let mut lines = Vec::new();
    for pattern in patterns {
        let exact = topics().any(|(name, ..)| glob::matches(pattern, name.as_bytes(), Default::default()));
        let wanted = glob::Glob::new(&Str::concat(&[pattern, if exact { b"" } else { b"*" }]), Default::default());
        lines.extend(topics().filter(|(name, ..)| wanted.is_match(name.as_bytes())).map(|(name, usage, help)| {
            match flags.last_of(b"ds") {
                Some(b'd') => format!("{name} - {}", help.lines().next().unwrap_or_default()),
                Some(_) => format!("{name}: {usage}"),
                None => full_help(name, usage, help),
            }
        }));
    }
    if lines.is_empty() {
        return Err(shell.fail(format_args!("no help topics match `{}'.  Try `help help'.", patterns[0])));
    }
    shell.print_lines(lines)
}

impl Shell<'_> {
    /// Ends the builtin with its usage and status 2.
    pub(super) fn usage(&mut self) -> Flow {
        let text = match find(self.builtin.as_bytes()) {
            Some(builtin) if !self.running.standalone => format!("{}: usage: {}\n", builtin.name, builtin.usage),
            _ => format!("Try '{} --help' for more information.\n", self.name),
        };
        self.print_error(text.as_bytes());
        Flow::Status(if self.running.standalone { 1 } else { 2 })
    }

    pub(super) fn show_own_help(&mut self) -> Flow {
        let text = find(self.builtin.as_bytes()).map(|builtin| full_help(builtin.name, builtin.usage, builtin.help));
        self.print_lines(text).err().unwrap_or(Flow::Status(2))
    }
}
