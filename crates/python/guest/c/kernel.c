/* Linux's system calls, as musl makes them. */
#include "kernel.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>

static int64_t now(clockid_t clock) {
  int64_t nanoseconds = 0;
  if (clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI) clock = CLOCK_REALTIME;
  wasi_clock_time_get(clock <= CLOCK_THREAD_CPUTIME_ID ? clock : CLOCK_MONOTONIC, 1, AT(&nanoseconds));
  return nanoseconds;
}

static long sleep_for(clockid_t clock, int flags, const struct timespec *time, struct timespec *left) {
  int64_t start = now(clock), wanted = to_nanoseconds(time) - (flags & TIMER_ABSTIME ? start : 0);
  if (host_sleep(0, wanted < 0 ? 0 : wanted) != -EINTR) return 0;
  int64_t remaining = wanted - (now(clock) - start);
  if (left) *left = to_timespec(remaining < 0 ? 0 : remaining);
  return -EINTR;
}

/* The host delivers signals to Python directly. These handlers are only for a program that signals itself. */
static struct action {
  void (*handler)(int);
  unsigned long flags, mask;
} actions[_NSIG];

static long set_action(int signal, const struct action *action, struct action *old) {
  if (action && (signal == SIGKILL || signal == SIGSTOP)) return -EINVAL;
  if (old) *old = actions[signal];
  if (action) actions[signal] = *action;
  return 0;
}

/* A function's address is its place in a table, and the linker leaves the places of SIG_DFL and SIG_IGN free. */
static long deliver(int signal) {
  if (signal < 0 || signal >= _NSIG) return -EINVAL;
  if (signal && actions[signal].handler == SIG_DFL) wasi_proc_exit(128 + signal);
  if (signal && actions[signal].handler != SIG_IGN) actions[signal].handler(signal);
  return 0;
}

/* The limits that matter are the sandbox's, so these are only remembered. */
static long set_limit(unsigned kind, const struct rlimit *limit, struct rlimit *old) {
  static struct rlimit limits[RLIM_NLIMITS] = {
      [0 ... RLIM_NLIMITS - 1] = {RLIM_INFINITY, RLIM_INFINITY},
      [RLIMIT_STACK] = {8 << 20, RLIM_INFINITY},
      [RLIMIT_NOFILE] = {1024, 1024},
  };
  if (kind >= RLIM_NLIMITS || (limit && limit->rlim_cur > limit->rlim_max)) return -EINVAL;
  /* To accept one of these and not enforce it would let a program believe that it had confined itself. */
  int confines = kind == RLIMIT_CPU || kind == RLIMIT_AS || kind == RLIMIT_DATA || kind == RLIMIT_FSIZE;
  if (limit && confines && limit->rlim_cur != RLIM_INFINITY) return -ENOTSUP;
  if (old) *old = limits[kind];
  if (limit) limits[kind] = *limit;
  return 0;
}

static long usage(int who, struct rusage *out) {
  int64_t microseconds = who == RUSAGE_CHILDREN ? 0 : now(CLOCK_PROCESS_CPUTIME_ID) / 1000;
  memset(out, 0, offsetof(struct rusage, __reserved));
  out->ru_utime = (struct timeval){microseconds / 1000000, microseconds % 1000000};
  out->ru_maxrss = who == RUSAGE_CHILDREN ? 0 : __builtin_wasm_memory_size(0) * 64;
  return 0;
}

static long ticks(clock_t out[4]) {
  enum { TICK = NANOSECONDS / 100 };
  if (out) out[0] = now(CLOCK_PROCESS_CPUTIME_ID) / TICK, out[1] = out[2] = out[3] = 0;
  return now(CLOCK_MONOTONIC) / TICK;
}

static long describe_memory(struct sysinfo *out) {
  enum { PAGES = 1 << 16, PAGE = 1 << 16 };
  out->mem_unit = PAGE, out->totalram = PAGES, out->freeram = PAGES - __builtin_wasm_memory_size(0), out->bufferram = 0;
  return 0;
}

static long control(int fd, int request, const int *argument) {
  if (request == FIONBIO) return sys_fcntl(fd, F_SETFL, *argument ? O_NONBLOCK : 0);
  long flags = sys_fcntl(fd, F_GETFL, 0);
  return flags < 0 ? flags : request == FIOCLEX || request == FIONCLEX ? 0 : -ENOTTY;
}

