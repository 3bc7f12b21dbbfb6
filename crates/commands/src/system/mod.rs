//! Commands that describe the sandbox, never the host, and those that run another command.

use sunaba_process::{Command, Errno, Process};
use sunaba_text::quote;

mod env;
mod facts;
mod flock;
mod getent;
mod getopt;
mod identity;
mod killall;
mod nc;
mod nice;
mod nohup;
mod pager;
mod pgrep;
mod printenv;
mod ps;
mod setsid;
mod sleep;
mod stdbuf;
mod time;
mod timeout;
mod uname;
mod uptime;
mod uuidgen;
mod which;

pub(crate) use identity::{HOST_NAME, USER_NAME, parse_id};

pub(crate) static COMMANDS: &[Command] = &[
    env::COMMAND,
    facts::FREE,
    facts::GETCONF,
    facts::LOCALE,
    flock::COMMAND,
    getent::COMMAND,
    getopt::COMMAND,
    identity::GROUPS,
    identity::HOSTNAME,
    identity::ID,
    identity::HOSTID,
    identity::USERS,
    identity::WHO,
    identity::WHOAMI,
    identity::WHOAMI.alias("logname", "Print the user's login name."),
    killall::COMMAND,
    killall::PIDOF,
    nc::COMMAND,
    nice::COMMAND,
    nohup::COMMAND,
    pager::CLEAR,
    pager::LESS,
    pager::MORE,
    pager::TTY,
    pgrep::COMMAND,
    pgrep::PKILL,
    printenv::COMMAND,
    ps::COMMAND,
    setsid::COMMAND,
    sleep::COMMAND,
    stdbuf::COMMAND,
    time::COMMAND,
    timeout::COMMAND,
    uname::ARCH,
    uname::COMMAND,
    uname::NPROC,
    uptime::COMMAND,
    uuidgen::COMMAND,
    which::COMMAND,
];

/// The status of a command that runs another, when the fault is its own.
const OWN_FAILURE: u8 = 125;

/// Turns the process into a program. If that cannot start, says so after `preamble` and gives 127 or 126.
pub(crate) fn become_program(process: &mut Process, args: Vec<Vec<u8>>, preamble: &str) -> u8 {
    let name = args.first().cloned().unwrap_or_default();
    process.exec(args).unwrap_or_else(|errno| {
        // This may be a child's own thread.
        let quoted = quote::in_locale(process.is_byte_locale(), || quote::curly(&name));
        process.warn(format_args!("{preamble}{quoted}: {errno}"));
        if errno == Errno::ENOENT && process.name() == b"env" && name.iter().any(u8::is_ascii_whitespace) {
            process.warn("use -[v]S to pass options in shebang lines");
        }
        if let Some(hint) = process.absence_hint(&name) {
            process.warn(hint);
        }
        if errno == Errno::ENOENT { 127 } else { 126 }
    })
}

const FAILED_TO_RUN: &str = "failed to run command ";

fn owned(words: &[&[u8]]) -> Vec<Vec<u8>> {
    words.iter().map(|word| word.to_vec()).collect()
}
