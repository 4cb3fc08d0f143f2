import type { Api } from "../api.ts";
import { Failure } from "../failure.ts";
import { signedIn } from "../sign-in/session.ts";
import { inertLine } from "../terminal/inert.ts";
import { columns, quoted } from "../terminal/layout.ts";
import type { Answer } from "../terminal/print.ts";
import { shellLine } from "../terminal/shell.ts";
import { type Described, lookUp } from "./catalog.ts";
import { commandLine } from "./command-line.ts";
import { flagFor } from "./flags.ts";
import { type Schema, type Shape, shapeOf } from "./schema.ts";
import { nearestName, searchFor } from "./suggest.ts";

const RESULT_LEVELS = 3;
const RESULT_LINES = 60;

const EFFECTS = {
  read: "read: it changes nothing",
  write: "write: it runs at once, unless policy asks for an approval",
  consequential: "consequential: it runs only after a person approves that exact call",
};

const indented = (text: string): string => text.replace(/^/gm, "  ");

function typeWords(shape: Shape, root: Schema): string {
  const plain = ({ types, enum: choices }: Shape): string =>
    choices?.map((choice) => (typeof choice === "string" ? choice : JSON.stringify(choice))).join("|") ??
    (types.join("|") || "any");
  return shape.types.includes("array") ? `list of ${plain(shapeOf(shape.items, root))}` : plain(shape);
}

function flagLines(flag: string, shape: Shape, required: boolean, root: Schema): string {
  const notes = [
    required && "required",
    shape.types.includes("array") && "repeat it, or give JSON",
    shape.types.includes("object") && `JSON, or ${flag}.KEY`,
    shape.minimum !== undefined && shape.minimum > Number.MIN_SAFE_INTEGER && `at least ${shape.minimum}`,
    shape.maximum !== undefined && shape.maximum < Number.MAX_SAFE_INTEGER && `at most ${shape.maximum}`,
    shape.default !== undefined && `default ${JSON.stringify(shape.default)}`,
  ].filter(Boolean);
  const value = shape.types.join() === "boolean" ? `, --no-${flag.slice(2)}` : ` <${typeWords(shape, root)}>`;
  const line = inertLine(`${flag}${value}${notes.length > 0 ? `  (${notes.join("; ")})` : ""}`);
  return shape.description ? `${line}\n${quoted(shape.description.trim())}` : line;
}

function flagsOf(root: Schema): string[] {
  const top = shapeOf(root, root);
  return Object.entries(top.properties).flatMap(([field, schema]) => {
    const [flag, shape] = [flagFor(field, top), shapeOf(schema, root)];
    const inner = Object.entries(shape.properties).map(([key, child]) =>
      flagLines(`${flag}.${key}`, shapeOf(child, root), shape.required.includes(key), root),
    );
    return [flagLines(flag, shape, top.required.includes(field), root), ...inner];
  });
}

/** Lists fields breadth first, so that a large result loses only its deepest ones. */
function resultRows(root: Schema): string[][] {
  const rows: string[][] = [];
  let level: [string, Shape][] = [["", shapeOf(root, root)]];
  for (let depth = 0; depth < RESULT_LEVELS && rows.length < RESULT_LINES; depth++) {
    level = level.flatMap(([path, shape]) => {
      const list = shape.types.includes("array");
      const { properties } = list ? shapeOf(shape.items, root) : shape;
      const prefix = path && `${path}${list ? "[]" : ""}.`;
      return Object.entries(properties).map(([key, child]): [string, Shape] => [prefix + key, shapeOf(child, root)]);
    });
    rows.push(...level.map(([path, shape]) => [path, typeWords(shape, root)]));
  }
  return rows;
}

function resultOf(schema: Schema): string {
  const rows = resultRows(schema);
  if (rows.length === 0) return "The service does not describe it.";
  const more = rows.length > RESULT_LINES ? "\nThere are more fields: --json gives the whole schema." : "";
  return columns(rows.slice(0, RESULT_LINES)) + more;
}

/** Looks a command up. If the member has none of that name, the error suggests the nearest. */
function lookUpOrSuggest(api: Api, name: string): Promise<Described> {
  return lookUp(api, name).catch((error) => {
    if (!(error instanceof Failure && error.code === "not_found")) throw error;
    const similar = nearestName(name, error.details);
    const suggestion = similar ? shellLine(["describe", similar]) : searchFor(name);
    throw new Failure(error.code, error.message, { ...error.details, suggestion });
  });
}

export async function describe(name: string): Promise<Answer> {
  const command = await lookUpOrSuggest(await signedIn(), name);
  const { title, description, effect, provider, inputSchema, outputSchema, examples } = command;
  const commandLines = examples.map((input) => commandLine(["run"], command, input));
  const facts = [
    ["Command", command.name],
    ["Title", title],
    ["Effect", EFFECTS[effect]],
  ];
  const text = [
    columns(provider ? [...facts, ["Provider", provider]] : facts),
    description.trim() && quoted(description.trim()),
    `Flags\n${indented(flagsOf(inputSchema).join("\n") || "None.")}`,
    commandLines.length > 0 && `Examples\n${indented(commandLines.join("\n"))}`,
    `Result\n${indented(resultOf(outputSchema ?? {}))}`,
  ];
  return { json: { ...command, commandLines }, text: text.filter(Boolean).join("\n\n") };
}
