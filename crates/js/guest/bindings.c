/* Calls of the functions in src/bindings. src/engine/wire.rs is the other end, and must agree with `struct item`. */
#include "native.h"

enum kind { UNDEFINED, BOOLEAN, NUMBER, LATIN1, UTF16, BYTES, STATE, LIST, RECORD, OTHER };
enum outcome { RETURNED, THREW, THREW_ERROR, BAD_ARGUMENT };
enum { MOST_ARGUMENTS = 12 };

/* One value. The items of a list, and the names and values of a record, follow it. */
struct item {
  uint32_t kind;
  /* A boolean, a state's number, or how many characters, bytes, items or fields there are. */
  uint32_t count;
  union {
    double number;
    void *start;
  };
};

/* The number of a binding, or -1. */
HOST(int, find, const char *name, size_t length);
HOST(int, call, int binding, const struct item *arguments, int count, struct item *first);
HOST(void, next, struct item *out);
/* Copies the characters or bytes of the last item. */
HOST(void, take, void *out);
HOST(void, release, uint32_t state);

static JSClassID state_class;

/* A state's number is never 0. */
static uint32_t state_of(JSValueConst value) { return (uintptr_t)JS_GetOpaque(value, state_class); }

static void release_state(JSRuntime *rt, JSValueConst object) { host_release(state_of(object)); }

static void *resize_bytes(JSRuntime *rt, void *opaque, void *block, size_t size) {
  if (size) return js_realloc_rt(rt, block, size);
  js_free_rt(rt, block);
  return NULL;
}

static JSValue build(JSContext *ctx, const struct item *item) {
  JSValue value;
  switch (item->kind) {
    case BOOLEAN:
      return JS_NewBool(ctx, item->count);
    case NUMBER:
      return JS_NewNumber(ctx, item->number);
    case LATIN1:
    case UTF16: {
      struct characters shape = {.count = item->count, .is_wide = item->kind == UTF16};
      value = blank_string(ctx, &shape);
      if (!JS_IsException(value)) host_take(shape.start);
      return value;
    }
    case BYTES: {
      uint8_t *block = js_malloc(ctx, item->count ? item->count : 1);
      if (!block) return JS_EXCEPTION;
      host_take(block);
      return JS_NewUint8Array(ctx, block, item->count, resize_bytes, NULL, false);
    }
    case STATE:
      value = JS_NewObjectClass(ctx, state_class);
      if (!JS_IsException(value)) JS_SetOpaque(value, (void *)(uintptr_t)item->count);
      return value;
    case LIST:
    case RECORD:
      value = item->kind == LIST ? JS_NewArray(ctx) : JS_NewObject(ctx);
      for (uint32_t at = 0; at < item->count && !JS_IsException(value); at++) {
        JSValue key = item->kind == LIST ? JS_NewUint32(ctx, at) : receive(ctx);
        JSAtom name = JS_IsException(key) ? JS_ATOM_NULL : JS_ValueToAtom(ctx, key);
        JSValue member = name == JS_ATOM_NULL ? JS_EXCEPTION : receive(ctx);
        if (JS_IsException(member) || JS_DefinePropertyValue(ctx, value, name, member, JS_PROP_C_W_E) < 0) {
          JS_FreeValue(ctx, value);
          value = JS_EXCEPTION;
        }
        JS_FreeAtom(ctx, name);
        JS_FreeValue(ctx, key);
      }
      return value;
    default:
      return JS_UNDEFINED;
  }
}

JSValue receive(JSContext *ctx) {
  struct item item;
  host_next(&item);
  return build(ctx, &item);
}

