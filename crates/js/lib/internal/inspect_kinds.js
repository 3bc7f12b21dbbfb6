// What `util.inspect` shows of each kind of object.

const { formatPrimitive, more } = require("internal/inspect_primitives");

/** The name of the nearest constructor, or null if there is no prototype. */
function constructorName(value) {
  for (let owner = value; owner !== null; owner = Object.getPrototypeOf(owner)) {
    const type = Object.getOwnPropertyDescriptor(owner, "constructor")?.value;
    if (typeof type === "function" && type.name && type.prototype && value instanceof type) {
      // The engine has the iterator helpers, which Node 20 lacks.
      return type === Iterator ? "Object" : String(type.name);
    }
  }
  const prototype = Object.getPrototypeOf(value);
  if (prototype === null) return null;
  return `Object <${constructorName(prototype) ?? "[Object: null prototype] {}"}>`;
}

function keysOf(value, showHidden) {
  if (showHidden) return Reflect.ownKeys(value);
  const symbols = Object.getOwnPropertySymbols(value).filter((key) =>
    Object.prototype.propertyIsEnumerable.call(value, key),
  );
  return symbols.length === 0 ? Object.keys(value) : [...Object.keys(value), ...symbols];
}

const isIndex = (key) => typeof key === "string" && /^(0|[1-9]\d*)$/.test(key);

/** Keys other than indices. They follow all the indices. */
function extraKeys(value, showHidden) {
  const keys = keysOf(value, showHidden);
  return keys.slice(keys.findLastIndex(isIndex) + 1);
}

function listItems(inspector, list, depth) {
  const entries = [];
  let indices;
  let at = 0;
  while (at < list.length && entries.length < inspector.maxItems) {
    const descriptor = Object.getOwnPropertyDescriptor(list, at);
    if (descriptor !== undefined) {
      entries.push(inspector.slot(list, at++, descriptor, depth));
      continue;
    }
    indices ??= Object.keys(list).filter(isIndex).map(Number);
    const gap = (indices.find((index) => index > at) ?? list.length) - at;
    entries.push(inspector.stylize(`<${gap} empty item${gap > 1 ? "s" : ""}>`, "undefined"));
    at += gap;
  }
  if (at < list.length) entries.push(more(list.length - at, "item"));
  return entries;
}

function limited(inspector, items, size, format) {
  const entries = Array.from(items.take(Math.min(size, inspector.maxItems)), format);
  return size > entries.length ? [...entries, more(size - entries.length, "item")] : entries;
}

/** What an iterator has left. The engine cannot peek, so the iterator is drained and made to replay. */
function preview(iterator) {
  const items = [...iterator];
  const replay = items.values();
  require.define(iterator, { next: () => replay.next() });
  return items;
}

