// The embedder's functions, as `host.name(...args)`. Arguments and results cross as JSON.

const loop = require("internal/loop");

const call = (name, args) =>
  new Promise((resolve, reject) => {
    loop.start(native.callHost(name, JSON.stringify(args)), (error, json) => {
      if (error !== undefined) reject(new Error(error.message));
      else resolve(json === "" ? undefined : JSON.parse(json));
    });
  });

function install(names) {
  const functions = names.map((name) => [name, (...args) => call(name, args)]);
  require.define(globalThis, { host: Object.fromEntries(functions) });
}

module.exports = { install };
