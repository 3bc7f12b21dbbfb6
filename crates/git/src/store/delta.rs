//! Deltas: instructions that build an object from pieces of another.

use crate::prelude::*;

fn take_size(delta: &mut &[u8]) -> Option<usize> {
    let mut size = 0;
    for shift in (0..57).step_by(7) {
        let byte = *delta.split_off_first()?;
        size |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return size.try_into().ok();
        }
    }
    None
}

/// The size of what `delta` builds. Its first twenty bytes are enough.
pub fn result_size(mut delta: &[u8]) -> Option<usize> {
    take_size(&mut delta)?;
    take_size(&mut delta)
}

/// What `delta` builds, unless it is damaged or not for this base. Reserve [`result_size`] first.
pub fn apply(base: &[u8], mut delta: &[u8]) -> Option<Vec<u8>> {
    take_size(&mut delta).filter(|&size| size == base.len())?;
    let size = take_size(&mut delta)?;
    let mut out = Vec::with_capacity(size);
    while let Some(&code) = delta.split_off_first() {
        let piece = if code < 0x80 {
            delta.split_off(..usize::from(code)).filter(|_| code != 0)?
        } else {
            let mut fields = [0; 8];
            for (bit, field) in fields[..7].iter_mut().enumerate() {
                if code >> bit & 1 == 1 {
                    *field = *delta.split_off_first()?;
                }
            }
            let fields = u64::from_le_bytes(fields);
            let length = if fields >> 32 == 0 { 0x10000 } else { (fields >> 32) as usize };
            base.get(fields as u32 as usize..)?.get(..length)?
        };
        if out.len() + piece.len() > size {
            return None;
        }
        out.extend_from_slice(piece);
    }
    (out.len() == size).then_some(out)
}

/// [`apply`], within the memory limit.
pub fn apply_within(process: &sunaba_process::Process, base: &[u8], delta: &[u8]) -> Result<Option<Vec<u8>>> {
    // Seven bytes of instruction copy at most 16 MiB, so a larger claim is damage and not a large object.
    let Some(size) =
        result_size(delta).filter(|&size| size <= delta.len().saturating_mul(base.len().clamp(1, 1 << 24)))
    else {
        return Ok(None);
    };
    process.reserve(size)?;
    Ok(apply(base, delta))
}
