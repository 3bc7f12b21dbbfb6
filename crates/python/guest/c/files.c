/* The libc functions that take paths or wait for descriptors. The host resolves paths, as a kernel would. */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "host.h"

static int open_with(int directory, const char *path, int flags, va_list rest) {
  return checked(host_open(directory, path, flags, flags & O_CREAT ? va_arg(rest, int) : 0));
}

REPLACE(int, open, const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  return open_with(AT_FDCWD, path, flags, rest);
}

REPLACE(int, openat, int directory, const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  return open_with(directory, path, flags, rest);
}

REPLACE(FILE *, fopen, const char *path, const char *mode) {
  int flags = *mode == 'r' ? O_RDONLY : O_WRONLY | O_CREAT | (*mode == 'a' ? O_APPEND : O_TRUNC);
  int fd = wrap_open(path, strchr(mode, '+') ? flags | O_RDWR : flags, 0666);
  return fd < 0 ? NULL : fdopen(fd, mode);
}

REPLACE(int, truncate, const char *path, off_t size) {
  int fd = wrap_open(path, O_WRONLY);
  if (fd < 0) return -1;
  int result = ftruncate(fd, size);
  close(fd);
  return result;
}

static struct timespec to_timespec(int64_t nanoseconds) {
  int64_t fraction = (nanoseconds % NANOSECONDS + NANOSECONDS) % NANOSECONDS;
  return (struct timespec){(nanoseconds - fraction) / NANOSECONDS, fraction};
}

/* Without a path, describes the descriptor itself. */
REPLACE(int, fstatat, int directory, const char *path, struct stat *out, int flags) {
  struct host_stat found;
  if (checked(host_stat(directory, path, !(flags & AT_SYMLINK_NOFOLLOW), &found))) return -1;
  *out = (struct stat){
      .st_dev = found.device,
      .st_ino = found.inode,
      .st_nlink = found.links,
      .st_mode = found.mode,
      .st_uid = found.owner,
      .st_gid = found.group,
      .st_size = found.size,
      .st_blksize = 4096,
      .st_blocks = (found.size + 4095) / 4096 * 8,
      .st_atim = to_timespec(found.accessed),
      .st_mtim = to_timespec(found.modified),
      .st_ctim = to_timespec(found.changed),
  };
  return 0;
}

REPLACE(int, stat, const char *path, struct stat *out) { return wrap_fstatat(AT_FDCWD, path, out, 0); }
REPLACE(int, fstat, int fd, struct stat *out) { return wrap_fstatat(fd, NULL, out, 0); }
REPLACE(int, lstat, const char *path, struct stat *out) {
  return wrap_fstatat(AT_FDCWD, path, out, AT_SYMLINK_NOFOLLOW);
}

REPLACE(int, access, const char *path, int mode) { return checked(host_access(AT_FDCWD, path, mode)); }
REPLACE(int, faccessat, int at, const char *path, int mode, int flags) { return checked(host_access(at, path, mode)); }
REPLACE(int, mkdir, const char *path, mode_t mode) { return checked(host_mkdir(AT_FDCWD, path, mode)); }
REPLACE(int, mkdirat, int at, const char *path, mode_t mode) { return checked(host_mkdir(at, path, mode)); }
REPLACE(int, rmdir, const char *path) { return checked(host_remove(AT_FDCWD, path, 1)); }
REPLACE(int, unlink, const char *path) { return checked(host_remove(AT_FDCWD, path, 0)); }
REPLACE(int, unlinkat, int at, const char *path, int flags) {
  return checked(host_remove(at, path, flags & AT_REMOVEDIR));
}
REPLACE(int, rename, const char *from, const char *to) { return checked(host_rename(AT_FDCWD, from, AT_FDCWD, to)); }
REPLACE(int, renameat, int from_at, const char *from, int to_at, const char *to) {
  return checked(host_rename(from_at, from, to_at, to));
}
REPLACE(int, link, const char *existing, const char *path) { return checked(host_link(existing, path)); }
REPLACE(int, symlink, const char *target, const char *path) { return checked(host_symlink(target, AT_FDCWD, path)); }
REPLACE(int, symlinkat, const char *target, int at, const char *path) {
  return checked(host_symlink(target, at, path));
}
REPLACE(int, chdir, const char *path) { return checked(host_chdir(path)); }

