import type { FastifyRequest } from "fastify";
import { z } from "zod";
import { EFFECTS } from "#api";
import { MAX_LABEL_CHARS, MAX_SPEC_BYTES, type Principal, pageThrough, Refusal, requirePermission } from "#core";
import { Policy } from "#policy";
import {
  Credential,
  listProviders,
  type Provider,
  ProviderName,
  type ProviderView,
  Registration,
  readSpecText,
  requireProvider,
  Tuning,
  viewChange,
  viewCommands,
  viewProvider,
} from "#providers";
import type { Services } from "../services.ts";
import { type Api, Json, Paging, pageSchema, readAs } from "./route.ts";

const ByName = z.object({ name: ProviderName });
const Effect = z.enum(EFFECTS);

const View = z.object({
  name: z.string(),
  kind: z.enum(["mcp", "openapi"]),
  url: z.string(),
  specUrl: z.string().nullable(),
  namespace: z.string(),
  effects: z.record(z.string(), Effect),
  names: z.record(z.string(), z.string()),
  pinned: z.array(z.string()),
  credential: Credential.nullable(),
  policy: z.object({ rules: z.array(Json) }),
  failedWhen: z.string().nullable(),
  stateless: z.boolean(),
  commandCount: z.number(),
  health: z.object({ ok: z.boolean(), problem: z.string().nullable(), checkedAt: z.date() }).nullable(),
  changeDigest: z.string().nullable().describe("Set while changed definitions wait to be accepted."),
  skipped: z.array(z.object({ key: z.string(), reason: z.string() })),
  redirectUri: z.string().describe("For the OAuth client that members' own accounts are connected with."),
});

const CommandView = z.object({
  name: z.string(),
  key: z.string().describe("The service's own name for it."),
  title: z.string(),
  effect: Effect,
  defaultEffect: Effect,
  suggestedEffect: Effect,
  pinned: z.boolean(),
  heldBack: z.boolean(),
});

const Change = pageSchema(
  z.object({
    kind: z.enum(["command", "prompt", "template"]),
    key: z.string(),
    change: z.enum(["added", "changed", "removed"]),
    diff: z.string(),
  }),
).extend({ digest: z.string() });

export function providerRoutes(api: Api, services: Services): void {
  const { providers, invoker, ledger } = services;
  const one = { params: ByName, response: { 200: View } };
  const view = async (by: Principal, provider: Provider): Promise<ProviderView> =>
    viewProvider(providers.context, by, provider, await providers.definitionsOf(provider));
  const viewNow = async (by: Principal, name: string): Promise<ProviderView> =>
    view(by, await ledger.read(by.tenantId, (tx) => requireProvider(tx, name)));
  const change = async (by: Principal, command: string, input: { name: string }): Promise<ProviderView> => {
    await invoker.invoke(by, command, input);
    return viewNow(by, input.name);
  };
  const audited = (request: FastifyRequest, name: string): Promise<Provider> =>
    readAs(services, request, "audit", (tx) => requireProvider(tx, name));
  const adminsOnly = async ({ principal }: FastifyRequest): Promise<void> =>
    requirePermission(principal, "administer", "manage providers");

  api.get(
    "/providers",
    { schema: { summary: "List providers", response: { 200: pageSchema(View) } } },
    async (request) => {
      const all = await readAs(services, request, "audit", listProviders);
      return { items: await Promise.all(all.map((provider) => view(request.principal, provider))), nextCursor: null };
    },
  );

  api.get("/providers/:name", { schema: { summary: "Read a provider", ...one } }, async (request) =>
    view(request.principal, await audited(request, request.params.name)),
  );

  api.put(
    "/providers/:name",
    {
      // Before the body is read, since only an admin may send one so large.
      onRequest: adminsOnly,
      bodyLimit: MAX_SPEC_BYTES,
      // Descriptions give bounds such as 2^63 - 1, which are never sent.
      config: { inexactNumbers: ([field]) => (field === "spec" ? "round" : "refuse") },
      schema: { summary: "Add a provider, or change one. What is left out stays as it is", body: Registration, ...one },
    },
    async ({ principal: by, params: { name }, body }) => {
      const staged = await providers.stage(by, name, body);
      await invoker.invoke(by, "set_provider", staged);
      // A job reads it too, but this answer should say what was found.
      if (staged.unread) await providers.monitor.checkQuietly(by.tenantId, name);
      return viewNow(by, name);
    },
  );

  api.patch(
    "/providers/:name",
    { schema: { summary: "Replace effects, names, pins, failedWhen or stateless", body: Tuning, ...one } },
    ({ principal, params, body }) => change(principal, "tune_provider", { ...body, ...params }),
  );

  api.delete(
    "/providers/:name",
    { schema: { summary: "Remove a provider", params: ByName } },
    async ({ principal, params }, reply) => {
      await invoker.invoke(principal, "remove_provider", { ...params });
      return reply.code(204).send();
    },
  );

  api.put(
    "/providers/:name/policy",
    { schema: { summary: "Replace a provider's policy", body: Policy, ...one } },
    ({ principal, params, body }) => {
      const input = { ...params, policy: body };
      return change(principal, "set_provider_policy", input);
    },
  );

  api.post(
    "/providers/:name/check",
    {
      onRequest: adminsOnly,
      schema: { summary: "Read the service again, for its health and its definitions", ...one },
    },
    async ({ principal, params: { name } }) => {
      await providers.monitor.checkQuietly(principal.tenantId, name);
      return viewNow(principal, name);
    },
  );

  api.get(
    "/providers/:name/commands",
    {
      schema: {
        summary: "List a provider's accepted commands, whoever may run them",
        params: ByName,
        querystring: Paging.extend({ q: z.string().max(MAX_LABEL_CHARS).default("") }),
        response: { 200: pageSchema(CommandView) },
      },
    },
    async (request) => {
      const provider = await audited(request, request.params.name);
      return pageThrough(
        provider.id,
        viewCommands(provider, await providers.definitionsOf(provider), request.query.q),
        request.query,
      );
    },
  );

  api.get(
    "/providers/:name/spec",
    { schema: { summary: "The text of a spec that was given inline", params: ByName } },
    async (request, reply) => {
      const text = await readAs(services, request, "audit", async (tx) => {
        const { spec } = await requireProvider(tx, request.params.name);
        if (!spec) throw new Refusal("not_found", "This provider was given no spec inline.");
        return readSpecText(tx, spec);
      });
      return reply.type("text/plain; charset=utf-8").send(text);
    },
  );

  api.get(
    "/providers/:name/change",
    {
      schema: {
        summary: "The diff of the definitions that are held back",
        params: ByName,
        querystring: Paging,
        response: { 200: Change },
      },
    },
    // Under dual control a reviewer is asked about it.
    async (request) =>
      viewChange(
        providers.context,
        await readAs(services, request, "seeRequests", (tx) => requireProvider(tx, request.params.name)),
        request.query,
      ),
  );

  api.post(
    "/providers/:name/change/acceptance",
    { schema: { summary: "Accept the change with this digest", body: z.strictObject({ digest: z.string() }), ...one } },
    ({ principal, params, body }) => change(principal, "accept_provider_change", { ...body, ...params }),
  );
}