/* Points at a value's contents without copying them, and runs no script. Gives what must be held meanwhile. */
static JSValue describe(JSContext *ctx, JSValueConst value, struct item *out) {
  *out = (struct item){.kind = JS_IsUndefined(value) ? UNDEFINED : OTHER};
  if (JS_IsString(value)) {
    struct characters text = {0};
    JSValue flat = flat_string(ctx, value, &text);
    *out = (struct item){text.is_wide ? UTF16 : LATIN1, text.count, .start = text.start};
    return flat;
  }
  if (JS_IsNumber(value)) {
    out->kind = NUMBER;
    JS_ToFloat64(ctx, &out->number, value);
  } else if (JS_IsBool(value)) {
    *out = (struct item){BOOLEAN, JS_ToBool(ctx, value)};
  } else if (state_of(value)) {
    *out = (struct item){STATE, state_of(value)};
  } else if (JS_GetTypedArrayType(value) == JS_TYPED_ARRAY_UINT8) {
    size_t length;
    uint8_t *start = JS_GetUint8Array(ctx, &length, value);
    if (!start && JS_HasException(ctx)) return JS_EXCEPTION;
    *out = (struct item){BYTES, length, .start = start};
  }
  return JS_UNDEFINED;
}

/* Takes over `[message, code]`. */
static JSValue throw_coded(JSContext *ctx, JSValue parts) {
  JSValue error = JS_NewError(ctx);
  if (!JS_IsException(error)) {
    int hidden = JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE;
    JS_DefinePropertyValueStr(ctx, error, "message", JS_GetPropertyUint32(ctx, parts, 0), hidden);
    JS_DefinePropertyValueStr(ctx, error, "code", JS_GetPropertyUint32(ctx, parts, 1), JS_PROP_C_W_E);
    JS_Throw(ctx, error);
  }
  JS_FreeValue(ctx, parts);
  return JS_EXCEPTION;
}

/* `data` holds the binding's name until the first call, and then its number: the host is absent from the build. */
static JSValue call_binding(JSContext *ctx, JSValueConst this_value, int argc, JSValueConst *argv, int magic,
                            JSValueConst *data) {
  if (JS_IsString(data[0])) {
    size_t length;
    const char *name = JS_ToCStringLen(ctx, &length, data[0]);
    if (!name) return JS_EXCEPTION;
    int found = host_find(name, length);
    if (found < 0) JS_ThrowReferenceError(ctx, "the host has no binding %s", name);
    JS_FreeCString(ctx, name);
    if (found < 0) return JS_EXCEPTION;
    JS_FreeValue(ctx, data[0]);
    data[0] = JS_NewInt32(ctx, found);
  }

  struct item arguments[MOST_ARGUMENTS], first;
  JSValue held[MOST_ARGUMENTS];
  int count = 0;
  bool failed = false;
  for (; count < argc && count < MOST_ARGUMENTS && !failed; count++) {
    held[count] = describe(ctx, argv[count], &arguments[count]);
    failed = JS_IsException(held[count]);
  }
  int outcome = failed ? THREW : host_call(JS_VALUE_GET_INT(data[0]), arguments, count, &first);
  while (count > 0) JS_FreeValue(ctx, held[--count]);

  JSValue value = failed ? JS_EXCEPTION : build(ctx, &first);
  if (outcome == RETURNED || JS_IsException(value)) return value;
  if (outcome == BAD_ARGUMENT) return JS_ThrowTypeError(ctx, "Argument %d is invalid", (int)first.number + 1);
  return outcome == THREW ? JS_Throw(ctx, value) : throw_coded(ctx, value);
}

/* binding(name): the host's function of that name. */
NATIVE(binding) {
  if (!JS_IsString(argv[0])) return JS_ThrowTypeError(ctx, "not the name of a binding");
  return JS_NewCFunctionData(ctx, call_binding, 0, 0, 1, argv);
}

void install_bindings(JSContext *ctx) {
  JSRuntime *rt = JS_GetRuntime(ctx);
  JS_NewClass(rt, JS_NewClassID(rt, &state_class), &(JSClassDef){"State", release_state});
  static const JSCFunctionListEntry functions[] = {JS_CFUNC_DEF("binding", 1, binding)};
  JS_SetPropertyFunctionList(ctx, native, functions, COUNT(functions));
}
