//! Rust values that a script holds.
//!
//! The engine's object only points into a table here, so that those which are left when a run ends can be dropped
//! without the engine's help.

use std::any::Any;
use std::cell::RefCell;
use std::collections::HashMap;
use std::ptr::{self, null_mut};
use std::rc::Rc;

use rquickjs::{Ctx, Error, JsLifetime, Result, Value, qjs};

use super::raw::adopt;

type Table = RefCell<HashMap<*const Entry, Rc<Entry>>>;

struct Entry {
    table: *const Table,
    state: RefCell<Box<dyn Any>>,
}

/// It has to outlive its engine.
#[derive(Clone, Default)]
pub(super) struct States {
    table: Rc<Table>,
    class: qjs::JSClassID,
}

// SAFETY: the type is `'static`, so it holds no value of an engine.
unsafe impl JsLifetime<'_> for States {
    type Changed<'to> = Self;
}

impl States {
    pub(super) fn install(&mut self, ctx: &Ctx<'_>) -> Result<()> {
        let class = qjs::JSClassDef {
            class_name: c"State".as_ptr(),
            finalizer: Some(finalize),
            gc_mark: None,
            call: None,
            exotic: null_mut(),
        };
        // SAFETY: the context is live, and the engine copies the definition.
        let failed = unsafe {
            let runtime = qjs::JS_GetRuntime(ctx.as_raw().as_ptr());
            qjs::JS_NewClass(runtime, qjs::JS_NewClassID(runtime, &raw mut self.class), &raw const class) != 0
        };
        if failed || ctx.store_userdata(self.clone()).is_err() { Err(Error::Allocation) } else { Ok(()) }
    }

    /// Drops every value.
    ///
    /// # Safety
    /// The objects that stand for them are never finalized or passed to [`with`].
    pub(super) unsafe fn clear(&self) {
        drop(self.table.take());
    }
}

/// An object that stands for `state`, which is dropped with it.
pub(super) fn wrap<'js>(ctx: &Ctx<'js>, state: Box<dyn Any>) -> Result<Value<'js>> {
    let states = ctx.userdata::<States>().ok_or(Error::Unknown)?;
    let entry = Rc::new(Entry { table: Rc::as_ptr(&states.table), state: RefCell::new(state) });
    // SAFETY: the class is this engine's, and the table keeps the entry for as long as the object is in use.
    let object = unsafe {
        let object = adopt(ctx, qjs::JS_NewObjectClass(ctx.as_raw().as_ptr(), states.class))?;
        qjs::JS_SetOpaque(object.as_raw(), Rc::as_ptr(&entry).cast_mut().cast());
        object
    };
    states.table.borrow_mut().insert(Rc::as_ptr(&entry), entry);
    Ok(object)
}

/// Runs `work` on what `value` stands for, if that is an `S`.
pub(super) fn with<S: Any, T>(value: &Value<'_>, work: impl FnOnce(&mut S) -> T) -> Option<T> {
    let class = value.ctx().userdata::<States>()?.class;
    // SAFETY: only `wrap` makes objects of this class, and `value` keeps its entry from being finalized.
    let entry = unsafe { qjs::JS_GetOpaque(value.as_raw(), class).cast::<Entry>().as_ref() }?;
    entry.state.try_borrow_mut().ok()?.downcast_mut().map(work)
}

unsafe extern "C" fn finalize(_: *mut qjs::JSRuntime, object: qjs::JSValue) {
    // SAFETY: `wrap` made the object, and the table outlives the engine.
    unsafe {
        let entry = qjs::JS_GetAnyOpaque(object, ptr::from_mut(&mut 0)).cast::<Entry>().cast_const();
        let removed = (*(*entry).table).borrow_mut().remove(&entry);
        drop(removed);
    }
}
