/* guest.h declares this import with a pointer, which has 64 bits here. So it becomes a function that narrows it. */
#include <stdint.h>

__attribute__((import_module("sandbox"), import_name("local_time"))) void narrow_local_time(int64_t, uint32_t);

void host_local_time(int64_t seconds, void *out) { narrow_local_time(seconds, (uintptr_t)out); }
