// Files whose contents are fetched when they are first needed. Until then only their folders are in the sandbox.
import { posix } from "node:path";
import * as check from "../../check";
import { followLinks } from "../../tools/files";
import type { Sandbox } from "../../types";
import { unlessMissing, writeWhole } from "../shared";
import type { LazyFileProvider } from "./types";

interface LazyFile {
  provide: LazyFileProvider;
  loading?: Promise<void>;
}

export class LazyFiles {
  /** By their paths without links. */
  readonly #waiting = new Map<string, LazyFile>();

  constructor(readonly box: Sandbox) {}

  async add(path: string, provide: LazyFileProvider): Promise<void> {
    await this.box.fs.mkdir(posix.dirname(path), { recursive: true });
    this.#waiting.set(await this.#real(path, true), { provide });
  }

  /** `path` without links, or with only its last name left as it is. That name need not exist. */
  async #real(path: string, follow: boolean): Promise<string> {
    const end = (follow && (await unlessMissing(followLinks(this.box, path)))?.path) || path;
    const folder = await unlessMissing(this.box.fs.realpath(posix.dirname(end)));
    return folder ? posix.join(folder, posix.basename(end)) : end;
  }

  async #within(path: string, follow: boolean): Promise<[string, LazyFile][]> {
    if (this.#waiting.size === 0) return [];
    const folder = posix.join(await this.#real(path, follow), "/");
    return [...this.#waiting].filter(([each]) => `${each}/`.startsWith(folder));
  }

  /** The real path of the lazy file that `path` leads to, if it does. */
  async find(path: string, follow = true): Promise<string | undefined> {
    const real = this.#waiting.size > 0 ? await this.#real(path, follow) : path;
    return this.#waiting.has(real) ? real : undefined;
  }

  async namesIn(folder: string): Promise<string[]> {
    const below = await this.#within(folder, true);
    const real = below.length > 0 ? await this.box.fs.realpath(folder) : folder;
    return below.filter(([path]) => posix.dirname(path) === real).map(([path]) => posix.basename(path));
  }

  /** Brings in the file at `path`, if it is a lazy one. */
  async load(path: string): Promise<void> {
    const real = await this.find(path);
    if (real) await this.loadBelow(real);
  }

  /** Brings in the files at or below `path`. A loader that fails is tried again the next time. */
  async loadBelow(path: string): Promise<void> {
    const loads = (await this.#within(path, true)).map(([each, file]) => {
      file.loading ??= this.#fetch(each, file).finally(() => (file.loading = undefined));
      return file.loading;
    });
    await Promise.all(loads);
  }

  async #fetch(path: string, { provide }: LazyFile): Promise<void> {
    await writeWhole(this.box, path, check.data(await provide(), `the content of the lazy file ${path}`));
    this.#waiting.delete(path);
  }

  /** Runs `change`, which replaces or removes what is at or below `path`, and then drops the loaders there unasked. */
  async overrule(path: string, follow: boolean, change: () => Promise<void>): Promise<void> {
    const files = await this.#within(path, follow);
    await Promise.allSettled(files.map(([, { loading }]) => loading));
    const dropped = files.filter(([each]) => this.#waiting.delete(each));
    try {
      await change();
    } catch (error) {
      for (const [each, file] of dropped) this.#waiting.set(each, file);
      throw error;
    }
  }
}
