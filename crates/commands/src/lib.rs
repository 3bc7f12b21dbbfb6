//! The file, text, search and archive commands: a file per command, a folder per family.

#![forbid(unsafe_code)]

use sunaba_process::Command;

mod archive;
mod bc;
mod bytes;
mod data;
mod date;
mod diff;
mod files;
mod find;
mod grep;
mod mode;
mod name_list;
mod report;
mod rg;
mod sed;
mod sieve;
mod system;
mod text;

/// Every command of this crate.
pub fn commands() -> impl Iterator<Item = &'static Command> {
    #[rustfmt::skip]
    let families = [
        archive::COMMANDS,
        bc::COMMANDS,
        bytes::COMMANDS,
        date::COMMANDS,
        diff::COMMANDS,
        files::COMMANDS,
        find::COMMANDS,
        data::COMMANDS,
        grep::COMMANDS,
        rg::COMMANDS,
        sed::COMMANDS,
        system::COMMANDS,
        text::COMMANDS,
    ];
    families.into_iter().flatten()
}
