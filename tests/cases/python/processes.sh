#### run with capture, input, cwd and env
mkdir sub
python3 <<'PY'
import os, subprocess as sp
print(sp.run(['sort', '-r'], input='a\nb\n', capture_output=True, text=True))
print(sp.check_output('basename $PWD; echo $A$HOME', shell=True, cwd='sub', env={'A': '1'}))
os.environ['SHARED'] = '值'
print(sp.getstatusoutput('echo $SHARED; echo err >&2; exit 3'))
print(sp.run('echo o; echo e >&2', shell=True, stdout=sp.DEVNULL, stderr=sp.PIPE).stderr)
print(os.system('exit 2') >> 8, os.popen('seq 2').read().split())
PY

#### programs that fail or cannot start
touch plain
python3 <<'PY'
import shutil, subprocess as sp
for call in (lambda: sp.run(['no-such-tool']), lambda: sp.run(['./plain']), lambda: sp.run(['ls'], cwd='nowhere'),
             lambda: sp.run(['grep', 'x', 'plain'], check=True), lambda: sp.run(['sleep', '5'], timeout=0.05)):
    try: call()
    except (OSError, sp.CalledProcessError) as e: print(type(e).__name__, e)
    except sp.TimeoutExpired as e: print('timed out', e.cmd)
print(shutil.which('sed'), shutil.which('no-such-tool'))
PY

#### a pipeline of Popen objects
python3 <<'PY'
from subprocess import PIPE, Popen
source = Popen(['seq', '200000'], stdout=PIPE)
sink = Popen(['grep', '-c', '7'], stdin=source.stdout, stdout=PIPE); source.stdout.close()
print(sink.communicate()[0], source.wait())
big = b'x' * 1_000_000
print(len(Popen('cat; echo done >&2', shell=True, stdin=PIPE, stdout=PIPE, stderr=PIPE).communicate(big)[0]))
endless = Popen(['yes'], stdout=PIPE); endless.stdout.readline(); endless.stdout.close(); print(endless.wait())
PY

#### a conversation with a child
python3 <<'PY'
import subprocess, sys
child = subprocess.Popen([sys.executable, '-u', '-c', 'import sys\nfor l in sys.stdin: print(int(l) ** 2)'],
                         stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1)
for n in 3, 12:
    print(n, file=child.stdin); print(child.stdout.readline().strip(), child.poll())
child.terminate(); print(child.wait())
PY

#### killing a process group and replacing the program
python3 <<'PY'
import os, signal, subprocess
child = subprocess.Popen('sleep 20 & echo up; wait', shell=True, start_new_session=True, stdout=subprocess.PIPE)
child.stdout.readline(); os.killpg(os.getpgid(child.pid), signal.SIGKILL)
print(child.stdout.read(), child.wait(), flush=True)
os.execvp('sh', ['sh', '-c', 'echo replaced; exit 5'])
PY
echo "rc=$?"

#### an alarm interrupts work and sleep
python3 <<'PY'
import signal, time
def expire(*_): raise TimeoutError('too slow')
signal.signal(signal.SIGALRM, expire)
def spin():
    while True: pass
for work in spin, lambda: time.sleep(30):
    signal.setitimer(signal.ITIMER_REAL, 0.03)
    try: work()
    except TimeoutError as e: print(e)
signal.alarm(50); print(signal.alarm(0))
PY

#### a handler cleans up on TERM
mkfifo ready
python3 -c '
import signal, sys, time
signal.signal(signal.SIGTERM, lambda *_: sys.exit(3))
try: open("ready", "w").close(); time.sleep(30)
finally: print("cleaned up")' &
cat ready; kill $!; wait $!; echo "rc=$?"
timeout 0.3 python3 -c 'while True: pass'; echo "rc=$?"

#### workers on a queue
python3 <<'PY'
import queue, threading
jobs, results, lock = queue.Queue(maxsize=2), [], threading.Lock()
def work():
    while (n := jobs.get()) is not None:
        with lock: results.append(n * n)
        jobs.task_done()
workers = [threading.Thread(target=work) for _ in range(3)]
for w in workers: w.start()
for n in range(50): jobs.put(n)
jobs.join()
for w in workers: jobs.put(None)
for w in workers: w.join()
print(sum(results), threading.active_count())
PY

#### threads meet, time out and fail alone
python3 2> err.txt <<'PY'
import threading, time
barrier, local, seen = threading.Barrier(3), threading.local(), []
def meet(name):
    local.name = name; barrier.wait(); seen.append(local.name)
threads = [threading.Thread(target=meet, args=(n,)) for n in 'abc'] + [threading.Thread(target=lambda: 1 / 0)]
[t.start() for t in threads]; [t.join() for t in threads]
fired = threading.Event(); threading.Timer(0.01, fired.set).start()
print(sorted(seen), fired.wait(4), threading.Event().wait(0.01))
PY
tail -1 err.txt

#### a busy thread does not starve the others
python3 <<'PY'
import threading, time
stop, turns = False, 0
def spin():
    global turns
    while not stop: turns += 1
thread = threading.Thread(target=spin); thread.start()
time.sleep(0.02); stop = True; thread.join()
print(turns > 0)
PY

#### a thread pool of commands
python3 <<'PY'
import subprocess
from concurrent.futures import ThreadPoolExecutor, as_completed
def count(n):
    if n == 3: raise ValueError('three')
    return int(subprocess.check_output(f'seq {n} | wc -l', shell=True))
with ThreadPoolExecutor(4) as pool:
    futures = {pool.submit(count, n): n for n in range(6)}
    print(sorted((futures[f], repr(f.exception() or f.result())) for f in as_completed(futures)))
