// The messages of `child_process.fork`: lines of JSON, over one pipe in each direction.

const { nextTick } = require("internal/loop");
const { coded } = require("internal/errors");

/** Gives a child process, or `process` itself, `send`, `disconnect` and their events. */
function connect(end, reader, writer) {
  end.connected = true;
  writer.on("error", () => end.disconnect());
  end.disconnect = () => {
    if (!end.connected) return;
    end.connected = false;
    writer.end();
    nextTick(() => end.emit("disconnect"));
  };
  end.send = (message, callback) => {
    if (end.connected) return writer.write(`${JSON.stringify(message)}\n`, callback);
    nextTick(
      callback ?? ((error) => end.emit("error", error)),
      coded(Error, "ERR_IPC_CHANNEL_CLOSED", "Channel closed"),
    );
    return false;
  };
  const lines = require("readline").createInterface({ input: reader });
  lines.on("line", (line) => end.emit("message", JSON.parse(line))).on("close", end.disconnect);
}

function connectToParent(process) {
  const { PipeReader, PipeWriter } = require("internal/stdio");
  delete process.env.NODE_CHANNEL_FD;
  // The channel keeps a child alive only while it listens for messages.
  const reader = new PipeReader(4).unref();
  process.on("newListener", (type) => type === "message" && process.connected && reader.ref());
  process.on("removeListener", () => process.listenerCount("message") === 0 && reader.unref());
  process.on("disconnect", () => reader.destroy());
  connect(process, reader, new PipeWriter(3));
}

module.exports = { connect, connectToParent };
