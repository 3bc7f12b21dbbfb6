#### tcp echo with half close
cat > a.js <<'E'
const net = require('net');
const server = net.createServer({ allowHalfOpen: true }, async (socket) => {
  let size = 0;
  socket.on('data', (chunk) => { size += chunk.length; }).on('end', () => socket.end(`got ${size} from ${socket.remoteAddress}`));
}).listen(0, '127.0.0.1', () => {
  const { port, ...rest } = server.address();
  console.log(rest, server.listening);
  const client = net.connect(port, '127.0.0.1', () => console.log('connected', client.remotePort === port, client.readyState));
  console.log(client.connecting, client.write(Buffer.alloc(3e6)));
  client.end('!').setEncoding('utf8').on('data', console.log).on('end', () => console.log('end'));
  client.on('close', (failed) => { console.log('close', failed, client.bytesWritten); server.close(() => console.log('closed', server.address())); });
});
E
node a.js

#### errors of sockets
cat > a.mjs <<'E'
import net from 'node:net'; import { once } from 'node:events'; import fs from 'node:fs';
const show = ({ message, code, errno, syscall, address, port }) => console.log(message, code, errno, syscall, address, port);
const first = net.createServer().listen(4711, '127.0.0.1');
await once(first, 'listening');
await once(net.createServer().listen(4711, '127.0.0.1'), 'listening').catch(show);
await once(net.connect(4712, '127.0.0.1'), 'connect').catch(show);
await once(net.connect('none.sock'), 'connect').catch(show);
for (const bad of [() => first.listen(1), () => net.connect(70000), () => net.createServer().listen(-1)]) try { bad(); } catch (e) { console.log(e.code); }
first.close();
const unix = net.createServer((socket) => socket.end('over a path')).listen('s.sock');
console.log(unix.address(), `${(await once(net.connect('s.sock'), 'data'))[0]}`);
await once(unix.close(), 'close');
console.log(fs.existsSync('s.sock'));
E
node a.mjs

#### what goes over the wire
cat > a.js <<'E'
const http = require('http'), net = require('net');
const server = http.createServer((req, res) => {
  res.sendDate = false;
  if (req.url === '/whole') return res.setHeader('X-A', ['1', '2']).end('茶');
  if (req.url === '/slow') return setTimeout(() => { res.write('a'); res.addTrailers({ T: 'x' }); res.end('bc'); }, 20);
  if (req.url === '/none') return res.writeHead(204).end('dropped');
  let body = '';
  req.on('data', (d) => { body += d; }).on('end', () => res.writeHead(201, 'Made', { 'Content-Type': 'a/b' }).end(JSON.stringify([body, req.headers, req.trailers])));
}).listen(0, async () => {
  const get = (path, more = '', method = 'GET') => `${method} ${path} HTTP/1.1\r\nHost: h\r\n${more}\r\n`, close = 'Connection: close\r\n';
  for (const text of [
    get('/slow') + get('/whole') + get('/whole', '', 'HEAD') + get('/none', close),
    `${get('/', `Transfer-Encoding: chunked\r\nCookie: a\r\ncookie: b\r\nX: 1\r\nx:  2 \r\n${close}`, 'POST')}2;e\r\nhi\r\n0\r\nSum: 1\r\n\r\n`,
    `${get('/', `Expect: 100-continue\r\nContent-Length: 1\r\n${close}`, 'PUT')}x`,
    'GET /slow HTTP/1.0\r\n\r\n', 'nonsense\r\n\r\n', get('/', 'Content-Length: -1\r\n'), get('/', `X: ${'a'.repeat(20000)}\r\n`),
  ]) {
    const socket = net.connect(server.address().port, '127.0.0.1');
    socket.write(text);
    console.log(JSON.stringify((await socket.toArray()).join('')));
  }
  server.close();
});
E
node a.js

#### http client reuses and queues sockets
cat > a.mjs <<'E'
import http from 'node:http'; import { once } from 'node:events'; import { text } from 'node:stream/consumers';
import { Readable } from 'node:stream'; import { pipeline } from 'node:stream/promises';
let connections = 0;
const server = http.createServer(async (req, res) => res.end(`${req.method} ${req.url} ${(await text(req)).length} ${req.rawHeaders.filter((_, i) => i % 2 === 0)}`));
await once(server.on('connection', () => connections++).listen(0), 'listening');
const base = `http://127.0.0.1:${server.address().port}`;
const answer = async (req) => { const [res] = await once(req, 'response'); return [res.statusCode, await text(res), res.complete, req.reusedSocket].join(' '); };
console.log(await answer(http.get(`${base}/a?b`)));
await new Promise(setImmediate);
console.log(await answer(http.request(base, { method: 'post', auth: 'a:b' }).end('abc')), connections);
const upload = http.request(base, { method: 'PUT', agent: false });
console.log((await Promise.all([answer(upload), pipeline(Readable.from(Array(40).fill(Buffer.alloc(1e5))), upload)]))[0]);
const agent = new http.Agent({ maxSockets: 1 });
connections = 0;
console.log((await Promise.all([1, 2, 3].map((n) => answer(http.get(`${base}/${n}`, { agent }))))).length, connections);
server.close();
E
node a.mjs

