// The commands for what a service offers: templates, images and hardware.

import { readFile } from "node:fs/promises";
import { invalid, object } from "../../check";
import { messageOf, SunabaError } from "../../errors";
import { type AnyProvider, provider } from "../../remote/provider";
import { documentText } from "../../text";
import type { BailianTemplate, TemplateBuild } from "../../types";
import { accessOf, type Command, type Values } from "./command";
import { printable, show, showListing } from "./display";

const serviceOf = (values: Values): AnyProvider => provider(accessOf(values));

/** The service's client checks the fields. */
async function readSpec(path: string, values: Values): Promise<BailianTemplate> {
  let spec: unknown;
  try {
    spec = JSON.parse(documentText(await readFile(path)));
  } catch (error) {
    // A parser's message quotes the file, whose variables may be secrets.
    const cause = error instanceof SyntaxError ? "it is not JSON in UTF-8" : messageOf(error);
    throw invalid(`cannot read ${path}: ${cause}`, "It holds the fields of E2bTemplate or BailianTemplate.");
  }
  return { ...object(spec, path), wait: !values["no-wait"] } as unknown as BailianTemplate;
}

function showBuild(values: Values, build: TemplateBuild): number {
  const { templateId, buildId, status, reason } = build;
  show(values, build, printable(`Template ${templateId}, build ${buildId}: ${status}${reason ? ` (${reason})` : ""}`));
  return status === "error" ? 1 : 0;
}

export const CATALOG: Record<string, Command> = {
  images: {
    operands: "",
    run: async (values) =>
      showListing(values, await serviceOf(values).images(), {
        ID: (image) => image.id,
        NAME: (image) => image.name,
        DESCRIPTION: (image) => image.description,
      }),
  },
  hardware: {
    operands: "",
    flags: ["gpu", "region"],
    run: async (values) =>
      showListing(values, await serviceOf(values).hardware({ gpu: values.gpu, region: values.region }), {
        TYPE: (offer) => offer.instanceType,
        CLOUD: (offer) => offer.cloud,
        GPU: (offer) => offer.gpu,
        GPUS: (offer) => offer.gpus,
        CPU: (offer) => offer.cpu,
        "MEMORY MB": (offer) => offer.memoryMb,
        "USD/HOUR": (offer) => offer.pricePerHour,
        AVAILABLE: (offer) => offer.available,
      }),
  },
  templates: {
    operands: "",
    run: async (values) =>
      showListing(values, await serviceOf(values).templates(), {
        ID: (template) => template.templateID,
        NAME: (template) => template.name ?? template.names ?? template.aliases,
        CPU: (template) => template.cpuCount,
        "MEMORY MB": (template) => template.memoryMB,
        BUILD: (template) => template.buildStatus,
      }),
  },
  "templates show": {
    operands: "ID",
    async run(values, id) {
      const template = await serviceOf(values).template(id);
      show(values, template, JSON.stringify(template, null, 2));
    },
  },
  "templates create": {
    operands: "FILE",
    flags: ["no-wait"],
    run: async (values, file) =>
      showBuild(values, await serviceOf(values).createTemplate(await readSpec(file, values))),
  },
  "templates update": {
    operands: "ID FILE",
    flags: ["no-wait"],
    run: async (values, id, file) =>
      showBuild(values, await serviceOf(values).updateTemplate(id, await readSpec(file, values))),
  },
  "templates status": {
    operands: "ID BUILD",
    flags: ["follow"],
    run: async (values, id, build) =>
      showBuild(values, await serviceOf(values).buildStatus(id, build, { wait: values.follow === true })),
  },
  "templates upload": {
    operands: "FILE",
    flags: ["no-wait"],
    async run(values, path) {
      const file = await serviceOf(values).uploadFile(path, { wait: !values["no-wait"] });
      show(values, file, printable(`File ${file.id}: ${file.status}`));
    },
  },
  "templates delete": {
    operands: "ID",
    flags: ["yes"],
    async run(values, id) {
      const hint = "Repeat this with --yes if you mean it.";
      if (!values.yes) throw new SunabaError("requires_confirmation", `this deletes ${id} for good`, { hint });
      await serviceOf(values).deleteTemplate(id, { confirm: true });
      show(values, { deleted: id }, `Deleted ${id}.`);
    },
  },
};
