#### errors carry Linux's numbers and words
mkdir -p d/e; echo x > f; ln -s loop loop
python3 <<'PY'
import errno, os
for attempt in (lambda: open('nope'), lambda: open('d'), lambda: open('f/x'), lambda: os.mkdir('d'), lambda: os.rmdir('d'),
                lambda: open('f', 'x'), lambda: os.rename('a', 'b'), lambda: os.stat('loop'), lambda: os.read(99, 1),
                lambda: os.chdir('f'), lambda: os.listdir('f'), lambda: os.remove('d'), lambda: os.readlink('f'),
                lambda: os.chmod('nope', 0), lambda: open('n' * 300, 'w')):
    try:
        attempt()
    except OSError as e:
        print(type(e).__name__, errno.errorcode[e.errno], str(e)[:70])
print(repr(OSError(errno.EACCES, os.strerror(13))), errno.ENOENT, errno.ECONNREFUSED)
PY

#### permissions and the umask
python3 <<'PY'
import os, stat
from pathlib import Path
script = Path('run.sh'); script.write_text('echo ran\n')
print(stat.filemode(script.stat().st_mode), os.access(script, os.X_OK))
script.chmod(script.stat().st_mode | stat.S_IXUSR)
print(oct(os.umask(0o077)))
os.mkdir('private'); os.close(os.open('key', os.O_CREAT | os.O_WRONLY, 0o640))
os.chmod('key', 0o400)
try: open('key', 'w')
except PermissionError as e: print(e)
PY
stat -c '%a %n' run.sh private key; ./run.sh

#### links and times
python3 <<'PY'
import os, shutil
from pathlib import Path
Path('a.txt').write_text('data'); os.utime('a.txt', (1e9, 1_600_000_000.5))
os.symlink('a.txt', 'soft'); os.link('a.txt', 'hard'); os.symlink('gone', 'broken')
shutil.copy2('soft', 'copy')
print(os.readlink('soft'), Path('soft').resolve().name, os.stat('hard').st_nlink, os.path.samefile('soft', 'hard'))
print(os.path.getmtime('copy'), os.path.exists('broken'), os.path.lexists('broken'))
print(sorted((e.name, e.is_symlink(), e.is_file()) for e in os.scandir()))
PY

#### walking, globbing and cleaning a tree
mkdir -p p/{src/util,docs,.git} && touch p/src/{a.py,util/b.py,util/c.pyc} p/docs/说明.md p/.git/HEAD
python3 <<'PY'
import glob, os, shutil
from pathlib import Path
for root, dirs, files in os.walk('p'):
    dirs[:] = sorted(d for d in dirs if not d.startswith('.'))
    print(root, sorted(files))
print(sorted(glob.glob('p/**/*.py', recursive=True)), sorted(map(str, Path('p').rglob('*.md'))))
shutil.move('p/src', 'p/docs'); os.chdir('p/docs'); print(Path.cwd().name, sorted(os.listdir()))
os.chdir('../..'); shutil.rmtree('p'); print(os.listdir())
PY

#### seeking, truncating and appending
python3 <<'PY'
import os
with open('d.bin', 'w+b') as f:
    f.write(b'0123456789'); f.seek(-3, os.SEEK_END); print(f.read(), f.tell())
    f.truncate(4); f.seek(8); f.write(b'!')
with open('d.bin', 'a+b') as f:
    f.seek(0); f.write(b'end'); f.flush(); os.fsync(f.fileno()); f.seek(0); print(f.read())
fd = os.open('d.bin', os.O_RDWR); os.pwrite(fd, b'X', 1); print(os.pread(fd, 3, 0), os.fstat(fd).st_size)
PY

#### temporary files and an atomic replace
python3 <<'PY'
import json, os, stat, tempfile
with tempfile.NamedTemporaryFile('w', dir='.', suffix='.tmp', delete=False) as f:
    json.dump({'ok': True}, f)
print(oct(stat.S_IMODE(os.stat(f.name).st_mode))); os.replace(f.name, 'state.json')
with tempfile.TemporaryFile() as f: f.write(b'abc'); f.seek(0); print(f.read())
with tempfile.SpooledTemporaryFile(2) as f: f.write(b'spill'); f.seek(0); print(f.read())
print(tempfile.gettempdir(), os.listdir())
PY

#### editing files in place
printf 'a=1\r\nb=2\r\n' > one.ini; printf 'a=3\n' > two.ini
python3 -c '
import fileinput
for line in fileinput.input(["one.ini", "two.ini"], inplace=True, backup=".bak"):
    print(line.replace("a=", "alpha="), end="")'