function functionBase(value, name, tag, kind) {
  const source = Function.prototype.toString.call(value);
  const own = Object.hasOwn(value, "name") && value.name;
  const suffix = tag !== "" && tag !== name ? ` [${tag}]` : "";
  if (/^class\b(?!\s*\()/.test(source)) {
    const parent = Object.getPrototypeOf(value)?.name;
    return `[class ${own || "(anonymous)"}${suffix}${parent ? ` extends ${parent}` : ""}]`;
  }
  const type = /Generator|Async/.test(kind) ? kind : "Function";
  return `[${type}${name === null ? " (null prototype)" : ""}${value.name ? `: ${String(value.name)}` : " (anonymous)"}]${name !== type && name !== null ? ` ${name}` : ""}${suffix}`;
}

function errorBase(inspector, error, name, keys) {
  let stack = error.stack ? String(error.stack) : Error.prototype.toString.call(error);
  if (!inspector.options.showHidden) {
    for (const key of ["name", "message", "stack"]) {
      if (keys.includes(key) && stack.includes(error[key])) keys.splice(keys.indexOf(key), 1);
    }
  }
  if ("cause" in error && !keys.includes("cause")) keys.push("cause");
  if (Array.isArray(error.errors) && !keys.includes("errors")) keys.push("errors");

  // A subclass that never set `name` is still shown under its own.
  const stated = String(error.name ?? name);
  if (
    name !== null &&
    stated.endsWith("Error") &&
    stack.startsWith(stated) &&
    /^[:\n]?$/.test(stack.charAt(stated.length)) &&
    name !== stated
  ) {
    stack = (name.includes(stated) ? name : `${name} [${stated}]`) + stack.slice(stated.length);
  }
  const messageEnd = error.message ? Math.max(0, stack.indexOf(error.message)) + String(error.message).length : 0;
  if (!stack.includes("\n    at", messageEnd)) stack = `[${stack}]`;
  return stack.replaceAll("\n", `\n${" ".repeat(inspector.indentation)}`);
}

function hexBytes(inspector, buffer) {
  const shown = new Uint8Array(buffer, 0, Math.min(buffer.byteLength, inspector.maxItems));
  const rest = buffer.byteLength - shown.length;
  const text = Array.from(shown, (byte) => byte.toString(16).padStart(2, "0")).join(" ");
  return `${inspector.stylize("[Uint8Contents]", "special")}: <${text}${rest > 0 ? ` ${more(rest, "byte")}` : ""}>`;
}

/**
 * Returns the finished text of a value that has nothing inside, or else its parts:
 * `base open items keys close`, and the `summary` that stands for it beyond the depth limit.
 */
function describeKind(inspector, value, depth) {
  const { showHidden } = inspector.options;
  const kind = native.classOf(value);
  const name = constructorName(value);
  let tag = value[Symbol.toStringTag];
  if (typeof tag !== "string" || tag === name || Object.prototype.propertyIsEnumerable.call(value, Symbol.toStringTag))
    tag = "";
  const prefix = (fallback, size = "") => {
    const head = name === null ? `[${fallback}${size}: null prototype]` : name + size;
    return tag === "" || (name === null && tag === fallback) ? `${head} ` : `${head} [${tag}] `;
  };

  const isTyped = ArrayBuffer.isView(value) && kind !== "DataView";
  const isList = isTyped || kind === "Array" || kind === "Arguments";
  let keys;
  if (isTyped && value.length > 10_000) keys = [];
  else keys = isList || kind === "String" ? extraKeys(value, showHidden) : keysOf(value, showHidden);
  const label = prefix(kind).trimEnd();
  const shape = { base: "", open: "{", close: "}", keys, summary: name === null ? label : `[${label}]` };
  const container = (open, size, items) =>
    size === 0 && keys.length === 0 ? `${open}${shape.close}` : Object.assign(shape, { open, items });
  const scalar = (base, style) => (keys.length === 0 ? inspector.stylize(base, style) : Object.assign(shape, { base }));
  const subclass = name === kind && tag === "" ? "" : prefix(kind);

  if (kind === "Arguments") {
    shape.keys = keysOf(value, showHidden);
    return container("[Arguments] {", value.length);
  }
  if (isList) {
    Object.assign(shape, { close: "]", list: true });
    const head = kind === "Array" && subclass === "" ? "" : prefix(kind, `(${value.length})`);
    return container(`${head}[`, value.length, (inner) => listItems(inspector, value, inner));
  }
  if (typeof value === "function") return scalar(functionBase(value, name, tag, kind), "special");
  if (kind === "Error" || value instanceof Error) return scalar(errorBase(inspector, value, name, keys));

  switch (kind) {
    case "Set":
      return container(`${prefix(kind, `(${value.size})`)}{`, value.size, (inner) =>
        limited(inspector, Set.prototype.values.call(value), value.size, (item) => inspector.nested(item, inner)),
      );
    case "Map":
      return container(`${prefix(kind, `(${value.size})`)}{`, value.size, (inner) =>
        limited(inspector, Map.prototype.entries.call(value), value.size, (pair) =>
          pair.map((part) => inspector.nested(part, inner)).join(" => "),
        ),
      );
    case "Map Iterator":
    case "Set Iterator": {
      const items = preview(value);
      const pairs = items.length > 0 && items.every((item) => Array.isArray(item) && item.length === 2);
      return container(`[${pairs ? kind.replace("Iterator", "Entries") : kind}] {`, 1, (inner) =>
        limited(inspector, items.values(), items.length, (item) => inspector.nested(item, inner)),
      );
    }
    case "WeakSet":
    case "WeakMap":
      return container(`${prefix(kind)}{`, 1, () => [inspector.stylize("<items unknown>", "special")]);
    case "WeakRef":
      return container(`${prefix(kind)}{`, 1, (inner) => [inspector.nested(value.deref(), inner)]);
    case "Promise":
      return container(`${prefix(kind)}{`, 1, (inner) => {
        const [state, result] = native.promiseState(value);
        if (state === "pending") return [inspector.stylize("<pending>", "special")];
        return [
          (state === "rejected" ? `${inspector.stylize("<rejected>", "special")} ` : "") +
            inspector.nested(result, inner),
        ];
      });
    case "ArrayBuffer":
    case "SharedArrayBuffer":
      keys.unshift("byteLength");
      return container(`${prefix(kind)}{`, 1, () => [value.detached ? "(detached)" : hexBytes(inspector, value)]);
    case "DataView":
      keys.unshift("byteLength", "byteOffset", "buffer");
      return container(`${prefix(kind)}{`, 1);
    case "RegExp": {
      const text = subclass + RegExp.prototype.toString.call(value);
      return depth > inspector.maxDepth ? inspector.stylize(text, "regexp") : scalar(text, "regexp");
    }
    case "Date": {
      const valid = !Number.isNaN(Date.prototype.getTime.call(value));
      return scalar(subclass + (valid ? Date.prototype.toISOString.call(value) : "Invalid Date"), "date");
    }
    case "Number":
    case "String":
    case "Boolean":
    case "Symbol":
    case "BigInt": {
      const text = formatPrimitive(
        { ...inspector, stylize: (bare) => bare },
        globalThis[kind].prototype.valueOf.call(value),
      );
      return scalar(`[${kind}${name === kind ? "" : ` (${name})`}: ${text}]`, kind.toLowerCase());
    }
    default:
      if (name === null && tag === "Module") return container("[Module: null prototype] {", 0);
      return container(name === "Object" && tag === "" ? "{" : `${prefix("Object")}{`, 0);
  }
}

module.exports = { describeKind };
