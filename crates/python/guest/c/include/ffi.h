/* As much of libffi's interface as `ctypes` uses. ffi.c has the calls that WebAssembly allows. */
#pragma once
#include <stddef.h>

enum {
  FFI_TYPE_VOID,
  FFI_TYPE_INT,
  FFI_TYPE_FLOAT,
  FFI_TYPE_DOUBLE,
  FFI_TYPE_LONGDOUBLE,
  FFI_TYPE_UINT8,
  FFI_TYPE_SINT8,
  FFI_TYPE_UINT16,
  FFI_TYPE_SINT16,
  FFI_TYPE_UINT32,
  FFI_TYPE_SINT32,
  FFI_TYPE_UINT64,
  FFI_TYPE_SINT64,
  FFI_TYPE_STRUCT,
  FFI_TYPE_POINTER,
};

typedef unsigned long ffi_arg;
typedef enum { FFI_OK, FFI_BAD_TYPEDEF } ffi_status;
typedef enum { FFI_DEFAULT_ABI = 2 } ffi_abi;

typedef struct _ffi_type {
  size_t size;
  unsigned short alignment, type;
  struct _ffi_type **elements;
} ffi_type;

typedef struct {
  unsigned nargs;
  ffi_type **arg_types, *rtype;
} ffi_cif;

typedef void ffi_handler(ffi_cif *, void *result, void **arguments, void *data);

typedef struct ffi_closure {
  struct ffi_closure *next;
  ffi_cif *cif;
  ffi_handler *handler;
  void *data;
} ffi_closure;

extern ffi_type ffi_type_void, ffi_type_uint8, ffi_type_sint8, ffi_type_uint16, ffi_type_sint16, ffi_type_uint32,
    ffi_type_sint32, ffi_type_uint64, ffi_type_sint64, ffi_type_float, ffi_type_double, ffi_type_longdouble,
    ffi_type_pointer;

#define ffi_type_uchar ffi_type_uint8
#define ffi_type_schar ffi_type_sint8
#define ffi_type_ushort ffi_type_uint16
#define ffi_type_sshort ffi_type_sint16
#define ffi_type_uint ffi_type_uint32
#define ffi_type_sint ffi_type_sint32
#define ffi_type_ulong ffi_type_uint64
#define ffi_type_slong ffi_type_sint64
#define FFI_FN(function) ((void (*)(void))(function))

ffi_status ffi_prep_cif(ffi_cif *, ffi_abi, unsigned count, ffi_type *result, ffi_type **arguments);
ffi_status ffi_prep_cif_var(ffi_cif *, ffi_abi, unsigned fixed, unsigned count, ffi_type *result, ffi_type **arguments);
ffi_status ffi_prep_closure_loc(ffi_closure *, ffi_cif *, ffi_handler *, void *data, void *code);
#define ffi_prep_closure(closure, cif, handler, data) ffi_prep_closure_loc(closure, cif, handler, data, closure)
void *ffi_closure_alloc(size_t size, void **code);
void ffi_closure_free(void *closure);
void ffi_call(ffi_cif *, void (*function)(void), void *result, void **arguments);
