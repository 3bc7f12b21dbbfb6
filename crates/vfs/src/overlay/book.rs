//! What an overlay remembers about the host's files. Paths start at the overlay's root, without a slash.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::{Handle, Metadata, OpenFile};

/// The lower files that the upper layer stands in for, or that are removed, as the sandbox knew them.
pub(crate) type Hidden = BTreeMap<Vec<u8>, Metadata>;

/// Where files of the host have been moved: pairs of the present path and the host's.
pub(crate) type Moves = BTreeSet<(Vec<u8>, Vec<u8>)>;

#[derive(Clone, Default)]
pub(super) struct Book {
    pub hidden: Hidden,
    pub moves: Moves,
}

impl Book {
    /// Notes that all at and below `from` is now at `to`.
    pub fn follow_rename(&mut self, from: &[u8], to: &[u8]) {
        let bound = |ending: &[u8]| ([from, ending].concat(), Vec::new());
        // `0` is the byte after `/`.
        for range in [bound(b"")..bound(b"\0"), bound(b"/")..bound(b"0")] {
            let moved: Vec<_> = self.moves.extract_if(range, |_| true).collect();
            self.moves.extend(moved.into_iter().map(|(now, source)| ([to, &now[from.len()..]].concat(), source)));
        }
    }
}

/// Whether the host has left a file alone between two looks at it.
pub(super) fn is_unchanged(then: &Metadata, now: &Metadata) -> bool {
    let stamp = |file: &Metadata| (file.size, file.inode, file.modified, file.changed);
    (then.kind, then.mode) == (now.kind, now.mode) && (then.is_dir() || stamp(then) == stamp(now))
}

struct Read {
    file: Metadata,
    reader: Option<Weak<dyn OpenFile>>,
}

/// The lower files as they were when the sandbox last read them. An edit is made from that, not from what the host has
/// by the time that it is written.
///
/// It outlives the calls that add to it, and holds at most one entry for each file of the host.
#[derive(Default)]
pub(super) struct Reads(Mutex<HashMap<Box<[u8]>, Read>>);

impl Reads {
    /// While an earlier reader is at work, its view stands.
    pub fn note(&self, path: &[u8], file: Metadata, reader: Option<&Handle>) {
        sunaba_meter::exempt(|| {
            let mut reads = self.0.lock();
            let earlier = reads.get(path).and_then(|read| read.reader.as_ref());
            if earlier.is_none_or(|reader| reader.strong_count() == 0) {
                reads.insert(path.into(), Read { file, reader: reader.map(Arc::downgrade) });
            }
        });
    }

    pub fn take(&self, path: &[u8]) -> Option<Metadata> {
        sunaba_meter::exempt(|| self.0.lock().remove(path).map(|read| read.file))
    }
}
