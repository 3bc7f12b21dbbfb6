//! The file, text, search and archive commands: a file per command, a folder per family.

use sunaba_process::Command;

mod grep;
mod locale;
mod sed;
mod text;

/// Every command of this crate.
pub fn commands() -> impl Iterator<Item = &'static Command> {
    #[rustfmt::skip]
    let families = [
        grep::COMMANDS,
        sed::COMMANDS,
        text::COMMANDS,
    ];
    families.into_iter().flatten()
}
