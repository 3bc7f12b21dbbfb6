const errors = require("internal/errors");
const { hrefToPath, pathToHref } = require("internal/file_url");

const web = () => require("internal/web/url");
const SLASHED = /^(https?|ftp|gopher|file|wss?):$/;

function fileURLToPath(url) {
  if (typeof url !== "string" && typeof url?.href !== "string")
    throw errors.invalidType("path", "of type string or an instance of URL", url);
  const { protocol, hostname, href } = typeof url === "string" ? new (web().URL)(url) : url;
  if (protocol !== "file:") throw errors.coded(TypeError, "ERR_INVALID_URL_SCHEME", "The URL must be of scheme file");
  if (hostname !== "")
    throw errors.coded(TypeError, "ERR_INVALID_FILE_URL_HOST", 'File URL host must be "localhost" or empty on linux');
  return hrefToPath(href);
}

function pathToFileURL(path) {
  const resolved = require("path").resolve(path);
  return new (web().URL)(pathToHref(path.endsWith("/") && resolved !== "/" ? `${resolved}/` : resolved));
}

/** The result of the older `url.parse`. */
class Url {
  constructor() {
    for (const key of "protocol slashes auth host port hostname hash search query pathname path href".split(" "))
      this[key] = null;
  }

  format() {
    return format(this);
  }
}

function parse(text, parseQuery, slashesDenoteHost) {
  errors.validateString(text, "url");
  const url = new Url();
  const safe = text.trim().replace(/[ "'<>^`{|}\t\r\n]/g, (c) => (c === "'" ? "%27" : encodeURIComponent(c)));
  const [, scheme, body, search, hash] = /^([a-z][a-z\d.+-]*:)?([^?#]*)(\?[^#]*)?(#.*)?$/is.exec(safe);
  url.protocol = scheme?.toLowerCase() ?? null;
  let rest = body.replaceAll("\\", "/");
  const slashes = rest.startsWith("//") && Boolean(scheme || slashesDenoteHost);
  if (slashes || (scheme && !SLASHED.test(url.protocol))) {
    const [, auth, hostname, port, tail] = /^(?:\/\/)?(?:([^/]*)@)?(\[[^\]]*\]|[^/:]*)(?::(\d*))?(.*)$/s.exec(rest);
    const host = hostname.toLowerCase() + (port ? `:${port}` : "");
    Object.assign(url, {
      slashes: slashes || null,
      auth: auth ? decodeURIComponent(auth) : null,
      host,
      port: port || null,
      hostname: hostname.toLowerCase().replace(/^\[|\]$/g, ""),
    });
    rest = tail || (hostname && SLASHED.test(url.protocol) ? "/" : "");
  }
  Object.assign(url, {
    hash: hash ?? null,
    search: search ?? null,
    pathname: rest || null,
    path: rest + (search ?? "") || null,
  });
  url.query = parseQuery ? require("querystring").parse(search?.slice(1)) : (search?.slice(1) ?? null);
  url.href = format(url);
  return url;
}

function formatStandard(original, { auth = true, fragment = true, search = true, unicode = false } = {}) {
  const url = new (web().URL)(original);
  if (!auth) Object.assign(url, { username: "", password: "" });
  if (!fragment) url.hash = "";
  if (!search) url.search = "";
  return unicode ? url.href.replace(url.hostname, module.exports.domainToUnicode(url.hostname)) : url.href;
}

function format(url, options) {
  if (typeof url === "string") return parse(url).href;
  if (url[Symbol.toStringTag] === "URL") return formatStandard(url, options);
  const prefixed = (mark, part) => (part ? (part.startsWith(mark) ? "" : mark) + part : "");
  const protocol = url.protocol ? url.protocol.replace(/:?$/, ":") : "";
  const auth = url.auth ? `${encodeURIComponent(url.auth).replace("%3A", ":")}@` : "";
  const name = url.hostname?.includes(":") ? `[${url.hostname}]` : url.hostname;
  const host = url.host ? auth + url.host : name ? auth + name + (url.port ? `:${url.port}` : "") : "";
  const slashes = url.slashes || (SLASHED.test(protocol) && (host !== "" || protocol === "file:"));
  const pathname = (url.pathname ?? "").replace(/[#?]/g, encodeURIComponent);
  const search = url.search || (typeof url.query === "object" ? require("querystring").stringify(url.query) : "");
  return (
    protocol +
    (slashes ? `//${host}${prefixed("/", pathname)}` : host + pathname) +
    prefixed("?", search) +
    prefixed("#", url.hash)
  );
}

function resolve(from, to) {
  const { URL } = web();
  const url = new URL(to, new URL(from, "relative://"));
  if (url.protocol !== "relative:") return url.href;
  const path = url.pathname + url.search + url.hash;
  return from.startsWith("/") || to.startsWith("/") ? path : path.slice(1);
}

module.exports = {
  Url,
  parse,
  format,
  resolve,
  fileURLToPath,
  pathToFileURL,
  domainToASCII: (domain) => native.bindings.url.toAscii(`${domain}`),
  domainToUnicode: (domain) => native.bindings.url.toUnicode(`${domain}`),
  urlToHttpOptions: ({ protocol, hostname, hash, search, pathname, href, port, username, password }) => ({
    protocol,
    hostname: hostname.replace(/^\[|\]$/g, ""),
    hash,
    search,
    pathname,
    path: pathname + search,
    href,
    ...(port !== "" && { port: Number(port) }),
    ...((username || password) && { auth: decodeURIComponent(`${username}:${password}`) }),
  }),
};
for (const name of ["URL", "URLSearchParams"]) require.lazy(module.exports, name, () => web()[name]);
