//! Takes in a pack from elsewhere: checks it, finds the id of each object, and stores it.

use flate2::{Crc, Decompress};

use super::packing::{Located, WORTH_A_PACK};
use crate::lock::Temporary;
use crate::prelude::*;
use crate::store::cache::Cache;
use crate::store::delta;
use crate::store::id::Hasher;
use crate::store::pack::{Base, Paged};

/// git writes chains of at most 4,095 deltas.
const MAX_CHAIN: usize = 10_000;

struct Scan<'a> {
    repo: &'a Repo,
    file: &'a Paged,
    inflater: Decompress,
    objects: Vec<Located>,
    /// The deltas that wait for each base.
    by_offset: HashMap<u64, Vec<usize>>,
    by_id: HashMap<Id, Vec<usize>>,
    /// Whether each object is stored by itself.
    loosens: bool,
}

impl Scan<'_> {
    fn data(&mut self, at: usize) -> Result<Vec<u8>> {
        Ok(self
            .file
            .inflate(&self.repo.process, &mut self.inflater, &self.file.entry(self.objects[at].2)?, u64::MAX)?
            .0)
    }

    fn name(&mut self, at: usize, kind: Kind, data: &[u8]) -> Result {
        self.objects[at].0 = if self.loosens { self.repo.store.write(kind, data)? } else { Id::of(kind, data)? };
        Ok(())
    }

    fn waiting_for(&mut self, at: usize) -> Vec<usize> {
        let (id, _, offset) = self.objects[at];
        [self.by_offset.remove(&offset), self.by_id.remove(&id)].into_iter().flatten().flatten().collect()
    }

    /// Resolves the deltas that rest on `base`, holding only the bases that some still wait for.
    fn resolve(&mut self, kind: Kind, base: Rc<Vec<u8>>, deltas: Vec<usize>) -> Result {
        let mut pending: Vec<_> = deltas.into_iter().map(|at| (at, base.clone(), 1)).collect();
        drop(base);
        while let Some((at, base, depth)) = pending.pop() {
            let data = delta::apply_within(&self.repo.process, &base, &self.data(at)?)?.filter(|_| depth <= MAX_CHAIN);
            let data = Rc::new(data.ok_or_else(|| {
                fatal!("pack has bad object at offset ", self.objects[at].2, ": failed to apply delta")
            })?);
            self.name(at, kind, &data)?;
            pending.extend(self.waiting_for(at).into_iter().map(|next| (next, data.clone(), depth + 1)));
        }
        Ok(())
    }

    /// Says whether the pack stands on its own, without objects that are already here.
    fn run(&mut self, count: u32) -> Result<bool> {
        let (mut offset, mut whole) = (12, Vec::new());
        for at in 0..count as usize {
            let entry = self.file.entry(offset)?;
            let ((data, end), mut crc) =
                (self.file.inflate(&self.repo.process, &mut self.inflater, &entry, u64::MAX)?, Crc::new());
            self.file.feed(offset..end, &mut |piece| crc.update(piece))?;
            self.objects.push((Id::NULL, crc.sum(), std::mem::replace(&mut offset, end)));
            match entry.base {
                Base::None(kind) => self.name(at, kind, &data).map(|()| whole.push((at, kind)))?,
                Base::Offset(base) => self.by_offset.entry(base).or_default().push(at),
                Base::Id(base) => self.by_id.entry(base).or_default().push(at),
            }
        }
        if offset + 20 != self.file.size {
            die!("pack has junk at the end");
        }
        for (at, kind) in whole {
            if let deltas @ [_, ..] = &self.waiting_for(at)[..] {
                let base = Rc::new(self.data(at)?);
                self.resolve(kind, base, deltas.to_vec())?;
            }
        }
        let outside: Vec<Id> = self.by_id.keys().copied().collect();
        for &id in &outside {
            if let Some((base, deltas)) =
                self.repo.store.find(id)?.and_then(|base| Some((base, self.by_id.remove(&id)?)))
            {
                self.resolve(base.kind, base.data, deltas)?;
            }
        }
        match self.objects.iter().filter(|object| object.0.is_null()).count() {
            0 => Ok(outside.is_empty()),
            count => die!("pack has ", counted(count, "unresolved delta")),
        }
    }
}

impl Repo {
    /// Stores the pack that has been written to `draft`.
    pub fn take_pack(&self, draft: Temporary) -> Result {
        let pages = Rc::new(RefCell::new(Cache::new(4 << 20)));
        let file = Paged::open(&self.process, draft.path.clone(), 0, &pages)?
            .filter(|file| file.size >= 32)
            .ok_or_else(|| fatal!("early EOF"))?;
        let mut hasher = Hasher::starting_with(b"");
        file.feed(0..file.size - 20, &mut |piece| hasher.update(piece))?;
        let checksum = hasher.finish()?;
        if !matches!(&file.read(0)?, b"PACK\0\0\0\x02" | b"PACK\0\0\0\x03")
            || checksum != Id(file.read(file.size - 20)?)
        {
            die!("pack is corrupted (SHA1 mismatch)");
        }
        let count = u32::from_be_bytes(file.read(8)?);
        let scan = |loosens| {
            let (objects, by_offset, by_id) = Default::default();
            let mut scan =
                Scan { repo: self, file: &file, inflater: Decompress::new(true), objects, by_offset, by_id, loosens };
            Ok::<_, Error>(scan.run(count)?.then_some(scan.objects))
        };
        match (count as usize >= WORTH_A_PACK).then(|| scan(false)).transpose()?.flatten() {
            Some(objects) => {
                drop(file);
                self.install_pack(draft, checksum, objects).map(drop)
            }
            None => scan(true).map(drop),
        }
    }
}
