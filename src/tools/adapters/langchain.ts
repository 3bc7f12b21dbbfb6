import { dataUrl } from "../content";
import type { ObjectSchema, Toolkit } from "../types";

/** What `DynamicStructuredTool` is made from. */
export interface LangChainFields {
  name: string;
  description: string;
  schema: ObjectSchema;
  verboseParsingErrors: true;
  func(input: unknown, runManager?: unknown, config?: { signal?: AbortSignal }): Promise<string | object[]>;
}

/** Pass `DynamicStructuredTool` from `@langchain/core/tools`, so that the tools belong to your copy of LangChain. */
export function toLangChainTools<T>(kit: Toolkit, DynamicStructuredTool: new (fields: LangChainFields) => T): T[] {
  return Object.entries(kit.tools).map(
    ([name, { description, inputSchema }]) =>
      new DynamicStructuredTool({
        name,
        description,
        schema: inputSchema,
        verboseParsingErrors: true,
        async func(input, _runManager, config) {
          const { text, image } = await kit.call(name, input, { signal: config?.signal });
          if (!image) return text;
          return [
            { type: "text", text },
            { type: "image_url", image_url: { url: dataUrl(image) } },
          ];
        },
      }),
  );
}