head ./*.ini*

#### text in legacy encodings
python3 <<'PY'
for text, encoding in ('简体', 'gb18030'), ('繁體', 'big5'), ('かな', 'shift_jis'), ('한글', 'euc_kr'), ('été', 'cp1252'), ('Я', 'utf-16'):
    open('t', 'w', encoding=encoding).write(text)
    print(encoding, open('t', 'rb').read().hex(), open('t', encoding=encoding).read())
open('t', 'wb').write('中文'.encode('gbk'))
try: open('t').read()
except UnicodeDecodeError as e: print(e)
print(open('t', errors='replace').read())
PY

#### names that are not UTF-8
touch $'bad\xff.txt'
python3 -c '
import os
name, = os.listdir(); print(ascii(name), os.listdir(b"."))
os.rename(name, "good.txt")'; ls

#### archives in every compression
mkdir src; seq 3000 > src/n.txt; chmod 750 src/n.txt
python3 <<'PY'
import os, shutil, tarfile, zipfile
for kind in 'tar', 'gztar', 'bztar', 'xztar':
    with tarfile.open(shutil.make_archive('out', kind, 'src')) as tar:
        print(kind, [(m.name, m.size, oct(m.mode)) for m in tar if m.isfile()], tar.extractfile('./n.txt').read()[-5:])
for method in zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2:
    with zipfile.ZipFile('z.zip', 'w', method) as z: z.write('src/n.txt', '数字.txt')
    with zipfile.ZipFile('z.zip') as z: print(z.testzip(), z.namelist(), len(z.read('数字.txt')))
PY

#### compressed streams
python3 <<'PY'
import bz2, gzip, lzma, zlib
data = b''.join(b'line %d\n' % i for i in range(40000))
for module in gzip, bz2, lzma:
    print(module.decompress(module.compress(data[:99]) + module.compress(data[99:])) == data)
    with module.open('f', 'wt') as f: f.write('一\n二\n')
    print(module.open('f', 'rt').readlines())
    for bad in module.compress(data)[:-20], b'not compressed at all':
        try: module.decompress(bad)
        except Exception as e: print(' ', type(e).__name__)
alone = lzma.LZMADecompressor(); print(alone.decompress(lzma.compress(b'old', lzma.FORMAT_ALONE) + b'tail'), alone.unused_data)
print(zlib.crc32(data))
PY

#### pickle, shelve and plist
python3 -c '
import pickle, plistlib, shelve, datetime
pickle.dump({"at": datetime.date(2024, 5, 1), "big": 2**80, "s": {1}}, open("p", "wb"))
with shelve.open("store") as s: s["k"] = [1, 2]
plistlib.dump({"a": 1}, open("x.plist", "wb"))'
python3 -c '
import pickle, plistlib, shelve
print(pickle.load(open("p", "rb")), dict(shelve.open("store")), plistlib.load(open("x.plist", "rb")))'

#### rotating logs
python3 <<'PY'
import logging, logging.handlers
handler = logging.handlers.RotatingFileHandler('app.log', maxBytes=40, backupCount=2)
logging.basicConfig(handlers=[handler], level='INFO', format='%(levelname)s %(funcName)s:%(lineno)d %(message)s')
for i in range(5): logging.info('event %d', i)
PY
head app.log*

#### redirecting a descriptor
python3 <<'PY'
import os, sys
saved = os.dup(1)
with open('captured', 'w') as f:
    os.dup2(f.fileno(), 1); os.system('echo from child'); print('from python', flush=True)
os.dup2(saved, 1); print(open('captured').read().splitlines())
r, w = os.pipe(); os.set_blocking(r, False)
try: os.read(r, 1)
except BlockingIOError as e: print(e)
PY

#### a lock file keeps a second copy out
cat > once.py <<'PY'
import fcntl, subprocess, sys
lock = open('lock', 'w')
try: fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
except BlockingIOError: sys.exit('already running')
if sys.argv[1:]: print(subprocess.run([sys.executable, 'once.py'], capture_output=True, text=True).stderr, end='')
else: print('free')
PY
python3 once.py nested; python3 once.py

#### a named pipe
python3 -c 'import os; os.mkfifo("p")'
seq 3 > p &
python3 -c 'import os, stat; print(stat.S_ISFIFO(os.stat("p").st_mode), open("p").read().split())'
