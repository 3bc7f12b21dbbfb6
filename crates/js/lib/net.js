const { addUnavailable } = require("internal/errors");
const { isIP, isIPv4, isIPv6 } = require("internal/net/address");
const { Server } = require("internal/net/server");
const { Socket, connect } = require("internal/net/socket");

const defaults = { AutoSelectFamily: true, AutoSelectFamilyAttemptTimeout: 250 };

module.exports = {
  Server,
  Socket,
  Stream: Socket,
  connect,
  createConnection: connect,
  createServer: (options, listener) => new Server(options, listener),
  isIP,
  isIPv4,
  isIPv6,
};
for (const name in defaults) {
  module.exports[`getDefault${name}`] = () => defaults[name];
  module.exports[`setDefault${name}`] = (value) => {
    defaults[name] = value;
  };
}
addUnavailable(module.exports, "net", "BlockList SocketAddress");
