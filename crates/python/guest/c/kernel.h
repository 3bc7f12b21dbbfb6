/* What the files here offer each other. Functions named `sys_` return a negative error number, as Linux does. */
#pragma once
#include <poll.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>

#include "host.h"

/* files.c */
long sys_read(int fd, void *buffer, size_t size, off_t offset);
long sys_write(int fd, const void *buffer, size_t size, off_t offset);
long sys_readv(int fd, const struct iovec *buffers, int count);
long sys_writev(int fd, const struct iovec *buffers, int count);
long sys_lseek(int fd, off_t offset, int whence);
long sys_fcntl(int fd, int command, long argument);
long sys_stat(int directory, const char *path, struct stat *out, int flags);
long sys_truncate(const char *path, off_t size);
long sys_utimensat(int directory, const char *path, const struct timespec *times, int flags);
long sys_readlink(int directory, const char *path, char *out, size_t size);
long sys_realpath(const char *path, char *out, size_t size);
long sys_select(int limit, fd_set *readers, fd_set *writers, fd_set *failing, int64_t nanoseconds);
/* In place of an offset: where the descriptor stands. */
#define HERE (-1)

/* mappings.c */
long sys_mmap(size_t size, int protection, int flags, int fd, off_t offset);
long sys_munmap(char *start);
long sys_mremap(char *start, size_t size);
long write_mappings_back(void);
int has_shared_memory(void);

/* threads.c */
extern uintptr_t running_thread;
void start_main_thread(void);
/* Other threads may run during a call to the host. The caller then gives this what `running_thread` was before. */
void resume(uintptr_t thread);
long sys_futex(int *place, int operation, int value, const struct timespec *timeout);

/* The type of the function at each address, which the build writes where the heap would begin: see lower.py. */
extern uint32_t function_count;
extern uint32_t __heap_base[];
static inline uint32_t signature_of(uintptr_t function) { return function < function_count ? __heap_base[function] : 0; }

static inline int64_t to_nanoseconds(const struct timespec *time) {
  if (!time) return FOREVER;
  return time->tv_sec < INT64_MAX / NANOSECONDS ? time->tv_sec * NANOSECONDS + time->tv_nsec : INT64_MAX;
}

static inline struct timespec to_timespec(int64_t nanoseconds) {
  int64_t fraction = (nanoseconds % NANOSECONDS + NANOSECONDS) % NANOSECONDS;
  return (struct timespec){(nanoseconds - fraction) / NANOSECONDS, fraction};
}
