#### messages, data, output and exit of a worker
cat > w.mjs <<'E'
import { parentPort, workerData, threadId, getEnvironmentData } from 'node:worker_threads';
parentPort.on('message', (m) => m === 'stop' ? process.exit(3) : parentPort.postMessage({ m, workerData, threadId, shared: getEnvironmentData('k'), argv: process.argv.slice(2), env: process.env.A }));
console.log('from the worker');
E
cat > a.mjs <<'E'
import { Worker, setEnvironmentData } from 'node:worker_threads'; import { once } from 'node:events';
setEnvironmentData('k', new Set([1n]));
const worker = new Worker(new URL('w.mjs', import.meta.url), { workerData: { when: new Date(0) }, argv: [1], env: { A: 'b' }, stdout: true });
const bytes = new Uint8Array([1, 2]);
worker.postMessage(bytes, [bytes.buffer]);
console.log(bytes.length, (await once(worker, 'message'))[0], `${(await once(worker.stdout, 'data'))[0]}`);
try { worker.postMessage(() => {}); } catch (e) { console.log(e.name); }
worker.postMessage('stop');
console.log(await once(worker, 'exit'), worker.threadId);
E
node a.mjs

#### a worker that fails, spins or is not waited for
cat > a.mjs <<'E'
import { Worker } from 'node:worker_threads'; import { once } from 'node:events';
const run = (code) => new Worker(code, { eval: true });
const failing = run('throw Object.assign(new TypeError("bad"), { code: "E_BAD" })');
failing.on('error', (e) => console.log(e instanceof TypeError, e.message, e.code));
console.log(await new Promise((resolve) => failing.on('exit', resolve)));
const spinning = run('require("worker_threads").parentPort.postMessage(1); for (;;);');
await once(spinning, 'message');
console.log(await spinning.terminate());
console.log((await once(new Worker('./none.js'), 'error'))[0].code);
try { new Worker('w.js'); } catch (e) { console.log(e.code); }
const talking = run('console.log("printed")');
await once(talking, 'exit');
run('setInterval(() => {}, 1000)').unref();
E
node a.mjs; echo $?

#### shared memory, a lock and a wait
cat > a.js <<'E'
const { Worker, isMainThread, workerData } = require('worker_threads');
if (isMainThread) {
  const state = new Int32Array(new SharedArrayBuffer(16)), parts = new Float64Array(new SharedArrayBuffer(24));
  for (const at of [0, 1, 2]) new Worker(__filename, { workerData: { state, parts, at } });
  Atomics.store(state, 3, 1); Atomics.notify(state, 3);
  for (let done; (done = Atomics.load(state, 2)) < 3; ) Atomics.wait(state, 2, done);
  console.log(state[1], parts, Atomics.wait(state, 2, 3, 1), Atomics.wait(state, 2, 0), Atomics.notify(state, 2));
} else {
  const { state, parts, at } = workerData;
  Atomics.wait(state, 3, 0);
  for (let i = 0; i < 200; i++) {
    while (Atomics.compareExchange(state, 0, 0, 1) !== 0) Atomics.wait(state, 0, 1);
    state[1]++;
    Atomics.store(state, 0, 0); Atomics.notify(state, 0, 1);
  }
  parts[at] = at + 0.5;
  Atomics.add(state, 2, 1); Atomics.notify(state, 2);
}
E
node a.js

#### channels
cat > a.mjs <<'E'
import { Worker, receiveMessageOnPort } from 'node:worker_threads'; import { once } from 'node:events';
const { port1, port2 } = new MessageChannel();
port1.postMessage('early'); port1.postMessage('kept');
console.log(receiveMessageOnPort(port2), receiveMessageOnPort(port1));
try { new Worker('', { eval: true, workerData: port2 }); } catch (e) { console.log(e.code); }
const news = new BroadcastChannel('news'), heard = new Promise((resolve) => { news.onmessage = resolve; });
new Worker(`const { workerData: port } = require('worker_threads');
  port.once('message', (m) => { port.postMessage(m + '!'); const b = new BroadcastChannel('news'); b.postMessage([1]); b.close(); });`,
  { eval: true, workerData: port2, transferList: [port2] });
const seen = [];
port1.on('message', (m) => seen.push(m));
await once(port1, 'close');
console.log(seen, (await heard).data);
news.close();
const local = new MessageChannel();
local.port2.onmessage = ({ type, data }) => { console.log(type, data); local.port2.close(); };
local.port1.on('close', () => console.log('closed')).postMessage(new Map([[1, /a/g]]));
console.log('first');
E
node a.mjs

#### v8 serialize
cat > a.js <<'E'
const v8 = require('v8');
const cycle = { list: [1, -1, 2 ** 31, 0.5, -0, 'é', '茶', 10n ** 25n, -1n, null, undefined, true], 7: new Date(5) };
cycle.self = cycle;
const values = [cycle, Object.assign([1, , 3], { x: 1 }), new Map([[{}, new Set([[1]])]]), /a/giu, Buffer.from('hi'), new Float32Array([1.5]),
  new ArrayBuffer(2), [Object(1), Object('s'), Object(false), Object(2n)], JSON.parse('{"__proto__":1}')];
