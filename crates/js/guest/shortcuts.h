/* The everyday cases of the commonest instructions, included just before the interpreter.
 *
 * The interpreter is one huge function that calls others everywhere, so WebAssembly's compiler keeps none of its
 * variables in a register. This loop calls nothing. It leaves at the first instruction that would have to allocate,
 * free, convert or throw, before changing anything for it, and the interpreter does that one in full. */

#define IS_INT(value) (JS_VALUE_GET_TAG(value) == JS_TAG_INT)
#define IS_OBJECT(value) (JS_VALUE_GET_TAG(value) == JS_TAG_OBJECT)
#define SHORTCUT static inline __attribute__((always_inline))

/* The interpreter's place, going in and coming out. What the loop reads from here each time takes none of the few
 * registers, and `pc` and `sp` keep theirs only if they are not arguments. */
static volatile struct {
  JSContext *ctx;
  /* They differ while a call of calls.h is open. */
  JSStackFrame *frame, *interpreters_frame;
  uint8_t *pc;
  JSValue *sp;
  uintptr_t stack_depth;
  bool must_throw;
} cursor;

/* Drops a reference, unless it is the last. */
SHORTCUT bool let_go(JSValue value) {
  if (!JS_VALUE_HAS_REF_COUNT(value)) return true;
  int *count = &JS_REF_COUNT(JS_VALUE_GET_PTR(value));
  if (*count <= 1) return false;
  --*count;
  return true;
}

#include "calls.h"

enum { ABSENT = -1, UNKNOWN = JS_PROP_TMASK };

/* An own property. Gives its flags too, or else `ABSENT` or `UNKNOWN`.
 *
 * The searches here are short and unrolled: each loop gets a call that checks the epoch, which costs the registers. */
SHORTCUT JSProperty *own_property(JSObject *object, JSAtom name, int *flags) {
  JSShape *shape = object->shape;
  uint32_t at = prop_hash_end(shape)[-(intptr_t)hash_atom(name, shape->prop_hash_mask, shape->prop_hash_seed) - 1];
#pragma clang loop unroll(full)
  for (int tries = 0; tries < 3; tries++) {
    if (!at) break;
    JSShapeProperty *entry = &get_shape_prop(shape)[at - 1];
    if (likely(entry->atom == name)) {
      *flags = entry->flags;
      return &object->prop[at - 1];
    }
    at = entry->hash_next;
  }
  *flags = at ? UNKNOWN : ABSENT;
  return NULL;
}

/* The same, if it holds a value. */
SHORTCUT JSValue *own_value(JSObject *object, JSAtom name, int *flags) {
  JSProperty *property = own_property(object, name, flags);
  return *flags & JS_PROP_TMASK ? NULL : &property->u.value;
}

/* Borrows a property, whose name is no index. Gives the mark of an exception where that takes more than looking. */
SHORTCUT JSValue peek_field(JSValue owner, JSAtom name) {
  if (JS_VALUE_GET_TAG(owner) == JS_TAG_STRING) {
    if (name == JS_ATOM_length) return js_int32(JS_VALUE_GET_STRING(owner)->len);
    owner = cursor.ctx->class_proto[JS_CLASS_STRING];
  }
  if (!IS_OBJECT(owner) || __JS_AtomIsTaggedInt(name)) return JS_EXCEPTION;
  JSObject *object = JS_VALUE_GET_OBJ(owner);
#pragma clang loop unroll(full)
  for (int depth = 0; depth < 3; depth++) {
    int flags;
    JSValue *value = own_value(object, name, &flags);
    if (value) return *value;
    if (flags != ABSENT || (object->is_exotic && object->class_id != JS_CLASS_ARRAY)) break;
    object = object->shape->proto;
    if (!object) return JS_UNDEFINED;
  }
  return JS_EXCEPTION;
}

static JSValue js_typed_array_get_length(JSContext *ctx, JSValueConst this_val);

/* Looks at the prototype of `*object`, and moves there, unless the search for `length` has ended. */
SHORTCUT void seek_length_above(JSObject **object, JSProperty **found, int *flags) {
  if (*flags != ABSENT) return;
  *object = (*object)->shape->proto;
  if (*object && !(*object)->is_exotic) *found = own_property(*object, JS_ATOM_length, flags);
  else *flags = UNKNOWN;
}

