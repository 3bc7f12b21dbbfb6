//! `mktemp`.

use bstr::ByteSlice;
use sunaba_process::{Command, Errno, Failure, Given, OpenOptions, Opt, Outcome, Process};
use sunaba_text::quote::curly;
use sunaba_vfs::path;

use super::targets::inside;
use crate::report::Context;

pub(super) const COMMAND: Command =
    Command::new("mktemp", "Make a temporary file or directory, and print its name.", "[OPTION]... [TEMPLATE]", run)
        .options(&[
            Opt::flag("d", "directory", "make a directory"),
            Opt::flag("u", "dry-run", "only print a name"),
            Opt::flag("q", "quiet", "say nothing if it cannot be made"),
            Opt::value("", "suffix", "SUFFIX", "add SUFFIX to the name"),
            Opt::value("p", "", "DIR", "same as --tmpdir=DIR"),
            Opt::optional("", "tmpdir", "DIR", "make it in DIR, or else in $TMPDIR or /tmp"),
            Opt::flag("t", "", "make it in $TMPDIR, or else in DIR or /tmp"),
        ])
        .details("The last run of X in TEMPLATE, three at least, is replaced. The default is tmp.XXXXXXXXXX.");

const ATTEMPTS: usize = 10_000;

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let template = match args.operands[..] {
        [] => b"tmp.XXXXXXXXXX",
        [template] => template,
        _ => return Err(Failure::usage("too many templates")),
    };
    let refuse = |before: &str, after: &str| Err(Failure::new(format_args!("{before} {}{after}", curly(template))));
    let (stem, suffix) = match args.last("suffix") {
        Some(_) if !template.ends_with(b"X") => return refuse("with --suffix, template", " must end in X"),
        Some(suffix) => (template, suffix.bytes()),
        None => template.split_at(template.rfind_byte(b'X').map_or(template.len(), |last| last + 1)),
    };
    if suffix.contains(&b'/') {
        return Err(Failure::new(format_args!("invalid suffix {}, contains directory separator", curly(suffix))));
    }
    let count = stem.iter().rev().take_while(|&&byte| byte == b'X').count();
    if count < 3 {
        return refuse("too few X's in template", "");
    }
    let option = args.options.iter().rfind(|option| matches!(option.name, "p" | "tmpdir"));
    let mut directories = [option.map(Given::bytes), process.env.get("TMPDIR")];
    let mut name = [stem, suffix].concat();
    if args.has("t") {
        directories.reverse();
        if template.contains(&b'/') {
            return refuse("invalid template,", ", contains directory separator");
        }
    } else if option.is_some() && path::is_absolute(template) {
        return refuse("invalid template,", "; with --tmpdir, it may not be absolute");
    }
    if args.has("t") || option.is_some() || args.operands.is_empty() {
        name = inside(directories.into_iter().flatten().find(|name| !name.is_empty()).unwrap_or(b"/tmp"), &name);
    }
    let (pattern, end, fs) = (curly(&name), name.len() - suffix.len(), process.fs());
    let mut made = Err(Errno::EEXIST);
    for _ in 0..ATTEMPTS {
        name[end - count..end].fill_with(|| fastrand::alphanumeric() as u8);
        made = if args.has("dry-run") {
            fs.symlink_metadata(&name).map_or(Ok(()), |_| Err(Errno::EEXIST))
        } else if args.has("directory") {
            fs.create_dir(&name, 0o700)
        } else {
            process.open(&name, &OpenOptions { mode: 0o600, ..OpenOptions::CREATE_NEW }).map(drop)
        };
        if made != Err(Errno::EEXIST) {
            break;
        }
    }
    if made.is_err() && args.has("quiet") {
        return Ok(1);
    }
    let what = if args.has("directory") { "directory" } else { "file" };
    made.context(|| format!("failed to create {what} via template {pattern}"))?;
    process.stdout().write_line(&name, b'\n').map(|()| 0)
}
