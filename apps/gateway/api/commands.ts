import { z } from "zod";
import { EFFECTS } from "#api";
import { examplesOf } from "#catalog";
import { MAX_LABEL_CHARS, type Principal, pageThrough, prose, Refusal, requirePermission } from "#core";
import { activeMembers } from "#identity";
import { explain, outputOf } from "#invoke";
import type { Member } from "#policy";
import type { Services } from "../services.ts";
import { type Api, Json, markRepeat, Paging, pageSchema } from "./route.ts";

const Described = z.object({
  name: z.string(),
  title: z.string(),
  description: z.string(),
  effect: z.enum(EFFECTS),
  provider: z.string().nullable(),
  inputSchema: Json,
  outputSchema: Json,
});

const DryRun = z.object({
  command: z.string(),
  effect: z.enum(EFFECTS),
  input: Json,
  needsApproval: z.boolean(),
  request: Json.nullable().describe("What a provider would be sent, without its credential."),
});

const Explanation = z.object({
  command: z.string(),
  member: z.string(),
  allowed: z.boolean(),
  needsApproval: z.boolean(),
  steps: z.array(z.object({ rule: z.string(), outcome: z.string(), detail: z.string() })),
});

const ByName = z.object({ name: z.string() });
const words = z.string().max(MAX_LABEL_CHARS);

export function commandRoutes(api: Api, { catalog, invoker, ledger, accessLog }: Services): void {
  async function memberNamed(by: Principal, named: string | undefined): Promise<Member> {
    if (named === undefined || named === by.memberId || named.toLowerCase() === by.email) return by;
    requirePermission(by, "audit", "ask about another member");
    const member = (await ledger.read(by.tenantId, activeMembers)).find(
      ({ id, email }) => id === named || email === named.toLowerCase(),
    );
    if (!member) throw new Refusal("not_found", "There is no such member.");
    return { ...member, memberId: member.id };
  }

  api.get(
    "/commands",
    {
      schema: {
        summary: "Search the commands that you may run",
        querystring: Paging.extend({ q: words.default(""), provider: words.optional() }),
        response: { 200: pageSchema(Described) },
      },
    },
    async ({ principal, query }) => {
      const found = await catalog.commandsFor(principal, query.q);
      const commands = found.filter(({ provider }) => query.provider === undefined || provider === query.provider);
      return pageThrough(`${principal.tenantId}/commands`, commands, query);
    },
  );

  api.get(
    "/commands/:name",
    {
      schema: {
        summary: "Describe a command",
        params: ByName,
        response: { 200: Described.extend({ examples: z.array(Json) }) },
      },
    },
    async ({ principal, params }) => {
      const command = (await catalog.commandsFor(principal)).find(({ name }) => name === params.name);
      if (command) return { ...command, examples: examplesOf(command.inputSchema) };
      throw new Refusal("not_found", "There is no such command, or it is not yours to run.", {
        similar: await catalog.similarTo(principal, params.name),
      });
    },
  );

  api.post(
    "/commands/:name",
    {
      schema: {
        summary: "Run a command, with its input as the body. A repeat carries the header Countersign-Repeat",
        params: ByName,
        body: Json.optional(),
        response: { 200: Json },
      },
    },
    async ({ principal, params, body }, reply) => {
      const outcome = await invoker.invoke(principal, params.name, body);
      if (outcome.repeat) markRepeat(reply, outcome.repeat);
      return outputOf(outcome);
    },
  );

  api.post(
    "/commands/:name/dry-run",
    {
      schema: {
        summary: "Check a call, and say what it would do",
        params: ByName,
        body: Json.optional(),
        response: { 200: DryRun },
      },
    },
    ({ principal, params, body }) => invoker.dryRun(principal, params.name, body),
  );

  api.post(
    "/policy/explanation",
    {
      schema: {
        summary: "Say why a call would be allowed or not",
        body: z.strictObject({
          command: prose(MAX_LABEL_CHARS),
          input: Json.optional(),
          member: prose(300).optional().describe("An id or an email address."),
        }),
        response: { 200: Explanation },
      },
    },
    ({ principal: by, body: { command, input, member } }) =>
      accessLog.around(by, "explain", command, async () =>
        explain(catalog, by, await memberNamed(by, member), command, input),
      ),
  );
}
