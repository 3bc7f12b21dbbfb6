const { SecureAgent } = require("internal/http/agent");
const { addClient } = require("internal/http/client");
const { addUnavailable } = require("internal/errors");

const client = addClient({ Agent: SecureAgent, globalAgent: new SecureAgent({ keepAlive: true, timeout: 5000 }) });
module.exports = addUnavailable(client, "https", "createServer Server");
