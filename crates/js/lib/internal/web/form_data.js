const { Blob, File } = require("internal/web/blob");
const { expose, iterable, withPair } = require("internal/web/interface");

const toValue = (value, filename) =>
  value instanceof Blob ? new File([value], filename ?? value.name ?? "blob", value) : `${value}`;

class FormData {
  #pairs = [];

  append(name, value, filename) {
    this.#pairs.push([`${name}`, toValue(value, filename)]);
  }

  set(name, value, filename) {
    this.#pairs = withPair(this.#pairs, `${name}`, toValue(value, filename));
  }

  delete(name) {
    this.#pairs = this.#pairs.filter(([key]) => key !== `${name}`);
  }

  getAll(name) {
    return this.#pairs.filter(([key]) => key === `${name}`).map(([, value]) => value);
  }

  get(name) {
    return this.getAll(name)[0] ?? null;
  }

  has(name) {
    return this.get(name) !== null;
  }

  entries() {
    return this.#pairs.map((pair) => [...pair]).values();
  }
}
iterable(FormData);
expose(FormData, (form) => Object.fromEntries(form));

/** A form as a blob of `multipart/form-data`. */
function encode(form) {
  const boundary = `----formdata-${require("crypto").randomUUID()}`;
  const quote = (text) => `"${text.replace(/["\r\n]/g, encodeURIComponent)}"`;
  const parts = [...form].flatMap(([name, value]) => {
    const file =
      typeof value === "string"
        ? ""
        : `; filename=${quote(value.name)}\r\nContent-Type: ${value.type.replace(/[\r\n]/g, "") || "application/octet-stream"}`;
    return [`--${boundary}\r\nContent-Disposition: form-data; name=${quote(name)}${file}\r\n\r\n`, value, "\r\n"];
  });
  return new Blob([...parts, `--${boundary}--\r\n`], { type: `multipart/form-data; boundary=${boundary}` });
}

module.exports = { FormData, encode };
