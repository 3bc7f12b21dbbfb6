#### far timestamps
python3 -c 'import datetime as d, os, time
for t in (-3_000_000_000, 5_000_000_000): print(d.datetime.fromtimestamp(t), time.gmtime(t).tm_year, time.ctime(t))
print(d.datetime(2150, 1, 2).timestamp(), time.mktime((1890, 5, 5, 0, 0, 0, 0, 0, 0)))
open("f", "w").close(); os.utime("f", (5e9, 5e9)); print(os.stat("f").st_mtime)'

#### maxsize as infinity
python3 -c 'import sys
stamps = [1700000300000, 1700000100000]
earliest = sys.maxsize
for s in stamps: earliest = min(earliest, s)
print(earliest, len([s for s in stamps if s < sys.maxsize]))'

#### strftime stray percent
python3 -c 'import datetime as d, time
t = d.date(2021, 3, 9)
print(repr(t.strftime("%Y: up 5%")), repr(t.strftime("%Y %Q")), repr(t.strftime("50% by %Y")), repr(time.strftime("%Y 9%", time.gmtime(0))))'

#### unknown locale
python3 -c 'import locale, calendar
try: locale.setlocale(locale.LC_ALL, "fi_FI.UTF-8"); print("accepted", calendar.month_name[1])
except locale.Error as e: print("refused:", e)'

#### mmap
printf 'one\nneedle\n' > log; python3 -c 'import mmap
with open("log", "rb") as f, mmap.mmap(f.fileno(), 0, access=mmap.ACCESS_READ) as m: print(m.find(b"needle"))'

#### uncaught exit status
python3 -c 'raise KeyError("k")' 2>/dev/null; echo $?
python3 -c 'import sys; sys.exit("bad")' 2>/dev/null; echo $?
[ "$(python3 -V)" = "Python $(python3 -c 'import platform; print(platform.python_version())')" ] && echo same

#### eval exec locals
python3 -c 'scope = {}; exec("def area(w, h): return w * h", scope)
def show(w): h = 3; return eval("area(w, h)", scope, locals())
print(show(4), __name__)'

#### child output in chinese
LC_ALL=C python3 -c 'import subprocess, sys
r = subprocess.run([sys.executable, "-c", "print(\"库存：十二箱 ✓\")"], capture_output=True, text=True)
print(r.stdout, end=""); open("清单.txt", "w").write(r.stdout)'; cat 清单.txt

#### process time
python3 -c 'import os, time
before = time.process_time(); time.sleep(0.5)
print(time.process_time() - before < 0.2, os.times().user < 0.4)'

#### direntry inode
mkdir d; touch d/a d/b; python3 -c 'import os
entries = list(os.scandir("d")); print(len({e.inode() for e in entries}), all(e.inode() == e.stat().st_ino for e in entries))'

#### nul in child env
python3 -c 'import subprocess
try: subprocess.run(["/usr/bin/printenv", "NOTE"], env={"NOTE": "a\0b"})
except ValueError: print("refused")'

#### isolated zipapp
mkdir tool; echo 'print("started")' > tool/__main__.py; python3 -m zipapp tool; python3 -I tool; python3 -P tool.pyz; python3 -I tool.pyz

#### blocking errno
python3 -c 'import errno, os
r, w = os.pipe(); os.set_blocking(w, False); f = open(w, "wb")
try:
    while True: f.write(b"x" * 5000)
except BlockingIOError as e: print(e.errno == errno.EAGAIN, flush=True)
os._exit(0)'

#### deep json
python3 -c 'import json
try: json.loads("[" * 200000 + "]" * 200000)
except RecursionError: print("too deep")'

#### os functions
python3 -c 'import os; print([n for n in ("fwalk", "sendfile", "getrandom", "spawnv", "posix_spawn", "getsid", "setpgid", "wait4", "nice", "writev") if not hasattr(os, n)])'

