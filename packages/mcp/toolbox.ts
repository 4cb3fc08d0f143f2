import type { CallToolResult, Tool } from "@modelcontextprotocol/server";
import { z } from "zod";
import { EFFECTS, type Effect } from "#api";
import { type Catalog, type Command, examplesOf, GENERIC_TOOLS, type HostChannel, unquoted } from "#catalog";
import {
  fence,
  type Json,
  MAX_DIRECT_TOOLS,
  MAX_LABEL_CHARS,
  MAX_PAGE_ITEMS,
  type Principal,
  pageThrough,
  parseInput,
  Refusal,
} from "#core";
import { type Invoker, withReasonArgument } from "#invoke";
import type { AccessLog } from "#ledger";
import { inTurn } from "#threads";
import { isForModels } from "./apps.ts";
import type { PromptMeter } from "./prompt-use/meter.ts";
import type { Tasks } from "./tasks/tasks.ts";
import { annotationsOf, type HostForm, resultOf, toolOf } from "./tools.ts";

export class UnknownTool extends Refusal {
  constructor() {
    super("not_found", "There is no such tool. List the tools again.");
  }
}

const SEARCH_RESULTS = 10;
const TEMPLATE_TOOL = "get_workflow_template";

const name = z.string().max(MAX_LABEL_CHARS);
const Search = z.object({ query: name.describe("The task in plain words.") });
const Describe = z.object({ name });
const Run = z.object({ name, input: z.unknown().optional() });

const RUNS: Record<Effect, string> = {
  read: "Runs a command whose effect is read. It changes nothing.",
  write: "Runs a command whose effect is write.",
  consequential: "Runs a command whose effect is consequential, once a person has approved that exact call.",
};

function genericTool(name: string, title: string, description: string, effect: Effect, properties: Json): Tool {
  const inputSchema = { type: "object", properties, required: Object.keys(properties).slice(0, 1) };
  return { name, description, inputSchema, annotations: annotationsOf(title, effect, true) } as Tool;
}

const TEXT = { type: "string" };
const GENERIC: Tool[] = [
  genericTool(
    GENERIC_TOOLS.search,
    "Search commands",
    "Finds commands of this organisation's connected systems, which are too many to list. Use it when no listed tool fits.",
    "read",
    { query: { ...TEXT, description: "The task in plain words." } },
  ),
  genericTool(
    GENERIC_TOOLS.describe,
    "Describe a command",
    "Gives a command's effect, input schema and examples. Use it before you run one.",
    "read",
    { name: TEXT },
  ),
  ...EFFECTS.map((effect) =>
    genericTool(GENERIC_TOOLS[effect], `Run a ${effect} command`, RUNS[effect], effect, {
      name: TEXT,
      input: { type: "object", additionalProperties: true },
    }),
  ),
];

const forHosts = (by: Principal, command: Command): boolean =>
  command.forHosts && by.inToolSet?.(command.name) !== false;
const forModels = (by: Principal, command: Command): boolean => forHosts(by, command) && isForModels(command);

/** Lists every command as a tool or, if there are too many, the pinned ones and the five generic tools. */
export async function listTools(
  catalog: Catalog,
  by: Principal,
  cursor: string | undefined,
  runsApps: boolean,
): Promise<{ tools: Tool[]; nextCursor?: string }> {
  const listing = await catalog.listing(by);
  const commands = listing.commands.filter((command) => (runsApps ? forHosts : forModels)(by, command));
  const many = commands.filter(({ provider }) => provider).length > MAX_DIRECT_TOOLS;
  const listed: Tool[] = [];
  for (const command of commands.filter(({ pinned }) => pinned || !many))
    listed.push(await inTurn(by.tenantId, () => toolOf(command, listing.filtered.has(command))));
  const page = pageThrough(`${by.tenantId}/tools`, many ? [...listed, ...GENERIC] : listed, {
    cursor,
    limit: MAX_PAGE_ITEMS,
  });
  return { tools: page.items, ...(page.nextCursor && { nextCursor: page.nextCursor }) };
}

const asData = (what: string, structuredContent: Json): CallToolResult => ({
  content: [{ type: "text", text: fence(what, JSON.stringify(structuredContent)) }],
  structuredContent,
});

async function search(catalog: Catalog, by: Principal, args: unknown): Promise<CallToolResult> {
  const found = (await catalog.commandsFor(by, parseInput(Search, args).query)).filter((command) =>
    forModels(by, command),
  );
  const commands = found.slice(0, SEARCH_RESULTS).map(({ name, title, effect }) => ({ name, title, effect }));
  return asData("the best matches", { commands });
}

async function describe(catalog: Catalog, by: Principal, args: unknown): Promise<CallToolResult> {
  const asked = parseInput(Describe, args).name;
  const command = await catalog.usableCommand(by, asked);
  if (!command || !forModels(by, command))
    throw new Refusal("not_found", `There is no such command for you. Use ${GENERIC_TOOLS.search}.`);
  const { name, title, description, effect, inputSchema } = command;
  const about = { name, title, description, effect, runWith: GENERIC_TOOLS[effect] };
  const shown = withReasonArgument(command, inputSchema);
  return asData("the command", { ...about, inputSchema: shown, examples: examplesOf(inputSchema) });
}

interface ToolParts {
  catalog: Catalog;
  invoker: Invoker;
  accessLog: AccessLog;
  meter: PromptMeter;
  tasks: Tasks;
}

/** Calls a tool. A generic `run_*` tool grants nothing extra: it calls `invoke`, restricted to one effect. */
export async function callTool(
  { catalog, invoker, meter, tasks, accessLog }: ToolParts,
  by: Principal,
  tool: string,
  args: unknown,
  channel?: HostChannel,
  form?: HostForm,
): Promise<CallToolResult> {
  if (tool === GENERIC_TOOLS.search)
    return accessLog.around(by, "command", tool, () => search(catalog, by, args ?? {}));
  if (tool === GENERIC_TOOLS.describe)
    return accessLog.around(by, "command", tool, () => describe(catalog, by, args ?? {}));
  const effect = EFFECTS.find((candidate) => GENERIC_TOOLS[candidate] === tool);
  let [name, input] = [tool, args];
  try {
    if (effect) ({ name, input } = parseInput(Run, args ?? {}));
    const command = await catalog.command(by, name);
    if (!command || !(effect ? forModels : forHosts)(by, command)) {
      throw effect
        ? new Refusal("not_found", `There is no such command. Use ${GENERIC_TOOLS.search}.`)
        : new UnknownTool();
    }
  } catch (refusal) {
    accessLog.refused(by, "command", name, refusal);
    throw refusal;
  }
  const call = { name, input: unquoted(input) };
  const calling = invoker.invoke(by, name, call.input, { channel, effect });
  const answer = channel?.takesTasks ? await tasks.orOutcome(by, call, calling) : { outcome: await calling };
  if ("task" in answer) return answer.task;
  const { outcome } = answer;
  if (name === TEMPLATE_TOOL) meter.served(by, "templates", String(outcome.output.name), await catalog.prompts(by));
  return resultOf(outcome, by, form);
}
