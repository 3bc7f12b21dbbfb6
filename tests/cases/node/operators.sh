#### each operator on each pair of edge values
cat > a.js <<'E'
const object = {}, values = [0, -0, 1, -1, 2, 31, 32, -7, 65536, 2 ** 31 - 1, -(2 ** 31), 2 ** 31, 2 ** 53, 0.5, -1.5, NaN, Infinity,
  '', '1', 'a', 'a'.repeat(2).slice(1), 'b', '茶', 'x'.repeat(600) + 'y'.repeat(600), true, false, null, undefined, object, [], 1n, 2n ** 70n, Symbol.iterator];
const show = (work) => { try { const v = work(); return Object.is(v, -0) ? '-0' : typeof v + String(v); } catch (e) { return e.name; } };
const digest = (rows) => require('crypto').createHash('md5').update(rows.join()).digest('hex').slice(0, 8);
for (const op of '+ - * / % & | ^ << >> >>> < <= > >= == != === !== && ??'.split(' ')) {
  const forms = [`return a ${op} b`, `if (a ${op} b) return 1; return 2`].map((body) => new Function('a', 'b', body));
  console.log(op, digest(forms.flatMap((f) => values.flatMap((a) => values.map((b) => show(() => f(a, b)))))));
}
for (const body of ['return !a', 'return [a++, a]', 'return [a--, a]', 'return ++a', 'return --a', 'var b = a; b++; return b', 'return a === null', 'return a === undefined', 'return a?.length', 'var n = 0; do n++; while (a && n < 3); return n'])
  console.log(body, digest(values.map((a) => show(() => new Function('a', body)(a)))));
for (const Type of [Array, Uint8Array, Uint8ClampedArray, Int16Array, Int32Array, Uint32Array, Float64Array]) {
  const list = new Type(2);
  console.log(Type.name, digest([0, 1, 2, -1].flatMap((at) => values.map((v) => show(() => { list[at] = v; return list[at]; })))));
}
E
node a.js

#### properties that take more than a look
cat > a.js <<'E'
'use strict';
const attempt = (work) => { try { return work(); } catch (e) { return e.name; } };
let deep = { found: 'far' };
for (let i = 0; i < 6; i++) deep = Object.create(deep);
const wide = Object.fromEntries(Array.from({ length: 500 }, (_, i) => [`k${i}`, i]));
console.log(deep.found, deep.absent, new Function('o', `return ${Object.keys(wide).map((k) => `o.${k}`).join('+')}`)(wide));
const heir = Object.create(new Proxy({}, { get: (_, key) => key })), own = { get x() { return 1; }, set x(v) { this.y = v; } };
own.x = 2;
console.log(heir.any, own.x, own.y, 'abc'.length, 'abc'.missing, new String('ab').length, new Uint8Array(1).NaN);
const frozen = Object.freeze([1]), list = [1, 2, 3], self = { me: null };
list.length = 1; self.me = self; self.me = 0;
console.log(attempt(() => { frozen[0] = 2; }), attempt(() => { Object.freeze({ a: 1 }).a = 2; }), list, self);
const below = Object.create(Object.create(own)), trapped = Object.create(new Proxy({}, { set: () => true }));
below.x = 3; trapped.a = 1;
console.log({ ...below }, { ...trapped }, { a: 1, b: 2, a: 3 }, attempt(() => { Object.create(Object.freeze({ a: 1 })).a = 2; }), attempt(() => { Object.preventExtensions({}).a = 1; }));
const bytes = new Uint8Array(4);
structuredClone(bytes.buffer, { transfer: [bytes.buffer] });
bytes[0] = 1;
console.log(bytes[0], attempt(() => early), attempt(() => { early = 1; }), JSON.parse('[-0,1e400,0.1,123456789012345678901,5e-324,1E2]'));
let early;
E
node a.js

#### a search finds each place where a pattern can begin
node <<'JS'
let state = 1;
const pick = (items) => items[((state = (Math.imul(state, 1103515245) + 12345) >>> 0) >>> 8) % items.length];
const ATOMS = String.raw`a b K é ÿ 字 😀 @ \x60 \n \d \w \W \s \S . [a-c] [^a] [?-\x80] [é-字] []`.split(" ");
const MARKS = String.raw`^ ^ $ \b \B (?=a) (?!b) (?<=a)`.split(" ");
const piece = (depth) => pick([0, 1, 2, 3]) === 0 ? pick(MARKS)
  : (depth && pick([0, 1, 2]) === 0 ? `${pick(["(", "(?:"])}${pattern(depth - 1)})` : pick(ATOMS)) + pick(["", "", "", "?", "*", "+", "*?", "{2}", "{0,2}", "{1,3}"]);
