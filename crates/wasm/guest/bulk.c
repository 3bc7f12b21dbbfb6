/* `memory.copy` and `memory.fill` are calls into the host, which cost more than the few bytes that most uses move. The
 * other files are compiled without them, and come here. */
#include <stdint.h>
#include <string.h>

enum { SHORT = 64 };

/* Reads the first and the last `size` bytes before it writes them, so the ranges may overlap. */
#define MOVE_ENDS(size)                                                              \
  {                                                                                  \
    typedef uint8_t piece __attribute__((vector_size(size), aligned(1), may_alias)); \
    piece first = *(piece *)from, last = *(piece *)(from + count - size);            \
    *(piece *)to = first;                                                            \
    *(piece *)(to + count - size) = last;                                            \
  }

#define BULK __attribute__((target("bulk-memory,bulk-memory-opt")))

BULK static inline void *move(uint8_t *to, const uint8_t *from, size_t count) {
  if (count > SHORT) __builtin_memmove(to, from, count);
  else if (count > 32) MOVE_ENDS(32)
  else if (count > 16) MOVE_ENDS(16)
  else if (count >= 8) MOVE_ENDS(8)
  else if (count >= 4) MOVE_ENDS(4)
  else if (count >= 2) MOVE_ENDS(2)
  else if (count) *to = *from;
  return to;
}

BULK void *memcpy(void *to, const void *from, size_t count) { return move(to, from, count); }

BULK void *memmove(void *to, const void *from, size_t count) { return move(to, from, count); }

BULK void *memset(void *start, int byte, size_t count) {
  typedef uint32_t word __attribute__((aligned(1), may_alias));
  uint8_t *to = start;
  word pattern = (uint8_t)byte * 0x01010101u;
  if (count > SHORT) {
    __builtin_memset(to, byte, count);
  } else if (count >= 4) {
    for (size_t at = 0; at + 4 < count; at += 4) *(volatile word *)(to + at) = pattern;
    *(word *)(to + count - 4) = pattern;
  } else if (count) {
    to[0] = to[count / 2] = to[count - 1] = byte;
  }
  return start;
}

/* libc's takes a byte at a time, and each turn of a loop checks the epoch. */
int memcmp(const void *first, const void *second, size_t count) {
  typedef uint64_t word __attribute__((aligned(1), may_alias));
  const uint8_t *left = first, *right = second;
  for (; count >= 8; left += 8, right += 8, count -= 8) {
    uint64_t different = *(word *)left ^ *(word *)right;
    if (different) return count = __builtin_ctzll(different) / 8, left[count] - right[count];
  }
#pragma clang loop unroll(full)
  for (size_t at = 0; at < 7; at++)
    if (at < count && left[at] != right[at]) return left[at] - right[at];
  return 0;
}
