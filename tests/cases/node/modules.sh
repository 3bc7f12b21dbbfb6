#### modules that import each other
mkdir -p src node_modules/dual/dist
echo '{"type":"module","name":"app","imports":{"#cfg":"./src/cfg.js"}}' > package.json
echo 'export let count = 0; export const inc = () => count++; export default "cfg";' > src/cfg.js
echo 'export * from "./cfg.js"; export { default as name } from "./cfg.js";' > src/index.js
echo 'exports.legacy = () => "cjs"; exports.n = 1;' > src/old.cjs
echo '{"v":1}' > src/data.json
echo '{"name":"dual","exports":{".":{"import":"./dist/a.mjs","require":"./dist/a.cjs"},"./x/*":"./dist/*.mjs"}}' > node_modules/dual/package.json
echo 'export default "esm build"' > node_modules/dual/dist/a.mjs; echo 'module.exports = "cjs build"' > node_modules/dual/dist/a.cjs
cat > main.js <<'E'
import { count, inc, name } from './src/index.js';
import * as cfg from '#cfg';
import old, { legacy } from './src/old.cjs';
import data from './src/data.json' with { type: 'json' };
import dual from 'dual'; import sub from 'dual/x/a';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import path from 'node:path';
inc();
console.log(count, name, cfg, old, legacy(), data, dual, sub, createRequire(import.meta.url)('dual'));
console.log(import.meta.url, path.dirname(fileURLToPath(import.meta.url)) === import.meta.dirname, typeof require, import.meta.url === `file://${process.argv[1]}`);
for (const s of ['./nope.js', './src/cfg', './src', 'absent', 'dual/dist/a.cjs']) await import(s).catch((e) => console.log(e.code));
console.log((await import('./src/cfg.js')).count, (await import('data:text/javascript,export default 5')).default);
E
node main.js 2>/dev/null
echo 'import { nope } from "./src/cfg.js"' > bad.js; node bad.js 2>&1 | grep -c "does not provide an export named 'nope'"
echo 'require("fs")' > bad.js; node bad.js 2>&1 | grep -o 'require is not defined in ES module scope'

#### cache cycles and folders
mkdir -p lib/util
echo 'exports.early = 1; exports.b = require("./b").seen; exports.late = 2;' > lib/a.js
echo 'exports.seen = Object.keys(require("./a"));' > lib/b.js
echo 'console.log("loading"); module.exports = { main: require.main === module };' > lib/util/index.js
printf '\xef\xbb\xbf{"ok":true}' > lib/conf.json; echo '{oops' > lib/bad.json
cat > main.js <<'E'
console.log(require('./lib/a'), require('./lib/util'), require('./lib/util/'), require('./lib/conf'));
delete require.cache[require.resolve('./lib/util')]; require('./lib/util');
console.log(require.resolve('./lib/a'), module.id, this === exports, require('node:fs') === require('fs'));
for (const id of ['./lib/none', './lib/bad.json']) try { require(id); } catch (e) { console.log(e.message); }
import('./lib/a.js').then((m) => console.log(m.default.late));
return;
E
node main

#### module syntax without a manifest
echo 'import { EOL } from "os"; console.log("detected" + EOL.length, await 1);' > a.js; node a.js 2>/dev/null
echo 'export const x = 1; export default 2;' > lib.mjs; node -e 'const m = require("./lib.mjs"); console.log(m.x, m.default)' 2>/dev/null
echo 'console.log(await Promise.resolve("stdin"))' | node --input-type=module
node -e 'import("node:path").then(({ join }) => console.log(join("a", "b")))'
node -e 'import fs from "fs"; console.log(typeof fs.statSync)' 2>/dev/null
echo 'console.log("before"); await 0; throw new Error("x")' > t.mjs; node t.mjs 2>/dev/null; echo $?
echo 'import "./missing.js"; let x = 1' > c.mjs; node --check c.mjs; echo $?

#### command line
node -p '[1 + 1, "s", { a: [1] }]'; node -p '"text"'; node -pe 'path.basename("/a/b.txt")'; node -p -e '6 * 7'
node -e 'const fs = require("fs"); var path = 1; console.log(path, os.EOL.length, process.argv.length)' -- --flag
echo 'console.log(process.argv.slice(2), process.execArgv)' > a.js; node --no-warnings a.js -x --y=1 'a b'
echo 'console.log(process.argv.slice(2))' | node - one two
echo 'globalThis.pre = "loaded"' > pre.js; node -r ./pre.js -p pre; node --import ./pre.js -p pre; NODE_OPTIONS='--require ./pre.js' node -p pre
printf '# c\nA=1\nexport B="two\\nlines" # x\nC=plain # note\n' > .env; A=outer node --env-file=.env -p '[process.env.A, process.env.B, process.env.C]'
node -e 'process.env.N = 5; console.log(typeof process.env.N, "HOME" in process.env, process.platform); process.chdir("/tmp"); console.log(process.cwd())'
node --version | grep -c '^v20\.'

#### argument parsing
cat > cli.js <<'E'
const { parseArgs } = require('util');
const options = { out: { type: 'string', short: 'o' }, tag: { type: 'string', multiple: true }, verbose: { type: 'boolean', short: 'v', default: false } };
try { console.log(parseArgs({ options, allowPositionals: !process.env.NOPOS })); } catch (e) { console.log(e.code, e.message); }
E
node cli.js -vo f.txt --tag a --tag=b in -- --raw; node cli.js --what; node cli.js -o; node cli.js --verbose=1; node cli.js -o -v; NOPOS=1 node cli.js x

#### evaluating text
cat > a.js <<'E'
const vm = require('vm');
const box = { price: 4, qty: 3 };
vm.createContext(box);
console.log(vm.runInContext('var total = price * qty; qty += 1; total', box), box);
console.log(vm.runInNewContext('typeof process + Math.max(a, 2)', { a: 5 }), new vm.Script('1 + 1').runInThisContext(), new Function('a', 'return a * 2')(4), eval('box.price'));
try { vm.runInNewContext('nope + 1'); } catch (e) { console.log(e.message); }
E
node a.js

#### imports that fail
echo 'throw new Error("at load")' > throws.mjs; echo 'await 0; throw new Error("later")' > later.mjs
echo 'import "./b.mjs"; import "./missing.mjs"; export const a = 1' > a.mjs; echo 'import "./a.mjs"; export const b = 2' > b.mjs
echo 'export const x = ;' > syntax.mjs; echo 'import { no } from "./ok.mjs"' > link.mjs; echo 'export const ok = 1' > ok.mjs
echo 'throw new Error("in cjs")' > bad.cjs; echo 'import "./throws.mjs"' > outer.mjs
echo 'try { require("./syntax.mjs") } catch {} module.exports = require("./ok.mjs").ok' > via.cjs; echo 'import v from "./via.cjs"; export { v }' > mixed.mjs
cat > main.mjs <<'E'
for (const round of [1, 2]) for (const f of ['throws.mjs', 'later.mjs', 'outer.mjs', 'a.mjs', 'b.mjs', 'syntax.mjs', 'link.mjs', 'bad.cjs', 'mixed.mjs']) {
  await import(`./${f}`).then((m) => console.log(f, { ...m }), (e) => console.log(f, e.code ?? e.name));
}
E
node main.mjs 2>/dev/null; echo "rc=$?"
node -e 'try { require("./throws.mjs") } catch (e) { console.log(e.message) }' 2>/dev/null; echo "rc=$?"
echo 'process.on("uncaughtException", (e) => console.log("once", e.message)); throw new Error("main")' > h.mjs; node h.mjs