for (const value of values) console.log(v8.serialize(value).toString('hex'), v8.deserialize(v8.serialize(value)));
const error = v8.deserialize(v8.serialize(new RangeError('far', { cause: 1 })));
console.log(error.name, error.message, error.cause);
for (const bad of [() => v8.serialize(Symbol('s')), () => v8.serialize(new WeakMap()), () => v8.deserialize(v8.serialize(cycle).subarray(0, 20)), () => v8.deserialize(Buffer.from('x'))])
  try { bad(); } catch (e) { console.log(e.message); }
E
node a.js

#### stores follow each kind of callback
cat > a.js <<'E'
const { AsyncLocalStorage, AsyncResource } = require('async_hooks'), http = require('http');
const als = new AsyncLocalStorage(), seen = [], note = (name) => () => { seen.push(`${name}:${als.getStore()}`); };
let open;
const gate = new Promise((resolve) => { open = resolve; });
gate.then(note('outside'));
const bound = als.run('a', () => {
  for (const schedule of [setTimeout, setImmediate, queueMicrotask, process.nextTick]) schedule(note(schedule.name));
  gate.then(note('then'));
  require('fs').stat('.', note('stat'));
  require('child_process').execFile(process.execPath, ['-v'], note('exec'));
  (async () => { await { then(go) { note('thenable')(); go(); } }; for await (const _ of [1]) note('loop')(); })();
  als.exit(note('exit'));
  return AsyncResource.bind(note('bound'));
});
als.run('b', () => { open(); bound(); });
const server = http.createServer((req, res) => { note('handler')(); als.enterWith('request'); res.end(); }).listen(0, async () => {
  for (const store of ['c', 'd']) await als.run(store, () => new Promise((done) => http.get({ host: '127.0.0.1', port: server.address().port }, (res) => { note('response')(); res.resume().on('end', done); })));
  server.close();
});
process.on('exit', () => console.log(seen.filter((line) => !line.startsWith('handler')).sort().join(' ')));
E
node a.js

#### contexts
cat > a.js <<'E'
const vm = require('vm');
const box = vm.createContext({ n: 1, log: console.log });
const run = (code, options) => { try { return vm.runInContext(code, box, options); } catch (e) { return `${e.name} ${e.code} ${e.message} ${e instanceof Error}`; } };
run('var v = n + 1; function f() { return v; } let hidden = 3; loose = 4; n++; Array.prototype.extra = 1');
console.log(Object.keys(box).sort(), box.n, box.f(), run('hidden'), [].extra, run('[]') instanceof Array, Array.isArray(run('[]')));
console.log(run('[typeof process, typeof require, typeof setTimeout, typeof console, this === globalThis, (function () { return this; })() === this].join()'));
console.log(run('missing'), '|', run('"use strict"; other = 1'), '|', run('for (;;) try { for (;;); } catch {}', { timeout: 20 }));
console.log(run('delete loose; "loose" in this'), 'loose' in box, run('new Date(0).toISOString() + (1234.5).toLocaleString("en-US") + /(b)/.test("b") + RegExp.$1'));
const global = run('this');
Object.defineProperty(global, 'lazy', { get: () => 'got', configurable: true });
global.Promise = 'replaced';
console.log(run('lazy + Promise'), typeof Promise, run('new Error("x").stack', { filename: 'in.js', lineOffset: 4 }).split('\n')[1].includes('in.js:5:'));
const script = new vm.Script('count = (globalThis.count ?? 0) + 1; () => [count]');
const [a, b] = [{}, {}].map((sandbox) => vm.createContext(sandbox));
const made = [a, b, a].map((context) => script.runInContext(context));
console.log(a, b, made.map((get) => get()[0]), made[0]() instanceof vm.runInContext('Array', a));
console.log(vm.compileFunction('return a + n + x', ['a'], { parsingContext: box, contextExtensions: [{ x: 10 }] })(100), vm.runInNewContext('Error === outer', { Error, outer: Error }));
const own = {};
vm.runInNewContext('this.Proxy = Proxy; function Map() {} NaN = 1', own);
console.log(Object.keys(own).sort());
E
node a.js

#### import in code without a file
mkdir -p lib/node_modules/dep; echo 'export default "near"' > lib/x.mjs; echo 'export default "far"' > x.mjs; echo 'module.exports = "dep"' > lib/node_modules/dep/index.js
cat > lib/a.js <<'E'
const load = new Function('name', 'return import(name)');
(async () => console.log((await load('./x.mjs')).default, (await load('dep')).default, (await eval('import("./x.mjs")')).default, (await (0, eval)('eval(\'import("./x.mjs")\')')).default))();
E
node lib/a.js

#### brotli
cat > a.mjs <<'E'
import zlib from 'node:zlib'; import { Readable } from 'node:stream'; import { text } from 'node:stream/consumers';
console.log(`${zlib.brotliDecompressSync(Buffer.from('Gx4A+KXQ6PIQSoBJE3Bh6YUXUQA=', 'base64'))}`);
const lines = Array.from({ length: 20000 }, (_, i) => `line ${i}\n`).join('');
const params = { [zlib.constants.BROTLI_PARAM_QUALITY]: 3 };
console.log(await text(Readable.from([lines, lines]).pipe(zlib.createBrotliCompress({ params })).pipe(zlib.createBrotliDecompress())) === lines + lines);
try { zlib.brotliDecompressSync(zlib.brotliCompressSync('some text, some text').subarray(0, 8)); } catch (e) { console.log(e.code); }
E
node a.mjs
