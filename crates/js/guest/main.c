/* The build calls `initialize` and `bootstrap`, and saves the memory. Each command starts from there, with `run`. */
#include "native.h"

/* Room below the engine's limit, for what recurses a little without asking, and for the error itself. */
enum { STACK_RESERVE = 96 << 10 };
/* A run allocates this much before the engine first looks for cycles. */
enum { FIRST_COLLECTION = 2 << 20 };

HOST(void, pause, int64_t nanoseconds);

JSContext *main_context;
JSValue native;

void pause_thread(int64_t nanoseconds) { host_pause(nanoseconds); }

EXPORT(allocate) void *allocate(size_t size) { return malloc(size); }

EXPORT(initialize) void initialize(void) {
  JSRuntime *rt = JS_NewRuntime();
  JS_SetMaxStackSize(rt, STACK_BYTES - STACK_RESERVE);
  JS_SetCanBlock(rt, true);
  JSContext *ctx = main_context = JS_NewContext(rt);
  name_evals(ctx);
  native = JS_NewObject(ctx);
  install_bindings(ctx);
  install_code(ctx);
  install_contexts(ctx);
  install_jobs(ctx);
  install_reflection(ctx);
}

/* Takes the pending exception. Gives its text, followed by its trace if one is wanted; null if there is none to be had. */
EXPORT(describe_exception) const char *describe_exception(bool with_trace) {
  JSValue error = JS_GetException(main_context);
  if (!with_trace) return JS_ToCString(main_context, error);
  const char *source = "(error) => `${error}\\n${error.stack}`";
  JSValue describe = JS_Eval(main_context, source, strlen(source), "", JS_EVAL_TYPE_GLOBAL);
  return JS_ToCString(main_context, JS_Call(main_context, describe, JS_UNDEFINED, 1, &error));
}

/* Gives false with an exception pending. */
EXPORT(bootstrap) bool bootstrap(void) {
  JSContext *ctx = main_context;
  JSRuntime *rt = JS_GetRuntime(ctx);
  JSValue file = library_file(ctx, "internal/bootstrap");
  JSValueConst arguments[] = {JS_UNDEFINED, JS_UNDEFINED, native};
  if (JS_IsException(file) || JS_IsException(JS_Call(ctx, file, JS_UNDEFINED, COUNT(arguments), arguments))) return false;
  JS_RunGC(rt);
  settle_heap(rt);
  JS_SetGCThreshold(rt, heap_size(rt) + FIRST_COLLECTION);
  return true;
}

/* Runs the program that the host has ready. Gives its status, or -1 with an exception pending. */
EXPORT(run) int run(uint64_t seed) {
  JSContext *ctx = main_context;
  seed_random(ctx, seed);
  JSValue launch = receive(ctx);
  if (JS_IsException(launch)) return -1;
  JSValue status = JS_Call(ctx, JS_GetPropertyStr(ctx, native, "main"), JS_UNDEFINED, 1, &launch);
  uint32_t number;
  return JS_IsException(status) || JS_ToUint32(ctx, &number, status) ? -1 : (int)(number & 255);
}
