const { Agent } = require("internal/http/agent");
const { ClientRequest, addClient } = require("internal/http/client");
const { IncomingMessage } = require("internal/http/incoming");
const { MAX_HEADER_SIZE, METHODS } = require("internal/http/parser");
const { OutgoingMessage } = require("internal/http/outgoing");
const { Server } = require("internal/http/server");
const { ServerResponse } = require("internal/http/response");
const { validateHeaderName, validateHeaderValue } = require("internal/http/headers");

module.exports = addClient({
  Agent,
  ClientRequest,
  IncomingMessage,
  METHODS,
  OutgoingMessage,
  STATUS_CODES: require("internal/http/status_codes"),
  Server,
  ServerResponse,
  createServer: (options, listener) => new Server(options, listener),
  globalAgent: new Agent({ keepAlive: true, timeout: 5000 }),
  maxHeaderSize: MAX_HEADER_SIZE,
  validateHeaderName,
  validateHeaderValue,
});
