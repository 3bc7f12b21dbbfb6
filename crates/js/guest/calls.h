/* Calls between small functions, which begin and end inside the loop of shortcuts.h. It includes this.
 *
 * Such a call has its frame here and takes none of the C stack. If the callee comes to an instruction that the loop
 * cannot do, `finish_calls` has the interpreter take over each open frame, innermost first. */

/* A flag of `JS_CallInternal`: go on with the frame at the cursor. */
enum { RESUMES_CALL = 1 << 7 };
/* These bound loops that are unrolled. */
enum { MOST_LOCALS = 8, MOST_ARGUMENTS = 4 };

struct call {
  JSStackFrame frame;
  /* Where the caller's operands begin: `this` if it gave one, the function, and the arguments. */
  JSValue *operands;
  uint8_t *next_pc;
  JSValue values[];
};

/* When it is full, calls go the usual way. */
static JSValue call_space[16 << 10];
static JSValue *volatile free_call_space = call_space;
/* What follows a call in tail position. */
static uint8_t only_return[] = {OP_return};

SHORTCUT JSValue this_of(struct call *call) {
  return call->operands + 2 == call->frame.arg_buf ? call->operands[0] : JS_UNDEFINED;
}

/* Moves the cursor to a new frame for the function before `arguments`, and gives its code. Or else gives NULL. */
SHORTCUT JSFunctionBytecode *begin_call(JSValue *operands, JSValue *arguments, int count, uint8_t *after,
                                        bool is_last) {
  JSValue function = arguments[-1];
  if (!IS_OBJECT(function) || JS_VALUE_GET_OBJ(function)->class_id != JS_CLASS_BYTECODE_FUNCTION) return NULL;
  JSFunctionBytecode *code = JS_VALUE_GET_OBJ(function)->u.func.function_bytecode;
  JSContext *ctx = cursor.ctx;
  if (code->realm != ctx || code->var_ref_count || code->var_count > MOST_LOCALS) return NULL;
  if (count < code->arg_count || count > MOST_ARGUMENTS) return NULL;
  struct call *call = (struct call *)free_call_space;
  JSValue *end = call->values + MOST_LOCALS + code->stack_size;
  /* To take a frame over needs C stack. */
  if (end > endof(call_space) || cursor.stack_depth < ctx->rt->stack_limit || --ctx->interrupt_counter <= 0) return NULL;
  free_call_space = end;
  JSStackFrame *frame = &call->frame, *caller = cursor.frame;
  caller->cur_pc = after;
  frame->prev_frame = caller;
  frame->cur_func = function;
  frame->arg_buf = arguments;
  frame->arg_count = count;
  frame->var_buf = call->values;
  frame->var_refs = NULL;
  frame->var_ref_count = 0;
  frame->cur_pc = NULL;
  frame->cur_gc_obj = NULL;
  frame->is_strict_mode = code->is_strict_mode;
  frame->is_constructor = false;
  call->operands = operands;
  call->next_pc = is_last ? only_return : after;
  if (code->var_count) {
#pragma clang loop unroll(full)
    for (int index = 0; index < MOST_LOCALS; index++) call->values[index] = JS_UNDEFINED;
  }
  cursor.frame = frame;
  return code;
}

/* Drops up to `most` values, and says whether that was all. If it gives up, none is left to be dropped twice. */
SHORTCUT bool let_all_go(JSValue *values, ptrdiff_t count, int most) {
#pragma clang loop unroll(full)
  for (int index = 0; index < most; index++) {
    if (index >= count) return true;
    if (!JS_VALUE_HAS_REF_COUNT(values[index])) continue;
    if (!let_go(values[index])) return false;
    values[index] = JS_UNDEFINED;
  }
  return count <= most;
}

/* Ends the call at the cursor, whose stack ends at `top`, unless that would free something. */
SHORTCUT bool end_call(struct call *call, JSValue *top) {
  JSValue *arguments = call->frame.arg_buf;
  if (!let_all_go(call->values, top - call->values, MOST_LOCALS)) return false;
  if (!let_all_go(arguments, call->frame.arg_count, MOST_ARGUMENTS)) return false;
  if (!let_all_go(call->operands, arguments - 1 - call->operands, 1) || !let_go(arguments[-1])) return false;
  cursor.frame = call->frame.prev_frame;
  free_call_space = (JSValue *)call;
  return true;
}

/* Runs the open calls above `base` to their end, and leaves the cursor there. Says whether one threw into it. */
static no_inline bool finish_calls(JSContext *ctx, JSStackFrame *base) {
  cursor.must_throw = false;
  while (cursor.frame != base) {
    struct call *call = (struct call *)cursor.frame;
    JSStackFrame *frame = ctx->rt->current_stack_frame = &call->frame;
    JSValue *top = frame->arg_buf + frame->arg_count;
    JSValue result = JS_CallInternal(ctx, frame->cur_func, this_of(call), JS_UNDEFINED, frame->arg_count,
                                     vc(frame->arg_buf), RESUMES_CALL);
    bool has_thrown = JS_IsException(result);
    if (!has_thrown) {
      while (top > call->operands) JS_FreeValue(ctx, *--top);
      *top++ = result;
    }
    cursor.frame = frame->prev_frame;
    cursor.pc = has_thrown ? frame->prev_frame->cur_pc : call->next_pc;
    cursor.sp = top;
    cursor.must_throw = has_thrown;
    free_call_space = (JSValue *)call;
  }
  return cursor.must_throw;
}
