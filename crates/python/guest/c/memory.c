/* The heap. Small blocks come from the slabs that all guests use, and the rest from the allocator here. */
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "kernel.h"

/* Chunks lie end to end, and free neighbours are joined. `top` is the rest of the memory, which can grow. */
struct chunk {
  /* The size of the chunk before if that is free, and otherwise 0. */
  uint32_t free_before, is_free;
  size_t size;
  /* In a free chunk, these take the place of the caller's bytes. */
  struct chunk *next, **link;
};

enum { HEADER = 16, SMALLEST = 32, WASM_PAGE = 1 << 16, STEPS_BITS = 3, BINS = 32 << STEPS_BITS };
#define MOST_BYTES (((size_t)1 << 32) - WASM_PAGE)

uint32_t function_count = 1;
static struct chunk *bins[BINS];
static uint64_t used_bins[BINS / 64];
/* Nothing from `untouched` on was ever handed out, so it still is zero and costs the host nothing. */
static char *top, *untouched;

static struct chunk *chunk_at(void *place, ptrdiff_t offset) { return (struct chunk *)((char *)place + offset); }
static size_t chunk_size(size_t bytes) { return bytes < HEADER ? SMALLEST : (bytes + 2 * HEADER - 1) & -HEADER; }

/* Each doubling of the size has eight bins. */
static unsigned bin_of(size_t size) {
  unsigned power = 63 - __builtin_clzl(size);
  return power << STEPS_BITS | (size >> (power - STEPS_BITS) & ((1 << STEPS_BITS) - 1));
}

static void unlist(struct chunk *chunk) {
  if ((*chunk->link = chunk->next)) chunk->next->link = chunk->link;
  unsigned bin = bin_of(chunk->size);
  if (!bins[bin]) used_bins[bin / 64] &= ~(1ul << bin % 64);
  chunk->is_free = chunk_at(chunk, chunk->size)->free_before = 0;
}

static void release(struct chunk *chunk) {
  size_t size = chunk->size;
  if (chunk->free_before) {
    unlist(chunk = chunk_at(chunk, -(ptrdiff_t)chunk->free_before));
    size += chunk->size;
  }
  struct chunk *after = chunk_at(chunk, size);
  if ((char *)after == top) return (void)(top = (char *)chunk);
  if (after->is_free) unlist(after), size += after->size;
  unsigned bin = bin_of(size);
  *chunk = (struct chunk){0, 1, size, bins[bin], &bins[bin]};
  if (chunk->next) chunk->next->link = &chunk->next;
  bins[bin] = chunk;
  used_bins[bin / 64] |= 1ul << bin % 64;
  chunk_at(chunk, size)->free_before = size;
}

/* Frees what a chunk has beyond `size`, and gives the caller's part. */
static void *trim(struct chunk *chunk, size_t size) {
  if (chunk->size - size >= SMALLEST) {
    struct chunk *rest = chunk_at(chunk, size);
    rest->free_before = rest->is_free = 0;
    rest->size = chunk->size - size;
    chunk->size = size;
    release(rest);
  }
  return chunk_at(chunk, HEADER);
}

static int raise_top(size_t bytes) {
  size_t end = (size_t)top + bytes, pages = (end + WASM_PAGE - 1) / WASM_PAGE, present = __builtin_wasm_memory_size(0);
  if (end > MOST_BYTES || (pages > present && __builtin_wasm_memory_grow(0, pages - present) == SIZE_MAX)) return 0;
  top += bytes;
  if (top > untouched) untouched = top;
  return 1;
}

/* The first few of the bin that the size belongs to, and then any of a larger one. */
static struct chunk *find(size_t size) {
  unsigned bin = bin_of(size), tries = 8;
  for (struct chunk *chunk = bins[bin]; chunk && tries--; chunk = chunk->next)
    if (chunk->size >= size) return chunk;
  for (bin++; bin < BINS; bin = (bin | 63) + 1) {
    uint64_t used = used_bins[bin / 64] >> bin % 64;
    if (used) return bins[bin + __builtin_ctzl(used)];
  }
  return NULL;
}

static void *large_malloc(size_t bytes) {
  if (bytes > MOST_BYTES) return errno = ENOMEM, NULL;
  size_t size = chunk_size(bytes);
  struct chunk *chunk = find(size);
  if (chunk) return unlist(chunk), trim(chunk, size);
  if (!top) top = (char *)__heap_base + chunk_size(function_count * sizeof *__heap_base);
  chunk = (struct chunk *)top;
  if (!raise_top(size)) return errno = ENOMEM, NULL;
  chunk->free_before = chunk->is_free = 0;
  chunk->size = size;
  return chunk_at(chunk, HEADER);
}

static void large_free(void *block) {
  if (block) release(chunk_at(block, -HEADER));
}

static size_t large_size(void *block) { return chunk_at(block, -HEADER)->size - HEADER; }

static void *large_calloc(size_t count, size_t each) {
  size_t bytes;
  char *zeros = untouched, *block = large_malloc(__builtin_mul_overflow(count, each, &bytes) ? SIZE_MAX : bytes);
  if (block && block < zeros) memset(block, 0, block + bytes < zeros ? bytes : (size_t)(zeros - block));
  return block;
}

static void *large_realloc(void *block, size_t bytes) {
  if (bytes > MOST_BYTES) return errno = ENOMEM, NULL;
  struct chunk *chunk = chunk_at(block, -HEADER), *after = chunk_at(chunk, chunk->size);
  size_t size = chunk_size(bytes);
  if (size > chunk->size && (char *)after == top) {
    if (raise_top(size - chunk->size)) chunk->size = size;
  } else if (size > chunk->size && after->is_free && chunk->size + after->size >= size) {
    unlist(after);
    chunk->size += after->size;
  }
  if (size <= chunk->size) return trim(chunk, size);
  void *moved = large_malloc(bytes);
  if (moved) memcpy(moved, block, large_size(block)), release(chunk);
  return moved;
}

void *aligned_alloc(size_t alignment, size_t bytes) {
  if (alignment <= HEADER) return guest_malloc(bytes);
  char *block = large_malloc((bytes | alignment) > MOST_BYTES ? SIZE_MAX : chunk_size(bytes) + alignment + SMALLEST);
  if (!block) return NULL;
  size_t lead = (((size_t)block + SMALLEST + alignment - 1) & -alignment) - (size_t)block;
  struct chunk *before = chunk_at(block, -HEADER), *chunk = chunk_at(before, lead);
  chunk->free_before = chunk->is_free = 0;
  chunk->size = before->size - lead;
  before->size = lead;
  release(before);
  return trim(chunk, chunk_size(bytes));
}

int posix_memalign(void **out, size_t alignment, size_t bytes) {
  return (*out = aligned_alloc(alignment, bytes)) ? 0 : ENOMEM;
}

#define malloc large_malloc
#define calloc large_calloc
#define realloc large_realloc
#define free large_free
#define malloc_usable_size large_size
#include "heap.c"
#undef malloc
#undef calloc
#undef realloc
#undef free

#define ALIAS(name, target) extern typeof(target) name __attribute__((alias(#target)))
ALIAS(malloc, guest_malloc);
ALIAS(realloc, guest_realloc);
ALIAS(free, guest_free);
ALIAS(__libc_malloc, guest_malloc);
ALIAS(__libc_free, guest_free);

/* The slabs' own multiplication is wide enough only for a 32-bit `size_t`. */
void *calloc(size_t count, size_t each) { return (count | each) >> 32 ? large_calloc(count, each) : guest_calloc(count, each); }
ALIAS(__libc_calloc, calloc);
