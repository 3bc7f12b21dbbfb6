//! The file, text, search and archive commands: a file per command, a folder per family.

use sunaba_process::Command;

mod locale;
mod text;

/// Every command of this crate.
pub fn commands() -> impl Iterator<Item = &'static Command> {
    #[rustfmt::skip]
    let families = [
        text::COMMANDS,
    ];
    families.into_iter().flatten()
}
