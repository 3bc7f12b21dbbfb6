// The ledger of rented machines.
import { Link } from "../bridge";
import type { Lease, ReapReport } from "../types";
import { record } from "./wire";

export async function listLeases(options?: unknown): Promise<Lease[]> {
  const leases = await new Link().call("remote.listLeases", record(options, "options"));
  return leases.map(({ createdAt, expiresAt, ...rest }) => ({
    ...rest,
    ...(createdAt !== undefined && { createdAt: new Date(createdAt) }),
    ...(expiresAt !== undefined && { expiresAt: new Date(expiresAt) }),
  }));
}

export async function reapLeases(options?: unknown): Promise<ReapReport[]> {
  return new Link().call("remote.reapLeases", record(options, "options"));
}
