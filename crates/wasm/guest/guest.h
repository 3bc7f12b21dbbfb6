/* What the C code of every guest has in common. */
#pragma once
#include <stddef.h>
#include <stdint.h>

#define EXPORT(name) __attribute__((export_name(#name)))
#define IMPORT(module, name) __attribute__((import_module(module), import_name(#name)))

struct host_time {
  int32_t offset, is_dst;
  char abbreviation[16];
};

/* The sandbox's time zone at a moment. */
IMPORT("sandbox", local_time) void host_local_time(int64_t seconds, struct host_time *out);

/* An allocator for an engine to use in place of libc's, which is slow for small blocks. */
void *guest_malloc(size_t size);
void *guest_calloc(size_t count, size_t size);
void *guest_realloc(void *block, size_t size);
void guest_free(void *block);
size_t guest_usable_size(const void *block);
