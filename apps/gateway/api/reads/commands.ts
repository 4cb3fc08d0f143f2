import { describeRules, foreseeWarning, requireRuled, viewToolSets } from "#admin";
import { isSharedRule } from "#api";
import {
  assertionOptions,
  dualControlIsOn,
  findApproval,
  findSummaryTemplate,
  listApprovals,
  listInbox,
  listSummaryTemplates,
  ruleOf,
  storedRules,
  viewApproval,
} from "#approvals";
import { examplesOf } from "#catalog";
import { onePage, pageThrough, requirePermission } from "#core";
import { explain, memberAskedAbout } from "#invoke";
import { listToolSets } from "#teams";
import type { Services } from "../../services.ts";
import type { BundleRoute } from "./bundle.ts";
import { found, type ReadsUnder } from "./request.ts";

/** Commands, and the requests and rules of the gate. */
export const commandReads = ({
  catalog,
  invoker,
  origin,
  audiences,
}: Services): Omit<
  ReadsUnder<
    "commands" | "policy" | "inbox" | "approvals" | "rules" | "tool-sets" | "summary-templates" | "dual-control"
  >,
  BundleRoute
> => ({
  async "GET /commands"({ by, query }) {
    const matching = await catalog.commandsFor(by, query.q);
    const commands = matching.filter(({ provider }) => query.provider === undefined || provider === query.provider);
    return pageThrough(`${by.tenantId}/commands`, commands, query);
  },
  async "GET /commands/:name"({ by, params }) {
    const command = await catalog.requireCommand(by, params.name);
    return { ...command, examples: examplesOf(command.inputSchema) };
  },
  "POST /commands/:name/dry-run": ({ by, params, body }) => invoker.dryRun(by, params.name, body),
  "POST /policy/explanation": async ({ by, body, read }) =>
    explain(catalog, by, await read((tx) => memberAskedAbout(tx, by, body.member)), body.command, body.input),
  "GET /inbox": ({ by, query, read }) => read((tx) => listInbox(tx, by, query)),
  "GET /approvals": ({ by, query, read }) => read((tx) => listApprovals(tx, by, query)),
  "GET /approvals/:id": ({ by, params, read }) => read((tx) => viewApproval(tx, by, params.id, origin)),
  "GET /approvals/:id/passkey-options": ({ by, params, query, read }) =>
    read(async (tx) => {
      // A requester who may confirm their own call signs too.
      if (!(await findApproval(tx, params.id))?.eligible.includes(by.memberId))
        requirePermission(by, "decide", "read this");
      const { id: approvalId, digest } = await viewApproval(tx, by, params.id, origin);
      return assertionOptions(tx, by, audiences.passkeyOrigin, { approvalId, digest, ...query });
    }),
  async "GET /rules"({ by, query, read }) {
    const commands = await catalog.allCommands(by);
    return onePage(await read((tx) => describeRules(tx, commands, query.q)));
  },
  async "GET /rules/:name"({ by, params, read }) {
    if (isSharedRule(params.name)) return found((await read(storedRules)).get(params.name), "rule");
    const { name, provider } = await requireRuled(catalog, by, params.name);
    return read((tx) => ruleOf(tx, name, provider));
  },
  "GET /tool-sets": async ({ by, read }) =>
    onePage(await viewToolSets(catalog, audiences, by, await read(listToolSets))),
  async "GET /tool-sets/:name"({ by, params, read }) {
    const named = (await read(listToolSets)).filter(({ name }) => name === params.name);
    return found((await viewToolSets(catalog, audiences, by, named))[0], "tool set");
  },
  "GET /summary-templates": async ({ read }) => onePage(await read(listSummaryTemplates)),
  "GET /summary-templates/:command": async ({ params, read }) =>
    found(await read((tx) => findSummaryTemplate(tx, params.command)), "template"),
  "GET /dual-control": async ({ read }) => ({ enabled: await read(dualControlIsOn) }),
  "POST /rules/check": async ({ body, read }) => ({ warning: (await read((tx) => foreseeWarning(tx, body))) ?? null }),
});
