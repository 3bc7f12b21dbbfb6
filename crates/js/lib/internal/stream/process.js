// As much of `process` as readable-stream uses. It asks for the outputs only so that `pipe` does not end them.

const outputs = () => require.ifLoaded("internal/stdio")?.outputs;

module.exports = {
  nextTick: require("internal/loop").nextTick,
  get stdout() {
    return outputs()?.[1];
  },
  get stderr() {
    return outputs()?.[2];
  },
};
