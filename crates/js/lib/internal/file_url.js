// Between absolute paths and `file:` URLs, without the cost of the URL class.

const pathToHref = (path) =>
  `file://${encodeURI(path.toWellFormed()).replace(/[?#~]/g, (c) => `%${c.charCodeAt(0).toString(16).toUpperCase()}`)}`;

const hrefToPath = (href) => decodeURIComponent(/^file:(?:\/\/[^/]*)?([^?#]*)/.exec(href)[1]);

module.exports = { pathToHref, hrefToPath };
