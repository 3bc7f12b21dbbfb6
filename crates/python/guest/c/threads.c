/* POSIX threads. The host runs one at a time and switches only inside calls that wait, so nothing here is atomic. */
#include <stdlib.h>
#include <time.h>

#include "host.h"

/* CPython raises RecursionError at the limit that it is told; the slack is for code that does not check. */
enum { KEYS = 16, THREAD_STACK = 1 << 20, SLACK = 1 << 17 };

struct thread {
  void *(*function)(void *);
  void *argument;
  char *stack;
  int finished, detached, giving_way;
  void *values[KEYS];
};

struct mutex {
  int held, waiters;
};

struct condition {
  int waiters;
  clockid_t clock;
};

static struct thread main_thread;

REPLACE(struct thread *, pthread_self, void) {
  struct thread *thread = host_thread_self();
  return thread ? thread : &main_thread;
}

static void discard(struct thread *thread) {
  free(thread->stack);
  free(thread);
}

REPLACE(int, pthread_create, struct thread **out, void *attributes, void *(*function)(void *), void *argument) {
  struct thread *thread = calloc(1, sizeof *thread);
  if (!thread) return EAGAIN;
  *thread = (struct thread){function, argument, aligned_alloc(16, THREAD_STACK)};
  if (!thread->stack || host_thread_spawn(thread, thread->stack + THREAD_STACK)) return discard(thread), EAGAIN;
  *out = thread;
  return 0;
}

EXPORT(run_thread) void run_thread(struct thread *thread) {
  /* A thread cannot free the stack that it stands on, so it leaves that to the next. */
  static struct thread *last_detached;
  thread->function(thread->argument);
  thread->finished = 1;
  host_wake(thread);
  if (!thread->detached) return;
  if (last_detached) discard(last_detached);
  last_detached = thread;
}

REPLACE(int, pthread_join, struct thread *thread, void **result) {
  while (!thread->finished) host_sleep(thread, FOREVER);
  return discard(thread), 0;
}

REPLACE(int, pthread_detach, struct thread *thread) {
  thread->detached = 1;
  if (thread->finished) discard(thread);
  return 0;
}

/* The main stack comes first in memory. */
REPLACE(int, pthread_attr_getstack, void *attributes, char **base, size_t *size) {
  struct thread *thread = host_thread_self();
  *base = thread ? thread->stack + SLACK : (char *)SLACK;
  *size = (thread ? THREAD_STACK : MAIN_STACK) - SLACK;
  return 0;
}

REPLACE(int, pthread_attr_getguardsize, void *attributes, size_t *size) { return *size = 0, 0; }

REPLACE(int, pthread_key_create, unsigned *key, void *destructor) {
  static unsigned used;
  return used < KEYS ? (*key = used++, 0) : EAGAIN;
}

REPLACE(void *, pthread_getspecific, unsigned key) { return wrap_pthread_self()->values[key]; }
REPLACE(int, pthread_setspecific, unsigned key, void *value) { return wrap_pthread_self()->values[key] = value, 0; }

REPLACE(int, pthread_mutex_init, struct mutex *mutex, void *attributes) { return *mutex = (struct mutex){0}, 0; }
REPLACE(int, pthread_mutex_trylock, struct mutex *mutex) { return mutex->held ? EBUSY : (mutex->held = 1, 0); }

REPLACE(int, pthread_mutex_lock, struct mutex *mutex) {
  while (mutex->held) {
    mutex->waiters++;
    host_sleep(mutex, FOREVER);
    mutex->waiters--;
  }
  return mutex->held = 1, 0;
}

REPLACE(int, pthread_mutex_unlock, struct mutex *mutex) {
  mutex->held = 0;
  if (mutex->waiters) host_wake(mutex);
  return 0;
}

/* The only attribute that CPython ever sets is the monotonic clock. */
REPLACE(int, pthread_cond_init, struct condition *condition, void *attributes) {
  return *condition = (struct condition){0, attributes ? CLOCK_MONOTONIC : CLOCK_REALTIME}, 0;
}

REPLACE(int, pthread_cond_signal, struct condition *condition) {
  if (condition->waiters) host_wake(condition);
  return 0;
}

static int wait_for(struct condition *condition, struct mutex *mutex, int64_t nanoseconds) {
  wrap_pthread_mutex_unlock(mutex);
  condition->waiters++;
  int result = host_sleep(condition, nanoseconds);
  condition->waiters--;
  wrap_pthread_mutex_lock(mutex);
  return result == -ETIMEDOUT ? ETIMEDOUT : 0;
}

static int64_t nanoseconds_until(clockid_t clock, const struct timespec *deadline) {
  struct timespec now;
  clock_gettime(clock, &now);
  int64_t left = (deadline->tv_sec - now.tv_sec) * NANOSECONDS + deadline->tv_nsec - now.tv_nsec;
  return left < 0 ? 0 : left;
}

/* The start of CPython 3.14's PyThreadState. */
struct python_thread {
  void *previous, *next, *interpreter;
  uintptr_t requests;
};
enum { DROP_THE_GIL = 1 };
PYTHON(struct python_thread *, PyThreadState_GetUnchecked, void);

/* Asks the running Python code to drop the GIL, as a thread that contends for it would. */
void give_way(void) {
  struct python_thread *running = PyThreadState_GetUnchecked();
  if (!running) return;
  running->requests |= DROP_THE_GIL;
  wrap_pthread_self()->giving_way = 1;
}

/* A thread that was asked to drop the GIL waits here until another takes it, which may never happen. Waking early is
 * always allowed, so it only lets the others run. */
REPLACE(int, pthread_cond_wait, struct condition *condition, struct mutex *mutex) {
  int giving_way = wrap_pthread_self()->giving_way;
  wrap_pthread_self()->giving_way = 0;
  return wait_for(condition, mutex, giving_way ? 0 : FOREVER), 0;
}

REPLACE(int, pthread_cond_timedwait, struct condition *condition, struct mutex *mutex, const struct timespec *until) {
  return wait_for(condition, mutex, nanoseconds_until(condition->clock, until));
}

REPLACE(int, clock_nanosleep, clockid_t clock, int flags, const struct timespec *time, struct timespec *left) {
  int64_t nanoseconds =
      flags & TIMER_ABSTIME ? nanoseconds_until(clock, time) : time->tv_sec * NANOSECONDS + time->tv_nsec;
  return host_sleep(NULL, nanoseconds) == -EINTR ? EINTR : 0;
}

REPLACE(int, sched_yield, void) { return host_sleep(NULL, 0), 0; }
REPLACE(unsigned, sleep, unsigned seconds) { return host_sleep(NULL, seconds * NANOSECONDS), 0; }

#define NOTHING_TO_DO(name, ...) REPLACE(int, name, __VA_ARGS__) { return 0; }

NOTHING_TO_DO(pthread_attr_destroy, void *attributes)
NOTHING_TO_DO(pthread_attr_init, void *attributes)
NOTHING_TO_DO(pthread_attr_setstacksize, void *attributes, size_t size)
NOTHING_TO_DO(pthread_cond_destroy, void *condition)
NOTHING_TO_DO(pthread_condattr_init, void *attributes)
NOTHING_TO_DO(pthread_condattr_setclock, void *attributes, clockid_t clock)
NOTHING_TO_DO(pthread_getattr_np, void *thread, void *attributes)
NOTHING_TO_DO(pthread_key_delete, unsigned key)
NOTHING_TO_DO(pthread_mutex_destroy, void *mutex)
REPLACE(void, __wasi_init_tp, void) {}