/* The length of a typed array, if it would come from the built-in getter. A Buffer's is three prototypes up. */
SHORTCUT JSValue peek_typed_length(JSObject *array) {
  int flags;
  JSObject *object = array;
  JSProperty *found = own_property(array, JS_ATOM_length, &flags);
  seek_length_above(&object, &found, &flags);
  seek_length_above(&object, &found, &flags);
  seek_length_above(&object, &found, &flags);
  JSObject *getter = found && (flags & JS_PROP_TMASK) == JS_PROP_GETSET ? found->u.getset.getter : NULL;
  if (!getter || getter->class_id != JS_CLASS_C_FUNCTION) return JS_EXCEPTION;
  return getter->u.cfunc.c_function.getter == js_typed_array_get_length ? js_int32(array->u.array.count) : JS_EXCEPTION;
}

SHORTCUT JSValue peek_element(JSValue owner, JSValue key) {
  if (!IS_OBJECT(owner) || !IS_INT(key)) return JS_EXCEPTION;
  JSObject *array = JS_VALUE_GET_OBJ(owner);
  uint32_t at = JS_VALUE_GET_INT(key);
  if (!array->fast_array || at >= array->u.array.count) return JS_EXCEPTION;
  if (array->class_id == JS_CLASS_ARRAY) return array->u.array.u.values[at];
  if (array->class_id == JS_CLASS_UINT8_ARRAY) return js_int32(array->u.array.u.uint8_ptr[at]);
  if (array->class_id == JS_CLASS_INT32_ARRAY) return js_int32(array->u.array.u.int32_ptr[at]);
  if (array->class_id == JS_CLASS_UINT32_ARRAY) return js_uint32(array->u.array.u.uint32_ptr[at]);
  if (array->class_id == JS_CLASS_FLOAT64_ARRAY) return js_float64(array->u.array.u.double_ptr[at]);
  return JS_EXCEPTION;
}

/* Takes over `value` if it succeeds. */
SHORTCUT bool poke_element(JSObject *array, uint32_t at, JSValue value) {
  if (!array->fast_array || at >= array->u.array.count) return false;
  if (array->class_id == JS_CLASS_ARRAY) {
    if (!let_go(array->u.array.u.values[at])) return false;
    array->u.array.u.values[at] = value;
    return true;
  }
  if (!is_typed_array(array->class_id) || array->u.typed_array->buffer->u.array_buffer->immutable) return false;
  if (array->class_id == JS_CLASS_FLOAT64_ARRAY) return js_arith_to_float64(value, &array->u.array.u.double_ptr[at]);
  if (!IS_INT(value)) return false;
  if (array->class_id == JS_CLASS_UINT8_ARRAY) array->u.array.u.uint8_ptr[at] = JS_VALUE_GET_INT(value);
  else if (array->class_id == JS_CLASS_INT32_ARRAY || array->class_id == JS_CLASS_UINT32_ARRAY)
    array->u.array.u.int32_ptr[at] = JS_VALUE_GET_INT(value);
  else return false;
  return true;
}

/* 1 or 0, or -1 where it takes more than looking. */
SHORTCUT int truth_of(JSValue value) {
  if ((uint32_t)JS_VALUE_GET_TAG(value) <= JS_TAG_UNDEFINED) return JS_VALUE_GET_INT(value) != 0;
  if (IS_OBJECT(value)) return !JS_VALUE_GET_OBJ(value)->is_HTMLDDA;
  if (JS_TAG_IS_FLOAT64(JS_VALUE_GET_TAG(value))) return fabs(JS_VALUE_GET_FLOAT64(value)) > 0;
  return JS_VALUE_GET_TAG(value) == JS_TAG_STRING ? JS_VALUE_GET_STRING(value)->len != 0 : -1;
}

