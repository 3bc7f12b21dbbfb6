/* SQLite's view of the system, for the sqlite3 command and for Python alike. The host does the work. */
#include "vfs.h"

#include <stdlib.h>
#include <time.h>

#include "sqlite3.h"

struct file {
  sqlite3_file base;
  int number, region_count;
  /* A file cannot be mapped into this memory, so SQLite works on copies of the WAL index, which the host keeps up. */
  void **regions;
  /* SQLITE_READONLY if the index cannot be written. */
  int index_status;
};

#define SELF ((struct file *)file)

static int file_close(sqlite3_file *file) { return vfs_host_close(SELF->number); }
static int file_read(sqlite3_file *file, void *buffer, int length, sqlite3_int64 offset) {
  return vfs_host_read(SELF->number, buffer, length, offset);
}
static int file_write(sqlite3_file *file, const void *buffer, int length, sqlite3_int64 offset) {
  return vfs_host_write(SELF->number, buffer, length, offset);
}
static int file_truncate(sqlite3_file *file, sqlite3_int64 size) { return vfs_host_truncate(SELF->number, size); }
static int file_sync(sqlite3_file *file, int flags) { return vfs_host_sync(SELF->number); }
static int file_size(sqlite3_file *file, sqlite3_int64 *out) { return vfs_host_size(SELF->number, (int64_t *)out); }
static int file_lock(sqlite3_file *file, int level) { return vfs_host_lock(SELF->number, level); }
static int file_unlock(sqlite3_file *file, int level) { return vfs_host_unlock(SELF->number, level); }
static int file_reserved(sqlite3_file *file, int *out) { return vfs_host_reserved(SELF->number, out); }
static int file_control(sqlite3_file *file, int operation, void *argument) { return SQLITE_NOTFOUND; }
static int file_sector_size(sqlite3_file *file) { return 4096; }
static int file_characteristics(sqlite3_file *file) { return SQLITE_IOCAP_POWERSAFE_OVERWRITE; }

static int index_map(sqlite3_file *file, int number, int size, int extend, void volatile **out) {
  *out = NULL;
  while (SELF->region_count <= number) {
    void **regions = realloc(SELF->regions, (SELF->region_count + 1) * sizeof *regions);
    if (regions) SELF->regions = regions;
    void *copy = regions ? calloc(1, size) : NULL;
    if (!copy) return SQLITE_NOMEM;
    int mapped = 0;
    SELF->index_status = vfs_host_index_map(SELF->number, extend, copy, &mapped);
    if (!mapped) return free(copy), SELF->index_status;
    regions[SELF->region_count++] = copy;
  }
  *out = SELF->regions[number];
  return SELF->index_status == SQLITE_READONLY ? SQLITE_READONLY : SQLITE_OK;
}

static int index_lock(sqlite3_file *file, int first, int count, int flags) {
  return vfs_host_index_lock(SELF->number, first, count, flags);
}

static void index_barrier(sqlite3_file *file) { vfs_host_index_barrier(SELF->number); }

static int index_unmap(sqlite3_file *file, int remove) {
  int status = vfs_host_index_unmap(SELF->number, remove);
  while (SELF->region_count) free(SELF->regions[--SELF->region_count]);
  free(SELF->regions);
  SELF->regions = NULL;
  return status;
}

static const sqlite3_io_methods methods = {
    2, file_close, file_read, file_write, file_truncate, file_sync, file_size, file_lock, file_unlock, file_reserved,
    file_control, file_sector_size, file_characteristics, index_map, index_lock, index_barrier, index_unmap,
};

static int vfs_open(sqlite3_vfs *vfs, const char *path, sqlite3_file *file, int flags, int *granted) {
  int number = vfs_host_open(path ? path : "", flags, granted ? granted : &flags);
  *SELF = (struct file){{number < 0 ? NULL : &methods}, number};
  return number < 0 ? SQLITE_CANTOPEN : SQLITE_OK;
}

static int vfs_delete(sqlite3_vfs *vfs, const char *path, int sync) { return vfs_host_remove(path); }
static int vfs_access(sqlite3_vfs *vfs, const char *path, int kind, int *out) { return vfs_host_access(path, kind, out); }
static int vfs_full_path(sqlite3_vfs *vfs, const char *path, int room, char *out) {
  return vfs_host_full_path(path, room, out);
}
static int vfs_randomness(sqlite3_vfs *vfs, int length, char *out) { return vfs_host_random(out, length) ? 0 : length; }
static int vfs_sleep(sqlite3_vfs *vfs, int microseconds) { return vfs_host_sleep(microseconds), microseconds; }
static int vfs_time(sqlite3_vfs *vfs, sqlite3_int64 *out) { return vfs_host_now((int64_t *)out); }

/* Takes the place of libc's, which knows no zones. */
struct tm *sqlite_localtime_r(const time_t *moment, struct tm *out) {
  struct host_time zone;
  host_local_time(*moment, &zone);
  time_t shifted = *moment + zone.offset;
  return gmtime_r(&shifted, out);
}

/* What older versions use and most people expect; the library's default of 17 turns 0.1 + 0.2 into a long number. */
static int set_digits(sqlite3 *database, char **error, const void *interface) {
  sqlite3_test_control(SQLITE_TESTCTRL_FP_DIGITS, database, 15, NULL);
  return SQLITE_OK;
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
  int status = sqlite3_vfs_register(&vfs, 1);
  return status ? status : sqlite3_auto_extension((void (*)(void))set_digits);
}

int sqlite3_os_end(void) { return SQLITE_OK; }
