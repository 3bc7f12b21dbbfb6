/* What the host offers beside WASI preview 1, which has no permissions, working directory, threads or processes.
 *
 * Calls return a negative WASI errno on failure. A call whose result has no fixed size returns its length and leaves
 * it for `host_take`.
 *
 * The linker sends libpython's uses of NAME to `__wrap_NAME` where there is one, which REPLACE defines.
 */
#pragma once
#include <errno.h>
#include <stdint.h>

#define EXPORT(name) __attribute__((export_name(#name)))
#define REPLACE(type, name, ...) EXPORT(__wrap_##name) type wrap_##name(__VA_ARGS__)
#define IMPORT(module, name) __attribute__((import_module(module), import_name(#name)))
#define HOST(type, name, ...) IMPORT("sandbox", name) type host_##name(__VA_ARGS__)
#define PYTHON(type, name, ...) IMPORT("python", name) type name(__VA_ARGS__)

struct host_stat {
  int64_t device, inode, links, mode, owner, group, size, accessed, modified, changed;
};

struct host_time {
  int32_t offset, is_dst;
  char abbreviation[16];
};

HOST(int, call, const char *request, long length);
HOST(void, take, void *reply);

HOST(int, open, int directory, const char *path, int flags, int mode);
HOST(int, stat, int directory, const char *path, int follow, struct host_stat *out);
HOST(int, access, int directory, const char *path, int mode);
HOST(int, list, const char *path);
HOST(int, mkdir, int directory, const char *path, int mode);
HOST(int, remove, int directory, const char *path, int is_directory);
HOST(int, rename, int from_directory, const char *from, int to_directory, const char *to);
HOST(int, link, const char *existing, const char *path);
HOST(int, symlink, const char *target, int directory, const char *path);
HOST(int, readlink, int directory, const char *path);
HOST(int, realpath, const char *path);
HOST(int, chdir, const char *path);
HOST(int, set_times, int directory, const char *path, int follow, int64_t accessed, int64_t modified);
HOST(int, poll, void *descriptors, unsigned count, int64_t nanoseconds);
HOST(void, local_time, int64_t seconds, struct host_time *out);

HOST(int, thread_spawn, void *thread, void *stack_top);
HOST(void *, thread_self, void);
HOST(int, sleep, void *address, int64_t nanoseconds);
HOST(void, wake, void *address);

#define FOREVER (-1)
#define NANOSECONDS 1000000000LL

/* Turns the result of a host call into libc's convention. */
static inline int checked(int result) {
  if (result >= 0) return result;
  errno = -result;
  return -1;
}

void give_way(void);
int linux_errno(int wasi);
int wrap_open(const char *path, int flags, ...);
