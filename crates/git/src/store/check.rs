//! What `fsck --strict` objects to in one object.

use gix_validate::path::component::Error as NameFault;

use super::tree::TreeEntry;
use crate::names::name_fault;
use crate::prelude::*;

/// A fault is its name and words.
type Checked = std::result::Result<(), &'static str>;

fn require(holds: bool, fault: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(fault) }
}

/// `Name <email> seconds zone`.
fn person(line: &[u8]) -> Checked {
    macro_rules! fault {
        ($name:literal, $words:literal) => {
            concat!($name, ": invalid author/committer line - ", $words)
        };
    }
    require(!line.starts_with(b"<"), fault!("missingNameBeforeEmail", "missing space before email"))?;
    let (name, rest) = line.split_at(line.find_byteset(b"<>").ok_or(fault!("missingEmail", "missing email"))?);
    require(rest[0] == b'<', fault!("badName", "bad name"))?;
    require(name.ends_with(b" "), fault!("missingSpaceBeforeEmail", "missing space before email"))?;
    let rest = rest[1..].split_once_str(">").filter(|parts| !parts.0.contains(&b'<'));
    let rest = rest.ok_or(fault!("badEmail", "bad email"))?.1;
    let rest = rest.strip_prefix(b" ").ok_or(fault!("missingSpaceBeforeDate", "missing space before date"))?;
    let rest = rest.trim_ascii_start();
    let (seconds, rest) = rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
    require(!seconds.is_empty(), fault!("badDate", "bad date"))?;
    require(seconds[0] != b'0' || seconds == b"0", fault!("zeroPaddedDate", "zero-padded date"))?;
    require(number::<i64>(seconds).is_some(), fault!("badDateOverflow", "date causes integer overflow"))?;
    let zone = rest.strip_prefix(b" ").ok_or(fault!("badDate", "bad date"))?;
    let is_zone =
        matches!(zone, [b'+' | b'-', digits @ ..] if digits.len() == 4 && digits.iter().all(u8::is_ascii_digit));
    require(is_zone, fault!("badTimezone", "bad time zone"))
}

/// The headers of a commit or tag, taken in their order.
struct Headers<'a>(&'a [u8]);

impl<'a> Headers<'a> {
    fn of(data: &'a [u8]) -> std::result::Result<Self, &'static str> {
        let headers = super::object::split(data).0;
        require(!headers.contains(&0), "nulInHeader: unterminated header: NUL")?;
        require(headers.ends_with(b"\n"), "unterminatedHeader: unterminated header")?;
        Ok(Self(headers))
    }

    fn take(&mut self, start: &str) -> Option<&'a [u8]> {
        let (value, rest) = self.0.strip_prefix(start.as_bytes())?.split_once_str("\n")?;
        self.0 = rest;
        Some(value)
    }
}

fn commit(data: &[u8]) -> Checked {
    let mut headers = Headers::of(data)?;
    let tree = headers.take("tree ").ok_or("missingTree: invalid format - expected 'tree' line")?;
    Id::parse(tree).ok_or("badTreeSha1: invalid 'tree' line format - bad sha1")?;
    while let Some(parent) = headers.take("parent ") {
        Id::parse(parent).ok_or("badParentSha1: invalid 'parent' line format - bad sha1")?;
    }
    person(headers.take("author ").ok_or("missingAuthor: invalid format - expected 'author' line")?)?;
    require(headers.take("author ").is_none(), "multipleAuthors: invalid format - multiple 'author' lines")?;
    person(headers.take("committer ").ok_or("missingCommitter: invalid format - expected 'committer' line")?)
}

fn tag(data: &[u8]) -> Checked {
    let mut headers = Headers::of(data)?;
    let object = headers.take("object ").ok_or("missingObject: invalid format - expected 'object' line")?;
    Id::parse(object).ok_or("badObjectSha1: invalid 'object' line format - bad sha1")?;
    let kind = headers.take("type ").ok_or("missingTypeEntry: invalid format - expected 'type' line")?;
    Kind::parse(kind).ok_or("badType: invalid 'type' value")?;
    headers.take("tag ").ok_or("missingTagEntry: invalid format - expected 'tag' line")?;
    headers.take("tagger ").map_or(Ok(()), person)
}

fn tree(mut data: &[u8]) -> Checked {
    let (mut names, mut last) = (HashSet::default(), None::<TreeEntry>);
    while !data.is_empty() {
        let (entry, length) = TreeEntry::parse(data).ok_or("badTree: cannot be parsed as a tree")?;
        require(!entry.version.id.is_null(), "nullSha1: contains entries pointing to null sha1")?;
        name_fault(entry.name, entry.version.mode).map_or(Ok(()), |fault| {
            Err(match fault {
                NameFault::PathSeparator => "fullPathname: contains full pathnames",
                NameFault::Relative if entry.name == b"." => "hasDot: contains '.'",
                NameFault::Relative => "hasDotdot: contains '..'",
                NameFault::SymlinkedGitModules => "gitmodulesSymlink: .gitmodules is a symbolic link",
                _ => "hasDotgit: contains '.git'",
            })
        })?;
        require(names.insert(entry.name), "duplicateEntries: contains duplicate file entries")?;
        require(last.is_none_or(|last| last.order(&entry).is_lt()), "treeNotSorted: not properly sorted")?;
        (last, data) = (Some(entry), &data[length..]);
    }
    Ok(())
}

/// The name and words of the first fault.
pub fn fault(kind: Kind, data: &[u8]) -> Option<&'static str> {
    match kind {
        Kind::Commit => commit(data).err(),
        Kind::Tag => tag(data).err(),
        Kind::Tree => tree(data).err(),
        Kind::Blob => None,
    }
}
