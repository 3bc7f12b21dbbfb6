// Ishiki's resource store as files: assets/NAME and artifacts/TOOL/NAME. Only reading one downloads it.
import type { FileProvider } from "sunaba";
import type { ResourceKind, ResourceStore } from "./host";

// The store makes host paths of these, so nothing that Windows takes for a separator may get through.
const ASSET = /^\/assets\/([0-9a-f]{32})$/;
const ARTIFACT = /^\/artifacts\/([^/\\:]+)\/([0-9a-f]{16}\.bin)$/;

function keyOf(path: string): [ResourceKind, string, string] | undefined {
  const [, id] = ASSET.exec(path) ?? [];
  if (id) return ["asset", "", id];
  const [, tool, name] = ARTIFACT.exec(path) ?? [];
  return tool && name ? ["artifact", tool, name] : undefined;
}

function notFound(cause?: unknown): Error {
  return Object.assign(new Error("no such resource", { cause }), { code: "ENOENT" });
}

export function provideResources(store: ResourceStore): FileProvider {
  const folders = (names: string[]) => names.map((name) => ({ name, directory: true }));
  const files = (names: string[]) => names.map((name) => ({ name, directory: false }));

  async function toolOf(path: string): Promise<string | undefined> {
    return (await store.namespaces("artifact")).find((tool) => path === `/artifacts/${tool}`);
  }

  return {
    async stat(path) {
      const key = keyOf(path);
      if (key) {
        const meta = await store.getMeta(...key);
        if (!meta) return undefined;
        const mtimeMs = new Date(meta.fetchedAt ?? meta.createdAt ?? 0).getTime();
        return { directory: false, size: meta.byteLength ?? 0, mtimeMs };
      }
      return ["/", "/assets", "/artifacts"].includes(path) || (await toolOf(path)) ? { directory: true } : undefined;
    },
    async readdir(path) {
      if (path === "/") return folders(["artifacts", "assets"]);
      if (path === "/assets") return files(await store.names("asset", ""));
      if (path === "/artifacts") return folders(await store.namespaces("artifact"));
      const tool = await toolOf(path);
      if (tool === undefined) throw notFound();
      return files(await store.names("artifact", tool));
    },
    async readFile(path) {
      const key = keyOf(path);
      if (!key) throw notFound();
      try {
        return await store.readBytes(...key);
      } catch (error) {
        throw notFound(error);
      }
    },
  };
}
