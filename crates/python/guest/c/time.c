/* Local time in the sandbox's zone, processor time, and the GNU additions to strftime. */
#include <stdlib.h>
#include <string.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>
#include <wasi/api.h>
#include <wchar.h>
#include <wctype.h>

#include "host.h"

enum { DAY = 86400 };

REPLACE(struct tm *, localtime_r, const time_t *seconds, struct tm *out) {
  static struct host_time zone; /* The caller reads the abbreviation before its next call. */
  host_local_time(*seconds, &zone);
  time_t local = *seconds + zone.offset;
  if (!gmtime_r(&local, out)) return NULL;
  out->tm_isdst = zone.is_dst;
  out->__tm_gmtoff = zone.offset;
  out->__tm_zone = zone.abbreviation;
  return out;
}

REPLACE(time_t, mktime, struct tm *time) {
  struct tm fields = *time;
  time_t local = timegm(&fields);
  struct host_time before, after, found;
  host_local_time(local - DAY, &before);
  host_local_time(local + DAY, &after);
  host_local_time(local - before.offset, &found);
  int use_after = found.offset != before.offset;
  if (use_after) {
    /* A time that the change of offset skipped is read with the earlier offset. */
    host_local_time(local - after.offset, &found);
    use_after = found.offset == after.offset;
  }
  if (time->tm_isdst >= 0 && before.is_dst != after.is_dst) use_after = after.is_dst == (time->tm_isdst > 0);
  time_t seconds = local - (use_after ? after : before).offset;
  return wrap_localtime_r(&seconds, time) ? seconds : -1;
}

REPLACE(clock_t, clock, void) {
  __wasi_timestamp_t used = 0;
  return __wasi_clock_time_get(__WASI_CLOCKID_PROCESS_CPUTIME_ID, 0, &used) ? -1 : used;
}

REPLACE(clock_t, times, struct tms *out) {
  *out = (struct tms){.tms_utime = wrap_clock() / (NANOSECONDS / sysconf(_SC_CLK_TCK))};
  return out->tms_utime;
}

/* Formats one conversion, which libc may know under another name or not at all. */
static size_t convert(wchar_t *out, size_t size, wchar_t padding, wchar_t conversion, const struct tm *time) {
  struct tm fields = *time;
  if (conversion == 's') return swprintf(out, size, L"%lld", wrap_mktime(&fields));
  if (conversion == 'Z') {
    if (!fields.__tm_zone && fields.tm_isdst >= 0) wrap_mktime(&fields);
    return swprintf(out, size, L"%s", fields.__tm_zone ? fields.__tm_zone : "");
  }
  if (conversion == 'P') return swprintf(out, size, fields.tm_hour < 12 ? L"am" : L"pm");
  if (conversion == 'k' || conversion == 'l') {
    conversion = conversion == 'k' ? 'H' : 'I';
    if (!padding) padding = '_';
  }
  wchar_t format[] = {'%', padding ? padding : conversion, padding ? conversion : 0, 0};
  return wcsftime(out, size, format, time);
}

REPLACE(size_t, wcsftime, wchar_t *out, size_t size, const wchar_t *format, const struct tm *time) {
  size_t length = 0;
  while (*format) {
    const wchar_t *text = format++;
    size_t count = 1;
    wchar_t converted[128];
    if (*text == '%') {
      wchar_t padding = 0;
      int upper = 0;
      for (; *format && wcschr(L"-_0^EO", *format); format++) {
        if (*format == '^') upper = 1;
        if (wcschr(L"-_0", *format)) padding = *format;
      }
      wchar_t conversion = *format ? *format++ : 0;
      count = format - text;
      if (conversion && wcschr(L"aAbBcCdDeFgGhHIjklmMnpPrRsStTuUVwWxXyYzZ%", conversion)) {
        count = convert(converted, sizeof converted / sizeof *converted, padding, conversion, time);
        if (count > sizeof converted / sizeof *converted) count = 0;
        for (size_t i = 0; upper && i < count; i++) converted[i] = towupper(converted[i]);
        text = converted;
      }
    }
    if (length + count >= size) return 0;
    wmemcpy(out + length, text, count);
    length += count;
  }
  out[length] = 0;
  return length;
}
