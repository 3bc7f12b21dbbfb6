// `url.parse` and its kin, which follow no standard but their own habits.

const querystring = require("querystring");
const { validateString } = require("internal/errors");

const FIELDS = "protocol slashes auth host port hostname hash search query pathname path href".split(" ");
/** Protocols whose host, if there is one, follows two slashes. */
const SLASHED = /^(https?|ftp|gopher|file|wss?):?$/;
const NEEDS_ESCAPE = /[\t\n\r "'<>\\^`{|}]/g;
const ENDS_HOST = /[ "%';<>\\^`{|}]/;
const BLANK = "[\\0- \\u00a0\\ufeff]+";
const AT_EITHER_END = new RegExp(`^${BLANK}|${BLANK}$`, "g");

const percent = (character) => `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
const invalidUrl = (input) => Object.assign(new TypeError("Invalid URL"), { code: "ERR_INVALID_URL", input });

function Url() {
  for (const key of FIELDS) this[key] = null;
}

function toAscii(hostname, input) {
  if (/^\p{ASCII}*$/u.test(hostname) && !/[\0:@[\]]/.test(hostname)) return hostname;
  const ascii = native.bindings.url.toAscii(hostname);
  if (ascii === "") throw invalidUrl(input);
  return ascii;
}

/** Takes the credentials, host and port from the start of `text`, and gives the rest. */
function takeAuthority(url, text, input) {
  const end = text.search(/[#/?]|$/);
  const authority = text.slice(0, end).replace(/[\t\n\r]/g, "");
  const at = authority.lastIndexOf("@");
  if (at >= 0) url.auth = decodeURIComponent(authority.slice(0, at));
  const place = authority.slice(at + 1);
  const stop = place.search(ENDS_HOST) < 0 ? place.length : place.search(ENDS_HOST);
  let [, hostname, port] = /^(.*?)(?::(\d*))?$/s.exec(place.slice(0, stop));
  let rest = place.slice(stop) + text.slice(end);
  const isIPv6 = hostname.startsWith("[") && hostname.endsWith("]");
  const colon = isIPv6 ? -1 : hostname.indexOf(":");
  if (colon >= 0) [hostname, rest] = [hostname.slice(0, colon), `/${hostname.slice(colon)}${rest}`];
  hostname = hostname.length > 255 ? "" : hostname.toLowerCase();
  if (isIPv6 && hostname.includes("\0")) throw invalidUrl(input);
  if (!isIPv6) hostname = toAscii(hostname, input);
  Object.assign(url, {
    host: hostname + (port ? `:${port}` : ""),
    port: port || null,
    hostname: isIPv6 ? hostname.slice(1, -1) : hostname,
  });
  return isIPv6 && !rest.startsWith("/") ? `/${rest}` : rest;
}

function finish(url) {
  url.path = url.pathname || url.search ? (url.pathname ?? "") + (url.search ?? "") : null;
  url.href = url.format();
  return url;
}

/** RFC 3986's removal of dot segments, but a relative path keeps the `..` that lead out of it. */
function withoutDots(path, isRooted) {
  const parts = path.split("/");
  if (path.startsWith("/")) parts.shift();
  const kept = [];
  for (const part of parts) {
    if (part === "..") {
      if (kept.length > 0 && kept.at(-1) !== "..") kept.pop();
      else if (!isRooted) kept.push(part);
    } else if (part !== ".") kept.push(part);
  }
  if (/^\.\.?$/.test(parts.at(-1)) && kept.at(-1) !== "") kept.push("");
  return (isRooted ? "/" : "") + kept.join("/");
}

const merge = (base, path) => (path.startsWith("/") ? path : base.slice(0, base.lastIndexOf("/") + 1) + path);
const copy = (url, changes) => Object.assign(new Url(), url, changes);
const authorityOf = ({ auth, host, port, hostname }) => ({ auth, host, port, hostname });

/** In `mailto:a@b/c` and its like, what looks like a host is only the first segment of the path. */
function resolveOpaque(base, relative) {
  const whole = ({ auth, host, pathname }) => (auth ? `${auth}@` : "") + (host ?? "") + (pathname ?? "");
  const isOwn = relative.host || relative.protocol;
  const path = isOwn ? whole(relative) : merge(whole(base), relative.pathname);
  const isAbsolute = isOwn ? relative.slashes : base.slashes && !path.startsWith("/");
  const prefix = isAbsolute ? "//" : base.slashes && !isOwn ? `//${whole({ ...base, pathname: "" })}` : "";
  const [, first, rest] = isAbsolute ? /^([^/]*)(.*)$/s.exec(path) : ["", "", path];
  const tidy = first + (rest && withoutDots(rest, rest.startsWith("/")).replace(/^(\.\.\/)+/, ""));
  return parse(base.protocol + prefix + tidy + (relative.search ?? "") + (relative.hash ?? ""), false, true);
}

Object.assign(Url.prototype, {
  parse(input, parseQuery, slashesDenoteHost) {
    validateString(input, "url");
    let rest = input.replace(AT_EITHER_END, "").replace(/^[^?#]*/, (start) => start.replaceAll("\\", "/"));
    const [scheme] = /^[a-z\d.+-]+:/i.exec(rest) ?? [""];
    rest = rest.slice(scheme.length);
    this.protocol = scheme.toLowerCase() || null;
    const isScript = this.protocol === "javascript:";
    const slashes = rest.startsWith("//") && (slashesDenoteHost || scheme || /^\/\/[^@/]+@[^@/]/.test(rest));
    if (slashes && !isScript) [this.slashes, rest] = [true, rest.slice(2)];
    if (!isScript && (slashes || (scheme && !SLASHED.test(this.protocol)))) rest = takeAuthority(this, rest, input);
    const [, pathname, search = null, hash = null] = /^([^?#]*)(\?[^#]*)?(#.*)?$/s.exec(
      isScript ? rest : rest.replace(NEEDS_ESCAPE, percent),
    );
    const query = parseQuery ? querystring.parse(search?.slice(1)) : (search?.slice(1) ?? null);
    const fallback = SLASHED.test(this.protocol) && this.hostname ? "/" : null;
    return finish(Object.assign(this, { hash, search, query, pathname: pathname || fallback }));
  },

  format() {
    const prefixed = (mark, part) => (part ? (part.startsWith(mark) ? "" : mark) + part : "");
    const protocol = this.protocol ? this.protocol.replace(/:?$/, ":") : "";
    const auth = this.auth ? `${encodeURIComponent(this.auth).replaceAll("%3A", ":")}@` : "";
    const name = this.hostname?.includes(":") && !/^\[.*\]$/.test(this.hostname) ? `[${this.hostname}]` : this.hostname;
    const host = this.host ? auth + this.host : name ? auth + name + (this.port ? `:${this.port}` : "") : "";
    const pathname = (this.pathname || "").replace(/[#?]/g, percent);
    const query = typeof this.query === "object" ? querystring.stringify(this.query) : "";
    const hasSlashes = this.slashes || (SLASHED.test(protocol) && host !== "");
    const place = hasSlashes ? `//${host}${prefixed("/", pathname)}` : (protocol === "file:" ? "//" : host) + pathname;
    return protocol + place + prefixed("?", (this.search || query).replaceAll("#", "%23")) + prefixed("#", this.hash);
  },

  resolve(relative) {
    return this.resolveObject(relative).format();
  },

  resolveObject(given) {
    const relative = parse(given, false, true);
    const { protocol, slashes, host, pathname, search, query, hash } = relative;
    if (relative.href === "") return finish(copy(this, { hash }));
    if (slashes && !protocol) {
      const fallback = SLASHED.test(this.protocol) && host ? "/" : null;
      return finish(copy(relative, { protocol: this.protocol, pathname: pathname ?? fallback }));
    }
    if (protocol && protocol !== this.protocol) {
      if (host || !SLASHED.test(protocol) || protocol === "file:")
        return finish(copy(relative, { slashes: SLASHED.test(protocol) ? (this.slashes ?? slashes) : slashes }));
      // `http:a/b` against another protocol takes `a` for the host.
      const [, first, rest] = /^\/*([^/]*)\/?(.*)$/s.exec(pathname ?? "");
      return finish(
        copy(relative, { slashes: this.slashes ?? slashes, host: first, hostname: first, pathname: `/${rest}` }),
      );
    }
    if (!host && !pathname && !slashes) return finish(copy(this, search === null ? { hash } : { search, query, hash }));
    if (this.protocol && !SLASHED.test(this.protocol)) return resolveOpaque(this, relative);
    // Credentials are kept only for the host that they were given for.
    const place =
      host === null ? {} : { ...authorityOf(relative), auth: relative.auth ?? (host === this.host ? this.auth : null) };
    const path = host === null ? merge(this.pathname ?? "", pathname) : (pathname ?? "");
    const isRooted = path.startsWith("/") || Boolean(host ?? this.host);
    const changes = {
      ...place,
      slashes: this.slashes ?? slashes,
      pathname: withoutDots(path, isRooted) || (pathname ? "/" : null),
    };
    return finish(copy(this, { ...changes, search, query, hash }));
  },
});

const parse = (url, ...options) => (url instanceof Url ? url : new Url().parse(url, ...options));

module.exports = { Url, parse };
