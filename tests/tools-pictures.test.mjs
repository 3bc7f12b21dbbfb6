// What `read_file` does with pictures and documents.
import assert from "node:assert/strict";
import { createCipheriv } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { test } from "node:test";
import { Worker } from "node:worker_threads";
import { PhotonImage } from "@silvia-odwyer/photon-node";
import { processUsage, setProcessLimits } from "sunaba";
import { ROOT } from "./support/fixtures.mjs";
import { PNG, toolkit } from "./support/toolkit.mjs";

const LOSSY_WEBP = "UklGRjwAAABXRUJQVlA4IDAAAADQAQCdASoQABAAAUAmJaACdLoB+AADsAD+8ut//NgVzXPv9//S4P0uD9Lg/9KQAAA=";

/** Its top left quarter is red, and the rest blue. */
function picture(width, height) {
  const pixels = new Uint32Array(width * height).fill(0xffff0000);
  for (let row = 0; row < height / 2; row++) pixels.fill(0xff0000ff, row * width, row * width + width / 2);
  return new PhotonImage(new Uint8Array(pixels.buffer), width, height);
}

/** A JPEG's bytes with an EXIF segment that holds only an orientation. */
function oriented(jpeg, orientation) {
  const exif = `ffe10022457869660000 4d4d002a00000008 0001 0112000300000001000${orientation}0000 00000000`;
  return Buffer.concat([jpeg.subarray(0, 2), Buffer.from(exif.replaceAll(" ", ""), "hex"), jpeg.subarray(2)]);
}

/** The size of what the model was shown, and which of its corners are red. */
function seen({ data }) {
  const shown = PhotonImage.new_from_base64(data);
  const [width, height, pixels] = [shown.get_width(), shown.get_height(), shown.get_raw_pixels()];
  const corners = { NW: 0, NE: width - 1, SW: width * (height - 1), SE: width * height - 1 };
  return [width, height, ...Object.keys(corners).filter((corner) => pixels[corners[corner] * 4] > 128)].join(" ");
}

async function read(t, bytes) {
  return (await toolkit(t, { files: { p: bytes } })).kit.call("read_file", { path: "p" });
}

test("a picture that is too long is scaled down, and one that fits is sent as it is", async (t) => {
  const { text, image } = await read(t, picture(120, 12_000).get_bytes());
  assert.deepEqual([image.mediaType, seen(image)], ["image/png", "20 2000 NW"]);
  assert.match(text, /120×12000; shown at 20×2000, so crop it/);
  const webp = Buffer.from(picture(2000, 8).get_bytes_webp());
  assert.deepEqual((await read(t, webp)).image, { mediaType: "image/webp", data: webp.toString("base64") });
});

test("a photograph that is scaled down stays upright", async (t) => {
  const jpeg = picture(4000, 64).get_bytes_jpeg(90);
  for (const [orientation, expected] of [
    [3, "2000 32 SE"],
    [6, "32 2000 NE"],
    [8, "32 2000 SW"],
  ]) {
    assert.equal(seen((await read(t, oriented(jpeg, orientation))).image), expected);
  }
});

test("a picture of too many bytes is made smaller", async (t) => {
  const noise = createCipheriv("aes-128-ctr", Buffer.alloc(16), Buffer.alloc(16)).update(Buffer.alloc(1100 * 1100 * 4));
  const { image } = await read(t, new PhotonImage(noise, 1100, 1100).get_bytes());
  assert.equal(image.mediaType, "image/jpeg");
  assert.ok(image.data.length <= 5 << 20);
});

test("a damaged picture, or one that claims to be huge, is not sent", async (t) => {
  const whole = picture(300, 300);
  for (const bytes of [whole.get_bytes(), whole.get_bytes_jpeg(90), whole.get_bytes_webp()]) {
    const { text, image } = await read(t, bytes.subarray(0, bytes.length / 2));
    assert.deepEqual([image, /damaged or cut short/.test(text)], [undefined, true], text);
  }
  const lossy = Buffer.from(LOSSY_WEBP, "base64");
  assert.deepEqual([!!(await read(t, lossy)).image, !!(await read(t, lossy.subarray(0, -4))).image], [true, false]);
  const huge = Buffer.from(PNG);
  for (const offset of [16, 20]) huge.writeUInt32BE(60_000, offset);
  assert.match((await read(t, huge)).text, /60000×60000 it is too large/);
});

test("decoding counts against the memory limit of the process, and gives it back", async (t) => {
  const { kit } = await toolkit(t, { files: { large: picture(2000, 2000).get_bytes(), small: PNG } });
  const used = processUsage().memoryBytes;
  const before = setProcessLimits({ maxMemoryBytes: used + (64 << 20) });
  t.after(() => setProcessLimits(before));
  assert.match(await kit.call("read_file", { path: "large" }).then(({ text }) => text), /less memory is free/);
  for (let round = 0; round < 3; round++) assert.ok((await kit.call("read_file", { path: "small" })).image);
  assert.ok(processUsage().memoryBytes < used + (1 << 20));
});

test("the decoder cannot grow past what was set aside for it", async () => {
  const source = `const { PhotonImage } = require(${JSON.stringify(join(ROOT, "dist/tools/pictures/decoder.js"))}).loadDecoder(8 << 20);
    new PhotonImage(new Uint8Array(4 << 20), 1024, 1024);
    require("node:assert").throws(() => new PhotonImage(new Uint8Array(4 << 20), 1024, 1024), WebAssembly.RuntimeError);`;
  assert.deepEqual(await once(new Worker(source, { eval: true, execArgv: [] }), "exit"), [0]);
});

test("a document is named, with what opens it", async (t) => {
  const files = { "a.XLSX": "PK\x03\x04\0", "b.docx": "PK\x03\x04\0", c: "%PDF-1.7", "d.xlsx": "text" };
  const [plain, python] = [await toolkit(t, { files }), await toolkit(t, { files, python: true })];
  assert.match(await python.say("read_file", { path: "a.XLSX" }), /Excel workbook.*pandas.read_excel/);
  assert.match(await python.say("read_file", { path: "c" }), /PDF.*pypdf/);
  assert.match(await plain.say("read_file", { path: "b.docx" }), /Word document.*unzip -p FILE word\/document.xml/);
  assert.equal(await plain.say("read_file", { path: "d.xlsx" }), "text");
});
