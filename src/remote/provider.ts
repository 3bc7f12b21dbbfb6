// What a service has, apart from any one machine.
import { exactMethods } from "../arguments";
import { Link } from "../bridge";
import * as check from "../check";
import type {
  BailianProvider,
  BailianTemplate,
  DeltaProvider,
  E2bTemplate,
  Listing,
  MervProvider,
  Provider,
  TemplateBuild,
  WaitOptions,
} from "../types";
import { record, tidy, toInfo } from "./wire";

/** The methods of every service. One that this service lacks rejects as `unsupported`. */
export type AnyProvider = Provider &
  Omit<BailianProvider, keyof Provider | "createTemplate" | "hardware"> &
  Pick<MervProvider, "hardware" | "projects"> &
  Pick<DeltaProvider, "recommend" | "usage"> & {
    createTemplate(spec: (E2bTemplate | BailianTemplate) & WaitOptions): Promise<TemplateBuild>;
  };

export function provider(given: unknown): AnyProvider {
  const options = { ...check.object(given, "options") };
  const link = new Link();
  link.callNow("remote.checkProvider", { options });

  async function call<T>(method: string, rest?: unknown, named?: object): Promise<T> {
    const { signal, ...args } = record(rest, `${method} options`);
    const request = { signal: signal === undefined ? undefined : check.signal(signal, "signal") };
    return link.call("remote.provider", { options, method, args: { ...args, ...named } }, request);
  }

  async function list<T>(method: string, rest?: unknown, convert: (item: object) => T = tidy): Promise<Listing<T>> {
    const { items, complete } = await call<Listing<object>>(method, rest);
    return { items: items.map((item) => convert(item)), complete };
  }

  return exactMethods<AnyProvider>({
    backend: options.backend as Provider["backend"],
    list: (filter) => list("list", filter, toInfo),
    images: () => list("images"),
    hardware: (filter) => list("hardware", filter),
    templates: (page) => list("templates", page),
    template: (id) => call("template", undefined, { id }),
    createTemplate: async (spec) => tidy(await call("createTemplate", spec)),
    updateTemplate: async (id, spec) => tidy(await call("updateTemplate", spec, { id })),
    deleteTemplate: async (id, consent) => void (await call("deleteTemplate", consent, { id })),
    buildStatus: async (templateId, buildId, wait) => tidy(await call("buildStatus", wait, { templateId, buildId })),
    uploadFile: (path, rest) => call("uploadFile", rest, { path }),
    file: (id) => call("file", undefined, { id }),
    projects: () => list("projects"),
    recommend: (needs) => call("recommend", needs),
    usage: () => call("usage"),
  });
}
