module.exports = require("internal/http_client").moduleFor("https:");
