//! The command line, and `MAKEFLAGS`, which carries it to sub-makes.

use bstr::ByteSlice;
use sunaba_process::{Arg, Failure, Given, Opt, Parser, Process};

use crate::make::{Result, Text};
use crate::read::split_assignment;
use crate::words::is_space;

pub const OPTIONS: &[Opt] = &[
    Opt::flag("bm", "", ""),
    Opt::flag("B", "always-make", "remake every target"),
    Opt::value("C", "directory", "DIR", "change to DIR first"),
    Opt::flag("d", "", ""),
    Opt::optional("", "debug", "FLAGS", ""),
    Opt::flag("e", "environment-overrides", "let the environment win over the makefile"),
    Opt::value("E", "eval", "TEXT", "read TEXT as a makefile first"),
    Opt::value("f", "file|makefile", "FILE", "read FILE as the makefile"),
    Opt::flag("i", "ignore-errors", "ignore the failures of recipes"),
    Opt::value("I", "include-dir", "DIR", "look for included makefiles in DIR too"),
    Opt::optional("j", "jobs", "N", "run N recipes at once"),
    Opt::flag("k", "keep-going", "go on with other targets after a failure"),
    Opt::optional("l", "load-average|max-load", "N", "does nothing: the sandbox has no load average"),
    Opt::flag("L", "check-symlink-times", ""),
    Opt::flag("n", "just-print|dry-run|recon", "print the recipes without running them"),
    Opt::value("o", "old-file|assume-old", "FILE", "take FILE as very old, and do not remake it"),
    Opt::optional("O", "output-sync", "TYPE", "keep each target's output together, by running one at a time"),
    Opt::flag("p", "print-data-base", "print the variables and rules"),
    Opt::flag("q", "question", "run nothing; exit with 1 if anything is out of date"),
    Opt::flag("r", "no-builtin-rules", "use no built-in rules"),
    Opt::flag("R", "no-builtin-variables", "define no built-in variables"),
    Opt::flag("s", "silent|quiet", "do not echo recipes"),
    Opt::flag("", "no-silent", "echo recipes"),
    Opt::flag("S", "no-keep-going|stop", "undo -k"),
    Opt::flag("t", "touch", "touch targets instead of remaking them"),
    Opt::flag("", "trace", "say why each target is remade"),
    Opt::flag("v", "", "print the version"),
    Opt::flag("w", "print-directory", "print the directory"),
    Opt::flag("", "no-print-directory", "do not, even in a sub-make"),
    Opt::value("W", "what-if|new-file|assume-new", "FILE", "take FILE as just changed"),
    Opt::flag("", "warn-undefined-variables", "warn when an undefined variable is used"),
];

#[derive(Clone, Default)]
pub struct Settings {
    pub always_make: bool,
    pub environment_overrides: bool,
    pub ignore_errors: bool,
    pub keep_going: bool,
    pub just_print: bool,
    pub print_data_base: bool,
    pub question: bool,
    /// The answer to `question`.
    pub found_stale: bool,
    pub no_builtin_rules: bool,
    pub no_builtin_variables: bool,
    pub silent: bool,
    pub touch: bool,
    pub trace: bool,
    pub warn_undefined: bool,
    pub print_directory: Option<bool>,
    pub jobs: usize,
    /// The values of `-l` and `-O`, for `MAKEFLAGS`.
    load: Option<f64>,
    output_sync: Option<Text>,
    pub folders: Vec<Text>,
    pub include_folders: Vec<Text>,
    pub makefiles: Vec<Text>,
    pub evaluations: Vec<Text>,
    pub old_files: Vec<Text>,
    pub new_files: Vec<Text>,
    pub assignments: Vec<Text>,
    pub goals: Vec<Text>,
}

/// A word for a recursive variable whose value a sub-make expands and then splits.
pub fn quote(word: &[u8]) -> Text {
    escape(word).replace("$", "$$$$")
}

fn escape(word: &[u8]) -> Text {
    word.iter()
        .flat_map(|byte| (is_space(byte) || *byte == b'\\').then_some(b'\\').into_iter().chain([*byte]))
        .collect()
}

/// The arguments that a value of `MAKEFLAGS` stands for.
fn unescape(flags: &[u8]) -> Vec<Text> {
    let (mut arguments, mut bytes) = (vec![Text::new()], flags.iter());
    while let Some(byte) = bytes.next() {
        match arguments.last_mut() {
            Some(argument) if *byte == b'\\' => argument.extend(bytes.next()),
            Some(argument) if !is_space(byte) => argument.push(*byte),
            _ => arguments.push(Text::new()),
        }
    }
    // A jobserver belongs to a make outside the sandbox.
    arguments.retain(|argument| !argument.is_empty() && !argument.starts_with(b"--jobserver"));
    if let Some(letters) = arguments.first_mut().filter(|first| !first.starts_with(b"-") && !first.contains(&b'=')) {
        letters.insert(0, b'-');
    }
    arguments
}

impl Settings {
    pub fn new(process: &Process) -> Result<Self> {
        let mut settings = Self { jobs: 1, ..Self::default() };
        for name in ["GNUMAKEFLAGS", "MAKEFLAGS"] {
            settings.read_flags(process, &process.env.get(name).unwrap_or_default().replace("$$", "$"))?;
        }
        settings.read(process, &process.args()[1..], false)?;
        Ok(settings)
    }

