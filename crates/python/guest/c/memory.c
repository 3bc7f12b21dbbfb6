/* The heap, and the C stack's part in freeing deep structures. */
#include <stdlib.h>
#include <string.h>

#include "host.h"

/* This libpython has no pymalloc, and libc's allocator is slow for small objects. They come from slabs instead, each of
 * one size class; `slab_class` is zero for the memory that libc manages. */
enum { GRAIN = 16, LARGEST = 512, SLAB_BITS = 14, SLAB = 1 << SLAB_BITS, ARENA = 32 * SLAB };

static uint8_t slab_class[1 << (32 - SLAB_BITS)];
static char *arena, *arena_end;
static struct {
  void *freed;
  char *fresh, *end;
} classes[LARGEST / GRAIN + 1];

#define CLASS_OF(block) slab_class[(uintptr_t)(block) >> SLAB_BITS]

static __attribute__((noinline)) int add_slab(unsigned class) {
  if (arena == arena_end) {
    char *memory = aligned_alloc(SLAB, ARENA);
    if (!memory) return 0;
    arena = memory;
    arena_end = memory + ARENA;
  }
  CLASS_OF(arena) = class;
  classes[class].fresh = arena;
  classes[class].end = arena + SLAB - SLAB % (class * GRAIN);
  arena += SLAB;
  return 1;
}

REPLACE(void *, malloc, size_t size) {
  if (size > LARGEST) return malloc(size);
  unsigned class = size ? (size + GRAIN - 1) / GRAIN : 1;
  void **block = classes[class].freed;
  if (block) {
    classes[class].freed = *block;
    return block;
  }
  if (classes[class].fresh == classes[class].end && !add_slab(class)) return NULL;
  block = (void **)classes[class].fresh;
  classes[class].fresh += class * GRAIN;
  return block;
}

REPLACE(void, free, void *block) {
  unsigned class = CLASS_OF(block);
  if (!class) return free(block);
  *(void **)block = classes[class].freed;
  classes[class].freed = block;
}

REPLACE(void *, calloc, size_t count, size_t size) {
  if ((uint64_t)count * size > LARGEST) return calloc(count, size);
  void *block = wrap_malloc(count * size);
  return block ? memset(block, 0, count * size) : NULL;
}

REPLACE(void *, realloc, void *block, size_t size) {
  size_t room = CLASS_OF(block) * GRAIN;
  if (!room) return block ? realloc(block, size) : wrap_malloc(size);
  if (size <= room) return block;
  void *larger = wrap_malloc(size);
  if (!larger) return NULL;
  memcpy(larger, block, room);
  wrap_free(block);
  return larger;
}

/* Forgets the holes that start-up left, so that new objects do not dirty pages all over the shared snapshot. */
EXPORT(seal_heap) void seal_heap(void) { memset(classes, 0, sizeof classes); }

/* CPython defers freeing when the C stack runs low, but these functions use only WebAssembly's own stack, which it
 * cannot see. A frame makes their depth visible. */
#define WITH_FRAME(name)                \
  PYTHON(void, name, void *);           \
  REPLACE(void, name, void *object) {   \
    char frame[128];                    \
    __asm__ volatile("" ::"r"(frame));  \
    name(object);                       \
  }

WITH_FRAME(list_dealloc)
WITH_FRAME(tuple_dealloc)
WITH_FRAME(dict_dealloc)
WITH_FRAME(subtype_dealloc)
