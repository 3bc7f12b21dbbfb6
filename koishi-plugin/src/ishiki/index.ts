// The `ishiki.ext.workspace` service, in place of koishi-plugin-ishiki-workspace.
import { mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import { type Context, Service } from "koishi";
import { toAiSdkTools } from "sunaba/ai-sdk";
import { voiceOf } from "../messages";
import { Workspace } from "../workspace";
import { type ExtensionHost, type IshikiClasses, ishikiClasses, SERVICE } from "./host";
import { Profile, profileRecipe } from "./profile";
import { createSchemes } from "./schemes";

export const name = "sunaba";
export const inject = ["sunaba", "ishiki"];

/** A profile's config comes from YAML, which has no functions. */
function isHost(value: unknown): value is ExtensionHost {
  const { fiber, resources } = Object(value);
  return typeof fiber?.on === "function" || typeof resources?.attach === "function";
}

/** What Ishiki gets for each runtime. The sandbox opens at the first turn, and stays open so that /tmp lasts. */
function createInstance(ctx: Context, classes: IshikiClasses, host: ExtensionHost, profile: Profile): object {
  const { guests, audit, capacity, log } = ctx.sunaba;
  const folder = join(host.home, "workspace");
  const label = `ishiki:${basename(host.root)}/${basename(host.home)}`;
  const { sandbox, toolkit } = profileRecipe(ctx, host, profile, folder);
  mkdirSync(folder, { recursive: true });
  const workspace = new Workspace({
    label,
    folder,
    quotaBytes: profile.backend === "native" ? undefined : profile.maxWorkspaceBytes,
    recipe: () => ({
      sandbox,
      toolkit: { ...toolkit, capacity, logger: log, onCall: audit.calls(label, { via: "ishiki" }) },
    }),
    logger: log,
  });
  const detachers = createSchemes(workspace, classes).map((scheme) => host.resources?.attach(scheme));
  guests.add(workspace);
  return {
    name: "ishiki.workspace",
    extendTools: () => workspace.use(({ kit }) => toAiSdkTools(kit)),
    extendInstructions: () => workspace.use(({ kit }) => kit.instructions),
    stop(): Promise<void> {
      for (const detach of detachers.splice(0)) detach?.();
      guests.delete(workspace);
      return workspace.dispose();
    },
  };
}

export function apply(ctx: Context): void {
  if (ctx.get(SERVICE)) {
    ctx.sunaba.log.error?.(voiceOf(ctx)("ishiki-taken"), {});
    return;
  }
  const classes = ishikiClasses(ctx);

  class WorkspaceExtension extends classes.Extension {
    static readonly inject = inject;
    readonly Schema = Profile;

    constructor(own: Context) {
      super(own, "workspace");
    }

    /** Ishiki passes `(host, config)` since 0.0.5, and `(config, host)` before. */
    [Service.invoke](first: unknown, second: unknown): object {
      const [host, config] = isHost(first) ? [first, second] : [second, first];
      if (!isHost(host)) throw new TypeError(`${SERVICE} was called without Ishiki's host object`);
      return createInstance(ctx, classes, host, Profile(config ?? {}));
    }
  }

  ctx.plugin(WorkspaceExtension);
}
