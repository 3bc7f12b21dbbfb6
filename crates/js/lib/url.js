const errors = require("internal/errors");
const { hrefToPath, pathToHref } = require("internal/file_url");
const { isObject, validateObject } = require("internal/validate");

const web = () => require("internal/web/url");
const legacy = () => require("internal/legacy_url");
const domainToUnicode = (domain) => native.bindings.url.toUnicode(`${domain}`);
const badPath = (rule) => errors.coded(TypeError, "ERR_INVALID_FILE_URL_PATH", `File URL path ${rule}`);

function toWindowsPath({ hostname, pathname }) {
  if (/%2f|%5c/i.test(pathname)) throw badPath("must not include encoded \\ or / characters");
  const path = decodeURIComponent(pathname.replaceAll("/", "\\"));
  if (hostname !== "") return `\\\\${domainToUnicode(hostname)}${path}`;
  if (!/^\\[a-z]:/i.test(path)) throw badPath("must be absolute");
  return path.slice(1);
}

function fileURLToPath(given, options) {
  const isUrl = given?.href && given.protocol && given.auth === undefined && given.path === undefined;
  if (typeof given !== "string" && !isUrl) throw errors.invalidType("path", ["string", "URL"], given);
  const url = isUrl ? given : new (web().URL)(given);
  if (url.protocol !== "file:")
    throw errors.coded(TypeError, "ERR_INVALID_URL_SCHEME", "The URL must be of scheme file");
  if (options?.windows) return toWindowsPath(url);
  if (url.hostname !== "")
    throw errors.coded(TypeError, "ERR_INVALID_FILE_URL_HOST", 'File URL host must be "localhost" or empty on linux');
  if (/%2f/i.test(url.pathname)) throw badPath("must not include encoded / characters");
  return hrefToPath(url.href);
}

function fromWindowsPath(path) {
  const [, host, rest] = /^\\\\(?:\?\\UNC\\)?([^\\]*)(\\.*)?$/s.exec(path.replace(/^\\\\\?\\(?!UNC)/, "")) ?? [];
  if (host === undefined) {
    const whole = require("path")
      .win32.resolve(path.replace(/^\\\\\?\\/, ""))
      .replaceAll("\\", "/");
    return pathToHref(`/${whole}${/[\\/]$/.test(path) ? "/" : ""}`.replace(/^\/+|\/+$/g, "/"));
  }
  if (host === "" || rest === undefined)
    throw errors.invalidValue("path", path, host ? "Missing UNC resource path" : "Empty UNC servername");
  return pathToHref(rest.replaceAll("\\", "/")).replace("//", `//${host}`);
}

function pathToFileURL(path, options) {
  errors.validateString(path, "path");
  if (options?.windows) return new (web().URL)(fromWindowsPath(path));
  const resolved = require("path").resolve(path);
  return new (web().URL)(pathToHref(path.endsWith("/") && resolved !== "/" ? `${resolved}/` : resolved));
}

function formatStandard(original, options) {
  if (options) validateObject(options, "options");
  const url = new (web().URL)(original);
  if (!(options?.auth ?? true)) Object.assign(url, { username: "", password: "" });
  if (!(options?.fragment ?? true)) url.hash = "";
  if (!(options?.search ?? true)) url.search = "";
  return options?.unicode && url.hostname ? url.href.replace(url.hostname, domainToUnicode(url.hostname)) : url.href;
}

function format(url, options) {
  if (typeof url === "string") return legacy().parse(url).href;
  if (!isObject(url)) throw errors.invalidType("urlObject", ["Object", "string"], url);
  return url[Symbol.toStringTag] === "URL" ? formatStandard(url, options) : legacy().Url.prototype.format.call(url);
}

function urlToHttpOptions(url) {
  validateObject(url, "url");
  const { protocol, hostname, hash, search, pathname, href, port, username, password } = url;
  return {
    __proto__: null,
    ...url,
    protocol,
    hostname: hostname?.replace(/^\[|\]$/g, ""),
    hash,
    search,
    pathname,
    path: `${pathname ?? ""}${search ?? ""}`,
    href,
    ...(port !== "" && { port: Number(port) }),
    ...((username || password) && { auth: decodeURIComponent(`${username}:${password}`) }),
  };
}

module.exports = {
  parse: (...args) => legacy().parse(...args),
  resolve: (from, to) => legacy().parse(from, false, true).resolve(to),
  resolveObject: (from, to) => (from ? legacy().parse(from, false, true).resolveObject(to) : to),
  format,
  fileURLToPath,
  pathToFileURL,
  domainToASCII: (domain) => native.bindings.url.toAscii(`${domain}`),
  domainToUnicode,
  urlToHttpOptions,
};
require.lazy(module.exports, "Url", () => legacy().Url);
for (const name of ["URL", "URLSearchParams"]) require.lazy(module.exports, name, () => web()[name]);
