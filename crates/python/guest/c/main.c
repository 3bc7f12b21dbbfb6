/* The entry points, and the built-in module through which Python code calls the host. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "host.h"

typedef void *Object;

IMPORT("python", __wasm_apply_data_relocs) void relocate_python(void);
IMPORT("python", _initialize) void construct_python(void);
PYTHON(void *, PyInitConfig_Create, void);
PYTHON(int, PyInitConfig_SetInt, void *, const char *, int64_t);
PYTHON(int, PyInitConfig_SetStr, void *, const char *, const char *);
PYTHON(int, Py_InitializeFromInitConfig, void *);
PYTHON(int, PyConfig_Set, const char *, Object);
PYTHON(int, PyArg_ParseTuple, Object, const char *, ...);
PYTHON(Object, Py_BuildValue, const char *, ...);
PYTHON(char *, PyBytes_AsString, Object);
PYTHON(Object, PyBytes_FromStringAndSize, const char *, long);
PYTHON(Object, PyErr_GetRaisedException, void);
PYTHON(void, PyErr_Print, void);
PYTHON(void *, PyEval_SaveThread, void);
PYTHON(void, PyEval_RestoreThread, void *);
PYTHON(Object, PyImport_AddModule, const char *);
PYTHON(Object, PyImport_ImportModule, const char *);
PYTHON(long, PyLong_AsLong, Object);
PYTHON(int, PyModule_AddFunctions, Object, void *);
PYTHON(Object, PyObject_CallFunction, Object, const char *, ...);
PYTHON(Object, PyObject_CallNoArgs, Object);
PYTHON(int, PyObject_GetOptionalAttrString, Object, const char *, Object *);
PYTHON(void, Py_DecRef, Object);
PYTHON(int, PyErr_SetInterruptEx, int);
void __wasm_call_ctors(void);

static Object call(Object module, Object arguments) {
  const char *request;
  long length;
  if (!PyArg_ParseTuple(arguments, "y#", &request, &length)) return NULL;
  void *thread = PyEval_SaveThread();
  length = host_call(request, length);
  PyEval_RestoreThread(thread);
  Object reply = PyBytes_FromStringAndSize(NULL, length);
  if (reply) host_take(PyBytes_AsString(reply));
  return reply;
}

static Object configure(Object module, Object arguments) {
  const char *name;
  Object value;
  if (!PyArg_ParseTuple(arguments, "sO", &name, &value) || PyConfig_Set(name, value)) return NULL;
  return Py_BuildValue("");
}

static Object translate_errno(Object module, Object arguments) {
  int wasi;
  return PyArg_ParseTuple(arguments, "i", &wasi) ? Py_BuildValue("i", linux_errno(wasi)) : NULL;
}

/* An immortal object's reference count is never written, so using it does not copy its page of the snapshot. */
static Object make_immortal(Object module, Object object) {
  enum { IMMORTAL_MINIMUM = 1 << 30, IMMORTAL_INITIAL = 5 << 28 }; /* CPython 3.14's, for 32 bits */
  int32_t *references = object;
  int was_mortal = *references < IMMORTAL_MINIMUM;
  if (was_mortal) *references = IMMORTAL_INITIAL;
  return Py_BuildValue("i", was_mortal);
}

/* Gives a `random.Random` a new state, ten times as fast as its own seeding. The mixing is SplitMix64's. */
static Object reseed(Object module, Object generator) {
  enum { WORDS = 624, SEEDS = 4 };
  struct {
    Object header[2];
    int used;
    uint32_t state[WORDS];
  } *twister = generator; /* CPython 3.14's RandomObject */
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
  return Py_BuildValue("");
}

enum { METH_VARARGS = 1, METH_O = 8, INTERNAL_ERROR = 70 };

static struct {
  const char *name;
  Object (*function)(Object, Object);
  int flags;
  const char *documentation;
} functions[] = {
    {"call", call, METH_VARARGS},
    {"configure", configure, METH_VARARGS},
    {"linux_errno", translate_errno, METH_VARARGS},
    {"make_immortal", make_immortal, METH_O},
    {"reseed", reseed, METH_O},
    {NULL},
};

/* The linker puts libpython's data here. */
_Alignas(64) char library_data[LIBRARY_DATA_SIZE];

static Object start, finish;

/* Runs at build time: the snapshot is the memory that it leaves. */
EXPORT(initialize) int initialize(const char *entry_module) {
  __wasm_call_ctors();
  relocate_python();
  construct_python();
  void *config = PyInitConfig_Create();
  PyInitConfig_SetStr(config, "home", "/usr");
  PyInitConfig_SetStr(config, "executable", "/usr/bin/python3");
  PyInitConfig_SetInt(config, "utf8_mode", 1);
  PyInitConfig_SetInt(config, "isolated", 0);
  PyInitConfig_SetInt(config, "safe_path", 0);
  PyInitConfig_SetInt(config, "use_hash_seed", 1);
  PyInitConfig_SetInt(config, "write_bytecode", 0);
  PyInitConfig_SetInt(config, "install_signal_handlers", 1);
  if (Py_InitializeFromInitConfig(config)) return INTERNAL_ERROR;
  PyModule_AddFunctions(PyImport_AddModule("_sandbox_native"), functions);
  Object entry = PyImport_ImportModule(entry_module);
  if (!entry) return PyErr_Print(), INTERNAL_ERROR;
  PyObject_GetOptionalAttrString(entry, "start", &start);
  PyObject_GetOptionalAttrString(entry, "finish", &finish);
  return 0;
}

/* Runs one command. The program is called from C so that no frame of ours shows in its stack. */
EXPORT(run) int run(void) {
  Object program = PyObject_CallNoArgs(start);
  Object result = program ? PyObject_CallNoArgs(program) : NULL;
  Py_DecRef(program);
  Object status = result ? PyObject_CallNoArgs(finish) : PyObject_CallFunction(finish, "N", PyErr_GetRaisedException());
  return status ? PyLong_AsLong(status) : INTERNAL_ERROR;
}

/* Delivers a signal, or for 0 another thread's wish to run. The host may call it between any two instructions, as a
 * kernel calls a handler. */
EXPORT(interrupt) void interrupt(int signal) {
  if (signal) PyErr_SetInterruptEx(signal);
  else give_way();
}
