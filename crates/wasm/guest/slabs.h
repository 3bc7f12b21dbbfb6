/* The short ways into heap.c, for an engine that cannot afford a call for each small block. */
#pragma once
#include <stddef.h>
#include <stdint.h>

enum { SLAB_GRAIN = 16, SLAB_LARGEST = 512, SLAB_BITS = 14 };

/* The size class of each slab's worth of memory, or zero where libc manages it. */
extern uint8_t slab_class[1 << (32 - SLAB_BITS)];
#define SLAB_CLASS_OF(block) slab_class[(uintptr_t)(block) >> SLAB_BITS]

/* A freed block begins with the next one of its class, whatever type it had. */
struct __attribute__((may_alias)) freed_block {
  struct freed_block *next;
};
extern struct freed_block *freed_blocks[SLAB_LARGEST / SLAB_GRAIN + 1];

/* A freed block with room for `size`, if one is at hand. */
static inline void *reuse_block(size_t size) {
  if (size > SLAB_LARGEST) return NULL;
  struct freed_block **first = &freed_blocks[(size + SLAB_GRAIN - 1) / SLAB_GRAIN], *block = *first;
  if (block) *first = block->next;
  return block;
}

/* Frees a block, and says so, if it is from a slab. */
static inline int keep_block(void *block) {
  unsigned class = SLAB_CLASS_OF(block);
  if (!class) return 0;
  ((struct freed_block *)block)->next = freed_blocks[class];
  freed_blocks[class] = block;
  return 1;
}
