/* The modules that CPython freezes. Here the data of each is its name, and it is compiled from the library. */
#include <Python.h>
#include <fcntl.h>
#include <pycore_import.h>

#include "kernel.h"

#define FROZEN_AS(name, source) {name, (const unsigned char *)source, sizeof source}
#define FROZEN(name) FROZEN_AS(name, name)

const struct _frozen *_PyImport_FrozenBootstrap = (const struct _frozen[]){
    FROZEN_AS("_frozen_importlib", "importlib._bootstrap"),
    FROZEN_AS("_frozen_importlib_external", "importlib._bootstrap_external"),
    FROZEN("zipimport"),
    {0},
};

const struct _frozen *_PyImport_FrozenStdlib = (const struct _frozen[]){
    FROZEN("_collections_abc"), FROZEN("_sitebuiltins"),  FROZEN("abc"),
    FROZEN("codecs"),           FROZEN("genericpath"),    FROZEN("importlib.machinery"),
    FROZEN("importlib.util"),   FROZEN("io"),             FROZEN("ntpath"),
    FROZEN("os"),               FROZEN("posixpath"),      FROZEN("runpy"),
    FROZEN("site"),             FROZEN("stat"),           FROZEN_AS("os.path", "posixpath"),
    {0},
};

const struct _frozen *_PyImport_FrozenTest = (const struct _frozen[]){{0}};
const struct _frozen *PyImport_FrozenModules;

const struct _module_alias *_PyImport_FrozenAliases = (const struct _module_alias[]){
    {"_frozen_importlib", "importlib._bootstrap"},
    {"_frozen_importlib_external", "importlib._bootstrap_external"},
    {"os.path", "posixpath"},
    {0},
};

PyObject *compile_frozen(const char *name) {
  char path[128], label[128];
  snprintf(label, sizeof label, "<frozen %s>", name);
  snprintf(path, sizeof path, LIBRARY "/%s.py", name);
  if (strchr(name, '.')) path[sizeof LIBRARY + (strchr(name, '.') - name)] = '/';
  struct stat about;
  FILE *file = stat(path, &about) ? NULL : fopen(path, "r");
  if (!file) return PyErr_SetFromErrnoWithFilename(PyExc_OSError, path);
  char *source = calloc(1, about.st_size + 1);
  PyObject *code = source && fread(source, about.st_size, 1, file)
                       ? Py_CompileStringExFlags(source, label, Py_file_input, NULL, 0)
                       : PyErr_NoMemory();
  free(source);
  fclose(file);
  return code;
}
