//! Commands that make, move, describe and remove files.

use sunaba_process::{Command, Failure, Opt, Parsed, Process};
use sunaba_text::quote::{self, Style};
use sunaba_vfs::Metadata;

use crate::mode::ModeChange;

mod alter;
mod backup;
mod basename;
mod chmod;
mod chown;
mod copy;
mod cp;
mod df;
mod dircolors;
mod dirname;
mod du;
mod install;
mod ln;
mod ls;
mod mkdir;
mod mkfifo;
mod mktemp;
mod mv;
mod pathchk;
mod readlink;
mod realpath;
mod rm;
mod rmdir;
mod shred;
pub(crate) mod stat;
mod sync;
mod targets;
mod touch;
mod tree;
mod truncate;
mod units;
pub(crate) mod volume;

pub(crate) static COMMANDS: &[Command] = &[
    basename::COMMAND,
    chmod::COMMAND,
    chown::COMMAND,
    chown::CHGRP,
    cp::COMMAND,
    df::COMMAND,
    dirname::COMMAND,
    du::COMMAND,
    install::COMMAND,
    ln::COMMAND,
    ln::LINK,
    ln::UNLINK,
    ls::COMMAND,
    ls::DIR,
    ls::VDIR,
    dircolors::COMMAND,
    mkdir::COMMAND,
    mkfifo::COMMAND,
    mkfifo::MKNOD,
    pathchk::COMMAND,
    mktemp::COMMAND,
    mv::COMMAND,
    readlink::COMMAND,
    realpath::COMMAND,
    rm::COMMAND,
    rmdir::COMMAND,
    stat::COMMAND,
    shred::COMMAND,
    sync::COMMAND,
    touch::COMMAND,
    tree::COMMAND,
    truncate::COMMAND,
];

const CONTEXT: Opt = Opt::flag("Z", "context", "does nothing, as on any system without SELinux");
const ZERO: Opt = Opt::flag("z", "zero", "end each line with NUL");

fn terminator(args: &Parsed<'_>) -> u8 {
    if args.has("zero") { 0 } else { b'\n' }
}

fn parse_mode(text: &[u8]) -> Result<ModeChange, Failure> {
    ModeChange::parse(text).ok_or_else(|| Failure::new(format_args!("invalid mode {}", quote::curly(text))))
}

/// The style that `QUOTING_STYLE` names, or else `usual`.
fn quoting_style(process: &Process, usual: Style) -> Style {
    let name = process.env.get("QUOTING_STYLE");
    Style::NAMES.iter().find(|style| name == Some(style.0.as_bytes())).map_or(usual, |style| style.1)
}

/// `--preserve-root`.
fn refuse_root(process: &Process, file: &[u8], metadata: &Metadata) -> Result<(), Failure> {
    if !process.fs().metadata(b"/").is_ok_and(|root| root.is_same_file(metadata)) {
        return Ok(());
    }
    let alias = if file == b"/" { "" } else { " (same as '/')" };
    process.warn(format_args!("it is dangerous to operate recursively on {}{alias}", quote::always(file)));
    Err(Failure::new("use --no-preserve-root to override this failsafe"))
}
