//! Commands that convert and query data files.

mod dos2unix;
mod envsubst;
mod html;
mod iconv;
mod xan;

use sunaba_process::Command;

pub(crate) static COMMANDS: &[Command] =
    &[dos2unix::DOS2UNIX, dos2unix::UNIX2DOS, envsubst::COMMAND, html::COMMAND, iconv::COMMAND, xan::COMMAND];
