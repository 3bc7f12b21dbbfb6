/* What libpython links against and the sandbox does not have. Python code replaces `socket.socket` and its kin. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stddef.h>
#include <sys/ioctl.h>

#include "host.h"

int h_errno;

#define FAILS(name, ...) REPLACE(int, name, __VA_ARGS__) { return errno = ENOTSUP, -1; }
#define FINDS_NOTHING(name, ...) REPLACE(void *, name, __VA_ARGS__) { return NULL; }
#define SAYS(text, name, ...) REPLACE(const char *, name, __VA_ARGS__) { return text; }

FAILS(accept, int, int, int)
FAILS(accept4, int, int, int, int)
FAILS(bind, int, int, int)
FAILS(connect, int, int, int)
FAILS(getaddrinfo, int, int, int, int)
FAILS(gethostname, int, int)
FAILS(getnameinfo, int, int, int, int, int, int, int)
FAILS(getpeername, int, int, int)
FAILS(getsockname, int, int, int)
FAILS(getsockopt, int, int, int, int, int)
FAILS(listen, int, int)
FAILS(recv, int, int, int, int)
FAILS(recvfrom, int, int, int, int, int, int)
FAILS(send, int, int, int, int)
FAILS(sendto, int, int, int, int, int, int)
FAILS(setsockopt, int, int, int, int, int)
FAILS(shutdown, int, int)
FAILS(socket, int, int, int)
FINDS_NOTHING(dlopen, int, int)
FINDS_NOTHING(dlsym, int, int)
FINDS_NOTHING(gethostbyaddr, int, int, int)
FINDS_NOTHING(gethostbyname, int)
FINDS_NOTHING(getprotobyname, int)
FINDS_NOTHING(getservbyname, int, int)
FINDS_NOTHING(getservbyport, int, int)
SAYS("native code cannot be loaded in this sandbox", dlerror, void)
SAYS("name lookup is not available in this sandbox", gai_strerror, int)
SAYS("name lookup is not available in this sandbox", hstrerror, int)
REPLACE(void, freeaddrinfo, void *list) {}

/* Python code sets the real values when a command starts. */
REPLACE(int, getpid, void) { return 1; }
REPLACE(int, isatty, int fd) { return errno = ENOTTY, 0; }
REPLACE(int, ioctl, int fd, int request, ...) {
  if (request != FIONBIO) return errno = ENOTTY, -1;
  va_list rest;
  va_start(rest, request);
  return fcntl(fd, F_SETFL, *va_arg(rest, int *) ? O_NONBLOCK : 0);
}

REPLACE(int, posix_fadvise, int fd, int64_t offset, int64_t length, int advice) { return 0; }
FAILS(utimes, const char *path, void *times)
FAILS(nanosleep, void *time, void *left)

REPLACE(const char *, inet_ntoa, uint32_t address) {
  static char text[16];
  return inet_ntop(AF_INET, &address, text, sizeof text);
}
