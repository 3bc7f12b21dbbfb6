const ports = require("internal/worker/ports");
const { SHARE_ENV, Worker, environmentData } = require("internal/worker/parent");
const { addUnavailable } = require("internal/errors");

const { BroadcastChannel, MessageChannel, MessagePort, markAsUntransferable, receiveMessageOnPort } = ports;
const setup = require.ifLoaded("internal/worker/child");
for (const entry of setup?.environmentData ?? []) environmentData.set(...entry);

module.exports = {
  BroadcastChannel,
  MessageChannel,
  MessagePort,
  SHARE_ENV,
  Worker,
  getEnvironmentData: (key) => environmentData.get(key),
  isMainThread: setup === undefined,
  markAsUntransferable,
  parentPort: setup?.parentPort ?? null,
  receiveMessageOnPort,
  resourceLimits: {},
  setEnvironmentData: (key, value) =>
    void (value === undefined ? environmentData.delete(key) : environmentData.set(key, value)),
  threadId: native.bindings.threads.id(),
  workerData: setup === undefined ? null : setup.workerData,
};
addUnavailable(module.exports, "worker_threads", "moveMessagePortToContext");
