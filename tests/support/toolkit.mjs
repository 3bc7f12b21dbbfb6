import { createToolkit } from "sunaba/tools";
import { sandbox } from "./fixtures.mjs";

/** One transparent pixel. */
export const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==",
  "base64",
);

/** A sandbox, its toolkit, the warnings so far, and `say`, which gives the text that a model gets for a call. */
export async function toolkit(t, sandboxOptions, options) {
  const box = await sandbox(t, sandboxOptions);
  const warnings = [];
  const kit = await createToolkit(box, { logger: { warn: (message) => warnings.push(message) }, ...options });
  return { box, kit, warnings, say: async (name, input) => (await kit.call(name, input)).text };
}
