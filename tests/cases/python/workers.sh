#### each worker has its own globals, directory and process id
python3 <<'PY'
import multiprocessing as mp, os
seen = []
def work(name, parent):
    os.chdir(name); seen.append(name); os.environ['WHO'] = name
    with open('out', 'w') as file: print(seen, os.getppid() == parent != os.getpid(), mp.current_process().name, file=file)
for name in 'ab': os.mkdir(name)
workers = [mp.Process(target=work, args=(name, os.getpid())) for name in 'ab']
for worker in workers: worker.start()
for worker in workers: worker.join()
print(seen, os.environ.get('WHO'), sorted(os.listdir()), len({os.getpid(), *(worker.pid for worker in workers)}))
PY
cat a/out b/out

#### a pool needs no guard and no file, and its workers draw different numbers
python3 -c '
import multiprocessing as mp, random
factor, meet = 3, mp.Barrier(2)
def scale(n): return n * factor
def draw(_): meet.wait(); return random.random()
with mp.Pool(2) as pool:
    print(pool.map(scale, range(5)), sorted(pool.imap_unordered(scale, [2, 1])), len(set(pool.map(draw, "ab", 1))))'

#### workers are replaced from another thread, and start threads and workers of their own
python3 <<'PY'
import multiprocessing as mp, os
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
def who(_):
    with ThreadPoolExecutor(2) as threads: return threads.submit(os.getpid).result()
def nested(n):
    with ProcessPoolExecutor(1) as inner: return inner.submit(pow, n, 2).result()
with mp.Pool(1, maxtasksperchild=1) as pool: print(len(set(pool.map(who, range(3), 1))))
with ProcessPoolExecutor(2) as pool: print(list(pool.map(nested, [3, 4])))
PY

#### a worker can be terminated, and says how it ended
python3 2>errors <<'PY'
import multiprocessing as mp, os, signal, sys, time
def spin(started):
    started.set()
    while True: pass
def polite(started):
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(7)); started.set()
    while True: time.sleep(0.01)
for target, stop in (spin, 'terminate'), (spin, 'kill'), (polite, 'terminate'):
    reader, writer = mp.Pipe(False)
    class Started:
        def set(self): writer.send(1)
    worker = mp.Process(target=target, args=(Started(),)); worker.start(); reader.recv()
    getattr(worker, stop)(); worker.join(); print(worker.exitcode, worker.is_alive())
for target in lambda: sys.exit(3), lambda: os._exit(4), lambda: 1 / 0:
    worker = mp.Process(target=target); worker.start(); worker.join(); print(worker.exitcode)
mp.Process(target=time.sleep, args=(60,), daemon=True).start()
PY
sed -n '1p;$p' errors

#### errors cross from a pool, and a dead worker breaks an executor
python3 <<'PY'
import multiprocessing as mp, os, time
from concurrent.futures import ProcessPoolExecutor
with mp.Pool(1) as pool:
    try: pool.apply(int, ['x'])
    except ValueError as error: print(error)
    try: pool.apply_async(time.sleep, [60]).get(0.05)
    except mp.TimeoutError: print('still asleep')
with ProcessPoolExecutor(1) as pool: print(type(pool.submit(os._exit, 1).exception()).__name__)
PY

#### locks, queues, pipes and shared values join workers
python3 <<'PY'
import multiprocessing as mp, queue
total, cells, text = mp.Value('i'), mp.Array('d', 3), mp.Array('c', 5)
jobs, (ours, theirs), gate = mp.JoinableQueue(2), mp.Pipe(), mp.Event()
def work(index):
    gate.wait()
    for _ in range(50):
        with total.get_lock(): total.value += 1
    cells[index] = jobs.get() / 2; jobs.task_done()
    if index == 0: text.value = b'hi'; theirs.send(theirs.recv() * 100_000)
workers = [mp.Process(target=work, args=(index,)) for index in range(3)]
for worker in workers: worker.start()
gate.set()
for n in 1, 1, 1: jobs.put(n)
jobs.join(); ours.send('ab'); print(len(ours.recv()))
for worker in workers: worker.join()
print(total.value, cells[:], text.value, len(cells))
try: jobs.get(timeout=0.01)
except queue.Empty: print('empty')
lock = mp.Lock(); print(lock.acquire(), lock.acquire(False), lock.acquire(timeout=0.01)); lock.release()
try: lock.release()
except ValueError as error: print(error)
PY

#### a manager serves its objects to workers
python3 <<'PY'
import multiprocessing as mp
def note(book, names, key): book[key] = key * 2; names.append(key)
with mp.Manager() as manager, mp.Pool(2) as pool:
    book, names = manager.dict(), manager.list()
    pool.starmap(note, [(book, names, key) for key in 'abc'])
    print(sorted(book.items()), sorted(names))
PY

#### spawned workers import the script afresh
cat > spawned.py <<'PY'
import multiprocessing as mp
state = 'imported'
class Answer:
    def __init__(self): self.text = f'{state} as {__name__}'
def ask(_): return Answer()
def add(total, results): total.value += 1; results.put(state)
if __name__ == '__main__':
    state = 'changed'
    for method in 'fork', 'spawn', 'forkserver':
        context = mp.get_context(method)
        with context.Pool(1) as pool: print(pool.map(ask, [0])[0].text)
        total, results = context.Value('q', 41), context.Queue()
        worker = context.Process(target=add, args=(total, results)); worker.start()
        print(results.get(), total.value); worker.join()
PY
python3 spawned.py

#### workers read a database that their parent opened, and log beside it
python3 2>&1 <<'PY'
import logging, multiprocessing as mp, sqlite3
logging.basicConfig(format='%(processName)s %(message)s')
database = sqlite3.connect('a.db')
database.executescript('PRAGMA journal_mode = wal; CREATE TABLE t(x); INSERT INTO t VALUES(5)')
def work():
    with sqlite3.connect('a.db') as own: own.execute('INSERT INTO t VALUES(6)')
    logging.warning(database.execute('SELECT sum(x) FROM t').fetchone())
worker = mp.Process(target=work, name='child'); worker.start(); worker.join()
logging.warning(database.execute('SELECT count(*) FROM t').fetchone())
PY

#### record locks belong to a process, and whole-file locks are those of flock
python3 <<'PY'
import fcntl, multiprocessing as mp, subprocess
file = open('f', 'w')
def attempt(start):
    try: fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB, 5, start); print(start, 'free')
    except BlockingIOError: print(start, 'taken')
def in_worker(start): worker = mp.Process(target=attempt, args=(start,)); worker.start(); worker.join()
fcntl.lockf(file, fcntl.LOCK_EX, 10)
in_worker(9); in_worker(10); open('f').close(); in_worker(9)
for operation in fcntl.LOCK_SH, fcntl.LOCK_UN:
    fcntl.flock(file, operation); print(subprocess.call(['flock', '-n', 'f', 'true']))
PY
