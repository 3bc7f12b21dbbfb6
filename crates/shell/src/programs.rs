//! The programs in `/usr/bin`: the shell, and the builtins that Linux also has as programs.

use sunaba_process::{Command, Outcome, Process};

use crate::shell::{Shell, State};
use crate::string::Str;
use crate::{builtins, invocation};

pub(crate) const BASH: Command = Command::new(
    "bash",
    "Run commands in the bash 5.2 language.",
    "[OPTION]... [FILE [ARGUMENT]...]\n[OPTION]... -c SCRIPT [NAME [ARGUMENT]...]",
    invocation::main,
)
.details(
    "With no FILE, or with -s, commands are read from standard input.\n\
     Options: those of `set` (such as -e, -u, -x, -o pipefail), -O SHOPT_OPTION, -i, -l, --login, --posix,\n\
     --verbose, --norc, --noprofile and --rcfile FILE. `help` lists the builtins.",
)
.differences(&[
    "There is no terminal: no line editing, history expansion or suspending of jobs.",
    "/dev/tcp and /dev/udp reach only the sandbox's own ports. The restricted mode (-r) is refused.",
    "`time` and `times` show zero CPU time, and `ulimit` records limits without enforcing them.",
])
.verbatim();

const TEST_DETAILS: &str = "Files: -e exists, -f regular, -d directory, -L link, -p FIFO, -s not empty, -r -w -x permitted, A -nt B, A -ot B, A -ef B.\n\
     Strings: -z empty, -n not empty, A = B, A != B. Integers: -eq -ne -lt -le -gt -ge.\n\
     Combine with !, -a, -o and ( ).";

/// `bash`, `sh`, and the program forms of builtins.
pub static COMMANDS: &[Command] = &[
    BASH,
    BASH.alias("sh", "Run commands as bash does in its POSIX mode."),
    Command::new("echo", "Print the arguments and a newline.", "[-neE] [STRING]...", |process| {
        standalone(process, b"echo")
    })
    .details("-n omits the newline. -e replaces backslash escapes such as \\n, \\t, \\0NNN and \\xHH; -E does not."),
    Command::new("printf", "Print the arguments as FORMAT says.", "FORMAT [ARGUMENT]...", |process| {
        standalone(process, b"printf")
    })
    .details(
        "FORMAT is as in C, and is reused until the arguments run out. %b replaces escapes; %q quotes for the shell.",
    ),
    Command::new("test", "Exit with the truth of an expression.", "EXPRESSION", |process| standalone(process, b"test"))
        .details(TEST_DETAILS)
        .verbatim(),
    Command::new("[", "Exit with the truth of an expression.", "EXPRESSION ]", |process| standalone(process, b"["))
        .details(TEST_DETAILS),
    Command::new("true", "Succeed.", "", |_| Ok(0)),
    Command::new("false", "Fail.", "", |_| Ok(1)),
    Command::new("pwd", "Print the working directory.", "[-L | -P]", |process| standalone(process, b"pwd"))
        .details("-L (--logical) keeps the symbolic links in $PWD. -P (--physical), the default, resolves them."),
    Command::new(
        "kill",
        "Send a signal to processes of this sandbox.",
        "[-s SIGNAL | -SIGNAL] PID...\n-l [SIGNAL]",
        |process| standalone(process, b"kill"),
    ),
];

fn standalone(process: &mut Process, builtin: &[u8]) -> Outcome {
    let args: Vec<Str> = process.args().iter().map(|arg| Str::new(arg)).collect();
    let mut shell = Shell::new(process, State { name: args[0].clone(), ..State::default() });
    shell.initialise();
    shell.running.standalone = true;
    let result = builtins::find(builtin).map_or(Ok(127), |builtin| shell.call_builtin(builtin, &args[1..]));
    Ok(shell.final_status(result) as u8)
}
