/* Turns text into code: the library's files, users' scripts, and ES modules. */
#include "native.h"

static struct file {
  char name[88];
  const uint8_t *bytecode;
  size_t length;
} *files;
static size_t file_count;

/* For the build. Gives the bytecode's address and, in the upper half, its length; 0 with an exception pending. */
EXPORT(compile_file) uint64_t compile_file(const char *name, const char *source) {
  JSValue script = JS_Eval(main_context, source, strlen(source), name, JS_EVAL_FLAG_COMPILE_ONLY | JS_EVAL_FLAG_STRICT);
  if (JS_IsException(script)) return 0;
  size_t length;
  uint8_t *bytecode = JS_WriteObject(main_context, &length, script, JS_WRITE_OBJ_BYTECODE | JS_WRITE_OBJ_STRIP_SOURCE);
  JS_FreeValue(main_context, script);
  return bytecode ? (uint64_t)length << 32 | (uintptr_t)bytecode : 0;
}

/* For the build, which lays the table out in the order of the names. */
EXPORT(set_library) void set_library(struct file *table, size_t count) {
  files = table;
  file_count = count;
}

static int compare_name(const void *name, const void *file) { return strcmp(name, ((const struct file *)file)->name); }

JSValue library_file(JSContext *ctx, const char *name) {
  const struct file *file = bsearch(name, files, file_count, sizeof *files, compare_name);
  if (!file) return JS_ThrowReferenceError(ctx, "the library has no file %s", name);
  JSValue script = JS_ReadObject(ctx, file->bytecode, file->length, JS_READ_OBJ_BYTECODE);
  return JS_IsException(script) ? script : JS_EvalFunction(ctx, script);
}

/* library(name, global) */
NATIVE(library) {
  const char *name = JS_ToCString(ctx, argv[0]);
  JSValue file = name ? library_file(context_of(argv[1]), name) : JS_EXCEPTION;
  JS_FreeCString(ctx, name);
  return file;
}

static JSValue parse(JSContext *ctx, JSValueConst source, const char *name, int line, int type) {
  size_t length;
  const char *text = JS_ToCStringLen(ctx, &length, source);
  if (!text) return JS_EXCEPTION;
  JSEvalOptions options = {JS_EVAL_OPTIONS_VERSION, type | JS_EVAL_FLAG_COMPILE_ONLY, name, line};
  JSValue code = JS_Eval2(ctx, text, length, &options);
  JS_FreeCString(ctx, text);
  return code;
}

static JSValue run_script(JSContext *ctx, JSValueConst this_value, int argc, JSValueConst *argv, int magic,
                          JSValueConst *data) {
  return run_in_context(context_of(argc > 0 ? argv[0] : JS_UNDEFINED), data[0]);
}

/* compile(source, name, firstLine): parses a script, and gives a function that runs it, given the global object. */
NATIVE(compile) {
  int line;
  if (JS_ToInt32(ctx, &line, argv[2])) return JS_EXCEPTION;
  const char *name = JS_ToCString(ctx, argv[1]);
  JSValue script = name ? parse(ctx, argv[0], name, line, JS_EVAL_TYPE_GLOBAL) : JS_EXCEPTION;
  JS_FreeCString(ctx, name);
  if (JS_IsException(script)) return script;
  JSValue run = JS_NewCFunctionData(ctx, run_script, 0, 0, 1, &script);
  JS_FreeValue(ctx, script);
  return run;
}

static int copy_properties(JSContext *ctx, JSValueConst target, JSValueConst source) {
  JSPropertyEnum *names;
  uint32_t count;
  if (JS_GetOwnPropertyNames(ctx, &names, &count, source, JS_GPN_STRING_MASK | JS_GPN_ENUM_ONLY)) return -1;
  int status = 0;
  for (uint32_t at = 0; at < count && status >= 0; at++) {
    JSValue value = JS_GetProperty(ctx, source, names[at].atom);
    status = JS_IsException(value) ? -1 : JS_SetProperty(ctx, target, names[at].atom, value);
  }
  JS_FreePropertyEnum(ctx, names, count);
  return status;
}

