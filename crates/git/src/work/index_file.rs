//! The index on disk, in versions 2 to 4, whole or split.

use gix_bitmap::ewah;

use super::index::Stat;
use crate::prelude::*;

const EXTENDED: u16 = 0x4000;
const ASSUME_UNCHANGED: u16 = 0x8000;
const SKIP_WORKTREE: u16 = 0x4000;
const INTENT_TO_ADD: u16 = 0x2000;

fn take<const N: usize>(data: &mut &[u8]) -> Option<[u8; N]> {
    data.split_off(..N)?.try_into().ok()
}

fn take_name<'a>(data: &mut &'a [u8]) -> Option<&'a [u8]> {
    let name = data.split_off(..=data.find_byte(0)?)?;
    Some(&name[..name.len() - 1])
}

fn read_entry(data: &mut &[u8], previous: Option<&[u8]>) -> Option<Entry> {
    let before = data.len();
    let mut words = [0; 10];
    for word in &mut words {
        *word = u32::from_be_bytes(take(data)?);
    }
    let version = Version { mode: Mode::from_bits(words[6]), id: Id(take(data)?) };
    let flags = u16::from_be_bytes(take(data)?);
    let more = if flags & EXTENDED != 0 { u16::from_be_bytes(take(data)?) } else { 0 };
    let path = if let Some(previous) = previous {
        let digits = data.split_off(..=data.iter().take(4).position(|&byte| byte < 0x80)?)?;
        let dropped = digits.iter().fold(usize::MAX, |sum, byte| sum.wrapping_add(1) << 7 | usize::from(byte & 0x7f));
        [&previous[..previous.len().checked_sub(dropped)?], take_name(data)?].concat()
    } else {
        let name = take_name(data)?;
        data.split_off(..(before - data.len()).wrapping_neg() % 8)?;
        name.to_vec()
    };
    let identity = [words[4], words[5], words[7], words[8]];
    Some(Entry {
        path,
        version,
        stage: (flags >> 12 & 3) as u8,
        stat: Stat { changed: [words[0], words[1]], modified: [words[2], words[3]], identity, size: words[9] },
        assume_unchanged: flags & ASSUME_UNCHANGED != 0,
        skip_worktree: more & SKIP_WORKTREE != 0,
        intent_to_add: more & INTENT_TO_ADD != 0,
        is_verified: false,
    })
}

fn read_resolved(mut data: &[u8], index: &mut Index) -> Option<()> {
    while !data.is_empty() {
        let path = take_name(&mut data)?;
        let mut versions = [Version::ABSENT; 3];
        for version in &mut versions {
            version.mode = Mode::parse(take_name(&mut data)?)?;
        }
        for version in versions.iter_mut().filter(|version| version.exists()) {
            version.id = Id(take(&mut data)?);
        }
        index.resolved.insert(path.to_vec(), versions);
    }
    Some(())
}

/// The ids in a `TREE` extension. A directory that has changed since has a negative count and no id.
fn read_cached_trees(mut data: &[u8]) -> Option<Vec<Id>> {
    let mut ids = Vec::new();
    while !data.is_empty() {
        take_name(&mut data)?;
        if !data.split_off(..=data.find_byte(b'\n')?)?.starts_with(b"-") {
            ids.push(Id(take(&mut data)?));
        }
    }
    Some(ids)
}

/// A split index holds only how it differs from a shared one: `own` has the replacements, without their paths, and
/// then the additions. `bitmaps` says which shared entries are deleted and which replaced.
fn join_split(mut shared: Vec<Entry>, own: Vec<Entry>, bitmaps: &[u8]) -> Option<Vec<Entry>> {
    let mut own = own.into_iter();
    if !bitmaps.is_empty() {
        let (deleted, rest) = ewah::decode(bitmaps).ok()?;
        ewah::decode(rest).ok()?.0.for_each_set_bit(|at| {
            let old = shared.get_mut(at)?;
            *old = Entry { path: std::mem::take(&mut old.path), ..own.next()? };
            Some(())
        })?;
        deleted.for_each_set_bit(|at| shared.get_mut(at).map(|entry| entry.path.clear()))?;
    }
    let mut entries: Vec<_> = own.chain(shared.into_iter().filter(|entry| !entry.path.is_empty())).collect();
    entries.sort_by(|a, b| (&a.path, a.stage).cmp(&(&b.path, b.stage)));
    entries.dedup_by(|a, b| a.path == b.path && a.stage == b.stage);
    Some(entries)
}

fn corrupt() -> Error {
    fatal!("index file corrupt")
}

