//! What flows through a pipeline: a plain value, or a value that remembers where it was found.

use std::rc::Rc;

use crate::json::abbreviate;
use crate::lang::Dialect;
use crate::stop::{Result, fail};
use crate::value::Value;

/// The evaluator is written once over this trait, and pays for tracking paths only where they are asked for.
pub(crate) trait Item: Clone {
    const TRACED: bool;

    fn new(value: Value) -> Self;
    fn value(&self) -> &Value;
    fn into_value(self) -> Value;
    /// A computed value that takes this one's place.
    fn with(&self, value: Value) -> Self;
    /// Replaces the value by what `change` makes of it, without holding on to the old one.
    fn try_map(self, change: impl FnOnce(Value) -> Result<Value>) -> Result<Self>;
    /// Fails if a path may not go on from here, to `key` or to every child.
    fn entered(self, dialect: Dialect, key: Option<&Value>) -> Result<Self>;
    fn child(&self, key: impl FnOnce() -> Value, value: Value) -> Self;
    fn traced(&self) -> Traced;
    fn from_traced(traced: Traced) -> Self;
}

impl Item for Value {
    const TRACED: bool = false;

    fn new(value: Value) -> Self {
        value
    }

    fn value(&self) -> &Value {
        self
    }

    fn into_value(self) -> Value {
        self
    }

    fn with(&self, value: Value) -> Self {
        value
    }

    fn try_map(self, change: impl FnOnce(Value) -> Result<Value>) -> Result<Self> {
        change(self)
    }

    fn entered(self, _: Dialect, _: Option<&Value>) -> Result<Self> {
        Ok(self)
    }

    fn child(&self, _: impl FnOnce() -> Value, value: Value) -> Self {
        value
    }

    fn traced(&self) -> Traced {
        Traced::new(self.clone())
    }

    fn from_traced(traced: Traced) -> Self {
        traced.value
    }
}

/// A value, and the last place in the input that led to it.
#[derive(Clone)]
pub(crate) struct Traced {
    value: Value,
    place: Rc<Place>,
}

struct Place {
    value: Value,
    key: Value,
    parent: Option<Rc<Place>>,
}

impl Drop for Place {
    fn drop(&mut self) {
        let mut next = self.parent.take();
        while let Some(mut place) = next {
            next = Rc::get_mut(&mut place).and_then(|place| place.parent.take());
        }
    }
}

impl Traced {
    /// Whether the value is the one at its place, and was not computed from it.
    pub fn is_in_place(&self) -> bool {
        self.value.is_identical(&self.place.value)
    }

    /// This item as the start of paths: if its value was computed, it becomes a root of its own.
    pub fn settled(self) -> Self {
        if self.is_in_place() { self } else { Self::new(self.value) }
    }

    pub fn key(&self) -> &Value {
        &self.place.key
    }

    pub fn parent(&self) -> Option<Self> {
        self.place.parent.clone().map(|place| Self { value: place.value.clone(), place })
    }

    fn ancestry(&self) -> impl Iterator<Item = &Rc<Place>> {
        std::iter::successors(Some(&self.place), |place| place.parent.as_ref())
    }

    /// The keys from the root of the document.
    pub fn path(&self) -> Vec<Value> {
        let mut path: Vec<_> = self.ancestry().map(|place| place.key.clone()).collect();
        path.pop();
        path.reverse();
        path
    }

    /// The keys from `base`, if this value is a part of it.
    pub fn path_from(&self, base: &Self) -> Result<Vec<Value>> {
        let mut path = Vec::new();
        for place in self.ancestry().take_while(|_| self.is_in_place()) {
            if Rc::ptr_eq(place, &base.place) {
                path.reverse();
                return Ok(path);
            }
            path.push(place.key.clone());
        }
        fail(format!("Invalid path expression with result {}", abbreviate(&self.value)))
    }
}

impl Item for Traced {
    const TRACED: bool = true;

    fn new(value: Value) -> Self {
        Self { place: Rc::new(Place { value: value.clone(), key: Value::Null, parent: None }), value }
    }

    fn value(&self) -> &Value {
        &self.value
    }

    fn into_value(self) -> Value {
        self.value
    }

    fn with(&self, value: Value) -> Self {
        Self { value, place: self.place.clone() }
    }

    fn try_map(self, change: impl FnOnce(Value) -> Result<Value>) -> Result<Self> {
        Ok(Self { value: change(self.value)?, place: self.place })
    }

    fn entered(self, dialect: Dialect, key: Option<&Value>) -> Result<Self> {
        if dialect == Dialect::Yq || self.is_in_place() {
            return Ok(self.settled());
        }
        let attempt = key.map_or("iterate through".to_owned(), |key| format!("access element {} of", abbreviate(key)));
        fail(format!("Invalid path expression near attempt to {attempt} {}", abbreviate(&self.value)))
    }

    fn child(&self, key: impl FnOnce() -> Value, value: Value) -> Self {
        Self { place: Rc::new(Place { value: value.clone(), key: key(), parent: Some(self.place.clone()) }), value }
    }

    fn traced(&self) -> Traced {
        self.clone()
    }

    fn from_traced(traced: Traced) -> Self {
        traced
    }
}
