/* What CPython links against and the sandbox does not have. Python code replaces `socket.socket` and its kin. */
#include <dlfcn.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "host.h"

#define FAILS(type, name, ...) type name(__VA_ARGS__) { return errno = ENOTSUP, -1; }
#define FINDS_NOTHING(type, name, ...) type *name(__VA_ARGS__) { return NULL; }

FAILS(pid_t, fork, void)
FAILS(int, accept4, int, struct sockaddr *, socklen_t *, int)
FAILS(int, accept, int, struct sockaddr *, socklen_t *)
FAILS(int, bind, int, const struct sockaddr *, socklen_t)
FAILS(int, connect, int, const struct sockaddr *, socklen_t)
FAILS(int, getaddrinfo, const char *, const char *, const struct addrinfo *, struct addrinfo **)
FAILS(int, getnameinfo, const struct sockaddr *, socklen_t, char *, socklen_t, char *, socklen_t, int)
FAILS(int, getpeername, int, struct sockaddr *, socklen_t *)
FAILS(int, getsockname, int, struct sockaddr *, socklen_t *)
FAILS(int, getsockopt, int, int, int, void *, socklen_t *)
FAILS(int, listen, int, int)
FAILS(ssize_t, recv, int, void *, size_t, int)
FAILS(ssize_t, recvfrom, int, void *, size_t, int, struct sockaddr *, socklen_t *)
FAILS(ssize_t, recvmsg, int, struct msghdr *, int)
FAILS(ssize_t, send, int, const void *, size_t, int)
FAILS(ssize_t, sendmsg, int, const struct msghdr *, int)
FAILS(ssize_t, sendto, int, const void *, size_t, int, const struct sockaddr *, socklen_t)
FAILS(int, setsockopt, int, int, int, const void *, socklen_t)
FAILS(int, shutdown, int, int)
FAILS(int, socket, int, int, int)
FINDS_NOTHING(struct hostent, gethostbyaddr, const void *, socklen_t, int)
FINDS_NOTHING(struct hostent, gethostbyname, const char *)
FINDS_NOTHING(struct protoent, getprotobyname, const char *)
FINDS_NOTHING(struct servent, getservbyname, const char *, const char *)
FINDS_NOTHING(struct servent, getservbyport, int, const char *)

const char *gai_strerror(int) { return "name lookup is not available in this sandbox"; }
const char *hstrerror(int) { return "name lookup is not available in this sandbox"; }
void freeaddrinfo(struct addrinfo *) {}

/* `ctypes` opens the program itself as it is imported. */
static char load_error[512];
static int has_load_error;

static void *refuse(const char *name, const char *reason) {
  snprintf(load_error, sizeof load_error, "%s: %s in this sandbox", name, reason);
  has_load_error = 1;
  return NULL;
}

void *dlopen(const char *name, int) { return name ? refuse(name, "native libraries cannot be loaded") : load_error; }
void *dlsym(void *, const char *name) { return refuse(name, "C functions cannot be looked up"); }
int dlclose(void *) { return 0; }
char *dlerror(void) { return has_load_error ? (has_load_error = 0, load_error) : NULL; }
