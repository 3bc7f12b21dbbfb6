import type { ErrorType } from "./types";

const GENERAL_HINTS: Record<ErrorType, string> = {
  validation: "Correct the call as the message says; index.d.ts documents every option.",
  auth: "Check the credential.",
  permission: "Check the modes of the mounts and files, and the sandbox's limits.",
  not_found: "Check the name. A relative path starts at the sandbox's working directory.",
  network: "Check the address and the connection.",
  api: "The service reported this. Check its status before you try again.",
  timeout: "The outcome is unknown. Look at the state before you try again.",
  unsupported: "See the sandbox's capabilities, or choose another backend.",
  requires_confirmation: "Repeat the call with its confirmation if you mean it.",
  internal: "This is a fault of sunaba or of the host. Please report it with this message.",
};

interface Details {
  hint?: string;
  code?: string;
  cause?: unknown;
}

export class SunabaError extends Error {
  override readonly name = "SunabaError";
  readonly type: ErrorType;
  readonly hint: string;
  declare readonly code?: string;

  constructor(type: ErrorType, message: string, { hint, code, cause }: Details = {}) {
    super(message, cause === undefined ? undefined : { cause });
    this.type = type;
    this.hint = hint ?? GENERAL_HINTS[type];
    if (code) this.code = code;
  }
}

/** A wrong file call, with Node's code for it. */
export function fileError(code: string, message: string): SunabaError {
  return new SunabaError("validation", `${code}: ${message}`, { code });
}

/** The message of anything that was thrown. */
export function messageOf(thrown: unknown): string {
  try {
    return String(thrown instanceof Error ? thrown.message : thrown);
  } catch {
    return "a value that cannot be shown as text";
  }
}
