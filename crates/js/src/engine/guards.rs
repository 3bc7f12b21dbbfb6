//! Keeps the engine out of loops that it cannot leave.
//!
//! Some built-ins neither allocate nor ask whether to stop, and a script can make them run for days: `reverse` on
//! `{ length: 2 ** 53 }`, or a search for one long string in another. A guard stands in for each. It passes a call on
//! if that is sure to be short, and otherwise to `lib/internal/detours.js`.

use std::ffi::{CStr, c_int};
use std::slice;

use rquickjs::{Ctx, Function, Object, Result, qjs};

use super::raw::adopt;

const MAX_SLOTS: i64 = 1 << 22;
const MAX_COMPARISONS: i64 = 1 << 27;

/// Which of the receiver and the arguments decide how long a call takes.
const RECEIVER: c_int = 0;
const RECEIVER_AND_ARGUMENTS: c_int = 1;
const TEXT_AND_NEEDLE: c_int = 2;
const UNKNOWN: c_int = 3;

/// Each method, with its `length`.
const OF_ARRAYS: &[(&CStr, c_int, c_int)] = &[
    (c"concat", 1, RECEIVER_AND_ARGUMENTS),
    (c"copyWithin", 2, RECEIVER),
    (c"flat", 0, UNKNOWN),
    (c"flatMap", 1, UNKNOWN),
    (c"join", 1, RECEIVER),
    (c"reverse", 0, RECEIVER),
    (c"shift", 0, RECEIVER),
    (c"slice", 2, RECEIVER),
    (c"sort", 1, RECEIVER),
    (c"splice", 2, RECEIVER),
    (c"unshift", 1, RECEIVER),
];
const OF_STRINGS: &[(&CStr, c_int, c_int)] = &[
    (c"includes", 1, TEXT_AND_NEEDLE),
    (c"indexOf", 1, TEXT_AND_NEEDLE),
    (c"lastIndexOf", 1, TEXT_AND_NEEDLE),
    (c"replace", 2, TEXT_AND_NEEDLE),
    (c"replaceAll", 2, TEXT_AND_NEEDLE),
    (c"split", 2, TEXT_AND_NEEDLE),
];

/// Replaces the methods. `detour` gets the original, the receiver and the arguments.
pub(super) fn install<'js>(
    ctx: Ctx<'js>,
    arrays: Object<'js>,
    strings: Object<'js>,
    detour: Function<'js>,
) -> Result<()> {
    for (owner, methods) in [(arrays, OF_ARRAYS), (strings, OF_STRINGS)] {
        for &(name, length, kind) in methods {
            let key = name.to_string_lossy();
            let original: Function = owner.get(&*key)?;
            let mut data = [original.as_raw(), detour.as_raw()];
            // SAFETY: the engine takes its own references to the two values, and returns an owned one.
            let guard = unsafe {
                let context = ctx.as_raw().as_ptr();
                adopt(
                    &ctx,
                    qjs::JS_NewCFunctionData2(context, Some(guard), name.as_ptr(), length, kind, 2, data.as_mut_ptr()),
                )
            };
            owner.set(&*key, guard?)?;
        }
    }
    Ok(())
}

/// # Safety
/// The values are live ones of `context`.
unsafe fn is_short(context: *mut qjs::JSContext, kind: c_int, this: qjs::JSValue, arguments: &[qjs::JSValue]) -> bool {
    // SAFETY: the caller's contract. Only arrays and strings are measured, which runs no script and cannot throw.
    unsafe {
        let length = |value| {
            let mut length = 0;
            qjs::JS_GetLength(context, value, &mut length);
            length
        };
        let is_short_array = |value| qjs::JS_IsArray(value) && length(value) <= MAX_SLOTS;
        match (kind, arguments) {
            (RECEIVER, _) => is_short_array(this),
            (RECEIVER_AND_ARGUMENTS, _) => {
                is_short_array(this) && arguments.iter().all(|&value| !qjs::JS_IsObject(value) || is_short_array(value))
            }
            (TEXT_AND_NEEDLE, &[needle, ..]) if qjs::JS_IsString(needle) && qjs::JS_IsString(this) => {
                matches!(length(needle), size if size <= 4 || size * length(this) <= MAX_COMPARISONS)
            }
            (TEXT_AND_NEEDLE, &[needle, ..]) => qjs::JS_IsRegExp(needle),
            _ => false,
        }
    }
}

unsafe extern "C" fn guard(
    context: *mut qjs::JSContext,
    this: qjs::JSValue,
    count: c_int,
    arguments: *mut qjs::JSValue,
    kind: c_int,
    data: *mut qjs::JSValue,
) -> qjs::JSValue {
    // SAFETY: the engine passes `count` live arguments and the two values of `install`. A call only borrows values.
    unsafe {
        let given = if count > 0 { slice::from_raw_parts(arguments, count as usize) } else { &[] };
        if is_short(context, kind, this, given) {
            return qjs::JS_Call(context, *data, this, count, arguments);
        }
        let mut all = [&[*data, this], given].concat();
        qjs::JS_Call(context, *data.add(1), qjs::JS_UNDEFINED, count + 2, all.as_mut_ptr())
    }
}
