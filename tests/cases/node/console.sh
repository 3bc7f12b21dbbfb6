#### nested objects and arrays
cat > a.js <<'E'
const order = { id: 7, customer: { name: '张三', address: { city: 'Hangzhou', geo: { lat: 30.2 } } }, items: [{ sku: 'A-1', qty: 2 }, { sku: 'B-2', qty: 1, tags: ['x', 'y'] }], note: null, 'content-type': "it's", when: new Date(0) };
console.log(order);
console.dir(order, { depth: null });
console.log([1, 2, 3], [[1, [2, [3, [4]]]]], {}, [], [undefined, null], [, 1, , , 2]);
console.log(Array.from({ length: 120 }, (_, i) => i * 3));
console.log('the quick brown fox jumps over the lazy dog and keeps running far away'.split(' '));
console.log(Array.from({ length: 8 }, (_, i) => ({ i, square: i * i })));
console.log(['苹果', '香蕉', '橙子', '西瓜', '葡萄', '哈密瓜', '桃', '李子']);
console.log({ text: 'line one\nline two', long: 'x'.repeat(70) + '\n' + 'y'.repeat(30), n: -0, big: 10n ** 20n, s: Symbol('k'), [Symbol('p')]: 1 });
E
node a.js

#### classes collections and functions
cat > a.js <<'E'
class Point { #hidden = 1; constructor(x, y) { this.x = x; this.y = y; } get norm() { return 1; } }
class Point3 extends Point {}
class Stack extends Array {}
console.log(new Point(1, 2), Point, Point3, new Point3(), Stack.from([1]), function named() {}, () => {}, async function go() {}, function* gen() {}, Math.max);
console.log(new Map([['a', { n: 1 }], [{ k: 1 }, [2]]]), new Set([1, 'a']), new Map(), new WeakMap());
const m = new Map([['a', 1], ['b', 2]]);
const keys = m.keys();
console.log(keys, [...keys], m.entries(), new Set([1]).values());
console.log(Object.create(null), Object.assign(Object.create(null), { a: 1 }), { get a() { return 1; }, set b(v) {} });
console.log(new Uint8Array([1, 2, 3]), new Float64Array(2), new ArrayBuffer(3), Buffer.from('héllo'), new DataView(new ArrayBuffer(1)));
console.log(Promise.resolve(4), new Promise(() => {}), /a+/gi, new Number(3), new String('s'), new Date(NaN), (function* () {})(), [][Symbol.iterator]());
const loop = { name: 'a', list: [] }; loop.self = loop; loop.list.push(loop);
console.log(loop, 'abc'.match(/(?<x>b)/), (function () { return arguments; })(1, 2), new Proxy({ a: 1 }, {}));
console.log(new (require('events'))(), Object.assign(() => {}, { a: 1 }), JSON, Math.PI);
E
node a.js

#### format directives and inspect options
cat > a.js <<'E'
const util = require('util');
console.log('%s has %d items (%i%%) at %f: %j %o', 'cart', '3', 45.9, '1.50', { a: 1 }, 'x', 'extra', { b: 2 });
console.log('%s %s %s %s', { a: { b: 1 } }, [1, [2]], new (class A { toString() { return 'mine'; } })(), 5n);
console.log('100%', 5, '%c', 'x'); console.log('%s and %s', 'one');
const v = { b: [1, 2, { c: 'x' }], a: true, d: { e: { f: { g: 1 } } } };
for (const o of [{ depth: 0 }, { compact: false }, { sorted: true, depth: 5 }, { breakLength: 20 }, { breakLength: Infinity, depth: null }, { colors: true }, { compact: true }, { maxArrayLength: 1 }]) console.log(util.inspect(v, o));
console.log(util.inspect(1234567.5, { numericSeparator: true }), util.inspect('abcdef', { maxStringLength: 2 }), util.inspect([1], { showHidden: true }));
class Money { [util.inspect.custom]() { return 'Money<5>'; } }
console.log({ price: new Money() }, util.stripVTControlCharacters('\x1b[31mred\x1b[0m'), util.styleText('bold', 'b'));
E
node a.js

#### tables groups and counters
cat > a.js <<'E'
console.table([{ name: 'Ann', age: 31 }, { name: '李雷', city: '北京', tags: ['a'] }]);
console.table({ apples: { qty: 3 }, pears: { qty: 0, note: null } });
console.table([[1, 2], [3]]); console.table(['a', 1]); console.table([{ a: 1, b: 2 }], ['b']);
console.table(new Map([['k', 1]])); console.table([]);
console.group('Report'); console.log('a\nb'); console.group(); console.log({ x: 1 }); console.groupEnd(); console.groupEnd();
console.count(); console.count('x'); console.count(); console.countReset(); console.count();
console.assert(1 === 2, 'only on %s', 'stderr');
E
node a.js 2>&1

#### errors as values
cat > a.js <<'E'
Error.stackTraceLimit = 0;
class ValidationError extends Error { constructor(m, field) { super(m); this.name = 'ValidationError'; this.field = field; } }
class NotFound extends Error {}
console.log(new Error('plain'), new ValidationError('bad', 'email'), new NotFound('gone'));
console.log(new Error('outer', { cause: new TypeError('inner') }));
console.log({ error: new RangeError('r') }, new AggregateError([new Error('a')], 'all'));
console.log(String(new ValidationError('bad')), JSON.stringify(new ValidationError('bad', 'f')), Object.keys(new Error('x')));
require('fs').readFile('missing.txt', (e) => console.log(e));
E
node a.js

#### capturing output
cat > a.js <<'E'
const lines = [];
const write = process.stdout.write.bind(process.stdout);
process.stdout.write = (s) => lines.push(s) > 0;
console.log('hidden', 1);
process.stdout.write = write;
const { Console } = require('console');
const fs = require('fs');
const out = fs.createWriteStream('log.txt');
new Console(out).log('to file', { a: 1 });
out.end(() => console.log(lines, fs.readFileSync('log.txt', 'utf8'), process.stdout.isTTY));
process.stdout.write(Buffer.from('bytes\n'));
process.stdout.write('68690a', 'hex', () => console.log('flushed'));
E
node a.js
