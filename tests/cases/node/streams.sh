#### object pipeline
cat > a.mjs <<'E'
import { Readable, Transform, Writable, PassThrough, pipeline as cb, compose } from 'node:stream';
import { pipeline, finished } from 'node:stream/promises';
import { text, json } from 'node:stream/consumers';
class Lines extends Transform {
  rest = ''; constructor() { super({ readableObjectMode: true }); }
  _transform(c, _, done) { const p = (this.rest + c).split('\n'); this.rest = p.pop(); p.forEach((l) => this.push(l)); done(); }
  _flush(done) { done(null, this.rest); }
}
const got = [];
await pipeline(Readable.from(['a\nb', 'c\nd']), new Lines(), async function* (s) { for await (const l of s) yield l.toUpperCase(); }, new Writable({ objectMode: true, write(x, _, done) { got.push(x); setImmediate(done); } }));
console.log(got, await pipeline([1, 2], async (s) => { let n = 0; for await (const x of s) n += x; return n; }));
console.log(await Readable.from([1, 2, 3, 4]).filter((x) => x % 2 === 0).map(async (x) => x * 10).toArray(), await json(Readable.from(['{"a"', ':1}'])));
const source = Readable.from(['x', 'y']);
await pipeline(source, new Transform({ transform(c, e, done) { done(new Error('bad row')); } }), new PassThrough()).catch((e) => console.log(e.message, source.destroyed));
const p = new PassThrough(); p.end('through'); console.log(await text(p)); await finished(p);
console.log(await text(compose(Readable.from(['q']), async function* (s) { for await (const c of s) yield `${c}!`; })));
cb(Readable.from(['to stdout\n']), process.stdout, (e) => { process.exitCode = e ? 1 : 0; });
E
node a.mjs

#### backpressure
cat > a.js <<'E'
const { Readable, Writable } = require('stream');
const w = new Writable({ highWaterMark: 4, write(c, e, done) { console.log('write', `${c}`, e); setImmediate(done); }, final(done) { console.log('final'); done(); } });
console.log(w.write('ab'), w.write('cd'), w.writableLength);
w.once('drain', () => { console.log('drain'); let n = 0; new Readable({ read() { this.push(n < 3 ? `n${n++}` : null); } }).on('end', () => console.log('end')).pipe(w); });
w.on('finish', () => console.log('finish')).on('close', () => { console.log('close'); w.write('late', (e) => console.log(e.code)); });
E
node a.js

#### web streams and blobs
cat > a.mjs <<'E'
import { Readable } from 'node:stream';
const upper = new TransformStream({ transform(c, out) { out.enqueue(c.toUpperCase()); } });
const rs = new ReadableStream({ start(c) { c.enqueue('a'); c.enqueue('b'); c.close(); } });
await rs.pipeThrough(upper).pipeTo(new WritableStream({ write: (c) => console.log(c), close: () => console.log('closed') }));
const blob = new Blob(['héllo ', new Uint8Array([33])], { type: 'text/plain' });
console.log(blob, await blob.slice(0, 3).text(), await new Response(blob.stream().pipeThrough(new CompressionStream('gzip')).pipeThrough(new DecompressionStream('gzip'))).text());
for await (const c of Readable.fromWeb(blob.stream())) console.log(c.length > 0); 
const res = Response.json({ a: 1 }, { status: 201, headers: { 'X-Id': '7' } });
console.log(res.ok, [...res.headers], await res.clone().text(), await res.json(), res.bodyUsed);
await res.text().catch((e) => console.log(e.message));
const req = new Request('http://example.test/a?b', { method: 'post', body: new URLSearchParams({ q: '茶' }) });
console.log(req.method, req.headers.get('Content-Type'), await req.text(), await (await fetch('data:,hi%20there')).text());
E
node a.mjs | uniq

