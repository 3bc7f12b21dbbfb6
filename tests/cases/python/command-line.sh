#### arguments in each way of starting
echo 'import sys; print(__name__, sys.argv)' > show.py
python3 show.py a 'b c' -x
python3 -c 'import sys; print(sys.argv)' -v 二
python3 - one < show.py
python3 -m show two | sed "s|$PWD/||"
python3 -uB -- show.py --help
mkdir app && cp show.py app/__main__.py && python3 app three
python3 -m zipapp app -o app.pyz && python3 app.pyz four

#### a script with a shebang on the path
mkdir bin && cat > bin/greet <<'PY'
#!/usr/bin/env python3
import os, sys
print(f"hello {sys.argv[1]} from {os.path.basename(sys.argv[0])}")
PY
chmod +x bin/greet
PATH=$PWD/bin:$PATH greet world
printf '%s\n' a b | xargs -n1 bin/greet

#### flags change what runs
python3 -O -c 'assert False; print(__debug__)'
python3 -OO -c 'def f(): "doc"
print(f.__doc__)'
python3 -W error -c 'import warnings; warnings.warn("old", DeprecationWarning)' 2>&1 | tail -1
python3 -W ignore -c 'import warnings; warnings.warn("quiet")' 2>&1
python3 -X answer=42 -c 'import sys; print(sys._xoptions)'
python3 -bb -c 'print(str(b"x"))' 2>&1 | tail -1
python3 --version | cut -c1-8
python3 -Z 2>/dev/null; echo "rc=$?"
python3 missing.py 2>&1 | sed "s|$PWD/||"; python3 missing.py 2>/dev/null; echo "rc=$?"
python3 -m no_such_module 2>&1 | sed 's/.*: No/No/'

#### exit statuses
for code in 'sys.exit()' 'sys.exit(True)' 'sys.exit(258)' 'sys.exit(-1)' 'sys.exit("why")' 'os._exit(9)' 'exit(4)' 'raise KeyboardInterrupt' '1/0'; do
  python3 -c "import os, sys; $code" 2>/dev/null; echo "$code -> $?"
done

#### tracebacks name only the user's frames
cat > job.py <<'PY'
import helper

def main():
    try:
        helper.load()
    except KeyError as error:
        raise RuntimeError('bad config') from error

main()
PY
printf 'def load():\n    return {}["port"]\n' > helper.py
python3 job.py 2>&1 | grep -v '^ *[~^]*$' | sed "s|$PWD/||"
python3 -c 'import traceback; print(len(traceback.extract_stack()))'
printf 'if True:\nprint(1)\n' > bad.py; python3 bad.py 2>&1 | grep -v '^ *^*$' | sed "s|$PWD/||"

#### local modules come before the library
echo 'def isleap(year): return "mine"' > calendar.py
mkdir -p lib/json && echo 'ORIGIN = "lib"' > lib/json/__init__.py
PYTHONPATH=lib python3 -c 'import calendar, json; print(calendar.isleap(1), json.ORIGIN)'
python3 -I -c 'import calendar; print(calendar.isleap(1))'

#### a package with relative imports and data
mkdir -p shop/parts && touch shop/__init__.py shop/parts/__init__.py
echo 'tax = 13' > shop/parts/rates.py; echo 'welcome' > shop/banner.txt
cat > shop/__main__.py <<'PY'
import importlib, importlib.resources, pkgutil
from .parts import rates
print(rates.tax, importlib.resources.files('shop').joinpath('banner.txt').read_text().strip())
print([m.name for m in pkgutil.walk_packages(importlib.import_module('shop').__path__, 'shop.')])
PY
python3 -m shop; ls shop/parts

#### an edited module is read again
echo 'v = 1' > m.py; python3 -c 'import m; print(m.v)'
echo 'v = 22' > m.py; python3 -c 'import m; print(m.v)'

#### the end of a program runs handlers and closes files
cat > end.py <<'PY'
import atexit, gzip, threading, time
class Noisy:
    def __del__(self): print('finalized')
keep = Noisy()
log = open('log.txt', 'w'); log.write('never closed')
packed = gzip.open('log.gz', 'wt'); packed.write('nor this'); packed.flush()
atexit.register(print, 'at exit')
print('main')
threading.Thread(target=lambda: (time.sleep(0.02), print('thread'))).start()
threading.Thread(target=time.sleep, args=(60,), daemon=True).start()
PY
python3 end.py; cat log.txt; echo

#### standard input in its forms
printf '3\n4 5\nrest\nmore' | python3 -c '
import sys
n = int(input("n? "))
print(n, sum(map(int, input().split())), sys.stdin.read().split(), sys.stdin.isatty())
try: input()
except EOFError as e: print(e)'
printf '\xff\x00a\r\n' | python3 -c 'import sys; sys.stdout.buffer.write(sys.stdin.buffer.read()[::-1])' | od -An -tx1
echo twice > in.txt; python3 -c 'import sys; a = sys.stdin.read(); sys.stdin.seek(0); print(a + sys.stdin.read(), end="")' < in.txt
python3 -c 'import sys; print(open(sys.argv[1]).read(), open("/dev/stdin").read(), end="")' <(printf sub) <<< here

#### buffering decides the order of output
python3 -c 'import os, sys; print("buffered"); os.system("echo child"); print("err", file=sys.stderr)' 2>&1
python3 -u -c 'import os; print("direct"); os.system("echo child")'
PYTHONIOENCODING=gbk python3 -c 'print("茶")' | od -An -tx1
python3 -c 'import sys; sys.stdout.reconfigure(encoding="utf-16-le"); print("a", end="")' | od -An -tx1

#### a closed pipe
python3 -c 'while True: print("y")' 2> err.txt | head -1; grep -m1 Broken err.txt
python3 -c '
import signal
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
while True: print("n")' | head -1; echo "${PIPESTATUS[0]}"

#### library modules as commands
echo '{"b":1,"a":[true,null]}' | python3 -m json.tool --sort-keys --compact
python3 -m calendar 2024 2
echo hi | python3 -m base64
echo x > f.txt; python3 -m zipfile -c a.zip f.txt && python3 -m tarfile -c a.tar f.txt && python3 -m tarfile -l a.tar
python3 -m timeit -n1 -r1 pass | cut -c1-18
python3 -m compileall -q . && echo compiled

#### a virtual environment
python3 -m venv --without-pip .venv && . .venv/bin/activate
python -c 'import sys, os; print(os.path.relpath(sys.prefix), sys.prefix != sys.base_prefix)'
echo 'x = 5' > "$(python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')/mine.py"
deactivate; .venv/bin/python -c 'import mine; print(mine.x)'
python3 -c 'import mine' 2>&1 | tail -1
