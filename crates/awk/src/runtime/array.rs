//! Associative arrays.

use std::borrow::Cow;
use std::cell::{Cell, RefCell, RefMut};
use std::collections::VecDeque;
use std::hash::{BuildHasher, Hasher};
use std::rc::Rc;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use sunaba_text::number::push_signed;

use super::format::NumberFormat;
use super::order;
use super::text::{Pool, Spelling, Text};
use super::value::Value;

/// A subscript. Those that spell an integer are kept as one, so `a[1]` and `a["1"]` meet without formatting.
#[derive(Clone, Debug)]
pub(crate) enum Key<T> {
    Integer(i64),
    Text(T),
}

/// A subscript to look up.
pub(crate) type Probe<'a> = Key<Cow<'a, [u8]>>;

impl<'a> Probe<'a> {
    const INTEGER_DIGITS: usize = 15;

    #[inline]
    pub fn of(value: &'a Value, format: &NumberFormat) -> Self {
        match value {
            Value::Number(number) if (*number as i64) as f64 == *number && number.abs() < 1e15 => {
                Self::Integer(*number as i64)
            }
            Value::Index(index) => Self::Integer(*index),
            _ => Self::spelled(value.bytes(format)),
        }
    }

    pub fn named(name: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self::spelled(Cow::Borrowed(name.as_ref()))
    }

    #[inline]
    fn spelled(text: Cow<'a, [u8]>) -> Self {
        let (sign, digits) = match &*text {
            b"0" => return Self::Integer(0),
            [b'1'..=b'9', ..] => (1, &text[..]),
            [b'-', b'1'..=b'9', ..] => (-1, &text[1..]),
            _ => return Self::Text(text),
        };
        if digits.len() > Self::INTEGER_DIGITS || !digits.iter().all(u8::is_ascii_digit) {
            return Self::Text(text);
        }
        Self::Integer(sign * digits.iter().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0')))
    }
}

impl<T: std::ops::Deref<Target = [u8]>> Key<T> {
    #[inline]
    fn hash(&self, state: &RandomState) -> u64 {
        let mut hasher = state.build_hasher();
        match self {
            Self::Integer(integer) => hasher.write_i64(*integer),
            Self::Text(text) => hasher.write(text),
        }
        hasher.finish()
    }

    #[inline]
    fn is(&self, probe: &Probe<'_>) -> bool {
        match (self, probe) {
            (Self::Integer(this), Key::Integer(that)) => this == that,
            (Self::Text(this), Key::Text(that)) => **this == **that,
            _ => false,
        }
    }
}

impl Key<Spelling> {
    pub fn probe(&self) -> Probe<'_> {
        match self {
            Self::Integer(integer) => Key::Integer(*integer),
            Self::Text(text) => Key::Text(Cow::Borrowed(text)),
        }
    }

    pub fn to_text(&self, pool: &mut Pool) -> Text {
        match self {
            Self::Integer(integer) => pool.build(|out| push_signed(out, *integer)).0,
            Self::Text(text) => pool.copy(text),
        }
    }
}

/// A key of an array, and the type that it has as a value.
#[derive(Clone, Debug)]
pub(crate) struct Member {
    pub key: Key<Spelling>,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Origin {
    String,
    Input,
    /// gawk would keep it as an integer.
    Integer,
}

impl Member {
    pub fn to_value(&self, pool: &mut Pool) -> Value {
        match (&self.key, self.origin) {
            (Key::Integer(integer), Origin::Integer) => Value::Index(*integer),
            (key, Origin::Input) => Value::Input(key.to_text(pool)),
            (key, _) => Value::String(key.to_text(pool)),
        }
    }
}

#[derive(Debug)]
struct Entry {
    key: Key<Spelling>,
    origin: Origin,
    value: Value,
    /// The order of insertion, from which gawk's order of iteration follows.
    serial: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Array {
    /// A run of consecutive integer keys from `run_start`, with holes where some were deleted. It is used only
    /// when the first key was a natural number, and `table` never has a key within it.
    run: VecDeque<Option<Value>>,
    run_start: i64,
    table: HashTable<Entry>,
    hasher: RandomState,
    length: usize,
    inserted: u32,
    first_was_natural: bool,
}

impl Array {
    pub fn len(&self) -> usize {
        self.length
    }

    #[inline]
    fn run_index(&self, key: &Probe<'_>) -> Option<usize> {
        let Key::Integer(integer) = key else { return None };
        usize::try_from(integer - self.run_start).ok().filter(|&index| index < self.run.len())
    }

    #[inline]
    pub fn get(&self, key: &Probe<'_>) -> Option<&Value> {
        match self.run_index(key) {
            Some(index) => self.run[index].as_ref(),
            None => self.table.find(key.hash(&self.hasher), |entry| entry.key.is(key)).map(|entry| &entry.value),
        }
    }