#### compression
seq 20000 > n.txt; gzip -k n.txt; cat n.txt.gz n.txt.gz > twice.gz
cat > a.js <<'E'
const zlib = require('zlib'), fs = require('fs'), { promisify } = require('util');
const data = fs.readFileSync('n.txt');
console.log(zlib.gunzipSync(fs.readFileSync('twice.gz')).length, zlib.inflateSync(zlib.deflateSync(data, { level: 9 })).equals(data), `${zlib.inflateRawSync(zlib.deflateRawSync(''))}`, `${zlib.unzipSync(zlib.deflateSync('z'))}`, zlib.crc32('hello'));
console.log(zlib.gzipSync('hello').toString('hex'), zlib.deflateSync('aaaaaaaaaaaaaaaaaaaaaaaa').subarray(0, 2));
for (const bad of ['not gzip', zlib.gzipSync(data).subarray(0, 99), '']) try { zlib.gunzipSync(bad); } catch (e) { console.log(e.code, e.errno, e.message); }
promisify(zlib.gzip)(data).then((z) => { fs.writeFileSync('mine.gz', z); let n = 0; require('readline').createInterface(fs.createReadStream('mine.gz').pipe(zlib.createGunzip())).on('line', () => n++).on('close', () => console.log(n)); });
E
node a.js; zcat mine.gz | sha256sum

#### running commands
cat > a.js <<'E'
const { execSync, execFileSync, spawnSync } = require('child_process');
console.log(execSync('printf "b\\na\\n" | sort').toString(), execFileSync('tr', ['a-z', 'A-Z'], { input: 'shout', encoding: 'utf8' }));
execSync('echo "$WHO in $PWD"', { stdio: 'inherit', cwd: '/tmp', env: { ...process.env, WHO: 'child' } });
try { execSync('echo out; echo err >&2; exit 3', { stdio: 'pipe' }); } catch (e) { console.log(e.status, e.signal, `${e.stdout}${e.stderr}`, JSON.stringify(e.message)); }
const { pid, ...r } = spawnSync('bash', ['-c', 'cat; exit 2'], { input: 'in', encoding: 'utf8' }); console.log(r);
const none = spawnSync('no-such-tool', ['x']); console.log(none.status, none.error.code, none.error.message);
const slow = spawnSync('sleep', ['5'], { timeout: 20 }); console.log(slow.status, slow.signal, slow.error.code);
console.log(spawnSync('seq', ['1000000'], { maxBuffer: 100 }).error.code, execSync('cat', { input: Buffer.alloc(300000) }).length, execFileSync(process.execPath, ['-p', '1+1'], { encoding: 'utf8' }));
E
node a.js

#### commands in the background
cat > a.mjs <<'E'
import { exec, execFile, spawn, fork } from 'node:child_process';
import { once } from 'node:events'; import { promisify } from 'node:util'; import fs from 'node:fs';
console.log(await promisify(exec)('echo hi; echo warn >&2'));
await promisify(exec)('exit 4').catch((e) => console.log(e.code, e.killed, e.cmd, e.message));
await promisify(execFile)('nothing-here').catch((e) => console.log(e.code, e.message));
await promisify(exec)('sleep 1', { timeout: 10 }).catch((e) => console.log(e.killed, e.signal));
const a = spawn('sort', ['-rn']), b = spawn('head', ['-2']);
a.stdout.pipe(b.stdin); a.stdin.end('1\n3\n2\n');
for await (const c of b.stdout) process.stdout.write(c);
const s = spawn('sleep', ['9']); s.kill(); console.log(await once(s, 'close'));
console.log((await once(spawn('nope'), 'error'))[0].message);
fs.writeFileSync('w.js', 'process.on("message", (m) => { process.send({ sum: m.a + m.b }); process.disconnect(); });');
const w = fork('w.js'); w.send({ a: 1, b: 2 }); w.on('message', (m) => console.log(m)); console.log(await once(w, 'close'));
E
node a.mjs
