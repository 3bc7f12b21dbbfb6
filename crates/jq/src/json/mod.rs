//! JSON text, with jq's extensions and error messages.

mod read;
mod whole;
mod write;

pub(crate) use read::{Mode, Reader, Step, parse, parse_all, unescape};
pub(crate) use write::{Colors, Printer, Style, abbreviate, to_string};
