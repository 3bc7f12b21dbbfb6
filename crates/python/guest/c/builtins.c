/* The parts of libc that are an instruction in WebAssembly, or that zig leaves out of musl. */
#include <ctype.h>
#include <fenv.h>
#include <stdlib.h>
#include <string.h>

#include "host.h"

#define INSTRUCTION(name, builtin)                        \
  double name(double x) { return __builtin_##builtin(x); } \
  float name##f(float x) { return __builtin_##builtin##f(x); }

INSTRUCTION(ceil, ceil)
INSTRUCTION(fabs, fabs)
INSTRUCTION(floor, floor)
INSTRUCTION(nearbyint, nearbyint)
INSTRUCTION(rint, rint)
INSTRUCTION(sqrt, sqrt)
INSTRUCTION(trunc, trunc)
double copysign(double x, double y) { return __builtin_copysign(x, y); }
float copysignf(float x, float y) { return __builtin_copysignf(x, y); }

/* The engine's own copy is a call to the host, which pays off only for longer runs. */
enum { SHORT = 128 };
#define BULK __attribute__((target("bulk-memory,bulk-memory-opt,simd128")))
typedef char Block __attribute__((vector_size(16), aligned(1), may_alias));
typedef signed char Lanes __attribute__((vector_size(16)));
typedef uint64_t Word __attribute__((aligned(1), may_alias));
typedef uint32_t Half __attribute__((aligned(1), may_alias));

/* Copies the first and the last of a type that fit, which between them cover all. Both are read before either is written. */
#define BOTH_ENDS(type)                                                            \
  {                                                                                \
    type first = *(type *)from, last = *(type *)(from + size - sizeof(type));      \
    return *(type *)to = first, *(type *)(to + size - sizeof(type)) = last, target; \
  }

BULK void *memmove(void *target, const void *source, size_t size) {
  char *to = target;
  const char *from = source;
  if (size <= 16) {
    if (size >= 8) BOTH_ENDS(Word)
    if (size >= 4) BOTH_ENDS(Half)
    if (!size) return target;
    char first = *from, middle = from[size / 2], last = from[size - 1];
    return *to = first, to[size / 2] = middle, to[size - 1] = last, target;
  }
  if (size <= 32) BOTH_ENDS(Block)
  if (size > SHORT || (size_t)(to - from) < size) return __builtin_memmove(target, source, size);
  Block last = *(Block *)(from + size - 16);
  for (size_t done = 0; done < size - 16; done += 16) *(Block *)(to + done) = *(Block *)(from + done);
  return *(Block *)(to + size - 16) = last, target;
}

void *memcpy(void *, const void *, size_t) __attribute__((alias("memmove")));

BULK void *memset(void *target, int byte, size_t size) {
  char *to = target;
  if (size > 2 * SHORT) return __builtin_memset(target, byte, size);
  Word word = 0x0101010101010101ul * (unsigned char)byte;
  if (size < 8) {
    while (size) to[--size] = byte;
    return target;
  }
  for (size_t done = 0; done < size - 8; done += 8) *(Word *)(to + done) = word;
  return *(Word *)(to + size - 8) = word, target;
}

/* The sign of the first difference between two words that differ. */
static inline int order_of(uint64_t a, uint64_t b) {
  int shift = __builtin_ctzl(a ^ b) & -8;
  return (int)(a >> shift & 0xff) - (int)(b >> shift & 0xff);
}

/* A bit for each of 16 bytes that is the same in both. */
BULK static inline unsigned matches(Block a, Block b) { return __builtin_wasm_bitmask_i8x16((Lanes)(a == b)); }

/* Most calls are for a few bytes, and those take no loop, since each turn of one checks the epoch. */
BULK int memcmp(const void *left, const void *right, size_t size) {
  const unsigned char *a = left, *b = right;
  uint64_t x, y;
  if (size > 16) {
    for (size_t at = 0;; at += 16) {
      if (at > size - 16) at = size - 16;
      unsigned different = matches(*(Block *)(a + at), *(Block *)(b + at)) ^ 0xffff;
      if (different) return at += __builtin_ctz(different), a[at] - b[at];
      if (at == size - 16) return 0;
    }
  } else if (size >= 8) {
    x = *(Word *)a, y = *(Word *)b;
    if (x == y) x = *(Word *)(a + size - 8), y = *(Word *)(b + size - 8);
  } else if (size >= 4) {
    x = *(Half *)a | (uint64_t)*(Half *)(a + size - 4) << 32, y = *(Half *)b | (uint64_t)*(Half *)(b + size - 4) << 32;
  } else if (size) {
    x = *a | a[size / 2] << 8 | a[size - 1] << 16, y = *b | b[size / 2] << 8 | b[size - 1] << 16;
  } else {
    return 0;
  }
  return x == y ? 0 : order_of(x, y);
}

/* It reads whole aligned blocks, which cannot reach past the end of the memory. */
BULK void *memchr(const void *start, int byte, size_t size) {
  if (!size) return NULL;
  Block wanted = (Block){} + (char)byte;
  size_t lead = (size_t)start % 16, passed = 0;
  const Block *block = (const Block *)((size_t)start - lead);
  unsigned found = matches(*block, wanted) >> lead;
  for (size_t next = 16 - lead; !found; next += 16) {
    if ((passed = next) >= size) return NULL;
    found = matches(*++block, wanted);
  }
  passed += __builtin_ctz(found);
  return passed < size ? (char *)start + passed : NULL;
}

size_t strlen(const char *text) { return (const char *)memchr(text, 0, SIZE_MAX) - text; }

int strncmp(const char *a, const char *b, size_t size) {
  while (size && *a && *a == *b) a++, b++, size--;
  return size ? (unsigned char)*a - (unsigned char)*b : 0;
}

int strncasecmp(const char *a, const char *b, size_t size) {
  while (size && *a && tolower(*a) == tolower(*b)) a++, b++, size--;
  return size ? tolower((unsigned char)*a) - tolower((unsigned char)*b) : 0;
}

int strcmp(const char *a, const char *b) { return strncmp(a, b, SIZE_MAX); }
int strcasecmp(const char *a, const char *b) { return strncasecmp(a, b, SIZE_MAX); }
int abs(int x) { return x < 0 ? -x : x; }
long labs(long x) { return x < 0 ? -x : x; }
long long llabs(long long x) { return labs(x); }

/* WebAssembly has no floating-point flags, but the processor under it does, and numpy's warnings need them. */
static _Thread_local int raised;

int feraiseexcept(int flags) { return raised |= flags, 0; }
int fetestexcept(int flags) { return (raised |= host_float_flags(0)) & flags; }
int feclearexcept(int flags) { return raised = (raised | host_float_flags(1)) & ~flags, 0; }
int fegetround(void) { return FE_TONEAREST; }
int __fesetround(int mode) { return mode == FE_TONEAREST ? 0 : -1; }
int fegetenv(fenv_t *state) { return *state = fetestexcept(FE_ALL_EXCEPT), 0; }
int fesetenv(const fenv_t *state) { return feclearexcept(FE_ALL_EXCEPT), feraiseexcept(state == FE_DFL_ENV ? 0 : *state); }
