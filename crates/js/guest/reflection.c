/* What `util.inspect`, `util.types` and `process` need to see, and the language hides. */
#include "native.h"

/* The engine's name for an object's kind, such as `Map` or `AsyncFunction`. No prototype can fake it. */
NATIVE(class_of) {
  if (!JS_IsObject(argv[0])) return JS_UNDEFINED;
  JSAtom atom = JS_GetClassName(JS_GetRuntime(ctx), JS_GetClassID(argv[0]));
  JSValue name = JS_AtomToString(ctx, atom);
  JS_FreeAtom(ctx, atom);
  return name;
}

/* `[state, value or reason]` */
NATIVE(promise_state) {
  if (!JS_IsPromise(argv[0])) return JS_ThrowTypeError(ctx, "not a promise");
  static const char *const names[] = {"pending", "fulfilled", "rejected"};
  JSValue state = JS_NewString(ctx, names[JS_PromiseState(ctx, argv[0])]);
  return JS_IsException(state) ? state : JS_NewArrayFrom(ctx, 2, (JSValue[]){state, JS_PromiseResult(ctx, argv[0])});
}

/* `[target, handler]`, which is empty for a revoked proxy. */
NATIVE(proxy_parts) {
  if (!JS_IsProxy(argv[0])) return JS_UNDEFINED;
  JSValue target = JS_GetProxyTarget(ctx, argv[0]);
  if (!JS_IsException(target)) return JS_NewArrayFrom(ctx, 2, (JSValue[]){target, JS_GetProxyHandler(ctx, argv[0])});
  discard_exception(ctx);
  return JS_NewArray(ctx);
}

NATIVE(heap_used) { return JS_NewUint32(ctx, heap_size(JS_GetRuntime(ctx))); }

NATIVE(collect_garbage) {
  JS_RunGC(JS_GetRuntime(ctx));
  return JS_UNDEFINED;
}

void install_reflection(JSContext *ctx) {
  JS_SetPropertyStr(ctx, native, "engineVersion", JS_NewString(ctx, JS_GetVersion()));
  static const JSCFunctionListEntry functions[] = {
      JS_CFUNC_DEF("classOf", 1, class_of),
      JS_CFUNC_DEF("promiseState", 1, promise_state),
      JS_CFUNC_DEF("proxyParts", 1, proxy_parts),
      JS_CFUNC_DEF("heapSize", 0, heap_used),
      JS_CFUNC_DEF("collectGarbage", 0, collect_garbage),
  };
  JS_SetPropertyFunctionList(ctx, native, functions, COUNT(functions));
}
