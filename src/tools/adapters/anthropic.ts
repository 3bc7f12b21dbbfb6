import type { CallOptions, Image, ObjectSchema, Toolkit } from "../types";

export interface ToolResultBlock {
  type: "tool_result";
  tool_use_id: string;
  is_error: boolean;
  content: (
    | { type: "text"; text: string }
    | { type: "image"; source: { type: "base64"; media_type: Image["mediaType"]; data: string } }
  )[];
}

/** The `tools` for `messages.create`. */
export function toAnthropicTools(kit: Toolkit): { name: string; description: string; input_schema: ObjectSchema }[] {
  return Object.entries(kit.tools).map(([name, { description, inputSchema }]) => ({
    name,
    description,
    input_schema: inputSchema,
  }));
}

/** Runs the calls in a message, in order, and gives the content of the next user message: none if the model is done. */
export async function answerMessage(
  kit: Toolkit,
  message: { content: { type: string }[] },
  options?: CallOptions,
): Promise<ToolResultBlock[]> {
  const answers: ToolResultBlock[] = [];
  for (const block of message.content) {
    if (block.type !== "tool_use") continue;
    const { id, name, input } = block as typeof block & { id: string; name: string; input: unknown };
    const { text, isError, image } = await kit.call(name, input, options);
    // The API refuses a text block that is only white space.
    const content: ToolResultBlock["content"] = [{ type: "text", text: text.trim() ? text : JSON.stringify(text) }];
    if (image)
      content.push({ type: "image", source: { type: "base64", media_type: image.mediaType, data: image.data } });
    answers.push({ type: "tool_result", tool_use_id: id, is_error: isError, content });
  }
  return answers;
}
