//! The object database.

pub mod cache;
pub mod check;
pub mod delta;
pub mod id;
pub mod loose;
pub mod object;
pub mod pack;
pub mod tree;
mod writing;

use flate2::{Compress, Decompress};
use sunaba_process::Process;

use self::cache::Cache;
use self::pack::{Base, Pack, Pages};
use crate::prelude::*;

const PAGE_CACHE: usize = 8 << 20;
const OBJECT_CACHE: usize = 24 << 20;
/// git writes chains of at most 4,095 deltas.
const MAX_CHAIN: usize = 10_000;

#[derive(Clone)]
pub struct Object {
    pub kind: Kind,
    pub data: Rc<Vec<u8>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Id(Id),
    Packed(usize, u64),
}

pub struct Store {
    process: Rc<Process>,
    /// Our `objects`, and then the alternates.
    directories: Vec<Vec<u8>>,
    packs: RefCell<Option<Rc<Vec<Rc<Pack>>>>>,
    files_opened: Cell<usize>,
    pages: Pages,
    cache: RefCell<Cache<Key, Object>>,
    listings: RefCell<HashMap<u8, Rc<Vec<Id>>>>,
    /// Objects that can be read but are not stored, such as the trees of the index.
    imagined: RefCell<HashMap<Id, Object>>,
    inflater: RefCell<Decompress>,
    deflater: RefCell<Option<Compress>>,
}

impl Store {
    pub fn open(process: &Rc<Process>, directory: Vec<u8>) -> Result<Self> {
        let mut directories = vec![directory];
        let mut at = 0;
        while let Some(directory) = directories.get(at).cloned() {
            let path = cat!(directory, "/info/alternates");
            for line in if_present(process.read_file(&path), &path)?.unwrap_or_default().lines() {
                let other = path::normalize(&directory, line);
                if !line.is_empty()
                    && !line.starts_with(b"#")
                    && !directories.contains(&other)
                    && directories.len() < 64
                {
                    directories.push(other);
                }
            }
            at += 1;
        }
        // git knows the empty tree in every repository, stored or not.
        let empty_tree = (Id::EMPTY_TREE, Object { kind: Kind::Tree, data: Rc::default() });
        Ok(Self {
            process: process.clone(),
            directories,
            packs: RefCell::default(),
            files_opened: Cell::default(),
            pages: Rc::new(RefCell::new(Cache::new(PAGE_CACHE))),
            cache: RefCell::new(Cache::new(OBJECT_CACHE)),
            listings: RefCell::default(),
            imagined: RefCell::new([empty_tree].into_iter().collect()),
            inflater: RefCell::new(Decompress::new(true)),
            deflater: RefCell::default(),
        })
    }

    pub fn directory(&self) -> &[u8] {
        &self.directories[0]
    }

    /// Forgets which packs and loose objects there are.
    pub fn rescan(&self) {
        self.packs.take();
        self.listings.take();
    }

    pub fn packs(&self) -> Result<Rc<Vec<Rc<Pack>>>> {
        if let Some(packs) = &*self.packs.borrow() {
            return Ok(packs.clone());
        }
        let mut packs = Vec::new();
        for directory in &self.directories {
            let directory = cat!(directory, "/pack/");
            for entry in if_present(self.process.fs().read_dir(&directory), &directory)?.unwrap_or_default() {
                if entry.name.ends_with(b".idx") {
                    // The caches know a pack's three files by number. No number is reused, even after a rescan.
                    let number = self.files_opened.replace(self.files_opened.get() + 3);
                    packs.extend(
                        Pack::open(&self.process, cat!(directory, entry.name), number, &self.pages)?.map(Rc::new),
                    );
                }
            }
        }
        // The largest pack is the likeliest to have an object.
        packs.sort_by_key(|pack| std::cmp::Reverse(pack.count));
        Ok(self.packs.borrow_mut().insert(Rc::new(packs)).clone())
    }

