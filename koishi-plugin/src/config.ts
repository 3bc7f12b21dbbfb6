import { Schema } from "koishi";
import { CloudSettings } from "./cloud/settings";
import { descriptions } from "./messages";

export const MIB = 2 ** 20;

export interface Config {
  authority: number;
  dataDir: string;
  logLevel: number;
  workspace: {
    network: boolean;
    javascript: boolean;
    python: boolean;
    pythonPackages: string;
    pipIndex: string;
    jobs: boolean;
    timeoutSeconds: number;
    jobMinutes: number;
    idleMinutes: number;
    quotaMiB: number;
    memoryMiB: number;
    mounts: string[];
    skills: string[];
    templates: Record<string, string>;
  };
  chat: { maxReplyChars: number; maxFileMiB: number };
  cloud: CloudSettings;
  chatluna: { enabled: boolean; prefix: string };
}

export const Config: Schema<Partial<Config>, Config> = Schema.object({
  authority: Schema.natural().min(1).default(3),
  dataDir: Schema.path({ filters: ["directory"], allowCreate: true }).default("data/sunaba"),
  logLevel: Schema.natural().max(3).default(2),
  workspace: Schema.object({
    network: Schema.boolean().default(false),
    javascript: Schema.boolean().default(true),
    python: Schema.boolean().default(true),
    pythonPackages: Schema.path({ filters: ["directory"] }).default(""),
    pipIndex: Schema.string().default(""),
    jobs: Schema.boolean().default(true),
    timeoutSeconds: Schema.natural().min(1).default(30),
    jobMinutes: Schema.natural().min(1).default(60),
    idleMinutes: Schema.number().min(0).max(10_080).default(30),
    quotaMiB: Schema.natural().min(1).default(256),
    memoryMiB: Schema.natural().min(1).default(512),
    mounts: Schema.array(String).role("table"),
    skills: Schema.array(String).role("table"),
    templates: Schema.dict(Schema.string().role("textarea")),
  }),
  chat: Schema.object({
    maxReplyChars: Schema.natural().min(100).default(1500),
    maxFileMiB: Schema.natural().min(1).default(20),
  }),
  cloud: CloudSettings,
  chatluna: Schema.object({
    enabled: Schema.boolean().default(true),
    prefix: Schema.string()
      .pattern(/^[\w-]{0,40}$/)
      .default("sunaba_"),
  }),
}).i18n(descriptions("plugin"));
