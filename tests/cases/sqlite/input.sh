#### errors in a script do not stop it [stderr]
sqlite3 <<'SQL'
CREATE TABLE t(a UNIQUE, b NOT NULL);
SELECT missing FROM t;
INSERT INTO t VALUES(1, 1);
INSERT INTO t VALUES(1, 2);

SELECT 'a rather long statement, to move the pointer far to the right' AS label,
       a FORM t;
.nonsense
SELECT count(*) FROM t;
SQL
echo "rc=$?"

#### errors in arguments end the run with their code [stderr]
sqlite3 t.db 'CREATE TABLE t(a CHECK(a > 0))' 'SELEC 1' 'SELECT 2'; echo "rc=$?"
sqlite3 t.db 'SELECT 1; INSERT INTO t VALUES(0); SELECT 2'; echo "rc=$?"
sqlite3 t.db 'SELECT * FROM nope'; echo "rc=$?"
sqlite3 -readonly t.db 'INSERT INTO t VALUES(1)'; echo "rc=$?"
sqlite3 -readonly absent.db 'SELECT 1'; echo "rc=$?"
sqlite3 no/dir.db 'SELECT 1'; echo "rc=$?"
echo 'this is not a database, only some text' > notes.txt
sqlite3 notes.txt 'SELECT * FROM t'; echo "rc=$?"
sqlite3 -nope; echo "rc=$?"
sqlite3 t.db '.exit 7'; echo "rc=$?"

#### bail rolls a migration back
cat > up.sql <<'SQL'
BEGIN;
CREATE TABLE a(x);
INSERT INTO b VALUES(1);
COMMIT;
SQL
sqlite3 -bail m.db < up.sql 2>/dev/null; echo "rc=$? tables=[$(sqlite3 m.db .tables)]"
sqlite3 m.db '.read up.sql' 2>/dev/null; echo "rc=$? tables=[$(sqlite3 m.db .tables)]"

#### statements across lines, with triggers, comments and CRLF
printf '%s\r\n' '/* setup;' '.not a command */' 'CREATE TABLE t(a); CREATE TABLE log(m);' \
  'CREATE TRIGGER g AFTER INSERT ON t BEGIN' "  INSERT INTO log VALUES('got;' || new.a); -- note" 'END;' \
  '# a hash comment' "INSERT INTO t VALUES('x;" ".y');" 'SELECT count(*) FROM t' 'GO' 'SELECT m FROM log' | sqlite3

#### parameters
sqlite3 <<'SQL'
.parameter set :name "'Ana'"
.param set @n 2+3
.param set $city Hangzhou
SELECT :name, @n, typeof(@n), $city, :unset IS NULL;
.parameter list
.parameter unset @n
SELECT @n IS NULL;
SQL

#### init file, cmd, shell and cd
printf '.headers on\n.mode csv\n' > rc
mkdir sub
sqlite3 -init rc -cmd 'CREATE TABLE t(a)' :memory: 'INSERT INTO t VALUES(1)' 'SELECT * FROM t' 2>/dev/null
sqlite3 :memory: '.shell echo from the shell' '.cd sub' '.open --new x.db' 'CREATE TABLE u(b)' '.read "| echo .tables"'
ls sub

#### import creates a table from a spreadsheet's export [stderr]
printf '\xef\xbb\xbf编号,name,Name,,note\r\n1,"Li, Wei",x,y,"said ""hi""\r\nagain"\r\n2,short\r\n3,a,b,c,d,e\r\n4,"5" disk",,,' > in.csv
sqlite3 t.db '.import --csv in.csv people' .schema '.mode quote' 'SELECT * FROM people'

#### import into a typed table [stderr]
printf 'id\tprice\n1\t2.50\n1\t3\n2\t\n\n3\tn/a\n' > in.tsv
sqlite3 t.db <<'SQL'
CREATE TABLE p(id INTEGER UNIQUE, price REAL);
.mode tabs
.import --skip 1 in.tsv p
SELECT quote(id), typeof(price), price FROM p;
.import missing.csv p
.mode csv
.import "| printf 'k,v\n1,2\n'" piped
SELECT * FROM piped;
SQL
: > empty.csv; sqlite3 t.db '.import --csv empty.csv e'; echo "rc=$?"

#### import a hundred thousand rows
{ echo n,square; seq 100000 | awk '{ print $1 "," $1 % 97 }'; } > big.csv
sqlite3 big.db '.import --csv big.csv t' 'CREATE INDEX i ON t(square)' 'SELECT count(*), sum(n), count(DISTINCT square) FROM t' 'PRAGMA integrity_check'

#### files from SQL
printf 'abc\0def' > in.bin
sqlite3 :memory: "SELECT length(readfile('in.bin')), readfile('nope') IS NULL, writefile('out.bin', readfile('in.bin'))" \
  "SELECT writefile('deep/er/run.sh', 'echo ran', 493)"
od -c out.bin; deep/er/run.sh

#### regexp, series and dates
TZ=Asia/Shanghai sqlite3 <<'SQL'
SELECT value FROM generate_series(5, 30, 5) WHERE value REGEXP '^[12]\d$';
SELECT 'Order-42' REGEXP '\w+-\d{2}', 'x' REGEXP NULL;
SELECT datetime(1700000000, 'unixepoch', 'localtime'), datetime('2024-01-01 08:00', 'utc');
SELECT date('2024-01-31', '+1 day', 'start of month', 'weekday 1'), strftime('%W %j', '2024-12-31');
SQL
#### a comment after the semicolon
printf '%s\n' 'select 1; -- one' '.mode csv' 'select 1, 2; /* two */' '.headers on' 'select 3 a;' | sqlite3
#### repeated columns get names that the header does not have [stderr]
printf 'a,a,A_1,a_02\n1,2,3,4\n' >g.csv; sqlite3 :memory: '.import --csv g.csv t' 'select name from pragma_table_info("t")'