#### integers and pointers have 64 bits
python3 <<'PY'
import array, ctypes, itertools, random, struct, sys
print(sys.maxsize, struct.calcsize('lPn'), array.array('l', [2 ** 62]), hash(2 ** 40), hash(0.1), hash((1, 2)))
print(len(range(10 ** 15)), next(itertools.count(sys.maxsize)), {2 ** 40, 5, 2 ** 33 + 1, -7})
random.seed(1); print(random.sample(range(10 ** 10), 2), ctypes.sizeof(ctypes.c_long), ctypes.c_size_t(-1).value)
for size in 2 ** 48 + 65536, 2 ** 62:
    try: bytearray(size)
    except MemoryError: print('no memory')
PY

#### error numbers and flags are Linux's
python3 <<'PY'
import errno, os, select, socket
print(errno.EAGAIN, errno.ENOTSUP, errno.EHOSTDOWN, errno.errorcode[61], os.O_RDWR, os.O_CREAT, os.O_NONBLOCK, select.POLLOUT)
print(int(socket.AF_INET), int(socket.SOCK_STREAM), socket.SOL_SOCKET, type(OSError(errno.EEXIST, '')).__name__)
for number in *range(1, 41), *range(95, 117): print(number, os.strerror(number))
PY

#### strftime with every flag and width
python3 <<'PY'
import time
for moment in 0, 1709622489, 1735600000, 1104537600:
    for flags in '', '-', '_', '0', '^', '#', '7', '07', '_7', '-7', '^12':
        print(time.strftime('|'.join(f'%{flags}{letter}' for letter in 'aAbBcCdDeFgGhHIjklmMpPrRSTuUVwWxXyY%'), time.gmtime(moment)))
print(time.strftime('%Ey %EY %Od %OH %:z %Q %', time.gmtime(0)))
PY

#### putenv reaches children but not os.environ
python3 <<'PY'
import os, subprocess
os.putenv('ONLY_CHILD', 'yes'); os.unsetenv('HOME'); os.environ['BOTH'] = '1'
subprocess.run('echo $ONLY_CHILD ${HOME-none} $BOTH', shell=True); os.system('echo $ONLY_CHILD')
print('ONLY_CHILD' in os.environ, 'HOME' in os.environ)
PY

#### spawn functions
python3 -u <<'PY'
import os
print(os.spawnlp(os.P_WAIT, 'sh', 'sh', '-c', 'exit 3'), os.spawnv(os.P_WAIT, '/none', ['none']))
actions = [(os.POSIX_SPAWN_OPEN, 1, 'out', os.O_WRONLY | os.O_CREAT, 0o644), (os.POSIX_SPAWN_DUP2, 1, 2)]
print(os.wait4(os.posix_spawnp('sh', ['sh', '-c', 'echo $A; echo two >&2'], {'A': 'one'}, file_actions=actions), 0)[1])
os.sendfile(1, os.open('out', os.O_RDONLY), 1, 99)
PY

#### ctypes has types, structures, buffers and callbacks
python3 <<'PY'
import ctypes as c
class Point(c.Structure): _fields_ = [('tag', c.c_char), ('x', c.c_long), ('bits', c.c_uint, 3), ('y', c.c_double * 2)]
point = Point(b'a', -2, 9, (1.5, 2)); print(c.sizeof(Point), Point.y.offset, point.bits, bytes(point).hex())
text = c.create_string_buffer(8); c.memmove(text, b'hello', 5); c.memset(text, 74, 1)
print(c.string_at(text), c.cast(text, c.POINTER(c.c_uint16))[0], c.CFUNCTYPE(c.c_int, c.c_int, c.c_double)(lambda a, b: a + int(b))(2, 3.5))
try: c.CDLL('libnothing.so')
except OSError as error: print(str(error).split(':')[0])
PY

