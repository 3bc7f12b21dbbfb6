//! JSON values as jq sees them. Containers are shared, and copied only when a shared one is changed.

pub(crate) mod access;
pub(crate) mod arithmetic;
pub(crate) mod layout;
pub(crate) mod number;
mod object;
pub(crate) mod order;
mod release;
mod string;

use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use layout::Layout;
use number::Literal;
pub(crate) use object::Object;
use release::release;
pub(crate) use string::Str;

/// A JSON value.
#[derive(Clone, Default)]
pub(crate) enum Value {
    #[default]
    Null,
    Bool(bool),
    Number(f64),
    Literal(Rc<Literal>),
    String(Str),
    Array(Rc<Array>),
    Object(Rc<Object>),
}

/// The elements of an array.
#[derive(Clone, Default)]
pub(crate) struct Array {
    items: Vec<Value>,
    pub layout: Option<Rc<Layout>>,
}

impl Value {
    /// The name that `type` gives.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "boolean",
            Self::Number(_) | Self::Literal(_) => "number",
            Self::String(_) => "string",
            Self::Array(_) => "array",
            Self::Object(_) => "object",
        }
    }

    #[inline]
    pub fn is_truthy(&self) -> bool {
        !matches!(self, Self::Null | Self::Bool(false))
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    #[inline]
    pub fn is_container(&self) -> bool {
        matches!(self, Self::Array(_) | Self::Object(_))
    }

    #[inline]
    pub fn as_f64(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Literal(literal) => Some(literal.value),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    pub fn as_array(&self) -> Option<&[Self]> {
        if let Self::Array(items) = self { Some(items) } else { None }
    }

    pub fn as_object(&self) -> Option<&Object> {
        if let Self::Object(object) = self { Some(object) } else { None }
    }

    /// The number of elements or entries; scalars have none.
    #[inline]
    pub fn child_count(&self) -> usize {
        match self {
            Self::Array(items) => items.len(),
            Self::Object(object) => object.len(),
            _ => 0,
        }
    }

    /// The element or entry value at a position.
    #[inline]
    pub fn child(&self, at: usize) -> Option<&Self> {
        match self {
            Self::Array(items) => items.get(at),
            Self::Object(object) => object.entries().get(at).map(|entry| &entry.1),
            _ => None,
        }
    }

    /// The key of the child at a position.
    pub fn key_at(&self, at: usize) -> Self {
        match self.as_object().and_then(|object| object.entries().get(at)) {
            Some((key, _)) => Self::String(key.clone()),
            None => at.into(),
        }
    }

    pub fn children(&self) -> impl Iterator<Item = &Self> {
        (0..self.child_count()).filter_map(|at| self.child(at))
    }

    /// Whether both are the same container, or equal scalars.
    pub fn is_identical(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Number(a), Self::Number(b)) => a.to_bits() == b.to_bits(),
            (Self::Literal(a), Self::Literal(b)) => Rc::ptr_eq(a, b),
            (Self::String(a), Self::String(b)) => a == b,
            (Self::Array(a), Self::Array(b)) => Rc::ptr_eq(a, b),
            (Self::Object(a), Self::Object(b)) => Rc::ptr_eq(a, b),
            _ => false,
        }
    }
}

macro_rules! value_from {
    ($($source:ty: $name:ident => $value:expr,)*) => {$(
        impl From<$source> for Value {
            #[inline]
            fn from($name: $source) -> Self {
                $value
            }
        }
    )*};
}

value_from! {
    bool: flag => Self::Bool(flag),
    f64: number => Self::Number(number),
    usize: count => Self::Number(count as f64),
    &str: text => Self::String(text.into()),
    String: text => Self::String(text.into()),
    Str: text => Self::String(text),
    Vec<Value>: items => Self::Array(Rc::new(Array { items, layout: None })),
    Object: object => Self::Object(Rc::new(object)),
}

impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Self>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}

impl Deref for Array {
    type Target = Vec<Value>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.items
    }
}

impl DerefMut for Array {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.items
    }
}

impl Drop for Array {
    fn drop(&mut self) {
        release(self.items.iter_mut());
    }
}

/// Removes the items at these ascending, distinct positions in one pass.
fn remove_positions<T>(items: &mut Vec<T>, positions: &[usize]) {
    let mut doomed = positions.iter().copied().peekable();
    let mut at = 0..;
    items.retain(|_| at.next().is_none_or(|at| doomed.next_if_eq(&at).is_none()));
}