    fn find_packed(&self, id: Id) -> Result<Option<(Rc<Pack>, u64)>> {
        for pack in self.packs()?.iter() {
            if let Some(offset) = pack.find(id)?
                && pack.data(&self.process)?.is_some()
            {
                return Ok(Some((pack.clone(), offset)));
            }
        }
        Ok(None)
    }

    /// Whether the object is stored.
    pub fn has(&self, id: Id) -> Result<bool> {
        let is_loose = |directory: &Vec<u8>| self.process.fs().metadata(&loose::loose_path(directory, id)).is_ok();
        Ok(self.find_packed(id)?.is_some() || self.directories.iter().any(is_loose))
    }

    pub fn find(&self, id: Id) -> Result<Option<Object>> {
        self.process.check()?;
        let known = self.cache.borrow_mut().get(Key::Id(id)).or_else(|| self.imagined.borrow().get(&id).cloned());
        if known.is_some() {
            return Ok(known);
        }
        // Another git may have packed it between the two looks.
        for _ in 0..2 {
            if let Some((pack, offset)) = self.find_packed(id)? {
                return self.unpack(&pack, offset).map(Some);
            }
            if let Some((kind, _, data)) = self.read_loose(id, false)? {
                let object = Object { kind, data: Rc::new(data) };
                self.remember(Key::Id(id), &object);
                return Ok(Some(object));
            }
            self.packs.take();
        }
        Ok(None)
    }

    fn remember(&self, key: Key, object: &Object) {
        self.cache.borrow_mut().insert(key, object.clone(), object.data.capacity());
    }

    pub fn read(&self, id: Id) -> Result<Object> {
        self.find(id)?.ok_or_else(|| fatal!("bad object ", id))
    }

    pub fn read_as(&self, id: Id, kind: Kind) -> Result<Rc<Vec<u8>>> {
        match self.find(id)? {
            Some(object) if object.kind == kind => Ok(object.data),
            Some(object) => die!("object ", id, " is a ", object.kind, ", not a ", kind),
            None => die!("unable to read ", kind, " (", id, ")"),
        }
    }

    pub fn blob(&self, id: Id) -> Result<Rc<Vec<u8>>> {
        self.read_as(id, Kind::Blob)
    }

    /// The entry that a delta is against.
    fn base_of(pack: &Pack, base: &Base, depth: usize) -> Result<u64> {
        match base {
            _ if depth > MAX_CHAIN => die!("a delta chain in ", pack.index.path, " is endless"),
            Base::Offset(offset) => Ok(*offset),
            Base::Id(id) => {
                pack.find(*id)?.ok_or_else(|| fatal!("the delta base ", id, " is missing from ", pack.index.path))
            }
            Base::None(_) => die!("an entry of ", pack.index.path, " is not a delta"),
        }
    }

    fn unpack(&self, pack: &Pack, mut offset: u64) -> Result<Object> {
        let file = pack.data(&self.process)?.ok_or(Errno::ENOENT)?;
        let inflate = |entry: &_| {
            file.inflate(&self.process, &mut self.inflater.borrow_mut(), entry, u64::MAX).map(|found| found.0)
        };
        // Down to a base that is whole or cached, then up again. Each step is cached, since neighbours share bases.
        let mut chain = Vec::new();
        let mut object = loop {
            if let Some(object) = self.cache.borrow_mut().get(Key::Packed(pack.number(), offset)) {
                break object;
            }
            let entry = file.entry(offset)?;
            if let Base::None(kind) = entry.base {
                let object = Object { kind, data: Rc::new(inflate(&entry)?) };
                self.remember(Key::Packed(pack.number(), offset), &object);
                break object;
            }
            let base = Self::base_of(pack, &entry.base, chain.len())?;
            chain.push((std::mem::replace(&mut offset, base), entry));
        };
        for (offset, entry) in chain.iter().rev() {
            let data = delta::apply_within(&self.process, &object.data, &inflate(entry)?)?;
            object.data =
                Rc::new(data.ok_or_else(|| fatal!("the delta at offset ", offset, " in ", file.path, " is corrupt"))?);
            self.remember(Key::Packed(pack.number(), *offset), &object);
        }
        Ok(object)
    }