static long dispatch(long number, long a, long b, long c, long d, long e, long f) {
#define P(argument) ((void *)(argument))
  switch (number) {
    case SYS_read: return sys_read(a, P(b), c, HERE);
    case SYS_write: return sys_write(a, P(b), c, HERE);
    case SYS_pread64: return d < 0 ? -EINVAL : sys_read(a, P(b), c, d);
    case SYS_pwrite64: return d < 0 ? -EINVAL : sys_write(a, P(b), c, d);
    case SYS_readv: return sys_readv(a, P(b), c);
    case SYS_writev: return sys_writev(a, P(b), c);
    case SYS_lseek: return sys_lseek(a, b, c);
    case SYS_close: return -wasi_fd_close(a);
    case SYS_dup: return host_duplicate(a, -1);
    case SYS_dup3: return b < 0 ? -EBADF : host_duplicate(a, b);
    case SYS_fcntl: return sys_fcntl(a, b, c);
    case SYS_ioctl: return control(a, b, P(c));
    case SYS_fsync:
    case SYS_fdatasync: return -wasi_fd_sync(a);
    case SYS_ftruncate: return b < 0 ? -EINVAL : -wasi_fd_filestat_set_size(a, b);
    case SYS_fstat: return sys_stat(a, NULL, P(b), 0);
    case SYS_ppoll: return host_poll(a, b, to_nanoseconds(P(c)));
    case SYS_pselect6: return sys_select(a, P(b), P(c), P(d), to_nanoseconds(P(e)));

    case SYS_openat: return write_mappings_back(), host_open(a, b, c, d);
    case SYS_newfstatat: return sys_stat(a, P(b), P(c), d);
    case SYS_faccessat: return host_access(a, b, c);
    case SYS_mkdirat: return host_mkdir(a, b, c);
    case SYS_unlinkat: return host_remove(a, b, c & AT_REMOVEDIR);
    case SYS_renameat2: return host_rename(a, b, c, d);
    case SYS_linkat: return host_link(b, d);
    case SYS_symlinkat: return host_symlink(a, b, c);
    case SYS_readlinkat: return sys_readlink(a, P(b), P(c), d);
    case SYS_getcwd: return sys_realpath(".", P(a), b);
    case SYS_chdir: return host_chdir(AT_FDCWD, a);
    case SYS_fchdir: return host_chdir(a, 0);
    case SYS_truncate: return sys_truncate(P(a), b);
    case SYS_utimensat: return sys_utimensat(a, P(b), P(c), d);

    case SYS_mmap: return sys_mmap(b, c, d, e, f);
    case SYS_munmap: return sys_munmap(P(a));
    case SYS_mremap: return sys_mremap(P(a), c);
    case SYS_msync: return write_mappings_back();

    case SYS_clock_gettime: return *(struct timespec *)b = to_timespec(now(a)), 0;
    case SYS_clock_getres: return *(struct timespec *)b = to_timespec(1), 0;
    case SYS_clock_nanosleep: return sleep_for(a, b, P(c), P(d));
    case SYS_nanosleep: return sleep_for(CLOCK_MONOTONIC, 0, P(a), P(b));
    case SYS_sched_yield: return host_sleep(0, 0), 0;
    case SYS_futex: return sys_futex(P(a), b, c, P(d));
    case SYS_times: return ticks(P(a));
    case SYS_getrusage: return usage(a, P(b));
    case SYS_sysinfo: return describe_memory(P(a));
    /* Four processors, as `nproc` says. */
    case SYS_sched_getaffinity: return *(char *)c = 0xf, 1;
    case SYS_prlimit64: return set_limit(b, P(c), P(d));

    case SYS_rt_sigaction: return set_action(a, P(b), P(c));
    case SYS_tkill: return deliver(b);
    case SYS_getrandom: return b > INT32_MAX ? -EINVAL : wasi_random_get(a, b) ? -EIO : b;
    case SYS_exit:
    case SYS_exit_group: write_mappings_back(), wasi_proc_exit(a);
    /* Python code gives the real one. */
    case SYS_getpid: return 1;
    case SYS_gettid: return running_thread;
    /* Hints and masks that change nothing here */
    case SYS_fadvise64:
    case SYS_madvise:
    case SYS_rt_sigprocmask: return 0;
    default: return -ENOSYS;
  }
}

long system_call(long number, long a, long b, long c, long d, long e, long f) {
  uintptr_t thread = running_thread;
  long result = dispatch(number, a, b, c, d, e, f);
  resume(thread);
  return result;
}
