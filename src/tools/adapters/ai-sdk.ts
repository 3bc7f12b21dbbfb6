import type { Fields, ObjectSchema, Toolkit, ToolResult } from "../types";

export { type AiSdkSandbox, toAiSdkSandbox, toHarnessProvider } from "../../frameworks/ai-sdk";

// biome-ignore lint/suspicious/noExplicitAny: the SDK's schema type is keyed by a private symbol, so only `any` fits it.
type SdkSchema = any;

// biome-ignore lint/suspicious/noExplicitAny: the two versions have no form of a picture that both types accept as current.
type Picture = any;

type ModelOutput =
  | { type: "text" | "error-text"; value: string }
  | { type: "content"; value: [{ type: "text"; text: string }, Picture] };

/** A tool of the AI SDK, versions 6 and 7. */
export interface AiSdkTool {
  description: string;
  inputSchema: SdkSchema;
  outputSchema?: SdkSchema;
  execute(input: unknown, options?: { abortSignal?: AbortSignal }): Promise<Fields>;
  toModelOutput(call: { output: Fields }): ModelOutput;
}

/** What the SDK's `jsonSchema()` gives. It has no `validate`, as `execute` checks and words its errors better. */
function sdkSchema(schema: ObjectSchema): SdkSchema {
  return { [Symbol.for("vercel.ai.schema")]: true, _type: undefined, jsonSchema: schema, validate: undefined };
}

function toModelOutput({ text, isError, image }: ToolResult, isVersion7: boolean): ModelOutput {
  if (!image) return { type: isError ? "error-text" : "text", value: text };
  return {
    type: "content",
    value: [
      { type: "text", text },
      isVersion7
        ? { type: "file", mediaType: image.mediaType, data: { type: "data", data: image.data } }
        : { type: "image-data", ...image },
    ],
  };
}

/** The `tools` for `generateText`, `streamText` or an agent. */
export function toAiSdkTools(kit: Pick<Toolkit, "tools">): Record<string, AiSdkTool> {
  // Version 7 shows itself by passing `context`. Until then a picture gets the form that both take, and 7 deprecates.
  let isVersion7 = false;
  const tools = Object.entries(kit.tools).map(([name, tool]): [string, AiSdkTool] => [
    name,
    {
      description: tool.description,
      inputSchema: sdkSchema(tool.inputSchema),
      outputSchema: tool.outputSchema && sdkSchema(tool.outputSchema),
      execute(input, options) {
        isVersion7 = options !== undefined && "context" in options;
        return tool.execute(input, { signal: options?.abortSignal });
      },
      toModelOutput: ({ output }) => toModelOutput(tool.present(output), isVersion7),
    },
  ]);
  return Object.fromEntries(tools);
}
