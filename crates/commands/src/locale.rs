//! The one thing that the locale changes here: whether text is UTF-8 or plain bytes.

use sunaba_process::Process;
use sunaba_text::utf8;

/// Whether the environment asks for the C locale. With no locale set, text is UTF-8.
pub(crate) fn is_byte_locale(process: &Process) -> bool {
    let value = |name| process.env.get(name).filter(|value| !value.is_empty());
    ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(value).is_some_and(utf8::is_byte_locale)
}
