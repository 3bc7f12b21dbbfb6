/* For ceval.c: operators on integers that fit a machine word. Each gives way to CPython's own for all else. */
#include "numbers.h"

/* `PyLong_FromLong`, with no call for a result of up to two digits. */
QUICK PyObject *new_int(long value) {
  if (value >= -_PY_NSMALLNEGINTS && value < _PY_NSMALLPOSINTS)
    return (PyObject *)&_PyLong_SMALL_INTS[_PY_NSMALLNEGINTS + value];
  unsigned long size = value < 0 ? -(unsigned long)value : value;
  if (size >> 2 * PyLong_SHIFT) return PyLong_FromLong(value);
  PyLongObject *number = PyObject_Malloc(sizeof *number);
  static_assert(sizeof *number >= offsetof(PyLongObject, long_value.ob_digit) + 2 * sizeof(digit), "room for two");
  if (!number) return PyErr_NoMemory();
  digit *digits = number->long_value.ob_digit;
  digits[0] = size & PyLong_MASK, digits[1] = size >> PyLong_SHIFT;
  _PyLong_SetSignAndDigitCount(number, value < 0 ? -1 : 1, size >> PyLong_SHIFT ? 2 : 1);
  Py_SET_TYPE(number, &PyLong_Type);
  _Py_NewReference((PyObject *)number);
  return (PyObject *)number;
}

#define FOR_SHORTS(name, sign)                                                   \
  QUICK PyObject *quick##name(PyLongObject *left, PyLongObject *right) {         \
    if (!_PyLong_BothAreCompact(left, right)) return name(left, right);          \
    return new_int(_PyLong_CompactValue(left) sign _PyLong_CompactValue(right)); \
  }
FOR_SHORTS(_PyLong_Add, +)
FOR_SHORTS(_PyLong_Subtract, -)
FOR_SHORTS(_PyLong_Multiply, *)

/* The operators that CPython does not specialize. */
static __attribute__((noinline)) PyObject *binary_operation(int operation, PyObject *left, PyObject *right) {
  long a, b, result;
  int plain = operation >= NB_INPLACE_ADD ? operation - NB_INPLACE_ADD : operation;
  if (!read_word(left, &a) || !read_word(right, &b)) goto general;
  if (plain == NB_REMAINDER && a >= 0 && b > 0) result = (unsigned long)a % b;
  else if (plain == NB_FLOOR_DIVIDE && a >= 0 && b > 0) result = (unsigned long)a / b;
  else if (plain == NB_AND) result = a & b;
  else if (plain == NB_OR) result = a | b;
  else if (plain == NB_XOR) result = a ^ b;
  else if (plain == NB_RSHIFT && b >= 0 && b < 64) result = a >> b;
  else if (plain == NB_LSHIFT && b >= 0 && b <= 32 && is_short_int(left)) result = a * (1L << b);
  else goto general;
  return new_int(result);
general:
  return _PyEval_BinaryOps[operation](left, right);
}
