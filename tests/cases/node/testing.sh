#### suites hooks and mocks
mkdir test
cat > test/cart.test.mjs <<'E'
import { describe, it, test, before, after, beforeEach, afterEach, mock } from 'node:test';
import assert from 'node:assert/strict';
describe('cart', () => {
  const log = [];
  before(() => log.push('before')); beforeEach(() => log.push('each')); afterEach(() => log.push('/each'));
  it('starts', () => assert.deepEqual(log, ['before', 'each']));
  describe('inner', () => { it('waits', async () => { await new Promise((r) => setTimeout(r, 2)); assert.equal(log.length, 4); }); it.skip('later'); it.todo('some day'); });
});
test('subtests', async (t) => { await t.test('one', (t, done) => setImmediate(done)); await t.test('two', () => assert.equal(1, 2)); t.diagnostic('note'); });
test('mocks', (t) => {
  const add = mock.fn((a, b) => a + b); add(1, 2);
  assert.deepEqual([add.mock.callCount(), add.mock.calls[0].arguments, add.mock.calls[0].result], [1, [1, 2], 3]);
  t.mock.method(Math, 'random', () => 0.5); assert.equal(Math.random(), 0.5);
  t.mock.timers.enable({ apis: ['setTimeout'] }); let fired = false; setTimeout(() => { fired = true; }, 9999); t.mock.timers.tick(9999); assert.ok(fired);
});
test('slow', { timeout: 5 }, () => new Promise((r) => setTimeout(r, 100)));
E
echo 'require("node:test")("other", () => {});' > util.test.js
node --test > out.txt 2>&1; echo "rc=$?"
grep -E '^ *(ok|not ok|1\.\.|# (Subtest|note|tests|suites|pass|fail|cancelled|skipped|todo))' out.txt
node --test --test-name-pattern=mocks test/ | grep -E '^# (pass|fail|skipped)'
node util.test.js | grep -v duration_ms
node --test --test-reporter=spec util.test.js | sed 's/ (.*ms)//' | grep -v duration_ms

#### what a failure reports
cat > a.test.js <<'E'
const test = require('node:test'), assert = require('node:assert');
test('sum', () => { assert.strictEqual(1 + 1, 3); });
test('throws', () => { throw new TypeError('bad input'); });
E
node --test a.test.js | grep -vE 'duration_ms|node:|a\.test\.js'
echo 'syntax error here' > b.test.js; node --test b.test.js | grep -E '^(not ok|# fail)'
