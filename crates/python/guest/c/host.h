/* What the host offers: WASI preview 1 for descriptors and clocks, and calls of its own for the rest.
 *
 * Error numbers and flags are Linux's. WASI's calls return the error, and the others its negative. A call whose result
 * has no fixed size returns its length and leaves it for `host_take`.
 */
#pragma once
#include <errno.h>
#include <stdint.h>

#include "guest.h"

/* Pointers have 64 bits here, but the memory ends at 4 GiB. */
typedef uint32_t address;
#define AT(pointer) ((address)(uintptr_t)(pointer))

#define HOST(type, name, ...) IMPORT("sandbox", name) type host_##name(__VA_ARGS__)
#define WASI(name, ...) IMPORT("wasi_snapshot_preview1", name) int wasi_##name(__VA_ARGS__)

struct host_stat {
  int64_t device, inode, links, mode, owner, group, size, accessed, modified, changed;
};

HOST(int, call, address request, uint32_t length);
HOST(void, take, address reply);

HOST(int, open, int directory, address path, int flags, int mode);
HOST(int, duplicate, int fd, int target);
HOST(int, stat, int directory, address path, int follow, address out);
HOST(int, access, int directory, address path, int mode);
HOST(int, list, int directory, address path);
HOST(int, mkdir, int directory, address path, int mode);
HOST(int, remove, int directory, address path, int is_directory);
HOST(int, rename, int from_directory, address from, int to_directory, address to);
HOST(int, link, address existing, address path);
HOST(int, symlink, address target, int directory, address path);
HOST(int, readlink, int directory, address path);
HOST(int, realpath, int directory, address path);
HOST(int, chdir, int directory, address path);
HOST(int, set_times, int directory, address path, int follow, int64_t accessed, int64_t modified);
HOST(int, poll, address descriptors, unsigned count, int64_t nanoseconds);

HOST(int, fork, void);
HOST(int, thread_spawn, address thread, address stack_top);
HOST(int, sleep, address place, int64_t nanoseconds);
HOST(void, wake, address place);
HOST(int, float_flags, int clear);

WASI(clock_time_get, int clock, uint64_t precision, address out);
WASI(fd_close, int fd);
WASI(fd_fdstat_get, int fd, address out);
WASI(fd_fdstat_set_flags, int fd, int flags);
WASI(fd_filestat_set_size, int fd, uint64_t size);
WASI(fd_pread, int fd, address buffers, int count, uint64_t offset, address out);
WASI(fd_pwrite, int fd, address buffers, int count, uint64_t offset, address out);
WASI(fd_read, int fd, address buffers, int count, address out);
WASI(fd_seek, int fd, int64_t offset, int whence, address out);
WASI(fd_sync, int fd);
WASI(fd_write, int fd, address buffers, int count, address out);
WASI(random_get, address out, uint32_t length);
IMPORT("wasi_snapshot_preview1", proc_exit) _Noreturn void wasi_proc_exit(int status);

#define FOREVER (-1)
#define NANOSECONDS 1000000000LL

/* Turns the result of a host call into libc's convention. */
static inline int checked(int result) {
  if (result >= 0) return result;
  errno = -result;
  return -1;
}
