// An npm registry on the loopback interface, whose packages are made from a description.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";

/** A tar entry. A `{ target }` in the place of the text makes a symbolic link. */
function tarEntry(name, content) {
  const data = Buffer.from(content.target ? "" : content);
  const block = Buffer.alloc(512 + Math.ceil(data.length / 512) * 512);
  block.write(name);
  block.write("0000644", 100);
  block.write(data.length.toString(8).padStart(11, "0"), 124);
  block.write(`        ${content.target ? `2${content.target}` : "0"}`, 148);
  block.write(
    `${block
      .reduce((sum, byte) => sum + byte)
      .toString(8)
      .padStart(6, "0")}\0`,
    148,
  );
  data.copy(block, 512);
  return block;
}

/** `packages` maps `name@version` to further fields of package.json, and `files`. The last version listed is the latest. */
export async function startRegistry(packages) {
  const [bodies, requests] = [new Map(), []];
  const server = createServer((request, response) => {
    requests.push(request.url);
    const body = bodies.get(decodeURIComponent(request.url));
    response.writeHead(body ? 200 : 404).end(Buffer.isBuffer(body) ? body : JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  for (const [id, { files, ...fields }] of Object.entries(packages)) {
    const [, name, version] = /^(.+)@(.+)$/.exec(id);
    const manifest = { name, version, ...fields };
    const all = { "package.json": JSON.stringify(manifest), "index.js": `module.exports = "${id}"`, ...files };
    const entries = Object.entries(all).map(([file, content]) => tarEntry(`package/${file}`, content));
    const tarball = gzipSync(Buffer.concat([...entries, Buffer.alloc(1024)]));
    const path = `/${name}/-/${name.split("/").pop()}-${version}.tgz`;
    const dist = { tarball: url + path, integrity: `sha512-${createHash("sha512").update(tarball).digest("base64")}` };
    const versions = { ...bodies.get(`/${name}`)?.versions, [version]: { ...manifest, dist } };
    bodies.set(path, tarball).set(`/${name}`, { name, "dist-tags": { latest: version }, versions });
  }
  return { url, requests, close: () => server.close().closeAllConnections() };
}
