import { exactly } from "./arguments";
import * as create from "./create";
import * as limits from "./process-limits";
import * as leases from "./remote/leases";
import * as remote from "./remote/open";
import * as providers from "./remote/provider";

export { SunabaError } from "./errors";

export const createSandbox = exactly(create.createSandbox, { count: 1 });
export const setProcessLimits = exactly(limits.setProcessLimits, { sync: true });
export const processUsage = exactly(limits.processUsage, { sync: true });
export const listLeases = exactly(leases.listLeases);
export const reapLeases = exactly(leases.reapLeases);
export const connectSandbox = exactly(remote.connectSandbox);
export const provider = exactly(providers.provider, { sync: true });
