export { createToolkit } from "./toolkit";
export type * from "./types";