/* Parses `{ source, meta }` as a module, and loads what it imports. */
static JSValue declare(JSContext *ctx, const char *name, JSValueConst description) {
  JSValue source = JS_GetPropertyStr(ctx, description, "source");
  JSValue module = JS_IsException(source) ? source : parse(ctx, source, name, 1, JS_EVAL_TYPE_MODULE);
  JS_FreeValue(ctx, source);
  if (JS_IsException(module)) return module;
  JSValue meta = JS_GetImportMeta(ctx, JS_VALUE_GET_PTR(module)), given = JS_GetPropertyStr(ctx, description, "meta");
  bool failed = JS_IsException(meta) || JS_IsException(given) || copy_properties(ctx, meta, given) < 0;
  JS_FreeValues(ctx, meta, given);
  if (failed) JS_FreeValue(ctx, module);
  return failed ? JS_EXCEPTION : module;
}

/* runModule(name, description) gives the promise of its evaluation; checkModule only parses. */
static JSValue start_module(JSContext *ctx, JSValueConst this_value, int argc, JSValueConst *argv, int run) {
  const char *name = JS_ToCString(ctx, argv[0]);
  JSValue module = name ? declare(ctx, name, argv[1]) : JS_EXCEPTION;
  JS_FreeCString(ctx, name);
  if (JS_IsException(module)) return module;
  if (run) return JS_EvalFunction(ctx, module);
  JS_FreeValue(ctx, module);
  return JS_UNDEFINED;
}

/* Calls a function that the library has put on `native`. */
static JSValue ask_library(JSContext *ctx, const char *function, const char *first, const char *second) {
  JSValue hook = JS_GetPropertyStr(ctx, native, function);
  JSValue arguments[] = {JS_NewString(ctx, first), JS_NewString(ctx, second)};
  bool failed = JS_IsException(hook) || JS_IsException(arguments[0]) || JS_IsException(arguments[1]);
  JSValue answer = failed ? JS_EXCEPTION : JS_Call(ctx, hook, JS_UNDEFINED, 2, arguments);
  JS_FreeValues(ctx, hook, arguments[0], arguments[1]);
  return answer;
}

static char *resolve_module(JSContext *ctx, const char *parent, const char *specifier, void *opaque) {
  JSValue answer = ask_library(ctx, "resolve", specifier, parent);
  const char *url = JS_IsException(answer) ? NULL : JS_ToCString(ctx, answer);
  char *copy = url ? js_strdup(ctx, url) : NULL;
  JS_FreeCString(ctx, url);
  JS_FreeValue(ctx, answer);
  return copy;
}

static JSModuleDef *load_module(JSContext *ctx, const char *url, void *opaque) {
  JSValue description = ask_library(ctx, "load", url, "");
  JSValue module = JS_IsException(description) ? description : declare(ctx, url, description);
  /* The context keeps its modules. */
  JS_FreeValues(ctx, description, module);
  return JS_IsException(module) ? NULL : JS_VALUE_GET_PTR(module);
}

/* `native.importFor` may answer for a script of `vm`. Otherwise modules live in the main context, whichever asks. */
static void import_module(JSContext *ctx, const char *parent, const char *specifier, JSValue token,
                          JSValueConst attributes, void *opaque) {
  if (!strncmp(parent, EVAL_PREFIX, strlen(EVAL_PREFIX))) parent += strlen(EVAL_PREFIX);
  JSValue promise = ask_library(main_context, "importFor", specifier, parent);
  if (JS_IsUndefined(promise)) promise = JS_LoadModule(main_context, parent, specifier, attributes);
  JS_FinishDynamicImport(ctx, token, promise, JS_IsException(promise) ? JS_GetException(ctx) : JS_UNDEFINED);
}

void install_code(JSContext *ctx) {
  JS_SetModuleLoaderFunc(JS_GetRuntime(ctx), resolve_module, load_module, NULL);
  JS_SetDynamicImportFunc(JS_GetRuntime(ctx), import_module, NULL);
  static const JSCFunctionListEntry functions[] = {
      JS_CFUNC_DEF("library", 2, library),
      JS_CFUNC_DEF("compile", 3, compile),
      JS_CFUNC_MAGIC_DEF("runModule", 2, start_module, true),
      JS_CFUNC_MAGIC_DEF("checkModule", 2, start_module, false),
  };
  JS_SetPropertyFunctionList(ctx, native, functions, COUNT(functions));
}
