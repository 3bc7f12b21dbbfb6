/* Local time in the sandbox's zone, and glibc's `strftime`. */
#include <ctype.h>
#include <langinfo.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "host.h"

enum { DAY = 86400 };

struct tm *localtime_r(const time_t *seconds, struct tm *out) {
  static struct host_time zone; /* The caller reads the abbreviation before its next call. */
  host_local_time(*seconds, &zone);
  time_t local = *seconds + zone.offset;
  if (!gmtime_r(&local, out)) return NULL;
  out->tm_isdst = zone.is_dst;
  out->tm_gmtoff = zone.offset;
  out->tm_zone = zone.abbreviation;
  return out;
}

typeof(localtime_r) __localtime_r __attribute__((alias("localtime_r")));

time_t mktime(struct tm *time) {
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
  return localtime_r(&seconds, time) ? seconds : -1;
}

/* The Thursday of the week, whose year and day of the year give the ISO year and week. */
static struct tm thursday(const struct tm *time) {
  struct tm day = {.tm_year = time->tm_year, .tm_mday = 1 + time->tm_yday + 3 - (time->tm_wday + 6) % 7};
  return timegm(&day), day;
}

struct number {
  long value;
  int digits;
  char padding;
};

/* `digits` is 0 if the conversion is not a number. */
static struct number number(char conversion, const struct tm *time) {
  long year = time->tm_year + 1900L, hour = (time->tm_hour + 11) % 12 + 1;
  switch (conversion) {
    case 'C': return (struct number){year / 100 - (year % 100 < 0), 1, '0'};
    case 'd': return (struct number){time->tm_mday, 2, '0'};
    case 'e': return (struct number){time->tm_mday, 2, '_'};
    case 'g': return (struct number){(thursday(time).tm_year % 100 + 100) % 100, 2, '0'};
    case 'G': return (struct number){thursday(time).tm_year + 1900L, 1, '0'};
    case 'H': return (struct number){time->tm_hour, 2, '0'};
    case 'I': return (struct number){hour, 2, '0'};
    case 'j': return (struct number){time->tm_yday + 1, 3, '0'};
    case 'k': return (struct number){time->tm_hour, 2, '_'};
    case 'l': return (struct number){hour, 2, '_'};
    case 'm': return (struct number){time->tm_mon + 1, 2, '0'};
    case 'M': return (struct number){time->tm_min, 2, '0'};
    case 's': return (struct number){mktime((struct tm[]){*time}), 1, '_'};
    case 'S': return (struct number){time->tm_sec, 2, '0'};
    case 'u': return (struct number){(time->tm_wday + 6) % 7 + 1, 1, '0'};
    case 'U': return (struct number){(time->tm_yday + 7 - time->tm_wday) / 7, 2, '0'};
    case 'V': return (struct number){thursday(time).tm_yday / 7 + 1, 2, '0'};
    case 'w': return (struct number){time->tm_wday, 1, '0'};
    case 'W': return (struct number){(time->tm_yday + 7 - (time->tm_wday + 6) % 7) / 7, 2, '0'};
    case 'y': return (struct number){(year % 100 + 100) % 100, 2, '0'};
    case 'Y': return (struct number){year, 1, '0'};
    default: return (struct number){0};
  }
}

enum { LONGEST = 64 };

/* NULL if the conversion is unknown. */
static const char *text(char conversion, const struct tm *time, char out[LONGEST]) {
  struct tm fields = *time;
  const char *format;
  switch (conversion) {
    case 'a': return nl_langinfo(ABDAY_1 + time->tm_wday);
    case 'A': return nl_langinfo(DAY_1 + time->tm_wday);
    case 'b':
    case 'h': return nl_langinfo(ABMON_1 + time->tm_mon);
    case 'B': return nl_langinfo(MON_1 + time->tm_mon);
    case 'p': return time->tm_hour < 12 ? "AM" : "PM";
    case 'P': return time->tm_hour < 12 ? "am" : "pm";
    case 'n': return "\n";
    case 't': return "\t";
    case '%': return "%";
    case 'Z':
      if (!fields.tm_zone && fields.tm_isdst >= 0) mktime(&fields);
      return fields.tm_zone ? fields.tm_zone : "";
    case 'z':
      if (time->tm_isdst < 0) return "";
      long minutes = labs(time->tm_gmtoff) / 60;
      return snprintf(out, LONGEST, "%c%02ld%02ld", time->tm_gmtoff < 0 ? '-' : '+', minutes / 60, minutes % 60), out;
    case 'c': format = "%a %b %e %H:%M:%S %Y"; break;
    case 'D':
    case 'x': format = "%m/%d/%y"; break;
    case 'F': format = "%Y-%m-%d"; break;
    case 'r': format = "%I:%M:%S %p"; break;
    case 'R': format = "%H:%M"; break;
    case 'T':
    case 'X': format = "%H:%M:%S"; break;
    default: return NULL;
  }
  return strftime(out, LONGEST, format, time), out;
}

size_t strftime(char *out, size_t size, const char *format, const struct tm *time) {
  size_t length = 0;
  while (*format) {
    const char *piece = format++;
    size_t count = 1, width = 0;
    char padding = 0, converted[LONGEST];
    int (*change_case)(int) = NULL;
    if (*piece == '%') {
      int upper = 0, swap = 0;
      for (; *format && strchr("-_0^#", *format); format++)
        *format == '^' ? (upper = 1) : *format == '#' ? (swap = 1) : (padding = *format);
      if (isdigit(*format)) width = strtoul(format, (char **)&format, 10);
      if (*format == 'E' || *format == 'O') format++;
      char conversion = *format ? *format++ : 0;
      struct number found = number(conversion, time);
      const char *result = found.digits ? converted : text(conversion, time, converted);
      if (found.digits) {
        snprintf(converted, sizeof converted, "%ld", found.value);
        if (!padding) padding = found.padding;
        if (padding != '-' && width < (size_t)found.digits) width = found.digits;
      }
      if (upper || (swap && strchr("aAbBh", conversion))) change_case = toupper;
      if (conversion == 'P' || (swap && (conversion == 'p' || conversion == 'Z'))) change_case = tolower;
      count = result ? strlen(piece = result) : (size_t)(format - piece);
    }
    if (width < count) width = count;
    if (width >= size - length) return 0;
    memset(out + length, padding == '0' ? '0' : ' ', width - count);
    length += width - count;
    for (size_t i = 0; i < count; i++) out[length++] = change_case ? change_case(piece[i]) : piece[i];
  }
  if (size) out[length] = 0;
  return length;
}

size_t strftime_l(char *out, size_t size, const char *format, const struct tm *time, locale_t) {
  return strftime(out, size, format, time);
}
