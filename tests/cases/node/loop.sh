#### order of callbacks
cat > a.js <<'E'
setTimeout(() => { console.log('timeout'); process.nextTick(() => console.log('tick in timeout')); Promise.resolve().then(() => console.log('promise in timeout')); }, 0);
setTimeout(() => console.log('second timeout'), 0);
Promise.resolve().then(() => console.log('promise')).then(() => console.log('promise 2'));
queueMicrotask(() => console.log('microtask'));
process.nextTick(() => console.log('tick'));
(async () => { console.log('async start'); await null; console.log('after await'); })();
setTimeout(() => require('fs').readFile(__filename, () => {
  setTimeout(() => console.log('timeout after io'), 0);
  setImmediate(() => console.log('immediate after io'));
}), 20);
console.log('sync');
E
node a.js
printf 'process.nextTick(() => console.log("tick"));\nPromise.resolve().then(() => console.log("promise"));\n' > b.mjs; node b.mjs

#### debounce interval and unref
cat > a.js <<'E'
const debounce = (fn, ms) => { let t; return (...a) => { clearTimeout(t); t = setTimeout(fn, ms, ...a); }; };
const save = debounce((v) => console.log('saved', v), 10);
save(1); save(2); save(3);
let n = 0;
const id = setInterval(() => { if (++n === 3) { clearInterval(id); console.log('three ticks'); } }, 15);
clearTimeout(+setTimeout(() => console.log('never'), 1));
clearImmediate(setImmediate(() => console.log('never')));
console.log(setTimeout(() => console.log('never'), 60000).unref().hasRef());
E
node a.js

#### pool with retry and timeout
cat > a.mjs <<'E'
import { setTimeout as sleep, setInterval as every } from 'node:timers/promises';
async function pool(items, limit, fn) {
  const out = []; let i = 0;
  await Promise.all(Array.from({ length: limit }, async () => { while (i < items.length) { const k = i++; out[k] = await fn(items[k]); } }));
  return out;
}
console.log(await pool([3, 1, 2], 2, (n) => sleep(n * 3, n * n)));
console.log(await Promise.race([sleep(80, 'slow'), sleep(1, 'fast')]));
console.log((await Promise.allSettled([1, Promise.reject('no')])));
await Promise.any([Promise.reject(1)]).catch((e) => console.log(e.name, e.message, e.errors));
const ac = new AbortController();
ac.signal.addEventListener('abort', (e) => console.log(e.type, ac.signal.reason.name, ac.signal));
setTimeout(() => ac.abort(), 1);
await sleep(5000, null, { signal: ac.signal }).catch((e) => console.log(e.name, e.code, e.message));
await sleep(5000, null, { signal: AbortSignal.timeout(1) }).catch((e) => console.log(e.cause.name, e.cause.message));
let n = 0; for await (const _ of every(1)) if (++n === 3) break;
console.log(n, typeof performance.now(), process.hrtime().length, typeof process.hrtime.bigint());
E
node a.mjs

#### emitters
cat > a.js <<'E'
const EventEmitter = require('events'); const util = require('util');
function Legacy() { EventEmitter.call(this); } util.inherits(Legacy, EventEmitter);
const e = new Legacy();
const h = (x) => console.log('on', x);
e.on('a', h).once('a', (x) => console.log('once', x)).prependListener('a', () => console.log('first'));
console.log(e.emit('a', 1), e.listenerCount('a'), e.emit('b'), e.eventNames());
e.off('a', h).emit('a', 2); e.removeAllListeners(); console.log(e.listeners('a'));
try { e.emit('error', 'oops'); } catch (x) { console.log(x.code, x.message); }
const t = new EventTarget(); t.addEventListener('hi', (ev) => console.log(ev.detail), { once: true });
t.dispatchEvent(new CustomEvent('hi', { detail: { n: 1 } })); t.dispatchEvent(new CustomEvent('hi'));
(async () => { setImmediate(() => { e.emit('x', 1); e.emit('x', 2, 3); }); for await (const args of EventEmitter.on(e, 'x')) { console.log(args); if (args.length > 1) break; } })();
E
node a.js

#### promisify and callbackify
cat > a.js <<'E'
const util = require('util'), fs = require('fs');
(async () => {
  await util.promisify(fs.writeFile)('f', 'abc');
  const fd = await util.promisify(fs.open)('f', 'r');
  console.log(await util.promisify(fs.read)(fd, Buffer.alloc(2), 0, 2, 1));
  console.log(await util.promisify(setTimeout)(1, 'v'));
  await util.promisify((cb) => cb(new Error('no')))().catch((e) => console.log(e.message));
  util.callbackify(async (x) => x * 2)(4, (e, v) => console.log(e, v));
  console.log(util.types.isPromise(Promise.resolve()), util.types.isAsyncFunction(async () => {}), util.types.isDate({}), util.isDeepStrictEqual([{}], [{}]));
})();
E
node a.js
