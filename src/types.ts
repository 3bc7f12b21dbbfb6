// The public types live in index.d.ts at the package's root.
export type * from "../index";
