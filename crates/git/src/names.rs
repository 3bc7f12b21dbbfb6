//! Which names a ref or a tracked file may have, and wildcards over them.

use crate::prelude::*;

/// The rules of `git check-ref-format --allow-onelevel`.
pub fn is_ref_name(name: &str) -> bool {
    let is_part = |part: &str| !part.is_empty() && !part.starts_with('.') && !part.ends_with(".lock");
    name != "@"
        && !name.ends_with('.')
        && !name.contains("..")
        && !name.contains("@{")
        && !name.contains(|letter: char| letter.is_ascii_control() || " ~^:?*[\\".contains(letter))
        && name.split('/').all(is_part)
}

/// Whether some filesystem would take `name` for `.git`: NTFS ignores final dots and spaces and has short names and
/// streams, and HFS+ ignores some invisible characters.
fn means_dot_git(name: &[u8]) -> bool {
    let stem = name.split(|&byte| byte == b':').next().unwrap_or(name);
    let stem = &stem[..stem.iter().rposition(|byte| !b". ".contains(byte)).map_or(0, |last| last + 1)];
    let is_seen = |letter: &char| !matches!(letter, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}');
    stem.eq_ignore_ascii_case(b".git")
        || stem.eq_ignore_ascii_case(b"git~1")
        || (!name.is_ascii()
            && string(name).chars().filter(is_seen).map(|letter| letter.to_ascii_lowercase()).eq(".git".chars()))
}

/// Whether a file may be tracked at `path`: it stays in the work tree and out of the repository.
pub fn is_safe_path(path: &[u8]) -> bool {
    let is_safe =
        |name: &[u8]| !matches!(name, b"" | b"." | b"..") && !name.split(|&byte| byte == b'\\').any(means_dot_git);
    !path.contains(&0) && path.split(|&byte| byte == b'/').all(is_safe)
}

pub fn has_wildcards(pattern: &[u8]) -> bool {
    pattern.find_byteset(b"*?[\\").is_some()
}

/// Whether `text` matches a pattern whose `*` also matches slashes.
pub fn fnmatch(pattern: &[u8], text: &[u8], ignore_case: bool) -> bool {
    use sunaba_text::glob;
    glob::matches(pattern, text, glob::Options { ignore_case, bytes: true, ..glob::Options::default() })
}

/// Whether `path` matches a pattern whose `*` stops at slashes, and whose `**` stands for any directories.
pub fn wildmatch(pattern: &[u8], path: &[u8], ignore_case: bool) -> bool {
    let names: Vec<&[u8]> = path.split_str("/").collect();
    // Whether the pattern so far matches the first so many names.
    let mut reached = vec![false; names.len() + 1];
    reached[0] = true;
    let mut parts = pattern.split_str("/").peekable();
    while let Some(part) = parts.next() {
        if part == b"**" {
            let first = reached
                .iter()
                .position(|&is| is)
                .map_or(usize::MAX, |first| first + usize::from(parts.peek().is_none()));
            reached.iter_mut().enumerate().for_each(|(count, is)| *is = count >= first);
        } else {
            for at in (0..names.len()).rev() {
                reached[at + 1] = reached[at] && fnmatch(part, names[at], ignore_case);
            }
            reached[0] = false;
        }
    }
    reached[names.len()]
}
