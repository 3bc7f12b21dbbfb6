/* The contexts of `vm`. Each has built-in objects of its own, and a global object that is a view of two others: the
 * caller's sandbox, which comes first and takes every change, and the object that holds the built-ins. */
#include <time.h>

#include "native.h"

struct view {
  JSContext *context;
  JSValue sandbox, builtins;
};

static JSClassID global_class;

static struct view *view_of(JSValueConst global) { return JS_GetOpaque(global, global_class); }

JSContext *context_of(JSValueConst global) { return view_of(global) ? view_of(global)->context : main_context; }

static void free_view(JSRuntime *rt, JSValueConst global) {
  struct view *view = view_of(global);
  if (!view) return;
  JS_FreeValuesRT(rt, view->sandbox, view->builtins);
  JS_FreeContext(view->context);
  js_free_rt(rt, view);
}

static void mark_view(JSRuntime *rt, JSValueConst global, JS_MarkFunc *mark) {
  struct view *view = view_of(global);
  if (!view) return;
  JS_MarkValue(rt, view->sandbox, mark);
  JS_MarkValue(rt, view->builtins, mark);
  /* A context begins with the collector's header. */
  mark(rt, (JSGCObjectHeader *)view->context);
}

/* What the sandbox inherits or a proxy makes up, short of what every object has. */
static int get_inherited(JSContext *ctx, JSPropertyDescriptor *out, JSValueConst global, JSAtom name) {
  JSValue root = JS_GetPrototype(ctx, view_of(global)->builtins);
  int is_common = JS_IsObject(root) ? JS_HasProperty(ctx, root, name) : 0;
  JS_FreeValue(ctx, root);
  if (is_common) return is_common < 0 ? -1 : 0;
  JSValue value = JS_GetProperty(ctx, view_of(global)->sandbox, name);
  if (JS_IsException(value)) return -1;
  if (JS_IsUndefined(value)) return 0;
  if (out) *out = (JSPropertyDescriptor){JS_PROP_C_W_E, value, JS_UNDEFINED, JS_UNDEFINED};
  else JS_FreeValue(ctx, value);
  return 1;
}

static int get_own(JSContext *ctx, JSPropertyDescriptor *out, JSValueConst global, JSAtom name) {
  struct view *view = view_of(global);
  int found = JS_GetOwnProperty(ctx, out, view->sandbox, name);
  if (found > 0 && out && JS_IsStrictEqual(ctx, out->value, view->sandbox)) {
    /* Inside, the sandbox is the global object. */
    JS_FreeValue(ctx, out->value);
    out->value = JS_DupValue(ctx, global);
  }
  if (!found) found = JS_GetOwnProperty(ctx, out, view->builtins, name);
  return found ? found : get_inherited(ctx, out, global, name);
}

static int list_own(JSContext *ctx, JSPropertyEnum **out, uint32_t *count, JSValueConst global) {
  enum { ALL = JS_GPN_STRING_MASK | JS_GPN_SYMBOL_MASK };
  struct view *view = view_of(global);
  JSPropertyEnum *builtins;
  uint32_t builtin_count;
  if (JS_GetOwnPropertyNames(ctx, &builtins, &builtin_count, view->builtins, ALL)) return -1;
  JSPropertyEnum *names = NULL;
  if (!JS_GetOwnPropertyNames(ctx, out, count, view->sandbox, ALL)) {
    names = js_realloc(ctx, *out, (*count + builtin_count + 1) * sizeof *names);
    if (!names) JS_FreePropertyEnum(ctx, *out, *count);
  }
  for (uint32_t at = 0, given = names ? *count : 0; names && at < builtin_count; at++) {
    uint32_t same = 0;
    while (same < given && names[same].atom != builtins[at].atom) same++;
    if (same == given) names[(*count)++] = (JSPropertyEnum){.atom = JS_DupAtom(ctx, builtins[at].atom)};
  }
  JS_FreePropertyEnum(ctx, builtins, builtin_count);
  *out = names;
  return names ? 0 : -1;
}

static int delete_own(JSContext *ctx, JSValueConst global, JSAtom name) {
  int deleted = JS_DeleteProperty(ctx, view_of(global)->sandbox, name, 0);
  return deleted > 0 ? JS_DeleteProperty(ctx, view_of(global)->builtins, name, 0) : deleted;
}

/* Where a change goes: to the sandbox, unless it is to a constant such as `NaN`, or only to a built-in's attributes. */
static JSValueConst holder(JSContext *ctx, JSValueConst global, JSAtom name, bool has_value) {
  struct view *view = view_of(global);
  int hidden = JS_GetOwnProperty(ctx, NULL, view->sandbox, name);
  if (hidden < 0) return JS_EXCEPTION;
  JSPropertyDescriptor builtin;
  int found = hidden ? 0 : JS_GetOwnProperty(ctx, &builtin, view->builtins, name);
  if (found <= 0) return found ? JS_EXCEPTION : view->sandbox;
  JS_FreeValues(ctx, builtin.value, builtin.getter, builtin.setter);
  return has_value && builtin.flags & JS_PROP_CONFIGURABLE ? view->sandbox : view->builtins;
}

