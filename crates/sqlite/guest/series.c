/* generate_series(START, STOP, STEP), as in the shell of SQLite 3.40: a negative step gives the same values backwards. */
#include <stdint.h>
#include <string.h>

#include "sqlite3.h"

enum { VALUE, START, STOP, STEP, COLUMNS };
/* A plan has bit N set if column N is given, and may have one of these. */
enum { ASCENDING = 1 << COLUMNS, DESCENDING = 2 << COLUMNS };

struct cursor {
  sqlite3_vtab_cursor base;
  int64_t columns[COLUMNS], row;
  /* Unsigned, since a series may span more than half of all integers. */
  uint64_t increment, left;
  int is_over;
};

#define SELF ((struct cursor *)cursor)

static void *zeroed(size_t size) {
  void *block = sqlite3_malloc(size);
  return block ? memset(block, 0, size) : NULL;
}

static int connect(sqlite3 *database, void *unused, int count, const char *const *words, sqlite3_vtab **out, char **error) {
  int status = sqlite3_declare_vtab(database, "CREATE TABLE x(value,start hidden,stop hidden,step hidden)");
  if (status) return status;
  sqlite3_vtab_config(database, SQLITE_VTAB_INNOCUOUS);
  return (*out = zeroed(sizeof **out)) ? SQLITE_OK : SQLITE_NOMEM;
}

static int plan(sqlite3_vtab *table, sqlite3_index_info *query) {
  int given = 0, mentioned = 0, arguments = 0;
  for (int column = START; column < COLUMNS; column++) {
    for (int i = 0; i < query->nConstraint && !(given & 1 << column); i++) {
      const struct sqlite3_index_constraint *constraint = &query->aConstraint[i];
      if (constraint->iColumn != column || constraint->op != SQLITE_INDEX_CONSTRAINT_EQ) continue;
      mentioned |= 1 << column;
      if (!constraint->usable) continue;
      given |= 1 << column;
      query->aConstraintUsage[i] = (struct sqlite3_index_constraint_usage){++arguments, 1};
    }
  }
  if (!(mentioned & 1 << START)) {
    sqlite3_free(table->zErrMsg);
    table->zErrMsg = sqlite3_mprintf("first argument to \"generate_series()\" missing or unusable");
    return SQLITE_ERROR;
  }
  if (given != mentioned) return SQLITE_CONSTRAINT;
  query->idxNum = given;
  if (query->nOrderBy == 1 && query->aOrderBy[0].iColumn == VALUE) {
    query->idxNum |= query->aOrderBy[0].desc ? DESCENDING : ASCENDING;
    query->orderByConsumed = 1;
  }
  query->estimatedRows = given & 1 << STOP ? 1000 : INT32_MAX;
  query->estimatedCost = given & 1 << STOP ? 2 : INT32_MAX;
  return SQLITE_OK;
}

static int begin(sqlite3_vtab_cursor *cursor, int plan, const char *unused, int count, sqlite3_value **values) {
  *SELF = (struct cursor){*cursor, {[STOP] = UINT32_MAX, [STEP] = 1}, 1};
  int64_t *columns = SELF->columns;
  for (int column = START; column < COLUMNS; column++) {
    if (!(plan & 1 << column)) continue;
    SELF->is_over |= sqlite3_value_type(*values) == SQLITE_NULL;
    columns[column] = sqlite3_value_int64(*values++);
  }
  int backwards = plan & DESCENDING || (columns[STEP] < 0 && !(plan & ASCENDING));
  uint64_t step = columns[STEP] < 0 ? -(uint64_t)columns[STEP] : columns[STEP] ? columns[STEP] : 1;
  SELF->is_over |= columns[STOP] < columns[START];
  SELF->left = ((uint64_t)columns[STOP] - columns[START]) / step;
  SELF->increment = backwards ? -step : step;
  columns[VALUE] = columns[START] + (backwards ? SELF->left * step : 0);
  columns[STEP] = step;
  return SQLITE_OK;
}

static int advance(sqlite3_vtab_cursor *cursor) {
  SELF->is_over = !SELF->left--;
  SELF->columns[VALUE] += SELF->increment;
  SELF->row++;
  return SQLITE_OK;
}

static int disconnect(sqlite3_vtab *table) { return sqlite3_free(table), SQLITE_OK; }
static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **out) {
  return (*out = zeroed(sizeof(struct cursor))) ? SQLITE_OK : SQLITE_NOMEM;
}
static int close_cursor(sqlite3_vtab_cursor *cursor) { return sqlite3_free(cursor), SQLITE_OK; }
static int is_over(sqlite3_vtab_cursor *cursor) { return SELF->is_over; }
static int row_id(sqlite3_vtab_cursor *cursor, sqlite3_int64 *out) { return *out = SELF->row, SQLITE_OK; }
static int read_column(sqlite3_vtab_cursor *cursor, sqlite3_context *call, int column) {
  return sqlite3_result_int64(call, SELF->columns[column]), SQLITE_OK;
}

int add_series(sqlite3 *database) {
  static const sqlite3_module module = {
      .xConnect = connect,
      .xBestIndex = plan,
      .xDisconnect = disconnect,
      .xOpen = open_cursor,
      .xClose = close_cursor,
      .xFilter = begin,
      .xNext = advance,
      .xEof = is_over,
      .xColumn = read_column,
      .xRowid = row_id,
  };
  return sqlite3_create_module(database, "generate_series", &module, NULL);
}
