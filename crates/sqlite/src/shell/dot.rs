//! The table of dot commands, and how their arguments are read.

use bstr::ByteSlice;
use sunaba_process::{Failure, Outcome};

use super::{Shell, dump, files, import, schema, settings};
use crate::output::Problem;

pub type Words<'a> = &'a [Vec<u8>];
pub type Done = Result<(), Problem>;

struct DotCommand {
    name: &'static str,
    /// How much of the name has to be typed.
    shortest: usize,
    usage: &'static str,
    /// The least and the most arguments.
    arity: (usize, usize),
    help: &'static str,
    run: fn(&mut Shell<'_>, Words<'_>) -> Done,
}

const ANY: usize = usize::MAX;

macro_rules! dot_commands {
    ($($name:literal $shortest:literal $usage:literal $arity:expr, $help:literal, $run:expr;)*) => {
        &[$(DotCommand { name: $name, shortest: $shortest, usage: $usage, arity: $arity, help: $help, run: $run },)*]
    };
}

static COMMANDS: &[DotCommand] = dot_commands! {
    "backup" 3 "?DB? FILE" (1, 2), "Copy the database to FILE", files::backup;
    "bail" 3 "on|off" (1, 1), "Stop at the first error", |shell, words| switch(shell, words, |s| &mut s.switches.bail);
    "binary" 3 "on|off" (1, 1), "Accepted: output is always binary", |_, _| Ok(());
    "cd" 2 "DIRECTORY" (1, 1), "Change the working directory", files::change_directory;
    "changes" 3 "on|off" (1, 1), "Count the rows that SQL changes",
        |shell, words| switch(shell, words, |s| &mut s.switches.changes);
    "clone" 2 "FILE" (1, 1), "Copy the database to a new FILE", files::clone;
    "databases" 2 "" (0, 0), "List the attached databases", schema::databases;
    "dump" 1 "?--data-only? ?--newlines? ?--nosys? ?--preserve-rowids? ?PATTERN?..." (0, ANY),
        "Print the database as SQL", dump::run;
    "echo" 1 "on|off" (1, 1), "Print each input", |shell, words| switch(shell, words, |s| &mut s.switches.echo);
    "eqp" 2 "on|off" (1, 1), "Show each query's plan", |shell, words| switch(shell, words, |s| &mut s.switches.plans);
    "exit" 2 "?CODE?" (0, 1), "End with status CODE", exit;
    "explain" 3 "?on|off|auto?" (0, 1), "Give EXPLAIN its own layout", settings::explain;
    "fullschema" 2 "?--indent?" (0, 1), "Print the schema and its statistics", schema::full;
    "headers" 1 "on|off" (1, 1), "Show column names", settings::headers;
    "help" 3 "?PATTERN?" (0, ANY), "List the dot commands", help;
    "import" 1 "?--csv? ?--ascii? ?--skip N? ?--schema S? ?-v? FILE TABLE" (2, ANY),
        "Load FILE or |COMMAND into TABLE, which a header row creates", import::run;
    "indexes" 2 "?TABLE?" (0, 1), "List indexes", schema::indexes;
    "indices" 4 "?TABLE?" (0, 1), "The same as .indexes", schema::indexes;
    "mode" 1 "?MODE? ?TABLE? ?--wrap N? ?--wordwrap on|off? ?--ww? ?--quote? ?--noquote?" (0, ANY),
        "Choose the output mode", settings::mode;
    "nullvalue" 1 "STRING" (1, 1), "Print NULL as STRING", settings::null;
    "open" 2 "?--new? ?--readonly? ?FILE?" (0, 3), "Use another database", files::open;
    "output" 1 "?--bom? ?FILE?" (0, ANY), "Send results to FILE or |COMMAND",
        |shell, words| shell.redirect(words, None);
    "once" 2 "?--bom? FILE" (0, ANY), "As .output, for the next command", |shell, words| shell.redirect(words, Some(2));
    "parameter" 3 "init|list|clear|set NAME VALUE|unset NAME" (1, 3), "Set SQL parameters", settings::parameter;
    "print" 3 "STRING..." (0, ANY), "Print text", |shell, words| shell.say(words.join(&b' '));
    "prompt" 4 "MAIN CONTINUE" (0, 2), "Accepted: there are no prompts", |_, _| Ok(());
    "quit" 1 "" (0, ANY), "End", |shell, _| exit(shell, &[]);
    "read" 3 "FILE" (1, 1), "Run the commands in FILE or |COMMAND", |shell, words| shell.read(&words[0]);
    "restore" 3 "?DB? FILE" (1, 2), "Replace the database with a copy of FILE", files::restore;
    "save" 3 "?DB? FILE" (1, 2), "The same as .backup", files::backup;
    "schema" 1 "?--indent? ?--nosys? ?PATTERN?" (0, 3), "Print CREATE statements", schema::statements;
    "separator" 2 "COL ?ROW?" (1, 2), "Set the separators", settings::separator;
    "shell" 2 "COMMAND..." (1, ANY), "Run a shell command", files::shell;
    "show" 3 "" (0, 0), "Print the settings", settings::show;
    "system" 2 "COMMAND..." (1, ANY), "The same as .shell", files::shell;
    "tables" 2 "?PATTERN?" (0, 1), "List tables and views", schema::tables;
    "timeout" 5 "MS" (0, 1), "Wait this long for a locked database", settings::timeout;
    "timer" 5 "on|off" (1, 1), "Time each statement", |shell, words| switch(shell, words, |s| &mut s.switches.timer);
    "version" 1 "" (0, 0), "Print SQLite's version", |shell, _| shell.say(format!("SQLite {}", shell.engine.version()));
    "width" 1 "NUM..." (0, ANY), "Set column widths; negative aligns right", settings::width;
};

