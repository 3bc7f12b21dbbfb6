//! The parts of QuickJS's C interface that rquickjs does not wrap.

use std::ffi::{CStr, CString, c_int};
use std::ptr::{NonNull, null_mut};
use std::slice;

use rquickjs::{Ctx, Error, Exception, Result, Value, qjs};

/// Takes ownership of what a C function returned.
///
/// # Safety
/// `value` is an owned value of `ctx`, or the mark of an exception.
pub(super) unsafe fn adopt<'js>(ctx: &Ctx<'js>, value: qjs::JSValue) -> Result<Value<'js>> {
    // SAFETY: the caller's contract.
    unsafe { if qjs::JS_IsException(value) { Err(Error::Exception) } else { Ok(Value::from_raw(ctx.clone(), value)) } }
}

pub(crate) fn version() -> String {
    // SAFETY: the engine returns a static C string.
    unsafe { CStr::from_ptr(qjs::JS_GetVersion()) }.to_string_lossy().into_owned()
}

/// A script that has been parsed and not run.
pub(super) struct Script<'js>(Value<'js>);

impl<'js> Script<'js> {
    pub(super) fn compile(ctx: &Ctx<'js>, source: String, name: &str, strict: bool) -> Result<Self> {
        let name = CString::new(name)?;
        let mut source = source.into_bytes();
        let length = source.len();
        source.push(0);
        let flags = qjs::JS_EVAL_FLAG_COMPILE_ONLY | if strict { qjs::JS_EVAL_FLAG_STRICT } else { 0 };
        let (context, text) = (ctx.as_raw().as_ptr(), source.as_ptr().cast());
        // SAFETY: both strings end in NUL, as the engine requires.
        unsafe { adopt(ctx, qjs::JS_Eval(context, text, length as _, name.as_ptr(), flags as _)).map(Self) }
    }

    /// # Safety
    /// The engine does not check bytecode, so it must come from [`Self::to_bytecode`].
    pub(super) unsafe fn from_bytecode(ctx: &Ctx<'js>, bytes: &[u8]) -> Result<Self> {
        let (context, flags) = (ctx.as_raw().as_ptr(), qjs::JS_READ_OBJ_BYTECODE);
        // SAFETY: the caller's contract.
        unsafe { adopt(ctx, qjs::JS_ReadObject(context, bytes.as_ptr(), bytes.len() as _, flags as _)).map(Self) }
    }

    pub(super) fn to_bytecode(&self) -> Result<Vec<u8>> {
        let context = self.0.ctx().as_raw().as_ptr();
        let (mut length, flags) = (0, qjs::JS_WRITE_OBJ_BYTECODE | qjs::JS_WRITE_OBJ_STRIP_SOURCE);
        // SAFETY: the engine returns null or `length` bytes, which are ours to free.
        unsafe {
            let start = qjs::JS_WriteObject(context, &mut length, self.0.as_raw(), flags as _);
            let bytes = (!start.is_null()).then(|| slice::from_raw_parts(start, length as _).to_vec());
            qjs::js_free(context, start.cast());
            bytes.ok_or(Error::Exception)
        }
    }

    pub(super) fn run(&self) -> Result<Value<'js>> {
        let (ctx, context) = (self.0.ctx(), self.0.ctx().as_raw().as_ptr());
        // SAFETY: the value is a compiled script, and the call consumes the reference that is added for it.
        unsafe { adopt(ctx, qjs::JS_EvalFunction(context, qjs::JS_DupValue(context, self.0.as_raw()))) }
    }

    /// A function that runs the script.
    pub(super) fn to_function(&self) -> Result<Value<'js>> {
        unsafe extern "C" fn run(
            context: *mut qjs::JSContext,
            _this: qjs::JSValue,
            _count: c_int,
            _arguments: *mut qjs::JSValue,
            _magic: c_int,
            script: *mut qjs::JSValue,
        ) -> qjs::JSValue {
            // SAFETY: as in `Script::run`; the engine passes the value that the function was made with.
            unsafe { qjs::JS_EvalFunction(context, qjs::JS_DupValue(context, *script)) }
        }
        let (ctx, context) = (self.0.ctx(), self.0.ctx().as_raw().as_ptr());
        // SAFETY: the engine takes its own reference to the script, and returns an owned value.
        unsafe { adopt(ctx, qjs::JS_NewCFunctionData(context, Some(run), 0, 0, 1, &mut self.0.as_raw())) }
    }
}

