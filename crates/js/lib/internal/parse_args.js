// `util.parseArgs`.

const { coded, invalidType } = require("internal/errors");

const refusal = (code, message) => coded(TypeError, `ERR_PARSE_ARGS_${code}`, message);

function tokenize(args, options) {
  const longName = (letter) => Object.keys(options).find((name) => options[name].short === letter) ?? letter;
  const tokens = [];
  for (let index = 0; index < args.length; index++) {
    const arg = args[index];
    const at = index;
    const add = (name, rawName, inline) => {
      const value = inline ?? (options[name]?.type === "string" && index + 1 < args.length ? args[++index] : undefined);
      tokens.push({
        kind: "option",
        name,
        rawName,
        index: at,
        value,
        inlineValue: value === undefined ? undefined : inline !== undefined,
      });
    };
    if (arg === "--") {
      tokens.push({ kind: "option-terminator", index });
      while (++index < args.length) tokens.push({ kind: "positional", index, value: args[index] });
    } else if (arg.startsWith("--")) {
      const [, name, value] = /^--(.[^=]*)(?:=(.*))?$/s.exec(arg);
      add(name, `--${name}`, value);
    } else if (arg.startsWith("-") && arg !== "-") {
      for (let i = 1; i < arg.length; i++) {
        const name = longName(arg[i]);
        const takesRest = options[name]?.type === "string" && i + 1 < arg.length;
        add(name, `-${arg[i]}`, takesRest ? arg.slice(i + 1) : undefined);
        if (takesRest) break;
      }
    } else tokens.push({ kind: "positional", index, value: arg });
  }
  return tokens;
}

function check({ name, rawName, value, inlineValue }, option, allowPositionals) {
  if (option === undefined) {
    const hint = `. To specify a positional argument starting with a '-', place it at the end of the command after '--', as in '-- ${JSON.stringify(rawName)}`;
    throw refusal("UNKNOWN_OPTION", `Unknown option '${rawName}'${allowPositionals ? hint : ""}`);
  }
  const names = `${option.short ? `-${option.short}, ` : ""}--${name}`;
  if (option.type === "string" && value === undefined)
    throw refusal("INVALID_OPTION_VALUE", `Option '${names} <value>' argument missing`);
  if (option.type === "boolean" && value !== undefined)
    throw refusal("INVALID_OPTION_VALUE", `Option '${names}' does not take an argument`);
  if (inlineValue === false && /^-./.test(value)) {
    const example = rawName.startsWith("--") ? `'${rawName}=-XYZ'` : `'--${name}=-XYZ' or '${rawName}-XYZ'`;
    const advice = `Did you forget to specify the option argument for '${rawName}'?\nTo specify an option argument starting with a dash use ${example}.`;
    throw refusal("INVALID_OPTION_VALUE", `Option '${rawName}' argument is ambiguous.\n${advice}`);
  }
}

function parseArgs(config = {}) {
  const { args = native.launch.source === undefined ? process.argv.slice(2) : process.argv.slice(1), strict = true } =
    config;
  const { allowPositionals = !strict, allowNegative = false } = config;
  const options = { __proto__: null, ...config.options };
  for (const name in options) {
    if (!["string", "boolean"].includes(options[name].type))
      throw invalidType(`options.${name}.type`, "('string|boolean')", options[name].type);
  }
  const result = { values: Object.create(null), positionals: [] };
  const tokens = tokenize(args, options);
  for (const token of tokens) {
    if (token.kind === "positional") {
      if (!allowPositionals) {
        throw refusal(
          "UNEXPECTED_POSITIONAL",
          `Unexpected argument '${token.value}'. This command does not take positional arguments`,
        );
      }
      result.positionals.push(token.value);
    } else if (token.kind === "option") {
      const negated =
        allowNegative && token.name.startsWith("no-") && !(token.name in options) && token.value === undefined;
      if (negated) token.name = token.name.slice(3);
      if (strict) check(token, options[token.name], allowPositionals);
      const value = token.value ?? !negated;
      result.values[token.name] = options[token.name]?.multiple ? [...(result.values[token.name] ?? []), value] : value;
    }
  }
  for (const name in options) if (options[name].default !== undefined) result.values[name] ??= options[name].default;
  return config.tokens ? { ...result, tokens } : result;
}

module.exports = { parseArgs };
