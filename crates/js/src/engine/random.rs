//! `Math.random`. The engine's own keeps its state in the heap, so that every run would draw the same numbers.

use std::cell::RefCell;
use std::ffi::c_int;

use fastrand::Rng;
use rquickjs::{Ctx, Object, Result, qjs};

use super::raw::adopt;

thread_local! {
    static GENERATOR: RefCell<Option<Rng>> = const { RefCell::new(None) };
}

pub(super) fn install(ctx: &Ctx<'_>) -> Result<()> {
    let (context, generic) = (ctx.as_raw().as_ptr(), qjs::JSCFunctionEnum_JS_CFUNC_generic);
    // SAFETY: the function has the signature of its kind, and the result is an owned value.
    let random = unsafe { adopt(ctx, qjs::JS_NewCFunction2(context, Some(draw), c"random".as_ptr(), 0, generic, 0)) };
    ctx.globals().get::<_, Object>("Math")?.set("random", random?)
}

/// Makes the next number start a new sequence, so that one run cannot tell those of another.
pub(super) fn forget() {
    GENERATOR.set(None);
}

extern "C" fn draw(_: *mut qjs::JSContext, _: qjs::JSValue, _: c_int, _: *mut qjs::JSValue) -> qjs::JSValue {
    let seeded = || getrandom::u64().map_or_else(|_| Rng::new(), Rng::with_seed);
    qjs::JS_NewFloat64(GENERATOR.with_borrow_mut(|generator| generator.get_or_insert_with(seeded).f64()))
}
