// Tests and suites, and the order in which they run. Each finished one becomes a plain result for the reporter.

const { launch } = native;
const process = require("process");
// Taken now, since a test may mock the globals.
const { setTimeout, setImmediate } = require("timers");

const patterns = launch.testPatterns.map(
  (text) => new RegExp(...(/^\/(.*)\/([a-z]*)$/.exec(text)?.slice(1) ?? [text])),
);
/** The suite whose function is running, and the test that is. */
let building;
let running;

const failure = (type, error) => ({ type, error });

/** Calls a test or a hook, which takes a callback if it has a second parameter. */
const invoke = (fn, context) =>
  new Promise((resolve, reject) => {
    if (fn.length < 2) resolve(fn.call(context, context));
    else fn.call(context, context, (error) => (error ? reject(error) : resolve()));
  });

function contextFor(test) {
  const context = {
    name: test.name,
    signal: test.controller.signal,
    test: (...args) => test.add(false, args),
    diagnostic: (message) => void test.diagnostics.push(`${message}`),
    skip: (reason = true) => void Object.assign(test.options, { skip: reason }),
    todo: (reason = true) => void Object.assign(test.options, { todo: reason }),
    plan: (count) => void Object.assign(test.options, { plan: count }),
  };
  for (const name of ["before", "after", "beforeEach", "afterEach"]) context[name] = (hook) => test.addHook(name, hook);
  require.lazy(context, "mock", () => {
    test.mocks = new (require("internal/test/mock").MockTracker)();
    return test.mocks;
  });
  require.lazy(context, "assert", () => {
    const counted = ([name, check]) => [
      name,
      (...args) => {
        test.checks++;
        return check(...args);
      },
    ];
    return Object.fromEntries(Object.entries(require("assert")).map(counted));
  });
  return context;
}

class Test {
  hooks = { before: [], after: [], beforeEach: [], afterEach: [] };
  controller = new AbortController();
  diagnostics = [];
  children = [];
  checks = 0;
  /** Settles when the children so far have run. A suite's wait for `#open`. */
  #queue;
  #open;
  #interrupt;

  constructor(parent, name, options, fn, isSuite) {
    Object.assign(this, { parent, name, options, fn, isSuite });
    this.context = contextFor(this);
    this.#queue = new Promise((resolve) => {
      this.#open = resolve;
    });
    const site = parent && require("internal/stack").originOf(new Error());
    this.location = site && `${site.file.replace("file://", "")}:${site.line}:${site.column}`;
  }

  add(isSuite, args, overrides) {
    const fn = args.find((arg) => typeof arg === "function");
    const options = { ...args.find((arg) => typeof arg === "object"), ...overrides };
    const child = new Test(
      this,
      typeof args[0] === "string" ? args[0] : fn?.name || "<anonymous>",
      options,
      fn,
      isSuite,
    );
    if (launch.testOnly && this === root && !options.only) options.skip = "'only' option not set";
    if (!isSuite && !child.#isWanted()) options.skip ||= "test name does not match pattern";
    if (isSuite && !options.skip) child.#build();
    this.checks++;
    this.children.push(child);
    this.#queue = this.#queue.then(() => child.#run());
    return this.#queue;
  }

  addHook(name, hook) {
    this.hooks[name].push(hook);
  }

  #isWanted() {
    return (
      patterns.length === 0 ||
      patterns.some((pattern) => pattern.test(this.name)) ||
      (this.parent !== root && this.parent.#isWanted())
    );
  }

  #build() {
    const outer = building;
    building = this;
    this.built = (async () => this.fn?.call(this.context, this.context))();
    this.built.catch(() => {});
    building = outer;
  }

  #lineage() {
    return this.parent ? [...this.parent.#lineage(), this.parent] : [];
  }

  async #runHooks(hooks, context) {
    for (const hook of hooks) {
      await invoke(hook, context).catch((error) => {
        this.failure ??= failure("hookFailed", error);
      });
    }
  }

  async #body() {
    this.#open();
    await (this.isSuite ? this.built : this.fn && invoke(this.fn, this.context));
    for (let seen; seen !== this.#queue; await seen) seen = this.#queue;
    const { plan = this.checks } = this.options;
    if (plan !== this.checks) throw `plan expected ${plan} assertions but received ${this.checks}`;
  }

  /** Runs the body until it ends, times out or is interrupted. */
  async #race() {
    const { timeout } = this.options;
    const expire = () => this.interrupt(failure("testTimeoutFailure", `test timed out after ${timeout}ms`));
    const timer = Number.isFinite(timeout) ? setTimeout(expire, timeout) : undefined;
    running = this;
    const outcome = await new Promise((resolve) => {
      this.#interrupt = resolve;
      this.#body().then(resolve, (error) => resolve(failure("testCodeFailure", error)));
    });
    running = this.parent === root ? undefined : this.parent;
    timer?.close();
    this.failure ??= outcome;
  }

  interrupt(reason) {
    this.#interrupt(reason);
  }

  async #run() {
    const started = native.now();
    if (!this.options.skip) {
      await this.parent.#runHooks(this.parent.hooks.before.splice(0), this.parent.context);
      const around = this.isSuite ? [] : this.#lineage();
      if (this.parent.failure?.type === "hookFailed")
        this.failure = failure("cancelledByParent", "test did not finish before its parent and was cancelled");
      else
        await this.#runHooks(
          around.flatMap((outer) => outer.hooks.beforeEach),
          this.context,
        );
      if (!this.failure) await this.#race();
      await this.#runHooks(
        [...around.toReversed().flatMap((outer) => outer.hooks.afterEach), ...this.hooks.after],
        this.context,
      );
    }
    this.controller.abort();
    this.mocks?.reset();
    const failed = this.children.filter((child) => child.failure && !child.options.todo).length;
    if (failed > 0) this.failure ??= failure("subtestsFailed", `${failed} subtest${failed > 1 ? "s" : ""} failed`);
    this.result = require("internal/test/results").summarize(this, native.now() - started);
    if (this.parent === root) report.add(this.result);
  }

  /** Runs the file's tests once it has loaded, and reports when nothing is left to do. */
  static startRoot() {
    setImmediate(() => root.#open());
    const onError = (error) => {
      if (running === undefined) {
        report.add(
          require("internal/test/results").crashed(process.argv[1] ?? "<anonymous>", require("util").inspect(error)),
        );
      } else running.interrupt(failure("uncaughtException", error));
    };
    let finishing = false;
    process.on("uncaughtException", onError).on("beforeExit", async () => {
      if (running !== undefined) {
        setImmediate(() =>
          running.interrupt(
            failure("cancelledByParent", "Promise resolution is still pending but the event loop has already resolved"),
          ),
        );
      } else if (!finishing) {
        finishing = true;
        await root.#runHooks(root.hooks.after, root.context);
        if (root.failure) onError(root.failure.error);
        report.finish();
      }
    });
  }
}

const root = new Test(undefined, "<root>", {}, undefined, true);
const report = require("internal/test/results").openReport();
Test.startRoot();

module.exports = { root, current: () => building ?? running ?? root };