const sequence = (depth) => Array.from({ length: pick([1, 2, 2, 3]) }, () => piece(depth)).join("");
const pattern = (depth) => Array.from({ length: pick([1, 1, 2]) }, () => sequence(depth)).join("|");
const LATIN = [..."aabbckK1 \n\xa0éÿ@`?\x7f\x80"], WIDE = [...LATIN, ..."字😀\u212a\u2003"];
// A sticky pattern does not search, so trying it at each place says what a search must find.
const wrong = [];
let matches = 0;
for (let round = 0; round < 1500; round++) {
  const source = pattern(1), flags = pick(["", "", "i", "m", "u", "iu", "s"]), letters = pick([LATIN, WIDE]);
  const text = Array.from({ length: pick([0, 1, 6, 12]) }, () => pick(letters));
  const [searching, sticky] = ["g", "y"].map((flag) => new RegExp(source, flags + flag));
  const subject = text.join(""), places = flags.includes("u") ? text : subject.split("");
  const from = pick([0, 0, 1]) ? (places[0]?.length ?? 0) : 0;
  let expected = null;
  for (let index = from ? 1 : 0, at = from; !expected && index <= places.length; at += places[index++]?.length) {
    sticky.lastIndex = at;
    expected = sticky.exec(subject);
  }
  searching.lastIndex = from;
  const found = searching.exec(subject), show = (match) => JSON.stringify([match?.index, match]);
  // V8 can find an empty match inside a surrogate pair.
  if (show(found) !== show(expected) && !(flags.includes("u") && /^[\udc00-\udfff]/.test(subject.slice(found?.index)))) wrong.push([searching, subject]);
  matches += Boolean(expected);
}
console.log(wrong, matches > 500 && matches < 1400);
console.log("#!a\n#!b".replace(/^#!/g, "//"), "#!a\n#!b".replace(/^#!/gm, "//"), " a ".replace(/^\s+|\s+$/g, "_"), /k/iu.test("-\u212a"));
JS

#### small functions call, return and throw through each other
node <<'JS'
const depth = (n) => (n ? 1 + depth(n - 1) : 0), last = (n, sum) => (n ? last(n - 1, sum + n) : sum);
const leaf = (n) => (n ? leaf(n - 1) : [n]), rebuilt = (n) => (n ? `${rebuilt(n - 1)}.`.slice(-3) : "");
console.log(depth(3), depth(4000), last(4000, 0), leaf(3000), rebuilt(3000));
function thrower(n) { if (!n) null.x; return 1 + thrower(n - 1); }
function middle(n) { return thrower(n) + 1; }
function catcher(n) { try { return middle(n); } catch (error) { return error; } }
console.log(catcher(2).stack.match(/(?<=at )\w+/g).slice(0, 5), catcher(3000).name, depth(10));
const same = (value) => value, second = (a, b) => b, nothing = () => {}, swap = (a, b) => { a = b; return a; };
console.log(same(same)(same) === same, second({}, { b: 1 }), second(1), second(1, 2, 3, 4, 5), nothing({}), swap([1], [2]));
console.log(((f) => f)(7), (function () { return arguments.length; })(1, 2), (function (a) { a = 5; return arguments[0]; })(1));
function locals(n) { let a, b = n, c; if (n) { a = locals(n - 1); c = b; } return (a ?? 0) + (c ?? 100); }
class Box { constructor(n) { this.n = n; } get() { return this.n; } twice() { return this.get() + this.get(); } self() { return this; } }
function sloppy() { return this; }
function strict() { "use strict"; return this; }
Object.assign(Number.prototype, { sloppy, strict });
console.log(locals(5), new Box(4).twice(), new Box(1).self(), sloppy() === globalThis, strict(), (1).sloppy(), (1).strict());
try { const made = Box; made(1); } catch (error) { console.log(error.name); }
function* counted() { yield depth(2); try { yield middle(1); } catch { yield leaf(1); } }
console.log([...counted()], [3, 1, 2].map((n) => last(n, 0)).sort((a, b) => same(a) - same(b)));
let overflows = 0;
function endless() { try { endless(); } catch { if (overflows++ < 3) endless(); } }
endless();
try { require("vm").runInNewContext("function f(n) { return n ? f(n - 1) + f(n - 1) : 1 } f(60)", {}, { timeout: 20 }); } catch (error) { console.log(error.code); }
console.log(overflows > 3, depth(4000), require("vm").runInNewContext("(n) => { const f = () => Array; return f(); }")() === Array);
JS

#### the length of a typed array follows its getter
node <<'JS'
const length = (array) => array.length;
class Padded extends Uint8Array { get length() { return super.length + 1; } }
class Plain extends Uint16Array {}
const own = Object.defineProperty(new Uint8Array(2), "length", { value: 9 });
const bytes = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(Uint8Array.prototype), "byteLength");
const other = Object.defineProperty(new Uint32Array(2), "length", bytes);
const orphan = Object.setPrototypeOf(new Uint8Array(2), null);
const proxied = Object.setPrototypeOf(new Uint8Array(2), new Proxy(Uint8Array.prototype, { get: () => 7 }));
const buffer = new ArrayBuffer(4, { maxByteLength: 8 }), tracking = new Uint8Array(buffer), fixed = new Uint8Array(buffer, 0, 4);
console.log([new Float64Array(3), Buffer.from("abcd"), new Padded(1), new Plain(5), own, other, orphan, proxied].map(length));
for (const size of [8, 2]) buffer.resize(size), console.log(length(tracking), length(fixed));
JS

#### fractions are true, and zeros and NaN are not
node -p '[0.5, -1e-320, Infinity, -0, 0.5 - 0.5, NaN].map((n) => `${n ? 1 : 0}${+!n}${n || "-"}`).join()'