    /// An object's kind and size, without reading all of it.
    pub fn describe(&self, id: Id) -> Result<Option<(Kind, u64)>> {
        let Some((pack, offset)) = self.find_packed(id)? else {
            return match self.read_loose(id, true)? {
                Some((kind, size, _)) => Ok(Some((kind, size))),
                None => Ok(self.find(id)?.map(|object| (object.kind, object.data.len() as u64))),
            };
        };
        let file = pack.data(&self.process)?.ok_or(Errno::ENOENT)?;
        let mut entry = file.entry(offset)?;
        let mut size = entry.size;
        // A delta starts with the sizes of its base and its result, ten bytes each at most. Only the end of its chain
        // has the kind.
        if !matches!(entry.base, Base::None(_)) {
            let (start, _) = file.inflate(&self.process, &mut self.inflater.borrow_mut(), &entry, 20)?;
            size = delta::result_size(&start).ok_or_else(|| fatal!("packed object ", id, " is corrupt"))? as u64;
        }
        let mut depth = 0;
        loop {
            if let Base::None(kind) = entry.base {
                return Ok(Some((kind, size)));
            }
            entry = file.entry(Self::base_of(&pack, &entry.base, depth)?)?;
            depth += 1;
        }
    }

    /// The bytes that an object takes in its pack or its file.
    pub fn size_on_disk(&self, id: Id) -> Result<u64> {
        let Some((pack, offset)) = self.find_packed(id)? else {
            return Ok(self
                .directories
                .iter()
                .find_map(|directory| self.process.fs().metadata(&loose::loose_path(directory, id)).ok())
                .map_or(0, |file| file.size));
        };
        let file = pack.data(&self.process)?.ok_or(Errno::ENOENT)?;
        Ok(file.inflate(&self.process, &mut self.inflater.borrow_mut(), &file.entry(offset)?, u64::MAX)?.1 - offset)
    }

    /// Every object, in order.
    pub fn all_ids(&self) -> Result<Vec<Id>> {
        let buckets =
            (0..=255).map(|byte| self.with_prefix(Id(std::array::from_fn(|at| if at == 0 { byte } else { 0 })), 2));
        Ok(buckets.collect::<Result<Vec<_>>>()?.concat())
    }

    pub fn kind(&self, id: Id) -> Result<Kind> {
        Ok(self.describe(id)?.ok_or_else(|| fatal!("bad object ", id))?.0)
    }

    /// The objects whose ids start with the first `digits` of `low`.
    pub fn with_prefix(&self, low: Id, digits: usize) -> Result<Vec<Id>> {
        let mut found: Vec<Id> =
            self.loose_ids(low.0[0])?.iter().copied().filter(|id| id.shared_digits(low) >= digits).collect();
        for pack in self.packs()?.iter() {
            for position in pack.lower_bound(low)?..pack.count {
                match pack.id_at(position)? {
                    id if id.shared_digits(low) >= digits => found.push(id),
                    _ => break,
                }
            }
        }
        found.sort_unstable();
        found.dedup();
        Ok(found)
    }

    /// How many digits tell `id` from all other objects.
    pub fn unique_digits(&self, id: Id) -> Result<usize> {
        let mut neighbours = self.loose_ids(id.0[0])?.to_vec();
        for pack in self.packs()?.iter() {
            // A pack's ids are sorted, so those that share the most digits with `id` are next to its place.
            let position = pack.lower_bound(id)?;
            for position in position.saturating_sub(1)..pack.count.min(position.saturating_add(2)) {
                neighbours.push(pack.id_at(position)?);
            }
        }
        Ok(neighbours.iter().filter(|&&other| other != id).map(|other| other.shared_digits(id) + 1).max().unwrap_or(1))
    }
}