PY

#### process pools give right results
cat > pool.py <<'PY'
import multiprocessing as mp
from concurrent.futures import ProcessPoolExecutor
def square(n): return n * n
def produce(queue, total):
    queue.put('hello')
    with total.get_lock(): total.value += 2
if __name__ == '__main__':
    with mp.Pool(2) as pool: print(pool.map(square, range(6)), pool.starmap(pow, [(2, 5)]), pool.apply_async(square, (9,)).get())
    with ProcessPoolExecutor() as pool: print(list(pool.map(square, [7, 8], chunksize=2)))
    queue, total = mp.Queue(), mp.Value('i', 1)
    worker = mp.Process(target=produce, args=(queue, total)); worker.start()
    print(queue.get()); worker.join(); print(worker.exitcode, total.value, mp.cpu_count() > 0)
PY
python3 pool.py

#### asyncio tasks, queues and timeouts
python3 <<'PY'
import asyncio
async def fetch(n, limit):
    async with limit:
        await asyncio.sleep(0.002 * (4 - n)); return n * 10
async def main():
    limit = asyncio.Semaphore(2)
    print(await asyncio.gather(*(fetch(n, limit) for n in range(4))))
    try: await asyncio.wait_for(asyncio.sleep(9), 0.01)
    except asyncio.TimeoutError: print('timed out')
    async with asyncio.TaskGroup() as group: task = group.create_task(asyncio.to_thread(sum, range(5)))
    print(task.result())
asyncio.run(main())
PY

#### asyncio runs commands
python3 <<'PY'
import asyncio
from asyncio.subprocess import PIPE
async def upper(text):
    child = await asyncio.create_subprocess_shell('tr a-z A-Z; exit 1', stdin=PIPE, stdout=PIPE)
    return (await child.communicate(text))[0], child.returncode
async def main(): print(await asyncio.gather(upper(b'one'), upper(b'two')))
asyncio.run(main())
PY

#### a program tests its own HTTP server
python3 2>/dev/null <<'PY'
import json, threading, urllib.error, urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
class Api(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.dumps(sum(json.loads(self.rfile.read(int(self.headers['Content-Length']))))).encode()
        self.send_response(201); self.end_headers(); self.wfile.write(body)
server = ThreadingHTTPServer(('127.0.0.1', 0), Api)
threading.Thread(target=server.serve_forever, args=(0.01,)).start()
url = f'http://127.0.0.1:{server.server_port}/sum'
with urllib.request.urlopen(url, b'[1, 2, 3]', timeout=4) as r: print(r.status, json.load(r))
try: urllib.request.urlopen(url)
except urllib.error.HTTPError as e: print(e.code)
server.shutdown(); server.server_close()
try: urllib.request.urlopen(url)
except urllib.error.URLError as e: print(e)
PY

#### an asyncio echo server
python3 <<'PY'
import asyncio
async def echo(reader, writer):
    writer.write((await reader.readline()).upper()); await writer.drain(); writer.close()
async def main():
    async with await asyncio.start_server(echo, '127.0.0.1', 0) as server:
        reader, writer = await asyncio.open_connection(*server.sockets[0].getsockname())
        writer.write(b'ping\n'); print(await reader.read()); writer.close()
asyncio.run(main())
PY

#### a full pipe is not ready for writing
python3 <<'PY'
import os, select, subprocess
reader, writer = os.pipe()
written = 0
while select.select([], [writer], [], 0)[1]: written += os.write(writer, b'x' * select.PIPE_BUF)
print(written, len(os.read(reader, written)), select.select([], [writer], [], 0)[1] == [writer])
# This child fills its output faster than it drains its input.
result = subprocess.run(['od', '-v', '-An', '-w1'], input=b'x' * 300_000, capture_output=True)
print(len(result.stdout))
PY

#### sockets carry more than their buffers hold
python3 <<'PY'
import asyncio, socket
async def echo(reader, writer):
    while data := await reader.read(9999): writer.write(data); await writer.drain()
    writer.close()
async def main():
    async with await asyncio.start_server(echo, '127.0.0.1', 0) as server:
        reader, writer = await asyncio.open_connection(*server.sockets[0].getsockname())
        writer.write(b'x' * 2_000_000); writer.write_eof(); print(len(await reader.read())); writer.close()
asyncio.run(main())
ours, unread = socket.socketpair()
ours.settimeout(0.05)
try: ours.sendall(b'x' * 5_000_000)
except TimeoutError as error: print(error)
PY

#### a writer goes on as soon as a page of its pipe is free
python3 <<'PY'
import os, threading, time
reader, writer = os.pipe()
thread = threading.Thread(target=os.write, args=(writer, b'x' * 66_000)); thread.start(); time.sleep(0.05)
for _ in range(64): os.read(reader, 64)
thread.join(); print('written')
PY

#### exec checks its arguments before it starts anything
python3 <<'PY'
import os
for argv, env in [
    (['env'], None), (['env'], 5), (['env'], {'A=B': 'c'}), (['env'], {'': 'c'}), (['env'], {'A': 1}),
    (['env'], {'A': 'b\0'}), (['env'], ['A=b']), ([], {}), ([''], {}), ('env', {}), ([1], {}),
]:
    try: os.execve('/usr/bin/env', argv, env)
    except Exception as error: print(type(error).__name__, error, flush=True)
for argv in [], [''], 'env':
    try: os.execv('/usr/bin/env', argv)
    except Exception as error: print(type(error).__name__, error, flush=True)
os.execve('/usr/bin/printenv', ('printenv', 'A'), {b'A': 'b=c'})
PY
