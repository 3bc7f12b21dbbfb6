//! `pathchk`.

use sunaba_process::{Command, Errno, Failure, Opt, Outcome, Process};
use sunaba_text::quote::{always, curly};
use sunaba_vfs::path;

use crate::report::{Context, for_each_operand};

pub(super) const COMMAND: Command =
    Command::new("pathchk", "Check that file names are valid, or portable.", "[OPTION]... NAME...", run).options(&[
        Opt::flag("p", "", "check against the least that POSIX promises"),
        Opt::flag("P", "", "refuse empty names, and those that start with -"),
        Opt::flag("", "portability", "same as -p -P"),
    ]);

const POSIX_PATH_MAX: usize = 255;
const POSIX_NAME_MAX: usize = 14;

fn check_portable(name: &[u8]) -> Result<(), Failure> {
    let is_foreign = |byte: &&u8| !byte.is_ascii_alphanumeric() && !b"/._-".contains(byte);
    let long = path::components(name).find(|part| part.len() > POSIX_NAME_MAX);
    Err(Failure::new(match (name.iter().find(is_foreign), long) {
        (Some(&byte), _) => format!("nonportable character {} in file name {}", curly(&[byte]), always(name)),
        _ if name.len() > POSIX_PATH_MAX => {
            format!("limit {POSIX_PATH_MAX} exceeded by length {} of file name {}", name.len(), always(name))
        }
        (_, Some(part)) => {
            format!("limit {POSIX_NAME_MAX} exceeded by length {} of file name component {}", part.len(), curly(part))
        }
        _ => return Ok(()),
    }))
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parser().parse_leading()?;
    let [basic, extra] = ["p", "P"].map(|name| args.has(name) || args.has("portability"));
    for_each_operand(process, &args.operands, |name| {
        if extra && path::components(name).any(|part| part.starts_with(b"-")) {
            return Err(Failure::new(format_args!("leading '-' in a component of file name {}", always(name))));
        }
        match process.fs().symlink_metadata(name) {
            _ if name.is_empty() && (basic || extra) => Err(Failure::new("empty file name")),
            _ if basic => check_portable(name),
            Err(Errno::ENOENT) if !name.is_empty() => Ok(()),
            found => found.map(drop).naming(name),
        }
    })
}
