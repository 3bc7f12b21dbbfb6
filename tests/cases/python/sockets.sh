#### curl reaches http.server in another process
mkdir site; echo hello > site/a.txt
python3 -m http.server 8123 -d site >/dev/null 2>&1 &
until curl -sf localhost:8123/a.txt; do sleep 0.02; done
curl -s -o /dev/null -w '%{http_code}\n' http://127.0.0.1:8123/missing
python3 -c 'import urllib.request as r; print(r.urlopen("http://127.0.0.1:8123/a.txt").read())'
kill $!; wait
curl -s localhost:8123; echo $?

#### an asyncio server answers a client in another command
python3 - >/dev/null <<'PY' &
import asyncio
async def main():
    done = asyncio.Event()
    async def shout(reader, writer):
        writer.write((await reader.readline()).upper()); await writer.drain(); writer.close(); done.set()
    async with await asyncio.start_server(shout, '0.0.0.0', 8124): await done.wait()
asyncio.run(main())
PY
python3 <<'PY'
import socket, time
while True:
    try: client = socket.create_connection(('127.0.0.1', 8124)); break
    except ConnectionRefusedError: time.sleep(0.02)
client.sendall(b'quiet\n'); print(client.getpeername(), client.makefile().read())
PY
wait $!; echo $?

#### addresses, refusals and timeouts
python3 <<'PY'
import errno, socket
def failure(work):
    try: work()
    except OSError as error: print(type(error).__name__, errno.errorcode.get(error.errno))
server = socket.create_server(('127.0.0.1', 0)); address = server.getsockname()
failure(lambda: socket.socket().bind(address))
failure(lambda: socket.socket().bind(('192.0.2.1', 0)))
failure(lambda: socket.socket().recv(1))
server.settimeout(0.01); failure(server.accept)
server.setblocking(False); failure(server.accept)
client = socket.create_connection(address); server.setblocking(True); accepted, peer = server.accept()
print(peer == client.getsockname(), accepted.getsockname() == address, socket.socket().getsockname())
failure(lambda: accepted.recv(1, socket.MSG_DONTWAIT))
client.sendall(b'abcdef'); client.shutdown(socket.SHUT_WR)
print(accepted.recv(2, socket.MSG_PEEK), accepted.dup().recv(4, socket.MSG_WAITALL), accepted.recv(9), accepted.recv(9))
server.close(); failure(server.accept)
failure(lambda: socket.create_connection(address)); print(socket.socket().connect_ex(address) == errno.ECONNREFUSED)
PY

#### datagrams and Unix sockets
python3 <<'PY'
import os, socket
first, second = (socket.socket(type=socket.SOCK_DGRAM) for _ in 'ab')
first.bind(('127.0.0.1', 0)); second.sendto(b'one', first.getsockname()); second.sendto(b'two', first.getsockname())
data, sender = first.recvfrom(9); first.sendto(data + first.recv(2), sender); print(second.recv(9))
server, client = socket.socket(socket.AF_UNIX), socket.socket(socket.AF_UNIX)
server.bind('door'); server.listen(); client.connect('door'); accepted, peer = server.accept()
os.write(client.fileno(), b'knock'); print(accepted.recv(9), repr(peer), client.getpeername(), os.listdir())
PY

#### a child inherits a socket
python3 <<'PY'
import socket, subprocess
ours, theirs = socket.socketpair()
child = subprocess.Popen(['tr', 'a-z', 'A-Z'], stdin=theirs, stdout=theirs); theirs.close()
ours.sendall(b'through\n'); ours.shutdown(socket.SHUT_WR); print(ours.makefile().read(), child.wait())
PY