/* As `truth_of`, for `===` between values that are not both integers. */
SHORTCUT int sameness_of(JSValue left, JSValue right) {
  double a, b;
  if (js_arith_to_float64(left, &a) && js_arith_to_float64(right, &b)) return a == b;
  if (IS_OBJECT(left) || (uint32_t)JS_VALUE_GET_TAG(left) - JS_TAG_BOOL <= JS_TAG_UNDEFINED - JS_TAG_BOOL) return left == right;
  if (IS_OBJECT(right) || (uint32_t)JS_VALUE_GET_TAG(right) - JS_TAG_BOOL <= JS_TAG_UNDEFINED - JS_TAG_BOOL) return 0;
  if (JS_VALUE_GET_TAG(left) != JS_TAG_STRING || JS_VALUE_GET_TAG(right) != JS_TAG_STRING) return -1;
  JSString *first = JS_VALUE_GET_STRING(left), *second = JS_VALUE_GET_STRING(right);
  if (first == second || first->len != second->len) return first == second;
  return first->atom_type == JS_ATOM_TYPE_STRING && second->atom_type == JS_ATOM_TYPE_STRING ? 0 : -1;
}

/* In these, `size` is that of the instruction. */
#define NEXT(size) \
  {                \
    pc += size;    \
    continue;      \
  }
#define REQUIRE(condition) \
  if (unlikely(!(condition))) goto leave
#define PUSH(size, value) \
  {                       \
    *sp++ = value;        \
    NEXT(size)            \
  }
#define GET(size, variable) PUSH(size, js_dup(variable))
#define PUT(size, variable)       \
  {                               \
    JSValue *place = &(variable); \
    REQUIRE(let_go(*place));      \
    *place = *--sp;               \
    NEXT(size)                    \
  }
#define SET(size, variable)       \
  {                               \
    JSValue *place = &(variable); \
    REQUIRE(let_go(*place));      \
    *place = js_dup(sp[-1]);      \
    NEXT(size)                    \
  }
#define CHECKED(access, variable)            \
  {                                          \
    REQUIRE(!JS_IsUninitialized(variable));  \
    access(3, variable)                      \
  }
#define LOCAL(index) cursor.frame->var_buf[index]
#define ARGUMENT(index) cursor.frame->arg_buf[index]
#define CAPTURED(index) (*JS_VALUE_GET_OBJ(cursor.frame->cur_func)->u.func.var_refs[index]->pvalue)
#define EACH_FORM(access, name, variable)              \
  case OP_##name: access(3, variable(get_u16(pc + 1))) \
  case OP_##name##0: access(1, variable(0))            \
  case OP_##name##1: access(1, variable(1))            \
  case OP_##name##2: access(1, variable(2))            \
  case OP_##name##3: access(1, variable(3))
#define RESULT(value) \
  {                   \
    sp[-2] = value;   \
    sp--;             \
    NEXT(1)           \
  }
#define BOTH_INTEGERS (a = JS_VALUE_GET_INT(sp[-2]), b = JS_VALUE_GET_INT(sp[-1]), JS_VALUE_IS_BOTH_INT(sp[-2], sp[-1]))
#define BOTH_NUMBERS (js_arith_to_float64(sp[-2], &x) && js_arith_to_float64(sp[-1], &y))
#define ARITHMETIC(name, operator, stays_integer)                                                \
  case OP_##name:                                                                                \
    if (likely(BOTH_INTEGERS)) {                                                                 \
      int64_t exact = (int64_t)a operator b;                                                     \
      if (likely(exact == (int32_t)exact && (stays_integer))) RESULT(js_int32(exact))            \
    }                                                                                            \
    REQUIRE(BOTH_NUMBERS);                                                                       \
    RESULT(js_float64(x operator y))
#define BITWISE(name, value) \
  case OP_##name:            \
    REQUIRE(BOTH_INTEGERS);  \
    RESULT(value)
#define COMPARISON(name, operator)           \
  case OP_##name:                            \
    if (likely(BOTH_INTEGERS)) {             \
      truth = a operator b;                  \
    } else {                                 \
      REQUIRE(BOTH_NUMBERS);                 \
      truth = x operator y;                  \
    }                                        \
    sp -= 2;                                 \
    goto decided;
/* The interpreter counts jumps too, and asks whether a timeout of `vm` is over when they reach zero. */
#define JUMP(offset)                                        \
  {                                                         \
    int distance = offset;                                  \
    REQUIRE(distance >= 0 || --cursor.ctx->interrupt_counter > 0); \
    NEXT(1 + distance)                                      \
  }
