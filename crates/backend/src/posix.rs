//! Paths and words for a POSIX machine, whatever the host is.

/// `text` as one shell word that stands for exactly itself.
pub fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// `path` if it is absolute, else `path` under `base`. Dots are left for the machine, which knows its links.
pub fn join(base: &str, path: &str) -> String {
    if path.starts_with('/') || base.is_empty() {
        path.to_owned()
    } else {
        format!("{}/{path}", base.trim_end_matches('/'))
    }
}

/// The directory that holds `path`, and its last name.
pub fn split(path: &str) -> (&str, &str) {
    match path.trim_end_matches('/').rsplit_once('/') {
        Some(("", name)) => ("/", name),
        Some(parts) => parts,
        None if path.starts_with('/') => ("/", ""),
        None => (".", path.trim_end_matches('/')),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_and_joins() {
        for (path, parts) in [("a", (".", "a")), ("a/b/", ("a", "b")), ("/a", ("/", "a")), ("/", ("/", ""))] {
            assert_eq!(split(path), parts);
        }
        assert_eq!([join("/", "a"), join("/w/", "a"), join("/w", "/a")], ["/a", "/w/a", "/a"]);
    }
}
