#### merge configuration files
echo '{"db":{"host":"a","port":1},"features":["x"]}' > base.json; echo '{"db":{"port":5432},"debug":true}' > prod.json
node - base.json prod.json <<'E'
const fs = require('fs');
const merge = (a, b) => { for (const [k, v] of Object.entries(b)) a[k] = v && typeof v === 'object' && !Array.isArray(v) ? merge(a[k] ?? {}, v) : v; return a; };
const out = process.argv.slice(2).map((f) => JSON.parse(fs.readFileSync(f))).reduce(merge, {});
fs.writeFileSync('merged.json', JSON.stringify(out, null, '\t'));
console.log(out);
E
cat merged.json

#### find duplicate files
mkdir -p p/q; echo same > p/a; echo same > p/q/b; echo other > p/c
cat > dup.mjs <<'E'
import { createHash } from 'crypto';
import { createReadStream, promises as fs } from 'fs';
import { join } from 'path';
const groups = {};
for (const name of (await fs.readdir('p', { recursive: true })).sort()) {
  const file = join('p', name);
  if (!(await fs.stat(file)).isFile()) continue;
  const hash = createHash('sha1');
  for await (const chunk of createReadStream(file)) hash.update(chunk);
  (groups[hash.digest('hex').slice(0, 8)] ??= []).push(file);
}
console.log(groups);
E
node dup.mjs

#### monthly sales report
printf 'date,region,amount\n2024-01-31,华东,1200.5\n2024-02-01,华北,98000\n2024-02-29,华东,0.1\n' > sales.csv
cat > report.js <<'E'
const [head, ...rows] = require('fs').readFileSync('sales.csv', 'utf-8').trim().split('\n').map((l) => l.split(','));
const sales = rows.map((r) => Object.fromEntries(head.map((h, i) => [h, r[i]])));
const money = new Intl.NumberFormat('zh-CN', { style: 'currency', currency: 'CNY' });
const months = new Map();
for (const s of sales) { const k = new Date(s.date).toLocaleString('en-US', { month: 'short', year: 'numeric', timeZone: 'UTC' }); months.set(k, (months.get(k) || 0) + +s.amount); }
for (const [k, v] of months) console.log(k.padEnd(10, '.') + money.format(v).padStart(14));
console.table(sales);
E
node report.js

#### sign and check a token
cat > jwt.js <<'E'
const crypto = require('node:crypto');
const part = (o) => Buffer.from(JSON.stringify(o)).toString('base64url');
const body = `${part({ alg: 'HS256', typ: 'JWT' })}.${part({ sub: '用户', exp: Date.UTC(2030, 0, 1) / 1000 })}`;
const token = `${body}.${crypto.createHmac('sha256', crypto.createSecretKey('secret', 'utf8')).update(body).digest('base64url')}`;
const claims = JSON.parse(Buffer.from(token.split('.')[1], 'base64url'));
console.log(token, claims, new Date(claims.exp * 1000));
E
node jwt.js

#### write a png
cat > png.js <<'E'
const zlib = require('zlib'), fs = require('fs');
const chunk = (type, data) => { const b = Buffer.alloc(data.length + 12); b.writeUInt32BE(data.length); b.write(type, 4, 'ascii'); data.copy(b, 8); b.writeUInt32BE(zlib.crc32(b.subarray(4, -4)), b.length - 4); return b; };
const head = Buffer.alloc(13); head.writeUInt32BE(2, 0); head.writeUInt32BE(1, 4); head[8] = 8;
fs.writeFileSync('a.png', Buffer.concat([Buffer.from('89504e470d0a1a0a', 'hex'), chunk('IHDR', head), chunk('IDAT', zlib.deflateSync(Buffer.from([0, 0, 255]), { level: 0 })), chunk('IEND', Buffer.alloc(0))]));
const png = fs.readFileSync('a.png'), view = new DataView(png.buffer, png.byteOffset);
console.log(png.toString('ascii', 1, 4), view.getUint32(16), view.getUint32(20));
E
node png.js; sha256sum a.png

#### rename across a project
mkdir src; printf 'oldName(); // oldNames\r\n' > src/a.js; echo 'none' > src/b.js
node -e '
const fs = require("fs");
let changed = 0;
for (const f of fs.readdirSync("src").filter((f) => f.endsWith(".js"))) {
  const before = fs.readFileSync(`src/${f}`, "utf8"), after = before.replace(/\boldName\b/g, "newName");
  if (after !== before) { fs.copyFileSync(`src/${f}`, `src/${f}.bak`); fs.writeFileSync(`src/${f}.tmp`, after, { mode: 0o600 }); fs.renameSync(`src/${f}.tmp`, `src/${f}`); changed++; }
}
console.log("%d file(s) changed", changed);'
od -c src/a.js | head -2; ls src; stat -c %a src/a.js

