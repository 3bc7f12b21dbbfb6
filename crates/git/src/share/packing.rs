//! Writes packs and their indexes, an object at a time.

use flate2::{Compress, Compression, Crc, FlushCompress, Status};
use sunaba_process::Stream;

use super::reach::Listed;
use crate::lock::Temporary;
use crate::prelude::*;
use crate::store::id::Hasher;
use crate::store::pack::CRUFT_HEADER;

/// Fewer objects than this are kept loose, as in git.
pub const WORTH_A_PACK: usize = 100;
const MAX_CHAIN: usize = 50;
const BLOCK: usize = 16;
/// Larger objects are stored whole.
const MAX_DELTA_BASE: usize = 8 << 20;

/// What an index says of one object: its id, the CRC of its entry, and where that is.
pub type Located = (Id, u32, u64);

fn push_size(out: &mut Vec<u8>, mut size: usize) {
    while size > 0x7f {
        out.push(size as u8 | 0x80);
        size >>= 7;
    }
    out.push(size as u8);
}

/// The instructions that build `target` from `base`, if they are much shorter than it.
fn make_delta(base: &[u8], target: &[u8]) -> Option<Vec<u8>> {
    let blocks: HashMap<&[u8], usize> =
        base.chunks_exact(BLOCK).enumerate().rev().map(|(number, block)| (block, number * BLOCK)).collect();
    let (mut out, mut at, mut written) = (Vec::new(), 0, 0);
    push_size(&mut out, base.len());
    push_size(&mut out, target.len());
    let insert = |out: &mut Vec<u8>, data: &[u8]| {
        data.chunks(0x7f).for_each(|piece| out.extend([piece.len() as u8].iter().chain(piece)))
    };
    while let Some(block) = target.get(at..at + BLOCK) {
        let Some(&found) = blocks.get(block) else {
            at += 1;
            continue;
        };
        let back = base[..found].iter().rev().zip(target[written..at].iter().rev()).take_while(|(a, b)| a == b).count();
        let length = back + base[found..].iter().zip(&target[at..]).take_while(|(a, b)| a == b).count();
        insert(&mut out, &target[written..at - back]);
        let (fields, code) = (((length as u64) << 32 | (found - back) as u64).to_le_bytes(), out.len());
        out.push(0x80);
        for (bit, &byte) in fields.iter().enumerate().filter(|field| *field.1 != 0) {
            out[code] |= 1 << bit;
            out.push(byte);
        }
        at += length - back;
        written = at;
    }
    insert(&mut out, &target[written..]);
    (out.len() + 20 < target.len() / 2).then_some(out)
}

/// A file that ends with the SHA-1 of all before.
struct Sealed<'a> {
    stream: &'a Stream,
    hasher: Hasher,
    pending: Vec<u8>,
    length: u64,
}

impl<'a> Sealed<'a> {
    fn new(stream: &'a Stream) -> Self {
        Self { stream, hasher: Hasher::starting_with(b""), pending: Vec::new(), length: 0 }
    }

    fn write(&mut self, data: &[u8]) -> Result {
        self.hasher.update(data);
        self.length += data.len() as u64;
        self.pending.extend_from_slice(data);
        if self.pending.len() >= 128 << 10 {
            self.stream.write_all(&self.pending)?;
            self.pending.clear();
        }
        Ok(())
    }

    fn seal(self) -> Result<Id> {
        let checksum = self.hasher.finish()?;
        self.stream.write_all(&[&self.pending[..], &checksum.0].concat())?;
        Ok(checksum)
    }
}

impl Repo {
    /// Writes a pack of `objects`. Each version of a path is a delta against the next newer one, where that pays.
    pub fn write_pack(&self, mut objects: Vec<Listed>, stream: &Stream) -> Result<(Id, Vec<Located>)> {
        objects.sort_by_key(|object| (object.kind, object.place));
        let (mut file, mut deflater, mut located) =
            (Sealed::new(stream), Compress::new(Compression::new(6), true), Vec::new());
        file.write(&[*b"PACK", 2_u32.to_be_bytes(), (objects.len() as u32).to_be_bytes()].concat())?;
        let mut block = vec![0; 64 << 10];
        for group in objects.chunk_by(|a, b| (a.kind, a.place) == (b.kind, b.place) && a.kind != Kind::Commit) {
            // The last object, where it is, and the length of its chain.
            let mut last: Option<(Rc<Vec<u8>>, u64, usize)> = None;
            for &Listed { id, kind, .. } in group {
                let (data, offset) = (self.store.read_as(id, kind)?, file.length);
                let base = last.take().filter(|last| last.2 < MAX_CHAIN && last.0.len() <= MAX_DELTA_BASE);
                let delta =
                    base.and_then(|(base, at, chain)| Some((make_delta(&base, &data)?, offset - at, chain + 1)));
                let mut input = delta.as_ref().map_or(&data[..], |delta| &delta.0);
                let mut header = vec![if delta.is_some() { 6 } else { kind as u8 } << 4 | (input.len() & 15) as u8];
                if input.len() > 15 {
                    header[0] |= 0x80;
                    push_size(&mut header, input.len() >> 4);
                }
                if let Some(mut distance) = delta.as_ref().map(|delta| delta.1) {
                    let at = header.len();
                    header.push(distance as u8 & 0x7f);
                    while distance > 0x7f {
                        distance = (distance >> 7) - 1;
                        header.insert(at, distance as u8 | 0x80);
                    }
                }
                let mut crc = Crc::new();
                crc.update(&header);
                file.write(&header)?;
                deflater.reset();
                loop {
                    let before = (deflater.total_in(), deflater.total_out());
                    let status = deflater
                        .compress(input, &mut block, FlushCompress::Finish)
                        .map_err(|error| fatal!(error.to_string()))?;
                    let made = &block[..(deflater.total_out() - before.1) as usize];
                    input = &input[(deflater.total_in() - before.0) as usize..];
                    crc.update(made);
                    file.write(made)?;
                    if status == Status::StreamEnd {
                        break;
                    }
                }
                located.push((id, crc.sum(), offset));
                last = Some((data.clone(), offset, delta.map_or(0, |delta| delta.2)));
            }
        }
        Ok((file.seal()?, located))
    }

