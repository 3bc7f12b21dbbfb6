//! Guest paths, which are bytes separated by `/` on every host. Nothing here touches a filesystem.

/// Whether `path` starts at the root.
pub fn is_absolute(path: &[u8]) -> bool {
    path.first() == Some(&b'/')
}

/// The non-empty names in `path`, including `.` and `..`.
pub fn components(path: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    path.split(|&byte| byte == b'/').filter(|name| !name.is_empty())
}

/// `name` under `base`, or `name` alone if it is absolute or `base` is empty.
pub fn join(base: &[u8], name: &[u8]) -> Vec<u8> {
    if base.is_empty() || is_absolute(name) {
        name.to_vec()
    } else if base.ends_with(b"/") {
        [base, name].concat()
    } else {
        [base, b"/", name].concat()
    }
}

/// `path` without slashes at its end, except that the root stays `/`.
pub fn trim_trailing_slashes(path: &[u8]) -> &[u8] {
    let end = path.iter().rposition(|&byte| byte != b'/').map_or(path.len().min(1), |last| last + 1);
    &path[..end]
}

/// The last name, as `basename` prints it.
pub fn basename(path: &[u8]) -> &[u8] {
    components(path).next_back().unwrap_or(trim_trailing_slashes(path))
}

/// All but the last name, as `dirname` prints it.
pub fn dirname(path: &[u8]) -> &[u8] {
    let path = trim_trailing_slashes(path);
    match memchr::memrchr(b'/', path) {
        Some(slash) => trim_trailing_slashes(&path[..=slash]),
        None => b".",
    }
}

/// The absolute form of `path` seen from `cwd`, with `.` and `..` removed as text, ignoring symbolic links.
pub fn normalize(cwd: &[u8], path: &[u8]) -> Vec<u8> {
    let base = if is_absolute(path) { &[] } else { cwd };
    let mut result = Vec::with_capacity(base.len() + path.len() + 1);
    for name in components(base).chain(components(path)) {
        match name {
            b"." => {}
            b".." => pop(&mut result),
            _ => push(&mut result, name),
        }
    }
    or_root(result)
}

/// What is left of `path` below `base`, if it is `base` or inside it. Both must be normalized.
pub fn strip_prefix<'a>(path: &'a [u8], base: &[u8]) -> Option<&'a [u8]> {
    let rest = path.strip_prefix(base)?;
    if rest.is_empty() || base == b"/" { Some(rest) } else { rest.strip_prefix(b"/") }
}

pub(crate) fn push(path: &mut Vec<u8>, name: &[u8]) {
    path.push(b'/');
    path.extend_from_slice(name);
}

pub(crate) fn pop(path: &mut Vec<u8>) {
    path.truncate(memchr::memrchr(b'/', path).unwrap_or(0));
}

pub(crate) fn or_root(path: Vec<u8>) -> Vec<u8> {
    if path.is_empty() { b"/".to_vec() } else { path }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_like_posix() {
        for (path, dir, base) in
            [("/", "/", "/"), ("a", ".", "a"), ("/a", "/", "a"), ("a//b//", "a", "b"), ("", ".", ""), ("///", "/", "/")]
        {
            assert_eq!((dirname(path.as_bytes()), basename(path.as_bytes())), (dir.as_bytes(), base.as_bytes()));
        }
    }

    #[test]
    fn normalized_paths_are_absolute_plain_and_stable() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let path: Vec<u8> = (0..random.usize(..16)).map(|_| b"//..a\xff"[random.usize(..6)]).collect();
            let normal = normalize(b"/x/y", &path);
            assert!(is_absolute(&normal) && components(&normal).all(|name| name != b"." && name != b".."));
            assert_eq!(normalize(b"/z", &normal), normal);
            assert_eq!(join(dirname(&normal), basename(&normal)), normal);
            assert!(strip_prefix(&normal, dirname(&normal)).is_some());
        }
    }
}
