// `node:test`: the functions that test files call.

const { current, root } = require("internal/test/tree");

/** Makes `test` or `describe`, with their `skip`, `todo` and `only` forms. */
function declarer(isSuite) {
  const declare =
    (overrides) =>
    (...args) =>
      current().add(isSuite, args, overrides);
  return Object.assign(declare({}), {
    skip: declare({ skip: true }),
    todo: declare({ todo: true }),
    only: declare({ only: true }),
  });
}

const test = declarer(false);
const suite = declarer(true);

Object.assign(test, { test, it: test, describe: suite, suite });
for (const name of ["before", "after", "beforeEach", "afterEach"]) test[name] = (hook) => current().addHook(name, hook);
require.lazy(test, "mock", () => root.context.mock);

module.exports = require("internal/errors").addUnavailable(test, "test", "run");
