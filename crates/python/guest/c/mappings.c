/* `mmap`, by copying. What changed in a shared mapping reaches its file on `msync`, `munmap`, `open` and exit. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "kernel.h"

enum { PAGE = 4096 };

static struct mapping {
  struct mapping *next;
  char *bytes;
  /* The bytes as the file last had them, if they are to be written back. */
  char *written;
  size_t size;
  int fd;
  off_t offset;
  /* Whether it has no file, and should be the same memory in a forked process. */
  int is_shared_memory;
} *mappings;

static void discard(struct mapping *mapping) {
  if (mapping->fd >= 0) wasi_fd_close(mapping->fd);
  free(mapping->bytes), free(mapping->written), free(mapping);
}

static long fill(struct mapping *mapping, int fd, int writes_back) {
  for (long done = 0, count = 1; count && (size_t)done < mapping->size; done += count)
    if ((count = sys_read(fd, mapping->bytes + done, mapping->size - done, mapping->offset + done)) < 0)
      return count == -EBADF ? -EACCES : -ENODEV;
  if (!writes_back) return 0;
  if (sys_write(fd, "", 0, 0) < 0) return -EACCES;
  if (!(mapping->written = malloc(mapping->size))) return -ENOMEM;
  memcpy(mapping->written, mapping->bytes, mapping->size);
  return mapping->fd = host_duplicate(fd, -1);
}

long sys_mmap(size_t size, int protection, int flags, int fd, off_t offset) {
  if (!size || flags & MAP_FIXED) return -EINVAL;
  struct mapping *mapping = malloc(sizeof *mapping);
  if (!mapping) return -ENOMEM;
  *mapping = (struct mapping){mappings, aligned_alloc(PAGE, size), NULL, size, -1, offset};
  mapping->is_shared_memory = flags & MAP_ANONYMOUS && flags & MAP_SHARED && protection & PROT_WRITE;
  long result = mapping->bytes ? (memset(mapping->bytes, 0, size), 0) : -ENOMEM;
  if (!result && !(flags & MAP_ANONYMOUS)) result = fill(mapping, fd, flags & MAP_SHARED && protection & PROT_WRITE);
  if (result < 0) return discard(mapping), result;
  mappings = mapping;
  return (long)mapping->bytes;
}

/* Writes only the runs of bytes that changed, so that other writes to the file stay. */
static long write_back(struct mapping *mapping) {
  char *bytes = mapping->bytes, *written = mapping->written;
  for (size_t start = 0, end; written && start < mapping->size; start = end) {
    end = start + 1;
    if (start % PAGE == 0 && start + PAGE <= mapping->size && !memcmp(bytes + start, written + start, PAGE))
      end = start + PAGE;
    if (bytes[start] == written[start]) continue;
    while (end < mapping->size && bytes[end] != written[end]) end++;
    long done = sys_write(mapping->fd, bytes + start, end - start, mapping->offset + start);
    if (done < 0) return done;
    memcpy(written + start, bytes + start, done);
    end = start + done;
  }
  return 0;
}

long write_mappings_back(void) {
  long result = 0;
  for (struct mapping *mapping = mappings; mapping; mapping = mapping->next) result = write_back(mapping) ?: result;
  return result;
}

int has_shared_memory(void) {
  struct mapping *mapping = mappings;
  while (mapping && !mapping->is_shared_memory) mapping = mapping->next;
  return mapping != NULL;
}

static struct mapping **find(char *start) {
  struct mapping **link = &mappings;
  while (*link && (*link)->bytes != start) link = &(*link)->next;
  return link;
}

long sys_munmap(char *start) {
  struct mapping **link = find(start), *mapping = *link;
  if (!mapping) return -EINVAL;
  long result = write_back(mapping);
  *link = mapping->next;
  return discard(mapping), result;
}

long sys_mremap(char *start, size_t size) {
  struct mapping *old = *find(start);
  if (!old) return -EINVAL;
  int flags = old->written ? MAP_SHARED : MAP_ANONYMOUS | (old->is_shared_memory ? MAP_SHARED : 0);
  long moved = sys_mmap(size, PROT_WRITE, flags, old->fd, old->offset);
  if (moved < 0) return moved;
  if (size < old->size) old->size = size;
  memcpy((char *)moved, start, old->size);
  return sys_munmap(start), moved;
}
