/* What `src/vfs` offers SQLite. A file is a number, and unless noted a result is one of SQLite's codes. */
#pragma once
#include "guest.h"

#define VFS(type, name, ...) IMPORT("sqlite", name) type vfs_host_##name(__VA_ARGS__)

/* The number, or -1. An empty path asks for a temporary file. */
VFS(int, open, const char *path, int flags, int *granted);
VFS(int, close, int file);
VFS(int, read, int file, void *buffer, int length, int64_t offset);
VFS(int, write, int file, const void *buffer, int length, int64_t offset);
VFS(int, truncate, int file, int64_t size);
VFS(int, sync, int file);
VFS(int, size, int file, int64_t *out);

VFS(int, lock, int file, int level);
VFS(int, unlock, int file, int level);
VFS(int, reserved, int file, int *out);

/* Makes `copy` stand for the next region of the WAL index, if that exists or `extend` is set. */
VFS(int, index_map, int file, int extend, void *copy, int *mapped);
VFS(int, index_lock, int file, int first, int count, int flags);
VFS(int, index_barrier, int file);
VFS(int, index_unmap, int file, int remove);

VFS(int, remove, const char *path);
VFS(int, access, const char *path, int kind, int *out);
VFS(int, full_path, const char *path, int room, char *out);
VFS(int, random, char *out, int length);
VFS(int, sleep, int microseconds);
/* In milliseconds since the start of the Julian period. */
VFS(int, now, int64_t *out);
