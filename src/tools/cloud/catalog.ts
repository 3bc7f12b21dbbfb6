// The tools for what the service offers.
import type { Listing } from "../../types";
import type { Fields, ToolDefinition } from "../types";
import type { CloudSetup } from "./shared";

const MAX_ITEMS = 50;

/** Only the named fields: a template's record also holds its variables. */
async function excerpt(listing: Promise<Listing<object>>, fields: string[]) {
  const { items, complete } = await listing;
  const pick = (item: object) => Object.fromEntries(Object.entries(item).filter(([key]) => fields.includes(key)));
  return { items: items.slice(0, MAX_ITEMS).map(pick), complete: complete && items.length <= MAX_ITEMS };
}

const TEMPLATE_FIELDS = [
  "templateID",
  "name",
  "names",
  "aliases",
  "description",
  "cpuCount",
  "memoryMB",
  "buildStatus",
];
const HARDWARE_FIELDS = [
  "instanceType",
  "cloud",
  "regions",
  "gpu",
  "gpus",
  "cpu",
  "memoryMb",
  "pricePerHour",
  "available",
];

export function cloudOptions({ cloud }: CloudSetup): ToolDefinition<{ gpu?: string; region?: string }> {
  const { service, choices } = cloud;
  const filters = service.backend === "merv";
  return {
    description: "Lists the templates, images or hardware that you may choose for a cloud machine. It rents nothing.",
    inputSchema: {
      type: "object",
      properties: filters
        ? {
            gpu: { type: "string", description: "Only offers with this GPU model." },
            region: { type: "string", description: "Only offers in this region." },
          }
        : {},
    },
    readOnly: true,
    async run(filter) {
      const found: Fields = {
        youMayChoose: Object.keys(choices),
        maxMinutes: Math.floor(cloud.maxLifetimeSeconds / 60),
      };
      if (choices.template) found.templates = await excerpt(service.templates(), TEMPLATE_FIELDS);
      if (choices.image) found.images = await excerpt(service.images(), ["id", "name", "description"]);
      if (choices.gpu || choices.instanceType)
        found.hardware = await excerpt(service.hardware(filter), HARDWARE_FIELDS);
      return found;
    },
  };
}

export function cloudDeleteTemplate({ cloud }: CloudSetup): ToolDefinition<{ template: string }> | undefined {
  if (!cloud.canAsk || !cloud.choices.template) return undefined;
  return {
    description: "Deletes a template from the cloud account for good. The user is asked first.",
    inputSchema: {
      type: "object",
      properties: { template: { type: "string", description: "The template's id." } },
      required: ["template"],
    },
    async run({ template }, { signal }) {
      await cloud.requireConsent({ action: "delete_template", template }, signal);
      await cloud.service.deleteTemplate(template, { confirm: true });
      return { deleted: template };
    },
  };
}
