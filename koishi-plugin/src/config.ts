import { Schema } from "koishi";
import { CloudSettings } from "./cloud/settings";
import { descriptions } from "./messages";

export const MIB = 2 ** 20;

/** What one channel has in place of the general settings. */
export interface Override {
  enabled?: boolean;
  authority?: number;
  network?: boolean;
  quotaMiB?: number;
}

export interface Config {
  authority: number;
  dataDir: string;
  logLevel: number;
  authorities: { tools?: number; run?: number; reset?: number };
  groups: Record<string, Override | null>;
  workspace: {
    network: boolean;
    javascript: boolean;
    python: boolean;
    pythonPackages: string;
    pipIndex: string;
    npmRegistry: string;
    timeZone: string;
    jobs: boolean;
    timeoutSeconds: number;
    jobMinutes: number;
    idleMinutes: number;
    expireDays: number;
    quotaMiB: number;
    tmpMiB: number;
    memoryMiB: number;
    mounts: string[];
    skills: string[];
    templates: Record<string, string>;
  };
  limits: {
    memoryMiB?: number;
    diskMiB: number;
    commands: number;
    jobs: number;
    openSandboxes: number;
    callsPerMinute: number;
    auditMiB: number;
  };
  chat: { maxReplyChars: number; maxReplyLines: number; maxFileMiB: number };
  chatluna: { enabled: boolean; prefix: string };
  yesimbot: { enabled: boolean };
  console: { withoutLogin: boolean };
  cloud: CloudSettings;
}

const positive = () => Schema.natural().min(1);

export const Config: Schema<Partial<Config>, Config> = Schema.object({
  authority: positive().default(3),
  dataDir: Schema.path({ filters: ["directory"], allowCreate: true }).default("data/sunaba"),
  logLevel: Schema.natural().max(3).default(2),
  authorities: Schema.object({ tools: positive(), run: positive(), reset: positive() }),
  groups: Schema.dict(
    Schema.object({
      enabled: Schema.boolean().default(true),
      authority: positive(),
      network: Schema.boolean(),
      quotaMiB: positive(),
    }),
  ),
  workspace: Schema.object({
    network: Schema.boolean().default(false),
    javascript: Schema.boolean().default(true),
    python: Schema.boolean().default(true),
    // Not a path field, which shows an empty one as the root folder.
    pythonPackages: Schema.string().default(""),
    pipIndex: Schema.string().default(""),
    npmRegistry: Schema.string().default(""),
    timeZone: Schema.string().default(""),
    jobs: Schema.boolean().default(true),
    timeoutSeconds: positive().default(30),
    jobMinutes: positive().default(60),
    idleMinutes: Schema.number().min(0).max(10_080).default(30),
    expireDays: Schema.natural().default(0),
    quotaMiB: positive().default(256),
    tmpMiB: positive().default(64),
    memoryMiB: positive().default(512),
    mounts: Schema.array(String).role("table"),
    skills: Schema.array(String).role("table"),
    templates: Schema.dict(Schema.string().role("textarea")),
  }),
  limits: Schema.object({
    memoryMiB: positive(),
    diskMiB: positive().default(4096),
    commands: positive().default(4),
    jobs: positive().default(6),
    openSandboxes: positive().default(8),
    callsPerMinute: Schema.natural().default(30),
    auditMiB: positive().default(8),
  }),
  chat: Schema.object({
    maxReplyChars: Schema.natural().min(100).default(1500),
    maxReplyLines: Schema.natural().min(4).default(30),
    maxFileMiB: positive().default(20),
  }),
  chatluna: Schema.object({
    enabled: Schema.boolean().default(true),
    prefix: Schema.string()
      .pattern(/^[\w-]{0,40}$/)
      .default("sunaba_"),
  }),
  yesimbot: Schema.object({ enabled: Schema.boolean().default(true) }),
  console: Schema.object({ withoutLogin: Schema.boolean().default(false) }),
})
  .i18n(descriptions("plugin"))
  .set("cloud", CloudSettings) as Schema<Partial<Config>, Config>;
