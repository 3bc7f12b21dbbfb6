//! Copy-on-write without an atomic operation on each write.

use std::ops::Deref;
use std::sync::Arc;

/// A value that is owned outright, except between [`Shareable::share`] and the next write.
#[derive(Clone, Default)]
pub struct Shareable<T> {
    owned: T,
    shared: Option<Arc<T>>,
}

impl<T: Clone + Default> Shareable<T> {
    /// Makes clones cheap.
    pub fn share(&mut self) {
        self.shared.get_or_insert_with(|| Arc::new(std::mem::take(&mut self.owned)));
    }

    #[inline]
    pub fn write(&mut self) -> &mut T {
        if self.shared.is_some() {
            self.take_back();
        }
        &mut self.owned
    }

    #[cold]
    fn take_back(&mut self) {
        self.owned = self.shared.take().map(Arc::unwrap_or_clone).unwrap_or_default();
    }
}

impl<T> From<T> for Shareable<T> {
    fn from(owned: T) -> Self {
        Self { owned, shared: None }
    }
}

impl<T> Deref for Shareable<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.shared.as_deref().unwrap_or(&self.owned)
    }
}
