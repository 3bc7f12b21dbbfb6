//! Gives wasmtime our memories in place of its own.

use std::cell::Cell;
use std::sync::Arc;

use sunaba_process::Task;
use wasmtime::{LinearMemory, MemoryCreator, MemoryType};

use super::{CAPACITY, GUARD_BYTES, Memory};

thread_local! {
    static LENT: Cell<Option<Arc<Memory>>> = const { Cell::new(None) };
}

/// Runs `instantiate`, whose module gets `memory` as its own.
pub fn lend<T>(memory: Arc<Memory>, instantiate: impl FnOnce() -> T) -> T {
    LENT.set(Some(memory));
    let made = instantiate();
    LENT.take();
    made
}

pub struct Lender;

// SAFETY: a `Memory` has the reservation and the guards that are checked for here, and never moves. Guests have no data
// segments, so wasmtime relies on zeros only in the collector's heap, which is new.
unsafe impl MemoryCreator for Lender {
    fn new_memory(
        &self,
        _: MemoryType,
        minimum: usize,
        _maximum: Option<usize>,
        reserved: Option<usize>,
        guard: usize,
    ) -> Result<Box<dyn LinearMemory>, String> {
        if reserved.is_some_and(|reserved| reserved > CAPACITY) || guard > GUARD_BYTES {
            return Err("the code expects a larger reservation".into());
        }
        // A guest's memory starts with at least its stack. The heap for thrown exceptions starts empty.
        let memory = match minimum {
            0 => Memory::empty(&Task::current().ok_or("no process is running")?).map_err(|errno| errno.to_string())?,
            _ => LENT.take().filter(|memory| memory.size() >= minimum).ok_or("the image does not fit the code")?,
        };
        Ok(Box::new(Loan { memory, size: minimum }))
    }
}

/// A memory as one instance knows it, which may be less than there is.
struct Loan {
    memory: Arc<Memory>,
    size: usize,
}

// SAFETY: the first `size` bytes are accessible for as long as the loan holds the memory, and all after the memory's own
// size, up to the end of the guard, faults.
unsafe impl LinearMemory for Loan {
    fn byte_size(&self) -> usize {
        self.size
    }

    fn byte_capacity(&self) -> usize {
        CAPACITY
    }

    fn grow_to(&mut self, size: usize) -> wasmtime::Result<()> {
        self.memory.grow_to(size)?;
        self.size = size;
        Ok(())
    }

    fn as_ptr(&self) -> *mut u8 {
        self.memory.base()
    }
}
