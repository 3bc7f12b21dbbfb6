// The package's classes work only once `stream` has put them together.
require("stream");

module.exports = require("vendor/readable-stream/promises");
