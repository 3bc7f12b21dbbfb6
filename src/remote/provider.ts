// What a service has, apart from any one machine.
import type { Unchecked } from "../../protocol";
import { exactMethods } from "../arguments";
import { Link, type Method, type Params } from "../bridge";
import * as check from "../check";
import type {
  BailianProvider,
  BailianTemplate,
  DeltaProvider,
  E2bTemplate,
  MervProvider,
  Provider,
  TemplateBuild,
  WaitOptions,
} from "../types";
import { record, toInfo } from "./wire";

/** The methods of every service. One that this service lacks rejects as `unsupported`. */
export type AnyProvider = Provider &
  Omit<BailianProvider, keyof Provider | "createTemplate" | "hardware"> &
  Pick<MervProvider, "hardware" | "projects"> &
  Pick<DeltaProvider, "recommend" | "usage"> & {
    createTemplate(spec: (E2bTemplate | BailianTemplate) & WaitOptions): Promise<TemplateBuild>;
  };

export function provider(given: unknown): AnyProvider {
  const options = check.object(given, "options");
  const link = new Link();
  link.callNow("remote.openProvider", options);
  const idOf = (id: unknown): string => check.string(id, "the id");

  /** Calls a method with the caller's options, of which the signal stays on this side. */
  async function call<M extends Method>(method: M, given: unknown, params: (options: Unchecked) => Params<M>) {
    const { signal, ...rest } = record(given, `${method.replace("provider.", "")} options`);
    return link.call(method, params(rest), {
      signal: signal === undefined ? undefined : check.signal(signal, "signal"),
    });
  }
  const asGiven = (options: Unchecked): Unchecked => options;

  return exactMethods<AnyProvider>({
    // The addon has checked it.
    backend: options.backend as Provider["backend"],
    async list(filter) {
      const { items, complete } = await call("provider.list", filter, asGiven);
      return { items: items.map(toInfo), complete };
    },
    images: () => link.call("provider.images", {}),
    hardware: (filter) => call("provider.hardware", filter, asGiven),
    templates: (page) => call("provider.templates", page, asGiven),
    template: async (id) => link.call("provider.template", idOf(id)),
    createTemplate: (spec) => call("provider.createTemplate", spec, asGiven),
    updateTemplate: (id, spec) => call("provider.updateTemplate", spec, (options) => ({ id: idOf(id), options })),
    deleteTemplate: (id, consent) => call("provider.deleteTemplate", consent, (options) => ({ id: idOf(id), options })),
    buildStatus: (template, build, wait) =>
      call("provider.buildStatus", wait, (options) => ({ templateId: idOf(template), buildId: idOf(build), options })),
    uploadFile: (path, rest) =>
      call("provider.uploadFile", rest, (options) => ({ path: check.string(path, "the path"), options })),
    file: async (id) => link.call("provider.file", idOf(id)),
    projects: () => link.call("provider.projects", {}),
    recommend: (needs) => call("provider.recommend", needs, asGiven),
    usage: () => link.call("provider.usage", {}),
  });
}
