"""Our changes to QuickJS's source. Each text must be found exactly once, so that a new release cannot drop one."""

from __future__ import annotations

EDITS: list[tuple[str, str]] = [
    # WebAssembly has no computed goto. clang's stand-in for it is slower than a plain switch.
    ("#define DIRECT_DISPATCH  1", "#define DIRECT_DISPATCH  0"),
    # Nor can a loop have two ways in, short of a second switch in each turn.
    (
        "            if (s->throw_flag)\n                goto exception;\n            else\n                goto restart;\n",
        "            must_throw = s->throw_flag;\n            goto restart;\n",
    ),
    (
        "    JSVarRef **var_refs;\n    size_t alloca_size;\n",
        "    JSVarRef **var_refs;\n    size_t alloca_size;\n    int must_throw = 0;\n",
    ),
    (
        " restart:\n    for(;;) {\n        int call_argc;\n",
        ' restart:\n    __asm__ volatile("" : "+r"(must_throw));\n'
        "    if (unlikely(must_throw)) {\n        must_throw = 0;\n        goto exception;\n    }\n"
        "    for(;;) {\n        int call_argc;\n",
    ),
    # guest/shortcuts.h says why.
    (
        "static bool needs_backtrace(JSValue exc)\n",
        '#include "shortcuts.h"\n\nstatic bool needs_backtrace(JSValue exc)\n',
    ),
    (
        "        SWITCH(pc) {\n",
        "        uint64_t reached = take_shortcuts(ctx, sf, pc, sp);\n"
        "        pc = (uint8_t *)(uintptr_t)reached;\n"
        "        sp = (JSValue *)(uintptr_t)(reached >> 32);\n"
        "        SWITCH(pc) {\n",
    ),
    # guest/engine.c says why.
    (
        "static inline bool js_check_stack_overflow(JSRuntime *rt, size_t alloca_size)\n{\n",
        "static inline __attribute__((always_inline)) bool js_check_stack_overflow(JSRuntime *rt, size_t alloca_size)\n"
        "{\n    TAKE_FRAME(alloca_size)\n",
    ),
    # What a promise calls later runs with the stores of AsyncLocalStorage that were current when it was handed over.
    ("rd->handler = js_dup(handler);", "rd->handler = bind_async_frame(ctx, handler);"),
    (
        "        args[2] = then;\n        JS_EnqueueJob(ctx, js_promise_resolve_thenable_job, 3, args);",
        "        set_value(ctx, &then, bind_async_frame(ctx, then));\n"
        "        args[2] = then;\n        JS_EnqueueJob(ctx, js_promise_resolve_thenable_job, 3, args);",
    ),
    (
        "    if (JS_EnqueueJob(ctx, js_microtask_job, 1, &argv[0]))\n",
        "    JSValue job = bind_async_frame(ctx, argv[0]);\n"
        "    int failed = JS_EnqueueJob(ctx, js_microtask_job, 1, vc(&job));\n"
        "    JS_FreeValue(ctx, job);\n"
        "    if (failed)\n",
    ),
    # The global object of a `vm` context has no properties of its own, so `var` must go through its methods.
    (
        "    prs = find_own_property1(p, prop);\n    if (prs)\n        return 0;\n    if (!p->extensible)\n",
        "    if (p->is_exotic) {\n"
        "        int found = JS_GetOwnPropertyInternal(ctx, NULL, p, prop);\n"
        "        if (!found) found = JS_DefinePropertyValue(ctx, ctx->global_obj, prop, val, JS_PROP_C_W_E);\n"
        "        return min_int(found, 0);\n"
        "    }\n"
        "    prs = find_own_property1(p, prop);\n    if (prs)\n        return 0;\n    if (!p->extensible)\n",
    ),
]


def apply(source: str) -> str:
    for old, new in EDITS:
        if source.count(old) != 1:
            raise RuntimeError(f"quickjs.c has {source.count(old)} places for this edit, not one:\n{old}")
        source = source.replace(old, new)
    return source
