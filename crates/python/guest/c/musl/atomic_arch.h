/* Threads take turns, and change only inside calls to the host, so plain operations are atomic. */
#define a_cas a_cas
static inline int a_cas(volatile int *place, int expected, int value) {
  int found = *place;
  if (found == expected) *place = value;
  return found;
}

#define a_cas_p a_cas_p
static inline void *a_cas_p(volatile void *place, void *expected, void *value) {
  void *found = *(void *volatile *)place;
  if (found == expected) *(void *volatile *)place = value;
  return found;
}

#define a_barrier() ((void)0)
#define a_crash() __builtin_trap()
