/* Promise jobs, and the frame that follows asynchronous work: the stores of every AsyncLocalStorage, or undefined. */
#include "native.h"

static JSValue frame = JS_UNDEFINED;

/* Takes over `next`, and gives up the frame before it. */
static JSValue enter(JSValue next) {
  JSValue before = frame;
  frame = next;
  return before;
}

static JSValue call_in_frame(JSContext *ctx, JSValueConst this_value, int argc, JSValueConst *argv, int magic,
                             JSValueConst *data) {
  JSValue outer = enter(JS_DupValue(ctx, data[1]));
  JSValue result = JS_Call(ctx, data[0], this_value, argc, argv);
  JS_FreeValue(ctx, enter(outer));
  return result;
}

/* A function that runs in the present frame. A program without stores pays for no wrapper. */
JSValue bind_async_frame(JSContext *ctx, JSValueConst function) {
  if (JS_IsUndefined(frame) || !JS_IsFunction(ctx, function)) return JS_DupValue(ctx, function);
  JSValue bound = JS_NewCFunctionData(ctx, call_in_frame, 0, 0, 2, (JSValueConst[]){function, frame});
  /* The engine's callers cannot fail here, and it must not run in another frame. */
  if (JS_IsException(bound)) abort();
  return bound;
}

NATIVE(bind_frame) { return bind_async_frame(ctx, argv[0]); }

NATIVE(get_frame) { return JS_DupValue(ctx, frame); }

/* enterFrame(frame): gives the one before. */
NATIVE(enter_frame) { return enter(JS_DupValue(ctx, argv[0])); }

/* Runs promise jobs until there are none or one throws. Each starts outside any frame, as does the caller's next step. */
NATIVE(run_jobs) {
  JSContext *where;
  int outcome = 1;
  for (;;) {
    JS_FreeValue(ctx, enter(JS_UNDEFINED));
    if (outcome <= 0) return outcome ? JS_EXCEPTION : JS_UNDEFINED;
    outcome = JS_ExecutePendingJob(JS_GetRuntime(ctx), &where);
  }
}

/* Adds `[promise, reason, handled]` to `native.rejections`. It calls nothing, since the stack may have overflowed. */
static void note_rejection(JSContext *ctx, JSValueConst promise, JSValueConst reason, bool handled, void *opaque) {
  JSValue log = JS_GetPropertyStr(ctx, native, "rejections");
  JSValue parts[] = {JS_DupValue(ctx, promise), JS_DupValue(ctx, reason), JS_NewBool(ctx, handled)};
  JSValue entry = JS_NewArrayFrom(main_context, COUNT(parts), parts);
  int64_t length;
  if (JS_IsException(entry) || JS_GetLength(ctx, log, &length) ||
      JS_DefinePropertyValueUint32(ctx, log, length, JS_DupValue(ctx, entry), JS_PROP_C_W_E) < 0)
    discard_exception(ctx);
  JS_FreeValues(ctx, log, entry);
}

void install_jobs(JSContext *ctx) {
  JS_SetHostPromiseRejectionTracker(JS_GetRuntime(ctx), note_rejection, NULL);
  JS_SetPropertyStr(ctx, native, "rejections", JS_NewArray(ctx));
  static const JSCFunctionListEntry functions[] = {
      JS_CFUNC_DEF("runJobs", 0, run_jobs),
      JS_CFUNC_DEF("frame", 0, get_frame),
      JS_CFUNC_DEF("enterFrame", 1, enter_frame),
      JS_CFUNC_DEF("bindFrame", 1, bind_frame),
  };
  JS_SetPropertyFunctionList(ctx, native, functions, COUNT(functions));
}