/// Reads one file, and returns its `link` extension if it is split.
fn read_part<'a>(file: &'a [u8], index: &mut Index) -> Result<Option<&'a [u8]>> {
    let (mut data, checksum) = file.split_last_chunk::<20>().ok_or_else(corrupt)?;
    // `index.skipHash` leaves zeros.
    if (*checksum != Id::NULL.0 && *checksum != Id::checksum(data)?.0) || take(&mut data) != Some(*b"DIRC") {
        return Err(corrupt());
    }
    let word = |data: &mut &[u8]| take(data).map(u32::from_be_bytes).ok_or_else(corrupt);
    match word(&mut data)? {
        version @ 2..=4 => index.is_compressed = version == 4,
        version => die!("index version ", version, " is not supported here"),
    }
    let count = word(&mut data)? as usize;
    index.entries.reserve(count.min(data.len() / 64));
    for _ in 0..count {
        if index.is_compressed {
            // A few bytes can repeat a path of any length.
            crate::error::check_stop()?;
        }
        let previous = index.is_compressed.then(|| index.entries.last().map_or(&[][..], |last| &last.path));
        index.entries.push(read_entry(&mut data, previous).ok_or_else(corrupt)?);
    }
    let mut link = None;
    while let Some(name) = take::<4>(&mut data) {
        let length = word(&mut data)? as usize;
        let body = data.split_off(..length).ok_or_else(corrupt)?;
        match &name {
            b"REUC" => read_resolved(body, index).ok_or_else(corrupt)?,
            b"TREE" => index.cached_trees = read_cached_trees(body).unwrap_or_default(),
            b"link" => link = Some(body),
            b"sdir" => die!("a sparse index is not supported here"),
            // Extensions in capitals are caches, which may be dropped.
            [b'A'..=b'Z', ..] => {}
            _ => die!("index uses ", name[..], " extension, which we do not understand"),
        }
    }
    Ok(link)
}

/// `shared` gives the file that a split index names. Such an index is written back whole.
pub fn read(file: &[u8], index: &mut Index, shared: &dyn Fn(Id) -> Result<Vec<u8>>) -> Result {
    if let Some(mut link) = read_part(file, index)? {
        let (id, mut base) = (Id(take(&mut link).ok_or_else(corrupt)?), Index::default());
        if !id.is_null() {
            read_part(&shared(id)?, &mut base)?;
        }
        index.entries = join_split(base.entries, std::mem::take(&mut index.entries), link).ok_or_else(corrupt)?;
    }
    let is_in_order = index.entries.is_sorted_by(|a, b| (&a.path, a.stage) < (&b.path, b.stage));
    if is_in_order { Ok(()) } else { Err(corrupt()) }
}

pub fn write(index: &Index) -> Result<Vec<u8>> {
    let more = |entry: &Entry| {
        (u16::from(entry.skip_worktree) * SKIP_WORKTREE) | (u16::from(entry.intent_to_add) * INTENT_TO_ADD)
    };
    let version =
        if index.is_compressed { 4 } else { 2 + u32::from(index.entries.iter().any(|entry| more(entry) != 0)) };
    let mut out = Vec::with_capacity(index.entries.len() * 100 + 32);
    out.extend([*b"DIRC", version.to_be_bytes(), (index.entries.len() as u32).to_be_bytes()].as_flattened());
    let mut previous: &[u8] = b"";
    for entry in &index.entries {
        if entry.version.id.is_null() {
            die!("cache entry has null sha1: ", entry.path);
        }
        let (start, Stat { changed, modified, identity: [device, inode, user, group], size }) = (out.len(), entry.stat);
        let words = [
            changed[0],
            changed[1],
            modified[0],
            modified[1],
            device,
            inode,
            entry.version.mode as u32,
            user,
            group,
            size,
        ];
        out.extend_from_slice(words.map(u32::to_be_bytes).as_flattened());
        out.extend_from_slice(&entry.version.id.0);
        let marks = (u16::from(entry.assume_unchanged) * ASSUME_UNCHANGED) | (u16::from(more(entry) != 0) * EXTENDED);
        out.extend((marks | u16::from(entry.stage) << 12 | entry.path.len().min(0xfff) as u16).to_be_bytes());
        if more(entry) != 0 {
            out.extend(more(entry).to_be_bytes());
        }
        if index.is_compressed {
            let shared = previous.iter().zip(&entry.path).take_while(|(a, b)| a == b).count();
            let (mut dropped, at) = (previous.len() - shared, out.len());
            out.push(dropped as u8 & 0x7f);
            while dropped > 0x7f {
                dropped = (dropped >> 7) - 1;
                out.insert(at, dropped as u8 | 0x80);
            }
            put!(out, entry.path[shared..], "\0");
            previous = &entry.path;
        } else {
            out.extend_from_slice(&entry.path);
            out.resize(start + (out.len() - start + 8) / 8 * 8, 0);
        }
    }
    let mut resolved = Vec::new();
    for (path, versions) in &index.resolved {
        put!(resolved, path, "\0");
        versions.iter().for_each(|version| put!(resolved, format!("{:o}\0", version.mode as u32)));
        resolved.extend(versions.iter().filter(|version| version.exists()).flat_map(|version| version.id.0));
    }
    if !resolved.is_empty() {
        put!(out, "REUC", (resolved.len() as u32).to_be_bytes()[..], resolved);
    }
    out.extend(Id::checksum(&out)?.0);
    Ok(out)
}
