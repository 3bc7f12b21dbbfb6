// Checks what a model sent against a tool's schema.
import * as check from "../check";
import type { Fields, Schema, ToolDefinition } from "./types";

const SCALARS = {
  string: check.string,
  boolean: check.boolean,
  integer: check.satisfying("a whole number", Number.isSafeInteger),
  number: check.satisfying("a number", Number.isFinite),
};

function checkValue(schema: Schema, value: unknown, name: string): unknown {
  const { type, items, minimum = -Infinity, maximum = Infinity } = schema;
  if (type === "object") return checkFields(schema, check.object(value, name), `${name}.`);
  if (type === "array") return check.listOf((item, at) => (items ? checkValue(items, item, at) : item))(value, name);
  if (schema.enum) return check.oneOf(...schema.enum)(value, name);
  if (typeof value === "number" && value < minimum) throw check.invalid(`${name} must be at least ${minimum}`);
  if (typeof value === "number" && value > maximum) throw check.invalid(`${name} must be at most ${maximum}`);
  return SCALARS[type](value, name);
}

function checkFields({ properties, required = [] }: Schema, given: Fields, parent: string): Fields {
  if (!properties) return given;
  const usage = Object.keys(properties).map((key) => (required.includes(key) ? key : `${key} (optional)`));
  const refuse = (problem: string) => check.invalid(`${problem}. The fields are: ${usage.join(", ") || "none"}`);
  const checked: Fields = {};
  for (const [key, value] of Object.entries(given)) {
    if (!Object.hasOwn(properties, key)) throw refuse(`there is no field ${JSON.stringify(parent + key)}`);
    // Models write null for a field that they mean to leave out.
    if (value != null) checked[key] = checkValue(properties[key] as Schema, value, parent + key);
  }
  const missing = required.find((key) => checked[key] === undefined);
  if (missing) throw refuse(`${parent}${missing} is missing`);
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
