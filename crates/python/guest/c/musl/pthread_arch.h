/* threads.c keeps this pointing at the record of the thread whose turn it is. */
extern uintptr_t running_thread;

static inline uintptr_t __get_tp() { return running_thread; }

#define MC_PC __gregs[0]
