export { createSandbox } from "./create";
export { SunabaError } from "./errors";
