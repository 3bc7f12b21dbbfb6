import { mapValues, omit, Schema } from "koishi";
import type { ProviderOptions } from "sunaba";
import { cloudEnUS, cloudZhCN } from "./locales";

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

const FIELDS = {
  apiKey: Schema.string().role("secret"),
  baseUrl: Schema.string(),
  template: Schema.string(),
  authority: Schema.natural().min(1).default(4),
  maxMachines: Schema.natural().min(1).default(2),
  maxMinutes: Schema.natural().min(5).default(60),
  idleMinutes: Schema.natural().min(1).default(15),
};

const OWN_FIELDS = {
  e2b: { sandboxUrl: Schema.string() },
  bailian: { project: Schema.string() },
  delta: { maxGpus: Schema.natural() },
  merv: { project: Schema.string(), maxGpus: Schema.natural(), maxPricePerHour: Schema.number().min(0) },
};

const WORDS = { "zh-CN": cloudZhCN.config, "en-US": cloudEnUS.config };
const FIELD_WORDS = mapValues(WORDS, (words) => omit(words, ["$desc", "backend"]));

/** The console shows the fields of the chosen backend only. With `none`, nothing but `backend` is set. */
export const CloudSettings = Schema.intersect([
  Schema.object({ backend: Schema.union(["none", ...Object.keys(OWN_FIELDS)]).default("none") }).i18n(WORDS),
  Schema.union([
    Schema.object({ backend: Schema.const<string>("none") }),
    ...Object.entries(OWN_FIELDS).map(([backend, own]) =>
      Schema.object({ backend: Schema.const(backend).required(), ...FIELDS, ...own }).i18n(FIELD_WORDS),
    ),
  ]),
]);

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
