/* For obmalloc.c. CPython reaches its allocator through pointers, so that tracemalloc can step in. Unless it has, the
 * common cases go straight to the slabs. */
#include "slabs.h"

static __attribute__((noinline)) void *allocate_slowly(PyMemAllocatorEx *allocator, size_t size) {
  return allocator->malloc == _PyMem_RawMalloc ? malloc(size) : allocator->malloc(allocator->ctx, size);
}

static __attribute__((noinline)) void free_slowly(PyMemAllocatorEx *allocator, void *block) {
  allocator->free(allocator->ctx, block);
}

static inline void *allocate(PyMemAllocatorEx *allocator, size_t size) {
  void *block = allocator->malloc == _PyMem_RawMalloc ? reuse_block(size) : NULL;
  return block ? block : allocate_slowly(allocator, size);
}

static inline void deallocate(PyMemAllocatorEx *allocator, void *block) {
  if (allocator->free != _PyMem_RawFree || !keep_block(block)) free_slowly(allocator, block);
}