static int define_own(JSContext *ctx, JSValueConst global, JSAtom name, JSValueConst value, JSValueConst getter,
                      JSValueConst setter, int flags) {
  JSValueConst target = holder(ctx, global, name, flags & (JS_PROP_HAS_VALUE | JS_PROP_HAS_GET | JS_PROP_HAS_SET));
  /* What hides a built-in keeps the attributes that the caller does not name. */
  bool hides = JS_IsStrictEqual(ctx, target, view_of(global)->sandbox) && !JS_GetOwnProperty(ctx, NULL, target, name) &&
               JS_GetOwnProperty(ctx, NULL, view_of(global)->builtins, name) > 0;
  if (hides) JS_DefinePropertyValue(ctx, target, name, JS_UNDEFINED, JS_PROP_CONFIGURABLE | JS_PROP_WRITABLE);
  return JS_IsException(target) ? -1 : JS_DefineProperty(ctx, target, name, value, getter, setter, flags);
}

static int set(JSContext *ctx, JSValueConst global, JSAtom name, JSValueConst value, JSValueConst receiver, int flags) {
  if (!JS_IsStrictEqual(ctx, receiver, global))
    return JS_DefinePropertyValue(ctx, receiver, name, JS_DupValue(ctx, value), JS_PROP_C_W_E | flags);
  JSValueConst target = holder(ctx, global, name, true);
  if (JS_IsException(target)) return -1;
  return JS_SetPropertyValue(ctx, target, JS_AtomToValue(ctx, name), JS_DupValue(ctx, value), flags);
}

/* createContext(sandbox): gives the new global object, and the object of its built-ins. */
NATIVE(create_context) {
  if (!JS_IsObject(argv[0])) return JS_ThrowTypeError(ctx, "not an object");
  JSContext *context = JS_NewContext(JS_GetRuntime(ctx));
  if (!context) return JS_ThrowOutOfMemory(ctx);
  name_evals(context);
  JSValue builtins = JS_GetGlobalObject(context), root = JS_GetPrototype(ctx, builtins);
  JSValue global = JS_NewObjectProtoClass(context, root, global_class);
  JS_FreeValue(ctx, root);
  struct view *view = JS_IsException(global) ? NULL : js_malloc(ctx, sizeof *view);
  if (!view) {
    JS_FreeValues(ctx, builtins, global);
    JS_FreeContext(context);
    return JS_EXCEPTION;
  }
  *view = (struct view){context, JS_DupValue(ctx, argv[0]), replace_global(context, JS_DupValue(ctx, global))};
  JS_SetOpaque(global, view);
  JS_SetPropertyStr(ctx, builtins, "globalThis", JS_DupValue(ctx, global));
  return JS_NewArrayFrom(ctx, 2, (JSValue[]){global, builtins});
}

/* When the innermost call with a timeout must end, in milliseconds; 0 for never. */
static double deadline;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

static int is_overdue(JSContext *ctx, void *opaque) { return deadline && now() >= deadline; }

/* callWithin(milliseconds, function, makeError). The sandbox's own limits do not rest on this: epochs enforce those. */
NATIVE(call_within) {
  double timeout, outer = deadline;
  if (JS_ToFloat64(ctx, &timeout, argv[0])) return JS_EXCEPTION;
  double own = now() + timeout;
  if (!outer || own < outer) deadline = own;
  JSValue result = JS_Call(ctx, argv[1], JS_UNDEFINED, 0, NULL);
  deadline = outer;
  if (!JS_IsException(result)) return result;
  JSValue error = JS_GetException(ctx);
  if (JS_IsUncatchableError(error) && !is_overdue(ctx, NULL)) {
    JS_FreeValue(ctx, error);
    error = JS_Call(ctx, argv[2], JS_UNDEFINED, 0, NULL);
  }
  return JS_IsException(error) ? error : JS_Throw(ctx, error);
}

void install_contexts(JSContext *ctx) {
  static JSClassExoticMethods exotic = {get_own, list_own, delete_own, define_own, .set_property = set};
  JSRuntime *rt = JS_GetRuntime(ctx);
  JS_NewClass(rt, JS_NewClassID(rt, &global_class), &(JSClassDef){"Object", free_view, mark_view, .exotic = &exotic});
  JS_SetInterruptHandler(rt, is_overdue, NULL);
  static const JSCFunctionListEntry functions[] = {
      JS_CFUNC_DEF("createContext", 1, create_context),
      JS_CFUNC_DEF("callWithin", 3, call_within),
  };
  JS_SetPropertyFunctionList(ctx, native, functions, COUNT(functions));
}
