#### local time follows TZ
TZ=America/New_York python3 <<'PY'
import os, time
from datetime import datetime
print(time.tzname, time.timezone, time.daylight, datetime.fromtimestamp(1720000000).astimezone())
print(datetime(2024, 11, 3, 1, 30, fold=1).timestamp(), time.mktime((2024, 3, 10, 2, 30, 0, 0, 0, -1)), time.ctime(0))
print(time.strftime('%Z %z %s', time.localtime(1700000000)))
os.environ['TZ'] = 'Asia/Shanghai'; time.tzset(); print(time.localtime(0).tm_hour, time.tzname)
PY

#### strftime with GNU's additions
python3 <<'PY'
from datetime import datetime
t = datetime(2024, 3, 5, 7, 8, 9, 120000)
print(t.strftime('%-d/%-m %e|%k|%l %P %^b %_H %-I:%M%p %f %j %U %G-W%V-%u %D %T %% %Q'))
print(t.strftime('%Y年%m月%d日 %c|%x|%X|%r'), f'{t:%A, %B %-d}', datetime(2100, 1, 1).timestamp())
PY

#### meetings across zones
python3 <<'PY'
import zoneinfo
from datetime import datetime
start = datetime(2031, 7, 1, 9, tzinfo=zoneinfo.ZoneInfo('Europe/Berlin'))
for name in 'UTC', 'Asia/Kolkata', 'Australia/Lord_Howe', 'US/Pacific':
    print(start.astimezone(zoneinfo.ZoneInfo(name)).isoformat())
print('Asia/Shanghai' in zoneinfo.available_timezones())
try: zoneinfo.ZoneInfo('Mars/Base')
except zoneinfo.ZoneInfoNotFoundError as e: print(e)
PY

#### hashes, keys and tokens
python3 <<'PY'
import base64, hashlib, hmac, secrets, uuid
for name in 'md5', 'sha1', 'sha224', 'sha512', 'sha3_256', 'blake2b': print(name, hashlib.new(name, '茶'.encode()).hexdigest()[:24])
print(base64.urlsafe_b64encode(hmac.digest(b'key', b'message', 'sha256')), hmac.compare_digest('a', 'a'))
print(hashlib.pbkdf2_hmac('sha256', b'secret' * 20, b'salt', 1000, 40).hex())
print(uuid.uuid5(uuid.NAMESPACE_DNS, 'example.org'), uuid.uuid4().version, len(secrets.token_hex(8)))
PY

#### random numbers repeat only with a seed
python3 -c 'import random; random.seed(42); print(random.random(), random.sample(range(99), 3), random.getrandbits(70), random.gauss(0, 1))'
python3 -c 'import random; random.seed(1); print(random.sample(range(10**10, 10**11), 2), random.choice(range(0, 10**12, 7)), random.choice("abc"))'
for i in 1 2; do python3 -c 'import random, tempfile, uuid; print(random.random(), uuid.uuid4(), tempfile.mktemp(), sep="\n")'; done | sort -u | wc -l

