// `util.inspect`: decides what each value shows. `internal/inspect_layout` arranges the pieces in lines.

const { arrange } = require("internal/inspect_layout");
const { describeKind } = require("internal/inspect_kinds");
const { formatPrimitive, quote, STYLES, COLORS, paint } = require("internal/inspect_primitives");

const custom = Symbol.for("nodejs.util.inspect.custom");

const defaultOptions = {
  showHidden: false,
  depth: 2,
  colors: false,
  customInspect: true,
  showProxy: false,
  maxArrayLength: 100,
  maxStringLength: 10_000,
  breakLength: 80,
  compact: 3,
  sorted: false,
  getters: false,
  numericSeparator: false,
};

const MOST_TEXT = 2 ** 27;

const plain = (text) => text;

const isBuiltinName = (name) =>
  /^(Object|Function|Array|Number|Boolean|String|Symbol|BigInt|Date|RegExp|Promise|(Weak)?(Map|Set|Ref)|\w*Error|\w+\d+(Clamped)?Array|(Shared)?ArrayBuffer|DataView)$/.test(
    name,
  );

/** One call of `inspect`: its options, and where in the value it is. */
class Inspector {
  seen = [];
  circular = new Map();
  indentation = 0;
  /** Depth of the object most recently opened, which tells how many levels lie inside the one being closed. */
  lastDepth = 0;
  /** Characters made so far. Objects that share parts can have more text than there is memory. */
  spent = 0;

  constructor(options) {
    this.options = options;
    this.maxDepth = options.depth ?? Infinity;
    this.maxItems = Math.max(0, options.maxArrayLength ?? Infinity);
    this.stylize = options.stylize ?? (options.colors ? paint : plain);
  }

  /** Formats a value that sits `by` columns further in. */
  nested(value, depth, by = 2) {
    this.indentation += by;
    const text = this.value(value, depth);
    this.indentation -= by;
    return text;
  }

  value(subject, depth) {
    if (Object(subject) !== subject) return formatPrimitive(this, subject);
    let value = subject;
    const proxy = native.proxyParts(subject);
    if (proxy !== undefined) {
      if (proxy.length === 0) return this.stylize("<Revoked Proxy>", "special");
      if (this.options.showProxy) {
        const entries = proxy.map((part) => this.nested(part, depth + 1));
        return arrange(this, entries, { base: "", open: "Proxy [", close: "]" }, depth);
      }
      [value] = proxy;
    }
    const own = this.options.customInspect ? value[custom] : undefined;
    if (typeof own === "function" && own !== inspect && value.constructor?.prototype !== value) {
      const remaining = this.options.depth === null ? null : this.maxDepth - depth;
      const result = own.call(
        subject,
        remaining,
        { ...this.options, depth: remaining, stylize: this.stylize },
        inspect,
      );
      if (result !== subject) {
        if (typeof result !== "string") return this.value(result, depth);
        return result.replaceAll("\n", `\n${" ".repeat(this.indentation)}`);
      }
    }
    if (!this.seen.includes(value)) return this.object(value, depth);
    if (!this.circular.has(value)) this.circular.set(value, this.circular.size + 1);
    return this.stylize(`[Circular *${this.circular.get(value)}]`, "special");
  }

  object(value, depth) {
    const shape = describeKind(this, value, depth);
    if (typeof shape === "string") return shape;
    if (depth > this.maxDepth) return this.stylize(shape.summary, "special");

    this.seen.push(value);
    this.lastDepth = depth;
    const entries = shape.items?.(depth + 1) ?? [];
    const properties = shape.keys.map((key) => this.property(value, key, depth + 1));
    if (this.options.showHidden) properties.push(...this.inherited(value, depth + 1));
    this.seen.pop();

    const { sorted } = this.options;
    const order = sorted === true ? undefined : sorted;
    if (sorted && shape.list) properties.sort(order);
    for (const property of properties) entries.push(property);
    if (sorted && !shape.list) entries.sort(order);

    if (this.circular.has(value)) {
      const reference = this.stylize(`<ref *${this.circular.get(value)}>`, "special");
      shape.base = shape.base === "" ? reference : `${reference} ${shape.base}`;
    }
    const text = arrange(this, entries, shape, depth, value);
    this.spent += text.length;
    if (this.spent > MOST_TEXT) this.maxDepth = -1;
    return text;
  }

  /** What the nearest three prototypes that are the script's own have, methods aside. */
  inherited(value, depth) {
    const [shown, entries] = [new Set(["constructor", ...Reflect.ownKeys(value)]), []];
    let owner = Object.getPrototypeOf(value);
    for (let level = 0; level < 3 && owner !== null; level++, owner = Object.getPrototypeOf(owner)) {
      if (isBuiltinName(Object.getOwnPropertyDescriptor(owner, "constructor")?.value?.name)) break;
      for (const key of Reflect.ownKeys(owner).filter((key) => !shown.has(key))) {
        const descriptor = Object.getOwnPropertyDescriptor(owner, key);
        shown.add(key);
        if (typeof descriptor.value !== "function") entries.push(this.property(value, key, depth, descriptor));
      }
    }
    return entries;
  }

  /** The value of a property, without calling its getter unless asked to. */
  slot(owner, key, descriptor, depth, by = 2) {
    if (descriptor.get === undefined && descriptor.set === undefined) return this.nested(descriptor.value, depth, by);
    const label = descriptor.get === undefined ? "Setter" : descriptor.set === undefined ? "Getter" : "Getter/Setter";
    const { getters } = this.options;
    if (!descriptor.get || !(getters === true || getters === (descriptor.set ? "set" : "get"))) {
      return this.stylize(`[${label}]`, "special");
    }
    try {
      const value = owner[key];
      const text = this.nested(value, depth);
      return typeof value === "object" && value !== null ? `[${label}] ${text}` : `[${label}: ${text}]`;
    } catch (error) {
      return `[${label}: <Inspection threw (${error.message})>]`;
    }
  }

  property(owner, key, depth, found = Object.getOwnPropertyDescriptor(owner, key)) {
    const descriptor = found ?? { value: owner[key], enumerable: true };
    const legacy = this.options.compact === true;
    const text = this.slot(owner, key, descriptor, depth, legacy ? 3 : 2);
    const gap = legacy && text.length > this.options.breakLength ? `\n${" ".repeat(this.indentation + 3)}` : " ";
    let name;
    if (typeof key === "symbol") name = `[${this.stylize(key.toString(), "symbol")}]`;
    else if (key === "__proto__") name = "['__proto__']";
    else if (!descriptor.enumerable) name = `[${key}]`;
    else name = /^[a-zA-Z_]\w*$/.test(key) ? this.stylize(key, "name") : this.stylize(quote(key), "string");
    return `${name}:${gap}${text}`;
  }
}

function inspect(value, options, depth, colors) {
  const settings = { ...inspect.defaultOptions };
  if (typeof options === "object") Object.assign(settings, options);
  else if (options !== undefined) settings.showHidden = options;
  if (depth !== undefined) settings.depth = depth;
  if (colors !== undefined) settings.colors = colors;
  return new Inspector(settings).value(value, 0);
}

Object.assign(inspect, { custom, styles: STYLES, colors: COLORS });
Object.defineProperty(inspect, "defaultOptions", {
  get: () => defaultOptions,
  set(options) {
    require("internal/validate").validateObject(options, "options");
    Object.assign(defaultOptions, options);
  },
});

module.exports = { inspect, isBuiltinName };
