//! The processor's record of overflows and invalid operations, which WebAssembly hides and numpy's warnings rest on.

use super::Result;
use crate::thread::Thread;

impl Thread {
    /// The flags that this thread's arithmetic has raised, numbered as in the guest's `fenv.h`.
    pub(super) fn float_flags(&mut self, clear: u32) -> Result<u32> {
        // The guest has them in the opposite order: invalid, division by zero, overflow, underflow, inexact.
        Ok(raised(clear != 0).reverse_bits() >> (u32::BITS - 5))
    }
}

#[cfg(target_arch = "x86_64")]
fn raised(clear: bool) -> u32 {
    let mut status = 0u32;
    // SAFETY: only the flags change, which any arithmetic may do. The masks and the rounding mode stay.
    unsafe {
        std::arch::asm!("stmxcsr [{}]", in(reg) &raw mut status, options(nostack));
        if clear {
            std::arch::asm!("ldmxcsr [{}]", in(reg) &(status & !0x3f), options(nostack));
        }
    }
    // The second bit is for denormal operands, which C does not report.
    status & 1 | (status >> 1) & 0x1e
}

#[cfg(target_arch = "aarch64")]
fn raised(clear: bool) -> u32 {
    let status: u64;
    // SAFETY: this register holds only the flags, which any arithmetic may change.
    unsafe {
        std::arch::asm!("mrs {}, fpsr", out(reg) status, options(nomem, nostack));
        if clear {
            std::arch::asm!("msr fpsr, xzr", options(nomem, nostack));
        }
    }
    status as u32 & 0x1f
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
fn raised(_clear: bool) -> u32 {
    0
}
