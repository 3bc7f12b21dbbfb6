#### schema, tables and indexes
sqlite3 s.db <<'SQL'
CREATE TABLE users(id INTEGER PRIMARY KEY AUTOINCREMENT, email TEXT NOT NULL UNIQUE, created_at TEXT DEFAULT (date('now')));
CREATE TABLE "order items"(id, user_id REFERENCES users(id));
CREATE TABLE a_table_with_quite_a_long_name(x);
CREATE INDEX by_user ON "order items"(user_id);
CREATE VIEW recent AS SELECT id, email AS "e-mail" FROM users;
CREATE TRIGGER stamp AFTER INSERT ON users BEGIN SELECT 1; END;
CREATE TEMP TABLE scratch(y);
.tables
.tables %e%s
.indexes
.indexes users
.schema
.schema --nosys user%
.schema --indent users
.schema ord*
.fullschema
SQL

#### dump and restore
sqlite3 a.db <<'SQL'
CREATE TABLE t(id INTEGER PRIMARY KEY AUTOINCREMENT, s TEXT, r REAL, b BLOB, twice AS (id * 2));
INSERT INTO t(s, r, b) VALUES('it''s', 1.5, x'01'), ('a' || char(10) || 'b', 3, NULL);
CREATE TABLE "select"(k, v);
INSERT INTO "select" VALUES('键', -1);
CREATE INDEX i ON t(s);
CREATE VIEW v AS SELECT s FROM t;
SQL
sqlite3 a.db .dump | tee dump.sql
sqlite3 b.db < dump.sql && sqlite3 b.db .dump | cmp - dump.sql
sqlite3 a.db '.dump --data-only --preserve-rowids select' '.dump --nosys --newlines t'

#### a full-text index survives a dump
sqlite3 a.db "CREATE VIRTUAL TABLE docs USING fts5(body, tokenize = 'trigram'); INSERT INTO docs VALUES('今天天气很好'), ('sandbox notes')"
sqlite3 a.db '.dump docs' | sqlite3 b.db
sqlite3 b.db "SELECT rowid, body FROM docs WHERE docs MATCH '天气很 OR ndbo' ORDER BY rowid" '.schema docs'

#### backup, restore, attach and vacuum into
sqlite3 a.db 'CREATE TABLE t(x); INSERT INTO t VALUES(1), (2)' '.backup b.db' "VACUUM INTO 'c.db'" 'DELETE FROM t'
sqlite3 a.db "ATTACH 'file:c.db?mode=ro' AS old" 'SELECT count(*) FROM old.t' .tables .schema .databases | sed "s|$PWD||"
sqlite3 a.db '.restore b.db' 'SELECT sum(x) FROM t'
sqlite3 :memory: 'CREATE TABLE m(y)' '.save d.db' && sqlite3 d.db .tables
ls

#### foreign keys are off until asked for [stderr]
sqlite3 f.db 'CREATE TABLE p(id INTEGER PRIMARY KEY); CREATE TABLE c(p REFERENCES p ON DELETE CASCADE); INSERT INTO c VALUES(9)' \
  'PRAGMA foreign_keys' 'PRAGMA foreign_key_check' 'PRAGMA foreign_keys = ON' 'INSERT INTO c VALUES(8)'

#### a writer locks others out until it commits
sqlite3 l.db 'CREATE TABLE t(x)'
sqlite3 l.db <<'SQL'
BEGIN IMMEDIATE;
INSERT INTO t VALUES(1);
.shell sqlite3 l.db "INSERT INTO t VALUES(2)" 2>&1 || true
.shell sqlite3 l.db "SELECT count(*) FROM t"
COMMIT;
.shell sqlite3 l.db "SELECT count(*) FROM t"
SQL

#### parallel writers with a timeout lose nothing
for journal in delete wal; do
  sqlite3 $journal.db "PRAGMA journal_mode = $journal" 'CREATE TABLE c(n); INSERT INTO c VALUES(0)'
  for worker in 1 2 3 4; do
    for i in 1 2 3 4 5; do sqlite3 -cmd '.timeout 4000' $journal.db 'UPDATE c SET n = n + 1'; done &
  done
  wait
  sqlite3 $journal.db 'SELECT n FROM c' 'PRAGMA integrity_check'
done

#### a file is made only when it is used
sqlite3 one.db .quit; sqlite3 two.db 'SELECT 1'; sqlite3 three.db 'CREATE TABLE t(x)'
wc -c *.db

#### JSON reports
sqlite3 :memory: <<'SQL'
CREATE TABLE e(doc);
INSERT INTO e VALUES('{"user":"ana","tags":["a","b"],"n":2}'), ('{"user":"小林","tags":[],"n":3.5}');
SELECT json_group_array(json_object('u', doc ->> '$.user', 'k', json_array_length(doc, '$.tags'))) FROM e;
UPDATE e SET doc = json_set(doc, '$.n', doc ->> 'n' * 2);
.mode json
SELECT doc ->> 'user' AS user, doc ->> 'n' AS n, doc -> 'tags' AS tags FROM e;
SQL

#### a closed pipe ends an endless query
sqlite3 :memory: 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n' | head -3
