#### messages of the language
cat > a.js <<'E'
const show = (f) => { try { f(); console.log('ok'); } catch (e) { console.log(`${e.name}: ${e.message}`); } };
const kind = (f) => { try { f(); console.log('ok'); } catch (e) { console.log(e.name); } };
const user = { tags: null, greet: 1, api: {} };
show(() => user.profile.name);
show(() => user.tags[0]);
show(() => { user.profile.age = 3; });
show(() => user.greet());
show(() => console.log(user.api.fetchAll(1, String(2))));
show(() => missing + 1);
show(() => { const c = 1; c = 2; });
show(() => { x; let x; });
show(() => { for (const t of user) t; });
show(() => { const { a } = user.nothing; });
show(() => new Array(-1));
show(() => [].reduce((a, b) => a + b));
show(() => new Date('nope').toISOString());
show(() => 1n + 1);
show(() => 1n / 0n);
kind(() => BigInt(1.5));
kind(() => BigInt('x'));
show(() => JSON.stringify({ n: 1n }));
show(() => decodeURIComponent('%E4%'));
show(() => { 'use strict'; Object.freeze(user).greet = 2; });
kind(() => { 'use strict'; user.extra = 2; });
kind(() => { 'use strict'; delete user.greet; });
kind(() => { 'use strict'; Object.freeze([1]).push(2); });
show(() => { class A {} A(); });
show(() => new user.greet());
show(() => Object.keys(null));
kind(() => 'a'.repeat(-1));
show(() => (1).toFixed(101));
kind(() => new RegExp('('));
kind(() => new RegExp('[a'));
kind(() => new RegExp('*'));
show(() => `${Symbol()}`);
kind(() => 'a' in 'b');
show(() => structuredClone(() => 1));
kind(() => atob('*'));
show(function f() { f(); });
E
node a.js

#### bad json
cat > a.js <<'E'
for (const text of ['', '{', '{bad json}', "{'a':1}", '{"a":1,}', '[1,2,]', '{"a" 1}', '{"a":1,"b" 2}', '{"a":1 "b":2}', '[1 2]', 'nul', 'not json', 'undefined', '<html><body>Bad gateway</body></html>', '{"a":tru}', '{"name": "x", "age": , "city": "somewhere far"}', '"abc', '"a\nb"', '"\\q"', '01', '-', '1.', '1e', '{} x', '{"a":[1,2', '{"list": [1, 2, 3, 4, 5, oops]}', '\ufeff{}']) {
  try { JSON.parse(text); } catch (e) { console.log(e.name, e.message); }
}
const a = { child: { list: [] } }; a.child.list.push(a);
const b = {}; b.self = b;
for (const v of [a, b]) try { JSON.stringify(v); } catch (e) { console.log(e.message); }
E
node a.js

#### where an uncaught error points
mkdir lib
cat > lib/calc.js <<'E'
exports.divide = function divide(a, b) {
  if (b === 0) throw new RangeError('division by zero in report');
  return a / b;
};
E
printf 'const { divide } = require("./lib/calc");\n\ndivide(1, 0);\n' > main.js
node main.js 2> err.txt; echo "rc=$?"
head -2 err.txt; grep '^RangeError' err.txt; grep -oE '(calc|main)\.js:[0-9]*' err.txt
printf 'let ok = 1;\nlet broken = (1 + ;\n' > bad.js
node bad.js 2> err.txt; echo "rc=$?"; head -2 err.txt; grep '^SyntaxError' err.txt
node nowhere.js 2>&1 | grep -E '^Error|code:'
node -e 'null.x' 2>&1 | grep TypeError
node -e 'function f( {' 2>&1 | grep -o ^SyntaxError
node -e 'throw "text"' 2>/dev/null; echo "rc=$?"

#### handlers of last resort
cat > a.js <<'E'
process.on('uncaughtException', (e, origin) => console.log('caught', e.message, origin));
process.on('unhandledRejection', (r) => console.log('rejected', r));
process.on('beforeExit', (c) => console.log('beforeExit', c));
process.on('exit', (c) => { console.log('exit', c); process.exitCode = 4; });
setTimeout(() => { throw new Error('timer'); }, 5);
setTimeout(() => console.log('still running'), 20);
Promise.reject(42);
const late = Promise.reject(new Error('late')); queueMicrotask(() => late.catch(() => console.log('handled in time')));
throw new Error('main');
E
node a.js; echo "rc=$?"

