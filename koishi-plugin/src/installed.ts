import { createRequire } from "node:module";
import type { Context } from "koishi";

/**
 * Another plugin, if it is installed. Its `require` loads the very copies that the plugin uses, which an
 * `import` would not: that takes the ES module build.
 */
export function findPlugin(ctx: Context, plugin: string): { main: string; require: NodeJS.Require } | undefined {
  try {
    const main = require.resolve(plugin, { paths: [ctx.baseDir, __dirname] });
    return { main, require: createRequire(main) };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "MODULE_NOT_FOUND") return undefined;
    throw error;
  }
}
