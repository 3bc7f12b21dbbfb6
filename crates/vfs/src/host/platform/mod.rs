//! What differs between hosts.

#[cfg(target_os = "linux")]
mod linux;
mod portable;
#[cfg(unix)]
mod unix;
#[cfg(unix)]
mod unix_locks;
#[cfg(windows)]
mod windows;
#[cfg(windows)]
mod windows_locks;

#[cfg(target_os = "linux")]
pub(crate) use linux::{list, stat};
#[cfg(not(target_os = "linux"))]
pub(crate) use portable::{list, stat};
#[cfg(unix)]
pub(crate) use {unix::*, unix_locks::*};
#[cfg(windows)]
pub(crate) use {windows::*, windows_locks::*};

/// Whether Windows would take `name` for something other than that one file: a path, a stream, a device or a
/// name with its ending trimmed.
#[cfg(any(windows, test))]
fn is_special_on_windows(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    name.ends_with(['.', ' '])
        || name.contains(|letter: char| letter < ' ' || "\\:*?\"<>|".contains(letter))
        || matches!(stem.as_str(), "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$")
        || port.is_some_and(|digit| digit.chars().count() == 1 && digit.chars().all(char::is_numeric))
}

#[cfg(test)]
mod tests {
    use super::is_special_on_windows;

    #[test]
    fn names_that_windows_would_reinterpret_are_refused() {
        for name in ["..\\x", "C:", "a:stream", "nul", "CON.txt", "com1", "LPT¹", "a.", "a ", "a*"] {
            assert!(is_special_on_windows(name), "{name}");
        }
        for name in ["报告.txt", ".git", "console.log", "common", "com10", "a b"] {
            assert!(!is_special_on_windows(name), "{name}");
        }
    }
}
