// Package tarballs. As in npm, only plain files are unpacked: a link in an archive could lead out of its folder.

const { Buffer } = require("buffer");
const fs = require("fs");
const path = require("path");
const zlib = require("zlib");
const { NpmError } = require("internal/npm/output");

const BLOCK = 512;
/** Every packed file has this time, so that the same files give the same tarball. */
const PACKED_AT = Date.UTC(1985, 9, 26, 8, 15) / 1000;

const padded = (size) => Math.ceil(size / BLOCK) * BLOCK;
const text = (bytes, start, end) => bytes.toString("utf8", start, end).replace(/\0.*/s, "");

/** The files of a tarball, without the folder that holds them all. @param {Buffer} packed */
function* filesOf(packed) {
  const tar = packed[0] === 0x1f && packed[1] === 0x8b ? zlib.gunzipSync(packed) : packed;
  let longName;
  for (let at = 0; at < tar.length && tar[at] !== 0; ) {
    const size = Number.parseInt(text(tar, at + 124, at + 136), 8);
    if (!(size >= 0 && at + BLOCK + size <= tar.length))
      throw new NpmError("TAR_BAD_ARCHIVE", "The tarball is damaged");
    const data = tar.subarray(at + BLOCK, at + BLOCK + size);
    const type = text(tar, at + 156, at + 157) || "0";
    const prefix = text(tar, at + 257, at + 263) === "ustar" ? text(tar, at + 345, at + 500) : "";
    const whole = longName ?? [prefix, text(tar, at, at + 100)].filter(Boolean).join("/");
    const parts = whole.split("/").slice(1);
    if (type === "0" && parts.at(-1) && !parts.includes("..")) {
      yield { name: path.join(...parts), mode: Number.parseInt(text(tar, at + 100, at + 108), 8), data };
    }
    if (type === "L") longName = text(data);
    else longName = type === "x" ? /^\d+ path=(.*)$/m.exec(data.toString())?.[1] : undefined;
    at += BLOCK + padded(size);
  }
}

function unpack(packed, folder) {
  const made = new Set();
  for (const { name, mode, data } of filesOf(packed)) {
    const file = path.join(folder, name);
    const parent = path.dirname(file);
    if (!made.has(parent)) fs.mkdirSync(parent, { recursive: true });
    made.add(parent);
    fs.writeFileSync(file, data, { mode: mode & 0o111 ? 0o755 : 0o644 });
  }
}

function manifestOf(packed) {
  for (const { name, data } of filesOf(packed)) {
    if (name === "package.json") return JSON.parse(data.toString().replace(/^\uFEFF/, ""));
  }
  throw new NpmError("ENOENT", "The tarball has no package.json");
}

function entry(name, type, mode, data) {
  const block = Buffer.alloc(BLOCK + padded(data.length));
  const octal = (value, at, digits) => block.write(`${value.toString(8).padStart(digits, "0")} `, at);
  block.write(name, 0, 100);
  octal(mode, 100, 6);
  octal(data.length, 124, 10);
  octal(PACKED_AT, 136, 10);
  block.write(`        ${type}`, 148);
  block.write("ustar\u000000", 257);
  const checksum = block.subarray(0, BLOCK).reduce((sum, byte) => sum + byte);
  block.write(`${checksum.toString(8).padStart(6, "0")} \0`, 148);
  block.set(data, BLOCK);
  return block;
}

/** A record states its own length, digits included. */
function pathRecord(name) {
  const rest = Buffer.byteLength(` path=${name}\n`);
  return Buffer.from(`${rest + `${rest + `${rest}`.length}`.length} path=${name}\n`);
}

/** @param {{ name: string, mode: number, data: Buffer }[]} files */
function pack(files) {
  const blocks = files.flatMap(({ name, mode, data }) => {
    const whole = `package/${name}`;
    const fits = /^[ -~]{0,99}$/.test(whole);
    return [...(fits ? [] : [entry("PaxHeader", "x", mode, pathRecord(whole))]), entry(whole, "0", mode, data)];
  });
  return zlib.gzipSync(Buffer.concat([...blocks, Buffer.alloc(2 * BLOCK)]), { level: 9 });
}

module.exports = { filesOf, manifestOf, pack, unpack };
