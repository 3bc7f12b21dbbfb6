#### walk a tree
mkdir -p src/a/b docs; echo 12345 > src/a/b/deep.js; echo x > src/top.js; echo '# T' > docs/说明.md; ln -s ../docs src/link
cat > walk.js <<'E'
const fs = require('fs'), path = require('path');
function* walk(d) { for (const e of fs.readdirSync(d, { withFileTypes: true })) { const p = path.join(d, e.name); if (e.isDirectory()) yield* walk(p); else yield [p, e.isSymbolicLink() ? fs.readlinkSync(p) : fs.statSync(p).size]; } }
console.log([...walk('src')], fs.readdirSync('src/a', { recursive: true }), fs.readdirSync('docs', { withFileTypes: true }), fs.realpathSync('src/link'));
console.log(fs.statSync('none', { throwIfNoEntry: false }), fs.existsSync('docs'), fs.lstatSync('src/link').isSymbolicLink(), fs.statSync('docs').mtime instanceof Date);
E
node walk.js

#### copy move and remove
cat > a.mjs <<'E'
import fs, { mkdir, writeFile, cp, rename, rm, readdir, stat, chmod, utimes, mkdtemp, access, copyFile, appendFile, truncate, readFile, opendir } from 'node:fs/promises';
import os from 'node:os';
console.log(await mkdir('a/b/c', { recursive: true }), await mkdir('a/b', { recursive: true }));
await writeFile('a/b/f.txt', 'hello'); await writeFile('a/skip.tmp', ['x', 'y']); await appendFile('a/b/f.txt', ' world');
await cp('a', 'z', { recursive: true, filter: async (s) => !s.endsWith('.tmp') });
await rename('z/b/f.txt', 'z/g.txt'); await chmod('z/g.txt', 0o600); await truncate('z/g.txt', 7); await utimes('z/g.txt', new Date(1e12), 1700000000);
const s = await stat('z/g.txt');
console.log((await readdir('z', { recursive: true })).sort(), (s.mode & 0o777).toString(8), s.mtime, s.size, await readFile('a/skip.tmp', 'latin1'));
for (const f of [() => rm('a'), () => rm('none'), () => access('none'), () => copyFile('z/g.txt', 'a/b/f.txt', fs.constants.COPYFILE_EXCL), () => rename('none', 'x'), () => readdir('z/g.txt'), () => fs.unlink('none'), () => writeFile('no/dir', ''), () => readFile('a'), () => fs.rmdir('a'), () => mkdir('a'), () => stat('none')]) await f().catch((e) => console.log(e.code, e.errno, e.syscall, e.message));
await rm('a', { recursive: true, force: true }); await rm('a', { force: true });
for await (const e of await opendir('z/b')) console.log(e.name);
console.log(/^\/tmp\/job-\w{6}$/.test(await mkdtemp(`${os.tmpdir()}/job-`)));
E
node a.mjs; ls

#### file handles
cat > a.mjs <<'E'
import { open, readFile } from 'node:fs/promises';
const h = await open('f.txt', 'w+');
await h.write('one\ntwo\n'); await h.write(Buffer.from('O'), 0, 1, 0); await h.chmod(0o640); await h.sync();
const { bytesRead, buffer } = await h.read(Buffer.alloc(3), 0, 3, 4);
console.log(bytesRead, `${buffer}`, (await h.stat()).size);
await h.close();
for await (const line of (await open('f.txt')).readLines()) console.log('line', line);
console.log(await readFile(new URL('./f.txt', import.meta.url), { encoding: 'base64' }));
E
node a.mjs; stat -c %a f.txt

#### paths
cat > a.js <<'E'
const path = require('path');
for (const p of ['/a/b/c.tar.gz', 'a//b/../.env', './', '', '/', '..', 'a/b/', '/a', 'x.']) console.log(JSON.stringify([path.normalize(p), path.dirname(p), path.basename(p), path.extname(p), path.parse(p), path.resolve('/r', p)]));
console.log(path.relative('/a/b/c', '/a/d'), path.relative('a', 'a'), path.join('a', '', '../..', 'b/'), path.basename('a/b.js', '.js'), path.format({ dir: 'd', name: 'n', ext: 'txt' }));
console.log(path.win32.join('C:\\a', '..', 'b/c'), path.win32.parse('C:\\d\\f.txt'), path.win32.isAbsolute('C:x'), path.posix.sep);
E
node a.js

#### json lines to csv
printf '{"u":"ann","ms":120}\n{"u":"bob","ms":80}\r\n\nbroken\n{"u":"ann","ms":40}' > log.jsonl
cat > a.js <<'E'
const rl = require('readline').createInterface({ input: process.stdin, crlfDelay: Infinity });
const by = new Map(); let bad = 0;
rl.on('line', (l) => { if (!l) return; try { const r = JSON.parse(l); by.set(r.u, [...(by.get(r.u) ?? []), r.ms]); } catch { bad++; } });
rl.on('close', () => { for (const [u, v] of by) console.log(`${u},${v.length},${(v.reduce((a, b) => a + b) / v.length).toFixed(1)}`); console.log({ bad }); });
E
node a.js < log.jsonl
seq 50000 | node -e '(async () => { let s = 0; for await (const l of readline.createInterface(process.stdin)) s += +l; console.log(s); })()'
echo 'Ann' | node -e 'const rl = require("readline/promises").createInterface({ input: process.stdin, output: process.stdout }); rl.question("Name? ").then((n) => { console.log("hi", n); rl.close(); })'
printf 'a\nb' | node -e 'let s = ""; process.stdin.on("readable", () => { let c; while ((c = process.stdin.read()) !== null) s += c; }).on("end", () => console.log(JSON.stringify(s)))'
yes | node -e 'readline.createInterface(process.stdin).once("line", function (l) { console.log(l); this.close(); })'

#### events of file streams
cat > a.js <<'E'
const fs = require('fs');
const w = fs.createWriteStream('out.txt');
for (const e of ['open', 'ready', 'finish', 'close']) w.on(e, () => console.log('w', e));
w.write('你好, '); w.end('world\n', () => console.log('ended', w.bytesWritten));
w.on('close', () => {
  const r = fs.createReadStream('out.txt', { encoding: 'utf8', highWaterMark: 4, start: 0, end: 9 });
  for (const e of ['open', 'data', 'end', 'close']) r.on(e, (d) => console.log('r', e, typeof d === 'string' ? d : ''));
  r.on('close', () => fs.createReadStream('none').on('error', (e) => { console.log(e.message); fs.createReadStream('out.txt').pipe(process.stdout); }));
});
E
node a.js
