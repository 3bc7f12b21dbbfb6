// For OpenAI's two APIs, and the many services that copy Chat Completions.
import { dataUrl } from "../content";
import type { CallOptions, ObjectSchema, Toolkit } from "../types";

export interface FunctionSpec {
  name: string;
  description: string;
  parameters: ObjectSchema;
}

export type ChatAnswer =
  | { role: "tool"; tool_call_id: string; content: string }
  | { role: "user"; content: { type: "image_url"; image_url: { url: string } }[] };

export interface ResponseAnswer {
  type: "function_call_output";
  call_id: string;
  output: string | ({ type: "input_text"; text: string } | { type: "input_image"; image_url: string })[];
}

function functions({ tools }: Toolkit): FunctionSpec[] {
  return Object.entries(tools).map(([name, { description, inputSchema }]) => ({
    name,
    description,
    parameters: inputSchema,
  }));
}

/** The `tools` for `chat.completions.create`. */
export function toChatTools(kit: Toolkit): { type: "function"; function: FunctionSpec }[] {
  return functions(kit).map((spec) => ({ type: "function", function: spec }));
}

/** Runs the calls in an assistant message, in order, and gives the messages to append: none if the model is done. */
export async function answerChat(
  kit: Toolkit,
  message: { tool_calls?: { id: string; function?: { name: string; arguments: string } }[] | null },
  options?: CallOptions,
): Promise<ChatAnswer[]> {
  const answers: ChatAnswer[] = [];
  const images: string[] = [];
  for (const { id, function: called } of message.tool_calls ?? []) {
    if (!called) continue;
    const { text, image } = await kit.call(called.name, called.arguments, options);
    answers.push({ role: "tool", tool_call_id: id, content: text });
    if (image) images.push(dataUrl(image));
  }
  // In this API a tool message holds only text.
  if (images.length === 0) return answers;
  return [...answers, { role: "user", content: images.map((url) => ({ type: "image_url", image_url: { url } })) }];
}

/** The `tools` for `responses.create`. */
export function toResponseTools(kit: Toolkit): (FunctionSpec & { type: "function"; strict: false })[] {
  return functions(kit).map((spec) => ({ type: "function", ...spec, strict: false }));
}

/** Runs the calls in a response, in order, and gives the next input: none if the model is done. */
export async function answerResponse(
  kit: Toolkit,
  response: { output: { type: string }[] },
  options?: CallOptions,
): Promise<ResponseAnswer[]> {
  const answers: ResponseAnswer[] = [];
  for (const item of response.output) {
    if (item.type !== "function_call") continue;
    const call = item as typeof item & { call_id: string; name: string; arguments: string };
    const { text, image } = await kit.call(call.name, call.arguments, options);
    const output: ResponseAnswer["output"] = image
      ? [
          { type: "input_text", text },
          { type: "input_image", image_url: dataUrl(image) },
        ]
      : text;
    answers.push({ type: "function_call_output", call_id: call.call_id, output });
  }
  return answers;
}
