//! Which names a ref or a tracked file may have, and wildcards over them.

use gix_validate::path::component;

use crate::prelude::*;

/// The rules of `git check-ref-format --allow-onelevel`.
pub fn is_ref_name(name: &str) -> bool {
    gix_validate::reference::name_partial(name.into()).is_ok()
}

/// Why a tree may not have an entry of this name. The aliases that NTFS and HFS+ have for `.git` count on every host,
/// and so does a backslash before one, but names that only Windows refuses are left for a mount there to refuse.
pub fn name_fault(name: &[u8], mode: Mode) -> Option<component::Error> {
    let options = component::Options { protect_windows: false, protect_hfs: true, protect_ntfs: true };
    let mode = (mode == Mode::Link).then_some(component::Mode::Symlink);
    let fault = |name: &[u8]| gix_validate::path::component(name.into(), mode, options).err();
    let is_alias = |fault: &_| matches!(fault, component::Error::DotGitDir | component::Error::SymlinkedGitModules);
    fault(name).or_else(|| name.contains(&b'\\').then(|| name.split_str("\\").filter_map(fault).find(is_alias))?)
}

fn is_safe_as(path: &[u8], mode: Mode) -> bool {
    !path.contains(&0) && path.split(|&byte| byte == b'/').all(|name| name_fault(name, mode).is_none())
}

/// Whether a file may be tracked at `path`: it stays in the work tree and out of the repository.
pub fn is_safe_path(path: &[u8]) -> bool {
    is_safe_as(path, Mode::File)
}

/// Fails unless `path` is safe, and for a link also not `.gitmodules`.
pub fn check_path(path: &[u8], mode: Mode) -> Result {
    if is_safe_as(path, mode) { Ok(()) } else { fail!(128, "invalid path '", path, "'") }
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
