// What this plugin uses of koishi-plugin-ishiki, declared here so that it need not be installed.
import { type Context, Service } from "koishi";
import { findPlugin } from "../installed";
import { PlainFileScheme, PlainResourceError } from "./plain-scheme";

export const SERVICE = "ishiki.ext.workspace";

export type ResourceKind = "asset" | "artifact";

export interface ResourceStore {
  readBytes(kind: ResourceKind, namespace: string, name: string): Promise<Uint8Array>;
  getMeta(
    kind: ResourceKind,
    namespace: string,
    name: string,
  ): Promise<{ byteLength?: number; fetchedAt?: number; createdAt?: number } | undefined>;
  names(kind: ResourceKind, namespace: string): Promise<string[]>;
  namespaces(kind: ResourceKind): Promise<string[]>;
}

/** What Ishiki passes for each runtime. */
export interface ExtensionHost {
  /** The runtime's folder. */
  home: string;
  /** The profile's folder. */
  root: string;
  fiber?: Context;
  resources?: { store?: ResourceStore; attach(handler: object): () => void };
}

export interface ResourceUrl {
  href: string;
  authority: string;
  segments: string[];
}

export interface Filesystem {
  stat(path: string): Promise<{ isDirectory: boolean; size: number }>;
  readFileBuffer(path: string): Promise<Uint8Array>;
  readdir(path: string): Promise<string[]>;
}

/** Without `filesystem`, the path is the host's. */
export interface OpenedFile {
  path: string;
  filesystem?: Filesystem;
}

export interface IshikiClasses {
  Extension: new (ctx: Context, shortName: string) => Service;
  FileScheme: new () => object;
  ResourceError: new (code: string, message: string) => Error;
}

class PlainExtension extends Service {
  constructor(ctx: Context, shortName: string) {
    super(ctx, `ishiki.ext.${shortName}`, true);
  }
}

/** Ishiki's own classes, which its console and its error handling recognise; ours for any that it does not export. */
export function ishikiClasses(ctx: Context): IshikiClasses {
  const plugin = findPlugin(ctx, "koishi-plugin-ishiki");
  const exported = plugin?.require(plugin.main) ?? {};
  const { Extension = PlainExtension, FileScheme = PlainFileScheme, ResourceError = PlainResourceError } = exported;
  return { Extension, FileScheme, ResourceError };
}