/* Takes the reply of a host call that returned `length`, if `size` bytes hold it and its terminator. */
static char *take_text(int length, char *out, size_t size) {
  if (checked(length) < 0) return NULL;
  if ((size_t)length >= size) return errno = ERANGE, NULL;
  host_take(out);
  out[length] = 0;
  return out;
}

REPLACE(char *, getcwd, char *out, size_t size) { return take_text(host_realpath("."), out, size); }
REPLACE(char *, realpath, const char *path, char *out) { return take_text(host_realpath(path), out, PATH_MAX); }

REPLACE(ssize_t, readlinkat, int directory, const char *path, char *out, size_t size) {
  int length = host_readlink(directory, path);
  return take_text(length, out, size) ? length : -1;
}

REPLACE(ssize_t, readlink, const char *path, char *out, size_t size) {
  return wrap_readlinkat(AT_FDCWD, path, out, size);
}

REPLACE(int, utimensat, int directory, const char *path, const struct timespec *times, int flags) {
  struct timespec now[2];
  if (!times) {
    clock_gettime(CLOCK_REALTIME, now);
    now[1] = now[0];
    times = now;
  }
  return checked(host_set_times(directory, path, !(flags & AT_SYMLINK_NOFOLLOW),
                                times[0].tv_sec * NANOSECONDS + times[0].tv_nsec,
                                times[1].tv_sec * NANOSECONDS + times[1].tv_nsec));
}

REPLACE(int, futimens, int fd, const struct timespec *times) { return wrap_utimensat(fd, NULL, times, 0); }

/* A listing is a run of `struct dirent`, each padded to eight bytes. */
struct listing {
  size_t next, length;
  _Alignas(8) char entries[];
};

REPLACE(struct listing *, opendir, const char *path) {
  int length = checked(host_list(path));
  struct listing *listing = length < 0 ? NULL : malloc(sizeof *listing + length);
  if (!listing) return NULL;
  *listing = (struct listing){0, length};
  host_take(listing->entries);
  return listing;
}

REPLACE(struct dirent *, readdir, struct listing *listing) {
  if (listing->next == listing->length) return NULL;
  struct dirent *entry = (struct dirent *)(listing->entries + listing->next);
  listing->next += (offsetof(struct dirent, d_name) + strlen(entry->d_name) + 8) & ~7;
  return entry;
}

REPLACE(int, closedir, struct listing *listing) { return free(listing), 0; }

REPLACE(int, poll, struct pollfd *descriptors, nfds_t count, int milliseconds) {
  return checked(host_poll(descriptors, count, milliseconds < 0 ? FOREVER : milliseconds * 1000000LL));
}

REPLACE(int, select, int limit, fd_set *readers, fd_set *writers, fd_set *failing, struct timeval *timeout) {
  fd_set *sets[] = {readers, writers};
  struct pollfd descriptors[2 * FD_SETSIZE];
  unsigned count = 0;
  for (int set = 0; set < 2; set++) {
    for (size_t i = 0; sets[set] && i < sets[set]->__nfds; i++)
      descriptors[count++] = (struct pollfd){sets[set]->__fds[i], set ? POLLOUT : POLLIN};
    if (sets[set]) FD_ZERO(sets[set]);
  }
  if (failing) FD_ZERO(failing);
  int64_t nanoseconds = timeout ? timeout->tv_sec * NANOSECONDS + timeout->tv_usec * 1000 : FOREVER;
  int ready = checked(host_poll(descriptors, count, nanoseconds));
  for (unsigned i = 0; ready > 0 && i < count; i++) {
    if (descriptors[i].revents & POLLNVAL) return errno = EBADF, -1;
    if (descriptors[i].revents) FD_SET(descriptors[i].fd, sets[descriptors[i].events == POLLOUT]);
  }
  return ready;
}
