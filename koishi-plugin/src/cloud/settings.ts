import { Schema } from "koishi";
import type { ProviderOptions } from "sunaba";

export interface CloudSettings {
  backend: "none" | ProviderOptions["backend"];
  apiKey?: string;
  baseUrl?: string;
  sandboxUrl?: string;
  project?: string;
  template?: string;
  authority: number;
  maxMachines: number;
  maxMinutes: number;
  idleMinutes: number;
  maxGpus?: number;
  maxPricePerHour?: number;
}

export const CloudSettings = Schema.object({
  backend: Schema.union(["none", "e2b", "bailian", "delta", "merv"] as const).default("none"),
  apiKey: Schema.string().role("secret"),
  baseUrl: Schema.string(),
  sandboxUrl: Schema.string(),
  project: Schema.string(),
  template: Schema.string(),
  authority: Schema.natural().min(1).default(4),
  maxMachines: Schema.natural().min(1).default(2),
  maxMinutes: Schema.natural().min(5).default(60),
  idleMinutes: Schema.natural().min(1).default(15),
  maxGpus: Schema.natural(),
  maxPricePerHour: Schema.number().min(0),
});

/** A form leaves an empty string where a field was cleared. */
const filled = (text?: string): string | undefined => text?.trim() || undefined;

/** Each service's own names for the settings. What is not set falls back on its usual variables. */
export function providerOptions(settings: CloudSettings, stateDir: string): ProviderOptions {
  const { backend, maxMachines, maxMinutes, idleMinutes, maxGpus, maxPricePerHour } = settings;
  const [apiKey, baseUrl, project] = [settings.apiKey, settings.baseUrl, settings.project].map(filled);
  const limits = { maxLifetimeSeconds: maxMinutes * 60, idleSeconds: idleMinutes * 60 };
  const shared = { apiKey, stateDir, caps: { maxMachines, maxGpus, maxPricePerHour, ...limits } };
  switch (backend) {
    case "e2b":
      return { ...shared, backend, apiUrl: baseUrl, sandboxUrl: filled(settings.sandboxUrl) };
    case "bailian":
      return { ...shared, backend, baseUrl, workspaceId: project };
    case "merv":
      return { ...shared, backend, baseUrl, projectId: project };
    case "delta":
      return { ...shared, backend, baseUrl };
    case "none":
      throw new Error("no cloud service is set");
  }
}

const TEMPLATE_OPTION: Record<string, string> = { delta: "image", merv: "instanceType" };

export function machineOptions({ backend, template }: CloudSettings): Record<string, unknown> {
  return { [TEMPLATE_OPTION[backend] ?? "template"]: filled(template) };
}
