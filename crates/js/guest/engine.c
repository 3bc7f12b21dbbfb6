/* QuickJS itself, and the little that needs its insides. build/edits.py lists the changes to its source. */
#include "engine.h"

/* The engine tells its depth from the C stack, but a function whose variables all fit in WebAssembly's own stack takes
 * none of that. This gives a frame to a function that asks with no size of its own. */
#define TAKE_FRAME(size)                 \
  if (__builtin_constant_p(size)) {      \
    char frame[256];                     \
    __asm__ volatile("" ::"r"(frame));   \
  }

/* Atomics. No other thread sees this memory, so nothing needs a lock, and a wait can only run out. */
#include "quickjs-c-atomics.h"
#define CONFIG_ATOMICS
typedef int js_cond_t, js_mutex_t, js_once_t;
#define JS_ONCE_INIT 0
#define js_once(guard, function) ((void)0)
#define js_mutex_init(mutex) ((void)0)
#define js_mutex_lock(mutex) ((void)0)
#define js_mutex_unlock(mutex) ((void)0)
#define js_cond_init(condition) ((void)0)
#define js_cond_destroy(condition) ((void)0)
#define js_cond_signal(condition) ((void)0)
#define js_cond_wait(condition, mutex) pause_thread(-1)
#define js_cond_timedwait(condition, mutex, nanoseconds) (pause_thread(nanoseconds), -1)

static bool add_plain_field(JSContext *ctx, JSValue owner, JSAtom name, JSValue value, int flags, bool minds_heritage);

#include "quickjs.c"

/* Adds a property and takes over `value`, unless the owner, or a prototype that matters, could have a say in it. */
static inline __attribute__((always_inline)) bool add_plain_field(JSContext *ctx, JSValue owner, JSAtom name,
                                                                  JSValue value, int flags, bool minds_heritage) {
  if (JS_VALUE_GET_TAG(owner) != JS_TAG_OBJECT) return false;
  JSObject *object = JS_VALUE_GET_OBJ(owner);
  if (object->class_id != JS_CLASS_OBJECT || !object->extensible) return false;
  /* An assignment has looked at the owner already. */
  if (!minds_heritage && find_own_property1(object, name)) return false;
  for (JSObject *above = object->shape->proto; minds_heritage && above; above = above->shape->proto)
    if (above->is_exotic || find_own_property1(above, name)) return false;
  JSProperty *property = add_property(ctx, object, name, flags);
  if (property) property->u.value = value;
  return property;
}

JSValue flat_string(JSContext *ctx, JSValueConst string, struct characters *out) {
  JSValue flat = JS_ToString(ctx, string);
  if (JS_IsException(flat)) return flat;
  JSString *text = JS_VALUE_GET_STRING(flat);
  *out = (struct characters){strv(text), text->len, text->is_wide_char};
  return flat;
}

JSValue blank_string(JSContext *ctx, struct characters *shape) {
  if (shape->count > JS_STRING_LEN_MAX) return JS_ThrowRangeError(ctx, "invalid string length");
  JSString *text = js_alloc_string(ctx, shape->count, shape->is_wide);
  if (!text) return JS_EXCEPTION;
  if (!shape->is_wide) str8(text)[shape->count] = 0;
  shape->start = strv(text);
  return JS_MKPTR(JS_TAG_STRING, text);
}

size_t heap_size(JSRuntime *rt) { return rt->malloc_state.malloc_size; }

void seed_random(JSContext *ctx, uint64_t seed) { ctx->random_state = seed ? seed : 1; }

/* With a reference that is never dropped, the collector has no cause to move an object between its lists. Shapes stay
 * as they are, since the engine changes one in place only while it has a single owner. */
void settle_heap(JSRuntime *rt) {
  struct list_head *link, *next;
  list_for_each_safe(link, next, &rt->gc_obj_list) {
    JSGCObjectHeader *object = list_entry(link, JSGCObjectHeader, link);
    if (JS_GC_TYPE(object) == JS_GC_OBJ_TYPE_SHAPE) continue;
    JS_REF_COUNT(object)++;
    list_del(link);
    init_list_head(link);
  }
}

JSValue replace_global(JSContext *ctx, JSValue global) {
  JSValue before = ctx->global_obj;
  ctx->global_obj = global;
  return before;
}

static void move_function(JSContext *ctx, JSValueConst code) {
  if (JS_VALUE_GET_TAG(code) != JS_TAG_FUNCTION_BYTECODE) return;
  JSFunctionBytecode *function = JS_VALUE_GET_PTR(code);
  JSContext *before = function->realm;
  if (before == ctx) return;
  function->realm = JS_DupContext(ctx);
  JS_FreeContext(before);
  for (int at = 0; at < function->cpool_count; at++) move_function(ctx, function->cpool[at]);
}

JSValue run_in_context(JSContext *ctx, JSValueConst script) {
  move_function(ctx, script);
  return JS_EvalFunction(ctx, js_dup(script));
}

static JSValue eval_with_name(JSContext *ctx, JSValueConst this_object, const char *source, size_t length,
                              const char *name, int line, int flags, int scope) {
  JSAtom caller = JS_ATOM_NULL;
  /* `new Function` is a frame of its own, and has no file. */
  for (int level = 0; level < 3 && caller == JS_ATOM_NULL && !strcmp(name, "<input>"); level++)
    caller = JS_GetScriptOrModuleName(ctx, level);
  if (caller == JS_ATOM_NULL) return __JS_EvalInternal(ctx, this_object, source, length, name, line, flags, scope);

  const char *file = JS_AtomToCString(ctx, caller);
  JS_FreeAtom(ctx, caller);
  char *full = file ? js_malloc(ctx, sizeof EVAL_PREFIX + strlen(file)) : NULL;
  JSValue result = JS_EXCEPTION;
  if (full) {
    strcpy(full, strncmp(file, EVAL_PREFIX, strlen(EVAL_PREFIX)) ? EVAL_PREFIX : "");
    result = __JS_EvalInternal(ctx, this_object, source, length, strcat(full, file), line, flags, scope);
  }
  js_free(ctx, full);
  JS_FreeCString(ctx, file);
  return result;
}

void name_evals(JSContext *ctx) { ctx->eval_internal = eval_with_name; }
