//! `realpath`.

use sunaba_process::{Command, Errno, Failure, Opt, Outcome, Process};
use sunaba_vfs::{Missing, path};

use super::targets::require_directory;
use crate::report::{Context, for_each_operand};

pub(super) const COMMAND: Command =
    Command::new("realpath", "Print the absolute path of a file, with links resolved.", "[OPTION]... FILE...", run)
        .options(&[
            Opt::flag("e", "canonicalize-existing", "nothing in the path may be missing"),
            Opt::flag("m", "canonicalize-missing", "anything in the path may be missing"),
            Opt::flag("L", "logical", "resolve .. before links"),
            Opt::flag("P", "physical", "resolve links as they come (the default)"),
            Opt::flag("q", "quiet", "do not complain"),
            Opt::value("", "relative-to", "DIR", "print the path as seen from DIR"),
            Opt::value("", "relative-base", "DIR", "print relative paths only for what is under DIR"),
            Opt::flag("s", "strip|no-symlinks", "leave links as they are"),
            super::ZERO,
        ]);

/// The way from `directory` to `target`, both of which are absolute and plain.
pub(super) fn relative(target: &[u8], directory: &[u8]) -> Vec<u8> {
    let shared = path::components(target).zip(path::components(directory)).take_while(|(a, b)| a == b).count();
    let up = path::components(directory).skip(shared).map(|_| &b".."[..]);
    let names: Vec<_> = up.chain(path::components(target).skip(shared)).collect();
    if names.is_empty() { b".".to_vec() } else { names.join(&b'/') }
}

/// Removes `.` and `..` as text, though what they follow must be a directory.
fn simplify(process: &Process, file: &[u8], missing: Missing) -> Result<Vec<u8>, Errno> {
    if file.is_empty() {
        return Err(Errno::ENOENT);
    }
    let mut simple = if path::is_absolute(file) { b"/".to_vec() } else { process.cwd().to_vec() };
    for name in path::components(file) {
        if matches!(name, b"." | b"..") && missing != Missing::Any {
            require_directory(process, &simple)?;
        }
        process.check()?;
        simple = path::normalize(&simple, name);
    }
    let found = if file.ends_with(b"/") {
        require_directory(process, &simple)
    } else {
        process.fs().metadata(&simple).map(drop)
    };
    match (found, missing) {
        (Ok(()), _) | (_, Missing::Any) | (Err(Errno::ENOENT), Missing::Last) => Ok(simple),
        (Err(errno), _) => Err(errno),
    }
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let (mut missing, mut links) = (Missing::Last, "physical");
    for option in &args.options {
        match option.name {
            "canonicalize-existing" => missing = Missing::None,
            "canonicalize-missing" => missing = Missing::Any,
            "logical" | "physical" | "strip" => links = option.name,
            _ => {}
        }
    }
    let resolve = |file: &[u8]| match links {
        "strip" => simplify(process, file, missing),
        "logical" => process.fs().canonicalize(&simplify(process, file, missing)?, missing),
        _ => process.fs().canonicalize(file, missing),
    };
    let directory = |name| {
        let Some(given) = args.last(name).map(|option| option.bytes()) else { return Ok(None) };
        let check = |real: Vec<u8>| {
            if missing == Missing::None { require_directory(process, &real).map(|()| real) } else { Ok(real) }
        };
        resolve(given).and_then(check).naming(given).map(Some)
    };
    let (from, base) = (directory("relative-to")?, directory("relative-base")?);
    let is_under_base = |file: &[u8]| base.as_ref().is_none_or(|base| path::strip_prefix(file, base).is_some());
    let from = from.as_ref().or(base.as_ref()).filter(|from| is_under_base(from));
    for_each_operand(process, &args.operands, |file| {
        let real =
            if args.has("quiet") { resolve(file).or(Err(Failure::Exit(1))) } else { resolve(file).naming(file) }?;
        let shown = from.filter(|_| is_under_base(&real)).map(|from| relative(&real, from));
        process.stdout().write_line(&shown.unwrap_or(real), super::terminator(&args))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_relative_path_leads_to_its_target() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut any_path = || {
            let letters: Vec<u8> = (0..random.usize(..10)).filter_map(|_| random.choice(*b"/ab")).collect();
            path::normalize(b"/", &letters)
        };
        for _ in 0..2000 {
            let (target, directory) = (any_path(), any_path());
            assert_eq!(path::normalize(&directory, &relative(&target, &directory)), target);
        }
    }
}
