/* `_sandbox_native`: the built-in module through which Python code calls the host. */
#include <Python.h>
#include <pycore_object.h>
#include <pycore_pystate.h>

#include "kernel.h"

static PyObject *call(PyObject *, PyObject *request) {
  char *bytes;
  Py_ssize_t size;
  if (PyBytes_AsStringAndSize(request, &bytes, &size)) return NULL;
  uintptr_t thread = running_thread;
  PyThreadState *state = PyEval_SaveThread();
  int length = host_call(AT(bytes), size);
  resume(thread);
  PyEval_RestoreThread(state);
  if (checked(length) < 0) return PyErr_SetFromErrno(PyExc_OSError);
  PyObject *reply = PyBytes_FromStringAndSize(NULL, length);
  if (reply) host_take(AT(PyBytes_AS_STRING(reply)));
  return reply;
}

/* Gives the child's process ID. The child does not return from here: it starts at `run_forked`. */
static PyObject *fork_worker(PyObject *, PyObject *) {
  static const char unshared[] =
      "a worker cannot share an anonymous mmap in this sandbox: use multiprocessing.Array, "
      "or close the mmap first, or give it flags=mmap.MAP_PRIVATE";
  if (has_shared_memory()) {
    PyErr_SetRaisedException(PyObject_CallFunction(PyExc_OSError, "is", ENOTSUP, unshared));
    return NULL;
  }
  uintptr_t thread = running_thread;
  PyOS_BeforeFork();
  int pid = host_fork();
  resume(thread);
  PyOS_AfterFork_Parent();
  return checked(pid) < 0 ? PyErr_SetFromErrno(PyExc_OSError) : PyLong_FromLong(pid);
}

/* The settings that a command line changes, and their places in `sys.flags`, which states some the other way round. */
#define SETTING(name, place, is_inverse) {#name, offsetof(PyConfig, name), place, is_inverse}
static const struct setting {
  const char *name;
  int offset, place, is_inverse;
} settings[] = {
    SETTING(optimization_level, 3, 0), SETTING(write_bytecode, 4, 1), SETTING(user_site_directory, 5, 1),
    SETTING(site_import, 6, 1),        SETTING(use_environment, 7, 1), SETTING(verbose, 8, 0),
    SETTING(bytes_warning, 9, 0),      SETTING(quiet, 10, 0),
};

static PyObject *configure(PyObject *, PyObject *arguments) {
  const char *name;
  int value;
  if (!PyArg_ParseTuple(arguments, "si", &name, &value)) return NULL;
  for (const struct setting *setting = settings; setting < settings + Py_ARRAY_LENGTH(settings); setting++) {
    if (strcmp(setting->name, name)) continue;
    *(int *)((char *)_Py_GetConfig() + setting->offset) = value;
    PyObject *flag = PyLong_FromLong(setting->is_inverse ? !value : value);
    PyStructSequence_SetItem(PySys_GetObject("flags"), setting->place, flag);
    if (!strcmp(name, "write_bytecode")) PySys_SetObject("dont_write_bytecode", value ? Py_False : Py_True);
    Py_RETURN_NONE;
  }
  return PyErr_Format(PyExc_ValueError, "unknown setting %s", name);
}

/* An immortal object's reference count is never written, so using it does not copy its page of the snapshot. */
static PyObject *make_immortal(PyObject *, PyObject *object) {
  if (_Py_IsImmortal(object)) Py_RETURN_FALSE;
  object->ob_refcnt = _Py_IMMORTAL_REFCNT;
  Py_RETURN_TRUE;
}

/* Gives a `random.Random` a new state, ten times as fast as its own seeding. The mixing is SplitMix64's. */
static PyObject *reseed(PyObject *, PyObject *generator) {
  enum { WORDS = 624, SEEDS = 4 };
  struct {
    PyObject header;
    int used;
    uint32_t state[WORDS];
  } *twister = (void *)generator; /* RandomObject in _randommodule.c */
  uint64_t seeds[SEEDS];
  if (getentropy(seeds, sizeof seeds)) abort();
  for (int i = 0; i < WORDS / 2; i++) {
    uint64_t bits = seeds[i % SEEDS] += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    bits ^= bits >> 31;
    memcpy(twister->state + 2 * i, &bits, sizeof bits);
  }
  twister->used = WORDS;
  Py_RETURN_NONE;
}

static PyObject *signature(PyObject *, PyObject *function) {
  size_t place = PyLong_AsSize_t(function);
  return PyErr_Occurred() ? NULL : PyLong_FromUnsignedLong(signature_of(place));
}

static PyMethodDef functions[] = {
    {"call", call, METH_O},
    {"configure", configure, METH_VARARGS},
    {"fork", fork_worker, METH_NOARGS},
    {"make_immortal", make_immortal, METH_O},
    {"reseed", reseed, METH_O},
    {"signature", signature, METH_O, "The WebAssembly type of the C function at an address."},
    {NULL},
};

PyObject *PyInit__sandbox_native(void) {
  static PyModuleDef module = {PyModuleDef_HEAD_INIT, "_sandbox_native", .m_methods = functions};
  return PyModuleDef_Init(&module);
}