    pub fn read_flags(&mut self, process: &Process, flags: &[u8]) -> Result<()> {
        // A makefile appends its flags after the assignments, so `--` ends nothing here.
        let arguments = Vec::from_iter(unescape(flags).into_iter().filter(|argument| argument != b"--"));
        self.read(process, &arguments, true)
    }

    fn read(&mut self, process: &Process, arguments: &[Text], may_be_known: bool) -> Result<()> {
        let mut parser = Parser::new(process, OPTIONS, arguments);
        while let Some(argument) = parser.next_arg()? {
            match argument {
                Arg::Operand(word) if split_assignment(word).is_none() => self.goals.push(word.to_vec()),
                Arg::Operand(word) if may_be_known && self.assignments.iter().any(|other| other == word) => {}
                Arg::Operand(word) => self.assignments.push(word.to_vec()),
                Arg::Option(mut option) => {
                    let is_number = |word: &[u8]| {
                        word.first().is_some_and(u8::is_ascii_digit) && word.find_not_byteset("0123456789.").is_none()
                    };
                    if matches!(option.name, "jobs" | "load-average")
                        && option.value.is_none()
                        && parser.peek_raw().is_some_and(is_number)
                    {
                        option.value = parser.next_raw();
                    }
                    self.take(process, &option)?;
                }
            }
        }
        self.no_builtin_rules |= self.no_builtin_variables;
        Ok(())
    }

    fn take(&mut self, process: &Process, option: &Given<'_>) -> Result<()> {
        let value = option.bytes().to_vec();
        match option.name {
            "bm" => {}
            "load-average" => self.load = option.parse("load").ok(),
            "always-make" => self.always_make = true,
            "directory" => self.folders.push(value),
            "environment-overrides" => self.environment_overrides = true,
            "eval" => self.evaluations.push(value),
            "file" => self.makefiles.push(value),
            "ignore-errors" => self.ignore_errors = true,
            "include-dir" if self.include_folders.contains(&value) => {}
            "include-dir" => self.include_folders.push(value),
            "jobs" if option.value.is_none() => self.jobs = usize::MAX,
            "jobs" => {
                let jobs = option.parse("number").ok().filter(|&jobs| jobs > 0);
                self.jobs =
                    jobs.ok_or_else(|| Failure::usage("the '-j' option requires a positive integer argument"))?;
            }
            "keep-going" | "no-keep-going" => self.keep_going = option.name == "keep-going",
            "just-print" => self.just_print = true,
            "old-file" => self.old_files.push(value),
            "output-sync" => self.output_sync = Some(option.value.unwrap_or(b"target").to_vec()),
            "print-data-base" => self.print_data_base = true,
            "question" => self.question = true,
            "no-builtin-rules" => self.no_builtin_rules = true,
            "no-builtin-variables" => self.no_builtin_variables = true,
            "silent" | "no-silent" => self.silent = option.name == "silent",
            "touch" => self.touch = true,
            "trace" => self.trace = true,
            "v" => return Err(process.answer("version")),
            "print-directory" => self.print_directory = self.print_directory.or(Some(true)),
            "no-print-directory" => self.print_directory = Some(false),
            "what-if" => self.new_files.push(value),
            "warn-undefined-variables" => self.warn_undefined = true,
            _ => return Err(option.unsupported()),
        }
        Ok(())
    }

    pub fn syncs_output(&self) -> bool {
        self.output_sync.as_ref().is_some_and(|kind| kind != b"none")
    }

    /// The options as `MAKEFLAGS` spells them: letters first, and no dash before those.
    pub fn flags(&self) -> Text {
        let letters = [
            (b'B', self.always_make),
            (b'e', self.environment_overrides),
            (b'i', self.ignore_errors),
            (b'k', self.keep_going),
            (b'n', self.just_print),
            (b'p', self.print_data_base),
            (b'q', self.question),
            (b'r', self.no_builtin_rules),
            (b'R', self.no_builtin_variables),
            (b's', self.silent),
            (b't', self.touch),
            (b'w', self.print_directory == Some(true)),
        ];
        let mut words = vec![Text::from_iter(letters.into_iter().filter(|flag| flag.1).map(|flag| flag.0))];
        words.extend(self.include_folders.iter().map(|folder| [&b"-I"[..], &escape(folder)].concat()));
        words.extend(match self.jobs {
            1 => None,
            usize::MAX => Some("-j".into()),
            jobs => Some(format!("-j{jobs}").into()),
        });
        words.extend(self.load.map(|load| format!("-l{load}").into()));
        words.extend(self.output_sync.iter().map(|kind| [&b"-O"[..], &escape(kind)].concat()));
        let long = [
            ("--trace", self.trace),
            ("--no-print-directory", self.print_directory == Some(false)),
            ("--warn-undefined-variables", self.warn_undefined),
        ];
        words.extend(long.into_iter().filter(|flag| flag.1).map(|flag| flag.0.into()));
        words.join(&b' ')
    }

    /// Each `--eval` after a space.
    pub fn evaluation_flags(&self) -> Text {
        let flag = |text: &Text| [&b" --eval="[..], &quote(text)].concat();
        self.evaluations.iter().flat_map(flag).collect()
    }
}
