// Makes checks of a tool's schema, for what a model sent.
import * as check from "../check";
import type { Fields, Schema, ToolDefinition } from "./types";

const SCALARS = { string: check.string, boolean: check.boolean, integer: check.integer, number: check.finite };

function checkOf(schema: Schema): check.Check<unknown> {
  const { type, items, minimum = -Infinity, maximum = Infinity } = schema;
  if (type === "object") return (value, name) => checkFields(schema, check.object(value, name), name);
  if (type === "array") return check.listOf((item, name) => (items ? checkOf(items)(item, name) : item));
  if (schema.enum) return check.oneOf(...schema.enum);
  return (value, name) => {
    if (typeof value === "number" && value < minimum) throw check.invalid(`${name} must be at least ${minimum}`);
    if (typeof value === "number" && value > maximum) throw check.invalid(`${name} must be at most ${maximum}`);
    return SCALARS[type](value, name);
  };
}

function checkFields({ properties, required = [] }: Schema, given: Fields, name: string): Fields {
  if (!properties) return given;
  const usage = Object.keys(properties).map((key) => (required.includes(key) ? key : `${key} (optional)`));
  const refuse = (problem: string) => check.invalid(`${problem}. The fields are: ${usage.join(", ") || "none"}`);
  const shape = Object.fromEntries(Object.entries(properties).map(([key, schema]) => [key, checkOf(schema)]));
  // Models write null for a field that they mean to leave out.
  const meant = Object.entries(given).filter(([key, value]) => value !== null || !Object.hasOwn(shape, key));
  const fields = check.options(shape, (field) => refuse(`there is no field ${JSON.stringify(field)}`));
  const checked = fields(Object.fromEntries(meant), name);
  const missing = required.find((key) => checked[key] === undefined);
  if (missing) throw refuse(`${name ? `${name}.` : ""}${missing} is missing`);
  return checked;
}

export function checkInput({ inputSchema, aliases = {} }: ToolDefinition, input: unknown): Fields {
  const given = { ...check.object(input ?? {}, "the input") };
  for (const [alias, field] of Object.entries(aliases)) {
    const value = given[alias];
    delete given[alias];
    if (field === null || value == null) continue;
    given[field] ??= value;
    if (given[field] !== value) throw check.invalid(`${alias} and ${field} differ. Give only ${field}`);
  }
  return checkFields(inputSchema, given, "");
}
