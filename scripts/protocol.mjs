// Generates protocol.d.ts from crates/protocol.
import { join } from "node:path";
import { ROOT, run } from "./shared.mjs";

const env = { ...process.env, SUNABA_WRITE_PROTOCOL: "1" };
run("cargo", ["test", "--release", "--locked", "--quiet", "--package", "sunaba-protocol", "typescript"], { env });
run(process.execPath, [join(ROOT, "node_modules/@biomejs/biome/bin/biome"), "format", "--write", "protocol.d.ts"]);
