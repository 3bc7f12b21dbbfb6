// The host's functions, from src/bindings. The host is absent when the memory is saved, so each is found by its name.

/** An object whose properties are made from their names when they are first read. */
function onDemand(make) {
  const made = {};
  const get = (_, name) => {
    if (typeof name !== "string") return undefined;
    const value = make(name);
    Object.defineProperty(made, name, { value });
    return value;
  };
  return Object.setPrototypeOf(made, new Proxy({}, { get }));
}

native.bindings = onDemand((group) => onDemand((name) => native.binding(`${group}.${name}`)));
for (const name of ["write", "now", "wait", "cancel", "exit", "width", "callHost"]) {
  native[name] = native.bindings.core[name];
}