    /// The element, created if need be.
    #[inline]
    pub fn entry(&mut self, key: &Probe<'_>, origin: Origin) -> &mut Value {
        if let Some(index) = self.run_index(key) {
            self.length += usize::from(self.run[index].is_none());
            return self.run[index].get_or_insert_default();
        }
        let hash = key.hash(&self.hasher);
        let table = match self.table.find_entry(hash, |entry| entry.key.is(key)) {
            Ok(found) => return &mut found.into_mut().value,
            Err(absent) => absent.into_table(),
        };
        if self.length == 0 {
            self.first_was_natural = order::is_natural(key);
        }
        self.length += 1;
        let key = match *key {
            Key::Integer(integer) => {
                if self.first_was_natural && order::is_natural(key) {
                    if self.run.is_empty() {
                        self.run_start = integer;
                    }
                    if integer == self.run_start + self.run.len() as i64 {
                        return self.run.push_back_mut(None).insert(Value::Untyped);
                    }
                }
                Key::Integer(integer)
            }
            Key::Text(ref text) => Key::Text(Spelling::new(text)),
        };
        self.inserted = self.inserted.wrapping_add(1);
        let entry = Entry { key, origin, value: Value::Untyped, serial: self.inserted };
        &mut table.insert_unique(hash, entry, |entry| entry.key.hash(&self.hasher)).into_mut().value
    }

    pub fn set(&mut self, key: &Probe<'_>, value: Value) {
        *self.entry(key, Origin::String) = value;
    }

    /// Makes the elements exactly 1, 2, 3….
    pub fn fill(&mut self, values: impl IntoIterator<Item = Value>) {
        self.clear(&mut Pool::default());
        self.run.extend(values.into_iter().map(Some));
        (self.run_start, self.length, self.first_was_natural) = (1, self.run.len(), true);
    }

    pub fn remove(&mut self, key: &Probe<'_>) -> Option<Value> {
        let removed = match self.run_index(key) {
            Some(index) => self.run[index].take()?,
            None => self.table.find_entry(key.hash(&self.hasher), |entry| entry.key.is(key)).ok()?.remove().0.value,
        };
        self.length -= 1;
        while self.run.pop_front_if(|value| value.is_none()).is_some() {
            self.run_start += 1;
        }
        while self.run.pop_back_if(|value| value.is_none()).is_some() {}
        Some(removed)
    }

    pub fn clear(&mut self, pool: &mut Pool) {
        self.run.drain(..).flatten().for_each(|value| value.recycle(pool));
        // Clearing costs the capacity, which a once large array should not pay again and again.
        if self.table.capacity() > 256 {
            self.table = HashTable::new();
        }
        self.table.clear();
        self.length = 0;
    }

    /// The keys, in the order of `for (k in a)`. Some are left out once the process has been killed.
    pub fn members(&self) -> Vec<Member> {
        let run = self.run.iter().zip(self.run_start..).filter(|(value, _)| value.is_some());
        let mut keys: Vec<_> =
            run.map(|(_, integer)| Member { key: Key::Integer(integer), origin: Origin::Integer }).collect();
        if self.table.is_empty() {
            return keys;
        }
        let mut entries: Vec<_> = self.table.iter().map(|entry| (entry.serial, entry)).collect();
        entries.sort_unstable_by_key(|(serial, _)| *serial);
        for batch in entries.chunks(1 << 16).take_while(|_| !crate::is_killed()) {
            keys.extend(batch.iter().map(|(_, entry)| Member { key: entry.key.clone(), origin: entry.origin }));
        }
        order::arrange(keys, self.first_was_natural)
    }

    fn take_subarrays(&mut self, into: &mut Vec<SharedArray>) {
        let values = self.run.drain(..).flatten().chain(self.table.drain().map(|entry| entry.value));
        into.extend(values.filter_map(|value| if let Value::Array(array) = value { Some(array) } else { None }));
    }
}

/// Arrays nest to any depth, so they are not dropped by recursion.
impl Drop for Array {
    fn drop(&mut self) {
        let mut pending = Vec::new();
        self.take_subarrays(&mut pending);
        while let Some(SharedArray(array)) = pending.pop() {
            if let Some(array) = Rc::into_inner(array) {
                array.elements.into_inner().take_subarrays(&mut pending);
            }
        }
    }
}

/// A reference to an array.
///
/// An untyped variable that is passed to a function must become an array if the parameter does. So both get a
/// reference to an array that is undecided, and counts as untyped until its first use as one or the other.
#[derive(Clone, Debug, Default)]
pub(crate) struct SharedArray(Rc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    kind: Cell<Kind>,
    elements: RefCell<Array>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Kind {
    #[default]
    Undecided,
    Array,
    Scalar,
}

impl SharedArray {
    #[inline]
    pub fn is_array(&self) -> bool {
        self.0.kind.get() == Kind::Array
    }

    fn decide(&self, kind: Kind) -> bool {
        if self.0.kind.get() == Kind::Undecided {
            self.0.kind.set(kind);
        }
        self.0.kind.get() == kind
    }

    /// Settles that this is an array, unless it is too late.
    pub fn use_as_array(&self) -> bool {
        self.decide(Kind::Array)
    }

    /// Settles that this is a scalar, unless it is too late.
    pub fn use_as_scalar(&self) -> bool {
        self.decide(Kind::Scalar)
    }

    pub fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    #[inline]
    pub fn elements(&self) -> RefMut<'_, Array> {
        self.0.elements.borrow_mut()
    }
}

impl From<Array> for Value {
    fn from(array: Array) -> Self {
        Self::Array(SharedArray(Rc::new(Shared { kind: Cell::new(Kind::Array), elements: RefCell::new(array) })))
    }
}
