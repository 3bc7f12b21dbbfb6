// The start of a worker thread: it reads its instructions, and sends its output and its fatal error to the parent.

const loop = require("internal/loop");
const { End } = require("internal/worker/ports");
const { coded } = require("internal/errors");

const { launch } = native;
const control = new End(launch.port);
const setup = control.take().data;
Object.assign(launch, setup.launch, { name: "[worker eval]" });

const write = native.write;
native.write = (fd, data) => {
  if (fd !== 1 && fd !== 2) return write(fd, data);
  control.post([fd === 1 ? "stdout" : "stderr", typeof data === "string" ? data : new Uint8Array(data)]);
};

loop.report = (error) => {
  // A copy of an error has only its message, trace and cause.
  const renamed = error instanceof Error && error.name !== Object.getPrototypeOf(error).constructor.name;
  const isCustom = error instanceof Error && (renamed || !Object.hasOwn(globalThis, error.name));
  const fields = error instanceof Error ? { ...(isCustom && { name: error.name }), ...error } : undefined;
  for (const attempt of [
    { error, fields },
    { error, fields: fields && {} },
    { error: require("util").inspect(error) },
  ]) {
    try {
      return control.post(["error", attempt]);
    } catch {
      // Something in it cannot be sent.
    }
  }
};

const process = require("process");
process.pid = setup.pid;
if (launch.file === undefined) process.argv.splice(1, 0, launch.name);
for (const name of ["abort", "chdir"]) {
  process[name] = () => {
    throw coded(TypeError, "ERR_WORKER_UNSUPPORTED_OPERATION", `process.${name}() is not supported in workers`);
  };
}
if (setup.hasInput) {
  require.lazy(process, "stdin", () => {
    const input = new (require("stream").Readable)({ read() {} });
    control.onMessage = ({ data }) => {
      input.push(data);
      if (data === null) control.listen(false);
    };
    control.isReferenced = true;
    control.listen(true);
    return input;
  });
}

control.post(["online"]);
module.exports = setup;