#### ways to end
node -e 'try { process.exit(3) } finally { console.log("never") }'; echo $?
node -e 'new Promise(() => process.exit(4)); console.log("never")'; echo $?
node -e '(async () => { await 1; try { process.exit(5) } catch { console.log("never") } })(); setTimeout(() => console.log("never"))'; echo $?
node -e 'Promise.reject(new Error("x")); setTimeout(() => console.log("never"), 5)' 2>/dev/null; echo $?
node -e 'process.on("exit", c => console.log("exit", c)); throw 1' 2>/dev/null; echo $?
node --input-type=module -e 'await new Promise(() => {})' 2>/dev/null; echo $?
node --input-type=module -e 'await Promise.reject(new Error("x"))' 2>/dev/null; echo $?
node --unhandled-rejections=warn -e 'Promise.reject(1)' 2>/dev/null; echo $?
node -e 'new (require("events"))().emit("error", new Error("x"))' 2>/dev/null; echo $?
node -e 'process.exit(256 + 7)'; echo $?
node --no-such-flag 2>/dev/null; echo $?
node -e 'process.on("SIGTERM", (s) => { console.log(s); process.exit(2) }); setInterval(() => {}, 1e3); process.kill(process.pid)'; echo $?

#### wrong arguments
cat > a.js <<'E'
const fs = require('fs'), path = require('path'), crypto = require('crypto');
for (const f of [() => fs.readFileSync(undefined), () => fs.writeFileSync('x', { a: 1 }), () => fs.writeFileSync('x', 5), () => path.join('a', 1), () => path.resolve(undefined), () => Buffer.from(1), () => Buffer.alloc(-1), () => Buffer.from('a', 'nope'), () => Buffer.alloc(2).readUInt32BE(0), () => Buffer.alloc(4).readUInt16BE(3), () => Buffer.alloc(1).writeUInt8(256), () => setTimeout('x'), () => crypto.createHash('nope'), () => crypto.createHash('md5').update(5), () => new URL('nope'), () => new TextDecoder('nope'), () => require('node:nope')]) {
  try { f(); } catch (e) { console.log(e.name, e.code, e.message); }
}
E
node a.js

#### assertion messages
cat > a.js <<'E'
const assert = require('assert');
const checks = [
  () => assert.strictEqual(1, 2), () => assert.strictEqual('hello world', 'hello there'), () => assert.strictEqual(0.1 + 0.2, 0.3), () => assert.equal(1, '2'),
  () => assert.deepStrictEqual({ a: 1, b: [1, 2] }, { a: 1, b: [1, 3] }), () => assert.deepStrictEqual([1, 2, 3], [1, 2]), () => assert.deepStrictEqual({ a: 1 }, { a: '1' }),
  () => assert.deepEqual({ a: 1 }, { a: 2 }), () => assert.strictEqual({}, {}), () => assert.notStrictEqual(1, 1), () => assert.notDeepStrictEqual([1], [1]),
  () => {
    assert.ok([].length > 0);
  }, () => assert(false, 'custom'), () => assert.fail(), () => assert.match('abc', /x/), () => assert.ifError(new Error('e')),
  () => assert.throws(() => {}), () => assert.throws(() => { throw new Error('a'); }, TypeError), () => assert.throws(() => { throw new Error('a'); }, /b/),
  () => assert.throws(() => { throw new Error('a'); }, { message: 'b' }), () => assert.doesNotThrow(() => { throw new Error('a'); }),
  () => assert.deepStrictEqual(new Set([{ a: 1 }, 2]), new Set([2, { a: 1 }])), () => assert.deepStrictEqual(new Map([[1, new Date(0)]]), new Map([[1, new Date(1)]])),
  () => assert.deepEqual([1, null], ['1', undefined]), () => assert.rejects(async () => {}),
];
(async () => { for (const check of checks) try { await check(); console.log('passes'); } catch (e) { console.log(e.name, e.code, e.operator, e.generatedMessage, JSON.stringify(e.message)); } })();
E
node a.js