/// What the real shell has and this one does not.
const ABSENT: &str = "archive auth check connection dbconfig dbinfo excel expert filectrl imposter limit lint load log \
    nonce progress recover scanstats selftest session sha3sum stats testcase testctrl trace vfsinfo vfslist vfsname";

pub fn refuse<T>(message: impl std::fmt::Display) -> Result<T, Problem> {
    Err(Problem::Command(message.to_string()))
}

/// The name of an option, which may have one dash or two.
pub fn option(word: &[u8]) -> Option<&[u8]> {
    word.strip_prefix(b"--").or(word.strip_prefix(b"-"))
}

/// The number that `word` starts with, or 0.
pub fn integer(word: &[u8]) -> i64 {
    let length = word.iter().enumerate().take_while(|(at, byte)| byte.is_ascii_digit() || *at == 0).count();
    word[..length].to_str().ok().and_then(|digits| digits.parse().ok()).unwrap_or(0)
}

pub fn boolean(shell: &Shell<'_>, word: &[u8]) -> bool {
    match &word.to_ascii_lowercase()[..] {
        b"on" | b"yes" => true,
        b"off" | b"no" => false,
        [b'0'..=b'9', ..] => integer(word) != 0,
        _ => {
            shell.complain(format!("ERROR: Not a boolean value: \"{}\". Assuming \"no\".", word.as_bstr()));
            false
        }
    }
}

fn switch<'p>(shell: &mut Shell<'p>, words: Words<'_>, field: for<'a> fn(&'a mut Shell<'p>) -> &'a mut bool) -> Done {
    *field(shell) = boolean(shell, &words[0]);
    Ok(())
}

fn exit(_: &mut Shell<'_>, words: Words<'_>) -> Done {
    Err(Failure::Exit(words.first().map_or(0, |word| integer(word) as u8)).into())
}

fn help(shell: &mut Shell<'_>, words: Words<'_>) -> Done {
    let wanted =
        words.iter().find(|word| option(word).is_none()).map_or(&[][..], |word| word.trim_start_with(|c| c == '.'));
    let mut commands = COMMANDS.iter().filter(|command| command.name.as_bytes().starts_with(wanted));
    commands
        .try_for_each(|command| shell.say(format!(".{:23} {}", [command.name, command.usage].join(" "), command.help)))
}

fn unescape(mut text: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    loop {
        let digits = text.iter().skip(1).take(3).take_while(|byte| matches!(byte, b'0'..=b'7')).count();
        let (byte, length) = match text {
            [] => return out,
            [b'\\', rest @ ..] if digits > 0 => {
                (rest[..digits].iter().fold(0u8, |value, digit| value.wrapping_mul(8) + (digit - b'0')), 1 + digits)
            }
            [b'\\', letter, ..] => (b"abtnvfr".find_byte(*letter).map_or(*letter, |at| at as u8 + 7), 2),
            [byte, ..] => (*byte, 1),
        };
        out.push(byte);
        text = &text[length..];
    }
}

/// Splits at blanks. Backslashes are special except in single quotes.
fn split(mut line: &[u8]) -> Vec<Vec<u8>> {
    let mut words = Vec::new();
    loop {
        line = line.trim_ascii_start();
        let Some(&first) = line.first() else { return words };
        let quoted = matches!(first, b'\'' | b'"');
        let (start, mut end) = (usize::from(quoted), usize::from(quoted));
        while line.get(end).is_some_and(|&byte| if quoted { byte != first } else { !byte.is_ascii_whitespace() }) {
            end += if first == b'"' && line[end] == b'\\' && end + 1 < line.len() { 2 } else { 1 };
        }
        words.push(if first == b'\'' { line[start..end].to_vec() } else { unescape(&line[start..end]) });
        line = line.get(end + 1..).unwrap_or_default();
    }
}

impl Shell<'_> {
    pub(super) fn run_dot_command(&mut self, line: &[u8]) -> Outcome {
        let words = split(&line[1..]);
        let Some((name, arguments)) = words.split_first() else { return Ok(0) };
        let result = match COMMANDS.iter().find(|c| name.len() >= c.shortest && c.name.as_bytes().starts_with(name)) {
            Some(command) if (command.arity.0..=command.arity.1).contains(&arguments.len()) => {
                (command.run)(self, arguments)
            }
            Some(command) => refuse(format!("Usage: .{} {}", command.name, command.usage).trim_end()),
            None if ABSENT.split(' ').any(|absent| absent.as_bytes() == name) => {
                refuse(format_args!("Error: .{} is not supported in this sandbox", name.as_bstr()))
            }
            None => refuse(format_args!(
                "Error: unknown command or invalid arguments:  \"{}\". Enter \".help\" for help",
                name.as_bstr()
            )),
        };
        let status = self.settle(result)?;
        self.use_up_redirection()?;
        Ok(status)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::quote;

    #[test]
    fn quoted_words_come_back_whole() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..2000 {
            let mut word =
                || (0..random.usize(..6)).map(|_| b"a7 \\\"'\t\n\xff"[random.usize(..9)]).collect::<Vec<_>>();
            let words = [word(), word()];
            assert_eq!(split(&words.each_ref().map(|word| quote::c_string(word)).join(&b' ')), words);
            assert!(split(&words.concat()).len() <= words.concat().len());
        }
    }
}