    /// A new file beside the packs.
    pub fn pack_draft(&self) -> Result<(Temporary, Stream)> {
        Temporary::create(
            &self.process,
            crate::lock::unique_path(&self.process, &self.git_path("objects/pack"), "tmp_pack_"),
            0o444,
        )
        .map_err(|errno| fatal!("unable to create temporary pack file: ", errno))
    }

    /// Gives a finished pack its index and its name, which is returned without an ending.
    pub fn install_pack(&self, pack: Temporary, checksum: Id, mut objects: Vec<Located>) -> Result<Vec<u8>> {
        objects.sort_unstable();
        let (index, stream) = self.pack_draft()?;
        let (mut file, mut large) = (Sealed::new(&stream), Vec::new());
        file.write(b"\xfftOc\0\0\0\x02")?;
        (0..=255).try_for_each(|byte| {
            file.write(&(objects.partition_point(|object| object.0.0[0] <= byte) as u32).to_be_bytes())
        })?;
        objects.iter().try_for_each(|object| file.write(&object.0.0))?;
        objects.iter().try_for_each(|object| file.write(&object.1.to_be_bytes()))?;
        for &(_, _, offset) in &objects {
            let small = u32::try_from(offset).ok().filter(|&offset| offset < 1 << 31);
            file.write(&small.unwrap_or(1 << 31 | (large.len() / 8) as u32).to_be_bytes())?;
            large.extend(small.is_none().then_some(offset.to_be_bytes()).into_iter().flatten());
        }
        file.write(&[&large[..], &checksum.0].concat())?;
        file.seal()?;
        stream.handle().sync()?;
        drop(stream);
        let stem = self.git_path(&format!("objects/pack/pack-{checksum}"));
        if self.process.fs().metadata(&cat!(stem, ".idx")).is_err() {
            pack.rename(&cat!(stem, ".pack"))?;
            index.rename(&cat!(stem, ".idx"))?;
        }
        self.store.rescan();
        Ok(stem)
    }

    /// Stores a pack of objects that `source` has.
    pub fn pack_from(&self, source: &Self, objects: Vec<Listed>) -> Result<Vec<u8>> {
        let (pack, stream) = self.pack_draft()?;
        let (checksum, located) = source.write_pack(objects, &stream)?;
        stream.handle().sync()?;
        drop(stream);
        self.install_pack(pack, checksum, located)
    }

    /// Stores a pack of objects that nothing needs, with the time at which each was last wanted.
    pub fn pack_cruft(&self, times: &BTreeMap<Id, i64>) -> Result<Vec<u8>> {
        let listed = times.keys().zip(0..).map(|(&id, place)| Ok(Listed { id, kind: self.store.kind(id)?, place }));
        let stem = self.pack_from(self, listed.collect::<Result<_>>()?)?;
        let checksum = stem.rsplit_str("-").next().and_then(Id::parse).unwrap_or_default();
        let (draft, stream) = self.pack_draft()?;
        let mut file = Sealed::new(&stream);
        file.write(CRUFT_HEADER)?;
        times.values().try_for_each(|&time| file.write(&(time.clamp(0, u32::MAX.into()) as u32).to_be_bytes()))?;
        file.write(&checksum.0)?;
        file.seal()?;
        stream.handle().sync()?;
        drop(stream);
        // Until then it is an ordinary pack, all of whose objects count as new.
        draft.rename(&cat!(stem, ".mtimes"))?;
        Ok(stem)
    }

    /// Stores those of `objects` that are missing here.
    pub fn copy_from(&self, source: &Self, mut objects: Vec<Listed>) -> Result {
        objects.retain(|object| !self.store.has(object.id).unwrap_or(false));
        if objects.len() >= WORTH_A_PACK {
            return self.pack_from(source, objects).map(drop);
        }
        objects.iter().rev().try_for_each(|object| {
            self.store.write(object.kind, &source.store.read_as(object.id, object.kind)?).map(drop)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deltas_rebuild_their_target() {
        let (mut random, mut made) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..300 {
            let base: Vec<u8> = (0..random.usize(1..3000)).map(|_| random.u8(..4)).collect();
            let mut target = base.clone();
            for _ in 0..random.usize(..4) {
                let at = random.usize(..=target.len());
                target.splice(
                    at..target.len().min(at + random.usize(..50)),
                    (0..random.usize(..200)).map(|byte| byte as u8),
                );
            }
            if let Some(mut delta) = make_delta(&base, &target) {
                assert_eq!(crate::store::delta::apply(&base, &delta), Some(target));
                // Damage must not panic.
                let at = random.usize(4..delta.len());
                delta[at] = random.u8(..);
                crate::store::delta::apply(&base, &delta);
                made += 1;
            }
        }
        assert!(made > 100);
    }
}
