/* The entry points. */
#include <Python.h>
#include <locale.h>
#include <pycore_ceval.h>

#include "kernel.h"

enum { INTERNAL_ERROR = 70 };

void __wasm_call_ctors(void);
extern char **environ;

static PyObject *entry;

/* Takes the place of the search that CPython makes for its own files. */
PyStatus _PyConfig_InitPathConfig(PyConfig *config, int) {
  wchar_t **prefixes[] = {&config->prefix, &config->base_prefix, &config->exec_prefix, &config->base_exec_prefix};
  wchar_t **programs[] = {&config->program_name, &config->executable, &config->base_executable};
  for (size_t i = 0; i < Py_ARRAY_LENGTH(prefixes); i++) PyConfig_SetString(config, prefixes[i], L"/usr");
  for (size_t i = 0; i < Py_ARRAY_LENGTH(programs); i++) PyConfig_SetString(config, programs[i], L"/usr/bin/python3");
  PyConfig_SetString(config, &config->stdlib_dir, L"" LIBRARY);
  PyConfig_SetString(config, &config->platlibdir, L"lib");
  config->module_search_paths_set = 1;
  return PyConfig_SetWideStringList(config, &config->module_search_paths, 1, &config->stdlib_dir);
}

/* Where the build writes the name of the module that `initialize` imports. */
EXPORT(entry_name) address entry_name(void) {
  static char name[64];
  return AT(name);
}

/* Runs at build time: the snapshot is the memory that it leaves. */
EXPORT(initialize) int initialize(void) {
  static char *no_variables[1];
  environ = no_variables;
  start_main_thread();
  setlocale(LC_CTYPE, "C.UTF-8");
  PyPreConfig early;
  PyPreConfig_InitIsolatedConfig(&early);
  early.isolated = 0;
  early.utf8_mode = 1;
  PyStatus status = Py_PreInitialize(&early);
  if (PyStatus_Exception(status)) Py_ExitStatusException(status);
  PyConfig config;
  PyConfig_InitIsolatedConfig(&config);
  /* preload.py runs `site`, once `os` is complete. */
  config.isolated = config.safe_path = config.site_import = config.write_bytecode = 0;
  config.use_hash_seed = config.install_signal_handlers = 1;
  status = Py_InitializeFromConfig(&config);
  if (PyStatus_Exception(status)) Py_ExitStatusException(status);
  /* Only packages have constructors. As parts of shared libraries, they expect Python to be running. */
  __wasm_call_ctors();
  entry = PyImport_ImportModule((char *)(uintptr_t)entry_name());
  return entry ? 0 : (PyErr_Print(), INTERNAL_ERROR);
}

/* The program is called from C so that no frame of ours shows in its stack. */
static int run_program(const char *starter) {
  PyObject *program = PyObject_CallMethod(entry, starter, NULL);
  PyObject *result = program ? PyObject_CallNoArgs(program) : NULL;
  PyObject *error = result ? Py_None : PyErr_GetRaisedException();
  Py_XDECREF(program);
  PyObject *status = PyObject_CallMethod(entry, "finish", "(N)", error);
  write_mappings_back();
  fflush(NULL);
  return status ? PyLong_AsLong(status) : INTERNAL_ERROR;
}

/* Runs one command. */
EXPORT(run) int run(void) { return run_program("start"); }

/* Runs a worker, on a copy of the memory that was made while its parent was in `fork`. */
EXPORT(run_forked) int run_forked(void) {
  PyThreadState *state = PyThreadState_Get();
  /* The parent's frames are not on this stack, so nothing may return to them. */
  state->current_frame = NULL;
  state->py_recursion_remaining = state->py_recursion_limit;
  state->c_recursion_remaining = Py_C_RECURSION_LIMIT;
  PyOS_AfterFork_Child();
  return run_program("forked");
}

/* Delivers a signal, or for 0 another thread's wish to run. The host may call it between any two instructions, as a
 * kernel calls a handler. */
EXPORT(interrupt) void interrupt(int signal) {
  PyThreadState *running = PyThreadState_GetUnchecked();
  if (signal) PyErr_SetInterruptEx(signal);
  else if (running) _Py_set_eval_breaker_bit(running, _PY_GIL_DROP_REQUEST_BIT);
}
