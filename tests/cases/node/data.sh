#### buffers
cat > a.js <<'E'
const b = Buffer.from('héllo 世界');
console.log(b.length, ['hex', 'base64', 'base64url', 'latin1', 'ascii'].map((e) => b.toString(e)), Buffer.from('hi', 'utf16le'), Buffer.byteLength('世'), JSON.stringify(b.subarray(0, 2)));
console.log(b.indexOf('世'), b.includes(0x6c), b.lastIndexOf('l'), b.toString('utf8', 0, 2), Buffer.from('aGk_Pw', 'base64'), Buffer.from('abz', 'hex'), Buffer.concat([b, b], 3), Buffer.alloc(5, 'ab'), Buffer.alloc(60));
const n = Buffer.alloc(24); n.writeInt16LE(-2, 0); n.writeFloatBE(1.5, 2); n.writeBigUInt64LE(2n ** 60n, 6); n.writeUIntBE(0x010203, 14, 3);
console.log(n, n.readInt16LE(0), n.readFloatBE(2), n.readBigUInt64LE(6), n.readUintBE(14, 3), n.write('世界', 20), Buffer.compare(b, n), b.map((x) => x ^ 1).constructor.name);
const d = new (require('string_decoder').StringDecoder)('utf8'); console.log([d.write(b.subarray(0, 8)), d.write(b.subarray(8)), d.end()]);
const td = new TextDecoder(); console.log(td.decode(b.subarray(0, 8), { stream: true }) + td.decode(b.subarray(8)), new TextEncoder().encode('é'), btoa('hi'), atob('aGk='), new TextDecoder('shift_jis').decode(Uint8Array.of(0x82, 0xa0)), Buffer.from('\ud800'));
E
node a.js

#### digests and keys
echo hello > f.txt
cat > a.js <<'E'
const c = require('crypto'), fs = require('fs');
for (const h of ['md5', 'sha1', 'SHA256', 'sha512', 'sha3-256', 'sha384']) console.log(c.createHash(h).update('你好').digest('base64'), c.createHmac(h, 'k'.repeat(150)).update('m').digest('hex').slice(0, 16));
console.log(c.scryptSync('pw', 'salt', 16, { N: 64, p: 2 }).toString('hex'), c.pbkdf2Sync('pw', 's', 10, 40, 'sha1').toString('hex'), Buffer.from(c.hkdfSync('sha256', 'k', 's', 'i', 40)).toString('hex'), c.hash('sha1', 'x'));
console.log(c.randomInt(5, 6), c.randomBytes(4).length, c.getRandomValues(new Uint32Array(2)).length);
const h = c.createHash('sha256');
fs.createReadStream('f.txt').pipe(h).on('finish', () => { console.log(h.read().toString('hex')); fs.createReadStream('f.txt').pipe(c.createHash('md5').setEncoding('hex')).pipe(process.stdout); });
E
node a.js; echo; sha256sum f.txt

#### ciphers
cat > a.js <<'E'
const c = require('crypto');
const text = 'attack at dawn, 黎明进攻, and then some more text';
for (const [name, k, v] of [['aes-256-cbc', 32, 16], ['aes-128-ecb', 16, 0], ['aes-192-ctr', 24, 16], ['aes-128-cfb', 16, 16], ['aes-128-ofb', 16, 16], ['aes-256-gcm', 32, 12], ['aes-128-gcm', 16, 16]]) {
  const key = Buffer.alloc(k, 7), iv = Buffer.alloc(v, 9), gcm = name.endsWith('gcm');
  const e = c.createCipheriv(name, key, iv); if (gcm) e.setAAD(Buffer.from('header'));
  const out = e.update(text.slice(0, 5), 'utf8', 'base64') + e.update(text.slice(5), 'utf8', 'base64') + e.final('base64');
  const open = (secret) => { const d = c.createDecipheriv(name, secret, iv); if (gcm) d.setAAD(Buffer.from('header')).setAuthTag(e.getAuthTag()); return d.update(out, 'base64', 'utf8') + d.final('utf8'); };
  console.log(name, out, gcm && e.getAuthTag().toString('hex'), open(key) === text);
  try { open(Buffer.alloc(k)); } catch (x) { console.log(x.code, x.message); }
}
try { c.createCipheriv('aes-256-cbc', 'short', Buffer.alloc(16)); } catch (x) { console.log(x.code, x.message); }
E
node a.js

#### web crypto
cat > a.mjs <<'E'
const enc = new TextEncoder(), hex = (b) => Buffer.from(b).toString('hex'), { subtle } = crypto;
console.log(hex(await subtle.digest('SHA-256', enc.encode('abc'))));
const mac = await subtle.importKey('raw', enc.encode('k'), { name: 'HMAC', hash: 'SHA-256' }, false, ['sign', 'verify']);
const sig = await subtle.sign('HMAC', mac, enc.encode('m')); console.log(hex(sig), await subtle.verify('HMAC', mac, sig, enc.encode('x')));
const base = await subtle.importKey('raw', enc.encode('pw'), 'PBKDF2', false, ['deriveKey']);
const key = await subtle.deriveKey({ name: 'PBKDF2', salt: enc.encode('s'), iterations: 5, hash: 'SHA-256' }, base, { name: 'AES-GCM', length: 256 }, true, ['encrypt', 'decrypt']);
const algo = { name: 'AES-GCM', iv: new Uint8Array(12) }, box = await subtle.encrypt(algo, key, enc.encode('secret'));
console.log(hex(box), new TextDecoder().decode(await subtle.decrypt(algo, key, box)));
E
node a.mjs

