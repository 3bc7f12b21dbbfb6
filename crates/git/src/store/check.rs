//! What `fsck` objects to in one object.

use super::object::{Node, header};
use super::tree::entries;
use crate::date::Time;
use crate::prelude::*;

fn is_person(line: &[u8]) -> bool {
    line.contains_str(" <") && line.split_once_str("> ").is_some_and(|parts| Time::parse_raw(parts.1).is_some())
}

/// The name and words of the first fault.
pub fn fault(kind: Kind, data: &[u8]) -> Option<&'static str> {
    Some(match kind {
        Kind::Commit if Node::parse(data).is_none() => "missingTree: invalid format - expected 'tree' line",
        Kind::Commit if !header(data, "author").is_some_and(is_person) => {
            "missingAuthor: invalid format - expected 'author' line"
        }
        Kind::Commit if !header(data, "committer").is_some_and(is_person) => {
            "missingCommitter: invalid format - expected 'committer' line"
        }
        Kind::Tag if header(data, "object").and_then(Id::parse).is_none() => {
            "missingObject: invalid format - expected 'object' line"
        }
        Kind::Tag if header(data, "type").and_then(Kind::parse).is_none() => {
            "missingTypeEntry: invalid format - expected 'type' line"
        }
        Kind::Tree => match entries(Id::NULL, data) {
            Err(_) => "badTree: cannot be parsed as a tree",
            Ok(entries) if entries.iter().any(|entry| entry.name.contains(&b'/')) => {
                "fullPathname: contains full pathnames"
            }
            Ok(entries) if !entries.iter().all(|entry| is_safe_path(entry.name)) => {
                "hasDotgit: contains '.git', '.' or '..'"
            }
            Ok(entries) if entries.iter().map(|entry| entry.name).collect::<HashSet<_>>().len() < entries.len() => {
                "duplicateEntries: contains duplicate file entries"
            }
            Ok(entries) if !entries.is_sorted_by(|a, b| a.order(b).is_lt()) => "treeNotSorted: not properly sorted",
            Ok(_) => return None,
        },
        _ => return None,
    })
}
