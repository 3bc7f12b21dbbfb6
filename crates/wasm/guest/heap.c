/* Small blocks come from slabs, each of one size class. */
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "guest.h"
#include "slabs.h"

enum { GRAIN = SLAB_GRAIN, LARGEST = SLAB_LARGEST, SLAB = 1 << SLAB_BITS, ARENA = 32 * SLAB };

uint8_t slab_class[1 << (32 - SLAB_BITS)];
struct freed_block *freed_blocks[LARGEST / GRAIN + 1];
static char *arena, *arena_end;
static struct {
  char *fresh, *end;
} classes[LARGEST / GRAIN + 1];

static __attribute__((noinline)) int add_slab(unsigned class) {
  if (arena == arena_end) {
    char *memory = aligned_alloc(SLAB, ARENA);
    if (!memory) return 0;
    arena = memory;
    arena_end = memory + ARENA;
  }
  SLAB_CLASS_OF(arena) = class;
  classes[class].fresh = arena;
  classes[class].end = arena + SLAB - SLAB % (class * GRAIN);
  arena += SLAB;
  return 1;
}

void *guest_malloc(size_t size) {
  if (size > LARGEST) return malloc(size);
  if (!size) size = 1;
  void *block = reuse_block(size);
  if (block) return block;
  unsigned class = (size + GRAIN - 1) / GRAIN;
  if (classes[class].fresh == classes[class].end && !add_slab(class)) return NULL;
  block = classes[class].fresh;
  classes[class].fresh += class * GRAIN;
  return block;
}

void guest_free(void *block) {
  if (!keep_block(block)) free(block);
}

void *guest_calloc(size_t count, size_t size) {
  if ((uint64_t)count * size > LARGEST) return calloc(count, size);
  void *block = guest_malloc(count * size);
  return block ? memset(block, 0, count * size) : NULL;
}

void *guest_realloc(void *block, size_t size) {
  size_t room = SLAB_CLASS_OF(block) * GRAIN;
  if (!room) return block ? realloc(block, size) : guest_malloc(size);
  if (size <= room) return block;
  void *larger = guest_malloc(size);
  if (!larger) return NULL;
  memcpy(larger, block, room);
  guest_free(block);
  return larger;
}

size_t guest_usable_size(const void *block) {
  size_t room = SLAB_CLASS_OF(block) * GRAIN;
  return room || !block ? room : malloc_usable_size((void *)block);
}

/* Forgets the holes that start-up left, so that new blocks do not dirty pages all over the image. */
EXPORT(seal_heap) void seal_heap(void) { memset(freed_blocks, 0, sizeof freed_blocks); }
