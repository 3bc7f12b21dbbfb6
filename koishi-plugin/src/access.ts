// Who may do what, and where. Commands and every model's tools ask here.
import type { Context, Session } from "koishi";
import type { Config, Override } from "./config";
import { type Channel, channelLabel } from "./folders";
import { Complaint } from "./messages";

/** `files` is moving files and managing jobs, which whoever has the tools or the run command can do anyway. */
export type Right = "tools" | "run" | "files" | "reset" | "spend";

const MINUTE_MS = 60_000;
/** Deleting everyone's files does not come with a lowered `authority`. */
const LEAST_DEFAULT_RESET = 3;

export function authorityOf(session: Session): number {
  return (session as Session<"authority">).user?.authority ?? 0;
}

export function overrideOf({ groups }: Config, channel: Channel): Override {
  const entries = Object.entries(groups);
  const named = (name?: string) => entries.find(([key]) => key.trim() === name)?.[1];
  return named(channelLabel(channel)) ?? named(channel.channelId) ?? {};
}

/** A group's authority opens the tools to its members, but nothing that has been given a higher one of its own. */
export function neededAuthority(config: Config, right: Right, { authority: group }: Override): number {
  const { authority, authorities, cloud } = config;
  const tools = group ?? authorities.tools ?? authority;
  const run = Math.max(group ?? 0, authorities.run ?? 0) || authority;
  const reset = Math.max(group ?? 0, authorities.reset ?? Math.max(authority, LEAST_DEFAULT_RESET));
  const spend = cloud.backend === "none" ? Infinity : Math.max(tools, cloud.authority);
  return { tools, run, files: Math.min(tools, run), reset, spend }[right];
}

export class Access {
  /** When each user made calls in the last minute. The user who called longest ago is first. */
  private readonly calls = new Map<string, number[]>();

  /** `ctx` is the plugin's own, which carries its filter. */
  constructor(
    private readonly ctx: Context,
    private readonly config: Config,
  ) {}

  /** Whether the plugin is on for this user in this channel. */
  serves(session: Session): boolean {
    return this.ctx.filter(session) && overrideOf(this.config, session).enabled !== false;
  }

  /** `authority` is lower than the user's own where others spoke into the turn. */
  allows(session: Session, right: Right, authority = authorityOf(session)): boolean {
    return this.serves(session) && authority >= neededAuthority(this.config, right, overrideOf(this.config, session));
  }

  /** What a message brings to a turn that it becomes part of: 0 unless its sender may use the tools. */
  weight(session: Session): number {
    return this.allows(session, "tools") ? authorityOf(session) : 0;
  }

  /** Counts one call, or throws if the user has made too many. */
  charge({ uid }: Session, now = Date.now()): void {
    const { callsPerMinute } = this.config.limits;
    if (callsPerMinute === 0) return;
    for (const [user, times] of this.calls) {
      if ((times.at(-1) ?? 0) > now - MINUTE_MS) break;
      this.calls.delete(user);
    }
    const recent = (this.calls.get(uid) ?? []).filter((time) => time > now - MINUTE_MS);
    if (recent.length >= callsPerMinute) {
      throw new Complaint("too-fast", callsPerMinute, Math.ceil(((recent[0] ?? now) + MINUTE_MS - now) / 1000));
    }
    this.calls.delete(uid);
    this.calls.set(uid, [...recent, now]);
  }
}
