/* Starting and ending threads; musl builds its locks on `sys_futex`.
 *
 * The host runs one thread at a time and switches only inside calls that wait. So thread-local variables are plain ones
 * in a section of their own, which is swapped when a call returns to another thread than the last.
 */
#include <stdlib.h>
#include <string.h>

#include "kernel.h"
#include "pthread_impl.h"

/* CPython raises RecursionError at `stack_limit`; the slack is for code that does not check. */
enum { THREAD_STACK = 1 << 20, SLACK = 1 << 17 };

struct thread {
  struct pthread posix;
  void *(*function)(void *);
  void *argument;
  char *stack;
  int finished, detached;
  void *values[PTHREAD_KEYS_MAX];
  _Alignas(16) char locals[];
};

extern char __start_per_thread[], __stop_per_thread[];
#define LOCALS_USED (__stop_per_thread - __start_per_thread)

uintptr_t running_thread;
/* The main stack comes first in memory. */
_Thread_local char *stack_limit = (char *)SLACK;
static char *initial_locals;
static int thread_count;

static void begin(struct thread *thread) {
  static int last_number;
  thread->posix = (struct pthread){.tid = ++last_number, .tsd = thread->values, .locale = &libc.global_locale};
  thread->posix.self = thread->posix.next = thread->posix.prev = &thread->posix;
  thread->posix.robust_list.head = &thread->posix.robust_list.head;
  memcpy(thread->locals, initial_locals, LOCALS_USED);
  thread_count++;
}

void start_main_thread(void) {
  struct thread *main_thread = calloc(1, sizeof *main_thread + LOCALS_USED);
  static size_t no_auxiliary_values;
  initial_locals = memcpy(malloc(LOCALS_USED), __start_per_thread, LOCALS_USED);
  libc.page_size = 4096;
  libc.auxv = &no_auxiliary_values;
  begin(main_thread);
  running_thread = (uintptr_t)main_thread;
}

void resume(uintptr_t next) {
  if (next == running_thread) return;
  struct thread *thread = (struct thread *)next;
  memcpy(((struct thread *)running_thread)->locals, __start_per_thread, LOCALS_USED);
  memcpy(__start_per_thread, thread->locals, LOCALS_USED);
  running_thread = next;
}

static void discard(struct thread *thread) {
  thread_count--;
  free(thread->stack);
  free(thread);
}

int pthread_create(pthread_t *out, const pthread_attr_t *attributes, void *(*function)(void *), void *argument) {
  struct thread *thread = malloc(sizeof *thread + LOCALS_USED);
  if (!thread) return EAGAIN;
  *thread = (struct thread){.function = function, .argument = argument, .stack = malloc(THREAD_STACK)};
  begin(thread);
  if (!thread->stack || host_thread_spawn(AT(thread), AT(thread->stack + THREAD_STACK))) return discard(thread), EAGAIN;
  return *out = &thread->posix, 0;
}

EXPORT(run_thread) void run_thread(address record) {
  /* A thread cannot free the stack that it stands on, so it leaves that to the next. */
  static struct thread *last_detached;
  struct thread *thread = (struct thread *)(uintptr_t)record;
  resume(record);
  stack_limit = thread->stack + SLACK;
  thread->posix.result = thread->function(thread->argument);
  __pthread_tsd_run_dtors();
  thread->finished = 1;
  host_wake(record);
  if (!thread->detached) return;
  if (last_detached) discard(last_detached);
  last_detached = thread;
}

int pthread_join(pthread_t posix, void **result) {
  struct thread *thread = (struct thread *)posix;
  for (uintptr_t waiter = running_thread; !thread->finished; resume(waiter)) host_sleep(AT(thread), FOREVER);
  if (result) *result = posix->result;
  return discard(thread), 0;
}

int pthread_detach(pthread_t posix) {
  struct thread *thread = (struct thread *)posix;
  thread->detached = 1;
  if (thread->finished) discard(thread);
  return 0;
}

/* CPython calls this only to stop a thread that wakes while the interpreter shuts down. */
_Noreturn void pthread_exit(void *result) {
  for (;;) host_sleep(0, FOREVER);
}

/* What musl would run on every thread, or guard against the others. */
void __synccall(void (*function)(void *), void *argument) { function(argument); }
void __tl_lock(void) {}
void __tl_unlock(void) {}

long sys_futex(int *place, int operation, int value, const struct timespec *timeout) {
  switch (operation & ~FUTEX_PRIVATE) {
    case FUTEX_WAIT: return *place == value ? host_sleep(AT(place), to_nanoseconds(timeout)) : -EAGAIN;
    /* A waiter that is woken in place of being moved to another lock goes there by itself. */
    case FUTEX_REQUEUE: return host_wake(AT(place)), 0;
    case FUTEX_WAKE:
      for (int i = 0; i < value && i < thread_count; i++) host_wake(AT(place));
      return 0;
    default: return -ENOSYS;
  }
}
