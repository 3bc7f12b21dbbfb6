export type { BashOutput } from "./builtin/bash";
export { createCloud } from "./cloud/fleet";
export type * from "./cloud/types";
export { type AuditEntry, AuditLog, describeCall } from "./hosting/audit";
export { Capacity, type CapacityLimits } from "./hosting/capacity";
export { saveUpload } from "./hosting/uploads";
export { createToolkit } from "./toolkit";
export type * from "./types";
