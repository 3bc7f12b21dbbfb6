/* Answers for integers of one or two digits, which CPython would find through three to five calls. */
#pragma once
#include "pycore_long.h"

#define QUICK static inline __attribute__((always_inline))

/* One digit has 30 bits. */
QUICK int is_short_int(PyObject *object) {
  return PyLong_CheckExact(object) && _PyLong_IsCompact((PyLongObject *)object);
}

QUICK long short_value(PyObject *object) { return _PyLong_CompactValue((PyLongObject *)object); }

QUICK Py_hash_t short_hash(PyObject *object) { return short_value(object) == -1 ? -2 : short_value(object); }

QUICK int compare_shorts(PyObject *left, PyObject *right, int operation) {
  static const int accepted[] = {
      [Py_LT] = 1, [Py_LE] = 1 | 2, [Py_EQ] = 2, [Py_NE] = 1 | 4, [Py_GT] = 4, [Py_GE] = 2 | 4,
  };
  long a = short_value(left), b = short_value(right);
  return accepted[operation] >> ((a >= b) + (a > b)) & 1;
}

/* Gives the value of an integer of up to two digits, or says that the object is none. */
QUICK int read_word(PyObject *object, long *value) {
  if (!PyLong_CheckExact(object)) return 0;
  PyLongObject *number = (PyLongObject *)object;
  if (_PyLong_IsCompact(number)) return *value = _PyLong_CompactValue(number), 1;
  if (_PyLong_DigitCount(number) != 2) return 0;
  digit *digits = number->long_value.ob_digit;
  return *value = _PyLong_NonCompactSign(number) * ((long)digits[1] << PyLong_SHIFT | digits[0]), 1;
}
