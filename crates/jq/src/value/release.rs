//! Dropping values without unbounded recursion: a program can nest them millions deep.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::Value;

const MAX_DEPTH: u32 = 32;

thread_local! {
    static DEPTH: Cell<u32> = const { Cell::new(0) };
    /// What lay deeper, for the outermost level to drop.
    static DEFERRED: RefCell<Vec<Value>> = const { RefCell::new(Vec::new()) };
}

/// One level of the recursion. The thread goes on to serve other calls, so even an unwinding must leave nothing behind.
struct Level(u32);

impl Level {
    #[inline]
    fn finish(&self) {
        while self.0 == 0
            && let Some(next) = DEFERRED.with_borrow_mut(pop)
        {
            drop(next);
        }
    }
}

impl Drop for Level {
    #[inline]
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.finish();
        }
        DEPTH.set(self.0);
    }
}

/// The list's memory goes with its last value.
fn pop(deferred: &mut Vec<Value>) -> Option<Value> {
    if deferred.is_empty() {
        *deferred = Vec::new();
    }
    deferred.pop()
}

/// Whether dropping `value` would go on to its children.
#[inline]
fn is_last_owner(value: &Value) -> bool {
    match value {
        Value::Array(items) => Rc::strong_count(items) == 1,
        Value::Object(object) => Rc::strong_count(object) == 1,
        _ => false,
    }
}

/// Drops the containers among `children`.
pub(super) fn release<'a>(children: impl Iterator<Item = &'a mut Value>) {
    for child in children.filter(|child| child.is_container()).map(std::mem::take).filter(is_last_owner) {
        let depth = DEPTH.get();
        if depth >= MAX_DEPTH {
            // The list is smaller than what is being freed, and a refusal would drop `child` while the list is borrowed.
            sunaba_meter::exempt(|| DEFERRED.with_borrow_mut(|deferred| deferred.push(child)));
            continue;
        }
        let level = Level(depth);
        DEPTH.set(depth + 1);
        drop(child);
        level.finish();
    }
}