#### money and exact arithmetic
python3 <<'PY'
import cmath, math, statistics
from decimal import ROUND_HALF_UP, Decimal, getcontext
from fractions import Fraction
print((Decimal('19.995') * 3).quantize(Decimal('0.01'), ROUND_HALF_UP), f'{1234567.891:,.2f} {0.256:.1%} {255:#010b}')
getcontext().prec = 40; print(Decimal(2).sqrt(), Fraction(3, 4) + Fraction('0.125'))
print(len(str(math.factorial(1000))), pow(3, 10**20, 10**9 + 7), math.isqrt(10**40), 2**64 // 3, cmath.sqrt(-4))
data = [2.5, 3.25, 5.5, 11.25, 11.75]
print(round(statistics.stdev(data), 9), statistics.quantiles(data), round(math.erf(1) + math.gamma(4.5), 9))
PY

#### binary records
python3 <<'PY'
import array, ipaddress, struct, wave
print(struct.pack('<IhdQ', 1, -2, 0.5, 2**60).hex(), struct.unpack('>2H', b'\0\1\1\0'), array.array('q', [2**40]).tobytes())
with wave.open('t.wav', 'wb') as w: w.setparams((1, 2, 8000, 0, 'NONE', '')); w.writeframes(bytes(1600))
print(wave.open('t.wav').getnframes(), [str(n) for n in ipaddress.ip_network('10.0.0.0/23').subnets()])
PY

#### text tools
python3 <<'PY'
import difflib, re, shlex, string, textwrap, unicodedata
print(*difflib.unified_diff(['a\n', 'b\n'], ['a\n', 'c\n'], 'old', 'new'), sep='', end='')
print(textwrap.fill('the quick brown fox jumps over the lazy dog', 16), difflib.get_close_matches('aple', ['apple', 'pear']))
print(unicodedata.normalize('NFKC', 'Ａ①ﬁ'), unicodedata.name('茶'), unicodedata.east_asian_width('茶'))
print(re.findall(r'[\u4e00-\u9fff]+|\d+', '订单123号'), shlex.join(['a b', "c'd"]), string.Template('$x!').substitute(x=1))
PY

#### XML, HTML and mail
python3 <<'PY'
import email, email.policy, html, mimetypes
import xml.etree.ElementTree as ET
from email.message import EmailMessage
from xml.dom import minidom
root = ET.fromstring('<r><i k="1">茶</i></r>'); ET.SubElement(root, 'i', k='2').text = 'a<b'; ET.indent(root)
print(ET.tostring(root, encoding='unicode'), minidom.parseString('<a><b/></a>').toprettyxml(' '), html.unescape('&eacute;&#x8336;'))
mail = EmailMessage(); mail['Subject'] = '周报'; mail.set_content('正文'); mail.add_attachment(b'1,2', 'text', 'csv', filename='数据.csv')
back = email.message_from_bytes(bytes(mail), policy=email.policy.default)
print(back['Subject'], [part.get_filename() for part in back.walk()], mimetypes.guess_type('a.png'))
PY

#### dataclasses, enums and pattern matching
python3 <<'PY'
import dataclasses, enum, inspect, json, pickle, pprint, typing
class Color(enum.Enum): RED = 1
@dataclasses.dataclass(order=True)
class Item:
    name: str
    tags: list[str] = dataclasses.field(default_factory=list)
match Item('pen', ['x']):
    case Item(name, [first, *_]): print(name, first)
print(json.dumps(dataclasses.asdict(Item('a'))), typing.get_type_hints(Item), pickle.loads(pickle.dumps([Item('b'), Color.RED])))
pprint.pprint({n: 'word ' * 6 for n in range(3)}); print(inspect.getsource(json.load).splitlines()[0][:12])
PY

#### doctest, mock and the profiler
cat > calc.py <<'PY'
import os
def double(n):
    """
    >>> double(2)
    4
    >>> double('a')
    'a'
    """
    return n * 2
def home(): return os.getcwd()
PY
python3 -m doctest calc.py | grep -A3 '^Expected'
python3 <<'PY'
import calc, cProfile, pstats, tracemalloc
from unittest import mock
with mock.patch('os.getcwd', return_value='/fake'): print(calc.home())
with cProfile.Profile() as profile: [calc.double(n) for n in range(7)]
print(pstats.Stats(profile).get_stats_profile().func_profiles['double'].ncalls)
tracemalloc.start(); block = bytes(10**6); print(tracemalloc.get_traced_memory()[0] // 10**6)
PY

#### deep recursion
python3 <<'PY'
import functools, json, sys
def down(n): return down(n + 1)
try: down(0)
except RecursionError as e: print(str(e)[:32])
sys.setrecursionlimit(10**6)
def depth(n): return n and 1 + depth(n - 1)
@functools.lru_cache(None)
def ways(n): return 1 if n < 2 else (ways(n - 1) + ways(n - 2)) % 1000
print(depth(100000), ways(3000))
nested = []
for _ in range(300000): nested = [nested]
del nested; print('freed')
PY

#### generated code with many branches
python3 <<'PY'
source = 'def f(x):\n    if x == 0: return 0\n' + ''.join(f'    elif x == {n}: return {n * 2}\n' for n in range(1, 500))
exec(source); print(f(499), eval('+'.join(['1'] * 900)))
PY

#### the machine looks like Linux
python3 <<'PY'
import getpass, locale, os, platform, pwd, shutil, socket, sys, time
print(sys.platform, os.name, platform.system(), platform.python_implementation(), sys.getfilesystemencoding(), sys.byteorder)
print(os.getuid(), os.getpid() > 1, os.cpu_count() > 0, os.path.expanduser('~') == os.environ['HOME'], socket.gethostname() == platform.node())
print(shutil.get_terminal_size(), shutil.disk_usage('.').free > 0, locale.getpreferredencoding().lower(), time.process_time() < 60)
print(locale.setlocale(locale.LC_ALL, '') != '', platform.platform().startswith('Linux'))
PY

#### sqlite3 with functions, types and full-text search
python3 <<'PY'
import sqlite3
db = sqlite3.connect('app.db')
db.executescript("CREATE VIRTUAL TABLE notes USING fts5(body); CREATE TABLE t(id INTEGER PRIMARY KEY, b BLOB, r REAL)")
db.executemany('INSERT INTO notes VALUES(?)', [('green tea',), ('black coffee',)])
db.create_function('shout', 1, str.upper)
print(db.execute("SELECT shout(body) FROM notes WHERE notes MATCH 'te*'").fetchall())
print(db.execute('INSERT INTO t VALUES(?, ?, ?)', (2**62, b'\0', 0.1)).lastrowid, db.execute("SELECT b, r + 0.2 || '', sqrt(9) FROM t").fetchone())
try: db.execute('INSERT INTO t(id) VALUES(?)', (2**62,))
except sqlite3.IntegrityError as e: print(e, e.sqlite_errorname)
db.commit(); copy = sqlite3.connect(':memory:'); db.backup(copy); print(copy.execute('SELECT count(*) FROM notes').fetchone())
for name in 'no/dir.db', 'file:absent.db?mode=ro':
    try: sqlite3.connect(name, uri=True)
    except sqlite3.OperationalError as e: print(e)
PY
sqlite3 app.db "SELECT * FROM notes('coffee')" 'PRAGMA integrity_check'

#### sqlite3 and the command lock each other out
cat > lock.py <<'PY'
import sqlite3, subprocess, sys
def command(sql):
    done = subprocess.run(['sqlite3', sys.argv[1], sql], capture_output=True, text=True)
    print(done.stdout.strip() or done.returncode)
db = sqlite3.connect(sys.argv[1])
print(db.execute(f'PRAGMA journal_mode = {sys.argv[1]}').fetchone())
db.execute('CREATE TABLE t(n)'); db.execute('INSERT INTO t VALUES(1)')
command('INSERT INTO t VALUES(2)'); command('SELECT count(*) FROM t')
db.commit()
command('INSERT INTO t VALUES(3) RETURNING n'); print(db.execute('SELECT sum(n) FROM t').fetchone())
PY
python3 lock.py delete; python3 lock.py wal; ls

#### writers of both kinds share a WAL database
sqlite3 w.db 'PRAGMA journal_mode = wal' 'CREATE TABLE t(who, pad)'
cat > add.py <<'PY'
import sqlite3
db = sqlite3.connect('w.db', timeout=4)
db.execute('PRAGMA synchronous = off')
for _ in range(300):
    with db: db.execute("INSERT INTO t VALUES('python', randomblob(9000))")
PY
python3 add.py & python3 add.py &
{ echo '.timeout 4000'; echo 'PRAGMA synchronous = off;'; yes "INSERT INTO t VALUES('command', randomblob(9000));" | head -300; } | sqlite3 w.db
wait; sqlite3 w.db 'SELECT who, count(*) FROM t GROUP BY 1' 'PRAGMA integrity_check'

#### a large log in one pass
seq 100000 | awk '{ printf "{\"id\": %d, \"user\": \"u%d\", \"ms\": %d}\n", $1, $1 % 7, $1 * 37 % 1000 }' > log.jsonl
python3 -c '
import collections, heapq, json, sys
times = collections.defaultdict(list)
for line in sys.stdin:
    row = json.loads(line); times[row["user"]].append(row["ms"])
for user, values in sorted(times.items())[:3]: print(user, len(values), sum(values), heapq.nlargest(2, values))' < log.jsonl
