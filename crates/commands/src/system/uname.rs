//! The machine that the sandbox claims to be, on every host: `uname`, `arch` and `nproc`.

use bstr::ByteSlice;
use sunaba_process::{Command, Opt, Outcome, PROCESSORS, Process};

use super::HOST_NAME;
use crate::report::at_most;

const MACHINE: &str = "x86_64";

const FACTS: [(&str, &str); 8] = [
    ("kernel-name", "Linux"),
    ("nodename", HOST_NAME),
    ("kernel-release", sunaba_process::KERNEL_RELEASE),
    ("kernel-version", "#1 SMP sunaba"),
    ("machine", MACHINE),
    ("processor", "unknown"),
    ("hardware-platform", "unknown"),
    ("operating-system", "GNU/Linux"),
];

pub(super) const COMMAND: Command = Command::new("uname", "Describe the system.", "[OPTION]...", run)
    .options(&[
        Opt::flag("a", "all", "print all that is known"),
        Opt::flag("s", "kernel-name", "print the kernel's name (the default)"),
        Opt::flag("n", "nodename", "print the host name"),
        Opt::flag("r", "kernel-release", "print the kernel's release"),
        Opt::flag("v", "kernel-version", "print the kernel's version"),
        Opt::flag("m", "machine", "print the architecture"),
        Opt::flag("p", "processor", "print the processor"),
        Opt::flag("i", "hardware-platform", "print the platform"),
        Opt::flag("o", "operating-system", "print the operating system"),
    ])
    .differences(&["The answer is Linux on x86_64, whatever the host is."]);

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    at_most(0, &args.operands)?;
    let is_wanted = |fact: &&(&str, &str)| if args.has("all") { fact.1 != "unknown" } else { args.has(fact.0) };
    let facts: Vec<_> = FACTS.iter().filter(is_wanted).map(|fact| fact.1).collect();
    writeln!(process.stdout(), "{}", if facts.is_empty() { FACTS[0].1.into() } else { facts.join(" ") }).map(|()| 0)
}

pub(super) const ARCH: Command = Command::new("arch", "Print the architecture.", "", |process| {
    at_most(0, &process.parse_args()?.operands)?;
    writeln!(process.stdout(), "{MACHINE}").map(|()| 0)
});

pub(super) const NPROC: Command =
    Command::new("nproc", "Print how many jobs are worth running at once.", "[OPTION]...", nproc)
        .options(&[
            Opt::flag("", "all", "ignore OMP_NUM_THREADS"),
            Opt::value("", "ignore", "N", "leave N processors out"),
        ])
        .differences(&["The answer is 4, whatever the host has."]);

fn nproc(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    at_most(0, &args.operands)?;
    let variable = |name| {
        process
            .env
            .get(name)?
            .to_str()
            .ok()?
            .split(',')
            .next()?
            .trim()
            .parse()
            .ok()
            .filter(|&count| count > 0 && !args.has("all"))
    };
    let count = variable("OMP_NUM_THREADS").unwrap_or(PROCESSORS).min(variable("OMP_THREAD_LIMIT").unwrap_or(u64::MAX));
    let ignored = args.last("ignore").map_or(Ok(0), |option| option.parse("number"))?;
    writeln!(process.stdout(), "{}", count.saturating_sub(ignored).max(1)).map(|()| 0)
}