/// Runs one promise job, and says whether there was one.
pub(super) fn run_job(ctx: &Ctx<'_>) -> Result<bool> {
    // SAFETY: the context is live, and it is the only one of its runtime.
    let outcome = unsafe { qjs::JS_ExecutePendingJob(qjs::JS_GetRuntime(ctx.as_raw().as_ptr()), &mut null_mut()) };
    if outcome < 0 { Err(Error::Exception) } else { Ok(outcome > 0) }
}

/// Throws an error that skips `catch` and `finally`.
pub(super) fn throw_uncatchable(ctx: &Ctx<'_>) -> Error {
    match Exception::from_message(ctx.clone(), "the script has ended") {
        Ok(error) => {
            // SAFETY: both are live.
            unsafe { qjs::JS_SetUncatchableError(ctx.as_raw().as_ptr(), error.as_raw()) };
            error.throw()
        }
        Err(error) => error,
    }
}

/// The memory of a `Uint8Array`, valid until a script next runs.
pub(super) fn array_bytes(value: &Value<'_>) -> Option<NonNull<[u8]>> {
    let mut length = 0;
    // SAFETY: both are live, and the engine checks the type and the bounds.
    let start = unsafe { qjs::JS_GetUint8Array(value.ctx().as_raw().as_ptr(), &mut length, value.as_raw()) };
    let Some(start) = NonNull::new(start) else {
        value.ctx().catch();
        return None;
    };
    Some(NonNull::slice_from_raw_parts(start, length as _))
}

pub(super) fn string_from_utf16<'js>(ctx: &Ctx<'js>, units: &[u16]) -> Result<Value<'js>> {
    // SAFETY: the engine copies the slice.
    unsafe { adopt(ctx, qjs::JS_NewStringUTF16(ctx.as_raw().as_ptr(), units.as_ptr(), units.len() as _)) }
}

pub(super) fn string_to_utf16(string: &rquickjs::String<'_>) -> Option<Vec<u16>> {
    let (context, mut length) = (string.ctx().as_raw().as_ptr(), 0);
    // SAFETY: the engine returns null or `length` units, which are ours to free.
    unsafe {
        let start = qjs::JS_ToCStringLenUTF16(context, &mut length, string.as_raw());
        let units = (!start.is_null()).then(|| slice::from_raw_parts(start, length as _).to_vec())?;
        qjs::JS_FreeCStringUTF16(context, start);
        Some(units)
    }
}

/// The engine's name for an object's kind, such as `Map` or `AsyncFunction`. No prototype can fake it.
pub(super) fn class_name<'js>(object: &rquickjs::Object<'js>) -> Result<Value<'js>> {
    let (ctx, context) = (object.ctx(), object.ctx().as_raw().as_ptr());
    // SAFETY: every object has a registered class, and the atom is ours to free.
    unsafe {
        let atom = qjs::JS_GetClassName(qjs::JS_GetRuntime(context), qjs::JS_GetClassID(object.as_raw()));
        let name = qjs::JS_AtomToString(context, atom);
        qjs::JS_FreeAtom(context, atom);
        adopt(ctx, name)
    }
}

/// The value or reason of a promise.
pub(super) fn promise_result<'js>(promise: &rquickjs::Promise<'js>) -> Result<Value<'js>> {
    // SAFETY: the value is a promise, and the result is a new reference.
    unsafe { adopt(promise.ctx(), qjs::JS_PromiseResult(promise.ctx().as_raw().as_ptr(), promise.as_value().as_raw())) }
}
