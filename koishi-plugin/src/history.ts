import type { ToolCallRecord } from "sunaba/tools";

export interface PastCommand {
  workspace: string;
  command: string;
  /** Missing if it could not be run. */
  exitCode?: number;
  startedAt: number;
  durationMs: number;
}

const KEPT_COMMANDS = 100;
const KEPT_CHARACTERS = 500;

/** The latest commands of all workspaces, newest first, in memory only. */
export class History {
  readonly commands: PastCommand[] = [];

  /** A toolkit's `onCall` for one workspace. */
  recorder(workspace: string): (call: ToolCallRecord) => void {
    return ({ name, input, output, durationMs }) => {
      const { command } = Object(input);
      if (name !== "bash" || typeof command !== "string") return;
      this.commands.unshift({
        workspace,
        command: command.length > KEPT_CHARACTERS ? `${command.slice(0, KEPT_CHARACTERS)}…` : command,
        exitCode: output?.exitCode as number | undefined,
        startedAt: Date.now() - durationMs,
        durationMs,
      });
      this.commands.splice(KEPT_COMMANDS);
    };
  }
}
