const { addUnavailable } = require("internal/errors");

module.exports = addUnavailable({ isatty: () => false }, "tty", "ReadStream WriteStream");
