import { randomBytes } from "node:crypto";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Sandbox } from "../types";

export function randomName(): string {
  return randomBytes(6).toString("hex");
}

/** A folder in the sandbox for the toolkit's own files. It is made when first needed. */
export class Scratch {
  readonly path: string;

  constructor(readonly box: Sandbox) {
    // On a real machine other users share the temporary folder, so the name must not be known in advance.
    if (box.backend === "local") this.path = "/tmp/sunaba";
    else if (box.backend === "native") this.path = join(tmpdir(), `sunaba-${randomName()}`).replaceAll("\\", "/");
    else this.path = `/tmp/sunaba-${randomName()}`;
  }

  create(): Promise<void> {
    return this.box.fs.mkdir(this.path, { recursive: true, mode: 0o700 });
  }
}
