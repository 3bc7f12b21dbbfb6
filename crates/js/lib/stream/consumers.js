const { Buffer } = require("buffer");

const blob = async (stream) => new Blob(await Array.fromAsync(stream));
const toBytes = (chunk) =>
  ArrayBuffer.isView(chunk) ? Buffer._adopt(chunk) : Buffer.from(chunk instanceof ArrayBuffer ? chunk : `${chunk}`);
const buffer = async (stream) => Buffer.concat(await Array.fromAsync(stream, toBytes));

async function text(stream) {
  const decoder = new TextDecoder();
  let whole = "";
  for await (const chunk of stream)
    whole += typeof chunk === "string" ? chunk : decoder.decode(chunk, { stream: true });
  return whole + decoder.decode();
}

module.exports = {
  blob,
  buffer,
  text,
  json: async (stream) => JSON.parse(await text(stream)),
  arrayBuffer: async (stream) => (await buffer(stream)).buffer,
};