#define BRANCH(size, wanted, offset)                                                          \
  {                                                                                           \
    int distance = offset;                                                                    \
    truth = truth_of(sp[-1]);                                                                 \
    REQUIRE(truth >= 0 && (distance >= 0 || --cursor.ctx->interrupt_counter > 0) && let_go(sp[-1])); \
    sp--;                                                                                     \
    if (truth == wanted) NEXT(1 + distance)                                                   \
    NEXT(size)                                                                                \
  }

static no_inline void take_shortcuts(void) {
  uint8_t *pc = cursor.pc;
  JSValue *sp = cursor.sp;
  for (;;) {
    int a, b, truth, flags, count, size, has_this, is_last;
    double x, y;
    JSValue value, *found;
    switch (*pc) {
      case OP_push_minus1 ... OP_push_7: PUSH(1, js_int32(*pc - OP_push_0))
      case OP_push_i8: PUSH(2, js_int32(get_i8(pc + 1)))
      case OP_push_i16: PUSH(3, js_int32(get_i16(pc + 1)))
      case OP_push_i32: PUSH(5, js_int32(get_u32(pc + 1)))
      case OP_push_const8: GET(2, JS_VALUE_GET_OBJ(cursor.frame->cur_func)->u.func.function_bytecode->cpool[pc[1]])
      case OP_undefined: PUSH(1, JS_UNDEFINED)
      case OP_null: PUSH(1, JS_NULL)
      case OP_push_false: PUSH(1, JS_FALSE)
      case OP_push_true: PUSH(1, JS_TRUE)
      case OP_push_atom_value: {
        JSAtom atom = get_u32(pc + 1);
        REQUIRE(!__JS_AtomIsTaggedInt(atom) && cursor.ctx->rt->atom_array[atom]->atom_type == JS_ATOM_TYPE_STRING);
        GET(5, JS_MKPTR(JS_TAG_STRING, cursor.ctx->rt->atom_array[atom]))
      }

      case OP_drop:
        REQUIRE(let_go(sp[-1]));
        sp--;
        NEXT(1)
      case OP_dup: value = sp[-1]; GET(1, value)
      case OP_dup2:
        sp[0] = js_dup(sp[-2]);
        sp[1] = js_dup(sp[-1]);
        sp += 2;
        NEXT(1)
      case OP_swap:
        value = sp[-1], sp[-1] = sp[-2], sp[-2] = value;
        NEXT(1)
      case OP_insert2:
        value = sp[-1], sp[-1] = sp[-2], sp[-2] = value;
        GET(1, value)
      case OP_insert3:
        value = sp[-1], sp[-1] = sp[-2], sp[-2] = sp[-3], sp[-3] = value;
        GET(1, value)
      case OP_to_propkey:
        REQUIRE(IS_INT(sp[-1]));
        NEXT(1)
      case OP_to_propkey2:
        REQUIRE(IS_INT(sp[-1]) && IS_OBJECT(sp[-2]));
        NEXT(1)

      EACH_FORM(GET, get_loc, LOCAL)
      EACH_FORM(PUT, put_loc, LOCAL)
      EACH_FORM(SET, set_loc, LOCAL)
      EACH_FORM(GET, get_arg, ARGUMENT)
      EACH_FORM(PUT, put_arg, ARGUMENT)
      EACH_FORM(SET, set_arg, ARGUMENT)
      EACH_FORM(GET, get_var_ref, CAPTURED)
      EACH_FORM(PUT, put_var_ref, CAPTURED)
      EACH_FORM(SET, set_var_ref, CAPTURED)
      case OP_get_loc8: GET(2, LOCAL(pc[1]))
      case OP_put_loc8: PUT(2, LOCAL(pc[1]))
      case OP_set_loc8: SET(2, LOCAL(pc[1]))
      case OP_get_loc_check: CHECKED(GET, LOCAL(get_u16(pc + 1)))
      case OP_put_loc_check: CHECKED(PUT, LOCAL(get_u16(pc + 1)))
      case OP_get_var_ref_check: CHECKED(GET, CAPTURED(get_u16(pc + 1)))
      case OP_put_var_ref_check: CHECKED(PUT, CAPTURED(get_u16(pc + 1)))
      case OP_get_loc0_loc1:
        *sp++ = js_dup(LOCAL(0));
        GET(1, LOCAL(1))
      case OP_set_loc_uninitialized:
        found = &LOCAL(get_u16(pc + 1));
        REQUIRE(let_go(*found));
        *found = JS_UNINITIALIZED;
        NEXT(3)
      case OP_get_var:
        found = own_value(JS_VALUE_GET_OBJ(cursor.ctx->global_var_obj), get_u32(pc + 1), &flags);
        if (flags == ABSENT) found = own_value(JS_VALUE_GET_OBJ(cursor.ctx->global_obj), get_u32(pc + 1), &flags);
        REQUIRE(found && !JS_IsUninitialized(*found));
        GET(5, *found)

      case OP_get_length:
        if (IS_OBJECT(sp[-1]) && is_typed_array(JS_VALUE_GET_OBJ(sp[-1])->class_id))
          value = peek_typed_length(JS_VALUE_GET_OBJ(sp[-1]));
        else value = peek_field(sp[-1], JS_ATOM_length);
        REQUIRE(!JS_IsException(value) && let_go(sp[-1]));
        sp[-1] = js_dup(value);
        NEXT(1)
      case OP_get_field:
        value = peek_field(sp[-1], get_u32(pc + 1));
        REQUIRE(!JS_IsException(value) && let_go(sp[-1]));
        sp[-1] = js_dup(value);
        NEXT(5)
      case OP_get_field2:
        value = peek_field(sp[-1], get_u32(pc + 1));
        REQUIRE(!JS_IsException(value));
        GET(5, value)
      case OP_put_field:
        /* The old value may be the owner itself, and then two references go. */
        REQUIRE(IS_OBJECT(sp[-2]) && JS_REF_COUNT(JS_VALUE_GET_PTR(sp[-2])) > 1);
        found = own_value(JS_VALUE_GET_OBJ(sp[-2]), get_u32(pc + 1), &flags);
        REQUIRE(found && (flags & (JS_PROP_WRITABLE | JS_PROP_LENGTH)) == JS_PROP_WRITABLE);
        REQUIRE(*found != sp[-2] && let_go(*found));
        *found = sp[-1];
        let_go(sp[-2]);
        sp -= 2;
        NEXT(5)
      case OP_get_array_el:
        value = peek_element(sp[-2], sp[-1]);
        REQUIRE(!JS_IsException(value) && let_go(sp[-2]));
        RESULT(js_dup(value))
      case OP_put_array_el:
        REQUIRE(IS_OBJECT(sp[-3]) && IS_INT(sp[-2]) && let_go(sp[-3]));
        if (unlikely(!poke_element(JS_VALUE_GET_OBJ(sp[-3]), JS_VALUE_GET_INT(sp[-2]), sp[-1]))) {
          js_dup(sp[-3]);
          goto leave;
        }
        sp -= 3;
        NEXT(1)

      ARITHMETIC(add, +, true)
      ARITHMETIC(sub, -, true)
      ARITHMETIC(mul, *, exact != 0 || (a | b) >= 0)
      case OP_div:
        REQUIRE(BOTH_NUMBERS);
        [[clang::always_inline]] value = js_number(x / y);
        RESULT(value)
      case OP_mod:
        REQUIRE(BOTH_INTEGERS && a >= 0 && b > 0);
        RESULT(js_int32((uint32_t)a % (uint32_t)b))
      BITWISE(and, js_int32(a & b))
      BITWISE(or, js_int32(a | b))
      BITWISE(xor, js_int32(a ^ b))
      BITWISE(shl, js_int32((uint32_t)a << (b & 31)))
      BITWISE(sar, js_int32(a >> (b & 31)))
      BITWISE(shr, js_uint32((uint32_t)a >> (b & 31)))
      case OP_inc:
      case OP_dec:
      case OP_post_inc:
      case OP_post_dec:
        a = JS_VALUE_GET_INT(sp[-1]);
        REQUIRE(IS_INT(sp[-1]) && a != INT32_MAX && a != INT32_MIN);
        sp += *pc >= OP_post_dec;
        sp[-1] = js_int32(*pc == OP_inc || *pc == OP_post_inc ? a + 1 : a - 1);
        NEXT(1)
      case OP_inc_loc:
        found = &LOCAL(pc[1]);
        REQUIRE(IS_INT(*found) && JS_VALUE_GET_INT(*found) != INT32_MAX);
        *found = js_int32(JS_VALUE_GET_INT(*found) + 1);
        NEXT(2)

      case OP_call0 ... OP_call3:
        count = *pc - OP_call0, size = 1, has_this = is_last = false;
        goto call;
      case OP_call:
      case OP_tail_call:
      case OP_call_method:
      case OP_tail_call_method:
        count = get_u16(pc + 1), size = 3;
        has_this = *pc == OP_call_method || *pc == OP_tail_call_method;
        is_last = *pc == OP_tail_call || *pc == OP_tail_call_method;
      call: {
        /* Ready to leave, so that these two need no register during the checks, and keep theirs elsewhere. */
        cursor.pc = pc, cursor.sp = sp;
        JSFunctionBytecode *code = begin_call(sp - count - 1 - has_this, sp - count, count, pc + size, is_last);
        if (unlikely(!code)) return;
        sp = cursor.frame->var_buf + code->var_count;
        pc = code->byte_code_buf;
        continue;
      }
      case OP_return:
      case OP_return_undef: {
        struct call *call = (struct call *)cursor.frame;
        cursor.pc = pc, cursor.sp = sp;
        if (&call->frame == cursor.interpreters_frame) return;
        value = *pc == OP_return ? *--sp : JS_UNDEFINED;
        if (unlikely(!end_call(call, sp))) return;
        sp = call->operands;
        pc = call->next_pc;
        PUSH(0, value)
      }
      case OP_push_this:
        REQUIRE(cursor.frame != cursor.interpreters_frame);
        value = this_of((struct call *)cursor.frame);
        REQUIRE(IS_OBJECT(value));
        GET(1, value)

      case OP_goto8: JUMP(get_i8(pc + 1))
      case OP_goto16: JUMP(get_i16(pc + 1))
      case OP_goto: JUMP(get_i32(pc + 1))
      case OP_if_false8: BRANCH(2, false, get_i8(pc + 1))
      case OP_if_true8: BRANCH(2, true, get_i8(pc + 1))
      case OP_if_false: BRANCH(5, false, get_i32(pc + 1))
      case OP_if_true: BRANCH(5, true, get_i32(pc + 1))

      COMPARISON(lt, <)
      COMPARISON(lte, <=)
      COMPARISON(gt, >)
      COMPARISON(gte, >=)
      COMPARISON(eq, ==)
      COMPARISON(neq, !=)
      case OP_strict_eq:
      case OP_strict_neq:
        truth = BOTH_INTEGERS ? a == b : sameness_of(sp[-2], sp[-1]);
        REQUIRE(truth >= 0 && let_go(sp[-1]));
        if (unlikely(!let_go(sp[-2]))) {
          js_dup(sp[-1]);
          goto leave;
        }
        truth ^= *pc == OP_strict_neq;
        sp -= 2;
        goto decided;
      case OP_lnot:
        truth = truth_of(sp[-1]);
        REQUIRE(truth >= 0 && let_go(sp[-1]));
        truth = !truth;
        sp--;
        goto decided;
      case OP_is_undefined:
      case OP_is_null:
      case OP_is_undefined_or_null:
        REQUIRE(let_go(sp[-1]));
        value = *--sp;
        truth = (JS_IsUndefined(value) && *pc != OP_is_null) || (JS_IsNull(value) && *pc != OP_is_undefined);
        goto decided;
      default: goto leave;
    }

  /* A test is mostly followed by a jump forward, which then needs no turn of its own. */
  decided:
    if (pc[1] == OP_if_false8 && get_i8(pc + 2) > 0) {
      if (truth) NEXT(3)
      NEXT(2 + get_i8(pc + 2))
    }
    PUSH(1, js_bool(truth))
  }
leave:
  cursor.pc = pc;
  cursor.sp = sp;
}

#undef NEXT
#undef PUSH
#undef GET
#undef PUT
#undef SET
