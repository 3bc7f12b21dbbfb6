export { createSandbox } from "./create";
export { SunabaError } from "./errors";
export { setProcessLimits } from "./process-limits";
export { listLeases, reapLeases } from "./remote/leases";
export { connectSandbox } from "./remote/open";
export { provider } from "./remote/provider";
