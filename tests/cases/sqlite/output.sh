#### every mode on awkward values
sqlite3 t.db "CREATE TABLE t(id, \"the name\", price);
INSERT INTO t VALUES(1, 'plain', 2.5), (2, 'a,b \"q\" it''s <&>', NULL), (-3, '', 100.0), (4, '绿茶', 0.25), (5, 'two' || char(10) || 'lines', 7)"
for mode in ascii box column csv html insert json line list markdown qbox quote table tabs tcl; do
  for headers in on off; do
    echo "== $mode $headers"
    sqlite3 t.db ".mode $mode" ".headers $headers" 'SELECT * FROM t'
  done
done

#### mode options on the command line
q="SELECT 1 AS a, NULL AS b, 'x y' AS c UNION ALL SELECT 22, 'z', ''"
for option in -csv -json -line -html -box -table -markdown -column -tabs -quote -list --ascii; do
  sqlite3 -header -nullvalue NULL $option :memory: "$q"
done
sqlite3 -separator ';' -newline '#' :memory: "$q"; echo
sqlite3 :memory: "$q" -header -csv -separator $'\t'
sqlite3 -column :memory: "$q"
sqlite3 -line :memory: 'SELECT 1 AS 商品名, 2 AS n'

#### empty results print nothing in any mode
for mode in box csv json line markdown column; do
  echo "[$(sqlite3 -header -$mode :memory: 'SELECT 1 AS a WHERE 0')]"
done

#### widths and wrapping
sqlite3 <<'SQL'
CREATE TABLE n(id, note);
INSERT INTO n VALUES(7, 'The quick brown fox jumps over the lazy dog, and then does it again-and-again for fun'),
  (1234, 'tab' || char(9) || 'separated'), (5, NULL);
.mode box
SELECT * FROM n;
.mode table --wrap 20
SELECT * FROM n;
.mode markdown --wrap 24 --ww
SELECT * FROM n;
.mode column
.width -6 30
SELECT * FROM n;
.width
.mode
SQL

#### numbers as text
sqlite3 :memory: "SELECT 0.1 + 0.2, 1.0 / 3, 1e20, 1e-7, 100.0, -0.5, 9223372036854775807, 19.99 * 3 || ' yuan'" \
  "SELECT round(2.675, 1), printf('%,d|%8.2f|%-5s|', 1234567, 3.14159, 'ab'), sqrt(16), pow(2, 10), ceil(1.2), ln(1)"

#### insert mode and blobs
sqlite3 <<'SQL'
.mode insert "order items"
SELECT 1 AS id, x'00ff' AS raw, 'a' || char(13, 10) || 'b\n' AS "group", 2.0 AS n;
.headers on
.mode insert people
SELECT 'O''Neil' AS name, NULL AS "from";
.mode quote
SELECT x'cafe', 1.5, 'a';
SQL

#### results to files and commands
sqlite3 <<'SQL'
.headers on
.mode csv
.output all.csv
SELECT 1 AS a, 'é' AS b;
SELECT 2 AS a, 'x' AS b;
.output
.once --bom excel.csv
SELECT '名' AS n;
.mode list
.headers off
.once "| sort -r"
SELECT value FROM generate_series(1, 3);
.print done
SQL
od -c all.csv; od -An -tx1 excel.csv

#### query plans
sqlite3 <<'SQL'
CREATE TABLE a(id INTEGER PRIMARY KEY, k, v);
EXPLAIN QUERY PLAN SELECT * FROM a WHERE k = 1 ORDER BY v;
CREATE INDEX a_k ON a(k);
.eqp on
SELECT count(*) FROM a WHERE k = 1;
SELECT v FROM a WHERE id = 1 UNION ALL SELECT v FROM a WHERE k = 2;
SQL

#### echo changes and settings
sqlite3 -echo <<'SQL'
CREATE TABLE t(a);
-- a comment
.changes on
INSERT INTO t
  VALUES(1), (2);
.echo off
UPDATE t SET a = 3 WHERE a = 1;
.changes off
.separator "\t" "\n"
.nullvalue ∅
.show
SQL