#### mmap writes reach the file
printf 'hello world' > f; python3 <<'PY'
import mmap
with open('f', 'r+b') as file:
    mapped = mmap.mmap(file.fileno(), 0); mapped[0] = 74; print(open('f').read())
    mapped.resize(14); mapped[11:] = b'!!!'; mapped.flush(); print(open('f').read())
    private = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY); private[:] = bytes(14); private.close()
    mapped[6] = 87
try: mmap.mmap(open('f').fileno(), 0)
except PermissionError: print('read-only')
PY
cat f

#### blocks of every size keep their bytes
python3 <<'PY'
import random
choose, blocks = random.Random(7), {}
for step in range(2500):
    key, size = choose.randrange(100), int(2 ** choose.uniform(4, 16))
    block = blocks.setdefault(key, bytearray())
    assert block.count(key % 256) == len(block) and bytes(size).count(0) == size
    if size % 3 == 0: del blocks[key]
    elif size % 3 == 1: block += bytes([key % 256]) * size
    else: del block[size:]
print(sum(map(len, blocks.values())))
PY

#### integers agree on both sides of one digit
python3 <<'PY'
import operator, zlib
edges = [0, 1, 2, 3, 7, 29, 30, 31, 32, 33, 64, 256, 257, 1009, 2**30 - 1, 2**30, 2**31, 2**45 + 5, 2**60 - 1, 2**60, True]
edges += [-n for n in edges]
def attempt(function, a, b):
    try: return function(a, b)
    except (ArithmeticError, ValueError) as error: return type(error).__name__
for sign in '&', '|', '^', '//', '%', '>>', '<<', '+', '-', '*', '/':
    exec(f'def plain(a, b): return a {sign} b\ndef in_place(a, b):\n a {sign}= b; return a')
    pairs = [(a, b) for a in edges for b in edges if sign != '<<' or b < 100]
    print(sign, *(zlib.crc32(repr([attempt(f, a, b) for a, b in pairs]).encode()) for f in (plain, in_place)))
for name in 'lt', 'le', 'eq', 'ne', 'gt', 'ge':
    print(name, zlib.crc32(bytes(getattr(operator, name)([a], [int(str(+b))]) for a in edges for b in edges)))
print([hash(n) for n in edges], max(edges), min(edges), len(set(edges)), edges.index(-1009))
PY

#### tracemalloc and tracing see what the interpreter does
python3 <<'PY'
import sys, tracemalloc
tracemalloc.start()
numbers = [n + 1000 for n in range(10_000)]
held = tracemalloc.get_traced_memory()[0]
del numbers
print(held > 300_000, tracemalloc.get_traced_memory()[0] < 10_000)
tracemalloc.stop()
exec('def wide(x):\n ' + '; '.join(f'v{n} = x + {n}' for n in range(300)) + '\n return v299 if v280 < 300 else v270')
def walk(items):
    for item in items:
        if item > 1:
            yield wide(item)
for _ in range(50): list(walk([1, 2, 30]))
lines = []
def trace(frame, event, _):
    lines.append((event[0], frame.f_lineno - frame.f_code.co_firstlineno))
    return trace
sys.settrace(trace)
found = list(walk([1, 2, 30]))
sys.settrace(None)
print(found, *(f'{event}{line}' for event, line in lines))
PY

#### searches and comparisons of bytes find each place
python3 <<'PY'
wrong = []
for size in range(70):
    for start in range(0, size, 5):
        for place in range(size):
            data = bytes(place) + b'\xf0' + bytes(size - place - 1)
            found = place if place >= start else -1
            if (data.find(0xf0, start), data.rfind(0xf0, start)) != (found, found): wrong.append((size, start, place))
            if (data.find(0xf0, start, place), data.rfind(0xf0, start, place)) != (-1, -1): wrong.append((size, place))
            if not bytes(size) < data > bytes(place) + b'\x7f' * (size - place): wrong.append(size)
print(wrong)
PY
