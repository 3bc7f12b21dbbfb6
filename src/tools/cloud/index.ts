// The tools of a toolkit that has the option `cloud`.
import type { Setup } from "../builtin/setup";
import type { ToolDefinition } from "../types";
import { cloudDeleteTemplate, cloudOptions } from "./catalog";
import { cloudCreate, cloudExtend, cloudRelease, cloudStatus } from "./lifecycle";
import { cloudRun } from "./run";
import type { CloudSetup } from "./shared";
import { cloudExec, cloudExpose, cloudJob, cloudTransfer } from "./use";

const FACTORIES: Record<string, (setup: CloudSetup) => ToolDefinition | undefined> = {
  cloud_run: cloudRun,
  cloud_options: cloudOptions,
  cloud_create: cloudCreate,
  cloud_status: cloudStatus,
  cloud_exec: cloudExec,
  cloud_job: cloudJob,
  cloud_transfer: cloudTransfer,
  cloud_extend: cloudExtend,
  cloud_expose: cloudExpose,
  cloud_release: cloudRelease,
  cloud_delete_template: cloudDeleteTemplate,
};

export const CLOUD_TOOLS = Object.fromEntries(
  Object.entries(FACTORIES).map(([name, create]) => [
    name,
    ({ cloud, ...setup }: Setup) => cloud && create({ ...setup, cloud }),
  ]),
);
