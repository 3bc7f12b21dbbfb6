/* Descriptors, paths and folders. The host resolves paths, as a kernel would. */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "kernel.h"

enum { LARGEST_TRANSFER = 0x7ffff000, WASI_NONBLOCK = 4 };

struct buffer {
  address start;
  uint32_t size;
};

long sys_read(int fd, void *start, size_t size, off_t offset) {
  struct buffer buffer = {AT(start), size < LARGEST_TRANSFER ? size : LARGEST_TRANSFER};
  uint32_t done;
  int error = offset == HERE ? wasi_fd_read(fd, AT(&buffer), 1, AT(&done))
                             : wasi_fd_pread(fd, AT(&buffer), 1, offset, AT(&done));
  return error ? -error : (long)done;
}

long sys_write(int fd, const void *start, size_t size, off_t offset) {
  struct buffer buffer = {AT(start), size < LARGEST_TRANSFER ? size : LARGEST_TRANSFER};
  uint32_t done;
  int error = offset == HERE ? wasi_fd_write(fd, AT(&buffer), 1, AT(&done))
                             : wasi_fd_pwrite(fd, AT(&buffer), 1, offset, AT(&done));
  return error ? -error : (long)done;
}

long sys_readv(int fd, const struct iovec *buffers, int count) {
  long total = 0;
  for (int i = 0; i < count; i++) {
    if (!buffers[i].iov_len) continue;
    /* Only the first read may wait. */
    if (total && host_poll(AT(&((struct pollfd){fd, POLLIN})), 1, 0) <= 0) break;
    long done = sys_read(fd, buffers[i].iov_base, buffers[i].iov_len, HERE);
    if (done < 0) return total ? total : done;
    total += done;
    if ((size_t)done < buffers[i].iov_len) break;
  }
  return total;
}

long sys_writev(int fd, const struct iovec *buffers, int count) {
  long total = 0;
  for (int i = 0; i < count; i++) {
    long done = buffers[i].iov_len ? sys_write(fd, buffers[i].iov_base, buffers[i].iov_len, HERE) : 0;
    if (done < 0) return total ? total : done;
    total += done;
    if ((size_t)done < buffers[i].iov_len) break;
  }
  return total;
}

long sys_lseek(int fd, off_t offset, int whence) {
  int64_t position;
  int error = wasi_fd_seek(fd, offset, whence, AT(&position));
  return error ? -error : position;
}

/* A child gets only the descriptors that it is given, so all count as closed on exec. */
long sys_fcntl(int fd, int command, long argument) {
  if (command == F_DUPFD || command == F_DUPFD_CLOEXEC) return host_duplicate(fd, -1);
  if (command == F_SETFL) return -wasi_fd_fdstat_set_flags(fd, argument & O_NONBLOCK ? WASI_NONBLOCK : 0);
  struct {
    uint16_t kind, flags;
    uint64_t rights[2];
  } state;
  int error = wasi_fd_fdstat_get(fd, AT(&state));
  if (error) return -error;
  if (command == F_GETFL) return O_RDWR | (state.flags & WASI_NONBLOCK ? O_NONBLOCK : 0);
  return command == F_GETFD ? FD_CLOEXEC : command == F_SETFD ? 0 : -EINVAL;
}

/* Without a path, describes the descriptor itself. The kernel's record is the same as libc's. */
long sys_stat(int directory, const char *path, struct stat *out, int flags) {
  struct host_stat found;
  int error = host_stat(directory, AT(path), !(flags & AT_SYMLINK_NOFOLLOW), AT(&found));
  if (error) return error;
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

/* musl's starts a process if the real and the effective user may differ. */
int faccessat(int directory, const char *path, int mode, int) { return checked(host_access(directory, AT(path), mode)); }

long sys_truncate(const char *path, off_t size) {
  int fd = size < 0 ? -EINVAL : host_open(AT_FDCWD, AT(path), O_WRONLY, 0);
  if (fd < 0) return fd;
  int error = wasi_fd_filestat_set_size(fd, size);
  wasi_fd_close(fd);
  return -error;
}

long sys_utimensat(int directory, const char *path, const struct timespec *times, int flags) {
  struct timespec now[2];
  if (!times) {
    clock_gettime(CLOCK_REALTIME, now);
    now[1] = now[0];
    times = now;
  }
  int follow = !(flags & AT_SYMLINK_NOFOLLOW);
  return host_set_times(directory, AT(path), follow, to_nanoseconds(times), to_nanoseconds(times + 1));
}

/* Takes the reply of a host call that returned `length`, if `size` bytes hold it and its terminator. */
static long take_text(int length, char *out, size_t size) {
  if (length < 0) return length;
  if ((size_t)length >= size) return -ERANGE;
  host_take(AT(out));
  out[length] = 0;
  return length;
}

long sys_readlink(int directory, const char *path, char *out, size_t size) {
  return take_text(host_readlink(directory, AT(path)), out, size);
}

long sys_realpath(const char *path, char *out, size_t size) {
  return take_text(host_realpath(AT_FDCWD, AT(path)), out, size);
}

char *realpath(const char *path, char *out) {
  char found[PATH_MAX];
  if (checked(sys_realpath(path, found, sizeof found)) < 0) return NULL;
  return out ? strcpy(out, found) : strdup(found);
}

long sys_select(int limit, fd_set *readers, fd_set *writers, fd_set *failing, int64_t nanoseconds) {
  if (limit < 0 || limit > FD_SETSIZE) return -EINVAL;
  fd_set *sets[] = {readers, writers};
  struct pollfd descriptors[2 * FD_SETSIZE];
  unsigned count = 0;
  for (int set = 0; set < 2; set++)
    for (int fd = 0; sets[set] && fd < limit; fd++)
      if (FD_ISSET(fd, sets[set])) descriptors[count++] = (struct pollfd){fd, set ? POLLOUT : POLLIN};
  int ready = host_poll(AT(descriptors), count, nanoseconds);
  if (ready < 0) return ready;
  if (failing) FD_ZERO(failing);
  for (unsigned i = 0; i < count; i++) {
    if (descriptors[i].revents & POLLNVAL) return -EBADF;
    if (!descriptors[i].revents) FD_CLR(descriptors[i].fd, sets[descriptors[i].events == POLLOUT]);
  }
  return ready;
}

/* The host lists a folder at once: for each entry a byte for its type, and its name with a terminator. */
struct __dirstream {
  int fd;
  size_t next, length;
  struct dirent entry;
  char listing[];
};

static DIR *list(int directory, const char *path) {
  int length = checked(host_list(directory, AT(path)));
  DIR *folder = length < 0 ? NULL : malloc(sizeof *folder + length);
  if (!folder) return NULL;
  *folder = (DIR){.fd = directory, .length = length};
  host_take(AT(folder->listing));
  return folder;
}

DIR *opendir(const char *path) { return list(AT_FDCWD, path); }
DIR *fdopendir(int fd) { return list(fd, NULL); }
void rewinddir(DIR *folder) { folder->next = 0; }

struct dirent *readdir(DIR *folder) {
  if (folder->next == folder->length) return NULL;
  const char *entry = folder->listing + folder->next;
  folder->entry.d_type = *entry;
  folder->next += 2 + strlcpy(folder->entry.d_name, entry + 1, sizeof folder->entry.d_name);
  return &folder->entry;
}

int closedir(DIR *folder) {
  if (folder->fd != AT_FDCWD) close(folder->fd);
  return free(folder), 0;
}
