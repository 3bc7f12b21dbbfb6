//! All that a filesystem keeps in memory, for forks and snapshots.
//!
//! # The snapshot format, version 2
//!
//! Numbers are 64-bit little-endian, `bytes` is a length and that many bytes, `list` is a count and that many items,
//! and `time` is seconds and nanoseconds.
//!
//! ```text
//! snapshot = "SUNABAFS" version cwd:bytes tree list(overlay) sha256(all before it)
//! overlay  = target:bytes tree list(path:bytes kind:S_IF* mode size inode modified:time changed:time)
//!            list(path:bytes moved_from:bytes)
//! tree     = list(parent name:bytes mode accessed:time modified:time item)
//! item     = 0 (directory) | 1 length stored:bytes (file) | 2 target:bytes (symlink) | 3 (FIFO) | 4 index (hard link)
//!          | 5 length start stored:bytes (file that begins with a hole)
//! ```
//!
//! Version 1 lacks the list of moves, and does not list the directories that both layers of an overlay have.

use sha2::{Digest, Sha256};

use crate::memory::{Contents, Item, Record};
use crate::overlay::{Hidden, Moves};
use crate::{FileType, Metadata, Timestamp};

const MAGIC: &[u8] = b"SUNABAFS";
const VERSION: u64 = 2;
const CHECKSUM_SIZE: usize = 32;

pub(crate) struct OverlayImage {
    pub target: Vec<u8>,
    pub upper: Vec<Record>,
    pub hidden: Hidden,
    /// None in version 1.
    pub moves: Option<Moves>,
}

/// The files in memory at one moment. It shares their bytes, so making one costs nothing for contents.
pub struct Image {
    /// The working directory that goes with the files.
    pub cwd: Vec<u8>,
    pub(crate) root: Vec<Record>,
    /// Only those that have changes.
    pub(crate) overlays: Vec<OverlayImage>,
}

impl Image {
    /// Where the overlay mounts are whose changes it holds.
    pub fn overlay_targets(&self) -> impl Iterator<Item = &[u8]> {
        self.overlays.iter().map(|overlay| &overlay.target[..])
    }

    /// The snapshot.
    pub fn encode(&self) -> Vec<u8> {
        let mut out = Encoder(MAGIC.to_vec());
        out.numbers([VERSION]).bytes(&self.cwd).tree(&self.root).numbers([self.overlays.len() as u64]);
        for overlay in &self.overlays {
            out.bytes(&overlay.target).tree(&overlay.upper).numbers([overlay.hidden.len() as u64]);
            for (path, file) in &overlay.hidden {
                out.bytes(path).numbers([file.kind.mode_bits().into(), file.mode.into(), file.size, file.inode]);
                out.time(file.modified).time(file.changed);
            }
            out.numbers([overlay.moves.as_ref().map_or(0, Moves::len) as u64]);
            for (path, source) in overlay.moves.iter().flatten() {
                out.bytes(path).bytes(source);
            }
        }
        let checksum = Sha256::digest(&out.0);
        out.0.extend_from_slice(&checksum);
        out.0
    }

    /// Reads a snapshot, or says what is wrong with it.
    pub fn decode(snapshot: &[u8]) -> Result<Self, String> {
        let mut input = Decoder(snapshot.strip_prefix(MAGIC).ok_or("it is not a sunaba snapshot")?);
        let (body, checksum) = snapshot.split_last_chunk::<CHECKSUM_SIZE>().ok_or("it is cut short")?;
        if Sha256::digest(body)[..] != checksum[..] {
            return Err("its checksum does not match, so it is damaged or cut short".into());
        }
        match input.number() {
            Some(version @ 1..=VERSION) => {
                input.image(version).filter(|_| input.0.len() == CHECKSUM_SIZE).ok_or("it is malformed".into())
            }
            version => Err(format!("its format {} is newer than this release reads", version.unwrap_or_default())),
        }
    }
}

struct Encoder(Vec<u8>);

impl Encoder {
    fn numbers<const N: usize>(&mut self, numbers: [u64; N]) -> &mut Self {
        self.0.extend(numbers.into_iter().flat_map(u64::to_le_bytes));
        self
    }

    fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.numbers([bytes.len() as u64]).0.extend_from_slice(bytes);
        self
    }

    fn time(&mut self, time: Timestamp) -> &mut Self {
        self.numbers([time.seconds.cast_unsigned(), time.nanos.into()])
    }

    fn tree(&mut self, records: &[Record]) -> &mut Self {
        self.numbers([records.len() as u64]);
        for record in records {
            self.numbers([record.parent as u64]).bytes(&record.name).numbers([record.mode.into()]);
            self.time(record.accessed).time(record.modified);
            match &record.item {
                Item::Directory => self.numbers([0]),
                Item::File(contents) if contents.start() > 0 => {
                    self.numbers([5, contents.len(), contents.start()]).bytes(contents.data())
                }
                Item::File(contents) => self.numbers([1, contents.len()]).bytes(contents.data()),
                Item::Symlink(target) => self.numbers([2]).bytes(target),
                Item::Fifo => self.numbers([3]),
                Item::Link(first) => self.numbers([4, *first as u64]),
            };
        }
        self
    }
}

struct Decoder<'a>(&'a [u8]);

impl<'a> Decoder<'a> {
    fn number<T: TryFrom<u64>>(&mut self) -> Option<T> {
        u64::from_le_bytes(self.0.split_off(..8)?.try_into().ok()?).try_into().ok()
    }

    fn bytes(&mut self) -> Option<&'a [u8]> {
        let length: usize = self.number()?;
        self.0.split_off(..length)
    }

    fn time(&mut self) -> Option<Timestamp> {
        let seconds = self.number::<u64>()?.cast_signed();
        Some(Timestamp { seconds, nanos: self.number().filter(|&nanos| nanos < 1_000_000_000)? })
    }

    fn list<T, C: FromIterator<T>>(&mut self, item: impl Fn(&mut Self) -> Option<T>) -> Option<C> {
        (0..self.number::<u64>()?).map(|_| item(self)).collect()
    }

    fn image(&mut self, version: u64) -> Option<Image> {
        let overlay = |input: &mut Self| {
            Some(OverlayImage {
                target: input.bytes()?.into(),
                upper: input.list(Self::record)?,
                hidden: input.list(Self::hidden)?,
                moves: match version {
                    1 => None,
                    _ => Some(input.list(|input| Some((input.bytes()?.to_vec(), input.bytes()?.to_vec())))?),
                },
            })
        };
        Some(Image { cwd: self.bytes()?.into(), root: self.list(Self::record)?, overlays: self.list(overlay)? })
    }

    fn record(&mut self) -> Option<Record> {
        let (parent, name, mode) = (self.number()?, self.bytes()?.into(), self.number()?);
        let (accessed, modified) = (self.time()?, self.time()?);
        let item = match self.number::<u64>()? {
            0 => Item::Directory,
            tag @ (1 | 5) => {
                let length = self.number::<i64>()?.cast_unsigned();
                let start = if tag == 5 { self.number()? } else { 0 };
                Item::File(Contents::from_parts(length, start, self.bytes()?)?)
            }
            2 => Item::Symlink(self.bytes()?.into()),
            3 => Item::Fifo,
            4 => Item::Link(self.number()?),
            _ => return None,
        };
        Some(Record { parent, name, item, mode, accessed, modified, is_open: false })
    }

    fn hidden(&mut self) -> Option<(Vec<u8>, Metadata)> {
        use FileType::{BlockDevice, CharDevice, Directory, Fifo, File, Socket, Symlink};
        let (path, bits) = (self.bytes()?.into(), self.number::<u32>()?);
        let kind = [File, Directory, Symlink, Fifo, CharDevice, BlockDevice, Socket]
            .into_iter()
            .find(|kind| kind.mode_bits() == bits)?;
        let (mode, size, inode) = (self.number()?, self.number()?, self.number()?);
        let file = Metadata { inode, ..Metadata::synthetic(kind, mode, size, self.time()?) };
        Some((path, Metadata { changed: self.time()?, ..file }))
    }
}
