/* SQLite's view of the system. Locks and the WAL index live in the host, which shares them with the sqlite3 command. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "host.h"
#include "sqlite3.h"

enum { REGION = 32768 };

/* The host's index cannot be mapped into this memory, so SQLite works on a copy. `shadow` is the copy as it was at the
 * last exchange, which tells the host what changed here. */
struct region {
  char copy[REGION], shadow[REGION];
};

struct file {
  sqlite3_file base;
  int fd, region_count;
  struct region **regions;
};

#define SELF ((struct file *)file)

static int file_close(sqlite3_file *file) { return close(SELF->fd) ? SQLITE_IOERR_CLOSE : SQLITE_OK; }

static int file_read(sqlite3_file *file, void *buffer, int length, sqlite3_int64 offset) {
  for (int done = 0, count; done < length; done += count) {
    count = pread(SELF->fd, (char *)buffer + done, length - done, offset + done);
    if (count < 0) return SQLITE_IOERR_READ;
    if (count == 0) return memset((char *)buffer + done, 0, length - done), SQLITE_IOERR_SHORT_READ;
  }
  return SQLITE_OK;
}

static int file_write(sqlite3_file *file, const void *buffer, int length, sqlite3_int64 offset) {
  for (int done = 0, count; done < length; done += count) {
    count = pwrite(SELF->fd, (const char *)buffer + done, length - done, offset + done);
    if (count <= 0) return errno == ENOSPC ? SQLITE_FULL : SQLITE_IOERR_WRITE;
  }
  return SQLITE_OK;
}

static int file_truncate(sqlite3_file *file, sqlite3_int64 size) {
  return ftruncate(SELF->fd, size) ? SQLITE_IOERR_TRUNCATE : SQLITE_OK;
}

static int file_sync(sqlite3_file *file, int flags) { return fsync(SELF->fd) ? SQLITE_IOERR_FSYNC : SQLITE_OK; }

static int file_size(sqlite3_file *file, sqlite3_int64 *size) {
  struct host_stat found;
  if (host_stat(SELF->fd, NULL, 1, &found)) return SQLITE_IOERR_FSTAT;
  return *size = found.size, SQLITE_OK;
}

static int lock_status(int granted) { return granted < 0 ? SQLITE_IOERR_LOCK : granted ? SQLITE_OK : SQLITE_BUSY; }
static int file_lock(sqlite3_file *file, int level) { return lock_status(host_database_lock(SELF->fd, level)); }
static int file_unlock(sqlite3_file *file, int level) { return lock_status(host_database_unlock(SELF->fd, level)); }
static int file_reserved(sqlite3_file *file, int *out) {
  return *out = host_database_reserved(SELF->fd) > 0, SQLITE_OK;
}
static int file_control(sqlite3_file *file, int operation, void *argument) { return SQLITE_NOTFOUND; }
static int file_sector_size(sqlite3_file *file) { return 4096; }
static int file_characteristics(sqlite3_file *file) { return SQLITE_IOCAP_POWERSAFE_OVERWRITE; }

static void index_exchange(sqlite3_file *file) {
  for (int i = 0; i < SELF->region_count; i++)
    host_index_exchange(SELF->fd, i, SELF->regions[i]->copy, SELF->regions[i]->shadow);
}

static int index_map(sqlite3_file *file, int number, int size, int extend, void volatile **out) {
  *out = NULL;
  int exists = host_index_map(SELF->fd, number, extend);
  if (exists <= 0) return exists ? SQLITE_IOERR_SHMMAP : SQLITE_OK;
  while (SELF->region_count <= number) {
    struct region **regions = realloc(SELF->regions, (SELF->region_count + 1) * sizeof *regions);
    if (!regions) return SQLITE_NOMEM;
    SELF->regions = regions;
    if (!(regions[SELF->region_count] = calloc(1, sizeof **regions))) return SQLITE_NOMEM;
    SELF->region_count++;
  }
  index_exchange(file);
  *out = SELF->regions[number]->copy;
  return SQLITE_OK;
}

static int index_lock(sqlite3_file *file, int first, int count, int flags) {
  if (flags & SQLITE_SHM_UNLOCK) index_exchange(file);
  int status = lock_status(host_index_lock(SELF->fd, first, count, flags));
  if (flags & SQLITE_SHM_LOCK) index_exchange(file);
  return status;
}

