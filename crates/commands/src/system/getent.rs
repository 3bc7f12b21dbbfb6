//! `getent`, over the sandbox's own files.

use bstr::ByteSlice;
use sunaba_process::{Command, Failure, Outcome, Process};

pub(super) const COMMAND: Command =
    Command::new("getent", "Print entries of the passwd, group or hosts database.", "DATABASE [KEY]...", run)
        .differences(&["Host names are looked up in /etc/hosts only."]);

fn run(process: &mut Process) -> Outcome {
    let (args, out) = (process.parse_args()?, process.stdout());
    let (database, keys) = args.operands.split_first().ok_or_else(|| Failure::usage("wrong number of arguments"))?;
    let is_hosts = match *database {
        b"passwd" | b"group" => false,
        b"hosts" => true,
        _ => return Err(Failure::usage(format_args!("Unknown database: {}", database.as_bstr()))),
    };
    let text = process.read_file(&[b"/etc/", *database].concat())?;
    let lines = Vec::from_iter(text.lines().filter(|line| !line.trim_ascii().is_empty() && !line.starts_with(b"#")));
    let has_key = |line: &[u8], key: &[u8]| match is_hosts {
        true => line.fields_with(char::is_whitespace).any(|field| field.eq_ignore_ascii_case(key)),
        false => line.split_str(":").take(3).step_by(2).any(|field| field == key),
    };
    let found = Vec::from_iter(keys.iter().filter_map(|key| lines.iter().copied().find(|line| has_key(line, key))));
    for line in if keys.is_empty() { &lines } else { &found } {
        match line.split_once_str("\t").filter(|_| is_hosts) {
            Some((address, names)) => writeln!(out, "{:15} {}", address.to_str_lossy(), names.as_bstr())?,
            None => out.write_line(line, b'\n')?,
        }
    }
    Ok(if found.len() < keys.len() { 2 } else { 0 })
}
