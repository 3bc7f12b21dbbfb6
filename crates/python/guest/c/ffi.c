/* libffi for `ctypes`. No library can be loaded, so all there is to call are its own helpers and Python callbacks. */
#include <Python.h>
#include <ffi.h>

#include "kernel.h"

#define TYPE(name, c_type, code) ffi_type ffi_type_##name = {sizeof(c_type), alignof(c_type), FFI_TYPE_##code}
TYPE(void, char, VOID);
TYPE(uint8, uint8_t, UINT8);
TYPE(sint8, int8_t, SINT8);
TYPE(uint16, uint16_t, UINT16);
TYPE(sint16, int16_t, SINT16);
TYPE(uint32, uint32_t, UINT32);
TYPE(sint32, int32_t, SINT32);
TYPE(uint64, uint64_t, UINT64);
TYPE(sint64, int64_t, SINT64);
TYPE(float, float, FLOAT);
TYPE(double, double, DOUBLE);
TYPE(longdouble, long double, LONGDOUBLE);
TYPE(pointer, void *, POINTER);

static ffi_closure *closures;

ffi_status ffi_prep_cif(ffi_cif *cif, ffi_abi, unsigned count, ffi_type *result, ffi_type **arguments) {
  return *cif = (ffi_cif){count, arguments, result}, FFI_OK;
}

ffi_status ffi_prep_cif_var(ffi_cif *cif, ffi_abi abi, unsigned, unsigned count, ffi_type *result, ffi_type **types) {
  return ffi_prep_cif(cif, abi, count, result, types);
}

void *ffi_closure_alloc(size_t size, void **code) {
  ffi_closure *closure = *code = malloc(size);
  if (closure) closure->next = closures, closures = closure;
  return closure;
}

static ffi_closure **find(void *closure) {
  ffi_closure **link = &closures;
  while (*link && *link != closure) link = &(*link)->next;
  return link;
}

void ffi_closure_free(void *closure) {
  *find(closure) = ((ffi_closure *)closure)->next;
  free(closure);
}

ffi_status ffi_prep_closure_loc(ffi_closure *closure, ffi_cif *cif, ffi_handler *handler, void *data, void *) {
  closure->cif = cif, closure->handler = handler, closure->data = data;
  return FFI_OK;
}

void ffi_call(ffi_cif *cif, void (*function)(void), void *result, void **arguments) {
  ffi_closure *closure = *find(function);
  if (closure && closure->cif->nargs <= cif->nargs) return closure->handler(closure->cif, result, arguments, closure->data);
  long words[3] = {0};
  for (unsigned i = 0; i < cif->nargs && i < 3; i++)
    words[i] = cif->arg_types[i]->size == sizeof(int) ? *(int *)arguments[i] : *(long *)arguments[i];
  /* An octal digit for the result and one for each parameter: 1 is 32 bits and 2 is 64. */
  switch (signature_of((uintptr_t)function)) {
    case 0222: *(long *)result = ((long (*)(long, long))function)(words[0], words[1]); return;
    case 0221: *(long *)result = ((long (*)(long, int))function)(words[0], words[1]); return;
    case 02222: *(long *)result = ((long (*)(long, long, long))function)(words[0], words[1], words[2]); return;
    case 02212: *(long *)result = ((long (*)(long, int, long))function)(words[0], words[1], words[2]); return;
  }
  PyGILState_STATE state = PyGILState_Ensure();
  PyErr_SetString(PyExc_NotImplementedError, "ctypes cannot call this C function in this sandbox");
  PyGILState_Release(state);
}
