const { connect } = require("internal/stream/pipeline");
const watch = require("internal/stream/finished");

const isOptions = (value) => value?.constructor === Object && !value[Symbol.asyncIterator] && !value.readable;

const pipeline = (...args) =>
  new Promise((resolve, reject) => {
    const options = isOptions(args.at(-1)) ? args.pop() : undefined;
    const stages = args.length === 1 && Array.isArray(args[0]) ? args[0] : args;
    connect(stages, (error, result) => (error ? reject(error) : resolve(result)), options);
  });

const finished = (stream, options) =>
  new Promise((resolve, reject) => watch(stream, options, (error) => (error ? reject(error) : resolve())));

module.exports = { finished, pipeline };
