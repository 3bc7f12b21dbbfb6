// The ledger of rented machines.
import { Link } from "../bridge";
import type { Lease, ReapReport } from "../types";
import { record, tidy } from "./wire";

export async function listLeases(options?: unknown): Promise<Lease[]> {
  const leases = await new Link().call<object[]>("remote.listLeases", { options: record(options, "options") });
  return leases.map((lease) => tidy(lease, "createdAt", "expiresAt"));
}

export async function reapLeases(options?: unknown): Promise<ReapReport[]> {
  const reports = await new Link().call<object[]>("remote.reapLeases", { options: record(options, "options") });
  return reports.map((report) => tidy({ kept: [], missing: [], ...report }));
}