#### urls and queries
cat > a.js <<'E'
const url = require('url'), qs = require('querystring');
const u = new URL('https://me:p%40ss@例え.jp:8443/a/../b c/?q=1&r=é#h');
console.log(u); u.port = 443; u.pathname = '/x y'; u.searchParams.append('n', "a&b (c)*~"); u.searchParams.sort(); console.log(u.href, JSON.stringify({ u }), URL.canParse('/x'));
console.log(new URLSearchParams({ a: 1, b: [1, 2] }), [...new URLSearchParams('?a=%zz&b&a=2').entries()], url.pathToFileURL('/tmp/a b#1.txt').href, url.fileURLToPath('file:///tmp/%E4%B8%AD'));
console.log(url.parse('http://u:p@Host.com:81/p/a?x=1&x=2#f', true), url.parse('/only/path?q').query, url.format({ protocol: 'https', hostname: 'h', pathname: 'p', query: { a: 'b c' } }), url.resolve('http://h/a/b', '../c'));
console.log(qs.parse('a=1&a=2&b=x+y&c'), qs.stringify({ a: [1, 2], b: '中 文', c: null }));
E
node a.js

#### cloning and newer builtins
cat > a.js <<'E'
const src = { d: new Date(0), m: new Map([[1, { s: new Set([1]) }]]), r: /x/g, b: new Uint8Array([1]), k: new (class K { v = 1; })() }; src.self = src;
const copy = structuredClone(src); copy.m.get(1).s.add(2);
console.log(copy, src.m, copy.self === copy);
console.log([3, 1, 2].toSorted().with(0, 9).findLast((x) => x < 3), 'a-b'.replaceAll('-', '_').at(-1), Object.hasOwn(src, 'd'), [[1, [2]]].flat(Infinity), '2024-03'.replace(/(?<y>\d+)-(?<m>\d+)/, '$<m>/$<y>'), /\p{Script=Han}+/u.exec('a汉字')[0]);
console.log(0.1 + 0.2, 1e21, (1234.5678).toFixed(2), (0.000001234).toPrecision(2), (255).toString(2), (0.5).toString(2), 2n ** 70n, 'é'.normalize('NFD').length, Math.hypot(3, 4), Math.sin(1), Math.exp(1), Math.log10(1000));
E
node a.js

#### old idioms
cat > a.js <<'E'
const rows = ['b1', 'a2', 'b3', 'a4', 'c5', 'a6', 'b7', 'c8', 'a9', 'b0', 'c1', 'a3'];
console.log(`${[...rows].sort((x, y) => (x[0] > y[0] ? 1 : -1))}`, `${rows.toSorted((x, y) => (x[0] < y[0] ? -1 : 1))}`, [3, 1, 2].sort((a, b) => a > b), [2, undefined, 1].sort((a, b) => a - b));
let seed = 1; console.log(`${[1, 2, 3, 4, 5, 6, 7, 8].sort(() => (seed = (seed * 16807) % 2147483647) / 2147483647 - 0.5)}`);
let format = 'yyyy-MM'; if (/(y+)/.test(format)) format = format.replace(RegExp.$1, '2024');
'a=b'.replace(/(\w)=(\w)/, ''); console.log(format, RegExp.$2, RegExp.lastMatch);
console.log(Object.keys(require('fs').statSync('.')), process.mainModule === module);
for (const code of ['let a = 1;\nconst a = 2;', 'const fs = 1; var fs;']) { require('fs').writeFileSync('twice.js', code); try { require('./twice'); } catch (e) { console.log(e.message); } }
E
node a.js
#### long searches and odd lists
cat > a.js <<'JS'
const needle = "needle-needle-needle-needle-needle-(x)";
const big = `${"ab".repeat(3e6)}${needle}cd${needle}`;
console.log(big.indexOf(needle), big.indexOf(needle, 6e6 + 1), big.lastIndexOf(needle), big.includes(`${needle}!`));
console.log(big.split(needle).map((piece) => piece.length), big.split(needle, 1).length);
console.log(big.replace(needle, "[$&$1$$]").slice(-90), big.replaceAll(needle, (_, at) => at).slice(-20));
console.log("a1b".split(1), "null".indexOf(null), "a".split(), "ab".replace({ toString: () => "a" }, "c"));
class List extends Array {}
console.log([1, [2, [3, , [4]]]].flat(Infinity), [1, 2].flatMap((x) => [x, [x]]), List.of(1, [2]).flat());
console.log([1].concat({ a: 1 }, [2], null, { length: 1, 0: 3, [Symbol.isConcatSpreadable]: true }));
console.log([].join.call("abc"), new Proxy([3, 1], {}).sort(), String.raw`a\n${1}`, JSON.stringify({ a: 1, b: 2 }, ["b"]));
JS
node a.js
