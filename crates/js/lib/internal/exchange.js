// One HTTP request and its response, for `fetch` and `http` alike.

const loop = require("internal/loop");

const host = native.bindings.http;

const isToken = (text) => /^[\w!#$%&'*+.^`|~-]+$/.test(text);
const isHeaderValue = (text) => /^[\t -~\x80-\xff]*$/.test(text);

class Exchange {
  #body;
  #interrupt;
  #failure;

  #await(start) {
    return new Promise((resolve, reject) => {
      if (this.#failure) throw this.#failure.reason;
      const operation = loop.start(start(), (error, value) =>
        error ? reject(Object.assign(new Error(error.message), { code: error.code })) : resolve(value),
      );
      this.#interrupt = (reason) => {
        operation.cancel();
        reject(reason);
      };
    });
  }

  /** @returns {Promise<{ status: number, reason: string, url: string, headers: [string, string][] }>} */
  async send({ method, url, headers, body, redirects = 0, insecure = false }) {
    const fields = headers
      .flat()
      .map((text) => `${text}\0`)
      .join("");
    const response = await this.#await(() => host.send(method, url, fields, body, redirects, insecure));
    this.#body = response.body;
    return response;
  }

  /** The next piece of the body, or undefined at its end. */
  read() {
    return this.#await(() => host.read(this.#body));
  }

  abort(reason) {
    this.#failure ??= { reason };
    this.#interrupt?.(reason);
    if (this.#body) host.close(this.#body);
  }
}

module.exports = { Exchange, isHeaderValue, isToken };
