export { createCloud } from "./cloud/fleet";
export type * from "./cloud/types";
export { createToolkit } from "./toolkit";
export type * from "./types";
