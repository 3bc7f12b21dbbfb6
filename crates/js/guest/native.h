/* The layer between QuickJS and the host. Each file adds its functions to the object that lib/ knows as `native`. */
#pragma once
#include <stdlib.h>
#include <string.h>

#include "engine.h"
#include "guest.h"

#define HOST(type, name, ...) IMPORT("js", name) type host_##name(__VA_ARGS__)
#define COUNT(array) (sizeof(array) / sizeof *(array))

/* The engine fills `argv` with `undefined` up to the length that the function was declared with. */
#define NATIVE(name) static JSValue name(JSContext *ctx, JSValueConst this_value, int argc, JSValueConst *argv)

extern JSContext *main_context;
extern JSValue native;

void install_bindings(JSContext *ctx);
void install_code(JSContext *ctx);
void install_contexts(JSContext *ctx);
void install_jobs(JSContext *ctx);
void install_reflection(JSContext *ctx);

/* Reads the value that the host has ready. */
JSValue receive(JSContext *ctx);
/* A file of lib/, as a function of `require`, `module` and `native`. */
JSValue library_file(JSContext *ctx, const char *name);
/* The context whose global object this is; for any other value, the main one. */
JSContext *context_of(JSValueConst global);

static inline void discard_exception(JSContext *ctx) { JS_FreeValue(ctx, JS_GetException(ctx)); }
