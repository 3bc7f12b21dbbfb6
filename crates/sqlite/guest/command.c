/* What the sqlite3 command needs beside the library's own interface: its memory, and the shell's SQL functions. */
#include <string.h>

#include "guest.h"
#include "sqlite3.h"

#define HOST(type, name, ...) IMPORT("command", name) type host_##name(__VA_ARGS__)

/* These give a result that is not negative, or one of the following. Bytes and messages are left for `host_take`. */
enum { GIVES_NULL = -1, FAILS = -2 };
HOST(int64_t, read_file, const void *name);
HOST(int64_t, write_file, const void *name, const void *data, int length, int64_t mode, int has_time, int64_t time);
HOST(int64_t, regexp, const void *pattern, int pattern_length, const void *subject, int length, int ignores_case);
HOST(int64_t, reply_length, void);
HOST(void, take, void *out);

int add_series(sqlite3 *database);

static void give_reply(sqlite3_context *call, int is_error) {
  int64_t length = host_reply_length();
  char *reply = sqlite3_malloc64(length + 1);
  if (!reply) return sqlite3_result_error_toobig(call);
  host_take(reply);
  if (!is_error) return sqlite3_result_blob64(call, reply, length, sqlite3_free);
  sqlite3_result_error(call, reply, length);
  sqlite3_free(reply);
}

static void give(sqlite3_context *call, int64_t result) {
  if (result == FAILS) give_reply(call, 1);
  else if (result != GIVES_NULL) sqlite3_result_int64(call, result);
}

static void read_file(sqlite3_context *call, int count, sqlite3_value **values) {
  const void *name = sqlite3_value_text(values[0]);
  if (name && host_read_file(name) >= 0) give_reply(call, 0);
}

/* writefile(NAME, DATA, MODE, MTIME): the last two are optional, and without them a failure is only NULL. */
static void write_file(sqlite3_context *call, int count, sqlite3_value **values) {
  if (count < 2 || count > 4) return sqlite3_result_error(call, "wrong number of arguments to function writefile()", -1);
  const void *name = sqlite3_value_text(values[0]), *data = sqlite3_value_blob(values[1]);
  if (!name) return;
  int has_time = count > 3 && sqlite3_value_type(values[3]) != SQLITE_NULL;
  int64_t mode = count > 2 ? sqlite3_value_int64(values[2]) : 0, time = has_time ? sqlite3_value_int64(values[3]) : 0;
  int64_t result = host_write_file(name, data, sqlite3_value_bytes(values[1]), mode, has_time, time);
  if (count > 2 || result != FAILS) give(call, result);
}

static void regexp(sqlite3_context *call, int count, sqlite3_value **values) {
  const void *pattern = sqlite3_value_text(values[0]), *subject = sqlite3_value_text(values[1]);
  if (!pattern || !subject) return;
  int ignores_case = sqlite3_user_data(call) != NULL;
  give(call, host_regexp(pattern, sqlite3_value_bytes(values[0]), subject, sqlite3_value_bytes(values[1]), ignores_case));
}

static int add_functions(sqlite3 *database, char **error, const void *interface) {
  /* A database's triggers and views must not touch files. */
  enum { DIRECT = SQLITE_UTF8 | SQLITE_DIRECTONLY, PURE = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS };
  int failed = sqlite3_create_function(database, "readfile", 1, DIRECT, NULL, read_file, NULL, NULL) ||
               sqlite3_create_function(database, "writefile", -1, DIRECT, NULL, write_file, NULL, NULL) ||
               sqlite3_create_function(database, "regexp", 2, PURE, NULL, regexp, NULL, NULL) ||
               sqlite3_create_function(database, "regexpi", 2, PURE, "i", regexp, NULL, NULL) || add_series(database);
  return failed ? SQLITE_NOMEM : SQLITE_OK;
}

static void *allocate(int size) { return guest_malloc(size); }
static void *reallocate(void *block, int size) { return guest_realloc(block, size); }
static int size_of(void *block) { return guest_usable_size(block); }
static int round_up(int size) { return (size + 7) & ~7; }
static int start(void *unused) { return SQLITE_OK; }

/* Runs at build time. It must not ask for random numbers, or every command would get the same. */
EXPORT(initialize) int initialize(void) {
  sqlite3_mem_methods memory = {allocate, guest_free, reallocate, size_of, round_up, start};
  return sqlite3_config(SQLITE_CONFIG_MALLOC, &memory) || sqlite3_auto_extension((void (*)(void))add_functions);
}

/* Where calls leave their results for the host: `Results` in src/engine/mod.rs reads it. */
static struct {
  union {
    int64_t integer;
    double real;
    const void *pointers[2];
  };
  int length;
} results;

EXPORT(results) void *find_results(void) { return &results; }

/* Leaves a column in `results` and gives its type. With `as_text`, all but NULL is text. */
EXPORT(column) int column(sqlite3_stmt *statement, int index, int as_text) {
  int type = sqlite3_column_type(statement, index);
  if (as_text && type != SQLITE_NULL) type = SQLITE_TEXT;
  switch (type) {
    case SQLITE_INTEGER: results.integer = sqlite3_column_int64(statement, index); break;
    case SQLITE_FLOAT: results.real = sqlite3_column_double(statement, index); break;
    case SQLITE_TEXT:
      /* Up to the first zero byte, as the real shell prints it. */
      results.pointers[0] = sqlite3_column_text(statement, index);
      results.length = results.pointers[0] ? strlen(results.pointers[0]) : 0;
      break;
    case SQLITE_BLOB:
      results.pointers[0] = sqlite3_column_blob(statement, index);
      results.length = sqlite3_column_bytes(statement, index);
  }
  return type;
}

/* The library takes over `bytes`, which are from sqlite3_malloc. */
EXPORT(bind_bytes) int bind_bytes(sqlite3_stmt *statement, int index, void *bytes, int length, int is_text) {
  return is_text ? sqlite3_bind_text(statement, index, bytes, length, sqlite3_free)
                 : sqlite3_bind_blob(statement, index, bytes, length, sqlite3_free);
}

EXPORT(has_temporary_table) int has_temporary_table(sqlite3 *database, const char *name) {
  return !sqlite3_table_column_metadata(database, "temp", name, NULL, NULL, NULL, NULL, NULL, NULL);
}