#### word frequencies
printf 'The cat. the Dog! 猫 and THE bird’s cat\n' | node -e '
let text = "";
process.stdin.on("data", (d) => text += d).on("end", () => {
  const counts = {};
  for (const w of text.toLowerCase().match(/\p{L}+/gu)) counts[w] = (counts[w] || 0) + 1;
  console.log(Object.entries(counts).sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0])));
});'

#### shortest path and a cache
cat > a.js <<'E'
class LRU { #map = new Map(); static made = 0; constructor(max) { this.max = max; LRU.made++; } set(k, v) { this.#map.delete(k); this.#map.set(k, v); if (this.#map.size > this.max) this.#map.delete(this.#map.keys().next().value); return this; } *[Symbol.iterator]() { yield* this.#map; } }
console.log([...new LRU(2).set('a', 1).set('b', 2).set('c', 3)], new LRU(1), LRU);
const graph = { A: { B: 1, C: 4 }, B: { C: 2 }, C: {}, D: {} }, dist = Object.fromEntries(Object.keys(graph).map((k) => [k, k === 'A' ? 0 : Infinity]));
for (const u in graph) for (const [v, w] of Object.entries(graph[u])) dist[v] = Math.min(dist[v], dist[u] + w);
const depth = (n) => (n === 0 ? 0 : 1 + depth(n - 1));
console.log(dist, depth(8000), Array.from({ length: 5 }, (_, i) => Array.from({ length: 8 }, (_, j) => i * j)));
E
node a.js

#### business days
cat > a.js <<'E'
const pad = (n) => String(n).padStart(2, '0'), ymd = (d) => `${d.getFullYear()}-${pad(d.getMonth() + 1)}-${pad(d.getDate())}`;
function add(start, n) { const d = new Date(start); while (n > 0) { d.setDate(d.getDate() + 1); if (d.getDay() % 6) n--; } return d; }
const due = add('2024-10-25T09:00:00', 5);
console.log(ymd(due), due.toISOString(), (due - new Date(2024, 9, 25)) / 36e5, due.toLocaleDateString('zh-CN', { weekday: 'long' }));
E
TZ=Europe/London node a.js

#### a tool with a shebang in a pipeline
mkdir bin; cat > bin/upper <<'E'
#!/usr/bin/env node
'use strict';
const { Transform } = require('stream');
if (process.stdin.isTTY) process.exit(2);
process.stdin.pipe(new Transform({ transform: (c, _, cb) => cb(null, c.toString().toUpperCase()), flush: (cb) => cb(null, 'END\n') })).pipe(process.stdout);
process.stderr.write('working\n');
E
chmod +x bin/upper; yes line | head -100000 | PATH=$PWD/bin:$PATH upper 2>/dev/null | uniq -c

#### validate records and fail
echo '[{"id":1,"email":"a@b.co"},{"id":"2","email":"nope"}]' > users.json
cat > check.js <<'E'
class Invalid extends Error { constructor(problems) { super(`${problems.length} problem(s)`); this.name = this.constructor.name; this.problems = problems; Error.captureStackTrace(this, Invalid); } }
async function main() {
  const problems = require('./users.json').flatMap((u, i) => [!Number.isInteger(u.id) && { i, field: 'id' }, !/^[^@\s]+@[^@\s]+$/.test(u.email) && { i, field: 'email' }].filter(Boolean));
  if (problems.length) throw new Invalid(problems);
}
main().catch((e) => { console.log(`${e}`, e instanceof Invalid, e.problems, e.stack.split('\n')[1].trim().replace(/:\d+\)/, ')')); process.exitCode = 1; });
E
node check.js || echo "failed with $?"

#### convert a legacy export
printf '\xd0\xd5\xc3\xfb\t\xc4\xea\xc1\xe4\r\n\xd5\xc5\xc8\xfd\t30\r\n' > in.tsv
node --input-type=module <<'E'
import { readFileSync, writeFileSync } from 'fs';
const rows = new TextDecoder('gb18030').decode(readFileSync('in.tsv')).split('\r\n').filter(Boolean).map((l) => l.split('\t'));
writeFileSync('out.csv', '\ufeff' + rows.map((r) => r.map((c) => `"${c}"`).join()).join('\n'));
writeFileSync('out.u16', rows[1][0], 'utf16le');
E
cat out.csv; od -An -tx1 out.u16

#### measure a step
cat > a.js <<'E'
const { performance, PerformanceObserver } = require('perf_hooks');
new PerformanceObserver((list) => console.log(list.getEntries().map((e) => [e.name, e.entryType, e.duration >= 0]))).observe({ entryTypes: ['measure'] });
performance.mark('a'); performance.mark('b'); performance.measure('a to b', 'a', 'b');
console.log(Object.keys(process.memoryUsage()), require('os').cpus().length > 0, typeof process.uptime());
E
node a.js
