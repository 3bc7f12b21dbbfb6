//! The options of a command line, in order and by name.

use std::ops::{Deref, DerefMut};
use std::sync::OnceLock;

/// A list this short is searched from its end.
const SHORT: usize = 16;

/// One of a few names.
pub trait Named {
    /// Which.
    fn name(&self) -> &'static str;
}

/// A `Vec` that finds the last item of a name in a time that does not grow with its length.
///
/// Commands ask for an option once for each operand, and a script chooses how many there are of both.
#[derive(Clone, Debug)]
pub struct NamedList<T> {
    items: Vec<T>,
    /// Where the last item of each name is.
    lasts: OnceLock<Vec<usize>>,
}

impl<T: Named> NamedList<T> {
    /// The last item called `name`.
    pub fn last_named(&self, name: &str) -> Option<&T> {
        if self.items.len() <= SHORT {
            return self.items.iter().rfind(|item| item.name() == name);
        }
        let index = || {
            let mut lasts: Vec<usize> = Vec::new();
            for (at, item) in self.items.iter().enumerate().rev() {
                lasts.extend(lasts.iter().all(|&last| self.items[last].name() != item.name()).then_some(at));
            }
            lasts
        };
        self.lasts.get_or_init(index).iter().map(|&at| &self.items[at]).find(|item| item.name() == name)
    }
}

impl<T> Default for NamedList<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> From<Vec<T>> for NamedList<T> {
    fn from(items: Vec<T>) -> Self {
        Self { items, lasts: OnceLock::new() }
    }
}

impl<T> Deref for NamedList<T> {
    type Target = Vec<T>;

    fn deref(&self) -> &Vec<T> {
        &self.items
    }
}

impl<T> DerefMut for NamedList<T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        self.lasts.take();
        &mut self.items
    }
}

impl<T> IntoIterator for NamedList<T> {
    type Item = T;
    type IntoIter = std::vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.items.into_iter()
    }
}

impl<'a, T> IntoIterator for &'a NamedList<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.items.iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Named for (&'static str, usize) {
        fn name(&self) -> &'static str {
            self.0
        }
    }

    #[test]
    fn the_last_of_a_name_is_found_as_the_list_changes() {
        let (names, mut list) = (["a", "b", "c", "d"], NamedList::default());
        for step in 0..200 {
            list.push((names[step * step % 7 % 3], step));
            list.retain(|item| step % 50 != 0 || item.0 != "b");
            for name in names {
                assert_eq!(list.last_named(name), list.iter().rfind(|item| item.0 == name));
            }
        }
    }
}
