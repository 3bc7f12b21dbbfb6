/* What engine.c adds to QuickJS's public interface. It is apart from native.h, since the engine is slow to compile. */
#pragma once
#include "quickjs.h"

/* A string's characters where the engine keeps them: Latin-1, or UTF-16 if it is wide. */
struct characters {
  void *start;
  uint32_t count;
  bool is_wide;
};

/* Gives a reference to a string in one piece, which keeps `out` valid. */
JSValue flat_string(JSContext *ctx, JSValueConst string, struct characters *out);
/* Gives a string of `shape->count` characters, to be written at `shape->start`. */
JSValue blank_string(JSContext *ctx, struct characters *shape);

size_t heap_size(JSRuntime *rt);
void seed_random(JSContext *ctx, uint64_t seed);
/* Exempts all that exists from the cycle collector, which would otherwise write to every page of the saved memory. */
void settle_heap(JSRuntime *rt);

/* Takes over `global`, which must be exotic, and gives the object whose place it takes. */
JSValue replace_global(JSContext *ctx, JSValue global);

/* Runs a compiled script, which belongs to this context from then on. It must not have run in another. */
JSValue run_in_context(JSContext *ctx, JSValueConst script);

/* Names the code of `eval` and `new Function` after the file that runs it, behind this prefix. */
#define EVAL_PREFIX "eval at "
void name_evals(JSContext *ctx);

/* The engine calls these. */
JSValue bind_async_frame(JSContext *ctx, JSValueConst function);
void pause_thread(int64_t nanoseconds);