static int index_unmap(sqlite3_file *file, int delete) {
  while (SELF->region_count) free(SELF->regions[--SELF->region_count]);
  free(SELF->regions);
  SELF->regions = NULL;
  return host_index_unmap(SELF->fd) ? SQLITE_IOERR : SQLITE_OK;
}

static const sqlite3_io_methods methods = {
    2, file_close, file_read, file_write, file_truncate, file_sync, file_size, file_lock, file_unlock, file_reserved,
    file_control, file_sector_size, file_characteristics, index_map, index_lock, index_exchange, index_unmap,
};

/* Temporary files, which have no name, are never asked for: SQLITE_TEMP_STORE keeps them in memory. */
static int vfs_open(sqlite3_vfs *vfs, const char *path, sqlite3_file *file, int flags, int *granted) {
  *SELF = (struct file){0};
  if (!path) return SQLITE_CANTOPEN;
  int fd = -1;
  if (flags & SQLITE_OPEN_READWRITE) fd = wrap_open(path, O_RDWR | (flags & SQLITE_OPEN_CREATE ? O_CREAT : 0), 0644);
  if (fd < 0) {
    struct host_stat found;
    if (host_stat(AT_FDCWD, path, 1, &found) || S_ISDIR(found.mode)) return SQLITE_CANTOPEN;
    flags = (flags & ~(SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE)) | SQLITE_OPEN_READONLY;
    fd = wrap_open(path, O_RDONLY);
  }
  if (fd < 0) return SQLITE_CANTOPEN;
  if (flags & SQLITE_OPEN_DELETEONCLOSE) host_remove(AT_FDCWD, path, 0);
  if (granted) *granted = flags;
  *SELF = (struct file){{&methods}, fd};
  return SQLITE_OK;
}

static int vfs_delete(sqlite3_vfs *vfs, const char *path, int sync) {
  int result = host_remove(AT_FDCWD, path, 0);
  return result == -ENOENT ? SQLITE_IOERR_DELETE_NOENT : result ? SQLITE_IOERR_DELETE : SQLITE_OK;
}

static int vfs_access(sqlite3_vfs *vfs, const char *path, int kind, int *out) {
  struct host_stat found;
  *out = kind == SQLITE_ACCESS_EXISTS ? !host_stat(AT_FDCWD, path, 1, &found) && found.size > 0
                                      : !host_access(AT_FDCWD, path, R_OK | W_OK);
  return SQLITE_OK;
}

/* Links are resolved so that every connection to a database finds the same journal. */
static int vfs_full_path(sqlite3_vfs *vfs, const char *path, int size, char *out) {
  int length = host_realpath(path);
  const char *rest = "";
  if (length < 0) rest = path, length = *path == '/' ? 0 : host_realpath(".");
  if (length < 0 || length + strlen(rest) + 2 > (size_t)size) return SQLITE_CANTOPEN;
  if (length) host_take(out);
  if (length > 1 && *rest) out[length++] = '/';
  strcpy(out + length, rest);
  return SQLITE_OK;
}

static int vfs_randomness(sqlite3_vfs *vfs, int length, char *out) { return getentropy(out, length) ? 0 : length; }
static int vfs_sleep(sqlite3_vfs *vfs, int microseconds) {
  return host_sleep(NULL, microseconds * 1000LL), microseconds;
}

static int vfs_time(sqlite3_vfs *vfs, sqlite3_int64 *julian_milliseconds) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return *julian_milliseconds = 210866760000000LL + now.tv_sec * 1000 + now.tv_nsec / 1000000, SQLITE_OK;
}

int sqlite3_os_init(void) {
  static sqlite3_vfs vfs = {
      .iVersion = 2,
      .szOsFile = sizeof(struct file),
      .mxPathname = 4096,
      .zName = "sandbox",
      .xOpen = vfs_open,
      .xDelete = vfs_delete,
      .xAccess = vfs_access,
      .xFullPathname = vfs_full_path,
      .xRandomness = vfs_randomness,
      .xSleep = vfs_sleep,
      .xCurrentTimeInt64 = vfs_time,
  };
  return sqlite3_vfs_register(&vfs, 1);
}

int sqlite3_os_end(void) { return SQLITE_OK; }

/* Numbers become text with 15 digits, as in the sqlite3 command. */
REPLACE(int, sqlite3_open_v2, const char *path, sqlite3 **database, int flags, const char *vfs) {
  int status = sqlite3_open_v2(path, database, flags, vfs);
  sqlite3_test_control(SQLITE_TESTCTRL_FP_DIGITS, *database, 15, NULL);
  return status;
}
