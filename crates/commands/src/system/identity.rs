//! Who and where we are: `whoami`, `id`, `groups` and `hostname`.

use sunaba_process::{Command, Failure, Opt, Outcome, Process};
pub(crate) use sunaba_process::{HOST_NAME, USER_NAME};
use sunaba_text::quote::curly;
use sunaba_vfs::USER_ID;

use crate::report::{at_most, for_each_operand};

/// The id of a user or group, given by name or number. `root` is known, though nothing is root's.
pub(crate) fn parse_id(name: &[u8]) -> Option<u32> {
    match str::from_utf8(name).ok()? {
        USER_NAME => Some(USER_ID),
        "root" => Some(0),
        number => number.parse().ok(),
    }
}

fn account(name: &[u8]) -> Result<(u32, &'static str), Failure> {
    match parse_id(name) {
        Some(USER_ID) => Ok((USER_ID, USER_NAME)),
        Some(0) => Ok((0, "root")),
        _ => Err(Failure::new(format_args!("{}: no such user", curly(name)))),
    }
}

pub(super) const WHOAMI: Command = Command::new("whoami", "Print the user's name.", "", |process| {
    at_most(0, &process.parse_args()?.operands)?;
    writeln!(process.stdout(), "{USER_NAME}").map(|()| 0)
});

pub(super) const HOSTID: Command = Command::new("hostid", "Print the machine's number.", "", |process| {
    at_most(0, &process.parse_args()?.operands)?;
    // As on any machine without /etc/hostid, it is made from the loopback address.
    writeln!(process.stdout(), "007f0100").map(|()| 0)
});

pub(super) const USERS: Command = Command::new("users", "List who is logged in, which is nobody.", "", |process| {
    at_most(0, &process.parse_args()?.operands).map(|()| 0)
});

pub(super) const WHO: Command = Command::new("who", "List who is logged in, which is nobody.", "[am i]", |process| {
    at_most(2, &process.parse_args()?.operands).map(|()| 0)
});

pub(super) const GROUPS: Command =
    Command::new("groups", "Print the groups that a user is in.", "[USER]...", |process| {
        match &process.parse_args()?.operands[..] {
            [] => writeln!(process.stdout(), "{USER_NAME}").map(|()| 0),
            users => for_each_operand(process, users, |user| writeln!(process.stdout(), "{0} : {0}", account(user)?.1)),
        }
    });

pub(super) const ID: Command = Command::new("id", "Print a user's ids and groups.", "[OPTION]... [USER]...", id)
    .options(&[
        Opt::flag("a", "", "does nothing"),
        Opt::flag("Z", "context", ""),
        Opt::flag("g", "group", "print only the group"),
        Opt::flag("G", "groups", "print only the groups"),
        Opt::flag("n", "name", "print a name, not a number"),
        Opt::flag("r", "real", "print the real id, which is the same"),
        Opt::flag("u", "user", "print only the user"),
        Opt::flag("z", "zero", "end with NUL"),
    ]);

fn id(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let choices = ["user", "group", "groups"].iter().filter(|name| args.has(name)).count();
    match choices {
        _ if args.has("context") => return Err(Failure::new("--context (-Z) works only on an SELinux-enabled kernel")),
        0 if args.has("name") || args.has("real") => {
            return Err(Failure::new("cannot print only names or real IDs in default format"));
        }
        0 if args.has("zero") => return Err(Failure::new("option --zero not permitted in default format")),
        2.. => return Err(Failure::new("cannot print \"only\" of more than one choice")),
        _ => {}
    }
    let own = [USER_NAME.as_bytes()];
    for_each_operand(process, if args.operands.is_empty() { &own } else { &args.operands }, |user| {
        let (id, name) = account(user)?;
        let text = match (choices, args.has("name")) {
            (0, _) => format!("uid={id}({name}) gid={id}({name}) groups={id}({name})"),
            (_, true) => name.into(),
            (_, false) => id.to_string(),
        };
        // A second NUL ends a user's list of groups.
        let text = if args.has("zero") && args.has("groups") && args.operands.len() > 1 { text + "\0" } else { text };
        process.stdout().write_line(text.as_bytes(), if args.has("zero") { 0 } else { b'\n' })
    })
}

pub(super) const HOSTNAME: Command = Command::new("hostname", "Print the sandbox's host name.", "[OPTION]", hostname)
    .options(&[
        Opt::flag("s", "short", "print the name up to its first dot"),
        Opt::flag("f", "fqdn|long", "print the whole name"),
        Opt::flag("A", "all-fqdns", "print the names of all addresses"),
        Opt::flag("a", "alias", "print the aliases, of which there are none"),
        Opt::flag("d", "domain", "print the domain, which is empty"),
        Opt::flag("i", "ip-address", "print the loopback address"),
        Opt::flag("I", "all-ip-addresses", "print the other addresses, of which there are none"),
    ]);

fn hostname(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    if !args.operands.is_empty() {
        return Err(Failure::new("you must be root to change the host name"));
    }
    let answer = match args.options.last().map(|option| option.name) {
        Some("ip-address") => "127.0.0.1",
        Some("alias" | "domain" | "all-ip-addresses") => "",
        _ => HOST_NAME,
    };
    writeln!(process.stdout(), "{answer}").map(|()| 0)
}