#### requests that break off
cat > a.mjs <<'E'
import http from 'node:http'; import { once } from 'node:events'; import { text } from 'node:stream/consumers';
const server = http.createServer((req, res) => {
  if (req.url === '/drop') req.socket.destroy();
  else if (req.url === '/half') res.write('x', () => res.destroy());
  else res.on('close', () => server.emit('gone', res.writableEnded));
});
await once(server.listen(4713), 'listening');
const get = (path, options) => http.get(`http://127.0.0.1:4713${path}`, options), show = (e) => console.log(e.name, e.code, e.message);
await once(get('/drop'), 'response').catch(show);
await text((await once(get('/half'), 'response'))[0]).catch(show);
const controller = new AbortController();
server.once('request', () => controller.abort());
const gone = once(server, 'gone');
await once(get('/hang', { signal: controller.signal }), 'response').catch(show);
console.log(await gone);
const slow = get('/hang', { timeout: 20 }).on('timeout', () => slow.destroy(new Error('too slow')));
await once(slow, 'response').catch(show);
await once(server.close(), 'close');
await once(get('/'), 'response').catch(show);
E
node a.mjs

#### upgrade
cat > a.js <<'E'
const http = require('http');
const server = http.createServer().on('upgrade', (req, socket, head) => {
  socket.write(`HTTP/1.1 101 Switching Protocols\r\nUpgrade: ${req.headers.upgrade}\r\nConnection: Upgrade\r\n\r\nhello`);
  socket.pipe(socket);
}).listen(0, () => {
  http.get({ host: '127.0.0.1', port: server.address().port, headers: { Connection: 'Upgrade', Upgrade: 'echo' } }).on('upgrade', async (res, socket, head) => {
    socket.end(' again');
    console.log(res.statusCode, res.headers.upgrade, head + (await socket.toArray()).join(''));
    server.close();
  });
});
E
node a.js

#### fetch from a server in the same program and in another
cat > s.js <<'E'
const zlib = require('zlib');
module.exports = require('http').createServer(async (req, res) => {
  if (req.url === '/old') return res.writeHead(302, { location: '/new' }).end();
  if (req.url === '/br') return res.setHeader('content-encoding', 'br').end(zlib.brotliCompressSync('unpacked'));
  res.setHeader('set-cookie', ['a=1', 'b=2']).end(`${req.method} ${req.url} ${(await req.toArray()).join('')}`);
}).listen(4714, () => console.log('up'));
E
cat > c.mjs <<'E'
const base = 'http://127.0.0.1:4714';
const reply = await fetch(`${base}/old`);
console.log(reply.redirected, reply.headers.getSetCookie(), await reply.text());
console.log(await (await fetch(base, { method: 'POST', body: '茶' })).text(), await (await fetch(`${base}/br`)).text());
E
node -e 'const s = require("./s").on("listening", () => import("./c.mjs").then(() => s.close()))'
node s.js > log & until grep -qs up log; do sleep 0.05; done
node c.mjs; curl -s -d x=1 127.0.0.1:4714/form; kill $!; wait
node -e 'fetch("http://127.0.0.1:4714").catch((e) => console.log(e.message, e.cause.code))'

#### datagrams and names
cat > a.mjs <<'E'
import dgram from 'node:dgram'; import dns from 'node:dns/promises'; import { once } from 'node:events';
const server = dgram.createSocket('udp4', (data, from) => server.send(`${data}`.toUpperCase(), from.port, from.address));
await once(server.bind(0, '127.0.0.1'), 'listening');
const client = dgram.createSocket('udp4');
client.send(Buffer.from('-ping-'), 1, 4, server.address().port);
const [data, { port, ...from }] = await once(client, 'message');
console.log(`${data}`, from, port === server.address().port, await dns.lookup('127.0.0.1'));
client.close(); server.close();
E
node a.mjs

#### a server gives up on a slow or foreign client
cat > a.mjs <<'E'
import http from 'node:http'; import net from 'node:net'; import { once } from 'node:events';
const server = http.createServer({ headersTimeout: 20, requestTimeout: 40, connectionsCheckingInterval: 10 }, (req) => req.resume());
await once(server.listen(0), 'listening');
for (const text of ['GET / HTTP/1.1\r\nHo', 'PUT / HTTP/1.1\r\nHost: h\r\nContent-Length: 2\r\n\r\nx', '\x16\x03\x01']) {
  const socket = net.connect(server.address().port, '127.0.0.1');
  socket.write(text);
  console.log(JSON.stringify((await socket.toArray()).join('')));
}
server.close();
E
node a.mjs
